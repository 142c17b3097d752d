#include "base/relay.h"

#include "base/tasks.h"

typedef struct {
    Relay relay;
    pthread_mutex_t taking;
    int64_t taken;
    bool is_drained;

    pthread_mutex_t delivering;
    pthread_cond_t turn_has_passed;
    int64_t delivered;
    atomic_bool has_failed;
} RelayRun;

static bool take_next(RelayRun *run, int worker, int64_t *turn)
{
    pthread_mutex_lock(&run->taking);
    bool takes = !run->is_drained && !run->has_failed;
    if (takes) {
        *turn = run->taken++;
        run->is_drained = !run->relay.take(run->relay.context, worker);
    }
    pthread_mutex_unlock(&run->taking);
    return takes;
}

/* False only for the batch that fails. */
static bool deliver_in_turn(RelayRun *run, int worker, int64_t turn, fp_error *error)
{
    pthread_mutex_lock(&run->delivering);
    while (run->delivered < turn)
        pthread_cond_wait(&run->turn_has_passed, &run->delivering);
    bool ok = run->has_failed || run->relay.deliver(run->relay.context, worker, error);
    if (!ok)
        run->has_failed = true;
    run->delivered++;
    pthread_mutex_unlock(&run->delivering);
    pthread_cond_broadcast(&run->turn_has_passed);
    return ok;
}

static bool work_through(void *context, G_GNUC_UNUSED int64_t task, int worker, fp_error *error)
{
    RelayRun *run = context;
    bool ok = true;
    for (int64_t turn = 0; ok && take_next(run, worker, &turn);) {
        run->relay.prepare(run->relay.context, worker);
        ok = deliver_in_turn(run, worker, turn, error);
        run->relay.clear(run->relay.context, worker);
    }
    return ok;
}

bool relay_run(Relay relay, fp_error *error)
{
    RelayRun run = {relay, .taking = PTHREAD_MUTEX_INITIALIZER,
                    .delivering = PTHREAD_MUTEX_INITIALIZER,
                    .turn_has_passed = PTHREAD_COND_INITIALIZER};
    bool ok = tasks_run((Tasks){relay.threads, relay.threads, work_through, &run}, error);
    pthread_mutex_destroy(&run.taking);
    pthread_mutex_destroy(&run.delivering);
    pthread_cond_destroy(&run.turn_has_passed);
    return ok;
}
