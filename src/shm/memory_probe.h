/* How quick a piece of memory is, from one host. */
#pragma once

#include "shm/cache.h"

#include <stdint.h>

typedef struct {
    double median, p99, p999, mean; /* seconds */
} Latency;

/* It sorts the samples. */
Latency latency_of(double *seconds, size_t count);

int64_t nanoseconds_now(void);

static inline double seconds_since(int64_t nanoseconds)
{
    return 1e-9 * (double)(nanoseconds_now() - nanoseconds);
}

typedef struct {
    Latency load;
    double read, write, mixed; /* bytes a second; the last counts both ways of a copy */
} MemoryFigures;

/* Overwrites the memory, which is aligned to a page and at least a MiB. */
MemoryFigures memory_measure(char *memory, size_t bytes, const Cache *cache, int threads,
                             uint64_t seed);
