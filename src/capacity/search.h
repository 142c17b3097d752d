/* Moves that make room for as many copies of a class as possible. */
#pragma once

#include "capacity/bound.h"
#include "capacity/count.h"
#include "capacity/mover.h"

typedef struct {
    int64_t copies; /* after the moves that the mover now holds */
    bool exhausted; /* every state that moves can reach was tried */
} Found;

/* The mover must have been aimed. The search ends when `goal` copies fit, when its work is spent
 * or when it has long stopped gaining. */
Found search_moves(Mover *mover, const Bound *bound, int64_t goal);

/* Its three methods. */

/* Makes the moves of a flow in slots. That reaches the flow's value where slots are equal. */
void search_along_flow(Mover *mover, const Relaxation *relaxation);

/* Passes of ejection chains over the nodes. */
int64_t search_locally(Mover *mover, const Bound *bound, int64_t goal);

/* Breadth-first over every reachable state of a small fleet, from no moves. It leaves the fewest
 * moves that reach the most copies, up to `goal`. */
bool search_is_small(const Baseline *baseline);
Found search_exhaustively(Mover *mover, int64_t goal);
