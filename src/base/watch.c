#include "base/watch.h"

enum {
    MICROSECONDS_BETWEEN_TELLINGS = 50000
};

/* An estimate may fall short, and only the end of a stage is told as 1. */
static const double ALMOST_DONE = 0.99;

struct fp_cancel {
    atomic_bool is_requested;
};

void fp_cancel_new(fp_cancel **cancel)
{
    *cancel = g_new0(fp_cancel, 1);
}

void fp_cancel_request(fp_cancel *cancel)
{
    atomic_store(&cancel->is_requested, true);
}

void fp_cancel_free(fp_cancel *cancel)
{
    g_free(cancel);
}

void watch_begin(Watch *watch, fp_progress progress, const fp_cancel *cancel)
{
    *watch = (Watch){.progress = progress, .cancel = cancel, .caller = pthread_self()};
}

static void tell(Watch *watch, double share)
{
    if (!watch->progress.tell || !watch->stage)
        return;
    watch->progress.tell(watch->progress.context, watch->stage, share);
    watch->next_telling = g_get_monotonic_time() + MICROSECONDS_BETWEEN_TELLINGS;
}

void watch_end(Watch *watch)
{
    tell(watch, 1);
    *watch = (Watch){0};
}

void watch_stage(Watch *watch, const char *stage, double expected)
{
    if (!watch || !watch->progress.tell)
        return;
    tell(watch, 1);
    watch->stage = stage;
    watch->expected = expected;
    watch->done = 0;
    tell(watch, 0);
}

bool watch_advance(Watch *watch, int64_t done)
{
    if (watch && watch->whole)
        watch_advance(watch->whole, done);
    if (watch && watch->progress.tell) {
        double all = (double)(atomic_fetch_add(&watch->done, done) + done);
        if (pthread_equal(watch->caller, pthread_self()) &&
            g_get_monotonic_time() >= watch->next_telling)
            tell(watch, watch->expected > 0 ? MIN(all / watch->expected, ALMOST_DONE) : 0);
    }
    return !watch_is_cancelled(watch);
}

static void beat(void *watch, G_GNUC_UNUSED const char *stage, G_GNUC_UNUSED double share)
{
    watch_advance(watch, 0);
}

fp_progress watch_heartbeat(Watch *watch)
{
    return (fp_progress){watch->progress.tell ? beat : NULL, watch};
}

bool watch_is_cancelled(const Watch *watch)
{
    for (; watch; watch = watch->whole)
        if (watch->is_dropped || (watch->cancel && watch->cancel->is_requested))
            return true;
    return false;
}

bool watch_check(const Watch *watch, fp_error *error)
{
    return !watch_is_cancelled(watch) ||
           fail_as(error, FP_ERROR_CANCELLED, "the run was cancelled");
}
