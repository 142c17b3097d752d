#include "base/census.h"

Census census_copy(const Census *census)
{
    Census copy = *census;
    copy.slots = COPY_OF(census->slots, census->size);
    copy.domains_with = census->slots ? g_array_copy(census->domains_with) : NULL;
    return copy;
}

void census_clear(Census *census)
{
    g_clear_pointer(&census->slots, g_free);
    g_clear_pointer(&census->domains_with, g_array_unref);
}

/* Drops the domains that have become empty, and leaves at least two thirds of the slots free. */
static void rehash(Census *census)
{
    g_autofree CensusSlot *old = census->slots;
    uint32_t old_size = census->size;
    census->size = 1U << g_bit_storage(3 * (gulong)census->occupied + 2);
    census->slots = g_new0(CensusSlot, census->size);
    census->used = (uint32_t)census->occupied;
    for (uint32_t i = 0; i < old_size; i++)
        if (old[i].count)
            *census_slot(census, old[i].key - 1) = old[i];
}

void census_step(Census *census, Id domain, int step)
{
    if (!census->domains_with)
        census->domains_with = ARRAY_OF(int32_t);
    if (2 * census->used >= census->size)
        rehash(census);
    CensusSlot *slot = census_slot(census, domain);
    int32_t before = slot->count, after = before + step;
    census->used += !slot->key;
    *slot = (CensusSlot){domain + 1, after};
    census->occupied += (after > 0) - (before > 0);

    if ((guint)after >= census->domains_with->len)
        g_array_set_size(census->domains_with, (guint)after + 1);
    int32_t *domains_with = (void *)census->domains_with->data;
    domains_with[before]--;
    domains_with[after]++;
    census->lowest = MAX(1, MIN(census->lowest, after));
    while (census->occupied && !domains_with[census->lowest])
        census->lowest++;
}
