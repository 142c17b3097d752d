/* What a caller's `threads` option means. */
#pragma once

#include "base/error.h"

#include <omp.h>

enum {
    MOST_THREADS = 1024
};

static inline bool check_threads(int64_t asked, fp_error *error)
{
    return (asked >= 0 && asked <= MOST_THREADS) ||
           fail(error, "the threads must be from 0 to %d", MOST_THREADS);
}

static inline int threads_for(int64_t asked, int64_t tasks)
{
    int64_t threads = asked ? asked : omp_get_max_threads();
    return (int)CLAMP(tasks, 1, threads);
}
