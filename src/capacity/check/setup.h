/* What every play of a release starts from: a derived fleet with a workload for each pod that may
 * come to be, and the part that each workload has. */
#pragma once

#include "capacity/market/market.h"
#include "capacity/repair/checker.h"
#include "fleet/release/release.h"

/* A change to the release or the cluster, to be tried as a remedy. All zeros changes nothing. */
typedef struct {
    bool keeps_templates;        /* those that may be unchanged are */
    Id rollout;                  /* that the next two are for */
    const RollingLimits *limits; /* or NULL */
    struct {
        Id class;
        Amount amount; /* in place of the class's own, unless it is 0 */
    } request;
    QuotaLimits quota_limits; /* in place of the fleet's, unless there are none */
    Moves moves;
    struct {
        const Market *market;
        Ids offers; /* which take turns */
        int64_t count;
    } nodes;
} Variation;

typedef struct {
    Id rollout; /* or NO_ID */
    Id partner; /* the other pod of its slot, or NO_ID */
    Id ghost;   /* stands in for it while it ends, since a spread then skips it; or NO_ID */
    Id node;    /* the only one that it may take, or NO_ID */
    int32_t deletion_cost;
    bool is_outdated, is_ownerless, has_claims;
} PodPart;

typedef struct {
    Interner *interner;
    Fleet *fleet;
    State *state;
    Rollout *rollouts; /* as varied, and with what each daemon wants */
    Id rollout_count;
    GHashTable *members; /* of each rollout: workloads by slot, the outdated one first */
    GArray *bystanders;  /* workloads of no rollout that wait or end */
    PodPart *parts;      /* by workload */
    uint8_t *phases;     /* by workload, at the start */
    bool keeps_templates;
    Id first_ghost;
    int32_t lowest_priority;
} Setup;

/* NULL with an error only if the fleet would be too large, or a move is not legal. */
Setup *setup_new(const Fleet *loaded, const Variation *variation, fp_error *error);
void setup_free(Setup *setup);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Setup, setup_free)

static inline const Class *setup_class(const Setup *setup, Id workload)
{
    return &setup->fleet->classes[setup->fleet->workloads[workload].class];
}

/* Whether it is one that the release is to create. */
static inline bool setup_is_fresh(const Setup *setup, Id workload)
{
    return !setup->parts[workload].is_outdated && setup->phases[workload] <= PHASE_WANTED;
}

/* What creating it takes of the quotas. */
Charge setup_charge(const Setup *setup, Id workload);
