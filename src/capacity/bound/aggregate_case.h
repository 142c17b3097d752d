/* One case of the aggregate relaxation, as numbers: kinds of workload, and the supplies that they
 * can go to. The first supplies are one node of each node type. Each of the others is a group of
 * nodes that are there for nothing. */
#pragma once

#include "base/watch.h"
#include "fleet/state.h"

typedef struct {
    double count;    /* infinite for the kind of which there are to be the most copies */
    double *needs;   /* by dimension, where the largest of any kind is 1 */
    double *caps;    /* by supply: the most copies */
    GArray *classes; /* of its workloads */
} CaseKind;
typedef LIST_OF(CaseKind) CaseKinds;

typedef struct {
    Id node_types, supplies;
    Id dimensions; /* the resources, and then any roundings of GPU shares */
    double *room;  /* [supply][dimension]; infinite for no limit */
    GArray *kinds;
} AggregateCase;

/* A class of which there are to be the most copies, with at most `caps` on each node. */
typedef struct {
    Id class;
    int64_t *caps;
    int64_t most; /* the result */
} WantedClass;
typedef LIST_OF(WantedClass) WantedClasses;

/* It takes `loose` off their nodes. `type_of` gives, by node, the node type that it is a sample of,
 * or NO_ID. The last kinds are the `wanted`, each with a count of 0. */
AggregateCase aggregate_case_of(State *state, Ids loose, const Id *type_of, Id node_types,
                                WantedClasses wanted);
void aggregate_case_clear(AggregateCase *one);

static inline const double *aggregate_case_room(const AggregateCase *one, Id supply)
{
    return one->room + (size_t)supply * (size_t)one->dimensions;
}

/* Whether two supplies hold just the same. */
bool aggregate_case_alike(const AggregateCase *one, Id supply, Id other);

/* The most that a supply can earn, if each copy that it holds earns `values`, by kind. */
double aggregate_case_worth(const AggregateCase *one, Id supply, const double *values,
                            Watch *watch);
