/* The answer for each case of a sweep. */
#pragma once

#include "goodput/advise.h"
#include "goodput/sweep.h"

/* What halving one cost would bring. */
typedef struct {
    const char *key, *name;
    double from; /* seconds, or failures a day */
    double gain;
    double spares_freed; /* in place of the gain, or NAN */
} Lever;

enum {
    MOST_LEVERS = 8
};

typedef LIST_OF(Lever) Levers;

/* The history's faults at independent times. */
typedef struct {
    double spares, goodput;
    double real_goodput; /* of those spares, when the faults come as they did */
} Twin;

typedef struct {
    fp_goodput_figures figures;
    Design asked;  /* as the user wrote it */
    Design open;   /* with its defaults */
    Design design; /* and with its choices made */
    Samplings samplings;
    Estimate answer;
    Estimate simulated; /* it has no runs if there was no simulation */
    bool never_finishes;

    /* NAN where they do not apply, or would cost a sweep too much. */
    double best_interval, peak_gpus, peak_useful_gpus;
    Range near_best;
    Range over_rates; /* goodput at the two ends of a history's interval for its rate */
    Twin twin;

    /* Only for a lone case. */
    double at_young, at_daly, at_best;
    Lever levers[MOST_LEVERS];
    size_t lever_count;
} Case;

struct fp_goodput {
    Pool *pool;
    Sweep sweep;
    Case *cases;
    int64_t top;
};

typedef LIST_OF(Case) Cases;

static inline Cases cases_of(const fp_goodput *goodput)
{
    return (Cases){goodput->cases, goodput->sweep.cases};
}

static const double NEVER = 100 * YEAR_SECONDS;

/* Fills in the figures that come from designs near the chosen one. */
void ask_what_if(Case *one, bool alone);

/* The parts of the report. */
void report_case(const Case *one, Report *report);
void report_sweep(const fp_goodput *goodput, Report *report);
void report_notes(const fp_goodput *goodput, Report *report);
