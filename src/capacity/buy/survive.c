#include "capacity/buy/survive.h"

#include "capacity/search/place.h"
#include "text/text.h"

#include <string.h>

enum {
    MOST_SHARES = 16, /* of the budget for a pass */
    MOST_PURCHASES_FOR_ONE = 6,
    MOST_HOPELESS_IN_A_ROW = 16,
};

Survival survival_of(Losses losses)
{
    return (Survival){losses.key, .violated = ARRAY_OF(const char *), .interner = interner_new(),
                      .status = losses.status};
}

void survival_clear(Survival *survival)
{
    g_clear_pointer(&survival->violated, g_array_unref);
    g_clear_pointer(&survival->interner, interner_free);
}

static GArray *try_losses(const Shop *shop, const Survival *survival, const Domains *domains,
                          fp_error *error)
{
    return each_loss_try(shop->mover->state, domains, survival->status, survival->budget,
                         shop->search_options, error);
}

typedef struct {
    const Survival *survival;
    ShopShrinking terms; /* the caller's, whose approval comes first */
    fp_error *error;
    bool has_failed;
} SurvivalTest;

static bool still_survives(Shop *shop, void *context)
{
    SurvivalTest *test = context;
    if (test->terms.approve && !test->terms.approve(shop, test->terms.context))
        return false;
    g_auto(Domains) domains = domains_of(shop->mover->state, test->survival->key);
    g_autoptr(GArray) impacts =
        test->has_failed ? NULL : try_losses(shop, test->survival, &domains, test->error);
    if ((test->has_failed = !impacts))
        return false;
    LossImpact sum = each_loss_sum(shop->fleet, VIEW(LossImpacts, impacts));
    budget_spend(&shop->mover->budget, sum.work);
    return sum.stuck <= test->survival->beyond_help;
}

bool survive_with_less(Shop *shop, const Survival *survival, ShopShrinking terms, fp_error *error)
{
    SurvivalTest test = {survival, terms, error};
    if (survival->key) {
        terms.approve = still_survives;
        terms.context = &test;
    }
    shop_shrink(shop, &terms);
    return !test.has_failed;
}

bool shop_after_loss(const Shop *shop, const Survival *survival, const Domains *domains, Id domain,
                     ShopAfterLoss *after, fp_error *error)
{
    after->state = state_copy(shop->mover->state);
    g_auto(Loss) loss = loss_apply(after->state, ids_of(domains->nodes, domain), survival->status);
    after->unplaced = g_array_ref(loss.displaced);
    if (!(after->shop = shop_new(shop->market, after->state, shop->search_options, error)))
        return false;
    shop_hand_on_limits(shop, after->shop);
    for (Id o = 0; o < market_size(shop->market); o++) {
        after->shop->barred[o] =
            shop->barred[o] ||
            text_equal(interned_at(domains->names, domain),
                       labels_find(market_offer(shop->market, o)->node.labels, survival->key));
    }
    g_autoptr(GArray) blocked = ARRAY_OF(Id);
    loss_take_free_room(after->shop->mover, after->unplaced, blocked);
    return true;
}

void shop_after_loss_clear(ShopAfterLoss *after)
{
    shop_free(after->shop);
    state_free(after->state);
    g_clear_pointer(&after->unplaced, g_array_unref);
}

/* What one loss calls for. */
typedef struct {
    const char *domain;
    Budget budget;
    bool has_failed; /* its test, on the fleet as it is now */
    int64_t *counts; /* by offer */
    int64_t total;
} LossNeed;

static bool count_needed(const Shop *shop, const Survival *survival, LossNeed *need,
                         fp_error *error)
{
    g_auto(Domains) domains = domains_of(shop->mover->state, survival->key);
    Id domain = intern_number(domains.names, need->domain, strlen(need->domain) + 1);
    g_auto(ShopAfterLoss) after = {0};
    if (!shop_after_loss(shop, survival, &domains, domain, &after, error))
        return false;
    Id hardest = after.unplaced->len ? g_array_index(after.unplaced, Id, 0) : NO_ID;
    shop_satisfy(after.shop, after.unplaced, need->budget);
    for (Id o = 0; o < market_size(shop->market); o++)
        need->total += need->counts[o] = shop_bought(after.shop, o);
    if (need->total || after.unplaced->len || hardest == NO_ID || !need->has_failed)
        return true;

    /* This search did better than the test, which must pass too. */
    Id offer = shop_best_offer(after.shop, hardest, 1, true, NULL);
    need->total = offer == NO_ID ? 0 : ++need->counts[offer];
    return true;
}

static int compare_by_stuck(gconstpointer a, gconstpointer b)
{
    return ORDER(((const LossImpact *)b)->stuck, ((const LossImpact *)a)->stuck);
}

static void note_violated(Survival *survival, const char *name)
{
    FOR_EACH (other, VIEW(Texts, survival->violated))
        if (*other == name)
            return;
    APPEND(survival->violated, name);
}

/* Tests every loss, and buys for the worst that a purchase helps. `tries` counts the purchases for
 * each domain, and one that nothing helps has had them all. */
static bool buy_for_losses(Shop *shop, Survival *survival, GHashTable *tries, bool *has_bought,
                           fp_error *error)
{
    g_auto(Domains) domains = domains_of(shop->mover->state, survival->key);
    g_autoptr(GArray) impacts = try_losses(shop, survival, &domains, error);
    if (!impacts)
        return false;
    survival->beyond_help = each_loss_sum(shop->fleet, VIEW(LossImpacts, impacts)).stuck;
    g_array_sort(impacts, compare_by_stuck);
    g_autofree int64_t *counts = NEW_ARRAY(int64_t, market_size(shop->market));
    *has_bought = false;
    int failures = 0;
    FOR_EACH (impact, VIEW(LossImpacts, impacts)) {
        if (!impact->stuck || failures == MOST_HOPELESS_IN_A_ROW)
            break;
        const char *name =
            intern_text(survival->interner, interned_at(domains.names, impact->domain));
        int tried = GPOINTER_TO_INT(g_hash_table_lookup(tries, name));
        if (tried == MOST_PURCHASES_FOR_ONE)
            continue;
        /* It searches less each time, so that it buys enough for the test to pass. */
        Budget test =
            each_loss_budget(shop->fleet, survival->budget, (Id)MIN(impacts->len, MOST_SHARES));
        LossNeed need = {
            name, budget_share(&test, losses_are_slow(shop->fleet) ? 1 + tried : 2 << 2 * tried),
            !*has_bought, counts};
        if (!count_needed(shop, survival, &need, error))
            return false;
        bool needs_nodes = need.total > 0;
        if (!needs_nodes && *has_bought)
            break;
        failures += !needs_nodes;
        g_hash_table_insert(tries, (gpointer)name,
                            GINT_TO_POINTER(needs_nodes ? tried + 1 : MOST_PURCHASES_FOR_ONE));
        if (needs_nodes) {
            note_violated(survival, name);
            shop_buy_all(shop, counts);
            *has_bought = true;
        }
        /* Where tests are quick, the next one says which loss is the worst now. */
        if (*has_bought && !losses_are_slow(shop->fleet))
            break;
    }
    return true;
}

bool survive_by_buying(Shop *shop, Survival *survival, fp_error *error)
{
    g_autoptr(GHashTable) tries = g_hash_table_new(NULL, NULL);
    for (bool has_bought = true; has_bought;)
        if (!buy_for_losses(shop, survival, tries, &has_bought, error))
            return false;
    return true;
}

bool survive_cheaply(Shop *shop, Survival *survival, ShopShrinking terms, fp_error *error)
{
    if (!survival->key || !losses_are_slow(shop->origin->fleet))
        return (!survival->key || survive_by_buying(shop, survival, error)) &&
               survive_with_less(shop, survival, terms, error);

    /* With few domains the relaxation has bought for each loss, and none of that can be spared. */
    g_auto(Domains) domains = domains_of(shop->mover->state, survival->key);
    terms.path = NULL;
    if (interned_count(domains.names) > MOST_LOSS_CASES)
        shop_shrink(shop, &terms);
    return survive_by_buying(shop, survival, error);
}
