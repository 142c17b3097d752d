/* One way that a roll could go. Each old node in turn is drained as kubectl would, and deleted. The
 * scheduler puts the evicted pods where it likes, on old nodes too.
 *
 * Where a drain sticks, the pods that hold it are noted and then evicted all the same, as they
 * would be once that is mended. So the later nodes are tried too. */
#pragma once

#include "capacity/roll/successors.h"
#include "capacity/scheduler/scheduler.h"

/* Once it is evicted. A volume on the old node's own disk goes with that node. */
static inline bool never_runs_again(Hold hold)
{
    return hold == HOLD_LOCAL_VOLUME || hold == HOLD_REFUSED || hold == HOLD_OVER_QUOTA;
}

/* A pod that keeps a node from being drained. */
typedef struct {
    Id workload, node;
    Id waiting; /* the pod that has no node, and so uses up its budget; or NO_ID */
} Sticking;
typedef LIST_OF(Sticking) Stickings;

/* Of one class's running copies, on the way. */
typedef struct {
    int64_t most_down; /* at once */
    int64_t waited;    /* for a node, until one was replaced */
} Dip;

typedef struct {
    GArray *stickings;
    GArray *stranded;      /* workloads that ran, and have no node at the end */
    Dip *dips;             /* by class */
    Id *evicted, *waiting; /* by step: from its node, and with no node once that is drained */
    int64_t evictions;
    int64_t for_room; /* those of the stickings and the stranded that more nodes might prevent */
} RollOutcome;

void roll_outcome_clear(RollOutcome *outcome);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RollOutcome, roll_outcome_clear)

typedef struct {
    State *state;
    KubeScheduler *scheduler; /* of that state */
    Successions steps;
    Ids pending; /* today; they take room that opens up */
    Watch *watch;
} RollStage;

/* With `surge` new nodes ahead of the old ones. It leaves the stage's state at the end of the roll,
 * unless it `stops_early`, at the first want of room. */
RollOutcome roll_rehearse(const RollStage *stage, int64_t surge, Random random, bool stops_early);
