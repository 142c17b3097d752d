/* A search wanders, and passes through states that no scheduler allows. What matters is where it
 * ended, so a route goes there by legal moves. */
#pragma once

#include "capacity/repair/mover.h"

/* A Move to its present node for each workload that has moved since then, by its last move. */
GArray *route_goals(const Mover *mover, Checkpoint since);

/* Takes the running workloads to their goals, and then the new ones, or else wherever those have
 * room. Returns whether all have an open node. */
bool route_to(Mover *mover, Moves goals);

/* Replaces what the mover has done since then with such a route. */
bool route_again(Mover *mover, Checkpoint since);
