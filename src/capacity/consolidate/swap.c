#include "capacity/consolidate/swap.h"

#include "capacity/search/place.h"
#include "stats/numeric.h"
#include "text/text.h"

#include <math.h>

enum {
    MOST_STAGES = 10,
    MOST_EQUALS_TRIED = 8,
};

/* Of the budget. The stages only lay the ground for the shrinking that follows. */
static const Fraction BEFORE_ANY_PURCHASE = {1, 6}, FOR_A_STAGE = {1, 24}, FOR_BUYING = {1, 2};

double swap_cost(const Swap *swap)
{
    double cost = shop_cost(swap->shop);
    for (Id n = 0; n < swap->estate->fleet->node_count; n++)
        cost += swap->shop->mover->state->status[n] == NODE_OPEN ? swap->estate->prices[n] : 0;
    return cost;
}

bool swap_keeps_to_spot_cap(Shop *shop, void *context)
{
    Swap *swap = context;
    double excess = swap->has_spot ? spot_excess(swap->estate->choice.spot, shop->mover->state) : 0;
    if (excess > swap->spot_excess)
        return false;
    swap->spot_excess = excess;
    return true;
}

void swap_measure_spot(Swap *swap)
{
    const Shop *shop = swap->shop;
    for (Id n = 0; n < shop->fleet->node_count && !swap->has_spot; n++)
        swap->has_spot = node_is_spot(&shop->fleet->nodes[n]);
    swap->spot_excess = spot_excess(swap->estate->choice.spot, shop->mover->state);
}

/* A fleet on the way counts only if it holds the demand and keeps to the cap. */
static GArray *swap_path(const Swap *swap)
{
    return swap->unplaced->len || swap->spot_excess > 0 ? NULL : swap->path;
}

ShopShrinking swap_shrinking(Swap *swap)
{
    swap_measure_spot(swap);
    return (ShopShrinking){.budget = swap->budget,
                           .approve = swap_keeps_to_spot_cap,
                           .path = swap_path(swap),
                           .context = swap,
                           .stock = &swap->estate->stock};
}

void swap_note(const Swap *swap, double cost)
{
    if (swap_path(swap))
        APPEND(swap->path,
               (Tradeoff){swap->shop->mover->paid, cost - estate_fixed_cost(swap->estate)});
}

void swap_bar_spot(Swap *swap, bool bars)
{
    for (Id o = 0; o < market_size(swap->shop->market); o++)
        swap->shop->barred[o] = bars && swap->estate->choice.spot.share < 1 &&
                                market_offer(swap->shop->market, o)->capacity_type == CAPACITY_SPOT;
}

/* Rounding spot nodes up could pass their cap. */
static int64_t *whole_counts(const Swap *swap, const double *counts)
{
    const Market *market = swap->shop->market;
    int64_t *whole = NEW_ARRAY(int64_t, market_size(market));
    for (Id o = 0; o < market_size(market); o++) {
        int64_t size = market_node_type(market, o)->multiple;
        bool is_capped = swap->estate->choice.spot.share < 1 &&
                         market_offer(market, o)->capacity_type == CAPACITY_SPOT;
        double bundles = counts[o] / (double)size;
        whole[o] = size * (int64_t)(is_capped ? floor(bundles + 1e-6) : ceil(bundles - 1e-6));
    }
    return whole;
}

/* So that no later step rebuilds the shop, which would spoil the trial of a stage. Returns the
 * number of stages. */
static int64_t stock_up(Shop *shop, const int64_t *whole)
{
    g_autofree int64_t *spares = NEW_ARRAY(int64_t, market_size(shop->market));
    int64_t nodes = 0;
    for (Id o = 0; o < market_size(shop->market); o++) {
        spares[o] = whole[o] + 1;
        nodes += whole[o];
    }
    shop_stock(shop, spares);
    return MIN(nodes, MOST_STAGES);
}

/* What rounding takes from one offer goes to the next, so that every stage buys its part. */
static void buy_share(Shop *shop, const int64_t *whole, double share, GArray *bought)
{
    double owed = 0;
    for (Id o = 0; o < market_size(shop->market); o++) {
        if (!whole[o])
            continue;
        int64_t has = shop_bought(shop, o);
        owed += share * (double)whole[o];
        int64_t wanted = whole_multiples(CLAMP(llround(owed), has, whole[o]),
                                         market_node_type(shop->market, o)->multiple);
        shop_buy_many(shop, o, (share < 1 ? wanted : whole[o]) - has, bought);
        owed -= (double)wanted;
    }
}

static double with_moves(const Swap *swap)
{
    return swap_cost(swap) + swap->estate->options.move_price * swap->shop->mover->cost;
}

static void close_roughly(Swap *swap, const double *counts, Ids takers, Fraction part)
{
    ShopShrinking terms = swap_shrinking(swap);
    terms.budget = budget_part(&swap->budget, part);
    terms.wanted = counts;
    terms.takers = &takers;
    terms.path = takers.count ? NULL : terms.path;
    shop_shrink(swap->shop, &terms);
}

void swap_in_stages(Swap *swap, const double *counts)
{
    Shop *shop = swap->shop;
    SearchOptions options = swap->estate->options;
    bool minds_moves = options.move_price > 0 || options.most_moves < INT64_MAX;
    g_autofree int64_t *whole = whole_counts(swap, counts);
    g_autoptr(GArray) bought = ARRAY_OF(Id);
    guint earlier = 0;
    int64_t stages = stock_up(shop, whole);
    for (int64_t stage = 0; stage <= stages && !mover_is_cancelled(shop->mover); stage++) {
        bool is_optional = minds_moves && stage > 1 && !swap->unplaced->len;
        double before = with_moves(swap);
        ShopTrial trial = shop_begin_trial(shop);
        /* The nodes of the stage before may have room left, and earlier ones are full. */
        if (earlier)
            g_array_remove_range(bought, 0, earlier);
        earlier = bought->len;
        if (stage)
            buy_share(shop, whole, (double)stage / (double)stages, bought);
        place_directly(shop->mover, swap->unplaced);
        if (swap->unplaced->len)
            continue;
        close_roughly(swap, counts, VIEW(Ids, bought), stage ? FOR_A_STAGE : BEFORE_ANY_PURCHASE);
        if (is_optional && with_moves(swap) >= before) {
            shop_end_trial(shop, trial);
            return;
        }
        swap_note(swap, swap_cost(swap));
    }
}

GArray *swap_old_nodes(const Swap *swap)
{
    Mover *mover = swap->shop->mover;
    const Stock *stock = &swap->estate->stock;
    GArray *nodes = ARRAY_OF(Candidate);
    for (Id n = 0; n < stock->node_count; n++)
        if (stock_has(stock, n) && mover->state->status[n] == NODE_OPEN)
            APPEND(nodes, (Candidate){mover_load_of(mover, n) / (stock->prices[n] + 1e-9), n});
    candidates_sorted(mover, nodes);
    return nodes;
}

void swap_at_once(Swap *swap, const double *counts)
{
    const Stock *stock = &swap->estate->stock;
    g_autoptr(GArray) nodes = swap_old_nodes(swap);
    g_autofree double *drained = NEW_ARRAY(double, stock->node_types->len);
    FOR_EACH (node, VIEW(Candidates, nodes)) {
        Id t = stock->type_of[node->id];
        double left = (double)g_array_index(stock->node_types, NodeType, t).most - drained[t];
        if (counts && left < counts[market_size(swap->shop->market) + t] + 0.5)
            continue;
        drain_node(swap->shop->mover->state, node->id, swap->unplaced, swap->unplaced);
        drained[t]++;
    }
}

void swap_satisfy(Swap *swap)
{
    State *state = swap->shop->mover->state;
    g_autoptr(GArray) nodes = swap_old_nodes(swap);
    double excess = spot_excess(swap->estate->choice.spot, state);
    FOR_EACH (node, VIEW(Candidates, nodes)) {
        if (excess <= 0 || !node_is_spot(&state->fleet->nodes[node->id]))
            continue;
        excess -= spot_weight(swap->estate->choice.spot, &state->fleet->nodes[node->id]);
        drain_node(state, node->id, swap->unplaced, swap->unplaced);
    }
    if (!swap->unplaced->len)
        return;
    swap_bar_spot(swap, true);
    shop_satisfy(swap->shop, swap->unplaced, budget_part(&swap->budget, FOR_BUYING));
    swap_bar_spot(swap, false);

    /* An old node stays for the work that found no other. */
    state = swap->shop->mover->state;
    FOR_EACH (w, VIEW(Ids, swap->unplaced))
        if (state->seats[*w].node != NO_ID)
            state_set_status(state, state->seats[*w].node, NODE_OPEN);
    place_forget_placed(swap->shop->mover, swap->unplaced);
}

static bool is_as_good(const Swap *swap, Id old, Id bought)
{
    const Shop *shop = swap->shop;
    const Node *a = &shop->fleet->nodes[old], *b = &shop->fleet->nodes[bought];
    const NodeType *type = market_node_type(shop->market, shop_offer_of(shop, bought));
    const char *key = swap->estate->losses.key;
    if (shop->mover->state->status[old] != NODE_DRAINING || type->multiple > 1 ||
        swap->estate->prices[old] > type->price)
        return false;
    FOR_EACH (amount, b->allocatable)
        if (amount->resource != RESOURCE_PODS &&
            amounts_find(a->allocatable, (Id)amount->resource) < amount->amount)
            return false;
    return node_is_spot(a) == node_is_spot(b) &&
           (!key || text_in(key, NODE_NAME_KEY " " HOSTNAME_KEY) ||
            text_equal(labels_find(a->labels, key), labels_find(b->labels, key)));
}

static bool hand_back(Shop *shop, Id bought, Id old)
{
    Mover *mover = shop->mover;
    ShopTrial trial = shop_begin_trial(shop);
    g_autoptr(GArray) work = ARRAY_OF(Id);
    FOR_EACH_ON_NODE (w, mover->state, bought)
        if (mover->fleet->workloads[w].hold != HOLD_SYSTEM)
            APPEND(work, w);
    mover_open(mover, old);
    FOR_EACH (w, VIEW(Ids, work)) {
        if (mover_move(mover, *w, old))
            continue;
        shop_end_trial(shop, trial);
        return false;
    }
    shop_return(shop, bought);
    return true;
}

void swap_keep_equals(Swap *swap)
{
    Shop *shop = swap->shop;
    const Stock *stock = &swap->estate->stock;
    for (Id bought = stock->node_count; bought < shop->fleet->node_count; bought++) {
        int tries = shop_offer_of(shop, bought) == NO_ID ? 0 : MOST_EQUALS_TRIED;
        for (Id old = 0; tries && old < stock->node_count; old++)
            if (stock_has(stock, old) && is_as_good(swap, old, bought))
                tries = hand_back(shop, bought, old) ? 0 : tries - 1;
    }
}
