/* What a workload asks of a node: resources and rules. Importers translate into these terms. */
#pragma once

#include "fleet/selector.h"
#include "text/units.h"

/* All of these are interned and so compared as bytes, which padding would upset. */
#pragma GCC diagnostic push
#pragma GCC diagnostic error "-Wpadded"

typedef struct {
    int64_t resource;
    int64_t amount;
} Amount;

/* Sorted by resource, with no zeros. */
typedef LIST_OF(Amount) Amounts;

/* Ways in which what a request takes depends on its node, as a mask. */
typedef enum {
    TAKES_EVERY_CPU = 1,
    TAKES_ALL_MEMORY = 2,
    TAKES_MEMORY_BY_CPU = 4, /* more, in step with the CPUs that it gets */
    TAKES_THREADS = 8, /* it shares cores with its gang, and so is not rounded to whole ones */
    TAKES_WHOLE_RESOURCES = 16, /* all that its node has of those in `whole` */
} Takes;

typedef struct {
    Amounts amounts;
    int32_t gpus;      /* devices, */
    int32_t gpu_share; /* and thousandths of each */
    int64_t takes;
    int64_t memory_to_start; /* that must be free, where that is more than it takes; or 0 */
    Ids whole;               /* resources; their amounts are the least that it takes */
} Request;

/* Only taints that keep a workload off: NoSchedule and NoExecute. */
typedef struct {
    const char *key, *value, *effect;
} Taint;
typedef LIST_OF(Taint) Taints;

/* A NULL member matches anything. */
typedef Taint Toleration;
typedef Taints Tolerations;

/* A node must match any one of the selectors. */
typedef LIST_OF(Selector) NodeAffinity;

/* A node must satisfy all of them. */
typedef LIST_OF(NodeAffinity) NodeAffinities;

typedef struct {
    NodeAffinities affinities;
    Tolerations tolerations;
    NodeAffinities pins; /* where its volumes can be reached or made; a spread ignores these */
} Eligibility;

typedef struct {
    const char *address; /* NULL for all */
    const char *protocol;
    int64_t number;
} Port;
typedef LIST_OF(Port) Ports;

/* Picks workloads, and the node label that divides them into domains. */
typedef struct {
    const char *key;
    const Selector *selector; /* NULL picks the term's own class */
    Texts spaces;
    const Selector *space_selector; /* more namespaces, or NULL */
} Term;
typedef LIST_OF(Term) Terms;

typedef struct {
    Term term;
    int32_t max_skew, min_domains;
    int32_t honors_affinity, honors_taints; /* whether nodes that fail these go uncounted */
} Spread;
typedef LIST_OF(Spread) Spreads;

typedef enum {
    ACCESS_MANY_NODES,
    ACCESS_ONE_NODE,
    ACCESS_ONE_POD,
} VolumeAccess;

/* A volume that every copy mounts, and that other classes may mount too. */
typedef struct {
    const char *name;
    int32_t access;
    Id slots; /* the resource of which it takes one on each node that uses it, or NO_ID */
} SharedVolume;
typedef LIST_OF(SharedVolume) SharedVolumes;

enum {
    MOST_GANG = 100000
};

typedef struct {
    const char *within;  /* a node label that its members share, or NULL */
    int32_t size;        /* 2 or more; 0 for no gang */
    int32_t apart;       /* no two members share a node */
    const char *prefers; /* a label that they share as far as there is room, or NULL; no rule */
} Gang;

typedef struct {
    Request request;
    Eligibility eligibility;
    Ports ports;
    Spreads spreads;
    Terms affinity, anti_affinity;
    int64_t max_per_node; /* 0 for no limit */
    Gang gang;
    SharedVolumes volumes;
} Spec;

#pragma GCC diagnostic pop

static inline int64_t amounts_find(Amounts amounts, Id resource)
{
    FOR_EACH (amount, amounts)
        if (amount->resource == resource)
            return amount->amount;
    return 0;
}

/* Sorts the array, and drops zeros. */
Amounts amounts_intern(Interner *interner, GArray *amounts);

Amounts amounts_plus(Interner *interner, Amounts amounts, Amount more);

/* Sorts the array too, and drops repeats. */
Taints taints_intern(Interner *interner, GArray *taints);
Taints taints_shared(Interner *interner, Taints a, Taints b);

/* The affinity of one selector. */
NodeAffinity affinity_of(Interner *interner, Selector selector);

Eligibility eligibility_with(Interner *interner, Eligibility eligibility, NodeAffinity affinity);

bool tolerates(Tolerations tolerations, const Taint *taint);
bool affinity_matches(NodeAffinity affinity, Labels labels, const char *name);
void affinities_teach(NodeAffinities affinities, Vocabulary *vocabulary);
bool term_covers_space(const Term *term, const char *space, Labels space_labels);
bool ports_clash(Ports a, Ports b);

void taint_describe(const Taint *taint, GString *out);
void affinity_describe(NodeAffinity affinity, GString *out);

void pin_describe(NodeAffinity pin, GString *out);

/* Every rule in words, a line each. Equal rules give equal text, in any run. */
void spec_describe_rules(const Spec *spec, GString *out);
