#include "base/interner.h"

#include "base/hash.h"
#include "base/printable.h"

#include <string.h>

enum {
    FIRST_SLOTS = 16,
    VALUE_ALIGNMENT = 8,
#ifdef FLEETPLAN_SANITIZED
    LARGEST_BLOCK = 0, /* so that a read past the end of any value is seen */
#else
    LARGEST_BLOCK = 1 << 20,
#endif
};

typedef uint32_t ValueSize; /* it lies right before its value */

/* A large fleet has millions of small values, so each costs few bytes beyond its own. */
struct Interner {
    GPtrArray *values; /* by number */
    /* An open hash table. The bits of `mask` hold 1 + a number, or 0 in a free slot. The other bits
     * hold those of the value's hash, which spares most comparisons. */
    uint32_t *slots;
    uint32_t mask;
    GPtrArray *blocks; /* in which the values lie, one behind the other */
    size_t block_size, block_used;
};

static uint32_t hash_of(const unsigned char *bytes, size_t size)
{
    uint64_t hash = size;
    size_t at = 0;
    /* A copy of a fixed size is one load. */
    for (uint64_t word = 0; at + sizeof word <= size; at += sizeof word) {
        memcpy(&word, bytes + at, sizeof word);
        hash = hash_mix(hash ^ word);
    }
    uint64_t rest = 0;
    for (; at < size; at++)
        rest = rest << CHAR_BIT | bytes[at];
    return (uint32_t)hash_mix(hash ^ rest);
}

static size_t size_of(const void *kept)
{
    return kept ? ((const ValueSize *)kept)[-1] : 0;
}

Interner *interner_new(void)
{
    Interner *interner = g_new(Interner, 1);
    *interner = (Interner){g_ptr_array_new(), g_new0(uint32_t, FIRST_SLOTS), FIRST_SLOTS - 1,
                           g_ptr_array_new_with_free_func(g_free)};
    return interner;
}

void interner_free(Interner *interner)
{
    if (!interner)
        return;
    g_ptr_array_unref(interner->values);
    g_free(interner->slots);
    g_ptr_array_unref(interner->blocks);
    g_free(interner);
}

const void *interner_keep(Interner *interner, const void *value, size_t size)
{
    if (!size)
        return NULL;
    g_assert(size <= UINT32_MAX);
    size_t start = interner->block_used + sizeof(ValueSize);
    start += -start % VALUE_ALIGNMENT;
    if (start + size > interner->block_size) {
        start = VALUE_ALIGNMENT;
        interner->block_size = MAX(MIN(4 * interner->block_size, LARGEST_BLOCK), start + size);
        g_ptr_array_add(interner->blocks, g_malloc(interner->block_size));
    }
    interner->block_used = start + size;
    char *kept = (char *)interner->blocks->pdata[interner->blocks->len - 1] + start;
    memcpy(kept - sizeof(ValueSize), &(ValueSize){(ValueSize)size}, sizeof(ValueSize));
    return memcpy(kept, value, size);
}

static void enter(Interner *interner, uint32_t hash, Id number)
{
    uint32_t mask = interner->mask, at = hash & mask;
    while (interner->slots[at])
        at = (at + 1) & mask;
    interner->slots[at] = (hash & ~mask) | ((uint32_t)number + 1);
}

static void double_slots(Interner *interner)
{
    g_free(interner->slots);
    interner->mask = 2 * interner->mask + 1;
    interner->slots = g_new0(uint32_t, (size_t)interner->mask + 1);
    for (Id number = 0; number < interned_count(interner); number++) {
        const void *kept = interned_at(interner, number);
        enter(interner, hash_of(kept, size_of(kept)), number);
    }
}

Id intern_number(Interner *interner, const void *value, size_t size)
{
    uint32_t hash = hash_of(value, size), mask = interner->mask;
    for (uint32_t at = hash & mask; interner->slots[at]; at = (at + 1) & mask) {
        if ((interner->slots[at] ^ hash) & ~mask)
            continue;
        Id number = (Id)(interner->slots[at] & mask) - 1;
        const void *kept = interned_at(interner, number);
        if (size_of(kept) == size && (!size || memcmp(kept, value, size) == 0))
            return number;
    }
    Id number = interned_count(interner);
    if ((uint32_t)number > mask / 4 * 3)
        double_slots(interner);
    enter(interner, hash, number);
    g_ptr_array_add(interner->values, (gpointer)interner_keep(interner, value, size));
    return number;
}

const void *intern(Interner *interner, const void *value, size_t size)
{
    return size ? interned_at(interner, intern_number(interner, value, size)) : NULL;
}

const char *intern_text(Interner *interner, const char *text)
{
    return text ? intern(interner, text, strlen(text) + 1) : NULL;
}

const char *intern_printf(Interner *interner, const char *format, ...)
{
    g_autofree char *text = FORMAT_ARGUMENTS(format);
    return intern_text(interner, text);
}

const void *interned_at(const Interner *interner, Id number)
{
    return interner->values->pdata[number];
}

Id interned_count(const Interner *interner)
{
    return (Id)interner->values->len;
}

void array_make_set(GArray *array, GCompareFunc compare)
{
    if (array->len < 2)
        return;
    g_array_sort(array, compare);
    size_t size = g_array_get_element_size(array);
    guint kept = 1;
    for (guint i = 1; i < array->len; i++)
        if (compare(array->data + (kept - 1) * size, array->data + i * size) != 0)
            memmove(array->data + kept++ * size, array->data + i * size, size);
    g_array_set_size(array, kept);
}

GHashTable *ids_table_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
}

GArray *ids_under(GHashTable *table, gconstpointer key)
{
    GArray *ids = g_hash_table_lookup(table, key);
    if (!ids)
        g_hash_table_insert(table, (gpointer)key, ids = ARRAY_OF(Id));
    return ids;
}
