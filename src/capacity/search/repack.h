/* Makes free room more useful to some shape of workload, by exchanges that overfill nothing. It
 * brings each node's spare resources into the shape's proportions, and parts of copies together. */
#pragma once

#include "capacity/repair/overflow.h"

typedef struct {
    Amounts shape;
    Id scarcest;         /* of its resources */
    const int64_t *caps; /* by node: the most of the overflow's target that it could take */
    bool gathers;        /* it also brings whole copies together on few nodes */
} Repacking;

/* One sweep over the nodes. Returns what it gained, in shares of a large node. */
double repack(Overflow *overflow, const Repacking *repacking);
