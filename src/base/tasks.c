#include "base/tasks.h"

#include "base/system.h"

typedef struct {
    Tasks tasks;
    _Atomic int64_t next;
    atomic_bool is_stopping;
} TaskQueue;

typedef struct {
    TaskQueue *queue;
    int number;
    pthread_t thread;
    int64_t first_task;  /* only of the caller's thread */
    int64_t failed_task; /* or the count of tasks */
    fp_error error;
} Worker;

bool check_threads(int64_t asked, fp_error *error)
{
    return (asked >= 0 && asked <= MOST_THREADS) ||
           fail(error, "the number of threads must be from 0 to %d", MOST_THREADS);
}

int threads_for(int64_t asked, int64_t tasks)
{
    int64_t most = asked ? asked : usable_cores();
    return tasks > 1 && most > 1 ? (int)MIN(tasks, most) : 1;
}

/* The count of tasks, if there is none to do. */
static int64_t take_task(TaskQueue *queue)
{
    return queue->is_stopping ? queue->tasks.count : queue->next++;
}

static void *work(void *argument)
{
    Worker *worker = argument;
    TaskQueue *queue = worker->queue;
    const Tasks *tasks = &queue->tasks;
    for (int64_t task = worker->number ? take_task(queue) : worker->first_task; task < tasks->count;
         task = take_task(queue)) {
        if (!tasks->run(tasks->context, task, worker->number, &worker->error))
            worker->failed_task = task;
        if (!watch_advance(tasks->watch, tasks->stage ? 1 : 0) || worker->failed_task == task)
            queue->is_stopping = true;
    }
    return NULL;
}

bool tasks_run(Tasks tasks, fp_error *error)
{
    int count = threads_for(tasks.threads, tasks.count), started = 1, refusal = 0;
    TaskQueue queue = {tasks, 0, watch_is_cancelled(tasks.watch)};
    g_autofree Worker *workers = g_new(Worker, (size_t)count);
    for (int w = 0; w < count; w++)
        workers[w] = (Worker){.queue = &queue, .number = w, .failed_task = tasks.count};
    if (tasks.stage)
        watch_stage(tasks.watch, tasks.stage, (double)tasks.count);

    workers[0].first_task = take_task(&queue);
    while (started < count &&
           !(refusal = pthread_create(&workers[started].thread, NULL, work, &workers[started])))
        started++;
    if (refusal)
        queue.is_stopping = true;
    else
        work(&workers[0]);

    const Worker *first = &workers[0];
    for (int w = 1; w < started; w++) {
        pthread_join(workers[w].thread, NULL);
        first = workers[w].failed_task < first->failed_task ? &workers[w] : first;
    }
    if (refusal)
        return fail_other(error, "cannot start %d threads (%s); ask for fewer with {threads}",
                          count, g_strerror(refusal));
    if (first->failed_task < tasks.count)
        *error = first->error;
    return watch_check(tasks.watch, error) && first->failed_task == tasks.count;
}
