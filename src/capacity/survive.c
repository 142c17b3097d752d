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
        APPEND(tolls, loss_try(mover, domains, d, survival->work / count));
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

/* A second shop, on the state after the loss, finds what the first must add. */
static bool count_needed(const Shop *shop, const Survival *survival, const char *name, Ids nodes,
                         int64_t *counts, fp_error *error)
{
    g_autoptr(State) after = state_copy(shop->mover->state, NULL);
    g_auto(Loss) loss = loss_apply(after, nodes, NODE_LOST);
    g_autoptr(Shop) second = shop_new(shop->market, after, shop->means, error);
    if (!second)
        return false;
    for (Id o = 0; o < market_size(shop->market); o++) {
        second->allowance[o] = shop_available(shop, o);
        second->barred[o] = text_equal(
            name, labels_find(market_offer(shop->market, o)->node.labels, survival->key));
    }
    g_autoptr(GArray) blocked = ARRAY_OF(Id);
    place_directly(second->mover, loss.displaced);
    loss_set_aside_blocked(second->mover->state, loss.displaced, blocked);
    shop_satisfy(second, loss.displaced, survival->work / 4);
    for (Id o = 0; o < market_size(shop->market); o++)
        counts[o] = shop_bought(second, o);

    /* The second search may do better than the test, which must pass too. */
    if (!loss.displaced->len && !shop_cost(second) && second->mover->moves->len) {
        Id last = g_array_index(second->mover->moves, Move, second->mover->moves->len - 1).workload;
        Id offer = shop_best_offer(second, last, 1, true, NULL);
        if (offer != NO_ID)
            counts[offer]++;
    }
    return true;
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
        if (!count_needed(shop, survival, name, ids_of(domains.nodes, d), counts, error))
            return false;

        int64_t bought = 0;
        for (Id o = 0; o < market_size(shop->market); o++)
            bought += counts[o];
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
