/* A pod as admission sees it: what each container states, and what quotas choose pods by. */
#pragma once

#include "import/kube/admission/resource_list.h"

typedef enum {
    SIDE_REQUESTS,
    SIDE_LIMITS,
    SIDES
} ResourceSide;

typedef enum {
    CONTAINER_MAIN,
    CONTAINER_INIT,
    CONTAINER_SIDECAR, /* an init container that goes on running */
} ContainerKind;

/* All of these are interned among the reader's intakes, and so have no padding. */
typedef struct {
    const char *name;
    ResourceList states[SIDES];
    int64_t kind;
} Container;
typedef LIST_OF(Container) Containers;

typedef enum {
    TRAIT_DEADLINE = 1,
    TRAIT_CROSS_NAMESPACE = 2, /* it has an affinity to pods of other namespaces */
} PodTrait;

typedef struct Intake {
    Containers containers;   /* the init containers first */
    ResourceList own[SIDES]; /* at the level of the pod */
    ResourceList overhead;
    const char *priority_class;
    const char *refusal; /* for anything but its resources, or NULL */
    int64_t traits;
} Intake;

/* A container's limit stands in for a missing request, as it does before admission begins. */
Intake kube_intake(Kube *kube, Value spec);

/* Sets the member `resources` of a container or a pod's spec. */
void intake_write_resources(json_object *holder, const ResourceList states[SIDES]);

/* Of a whole pod but for its overhead, in thousandths; or UNSTATED. */
Wide intake_total(const Intake *intake, ResourceSide side, const char *name);

/* The first container that does not state a resource, or NULL. */
const Container *intake_silent_on(const Intake *intake, ResourceSide side, const char *name);

/* Gives a pod another intake, and its request what that adds. */
void kube_change_intake(Kube *kube, Pod *pod, Intake intake);

/* `fresh` with what `running` has beyond `made`, the template that made it. */
Intake intake_carried_over(Kube *kube, Intake fresh, const Intake *made, const Intake *running);
