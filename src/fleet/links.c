/* Compiles every rule that ties workloads together (host ports, per-node limits, affinity in both
 * directions, spread) into one form: a condition on a count of some classes in a node's domain. */
#include "fleet/draft.h"

#include "fleet/label_index.h"

/* Which nodes a scope counts. */
typedef struct {
    const char *key;
    Spreads needs_keys_of;
    int32_t reach;
    int32_t refusals; /* verdicts of that reach that leave a node out */
} ScopeKey;

typedef struct {
    Fleet *fleet;
    Pool *scope_keys, *tallies;
    GArray *scopes;
    LabelIndex *by_label;
    GArray *all_classes, *classes_with_ports;
    GArray **links; /* for each class */
} Indexer;

static const char *domain_name(const Node *node, const char *key)
{
    return labels_read(node->labels, node->name, key);
}

static bool counts_node(const Fleet *fleet, const ScopeKey *key, Id n)
{
    FOR_EACH (spread, key->needs_keys_of)
        if (!domain_name(&fleet->nodes[n], spread->term.key))
            return false;
    return !key->refusals || !(fleet_verdict(fleet, key->reach, n) & (unsigned)key->refusals);
}

static Scope build_scope(const Fleet *fleet, const ScopeKey *key)
{
    g_autoptr(Pool) names = pool_new();
    g_autofree Id *domain_of = g_new(Id, fleet->node_count);
    Id counted = 0;
    for (Id n = 0; n < fleet->node_count; n++) {
        const char *name = domain_name(&fleet->nodes[n], key->key);
        bool counts = name && counts_node(fleet, key, n);
        domain_of[n] = counts ? pool_number(names, &name, sizeof name) : NO_ID;
        counted += counts;
    }
    return (Scope){key->key,
                   pool_intern(fleet->pool, domain_of, sizeof(Id) * (size_t)fleet->node_count),
                   pool_count(names), pool_count(names) == counted, key->refusals & VERDICT_TAINT};
}

static Id scope_for(Indexer *indexer, ScopeKey key)
{
    Id scope = pool_number(indexer->scope_keys, &key, sizeof key);
    if (scope == (Id)indexer->scopes->len)
        APPEND(indexer->scopes, build_scope(indexer->fleet, &key));
    return scope;
}

static Id plain_scope(Indexer *indexer, const char *key)
{
    return scope_for(indexer, (ScopeKey){.key = pool_text(indexer->fleet->pool, key)});
}

static Id spread_scope(Indexer *indexer, const Class *class, const Spread *spread)
{
    /* Only the keys are kept, so that classes that differ in nothing else share the scope. */
    g_autoptr(GArray) keys = ARRAY_OF(Spread);
    FOR_EACH (other, class->spec->spreads)
        APPEND(keys, (Spread){.term.key = other->term.key});
    int32_t refusals = (spread->honors_affinity ? VERDICT_AFFINITY : 0) |
                       (spread->honors_taints ? VERDICT_TAINT : 0);
    return scope_for(indexer,
                     (ScopeKey){spread->term.key, POOL_LIST(Spreads, indexer->fleet->pool, keys),
                                refusals ? class->reach : 0, refusals});
}

static bool term_picks(const Term *term, const Class *class)
{
    bool in_space =
        term->space_selector && selector_matches(*term->space_selector, class->space_labels, NULL);
    FOR_EACH (space, term->spaces)
        in_space |= *space == class->space;
    return in_space && selector_matches(*term->selector, class->labels, NULL);
}

static void add_picked(const Fleet *fleet, const Term *term, const GArray *among, GArray *picked)
{
    for (guint i = 0; i < among->len; i++)
        if (term_picks(term, &fleet->classes[g_array_index(among, Id, i)]))
            APPEND(picked, g_array_index(among, Id, i));
}

static GArray *classes_picked_by(const Indexer *indexer, const Term *term, Id owner)
{
    GArray *picked = ARRAY_OF(Id);
    if (!term->selector)
        APPEND(picked, owner);
    else if (term->space_selector)
        add_picked(indexer->fleet, term, indexer->all_classes, picked);
    else
        FOR_EACH (space, term->spaces)
            label_index_find(indexer->by_label, *space, *term->selector, picked);
    array_make_set(picked, compare_ids);
    return picked;
}

static LinkFamily family_of(const Link *link, const Scope *scope)
{
    if (link->kind == STOP_SPREAD || link->kind == STOP_AFFINITY)
        return link->kind == STOP_SPREAD && link->own ? LINKS_OWN_SPREADS : LINKS_GATES;
    return link->own && !scope->per_node ? LINKS_SHARED_LIMITS : LINKS_LIMITS;
}

static void add_link(Indexer *indexer, Id reader, Link link, Id scope, Ids counted)
{
    const Fleet *fleet = indexer->fleet;
    g_autoptr(GArray) classes = ARRAY_OF(Id);
    FOR_EACH (c, counted) {
        /* A placeholder that the reader can evict is no obstacle, but it is still company. */
        if (!fleet->classes[reader].preempts || link.kind == STOP_AFFINITY ||
            fleet->classes[*c].role != ROLE_PLACEHOLDER)
            APPEND(classes, *c);
        link.own |= *c == reader;
    }
    link.family = family_of(&link, &g_array_index(indexer->scopes, Scope, scope));
    if (!classes->len && link.family == LINKS_LIMITS)
        return;
    Tally tally = {POOL_LIST(Ids, fleet->pool, classes), scope, link.kind == STOP_SPREAD};
    link.tally = pool_number(indexer->tallies, &tally, sizeof tally);

    /* A term that picks its own class gives the same link from both sides. */
    FOR_EACH (old, VIEW(Links, indexer->links[reader]))
        if (old->tally == link.tally && old->kind == STOP_ANTI_AFFINITY && link.kind == old->kind)
            return;
    APPEND(indexer->links[reader], link);
}

static void link_node_limits(Indexer *indexer, Id c)
{
    const Fleet *fleet = indexer->fleet;
    const Spec *spec = fleet->classes[c].spec;
    if (spec->max_per_node)
        add_link(indexer, c, (Link){STOP_MAX_PER_NODE, .most = (int32_t)spec->max_per_node},
                 plain_scope(indexer, NODE_NAME_KEY), (Ids){&c, 1});
    if (!spec->ports.count)
        return;
    g_autoptr(GArray) rivals = ARRAY_OF(Id);
    FOR_EACH (other, VIEW(Ids, indexer->classes_with_ports))
        if (ports_clash(spec->ports, fleet->classes[*other].spec->ports))
            APPEND(rivals, *other);
    add_link(indexer, c, (Link){STOP_HOST_PORT, .most = 1}, plain_scope(indexer, NODE_NAME_KEY),
             VIEW(Ids, rivals));
}

static void link_spreads(Indexer *indexer, Id c)
{
    const Class *class = &indexer->fleet->classes[c];
    FOR_EACH (spread, class->spec->spreads) {
        g_autoptr(GArray) counted = classes_picked_by(indexer, &spread->term, c);
        add_link(indexer, c,
                 (Link){STOP_SPREAD, .most = spread->max_skew, .min_domains = spread->min_domains},
                 spread_scope(indexer, class, spread), VIEW(Ids, counted));
    }
}

/* A workload counts for affinity only if every term picks it. */
static void link_affinity(Indexer *indexer, Id c)
{
    Terms terms = indexer->fleet->classes[c].spec->affinity;
    if (!terms.count)
        return;
    g_autoptr(GArray) partners = classes_picked_by(indexer, &terms.items[0], c);
    for (size_t i = 1; i < terms.count; i++) {
        g_autoptr(GArray) candidates = g_steal_pointer(&partners);
        add_picked(indexer->fleet, &terms.items[i], candidates, partners = ARRAY_OF(Id));
    }
    FOR_EACH (term, terms)
        add_link(indexer, c, (Link){.kind = STOP_AFFINITY}, plain_scope(indexer, term->key),
                 VIEW(Ids, partners));
}

/* Those who hold a term avoid those whom it picks, and the reverse. */
static void link_anti_affinity(Indexer *indexer)
{
    const Fleet *fleet = indexer->fleet;
    g_autoptr(Pool) terms = pool_new();
    g_autoptr(GPtrArray) holders = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (Id c = 0; c < fleet->class_count; c++) {
        FOR_EACH (term, fleet->classes[c].spec->anti_affinity) {
            Id t = pool_number(terms, term, sizeof *term);
            if (t == (Id)holders->len)
                g_ptr_array_add(holders, ARRAY_OF(Id));
            APPEND(holders->pdata[t], c);
        }
    }
    for (Id t = 0; t < pool_count(terms); t++) {
        const Term *term = pool_at(terms, t);
        GArray *holding = holders->pdata[t];
        array_make_set(holding, compare_ids);
        g_autoptr(GArray) picked = classes_picked_by(indexer, term, NO_ID);
        Id scope = plain_scope(indexer, term->key);
        Link link = {STOP_ANTI_AFFINITY, .most = 1};
        FOR_EACH (c, VIEW(Ids, holding))
            add_link(indexer, *c, link, scope, VIEW(Ids, picked));
        FOR_EACH (c, VIEW(Ids, picked))
            add_link(indexer, *c, link, scope, VIEW(Ids, holding));
    }
}

static void list_classes(Indexer *indexer)
{
    for (Id c = 0; c < indexer->fleet->class_count; c++) {
        const Class *class = &indexer->fleet->classes[c];
        label_index_add(indexer->by_label, class->space, class->labels);
        APPEND(indexer->all_classes, c);
        if (class->spec->ports.count)
            APPEND(indexer->classes_with_ports, c);
        indexer->links[c] = ARRAY_OF(Link);
    }
}

static void store(Indexer *indexer)
{
    Fleet *fleet = indexer->fleet;
    fleet->scope_count = (Id)indexer->scopes->len;
    fleet->scopes = g_array_steal(indexer->scopes, NULL);
    fleet->tally_count = pool_count(indexer->tallies);
    fleet->tallies = g_new(Tally, fleet->tally_count);

    g_autoptr(GPtrArray) counted_in = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (Id c = 0; c < fleet->class_count; c++)
        g_ptr_array_add(counted_in, ARRAY_OF(Id));
    for (Id t = 0; t < fleet->tally_count; t++) {
        fleet->tallies[t] = *(const Tally *)pool_at(indexer->tallies, t);
        FOR_EACH (c, fleet->tallies[t].classes)
            APPEND(counted_in->pdata[*c], t);
    }
    for (Id c = 0; c < fleet->class_count; c++) {
        g_autoptr(GArray) links = indexer->links[c];
        fleet->classes[c].links = POOL_LIST(Links, fleet->pool, links);
        fleet->classes[c].tallies = POOL_LIST(Ids, fleet->pool, (GArray *)counted_in->pdata[c]);
    }
}

void fleet_index_links(Fleet *fleet)
{
    g_autoptr(Pool) scope_keys = pool_new();
    g_autoptr(Pool) tallies = pool_new();
    g_autoptr(GArray) scopes = ARRAY_OF(Scope);
    g_autoptr(GArray) all_classes = ARRAY_OF(Id);
    g_autoptr(GArray) classes_with_ports = ARRAY_OF(Id);
    g_autoptr(LabelIndex) by_label = label_index_new();
    g_autofree GArray **links = g_new(GArray *, fleet->class_count);
    Indexer indexer = {fleet,       scope_keys,         tallies, scopes, by_label,
                       all_classes, classes_with_ports, links};

    list_classes(&indexer);
    link_anti_affinity(&indexer);
    for (Id c = 0; c < fleet->class_count; c++) {
        link_node_limits(&indexer, c);
        link_spreads(&indexer, c);
        link_affinity(&indexer, c);
    }
    store(&indexer);
}
