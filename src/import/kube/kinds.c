#include "import/kube/kinds.h"

#include "import/kube/admission/counted.h"
#include "import/kube/admission/limit_range.h"
#include "import/kube/admission/resource_quota.h"
#include "import/kube/admission/steering.h"
#include "import/kube/devices/objects.h"
#include "import/kube/devices/sharing.h"
#include "import/kube/nodes/node.h"
#include "import/kube/nodes/node_pool.h"
#include "import/kube/origin.h"
#include "import/kube/pods/controller.h"
#include "import/kube/pods/gang_marks.h"
#include "import/kube/pods/holds.h"
#include "import/kube/pods/pod.h"
#include "import/kube/pods/priority.h"
#include "import/kube/pods/vertical.h"
#include "import/kube/records/applied.h"
#include "import/kube/records/request.h"
#include "import/kube/records/rules.h"
#include "import/kube/storage/objects.h"
#include "text/text.h"

#include <string.h>

static void read_node(Kube *kube, Value object, Ref ref)
{
    kube_read_node(kube, object, ref);
    kube_note_gpu_sharing(kube, object);
}

static void read_namespace(Kube *kube, Value object, Ref ref)
{
    kube_facts(kube, ref)->labels = kube_labels(kube, AT(object, "metadata", "labels"));
    kube_read_space_steering(kube, object, ref);
}

static void read_failure(G_GNUC_UNUSED Kube *kube, Value object, G_GNUC_UNUSED Ref ref)
{
    value_reject(object, "this is an error from the API server: %s",
                 value_text(AT(object, "message"), "no message"));
}

static const KubeKind KINDS[] = {
    {"Node", "", "nodes", KIND_GLOBAL, read_node, KIND_REQUIRED},
    {"Pod", "", "pods", KIND_NAMESPACED, kube_read_pod, KIND_REQUIRED,
     "nodes look emptier than they are"},
    {"Namespace", "", "namespaces", KIND_GLOBAL, read_namespace, BEARS_ON_ALL,
     "namespaces' labels and node selectors are not known"},
    {"PriorityClass", "scheduling.k8s.io", "priorityclasses", KIND_GLOBAL, kube_read_priority_class,
     BEARS_ON_TEMPLATES, "a new pod's priority is not known"},
    {"PodDisruptionBudget", "policy", "poddisruptionbudgets", KIND_NAMESPACED, kube_read_budget,
     BEARS_ON_RUNNING, "moves may break a disruption budget"},
    {"NodePool", "karpenter.sh", "nodepools", KIND_GLOBAL, kube_read_node_pool, BEARS_ON_ALL,
     "Karpenter's limits are not known"},

    /* Controllers and autoscalers */
    {"Deployment", "apps", "deployments", KIND_NAMESPACED, kube_read_controller, BEARS_ON_OWNED,
     "the need leaves out a rollout's surge and replicas that have no pod"},
    {"ReplicaSet", "apps", "replicasets", KIND_NAMESPACED, kube_read_controller, BEARS_ON_OWNED,
     "a pod's owner is guessed from its name"},
    {"StatefulSet", "apps", "statefulsets", KIND_NAMESPACED, kube_read_controller, BEARS_ON_OWNED,
     "the need leaves out replicas that have no pod"},
    {"DaemonSet", "apps", "daemonsets", KIND_NAMESPACED, kube_read_controller, BEARS_ON_OWNED,
     "the DaemonSets of a new node are guessed from the running pods"},
    {"ReplicationController", "", "replicationcontrollers", KIND_NAMESPACED, kube_read_controller,
     BEARS_ON_OWNED, "the need leaves out replicas that have no pod"},
    {"Job", "batch", "jobs", KIND_NAMESPACED, kube_read_controller, BEARS_ON_OWNED,
     "the need leaves out Jobs that have not started"},
    {"CronJob", "batch", "cronjobs", KIND_NAMESPACED, kube_read_controller, BEARS_ON_OWNED,
     "a CronJob between runs has no class"},
    {"Rollout", "argoproj.io", "rollouts", KIND_NAMESPACED, kube_read_controller, BEARS_ON_OWNED,
     "the need leaves out a rollout's surge and replicas that have no pod"},
    {"StatefulSet", "apps.kruise.io", NULL, KIND_NAMESPACED, kube_read_controller},
    {"DaemonSet", "apps.kruise.io", NULL, KIND_NAMESPACED, kube_read_controller},
    {"HorizontalPodAutoscaler", "autoscaling", "horizontalpodautoscalers", KIND_NAMESPACED,
     kube_read_autoscaler, BEARS_ON_SCALABLE, "the need leaves out autoscaling"},
    {"ScaledObject", "keda.sh", "scaledobjects", KIND_NAMESPACED, kube_read_scaled_object,
     BEARS_ON_SCALABLE, "the need leaves out KEDA's scaling from zero"},

    {"VerticalPodAutoscaler", "autoscaling.k8s.io", "verticalpodautoscalers", KIND_NAMESPACED,
     kube_read_vertical_autoscaler, BEARS_ON_NONE, "there are no recommendations for --resize vpa"},

    /* Gangs */
    {"PodGroup", "scheduling.volcano.sh", "podgroups", KIND_NAMESPACED, kube_read_pod_group,
     BEARS_ON_GANGS, "pods that must start together are counted one by one"},
    {"PodGroup", "scheduling.x-k8s.io", "podgroups", KIND_NAMESPACED, kube_read_pod_group,
     BEARS_ON_GANGS, "pods that must start together are counted one by one"},
    {"Job", "batch.volcano.sh", "jobs", KIND_NAMESPACED, kube_read_controller, BEARS_ON_OWNED,
     "the need leaves out jobs that have not started"},
    {"Workload", "kueue.x-k8s.io", "workloads", KIND_NAMESPACED, kube_read_queued_workload,
     BEARS_ON_GANGS, "the need leaves out the jobs that Kueue has queued"},
    {"PyTorchJob", "kubeflow.org", "pytorchjobs", KIND_NAMESPACED, kube_read_controller,
     BEARS_ON_OWNED, "the need leaves out jobs that have not started"},
    {"TFJob", "kubeflow.org", "tfjobs", KIND_NAMESPACED, kube_read_controller, BEARS_ON_OWNED,
     "the need leaves out jobs that have not started"},
    {"MPIJob", "kubeflow.org", "mpijobs", KIND_NAMESPACED, kube_read_controller, BEARS_ON_OWNED,
     "the need leaves out jobs that have not started"},
    {"XGBoostJob", "kubeflow.org", "xgboostjobs", KIND_NAMESPACED, kube_read_controller,
     BEARS_ON_OWNED, "the need leaves out jobs that have not started"},
    {"PaddleJob", "kubeflow.org", "paddlejobs", KIND_NAMESPACED, kube_read_controller,
     BEARS_ON_OWNED, "the need leaves out jobs that have not started"},
    {"JAXJob", "kubeflow.org", "jaxjobs", KIND_NAMESPACED, kube_read_controller, BEARS_ON_OWNED,
     "the need leaves out jobs that have not started"},
    {"JobSet", "jobset.x-k8s.io", "jobsets", KIND_NAMESPACED, kube_read_controller, BEARS_ON_OWNED,
     "the need leaves out jobs that have not started"},
    {"LeaderWorkerSet", "leaderworkerset.x-k8s.io", "leaderworkersets", KIND_NAMESPACED,
     kube_read_controller, BEARS_ON_OWNED, "the need leaves out groups that have not started"},

    /* Admission */
    {"ResourceQuota", "", "resourcequotas", KIND_NAMESPACED, kube_read_resource_quota, BEARS_ON_ALL,
     "a quota may refuse pods that fit"},
    {"ClusterResourceQuota", "quota.openshift.io", "clusterresourcequotas", KIND_GLOBAL,
     kube_read_cluster_quota, BEARS_ON_ALL, "a quota across projects may refuse pods that fit"},
    {"LimitRange", "", "limitranges", KIND_NAMESPACED, kube_read_limit_range, BEARS_ON_TEMPLATES,
     "a new pod's default and largest requests are not known"},
    {"RuntimeClass", "node.k8s.io", "runtimeclasses", KIND_GLOBAL, kube_read_runtime_class,
     BEARS_ON_NONE, "the overhead and the nodes of a runtime class are not known"},

    /* Storage */
    {"PersistentVolumeClaim", "", "persistentvolumeclaims", KIND_NAMESPACED, kube_read_claim,
     BEARS_ON_VOLUMES, "a pod may be put where its volume cannot be reached"},
    {"PersistentVolume", "", "persistentvolumes", KIND_GLOBAL, kube_read_volume, BEARS_ON_VOLUMES,
     "a pod may be put where its volume cannot be reached"},
    {"StorageClass", "storage.k8s.io", "storageclasses", KIND_GLOBAL, kube_read_storage_class,
     BEARS_ON_VOLUMES, "where a new volume can be made is not known"},
    {"CSINode", "storage.k8s.io", "csinodes", KIND_GLOBAL, kube_read_csi_node, BEARS_ON_VOLUMES,
     "limits on attached volumes are not known"},
    {"CSIDriver", "storage.k8s.io", "csidrivers", KIND_GLOBAL, kube_read_csi_driver,
     BEARS_ON_VOLUMES, "which drivers attach volumes or track their capacity is not known"},
    {"CSIStorageCapacity", "storage.k8s.io", "csistoragecapacities", KIND_NAMESPACED,
     kube_read_storage_capacity, BEARS_ON_VOLUMES, "the room for new volumes is not known"},
    {"VolumeAttachment", "storage.k8s.io", "volumeattachments", KIND_GLOBAL, kube_read_attachment,
     BEARS_ON_VOLUMES, "volumes that are attached with no pod are not counted"},

    /* Devices */
    {"ResourceSlice", "resource.k8s.io", "resourceslices", KIND_GLOBAL, kube_read_slice,
     BEARS_ON_DEVICES, "the nodes' devices are not known"},
    {"ResourceClaim", "resource.k8s.io", "resourceclaims", KIND_NAMESPACED,
     kube_read_resource_claim, BEARS_ON_DEVICES, "which devices are taken is not known"},
    {"ResourceClaimTemplate", "resource.k8s.io", "resourceclaimtemplates", KIND_NAMESPACED,
     kube_read_resource_claim, BEARS_ON_DEVICES, "which devices a new pod asks for is not known"},
    {"DeviceClass", "resource.k8s.io", "deviceclasses", KIND_GLOBAL, kube_read_device_class,
     BEARS_ON_DEVICES, "which devices a claim selects is not known"},
    {"DeviceTaintRule", "resource.k8s.io", "devicetaintrules", KIND_GLOBAL,
     kube_read_device_taint_rule, BEARS_ON_DEVICES, "which devices are tainted is not known"},

    /* What a listing says of itself, and the server's answer in place of an object */
    {"ClusterListing", "fleetplan", NULL, KIND_GLOBAL, kube_read_origin},
    {"RefusedListing", "fleetplan", NULL, KIND_GLOBAL, kube_read_gap},
    {"Status", "", NULL, KIND_GLOBAL, read_failure},
};

/* These have no bearing on where pods go. */
static const char IDLE_KINDS[] =
    "Service ConfigMap Secret ServiceAccount Ingress Role RoleBinding ClusterRole "
    "ClusterRoleBinding NetworkPolicy Endpoints EndpointSlice Event";

KubeKinds kube_kinds(void)
{
    return (KubeKinds){KINDS, G_N_ELEMENTS(KINDS)};
}

char *kube_kind_resource(const KubeKind *kind)
{
    return *kind->group && kind->resource ? g_strconcat(kind->resource, ".", kind->group, NULL)
                                          : g_strdup(kind->resource);
}

/* Only Kubernetes' oldest groups have no dot, and kinds have moved among those. */
static bool is_of_group(const char *api_version, const char *group)
{
    size_t length = api_version ? strcspn(api_version, "/") : 0;
    return !length || !memchr(api_version, '.', length) ||
           (strncmp(api_version, group, length) == 0 && !group[length]);
}

const KubeKind *kube_kind(const char *name, const char *api_version)
{
    FOR_EACH (kind, kube_kinds())
        if (text_equal(kind->name, name) && is_of_group(api_version, kind->group))
            return kind;
    return NULL;
}

static bool makes_pods(const KubeKind *kind)
{
    return kind->read == kube_read_controller || kind->read == kube_read_pod;
}

/* Files may overlap, and a pod that counted twice would take its room twice. */
static bool is_repeat(Kube *kube, const KubeKind *kind, Ref ref)
{
    if (!ref.name || kube->in_manifest)
        return false;
    const char **group = kube_listed_group(kube, ref);
    bool repeat = *group == kind->group;
    if (repeat && (!kube->folder.is_open || kind->read == read_node))
        warn(kube->draft->fleet->warnings, kube_name(kube, ref),
             "objects that are in the input twice were counted once");
    *group = kind->group;
    return repeat;
}

/* A quota may count objects of any kind. Pods and claims are charged by their size. */
static void count_object(Kube *kube, Value object, const KubeKind *known, Ref ref,
                         const char *space)
{
    if (known && (known->scope == KIND_GLOBAL || text_in(known->name, "Pod PersistentVolumeClaim")))
        return;
    g_autofree char *resource = known ? kube_kind_resource(known) : NULL;
    ref.space = intern_text(kube->interner, *space ? space : kube_default_space(kube));
    kube_note_object(kube, object, ref, resource);
}

/* An object that it replaces, or one of its own whose kind it judges for itself. */
static bool is_left_to_release(Kube *kube, Value object, const KubeKind *known, Ref ref)
{
    return known ? kube_release_is_at(kube, RELEASE_MEETS_CLUSTER) &&
                       kube_meet_applied(kube, object, ref)
                 : kube_release_is_at(kube, RELEASE_IS_APPLIED);
}

bool kube_read_object(Kube *kube, const Piece *piece, const char *kind, fp_error *error)
{
    kube->piece = piece;
    if (kube->origin.is_sought && kube->origin.uid)
        return false;
    Reading reading = {piece->json, error, false};
    Value object = {piece->json, &reading};
    const char *api_version = value_text(AT(object, "apiVersion"), NULL);
    const KubeKind *known = kube_kind(kind, api_version);
    const char *space = value_text(AT(object, "metadata", "namespace"), "");
    Ref ref = kube_ref(kube,
                       !known || known->scope == KIND_GLOBAL ? NULL
                       : *space                              ? space
                                                             : kube_default_space(kube),
                       kind, value_text(AT(object, "metadata", "name"), NULL));

    if (kube->folder.is_open && known && known->read == read_failure)
        return true;
    kube->folder.objects += known != NULL;
    kube->folder.has_nodes |= known && known->read == read_node;
    kube->folder.listings += known && known->read == kube_read_origin;
    kube_note_identity(kube, object, ref);
    if (!kube_release_is_at(kube, RELEASE_IS_READ))
        count_object(kube, object, known, ref, space);

    Warnings *warnings = kube->draft->fleet->warnings;
    if (kube_release_is_at(kube, RELEASE_IS_READ))
        kube_keep_applied(kube, object, ref, known && makes_pods(known));
    else if (is_left_to_release(kube, object, known, ref))
        return true;
    else if (!known && kube_kind(kind, NULL))
        warn(warnings, ref.name, "objects of kind %s from %s are not read", kind, api_version);
    else if (!known && !kube->folder.is_open && !text_in(kind, IDLE_KINDS))
        warn(warnings, ref.name, "objects of kind %s are not read", kind);
    else if (known && !is_repeat(kube, known, ref))
        known->read(kube, object, ref);
    if (!reading.failed)
        return true;
    fail_at(error, "%s", kube_name(kube, ref));
    return fail_in_file(error, piece->file, piece->line);
}
