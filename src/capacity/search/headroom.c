/* Room for more copies of a class. Repacking does most of it, cheaply. Then each round reserves the
 * copies that fit, and has repairs add to them node by node. The true count decides what is kept.
 */
#include "capacity/repair/repair.h"
#include "capacity/search/repack.h"
#include "capacity/search/route.h"
#include "capacity/search/search.h"

enum {
    FIRST_PATIENCE = 15,
    LAST_PATIENCE = 500,
    FAILURES_IN_A_ROW = 12,
    ROUNDS_TO_THE_GOAL = 8, /* at a slower pace than this, it grows more patient */
    IDLE_SWEEPS = 2,
    COUNT_WORK = 3, /* for each node */
};

static const double LEAST_GAIN_OF_GATHERING = 0.01, LEAST_GAIN_OF_A_SWEEP = 0.0005;

typedef struct {
    const Headroom *headroom;
    Mover *mover;
    Overflow overflow;
    Room *rooms; /* of the latest count */
    int64_t patience;
    int64_t best;
} HeadroomSearch;

bool class_is_thin(const Fleet *fleet, Id class)
{
    FOR_EACH (constraint, fleet->classes[class].constraints)
        if (constraint->own && fleet_scope_of(fleet, constraint->counter)->per_node)
            return true;
    return false;
}

static int64_t recount(HeadroomSearch *search)
{
    Mover *mover = search->mover;
    budget_spend(&mover->budget, (int64_t)COUNT_WORK * mover->fleet->node_count);
    return count_copies(mover->state, search->headroom->class, search->rooms).copies;
}

/* Where the class's own copies stop the next, room is of no use. */
static bool could_gain(const HeadroomSearch *search, Id node)
{
    const Class *target = search->overflow.target;
    Room room = search->rooms[node];
    if (room.copies >= search->headroom->bound->caps[node] || room.stop.kind < STOP_RESOURCE)
        return false;
    const Constraint *against = rule_constraint_against(search->mover->state, target, node);
    return room.stop.kind == STOP_RESOURCE ||
           (against &&
            !(against->own && search->mover->fleet->counters[against->counter].classes.count == 1));
}

/* What a node lacks for so many copies, in shares of itself. */
static double lack_for(HeadroomSearch *search, Id node, int64_t copies)
{
    int64_t *reserved = &search->overflow.reserved[node], before = *reserved;
    *reserved = copies;
    double lack = overflow_measure(&search->overflow, node, &(Id){0});
    *reserved = before;
    return lack;
}

/* Returns the copies that it has added. */
static int64_t add_on(HeadroomSearch *search, Id node, int64_t wanted)
{
    int64_t added = 0, step = wanted;
    while (added < wanted && step && budget_remains(&search->mover->budget)) {
        step = MIN(step, wanted - added);
        if (repair_reserve(&search->overflow, node, step, search->patience))
            added += step;
        else
            step /= 2;
    }
    return added;
}

/* The nodes that are nearest to one more copy come first. The copies on `sacrifice`, unless it is
 * NO_ID, are given up until the end, since their room may hold more elsewhere. */
static void repair_round(HeadroomSearch *search, Id sacrifice)
{
    Mover *mover = search->mover;
    const int64_t *caps = search->headroom->bound->caps;
    int64_t *reserved = search->overflow.reserved, gap = search->headroom->goal - search->best;
    g_autoptr(GArray) candidates = ARRAY_OF(Candidate);
    for (Id n = 0; n < mover->fleet->node_count; n++) {
        reserved[n] = n == sacrifice ? 0 : search->rooms[n].copies;
        if (n != sacrifice && could_gain(search, n))
            APPEND(candidates, (Candidate){lack_for(search, n, reserved[n] + 1) *
                                               (1 + random_share(&mover->random) / 4),
                                           n});
    }
    int64_t given_up = sacrifice == NO_ID ? 0 : search->rooms[sacrifice].copies;
    int64_t each = MAX(gap / MAX(candidates->len, 1), 1) + given_up, failures = 0;
    gap += given_up;
    Candidates sorted = candidates_sorted(mover, candidates);
    FOR_EACH (candidate, sorted) {
        if (gap <= 0 || failures == FAILURES_IN_A_ROW || !budget_remains(&mover->budget))
            break;
        Id n = candidate->id;
        int64_t wanted = MIN(caps[n] - reserved[n], MIN(each, gap));
        int64_t added = add_on(search, n, wanted);
        gap -= added;
        failures = added == wanted ? 0 : failures + 1;
    }
    if (given_up)
        add_on(search, sacrifice, given_up);
    for (Id n = 0; n < mover->fleet->node_count; n++)
        reserved[n] = 0;
}

/* Puts the moves since then in order, and keeps them if more copies fit. Returns how many more. */
static int64_t keep_if_better(HeadroomSearch *search, Checkpoint before)
{
    route_again(search->mover, before);
    int64_t gain = recount(search) - search->best;
    if (gain <= 0) {
        mover_return(search->mover, before);
        recount(search);
    }
    search->best += MAX(gain, 0);
    return MAX(gain, 0);
}

static bool goes_on(const HeadroomSearch *search)
{
    return search->best < search->headroom->goal && budget_remains(&search->mover->budget);
}

/* Sweeps until one gains little beside those before it. */
static void repack_for(HeadroomSearch *search, Repacking repacking)
{
    const State *state = search->mover->state;
    const Class *target = search->overflow.target;
    g_autofree int64_t *caps = g_memdup2(search->headroom->bound->caps,
                                         sizeof(int64_t) * (size_t)state->fleet->node_count);
    FOR_EACH (constraint, target->constraints)
        for (Id n = 0; constraint->kind != STOP_RESOURCE &&
                       !(constraint->family & CONSTRAINTS_COUPLING) && n < state->fleet->node_count;
             n++) {
            int64_t room = rule_constraint_room(state, target, constraint, n);
            caps[n] = MIN(caps[n], room);
        }
    repacking.caps = caps;
    /* Gathering is only a start. Otherwise a sweep that gains anything is cheaper than repairs. */
    double total = 0,
           least_share = repacking.gathers ? LEAST_GAIN_OF_GATHERING : LEAST_GAIN_OF_A_SWEEP;
    for (int idle = 0; idle < IDLE_SWEEPS && budget_remains(&search->mover->budget);) {
        double gain = repack(&search->overflow, &repacking);
        total += gain;
        idle = gain > total * least_share ? 0 : idle + 1;
        if (!repacking.gathers && recount(search) >= search->headroom->goal)
            return;
    }
}

static HeadroomSearch begin(Mover *mover, const Headroom *headroom)
{
    return (HeadroomSearch){headroom, mover,
                            overflow_new(mover, &mover->fleet->classes[headroom->class]),
                            g_new(Room, mover->fleet->node_count), FIRST_PATIENCE};
}

static void end(HeadroomSearch *search)
{
    overflow_clear(&search->overflow);
    g_free(search->rooms);
}

void search_gather(Mover *mover, const Headroom *headroom, Amounts shape)
{
    Id scarcest = baseline_bottleneck(headroom->baseline, headroom->class).resource;
    if (scarcest == NO_ID || class_is_thin(mover->fleet, headroom->class))
        return;
    HeadroomSearch search = begin(mover, headroom);
    Checkpoint before = mover_checkpoint(mover);
    repack_for(&search, (Repacking){shape, scarcest, .gathers = true});
    route_again(mover, before);
    end(&search);
}

int64_t search_by_repairs(Mover *mover, const Headroom *headroom)
{
    HeadroomSearch search = begin(mover, headroom);
    search.best = recount(&search);
    Id scarcest = baseline_bottleneck(headroom->baseline, headroom->class).resource;
    if (goes_on(&search) && scarcest != NO_ID) {
        Checkpoint before = mover_checkpoint(mover);
        repack_for(&search,
                   (Repacking){fleet_request(mover->fleet, headroom->class)->amounts, scarcest});
        keep_if_better(&search, before);
    }
    for (int stalls = 0; goes_on(&search) && search.patience <= LAST_PATIENCE;) {
        Checkpoint before = mover_checkpoint(mover);
        repair_round(&search,
                     stalls % 2 ? random_below(&mover->random, mover->fleet->node_count) : NO_ID);
        int64_t gain = keep_if_better(&search, before);
        stalls = gain ? 0 : stalls + 1;
        if (gain * ROUNDS_TO_THE_GOAL < headroom->goal - search.best)
            search.patience += search.patience / 5;
    }
    end(&search);
    return search.best;
}
