/* Replays what a search found, trusting nothing but the fit rule. */
#pragma once

#include "fleet/rule.h"

typedef struct {
    Id workload, from, to;
} Move;
typedef LIST_OF(Move) Moves;

/* Makes the moves on `state`. Fails at the first whose workload is not where the move says, may
 * not move, or is not admitted at that moment: a fault of ours, never of the input. */
bool checker_replay(State *state, Moves moves, fp_error *error);
