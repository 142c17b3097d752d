/* What to purchase: the result behind fp_buy. */
#pragma once

#include "capacity/scenario.h"
#include "capacity/survive.h"

enum {
    MOST_LOSS_CASES = 6 /* in the pooled program */
};

/* A shop, and the checked plan that uses its nodes. */
typedef struct {
    Shop *shop;
    Plan *plan;
    /* The most workloads that one loss leaves without room, blocked by spread, and otherwise apart.
     */
    int64_t exposed, blocked, apart;
} Purchase;

/* What a rule of thumb would have bought. */
typedef struct {
    const char *rule;
    int64_t *counts; /* by offer; NULL if the rule has nothing to buy */
    double cost;
    int64_t unplaced;
} Comparison;

typedef struct {
    int32_t day; /* from today, on which its nodes are needed */
    Id offer;
    int64_t count;
} Order;
typedef LIST_OF(Order) Orders;

struct fp_buy {
    fp_buy_figures figures;
    Scenario *scenario;
    State *today;
    Market *market;
    Means means;
    int64_t work; /* for one phase */
    size_t most_shown;
    Survival survival; /* with no key unless it is asked for */

    Purchase best;
    double bound;
    uint64_t attempts;
    Comparison busiest, cheapest;
    const char *busiest_type;

    /* With growth by the month. */
    GDate date;
    int32_t lead_days;
    GArray *orders;
    int32_t *runs_out; /* by class: the day, with no purchase, or -1 */
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(fp_buy, fp_buy_free)

/* Makes the shop's plan, buying more where its placements cannot all be put in a legal order or a
 * loss requires it, and keeps the purchase if it is the best so far. It takes over the shop. */
bool buy_consider(fp_buy *buy, Shop *shop, fp_error *error);

/* Raises the bound, for all the demand that the best purchase places, and fills `counts` by offer.
 */
bool buy_bound(fp_buy *buy, double *counts, fp_error *error);

/* Month by month. */
bool buy_over_time(fp_buy *buy, fp_error *error);
void buy_find_run_out(fp_buy *buy);

/* Fills in the comparisons. The second is a candidate too, if `as_candidate`. */
bool buy_by_usual_rules(fp_buy *buy, bool as_candidate, fp_error *error);
