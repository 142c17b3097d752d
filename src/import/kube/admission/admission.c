#include "import/kube/admission/admission.h"

#include "import/kube/admission/counted.h"
#include "import/kube/admission/limit_range.h"
#include "import/kube/admission/resource_quota.h"
#include "import/kube/records/doubt.h"
#include "text/text.h"

#include <string.h>

/* All that a ruling rests on, so that like pods share one. */
typedef struct {
    const Template *template;
    const Intake *intake;
    NewClaims claims;
    const DeviceCharges *devices;
    int64_t exists;
} Petition;

typedef struct {
    const Admission *admission;
    const Intake *intake; /* of a new pod */
    Doubts doubts;
    bool refuses_pod; /* and not only its claims */
} Ruling;

typedef struct {
    Kube *kube;
    GArray *limits;
    Interner *petitions;
    GArray *rulings; /* by the petition's number */
} Admitting;

static int compare_spaces(gconstpointer a, gconstpointer b)
{
    return g_strcmp0(a, b);
}

static void list_limits(const Admitting *admitting)
{
    const Policies *policies = kube_policies(admitting->kube);
    g_autoptr(GList) spaces = g_list_sort(g_hash_table_get_keys(policies->spaces), compare_spaces);
    for (const GList *space = spaces; space; space = space->next) {
        SpacePolicy *policy = space_policy(admitting->kube, space->data);
        quotas_list_limits(policy, admitting->limits);
        if (policy->quotas->len)
            kube_count_objects(admitting->kube, policy, (QuotaLimit *)admitting->limits->data);
    }
}

/* An ephemeral volume's claim comes and goes with its pod. Any other stays. */
static Charge charge_for(Kube *kube, ResourceQuotas quotas, const Intake *intake, const Pod *pod,
                         bool with_lasting)
{
    g_autoptr(GArray) charge = ARRAY_OF(Amount);
    quotas_charge_pod(quotas, intake, charge);
    if (pod->device_charges)
        quotas_charge_devices(quotas, *pod->device_charges, charge);
    FOR_EACH (claim, pod->new_claims)
        if (claim->is_ephemeral || with_lasting)
            quotas_charge_claim(quotas, claim, charge);
    return amounts_intern(kube->interner, charge);
}

static const char *refuse_pod(Interner *interner, const SpacePolicy *policy, const Intake *stated,
                              const Intake *intake)
{
    const char *refusal = stated->refusal;
    if (!refusal && intake != stated)
        refusal = request_above_limit(interner, stated, intake);
    if (!refusal)
        refusal = limit_ranges_refuse_pod(interner, VIEW(LimitRanges, policy->ranges), intake);
    return refusal ? refusal
                   : quotas_refuse_pod(interner, VIEW(ResourceQuotas, policy->quotas), intake);
}

static bool asks_for_more(const Intake *intake, const Intake *than)
{
    FOR_EACH (container, intake->containers)
        FOR_EACH (request, container->states[SIDE_REQUESTS])
            if (intake_total(intake, SIDE_REQUESTS, request->name) >
                MAX(intake_total(than, SIDE_REQUESTS, request->name), 0))
                return true;
    return false;
}

static void doubt_other_quotas(Kube *kube, const SpacePolicy *policy, Pod *pod)
{
    ResourceQuotas quotas = VIEW(ResourceQuotas, policy->quotas);
    const char *cluster_quota =
        policy->cluster_quota ? policy->cluster_quota : kube_policies(kube)->cluster_quota;
    if (cluster_quota)
        kube_doubt(kube, pod, "cluster_quota",
                   "the ClusterResourceQuota %s is not modelled, and may refuse pods that fit",
                   cluster_quota);
    const char *on_devices =
        pod->device_charges ? quota_unsure_of_devices(quotas, *pod->device_charges) : NULL;
    if (on_devices)
        kube_doubt(kube, pod, "quota_on_claims",
                   "%s limits resource claims, and how much of that quota is left for these pods "
                   "is not known",
                   on_devices);
    const char *on_storage = quota_unsure_of_claims(quotas, pod->new_claims);
    if (on_storage)
        kube_doubt(kube, pod, "quota_on_claims",
                   "%s limits storage, and how much it charges for a new pod's claims is not known",
                   on_storage);
}

/* `pod` is a copy, for the doubts to gather on. */
static Ruling rule_on(Kube *kube, const SpacePolicy *policy, Pod pod)
{
    Interner *interner = kube->interner;
    LimitRanges ranges = VIEW(LimitRanges, policy->ranges);
    ResourceQuotas quotas = VIEW(ResourceQuotas, policy->quotas);
    Intake defaulted = limit_ranges_default(kube, ranges, *pod.intake);
    const Intake *intake = INTERN_VALUE(kube->intakes, defaulted);
    const char *refusal = refuse_pod(interner, policy, pod.intake, intake);
    Admission admission = {
        charge_for(kube, quotas, pod_exists(&pod) ? pod.intake : intake, &pod, false),
        charge_for(kube, quotas, intake, &pod, false), charge_for(kube, quotas, intake, &pod, true),
        refusal ? refusal : limit_ranges_refuse_claims(interner, ranges, pod.new_claims)};

    pod.doubts = (Doubts){0};
    doubt_other_quotas(kube, policy, &pod);
    if (pod_exists(&pod) && !refusal && asks_for_more(intake, pod.intake))
        kube_doubt(kube, &pod, "limit_range",
                   "the running pods are older than a LimitRange's default, so new pods will ask "
                   "for more; to count new pods at that size, give the manifest with --pod");
    bool is_free = !admission.held.count && !admission.addition.count && !admission.refusal;
    return (Ruling){is_free ? NULL : INTERN_VALUE(interner, admission), intake, pod.doubts,
                    refusal != NULL};
}

static const Ruling *ruling_for(const Admitting *admitting, const SpacePolicy *policy,
                                const Pod *pod)
{
    Petition petition = {pod->template, pod->intake, pod->new_claims, pod->device_charges,
                         pod_exists(pod)};
    Id number = intern_number(admitting->petitions, &petition, sizeof petition);
    if (number == (Id)admitting->rulings->len)
        APPEND(admitting->rulings, rule_on(admitting->kube, policy, *pod));
    return &g_array_index(admitting->rulings, Ruling, number);
}

/* An ephemeral volume's claim has been counted as an object. */
static void add_to_use(const Admitting *admitting, const SpacePolicy *policy, const Pod *pod)
{
    ResourceQuotas quotas = VIEW(ResourceQuotas, policy->quotas);
    FOR_EACH (amount, pod->admission->held) {
        QuotaLimit *limit = &g_array_index(admitting->limits, QuotaLimit, amount->resource);
        if (quotas_lack_use(quotas, amount->resource) && !quota_line_is_for_claims(limit->name))
            limit->used = MIN(limit->used + amount->amount, MOST_AMOUNT);
    }
}

static bool is_workload(Ref ref)
{
    return text_in(ref.kind,
                   "Deployment Rollout StatefulSet DaemonSet ReplicationController Job CronJob");
}

/* A workload that is turned away has no pods. Any other object may be one that they need. */
static void follow_objects(Kube *kube, const SpacePolicy *policy, Pod *pod)
{
    FOR_EACH (object, VIEW(TurnedAways, policy->turned_away)) {
        if (object->is_sure && !memcmp(&object->ref, &pod->template->owner, sizeof(Ref))) {
            Admission admission = pod->admission ? *pod->admission : (Admission){0};
            admission.refusal = object->why;
            pod->admission = INTERN_VALUE(kube->interner, admission);
        } else if (!object->is_sure || !is_workload(object->ref)) {
            kube_doubt(kube, pod, "object_quota", "%s", object->why);
        }
    }
}

static void admit(const Admitting *admitting, const SpacePolicy *policy, Pod *pod)
{
    Kube *kube = admitting->kube;
    const Ruling *ruling = ruling_for(admitting, policy, pod);
    pod->admission = ruling->admission;
    pod->doubts = doubts_joined(kube->interner, pod->doubts, ruling->doubts);
    if (pod->kind == POD_BOUND && pod->hold == HOLD_NONE && ruling->refuses_pod)
        pod->hold = HOLD_REFUSED;
    if (pod_exists(pod) && pod->admission)
        add_to_use(admitting, policy, pod);
    if (!pod_exists(pod) && ruling->intake != pod->intake)
        kube_change_intake(kube, pod, *ruling->intake);
    if (pod->kind == POD_ASKED || (pod->enlistment.object && !pod_exists(pod)))
        follow_objects(kube, policy, pod);
}

/* Under a quota that is overdrawn, a pod that is evicted does not come back. */
static bool would_be_replaced(const QuotaLimit *limits, const Admission *admission)
{
    FOR_EACH (amount, admission->replacement) {
        const QuotaLimit *limit = &limits[amount->resource];
        if (limit->used - amounts_find(admission->held, (Id)amount->resource) + amount->amount >
            limit->hard)
            return false;
    }
    return true;
}

static bool has_rules(const Policies *policies, const SpacePolicy *policy, const Pod *pod)
{
    return policy->quotas->len || policy->ranges->len || policy->cluster_quota ||
           policies->cluster_quota || pod->intake->refusal;
}

void kube_apply_admission(Kube *kube)
{
    g_autoptr(GArray) limits = ARRAY_OF(QuotaLimit);
    g_autoptr(GArray) rulings = ARRAY_OF(Ruling);
    g_autoptr(Interner) petitions = interner_new();
    Admitting admitting = {kube, limits, petitions, rulings};
    kube_note_claims(kube);
    list_limits(&admitting);
    Pod *pods = (void *)kube->pods->data;
    for (guint p = 0; p < kube->pods->len; p++) {
        const SpacePolicy *policy = space_policy(kube, pods[p].template->owner.space);
        if (has_rules(kube_policies(kube), policy, &pods[p]))
            admit(&admitting, policy, &pods[p]);
    }
    for (Pod *pod = pods; limits->len && pod < pods + kube->pods->len; pod++)
        if (pod->kind == POD_BOUND && pod->hold == HOLD_NONE && pod->admission &&
            !would_be_replaced((const void *)limits->data, pod->admission))
            pod->hold = HOLD_OVER_QUOTA;
    kube->draft->fleet->quota_limits = INTERN_LIST(QuotaLimits, kube->interner, limits);
}
