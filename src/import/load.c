/* Every source into one fleet. */
#include "import/load.h"

#include "import/csv/inventory.h"
#include "import/dumps/dumps.h"
#include "import/history/history.h"
#include "import/jobs/logs.h"
#include "import/kube/nodes/startup.h"
#include "import/kube/records/applied.h"
#include "import/kubectl.h"
#include "import/live.h"
#include "import/resize/resize.h"

#include "base/options.h"
#include "base/system.h"
#include "base/tasks.h"
#include "text/names.h"
#include "text/text.h"

static bool name_sources(const fp_load_options *options, FleetInputs inputs, Draft *draft,
                         fp_error *error)
{
    g_autoptr(Interner) interner = interner_new();
    const Inputs lists[] = {inputs.dumps,     inputs.nodes,
                            inputs.workloads, inputs.manifests,
                            inputs.catalogs,  inputs_at(options->mixes, interner),
                            inputs.labels,    inputs_at(options->scripts, interner),
                            inputs.release};
    g_autoptr(GString) names = g_string_new(NULL);
    g_autoptr(Names) seen = names_new();
    int from_stdin = 0, names_listed = 0;
    if (options->kube || options->slurm)
        g_string_assign(names, "the cluster");
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        FOR_EACH (input, lists[i]) {
            from_stdin += text_equal(input->path, "-");
            g_autofree char *name = source_name_of(input->path);
            if (names_add(seen, name) == names_listed) {
                text_join(names, ", ", "%s", name);
                names_listed++;
            }
        }
    }
    draft->fleet->source = intern_text(draft->interner, names->str);
    if (!names->len)
        return fail(error,
                    "there is no input; give a dump of Kubernetes or Slurm, {kube}, {slurm}, or "
                    "CSV files of nodes and workloads");
    return from_stdin < 2 || fail(error, "standard input (-) can be read only once");
}

typedef struct {
    Kube *kube;
    Slurm *slurm;
    Inventory *inventory;
    Watch *watch;
    ColumnMap *columns;
    GPtrArray *job_logs; /* of Source, or NULL */
} Importers;

static bool read_dumps(Importers importers, Inputs inputs, bool are_manifests, fp_error *error)
{
    DumpReader reader = {importers.kube, importers.slurm, importers.watch, importers.job_logs};
    FOR_EACH (input, inputs) {
        Input mapped = input_with_columns(*input, importers.columns);
        if (!dump_read(reader, &mapped, are_manifests, error))
            return false;
    }
    return true;
}

static bool read_release(Importers importers, FleetInputs inputs, fp_error *error)
{
    if (inputs.release.count && inputs.manifests.count)
        return fail(error,
                    "a release and other manifests are separate questions; ask one at a time");
    if (!read_dumps(importers, inputs.release, true, error))
        return false;
    if (inputs.release.count)
        importers.kube->release->stage = RELEASE_MEETS_CLUSTER;
    return true;
}

static Source *open_sheet(Importers importers, Input input, fp_error *error)
{
    input.columns = importers.columns;
    return source_open_input(&input, importers.watch, error);
}

static bool read_sheets(Importers importers, Inputs inputs,
                        bool (*read_sheet)(Inventory *, Source *, fp_error *), fp_error *error)
{
    FOR_EACH (input, inputs) {
        g_autoptr(Source) source = open_sheet(importers, *input, error);
        if (!source || !read_sheet(importers.inventory, source, error))
            return false;
    }
    return true;
}

static bool read_nodes(const fp_load_options *options, FleetInputs inputs, Importers importers,
                       fp_error *error)
{
    if (!read_release(importers, inputs, error) ||
        (options->kube && !live_read_kube(importers.kube, options, importers.watch, error)) ||
        (options->slurm && !live_read_slurm(importers.slurm, importers.watch, error)))
        return false;
    return read_dumps(importers, inputs.dumps, false, error) &&
           kube_apply_release(importers.kube, error) &&
           read_dumps(importers, inputs.manifests, true, error) &&
           slurm_add_nodes(importers.slurm, error) &&
           read_sheets(importers, inputs.nodes, inventory_read_nodes, error) &&
           read_sheets(importers, inputs.labels, inventory_read_labels, error) &&
           read_sheets(importers, inputs.catalogs, inventory_read_catalog, error);
}

static bool read_work(const fp_load_options *options, FleetInputs inputs, Importers importers,
                      fp_error *error)
{
    if (!kube_finish(importers.kube, error) || !watch_check(importers.watch, error) ||
        !slurm_add_jobs(importers.slurm, options->movable_jobs, error))
        return false;
    /* First, so that what a scheduler expects does not depend on what then arrives. */
    if (!read_sheets(importers, inputs_at(options->mixes, importers.kube->interner),
                     inventory_read_mix, error))
        return false;
    FOR_EACH (input, inputs.workloads) {
        g_autoptr(Source) source = open_sheet(importers, *input, error);
        if (!source ||
            !inventory_read_workloads(importers.inventory, source, (fp_times)options->times, error))
            return false;
    }
    FOR_EACH_TEXT (shape, options->shapes)
        if (!(**shape == '-' ? slurm_ask(importers.slurm, *shape, error)
                             : inventory_read_shape(importers.inventory, *shape, error)))
            return false;
    FOR_EACH_TEXT (words, options->jobs)
        if (!slurm_ask(importers.slurm, *words, error))
            return false;
    FOR_EACH_TEXT (path, options->scripts)
        if (!slurm_ask_script(importers.slurm, *path, importers.watch, error))
            return false;
    return true;
}

static bool read_job_logs(const fp_load_options *options, Importers importers, fp_error *error)
{
    GPtrArray *logs = importers.job_logs;
    if (!logs->len && options->sacct_s > 0) {
        Source *source = job_log_ask_sacct(options->sacct_s, importers.watch, error);
        if (!source)
            return false;
        g_ptr_array_add(logs, source);
    }
    for (guint i = 0; i < logs->len; i++)
        if (!job_log_read(importers.slurm, importers.inventory, logs->pdata[i], error))
            return false;
    Fleet *fleet = importers.inventory->draft->fleet;
    int64_t repeats = logs->len > 1 ? job_log_drop_repeats(fleet->job_log) : 0;
    if (repeats)
        warn(fleet->warnings, NULL, "jobs that are in several logs count once (%s)",
             format_count(repeats).text);
    return job_log_finish(importers.slurm, importers.inventory, error);
}

bool load_read_expendable(const char *text, fp_load_options *options, fp_error *error)
{
    options->expendable_below_zero = text != NULL;
    return !text ||
           g_ascii_string_to_signed(text, 10, INT32_MIN, INT32_MAX, &options->expendable_below,
                                    NULL) ||
           fail(error, "\"%s\" is not a priority, such as -10", text);
}

static Expendable expendable_of(const fp_load_options *options)
{
    int64_t below = options->expendable_below;
    return below || options->expendable_below_zero ? (Expendable){below, below}
                                                   : DEFAULT_EXPENDABLE;
}

static bool read_sources(const fp_load_options *options, FleetInputs inputs, Inventory *inventory,
                         Watch *watch, fp_error *error)
{
    g_autoptr(Kube) kube = kube_new(inventory->draft, expendable_of(options));
    g_autoptr(Slurm) slurm = slurm_new(inventory->draft);
    g_autoptr(ColumnMap) columns = column_map_new(options->columns, error);
    g_autoptr(GPtrArray) job_logs =
        options->jobs_to_replay ? g_ptr_array_new_with_free_func((GDestroyNotify)source_close)
                                : NULL;
    Importers importers = {kube, slurm, inventory, watch, columns, job_logs};
    inventory->draft->fleet->job_log = job_logs ? job_log_new() : NULL;
    inventory->draft->fleet->free_job_log = job_log_free;
    inventory->region = options->region;
    g_autoptr(ReleaseDraft) release =
        inputs.release.count ? release_draft_new(options->podless_kinds) : NULL;
    kube->release = release;
    kube->keeps_intakes = options->resize;
    kube->threads = threads_for(options->threads, MOST_THREADS);
    kube->reads_preferences = release || options->preferences;
    kube->origin.space = intern_text(kube->interner, options->default_namespace);
    bool ok = columns && read_nodes(options, inputs, importers, error) &&
              read_work(options, inputs, importers, error) &&
              (!job_logs || read_job_logs(options, importers, error)) &&
              (!options->resize ||
               resize_classes(kube, &(Input){options->resize, .columns = columns}, watch, error)) &&
              column_map_check_used(columns, error);
    if (inputs.is_mixed)
        *inputs.is_mixed = kube->origin.is_mixed;
    const char *given = options->cluster_names ? *options->cluster_names : NULL;
    Fleet *fleet = inventory->draft->fleet;
    fleet->context = kube->origin.context;
    fleet->uid = kube->origin.uid;
    fleet->name = given ? intern_text(kube->interner, *given ? given : NULL) : kube->origin.name;
    return ok;
}

static bool fill_draft(Draft *draft, const fp_load_options *options, FleetInputs inputs,
                       Watch *watch, fp_error *error)
{
    g_autoptr(Inventory) inventory = inventory_new(draft);
    draft->fleet->any_arch = options->any_arch;
    return check_threads(options->threads, error) && kubectl_check_one_cluster(options, error) &&
           name_sources(options, inputs, draft, error) &&
           kube_name_startup_taints(draft, options->startup_taints, error) &&
           read_sources(options, inputs, inventory, watch, error) && watch_check(watch, error);
}

bool fleet_load(Fleet **fleet, const fp_load_options *options, FleetInputs inputs, fp_error *error)
{
    g_autoptr(Draft) draft = draft_new();
    g_auto(Watch) watch;
    watch_begin(&watch, options->progress, options->cancel);
    if (!fill_draft(draft, options, inputs, &watch, error) ||
        (options->growth_from &&
         !history_read(draft, options->growth_from, options->today, &watch, error)))
        return false;

    watch_stage(&watch, "building the fleet", 0);
    if (draft->workloads->len > MANY_PODS)
        return_free_memory();
    g_autoptr(Fleet) built = NULL;
    if (!draft_complete(&built, draft, error) || !watch_check(&watch, error))
        return false;
    *fleet = g_steal_pointer(&built);
    return true;
}

FleetInputs fleet_inputs_of(const fp_load_options *options, Interner *interner)
{
    return (FleetInputs){
        inputs_at(options->dumps, interner),     inputs_at(options->nodes, interner),
        inputs_at(options->workloads, interner), inputs_at(options->manifests, interner),
        inputs_at(options->catalogs, interner),  inputs_at(options->labels, interner),
        inputs_at(options->apply, interner)};
}

bool fp_fleet_load(fp_fleet **fleet, const fp_load_options *given, fp_error *error)
{
    *fleet = NULL;
    fp_load_options options = FP_LOAD_OPTIONS_INIT;
    if (!adopt_options(&options, sizeof options, given, error))
        return false;
    g_autoptr(Interner) interner = interner_new();
    return fleet_load(fleet, &options, fleet_inputs_of(&options, interner), error);
}
