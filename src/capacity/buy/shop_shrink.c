/* Giving back the bought nodes that can be done without, or trading them for cheaper ones. */
#include "capacity/buy/shop.h"

typedef struct {
    Shop *shop;
    const ShopShrinking *terms;
    Id *next_in_bundle;
    const double *prices; /* by node */
} GivingBack;

/* Of the cheaper offers, those that give most of what the node holds. One that holds all of it
 * ranks by its price. */
static Id open_cheaper(void *context, Mover *mover, Id node, int rank)
{
    const GivingBack *giving = context;
    Shop *shop = giving->shop;
    const Fleet *fleet = shop->fleet;
    double price = giving->prices[node];
    g_autoptr(GArray) offers = ARRAY_OF(Candidate);
    for (Id o = 0; o < market_size(shop->market); o++) {
        double share = market_node_type(shop->market, o)->price / price, lack = 0, barred = 0,
               held = 0;
        if (!(share < 1) || market_node_type(shop->market, o)->multiple > 1)
            continue;
        FOR_EACH (amount, fleet->nodes[node].allocatable) {
            int64_t used = amount->amount - state_free_on(mover->state, node)[amount->resource];
            int64_t room =
                amounts_find(market_offer(shop->market, o)->node.allocatable, (Id)amount->resource);
            lack = used > room ? MAX(lack, (double)(used - room) / (double)used) : lack;
        }
        FOR_EACH_ON_NODE (w, mover->state, node) {
            held++;
            barred += fleet_verdict(fleet, fleet->workloads[w].reach,
                                    first_of(ids_of(shop->spares_of, o))) != 0;
        }
        APPEND(offers, (Candidate){lack + barred / MAX(held, 1) + share / 16, o});
    }
    Candidates ranked = candidates_sorted(mover, offers);
    return (size_t)rank < ranked.count ? shop_buy_in(shop, mover, ranked.items[rank].id) : NO_ID;
}

static bool give_back(void *context, Id node)
{
    const GivingBack *giving = context;
    for (Id n = node; n >= giving->shop->origin->fleet->node_count; n = giving->next_in_bundle[n])
        shop_return(giving->shop, n);
    return !giving->terms->approve || giving->terms->approve(giving->shop, giving->terms->context);
}

static bool is_frozen(const ShopShrinking *terms, Id node)
{
    return terms->frozen && (guint)node < terms->frozen->len &&
           g_array_index(terms->frozen, bool, node);
}

/* Makes bundles of an offer's bought nodes, the emptiest together. */
static void tie_bundles(const GivingBack *giving, Id offer, Id *type_of)
{
    Shop *shop = giving->shop;
    size_t size = (size_t)market_node_type(shop->market, offer)->multiple;
    g_autoptr(GArray) bought = ARRAY_OF(Candidate);
    FOR_EACH (n, ids_of(shop->spares_of, offer))
        if (shop_offer_of(shop, *n) != NO_ID && !is_frozen(giving->terms, *n))
            APPEND(bought, (Candidate){mover_load_of(shop->mover, *n), *n});
    Candidates nodes = candidates_sorted(shop->mover, bought);
    for (size_t i = 0; i < nodes.count; i++) {
        if (i % size == 0)
            continue;
        type_of[nodes.items[i].id] = NO_ID;
        giving->next_in_bundle[nodes.items[i - 1].id] = nodes.items[i].id;
    }
}

/* Fills in the nodes' prices and types, and returns the price of the bought ones that stay. */
static double list_bought(const GivingBack *giving, double *prices, Id *type_of)
{
    const Shop *shop = giving->shop;
    double settled = 0;
    for (Id o = 0; o < market_size(shop->market); o++) {
        const NodeType *node_type = market_node_type(shop->market, o);
        FOR_EACH (n, ids_of(shop->spares_of, o)) {
            if (*n >= shop->fleet->node_count)
                break;
            prices[*n] = node_type->price * (double)node_type->multiple;
            type_of[*n] = is_frozen(giving->terms, *n) ? NO_ID : o;
            settled += is_frozen(giving->terms, *n) ? node_type->price : 0;
        }
        if (node_type->multiple > 1)
            tie_bundles(giving, o, type_of);
    }
    return settled;
}

void shop_shrink(Shop *shop, const ShopShrinking *terms)
{
    shop_fill_bundles(shop);
    shop_stock(shop, NULL);
    const Stock *stock = terms->stock;
    Id nodes = shop->fleet->node_count, offers = market_size(shop->market),
       types = offers + (stock ? (Id)stock->node_types->len : 0);
    g_autofree double *prices = NEW_ARRAY(double, nodes), *wanted = NEW_ARRAY(double, types);
    g_autofree Id *type_of = ids_all(nodes, NO_ID), *next_in_bundle = ids_all(nodes, NO_ID);
    GivingBack giving = {shop, terms, next_in_bundle, prices};
    double settled = terms->takers ? shop_cost(shop) : list_bought(&giving, prices, type_of);
    for (Id n = 0; stock && n < stock->node_count; n++) {
        prices[n] = stock->prices[n];
        type_of[n] = stock_has(stock, n) ? offers + stock->type_of[n] : NO_ID;
    }
    for (Id t = 0; terms->wanted && t < types; t++)
        wanted[t] = terms->wanted[t] /
                    (t < offers ? (double)market_node_type(shop->market, t)->multiple : 1);
    shop->mover->budget = terms->budget;
    guint first = terms->path ? terms->path->len : 0;
    shrink(shop->mover,
           &(Shrinking){prices, type_of, types, terms->wanted ? wanted : NULL,
                        terms->enough - settled, shop->search_options.move_price,
                        shop->search_options.threads, open_cheaper, give_back, &giving,
                        next_in_bundle, terms->takers},
           terms->path);
    for (guint i = first; terms->path && i < terms->path->len; i++)
        g_array_index(terms->path, Tradeoff, i).cost += settled;
}
