/* Growth by the month: when each class runs out, and what to order by when. */
#include "capacity/buy.h"

#include "capacity/place.h"

enum {
    ORDER_DAYS = 30 /* of growth that one order covers */
};

static int32_t day_of(const fp_buy *buy, guint arrival)
{
    return g_array_index(buy->scenario->days, int32_t, arrival);
}

/* Appends the demand from `*next` up to and including a day. */
static void take_until(const fp_buy *buy, int32_t day, guint *next, GArray *homeless)
{
    for (; *next < buy->scenario->demand->len && day_of(buy, *next) <= day; ++*next)
        APPEND(homeless, g_array_index(buy->scenario->demand, Id, *next));
}

/* All classes grow together, and nothing is bought or moved: this is when a refusal would come. */
void buy_find_run_out(fp_buy *buy)
{
    const Fleet *fleet = buy->today->fleet;
    g_autoptr(Mover) mover = mover_with(buy->today, NULL, (Means){0, buy->means.seed, 0});
    buy->runs_out = g_new(int32_t, fleet->class_count);
    for (Id c = 0; c < fleet->class_count; c++)
        buy->runs_out[c] = -1;
    for (guint i = 0; i < buy->scenario->demand->len; i++) {
        Id w = g_array_index(buy->scenario->demand, Id, i);
        int32_t *day = &buy->runs_out[fleet->workloads[w].class];
        if (*day < 0 && !place_one(mover, w))
            *day = day_of(buy, i);
    }
}

static bool order_for(fp_buy *buy, Shop *shop, GArray *homeless, int32_t day, int64_t work,
                      fp_error *error)
{
    g_autoptr(GArray) frozen = ARRAY_OF(bool);
    g_autofree int64_t *before = g_new0(int64_t, market_size(buy->market));
    for (Id n = 0; n < shop->fleet->node_count; n++)
        APPEND(frozen, (bool){shop_offer_of(shop, n) != NO_ID});
    for (Id o = 0; o < market_size(buy->market); o++)
        before[o] = shop_bought(shop, o);

    shop_satisfy(shop, homeless, work);
    if (buy->survival.key && !survive_by_buying(shop, &buy->survival, error))
        return false;
    shop_economise(shop, 0, work / 4, frozen, buy->survival.key ? survives : NULL, &buy->survival);
    for (Id o = 0; o < market_size(buy->market); o++)
        if (shop_bought(shop, o) > before[o])
            APPEND(buy->orders, (Order){day, o, shop_bought(shop, o) - before[o]});
    g_array_set_size(buy->needed_on, (guint)shop->fleet->node_count);
    for (Id n = 0; n < shop->fleet->node_count; n++)
        if (shop_offer_of(shop, n) != NO_ID && !g_array_index(buy->needed_on, int32_t, n))
            g_array_index(buy->needed_on, int32_t, n) = 1 + day;
    return true;
}

/* A bundle is needed with its first node. Putting the final plan in order can take a node or two
 * more, which join the last order. */
void buy_settle_orders(fp_buy *buy)
{
    g_autoptr(GArray) orders = buy->orders;
    g_autofree int64_t *needed = NEW_ARRAY(int64_t, market_size(buy->market)),
                       *ordered = NEW_ARRAY(int64_t, market_size(buy->market));
    int32_t last_day = 0;
    buy->orders = ARRAY_OF(Order);
    FOR_EACH (order, VIEW(Orders, orders)) {
        Id o = order->offer;
        int64_t total =
            whole_multiples(needed[o] += order->count, market_ware(buy->market, o)->multiple);
        if (total > ordered[o])
            APPEND(buy->orders, (Order){order->day, o, total - ordered[o]});
        ordered[o] = total;
        last_day = order->day;
    }
    for (Id o = 0; o < market_size(buy->market); o++)
        if (shop_bought(buy->best.shop, o) > ordered[o])
            APPEND(buy->orders, (Order){last_day, o, shop_bought(buy->best.shop, o) - ordered[o]});
}

static int32_t last_day_of_order(const fp_buy *buy, int32_t first)
{
    int32_t last = first + ORDER_DAYS - 1;
    FOR_EACH (due, VIEW(Dues, buy->scenario->dues))
        if (due->starts_order && due->day > first)
            last = MIN(last, due->day - 1);
    return last;
}

bool buy_over_time(fp_buy *buy, fp_error *error)
{
    g_autoptr(Shop) shop = shop_new(buy->market, buy->today, buy->means, error);
    if (!shop)
        return false;
    buy->orders = ARRAY_OF(Order);
    buy->needed_on = ARRAY_OF(int32_t);
    int32_t horizon = buy->scenario->horizon_days;
    int64_t work = buy->work / (1 + horizon / ORDER_DAYS);
    guint next = 0;
    for (int32_t day = 0; day <= horizon; day++) {
        g_autoptr(GArray) homeless = ARRAY_OF(Id);
        take_until(buy, day, &next, homeless);
        shop->mover->work = work / 8;
        place_all(shop->mover, homeless);
        /* To survive a loss, nodes are needed before anything is refused, so orders are regular. */
        if (!homeless->len && !buy->survival.key)
            continue;
        int32_t first = day;
        day = last_day_of_order(buy, first);
        take_until(buy, day, &next, homeless);
        if (!order_for(buy, shop, homeless, first, work, error))
            return false;
    }
    if (!buy_consider(buy, g_steal_pointer(&shop), error))
        return false;
    buy_settle_orders(buy);
    return true;
}

static int32_t needed_on(const fp_buy *buy, Id node)
{
    bool is_known = buy->needed_on && (guint)node < buy->needed_on->len &&
                    g_array_index(buy->needed_on, int32_t, node);
    return is_known ? g_array_index(buy->needed_on, int32_t, node) : INT32_MAX;
}

static int compare_by_need(gconstpointer a, gconstpointer b, gpointer buy)
{
    return ORDER(needed_on(buy, *(const Id *)a), needed_on(buy, *(const Id *)b));
}

static void delivery_clear(gpointer delivery)
{
    g_array_unref(((Delivery *)delivery)->nodes);
}

GArray *buy_deliveries(const fp_buy *buy)
{
    const Shop *shop = buy->best.shop;
    g_autoptr(GArray) offers = shop_order(shop);
    g_autoptr(GArray) orders = buy->orders ? g_array_copy(buy->orders) : ARRAY_OF(Order);
    g_autoptr(GHashTable) undelivered = ids_table_new();
    FOR_EACH (o, VIEW(Ids, offers)) {
        FOR_EACH (n, ids_of(shop->spares_of, *o))
            if (shop_offer_of(shop, *n) != NO_ID)
                APPEND(ids_for(undelivered, *o), *n);
        g_array_sort_with_data(ids_for(undelivered, *o), compare_by_need, (gpointer)buy);
        if (!buy->orders)
            APPEND(orders, (Order){0, *o, shop_bought(shop, *o)});
    }
    GArray *deliveries = ARRAY_OF(Delivery);
    g_array_set_clear_func(deliveries, delivery_clear);
    FOR_EACH (order, VIEW(Orders, orders)) {
        Ids nodes = ids_of(undelivered, order->offer);
        nodes.count = MIN(nodes.count, (size_t)order->count);
        APPEND(deliveries, (Delivery){*order, ids_copy(nodes)});
        g_array_remove_range(ids_for(undelivered, order->offer), 0, (guint)nodes.count);
    }
    return deliveries;
}
