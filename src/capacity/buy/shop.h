/* A purchase in progress. Its fleet has spare nodes of every offer, which are absent until they
 * are bought. Stocking more rebuilds the fleet and the mover: ids stay, but pointers and
 * checkpoints do not. */
#pragma once

#include "capacity/market/market.h"
#include "capacity/market/stock.h"
#include "capacity/search/move_plan.h"
#include "capacity/search/shrink.h"

typedef struct {
    Id offer;
    Id first_daemon; /* among the fleet's workloads */
} Spare;

typedef struct {
    const Market *market;
    const State *origin;
    SearchOptions search_options;
    int64_t *allowance; /* by offer: the most of its family that this shop may buy */
    int64_t *cap;       /* by offer: the most of itself */
    bool *barred;       /* by offer */
    int64_t *limits;    /* as the market's: what this shop may draw in all */
    bool ignores_limits;
    GArray *drawing; /* the offers that draw on those, and of which it has ever bought */

    Interner *interner;
    GArray *spares, *nodes, *daemons; /* behind those of the origin's fleet */
    GHashTable *spares_of;            /* nodes, by offer */
    size_t *last_found;               /* among those, by offer */
    Fleet *fleet;
    State *start;
    Mover *mover;
} Shop;

/* It borrows the market and the origin. NULL if the fleet would pass its limits. */
Shop *shop_new(const Market *market, const State *origin, SearchOptions search_options,
               fp_error *error);
void shop_free(Shop *shop);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Shop, shop_free)

/* Makes sure of `wanted[offer]` spares, or with NULL of one, as far as the fleet's limits allow. */
void shop_stock(Shop *shop, const int64_t *wanted);

/* How many more of an offer there are; and how many of those can be had, if it is not barred,
 * within its NodePool's limits. */
int64_t shop_unsold(const Shop *shop, Id offer);
int64_t shop_available(const Shop *shop, Id offer);

/* The limit of its NodePool that one more would pass, or NULL. */
const PoolLimit *shop_limit_on(const Shop *shop, Id offer);

/* A new array: what is left of each of the market's limits. */
int64_t *shop_limits_left(const Shop *shop);

/* Lets a second shop buy only what this one still may. */
void shop_hand_on_limits(const Shop *shop, Shop *second);

/* Buys a spare, which starts its daemons. NO_ID if there is none to be had. */
Id shop_buy(Shop *shop, Id offer);

/* The same in the shop's mover or in a copy of it. With a copy, the shop stays as it is. */
Id shop_buy_in(Shop *shop, Mover *mover, Id offer);

/* What is bought and moved after the beginning of a trial is undone at its end. */
typedef struct {
    Checkpoint checkpoint;
    guint drawing;
} ShopTrial;

ShopTrial shop_begin_trial(Shop *shop);
void shop_end_trial(Shop *shop, ShopTrial trial);

/* Buys up to `count` spares, and counts what is left only once. `nodes` may be NULL. */
void shop_buy_many(Shop *shop, Id offer, int64_t count, GArray *nodes);

/* Stocks and buys so many of each offer. */
void shop_buy_all(Shop *shop, const int64_t *counts);

/* Buys what is left of the bundles that it has begun. */
void shop_fill_bundles(Shop *shop);

/* Takes back a bought node that holds only its daemons. */
void shop_return(Shop *shop, Id node);

/* The offer of a bought node, or NO_ID for any other. */
Id shop_offer_of(const Shop *shop, Id node);

int64_t shop_bought(const Shop *shop, Id offer);
int64_t shop_billed(const Shop *shop, Id offer); /* those, up to whole bundles */
double shop_cost(const Shop *shop);

/* The offers that were bought, by pool, type and zone. */
GArray *shop_order(const Shop *shop);

/* Continues from the end of a plan that was made from this shop's mover. */
void shop_adopt(Shop *shop, const MovePlan *plan);

/* The ways to buy. Each takes those that it places out of `unplaced`. */

/* One node at a time, for workloads that find no room. It buys the offer that costs least for each
 * copy, or the cheapest that admits one; and only offers of `type`, unless that is NULL. */
void shop_greedily(Shop *shop, GArray *unplaced, bool cheapest, const char *type);

/* For a member of a gang that no domain has room for: buys that room where it costs least, and
 * returns whether any domain could have it. */
bool gang_needs_a_site(const State *state, Id w);
bool shop_buy_site(Shop *shop, Id w);

/* The offer that it would buy for a workload and so many like it, or NO_ID. */
Id shop_best_offer(Shop *shop, Id w, size_t copies, bool cheapest, const char *type);

/* Whole nodes from a packing by patterns, which also fills the `open` nodes. Returns a bound on the
 * cost of new nodes for these workloads, were there no others, or 0. */
double shop_by_patterns(Shop *shop, GArray *unplaced, Ids open, Budget budget);

/* The same, with all the nodes that are there. It chooses what goes into their room together with
 * what to buy, which pays on a small fleet. */
void shop_pack_all(Shop *shop, GArray *unplaced, Budget budget);

/* Room that is there, then moves, then patterns. Returns the same bound. */
double shop_satisfy(Shop *shop, GArray *unplaced, Budget budget);

/* Whether a change to the purchase may stand. */
typedef bool Approve(Shop *shop, void *context);

typedef struct {
    double enough; /* a cost that need not be beaten */
    Budget budget;
    const double *wanted; /* by offer: what the relaxation buys; or NULL */
    const GArray *frozen; /* by node: it stays; NULL, or it may be shorter than the fleet */
    GArray *path;         /* gets the tradeoffs on the way; or NULL */
    Approve *approve;     /* or NULL */
    void *context;
    const Stock *stock; /* own nodes that may go too, or NULL; `wanted` goes on with their types */
    const Ids *takers;  /* for a rough pass, which closes only those; see Shrinking */
} ShopShrinking;

/* Tries to do without each bought node, or with a cheaper one. */
void shop_shrink(Shop *shop, const ShopShrinking *terms);

/* Finds or buys one node for those that share a ReadWriteOnce volume. If a workload has the volume
 * already, that takes `may_bring_along`. */
void shop_for_shared_volumes(Shop *shop, GArray *unplaced, bool may_bring_along);
