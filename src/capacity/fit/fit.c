/* Chooses the classes and nodes that were asked about, has them measured, and ranks them. */
#include "capacity/fit/fit.h"

#include "base/options.h"
#include "base/tasks.h"
#include "capacity/fit/words.h"
#include "fleet/choose.h"
#include "text/text.h"

#include <string.h>

static bool check_options(const fp_fit_options *options, fp_error *error)
{
    return check_threads(options->threads, error) &&
           check_search(options->effort, options->top, error);
}

static bool close_other_nodes(State *state, const char *selector, fp_error *error)
{
    g_autofree bool *chosen = g_new(bool, state->fleet->node_count);
    if (!choose_nodes(state->fleet, selector, chosen, error))
        return blame_setting(error, "node-selector");
    for (Id n = 0; n < state->fleet->node_count; n++)
        if (!chosen[n] && state->status[n] == NODE_OPEN)
            state_set_status(state, n, NODE_CLOSED);
    return true;
}

static bool check_namespaces(const Fleet *fleet, const char *const *namespaces, fp_error *error)
{
    FOR_EACH_TEXT (space, namespaces) {
        bool found = false;
        for (Id c = 0; c < fleet->class_count; c++)
            found |= text_equal(fleet->classes[c].space, *space);
        if (!found)
            return fail(error, "the input has no workloads in the %s \"%s\"",
                        fit_words(fleet)->space, *space) ||
                   blame_setting(error, "namespace");
    }
    return true;
}

static bool could_run(const Baseline *baseline, const Class *class)
{
    for (Id g = 0; g < baseline->fleet->group_count; g++)
        if (!baseline->fleet->verdicts[class->reach][g] && baseline_nodes_of(baseline, g).count)
            return true;
    return false;
}

/* As a pattern, 16 would pick a class with 16 CPUs. */
static bool is_job_id(const char *text)
{
    return g_ascii_isdigit(*text) && !text[strspn(text, G_CSET_DIGITS "_")];
}

/* The classes that the user named, or else the what-ifs, or else all demand. */
static bool mark_wanted(const Fleet *fleet, const fp_fit_options *options, const Workload *pod,
                        bool *wanted, fp_error *error)
{
    g_autoptr(GArray) named = ARRAY_OF(Id);
    if (pod->name) {
        APPEND(named, pod->class);
    } else if (options->explain) {
        Id class = NO_ID;
        if (fleet->from_slurm && is_job_id(options->explain))
            return fail(error,
                        "no job %s runs or waits for room. Jobs that are held, or that wait on a "
                        "dependency or a limit, are left out. For a task of an array, give the "
                        "task's own JobId",
                        options->explain) ||
                   blame_setting(error, "explain");
        if (!choose_class(fleet, options->explain, &class, error))
            return blame_setting(error, "explain");
        APPEND(named, class);
    } else {
        FOR_EACH_TEXT (pattern, options->classes)
            if (!choose_classes(fleet, *pattern, named, error))
                return blame_setting(error, "class");
    }
    bool any_named = named->len > 0;
    for (Id c = 0; !any_named && c < fleet->class_count; c++)
        if (fleet->classes[c].asked)
            APPEND(named, c);
    for (Id c = 0; c < fleet->class_count; c++)
        wanted[c] = !named->len && fleet->classes[c].role == ROLE_DEMAND;
    FOR_EACH (c, VIEW(Ids, named))
        wanted[*c] = true;
    return true;
}

/* An owner's older sizes only take room, so they count in the row of its newest. */
static void list_wanted(fp_fit *fit, const bool *wanted, bool folds_sizes)
{
    const Fleet *fleet = fit->fleet;
    g_autofree int64_t *sizes = NEW_ARRAY(int64_t, fleet->class_count),
                       *running = NEW_ARRAY(int64_t, fleet->class_count);
    g_autoptr(GArray) listed = ARRAY_OF(Id);
    for (Id c = 0; c < fleet->class_count; c++) {
        const Class *class = &fleet->classes[c];
        if (wanted[c] && folds_sizes && class->successor && !class->need &&
            wanted[class->successor - 1]) {
            sizes[class->successor - 1]++;
            running[class->successor - 1] += class->running;
        } else if (wanted[c]) {
            APPEND(listed, c);
        }
    }
    FOR_EACH (c, VIEW(Ids, listed))
        APPEND(fit->classes,
               (ClassFit){.class = *c, .older_sizes = sizes[*c], .older_running = running[*c]});
}

static bool choose(fp_fit *fit, const fp_fit_options *options, const Workload *pod, fp_error *error)
{
    const Fleet *fleet = fit->fleet;
    g_autofree bool *wanted = NEW_ARRAY(bool, fleet->class_count);
    if (!check_namespaces(fleet, options->namespaces, error) ||
        !mark_wanted(fleet, options, pod, wanted, error))
        return false;
    bool by_space = options->namespaces && *options->namespaces;
    for (Id c = 0; c < fleet->class_count; c++) {
        const Class *class = &fleet->classes[c];
        bool in_space =
            !by_space || (class->space && g_strv_contains(options->namespaces, class->space));
        bool in_nodes = !fit->selects_nodes || could_run(fit->baseline, class);
        wanted[c] &= options->explain || class->asked || (in_space && in_nodes);
    }
    list_wanted(fit, wanted, !options->classes || !*options->classes);
    return true;
}

static double pressure(const fp_class_fit *figures)
{
    return (double)figures->need / ((double)figures->fits_now + 0.5);
}

static int compare_by_use(gconstpointer left, gconstpointer right)
{
    const fp_class_fit *a = left, *b = right;
    int order = ORDER(b->used, a->used);
    order = order ? order : ORDER(pressure(b), pressure(a));
    order = order ? order : ORDER(a->fits_now, b->fits_now);
    return order ? order : strcmp(a->name, b->name);
}

GPtrArray *fit_classes_by_risk(const fp_fit *fit)
{
    GPtrArray *classes = g_ptr_array_sized_new(fit->classes->len);
    for (int is_short = 1; is_short >= 0; is_short--)
        FOR_EACH (result, VIEW(ClassFits, fit->classes))
            if (class_fit_is_short(result) == is_short)
                g_ptr_array_add(classes, (gpointer)result);
    return classes;
}

static void class_fit_clear(gpointer fit)
{
    g_clear_pointer(&((ClassFit *)fit)->limited_by, g_array_unref);
}

static fp_fit *fit_new(const Fleet *fleet, const fp_fit_options *options)
{
    fp_fit *fit = g_new(fp_fit, 1);
    *fit = (fp_fit){.fleet = fleet,
                    .classes = ARRAY_OF(ClassFit),
                    .explains = options->explain != NULL,
                    .searched = options->effort > 0,
                    .selects_nodes = options->node_selector != NULL,
                    .top = options->top};
    g_array_set_clear_func(fit->classes, class_fit_clear);
    return fit;
}

/* What is asked beyond each class's own figures. A scenario has its own account of both. */
static bool answer_further(fp_fit *fit, const fp_fit_options *options, ChosenPod pod, Watch *watch,
                           fp_error *error)
{
    SearchOptions search_options = {options->effort, options->seed, INT64_MAX, watch};
    if (fit->scenario)
        return true;
    if (!pod.workload.name)
        return fit_place_together(fit, search_options, error);
    fit->pod = one_pod_new(fit->state, pod, search_options, error);
    return fit->pod != NULL;
}

static void list_rows(fp_fit *fit)
{
    const Stress *stress = fit->stress ? fit->stress : fit->together.stress;
    fit->rows = stress ? stress_rows(stress) : rows_new(NULL);
    FOR_EACH (result, VIEW(ClassFits, fit->classes))
        rows_rest_on(fit->rows, &fit->fleet->classes[result->class]);
}

bool fp_fit_run(fp_fit **result, const fp_fleet *fleet, const fp_fit_options *given,
                fp_error *error)
{
    *result = NULL;
    fp_fit_options options = FP_FIT_OPTIONS_INIT;
    if (!adopt_options(&options, sizeof options, given, error) || !check_options(&options, error))
        return false;
    if (!check_has_nodes(fleet, error))
        return false;
    const char *label = options.group_by ? choose_label(fleet, options.group_by, error) : NULL;
    if (options.group_by && !label)
        return false;
    ChosenPod pod = {0};
    if (options.explain && !choose_pod(fleet, options.explain, options.namespaces, &pod, error))
        return false;

    g_auto(Watch) watch;
    watch_begin(&watch, options.progress, options.cancel);
    g_autoptr(fp_fit) fit = fit_new(fleet, &options);
    if (!scenario_is_stated(fleet, options.scenario))
        fit->state = state_today(fleet);
    else if (!fit_play_scenario(fit, &options, &watch, error))
        return false;
    if (options.node_selector && !close_other_nodes(fit->state, options.node_selector, error))
        return false;
    fit->baseline = baseline_new(fit->state);
    if (!choose(fit, &options, &pod.workload, error) ||
        !fit_measure(fit->baseline, &options, fit->classes, &watch, error) ||
        !fit_count_shortfall(fit, &watch, error) ||
        !answer_further(fit, &options, pod, &watch, error))
        return false;
    g_array_sort(fit->classes, compare_by_use);
    fit->summary = summary_new(fit->state, label);
    list_rows(fit);
    *result = g_steal_pointer(&fit);
    return true;
}

GArray *fit_moves_for(const Fleet *fleet, Id class, SearchOptions search_options, fp_error *error)
{
    fp_fit_options options = FP_FIT_OPTIONS_INIT;
    options.effort = search_options.effort;
    options.seed = search_options.seed;
    options.threads = search_options.threads;
    g_autoptr(fp_fit) fit = fit_new(fleet, &options);
    g_autoptr(GArray) moves = ARRAY_OF(Move);
    fit->state = state_today(fleet);
    fit->baseline = baseline_new(fit->state);
    if (!choose(fit, &options, &(Workload){0}, error))
        return NULL;
    for (guint i = 0; i < fit->classes->len; i++) {
        ClassFit *one = &g_array_index(fit->classes, ClassFit, i);
        one->witness = one->class == class ? moves : NULL;
    }
    return fit_measure(fit->baseline, &options, fit->classes, search_options.watch, error)
               ? g_steal_pointer(&moves)
               : NULL;
}

void fp_fit_free(fp_fit *fit)
{
    if (!fit)
        return;
    rows_free(fit->rows);
    rows_free(fit->pinned);
    one_pod_free(fit->pod);
    stress_free(fit->together.stress);
    state_free(fit->together.start);
    g_clear_pointer(&fit->together.copies, g_array_unref);
    scenario_free(fit->together.scenario);
    summary_free(fit->summary);
    g_array_unref(fit->classes);
    baseline_free(fit->baseline);
    state_free(fit->state);
    stress_free(fit->stress);
    state_free(fit->before);
    scenario_free(fit->scenario);
    g_free(fit);
}

const fp_class_fit *fp_fit_class(const fp_fit *fit, size_t index)
{
    return index < fit->classes->len ? &g_array_index(fit->classes, ClassFit, index).figures : NULL;
}

int64_t fp_fit_waiting(const fp_fit *fit)
{
    return fit->stress ? outcome_waiting(&fit->stress->kept) : 0;
}

const fp_rows *fp_fit_rows(const fp_fit *fit)
{
    return fit->rows;
}
