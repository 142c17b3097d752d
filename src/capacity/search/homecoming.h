#pragma once

#include "capacity/repair/mover.h"

/* Takes back the moves that a search turned out not to need. A moved workload goes back to its
 * first node where workloads that are new, or have moved anyway, can trade places with it. As after
 * a repair, the moves are left in no legal order. */
void bring_moved_home(Mover *mover);
