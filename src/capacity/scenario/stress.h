/* Whether all of a scenario fits together, after the worst loss if it has one. As for a purchase,
 * the new demand is placed first, and a domain is lost from the fleet that has grown. */
#pragma once

#include "capacity/scenario/loss.h"
#include "capacity/scenario/scenario.h"
#include "capacity/search/move_plan.h"

typedef struct {
    MovePlan *plan;                   /* whose `stuck` leaves out the blocked */
    GArray *apart;                    /* ownerless, or tied to a lost volume */
    GArray *blocked;                  /* by spread */
    int64_t displaced, displaced_new; /* the second are of the new demand, and among the first */
    int64_t refused;                  /* by admission */
} Outcome;

typedef struct {
    const Scenario *scenario;
    const State *start;
    Ids unplaced; /* at the start */
    State *grown; /* with a loss: the start, with the new demand that has room; otherwise NULL */
    Domains domains;
    GArray *impacts; /* of each domain with nothing moved, the worst first */
    Outcome kept;    /* with the lost nodes tainted, or with no loss */
    Outcome deleted; /* with them gone; only where that makes a difference */
} Stress;

/* It borrows its arguments. `unplaced` has the scenario's demand and whatever must leave. */
Stress *stress_new(const Scenario *scenario, const State *start, Ids unplaced,
                   SearchOptions search_options, fp_error *error);
void stress_free(Stress *stress);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stress, stress_free)

/* The same case by other options. */
bool stress_outcome(const Stress *stress, NodeStatus lost_status, SearchOptions search_options,
                    Outcome *outcome, fp_error *error);
void outcome_clear(Outcome *outcome);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Outcome, outcome_clear)

/* Those that would wait for a node, whatever the cause. */
static inline int64_t outcome_waiting(const Outcome *outcome)
{
    return outcome->plan->stuck->len + outcome->blocked->len + outcome->apart->len +
           outcome->refused;
}

/* The running workloads that need a new node. */
static inline int64_t outcome_displaced_running(const Outcome *outcome)
{
    return outcome->displaced - outcome->displaced_new;
}

/* "Losing zone a, the worst of 3, displaces 12 workloads. ", or nothing. */
void stress_describe_loss(const Stress *stress, GString *out);

/* Where many workloads compete for too little room, it says what the count of those left out means.
 */
void stress_say_who_waits(const Stress *stress, Report *report);

/* The rows of its plan, with those that are unplaced or apart. The result is the caller's. */
Rows *stress_rows(const Stress *stress);

/* The tables "unplaced", "apart" and "losses", and those of the scenario. */
void stress_report(const Stress *stress, const Rows *rows, size_t most_shown, Report *report);
