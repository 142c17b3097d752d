#include "import/kube/admission/review.h"

#include "import/kube/admission/limit_range.h"
#include "import/kube/admission/mesh.h"
#include "import/kube/admission/steering.h"
#include "import/kube/records/doubt.h"

void kube_learn_admission(Kube *kube)
{
    if (!kube->controllers->len)
        return;
    kube_learn_plugins(kube);
    kube_learn_proxies(kube);
}

static void write_containers(Value spec, const Intake *intake)
{
    static const char *const LISTS[] = {"initContainers", "containers"};
    const Container *container = intake->containers.items;
    for (size_t i = 0; i < G_N_ELEMENTS(LISTS); i++) {
        FOR_EACH_VALUE (entry, value_elements(AT(spec, LISTS[i]))) {
            if (entry.value.json)
                intake_write_resources(entry.value.json, container->states);
            container++;
        }
    }
    if (intake->own[SIDE_REQUESTS].count)
        intake_write_resources(spec.json, intake->own);
}

void kube_review_template(Kube *kube, Value template, bool in_manifest, Pod *pod)
{
    Value spec = AT(template, "spec");
    static const Intake EMPTY;
    pod->intake = &EMPTY;
    if (!value_length(AT(spec, "containers")))
        return;
    const char *by_space = kube_steer_by_namespace(kube, spec, pod);
    const char *by_runtime = kube_steer_by_runtime_class(kube, spec, pod);
    kube_inject_proxy(kube, template, pod);

    const SpacePolicy *policy = space_policy(kube, pod->template->owner.space);
    LimitRanges ranges = VIEW(LimitRanges, in_manifest ? policy->ranges : policy->ranges_today);
    Intake stated = kube_intake(kube, spec), intake = limit_ranges_default(kube, ranges, stated);
    if (intake.containers.items != stated.containers.items && !spec.reading->failed)
        write_containers(spec, &intake);
    const char *disputed = limit_ranges_dispute(ranges, &stated);
    if (disputed)
        kube_doubt(kube, pod, "limit_range",
                   "LimitRanges give different defaults for %s, and the API server may take any of "
                   "them; state the value in the manifest",
                   disputed);

    if (!intake.priority_class && !AT(spec, "priority").json)
        intake.priority_class = kube->default_priority_class;
    intake.refusal = by_space     ? by_space
                     : by_runtime ? by_runtime
                                  : request_above_limit(kube->interner, &stated, &intake);
    pod->intake = INTERN_VALUE(kube->intakes, intake);
}
