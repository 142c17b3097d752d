/* Moves that make room for as many copies of a class as possible. */
#pragma once

#include "capacity/bound/bound.h"
#include "capacity/bound/count.h"
#include "capacity/repair/mover.h"

typedef struct {
    int64_t copies; /* after the moves that the mover now holds */
    bool exhausted; /* every state that moves can reach was tried */
} Found;

/* The question. The baseline is of the mover's start. */
typedef struct {
    const Baseline *baseline;
    Id class;
    const Bound *bound;
    int64_t goal;
    int cycles; /* how often it may start over from gathered room, at the cost of more moves */
} Headroom;

/* It goes on from the mover's moves. It ends when `goal` copies fit, when its work is spent or when
 * it has long stopped gaining. */
Found search_moves(Mover *mover, const Headroom *headroom);

/* A start for that, and for classes like it: brings room of this shape together on few nodes. */
void search_gather(Mover *mover, const Headroom *headroom, Amounts shape);

/* Whether a class has a limit on each node, and so gains nothing from room that lies together. */
bool class_is_thin(const Fleet *fleet, Id class);

/* The three methods of search_moves(). */

/* Makes the moves of a flow in slots: the leavers go where `arrivals`, of Transfer, send their
 * reach. That gives the flow's value where slots are equal. */
void search_along_flow(Mover *mover, Ids leavers, GArray *arrivals);

/* Repacks, and then repairs. */
int64_t search_by_repairs(Mover *mover, const Headroom *headroom);

/* How good a state is, and what is good enough. */
typedef struct Objective {
    int64_t (*score)(Mover *mover, const struct Objective *objective);
    int64_t goal;
    Id class;      /* for the score's own use, */
    Ids workloads; /* as are these */
} Objective;

/* A score: the copies of its class that fit. */
int64_t count_target(Mover *mover, const Objective *objective);

/* Tries every state that moves reach in a small fleet, the cheapest first. It leaves the cheapest
 * moves that give the best score, up to the goal. */
bool search_is_small(const State *state, size_t movable);
Found search_exhaustively(Mover *mover, Ids movable, const Objective *objective);
