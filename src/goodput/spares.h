/* The spare nodes that all jobs share, and the failed ones that will join them after repair. */
#pragma once

#include "base/heap.h"

typedef struct {
    int64_t free;
    Heap repairs; /* nodes that no job has claimed yet, by when they are back */
} Spares;

/* Sends nodes to repair and claims as many, first come, first served. Returns when the last of
 * those is at hand. */
static inline double spares_replace(Spares *spares, double now, int64_t nodes, double repair)
{
    while (heap_has_due(&spares->repairs, now))
        spares->free += heap_pop(&spares->repairs).value;
    heap_push(&spares->repairs, now + repair, nodes);

    int64_t taken = MIN(nodes, spares->free);
    spares->free -= taken;
    double ready = now;
    while ((nodes -= taken) > 0) {
        HeapItem *first = spares->repairs.items;
        ready = first->key;
        taken = MIN(nodes, first->value);
        first->value -= taken;
        if (!first->value)
            heap_pop(&spares->repairs);
    }
    return ready;
}
