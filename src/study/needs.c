/* A study's fleet, history and demand, in the options of the parts. */
#include "study/needs.h"

#include "faults/faults.h"
#include "import/load.h"
#include "queue/queue.h"
#include "text/text.h"

#include <string.h>

static const double USUAL_CONFIDENCE = 0.99;

static bool load_history(Advisers *advisers, Needs *needs, fp_error *error)
{
    const Section *section = &needs->study->failures;
    Inputs logs = stated_inputs(section, "history");
    fp_faults_options options = {
        sizeof options,
        .fleet_size = (int64_t)stated_number(section, "fleet-size", 0),
        .span_s = stated_number(section, "span", 0),
        .from = stated_text(section, "from"),
        .until = stated_text(section, "until"),
        .date_order = stated_text(section, "date-order"),
        .include = stated_list(section, "include"),
        .exclude = stated_list(section, "exclude"),
        .top = advisers->options.top,
        .progress = advisers->progress,
        .cancel = advisers->options.cancel,
        .columns = stated_list(section, "columns"),
        .merge_within_s = stated_number(section, "merge-within", FP_FAULTS_MERGE_WITHIN_S),
        .exclude_nodes = stated_list(section, "exclude-nodes")};
    if (!section->statements.count)
        return true;
    if (!logs.count)
        return fail(error, "failures needs a history: a fault log") ||
               fail_in_section(section, error);
    /* Equal lists of statements are interned as one. */
    fp_faults *history = g_hash_table_lookup(advisers->histories, section->statements.items);
    if (!history && !faults_run(&history, &options, logs, error))
        return fail_in_section(section, error);
    if (!g_hash_table_contains(advisers->histories, section->statements.items))
        g_hash_table_insert(advisers->histories, (gpointer)section->statements.items, history);
    for (size_t i = 0; fp_faults_warning(history, i); i++)
        warn(advisers->warnings, NULL, "%s", fp_faults_warning(history, i));
    needs->history = history;
    if (is_given(fp_faults_result(history)->peak_down))
        needs->confidence = stated_number(section, "confidence", USUAL_CONFIDENCE);
    else
        warn(advisers->warnings, NULL,
             "the history has no repair times, so it cannot say how many nodes are down at once, "
             "and no reserve is bought");
    return true;
}

/* A flag comes before the study, whose "vpa" is no file's name. */
static const char *path_of(const char *flag, const Section *section, const char *key)
{
    Inputs inputs = stated_inputs(section, key);
    const char *path = flag || !inputs.count ? flag : inputs.items->path;
    return !flag && path && g_str_has_suffix(path, "/vpa") ? "vpa" : path;
}

static bool load_fleet(Advisers *advisers, Needs *needs, fp_error *error)
{
    const Study *study = needs->study;
    const Section *section = &study->fleet;
    g_autoptr(GArray) workloads = ARRAY_OF(Input);
    FOR_EACH (input, stated_inputs(section, "workloads"))
        APPEND(workloads, *input);
    FOR_EACH (job, study->jobs)
        APPEND(workloads, job_as_table(job, advisers->interner));
    FleetInputs inputs = {.dumps = stated_inputs(section, "dumps"),
                          .nodes = stated_inputs(section, "nodes"),
                          .workloads = INTERN_LIST(Inputs, advisers->interner, workloads),
                          .manifests = stated_inputs(section, "manifests"),
                          .catalogs = stated_inputs(&study->top, "catalog"),
                          .labels = stated_inputs(section, "labels")};
    fp_load_options options = {
        sizeof options,
        .movable_jobs = stated_number(section, "movable", false) > 0,
        .startup_taints = stated_list(section, "startup-taints"),
        .any_arch = stated_number(section, "any-arch", false) > 0,
        .progress = advisers->progress,
        .cancel = advisers->options.cancel,
        .columns = stated_list(section, "columns"),
        .region = stated_text(&study->top, "region"),
        .resize = path_of(advisers->options.resize, section, "resize"),
        .growth_from = path_of(advisers->options.growth_from, &study->top, "growth-from"),
        .today = needs->buying.today,
        .threads = advisers->options.threads};
    if (!load_read_expendable(stated_text(section, "expendable-below"), &options, error))
        return blame_setting(error, "expendable-below") || fail_in_section(section, error);
    if (!section->statements.count && !inputs.catalogs.count)
        return true;
    const void *sources[] = {section->statements.items, inputs.catalogs.items,
                             inputs.workloads.items,    options.region,
                             options.growth_from,       options.today};
    const void *key = intern(advisers->interner, sources, sizeof sources);
    Fleet *fleet = g_hash_table_lookup(advisers->fleets, key);
    if (!fleet) {
        if (!fleet_load(&fleet, &options, inputs, error))
            return false; /* its message names the file */
        g_hash_table_insert(advisers->fleets, (gpointer)key, fleet);
    }
    for (size_t i = 0; fp_fleet_warning(fleet, i); i++)
        warn(advisers->warnings, NULL, "%s", fp_fleet_warning(fleet, i));
    needs->fleet = fleet;
    return true;
}

/* "web=4%/month" with its rate so many times as high. One that is no rate is left for buy. */
static const char *scaled_growth(const char *text, double factor, Interner *interner)
{
    const char *equals = strrchr(text, '='), *rate = equals ? equals + 1 : text, *rest = NULL;
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    double share = 0;
    if (factor == 1 || !parse_percentage(rate, &share, &rest, &(fp_error){0}))
        return text;
    return intern_printf(interner, "%.*s%s%%%s", (int)(rate - text), text,
                         g_ascii_formatd(digits, sizeof digits, "%.8f", 100 * share * factor),
                         rest);
}

static bool read_lead_times(Needs *needs, Interner *interner, fp_error *error)
{
    g_autoptr(GArray) by_type = ARRAY_OF(LeadTime);
    FOR_EACH_TEXT (text, stated_list(&needs->study->top, "lead-time")) {
        const char *equals = strrchr(*text, '=');
        double seconds = 0;
        if (!parse_duration(equals ? equals + 1 : *text, &seconds, error))
            return fail_at(error, "{lead-time}");
        if (equals)
            APPEND(
                by_type,
                (LeadTime){intern_printf(interner, "%.*s", (int)(equals - *text), *text), seconds});
        else
            needs->buying.lead_time_s = seconds;
    }
    needs->lead_times = INTERN_LIST(LeadTimes, interner, by_type);
    return true;
}

static bool read_demand(Advisers *advisers, Needs *needs, fp_error *error)
{
    const Section *top = &needs->study->top;
    g_autoptr(GArray) growth = ARRAY_OF(const char *);
    FOR_EACH_TEXT (text, stated_list(top, "growth"))
        APPEND(growth,
               scaled_growth(*text, bias_of(needs->bias, ASSUMED_GROWTH), advisers->interner));
    APPEND(growth, (const char *){NULL});
    fp_scenario_options *scenario = &needs->scenario;
    scenario->growth = INTERN_LIST(Texts, advisers->interner, growth).items;
    scenario->add = stated_list(top, "add");
    scenario->scale = stated_list(top, "scale");
    scenario->lose = stated_text(top, "survive");
    scenario->horizon_s = stated_number(top, "horizon", scenario->horizon_s);

    fp_buy_options *buying = &needs->buying;
    buying->effort = stated_number(top, "effort", buying->effort);
    buying->seed = advisers->options.seed;
    buying->cancel = advisers->options.cancel;
    buying->top = advisers->options.top;
    buying->move_costs = stated_list(top, "move-cost");
    buying->max_moves = (int64_t)stated_number(top, "max-moves", -1);
    buying->lost_nodes_deleted = stated_number(top, "lost-deleted", false) > 0;
    buying->with_queue = stated_number(top, "queue", false) > 0;
    const char *today =
        advisers->options.today ? advisers->options.today : stated_text(top, "today");
    if (!parse_day(today, &needs->midnight, error))
        return fail_at(error, "{today}") ||
               (!advisers->options.today && fail_in_section(top, error));
    buying->today = intern_text(advisers->interner, format_day(needs->midnight).text);
    return read_lead_times(needs, advisers->interner, error) || fail_in_section(top, error);
}

static void warn_of_idle_keys(Advisers *advisers, const Needs *needs)
{
    FOR_EACH (statement, needs->study->top.statements)
        if (!needs->fleet &&
            text_in(statement->key, "growth growth-from scale add lead-time survive"))
            warn(advisers->warnings, NULL,
                 "the study has no fleet and no catalog, so its growth, demand and lead times have "
                 "no effect");
}

/* A price such as "$0.12" names the currency too. */
static bool take_currency_of(const Section *section, PriceUnit *unit, fp_error *error)
{
    FOR_EACH (statement, section->statements) {
        PriceUnit own = {0};
        double price = 0;
        if (statement->type == SETTING_PRICE &&
            parse_price_with_unit(*statement->texts, NUMBER_POINTS, &price, &own, &(fp_error){0}) &&
            *own.currency && !price_unit_name(unit, own.currency, error))
            return fail_at(error, "{%s}", statement->key) || fail_in_section(section, error);
    }
    return true;
}

static bool read_currency(Needs *needs, Interner *interner, fp_error *error)
{
    const Section *top = &needs->study->top;
    const Fleet *fleet = !needs->fleet && needs->queue ? needs->queue->fleet : needs->fleet;
    PriceUnit *unit = &needs->price_unit;
    *unit = fleet ? fleet->price_unit : (PriceUnit){0};
    if (!price_unit_name(unit, stated_text(top, "currency"), error))
        return fail_at(error, "{currency}") || fail_in_section(top, error);
    if (!take_currency_of(top, unit, error))
        return false;
    FOR_EACH (job, needs->study->jobs)
        if (!take_currency_of(job, unit, error))
            return false;
    needs->buying.currency = *unit->currency ? intern_text(interner, unit->currency) : NULL;
    return true;
}

bool needs_find(Advisers *advisers, const Study *study, Bias bias, bool in_full, Needs *needs,
                fp_error *error)
{
    *needs = (Needs){study, bias, .confidence = NAN, .buying = FP_BUY_OPTIONS_INIT,
                     .scenario = FP_SCENARIO_OPTIONS_INIT};
    if (!read_demand(advisers, needs, error) || !load_history(advisers, needs, error) ||
        !load_fleet(advisers, needs, error))
        return false;
    if (!power_read(&study->top, needs->fleet, &needs->power, error))
        return fail_in_section(&study->top, error);
    warn_of_idle_keys(advisers, needs);
    if (!find_jobs(advisers, needs, in_full, error) || !find_pod(advisers, needs, error))
        return false;
    match_jobs(needs, advisers->interner);
    return find_queue(advisers, needs, error) && read_currency(needs, advisers->interner, error);
}
