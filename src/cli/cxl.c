/* The cxl commands. The library reads their settings, so that both take the same words. */
#include "cli/cli.h"

#include "base/error.h"

static const Flag POD_FLAGS[] = {
    {"servers", 0, "N", "Design a pod of so many servers"},
    {"kind", 0, "KIND", "octopus (default), complete, expander or switch",
     .choices = "octopus complete expander switch"},
    {"server-ports", 0, "N", "CXL ports of a server (default 8)"},
    {"mpd-ports", 0, "N", "Ports of a memory device (default 4)"},
    {"island-size", 0, "N", "Servers of an island (default: the best that divides the pod)"},
    {"effort", 0, "N", "Work for the searches (default 1)"},
    {0},
};

static const Flag RACK_FLAGS[] = {
    {"rows", 0, "N", "Rows of a rack (default 48)"},
    {"row-height", 0, "LENGTH", "Cable for each row between two ends (default 5cm)"},
    {"cable-base", 0, "LENGTH", "Cable within one row (default 30cm)"},
    {"servers-per-row", 0, "N", "In the two side racks together (default 2)"},
    {"mpds-per-row", 0, "N", "In the middle rack (default 4)"},
    {"max-cable", 0, "LENGTH", "The longest that works (default 1.5m)"},
    {0},
};

static const Flag MATERIAL_FLAGS[] = {
    {"cable-lengths", 0, "LIST", "Lengths on sale (default 0.5,0.75,1,1.25,1.5,2,3)"},
    {"mpd-price", 0, "PRICE", "Of one device, without memory (default 160 a port)"},
    {"cable-price", 0, "PRICE", "Of a cable, before its length (default 15)"},
    {"metre-price", 0, "PRICE", "For each metre of it (default 25)"},
    {0},
};

static const Flag TRACE_FLAGS[] = {
    {"trace", 0, "FILE", "VMs, as CSV (host,start_s,end_s,memory_mib) or Azure's vmtable"},
    {"policy", 0, "POLICY", "least-loaded (default) or rebalance",
     .choices = "least-loaded rebalance"},
    {"place", 0, "RULE", "Choose the VMs' hosts: random, emptiest or best-fit",
     .choices = "random emptiest best-fit"},
    {"hosts", 0, "N", "Hosts to place them on"},
    {"host-memory", 0, "SIZE", "Of a host with no CXL (default: the highest host peak)"},
    {"pooled", 0, "SHARE", "Of memory that may be pooled (default 65%; 35% with a switch)"},
    {"slowdowns", 0, "FILE", "Or take that share from CSV: workload,slowdown,share"},
    {"tolerance", 0, "SHARE", "Pool workloads that slow by less (default 10%)"},
    {"split", 0, "UNIT", "Pool that share of every VM's bytes (default), or of whole vms",
     .choices = "bytes vms"},
    {"chunk", 0, "SIZE", "Allocate in units of this"},
    {"size-step", 0, "SIZE", "Memory is bought in steps of this (default 32Gi)"},
    {0},
};

static const Flag POOL_FLAGS[] = {
    {"balanced", 0, NULL, "Also compare with balanced placement and no CXL"},
    {"shuffles", 0, "N", "Assignments of hosts to servers to try (default 5 in a comparison)"},
    {"correlation", 0, "LIST", "Shares of each host's demand that follow one common curve"},
    {"failed-links", 0, "LIST", "Shares of links that are down from the start"},
    {"mpd-size", 0, "SIZE", "Memory of a device; VMs that do not fit are refused"},
    {"reserve", 0, NULL, "Find the size that survives the loss of any one link or MPD"},
    {"lose-link", 0, "SERVER,MPD", "Lose a link in mid-run"},
    {"lose-mpd", 0, "MPD", "Lose a device in mid-run"},
    {"drain", 0, "MPD", "Plan the moves that empty a device"},
    {"empty-host", 0, "HOST", "Plan the moves that empty a host"},
    {"at", 0, "TIME", "When those four happen (default: the busiest instant)"},
    {"pod", 0, "N", "In which pod, from 0, if the trace fills several"},
    {0},
};

static const Flag PROBE_FLAGS[] = {
    {"numa-node", 0, "N", "Measure this NUMA node's memory, in place of a device"},
    {"size", 0, "SIZE", "Of memory to measure, and of an all-gather (default 128Mi)"},
    {"trips", 0, "N", "Round trips to time (default 50k)"},
    {"processes", 0, "N", "In the all-gather's ring, on one machine (default 2)"},
    {"coherence", 0, "KIND", "kept or none, between hosts (default: none for /dev/dax)",
     .choices = "kept none"},
    {"portable", 0, NULL, "Use only C11 atomics, which serve coherent memory only"},
    {"overwrite", 0, NULL, "Use the device even if it holds something else, which is lost"},
    {"wiring", 0, "WIRING", "Run as one server of this pod; start it on each of them"},
    {"server", 0, "NAME", "Which server this host is"},
    {"timeout", 0, "DURATION", "For another server to answer (default 60s)"},
    {0},
};

static const Flag LATENCY_FLAGS[] = {
    {"probe", 0, "FILE", "Take latencies and rates from the JSON of cxl probe"},
    {"one-hop", 0, "DURATION", "An RPC over one MPD (default 1.2us)"},
    {"two-hops", 0, "DURATION", "Over two, with a server between (default 3.8us)"},
    {"switch-rpc", 0, "DURATION", "Through a switch (default 2.88us)"},
    {"rdma-rpc", 0, "DURATION", "Over RDMA (default 3.8us)"},
    {0},
};

static const Flag TRAFFIC_FLAGS[] = {
    {"read-rate", 0, "SIZE/s", "Of one link (default 24.7Gi/s)"},
    {"write-rate", 0, "SIZE/s", "Of one link (default 22.5Gi/s)"},
    {"server-rate", 0, "SIZE/s", "Of a server in a ring (default 22.1Gi/s)"},
    {"gather-size", 0, "SIZE", "That each server gives to an all-gather (default 32Gi)"},
    {"active", 0, "SHARE", "Of servers in random traffic (default 10%)"},
    {"draws", 0, "N", "Of random traffic (default 8)"},
    {0},
};

static const Flag COST_FLAGS[] = {
    {"cxl-cost", 0, "PRICE", "CXL hardware for one server (default: from the layout, or 1548)"},
    {"baseline-cxl-cost", 0, "PRICE", "The same for the servers that you compare with (default 0)"},
    {"server-price", 0, "PRICE", "Of a server with no CXL (default 31900)"},
    {"dram-share", 0, "SHARE", "Of that price (default 49%)"},
    {"expander-cost", 0, "PRICE", "CXL expanders for one server (default 765)"},
    {"switch-cost", 0, "PRICE", "CXL hardware for one server with switches (default 3460)"},
    {"switch-saving", 0, "SHARE", "Of memory with switches (default: from the trace, or 16%)"},
    {0},
};

static const Flag SAVING_FLAGS[] = {
    {"memory-saving", 0, "SHARE", "In place of a trace (default 16%)"}, {0}};
static const Flag CHECK_FLAGS[] = {
    {"against", 0, "WIRING", "The design that this cabling should match"}, {0}};
static const Flag SHAPE_FLAGS[] = {
    {"node-shape", 0, "KEY=VALUE,...", "Columns of those nodes (default cpu=64,memory=448Gi)"},
    {0}};
static const Flag NODES_FLAGS[] = {
    {"write-nodes", 0, "FILE", "Write the pod as a nodes CSV with an island label"}, {0}};

static bool analyse(const Arguments *arguments, fp_cxl_analysis analysis, fp_cxl **cxl,
                    fp_error *error)
{
    g_auto(GStrv) settings = arguments_as_settings(
        arguments, (const Flag *const[]){NODES_FLAGS, CHANCE_FLAGS, OUTPUT_FLAGS, NULL});
    fp_cxl_options options = FP_CXL_OPTIONS_INIT;
    options.wirings = arguments_operands(arguments);
    options.settings = (const char *const *)settings;
    options.progress = cli_progress();
    if (!cli_chance(arguments, &options.seed, &options.threads, error) ||
        !cli_rows(arguments, &options.top, error) || !fp_cxl_run(cxl, analysis, &options, error))
        return false;
    for (size_t i = 0; fp_cxl_warning(*cxl, i); i++)
        cli_warn(fp_cxl_warning(*cxl, i));
    return true;
}

static bool save_nodes(const fp_cxl *cxl, const char *path, fp_error *error)
{
    fp_report *nodes = NULL;
    fp_cxl_nodes(&nodes, cxl);
    return cli_save_csv(nodes, path, error);
}

static bool run(const Arguments *arguments, fp_report **report, ExitStatus *status, fp_error *error)
{
    fp_cxl_analysis analysis = (fp_cxl_analysis)(arguments_command(arguments) - CXL_COMMANDS);
    const char *nodes_path = argument_text(arguments, "write-nodes");
    if (!nodes_path && argument_text(arguments, "node-shape"))
        return fail(error, "--node-shape needs --write-nodes");
    fp_cxl *cxl = NULL;
    bool ok = analyse(arguments, analysis, &cxl, error) &&
              (!nodes_path || save_nodes(cxl, nodes_path, error));
    if (ok) {
        fp_cxl_report(report, cxl);
        *status = fp_cxl_result(cxl)->misses_goal ? EXIT_GOAL_MISSED : EXIT_ANSWERED;
    }
    fp_cxl_free(cxl);
    return ok;
}

#define FLAGS(...)                                                                                 \
    (const Flag *const[])                                                                          \
    {                                                                                              \
        __VA_ARGS__, CHANCE_FLAGS, OUTPUT_FLAGS, NULL                                              \
    }

const Command CXL_COMMANDS[] = {
    [FP_CXL_DESIGN] = {"cxl design", "Wire a sparse CXL memory pod, or one of its baselines", NULL,
                       "Examples:\n"
                       "  fleetplan cxl design --servers 96 -o csv > pod.csv\n"
                       "  fleetplan cxl design --servers 64 --write-nodes nodes.csv",
                       FLAGS(POD_FLAGS, RACK_FLAGS, NODES_FLAGS, SHAPE_FLAGS), run},
    [FP_CXL_CHECK] =
        {"cxl check", "A pod's islands, hops and expansion; cabling against its design", "[WIRING]",
         "A WIRING is CSV with the columns server and mpd. Exits 1 if the cabling differs.\n\n"
         "Examples:\n"
         "  fleetplan cxl check pod.csv\n"
         "  fleetplan cxl check as-built.csv --against pod.csv",
         FLAGS(CHECK_FLAGS, POD_FLAGS), run},
    [FP_CXL_LAYOUT] = {"cxl layout", "Place a pod in racks: a wiring sheet and a bill of materials",
                       "[WIRING]",
                       "Exits 1 if a cable is over the limit.\n\n"
                       "Example:\n"
                       "  fleetplan cxl layout pod.csv --max-cable 1m -o csv > sheet.csv",
                       FLAGS(RACK_FLAGS, MATERIAL_FLAGS, POD_FLAGS), run},
    [FP_CXL_POOL] =
        {"cxl pool", "Replay a VM trace on a pod: the memory saved, and what failures do",
         "[WIRING...]",
         "Exits 1 if a drain or an emptying cannot be done.\n\n"
         "Examples:\n"
         "  fleetplan cxl pool pod.csv --trace vms.csv --policy rebalance --balanced\n"
         "  fleetplan cxl pool --servers 16,64,96 --kind octopus,switch --trace vms.csv\n"
         "  fleetplan cxl pool pod.csv --trace vms.csv --failed-links 0,2%,5% --reserve",
         FLAGS(TRACE_FLAGS, POOL_FLAGS, POD_FLAGS), run},
    [FP_CXL_TRAFFIC] = {"cxl traffic",
                        "Latency, all-gather time and throughput between a pod's servers",
                        "[WIRING]",
                        "Example:\n"
                        "  fleetplan cxl traffic pod.csv --one-hop 1.5us",
                        FLAGS(LATENCY_FLAGS, TRAFFIC_FLAGS, POD_FLAGS), run},
    [FP_CXL_COST] =
        {"cxl cost", "Whether pooling pays, and where each assumption breaks even", "[WIRING]",
         "Exits 1 if a cable is over the limit.\n\n"
         "Examples:\n"
         "  fleetplan cxl cost --memory-saving 16% --cxl-cost 1548\n"
         "  fleetplan cxl cost pod.csv --trace vms.csv --server-price 25000",
         FLAGS(SAVING_FLAGS, COST_FLAGS, TRACE_FLAGS, RACK_FLAGS, MATERIAL_FLAGS, POD_FLAGS), run},
    [FP_CXL_STUDY] =
        {"cxl study", "Design, lay out, replay and price a pod, and give a verdict", "[WIRING]",
         "Exits 1 if a cable is over the limit.\n\n"
         "Example:\n"
         "  fleetplan cxl study --servers 96 --trace vms.csv",
         FLAGS(POD_FLAGS, TRACE_FLAGS, COST_FLAGS, RACK_FLAGS, MATERIAL_FLAGS, LATENCY_FLAGS), run},
    [FP_CXL_PROBE] =
        {"cxl probe", "Measure a device's latency and bandwidth, and messages over it",
         "[DEVICE | MPD=DEVICE...]",
         "A DEVICE is /dev/dax or a file, and by default a temporary one. It is written to.\n\n"
         "Examples:\n"
         "  fleetplan cxl probe\n"
         "  fleetplan cxl probe /dev/dax0.0 --write probe.json\n"
         "  fleetplan cxl probe --wiring pod.csv --server a 0=/dev/dax0.0 2=/dev/dax1.0",
         FLAGS(PROBE_FLAGS), run},
    {0},
};
