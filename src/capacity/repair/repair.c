#include "capacity/repair/repair.h"

#include "capacity/repair/exchange.h"
#include "fleet/gang.h"

#include <math.h>
#include <string.h>

enum {
    SEAT_CHOICES = 24,
    FRUGAL_SEAT_CHOICES = 256,
    UNBLOCKING_TRIES = 8, /* nodes */
    MOST_UNBLOCKING_DEPTH = 2,
    MOST_BLOCKERS = 16,
    PARTNERS = 2, /* nodes that one step tries, */
    PARTNERS_UNDER_PRESSURE = 4,
    FRUGAL_PARTNERS = 32,
    MOST_DRAWS = 16,           /* each the best of up to so many */
    PATIENCE_PER_WORKLOAD = 8, /* a small fleet has been through all its states by then */
};

static const float PRESSURE_GROWTH = 1.5F, MOST_PRESSURE = 1e9F;
static const double LEAST_PROGRESS = 0.01; /* of all the excess, for a step to count as a gain */

/* Nodes that a workload is to keep off: one domain of a scope. */
typedef struct {
    const Scope *scope; /* or NULL */
    Id domain;
} Ban;

static bool seat(Overflow *overflow, Id w, Ban ban, int depth);

/* The excess that it would add, or else below 0 by how well it fits. Infinite if it never could. */
static double misfit(const Overflow *overflow, Id w, Id node)
{
    const Node *at = &overflow->mover->fleet->nodes[node];
    const Request *request = mover_request(overflow->mover, w);
    double excess = 0, tightest = 1;
    FOR_EACH (amount, request->amounts) {
        int64_t whole = amounts_find(at->allocatable, (Id)amount->resource);
        int64_t taken = request_takes(request, amount, at);
        int64_t left = MAX(overflow_room(overflow, node, (Id)amount->resource), 0) - taken;
        if (taken > whole)
            return INFINITY;
        excess += (double)MAX(-left, 0) / (double)whole;
        tightest = MIN(tightest, (double)left / (double)whole);
    }
    return excess > 0 ? excess + overflow->excess[node] : -tightest;
}

static bool could_seat(const Overflow *overflow, Id w, Id node, Ban ban)
{
    const State *state = overflow->mover->state;
    return state->status[node] == NODE_OPEN && node != state->seats[w].node &&
           !(ban.scope && ban.scope->domain_of[node] == ban.domain);
}

/* The first of a gang that must stay within a domain mostly goes to the one with most room. */
static const char *domain_for(Mover *mover, Id w)
{
    if (!mover->fleet->workloads[w].gang || !mover_class(mover, w)->spec->gang.within ||
        gang_seated(mover->state, w) || !random_below(&mover->random, 3))
        return NULL;
    budget_spend(&mover->budget, mover->fleet->node_count);
    return gang_site(mover->state, mover->fleet->workloads[w].class).domain;
}

static Id choose_seat(Overflow *overflow, Id w, Ban ban)
{
    Mover *mover = overflow->mover;
    Ids nodes = mover_reachable(mover, w);
    const char *domain = domain_for(mover, w);
    size_t start = (size_t)random_below(&mover->random, (int32_t)nodes.count), looks = 0;
    size_t enough = mover->is_frugal ? FRUGAL_SEAT_CHOICES : SEAT_CHOICES;
    Id best = NO_ID;
    double least = INFINITY;
    for (; looks < nodes.count && (best == NO_ID || looks < enough); looks++) {
        Id n = nodes.items[(start + looks) % nodes.count];
        if (!could_seat(overflow, w, n, ban))
            continue;
        /* Chance has a say, so that another try takes another road. */
        double score = misfit(overflow, w, n) * (1 + random_share(&mover->random) / 2);
        if (score < least && gang_domain_has(mover->fleet, w, domain, n) &&
            overflow_is_open(overflow, n) && overflow_allows(overflow, w, n)) {
            best = n;
            least = score;
        }
    }
    budget_spend(&mover->budget, 2 * (int64_t)looks);
    return best;
}

/* A workload that a constraint counts and that may move, within a domain or else from one that has
 * others. Copies of the class itself would only trade places with the new one. */
static Id find_counted(Mover *mover, const Class *class, Id counter, Id domain, bool within)
{
    const Scope *scope = fleet_scope_of(mover->fleet, counter);
    FOR_EACH (c, mover->fleet->counters[counter].classes) {
        Ids members = &mover->fleet->classes[*c] == class && scope->per_node
                          ? (Ids){0}
                          : mover_members(mover, *c);
        budget_spend(&mover->budget, 1 + (int64_t)members.count / 4);
        FOR_EACH (w, members) {
            Id node = mover->state->seats[*w].node;
            if (node == NO_ID || (scope->domain_of[node] == domain) != within ||
                !mover_may_move(mover, *w))
                continue;
            if (within ||
                census_count(&mover->state->censuses[counter], scope->domain_of[node]) != 1)
                return *w;
        }
    }
    return NO_ID;
}

/* Sends away those that keep a class off a node, and brings those that it must be with. */
static bool unblock(Overflow *overflow, const Class *class, Id node, int depth)
{
    Mover *mover = overflow->mover;
    for (int moved = 0;; moved++) {
        const Constraint *against = rule_constraint_against(mover->state, class, node);
        if (!against || moved == MOST_BLOCKERS)
            return !against;
        const Scope *scope = fleet_scope_of(mover->fleet, against->counter);
        Ban ban = {scope, scope->domain_of[node]};
        bool repels = !constraint_gathers(against);
        Id other = ban.domain == NO_ID
                       ? NO_ID
                       : find_counted(mover, class, against->counter, ban.domain, repels);
        if (other == NO_ID || (repels && !seat(overflow, other, ban, depth)))
            return false;
        if (repels)
            continue;
        if (fleet_verdict(mover->fleet, mover->fleet->workloads[other].reach, node) ||
            !overflow_allows(overflow, other, node))
            return false;
        overflow_shift(overflow, other, node);
    }
}

/* After an undoing, the listed nodes are measured again. */
static void return_to(Overflow *overflow, Checkpoint checkpoint)
{
    mover_return(overflow->mover, checkpoint);
    for (guint i = overflow->overfull->len; i-- > 0;)
        overflow_note(overflow, g_array_index(overflow->overfull, Id, i));
}

static bool seat(Overflow *overflow, Id w, Ban ban, int depth)
{
    Mover *mover = overflow->mover;
    Id node = choose_seat(overflow, w, ban);
    Ids nodes = mover_reachable(mover, w);
    bool may_unblock = depth && nodes.count && mover_class(mover, w)->constraints.count;
    for (int i = 0; node == NO_ID && may_unblock && i < UNBLOCKING_TRIES; i++) {
        Id n = random_pick(&mover->random, nodes);
        Checkpoint before = mover_checkpoint(mover);
        if (could_seat(overflow, w, n, ban) && isfinite(misfit(overflow, w, n)) &&
            overflow_is_open(overflow, n) &&
            unblock(overflow, mover_class(mover, w), n, depth - 1) &&
            overflow_allows(overflow, w, n))
            node = n;
        else
            return_to(overflow, before);
    }
    if (node == NO_ID ||
        mover->paid + mover_departures(mover, w, node) > MAX(mover->most_paid, mover->paid))
        return false;
    overflow_shift(overflow, w, node);
    return true;
}

bool repair_seat(Overflow *overflow, Id workload)
{
    return mover_may_move(overflow->mover, workload) &&
           seat(overflow, workload, (Ban){0}, MOST_UNBLOCKING_DEPTH);
}

/* Of a few nodes that one of its workloads can reach, that with most room in what it lacks. */
static Id draw_partner(const Exchange *exchange, bool prefers_home)
{
    Mover *mover = exchange->overflow->mover;
    const ExchangeSide *full = &exchange->first;
    Id w = full->workloads[1 + random_below(&mover->random, full->count - 1)], best = NO_ID;
    Ids nodes = mover_reachable(mover, w);
    int64_t most = INT64_MIN;
    int draws = 1 + random_below(&mover->random, MOST_DRAWS);
    for (int i = 0; i < draws && nodes.count; i++) {
        Id n = random_pick(&mover->random, nodes);
        if (n == full->node || mover->state->status[n] != NODE_OPEN)
            continue;
        int64_t room = overflow_room(exchange->overflow, n, exchange->scarcest);
        best = room > most ? n : best;
        most = MAX(most, room);
    }
    budget_spend(&mover->budget, draws / 2);
    if (prefers_home && !mover_is_new(mover, w) && mover->cards[w].home != full->node)
        best = mover->cards[w].home;
    return best != NO_ID && overflow_is_open(exchange->overflow, best) ? best : NO_ID;
}

/* Moves are tried with every partner before swaps, which take far longer to judge. */
static void find_relief(Exchange *exchange)
{
    Id partners[FRUGAL_PARTNERS];
    const Overflow *overflow = exchange->overflow;
    int usual = overflow->pressure[exchange->first.node] > 0 ? PARTNERS_UNDER_PRESSURE : PARTNERS;
    int wanted = overflow->mover->is_frugal ? FRUGAL_PARTNERS : usual, count = 0;
    for (int i = 0; i < wanted && !(exchange->best.mends && count > wanted / 4); i++) {
        Id n = draw_partner(exchange, i == 0);
        for (int j = 0; j < count; j++)
            n = partners[j] == n ? NO_ID : n;
        if (n != NO_ID)
            exchange_try(exchange, partners[count++] = n, false);
    }
    for (int i = 0; i < count && !exchange->best.mends; i++)
        exchange_try(exchange, partners[i], true);
}

/* Returns false if the node holds nothing that may move. */
static bool relieve(Overflow *overflow, Id node)
{
    Exchange exchange; /* not zeroed: it is large, and this runs for every step */
    Id scarcest = NO_ID;
    overflow_measure(overflow, node, &scarcest);
    exchange_begin(&exchange, overflow, NULL, scarcest);
    if (!exchange_from(&exchange, node))
        return false;
    find_relief(&exchange);
    if (exchange_make(&exchange))
        return true;
    if (overflow->pressure[node] == 0)
        APPEND(overflow->pressed, node);
    overflow->pressure[node] =
        MIN((1 + overflow->pressure[node]) * PRESSURE_GROWTH, MOST_PRESSURE) - 1;
    return true;
}

bool repair_relieve(Overflow *overflow, int64_t patience)
{
    Mover *mover = overflow->mover;
    double lowest = INFINITY;
    patience = MIN(patience, (int64_t)PATIENCE_PER_WORKLOAD * mover->fleet->workload_count);
    for (int64_t stalls = 0; overflow->overfull->len;) {
        guint at = (guint)random_below(&mover->random, (int32_t)overflow->overfull->len);
        Id node = g_array_index(overflow->overfull, Id, at);
        if (overflow->excess[node] == 0) {
            g_array_remove_index_fast(overflow->overfull, at);
            continue;
        }
        stalls = overflow->total < lowest * (1 - LEAST_PROGRESS) ? 0 : stalls + 1;
        lowest = stalls ? lowest : overflow->total;
        if (stalls > patience + overflow->overfull->len || !budget_remains(&mover->budget) ||
            !relieve(overflow, node))
            return false;
    }
    return true;
}

static bool finish(Overflow *overflow, Checkpoint before, bool is_seated, int64_t patience)
{
    bool is_repaired = is_seated && repair_relieve(overflow, patience);
    if (!is_repaired)
        mover_return(overflow->mover, before);
    overflow_reset(overflow);
    return is_repaired;
}

/* Moves make no room overall, unless what a workload takes depends on its node. */
static bool fits_overall(const Overflow *overflow, Ids workloads, Wide *left)
{
    bool fits = true;
    for (Id r = 0; r <= RESOURCE_PODS; r++) {
        left[r] = overflow->spare[r];
        FOR_EACH (w, workloads)
            left[r] -= amounts_find(mover_request(overflow->mover, *w)->amounts, r);
        fits &= left[r] >= 0;
    }
    return fits || overflow->mover->fleet->from_slurm;
}

bool repair_place(Overflow *overflow, Ids workloads, int64_t patience)
{
    Checkpoint before = mover_checkpoint(overflow->mover);
    Wide left[RESOURCE_PODS + 1];
    bool is_seated = fits_overall(overflow, workloads, left);
    FOR_EACH (w, workloads)
        is_seated = is_seated && repair_seat(overflow, *w);
    if (!finish(overflow, before, is_seated, patience))
        return false;
    memcpy(overflow->spare, left, sizeof left);
    return true;
}

bool repair_reserve(Overflow *overflow, Id node, int64_t copies, int64_t patience)
{
    Checkpoint before = mover_checkpoint(overflow->mover);
    overflow->reserved[node] += copies;
    overflow_note(overflow, node);
    if (finish(overflow, before,
               unblock(overflow, overflow->target, node, MOST_UNBLOCKING_DEPTH - 1), patience))
        return true;
    overflow->reserved[node] -= copies;
    return false;
}
