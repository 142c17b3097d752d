/* A fleet that loads is also analysed, if it is small. */
#pragma once

#include "fleet/fleet.h"
#include "parts.h"

enum {
    SMALL_FLEET = 300 /* nodes and workloads */
};

static inline void load_and_fit(const fp_load_options *sources, const fp_scenario_options *scenario)
{
    fp_error error;
    fp_fleet *fleet = NULL;
    fp_fit *fit = NULL;
    fp_report *report = NULL;
    fp_fit_options options = FP_FIT_OPTIONS_INIT;
    options.effort = 0;
    options.threads = 1;
    options.scenario = scenario;
    if (is_accepted(fp_fleet_load(&fleet, sources, &error), &error) &&
        fleet->node_count + fleet->workload_count <= SMALL_FLEET &&
        is_accepted(fp_fit_run(&fit, fleet, &options, &error), &error)) {
        fp_fit_report(&report, fit);
        render(report);
    }
    fp_fit_free(fit);
    fp_fleet_free(fleet);
}
