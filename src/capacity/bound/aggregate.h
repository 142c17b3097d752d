/* The least that must be paid for nodes, if the capacity of like nodes could be pooled. No real
 * packing costs less, so it is a bound; its solution is also a good first guess. */
#pragma once

#include "base/watch.h"
#include "capacity/bound/aggregate_case.h"
#include "capacity/bound/baseline.h"
#include "solve/node_type.h"

typedef struct Aggregate Aggregate;

Aggregate *aggregate_new(NodeTypes node_types, Watch *watch);
void aggregate_free(Aggregate *aggregate);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Aggregate, aggregate_free)

/* Holds the node types to the limits that they draw on. */
void aggregate_limit(Aggregate *aggregate, SharedLimits limits);

/* Requires that the counts of the node types, each times its weight, add up to at least so much. */
void aggregate_require(Aggregate *aggregate, const double *weights, double least);

/* Requires that `loose`, which may be seated or not, all fit beside the state's other workloads.
 * `type_of` gives, by node, the node type that it is a sample of, or NO_ID for one that is there
 * for nothing. Cases share their node types. This changes the state. */
void aggregate_add_case(Aggregate *aggregate, State *state, Ids loose, const Id *type_of);

/* Lets the next case do without so many copies, by class. Over all cases, no class does without
 * more than it has: the cases are losses of different domains, and a copy is in only one. */
void aggregate_excuse(Aggregate *aggregate, Id classes, const int64_t *copies,
                      const int64_t *totals);

/* Returns the bound, and fills `counts` by node type. Branching tightens both, and takes most of
 * the time. It may be solved again with more requirements. */
double aggregate_solve(Aggregate *aggregate, bool may_branch, double *counts);

/* The most that counts as meeting a bound, given the solvers' tolerances. */
static inline double bound_with_slack(double bound)
{
    return bound * (1 + 1e-5) + 1e-6;
}

/* For each WantedClass alone, a bound on the copies that fit after any moves. Unlike the flows, it
 * holds every workload to all its resources at once. */
void aggregate_most_copies(const Baseline *baseline, GArray *wanted, Watch *watch);
