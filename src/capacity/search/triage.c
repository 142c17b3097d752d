#include "capacity/search/triage.h"

#include "capacity/repair/repair.h"
#include "capacity/search/place.h"

#include <math.h>

enum {
    MOST_ROUNDS = 40
};

/* Of the work that is left, for the rounds to come. */
static const Fraction KEPT_AT_FIRST = {1, 5}, KEPT_LATER = {1, 2};

typedef struct {
    Overflow *overflow;
    Mover *mover;
    Moves wanted;
    const Move **wish_of; /* by workload, until it is left out; or NULL */
} Triage;

static int64_t amount_of(const Triage *triage, Id w, Id resource)
{
    return amounts_find(mover_request(triage->mover, w)->amounts, resource);
}

/* Once it has a node, others may have been placed that need it there. */
static bool may_leave_out(const Triage *triage, Id w)
{
    return triage->wish_of[w] &&
           (is_unplaced(triage->mover->state, w) || !mover_is_counted_on(triage->mover, w));
}

typedef struct {
    const Triage *triage;
    Id resource;
    int64_t enough; /* of it: a workload that frees more is not better for that */
} Squeeze;

/* The first is sooner left out: new work before running work, then the lowest priority, then the
 * one that frees the most, and then the smallest. */
static int compare_claims(gconstpointer left, gconstpointer right, gpointer data)
{
    const Squeeze *squeeze = data;
    const Triage *triage = squeeze->triage;
    const Mover *mover = triage->mover;
    Id a = *(const Id *)left, b = *(const Id *)right;
    int64_t of_a = amount_of(triage, a, squeeze->resource),
            of_b = amount_of(triage, b, squeeze->resource);
    int order = ORDER(mover_is_new(mover, b), mover_is_new(mover, a));
    order = order ? order : ORDER(mover_class(mover, a)->priority, mover_class(mover, b)->priority);
    order = order ? order : ORDER(MIN(of_b, squeeze->enough), MIN(of_a, squeeze->enough));
    return order ? order : ORDER(of_a, of_b);
}

static void leave_out(Triage *triage, Id w)
{
    Mover *mover = triage->mover;
    Id node = mover->state->seats[w].node, origin = triage->wish_of[w]->from;
    triage->wish_of[w] = NULL;
    if (is_unplaced(mover->state, w))
        return;
    if (origin == NO_ID)
        state_remove(mover->state, w);
    else
        mover_shift(mover, w, origin);
    if (triage->overflow->excess[node] > 0)
        overflow_note(triage->overflow, node);
}

/* No moves make up for a resource that all the nodes together are short of. */
static void leave_out_surplus(Triage *triage, Id resource)
{
    overflow_count_spare(triage->overflow);
    Wide surplus = -triage->overflow->spare[resource];
    g_autoptr(GArray) takers = ARRAY_OF(Id);
    FOR_EACH (wish, triage->wanted) {
        Id w = wish->workload;
        if (!may_leave_out(triage, w) || !amount_of(triage, w, resource))
            continue;
        surplus += is_unplaced(triage->mover->state, w) ? amount_of(triage, w, resource) : 0;
        APPEND(takers, w);
    }
    if (surplus > 0)
        g_array_sort_with_data(takers, compare_claims, &(Squeeze){triage, resource, INT64_MAX});
    for (guint i = 0; i < takers->len && surplus > 0; i++) {
        surplus -= amount_of(triage, g_array_index(takers, Id, i), resource);
        leave_out(triage, g_array_index(takers, Id, i));
    }
}

/* One that came from another node takes the excess back there. */
static void send_one_home(Triage *triage, Id node, Id scarcest)
{
    Mover *mover = triage->mover;
    FOR_EACH_ON_NODE (w, mover->state, node) {
        Id home = mover->cards[w].home;
        if (mover_is_new(mover, w) || home == node || mover_is_counted_on(mover, w) ||
            !amount_of(triage, w, scarcest) || !overflow_is_open(triage->overflow, home) ||
            !overflow_allows(triage->overflow, w, home))
            continue;
        overflow_shift(triage->overflow, w, home);
        return;
    }
}

/* Returns the share of the node that it has freed. */
static double unload(Triage *triage, Id node)
{
    Mover *mover = triage->mover;
    Squeeze squeeze = {triage, NO_ID, INT64_MAX};
    overflow_measure(triage->overflow, node, &squeeze.resource);
    /* Only further steps could bring the room that a large one leaves to other overfull nodes. */
    if (!budget_remains(&mover->budget))
        squeeze.enough = -overflow_room(triage->overflow, node, squeeze.resource);
    Id chosen = NO_ID;
    FOR_EACH_ON_NODE (w, mover->state, node)
        if (may_leave_out(triage, w) && amount_of(triage, w, squeeze.resource) &&
            (chosen == NO_ID || compare_claims(&w, &chosen, &squeeze) < 0))
            chosen = w;
    if (chosen == NO_ID) {
        send_one_home(triage, node, squeeze.resource);
        return 0;
    }
    leave_out(triage, chosen);
    Amounts whole = mover->fleet->nodes[node].allocatable;
    return (double)amount_of(triage, chosen, squeeze.resource) /
           (double)MAX(amounts_find(whole, squeeze.resource), 1);
}

/* Frees so many nodes' worth of room, the most overfull first. */
static void thin_out(Triage *triage, double nodes)
{
    const Overflow *overflow = triage->overflow;
    for (double freed = 0, before = -1; freed > before && freed < nodes;) {
        g_autoptr(GArray) overfull = ARRAY_OF(Candidate);
        FOR_EACH (n, VIEW(Ids, overflow->overfull))
            if (overflow->excess[*n] > 0)
                APPEND(overfull, (Candidate){-overflow->excess[*n], *n});
        before = freed;
        Candidates sorted = candidates_sorted(triage->mover, overfull);
        FOR_EACH (node, sorted)
            if (freed < nodes && overflow->excess[node->id] > 0)
                freed += unload(triage, node->id);
    }
}

/* When the repair stalls, half of the excess is left out. That share doubles each time. */
static bool relieve_or_thin_out(Triage *triage, int64_t patience)
{
    Budget *budget = &triage->mover->budget;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        Budget kept_back =
            budget_split(budget, budget_part(budget, round ? KEPT_LATER : KEPT_AT_FIRST).left);
        bool is_mended = repair_relieve(triage->overflow, patience);
        budget_join(budget, kept_back);
        if (is_mended)
            return true;
        thin_out(triage, ldexp(triage->overflow->total, round - 1));
    }
    return false;
}

/* One running workload with no node weighs more than all the new ones. */
static uint64_t weigh_unplaced(const Triage *triage)
{
    uint64_t weight = 0;
    FOR_EACH (wish, triage->wanted)
        if (is_unplaced(triage->mover->state, wish->workload))
            weight += wish->from == NO_ID ? 1 : triage->wanted.count;
    return weight;
}

void triage_place(Overflow *overflow, Moves wanted, int64_t patience)
{
    Mover *mover = overflow->mover;
    g_autofree const Move **wish_of = NEW_ARRAY(const Move *, mover->fleet->workload_count);
    Triage triage = {overflow, mover, wanted, wish_of};
    FOR_EACH (wish, wanted)
        if (!mover->fleet->workloads[wish->workload].gang && mover_may_move(mover, wish->workload))
            wish_of[wish->workload] = wish;
    Checkpoint before = mover_checkpoint(mover);
    uint64_t unplaced = weigh_unplaced(&triage);
    for (Id r = 0; r <= RESOURCE_PODS; r++)
        leave_out_surplus(&triage, r);
    overflow_count_spare(overflow);
    Id unseated = NO_ID; /* a class: where one copy finds no node at all, neither will the next */
    FOR_EACH (wish, wanted) {
        Id w = wish->workload, class = mover->fleet->workloads[w].class;
        if (wish_of[w] && is_unplaced(mover->state, w) && class != unseated &&
            !repair_seat(overflow, w))
            unseated = class;
    }
    bool is_mended = relieve_or_thin_out(&triage, patience);
    if (!is_mended || weigh_unplaced(&triage) >= unplaced)
        mover_return(mover, before);
    overflow_reset(overflow);
}
