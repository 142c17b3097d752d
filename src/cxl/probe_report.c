/* cxl probe: what was measured, and what that says of real MPDs. */
#include "base/text.h"
#include "base/threads.h"
#include "cxl/traffic.h"
#include "report/chart.h"
#include "shm/probe.h"

#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

typedef struct {
    Probe probe;
    const char *kind, *what; /* for programs, and in words */
    bool among_hosts;
} Finding;

static void describe_device(Cxl *cxl, const char *device, Finding *finding)
{
    const char *path =
        device && *device != '/' && strchr(device, '=') ? strchr(device, '=') + 1 : device;
    struct statfs system;
    if (is_given(cxl->request.numa_node)) {
        finding->kind = "numa_node";
        finding->what = pool_printf(cxl->pool, "NUMA node %.0f", cxl->request.numa_node);
    } else if (!path) {
        finding->kind = "tmpfs";
        finding->what = "a temporary tmpfs file";
    } else {
        finding->kind = is_character_device(path)                                    ? "dax"
                        : statfs(path, &system) == 0 && system.f_type == TMPFS_MAGIC ? "tmpfs"
                                                                                     : "file";
        finding->what = path;
    }
}

static bool is_crowded(const Finding *finding, double processes)
{
    return !finding->among_hosts && processes > finding->probe.cores;
}

static Cell cell_latency(Latency latency)
{
    return CELL_MAP({"median", cell_number(latency.median)}, {"p99", cell_number(latency.p99)},
                    {"p999", cell_number(latency.p999)}, {"mean", cell_number(latency.mean)});
}

static Cell cell_rpc(const Finding *finding, int hops)
{
    Latency latency = finding->probe.exchanges.rpc[hops - 1];
    Cell map = isnan(latency.median) ? NULL : cell_latency(latency);
    if (map)
        cell_map_put(map, "oversubscribed", cell_flag(is_crowded(finding, hops + 1)));
    return map;
}

static void put_figures(const Cxl *cxl, const Finding *finding)
{
    Report *report = cxl->report;
    const Probe *probe = &finding->probe;
    const Exchanges *found = &probe->exchanges;
    report_field(report, "device", cell_text(finding->what));
    report_field(report, "device_kind", cell_text(finding->kind));
    report_field(report, "among_hosts", cell_flag(finding->among_hosts));
    report_field(report, "coherent", cell_flag(probe->is_coherent));
    report_field(report, "method", cell_text(probe->method));
    report_field(report, "load_s", cell_latency(probe->device.load));
    report_field(report, "read_bytes_per_s", cell_number(probe->device.read));
    report_field(report, "write_bytes_per_s", cell_number(probe->device.write));
    report_field(report, "mixed_bytes_per_s", cell_number(probe->device.mixed));
    report_field(report, "own_memory",
                 CELL_MAP({"load_s", cell_latency(probe->own.load)},
                          {"read_bytes_per_s", cell_number(probe->own.read)},
                          {"write_bytes_per_s", cell_number(probe->own.write)},
                          {"mixed_bytes_per_s", cell_number(probe->own.mixed)}));
    report_field(report, "rpc_s",
                 CELL_MAP({"one_hop", cell_rpc(finding, 1)}, {"two_hops", cell_rpc(finding, 2)}));
    report_field(report, "all_gather",
                 CELL_MAP({"servers", cell_number(found->ring_servers)},
                          {"part_bytes", cell_number(found->part_bytes)},
                          {"bytes_per_s", cell_number(found->gather)},
                          {"in_place_bytes_per_s", cell_number(found->in_place)},
                          {"memcpy_bytes_per_s", cell_number(found->memcpy)},
                          {"oversubscribed", cell_flag(is_crowded(finding, found->ring_servers))}));
}

static Cell cell_crowded(const Finding *finding, double processes)
{
    return is_crowded(finding, processes)
               ? cell_printf("%.0f processes on %d %s", processes, finding->probe.cores,
                             plural(finding->probe.cores, "core", "cores"))
               : NULL;
}

static void put_latency_table(const Cxl *cxl, const Finding *finding)
{
    static const Column columns[] = {{"measure", "LATENCY", COLUMN_NAME},
                                     {"median_s", "MEDIAN", COLUMN_DURATION},
                                     {"p99_s", "P99", COLUMN_DURATION},
                                     {"p999_s", "P99.9", COLUMN_DURATION},
                                     {"caveat", "", COLUMN_ALARM}};
    const Probe *probe = &finding->probe;
    const struct {
        const char *name;
        Latency latency;
        double processes;
    } rows[] = {{"A load from the device", probe->device.load},
                {"A load from own memory", probe->own.load},
                {"64-byte RPC, one hop", probe->exchanges.rpc[0], 2},
                {"64-byte RPC, two hops", probe->exchanges.rpc[1], 3}};
    Chart *chart = report_chart(cxl->report, (Chart){CHART_BARS, .title = "Latency",
                                                     .series = {"median", "up to p99"},
                                                     .x_type = COLUMN_DURATION});
    Block *table = report_table(cxl->report, "latencies", "", COLUMNS(columns));
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        Latency latency = rows[i].latency;
        if (isnan(latency.median))
            continue;
        TABLE_ROW(table, cell_text(rows[i].name), cell_number(latency.median),
                  cell_number(latency.p99), cell_number(latency.p999),
                  cell_crowded(finding, rows[i].processes));
        if (!is_crowded(finding, rows[i].processes))
            chart_add_bar(chart, (ChartBar){rows[i].name,
                                            format_duration(latency.median).text,
                                            {{0, latency.median}, {latency.median, latency.p99}}});
    }
}

static void put_rate_table(const Cxl *cxl, const Finding *finding)
{
    static const Column columns[] = {{NULL, "GIB/S", COLUMN_NAME},
                                     {NULL, "THE DEVICE", COLUMN_ROUGH},
                                     {NULL, "OWN MEMORY", COLUMN_ROUGH},
                                     {NULL, "", COLUMN_ALARM}};
    const Probe *probe = &finding->probe;
    const Exchanges *found = &probe->exchanges;
    const struct {
        const char *name;
        double device, own, processes;
    } rows[] = {{"Reading", probe->device.read, probe->own.read},
                {"Writing", probe->device.write, probe->own.write},
                {"Half of each", probe->device.mixed, probe->own.mixed},
                {"All-gather, read in place", found->in_place, found->memcpy, found->ring_servers},
                {"All-gather, copied out", found->gather, found->memcpy, found->ring_servers}};
    Block *table = report_table(cxl->report, NULL, "", COLUMNS(columns));
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        TABLE_ROW(table, cell_text(rows[i].name), cell_number(rows[i].device / 0x1p30),
                  cell_number(rows[i].own / 0x1p30), cell_crowded(finding, rows[i].processes));
}

static void say_what_was_measured(const Cxl *cxl, const Finding *finding,
                                  const ProbeOptions *options)
{
    Report *report = cxl->report;
    const Exchanges *found = &finding->probe.exchanges;
    report_say(report, BLOCK_NOTE,
               "Measured over %s, with %d %s for the rates, and %s round trips. The all-gather's "
               "rate is what each "
               "of %.0f servers receives, beside memcpy's. Coherence: %s. Path: %s.",
               format_bytes((double)options->bytes).text, options->threads,
               plural(options->threads, "thread", "threads"), format_count(options->trips).text,
               found->ring_servers,
               finding->probe.is_coherent ? "kept by the hardware" : "none, so lines are flushed",
               finding->probe.method);
    if (options->endpoint.portable)
        report_say(
            report, BLOCK_NOTE,
            "This path cannot flush, so caches flatter a --size that is not far above theirs.");
    report_field(report, "disturbed", cell_number(finding->probe.disturbed));
    if (finding->probe.disturbed > 0.1)
        report_say(report, BLOCK_NOTE,
                   "Other programs had one of the cores for %s of the time, which spoils the rates "
                   "and the tails. Run it again on an idle machine.",
                   format_share(finding->probe.disturbed).text);
    if (is_crowded(finding, fmax(3, found->ring_servers)))
        report_say(report, BLOCK_NOTE,
                   "Where processes outnumber cores, the figure is mostly the scheduler's.");
    if (isnan(found->rpc[1].median))
        report_say(report, BLOCK_NOTE,
                   "No server is two hops from the first; to measure that, leave a cable out of "
                   "the wiring.");
    if (!text_in(finding->kind, "dax numa_node"))
        report_say(report, BLOCK_NOTE,
                   "This is no dax device. Unless its pages lie on one, these figures are of "
                   "ordinary memory.");
    if (!finding->among_hosts)
        report_say(
            report, BLOCK_NOTE,
            "All processes ran on this machine, so no message went from one host to another.");
    report_say(report, BLOCK_NOTE,
               "This code has not been tested on real MPDs. Left to you: cables of their real "
               "lengths, hot-plug, and "
               "whether one host's error reaches the others.");
    report_say(report, BLOCK_NEXT,
               "add --write probe.json; then fleetplan cxl traffic WIRING --probe probe.json");
}

static bool probe_pod(Cxl *cxl, const ProbeOptions *options, Probe *probe, fp_error *error)
{
    g_autoptr(Wiring) wiring = wiring_read(cxl->request.wiring, cxl->warnings, error);
    if (!wiring)
        return false;
    Id servers = wiring->graph->servers;
    g_autofree Id *pairs = pairs_by_hops(wiring->graph), *found = find_ring(wiring->graph, 1),
                  *ring = ids_in_order(servers);
    if (pairs[0])
        return fail(error, "%s: some servers have no way to one another", cxl->request.wiring);
    Id first = 0;
    while (found && found[first])
        first++;
    for (Id i = 0; found && i < servers; i++)
        ring[i] = found[(first + i) % servers];
    if (!found && servers > 2)
        warn(cxl->warnings, NULL,
             "no ring was found whose neighbours all share an MPD, so the all-gather is forwarded");
    return probe_among_hosts(wiring, (Ids){ring, (size_t)servers}, options, probe, error);
}

static bool check_request(const Request *request, const char *const *devices, bool among_hosts,
                          fp_error *error)
{
    if (among_hosts != (request->server != NULL))
        return fail(error, "on real hosts, give both --wiring and --server");
    if (is_given(request->numa_node) && devices)
        return fail(error, "give a device or --numa-node, and not both");
    if (among_hosts && (is_given(request->processes) || is_given(request->numa_node)))
        return fail(error, "--processes and --numa-node are for one machine; leave out --wiring");
    if (!among_hosts && devices && devices[1])
        return fail(error, "one machine measures one device; several need --wiring and --server");
    return request->size <= (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE) /
                                (3 + fmax(request->processes, 2)) ||
           fail(error, "--size: this machine has too little memory to compare so much");
}

bool run_probe(Cxl *cxl, fp_error *error)
{
    const Request *request = &cxl->request;
    const char *const *devices =
        cxl->options.wirings && *cxl->options.wirings ? cxl->options.wirings : NULL;
    Finding finding = {.among_hosts = request->wiring != NULL};
    if (!check_request(request, devices, finding.among_hosts, error))
        return false;
    ProbeOptions options = {FP_ENDPOINT_OPTIONS_INIT,
                            (size_t)whole_multiples((int64_t)request->size, 1 << 20),
                            (int64_t)request->trips,
                            is_given(request->numa_node) ? (int64_t)request->numa_node : -1,
                            (Id)fmax(request->processes, 2),
                            threads_for(cxl->options.threads, MOST_THREADS),
                            cxl->options.seed};
    options.endpoint.server = request->server;
    options.endpoint.devices = devices;
    options.endpoint.coherence = (int64_t)request->coherence;
    options.endpoint.portable = request->portable > 0;
    options.endpoint.overwrite = request->overwrite > 0;
    options.endpoint.timeout_s = request->timeout;
    if (!(finding.among_hosts ? probe_pod(cxl, &options, &finding.probe, error)
                              : probe_locally(&options, &finding.probe, error))) {
        if (g_str_has_suffix(error->message, "overwrite it"))
            g_strlcat(error->message, " (--overwrite)", sizeof error->message);
        return false;
    }
    describe_device(cxl, devices ? *devices : NULL, &finding);
    report_say(cxl->report, BLOCK_HEADLINE,
               "On %s, a load takes %s, and a 64-byte RPC between two %s takes %s.", finding.what,
               format_duration(finding.probe.device.load.median).text,
               finding.among_hosts ? "servers" : "local processes",
               format_duration(finding.probe.exchanges.rpc[0].median).text);
    put_figures(cxl, &finding);
    put_latency_table(cxl, &finding);
    put_rate_table(cxl, &finding);
    say_what_was_measured(cxl, &finding, &options);
    return true;
}
