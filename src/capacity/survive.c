#include "capacity/survive.h"

#include "base/text.h"
#include "capacity/place.h"

enum {
    MOST_PASSES = 6
};

GArray *survival_tolls(const Survival *survival, const State *state, const Domains *domains,
                       Means means)
{
    GArray *tolls = ARRAY_OF(Toll);
    g_autoptr(Mover) mover = mover_with(state, NULL, means);
    Id count = pool_count(domains->names);
    for (Id d = 0; d < count; d++) {
        /* A domain that passed once must pass again. */
        mover->random = random_stream(means.seed, 0);
        APPEND(tolls, loss_try(mover, domains, d, survival->status, survival->work / count));
    }
    return tolls;
}

/* The domain whose loss leaves the most without room, but for those in `skipped`, or NO_ID. */
static Id worst_domain(Shop *shop, const Survival *survival, const Domains *domains,
                       GHashTable *skipped)
{
    g_autoptr(GArray) tolls = survival_tolls(survival, shop->mover->state, domains, shop->means);
    const Toll *worst = NULL;
    FOR_EACH (toll, VIEW(Tolls, tolls))
        if (toll->stuck > (worst ? worst->stuck : 0) &&
            !(skipped && g_hash_table_contains(skipped, pool_at(domains->names, toll->domain))))
            worst = toll;
    shop->mover->work -= 40 * (int64_t)shop->fleet->workload_count + survival->work / 8;
    return worst ? worst->domain : NO_ID;
}

bool survives(Shop *shop, const void *context)
{
    const Survival *survival = context;
    g_auto(Domains) domains = domains_of(shop->mover->state, survival->key);
    return worst_domain(shop, survival, &domains, NULL) == NO_ID;
}

bool aftermath_of(const Shop *shop, const Survival *survival, const Domains *domains, Id domain,
                  Aftermath *after, fp_error *error)
{
    after->state = state_copy(shop->mover->state, NULL);
    g_auto(Loss) loss = loss_apply(after->state, ids_of(domains->nodes, domain), survival->status);
    after->homeless = g_array_ref(loss.displaced);
    if (!(after->shop = shop_new(shop->market, after->state, shop->means, error)))
        return false;
    for (Id o = 0; o < market_size(shop->market); o++) {
        after->shop->allowance[o] = shop_available(shop, o);
        after->shop->barred[o] =
            text_equal(pool_at(domains->names, domain),
                       labels_find(market_offer(shop->market, o)->node.labels, survival->key));
    }
    g_autoptr(GArray) blocked = ARRAY_OF(Id);
    after->shop->mover->has_leeway = false;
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
    shop_satisfy(shop, after->homeless, work);
    int64_t total = 0;
    for (Id o = 0; o < market_size(shop->market); o++)
        total += counts[o] = shop_bought(shop, o);
    if (total || after->homeless->len || !shop->mover->moves->len)
        return total;

    /* This search did better than the test, which must pass too. */
    Id last = g_array_index(shop->mover->moves, Move, shop->mover->moves->len - 1).workload;
    Id offer = shop_best_offer(shop, last, 1, true, NULL);
    return offer == NO_ID ? 0 : ++counts[offer];
}

bool survive_by_buying(Shop *shop, Survival *survival, fp_error *error)
{
    g_autoptr(GHashTable) hopeless = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) tries = g_hash_table_new(NULL, NULL);
    g_autofree int64_t *counts = g_new(int64_t, market_size(shop->market));
    for (;;) {
        g_auto(Domains) domains = domains_of(shop->mover->state, survival->key);
        Id d = worst_domain(shop, survival, &domains, hopeless);
        if (d == NO_ID)
            return true;
        const char *name = pool_text(survival->pool, pool_at(domains.names, d));
        g_auto(Aftermath) after = {0};
        if (!aftermath_of(shop, survival, &domains, d, &after, error))
            return false;
        int64_t bought = count_needed(&after, survival->work, counts);
        aftermath_clear(&after);
        after = (Aftermath){0};
        shop_buy_all(shop, counts);
        int passes = GPOINTER_TO_INT(g_hash_table_lookup(tries, name)) + 1;
        g_hash_table_insert(tries, (gpointer)name, GINT_TO_POINTER(passes));
        if (!bought || passes == MOST_PASSES)
            g_hash_table_add(hopeless, (gpointer)name);
        bool listed = false;
        FOR_EACH (other, VIEW(Texts, survival->violated))
            listed |= *other == name;
        if (!listed)
            APPEND(survival->violated, name);
    }
}
