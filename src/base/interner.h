/* Interning. An interner keeps one copy of each distinct value until it is freed, so that equal
 * values have equal addresses, and numbers them in order of arrival. Values are compared as bytes:
 * a struct must have no padding, and its pointers must be interned themselves. */
#pragma once

#include "base/list.h"

typedef struct Interner Interner;

Interner *interner_new(void);
void interner_free(Interner *interner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Interner, interner_free)

/* The interner's copy of a value. An empty one is NULL. */
const void *intern(Interner *interner, const void *value, size_t size);

/* The interner's copy of a string. NULL stays NULL. */
const char *intern_text(Interner *interner, const char *text);
const char *intern_printf(Interner *interner, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A copy that lasts as long as the interner, but is neither shared nor numbered. */
const void *interner_keep(Interner *interner, const void *value, size_t size);

/* A value's number, from 0, adding it if it is new. */
Id intern_number(Interner *interner, const void *value, size_t size);
const void *interned_at(const Interner *interner, Id number);
Id interned_count(const Interner *interner);

#define INTERN_VALUE(interner, value)                                                              \
    ((const __typeof__(value) *)intern(interner, &(value), sizeof(value)))

/* An interned list of a GArray's elements. */
#define INTERN_LIST(List, interner, array)                                                         \
    ((List){                                                                                       \
        intern(interner, (array)->data, (size_t)(array)->len * g_array_get_element_size(array)),   \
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
