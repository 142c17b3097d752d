/* The least that must be paid for nodes, if the capacity of like nodes could be pooled. No real
 * packing costs less, so it is a bound; its solution is also a good first guess. */
#pragma once

#include "fleet/rule.h"

/* Something that may be had in any number, at a price. */
typedef struct {
    double price;
    Id family; /* wares of one family share their limit */
    int64_t most;
    int64_t multiple; /* they are paid for so many at a time; searches are given 1 */
} Ware;
typedef LIST_OF(Ware) Wares;

typedef struct Pooled Pooled;

Pooled *pooled_new(Wares wares);
void pooled_free(Pooled *pooled);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pooled, pooled_free)

/* Requires that `loose`, which may be seated or not, all fit beside the state's other workloads.
 * `ware_of` gives, by node, the ware that it is a sample of, or NO_ID for one that is there for
 * nothing. Cases share their wares. This changes the state. */
void pooled_add_case(Pooled *pooled, State *state, Ids loose, const Id *ware_of);

/* Returns the bound, and fills `counts` by ware. Branching tightens both, and takes most of the
 * time. */
double pooled_solve(Pooled *pooled, bool may_branch, double *counts);

/* A bound raised to the next sum that the prices can make. */
double wares_round_up(Wares wares, double bound);
