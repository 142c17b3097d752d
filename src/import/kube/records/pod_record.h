/* What is kept of a pod, or of the copies that a template stands for. */
#pragma once

#include "fleet/fleet.h"

/* An object's identity, from interned strings. */
typedef struct {
    const char *space, *kind, *name;
} Ref;

/* What the pods of one controller revision have in common. It is interned, and so may have no
 * padding. */
typedef struct {
    Ref owner; /* with no name for an ownerless pod */
    const Spec *spec;
    const char *priority_class; /* only where the priority itself is not given */
    int32_t priority;
    bool never_preempts, is_system;
    bool has_own_node; /* each pod gets a node made for it, as on Fargate */
    bool pauses;       /* it has a pause container, and a priority that may be negative */
} Template;

/* A group of pods that start together. */
typedef struct {
    Ref group;            /* with no name if a pod only says `within` */
    const char *within;   /* a node label that the members share, or NULL */
    int32_t least;        /* members that will do; 0 for all of them */
    int16_t is_queued;    /* Kueue lets it in */
    int16_t is_exclusive; /* it wants its domains to itself */
} GangMark;

/* A pod's part in a release. */
typedef struct {
    Id object; /* of the release, from 1; 0 for none */
    Id slot;
    bool is_outdated;
    bool makes_way; /* it goes without waiting for a new pod to be ready */
} Enlistment;

typedef enum {
    POD_BOUND,
    POD_PENDING,
    POD_ASKED,  /* from a manifest */
    POD_DAEMON, /* the template of a DaemonSet */
} PodKind;

typedef struct PodDevices PodDevices;

/* What a pod's own resource claims add to one line of a quota. */
typedef struct {
    const char *line;
    int64_t count;
} DeviceCharge;

typedef struct {
    const DeviceCharge *items;
    size_t count;
    int64_t is_unsure; /* it may be charged more, or be waiting for room in the quota */
} DeviceCharges;

/* A claim that each new pod of a class brings. It is interned. */
typedef struct {
    const char *storage_class; /* NULL if it is not known */
    int64_t bytes;             /* 0 if that is not known */
    int64_t is_ephemeral;
} NewClaim;
typedef LIST_OF(NewClaim) NewClaims;

typedef enum {
    MOUNT_NONE,
    MOUNT_CLAIM,
    MOUNT_TEMPLATE,  /* a StatefulSet's claim, NAME-POD */
    MOUNT_EPHEMERAL, /* the claim POD-NAME, which ends with the pod */
    MOUNT_INLINE,    /* a disk with no claim */
} MountKind;

typedef struct VolumeRequest VolumeRequest;

/* One of a pod's volumes. It leaves out the pod's name, so that replicas have equal ones. */
typedef struct {
    int64_t kind; /* a MountKind, widened so that the struct has no padding */
    const char *name, *claim;
    const VolumeRequest *spec;   /* or NULL */
    const char *driver, *handle; /* of an inline disk */
} Mount;
typedef LIST_OF(Mount) Mounts;

typedef struct {
    const char *name, *node, *created;
    const Template *template;
    Labels labels;
    Mounts mounts;
    const NodeAffinities *pins; /* of the volumes that it has, where a new replica's would differ */
    const GangMark *gang;       /* or NULL */
    const PodDevices *devices;  /* or NULL */
    const Request *held;        /* as a workload's */
    const DeviceCharges *device_charges; /* or NULL */
    const struct Intake *intake;         /* until admission is done, unless intakes are kept */
    const Admission *admission;          /* NULL if no quota or rule bears on it */
    NewClaims new_claims;
    Doubts doubts;
    int64_t copies;
    int64_t started; /* as a workload's */
    double move_cost;
    PodKind kind;
    Hold hold;         /* a firm one */
    uint32_t traits;   /* a mask of Trait */
    bool is_missing;   /* pending, though there is no such pod yet */
    bool prefers_arch; /* its preferred node affinity names one */
    bool has_claims;   /* those that it would bring are there already */
    bool is_suspended; /* missing until a person or a queue lets it start */

    /* Only with a release. */
    int32_t deletion_cost;
    Enlistment enlistment;

    const Preferences *preferences; /* or NULL, if they are not read */
} Pod;
typedef LIST_OF(Pod) Pods;

static inline bool pod_exists(const Pod *pod)
{
    return !pod->is_missing && pod->kind <= POD_PENDING;
}

/* Whether it is a DaemonSet's pod that waits for room on the node that it was made for. */
static inline bool pod_awaits_own_node(const Pod *pod)
{
    return pod->kind == POD_PENDING && pod->node && *pod->node;
}

/* Whether the API server has seen neither it nor a pod that it is a copy of. */
static inline bool pod_is_from_template(const Pod *pod)
{
    return !pod->created;
}
