/* Flags that mean the same in every command that has them. */
#include "cli/cli.h"

#include "base/error.h"
#include "import/load.h"
#include "text/text.h"
#include "text/units.h"

const Flag OUTPUT_FLAGS[] = {
    {"top", 0, "N", "Show N rows of a long table"},
    {"all", 'a', NULL, "Show every row"},
    {"output", 'o', "FORMAT", "table (default), json, csv, prom or html; script for moves",
     .choices = "table json csv prom html script"},
    {"write", 0, "FILE", "Write the result to this file, replacing it in one step"},
    {0},
};

const char *const FLAGS_THAT_WRITE[] = {"write", "placements", "write-nodes", NULL};

const Flag KUBE_FLAGS[] = {
    {"kube", 0, NULL, "Read the live cluster with kubectl"},
    {"context", 0, "NAME", "Read the cluster of this kubectl context", true},
    {"kubeconfig", 0, "FILE", "Read the cluster with this kubeconfig file"},
    {"cluster-name", 0, "NAME", "The cluster's name in reports and metrics", true},
    {"startup-taint", 0, "KEY", "A taint that goes away once a new node is set up", true},
    {"resize", 0, "FILE", "New requests, from a table, KRR or vpa (VerticalPodAutoscaler)"},
    COLUMN_FLAG,
    {0},
};

const Flag FLEET_FLAGS[] = {
    {"slurm", 0, NULL, "Read the live cluster with scontrol"},
    {"nodes", 0, "FILE", "Nodes, as CSV (name,count,cpu,memory_gib,gpu, and labels)", true},
    {"workloads", 0, "FILE", "Workloads, as CSV (name,count,node,cpu,memory_gib,gpu)", true},
    {"pod", 0, "FILE", "Ask about the workloads of a Kubernetes manifest", true},
    {"shape", 0, "KEY=VALUE,...", "Ask about a workload such as cpu=2,memory=8Gi,gpu=1", true},
    {"job", 0, "OPTIONS", "Ask about a Slurm job such as '-N2 --gres=gpu:8 --mem=64G'", true},
    {"sbatch", 0, "FILE", "Ask about the job of a batch script", true},
    {"labels", 0, "FILE", "More node labels, such as racks, as CSV by node name", true},
    {"movable", 0, NULL, "Allow moves of running Slurm jobs that use one node"},
    {"any-arch", 0, NULL, "Let moves and purchases put work on another CPU architecture"},
    {"expendable-below", 0, "PRIORITY",
     "Pods below it are placeholders (default -10; 0 for pause pods)"},
    {0},
};

const Flag SEARCH_FLAGS[] = {
    {"effort", 0, "N", "How much work the searches do (default 1; 0 skips them)"},
    {0},
};

const Flag CHANCE_FLAGS[] = {
    {"seed", 0, "N", "Seed for random choices (default 1)"},
    {"threads", 0, "N", "The most threads to use (default: every core)"},
    {0},
};

const Flag ISLAND_FLAGS[] = {
    {"prefer-island", 0, NULL, "Compare with every gang preferring one island"},
    {"island-label", 0, "LABEL", "The node label that names a node's island (default island)"},
    {"one-hop", 0, "DURATION", "Latency of a call within an island (default 1.2us)"},
    {"two-hops", 0, "DURATION", "Latency of an RPC between islands (default 3.8us)"},
    {0},
};

const Flag SCENARIO_FLAGS[] = {
    {"growth", 0, "[CLASSES=]RATE", "Grow demand, such as by 30% or by 5%/month", true},
    {"growth-from", 0, "FOLDER", "Grow each class by its trend in this folder of dated dumps"},
    {"today", 0, "DATE", "Use this date as today, such as 2026-03-01"},
    {"horizon", 0, "DURATION", "How far ahead monthly growth is counted (default 1y)"},
    {"add", 0, "CLASS=N", "Add N copies of a class", true},
    {"scale", 0, "[CLASSES=]FACTOR", "Scale demand by 3x, or to hpa-max (HorizontalPodAutoscaler)",
     true},
    {"lose", 0, "LABEL", "Simulate the loss of each zone, rack or node in turn"},
    {0},
};

const Flag MOVE_FLAGS[] = {
    {"max-moves", 0, "N", "Make at most N moves"},
    {"move-price", 0, "PRICE", "Make a move only if it saves this much, in node prices"},
    {"move-cost", 0, "CLASSES=COST", "The cost of one move of these classes (default 1)", true},
    {0},
};

const Flag EVICTION_FLAGS[] = {
    {"delete-emptydir-data", 0, NULL, "Allow evicting pods with an emptyDir, whose data is lost"},
    {"force", 0, NULL, "Allow deleting pods with no owner, which nothing recreates"},
    {0},
};

void cli_warn(const char *warning)
{
    cli_say("warning: %s", warning);
}

bool cli_is_plugin(void)
{
    return g_str_has_prefix(g_get_application_name(), "kubectl-");
}

bool cli_load_options(const Arguments *arguments, fp_load_options *options, fp_error *error)
{
    *options = (fp_load_options)FP_LOAD_OPTIONS_INIT;
    options->dumps = arguments_operands(arguments);
    options->progress = cli_progress();
    options->catalogs = argument_list(arguments, "catalog");
    options->mixes = argument_list(arguments, "mix");
    options->nodes = argument_list(arguments, "nodes");
    options->workloads = argument_list(arguments, "workloads");
    options->manifests = argument_list(arguments, "pod");
    options->shapes = argument_list(arguments, "shape");
    options->jobs = argument_list(arguments, "job");
    options->scripts = argument_list(arguments, "sbatch");
    options->labels = argument_list(arguments, "labels");
    options->startup_taints = argument_list(arguments, "startup-taint");
    options->columns = argument_list(arguments, "column");
    options->region = argument_text(arguments, "region");
    options->resize = argument_text(arguments, "resize");
    options->growth_from = argument_text(arguments, "growth-from");
    options->today = argument_text(arguments, "today");
    options->preferences = argument_text(arguments, "roll") || cli_wants_script(arguments);
    options->any_arch = argument_switch(arguments, "any-arch");
    options->movable_jobs = argument_switch(arguments, "movable");
    options->contexts = argument_list(arguments, "context");
    options->cluster_names = argument_list(arguments, "cluster-name");
    options->prompts = cli_prompts();
    const char *const *spaces = argument_list(arguments, "namespace");
    options->default_namespace = spaces && !spaces[1] ? *spaces : NULL;
    options->kubeconfig = argument_text(arguments, "kubeconfig");
    options->slurm = argument_switch(arguments, "slurm");
    bool has_fleet = (options->dumps && *options->dumps) || options->nodes || options->slurm;
    options->kube = argument_switch(arguments, "kube") || options->contexts ||
                    options->kubeconfig || (cli_is_plugin() && !has_fleet);
    return argument_count(arguments, "threads", &options->threads, error) &&
           (load_read_expendable(argument_text(arguments, "expendable-below"), options, error) ||
            fail_at(error, "--expendable-below"));
}

bool cli_load(const fp_load_options *options, fp_fleet **fleet, fp_error *error)
{
    if (!fp_fleet_load(fleet, options, error))
        return false;
    for (size_t i = 0; fp_fleet_warning(*fleet, i); i++)
        cli_warn(fp_fleet_warning(*fleet, i));
    return true;
}

bool cli_load_fleet(const Arguments *arguments, fp_times times, fp_fleet **fleet, fp_error *error)
{
    fp_load_options options;
    if (!cli_load_options(arguments, &options, error))
        return false;
    options.times = times;
    return cli_load(&options, fleet, error);
}

static bool read_latency(const Arguments *arguments, const char *name, double *seconds,
                         fp_error *error)
{
    return argument_duration(arguments, name, seconds, error) &&
           (!argument_text(arguments, name) || *seconds > 0 ||
            fail(error, "--%s must be above 0", name));
}

bool cli_islands(const Arguments *arguments, const char **label, int64_t *prefers, double *one_hop,
                 double *two_hops, fp_error *error)
{
    *label = argument_text(arguments, "island-label");
    *prefers = argument_switch(arguments, "prefer-island");
    return read_latency(arguments, "one-hop", one_hop, error) &&
           read_latency(arguments, "two-hops", two_hops, error);
}

bool cli_chance(const Arguments *arguments, uint64_t *seed, int64_t *threads, fp_error *error)
{
    return argument_count(arguments, "seed", (int64_t *)seed, error) &&
           argument_count(arguments, "threads", threads, error);
}

bool cli_search(const Arguments *arguments, double *effort, uint64_t *seed, int64_t *threads,
                fp_error *error)
{
    return argument_number(arguments, "effort", effort, error) &&
           cli_chance(arguments, seed, threads, error);
}

bool cli_rows(const Arguments *arguments, int64_t *top, fp_error *error)
{
    fp_format format = FP_FORMAT_TABLE;
    if (!cli_format(arguments, &format, error) || !argument_count(arguments, "top", top, error))
        return false;
    /* A page folds its long tables itself. */
    if (argument_switch(arguments, "all") ||
        (format == FP_FORMAT_HTML && !argument_text(arguments, "top")))
        *top = 0;
    return true;
}

bool cli_scenario(const Arguments *arguments, fp_scenario_options *scenario, fp_error *error)
{
    *scenario = (fp_scenario_options)FP_SCENARIO_OPTIONS_INIT;
    scenario->growth = argument_list(arguments, "growth");
    scenario->add = argument_list(arguments, "add");
    scenario->scale = argument_list(arguments, "scale");
    scenario->lose = argument_text(arguments, "lose");
    if (!argument_duration(arguments, "horizon", &scenario->horizon_s, error))
        return false;
    /* 6m is six minutes, and surely not what was meant. */
    return scenario->horizon_s >= DAY_SECONDS ||
           fail(error, "--horizon must be a day or more; write months like 6mo");
}
