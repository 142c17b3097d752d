/* What to purchase: the result behind fp_buy. */
#pragma once

#include "capacity/buy/shop_report.h"
#include "capacity/buy/survive.h"
#include "capacity/scenario/scenario.h"
#include "report/ledger.h"
#include "text/moment.h"

enum {
    ORDER_DAYS = 30 /* of growth that one order covers */
};

/* A shop, and the checked plan that uses its nodes. */
typedef struct {
    Shop *shop;
    MovePlan *plan;
    /* The most workloads that one loss leaves without room, blocked by spread, and otherwise apart.
     */
    int64_t exposed, blocked, apart;
    GArray *impacts; /* of each loss, or NULL */
} Purchase;

/* What a rule of thumb would have bought. */
typedef struct {
    const char *rule;
    const char *type; /* the only one that it buys, or NULL */
    int64_t *counts;  /* by offer; NULL if the rule has nothing to buy */
    double cost;
    int64_t unplaced;
} Comparison;

typedef struct {
    int32_t day; /* from today, on which its nodes are needed */
    Id offer;
    int64_t count;
} Order;
typedef LIST_OF(Order) Orders;

/* An order with the nodes that it brings. */
typedef struct {
    Order order;
    GArray *nodes;
} Delivery;
typedef LIST_OF(Delivery) Deliveries;

typedef struct {
    const char *type;
    double seconds;
} LeadTime;
typedef LIST_OF(LeadTime) LeadTimes;

/* What a study adds to the user's options. */
typedef struct {
    Dues dues;
    LeadTimes lead_times;
    const Variety *variety;   /* or NULL */
    bool skips_dates;         /* even with growth by the month */
    Texts new_domains;        /* labels for which a type that has no value gets a new one */
    const double *most_watts; /* of all new nodes; or NULL */
} BuyExtras;

struct fp_buy {
    fp_buy_figures figures;
    Rows *rows;
    Scenario *scenario;
    State *today;
    Market *market;
    SearchOptions search_options;
    Watch watch;
    Budget budget; /* for one phase */
    size_t most_shown;
    bool leaves_out_spot, leaves_out_burstable;
    double cost_as_stated; /* without resizing; or NAN */
    Survival survival;     /* with no key unless it is asked for */

    Purchase best;
    const char *worst_loss; /* the domain whose loss leaves most exposed, or NULL */
    GArray *path;           /* of Tradeoff: purchases on the way, which place all the demand */
    double bound;
    uint64_t attempts;
    Comparison busiest, cheapest;
    const char *busiest_type;

    /* With growth by the month. */
    double midnight;   /* of today */
    int32_t lead_days; /* the shortest of any offer */
    GArray *orders;
    int32_t *runs_out; /* by class: the day, with no purchase, or -1 */
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(fp_buy, fp_buy_free)

bool buy_run(fp_buy **buy, const Fleet *fleet, const fp_buy_options *options, BuyExtras extras,
             fp_error *error);

void purchase_clear(Purchase *purchase);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Purchase, purchase_clear)

bool purchase_is_better(const Purchase *a, const Purchase *b);

/* Finds the best purchase, and its bound, for all the demand at once, in a buy that has none. */
bool buy_search(fp_buy *buy, fp_error *error);

/* Makes the shop's plan, buying more where its placements cannot all be put in a legal order or a
 * loss requires it, and keeps the purchase if it is the best so far. It takes over the shop. */
bool buy_consider(fp_buy *buy, Shop *shop, fp_error *error);

/* Raises the bound, for all the demand that the best purchase places, and fills `counts` by offer.
 */
bool buy_bound(fp_buy *buy, double *counts, fp_error *error);

/* Splits that purchase into orders over time. */
bool buy_over_time(fp_buy *buy, fp_error *error);

/* Fills in the rows, once the purchase is final. */
bool buy_list_rows(fp_buy *buy, fp_error *error);

/* Fails with an internal error unless the rows' orders are whole bundles, keep to the catalog's
 * limits, and add up to the plan's new nodes and to the figures. */
bool buy_check_orders(const fp_buy *buy, fp_error *error);

/* In order of time. With no growth by the month, all are for today. */
GArray *buy_deliveries(const fp_buy *buy);

/* The classes that end on its nodes, each by its largest share of a node, with a workload. */
Ledger delivery_tenants(const fp_buy *buy, const Delivery *delivery);

/* The day of the first workload that the purchase puts on a node, or INT32_MAX. */
int32_t buy_first_use(const fp_buy *buy, Id node);

static inline int32_t buy_order_day(const fp_buy *buy, const Order *order)
{
    return order->day - market_offer(buy->market, order->offer)->lead_days;
}

/* Such as 2026-03-01, for a day that is counted from today. */
static inline Formatted buy_date(const fp_buy *buy, int32_t day)
{
    return format_day(buy->midnight + (double)day * DAY_SECONDS);
}

/* The class that is refused first with nothing bought or moved, or NO_ID. Jobs are left out. */
Id buy_first_to_run_out(const fp_buy *buy);

/* Adds "3 large" to a list. */
void join_counted(GString *out, int64_t count, const char *type);

static inline const char *buy_all_fits(const fp_buy *buy)
{
    return rows_in_doubt(buy->rows) ? "no shortage was found" : "all the work fits";
}

/* Adds a sentence. `day` is counted from `midnight`. */
void describe_first_order(double midnight, int32_t day, GString *out);

/* Parts of its report. `no_moves` is how its reader would forbid moves. */
void buy_say_shortfalls(const fp_buy *buy, Report *report);
void buy_say_what_dates_assume(const fp_buy *buy, const char *no_moves, Report *report);
void buy_report_unplaced(const fp_buy *buy, Report *report);
void buy_report_exposed(const fp_buy *buy, Report *report);
void buy_chart(const fp_buy *buy, Report *report);

/* The type on offer that is like the fleet's busiest, or NULL. */
const char *buy_busiest_on_offer(const fp_buy *buy);

/* Fills in the comparisons. It touches nothing else, and so may run beside the search. */
bool buy_by_usual_rules(fp_buy *buy, fp_error *error);

/* Takes a comparison's purchase if it is better than the best. */
bool buy_consider_rule(fp_buy *buy, Comparison *rule, fp_error *error);
