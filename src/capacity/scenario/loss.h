/* Losing a failure domain: a zone, a rack, one node. */
#pragma once

#include "capacity/rows/rows.h"

/* The nodes that are present, by their value of a label. */
typedef struct {
    const char *key;
    Interner *names; /* numbered */
    GHashTable *nodes;
} Domains;

/* The losses that a plan is to survive. */
typedef struct {
    const char *key;   /* or NULL, for none */
    NodeStatus status; /* of lost nodes: NODE_LOST, or NODE_ABSENT if they are deleted */
} Losses;

Domains domains_of(const State *state, const char *key);
void domains_clear(Domains *domains);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Domains, domains_clear)

/* Whether a label makes each node a domain of its own. It may be NULL. */
bool domains_are_nodes(const char *key);

/* What becomes of a lost domain's workloads. Those of the system just go with their nodes. */
typedef struct {
    GArray *displaced; /* to be placed again */
    GArray *apart;     /* that no room would bring back: ownerless, or tied to a lost volume */
} Loss;

/* Empties the nodes, and makes them NODE_LOST or NODE_ABSENT. Budgets and marks are no help. */
Loss loss_apply(State *state, Ids nodes, NodeStatus status);
void loss_clear(Loss *loss);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Loss, loss_clear)

/* Moves from `stuck` to `blocked` those that no node admits because the lost nodes, now empty,
 * hold a spread's minimum at 0. */
void loss_set_aside_blocked(const State *state, GArray *stuck, GArray *blocked);

/* Places the displaced where there is room, and then does the same. If some of many are left, it
 * takes the placements back, so that a search can choose among them all. */
void loss_take_free_room(Mover *mover, GArray *displaced, GArray *blocked);

/* Every domain is lost in turn, so the answer rests on whatever runs in any of them. */
void loss_add_doubts(const State *state, Rows *rows);

/* Whether nothing makes a workload again once its node is lost. */
bool loss_is_final(const Fleet *fleet, const Workload *workload);

/* For those that are apart or blocked. */
Explain explain_apart;

typedef struct {
    Id domain;
    int64_t displaced, apart, blocked, stuck;
    int64_t work; /* that the search spent */
} LossImpact;
typedef LIST_OF(LossImpact) LossImpacts;

/* Loses a domain, places what it can, and undoes it all. It fails if the checker finds a fault of
 * ours, or the caller cancels. */
bool loss_try(Mover *mover, const Domains *domains, Id domain, NodeStatus status, Budget budget,
              LossImpact *impact, fp_error *error);

/* The worst first. */
void loss_impacts_sort(GArray *impacts);

/* The table "losses". */
void loss_impacts_report(LossImpacts impacts, const Domains *domains, const char *title,
                         size_t most_shown, Report *report);
