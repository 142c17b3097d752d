/* Replays what a search found, trusting nothing but the fit rule. */
#pragma once

#include "fleet/rule.h"

typedef struct {
    Id workload, from, to; /* a placement comes from NO_ID */
    Id wave;               /* in a plan, from 1 */
} Move;
typedef LIST_OF(Move) Moves;

/* Makes the moves on `state`. Fails at the first whose workload is not where the move says, may
 * not move, is not admitted at that moment, or breaks a budget within its wave: a fault of ours,
 * never of the input. */
bool checker_replay(State *state, Moves moves, fp_error *error);

/* Fails if the nodes that a state has beyond the loaded fleet's pass a limit of their NodePool. */
bool checker_within_pools(const State *state, fp_error *error);
