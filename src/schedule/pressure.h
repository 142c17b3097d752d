/* One resource as a flow from the reaches of workloads to groups of nodes, as if workloads could
 * be cut up. `demand` is by reach and `supply` by group. */
#pragma once

#include "fleet/state.h"

/* Adds what is free on each open node to its group. */
void pressure_add_supply(const State *state, Id resource, double *supply);

/* The most of the demand that any placement serves. */
double pressure_bound(const Fleet *fleet, const double *demand, const double *supply);

/* By group, its demand over its supply when the demand spreads as evenly as it can. These are the
 * flow's duals: what a unit of supply there is worth to work that cannot go elsewhere. */
void pressure_loads(const Fleet *fleet, const double *demand, const double *supply, double *loads);
