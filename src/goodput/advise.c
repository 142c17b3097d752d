#include "goodput/advise.h"

/* Goodput that is not worth another copy in memory, or chasing with more spares. */
static const double NEGLIGIBLE = 0.0005;

typedef struct {
    const Design *design;
    const Sampling *sampling;
} Trial;

static TimeShares with_spares(Trial trial, double spares)
{
    Design design = *trial.design;
    design.spares = spares;
    return estimate_by_simulation(&design, trial.sampling).shares;
}

double share_at_work(const Design *design)
{
    double spare_nodes = may_wait(design) ? design->spares * design->domain_size : 0;
    return node_count(design) / (node_count(design) + spare_nodes);
}

/* So many that the job all but never waits. */
static double ample_spares(Trial trial)
{
    const Design *design = trial.design;
    double share_taken = design->domain_share + (1 - design->domain_share) / design->domain_size;
    double in_repair = design->repair * failure_pace(design) * share_taken;
    double spares = ceil(in_repair + 4 * sqrt(in_repair) + 1);
    while (with_spares(trial, spares).waiting > NEGLIGIBLE / 100)
        spares = ceil(1.5 * spares);
    return spares;
}

double spares_to_reach(const Design *design, double goodput, const Sampling *sampling)
{
    Trial trial = {design, sampling};
    int64_t too_few = -1, enough = (int64_t)ample_spares(trial);
    double most = with_spares(trial, (double)enough).useful;
    goodput = goodput <= most ? goodput : most - NEGLIGIBLE;
    while (enough - too_few > 1) {
        int64_t middle = (too_few + enough) / 2;
        *(with_spares(trial, (double)middle).useful >= goodput ? &enough : &too_few) = middle;
    }
    return (double)enough;
}

/* Of one more than the spares, since a curve is searched by ratios. */
static double yield_at(const void *context, double x)
{
    const Trial *trial = context;
    Design design = *trial->design;
    design.spares = round(x - 1);
    return with_spares(*trial, design.spares).useful * share_at_work(&design);
}

static double spares_that_pay(const Design *design, const Sampling *sampling)
{
    Trial trial = {design, sampling};
    double ample = ample_spares(trial) + 1;
    return round(
        curve_peak((Curve){yield_at, &trial}, ample, (Range){1, ample}, fmax(0.3 / ample, 0.002)) -
        1);
}

static double pick_spares(const Design *design, const Sampling *for_target, const Sampling *rough)
{
    return is_given(design->target) ? spares_to_reach(design, design->target, for_target)
                                    : spares_that_pay(design, rough);
}

static Design with_spares_and_intervals(Design open, const Samplings *samplings)
{
    const Sampling *rough = &samplings->rough;
    if (open.spares != SEARCHED)
        return with_intervals(&open, rough);
    open.spares = INFINITY;
    Design design = with_intervals(&open, rough);
    /* Replicas that wait make the loss of them all more likely, which moves the best interval. */
    if (is_elastic(&open)) {
        open.spares = pick_spares(&design, rough, rough);
        design = with_intervals(&open, rough);
    }
    design.spares = pick_spares(&design, &samplings->fine, rough);
    return design;
}

typedef struct {
    Design design;
    double goodput;
} Candidate;

/* `other` has more copies than `best`. */
static bool is_better(const Candidate *other, const Candidate *best)
{
    double target = best->design.target;
    if (!is_given(target))
        return other->goodput * share_at_work(&other->design) >
               best->goodput * share_at_work(&best->design) + NEGLIGIBLE;
    if (best->goodput >= target)
        return other->goodput >= target && other->design.spares < best->design.spares;
    return other->goodput >= target || other->goodput > best->goodput + NEGLIGIBLE;
}

Design advise(const Design *open, const Samplings *samplings)
{
    if (open->peer_copies != SEARCHED)
        return with_spares_and_intervals(*open, samplings);
    static const double COPIES[] = {0, 2, 3};
    Candidate best = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(COPIES) && COPIES[i] <= domains_per_job(open); i++) {
        Design design = *open;
        design.peer_copies = COPIES[i];
        Candidate candidate = {with_spares_and_intervals(design, samplings)};
        candidate.goodput = estimate(&candidate.design, &samplings->fine).shares.useful;
        if (!i || is_better(&candidate, &best))
            best = candidate;
    }
    return best.design;
}
