#include "base/pool.h"

#include "base/random.h"
#include "base/text.h"

#include <string.h>

typedef struct {
    const void *value; /* right behind the entry, except in a probe */
    size_t size;
    Id number;
} Entry;

struct Pool {
    GHashTable *set;
    GPtrArray *entries;
};

static guint entry_hash(gconstpointer key)
{
    const Entry *entry = key;
    uint64_t hash = entry->size;
    for (size_t at = 0; at < entry->size; at += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, (const char *)entry->value + at, MIN(sizeof word, entry->size - at));
        hash = random_mix(hash ^ word);
    }
    return (guint)hash;
}

static gboolean entry_equal(gconstpointer left, gconstpointer right)
{
    const Entry *a = left, *b = right;
    return a->size == b->size && (!a->size || memcmp(a->value, b->value, a->size) == 0);
}

Pool *pool_new(void)
{
    Pool *pool = g_new(Pool, 1);
    pool->set = g_hash_table_new(entry_hash, entry_equal);
    pool->entries = g_ptr_array_new_with_free_func(g_free);
    return pool;
}

void pool_free(Pool *pool)
{
    if (!pool)
        return;
    g_hash_table_unref(pool->set);
    g_ptr_array_unref(pool->entries);
    g_free(pool);
}

static const Entry *entry_for(Pool *pool, const void *value, size_t size)
{
    Entry *entry = g_hash_table_lookup(pool->set, &(Entry){.value = value, .size = size});
    if (entry)
        return entry;
    entry = g_malloc(sizeof *entry + size);
    *entry = (Entry){size ? memcpy(entry + 1, value, size) : NULL, size, pool_count(pool)};
    g_hash_table_add(pool->set, entry);
    g_ptr_array_add(pool->entries, entry);
    return entry;
}

const void *pool_intern(Pool *pool, const void *value, size_t size)
{
    return size ? entry_for(pool, value, size)->value : NULL;
}

const char *pool_text(Pool *pool, const char *text)
{
    return text ? pool_intern(pool, text, strlen(text) + 1) : NULL;
}

const char *pool_printf(Pool *pool, const char *format, ...)
{
    g_autofree char *text = FORMAT_ARGUMENTS(format);
    return pool_text(pool, text);
}

Id pool_number(Pool *pool, const void *value, size_t size)
{
    return entry_for(pool, value, size)->number;
}

const void *pool_at(const Pool *pool, Id number)
{
    return ((const Entry *)pool->entries->pdata[number])->value;
}

Id pool_count(const Pool *pool)
{
    return (Id)pool->entries->len;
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
