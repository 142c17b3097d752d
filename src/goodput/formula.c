#include "goodput/formula.h"

#include "goodput/cadence.h"

enum {
    TERMS = 200 /* of the renewal sum, after which it is taken as an integral */
};

static const double PRECISION = 1e-10;

double young_interval(const Design *design)
{
    return sqrt(2 * design->save * design->mtbf);
}

double daly_interval(const Design *design)
{
    double x = design->save / (2 * design->mtbf);
    return x >= 1 ? design->mtbf
                  : young_interval(design) * (1 + sqrt(x) / 3 + x / 9) - design->save;
}

double first_order_goodput(const Design *design)
{
    return 1 - sqrt(2 * design->save / design->mtbf) -
           (design->restart + design->reload) / design->mtbf;
}

/* The mean time by which a gap between failures outlasts `time`. */
static double time_beyond(const Design *design, double time)
{
    return design->mtbf *
           gamma_tail(1 / design->shape, pow(time / weibull_scale(design), design->shape));
}

/* The mean number of periods in a gap that begins with `lead` seconds of no use. */
static double periods_in_gap(const Design *design, double lead, double period)
{
    if (design->shape == 1)
        return exp(-lead / design->mtbf) / expm1(period / design->mtbf);
    double scale = weibull_scale(design);
    double sum = time_beyond(design, lead + (TERMS + 0.5) * period) / period;
    for (int j = TERMS; j > 0; j--)
        sum += exp(-pow((lead + j * period) / scale, design->shape));
    return sum;
}

TimeShares formula_shares(const Design *design)
{
    Cadence cadence = cadence_of(design);
    double cycle = design->mtbf + design->restart;
    double periods = periods_in_gap(design, design->reload + design->lag, cadence.period);
    double running = time_beyond(design, design->reload);
    return (TimeShares){.useful = periods * design->interval / cycle,
                        .saving = periods * cadence.save / cycle,
                        .lost = fmax(0, running - periods * cadence.period) / cycle,
                        .recovery = 1 - running / cycle};
}

/* The save time at which `x` is the best interval, both as shares of the time between failures.
 * Its inverse is 1 + W(-exp(-1 - C/M)), without the cancellation near W's branch point. */
static double save_that_suits(G_GNUC_UNUSED const void *context, double x)
{
    return -log1p(-x) - x;
}

static double goodput_at(const void *context, double interval)
{
    Design design = *(const Design *)context;
    design.interval = interval;
    return formula_shares(&design).useful;
}

double best_interval(const Design *design)
{
    /* A shorter interval than the lag would only wait for the save before it. */
    Range range = {fmax(design->lag, SHORTEST_INTERVAL), LONGEST_TIME};
    double share = design->save > 0
                       ? curve_crossing((Curve){save_that_suits}, design->save / design->mtbf,
                                        1e-15, 1, PRECISION)
                       : 0;
    double best = fmax(share * design->mtbf, range.low);
    return design->shape == 1 ? best : curve_peak((Curve){goodput_at, design}, best, range, 1e-4);
}
