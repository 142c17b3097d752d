/* Freeing the most costly set of nodes. */
#pragma once

#include "capacity/move_plan.h"

typedef struct {
    MovePlan *plan;
    GArray *freed;  /* nodes */
    double *prices; /* by node */
    bool priced;    /* if not, those are sizes */
    double saving, saving_at_most;
} Compaction;

/* `homeless` are placed first, and keep their room. */
Compaction *compact(const State *start, Ids homeless, Means means, fp_error *error);
void compaction_free(Compaction *compaction);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Compaction, compaction_free)

/* Starts to drain a node. Its workloads that are to leave go to `leaving`, and those that may not
 * to `held`. */
void drain_node(State *state, Id node, GArray *leaving, GArray *held);
