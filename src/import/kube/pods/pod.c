#include "import/kube/pods/pod.h"

#include "import/kube/admission/counted.h"
#include "import/kube/admission/steering.h"
#include "import/kube/devices/objects.h"
#include "import/kube/pods/controller.h"
#include "import/kube/pods/doubts.h"
#include "import/kube/pods/gang_marks.h"
#include "import/kube/pods/holds.h"
#include "import/kube/pods/priority.h"
#include "import/kube/records/preferences.h"
#include "import/kube/records/request.h"
#include "import/kube/records/rules.h"
#include "import/kube/storage/objects.h"
#include "text/text.h"

#include <string.h>

/* `name` less "-SUFFIX", or NULL if it does not end so. */
static const char *without_suffix(Kube *kube, const char *name, const char *suffix)
{
    const char *dash = strrchr(name, '-');
    if (!dash || dash == name || !text_equal(dash + 1, suffix))
        return NULL;
    return intern_printf(kube->interner, "%.*s", (int)(dash - name), name);
}

/* A dump seldom has the ReplicaSets and Jobs, but their names say who made them: a hash that the
 * pod carries as a label, or a time in minutes. */
static void infer_owner_of(Kube *kube, Ref owner, Labels labels)
{
    Facts *facts = kube_facts(kube, owner);
    if (facts->owner || *kube_listed_group(kube, owner))
        return;
    Ref parent = {0};
    const char *dash = strrchr(owner.name, '-');
    const char *leader_set = labels_find(labels, LEADER_WORKER_SET_KEY);
    const char *job_set = labels_find(labels, "jobset.sigs.k8s.io/jobset-name");
    if (leader_set || job_set) {
        parent = kube_ref(kube, owner.space, job_set ? "JobSet" : "LeaderWorkerSet",
                          job_set ? job_set : leader_set);
    } else if (text_equal(owner.kind, "ReplicaSet")) {
        const char *rollout = labels_find(labels, "rollouts-pod-template-hash");
        const char *hash = rollout ? rollout : labels_find(labels, "pod-template-hash");
        parent = kube_ref(kube, owner.space, rollout ? "Rollout" : "Deployment",
                          without_suffix(kube, owner.name, hash));
    } else if (text_equal(owner.kind, "Job") && dash && strlen(dash + 1) >= 8 &&
               !dash[1 + strspn(dash + 1, G_CSET_DIGITS)]) {
        parent = kube_ref(kube, owner.space, "CronJob", without_suffix(kube, owner.name, dash + 1));
    }
    if (parent.name)
        facts->owner = facts->maker = INTERN_VALUE(kube->interner, parent);
}

static double read_move_cost(Value annotation)
{
    double cost = 1;
    fp_error error;
    if (annotation.json &&
        !parse_move_cost(value_text(annotation, "1"), NUMBER_POINTS, &cost, &error))
        value_reject(annotation, "%s", error.message);
    return cost;
}

Pod kube_pod_of(Kube *kube, Value object, Ref ref, Template template, Pod pod)
{
    Value spec_value = AT(object, "spec");
    Value status = pod.kind == POD_BOUND ? AT(object, "status") : (Value){NULL, object.reading};
    if (!value_length(AT(spec_value, "containers")))
        value_reject(spec_value.json ? spec_value : object, "the pod has no containers");

    Spec spec = {.request = kube_request(kube, spec_value, status, NULL)};
    kube_rules(kube, spec_value, &template, pod.labels, &spec);
    kube_read_priority(kube, spec_value, &pod, &template);
    template.spec = INTERN_VALUE(kube->interner, spec);
    template.has_own_node = labels_find(pod.labels, "eks.amazonaws.com/fargate-profile") ||
                            value_is(AT(spec_value, "schedulerName"), "fargate-scheduler");
    pod.gang = kube_gang_of_pod(kube, AT(object, "metadata"), pod.labels, ref.space);
    pod.template = INTERN_VALUE(kube->templates, template);
    pod.prefers_arch = kube_prefers_arch(AT(object, "spec"));
    pod.move_cost = read_move_cost(AT(object, "metadata", "annotations", "fleetplan/move-cost"));
    pod.mounts = kube_mounts(kube, spec_value, template.owner, pod.name);
    pod.devices = kube_pod_devices(kube, object);
    pod.hold = kube_own_hold(AT(object, "metadata"), &template);
    pod.traits = kube_traits(object, &template);
    pod.preferences = kube->reads_preferences ? kube_preferences(kube, spec_value, &pod) : NULL;
    if (kube->release)
        pod.deletion_cost = (int32_t)value_integer(
            AT(object, "metadata", "annotations", "controller.kubernetes.io/pod-deletion-cost"), 0);
    kube_doubt_spec(kube, object, &pod);

    if (!g_hash_table_contains(kube->origins, pod.template)) {
        g_autoptr(GArray) list = ARRAY_OF(Label);
        kube_request(kube, spec_value, status, list);
        Labels origins = labels_intern(kube->interner, list);
        g_hash_table_insert(kube->origins, (gpointer)pod.template,
                            (gpointer)interner_keep(kube->interner, &origins, sizeof origins));
    }
    return pod;
}

void kube_add_pod(Kube *kube, Value source, Pod pod)
{
    fp_error error;
    if (!draft_count_workloads(kube->draft, pod.copies, &error))
        value_reject(source, "%s", error.message);
    APPEND(kube->pods, pod);
}

static Template template_of_pod(Kube *kube, Value object, Ref ref, Labels labels)
{
    Ref owner = kube_controller_of(kube, object, ref.space);
    bool is_static = text_equal(owner.kind, "Node") ||
                     AT(object, "metadata", "annotations", "kubernetes.io/config.mirror").json;
    if (is_static)
        owner = kube_ref(kube, ref.space, "StaticPod", NULL);
    else if (owner.name)
        infer_owner_of(kube, owner, labels);
    return (Template){owner, .is_system = is_static || text_equal(owner.kind, "DaemonSet")};
}

/* A DaemonSet's pod is made for one node, which its affinity names. */
static const char *node_of_daemon(Kube *kube, Value spec)
{
    Value terms = AT(spec, "affinity", "nodeAffinity",
                     "requiredDuringSchedulingIgnoredDuringExecution", "nodeSelectorTerms");
    FOR_EACH_VALUE (term, value_elements(terms))
        FOR_EACH_VALUE (field, value_elements(AT(term.value, "matchFields")))
            FOR_EACH_VALUE (name, value_elements(AT(field.value, "values")))
                if (value_is(AT(field.value, "operator"), "In"))
                    return intern_text(kube->interner, value_text(name.value, ""));
    return NULL;
}

/* The API writes every time in UTC and in one layout, so its digits alone put times in order. */
static int64_t digits_of(const char *time)
{
    int64_t number = 0;
    for (const char *c = time; *c && c < time + strlen("2026-03-01T14:30:00"); c++)
        number =
            g_ascii_isdigit(*c) && number < INT64_MAX / 100 ? 10 * number + (*c - '0') : number;
    return number;
}

void kube_read_pod(Kube *kube, Value object, Ref ref)
{
    if (kube->in_manifest) {
        kube_read_controller(kube, object, ref);
        return;
    }
    Value metadata = AT(object, "metadata");
    Pod pod = {.name = ref.name, .labels = kube_labels(kube, AT(metadata, "labels")), .copies = 1};
    kube->saw_pods = true;
    const char *node = value_text(AT(object, "spec", "nodeName"), "");
    if (text_in(value_text(AT(object, "status", "phase"), ""), "Succeeded Failed") ||
        (!*node && AT(metadata, "deletionTimestamp").json)) {
        kube_note_object(kube, object, ref, "pods");
        return;
    }
    pod.kind = *node ? POD_BOUND : POD_PENDING;
    pod.node = intern_text(kube->interner, node);
    pod.created = intern_text(kube->interner, value_text(AT(metadata, "creationTimestamp"), ""));
    pod.started = digits_of(value_text(AT(object, "status", "startTime"), pod.created));
    Template template = template_of_pod(kube, object, ref, pod.labels);
    if (pod.kind == POD_PENDING && template.is_system)
        pod.node = node_of_daemon(kube, AT(object, "spec"));
    pod = kube_pod_of(kube, object, ref, template, pod);
    Intake intake = kube_intake(kube, AT(object, "spec"));
    pod.intake = INTERN_VALUE(kube->intakes, intake);
    kube_learn_runtime_class(kube, AT(object, "spec"), &pod);
    kube_add_pod(kube, object, pod);
}
