/* A plan: moves in waves, then placements, all replayed by the checker. */
#pragma once

#include "capacity/repair/mover.h"

typedef struct {
    GArray *moves, *placements; /* of Move, each in a legal order */
    GArray *stuck;              /* workloads that are still unplaced */
    double cost;                /* of the moves */
    State *end;
} MovePlan;

/* So many unplaced workloads leave leeway for swaps. */
enum {
    MANY_UNPLACED = 100
};

/* Puts what a search arrived at in a legal order, without its detours. `wanted` are the workloads
 * that it set out to find homes for. NULL only if the checker finds a fault of ours, or the caller
 * has cancelled. */
MovePlan *move_plan_from(const Mover *mover, Ids wanted, fp_error *error);

/* The cheapest moves found that give the most of the unplaced a node. */
MovePlan *move_plan_search(const State *start, Ids unplaced, SearchOptions search_options,
                           fp_error *error);

/* The same, going on from moves that are legal in this order. */
MovePlan *move_plan_after(const State *start, Moves first, Ids unplaced,
                          SearchOptions search_options, fp_error *error);

/* A new state: the plan's end with every placement and move undone. Nodes keep their status. */
State *move_plan_start(const MovePlan *plan);

void move_plan_free(MovePlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MovePlan, move_plan_free)

/* Keeps the one that leaves fewer stuck, or else costs less, and frees the other. */
MovePlan *move_plan_better(MovePlan *a, MovePlan *b);

/* Gives each move its wave and sorts them by it. The moves of a wave need no room that another of
 * that wave frees, and stay within each disruption budget. */
void move_plan_waves(const Fleet *fleet, GArray *moves);
