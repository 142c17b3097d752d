/* The two usual rules, for comparison. Neither moves anything. */
#include "capacity/buy/buy.h"

#include "base/tasks.h"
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

typedef struct {
    const fp_buy *buy;
    const char *type; /* that it buys, or NULL for the cheapest that admits a workload */
    Comparison *comparison;
    Shop *shop;
} UsualRule;

static bool follow_rule(void *rules, int64_t task, G_GNUC_UNUSED int worker, fp_error *error)
{
    UsualRule *rule = (UsualRule *)rules + task;
    const fp_buy *buy = rule->buy;
    Shop *shop = rule->shop =
        shop_new(buy->market, buy->today, without_search(buy->search_options), error);
    if (!shop)
        return false;
    g_autoptr(GArray) unplaced = ids_copy(VIEW(Ids, buy->scenario->demand));
    place_directly(shop->mover, unplaced);
    shop_greedily(shop, unplaced, true, rule->type);
    Comparison *comparison = rule->comparison;
    g_free(comparison->counts);
    comparison->counts = g_new(int64_t, market_size(buy->market));
    for (Id o = 0; o < market_size(buy->market); o++)
        comparison->counts[o] = shop_billed(shop, o);
    comparison->cost = shop_cost(shop);
    comparison->unplaced = unplaced->len;
    return true;
}

static bool beats_the_best(const fp_buy *buy, const Comparison *rule)
{
    int64_t stuck = buy->best.plan->stuck->len;
    return rule->unplaced < stuck ||
           (rule->unplaced == stuck && rule->cost < shop_cost(buy->best.shop));
}

bool buy_by_usual_rules(fp_buy *buy, bool as_candidate, fp_error *error)
{
    watch_stage(&buy->watch, "comparing with the usual rules", 0);
    const Node *busiest = busiest_type(buy->today);
    const char *type = busiest ? offered_as(buy->market, busiest) : NULL;
    buy->busiest.rule = "busiest";
    buy->cheapest.rule = "cheapest";
    buy->busiest_type = busiest ? busiest->type : NULL;
    UsualRule rules[] = {{buy, NULL, &buy->cheapest}, {buy, type, &buy->busiest}};
    int count = type ? 2 : 1;
    bool ok = tasks_run(
        (Tasks){count, buy->search_options.threads, follow_rule, rules, &buy->watch}, error);

    /* The answer must never be worse than what it is compared with. */
    while (count-- > 0) {
        g_autoptr(Shop) shop = rules[count].shop;
        if (!ok || !as_candidate || !beats_the_best(buy, rules[count].comparison))
            continue;
        shop->search_options = buy->search_options;
        ok = buy_consider(buy, g_steal_pointer(&shop), error);
    }
    return ok;
}
