#include "capacity/survive.h"

#include "base/text.h"
#include "capacity/place.h"

enum {
    MOST_RETRIES = 16,
    MOST_PURCHASES_FOR_ONE = 6,
    MOST_HOPELESS_IN_A_ROW = 16
};

GArray *survival_tolls(const Survival *survival, const State *state, const Domains *domains,
                       Means means)
{
    GArray *tolls = ARRAY_OF(Toll);
    g_autoptr(Mover) mover = mover_with(state, NULL, means);
    Id count = pool_count(domains->names);
    for (Id d = 0, retries = 0; d < count; d++) {
        /* A domain that passed once must pass again. */
        mover->random = random_stream(means.seed, 0);
        Toll toll = loss_try(mover, domains, d, survival->status, survival->work / count);
        /* Among many domains each has little work, so the first that fail get more. */
        if (toll.stuck && count > MOST_RETRIES && retries++ < MOST_RETRIES)
            toll = loss_try(mover, domains, d, survival->status, survival->work / MOST_RETRIES);
        APPEND(tolls, toll);
    }
    return tolls;
}

/* The workloads left without room, summed over all losses. */
static int64_t total_stuck(Shop *shop, const Survival *survival)
{
    g_auto(Domains) domains = domains_of(shop->mover->state, survival->key);
    g_autoptr(GArray) tolls = survival_tolls(survival, shop->mover->state, &domains, shop->means);
    shop->mover->work -= 40 * (int64_t)shop->fleet->workload_count + survival->work / 8;
    int64_t total = 0;
    FOR_EACH (toll, VIEW(Tolls, tolls))
        total += toll->stuck;
    return total;
}

bool survives(Shop *shop, const void *context)
{
    const Survival *survival = context;
    return total_stuck(shop, survival) <= survival->beyond_help;
}

bool aftermath_of(const Shop *shop, const Survival *survival, const Domains *domains, Id domain,
                  Aftermath *after, fp_error *error)
{
    after->state = state_copy(shop->mover->state, NULL);
    g_auto(Loss) loss = loss_apply(after->state, ids_of(domains->nodes, domain), survival->status);
    after->homeless = g_array_ref(loss.displaced);
    if (!(after->shop = shop_new(shop->market, after->state, shop->means, error)))
        return false;
    shop_hand_on_limits(shop, after->shop);
    for (Id o = 0; o < market_size(shop->market); o++) {
        after->shop->barred[o] =
            text_equal(pool_at(domains->names, domain),
                       labels_find(market_offer(shop->market, o)->node.labels, survival->key));
    }
    g_autoptr(GArray) blocked = ARRAY_OF(Id);
    after->shop->mover->has_leeway = after->homeless->len > MANY_HOMELESS;
    place_directly(after->shop->mover, after->homeless);
    loss_set_aside_blocked(after->shop->mover->state, after->homeless, blocked);
    return true;
}

void aftermath_clear(Aftermath *after)
{
    shop_free(after->shop);
    state_free(after->state);
    g_clear_pointer(&after->homeless, g_array_unref);
}

/* Fills `counts` with what a loss calls for, and returns their sum. */
static int64_t count_needed(Aftermath *after, int64_t work, int64_t *counts)
{
    Shop *shop = after->shop;
    Id hardest = after->homeless->len ? g_array_index(after->homeless, Id, 0) : NO_ID;
    shop_satisfy(shop, after->homeless, work);
    int64_t total = 0;
    for (Id o = 0; o < market_size(shop->market); o++)
        total += counts[o] = shop_bought(shop, o);
    if (total || after->homeless->len || hardest == NO_ID)
        return total;

    /* This search did better than the test, which must pass too. */
    Id offer = shop_best_offer(shop, hardest, 1, true, NULL);
    return offer == NO_ID ? 0 : ++counts[offer];
}

static int compare_by_stuck(gconstpointer a, gconstpointer b)
{
    return ORDER(((const Toll *)b)->stuck, ((const Toll *)a)->stuck);
}

static void note_violated(Survival *survival, const char *name)
{
    FOR_EACH (other, VIEW(Texts, survival->violated))
        if (*other == name)
            return;
    APPEND(survival->violated, name);
}

/* Finds the worst loss that a purchase helps, and leaves that purchase in `counts`. `tries` counts
 * the purchases for each domain, and one that nothing helps has had them all. */
static bool find_purchase(Shop *shop, Survival *survival, GHashTable *tries, int64_t *counts,
                          int64_t *total, fp_error *error)
{
    g_auto(Domains) domains = domains_of(shop->mover->state, survival->key);
    g_autoptr(GArray) tolls = survival_tolls(survival, shop->mover->state, &domains, shop->means);
    g_array_sort(tolls, compare_by_stuck);
    *total = 0;
    int failures = 0;
    FOR_EACH (toll, VIEW(Tolls, tolls)) {
        if (*total || !toll->stuck || failures == MOST_HOPELESS_IN_A_ROW)
            break;
        const char *name = pool_text(survival->pool, pool_at(domains.names, toll->domain));
        int tried = GPOINTER_TO_INT(g_hash_table_lookup(tries, name));
        if (tried == MOST_PURCHASES_FOR_ONE)
            continue;
        g_auto(Aftermath) after = {0};
        if (!aftermath_of(shop, survival, &domains, toll->domain, &after, error))
            return false;
        /* It searches less than the test will, and less each time, so that what it buys is enough.
         */
        int64_t work = survival->work / MIN(tolls->len, MOST_RETRIES) >> (1 + 2 * tried);
        *total = count_needed(&after, work, counts);
        failures++;
        g_hash_table_insert(tries, (gpointer)name,
                            GINT_TO_POINTER(*total ? tried + 1 : MOST_PURCHASES_FOR_ONE));
        if (*total)
            note_violated(survival, name);
    }
    return true;
}

bool survive_by_buying(Shop *shop, Survival *survival, fp_error *error)
{
    g_autoptr(GHashTable) tries = g_hash_table_new(NULL, NULL);
    g_autofree int64_t *counts = g_new0(int64_t, market_size(shop->market));
    for (int64_t total = 0; find_purchase(shop, survival, tries, counts, &total, error);) {
        if (!total) {
            survival->beyond_help = total_stuck(shop, survival);
            return true;
        }
        shop_buy_all(shop, counts);
    }
    return false;
}
