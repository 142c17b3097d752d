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
    return true;
}

/* Putting the final plan in order can take a node or two more, which join the last order. */
static void account_for_repairs(fp_buy *buy, int32_t day)
{
    for (Id o = 0; o < market_size(buy->market); o++) {
        int64_t unordered = shop_bought(buy->best.shop, o);
        FOR_EACH (order, VIEW(Orders, buy->orders))
            unordered -= order->offer == o ? order->count : 0;
        if (unordered > 0)
            APPEND(buy->orders, (Order){day, o, unordered});
    }
}

bool buy_over_time(fp_buy *buy, fp_error *error)
{
    g_autoptr(Shop) shop = shop_new(buy->market, buy->today, buy->means, error);
    if (!shop)
        return false;
    buy->orders = ARRAY_OF(Order);
    int32_t horizon = buy->scenario->horizon_days, last_order = 0;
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
        last_order = day;
        day += ORDER_DAYS - 1;
        take_until(buy, day, &next, homeless);
        if (!order_for(buy, shop, homeless, last_order, work, error))
            return false;
    }
    if (!buy_consider(buy, g_steal_pointer(&shop), error))
        return false;
    account_for_repairs(buy, last_order);
    return true;
}
