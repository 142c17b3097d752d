"""schedule: the speed of a fill, how a decision's cost grows, and the policies on public traces."""
import json
import pathlib
import random

from timing import Command, fastest, fleetplan, run_once, show

TRACES = "default", "gpuspec33", "multigpu50", "gpushare100"


def generate(scratch: pathlib.Path) -> tuple[pathlib.Path, pathlib.Path]:
    """1,200 nodes of four models, and 150 kinds of work, a few of them common."""
    r = random.Random(1)
    nodes, work = scratch / "nodes.csv", scratch / "generated.csv"
    sizes = "96,384,8,a", "96,384,8,a", "104,512,2,b", "16,120,2,c", "48,368,4,d"
    nodes.write_text("name,cpu,memory_gib,gpu,model\n" + "".join(
        f"n{i},{r.choice(sizes)}\n" for i in range(1200)))
    work.write_text("name,count,cpu,memory_gib,gpu,requires\n" + "".join(
        f"w{i},{1500 // (i + 1)},{r.randint(2, 18)},{r.randint(4, 64)},"
        f"{r.choice([0, .2, .3, .45, .65, .8, 1, 1, 1, 1, 2])},"
        f"{r.choice(['', '', '', '', '', 'model=a', 'model=b'])}\n" for i in range(150)))
    return nodes, work


def fill(nodes: pathlib.Path, work: pathlib.Path, *more: object) -> Command:
    return fleetplan("schedule", "--nodes", nodes, "--workloads", work, "--fill", "130%", *more)


def speed(nodes: pathlib.Path, work: pathlib.Path, scratch: pathlib.Path) -> None:
    header, *rows = nodes.read_text().splitlines()
    tenfold = scratch / "tenfold.csv"
    tenfold.write_text("\n".join([header, *(f"c{i}-{row}" for i in range(10) for row in rows)]))
    small, plain, large = fastest(fill(nodes, work), fill(nodes, work, "--policy", "best-fit"),
                                  fill(tenfold, work))
    each = []
    for one in small, large:
        own = json.loads(one.printed)["policies"][0]
        each.append(one.cpu_s / (own["placed"] + own["refused"]))
    print(f"schedule: one fill of {len(rows):,} nodes from {work.name}")
    show("scarcity, CPU seconds", small.cpu_s, 1)
    show("the same, over best-fit's", small.cpu_s / plain.cpu_s)
    show("microseconds a decision", 1e6 * each[0])
    show("a decision at 10 times the nodes, as a ratio", each[1] / each[0], 5)


def run(scratch: pathlib.Path, data: pathlib.Path | None) -> None:
    speed(*generate(scratch), scratch)
    for nodes in sorted(data.rglob("openb_node_list_gpu_node.csv") if data else ())[:1]:
        traces = [nodes.with_name(f"openb_pod_list_{name}.csv") for name in TRACES]
        for trace in traces[:2]:
            speed(nodes, trace, scratch)
        for name, trace in zip(TRACES, traces):
            key = "allocated_at_full_demand" if "spec" in name else "allocated"
            print(f"schedule: percent of GPU on {name}, {key}, over 10 runs")
            for flags in ("--policy", "all"), ("--migrate",):
                answer = json.loads(run_once(fill(nodes, trace, "--runs", 10, *flags)).printed)
                for row in answer["policies"]:
                    if row["migrates"] or "all" in flags:
                        show(row["policy"] + "+moves" * bool(row["migrates"]), 100 * row[key])
