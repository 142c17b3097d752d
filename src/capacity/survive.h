/* Buying so that the demand still fits after the loss of any one domain. */
#pragma once

#include "capacity/loss.h"
#include "capacity/shop.h"

typedef struct {
    const char *key;
    int64_t work;     /* for one pass over the domains */
    GArray *violated; /* names of the domains that needed a purchase, in that order */
    Pool *pool;
    int64_t beyond_help; /* workloads without room, over all losses, after the latest buying */
    NodeStatus status;   /* of lost nodes: NODE_LOST, or NODE_ABSENT if they are deleted */
} Survival;

/* A second shop, on the state after a loss, and those that found no room there at once. */
typedef struct {
    State *state;
    Shop *shop;
    GArray *homeless;
} Aftermath;

bool aftermath_of(const Shop *shop, const Survival *survival, const Domains *domains, Id domain,
                  Aftermath *after, fp_error *error);
void aftermath_clear(Aftermath *after);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Aftermath, aftermath_clear)

/* Loses each domain in turn, and buys for those that fail, until all pass or nothing helps. */
bool survive_by_buying(Shop *shop, Survival *survival, fp_error *error);

/* An Approve, whose context is a Survival: losses leave no more without room than before. */
bool survives(Shop *shop, const void *context);

/* The toll of each domain's loss on a state, in the order of `domains`. */
GArray *survival_tolls(const Survival *survival, const State *state, const Domains *domains,
                       Means means);
