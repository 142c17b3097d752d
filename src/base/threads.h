/* What a caller's `threads` option means, and how tasks that run side by side fail. */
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

/* The error of the first task that fails, whichever thread gets there first. */
typedef struct {
    fp_error *error;
    int64_t task;
    bool has_failed;
} FirstError;

static inline void first_error_offer(FirstError *first, int64_t task, const fp_error *error)
{
#pragma omp critical
    if (!first->has_failed || task < first->task) {
        *first->error = *error;
        *first = (FirstError){first->error, task, true};
    }
}
