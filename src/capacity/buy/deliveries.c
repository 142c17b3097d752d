/* Which nodes each order brings, and what work ends on them. */
#include "capacity/buy/buy.h"

int32_t buy_first_use(const fp_buy *buy, Id node)
{
    const State *end = buy->best.plan->end;
    Ids demand = VIEW(Ids, buy->scenario->demand);
    int32_t first = INT32_MAX;
    FOR_EACH_ON_NODE (w, end, node) {
        if (end->fleet->classes[end->fleet->workloads[w].class].role != ROLE_DEMAND)
            continue;
        int32_t day = demand.count && w >= first_of(demand)
                          ? g_array_index(buy->scenario->days, int32_t, w - first_of(demand))
                          : 0;
        first = MIN(first, day);
    }
    return first;
}

static int compare_by_first_use(gconstpointer a, gconstpointer b, gpointer buy)
{
    return ORDER(buy_first_use(buy, *(const Id *)a), buy_first_use(buy, *(const Id *)b));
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
        g_array_sort_with_data(ids_for(undelivered, *o), compare_by_first_use, (gpointer)buy);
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

Ledger delivery_tenants(const fp_buy *buy, const Delivery *delivery)
{
    const State *end = buy->best.plan->end;
    const Fleet *fleet = end->fleet;
    Ledger tenants = ledger_new();
    FOR_EACH (n, VIEW(Ids, delivery->nodes)) {
        FOR_EACH_ON_NODE (w, end, *n) {
            const Class *class = &fleet->classes[fleet->workloads[w].class];
            Wide share = 0;
            FOR_EACH (amount, class->spec->request.amounts) {
                int64_t whole = amounts_find(fleet->nodes[*n].allocatable, (Id)amount->resource);
                share = MAX(share, (Wide)amount->amount * MILLI / MAX(whole, 1));
            }
            if (class->role == ROLE_DEMAND)
                ledger_add(&tenants, class->name, NULL, w, share);
        }
    }
    return tenants;
}
