#include "capacity/consolidate/one_for_one.h"

#include "capacity/search/place.h"

#include <math.h>

enum {
    MOST_PASSES = 3,
    FEWEST_SPARES = 16
};

static const double PAID_SHARE = 0.75;

typedef struct {
    Swap *swap;
    Candidates offers; /* the cheapest first */
    bool lacks_spare;
    double cost;
} OneForOne;

/* CPU, memory, GPUs, disk and pods. */
typedef struct {
    int64_t amounts[RESOURCE_PODS + 1];
} WorkSize;

static void add_needs(const Mover *mover, Id w, WorkSize *needs)
{
    for (Id r = 0; r <= RESOURCE_PODS; r++)
        needs->amounts[r] += amounts_find(mover_request(mover, w)->amounts, r);
}

/* Of one of the offer's nodes, in the resource that is tightest. */
static double share_taken(const Market *market, Id offer, const WorkSize *needs)
{
    double share = 0;
    for (Id r = 0; r <= RESOURCE_PODS; r++) {
        double room = (double)amounts_find(market_offer(market, offer)->node.allocatable, r);
        share = needs->amounts[r] ? MAX(share, (double)needs->amounts[r] / (room + 1e-9)) : share;
    }
    return share;
}

/* Of Candidate: the old nodes, with the most saving for each move first. Some of a node's work
 * finds room for nothing, and the rest is taken to cost its share of the best offer. */
static GArray *rank_nodes(const Swap *swap, Candidates offers)
{
    Mover *mover = swap->shop->mover;
    GArray *nodes = swap_old_nodes(swap);
    for (guint i = 0; i < nodes->len; i++) {
        Candidate *node = &g_array_index(nodes, Candidate, i);
        WorkSize needs = {0};
        double price = swap->estate->prices[node->id], elsewhere = price, moves = 1e-3;
        FOR_EACH_ON_NODE (w, mover->state, node->id) {
            if (hold_ends_with_node(mover->fleet->workloads[w].hold))
                continue;
            add_needs(mover, w, &needs);
            moves += mover_cost_of(mover, w);
        }
        FOR_EACH (offer, offers)
            elsewhere = fmin(elsewhere,
                             offer->distance * share_taken(swap->shop->market, offer->id, &needs));
        node->distance = (PAID_SHARE * elsewhere - price) / moves;
    }
    candidates_sorted(mover, nodes);
    return nodes;
}

/* Returns the offer that took all the work, or NO_ID. */
static Id buy_one_for(OneForOne *greedy, Ids work, double below)
{
    Shop *shop = greedy->swap->shop;
    WorkSize needs = {0};
    FOR_EACH (w, work)
        add_needs(shop->mover, *w, &needs);
    FOR_EACH (offer, greedy->offers) {
        if (offer->distance >= below)
            break;
        if (share_taken(shop->market, offer->id, &needs) > 1 || !shop_available(shop, offer->id))
            continue;
        ShopTrial trial = shop_begin_trial(shop);
        Id node = shop_buy(shop, offer->id);
        if (node == NO_ID) {
            greedy->lacks_spare = true;
            break;
        }
        g_autoptr(GArray) left = ids_copy(work);
        place_on_any_of(shop->mover, left, (Ids){&node, 1});
        if (!left->len && swap_keeps_to_spot_cap(shop, greedy->swap))
            return offer->id;
        shop_end_trial(shop, trial);
    }
    return NO_ID;
}

static bool try_node(OneForOne *greedy, Id node)
{
    Swap *swap = greedy->swap;
    Mover *mover = swap->shop->mover;
    ShopTrial trial = shop_begin_trial(swap->shop);
    g_autoptr(GArray) work = ARRAY_OF(Id);
    drain_node(mover->state, node, work, work);
    double price = swap->estate->prices[node], worth = price;
    FOR_EACH (w, VIEW(Ids, work))
        worth -= swap->estate->options.move_price * mover_cost_of(mover, *w) *
                 (mover->cards[*w].home == node);
    place_sort(mover, work);
    place_on_any_of(mover, work, (Ids){0});
    Id offer = work->len ? buy_one_for(greedy, VIEW(Ids, work), worth) : NO_ID;
    if (work->len ? offer == NO_ID : worth <= 0 || !swap_keeps_to_spot_cap(swap->shop, swap)) {
        shop_end_trial(swap->shop, trial);
        return false;
    }
    greedy->cost -=
        price - (offer == NO_ID ? 0 : market_node_type(swap->shop->market, offer)->price);
    swap_note(swap, greedy->cost);
    return true;
}

/* Stocking rebuilds the shop, so it is done at once for every offer that is in use. */
static void restock(Shop *shop)
{
    g_autofree int64_t *spares = NEW_ARRAY(int64_t, market_size(shop->market));
    for (Id o = 0; o < market_size(shop->market); o++)
        spares[o] = shop_bought(shop, o) ? MAX(shop_bought(shop, o), FEWEST_SPARES) : 0;
    shop_stock(shop, spares);
}

/* Returns whether any node went. */
static bool run_pass(Swap *swap, Candidates offers)
{
    g_autoptr(GArray) nodes = rank_nodes(swap, offers);
    OneForOne greedy = {swap, offers, .cost = swap_cost(swap)};
    bool has_changed = false;
    FOR_EACH (node, VIEW(Candidates, nodes)) {
        greedy.lacks_spare = false;
        has_changed |= !mover_is_cancelled(swap->shop->mover) && try_node(&greedy, node->id);
        if (!greedy.lacks_spare)
            continue;
        restock(swap->shop);
        has_changed |= try_node(&greedy, node->id);
    }
    return has_changed;
}

void swap_one_for_one(Swap *swap)
{
    const Market *market = swap->shop->market;
    g_autoptr(GArray) offers = ARRAY_OF(Candidate);
    for (Id o = 0; o < market_size(market); o++)
        if (market_node_type(market, o)->multiple == 1)
            APPEND(offers, (Candidate){market_node_type(market, o)->price, o});
    Candidates cheapest_first = candidates_sorted(swap->shop->mover, offers);
    swap_satisfy(swap);
    swap_measure_spot(swap);
    for (int pass = 0; pass < MOST_PASSES && run_pass(swap, cheapest_first); pass++)
        continue;
}
