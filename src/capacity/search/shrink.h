/* Makes a fleet cheaper: closes the node that is dearest for what it holds, repairs, and goes on.
 */
#pragma once

#include "capacity/repair/mover.h"

/* What some number of moves comes to. */
typedef struct {
    int64_t moves;
    double cost;
} Tradeoff;
typedef LIST_OF(Tradeoff) Tradeoffs;

/* A difference in cost that is not worth more moves: half a percent of the cost, or of the saving
 * if that is less. */
static inline double worth_no_moves(double cost, double cost_before)
{
    return 0.005 * CLAMP(cost_before - cost, 0, cost);
}

typedef struct {
    const double *prices; /* by node */
    const Id *type_of;    /* by node; NO_ID for one that stays */
    Id types;
    const double *wanted; /* by type: how many a relaxation keeps; or NULL */
    double enough;        /* a cost of the typed nodes that need not be beaten */
    double move_price;
    int64_t threads; /* as the caller asked */

    /* Each may be NULL. One opens a cheaper node in a node's place, the likeliest at `rank` 0, and
     * returns it or NO_ID. It may be called on several threads at once, each with a copy of the
     * mover. The other takes an emptied node away, and says whether that may stand. */
    Id (*open_stand_in)(void *context, Mover *mover, Id node, int rank);
    bool (*give_up)(void *context, Id node);
    void *context;

    /* By node: the next of a bundle that closes as one, or NO_ID. Only a bundle's first has a type,
     * and it has the price of all. It may be NULL. */
    const Id *next_in_bundle;

    /* Unless it is NULL, the pass is a rough one: it closes only the nodes that are not `wanted`,
     * sends their work straight to these nodes where it can, and soon gives up. */
    const Ids *takers;
} Shrinking;

/* It leaves closed nodes draining, unless `give_up` takes them. Of the fleets that it passes
 * through, it ends on the first that is within half a percent of the best. `path`, unless it is
 * NULL, gets a Tradeoff for each up to that one. */
void shrink(Mover *mover, const Shrinking *shrinking, GArray *path);
