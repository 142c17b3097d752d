#include "import/kube/classes.h"

#include "fleet/quota.h"
#include "import/kube/pods/gangs.h"
#include "import/kube/pods/priority.h"
#include "import/kube/records/doubt.h"
#include "stats/random.h"
#include "text/text.h"

#include <string.h>

enum {
    FEW_SIZES = 8 /* more than rollouts leave behind */
};

typedef struct {
    Template template;
    Labels labels; /* only what some selector reads */
    const Admission *admission;
} ClassKey;

/* What the pods of one class add up to. */
typedef struct {
    const ClassKey *key;
    const Pod *first;   /* by name */
    const char *newest; /* creation time */
    int64_t staying;    /* running and not terminating */
    Class *class;       /* in the draft */
} Gathered;

static Vocabulary *learn_selectors(const Kube *kube)
{
    Vocabulary *vocabulary = vocabulary_new();
    GHashTableIter templates;
    g_hash_table_iter_init(&templates, kube->origins);
    for (gpointer key = NULL; g_hash_table_iter_next(&templates, &key, NULL);) {
        const Spec *spec = ((const Template *)key)->spec;
        FOR_EACH (spread, spec->spreads)
            vocabulary_learn(vocabulary, *spread->term.selector);
        FOR_EACH (term, spec->affinity)
            vocabulary_learn(vocabulary, *term->selector);
        FOR_EACH (term, spec->anti_affinity)
            vocabulary_learn(vocabulary, *term->selector);
    }
    return vocabulary;
}

/* With the top owner, and the priority that a named priority class gives. */
static Template resolve(Kube *kube, Template template)
{
    for (int i = 0; i < LONGEST_OWNER_CHAIN && kube_facts(kube, template.owner)->owner; i++)
        template.owner = *kube_facts(kube, template.owner)->owner;
    return kube_with_priority(kube, template);
}

static Labels namespace_labels(Kube *kube, const char *space)
{
    const Facts *facts = kube_facts(kube, kube_ref(kube, NULL, "Namespace", space));
    g_autoptr(GArray) labels = ARRAY_OF(Label);
    APPEND(labels, (Label){intern_text(kube->interner, NAMESPACE_NAME_KEY), space});
    g_array_append_vals(labels, facts->labels.items, (guint)facts->labels.count);
    return labels_intern(kube->interner, labels);
}

static Class start_class(Kube *kube, const ClassKey *key, const Pod *pod)
{
    const Template *template = &key->template;
    bool expendable = kube_is_placeholder(kube, template);
    Class class = {
        .space = template->owner.space,
        .labels = key->labels,
        .space_labels = namespace_labels(kube, template->owner.space),
        .spec = template->spec,
        .all_labels = pod->labels,
        .priority = template->priority,
        .never_preempts = template->never_preempts,
        .belongs_to_node = pod_awaits_own_node(pod) && !template->is_system,
        .has_own_node = template->has_own_node,
        .is_static = text_equal(template->owner.kind, "StaticPod"),
        .role = template->is_system || template->has_own_node ? ROLE_SYSTEM
                : expendable                                  ? ROLE_PLACEHOLDER
                                                              : ROLE_DEMAND,
        .request_origins = g_hash_table_lookup(kube->origins, pod->template),
    };
    if (key->admission)
        class.admission = *key->admission;
    return class;
}

static void add_to_class(Kube *kube, Gathered *gathered, const Pod *pod)
{
    Class *class = gathered->class;
    class->running += pod->kind == POD_BOUND;
    int64_t waiting = pod->kind == POD_BOUND || class->has_own_node ? 0 : pod->copies;
    class->pending += waiting;
    class->without_pod += pod->is_missing ? waiting : 0;
    class->unadmitted += pod->is_missing || pod->kind == POD_ASKED ? waiting : 0;
    class->returning += pod->is_missing && pod->has_claims ? waiting : 0;
    class->move_cost = MAX(class->move_cost, pod->move_cost);
    class->doubts = doubts_joined(kube->interner, class->doubts, pod->doubts);
    class->any_arch |= pod->prefers_arch;
    class->daemon |= pod->kind == POD_DAEMON;
    gathered->staying += pod->kind == POD_BOUND && pod->hold != HOLD_TERMINATING;
    if (g_strcmp0(pod->created, gathered->newest) > 0)
        gathered->newest = pod->created;
    /* A question about a placeholder still wants an answer. */
    if (pod->kind == POD_ASKED) {
        class->asked = true;
        class->role = class->has_own_node ? ROLE_SYSTEM : ROLE_DEMAND;
    }
}

/* Returns the classes, and leaves each pod's in `class_of`. */
static GArray *gather(Kube *kube, Interner *keys, Id first_id, Id *class_of)
{
    g_autoptr(Vocabulary) vocabulary = learn_selectors(kube);
    GArray *all = ARRAY_OF(Gathered);
    for (guint p = 0; p < kube->pods->len; p++) {
        const Pod *pod = &g_array_index(kube->pods, Pod, p);
        ClassKey key = {resolve(kube, *pod->template),
                        vocabulary_reduce(vocabulary, kube->interner, pod->labels, NULL),
                        pod->admission};
        Id c = class_of[p] = intern_number(keys, &key, sizeof key);
        if (c == (Id)all->len) {
            APPEND(all, (Gathered){interned_at(keys, c), pod, ""});
            APPEND(kube->draft->classes, start_class(kube, &key, pod));
        }
    }
    /* Only now do the draft's classes stay where they are. */
    for (guint c = 0; c < all->len; c++)
        g_array_index(all, Gathered, c).class = draft_class(kube->draft, first_id + (Id)c);
    for (guint p = 0; p < kube->pods->len; p++)
        add_to_class(kube, &g_array_index(all, Gathered, class_of[p]),
                     &g_array_index(kube->pods, Pod, p));
    for (guint c = 0; c < all->len; c++)
        kube_keep_gangs_whole(kube, g_array_index(all, Gathered, c).class);
    return all;
}

static void mark_preemptors(GArray *classes)
{
    Gathered *all = (void *)classes->data;
    int64_t highest_placeholder = INT64_MIN;
    for (guint c = 0; c < classes->len; c++)
        if (all[c].class->role == ROLE_PLACEHOLDER)
            highest_placeholder = MAX(highest_placeholder, all[c].key->template.priority);
    for (guint c = 0; c < classes->len; c++)
        all[c].class->preempts = !all[c].key->template.never_preempts &&
                                 all[c].key->template.priority > highest_placeholder;
}

/* From the class's content alone, so that it is the same in the next dump. */
static const char *with_suffix(Kube *kube, const Gathered *gathered)
{
    const Class *class = gathered->class;
    g_autoptr(GString) content = g_string_new(NULL);
    uint64_t request = 0;
    FOR_EACH (amount, class->spec->request.amounts)
        request += hash_mix(g_str_hash(draft_resources(kube->draft)[amount->resource].name) +
                            hash_mix((uint64_t)amount->amount));
    g_string_printf(content, "%" G_GUINT64_FORMAT " %d %d", request,
                    gathered->key->template.priority, gathered->key->template.never_preempts);
    if (gathered->key->template.pauses)
        g_string_append(content, " pauses");
    spec_describe_rules(class->spec, content);
    admission_describe(kube->draft->fleet, &class->admission, content);
    FOR_EACH (label, class->labels)
        text_join(content, "\n", "%s=%s", label->key, label->value);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, content->str, -1);
    return intern_printf(kube->interner, "%s#%.6s", class->name, hash);
}

static Id newest_of(const Gathered *all, Ids classes)
{
    Id newest = first_of(classes);
    FOR_EACH (c, classes) {
        int order = strcmp(all[*c].newest, all[newest].newest);
        if (all[*c].class->asked != all[newest].class->asked ? all[*c].class->asked : order > 0)
            newest = *c;
    }
    return newest;
}

/* Between the classes of one owner, growth goes to the revision with the newest pod. */
static void set_need(Kube *kube, Gathered *all, Ids siblings)
{
    Gathered *newest = &all[newest_of(all, siblings)];
    int64_t copies = 0;
    FOR_EACH (c, siblings) {
        copies += all[*c].staying + all[*c].class->pending;
        all[*c].class->need = all[*c].class->pending;
        all[*c].class->need_reason = "pending";
    }
    if (newest->class->has_own_node)
        return;
    const Facts *facts = kube_facts(kube, newest->key->template.owner);
    int64_t surge = facts->surge;
    FOR_EACH_MAKER (link, kube, newest->first->template->owner)
        facts = facts->hpa ? facts : kube_facts(kube, link.at);
    int64_t most = facts->hpa_max * MAX(facts->pods_per_replica, 1), growth = most - copies;
    newest->class->autoscaler = facts->hpa;
    newest->class->autoscaler_room = MAX(growth, 0);
    newest->class->autoscaler_most = most;
    if (MAX(growth, surge) > 0) {
        newest->class->need += MAX(growth, surge);
        newest->class->need_reason = growth >= surge ? "hpa" : "surge";
    }
}

/* With no DaemonSet object, its pods say what a new node would get. */
static void mark_daemon(Gathered *all, Ids siblings)
{
    Gathered *commonest = &all[siblings.items[0]];
    FOR_EACH (c, siblings) {
        if (all[*c].class->daemon)
            return;
        commonest = all[*c].staying > commonest->staying ? &all[*c] : commonest;
    }
    commonest->class->daemon = !commonest->class->belongs_to_node &&
                               text_equal(commonest->key->template.owner.kind, "DaemonSet");
}

/* The same number for classes that differ only in their CPU and memory. */
static Id number_without_size(const Gathered *gathered, Interner *scratch, Interner *keys)
{
    const Class *class = gathered->class;
    Spec spec = *class->spec;
    Amounts rest = spec.request.amounts;
    while (rest.count && rest.items->resource <= RESOURCE_MEMORY)
        rest = (Amounts){rest.items + 1, rest.count - 1};
    spec.request.amounts = (Amounts){
        intern(scratch, rest.count ? (const void *)rest.items : "", rest.count * sizeof(Amount)),
        rest.count};
    Template template = gathered->key->template;
    template.spec = INTERN_VALUE(scratch, spec);
    const void *key[] = {INTERN_VALUE(scratch, template), class->labels.items, class->doubts.items,
                         class->asked ? class : NULL};
    return intern_number(keys, key, sizeof key);
}

/* Under a vertical autoscaler each pod may have its own size. New ones take the newest pod's. */
static void mark_successors(Gathered *all, Ids siblings, Id first_id)
{
    g_autoptr(Interner) scratch = interner_new();
    g_autoptr(Interner) keys = interner_new();
    g_autoptr(GHashTable) alike = ids_table_new();
    FOR_EACH (c, siblings)
        APPEND(ids_for(alike, number_without_size(&all[*c], scratch, keys)), *c);
    for (Id k = 0; k < interned_count(keys); k++) {
        Ids sizes = ids_of(alike, k);
        Id newest = newest_of(all, sizes);
        FOR_EACH (c, sizes)
            if (sizes.count > FEW_SIZES && *c != newest && !all[*c].class->need)
                all[*c].class->successor = 1 + first_id + newest;
    }
}

static void name_classes(Kube *kube, GArray *classes, Id first_id)
{
    Gathered *all = (void *)classes->data;
    g_autoptr(GHashTable) by_name = ids_table_new();
    for (Id c = 0; c < (Id)classes->len; c++) {
        Ref owner = all[c].key->template.owner;
        owner.name = owner.name ? owner.name : all[c].first->name;
        all[c].class->name = kube_name(kube, owner);
        if (all[c].class->belongs_to_node)
            all[c].class->name =
                intern_printf(kube->interner, "%s@%s", all[c].class->name, all[c].first->node);
        APPEND(ids_under(by_name, all[c].class->name), c);
    }
    for (Id c = 0; c < (Id)classes->len; c++) {
        const GArray *siblings = ids_under(by_name, all[c].class->name);
        if (g_array_index(siblings, Id, 0) == c) {
            set_need(kube, all, VIEW(Ids, siblings));
            mark_daemon(all, VIEW(Ids, siblings));
            if (siblings->len > FEW_SIZES)
                mark_successors(all, VIEW(Ids, siblings), first_id);
        }
        if (siblings->len > 1)
            all[c].class->name = with_suffix(kube, &all[c]);
    }
}

static void warn_of_classes(Kube *kube, const GArray *classes)
{
    Warnings *warnings = kube->draft->fleet->warnings;
    const Gathered *all = (const void *)classes->data;
    for (guint c = 0; c < classes->len; c++) {
        const Class *class = all[c].class;
        if (class->has_own_node)
            warn(warnings, class->name,
                 "pods that each get a node of their own, as on Fargate, are never short and are "
                 "not ranked by fit");
        if (class->role == ROLE_SYSTEM && class->pending)
            warn(warnings, class->name,
                 "DaemonSets have pending pods for nodes that are not in the input");
    }
    if (kube->saw_nodes && !kube->saw_pods)
        warn(warnings, NULL, "the Kubernetes input has no pods, so its nodes count as empty");
}

Id *kube_add_classes(Kube *kube)
{
    g_autoptr(Interner) keys = interner_new();
    Id *class_of = g_new0(Id, kube->pods->len);
    Id first_id = (Id)kube->draft->classes->len;
    g_autoptr(GArray) classes = gather(kube, keys, first_id, class_of);
    mark_preemptors(classes);
    name_classes(kube, classes, first_id);
    warn_of_classes(kube, classes);
    return class_of;
}
