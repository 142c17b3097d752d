/* Interning. A pool keeps one copy of each distinct value until it is freed, so that equal values
 * have equal addresses, and numbers them in order of arrival. Values are compared as bytes: a
 * struct must have no padding, and its pointers must be interned themselves. */
#pragma once

#include "base/list.h"

typedef struct Pool Pool;

Pool *pool_new(void);
void pool_free(Pool *pool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pool, pool_free)

/* The pool's copy of a value. An empty one is NULL. */
const void *pool_intern(Pool *pool, const void *value, size_t size);

/* The pool's copy of a string. NULL stays NULL. */
const char *pool_text(Pool *pool, const char *text);
const char *pool_printf(Pool *pool, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A value's number, from 0, adding it if it is new. */
Id pool_number(Pool *pool, const void *value, size_t size);
const void *pool_at(const Pool *pool, Id number);
Id pool_count(const Pool *pool);

#define POOL_VALUE(pool, value)                                                                    \
    ((const __typeof__(value) *)pool_intern(pool, &(value), sizeof(value)))

/* An interned list of a GArray's elements. */
#define POOL_LIST(List, pool, array)                                                               \
    ((List){                                                                                       \
        pool_intern(pool, (array)->data, (size_t)(array)->len * g_array_get_element_size(array)),  \
        (array)->len})

/* Sorts and drops repeats, so that equal sets intern as one. */
void array_make_set(GArray *array, GCompareFunc compare);

/* A GArray of ids under each of some pointers. An empty one is added for a new key. */
GHashTable *ids_table_new(void);
GArray *ids_under(GHashTable *table, gconstpointer key);

/* The same under an id, and a view that adds nothing. */
static inline GArray *ids_for(GHashTable *table, Id key)
{
    return ids_under(table, GINT_TO_POINTER(key + 1));
}

static inline Ids ids_of(GHashTable *table, Id key)
{
    const GArray *ids = g_hash_table_lookup(table, GINT_TO_POINTER(key + 1));
    return ids ? VIEW(Ids, ids) : (Ids){0};
}
