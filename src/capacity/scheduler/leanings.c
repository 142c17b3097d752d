#include "capacity/scheduler/leanings.h"

enum {
    REQUIRED_AFFINITY_WEIGHT = 1, /* of a running workload's term, to a newcomer that it picks */
};

static const Spread DEFAULT_SPREADS[] = {
    {{HOSTNAME_KEY}, .max_skew = 3, .honors_affinity = true},
    {{"topology.kubernetes.io/zone"}, .max_skew = 5, .honors_affinity = true},
};

/* Workloads that no soft rule tells apart. */
typedef struct {
    const Preferences *preferences;
    const char *space;
    Labels space_labels;
    Tolerations tolerations;
    Terms affinity;
} Likeness;

struct LeaningsCache {
    const Fleet *fleet;
    Interner *interner, *likenesses;
    GHashTable *alike;    /* workloads, by the number of their likeness */
    GHashTable *scopes;   /* by key */
    GHashTable *leanings; /* by interned likeness */
};

static Id likeness_of(LeaningsCache *cache, Id w)
{
    const Workload *workload = &cache->fleet->workloads[w];
    const Class *class = &cache->fleet->classes[workload->class];
    Likeness likeness = {workload->preferences, class->space, class->space_labels,
                         class->spec->eligibility.tolerations, class->spec->affinity};
    return intern_number(cache->likenesses, &likeness, sizeof likeness);
}

LeaningsCache *leanings_cache_new(const Fleet *fleet)
{
    LeaningsCache *cache = g_new(LeaningsCache, 1);
    *cache = (LeaningsCache){fleet,
                             interner_new(),
                             interner_new(),
                             ids_table_new(),
                             g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
                             g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    for (Id w = 0; w < fleet->workload_count; w++)
        if (fleet->workloads[w].preferences)
            APPEND(ids_for(cache->alike, likeness_of(cache, w)), w);
    return cache;
}

void leanings_cache_free(LeaningsCache *cache)
{
    interner_free(cache->interner);
    interner_free(cache->likenesses);
    g_hash_table_unref(cache->alike);
    g_hash_table_unref(cache->scopes);
    g_hash_table_unref(cache->leanings);
    g_free(cache);
}

/* Keeps an array with an element for each node, unless they are all zero. */
static const void *keep_by_node(LeaningsCache *cache, const void *values, size_t element_size)
{
    size_t size = element_size * (size_t)cache->fleet->node_count;
    for (size_t i = 0; i < size; i++)
        if (((const char *)values)[i])
            return intern(cache->interner, values, size);
    return NULL;
}

static const Scope *scope_by(LeaningsCache *cache, const char *key)
{
    Scope *scope = g_hash_table_lookup(cache->scopes, key);
    if (scope)
        return scope;
    const Fleet *fleet = cache->fleet;
    g_autoptr(Interner) names = interner_new();
    g_autofree Id *domain_of = NEW_ARRAY(Id, fleet->node_count);
    for (Id n = 0; n < fleet->node_count; n++) {
        const char *name = labels_find(fleet->nodes[n].labels, key);
        domain_of[n] = name ? intern_number(names, &name, sizeof name) : NO_ID;
    }
    scope = g_new(Scope, 1);
    *scope = (Scope){.key = key,
                     .domain_of =
                         intern(cache->interner, domain_of, sizeof(Id) * (size_t)fleet->node_count),
                     .domains = interned_count(names)};
    g_hash_table_insert(cache->scopes, (gpointer)key, scope);
    return scope;
}

static void weigh_nodes(LeaningsCache *cache, const Likeness *own, Leanings *leanings)
{
    const Fleet *fleet = cache->fleet;
    g_autofree int32_t *untolerated = NEW_ARRAY(int32_t, fleet->node_count);
    g_autofree int32_t *preferred = NEW_ARRAY(int32_t, fleet->node_count);
    for (Id n = 0; n < fleet->node_count; n++) {
        const Node *node = &fleet->nodes[n];
        FOR_EACH (taint, node->appeal ? node->appeal->taints : (Taints){0})
            untolerated[n] += !tolerates(own->tolerations, taint);
        FOR_EACH (term, own->preferences->nodes)
            if (selector_matches(term->selector, node->labels, node->name))
                preferred[n] += (int32_t)term->weight;
    }
    leanings->untolerated = keep_by_node(cache, untolerated, sizeof *untolerated);
    leanings->preferred = keep_by_node(cache, preferred, sizeof *preferred);
}

static int64_t bytes_cached(const Node *node, const char *name)
{
    FOR_EACH (image, node->appeal ? node->appeal->images : (CachedImages){0})
        if (image->name == name)
            return image->bytes;
    return 0;
}

/* An image that few nodes have counts for little, or those would get every copy. */
static void weigh_images(LeaningsCache *cache, const Likeness *own, Leanings *leanings)
{
    const Fleet *fleet = cache->fleet;
    g_autofree int64_t *sums = NEW_ARRAY(int64_t, fleet->node_count);
    g_autofree int64_t *bytes = NEW_ARRAY(int64_t, fleet->node_count);
    FOR_EACH (name, own->preferences->images) {
        Id holders = 0;
        for (Id n = 0; n < fleet->node_count; n++) {
            bytes[n] = bytes_cached(&fleet->nodes[n], *name);
            holders += bytes[n] > 0;
        }
        for (Id n = 0; holders && n < fleet->node_count; n++)
            sums[n] += (int64_t)((double)bytes[n] * ((double)holders / fleet->node_count));
    }
    leanings->image_bytes = keep_by_node(cache, sums, sizeof *sums);
}

static bool picks(const Term *term, const Likeness *other)
{
    return term_covers_space(term, other->space, other->space_labels) &&
           selector_matches(*term->selector, other->preferences->labels, NULL);
}

typedef struct {
    const Scope *scope;
    GArray *pulls;
} PullsSoFar;

static void add_pulls(GArray *lists, const Scope *scope, Ids workloads, int64_t weight)
{
    guint i = 0;
    while (i < lists->len && g_array_index(lists, PullsSoFar, i).scope != scope)
        i++;
    if (i == lists->len)
        APPEND(lists, (PullsSoFar){scope, ARRAY_OF(Pull)});
    FOR_EACH (w, workloads)
        APPEND(g_array_index(lists, PullsSoFar, i).pulls, (Pull){*w, (int32_t)weight});
}

/* Its own terms about others count, and so do theirs about it. */
static ScopedPullsList find_pulls(LeaningsCache *cache, const Likeness *own)
{
    g_autoptr(GArray) lists = ARRAY_OF(PullsSoFar);
    for (Id k = 0; k < interned_count(cache->likenesses); k++) {
        const Likeness *other = interned_at(cache->likenesses, k);
        FOR_EACH (wish, own->preferences->pods)
            if (picks(&wish->term, other))
                add_pulls(lists, scope_by(cache, wish->term.key), ids_of(cache->alike, k),
                          wish->weight);
        FOR_EACH (wish, other->preferences->pods)
            if (picks(&wish->term, own))
                add_pulls(lists, scope_by(cache, wish->term.key), ids_of(cache->alike, k),
                          wish->weight);
        FOR_EACH (term, other->affinity)
            if (picks(term, own))
                add_pulls(lists, scope_by(cache, term->key), ids_of(cache->alike, k),
                          REQUIRED_AFFINITY_WEIGHT);
    }
    g_autoptr(GArray) kept = ARRAY_OF(ScopedPulls);
    for (guint i = 0; i < lists->len; i++) {
        const PullsSoFar *list = &g_array_index(lists, PullsSoFar, i);
        APPEND(kept, (ScopedPulls){list->scope, INTERN_LIST(Pulls, cache->interner, list->pulls)});
        g_array_unref(list->pulls);
    }
    return INTERN_LIST(ScopedPullsList, cache->interner, kept);
}

static bool counts_for(const Spread *spread, const Likeness *own, const Likeness *other)
{
    return spread->term.selector ? picks(&spread->term, other)
                                 : other->preferences->family == own->preferences->family &&
                                       other->preferences->space == own->preferences->space;
}

static SoftSpreads find_spreads(LeaningsCache *cache, const Likeness *own)
{
    Spreads rules = own->preferences->spreads_family
                        ? (Spreads){DEFAULT_SPREADS, G_N_ELEMENTS(DEFAULT_SPREADS)}
                        : own->preferences->spreads;
    g_autoptr(GArray) spreads = ARRAY_OF(SoftSpread);
    FOR_EACH (rule, rules) {
        g_autoptr(GArray) counted = ARRAY_OF(Id);
        for (Id k = 0; k < interned_count(cache->likenesses); k++)
            if (counts_for(rule, own, interned_at(cache->likenesses, k)))
                FOR_EACH (w, ids_of(cache->alike, k))
                    if (cache->fleet->workloads[*w].hold != HOLD_TERMINATING)
                        APPEND(counted, *w);
        APPEND(spreads, (SoftSpread){rule, scope_by(cache, rule->term.key),
                                     INTERN_LIST(Ids, cache->interner, counted)});
    }
    return INTERN_LIST(SoftSpreads, cache->interner, spreads);
}

const Leanings *leanings_of(LeaningsCache *cache, Id workload)
{
    const Likeness *own = interned_at(cache->likenesses, likeness_of(cache, workload));
    Leanings *leanings = g_hash_table_lookup(cache->leanings, own);
    if (leanings)
        return leanings;
    leanings = g_new(Leanings, 1);
    *leanings = (Leanings){.pulls = find_pulls(cache, own),
                           .spreads = find_spreads(cache, own),
                           .needs_every_key = !own->preferences->spreads_family};
    weigh_nodes(cache, own, leanings);
    weigh_images(cache, own, leanings);
    g_hash_table_insert(cache->leanings, (gpointer)own, leanings);
    return leanings;
}
