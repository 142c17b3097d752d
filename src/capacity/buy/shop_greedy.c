/* Buying one node at a time, for workloads that find no room. */
#include "capacity/buy/shop.h"

#include "capacity/search/place.h"
#include "text/text.h"

/* For a workload that must be with others: one of those that its domain can spare, or NO_ID. */
static Id spare_partner(const Mover *mover, Id w)
{
    const Fleet *fleet = mover->fleet;
    FOR_EACH (constraint, fleet->classes[fleet->workloads[w].class].constraints) {
        for (Id other = fleet->workload_count;
             constraint->kind == STOP_AFFINITY && !constraint->own && other-- > 0;) {
            Id node = mover->state->seats[other].node;
            if (node == NO_ID ||
                !class_counts_in(&fleet->classes[fleet->workloads[other].class],
                                 constraint->counter) ||
                !mover_may_move(mover, other))
                continue;
            Id domain = fleet_scope_of(fleet, constraint->counter)->domain_of[node];
            if (domain == NO_ID ||
                census_count(&mover->state->censuses[constraint->counter], domain) > 1)
                return other;
        }
    }
    return NO_ID;
}

/* Buys a node for a workload, and brings its partner there if it needs one. */
static Id buy_with_partner(Shop *shop, Id offer, Id w, Id partner)
{
    Id n = shop_buy(shop, offer);
    if (n != NO_ID && partner != NO_ID &&
        rule_room_for(shop->mover->state, w, n).stop.kind == STOP_AFFINITY)
        mover_move(shop->mover, partner, n);
    return n;
}

Id shop_best_offer(Shop *shop, Id w, size_t copies, bool cheapest, const char *type)
{
    Mover *mover = shop->mover;
    Id best = NO_ID, partner = spare_partner(mover, w);
    double least = 0;
    for (Id o = 0; o < market_size(shop->market); o++) {
        if (type && !text_equal(type, market_offer(shop->market, o)->node.type))
            continue;
        ShopTrial trial = shop_begin_trial(shop);
        Id n = buy_with_partner(shop, o, w, partner);
        if (n != NO_ID && rule_admits(mover->state, w, n)) {
            int64_t room = rule_room_like(mover->state, &shop->fleet->workloads[w], n,
                                          CONSTRAINTS_LIMITS | CONSTRAINTS_SHARED_LIMITS)
                               .copies;
            double score = market_node_type(shop->market, o)->price /
                           (cheapest ? 1 : (double)MIN(room, (int64_t)copies));
            if (best == NO_ID || score < least) {
                best = o;
                least = score;
            }
        }
        shop_end_trial(shop, trial);
    }
    return best;
}

static GArray *nodes_of_gang(const State *state, Id w)
{
    GArray *nodes = ARRAY_OF(Id);
    Id gang = state->fleet->workloads[w].gang;
    for (Id member = gang - 1; gang && member < w; member++)
        if (state->seats[member].node != NO_ID)
            APPEND(nodes, state->seats[member].node);
    return nodes;
}

static bool place_without_buying(Mover *mover, Id w, GArray *leftovers)
{
    const Workload *workload = &mover->fleet->workloads[w];
    if (!leftovers)
        return (workload->gang ? place_one_of_gang : place_one)(mover, w);
    for (guint i = leftovers->len; i-- > 0;) {
        Id n = g_array_index(leftovers, Id, i);
        if (!rule_room_like(mover->state, workload, n, CONSTRAINTS_LIMITS).copies)
            g_array_remove_index_fast(leftovers, i);
        else if (mover_move(mover, w, n))
            return true;
    }
    return false;
}

/* Where nothing ties a class across nodes, a node with no room for it gains none. So once a copy
 * has found no node, the next need try only its gang's nodes and new ones: the `leftovers`. */
static void buy_for_run(Shop *shop, Ids run, bool cheapest, const char *type, GArray **leftovers)
{
    const Class *class = mover_class(shop->mover, first_of(run));
    bool is_untied = !class->spec->gang.within;
    FOR_EACH (constraint, class->constraints)
        is_untied &= constraint->family == CONSTRAINTS_LIMITS;
    /* Members with volumes of their own may differ in reach. */
    FOR_EACH (w, run)
        is_untied &=
            shop->fleet->workloads[*w].reach == shop->fleet->workloads[first_of(run)].reach;
    if (!is_untied)
        g_clear_pointer(leftovers, g_array_unref);
    if (!cheapest && !type && gang_needs_a_site(shop->mover->state, first_of(run)) &&
        !shop_buy_site(shop, first_of(run)))
        return;
    Id newest = NO_ID;
    FOR_EACH (w, run) {
        if (mover_is_cancelled(shop->mover))
            return;
        if ((newest != NO_ID && mover_move(shop->mover, *w, newest)) ||
            place_without_buying(shop->mover, *w, *leftovers))
            continue;
        if (is_untied && !*leftovers)
            *leftovers = nodes_of_gang(shop->mover->state, *w);
        shop_stock(shop, NULL);
        Id offer = shop_best_offer(shop, *w, run.count - (size_t)(w - run.items), cheapest, type);
        if (offer == NO_ID)
            return;
        newest = buy_with_partner(shop, offer, *w, spare_partner(shop->mover, *w));
        mover_move(shop->mover, *w, newest);
        if (*leftovers)
            APPEND(*leftovers, newest);
    }
}

static void buy_for_each_run(Shop *shop, Ids rest, bool cheapest, const char *type)
{
    g_autoptr(GArray) leftovers = NULL;
    Workload last = {.class = NO_ID};
    while (rest.count && !mover_is_cancelled(shop->mover)) {
        Ids run = {rest.items, place_run_length(shop->fleet, rest)};
        Workload first = shop->fleet->workloads[first_of(run)];
        if (first.class != last.class || first.reach != last.reach)
            g_clear_pointer(&leftovers, g_array_unref);
        buy_for_run(shop, run, cheapest, type, &leftovers);
        rest = (Ids){rest.items + run.count, rest.count - run.count};
        last = first;
    }
}

void shop_greedily(Shop *shop, GArray *unplaced, bool cheapest, const char *type)
{
    for (guint before = 0; unplaced->len != before;) {
        before = unplaced->len;
        place_sort(shop->mover, unplaced);
        buy_for_each_run(shop, VIEW(Ids, unplaced), cheapest, type);
        place_forget_placed(shop->mover, unplaced);
    }
}
