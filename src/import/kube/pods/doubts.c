#include "import/kube/pods/doubts.h"

#include "fleet/rule.h"
#include "import/kube/pods/priority.h"
#include "import/kube/records/doubt.h"
#include "text/text.h"

void kube_doubt_spec(Kube *kube, Value object, Pod *pod)
{
    Value spec = AT(object, "spec");
    const char *scheduler = value_text(AT(spec, "schedulerName"), "");
    if (*scheduler && !text_in(scheduler, "default-scheduler fargate-scheduler"))
        kube_doubt(kube, pod, "other_scheduler",
                   "pods of the scheduler %s are counted by kube-scheduler's rules, but that "
                   "scheduler may have other rules",
                   scheduler);
    if (pod->kind == POD_BOUND)
        return;
    FOR_EACH_VALUE (gate, value_elements(AT(spec, "schedulingGates")))
        kube_doubt(kube, pod, "scheduling_gate",
                   "pods behind the scheduling gate %s wait until the gate is removed, even if "
                   "there is room",
                   value_text(AT(gate.value, "name"), "unnamed"));
    if (pod->kind == POD_ASKED && *value_text(AT(spec, "nodeName"), ""))
        kube_doubt(kube, pod, "node_name",
                   "the nodeName of a pod that is asked about is ignored, so that its copies may "
                   "go anywhere; write it as a nodeSelector");
    const char *node = value_text(AT(object, "status", "nominatedNodeName"), "");
    if (!*node || pod_is_from_template(pod))
        return;
    APPEND(kube->nominations, (Nomination){intern_text(kube->interner, node), pod->template});
    kube_doubt(kube, pod, "nominated_node",
               "a pod that is preempting others counts as pending, though it has been promised a "
               "node; ask again once the pod runs");
}

/* The nodes' taints whose key is the name of a resource, each once. */
static GArray *list_resource_taints(const Draft *draft)
{
    GArray *taints = ARRAY_OF(Taint);
    FOR_EACH (node, VIEW(Nodes, draft->nodes))
        FOR_EACH (taint, node->taints)
            FOR_EACH (amount, node->allocatable)
                if (text_equal(taint->key, draft_resources(draft)[amount->resource].name))
                    APPEND(taints, *taint);
    taints_intern(draft->interner, taints);
    return taints;
}

/* The admission plugin ExtendedResourceToleration is off by default, and on at the large clouds. */
static void doubt_tolerations(Kube *kube, Pod *pod, Taints taints)
{
    const Spec *spec = pod->template->spec;
    FOR_EACH (taint, taints)
        FOR_EACH (amount, spec->request.amounts)
            if (text_equal(taint->key, draft_resources(kube->draft)[amount->resource].name) &&
                !tolerates(spec->eligibility.tolerations, taint))
                kube_doubt(kube, pod, "resource_toleration",
                           "a template asks for %s and does not tolerate that taint; GKE and EKS "
                           "add the toleration by themselves, so for those services, write the "
                           "toleration into the manifest",
                           taint->key);
}

void kube_doubt_pods(Kube *kube)
{
    g_autoptr(GArray) taints = list_resource_taints(kube->draft);
    for (guint p = 0; p < kube->pods->len; p++) {
        Pod *pod = &g_array_index(kube->pods, Pod, p);
        if (kube_lacks_priority(kube, pod->template))
            kube_doubt(kube, pod, "priority_class_missing",
                       "the priority class %s is not in the input, so its priority counts as 0; if "
                       "the cluster lacks it too, no pod that names it is admitted",
                       pod->template->priority_class);
        if (pod_is_from_template(pod))
            doubt_tolerations(kube, pod, VIEW(Taints, taints));
    }
}

static bool reads_namespace_labels(const Term *term)
{
    if (term->space_selector)
        FOR_EACH (requirement, *term->space_selector)
            if (!text_equal(requirement->key, NAMESPACE_NAME_KEY))
                return true;
    return false;
}

/* Anti-affinity holds both ways, and so bears on those that it might pick too. */
static void doubt_terms(Kube *kube, Class *class, Terms terms, bool is_mutual, Ids unlabelled)
{
    static const Doubt DOUBT = {"namespace_labels_missing",
                                "a namespaceSelector reads labels of namespaces that are not in "
                                "the input; add namespaces to the dump"};
    FOR_EACH (term, terms) {
        if (!reads_namespace_labels(term))
            continue;
        FOR_EACH (c, unlabelled) {
            Class *other = draft_class(kube->draft, *c);
            if (!selector_matches(*term->selector, other->labels, NULL))
                continue;
            kube_doubt_class(kube, class, DOUBT);
            if (is_mutual)
                kube_doubt_class(kube, other, DOUBT);
        }
    }
}

static void doubt_namespace_selectors(Kube *kube, Id first)
{
    const Draft *draft = kube->draft;
    g_autoptr(GArray) unlabelled = ARRAY_OF(Id);
    for (Id c = first; c < (Id)draft->classes->len; c++)
        if (!*kube_listed_group(kube,
                                kube_ref(kube, NULL, "Namespace", draft_class(draft, c)->space)))
            APPEND(unlabelled, c);
    for (Id c = first; c < (Id)draft->classes->len; c++) {
        Class *class = draft_class(draft, c);
        doubt_terms(kube, class, class->spec->affinity, false, VIEW(Ids, unlabelled));
        doubt_terms(kube, class, class->spec->anti_affinity, true, VIEW(Ids, unlabelled));
    }
}

/* By resource, what a node would have left with `running` on it. Placeholders give way. */
static int64_t *free_on(const Draft *draft, const Node *node, Ids running)
{
    int64_t *free = NEW_ARRAY(int64_t, draft->resources->len);
    FOR_EACH (amount, node->allocatable)
        free[amount->resource] = amount->amount;
    FOR_EACH (w, running) {
        const Class *class =
            draft_class(draft, g_array_index(draft->workloads, Workload, *w).class);
        FOR_EACH (amount, class->spec->request.amounts)
            if (class->role != ROLE_PLACEHOLDER && free[amount->resource] > 0)
                free[amount->resource] -= amount->amount;
    }
    return free;
}

static bool could_take(const Class *class, const Node *node, const int64_t *free)
{
    FOR_EACH (amount, class->spec->request.amounts)
        if (amount->amount > free[amount->resource])
            return false;
    return !rule_verdict(&class->spec->eligibility, node);
}

/* The scheduler keeps a nominated pod's room from all of its priority or lower. */
static void doubt_promised_room(Kube *kube, Id first)
{
    static const Doubt DOUBT = {"nominated_node",
                                "room that a preemption in progress has promised to another pod "
                                "counts as free; ask again once that pod runs"};
    const Draft *draft = kube->draft;
    g_autoptr(GHashTable) on_node = ids_table_new();
    for (Id w = 0; kube->nominations->len && w < (Id)draft->workloads->len; w++)
        APPEND(ids_for(on_node, g_array_index(draft->workloads, Workload, w).node), w);
    FOR_EACH (nomination, VIEW(Nominations, kube->nominations)) {
        Id n = draft_find_node(draft, nomination->node);
        if (n == NO_ID)
            continue;
        const Node *node = &g_array_index(draft->nodes, Node, n);
        g_autofree int64_t *free = free_on(draft, node, ids_of(on_node, n));
        int32_t priority = kube_with_priority(kube, *nomination->template).priority;
        for (Id c = first; c < (Id)draft->classes->len; c++) {
            Class *class = draft_class(draft, c);
            if (class->role == ROLE_DEMAND && class->priority <= priority &&
                could_take(class, node, free))
                kube_doubt_class(kube, class, DOUBT);
        }
    }
}

void kube_doubt_classes(Kube *kube, Id first)
{
    doubt_namespace_selectors(kube, first);
    doubt_promised_room(kube, first);
}
