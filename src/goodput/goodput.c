#include "goodput/goodput.h"

#include "base/threads.h"

/* How long the work takes at the long run's goodput, with a spare always at hand. */
static double expected_time(const Case *one)
{
    Design design = one->open;
    design.spares = INFINITY;
    design.peer_copies =
        design.peer_copies == SEARCHED ? 2 * (domains_per_job(&design) >= 2) : design.peer_copies;
    design = with_intervals(&design, &one->samplings.rough);
    return design.work / estimate(&design, &one->samplings.rough).shares.useful;
}

/* `shown` gets the sampling of the figures that are printed. */
static bool plan_samplings(Case *one, const fp_goodput_options *options, Sampling *shown,
                           fp_error *error)
{
    const Design *open = &one->open;
    Sampling base = {.seed = options->seed, .threads = options->threads}, asked = base;
    asked.runs = options->runs;
    Samplings *samplings = &one->samplings;
    *samplings = samplings_long_run(base, open);
    *shown = sampling_long_run(asked, open, FINE_FAILURES);
    if (!has_formula(open) && !check_sampling(&samplings->fine, open, NAN, error))
        return false;

    double seconds = is_given(open->work) ? expected_time(one) : NAN;
    one->never_finishes = seconds > NEVER;
    if (one->never_finishes) {
        *shown = samplings->fine;
        return true;
    }
    if (is_given(seconds))
        *shown = sampling_to_finish(asked, open, seconds, FINE_FAILURES);
    /* A short job starts with all its spares, and so needs fewer than the long run does. */
    if (seconds * failure_pace(open) < (double)samplings->fine.length)
        *samplings = (Samplings){sampling_to_finish(base, open, seconds, ROUGH_FAILURES),
                                 sampling_to_finish(base, open, seconds, FINE_FAILURES)};
    bool simulates = options->simulate || options->runs || shown->to_finish || !has_formula(open);
    if (!simulates)
        shown->runs = 0;
    return check_sampling(shown, open, seconds, error);
}

static void settle_answer(Case *one, const Sampling *shown)
{
    Design *design = &one->design;
    const Sampling *fine = &one->samplings.fine;
    if (shown->runs && !(one->never_finishes && has_formula(design)))
        one->simulated = estimate_by_simulation(design, shown);
    one->answer = has_formula(design) ? estimate(design, shown) : one->simulated;

    /* The search may have had other runs than these, and met the target by less than they differ.
     */
    if (one->open.spares == SEARCHED && one->answer.shares.useful < design->target &&
        (shown->runs != fine->runs || shown->to_finish != fine->to_finish)) {
        design->spares =
            spares_to_reach(design, design->target, &(Samplings){one->samplings.rough, *shown});
        one->answer = one->simulated = estimate_by_simulation(design, shown);
    }
    one->never_finishes |= one->simulated.finish_median > NEVER;
}

static fp_goodput_figures figures_of(const Case *one)
{
    const Design *design = &one->design;
    bool finishes = !one->never_finishes;
    return (fp_goodput_figures){
        .gpus = design->gpus,
        .mtbf_s = design->mtbf,
        .interval_s = design->interval,
        .peer_interval_s = design->peer_interval,
        .spares = may_wait(design) ? design->spares : NAN,
        .goodput = one->answer.shares.useful,
        .goodput_low = one->simulated.ci95.low,
        .goodput_high = one->simulated.ci95.high,
        .finish_median_s = finishes ? one->simulated.finish_median : INFINITY,
        .finish_p95_s = finishes ? one->simulated.finish_p95 : INFINITY,
        .misses_target = one->answer.shares.useful < design->target,
    };
}

static bool fail_in_case(const fp_goodput *goodput, const Case *one, fp_error *error)
{
    FOR_EACH (axis, goodput->sweep.axes)
        fail_at(error, "at --%s %s", axis->setting->name,
                setting_text(axis->setting, setting_in(axis->setting, &one->asked)).text);
    return false;
}

static bool check_options(const fp_goodput_options *options, fp_error *error)
{
    if (options->replay && !options->history)
        return fail(error, "--replay needs --history");
    if (options->runs < 0 || options->runs > MOST_RUNS)
        return fail(error, "--runs must be at most %s", format_count(MOST_RUNS).text);
    return check_threads(options->threads, error);
}

static bool answer(fp_goodput *goodput, const fp_goodput_options *options, fp_error *error)
{
    Sweep *sweep = &goodput->sweep;
    if (!check_options(options, error) ||
        !sweep_parse(sweep, options->settings, goodput->pool, error))
        return false;
    sweep->fixed.history = options->history;
    sweep->fixed.times = options->replay    ? TIMES_REPLAYED
                         : options->history ? TIMES_RESAMPLED
                                            : TIMES_DRAWN;
    goodput->cases = g_new0(Case, sweep->cases);
    g_autofree Sampling *shown = g_new0(Sampling, sweep->cases);
    for (size_t i = 0; i < sweep->cases; i++) {
        Case *one = &goodput->cases[i];
        one->open = one->asked = sweep_case(sweep, i);
        if (!design_complete(&one->open, error) || !plan_samplings(one, options, &shown[i], error))
            return fail_in_case(goodput, one, error);
    }
    for (size_t i = 0; i < sweep->cases; i++) {
        Case *one = &goodput->cases[i];
        one->design = advise(&one->open, &one->samplings);
        one->simulated = (Estimate){.ci95 = {NAN, NAN}, .finish_median = NAN, .finish_p95 = NAN};
        settle_answer(one, &shown[i]);
        ask_what_if(one, sweep->cases == 1);
        one->figures = figures_of(one);
    }
    return true;
}

bool fp_goodput_run(fp_goodput **goodput, const fp_goodput_options *given, fp_error *error)
{
    fp_goodput_options options = FP_GOODPUT_OPTIONS_INIT;
    *goodput = NULL;
    if (!adopt_options(&options, sizeof options, given, error))
        return false;
    fp_goodput *result = g_new0(fp_goodput, 1);
    result->pool = pool_new();
    result->top = MAX(options.top, 0);
    bool ok = answer(result, &options, error);
    if (ok)
        *goodput = result;
    else
        fp_goodput_free(result);
    return ok;
}

void fp_goodput_free(fp_goodput *goodput)
{
    if (!goodput)
        return;
    g_free(goodput->cases);
    pool_free(goodput->pool);
    g_free(goodput);
}

const fp_goodput_figures *fp_goodput_case(const fp_goodput *goodput, size_t index)
{
    return index < goodput->sweep.cases ? &goodput->cases[index].figures : NULL;
}
