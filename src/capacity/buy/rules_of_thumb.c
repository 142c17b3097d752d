/* The two usual rules, for comparison. Neither moves anything. */
#include "capacity/buy/buy.h"

#include "capacity/search/place.h"
#include "report/ledger.h"
#include "text/text.h"

/* The node type whose fullest resource is fullest, as one of its nodes. */
static const Node *busiest_type(const State *state)
{
    const Fleet *fleet = state->fleet;
    g_auto(Ledger) room = ledger_new();
    g_auto(Ledger) used = ledger_new();
    for (Id n = 0; n < fleet->node_count; n++) {
        FOR_EACH (amount, fleet->nodes[n].allocatable) {
            const char *resource = fleet->resources[amount->resource].name;
            ledger_add(&room, fleet->nodes[n].type, resource, n, amount->amount);
            ledger_add(&used, fleet->nodes[n].type, resource, n,
                       amount->amount - state_free_on(state, n)[amount->resource]);
        }
    }
    const Node *busiest = NULL;
    double most = 1e-9;
    for (guint i = 0; i < room.lines->len; i++) {
        const Line *line = &g_array_index(room.lines, Line, i);
        double share = (double)g_array_index(used.lines, Line, i).amount / (double)line->amount;
        if (share > most) {
            busiest = &fleet->nodes[line->example];
            most = share;
        }
    }
    return busiest;
}

/* Its name among the offers, or else that of an offer of its size, or NULL. */
static const char *offered_as(const Market *market, const Node *node)
{
    const char *same_size = NULL;
    for (Id o = 0; o < market_size(market); o++) {
        const Node *offer = &market_offer(market, o)->node;
        if (text_equal(offer->type, node->type) ||
            text_equal(offer->type, node_instance_type(node)))
            return offer->type;
        if (offer->allocatable.items == node->allocatable.items ||
            (node_instance_type(node) &&
             text_equal(node_instance_type(offer), node_instance_type(node)) &&
             amounts_find(offer->allocatable, RESOURCE_CPU) ==
                 amounts_find(node->allocatable, RESOURCE_CPU)))
            same_size = same_size ? same_size : offer->type;
    }
    return same_size;
}

const char *buy_busiest_on_offer(const fp_buy *buy)
{
    const Node *busiest = busiest_type(buy->today);
    return busiest ? offered_as(buy->market, busiest) : NULL;
}

static Shop *follow_rule(const fp_buy *buy, Comparison *rule, fp_error *error)
{
    Shop *shop = shop_new(buy->market, buy->today, without_search(buy->search_options), error);
    if (!shop)
        return NULL;
    g_autoptr(GArray) unplaced = ids_copy(VIEW(Ids, buy->scenario->demand));
    place_directly(shop->mover, unplaced);
    shop_greedily(shop, unplaced, true, rule->type);
    g_free(rule->counts);
    rule->counts = g_new(int64_t, market_size(buy->market));
    for (Id o = 0; o < market_size(buy->market); o++)
        rule->counts[o] = shop_billed(shop, o);
    rule->cost = shop_cost(shop);
    rule->unplaced = unplaced->len;
    return shop;
}

bool buy_by_usual_rules(fp_buy *buy, fp_error *error)
{
    const Node *busiest = busiest_type(buy->today);
    buy->busiest = (Comparison){"busiest", busiest ? offered_as(buy->market, busiest) : NULL};
    buy->cheapest = (Comparison){"cheapest"};
    buy->busiest_type = busiest ? busiest->type : NULL;
    if (buy->busiest.type) {
        g_autoptr(Shop) more_of_it = follow_rule(buy, &buy->busiest, error);
        if (!more_of_it)
            return false;
    }
    g_autoptr(Shop) cheapest = follow_rule(buy, &buy->cheapest, error);
    return cheapest != NULL;
}

/* A rule seldom wins, so its shop is not kept, but made again. */
bool buy_consider_rule(fp_buy *buy, Comparison *rule, fp_error *error)
{
    int64_t stuck = buy->best.plan->stuck->len;
    if (!rule->counts || rule->unplaced > stuck ||
        (rule->unplaced == stuck && rule->cost >= shop_cost(buy->best.shop)))
        return true;
    Shop *shop = follow_rule(buy, rule, error);
    if (shop)
        shop->search_options = buy->search_options;
    return shop && buy_consider(buy, shop, error);
}
