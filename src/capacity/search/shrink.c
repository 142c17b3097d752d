#include "capacity/search/shrink.h"

#include "capacity/search/closing.h"
#include "capacity/search/homecoming.h"

enum {
    FIRST_PATIENCE = 50,
    LAST_PATIENCE = 5000,
    MOST_TIMES_THE_PATIENCE = 10,
    STAND_INS = 3,
    MOST_TRIES_AHEAD = 32,
    FAILURES_OF_A_TYPE = 2, /* in a row, in one round */
    FAILURES_ON_A_SMALL_FLEET = 12,
    SMALL_FLEET = 60, /* nodes that could go */
};

typedef struct {
    Checkpoint at;
    double cost;
} Milestone;
typedef LIST_OF(Milestone) Milestones;

typedef struct {
    const Shrinking *problem;
    Mover *mover;
    Closer closer;
    double *open; /* nodes, by type */
    double cost;
    int64_t patience;
    GArray *milestones;
} Shrinker;

static void count_in(Shrinker *shrinker, Id node, int step)
{
    if (node == NO_ID)
        return;
    shrinker->open[shrinker->problem->type_of[node]] += step;
    shrinker->cost += step * shrinker->problem->prices[node];
}

/* A node that costs as much as several others is worth as much work as they are. */
static int64_t patience_for(const Shrinker *shrinker, Id node)
{
    double nodes = 0;
    for (Id t = 0; t < shrinker->problem->types; t++)
        nodes += shrinker->open[t];
    double times = shrinker->problem->prices[node] * nodes / MAX(shrinker->cost, 1e-9);
    return shrinker->patience * (int64_t)CLAMP(times, 1, MOST_TIMES_THE_PATIENCE);
}

static bool goes_on(const Shrinker *shrinker)
{
    return shrinker->cost > shrinker->problem->enough && budget_remains(&shrinker->mover->budget);
}

static GArray *list_closable(const Shrinker *shrinker)
{
    Mover *mover = shrinker->mover;
    GArray *candidates = ARRAY_OF(Candidate);
    for (Id n = 0; n < mover->fleet->node_count; n++)
        if (shrinker->problem->type_of[n] != NO_ID && mover->state->status[n] == NODE_OPEN)
            APPEND(candidates, (Candidate){(mover_load_of(mover, n) + 1e-6) /
                                               (shrinker->problem->prices[n] + 1e-9) *
                                               (1 + random_share(&mover->random) / 8),
                                           n});
    return candidates;
}

/* Where a round stands: each candidate is tried alone, and then with each of its stand-ins. */
typedef struct {
    Candidates rest;
    int rank;
    int *failures; /* in a row, by type */
    int most_failures;
    bool is_guided; /* it closes only the nodes that the relaxation has no use for */
    uint64_t seed;
} Round;

static bool find_next_try(const Shrinker *shrinker, Round *round, Closing *closing)
{
    const Shrinking *problem = shrinker->problem;
    for (; round->rest.count; round->rest.count--, round->rest.items++) {
        Id node = round->rest.items->id, type = problem->type_of[node];
        if (round->failures[type] == round->most_failures ||
            (round->is_guided && shrinker->open[type] < problem->wanted[type] + 0.5))
            continue;
        *closing = (Closing){node, round->rank, patience_for(shrinker, node),
                             random_stream(round->seed, (uint64_t)node * (STAND_INS + 1) +
                                                            (uint64_t)(round->rank + 1))};
        return true;
    }
    return false;
}

static void note_try(const Shrinker *shrinker, Round *round, bool is_closed)
{
    const Shrinking *problem = shrinker->problem;
    if (!is_closed && !round->is_guided && problem->open_stand_in && ++round->rank < STAND_INS)
        return;
    int *failures = &round->failures[problem->type_of[round->rest.items->id]];
    *failures = is_closed ? 0 : *failures + 1;
    round->rest = (Candidates){round->rest.items + 1, round->rest.count - 1};
    round->rank = -1;
}

static void look_ahead(Shrinker *shrinker, Round round)
{
    g_autofree int *failures = COPY_OF(round.failures, shrinker->problem->types);
    round.failures = failures;
    g_autoptr(GArray) coming = ARRAY_OF(Closing);
    for (Closing next; coming->len < MOST_TRIES_AHEAD && find_next_try(shrinker, &round, &next);) {
        APPEND(coming, next);
        note_try(shrinker, &round, false);
    }
    closer_look_ahead(&shrinker->closer, VIEW(Closings, coming));
}

/* Returns whether any node went. */
static bool run_round(Shrinker *shrinker, bool is_guided)
{
    Mover *mover = shrinker->mover;
    g_autoptr(GArray) candidates = list_closable(shrinker);
    g_autofree int *failures = NEW_ARRAY(int, shrinker->problem->types);
    Round round = {candidates_sorted(mover, candidates),
                   -1,
                   failures,
                   candidates->len > SMALL_FLEET ? FAILURES_OF_A_TYPE : FAILURES_ON_A_SMALL_FLEET,
                   is_guided,
                   random_next(&mover->random)};
    guint before = shrinker->milestones->len;
    for (Closing closing; goes_on(shrinker) && find_next_try(shrinker, &round, &closing);) {
        if (closer_would_look_ahead(&shrinker->closer))
            look_ahead(shrinker, round);
        Id stand_in = NO_ID;
        bool is_closed = closer_try(&shrinker->closer, closing, &stand_in);
        note_try(shrinker, &round, is_closed);
        if (!is_closed)
            continue;
        count_in(shrinker, closing.node, -1);
        count_in(shrinker, stand_in, 1);
        APPEND(shrinker->milestones, (Milestone){mover_checkpoint(mover), shrinker->cost});
    }
    return shrinker->milestones->len > before;
}

static const Milestone *choose_end(Milestones milestones, double move_price)
{
    const Milestone *best = milestones.items;
    FOR_EACH (one, milestones)
        if (one->cost + move_price * one->at.cost < best->cost + move_price * best->at.cost)
            best = one;
    double slack = worth_no_moves(best->cost, milestones.items->cost);
    const Milestone *end = best;
    for (const Milestone *one = best; one-- > milestones.items && one->cost <= best->cost + slack;)
        end = one->at.cost < end->at.cost && move_price == 0 ? one : end;
    return end;
}

/* The latest savings are not worth their moves already, and all that is left to save would not be.
 */
static bool is_past_use(const Shrinker *shrinker)
{
    Milestones all = VIEW(Milestones, shrinker->milestones);
    return shrinker->cost - shrinker->problem->enough <=
               worth_no_moves(shrinker->cost, all.items->cost) &&
           choose_end(all, shrinker->problem->move_price) != &all.items[all.count - 1];
}

void shrink(Mover *mover, const Shrinking *problem, GArray *path)
{
    g_autofree double *open = NEW_ARRAY(double, problem->types);
    g_autoptr(GArray) milestones = ARRAY_OF(Milestone);
    Shrinker shrinker = {problem,        mover,     closer_new(mover, problem), open, 0,
                         FIRST_PATIENCE, milestones};
    for (Id n = 0; n < mover->fleet->node_count; n++)
        if (problem->type_of[n] != NO_ID && mover->state->status[n] == NODE_OPEN)
            count_in(&shrinker, n, 1);
    APPEND(milestones, (Milestone){mover_checkpoint(mover), shrinker.cost});

    /* Closing other nodes than the relaxation's soon ends in the wrong mix, so that comes late. */
    for (int idle = 0;
         goes_on(&shrinker) && shrinker.patience <= LAST_PATIENCE && !is_past_use(&shrinker);) {
        bool is_guided = problem->wanted && idle < 2;
        if (run_round(&shrinker, is_guided))
            continue;
        if (problem->takers)
            break;
        idle++;
        shrinker.patience *= problem->wanted && idle == 2 ? 1 : 3;
    }
    closer_clear(&shrinker.closer);
    const Milestone *end = choose_end(VIEW(Milestones, milestones), problem->move_price);
    mover_return(mover, end->at);
    if (mover->has_leeway && !problem->takers)
        bring_moved_home(mover);
    for (const Milestone *one = (const Milestone *)milestones->data; path && one <= end; one++)
        APPEND(path, (Tradeoff){one == end ? mover->paid : one->at.paid, one->cost});
}
