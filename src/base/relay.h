/* A stream of batches that threads work through side by side. Each batch stays with one thread from
 * its first step to its last, since memory is slow to free on another thread than its own. */
#pragma once

#include "base/error.h"

typedef struct {
    int threads;
    /* Fills the worker's batch, and says whether more may follow. One worker at a time. */
    bool (*take)(void *context, int worker);
    void (*prepare)(void *context, int worker);
    /* One worker at a time, in the order of taking. No batch is delivered after a failure. */
    bool (*deliver)(void *context, int worker, fp_error *error);
    /* Follows each take, whether or not that batch was delivered. */
    void (*clear)(void *context, int worker);
    void *context;
} Relay;

/* A failure waits for a `take` that has begun, so that step must not wait for long. */
bool relay_run(Relay relay, fp_error *error);
