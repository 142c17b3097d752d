/* One try of a shrinking: to empty a node, perhaps onto a cheaper one, and repair.
 *
 * Late in a search nearly every try fails and leaves the state as it was. So other threads can make
 * the coming tries at once, each on a copy. A try depends only on the state and on its own random
 * stream, and so what they foresee is just what one thread would find. */
#pragma once

#include "capacity/repair/overflow.h"
#include "capacity/search/shrink.h"

typedef struct {
    Id node;
    int rank; /* of its stand-in; with -1, nothing stands in for it */
    int64_t patience;
    Random random;
} Closing;
typedef LIST_OF(Closing) Closings;

typedef struct {
    const Shrinking *problem;
    Overflow overflow;
    int64_t work_in_vain; /* since the last success */
    GArray *foreseen;     /* outcomes, the next try's last */
    int workers;
    Overflow *copies; /* by worker; one has no mover until it is needed */
} Closer;

Closer closer_new(Mover *mover, const Shrinking *problem);
void closer_clear(Closer *closer);

/* It succeeds whole or undoes what it did. `stand_in` gets the node that was opened, or NO_ID. */
bool closer_try(Closer *closer, Closing closing, Id *stand_in);

/* Whether it would pay to be told the tries that come next, should each of them fail. */
bool closer_would_look_ahead(const Closer *closer);
void closer_look_ahead(Closer *closer, Closings coming);
