/* What runs where. Each thread has its own state over the one fleet. A state records what it is
 * told; whether that was allowed is for the fit rule to say. */
#pragma once

#include "base/census.h"
#include "fleet/fleet.h"

typedef enum {
    NODE_OPEN,
    NODE_DRAINING, /* takes nothing new, and its workloads may leave */
    NODE_CLOSED,   /* takes nothing new, but it and its workloads count as before */
    NODE_LOST,     /* empty and tainted, but still a member of its domains */
    NODE_ABSENT,   /* empty and no part of the fleet: deleted, or not yet bought */
} NodeStatus;

/* Where one workload is. */
typedef struct {
    uint64_t devices;
    Id node;  /* NO_ID for nowhere */
    Id place; /* in that node's roster */
} Seat;

/* The workloads of one node. */
typedef struct {
    Id *workloads;
    Id count, capacity;
} Roster;

typedef struct {
    const Fleet *fleet;
    int64_t *free;        /* [node][resource], counting placeholders' room as free; may be < 0 */
    int64_t *placeheld;   /* the same shape; NULL with no placeholders */
    int32_t *device_free; /* thousandths of each GPU; NULL unless some are shared */
    size_t *first_device; /* of each node, and one past the last */
    uint8_t *status;
    Roster *rosters;       /* by node */
    Seat *seats;           /* by workload */
    Census *censuses;      /* by counter */
    int32_t **members;     /* [scope][domain]: nodes that count */
    int32_t *live_domains; /* by scope: those with members */
    GArray *journal;       /* NULL until the first mark */
} State;

/* All the nodes, and no workloads. */
State *state_empty(const Fleet *fleet);

/* The fleet as it was loaded. */
State *state_today(const Fleet *fleet);

/* It has no marks. */
State *state_copy(const State *other);

/* Another state's nodes, with the workloads that `keep` accepts. */
State *state_copy_some(const State *other, bool (*keep)(const State *other, Id workload));

/* The same state over a fleet that was derived from its own. The added nodes are absent. */
State *state_extend(const State *other, const Fleet *derived);

void state_free(State *state);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(State, state_free)

/* With `devices` 0, it takes the fullest GPUs that have room. */
void state_place(State *state, Id workload, Id node, uint64_t devices);
void state_remove(State *state, Id workload);

/* Adds, disables or deletes a node. One that is lost or absent must be empty. */
void state_set_status(State *state, Id node, NodeStatus status);

/* Rolling back to a mark restores everything, down to the order of each node's workloads. */
size_t state_mark(State *state);
void state_rollback(State *state, size_t mark);

/* Gives up every mark, so that a long run keeps no history. */
void state_forget(State *state);

static inline Ids state_workloads_on(const State *state, Id node)
{
    return (Ids){state->rosters[node].workloads, (size_t)state->rosters[node].count};
}

/* From the last to the first, so the loop may remove the workload that it has come to. */
#define FOR_EACH_ON_NODE(workload, state, node)                                                    \
    for (Id workload##_place = (state)->rosters[node].count, workload;                             \
         workload##_place-- > 0 &&                                                                 \
         (workload = (state)->rosters[node].workloads[workload##_place], true);)

static inline const int64_t *state_free_on(const State *state, Id node)
{
    return state->free + (size_t)node * (size_t)state->fleet->resource_count;
}

/* What a class may use of a resource: placeholders give way only to one that preempts. */
static inline int64_t state_free_for(const State *state, const Class *class, Id node, Id resource)
{
    size_t at = (size_t)node * (size_t)state->fleet->resource_count + (size_t)resource;
    return state->free[at] - (state->placeheld && !class->preempts ? state->placeheld[at] : 0);
}

typedef LIST_OF(int32_t) Devices;

/* The thousandths that are free on each GPU of a node; none unless they are tracked. */
static inline Devices state_devices(const State *state, Id node)
{
    if (!state->device_free)
        return (Devices){0};
    size_t first = state->first_device[node];
    return (Devices){state->device_free + first, state->first_device[node + 1] - first};
}

/* The least count of a counter over the domains that have nodes. */
static inline int32_t state_least(const State *state, Id counter)
{
    const Census *census = &state->censuses[counter];
    int32_t domains = state->live_domains[state->fleet->counters[counter].scope];
    return census->occupied && census->occupied == domains ? census->lowest : 0;
}
