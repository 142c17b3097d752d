/* A state under search: moves that can be undone, a budget of work, and a running sum of the
 * room that one class, the target, has on each node. */
#pragma once

#include "base/random.h"
#include "capacity/baseline.h"
#include "capacity/checker.h"

typedef struct {
    const Baseline *baseline;
    const Fleet *fleet;
    State *state;
    Random random;
    int64_t work; /* left; a unit is about one look at a node or a workload */

    Id target;
    int64_t *useful; /* by node: the most copies that are worth having there */
    int64_t *worth;  /* by node: the target's room, up to that */
    int64_t *lid;    /* by node: what it would be worth with resources to spare */
    Wide total;      /* of worth */

    GArray *moves;
    size_t first_mark;

    /* For ejection chains. */
    GArray **reachable; /* open nodes by reach, each listed when it is first needed */
    GArray *favoured;   /* nodes to which the relaxation sends workloads */
    int64_t *promised;  /* by node: copies that the chain in progress is making room for */
    int64_t *touched;   /* by workload: the last attempt that tried it */
    int64_t attempt;
    Id sample; /* nodes to look at for a destination */
} Mover;

/* With a state of its own, equal to the baseline's. */
Mover *mover_new(const Baseline *baseline);
void mover_free(Mover *mover);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Mover, mover_free)

/* Undoes all moves, and starts on a new target. */
void mover_aim(Mover *mover, Id target, Random random, int64_t work);

/* Works out every node's worth again, after `useful` or a rule across nodes has changed. */
void mover_refresh(Mover *mover);

/* Makes the move if it is legal. */
bool mover_move(Mover *mover, Id workload, Id to);

/* Keeps only the first `count` moves. */
void mover_undo_to(Mover *mover, guint count);

/* A node's worth if one request came and another left; either may be NULL. It is an estimate from
 * amounts alone, blind to devices and links. */
int64_t mover_worth_after(const Mover *mover, Id node, const Request *in, const Request *out);

Ids mover_reachable(Mover *mover, Id workload);

static inline const Request *mover_request(const Mover *mover, Id workload)
{
    return fleet_request(mover->fleet, mover->fleet->workloads[workload].class);
}

static inline Id random_pick(Random *random, Ids ids)
{
    g_assert(ids.items);
    return ids.items[random_below(random, (int32_t)ids.count)];
}
