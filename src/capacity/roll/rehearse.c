#include "capacity/roll/rehearse.h"

typedef struct {
    const RollStage *stage;
    const Fleet *fleet;
    Random random;
    RollOutcome outcome;
    GArray *queue;    /* workloads with no node */
    int64_t *allowed; /* by budget, now */
    int64_t *down;    /* by class, now */
    bool *is_excused; /* by workload: it has held a node once, and holds no other */
    bool *is_evicted; /* by workload: it ran, and has no node now */
    bool *has_waited; /* by workload */
    bool is_mended;   /* a budget that allows none allows one */
} Rehearsal;

static const Workload *workload_of(const Rehearsal *rehearsal, Id w)
{
    return &rehearsal->fleet->workloads[w];
}

static void add_node(const Rehearsal *rehearsal, const Succession *step)
{
    scheduler_set_status(rehearsal->stage->scheduler, step->new, NODE_OPEN);
    for (Id d = 0; d < step->daemons; d++)
        scheduler_bind(rehearsal->stage->scheduler, step->first_daemon + d, step->new);
}

/* A pod that was not ready is taken to stay so, and never counts for its budget. */
static void count_down(Rehearsal *rehearsal, Id w, int step)
{
    const Workload *workload = workload_of(rehearsal, w);
    rehearsal->is_evicted[w] = step > 0;
    if (workload->traits & TRAIT_UNREADY)
        return;
    if (workload->budget)
        rehearsal->allowed[workload->budget - 1] -= step;
    Dip *dip = &rehearsal->outcome.dips[workload->class];
    rehearsal->down[workload->class] += step;
    dip->most_down = MAX(dip->most_down, rehearsal->down[workload->class]);
}

/* Returns whether any pod found a node. */
static bool schedule_queue(Rehearsal *rehearsal)
{
    GArray *queue = rehearsal->queue;
    scheduler_line_up(rehearsal->fleet, queue, &rehearsal->random);
    g_autoptr(GHashTable) refused = g_hash_table_new(NULL, NULL);
    Budget free = {INT64_MAX};
    guint kept = 0, before = queue->len;
    FOR_EACH (w, VIEW(Ids, queue)) {
        const Workload *workload = workload_of(rehearsal, *w);
        gpointer kind =
            workload->pins ? (gpointer)workload : &rehearsal->fleet->classes[workload->class];
        bool is_hopeless =
            never_runs_again(workload->firm_hold) || g_hash_table_contains(refused, kind);
        Id node = is_hopeless ? NO_ID : scheduler_choose(rehearsal->stage->scheduler, *w, &free);
        if (node == NO_ID) {
            g_hash_table_add(refused, is_hopeless ? NULL : kind);
            g_array_index(queue, Id, kept++) = *w;
            continue;
        }
        scheduler_bind(rehearsal->stage->scheduler, *w, node);
        if (rehearsal->is_evicted[*w])
            count_down(rehearsal, *w, -1);
    }
    g_array_set_size(queue, kept);
    return kept < before;
}

static void evict(Rehearsal *rehearsal, Id w)
{
    scheduler_unbind(rehearsal->stage->scheduler, w);
    count_down(rehearsal, w, 1);
    rehearsal->outcome.evictions++;
    if (workload_of(rehearsal, w)->firm_hold != HOLD_OWNERLESS)
        APPEND(rehearsal->queue, w);
}

/* Whether kubectl or the eviction API would refuse it however much room there were. */
static bool is_held_for_good(const Rehearsal *rehearsal, Id w)
{
    const Workload *workload = workload_of(rehearsal, w);
    if (!(workload->traits & TRAIT_POD))
        return workload->hold != HOLD_NONE;
    return workload->hold == HOLD_OWNERLESS || workload->hold == HOLD_LOCAL_FILES ||
           workload->traits & TRAIT_TWO_BUDGETS ||
           (workload->budget && !rehearsal->fleet->budgets.items[workload->budget - 1].allowed);
}

static bool budget_allows(const Rehearsal *rehearsal, Id w)
{
    int32_t budget = workload_of(rehearsal, w)->budget;
    return !budget || rehearsal->allowed[budget - 1] > 0;
}

static void stick(Rehearsal *rehearsal, Id w, Id node, bool is_for_good)
{
    Sticking sticking = {w, node, NO_ID};
    FOR_EACH (other, is_for_good ? (Ids){0} : VIEW(Ids, rehearsal->queue))
        if (rehearsal->is_evicted[*other] &&
            workload_of(rehearsal, *other)->budget == workload_of(rehearsal, w)->budget)
            sticking.waiting = *other;
    rehearsal->outcome.for_room += sticking.waiting != NO_ID;
    rehearsal->is_excused[w] = is_for_good;
    APPEND(rehearsal->outcome.stickings, sticking);
}

/* kubectl asks for all the evictions at once, and keeps asking for those that a budget refuses.
 * Returns whether any went. */
static bool evict_allowed(Rehearsal *rehearsal, GArray *pods)
{
    guint kept = 0, before = pods->len;
    FOR_EACH (w, VIEW(Ids, pods)) {
        if ((rehearsal->is_excused[*w] && !rehearsal->is_mended) || budget_allows(rehearsal, *w))
            evict(rehearsal, *w);
        else
            g_array_index(pods, Id, kept++) = *w;
    }
    g_array_set_size(pods, kept);
    return kept < before;
}

static Id drain(Rehearsal *rehearsal, Id node)
{
    g_autoptr(GArray) pods = ARRAY_OF(Id);
    scheduler_set_status(rehearsal->stage->scheduler, node, NODE_DRAINING);
    FOR_EACH_ON_NODE (w, rehearsal->stage->state, node) {
        Hold hold = workload_of(rehearsal, w)->hold;
        if (hold_ends_with_node(hold) && hold != HOLD_FORCED)
            continue;
        APPEND(pods, w);
        if (!rehearsal->is_excused[w] && is_held_for_good(rehearsal, w))
            stick(rehearsal, w, node, true);
    }
    Id count = (Id)pods->len;
    random_shuffle(&rehearsal->random, (Id *)pods->data, count);
    for (bool has_changed = true; has_changed;) {
        has_changed = evict_allowed(rehearsal, pods);
        has_changed |= schedule_queue(rehearsal);
    }
    FOR_EACH (w, VIEW(Ids, pods))
        stick(rehearsal, *w, node, false);
    FOR_EACH (w, VIEW(Ids, pods))
        evict(rehearsal, *w);
    while (pods->len && schedule_queue(rehearsal))
        continue;
    return count;
}

static Id note_waiting(Rehearsal *rehearsal)
{
    Id waiting = 0;
    FOR_EACH (w, VIEW(Ids, rehearsal->queue)) {
        if (!rehearsal->is_evicted[*w])
            continue;
        waiting++;
        rehearsal->outcome.dips[workload_of(rehearsal, *w)->class].waited +=
            !rehearsal->has_waited[*w];
        rehearsal->has_waited[*w] = true;
    }
    return waiting;
}

static void delete_node(const Rehearsal *rehearsal, Id node)
{
    const RollStage *stage = rehearsal->stage;
    FOR_EACH_ON_NODE (w, stage->state, node)
        scheduler_unbind(stage->scheduler, w);
    scheduler_set_status(stage->scheduler, node, NODE_ABSENT);
}

static void play(Rehearsal *rehearsal, size_t surge, bool stops_early)
{
    const RollStage *stage = rehearsal->stage;
    RollOutcome *outcome = &rehearsal->outcome;
    size_t added = 0;
    for (size_t i = 0; i <= stage->steps.count && watch_advance(stage->watch, 1); i++) {
        for (; added < MIN(i + surge, stage->steps.count); added++)
            add_node(rehearsal, &stage->steps.items[added]);
        while (schedule_queue(rehearsal))
            continue;
        if (i == stage->steps.count || (stops_early && outcome->for_room))
            break;
        outcome->evicted[i] = drain(rehearsal, stage->steps.items[i].old);
        outcome->waiting[i] = note_waiting(rehearsal);
        delete_node(rehearsal, stage->steps.items[i].old);
    }
    FOR_EACH (w, VIEW(Ids, rehearsal->queue)) {
        if (!rehearsal->is_evicted[*w])
            continue;
        APPEND(outcome->stranded, *w);
        outcome->for_room += !workload_of(rehearsal, *w)->firm_hold;
    }
}

RollOutcome roll_rehearse(const RollStage *stage, int64_t surge, Random random, bool stops_early)
{
    const Fleet *fleet = stage->state->fleet;
    g_autoptr(GArray) queue = ids_copy(stage->pending);
    g_autofree int64_t *allowed = NEW_ARRAY(int64_t, fleet->budgets.count),
                       *down = NEW_ARRAY(int64_t, fleet->class_count);
    g_autofree bool *is_excused = NEW_ARRAY(bool, fleet->workload_count),
                    *is_evicted = NEW_ARRAY(bool, fleet->workload_count),
                    *has_waited = NEW_ARRAY(bool, fleet->workload_count);
    for (size_t b = 0; b < fleet->budgets.count; b++)
        allowed[b] = MAX(fleet->budgets.items[b].allowed, stops_early);
    RollOutcome outcome = {ARRAY_OF(Sticking), ARRAY_OF(Id), NEW_ARRAY(Dip, fleet->class_count),
                           NEW_ARRAY(Id, stage->steps.count), NEW_ARRAY(Id, stage->steps.count)};
    Rehearsal rehearsal = {stage, fleet,      random,     outcome,    queue,      allowed,
                           down,  is_excused, is_evicted, has_waited, stops_early};
    scheduler_restart(stage->scheduler, (Random){random_next(&rehearsal.random)});
    play(&rehearsal, (size_t)surge, stops_early);
    return rehearsal.outcome;
}

void roll_outcome_clear(RollOutcome *outcome)
{
    g_clear_pointer(&outcome->stickings, g_array_unref);
    g_clear_pointer(&outcome->stranded, g_array_unref);
    g_clear_pointer(&outcome->dips, g_free);
    g_clear_pointer(&outcome->evicted, g_free);
    g_clear_pointer(&outcome->waiting, g_free);
}
