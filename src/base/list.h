/* Read-only arrays that know their length, and small helpers for arrays of any kind. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

#define LIST_OF(Type)                                                                              \
    struct {                                                                                       \
        Type const *items;                                                                         \
        size_t count;                                                                              \
    }

#define FOR_EACH(item, list)                                                                       \
    for (__auto_type item = (list).items; item && item < (list).items + (list).count; item++)

/* Over strings that end with NULL, or over NULL. */
#define FOR_EACH_TEXT(text, texts) for (const char *const *text = (texts); text && *text; text++)

/* A GArray whose new elements are zero. */
#define ARRAY_OF(Type) g_array_new(FALSE, TRUE, sizeof(Type))

/* Appends a value, which unlike g_array_append_val's may be any expression. */
#define APPEND(array, ...) g_array_append_vals(array, (__typeof__(__VA_ARGS__)[]){__VA_ARGS__}, 1)

/* A list that borrows a GArray's elements, until the array next grows. */
#define VIEW(List, array) ((List){(const void *)(array)->data, (array)->len})

/* -1, 0 or 1, for a comparison function. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* An index into one of the model's arrays. */
typedef int32_t Id;
enum {
    NO_ID = -1
};

typedef LIST_OF(Id) Ids;
typedef LIST_OF(const char *) Texts;

static inline int compare_ids(gconstpointer a, gconstpointer b)
{
    return ORDER(*(const Id *)a, *(const Id *)b);
}

/* Zeros, to be freed with g_free(). Never NULL. */
#define NEW_ARRAY(Type, count) g_new0(Type, (size_t)(count) + 1)

/* To be freed with g_free(). NULL for NULL, and for no items. */
#define COPY_OF(items, count) g_memdup2(items, sizeof *(items) * (size_t)(count))

/* 0 to count - 1. */
static inline Id *ids_in_order(Id count)
{
    Id *ids = NEW_ARRAY(Id, count);
    for (Id i = 0; i < count; i++)
        ids[i] = i;
    return ids;
}

static inline Id *ids_all(Id count, Id value)
{
    Id *ids = NEW_ARRAY(Id, count);
    for (Id i = 0; i < count; i++)
        ids[i] = value;
    return ids;
}

static inline GArray *ids_copy(Ids ids)
{
    return g_array_append_vals(ARRAY_OF(Id), ids.items, (guint)ids.count);
}

static inline Id first_of(Ids ids)
{
    g_assert(ids.items);
    return ids.items[0];
}
