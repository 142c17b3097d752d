#include "cli/cli.h"

#include "base/error.h"

static const Flag FLAGS[] = {
    {"apply", 0, "FILE", "The release's manifests, as for kubectl apply -f", true},
    {"namespace", 'n', "NAME", "Namespace for manifests that have none (default: the context's)"},
    {"no-pods", 0, "KIND", "Assume that objects of this unknown kind create no pods", true},
    {"catalog", 0, "FILE", "Node types that a remedy may add, as CSV", true},
    {"seed", 0, "N", "Seed for the simulated orders of events (default 1)"},
    {"effort", 0, "N", "Higher simulates more orders; 0 skips remedies (default 1)"},
    {"threads", 0, "N", "The most threads that read the input (default: every core)"},
    {0},
};

static bool answer(const void *options, const fp_fleet *fleet, fp_report **report,
                   ExitStatus *status, fp_error *error)
{
    fp_check *check = NULL;
    if (!fp_check_run(&check, fleet, options, error))
        return false;
    fp_check_report(report, check);
    *status = fp_check_result(check)->complete ? EXIT_ANSWERED : EXIT_GOAL_MISSED;
    fp_check_free(check);
    return true;
}

static bool run(const Arguments *arguments, fp_report **report, ExitStatus *status, fp_error *error)
{
    fp_check_options options = FP_CHECK_OPTIONS_INIT;
    options.progress = cli_progress();
    fp_load_options load;
    if (!cli_rows(arguments, &options.top, error) ||
        !cli_search(arguments, &options.effort, &options.seed, &(int64_t){0}, error) ||
        !cli_load_options(arguments, &load, error))
        return false;
    load.apply = argument_list(arguments, "apply");
    load.podless_kinds = argument_list(arguments, "no-pods");
    if (!load.apply)
        return fail(error, "there is no release to check; give its manifests with --apply FILE");
    return cli_ask_clusters(arguments, &load, (ClusterQuestion){answer, &options}, report, status,
                            error);
}

const Command CHECK_COMMAND = {
    .name = "check",
    .summary = "Whether a Kubernetes release would run, and if not, what to change",
    .operands = "[DUMP...]",
    .examples =
        "Exits 0 only if all of the release would run, in every simulated order of events.\n\n"
        "Examples:\n"
        "  fleetplan check --kube --apply release.yaml\n"
        "  helm template shop ./chart | fleetplan check cluster.json -n shop --apply -\n"
        "  fleetplan check --context eu --context us --apply release.yaml",
    .flags = (const Flag *const[]){KUBE_FLAGS, FLAGS, CLUSTERS_FLAGS, OUTPUT_FLAGS, NULL},
    .run = run,
};
