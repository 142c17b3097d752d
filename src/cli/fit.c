#include "cli/cli.h"

static const Flag FLAGS[] = {
    {"explain", 0, "CLASS", "Show the evidence for one class"},
    {"namespace", 'n', "NAME", "Only the classes of this namespace", true},
    {"class", 'c', "CLASS", "Only this class: its name, a part of it, or a glob", true},
    {"node-selector", 'l', "SELECTOR", "Only nodes with these labels, such as zone=a"},
    {"group-by", 0, "LABEL", "Group the summary by this node label"},
    {0},
};

static bool run(const Arguments *arguments, fp_report **report, ExitStatus *status, fp_error *error)
{
    fp_scenario_options scenario;
    fp_fit_options options = FP_FIT_OPTIONS_INIT;
    options.scenario = &scenario;
    options.explain = argument_text(arguments, "explain");
    options.namespaces = argument_list(arguments, "namespace");
    options.classes = argument_list(arguments, "class");
    options.node_selector = argument_text(arguments, "node-selector");
    options.group_by = argument_text(arguments, "group-by");
    if (!cli_scenario(arguments, &scenario, error) || !cli_rows(arguments, &options.top, error) ||
        !cli_search(arguments, &options.effort, &options.seed, &options.threads, error))
        return false;

    fp_fleet *fleet = NULL;
    fp_fit *fit = NULL;
    bool ok = cli_load_fleet(arguments, FP_TIMES_NONE, &fleet, error) &&
              fp_fit_run(&fit, fleet, &options, error);
    if (ok) {
        fp_fit_report(report, fit);
        *status = fp_fit_waiting(fit) ? EXIT_GOAL_MISSED : EXIT_ANSWERED;
    }
    fp_fit_free(fit);
    fp_fleet_free(fleet);
    return ok;
}

const Command FIT_COMMAND = {
    .name = "fit",
    .summary = "How many more of each workload fit, now and if running work moved",
    .operands = "[DUMP...]",
    .examples =
        "A DUMP is Kubernetes JSON or YAML. Any file may be gzipped; - is standard input.\n\n"
        "Examples:\n"
        "  kubectl get nodes,pods,pdb,daemonsets,hpa,namespaces,pv,pvc -A -o json | "
        "fleetplan fit -\n"
        "  fleetplan fit cluster.json --shape cpu=2,memory=8Gi\n"
        "  fleetplan fit cluster.json --scale hpa-max --lose zone\n"
        "  fleetplan fit --nodes nodes.csv --workloads workloads.csv --explain web",
    .flags =
        (const Flag *const[]){FLEET_FLAGS, FLAGS, SCENARIO_FLAGS, SEARCH_FLAGS, OUTPUT_FLAGS, NULL},
    .run = run,
};
