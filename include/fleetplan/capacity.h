/* Capacity: how many more of each workload fit. */
#ifndef FLEETPLAN_CAPACITY_H
#define FLEETPLAN_CAPACITY_H

#include <fleetplan/fleet.h>
#include <fleetplan/report.h>

/* A count that nothing in the input limits. */
#define FP_UNLIMITED ((int64_t)1 << 53)

typedef struct fp_fit fp_fit;

/* Each list ends with NULL, or is NULL. */
typedef struct {
    size_t size;
    double effort;                 /* work for the move search; default 1, and 0 skips it */
    uint64_t seed;                 /* default 1 */
    int64_t threads;               /* 0 for every core; the result does not depend on it */
    const char *const *namespaces; /* only classes in these namespaces */
    const char *const *classes;    /* only these classes: names, parts of names, or globs */
    const char *node_selector;     /* only nodes with these labels */
    const char *explain;           /* only this class, with the evidence */
    const char *group_by;          /* the node label that groups the summary; default node type */
    int64_t top;                   /* classes that a table shows; default 20, and 0 shows all */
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
    int64_t need;            /* more copies that it may ask for: pending, autoscaling, surge */
    int64_t fits_now;        /* with nothing moved */
    int64_t fits_with_moves; /* after moves that were found and replayed */
    int64_t fits_at_most;    /* a proven bound on any moves */
    int64_t capacity;        /* with only per-node system workloads running */
    double used;             /* 1 - fits_with_moves / capacity */
    double used_at_least;    /* 1 - fits_at_most / capacity */
} fp_class_fit;

/* The fleet must outlive the result. */
FP_API bool fp_fit_run(fp_fit **fit, const fp_fleet *fleet, const fp_fit_options *options,
                       fp_error *error);
FP_API void fp_fit_free(fp_fit *fit);

/* The classes, most used first. NULL past the last one. */
FP_API const fp_class_fit *fp_fit_class(const fp_fit *fit, size_t index);

FP_API void fp_fit_report(fp_report **report, const fp_fit *fit);

#endif
