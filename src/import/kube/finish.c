/* The steps from records to classes and workloads, and why each comes where it does. */
#include "import/kube/kube.h"

#include "base/system.h"
#include "import/kube/admission/admission.h"
#include "import/kube/admission/review.h"
#include "import/kube/classes.h"
#include "import/kube/devices/devices.h"
#include "import/kube/gaps.h"
#include "import/kube/nodes/node.h"
#include "import/kube/nodes/virtual.h"
#include "import/kube/pods/borrowing.h"
#include "import/kube/pods/demand.h"
#include "import/kube/pods/doubts.h"
#include "import/kube/pods/gangs.h"
#include "import/kube/pods/release.h"
#include "import/kube/pods/replicas.h"
#include "import/kube/pods/vertical.h"
#include "import/kube/storage/storage.h"
#include "import/kube/workloads.h"

#include <string.h>

static int compare_pods(gconstpointer left, gconstpointer right)
{
    const Pod *a = left, *b = right;
    int order = strcmp(a->template->owner.space, b->template->owner.space);
    return order ? order : g_strcmp0(a->name, b->name);
}

/* Adds the pods that do not exist yet. */
static bool complete_pods(Kube *kube, fp_error *error)
{
    /* Templates are admitted by what running pods show, so that is learnt while all pods are real.
     */
    kube_learn_admission(kube);
    /* A release takes over the missing replicas of its workloads, and so comes after demand. A gang
     * counts members of every origin, and so comes last. */
    return kube_borrow_templates(kube, error) && kube_add_demand(kube, error) &&
           kube_plan_release(kube, error) && kube_join_gangs(kube, error);
}

/* Gives each pod what other objects mean for it. */
static bool qualify_pods(Kube *kube, fp_error *error)
{
    if (!kube_apply_storage(kube, error))
        return false;
    /* These judge a pod by the nodes that its volumes leave it, and by what it states itself:
     * devices go on to add resources and rules that no user wrote. */
    kube_doubt_gaps(kube);
    kube_doubt_pods(kube);
    kube_doubt_virtual_nodes(kube);
    if (!kube_add_devices(kube, error))
        return false;
    /* Quotas charge for the claims and the devices that were found above. */
    kube_apply_admission(kube);
    return true;
}

static void forget_intakes(Kube *kube)
{
    g_clear_pointer(&kube->intakes, interner_free);
    for (guint p = 0; p < kube->pods->len; p++)
        g_array_index(kube->pods, Pod, p).intake = NULL;
}

/* Pods no longer change, so like ones can be told. All else here needs their classes. */
static void fill_draft(Kube *kube)
{
    Id first_class = (Id)kube->draft->classes->len;
    g_autofree Id *class_of = kube_add_classes(kube);
    kube_note_examples(kube, class_of, first_class);
    kube_add_workloads(kube, class_of, first_class);
    kube_doubt_classes(kube, first_class);
    kube_finish_release(kube, class_of, first_class);
    kube_add_submissions(kube, class_of, first_class);
}

bool kube_finish(Kube *kube, fp_error *error)
{
    /* The later steps read the nodes' taints, so those that go away are lifted first. */
    kube_finish_nodes(kube);
    if (!complete_pods(kube, error))
        return false;
    /* From here on, nothing depends on the order in which the pods came. */
    g_array_sort(kube->pods, compare_pods);
    if (!qualify_pods(kube, error))
        return false;
    /* Memory peaks while the classes are made. */
    if (!kube->keeps_intakes)
        forget_intakes(kube);
    if (kube->pods->len > MANY_PODS)
        return_free_memory();
    fill_draft(kube);
    return true;
}
