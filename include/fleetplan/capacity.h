/* Capacity: how many more of each workload fit, what to move and what to buy.
 *
 * In every option struct, a list ends with NULL or is NULL. A fleet must outlive its results. */
#ifndef FLEETPLAN_CAPACITY_H
#define FLEETPLAN_CAPACITY_H

#include <fleetplan/fleet.h>
#include <fleetplan/report.h>
#include <fleetplan/rows.h>

/* A count that nothing in the input limits. */
#define FP_UNLIMITED ((int64_t)1 << 53)

/* Demand beyond today's, and a failure. Classes are picked by name, glob or label selector. */
typedef struct {
    size_t size;
    const char *const *growth; /* "30%", "5%/month", or either behind "CLASSES=" */
    const char *const *add;    /* "CLASS=10" */
    const char *const *scale;  /* "3x", "hpa-max", or either behind "CLASSES=" */
    const char *lose;          /* a node label, or "node": each of its domains fails in turn */
    double horizon_s;          /* how far growth by the month runs; default a year */
} fp_scenario_options;

#define FP_SCENARIO_OPTIONS_INIT                                                                   \
    {                                                                                              \
        .size = sizeof(fp_scenario_options), .horizon_s = 365 * 86400.0                            \
    }

typedef struct fp_fit fp_fit;

typedef struct {
    size_t size;
    double effort;                 /* work for the move search; default 1, and 0 skips it */
    uint64_t seed;                 /* default 1 */
    int64_t threads;               /* 0 for every core; the result does not depend on it */
    const char *const *namespaces; /* only classes in these namespaces */
    const char *const *classes;    /* only these classes: names, parts of names, or globs */
    const char *node_selector;     /* only nodes with these labels */
    const char *explain;           /* only this class or pod, with the evidence */
    const char *group_by;          /* the node label that groups the summary; default node type */
    int64_t top;                   /* classes that a table shows; default 20, and 0 shows all */
    const fp_scenario_options *scenario; /* or NULL; figures are then the room that it leaves */
    fp_progress progress;
    const fp_cancel *cancel; /* or NULL */
} fp_fit_options;

#define FP_FIT_OPTIONS_INIT                                                                        \
    {                                                                                              \
        .size = sizeof(fp_fit_options), .effort = 1, .seed = 1, .top = 20                          \
    }

/* The figures of one class, each for that class alone. Later versions add members at the end. */
typedef struct {
    const char *name;
    int64_t running;
    int64_t pending;
    int64_t need;               /* more copies that it may ask for: pending, autoscaling, surge */
    int64_t fits_now;           /* with nothing moved */
    int64_t fits_with_moves;    /* after moves that were found and replayed */
    int64_t fits_at_most;       /* a proven bound on any moves */
    int64_t capacity;           /* with only per-node system workloads running */
    double used;                /* 1 - fits_with_moves / capacity */
    double used_at_least;       /* 1 - fits_at_most / capacity */
    int64_t gang;               /* the copies in each of the counts above: 1, or a gang's */
    int64_t ranked;             /* 0 if it asks for nothing, or only its own rule holds it */
    int64_t doubts;             /* how many of the result's rows of doubt are this class's */
    int64_t fits_by_preempting; /* now, and once workloads of lower priority are evicted */
    int64_t shortfall; /* of its need, the copies that have no room now; above 0, it is short */
    int64_t pinned_waiting; /* of those, the pending ones with no room where their volumes are */
    int64_t moves;          /* that were replayed to reach fits_with_moves; fewer may do */
} fp_class_fit;

FP_API bool fp_fit_run(fp_fit **fit, const fp_fleet *fleet, const fp_fit_options *options,
                       fp_error *error);
FP_API void fp_fit_free(fp_fit *fit);

/* The classes, most used first. NULL past the last one. */
FP_API const fp_class_fit *fp_fit_class(const fp_fit *fit, size_t index);

/* The workloads of the scenario that find no node with nothing moved. */
FP_API int64_t fp_fit_waiting(const fp_fit *fit);

/* The doubts; and where the workloads of the scenario go, and those that wait. With no scenario,
 * those are the copies of the what-ifs, if there are several, placed together. */
FP_API const fp_rows *fp_fit_rows(const fp_fit *fit);

FP_API void fp_fit_report(fp_report **report, const fp_fit *fit);

typedef struct fp_moves fp_moves;

/* With no goal, the moves make room for all pending work. */
typedef struct {
    size_t size;
    double effort;                       /* default 1 */
    uint64_t seed;                       /* default 1 */
    int64_t top;                         /* rows that a table shows; default 20, and 0 shows all */
    const fp_scenario_options *scenario; /* or NULL */
    const char *const *move_costs;       /* "CLASSES=0.2" */
    int64_t max_moves;                   /* default -1, for no cap */
    const char *for_class;               /* make room for this class: */
    int64_t count;                       /* so many copies; default -1, for its need */
    const char *const *drain;            /* empty these nodes: names or a label selector */
    int64_t compact;                     /* 1 to free the most costly set of nodes */
    fp_progress progress;
    const fp_cancel *cancel; /* or NULL */
    double move_price;       /* when compacting: what a move of cost 1 is worth in nodes' prices */
    int64_t threads;         /* 0 for every core; the result does not depend on it */
    int64_t delete_emptydir_data; /* 1 lets pods with an emptyDir go, as in kubectl drain */
    int64_t force;                /* 1 lets pods with no owner be deleted */
    const char *const *roll;      /* rehearse replacing these nodes: names or a label selector, */
    int64_t surge;                /* with so many new nodes ahead; default 1 */
    const char *new_type; /* of this type of the fleet or its catalog; or NULL, for the same */
} fp_moves_options;

#define FP_MOVES_OPTIONS_INIT                                                                      \
    {                                                                                              \
        .size = sizeof(fp_moves_options), .effort = 1, .seed = 1, .top = 20, .max_moves = -1,      \
        .count = -1, .surge = 1                                                                    \
    }

/* Later versions add members at the end. */
typedef struct {
    int64_t moves;
    double move_cost;
    int64_t waiting;     /* workloads that are left with no node, or on one that should be empty */
    int64_t least_surge; /* of a roll: the least that gives it room enough; or -1 */
} fp_moves_figures;

FP_API bool fp_moves_run(fp_moves **moves, const fp_fleet *fleet, const fp_moves_options *options,
                         fp_error *error);
FP_API void fp_moves_free(fp_moves *moves);
FP_API const fp_moves_figures *fp_moves_result(const fp_moves *moves);
FP_API const fp_rows *fp_moves_rows(const fp_moves *moves);
FP_API void fp_moves_report(fp_report **report, const fp_moves *moves);

/* A report for FP_FORMAT_SCRIPT, which carries the plan out with kubectl or scontrol. Load the
 * fleet with `preferences` for this. It fails where there is no such plan, as for a roll. */
FP_API bool fp_moves_script(fp_report **report, const fp_moves *moves, fp_error *error);

typedef struct fp_buy fp_buy;

/* The types on offer are those of the fleet's catalog, or else its own. */
typedef struct {
    size_t size;
    double effort;                       /* default 1 */
    uint64_t seed;                       /* default 1 */
    int64_t top;                         /* rows that a table shows; default 20, and 0 shows all */
    const fp_scenario_options *scenario; /* or NULL; the purchase survives each of its losses */
    const char *const *move_costs;       /* "CLASSES=0.2" */
    int64_t max_moves;                   /* default -1, for no cap */
    double lead_time_s;                  /* from an order to its nodes */
    const char *today;                   /* as 2026-03-01; default the local date */
    int64_t lost_nodes_deleted;          /* 1 to buy also for what a spread blocks until then */
    int64_t with_queue;                  /* 1 to buy also for the jobs in a Slurm queue */
    fp_progress progress;
    const fp_cancel *cancel; /* or NULL */
    double move_price;       /* what a move of cost 1 is worth in nodes' prices */
    int64_t threads;         /* 0 for every core; the result does not depend on it */
    int64_t spot;            /* 1 also offers the types at the prices of a catalog's spot column */
    int64_t burstable;       /* 1 also offers a published list's burstable types */
    const char *currency;    /* of prices that name none, such as "EUR"; or NULL */
} fp_buy_options;

#define FP_BUY_OPTIONS_INIT                                                                        \
    {                                                                                              \
        .size = sizeof(fp_buy_options), .effort = 1, .seed = 1, .top = 20, .max_moves = -1         \
    }

/* Later versions add members at the end. */
typedef struct {
    int64_t nodes;
    double cost;
    double cost_at_least; /* proven, for the workloads that are placed */
    int64_t moves;
    int64_t waiting; /* workloads that the purchase does not help */
} fp_buy_figures;

FP_API bool fp_buy_run(fp_buy **buy, const fp_fleet *fleet, const fp_buy_options *options,
                       fp_error *error);
FP_API void fp_buy_free(fp_buy *buy);
FP_API const fp_buy_figures *fp_buy_result(const fp_buy *buy);
FP_API const fp_rows *fp_buy_rows(const fp_buy *buy);
FP_API void fp_buy_report(fp_report **report, const fp_buy *buy);
FP_API bool fp_buy_script(fp_report **report, const fp_buy *buy, fp_error *error);

/* Where every workload is in the end, as a table of class, node and count. */
FP_API void fp_buy_placements(fp_report **report, const fp_buy *buy);

typedef struct fp_consolidate fp_consolidate;

/* The cheapest fleet for the work: it keeps, frees and buys nodes in one plan. The types on offer
 * are those of the fleet's catalog, or else its own. */
typedef struct {
    size_t size;
    double effort;                       /* default 1 */
    uint64_t seed;                       /* default 1 */
    int64_t threads;                     /* 0 for every core; the result does not depend on it */
    int64_t top;                         /* rows that a table shows; default 20, and 0 shows all */
    const fp_scenario_options *scenario; /* or NULL; the new fleet holds its demand and losses */
    int64_t lost_nodes_deleted;          /* 1 to keep room also for what a spread blocks */
    int64_t with_queue;                  /* 1 to keep room also for the jobs in a Slurm queue */
    const char *const *move_costs;       /* "CLASSES=0.2" */
    int64_t max_moves;                   /* default -1, for no cap */
    double move_price;                   /* what a move of cost 1 is worth in nodes' prices */
    const char *offer;                   /* a label selector on the types; or NULL */
    double max_spot;   /* spot nodes' share of the CPUs; default -1, for no more spot than today */
    int64_t burstable; /* 1 to offer burstable types too */
    int64_t any_gpu;   /* 1 to offer other models of GPU than today's */
    const char *const *paid; /* nodes that are paid for already: names or a label selector */
    int64_t delete_emptydir_data, force; /* as for moves */
    int64_t skips_obstacles;             /* 1 not to look for what stands in the way */
    fp_progress progress;
    const fp_cancel *cancel; /* or NULL */
} fp_consolidate_options;

#define FP_CONSOLIDATE_OPTIONS_INIT                                                                \
    {                                                                                              \
        .size = sizeof(fp_consolidate_options), .effort = 1, .seed = 1, .top = 20,                 \
        .max_moves = -1, .max_spot = -1                                                            \
    }

/* Costs are of the whole fleet. Later versions add members at the end. */
typedef struct {
    double cost_before, cost;
    double cost_at_least; /* proven, for the workloads that are placed */
    int64_t priced;       /* if 0, costs are sizes, where today's average node is 1 */
    int64_t bought, freed, moves;
    int64_t waiting;       /* workloads with no room, at once or after the worst loss */
    int64_t over_spot_cap; /* 1 if no plan within max_spot was found */
} fp_consolidate_figures;

/* Something that keeps the fleet dearer. Later versions add members at the end. */
typedef struct {
    const char *kind;    /* such as "disruption_budget" or "daemon" */
    const char *subject; /* the class, budget or node; or NULL for all of that kind */
    const char *text;    /* in words, which may change */
    double saving;       /* beyond the plan's, without this one obstacle */
    int64_t is_estimate; /* 1 if that is the difference of two bounds, and not of two plans */
} fp_obstacle;

FP_API bool fp_consolidate_run(fp_consolidate **result, const fp_fleet *fleet,
                               const fp_consolidate_options *options, fp_error *error);
FP_API void fp_consolidate_free(fp_consolidate *result);
FP_API const fp_consolidate_figures *fp_consolidate_result(const fp_consolidate *result);
FP_API const fp_rows *fp_consolidate_rows(const fp_consolidate *result);

/* The dearest first. NULL past the last one. */
FP_API const fp_obstacle *fp_consolidate_obstacle(const fp_consolidate *result, size_t index);

FP_API void fp_consolidate_report(fp_report **report, const fp_consolidate *result);
FP_API bool fp_consolidate_script(fp_report **report, const fp_consolidate *result,
                                  fp_error *error);

#endif
