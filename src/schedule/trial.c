#include "schedule/trial.h"

#include "capacity/search/make_room.h"
#include "fleet/gang.h"

#include <math.h>

enum {
    WORK_PER_REFUSAL = 30000
};

typedef struct {
    const Contender *contender;
    const Forecast *forecast;
    const Fleet *fleet;
    Mover *mover; /* owns the state */
    State *state;
    Placer placer;
    int64_t departures;
    int64_t *failed_at; /* by class: 1 + the departures when a search for room last failed */
    Record *record;
    Watch *searches; /* they count work, where the caller's watch counts events */
} Trial;

static void book(Trial *trial, Id workload, double sign)
{
    const Class *class = &trial->fleet->classes[trial->fleet->workloads[workload].class];
    const Request *request = &class->spec->request;
    Id node = trial->state->seats[workload].node;
    if (class->role != ROLE_PLACEHOLDER && node != NO_ID)
        FOR_EACH (amount, request->amounts)
            trial->record->allocated.now[amount->resource] +=
                sign * (double)request_takes(request, amount, &trial->fleet->nodes[node]);
}

static void note_step(Trial *trial, Id workload, Id from)
{
    Seat seat = trial->state->seats[workload];
    if (from != NO_ID)
        ranking_touch(trial->placer.ranking, from);
    if (seat.node != NO_ID)
        ranking_touch(trial->placer.ranking, seat.node);
    if (trial->record->steps)
        APPEND(trial->record->steps, (Step){workload, from, {seat.node, seat.devices}});
}

static bool is_worth_searching(const Trial *trial, Id class)
{
    const Forecast *forecast = trial->forecast;
    if (!trial->contender->migrates || trial->failed_at[class] == trial->departures + 1 ||
        trial->record->moves >= trial->contender->most_moves ||
        !placer_admits(&trial->placer, class))
        return false;
    FOR_EACH (amount, fleet_request(trial->fleet, class)->amounts) {
        double supply = forecast->supply[amount->resource];
        if (supply > 0 &&
            supply - trial->record->allocated.now[amount->resource] < (double)amount->amount)
            return false;
    }
    return true;
}

/* The search's moves are undone, and made again one at a time under the fit rule. The arrival's own
 * placement is among them. */
static bool make_room(Trial *trial, Id first, Id count, fp_error *error)
{
    const Contender *contender = trial->contender;
    Mover *mover = trial->mover;
    g_autoptr(GArray) unplaced = ARRAY_OF(Id);
    for (Id w = first; w < first + count; w++)
        APPEND(unplaced, w);
    mover->most_paid =
        MIN(contender->most_moves_each, contender->most_moves - trial->record->moves);
    mover->budget = budget_of(
        (int64_t)(contender->effort * (WORK_PER_REFUSAL + 8.0 * trial->fleet->node_count)),
        trial->searches);
    Checkpoint before = mover_checkpoint(mover);
    place_all(mover, unplaced);
    g_autoptr(GArray) moves = g_array_copy(mover->moves);
    mover_return(mover, before);
    if (unplaced->len) {
        trial->failed_at[trial->fleet->workloads[first].class] = trial->departures + 1;
        return true;
    }
    FOR_EACH (move, VIEW(Moves, moves)) {
        book(trial, move->workload, -(move->from != NO_ID));
        if (!checker_replay(trial->state, (Moves){move, 1}, error))
            return false;
        book(trial, move->workload, move->from != NO_ID);
        trial->record->moves += move->from != NO_ID;
        mover->cards[move->workload].home = move->to;
        if (move->from != NO_ID)
            note_step(trial, move->workload, move->from);
    }
    placer_gather(&trial->placer, first);
    turnstile_pass(&trial->placer.turnstile, trial->fleet->workloads[first].class, count);
    return true;
}

/* A gang comes with its first member. */
static bool arrive(Trial *trial, Id first, fp_error *error)
{
    const Workload *workload = &trial->fleet->workloads[first];
    if (workload->gang && workload->gang != first + 1)
        return true;
    Id count = (Id)gang_size(&trial->fleet->classes[workload->class]);
    if (!placer_place(&trial->placer, first) && is_worth_searching(trial, workload->class) &&
        !make_room(trial, first, count, error))
        return false;
    state_forget(trial->state);

    bool placed = trial->state->seats[first].node != NO_ID;
    for (Id w = first; w < first + count; w++) {
        trial->mover->cards[w].home = trial->state->seats[w].node;
        note_step(trial, w, NO_ID);
        book(trial, w, placed);
    }
    const char *island_key = trial->contender->islands.key;
    if (placed && count > 1 && island_key)
        gang_tally_add(&trial->record->gangs, count,
                       gang_near_pairs(trial->state, first, island_key));
    ClassRecord *counter = &trial->record->classes[workload->class];
    counter->arrived++;
    ++*(placed ? &trial->record->placed : &trial->record->refused);
    if (!placed && !counter->refused++)
        counter->stop = placer_refusal(&trial->placer, first);
    return true;
}

static void leave(Trial *trial, Id workload)
{
    if (trial->state->seats[workload].node == NO_ID)
        return;
    book(trial, workload, -1);
    placer_release(&trial->placer, workload);
    trial->mover->cards[workload].home = NO_ID;
    trial->departures++;
}

Record record_new(const Fleet *fleet, GaugeAxis axis, bool keeps_steps)
{
    return (Record){gauge_new(axis, fleet->resource_count),
                    .classes = NEW_ARRAY(ClassRecord, fleet->class_count),
                    .steps = keeps_steps ? ARRAY_OF(Step) : NULL};
}

bool try_policy(const Contender *contender, const Forecast *forecast, const Arrivals *arrivals,
                Record *record, Watch *watch, fp_error *error)
{
    const Fleet *fleet = arrivals->fleet;
    State *state = state_today(fleet);
    /* It works on the live state, and is told the home of each workload that comes or goes. */
    g_autoptr(Mover) mover = mover_new(state, state);
    mover->random = random_stream(contender->seed, 0);
    mover->is_frugal = true;
    g_auto(Placer) placer = placer_new(contender->policy, forecast, state);
    placer.prefers = contender->islands.are_preferred ? contender->islands.key : NULL;
    g_autofree int64_t *failed_at = NEW_ARRAY(int64_t, fleet->class_count);
    g_auto(Watch) searches;
    watch_begin(&searches, watch_heartbeat(watch), watch->cancel);
    watch_stage(&searches, "making room", 0);
    Trial trial = {contender, forecast, fleet,     mover,  state,
                   placer,    0,        failed_at, record, &searches};
    Gauge *gauge = &record->allocated;
    for (Id w = 0; w < arrivals->first; w++)
        book(&trial, w, 1);
    double demand = gauge->now[forecast->measure];
    FOR_EACH (event, VIEW(Events, arrivals->events)) {
        gauge_advance(gauge, gauge_position(gauge->axis, forecast, event, &demand));
        if (event->leaves)
            leave(&trial, event->workload);
        else if (!arrive(&trial, event->workload, error))
            return false;
        if (!watch_advance(watch, 1))
            return watch_check(watch, error);
    }
    gauge_advance(gauge, INFINITY);
    return true;
}

void record_clear(Record *record)
{
    gauge_clear(&record->allocated);
    g_free(record->classes);
    g_clear_pointer(&record->steps, g_array_unref);
}
