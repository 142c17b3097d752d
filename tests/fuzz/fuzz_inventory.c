/* Nodes, workloads, a catalog, labels, a mix, a shape, and a scenario. */
#include "fleets.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_auto(Parts) parts = parts_of(data, size, 7);
    g_auto(GStrv) lines = lines_of(&parts, 6);
    fp_scenario_options scenario = FP_SCENARIO_OPTIONS_INIT;
    const char *const **lists[] = {&scenario.growth, &scenario.add, &scenario.scale};
    *lists[size % G_N_ELEMENTS(lists)] = (const char *const *)lines;
    load_and_fit(&(fp_load_options){sizeof(fp_load_options), .nodes = parts.paths[0],
                                    .workloads = parts.paths[1], .catalogs = parts.paths[2],
                                    .labels = parts.paths[3], .mixes = parts.paths[4],
                                    .shapes = parts.texts[5], .times = (int64_t)(size % 3)},
                 &scenario);
    return 0;
}
