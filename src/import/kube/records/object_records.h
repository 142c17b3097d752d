/* What is kept of the objects around pods. Storage, devices and admission have their own. */
#pragma once

#include "import/kube/records/pod_record.h"

/* An object that makes pods, or a pod in a manifest. It stays JSON until every file has been read,
 * since other objects change what it makes. */
typedef struct {
    Ref ref;
    char *json;
    const char *file;
    size_t line;
    bool in_manifest;
    const GangMark *gang; /* or NULL */
    const char
        *missing_lender; /* the object that has its template and is not in the input, or NULL */
} Controller;
typedef LIST_OF(Controller) Controllers;

typedef struct {
    Ref ref;
    Selector selector;
    int64_t allowed; /* by its status, or -1 with none */
    const char *min_available, *max_unavailable;
    int64_t healthy, desired; /* by its status too */
    bool always_evicts_unready;
} BudgetObject;

/* What is known of an object, whatever its kind. */
typedef struct {
    const Ref *maker; /* its controller */
    const Ref *owner; /* the same, unless its pods' class is named after the object itself */
    Labels labels;    /* of a namespace */
    const char *hpa;
    int64_t hpa_min, hpa_max; /* of the autoscaler that targets it */
    const GangMark *gang;     /* that the pods below it form, or NULL */
    int64_t pods_per_replica; /* where an autoscaler counts groups of pods; else 0 */
    int64_t surge;            /* that a Deployment's rollout cannot do without */
    int32_t priority;         /* of a priority class */
    bool never_preempts;      /* of a priority class */
    bool has_priority;        /* those two are known */
    bool is_virtual;          /* of a node, which is then not in the draft */
    bool is_old;              /* of a node that has had its time to start */
} Facts;

/* A node that the scheduler has promised to a pod, which waits there for its victims to end. */
typedef struct {
    const char *node;
    const Template *template;
} Nomination;
typedef LIST_OF(Nomination) Nominations;
