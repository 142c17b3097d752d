/* What the caller of one analysis sees of it: how far it has come, and a way to stop it. Any thread
 * may advance and check a watch. NULL is a watch that nobody looks at. */
#pragma once

#include "base/error.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct Watch {
    fp_progress progress;
    const fp_cancel *cancel;
    pthread_t caller; /* only this thread tells the progress */
    const char *stage;
    double expected;
    _Atomic int64_t done;
    int64_t next_telling; /* on the monotonic clock */

    /* A part of the work may have a watch with only these. It passes progress on to the whole's,
     * and is cancelled with that or by being dropped. */
    struct Watch *whole;
    atomic_bool is_dropped;
} Watch;

void watch_begin(Watch *watch, fp_progress progress, const fp_cancel *cancel);

/* Ends the last stage and forgets the caller, so that a result may keep its watch. */
void watch_end(Watch *watch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Watch, watch_end)

/* Ends one stage and starts the next, on the caller's thread. `expected` is its size in any unit,
 * or 0 if that is unknown. The name is static. */
void watch_stage(Watch *watch, const char *stage, double expected);

/* Counts work in the stage's unit. False once the caller has cancelled. */
bool watch_advance(Watch *watch, int64_t done);

/* Progress for a part of the work that has stages and units of its own. They count for nothing
 * here, but the caller keeps hearing of this watch's stage, and so can cancel. */
fp_progress watch_heartbeat(Watch *watch);

bool watch_is_cancelled(const Watch *watch);

/* Fails with FP_ERROR_CANCELLED if so. Cancelled work ends early with a poor result, so an analysis
 * calls this before it hands one over. */
bool watch_check(const Watch *watch, fp_error *error);
