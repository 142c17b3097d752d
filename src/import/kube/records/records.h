/* What is kept of Kubernetes objects. They come in any order, so they are first boiled down to
 * these records, and joined into classes once every file has been read. */
#pragma once

#include "fleet/draft/draft.h"
#include "import/kube/records/object_records.h"
#include "input/value.h"

/* A pod template that lost anything to a dump has this annotation, since it can then no longer be
 * shown to equal another. */
#define REDACTED_KEY "fleetplan/redacted"
#define NAMESPACE_NAME_KEY "kubernetes.io/metadata.name"

/* The priorities below which a pod is a placeholder. */
typedef struct {
    int64_t any, pause; /* the second for one with a pause container */
} Expendable;

/* cluster-autoscaler's cutoff, and any pause pod of negative priority. */
#define DEFAULT_EXPENDABLE ((Expendable){-10, 0})

/* A kind that could not be listed, or only within one namespace. */
typedef struct {
    const char *resource, *within;
} ListingGap;
typedef LIST_OF(ListingGap) ListingGaps;

/* Where the objects came from. Each text is NULL until the input tells it. */
typedef struct {
    const char *name;    /* of the cluster */
    const char *context; /* in which it was listed */
    const char *date;    /* of the listing */
    const char *uid;     /* of its kube-system namespace */
    const char *space;   /* for manifests that name none */
    ListingGaps gaps;
    bool is_mixed;  /* reading failed at a second cluster */
    bool is_sought; /* reading is to stop as soon as the UID is known */
} ClusterOrigin;

/* A folder holds much that is no object, and many objects twice. */
typedef struct {
    bool is_open;
    const char *kind; /* of items that name none, by their file's path; or NULL */
    int64_t objects;  /* of kinds that are read */
    int64_t listings; /* each is a whole dump of its own */
    bool has_nodes;   /* the latest file */
} FolderReading;

typedef struct ReleaseDraft ReleaseDraft;

typedef struct {
    Draft *draft;
    ReleaseDraft *release; /* or NULL */
    Interner *interner;    /* the fleet's */
    /* Each pod may have its own template and intake, so these are not kept with the fleet. */
    Interner *templates, *intakes;
    bool keeps_intakes; /* past admission, for a resize */
    ClusterOrigin origin;
    FolderReading folder;
    Expendable expendable;
    const char *default_priority_class; /* or NULL */
    GArray *nominations;
    int threads; /* that may read a file */
    bool in_manifest;
    bool reads_preferences; /* what only the scheduler's scores need */
    const Piece *piece;     /* the object that is being read */
    GArray *pods, *controllers, *budgets, *node_pools;
    GArray *virtual_nodes;
    GHashTable *records;        /* see RECORDS_OF() */
    GHashTable *facts;          /* by interned Ref */
    Interner *listed;           /* Refs, */
    GPtrArray *listed_groups;   /* and by their numbers: see kube_listed_group() */
    GHashTable *origins;        /* of the request, by Template */
    GHashTable *device_objects; /* by interned Ref */
    bool has_hami;
    GPtrArray *kindless; /* items of a list that has not yet said what it holds */
    bool saw_nodes, saw_pods;
} Kube;

Kube *kube_new(Draft *draft, Expendable expendable);
void kube_free(Kube *kube);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Kube, kube_free)

Ref kube_ref(Kube *kube, const char *space, const char *kind, const char *name);

/* Empty facts are made for an object that has none yet. */
Facts *kube_facts(Kube *kube, Ref ref);

/* The API group with which an object itself was in the input, or NULL if it was not. This is no
 * part of its facts, since every pod has it. The place is valid until the next call. */
const char **kube_listed_group(Kube *kube, Ref ref);

/* The GArray in which a reader keeps its records of one type, until they are joined. */
#define RECORDS_OF(kube, Type) kube_records(kube, #Type, sizeof(Type))
GArray *kube_records(Kube *kube, const char *type, guint size);

/* "namespace/Kind/name", interned. */
const char *kube_name(Kube *kube, Ref ref);

/* Gives a pod another spec, for what other objects add to its own. */
void kube_respec(Kube *kube, Pod *pod, Spec spec);
void kube_retemplate(Kube *kube, Pod *pod, Template template);

/* The controller among an object's owners, with no name if it has none. */
Ref kube_controller_of(Kube *kube, Value object, const char *space);

/* The objects that stand above one, the nearest first, after that one itself. */
#define FOR_EACH_MAKER(link, kube, ref)                                                            \
    for (Lineage link = {ref}; link.depth < LONGEST_OWNER_CHAIN; link = kube_step_up(kube, link))

enum {
    LONGEST_OWNER_CHAIN = 8
};

typedef struct {
    Ref at;
    int depth;
} Lineage;

Lineage kube_step_up(Kube *kube, Lineage link);

/* A count of replicas or the like. */
int64_t kube_count(Value value, int64_t otherwise);

/* A number, or a percentage of `total` rounded up. -1 if it is neither. */
int64_t kube_scaled(const char *text, int64_t total);
