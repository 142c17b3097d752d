/* Tasks that run side by side. Their threads start and end with each call: none is left to hang a
 * forked child, and one that cannot start is an error like any other. */
#pragma once

#include "base/watch.h"

enum {
    MOST_THREADS = 1024
};

/* Of a caller's `threads` option, where 0 is every core. */
bool check_threads(int64_t asked, fp_error *error);
int threads_for(int64_t asked, int64_t tasks);

typedef struct {
    int64_t count;
    int64_t threads; /* as asked */
    /* `worker` is below threads_for(threads, count), and does one task at a time. */
    bool (*run)(void *context, int64_t task, int worker, fp_error *error);
    void *context;
    Watch *watch;
    const char *stage; /* counted in tasks; or NULL, to go on with the watch's stage */
} Tasks;

/* Starts them in order, the first on the caller's thread. The error is that of the first that
 * fails, whichever thread gets there first. After a failure or a cancellation, the later ones may
 * not have run. */
bool tasks_run(Tasks tasks, fp_error *error);
