#include "capacity/search/closing.h"

#include "base/tasks.h"
#include "capacity/repair/repair.h"
#include "capacity/search/place.h"
#include "capacity/search/route.h"

#include <string.h>

enum {
    MOST_WORKERS = 8, /* each has a copy of the state, and few tries are ever lined up */
    WORK_OF_STARTING_THREADS = 20000,
};

typedef struct {
    Closing closing;
    Watch watch;
    bool is_known;
    int64_t work;
    GArray *moves; /* NULL if it fails */
} ForeseenTry;

static void foresight_clear(gpointer foresight)
{
    g_clear_pointer(&((ForeseenTry *)foresight)->moves, g_array_unref);
}

Closer closer_new(Mover *mover, const Shrinking *problem)
{
    int workers = mover->has_leeway ? threads_for(problem->threads, MOST_WORKERS) : 1;
    Closer closer = {problem, overflow_new(mover, NULL),   0, ARRAY_OF(ForeseenTry),
                     workers, NEW_ARRAY(Overflow, workers)};
    g_array_set_clear_func(closer.foreseen, foresight_clear);
    return closer;
}

static void forget_the_state(Closer *closer)
{
    closer->work_in_vain = 0;
    g_array_set_size(closer->foreseen, 0);
    for (Overflow *copy = closer->copies; copy < closer->copies + closer->workers; copy++) {
        if (copy->mover)
            overflow_clear(copy);
        g_clear_pointer(&copy->mover, mover_free);
    }
}

void closer_clear(Closer *closer)
{
    forget_the_state(closer);
    overflow_clear(&closer->overflow);
    g_array_unref(closer->foreseen);
    g_free(closer->copies);
}

/* Returns false if a stand-in is asked for and there is none. */
static bool begin(Mover *mover, const Shrinking *problem, Closing closing, Id *stand_in,
                  GArray *leaving)
{
    *stand_in = closing.rank < 0
                    ? NO_ID
                    : problem->open_stand_in(problem->context, mover, closing.node, closing.rank);
    if (closing.rank >= 0 && *stand_in == NO_ID)
        return false;
    for (Id n = closing.node; n != NO_ID;
         n = problem->next_in_bundle ? problem->next_in_bundle[n] : NO_ID)
        drain_node(mover->state, n, leaving, leaving);
    return true;
}

static bool empty_node(Overflow *overflow, const Shrinking *problem, Closing closing, Id *stand_in)
{
    Mover *mover = overflow->mover;
    g_autoptr(GArray) leaving = ARRAY_OF(Id);
    if (!begin(mover, problem, closing, stand_in, leaving))
        return false;
    Checkpoint drained = mover_checkpoint(mover);
    mover->random = closing.random;
    place_sort(mover, leaving);
    if (problem->takers && problem->takers->count)
        place_on_any_of(mover, leaving, *problem->takers);
    overflow_count_spare(overflow);
    return repair_place(overflow, VIEW(Ids, leaving), closing.patience) &&
           (mover->has_leeway || route_again(mover, drained));
}

/* The same by the next foresight, at the price in work that it had. */
static bool empty_node_as_foreseen(Closer *closer, Id *stand_in)
{
    Mover *mover = closer->overflow.mover;
    const ForeseenTry *next =
        &g_array_index(closer->foreseen, ForeseenTry, closer->foreseen->len - 1);
    int64_t left = mover->budget.left - next->work;
    g_autoptr(GArray) leaving = ARRAY_OF(Id);
    bool is_emptied =
        next->moves && begin(mover, closer->problem, next->closing, stand_in, leaving);
    FOR_EACH (move, is_emptied ? VIEW(Moves, next->moves) : (Moves){0})
        mover_shift(mover, move->workload, move->to);
    budget_reset(&mover->budget, left);
    g_array_set_size(closer->foreseen, closer->foreseen->len - 1);
    return is_emptied;
}

static bool is_foreseen(Closer *closer, Closing closing)
{
    if (!closer->foreseen->len)
        return false;
    const ForeseenTry *next =
        &g_array_index(closer->foreseen, ForeseenTry, closer->foreseen->len - 1);
    if (next->is_known && !memcmp(&next->closing, &closing, sizeof closing))
        return true;
    g_array_set_size(closer->foreseen, 0);
    return false;
}

bool closer_try(Closer *closer, Closing closing, Id *stand_in)
{
    const Shrinking *problem = closer->problem;
    Mover *mover = closer->overflow.mover;
    Checkpoint before = mover_checkpoint(mover);
    Random random = mover->random;
    int64_t left = mover->budget.left;
    /* A copy may have had more work left. So a try that uses it all fails, and overdraws nothing.
     */
    bool is_closed = (is_foreseen(closer, closing)
                          ? empty_node_as_foreseen(closer, stand_in)
                          : empty_node(&closer->overflow, problem, closing, stand_in)) &&
                     budget_remains(&mover->budget) &&
                     (!problem->give_up || problem->give_up(problem->context, closing.node));
    if (!is_closed)
        mover_return(mover, before);
    mover->random = random;
    mover->budget.left = MAX(mover->budget.left, 0);
    closer->work_in_vain += left - mover->budget.left;
    if (is_closed)
        forget_the_state(closer);
    return is_closed;
}

bool closer_would_look_ahead(const Closer *closer)
{
    int64_t work_of_copying = closer->overflow.mover->fleet->workload_count;
    return closer->workers > 1 && !closer->foreseen->len &&
           closer->work_in_vain > WORK_OF_STARTING_THREADS + work_of_copying;
}

/* False stops the later tries, which would start from a state that is no more. */
static bool foresee(void *context, int64_t task, int worker, G_GNUC_UNUSED fp_error *error)
{
    const Closer *closer = context;
    ForeseenTry *foresight =
        &g_array_index(closer->foreseen, ForeseenTry, closer->foreseen->len - 1 - task);
    Overflow *copy = &closer->copies[worker];
    if (!copy->mover)
        *copy = overflow_new(mover_copy(closer->overflow.mover), NULL);
    Mover *mover = copy->mover;
    Checkpoint before = mover_checkpoint(mover);
    mover->budget = closer->overflow.mover->budget;
    mover->budget.watch = &foresight->watch;
    if (empty_node(copy, closer->problem, foresight->closing, &(Id){0}))
        foresight->moves = g_array_copy(mover->moves);
    for (ForeseenTry *later = (ForeseenTry *)closer->foreseen->data;
         foresight->moves && later < foresight; later++)
        later->watch.is_dropped = true;
    int64_t left_at_its_end = mover->budget.left;
    mover_return(mover, before);
    foresight->work = closer->overflow.mover->budget.left -
                      (foresight->moves ? left_at_its_end : mover->budget.left);
    foresight->is_known = !mover_is_cancelled(mover);
    return !foresight->moves && budget_remains(&mover->budget);
}

void closer_look_ahead(Closer *closer, Closings coming)
{
    for (size_t i = coming.count; i-- > 0;)
        APPEND(closer->foreseen,
               (ForeseenTry){coming.items[i], {.whole = closer->overflow.mover->budget.watch}});
    /* Whatever keeps a try from being foreseen only leaves it to closer_try(). */
    tasks_run((Tasks){(int64_t)coming.count, closer->workers, foresee, closer,
                      closer->overflow.mover->budget.watch},
              &(fp_error){0});
}
