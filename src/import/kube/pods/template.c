#include "import/kube/pods/template.h"

#include "import/kube/admission/review.h"
#include "import/kube/pods/pod.h"
#include "import/kube/records/doubt.h"
#include "import/kube/records/rules.h"
#include "text/text.h"

/* With the labels that Kubernetes adds, which rules may read. Those of a new revision or run are
 * new. */
static Labels template_labels(Kube *kube, Value template, Ref ref)
{
    static const struct {
        const char *kinds, *key;
        bool is_name;
    } ADDED[] = {{"Deployment", "pod-template-hash"},
                 {"Job CronJob", "controller-uid"},
                 {"Job CronJob", "batch.kubernetes.io/controller-uid"},
                 {"Job CronJob", "job-name", true},
                 {"Job CronJob", "batch.kubernetes.io/job-name", true}};
    Labels labels = kube_labels(kube, AT(template, "metadata", "labels"));
    const char *next = intern_printf(kube->interner, "next-%s", ref.name);
    for (size_t i = 0; i < G_N_ELEMENTS(ADDED); i++) {
        Label label = {intern_text(kube->interner, ADDED[i].key),
                       ADDED[i].is_name && text_equal(ref.kind, "Job") ? ref.name : next};
        if (text_in(ref.kind, ADDED[i].kinds) && !labels_find(labels, label.key))
            labels = labels_with(kube->interner, labels, label);
    }
    return labels;
}

Pod kube_pod_from_template(Kube *kube, const Controller *controller, const PodSet *set,
                           PodKind kind)
{
    Ref ref = controller->ref;
    Pod pod = {.name = text_equal(ref.kind, "Pod") ? ref.name : NULL,
               .labels = template_labels(kube, set->template, ref),
               .copies = kind == POD_DAEMON ? 0 : set->replicas,
               .kind = kind,
               .is_missing = kind == POD_PENDING};
    Template template = {ref, .is_system = text_equal(ref.kind, "DaemonSet")};
    pod.template = &template;
    kube_review_template(kube, set->template, controller->in_manifest, &pod);
    pod = kube_pod_of(kube, set->template, ref, template, pod);
    if (controller->missing_lender)
        kube_doubt(kube, &pod, "missing_template",
                   "a Rollout takes its template from %s, which is not in the input",
                   controller->missing_lender);
    if (controller->gang && !(pod.gang && pod.gang->group.name)) {
        GangMark mark = *controller->gang;
        mark.within = pod.gang ? pod.gang->within : mark.within;
        pod.gang = INTERN_VALUE(kube->interner, mark);
    }
    return pod;
}

void kube_carry_over(Kube *kube, Pod *fresh, const Pod *made, const Pod *running)
{
    kube_change_intake(kube, fresh,
                       intake_carried_over(kube, *fresh->intake, made->intake, running->intake));
    Template template = *fresh->template;
    template.has_own_node = running->template->has_own_node;
    kube_retemplate(kube, fresh, template);
}
