/* The numbers of one counter: a count in each domain, and the least of them. Only domains that have
 * been occupied take memory, since a fleet may have thousands of counters over thousands of nodes.
 * A search reads a count at every step and copies whole states, so the table is one flat array. */
#pragma once

#include "base/list.h"

typedef struct {
    Id key; /* 1 + the domain; 0 in an empty slot */
    int32_t count;
} CensusSlot;

typedef struct {
    CensusSlot *slots;    /* a power of two of them; NULL until they are first needed */
    GArray *domains_with; /* how many have each count */
    uint32_t size, used;
    int32_t occupied; /* domains with a count above 0 */
    int32_t lowest;   /* count among those */
} Census;

Census census_copy(const Census *census);
void census_clear(Census *census);

/* The slot that has a domain, or else the empty one that would. */
static inline CensusSlot *census_slot(const Census *census, Id domain)
{
    const uint32_t GOLDEN_RATIO = 0x9E3779B9;
    size_t at =
        (uint32_t)((uint64_t)(uint32_t)domain * GOLDEN_RATIO) * (uint64_t)census->size >> 32;
    while (census->slots[at].key && census->slots[at].key != domain + 1)
        at = (at + 1) & (census->size - 1);
    return &census->slots[at];
}

static inline int32_t census_count(const Census *census, Id domain)
{
    return census->occupied ? census_slot(census, domain)->count : 0;
}

/* `step` is 1 or -1. */
void census_step(Census *census, Id domain, int step);
