/* States homeless workloads as a bin packing, and buys and fills the nodes of its solution. The
 * packing knows resources and the rules of one node; the fit rule has the last word. */
#include "capacity/shop.h"

#include "capacity/kinds.h"
#include "capacity/packing.h"
#include "capacity/place.h"

/* The workloads of one kind of the packing. */
typedef struct {
    GArray *workloads;
    Id class;
    const char *key, *domain; /* where they are to go, or NULL */
    int64_t most_per_node;    /* by a spread over nodes */
} Lot;
typedef LIST_OF(Lot) Lots;

static void lot_clear(gpointer lot)
{
    g_array_unref(((Lot *)lot)->workloads);
}

static const Scope *scope_of(const Shop *shop, const Link *link)
{
    return fleet_scope_of(shop->fleet, link->tally);
}

/* Classes whose copies limit each other across nodes in any way but one spread. */
static bool defies_packing(const Shop *shop, const Class *class)
{
    int wide_spreads = 0;
    FOR_EACH (link, class->links) {
        if (link->family == LINKS_SHARED_LIMITS || (link->kind == STOP_AFFINITY && link->own))
            return true;
        wide_spreads += link->family == LINKS_OWN_SPREADS && !scope_of(shop, link)->per_node;
    }
    return wide_spreads > 1;
}

static Id sample_of(const Shop *shop, Id offer)
{
    return g_array_index(ids_for(shop->spares_of, offer), Id, 0);
}

/* Deals the copies out to the emptiest domains that have an offer for them. */
static void split_by_domain(const Shop *shop, Lot whole, const Link *link, GArray *lots)
{
    const State *state = shop->mover->state;
    const Scope *scope = scope_of(shop, link);
    const Workload *example = kind_example(shop->fleet, whole.workloads);
    g_autofree Id *offer_in = g_new0(Id, scope->domains),
                  *count = g_new(Id, scope->domains); /* offer + 1 */
    for (Id o = 0; o < market_size(shop->market); o++) {
        Id sample = sample_of(shop, o);
        if (shop_available(shop, o) && scope->domain_of[sample] != NO_ID &&
            !fleet_verdict(shop->fleet, example->reach, sample))
            offer_in[scope->domain_of[sample]] = o + 1;
    }
    int64_t ceiling = rule_spread_floats(state, link) ? INT32_MAX : link->most;
    for (Id d = 0; d < scope->domains; d++) {
        count[d] = census_count(&state->censuses[link->tally], d);
        if (!offer_in[d] && state->members[scope - shop->fleet->scopes][d])
            ceiling = MIN(ceiling, (int64_t)count[d] + link->most);
    }

    g_autoptr(GHashTable) shares = ids_table_new();
    FOR_EACH (w, VIEW(Ids, whole.workloads)) {
        Id best = NO_ID;
        for (Id d = 0; d < scope->domains; d++)
            best = offer_in[d] && count[d] < (best == NO_ID ? ceiling : count[best]) ? d : best;
        if (best == NO_ID)
            break;
        count[best]++;
        APPEND(ids_for(shares, best), *w);
    }
    for (Id d = 0; d < scope->domains; d++)
        if (ids_of(shares, d).count)
            APPEND(lots, (Lot){g_array_ref(ids_for(shares, d)), whole.class,
                               pool_text(shop->pool, scope->key),
                               labels_find(market_offer(shop->market, offer_in[d] - 1)->node.labels,
                                           scope->key),
                               whole.most_per_node});
}

static void add_lots(const Shop *shop, GArray *kind, GArray *lots)
{
    const State *state = shop->mover->state;
    Lot lot = {kind, kind_example(shop->fleet, kind)->class, .most_per_node = FP_UNLIMITED};
    const Link *wide = NULL;
    FOR_EACH (link, shop->fleet->classes[lot.class].links) {
        if (link->family != LINKS_OWN_SPREADS)
            continue;
        if (!scope_of(shop, link)->per_node)
            wide = link;
        else if (state->live_domains[shop->fleet->tallies[link->tally].scope])
            lot.most_per_node =
                MIN(lot.most_per_node, (int64_t)rule_spread_floor(state, link) + link->most);
    }
    if (wide) {
        split_by_domain(shop, lot, wide, lots);
    } else {
        g_array_ref(kind);
        APPEND(lots, lot);
    }
}

static void list_conflicts(const Shop *shop, Lots lots, GHashTable *conflicts)
{
    g_autoptr(GHashTable) lots_of = ids_table_new();
    for (Id k = 0; k < (Id)lots.count; k++)
        APPEND(ids_for(lots_of, lots.items[k].class), k);
    for (Id k = 0; k < (Id)lots.count; k++)
        FOR_EACH (link, shop->fleet->classes[lots.items[k].class].links)
            if (link->family == LINKS_LIMITS)
                FOR_EACH (class, shop->fleet->tallies[link->tally].classes)
                    FOR_EACH (other, ids_of(lots_of, *class))
                        if (*other != k)
                            APPEND(ids_for(conflicts, k), *other);
}

/* What a new node of an offer has left after its daemons, and would take of each lot. */
static void measure_offer(Shop *shop, Id o, Lots lots, Ids resources, Packing *packing)
{
    Mover *mover = shop->mover;
    Standing before = mover_standing(mover);
    Id n = shop_buy(shop, o);
    for (size_t d = 0; n != NO_ID && d < resources.count; d++)
        packing->room[(size_t)o * resources.count + d] =
            MAX(state_free_on(mover->state, n)[resources.items[d]], 0);
    for (size_t k = 0; n != NO_ID && k < lots.count; k++) {
        const Lot *lot = &lots.items[k];
        if (fleet_verdict(shop->fleet, kind_example(shop->fleet, lot->workloads)->reach, n) ||
            (lot->key && labels_find(shop->fleet->nodes[n].labels, lot->key) != lot->domain))
            continue;
        packing->cap[(size_t)o * lots.count + k] =
            MIN(rule_room(mover->state, lot->class, n, LINKS_LIMITS | LINKS_GATES).copies,
                lot->most_per_node);
    }
    mover_return(mover, before);
}

static double solve(Shop *shop, Lots lots, int64_t work, Pool *pool, GArray *bins)
{
    g_autoptr(GArray) resources = ARRAY_OF(Id);
    for (Id r = 0; r < shop->fleet->resource_count; r++) {
        bool needed = false;
        FOR_EACH (lot, lots)
            needed |= amounts_find(fleet_request(shop->fleet, lot->class)->amounts, r) > 0;
        if (needed)
            APPEND(resources, r);
    }
    size_t offers = (size_t)market_size(shop->market), dimensions = resources->len;
    g_autoptr(GArray) wares = g_array_copy(shop->market->wares);
    g_autoptr(GHashTable) conflicts = ids_table_new();
    g_autofree int64_t *demand = g_new(int64_t, lots.count),
                       *need = g_new(int64_t, lots.count * dimensions);
    g_autofree int64_t *room = g_new0(int64_t, offers * dimensions),
                       *cap = g_new0(int64_t, offers * lots.count);
    Packing packing = {(Id)lots.count, (Id)dimensions, VIEW(Wares, wares), demand, need, room, cap,
                       conflicts};
    for (size_t k = 0; k < lots.count; k++) {
        demand[k] = lots.items[k].workloads->len;
        for (size_t d = 0; d < dimensions; d++)
            need[k * dimensions + d] =
                amounts_find(fleet_request(shop->fleet, lots.items[k].class)->amounts,
                             g_array_index(resources, Id, d));
    }
    for (Id o = 0; o < (Id)offers; o++) {
        Ware *ware = &g_array_index(wares, Ware, o);
        ware->most = shop_available(shop, o);
        ware->family = shop->cap[o] < MOST_NODES ? o : ware->family;
        measure_offer(shop, o, lots, VIEW(Ids, resources), &packing);
    }
    /* No price covers what no offer takes. */
    for (size_t k = 0; k < lots.count; k++) {
        bool taken = false;
        for (size_t o = 0; o < offers; o++)
            taken |= cap[o * lots.count + k] > 0;
        demand[k] *= taken;
    }
    list_conflicts(shop, lots, conflicts);
    return packing_solve(&packing, &shop->mover->random, work, pool, bins);
}

/* Copies that spread over nodes go first, and by the rule's own order: the packing may have left a
 * new node with none, which would stop all the others. */
static void fill(Shop *shop, Lots lots, Patterns bins)
{
    g_autofree int64_t *counts = g_new0(int64_t, market_size(shop->market));
    FOR_EACH (bin, bins)
        counts[bin->ware]++;
    shop_stock(shop, counts);
    g_autoptr(GArray) waiting = ARRAY_OF(Move);
    g_autoptr(GArray) spreading = ARRAY_OF(Id);
    g_autofree guint *used = g_new0(guint, lots.count);
    FOR_EACH (bin, bins) {
        Id node = shop_buy(shop, (Id)bin->ware);
        FOR_EACH (part, bin->parts) {
            const Lot *lot = &lots.items[part->kind];
            bool spreads = false;
            FOR_EACH (link, shop->fleet->classes[lot->class].links)
                spreads |= link->family == LINKS_OWN_SPREADS && scope_of(shop, link)->per_node;
            for (int64_t i = 0; node != NO_ID && i < part->count; i++) {
                Id w = g_array_index(lot->workloads, Id, used[part->kind]++);
                if (spreads)
                    APPEND(spreading, w);
                else
                    APPEND(waiting, (Move){w, NO_ID, node});
            }
        }
    }
    place_directly(shop->mover, spreading);
    mover_move_when_legal(shop->mover, waiting);
}

double shop_by_patterns(Shop *shop, GArray *homeless, int64_t work)
{
    g_autoptr(GArray) defiant = ARRAY_OF(Id);
    FOR_EACH (w, VIEW(Ids, homeless))
        if (defies_packing(shop, &shop->fleet->classes[shop->fleet->workloads[*w].class]))
            APPEND(defiant, *w);
    bool is_plain = !defiant->len;
    if (!is_plain) {
        shop_greedily(shop, defiant, false, NULL);
        place_directly(shop->mover, homeless);
    }

    shop_stock(shop, NULL);
    g_autoptr(GPtrArray) kinds = kinds_of(shop->fleet, VIEW(Ids, homeless));
    g_autoptr(GArray) lots = ARRAY_OF(Lot);
    g_array_set_clear_func(lots, lot_clear);
    for (guint k = 0; k < kinds->len; k++) {
        const Class *class =
            &shop->fleet->classes[kind_example(shop->fleet, kinds->pdata[k])->class];
        FOR_EACH (link, class->links)
            is_plain &= link->family == LINKS_LIMITS && scope_of(shop, link)->per_node;
        if (!defies_packing(shop, class))
            add_lots(shop, kinds->pdata[k], lots);
    }
    if (!lots->len)
        return 0;

    g_autoptr(Pool) pool = pool_new();
    g_autoptr(GArray) bins = ARRAY_OF(Pattern);
    double bound = solve(shop, VIEW(Lots, lots), work, pool, bins);
    fill(shop, VIEW(Lots, lots), VIEW(Patterns, bins));
    place_forget_placed(shop->mover, homeless);
    /* Domains and caps that were chosen here are no part of the true problem. */
    return is_plain ? bound : 0;
}
