/* One repair for many workloads at once, which takes far less work than a repair for each class. If
 * they do not all fit it leaves out the largest, and so as few as it can. */
#pragma once

#include "capacity/repair/overflow.h"

/* For a mover with leeway. Some of `wanted` may have found a node already, and may lose it again:
 * each comes `from` the draining node that it is then left on, or from NO_ID. Gangs stay as they
 * are. It changes nothing unless it ends with more of them placed. */
void triage_place(Overflow *overflow, Moves wanted, int64_t patience);
