/* What `kubectl apply` does with each object of a release, short of its pods. */
#include "import/kube/kinds.h"
#include "import/kube/kube.h"
#include "import/kube/pods/validation.h"
#include "import/kube/records/applied.h"
#include "import/kube/records/merge.h"
#include "text/text.h"

#include <string.h>

/* API groups with no kind that makes pods, beside those that are read. */
static const char PODLESS_GROUPS[] =
    "admissionregistration.k8s.io apiextensions.k8s.io apiregistration.k8s.io certificates.k8s.io "
    "coordination.k8s.io discovery.k8s.io flowcontrol.apiserver.k8s.io networking.k8s.io "
    "rbac.authorization.k8s.io storage.k8s.io snapshot.storage.k8s.io "
    "cert-manager.io external-secrets.io bitnami.com secrets-store.csi.x-k8s.io "
    "networking.istio.io security.istio.io telemetry.istio.io policy.linkerd.io linkerd.io "
    "traefik.io traefik.containo.us configuration.konghq.com cilium.io externaldns.k8s.io "
    "route.openshift.io cloud.google.com networking.gke.io elbv2.k8s.aws monitoring.googleapis.com";

/* Those of the core groups are named too, since any other kind there may be a misspelt workload. */
static const char PODLESS_KINDS[] =
    "Service ConfigMap Secret ServiceAccount Endpoints Event PodTemplate ControllerRevision "
    "PodSecurityPolicy Ingress NetworkPolicy Role RoleBinding ClusterRole ClusterRoleBinding "
    "ServiceMonitor PodMonitor PrometheusRule Probe ScrapeConfig AlertmanagerConfig HTTPRoute "
    "GRPCRoute TCPRoute TLSRoute UDPRoute ReferenceGrant BackendTLSPolicy TriggerAuthentication "
    "ClusterTriggerAuthentication AnalysisTemplate GrafanaDashboard";

static const char *text_at(json_object *json)
{
    return json_object_get_string(json);
}

static bool is_podless(const Kube *kube, const Applied *applied)
{
    const char *version = applied->api_version ? applied->api_version : "";
    g_autofree char *group = g_strndup(version, strcspn(version, "/"));
    FOR_EACH_TEXT (kind, kube->release->podless_kinds)
        if (g_ascii_strcasecmp(*kind, applied->ref.kind) == 0)
            return true;
    return text_in(group, PODLESS_GROUPS) || text_in(applied->ref.kind, PODLESS_KINDS);
}

/* Helm and Argo CD delete a hook's object before they create it again. */
static bool is_hook(json_object *manifest)
{
    return JSON_AT(manifest, "metadata", "annotations", "helm.sh/hook") ||
           JSON_AT(manifest, "metadata", "annotations", "argocd.argoproj.io/hook");
}

/* With no record of the last manifest, kubectl removes nothing. Helm and Flux have records of their
 * own, and an object with no UID has never been on a server: those are taken to be replaced. */
static bool is_replaced_whole(const Applied *applied)
{
    json_object *metadata = JSON_AT(applied->today, "metadata");
    return !text_in(applied->ref.kind, "Pod Job PersistentVolumeClaim PersistentVolume Node") &&
           (!JSON_AT(metadata, "uid") ||
            text_equal(text_at(JSON_AT(metadata, "labels", "app.kubernetes.io/managed-by")),
                       "Helm") ||
            JSON_AT(metadata, "labels", "kustomize.toolkit.fluxcd.io/name"));
}

/* The manifest that was last applied, as far as it is known. It is the caller's. */
static json_object *last_applied(const Applied *applied)
{
    const char *text =
        text_at(JSON_AT(applied->today, "metadata", "annotations", LAST_APPLIED_KEY));
    json_object *last = text ? json_tokener_parse(text) : NULL;
    if (last || !is_replaced_whole(applied) ||
        !json_object_is_type(JSON_AT(applied->today, "spec"), json_type_object))
        return last;
    json_object *spec = json_copy(JSON_AT(applied->today, "spec"));
    json_object_object_del(spec, "replicas");
    json_object_object_add(last = json_object_new_object(), "spec", spec);
    return last;
}

static void put_member(json_object *map, const char *key, json_object *value)
{
    if (json_object_is_type(map, json_type_object))
        json_object_object_add(map, key, value);
    else
        json_object_put(value);
}

/* Leaves the object as it would stand. Only the server writes a status, and it soon brings a
 * budget's in line with the new spec. */
static void merge_with_today(Kube *kube, Applied *applied)
{
    g_autoptr(json_object) manifest = applied->piece.json;
    g_autoptr(json_object) last = last_applied(applied);
    json_object_object_del(manifest, "status");
    if (last && json_object_is_type(last, json_type_object))
        json_object_object_del(last, "status");
    g_autoptr(json_object) shared = merge_three_ways(last, manifest, applied->today);
    json_object *merged = applied->piece.json = json_copy(shared);
    if (applied->ref.space)
        put_member(JSON_AT(merged, "metadata"), "namespace",
                   json_object_new_string(applied->ref.space));

    if (text_equal(applied->ref.kind, "PodDisruptionBudget") &&
        !same_after_defaults(JSON_AT(applied->today, "spec"), JSON_AT(merged, "spec"), (Leeway){0}))
        json_object_object_del(merged, "status");
    if (JSON_AT(last, "spec", "replicas") && !JSON_AT(manifest, "spec", "replicas"))
        warn(kube->draft->fleet->warnings, kube_name(kube, applied->ref),
             "some manifests leave out replicas, which the last applied manifest stated, so "
             "applying them scales to 1");
}

static bool holds_pods(const Kube *kube, const char *space)
{
    for (guint p = 0; p < kube->pods->len; p++)
        if (g_array_index(kube->pods, Pod, p).template->owner.space == space)
            return true;
    return false;
}

static void check_namespace(Kube *kube, Applied *applied)
{
    Ref ref = kube_ref(kube, NULL, "Namespace", applied->ref.space);
    if (!applied->ref.space || !kube->release->lists_namespaces)
        return;
    const Applied *made = kube_find_applied(kube, ref);
    if ((made ? made->today || made < applied : *kube_listed_group(kube, ref) != NULL) ||
        holds_pods(kube, ref.name))
        return;
    applied_refuse(
        kube, applied, FP_CAUSE_NO_NAMESPACE,
        made ? "the namespace %s comes after this object in the release; put the namespace first"
             : "there is no namespace %s",
        ref.name);
}

static bool changes(const Applied *applied, const char *key)
{
    return !same_after_defaults(JSON_AT(applied->today, key), JSON_AT(applied->piece.json, key),
                                (Leeway){0});
}

/* A controller tries again, so what comes later in the release still counts for its pods. But a Pod
 * is admitted once, and pods that are made early keep the defaults of their time. */
static void doubt_order(Kube *kube, const Applied *rule)
{
    bool is_limit_range = text_equal(rule->ref.kind, "LimitRange");
    bool is_class = text_in(rule->ref.kind, "PriorityClass RuntimeClass");
    if (is_class ? rule->today != NULL
                 : !text_in(rule->ref.kind, "LimitRange ResourceQuota") || !rule->today ||
                       !changes(rule, "spec"))
        return;
    for (Applied *earlier = (Applied *)(void *)kube->release->objects->data; earlier < rule;
         earlier++) {
        json_object *spec = JSON_AT(earlier->piece.json, "spec");
        bool is_pod = text_equal(earlier->ref.kind, "Pod") && !earlier->today;
        bool names_it = text_equal(text_at(JSON_AT(spec, "priorityClassName")), rule->ref.name) ||
                        text_equal(text_at(JSON_AT(spec, "runtimeClassName")), rule->ref.name);
        if (is_class && is_pod && names_it)
            applied_refuse(kube, earlier, FP_CAUSE_ADMISSION,
                           "%s comes after this object in the release; put it before this object",
                           kube_name(kube, rule->ref));
        else if (!is_class && earlier->ref.space == rule->ref.space &&
                 (is_pod || (is_limit_range && earlier->makes_pods)))
            applied_doubt(kube, earlier, "release_order",
                          "%s changes later in the release, so pods may be admitted under its old "
                          "version; put it first in the release",
                          kube_name(kube, rule->ref));
    }
}

/* An unknown kind has a namespace if it names one, and does not say that it is the cluster's. */
static void settle_namespace(Kube *kube, Applied *applied, const KubeKind *known)
{
    const char *stated = text_at(JSON_AT(applied->piece.json, "metadata", "namespace"));
    const char *usual = kube->origin.space ? kube->origin.space : "default";
    bool is_global =
        known ? known->scope == KIND_GLOBAL : g_str_has_prefix(applied->ref.kind, "Cluster");
    applied->ref.space = intern_text(kube->interner, is_global           ? NULL
                                                     : stated && *stated ? stated
                                                     : known             ? usual
                                                                         : NULL);
}

static bool apply_object(Kube *kube, Applied *applied, fp_error *error)
{
    const KubeKind *known = kube_kind(applied->ref.kind, applied->api_version);
    settle_namespace(kube, applied, known);
    if (known && kube_find_applied(kube, applied->ref) != applied) {
        warn(kube->draft->fleet->warnings, kube_name(kube, applied->ref),
             "the release has some objects twice, and the last copy of each counts");
        applied->makes_pods = false;
        return true;
    }
    applied->is_hook = applied->makes_pods && is_hook(applied->piece.json);
    if (applied->is_hook)
        g_clear_pointer(&applied->today, json_object_put);
    kube_validate_manifest(kube, applied);
    merge_with_today(kube, applied);
    check_namespace(kube, applied);
    doubt_order(kube, applied);
    if (text_equal(applied->ref.kind, "PriorityClass") && applied->today &&
        changes(applied, "value"))
        applied_refuse(kube, applied, FP_CAUSE_IMMUTABLE,
                       "the value of a PriorityClass cannot be changed");
    if (!known && !is_podless(kube, applied))
        applied_doubt(kube, applied, "unknown_kind",
                      "objects of kind %s are not read, and may create pods; if they create none, "
                      "say so with --no-pods %s",
                      applied->ref.kind, applied->ref.kind);
    if (known && !applied->makes_pods)
        *kube_listed_group(kube, applied->ref) = known->group;
    return kube_read_object(kube, &applied->piece, applied->ref.kind, error);
}

bool kube_apply_release(Kube *kube, fp_error *error)
{
    if (!kube->release)
        return true;
    kube->release->stage = RELEASE_IS_APPLIED;
    kube->in_manifest = true;
    for (guint i = 0; i < kube->release->objects->len; i++)
        if (!apply_object(kube, &g_array_index(kube->release->objects, Applied, i), error))
            return false;
    return true;
}
