/* Getting bytes past this host's caches, where nothing else makes other hosts see them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum {
    LINE_BYTES = 64
};

typedef struct Cache Cache;

struct Cache {
    const char *name;
    /* A copy that leaves the caches alone. It is complete, in no order, after the next fence. */
    void (*stream)(const Cache *cache, void *to, const void *from, size_t bytes);
    void (*fence)(const Cache *cache);
    /* Writes back and drops the lines of a range, and waits for that. NULL if it cannot. */
    void (*flush)(const Cache *cache, const void *at, size_t bytes);
    /* NULL, but for a model of a cache: what this host sees in place of a mapping. */
    void *(*view)(const Cache *cache, void *mapping, size_t bytes);
};

/* The best that this processor has, or plain C. */
const Cache *cache_for(bool portable);

/* Flushes, where that can be done. */
static inline void cache_forget(const Cache *cache, const void *at, size_t bytes)
{
    if (cache->flush)
        cache->flush(cache, at, bytes);
}
