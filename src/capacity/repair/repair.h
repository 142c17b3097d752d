/* The search behind every plan. It adds work to nodes that have no room for it, and then moves and
 * swaps workloads until no node is overfull. A node that nothing relieves counts for more and more,
 * until its excess is worth passing on: Morris's breakout method (1993).
 *
 * The end is a legal state, but the moves that lead there are not: search/route.h puts them in
 * order. `patience` is the number of steps that it takes with no gain before it gives up. */
#pragma once

#include "capacity/repair/overflow.h"

/* Its two steps, which undo nothing: puts a workload on an open node that may lack the room, and
 * relieves the overfull nodes. */
bool repair_seat(Overflow *overflow, Id workload);
bool repair_relieve(Overflow *overflow, int64_t patience);

/* Gives each of these workloads an open node. It succeeds whole or undoes what it did. */
bool repair_place(Overflow *overflow, Ids workloads, int64_t patience);

/* Makes room on a node for more copies of the target, in the same way. */
bool repair_reserve(Overflow *overflow, Id node, int64_t copies, int64_t patience);
