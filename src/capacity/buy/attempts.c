/* The first purchase moves nothing. The next adds to it what the aggregate relaxation buys, and
 * then shrinks. Each ends in a checked plan. */
#include "capacity/buy/buy.h"

#include "base/tasks.h"

#include <math.h>
#include <string.h>

enum {
    FURTHER_ATTEMPTS = 4,
    TRIES_WITH_PLENTY = 6,
    MOST_MORE_OF_A_TYPE = 16,
    SMALL_FLEET = 5000, /* workloads */
    MOST_RELAXATION_ROUNDS = 3
};

/* Parts of one phase's budget. */
static const Fraction WITH_NO_MOVES = {1, 8}, FROM_THE_RELAXATION = {1, 1},
                      FOR_A_FURTHER_ATTEMPT = {1, 8};
/* Of an attempt's own: it starts with more nodes than it needs, so placing is the smaller part. */
static const Fraction FOR_PLACING = {1, 4};

typedef struct {
    int64_t most_moves;
    const int64_t *first; /* by offer: what to buy at the start; or NULL */
    const double *wanted; /* by offer: what the relaxation buys; or NULL */
    Fraction part;
    bool packs_all;
} Attempt;

/* The ways to buy see the price of one node, and would begin a whole bundle for the last few
 * workloads. So those first get the types that are sold singly. */
static void satisfy_without_bundles(Shop *shop, GArray *unplaced, Budget budget)
{
    bool has_bundles = false;
    shop_fill_bundles(shop);
    for (Id o = 0; o < market_size(shop->market); o++)
        has_bundles |= shop->barred[o] = market_node_type(shop->market, o)->multiple > 1;
    if (has_bundles)
        shop_satisfy(shop, unplaced, budget);
    memset(shop->barred, 0, sizeof(bool) * (size_t)market_size(shop->market));
}

static bool attempt(fp_buy *buy, Attempt terms, fp_error *error)
{
    Budget budget = budget_part(&buy->budget, terms.part);
    watch_stage(budget.watch,
                buy->best.plan ? "looking for a cheaper purchase" : "looking for a purchase",
                (double)budget.left);
    SearchOptions search_options = buy->search_options;
    search_options.most_moves = terms.most_moves;
    g_autoptr(Shop) shop = shop_new(buy->market, buy->today, search_options, error);
    if (!shop)
        return false;
    shop->mover->random = random_stream(search_options.seed, buy->attempts++);
    if (terms.first)
        shop_buy_all(shop, terms.first);

    g_autoptr(GArray) unplaced = ids_copy(VIEW(Ids, buy->scenario->demand));
    if (terms.packs_all)
        shop_pack_all(shop, unplaced, buy->budget);
    Budget for_placing = buy->today->fleet->node_count ? budget_part(&budget, FOR_PLACING) : budget;
    if (terms.first)
        satisfy_without_bundles(shop, unplaced, for_placing);
    double bound = shop_satisfy(shop, unplaced, for_placing);
    shop_fill_bundles(shop);
    if (!buy->today->fleet->node_count && !terms.first && !unplaced->len)
        buy->bound = MAX(buy->bound, bound);
    shop->search_options = buy->search_options;
    ShopShrinking shrinking = {bound_with_slack(buy->bound), budget, terms.wanted,
                               .path = unplaced->len ? NULL : buy->path};
    return survive_cheaply(shop, &buy->survival, shrinking, error) &&
           buy_consider(buy, g_steal_pointer(&shop), error);
}

static bool attempt_with(fp_buy *buy, const int64_t *first, fp_error *error)
{
    return attempt(buy,
                   (Attempt){buy->search_options.most_moves, first, .part = FOR_A_FURTHER_ATTEMPT},
                   error);
}

static bool is_settled(const fp_buy *buy)
{
    return !buy->best.plan->stuck->len && !buy->best.exposed &&
           shop_cost(buy->best.shop) <= bound_with_slack(buy->bound);
}

/* A generous start needs few moves, and shows what each further move saves. One that is short needs
 * no nodes given back, which is slow where every loss must then be tried again. */
static bool attempt_from(fp_buy *buy, const double *counts, bool is_generous, Fraction part,
                         fp_error *error)
{
    g_autofree int64_t *first = NEW_ARRAY(int64_t, market_size(buy->market));
    for (Id o = 0; o < market_size(buy->market); o++)
        first[o] = is_generous
                       ? MAX((int64_t)ceil(counts[o] - 1e-6), shop_bought(buy->best.shop, o))
                       : (int64_t)(counts[o] + 1e-6);
    return attempt(buy, (Attempt){buy->search_options.most_moves, first, counts, part}, error);
}

/* Losses join the aggregate relaxation as its solutions are found not to survive them. */
static bool start_from_relaxation(fp_buy *buy, double *counts, fp_error *error)
{
    for (int round = 0; round < MOST_RELAXATION_ROUNDS && !is_settled(buy); round++) {
        guint violated = buy->survival.violated->len;
        if (!attempt_from(buy, counts, !buy->survival.key, FROM_THE_RELAXATION, error))
            return false;
        if (buy->survival.violated->len == violated || violated >= MOST_LOSS_CASES)
            break;
        if (!buy_bound(buy, counts, error))
            return false;
    }
    return true;
}

/* Shrinking cannot trade a bundle for several other nodes. This tries it for each type's last. */
static bool try_fewer_bundles(fp_buy *buy, fp_error *error)
{
    g_autofree int64_t *first = NEW_ARRAY(int64_t, market_size(buy->market));
    Id tried = NO_ID;
    for (Id offer = 0; offer < market_size(buy->market) && !is_settled(buy); offer++) {
        const NodeType *terms = market_node_type(buy->market, offer);
        if (terms->multiple == 1 || terms->family == tried || !shop_bought(buy->best.shop, offer))
            continue;
        tried = terms->family;
        for (Id o = 0; o < market_size(buy->market); o++)
            first[o] = shop_bought(buy->best.shop, o) - (o == offer ? terms->multiple : 0);
        if (!attempt_with(buy, first, error))
            return false;
    }
    return true;
}

/* Whether a node on offer, were it alone and not sold out, would take one that has no place. */
static bool some_offer_suits_the_stuck(const fp_buy *buy)
{
    const Shop *shop = buy->best.shop;
    FOR_EACH (w, VIEW(Ids, buy->best.plan->stuck)) {
        const Workload *workload = &shop->fleet->workloads[*w];
        for (Id o = 0; o < market_size(buy->market); o++) {
            Id sample = first_of(ids_of(shop->spares_of, o));
            if (!fleet_verdict(shop->fleet, workload->reach, sample) &&
                rule_resource_room(shop->start, &shop->fleet->classes[workload->class], sample)
                    .copies)
                return true;
        }
    }
    return false;
}

/* Buying for one workload at a time can use up a type, or begin a gang in the wrong place. With
 * more of every type there from the start, the search can choose. Later tries leave out some
 * types by chance, since a node in a new domain can also hold a spread back. */
static bool try_with_plenty(fp_buy *buy, fp_error *error)
{
    g_autofree int64_t *first = NEW_ARRAY(int64_t, market_size(buy->market));
    Random random = random_stream(buy->search_options.seed, buy->attempts);
    for (int i = 0; i < TRIES_WITH_PLENTY && some_offer_suits_the_stuck(buy); i++) {
        int32_t more = (int32_t)MIN(buy->best.plan->stuck->len + 2, MOST_MORE_OF_A_TYPE);
        for (Id o = 0; o < market_size(buy->market); o++)
            first[o] = i && !random_below(&random, 3) ? 0 : shop_bought(buy->best.shop, o) + more;
        if (!attempt_with(buy, first, error))
            return false;
    }
    return true;
}

/* Attempts on a small fleet are quick, and each takes another road. */
static bool try_again(fp_buy *buy, const double *counts, fp_error *error)
{
    bool is_small = buy->today->fleet->workload_count <= SMALL_FLEET &&
                    buy->search_options.effort > 0 && !buy->scenario->has_rates;
    for (int i = 0; is_small && i < FURTHER_ATTEMPTS && !is_settled(buy); i++)
        if (!(i % 2
                  ? attempt(buy,
                            (Attempt){buy->search_options.most_moves, .part = FOR_A_FURTHER_ATTEMPT,
                                      .packs_all = i == 1 && buy->today->fleet->node_count},
                            error)
                  : attempt_from(buy, counts, false, FOR_A_FURTHER_ATTEMPT, error)))
            return false;
    return buy->today->fleet->workload_count > SMALL_FLEET || try_with_plenty(buy, error);
}

/* Where tests of losses are slow there is one attempt, from the relaxation for all the demand. */
static bool search_once(fp_buy *buy, double *counts, fp_error *error)
{
    if (!buy_bound(buy, counts, error))
        return false;
    for (Id o = 0; o < market_size(buy->market); o++)
        counts[o] = ceil(counts[o] - 1e-6);
    if (!attempt_from(buy, counts, false, FROM_THE_RELAXATION, error))
        return false;
    if (!buy->best.plan->stuck->len && !buy->best.exposed)
        return true;
    buy->bound = 0;
    return buy_bound(buy, counts, error);
}

typedef struct {
    fp_buy *buy;
    double *counts; /* by offer: what the relaxation buys */
    bool is_once;
    guint stuck; /* in the first purchase */
} PurchaseSearch;

static bool search_again_and_again(PurchaseSearch *search, fp_error *error)
{
    fp_buy *buy = search->buy;
    Fraction first_part = buy->today->fleet->node_count ? WITH_NO_MOVES : (Fraction){1, 2};
    if (!attempt(buy, (Attempt){0, .part = first_part}, error) ||
        !buy_bound(buy, search->counts, error))
        return false;
    search->stuck = buy->best.plan->stuck->len;
    return start_from_relaxation(buy, search->counts, error) &&
           try_again(buy, search->counts, error) && try_fewer_bundles(buy, error);
}

/* The search is the first task, since it tells the progress. */
static bool search_or_compare(void *context, int64_t task, int worker, fp_error *error)
{
    PurchaseSearch *search = context;
    if (task && !worker)
        watch_stage(&search->buy->watch, "comparing with the usual rules", 0);
    return task              ? buy_by_usual_rules(search->buy, error)
           : search->is_once ? search_once(search->buy, search->counts, error)
                             : search_again_and_again(search, error);
}

bool buy_search(fp_buy *buy, fp_error *error)
{
    g_autofree double *counts = g_new(double, market_size(buy->market));
    PurchaseSearch search = {buy, counts, buy->survival.key && losses_are_slow(buy->today->fleet)};
    int64_t threads =
        buy->today->fleet->workload_count > SMALL_FLEET ? buy->search_options.threads : 1;
    if (!tasks_run((Tasks){2, threads, search_or_compare, &search, &buy->watch}, error))
        return false;
    if (search.is_once)
        return true;
    /* The answer must never be worse than what it is compared with. */
    if (!is_settled(buy) && !(buy_consider_rule(buy, &buy->busiest, error) &&
                              buy_consider_rule(buy, &buy->cheapest, error)))
        return false;

    /* The bound is for those that are placed, and they may now be others. */
    if (search.stuck)
        buy->bound = 0;
    return (!search.stuck && !buy->survival.key) || buy_bound(buy, counts, error);
}
