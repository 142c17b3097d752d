/* The scores of kube-scheduler 1.34's default profile. Each plugin gives a node 0 to 100, and a
 * node's total is their weighted sum. */
#pragma once

#include "base/budget.h"
#include "fleet/release/preferences.h"
#include "fleet/state.h"

typedef struct Scorer Scorer;

/* It borrows the state. */
Scorer *scorer_new(const State *state);
void scorer_free(Scorer *scorer);

/* It must hear of each workload that has come (1) or is about to go (-1), and of a state that is
 * back as it was given. */
void scorer_count(Scorer *scorer, Id workload, int64_t step);
void scorer_restart(Scorer *scorer);

/* A total for each of the nodes, all of which admit the workload. Most scores are relative to the
 * other nodes', and one that is the same for all may be left out. */
void scorer_score(Scorer *scorer, Id workload, Ids nodes, int64_t *totals, Budget *budget);
