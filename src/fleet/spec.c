#include "fleet/spec.h"

#include "text/text.h"

#include <inttypes.h>

static int compare_resources(gconstpointer a, gconstpointer b)
{
    return ORDER(((const Amount *)a)->resource, ((const Amount *)b)->resource);
}

Amounts amounts_intern(Interner *interner, GArray *amounts)
{
    for (guint i = amounts->len; i-- > 0;)
        if (!g_array_index(amounts, Amount, i).amount)
            g_array_remove_index_fast(amounts, i);
    g_array_sort(amounts, compare_resources);
    return INTERN_LIST(Amounts, interner, amounts);
}

Amounts amounts_plus(Interner *interner, Amounts amounts, Amount more)
{
    g_autoptr(GArray) all = ARRAY_OF(Amount);
    FOR_EACH (amount, amounts)
        if (amount->resource != more.resource)
            APPEND(all, *amount);
    more.amount += amounts_find(amounts, (Id)more.resource);
    return amounts_intern(interner, APPEND(all, more));
}

static int compare_taints(gconstpointer left, gconstpointer right)
{
    const Taint *a = left, *b = right;
    int order = g_strcmp0(a->key, b->key);
    order = order ? order : g_strcmp0(a->value, b->value);
    return order ? order : g_strcmp0(a->effect, b->effect);
}

Taints taints_intern(Interner *interner, GArray *taints)
{
    array_make_set(taints, compare_taints);
    return INTERN_LIST(Taints, interner, taints);
}

Taints taints_shared(Interner *interner, Taints a, Taints b)
{
    g_autoptr(GArray) shared = ARRAY_OF(Taint);
    FOR_EACH (taint, a)
        if (b.count && bsearch(taint, b.items, b.count, sizeof *taint, compare_taints))
            APPEND(shared, *taint);
    return taints_intern(interner, shared);
}

NodeAffinity affinity_of(Interner *interner, Selector selector)
{
    return (NodeAffinity){INTERN_VALUE(interner, selector), 1};
}

static bool any_or_equal(const char *pattern, const char *text)
{
    return !pattern || text_equal(pattern, text);
}

Eligibility eligibility_with(Interner *interner, Eligibility eligibility, NodeAffinity affinity)
{
    NodeAffinities others = eligibility.affinities;
    g_autoptr(GArray) all =
        g_array_append_vals(ARRAY_OF(NodeAffinity), others.items, (guint)others.count);
    APPEND(all, affinity);
    eligibility.affinities = INTERN_LIST(NodeAffinities, interner, all);
    return eligibility;
}

bool tolerates(Tolerations tolerations, const Taint *taint)
{
    FOR_EACH (toleration, tolerations)
        if (any_or_equal(toleration->key, taint->key) &&
            any_or_equal(toleration->value, taint->value) &&
            any_or_equal(toleration->effect, taint->effect))
            return true;
    return false;
}

bool affinity_matches(NodeAffinity affinity, Labels labels, const char *name)
{
    FOR_EACH (selector, affinity)
        if (selector_matches(*selector, labels, name))
            return true;
    return false;
}

void affinities_teach(NodeAffinities affinities, Vocabulary *vocabulary)
{
    FOR_EACH (affinity, affinities)
        FOR_EACH (selector, *affinity)
            vocabulary_learn(vocabulary, *selector);
}

bool term_covers_space(const Term *term, const char *space, Labels space_labels)
{
    FOR_EACH (named, term->spaces)
        if (*named == space)
            return true;
    return term->space_selector && selector_matches(*term->space_selector, space_labels, NULL);
}

bool ports_clash(Ports a, Ports b)
{
    FOR_EACH (p, a)
        FOR_EACH (q, b)
            if (p->number == q->number && p->protocol == q->protocol &&
                (!p->address || !q->address || p->address == q->address))
                return true;
    return false;
}

void taint_describe(const Taint *taint, GString *out)
{
    g_string_append(out, taint->key ? taint->key : "*");
    if (taint->value && *taint->value)
        g_string_append_printf(out, "=%s", taint->value);
    if (taint->effect)
        g_string_append_printf(out, ":%s", taint->effect);
}

void affinity_describe(NodeAffinity affinity, GString *out)
{
    if (!affinity.count)
        g_string_append(out, "an empty affinity term");
    FOR_EACH (selector, affinity) {
        g_string_append(out, selector == affinity.items ? "" : " or ");
        selector_describe(*selector, out);
    }
}

void pin_describe(NodeAffinity pin, GString *out)
{
    enum {
        MOST_NAMED = 6
    };
    size_t places = 0;
    FOR_EACH (selector, pin)
        FOR_EACH (requirement, *selector)
            places += requirement->values.count;
    if (!pin.count)
        g_string_append(out, "a volume that no node can reach");
    else if (places > MOST_NAMED)
        g_string_append(out, "a volume that only some nodes can reach");
    else
        affinity_describe(pin, g_string_append(out, "a volume at "));
}

static void describe_volumes(const Spec *spec, GString *out)
{
    static const char *const LIMITS[] = {[ACCESS_MANY_NODES] = "",
                                         [ACCESS_ONE_NODE] = ", on one node",
                                         [ACCESS_ONE_POD] = ", one pod at a time"};
    FOR_EACH (pin, spec->eligibility.pins) {
        text_join(out, "\n", "needs ");
        pin_describe(*pin, out);
    }
    FOR_EACH (volume, spec->volumes)
        text_join(out, "\n", "shares the volume %s%s", volume->name, LIMITS[volume->access]);
}

static void describe_term(const Term *term, GString *out)
{
    if (term->selector && term->selector->count)
        selector_describe(*term->selector, out);
    else
        g_string_append(out, term->selector ? "any workload" : "its own copies");
    FOR_EACH (space, term->spaces)
        g_string_append_printf(out, "%s%s", space == term->spaces.items ? " in " : ",", *space);
    if (term->space_selector) {
        g_string_append(out, term->space_selector->count ? " in namespaces " : " anywhere");
        selector_describe(*term->space_selector, out);
    }
    g_string_append_printf(out, " by %s",
                           text_equal(term->key, NODE_NAME_KEY) ? "node" : term->key);
}

static void describe_spread(const Spread *spread, GString *out)
{
    text_join(out, "\n", "spreads ");
    describe_term(&spread->term, out);
    g_string_append_printf(out, ", skew %d", spread->max_skew);
    if (spread->min_domains > 1)
        g_string_append_printf(out, ", at least %d domains", spread->min_domains);
    if (!spread->honors_affinity)
        g_string_append(out, ", counting nodes outside its affinity");
    if (spread->honors_taints)
        g_string_append(out, ", not counting tainted nodes");
}

void spec_describe_rules(const Spec *spec, GString *out)
{
    if (spec->gang.size)
        text_join(out, "\n", "gangs of %d%s%s%s", spec->gang.size,
                  spec->gang.apart ? ", each on its own node" : "",
                  spec->gang.within ? ", within one " : "",
                  spec->gang.within ? spec->gang.within : "");
    if (spec->gang.prefers)
        g_string_append_printf(out, ", preferring one %s", spec->gang.prefers);
    if (spec->request.takes & TAKES_WHOLE_RESOURCES)
        text_join(out, "\n", "takes all of a node's devices that it selects");
    if (spec->request.takes & (TAKES_EVERY_CPU | TAKES_ALL_MEMORY))
        text_join(out, "\n", "takes all of a node's %s",
                  spec->request.takes & TAKES_EVERY_CPU ? "CPUs" : "memory");
    FOR_EACH (affinity, spec->eligibility.affinities) {
        text_join(out, "\n", "needs nodes with ");
        affinity_describe(*affinity, out);
    }
    describe_volumes(spec, out);
    FOR_EACH (toleration, spec->eligibility.tolerations) {
        text_join(out, "\n", "tolerates ");
        taint_describe(toleration, out);
    }
    FOR_EACH (port, spec->ports)
        text_join(out, "\n", "holds host port %s:%" PRId64 "/%s",
                  port->address ? port->address : "0.0.0.0", port->number, port->protocol);
    FOR_EACH (spread, spec->spreads)
        describe_spread(spread, out);
    FOR_EACH (term, spec->affinity) {
        text_join(out, "\n", "must be with ");
        describe_term(term, out);
    }
    FOR_EACH (term, spec->anti_affinity) {
        text_join(out, "\n", "must be apart from ");
        describe_term(term, out);
    }
    if (spec->max_per_node)
        text_join(out, "\n", "at most %" PRId64 " per node", spec->max_per_node);
}
