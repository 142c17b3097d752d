#include "capacity/buy/shop.h"

#include "fleet/draft/derive.h"
#include "stats/numeric.h"

enum {
    FIRST_STOCK = 2,
    NODES_FOR_EACH_RESTOCKED = 32,
};

static Id first_spare(const Shop *shop)
{
    return shop->origin->fleet->node_count;
}

static void add_spare(Shop *shop, Id o)
{
    const Fleet *base = shop->origin->fleet;
    const Offer *offer = market_offer(shop->market, o);
    Id n = first_spare(shop) + (Id)shop->nodes->len;
    APPEND(shop->nodes, offer_node(offer, n, shop->interner));
    APPEND(shop->spares, (Spare){o, base->workload_count + (Id)shop->daemons->len});
    APPEND(ids_for(shop->spares_of, o), n);
    FOR_EACH (class, offer->daemons)
        APPEND(shop->daemons, (Workload){.class = *class, .node = NO_ID, .hold = HOLD_SYSTEM});
}

static bool rebuild(Shop *shop, fp_error *error)
{
    Fleet *fleet = fleet_derive(shop->origin->fleet, (Classes){0}, VIEW(Nodes, shop->nodes),
                                VIEW(Workloads, shop->daemons), error);
    if (!fleet)
        return false;
    State *start = state_extend(shop->origin, fleet);
    Mover *old = shop->mover,
          *mover =
              mover_with(start, old ? state_extend(old->state, fleet) : NULL, shop->search_options);
    mover->has_leeway = true;
    if (old)
        mover_take_over(mover, old);
    mover_free(old);
    state_free(shop->start);
    fp_fleet_free(shop->fleet);
    shop->fleet = fleet;
    shop->start = start;
    shop->mover = mover;
    return true;
}

Shop *shop_new(const Market *market, const State *origin, SearchOptions search_options,
               fp_error *error)
{
    g_autoptr(Shop) shop = g_new(Shop, 1);
    *shop = (Shop){market,
                   origin,
                   search_options,
                   g_new(int64_t, market_size(market)),
                   g_new(int64_t, market_size(market)),
                   g_new0(bool, market_size(market)),
                   g_memdup2(market->limits->data, sizeof(int64_t) * market->limits->len),
                   false,
                   ARRAY_OF(Id),
                   interner_new(),
                   ARRAY_OF(Spare),
                   ARRAY_OF(Node),
                   ARRAY_OF(Workload),
                   ids_table_new(),
                   g_new0(size_t, market_size(market))};
    for (Id o = 0; o < market_size(market); o++) {
        shop->allowance[o] = market_node_type(market, o)->most;
        shop->cap[o] = MOST_NODES;
        for (int i = 0; i < FIRST_STOCK; i++)
            add_spare(shop, o);
    }
    return rebuild(shop, error) ? g_steal_pointer(&shop) : NULL;
}

void shop_free(Shop *shop)
{
    if (!shop)
        return;
    mover_free(shop->mover);
    state_free(shop->start);
    fp_fleet_free(shop->fleet);
    g_array_unref(shop->spares);
    g_array_unref(shop->nodes);
    g_array_unref(shop->daemons);
    g_hash_table_unref(shop->spares_of);
    interner_free(shop->interner);
    g_free(shop->allowance);
    g_free(shop->cap);
    g_free(shop->barred);
    g_free(shop->limits);
    g_array_unref(shop->drawing);
    g_free(shop->last_found);
    g_free(shop);
}

/* After a rebuild that failed, the lists run past the fleet. */
static NodeStatus status_of(const Shop *shop, Id node)
{
    return node < shop->fleet->node_count ? shop->mover->state->status[node] : NODE_LOST;
}

int64_t shop_bought(const Shop *shop, Id offer)
{
    Ids spares = ids_of(shop->spares_of, offer);
    int64_t count = 0;
    FOR_EACH (n, spares)
        count += status_of(shop, *n) == NODE_OPEN;
    return count;
}

/* A bundle that another offer has begun counts whole, so that it can be filled. */
static int64_t left_of_family(const Shop *shop, Id offer)
{
    Id family = market_node_type(shop->market, offer)->family;
    int64_t left = shop->allowance[offer];
    for (Id o = family; left < MOST_NODES && o < market_size(shop->market) &&
                        market_node_type(shop->market, o)->family == family;
         o++)
        left -= o == offer ? shop_bought(shop, o) : shop_billed(shop, o);
    return MAX(left, 0);
}

static int64_t left_of_cap(const Shop *shop, Id offer)
{
    int64_t cap = shop->cap[offer];
    return cap < MOST_NODES ? MAX(cap - shop_bought(shop, offer), 0) : cap;
}

/* Bundles count whole, so that they can be filled. */
static int64_t left_of_limit(const Shop *shop, int64_t limit)
{
    int64_t left = shop->limits[limit];
    FOR_EACH (o, VIEW(Ids, shop->drawing))
        FOR_EACH (draw, market_node_type(shop->market, *o)->draws)
            left -= draw->limit == limit ? draw->amount * shop_billed(shop, *o) : 0;
    return MAX(left, 0);
}

static int64_t left_for_draw(const Shop *shop, Id offer, const LimitDraw *draw)
{
    if (!draw->amount || shop->ignores_limits)
        return MOST_NODES;
    int64_t more = left_of_limit(shop, draw->limit) / draw->amount;
    return more - more % market_node_type(shop->market, offer)->multiple +
           shop_billed(shop, offer) - shop_bought(shop, offer);
}

const PoolLimit *shop_limit_on(const Shop *shop, Id offer)
{
    LimitDraws draws = market_node_type(shop->market, offer)->draws;
    const NodePool *pool = market_offer(shop->market, offer)->pool;
    for (size_t l = 0; pool && l < pool->limits.count; l++)
        if (!left_for_draw(shop, offer, &draws.items[l]))
            return &pool->limits.items[l];
    return NULL;
}

int64_t shop_unsold(const Shop *shop, Id offer)
{
    int64_t of_family = left_of_family(shop, offer), own = left_of_cap(shop, offer);
    return MIN(of_family, own);
}

static int64_t shop_on_sale(const Shop *shop, Id offer)
{
    return shop->barred[offer] ? 0 : shop_unsold(shop, offer);
}

int64_t shop_available(const Shop *shop, Id offer)
{
    int64_t left = shop_on_sale(shop, offer);
    FOR_EACH (draw, market_node_type(shop->market, offer)->draws) {
        int64_t within = left_for_draw(shop, offer, draw);
        left = MIN(left, within);
    }
    return left;
}

int64_t *shop_limits_left(const Shop *shop)
{
    int64_t *left = NEW_ARRAY(int64_t, shop->market->limits->len);
    for (guint l = 0; l < shop->market->limits->len; l++)
        left[l] = left_of_limit(shop, l);
    return left;
}

void shop_hand_on_limits(const Shop *shop, Shop *second)
{
    g_free(second->limits);
    second->limits = shop_limits_left(shop);
    for (Id o = 0; o < market_size(shop->market); o++) {
        second->allowance[o] = left_of_family(shop, o);
        second->cap[o] = left_of_cap(shop, o);
    }
}

static Id find_spare_from(const Shop *shop, Id offer, size_t *at)
{
    Ids spares = ids_of(shop->spares_of, offer);
    for (size_t i = 0; i < spares.count; i++, *at = (*at + 1) % spares.count)
        if (status_of(shop, spares.items[*at]) == NODE_ABSENT)
            return spares.items[*at];
    return NO_ID;
}

/* It looks on from where it last found one, so that buying many nodes takes linear time. */
static Id find_spare(Shop *shop, Id offer)
{
    return find_spare_from(shop, offer, &shop->last_found[offer]);
}

void shop_stock(Shop *shop, const int64_t *wanted)
{
    guint before = shop->nodes->len;
    for (Id o = 0; o < market_size(shop->market); o++) {
        if (wanted ? !wanted[o] : find_spare(shop, o) != NO_ID)
            continue;
        int64_t stocked = (int64_t)ids_of(shop->spares_of, o).count;
        int64_t lacking =
            MIN(wanted ? wanted[o] : 1, shop_on_sale(shop, o)) - (stocked - shop_bought(shop, o));
        /* A rebuild takes time by the size of the fleet. Doubling keeps rebuilds rare. */
        int64_t least = MAX(stocked, wanted ? 0 : first_spare(shop) / NODES_FOR_EACH_RESTOCKED);
        int64_t more = lacking > 0 ? MAX(lacking + FIRST_STOCK, least) : 0;
        for (; more > 0 && (int64_t)first_spare(shop) + shop->nodes->len < MOST_NODES; more--)
            add_spare(shop, o);
    }
    fp_error past_limits;
    if (shop->nodes->len > before)
        rebuild(shop, &past_limits);
}

static const Spare *spare_at(const Shop *shop, Id node)
{
    return &g_array_index(shop->spares, Spare, node - first_spare(shop));
}

static void note_drawing(Shop *shop, Id offer)
{
    if (shop->ignores_limits || !market_node_type(shop->market, offer)->draws.count)
        return;
    FOR_EACH (o, VIEW(Ids, shop->drawing))
        if (*o == offer)
            return;
    APPEND(shop->drawing, offer);
}

static Id open_spare(Shop *shop, Mover *mover, Id n)
{
    if (n == NO_ID)
        return NO_ID;
    const Spare *spare = spare_at(shop, n);
    if (mover == shop->mover)
        note_drawing(shop, spare->offer);
    mover_open(mover, n);
    for (size_t d = 0; d < market_offer(shop->market, spare->offer)->daemons.count; d++)
        state_place(mover->state, spare->first_daemon + (Id)d, n, 0);
    return n;
}

Id shop_buy(Shop *shop, Id offer)
{
    return shop_available(shop, offer) ? open_spare(shop, shop->mover, find_spare(shop, offer))
                                       : NO_ID;
}

Id shop_buy_in(Shop *shop, Mover *mover, Id offer)
{
    size_t from = shop->last_found[offer];
    return shop_available(shop, offer)
               ? open_spare(shop, mover, find_spare_from(shop, offer, &from))
               : NO_ID;
}

ShopTrial shop_begin_trial(Shop *shop)
{
    return (ShopTrial){mover_checkpoint(shop->mover), shop->drawing->len};
}

void shop_end_trial(Shop *shop, ShopTrial trial)
{
    mover_return(shop->mover, trial.checkpoint);
    g_array_set_size(shop->drawing, trial.drawing);
}

void shop_buy_many(Shop *shop, Id offer, int64_t count, GArray *nodes)
{
    int64_t available = count > 0 ? shop_available(shop, offer) : 0;
    for (int64_t i = 0; i < MIN(count, available); i++) {
        Id n = open_spare(shop, shop->mover, find_spare(shop, offer));
        if (n == NO_ID)
            return;
        if (nodes)
            APPEND(nodes, n);
    }
}

void shop_buy_all(Shop *shop, const int64_t *counts)
{
    shop_stock(shop, counts);
    for (Id o = 0; o < market_size(shop->market); o++)
        shop_buy_many(shop, o, counts[o], NULL);
}

void shop_fill_bundles(Shop *shop)
{
    g_autofree int64_t *rest = NEW_ARRAY(int64_t, market_size(shop->market));
    for (Id o = 0; o < market_size(shop->market); o++)
        rest[o] = shop_billed(shop, o) - shop_bought(shop, o);
    shop_buy_all(shop, rest);
}

void shop_return(Shop *shop, Id node)
{
    State *state = shop->mover->state;
    FOR_EACH_ON_NODE (w, state, node)
        state_remove(state, w);
    state_set_status(state, node, NODE_ABSENT);
}

Id shop_offer_of(const Shop *shop, Id node)
{
    return node >= first_spare(shop) && status_of(shop, node) == NODE_OPEN
               ? spare_at(shop, node)->offer
               : NO_ID;
}

int64_t shop_billed(const Shop *shop, Id offer)
{
    return whole_multiples(shop_bought(shop, offer),
                           market_node_type(shop->market, offer)->multiple);
}

double shop_cost(const Shop *shop)
{
    double cost = 0;
    for (Id o = 0; o < market_size(shop->market); o++)
        cost += (double)shop_billed(shop, o) * market_node_type(shop->market, o)->price;
    return cost;
}

static int compare_offers(gconstpointer left, gconstpointer right, gpointer market)
{
    const Offer *a = market_offer(market, *(const Id *)left),
                *b = market_offer(market, *(const Id *)right);
    int order = g_strcmp0(node_pool(&a->node), node_pool(&b->node));
    order = order ? order : g_strcmp0(offer_type(a), offer_type(b));
    return order ? order : g_strcmp0(a->zone, b->zone);
}

GArray *shop_order(const Shop *shop)
{
    GArray *bought = ARRAY_OF(Id);
    for (Id o = 0; o < market_size(shop->market); o++)
        if (shop_bought(shop, o))
            APPEND(bought, o);
    g_array_sort_with_data(bought, compare_offers, (gpointer)shop->market);
    return bought;
}

void shop_adopt(Shop *shop, const MovePlan *plan)
{
    Mover *mover = mover_with(shop->start, state_copy(plan->end), shop->search_options);
    g_array_append_vals(mover->moves, plan->moves->data, plan->moves->len);
    g_array_append_vals(mover->moves, plan->placements->data, plan->placements->len);
    mover->paid = plan->moves->len;
    mover->cost = plan->cost;
    mover_free(shop->mover);
    shop->mover = mover;
}
