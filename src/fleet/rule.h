/* The one fit rule: whether a workload may go on a node, how many may, and why no more. It
 * follows the filters of kube-scheduler 1.34. */
#pragma once

#include "fleet/state.h"

typedef struct {
    StopKind kind;
    Id detail; /* the resource, or the index among the class's constraints */
} Stop;

typedef struct {
    int64_t copies; /* at most FP_UNLIMITED */
    Stop stop;
} Room;

static inline int64_t copies_add(int64_t a, int64_t b)
{
    return MIN(a + b, FP_UNLIMITED);
}

/* The static half, uncached: a mask of Verdict. */
unsigned rule_verdict(const Eligibility *eligibility, const Node *node);

/* Copies of a class that can be put on a node one after another, under its constraints of the given
 * families. A spread is taken at today's minimum, which those copies may yet raise. */
Room rule_room(const State *state, Id class, Id node, ConstraintFamily families);

/* The same for copies that have a workload's pins. */
Room rule_room_like(const State *state, const Workload *like, Id node, ConstraintFamily families);

/* The same for one workload, under every constraint and its gang. It should be off its node: a move
 * evicts before it places. */
Room rule_room_for(const State *state, Id workload, Id node);

static inline bool rule_admits(const State *state, Id workload, Id node)
{
    return rule_room_for(state, workload, node).copies > 0;
}

/* A first test for scans, in which most nodes are full. No workload takes less than it asks for. */
static inline bool rule_plainly_lacks_room(const State *state, Amounts asked, Id node)
{
    const int64_t *free = state_free_on(state, node);
    bool lacks = false;
    FOR_EACH (amount, asked)
        lacks |= free[amount->resource] < amount->amount;
    return lacks;
}

/* Whether rule_room is above 0, constraints and pins aside. It divides nothing, and so is several
 * times faster. */
bool rule_has_room(const State *state, Id class, Id node);

/* Whether a workload is one that may leave its node. */
static inline bool rule_may_move(const State *state, Id workload)
{
    Id node = state->seats[workload].node;
    return state->fleet->workloads[workload].hold == HOLD_NONE && node != NO_ID &&
           state->status[node] <= NODE_DRAINING;
}

/* Whether the placed members of a workload's gang let it go on a node. */
bool gang_allows(const State *state, Id workload, Id node);

/* The first constraint that keeps a class off a node, or NULL. A shortage of volume slots is a
 * matter of room, and is left out. */
const Constraint *rule_constraint_against(const State *state, const Class *class, Id node);

/* Copies that resources alone allow. */
Room rule_resource_room(const State *state, const Class *class, Id node);

/* Copies that one constraint alone allows. */
int64_t rule_constraint_room(const State *state, const Class *class, const Constraint *constraint,
                             Id node);

/* The count from which a spread's skew is measured. */
int32_t rule_spread_floor(const State *state, const Constraint *constraint);

/* Whether a spread has its minDomains, without which that floor stays at 0. */
bool rule_spread_floats(const State *state, const Constraint *constraint);

/* Whether the next copy would be the first of a class that must stay together, and so pick the
 * domain for all: by one constraint, or by any. */
bool rule_awaits_first(const State *state, const Class *class, const Constraint *constraint);
bool rule_starts_affinity(const State *state, const Class *class);

/* The reason as a key, such as "memory" or "taint". */
const char *stop_name(const Fleet *fleet, Stop stop);

/* The reason in words, with the taint, selector or rule at fault. */
void stop_describe(const Fleet *fleet, Id class, Id node, Stop stop, GString *out);
