/* fit under a scenario: whether all of it fits together, and the room that is left then. */
#include "capacity/fit/fit.h"

#include "capacity/scenario/forecast.h"
#include "text/text.h"

/* The classes' counts become those of the state, and need is what found no node. */
static void recount(Fleet *fleet, const State *state, const Outcome *outcome)
{
    for (Id c = 0; c < fleet->class_count; c++) {
        Class *class = &fleet->classes[c];
        class->running = class->pending = class->need = class->unadmitted = class->returning = 0;
        class->need_reason = "scenario";
    }
    for (Id w = 0; w < fleet->workload_count; w++)
        fleet->classes[fleet->workloads[w].class].running += state->seats[w].node != NO_ID;
    const GArray *waiting[] = {outcome->plan->stuck, outcome->blocked};
    for (size_t i = 0; i < G_N_ELEMENTS(waiting); i++) {
        FOR_EACH (w, VIEW(Ids, waiting[i])) {
            Class *class = &fleet->classes[fleet->workloads[*w].class];
            class->need = ++class->pending;
        }
    }
}

/* What was let in uses the quotas from now on, and what was not is still needed. */
static void recount_quotas(Fleet *fleet, const Gate *gate)
{
    QuotaLimits today = fleet->quota_limits;
    g_autoptr(GArray) limits = ARRAY_OF(QuotaLimit);
    FOR_EACH (old, today) {
        QuotaLimit limit = *old;
        limit.used = (int64_t)gate->admitted->used[old - today.items];
        APPEND(limits, limit);
    }
    fleet->quota_limits = INTERN_LIST(QuotaLimits, fleet->interner, limits);
    FOR_EACH (refused, VIEW(RefusedDemands, gate->refused)) {
        Class *class = &fleet->classes[refused->class];
        class->unadmitted = refused->copies;
        class->need = class->pending += refused->copies;
    }
}

bool fit_play_scenario(fp_fit *fit, const fp_fit_options *options, Watch *watch, fp_error *error)
{
    SearchOptions search_options = {options->effort, options->seed, 0, watch,
                                    .threads = options->threads};
    if (!(fit->scenario = scenario_with_forecast(fit->fleet, options->scenario, (ScenarioExtras){0},
                                                 options->seed, options->cancel, error)))
        return false;
    fit->fleet = fit->scenario->fleet;
    fit->before = state_today(fit->fleet);
    if (!(fit->stress = stress_new(fit->scenario, fit->before, VIEW(Ids, fit->scenario->demand),
                                   search_options, error)))
        return false;

    const Outcome *now = &fit->stress->kept;
    fit->waiting_with_moves = outcome_waiting(now);
    if (now->plan->stuck->len && options->effort > 0) {
        g_auto(Outcome) moved = {0};
        search_options.most_moves = INT64_MAX;
        if (!stress_outcome(fit->stress, NODE_LOST, search_options, &moved, error))
            return false;
        fit->waiting_with_moves = MIN(fit->waiting_with_moves, outcome_waiting(&moved));
        fit->moves = moved.plan->moves->len;
    }
    fit->state = state_copy(now->plan->end);
    recount(fit->scenario->fleet, fit->state, now);
    recount_quotas(fit->scenario->fleet, &fit->scenario->gate);
    return true;
}

void fit_say_scenario(const fp_fit *fit, Report *report)
{
    const Outcome *now = &fit->stress->kept;
    int64_t waiting = outcome_waiting(now),
            wanted = fit->scenario->demand->len + now->refused + outcome_displaced_running(now);
    g_autoptr(GString) text = g_string_new(NULL);
    stress_describe_loss(fit->stress, text);
    const char *verdict = waiting ? "does not fit" : rows_in_doubt(fit->rows) ? "may fit" : "fits";
    g_string_append_printf(text, "The scenario %s: ", verdict);
    if (wanted)
        g_string_append_printf(text, "%s %s a node, and %s would wait", format_count(wanted).text,
                               plural(wanted, "workload needs", "workloads need"),
                               waiting ? format_count(waiting).text : "none");
    else
        g_string_append(text, "no workload needs a node");
    if (fit->waiting_with_moves < waiting)
        g_string_append_printf(text, ". After %s %s, %s would wait", format_count(fit->moves).text,
                               plural(fit->moves, "move", "moves"),
                               fit->waiting_with_moves ? format_count(fit->waiting_with_moves).text
                                                       : "none");
    report_say(report, BLOCK_HEADLINE, "%s.", text->str);
    stress_say_who_waits(fit->stress, report);
    growth_say(fit->scenario, report);
    gate_say(&fit->scenario->gate, report);
    rows_report_doubts(fit->rows, !fit->top, report);
    report_field(report, "complete", cell_flag(!waiting));
    report_field(report, "waiting_with_moves", cell_count(fit->waiting_with_moves));
    stress_report(fit->stress, fit->rows, (size_t)fit->top / 2, report);
}
