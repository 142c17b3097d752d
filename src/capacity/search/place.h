/* Finding nodes for unplaced workloads: those with no node, or on one that is draining. Each
 * function takes those that it places out of the array. */
#pragma once

#include "capacity/repair/mover.h"

static inline bool is_unplaced(const State *state, Id workload)
{
    Id node = state->seats[workload].node;
    return node == NO_ID || state->status[node] == NODE_DRAINING;
}

/* Running work first, and then the hardest to place, with those of one class and reach together. */
void place_sort(Mover *mover, GArray *unplaced);

/* How many at the start of a sorted list are of one class, reach and gang. */
size_t place_run_length(const Fleet *fleet, Ids unplaced);

/* Places one where there is room already. */
bool place_one(Mover *mover, Id workload);

/* The same, even if the rest of its gang will need nodes that are yet to be bought. */
bool place_one_of_gang(Mover *mover, Id workload);

void place_directly(Mover *mover, GArray *unplaced);

/* The same on some nodes, or with none on all. One that has moved before is not paid for again. */
void place_on_any_of(Mover *mover, GArray *unplaced, Ids nodes);

/* Calls `place` on each run of a sorted list, and returns whether any workload was placed. */
typedef void PlaceRun(Mover *mover, Ids run, void *context);
bool place_each_run(Mover *mover, GArray *unplaced, PlaceRun *place, void *context);

/* Drops those that have found a node. */
void place_forget_placed(const Mover *mover, GArray *unplaced);

/* Where every workload takes one equal slot: as many as possible, by the cheapest moves. Returns
 * false, having done nothing, where they do not. */
bool place_by_flow(Mover *mover, GArray *unplaced);

/* Starts to drain a node. Its workloads that are to leave go to `leaving`, and those that may not
 * to `held`. */
void drain_node(State *state, Id node, GArray *leaving, GArray *held);
