"""Each stated limit, at it and past it, under a cap on memory and on time."""
import gzip
import json
import pathlib
from typing import Callable, Iterable

from timing import BUILD, Command, fleetplan, run_capped

Caps = tuple[int, int]  # GiB of address space, and CPU seconds
USUAL_CAPS, WIDE_CAPS = (8, 120), (20, 600)
Make = Callable[[int], Command]


class Inputs:
    def __init__(self, folder: pathlib.Path) -> None:
        self.folder, self.count = folder, 0

    def file(self, head: str, rows: Iterable[str] = ()) -> pathlib.Path:
        self.count += 1
        path = self.folder / f"{self.count}.gz"
        with gzip.open(path, "wt", compresslevel=1) as out:
            out.write(head)
            out.writelines(rows)
        return path

    def repeated(self, head: str, text: str, millions: int, tail: str = "") -> pathlib.Path:
        """Gzip members may follow each other, so a bomb is quick to make."""
        path = self.file(head)
        with path.open("ab") as out:
            out.write(gzip.compress(text.encode() * 10_000) * 100 * millions)
            out.write(gzip.compress(tail.encode()))
        return path

    def fit(self, nodes: str, work: str = "name,cpu\nw,1\n", *more: object) -> Command:
        return fleetplan("fit", "--nodes", self.file(nodes), "--workloads", self.file(work), *more)

    def wiring(self, cables: Iterable[tuple[int, int]]) -> Command:
        return fleetplan("cxl", "check",
                         self.file("server,mpd\n", (f"{s},{m}\n" for s, m in cables)))

    def message(self, servers: int, length: int) -> Command:
        wiring = self.file("server,mpd\n", (f"{s},0\n" for s in range(servers)))
        device = self.folder / "device"
        device.write_bytes(b"")
        return [BUILD / "bench-one_message", wiring, device, length]

    def trace(self, vms: int) -> pathlib.Path:
        """A thousand arrive each second, and leave within seven."""
        second = [f"{i % 13},{{0}},{{{1 + i % 7}}},{1 + i % 5}\n" for i in range(1000)]
        return self.file("host,start_s,end_s,memory_gib\n", (
            "".join(second[:vms - 1000 * t]).format(*range(t, t + 8))
            for t in range(-(-vms // 1000))))

    def study(self, text: str) -> Command:
        return fleetplan("plan", self.file("version: 1\n" + text), "--quick")


def listed(pattern: str, count: int, between: str = ",") -> str:
    return between.join(pattern.format(i + 1) for i in range(count))


def limits(inputs: Inputs) -> list[tuple[str, int, Make]]:
    one = "name,cpu\nn,8\n"
    node = '{"kind": "Node", "metadata": {"name": "n"}, "x": '
    return [
        ("nodes", 10 ** 6, lambda n: inputs.fit(f"name,count,cpu\nn,{n},8\n")),
        ("workloads", 20 * 10 ** 6, lambda n: inputs.fit(
            "name,count,cpu\nn,1M,32\n", f"name,count,node,cpu\nw,{n},n,1\n")),
        ("MiB of one object", 16, lambda n: fleetplan(
            "fit", inputs.file(f'[{node}"{"x" * ((n << 20) - 100)}"}}]'))),
        ("levels of nesting", 100, lambda n: fleetplan(
            "fit", inputs.file(f'{{"items": [{node}{"[" * (n - 1)}{"]" * (n - 1)}}}]}}'))),
        ("columns", 10_000, lambda n: inputs.fit(
            f"name,cpu,{listed('l{}', n - 2)}\nn,8,{listed('{}', n - 2)}\n")),
        ("kinds of resource", 256, lambda n: inputs.fit(
            f"name,cpu,{listed('res:r{}', n - 5)}\nn,8,{listed('{}', n - 5)}\n")),
        ("bytes of one amount", 2 ** 61, lambda n: inputs.fit(
            f"name,memory\nn,{n}B\n", "name,memory\nw,1Gi\n")),
        ("nodes told apart by 1,024 rules", 2 ** 17, lambda n: inputs.fit(
            "name,cpu,x\n" + listed("n{0},8,{0}\n", n, ""),
            "name,cpu,requires\n" + listed("w{0},1,x>{0}00\n", 1024, ""), "--effort", 0)),
        ("rows of a catalog", 5000, lambda n: fleetplan(
            "buy", "--workloads", inputs.file("name,count,cpu\na,500,3\nb,300,7\n"), "--catalog",
            inputs.file("name,price,cpu\n", (f"t{i},{9 + i},{8 + i % 97}\n" for i in range(n))))),
        ("years to the horizon", 10, lambda n: fleetplan(
            "buy", "--nodes", inputs.file("name,count,cpu\nn,100,8\n"), "--workloads",
            inputs.file("name,count,node,cpu\nw,700,n,1\n"), "--growth", "2%/month", "--horizon",
            f"{n}y")),
        ("shared GPUs on a node", 64, lambda n: inputs.fit(
            f"name,gpu\nn,{n}\n", "name,gpu\nw,.1\n")),
        ("members of a gang", 100_000, lambda n: inputs.fit(
            "name,count,cpu\nn,30000,8\n", f"name,count,gang,cpu\nw,1,{n},1\n")),
        ("hosts in a list", 10 ** 6, lambda n: inputs.fit(
            one, "name,cpu\nw,1\n", "--labels", inputs.file(f'name,rack\n"n,h[2-{n}]",r\n'))),
        ("cases of a sweep", 10_000, lambda n: fleetplan(
            "goodput", "--gpus", listed("{}k", 100), "--save", listed("{}s", -(-n // 100)))),
        ("runs of a simulation", 10 ** 6, lambda n: fleetplan(
            "goodput", "--gpus", 1024, "--work", "30d", "--runs", n)),
        ("rows of a fault log", 2 * 10 ** 6, lambda n: fleetplan(
            "faults", "--fleet-size", "100k", inputs.file("node,start_s,end_s\n", (
                f"n{i % 99991},{20 * i + i % 17},{20 * i + 900}\n" for i in range(n))))),
        ("servers of a pod", 1024, lambda n: inputs.wiring(
            (s, (s + k * k) % n) for s in range(n) for k in range(4))),
        ("MPDs of a pod", 16384, lambda n: inputs.wiring(
            ((m + k * (1 + m // 512)) % 512, m) for m in range(n) for k in range(2))),
        ("cables of a pod", 65536, lambda n: inputs.wiring(
            ((c // 8 + c % 8 * (1 + c // 8192)) % 1024, c // 8) for c in range(n))),
        ("hosts of a trace", 100_000, lambda n: fleetplan(
            "cxl", "pool", "--servers", 13, "--trace",
            inputs.file("host,start_s,end_s,memory_gib\n", (
                f"{i},{i},{i + 5000},{1 + i % 7}\n" for i in range(n))))),
        ("servers on one MPD", 64, lambda n: inputs.message(n, 8192)),
        ("jobs of a study", 100, lambda n: inputs.study(
            "catalog: [{name: t, gpu: 8}]\njobs:\n" + listed(" j{0}: {{gpus: {0}0}}\n", n, ""))),
        ("variants of a study", 50, lambda n: inputs.study(
            "catalog: [{name: t, gpu: 8}]\nvariants:\n"
            + listed(" v{0}: {{jobs: {{j: {{gpus: {0}0}}}}}}\n", n, ""))),
    ]


def wide_limits(inputs: Inputs) -> list[tuple[str, int, Make]]:
    """Each end of the longest message maps 8 GiB, and the longest trace takes minutes."""
    return [
        ("bytes of a message", 2 ** 30, lambda n: inputs.message(2, n)),
        ("VMs of a trace", 10 ** 8, lambda n: fleetplan(
            "cxl", "pool", "--servers", 13, "--trace", inputs.trace(n))),
    ]


def bombs(inputs: Inputs) -> list[tuple[str, Command]]:
    aliases = "a0: &a0 x\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(60))
    budget = json.dumps({"kind": "PodDisruptionBudget", "spec": {"selector": {}}}) + ","
    node = "NodeName=a CPUTot=1 RealMemory=1 State=IDLE Partitions=p\n"
    job = "JobId=1 JobState=RUNNING Partition=p NumNodes=1 NodeList=a[1-1000]b[1-1000]\n"
    return [
        ("YAML aliases that double 60 times", fleetplan("fit", inputs.file(aliases))),
        ("1 GB of spaces in JSON", fleetplan("fit", inputs.repeated("[", " " * 1000, 1))),
        ("1 GB of spaces in YAML", fleetplan("fit", inputs.repeated("a:", " " * 1000, 1))),
        ("300 million empty rows", fleetplan(
            "fit", "--nodes", inputs.repeated("name,cpu\nn,8\n", "\n", 300))),
        ("a row of 1 GB", fleetplan("faults", inputs.repeated("node,start\n", "," * 1000, 1))),
        ("a million equal objects", fleetplan("fit", inputs.repeated("[", budget, 1))),
        ("3 million Slurm nodes", fleetplan(
            "fit", inputs.file("", (node.replace("=a", f"=a{i}") for i in range(3 * 10 ** 6))))),
        ("10 million equal Slurm nodes", fleetplan("fit", inputs.repeated("", node, 10))),
        ("1,000 jobs on a million hosts each", fleetplan(
            "fit", inputs.file(node, (job.replace("=1 ", f"={i} ", 1) for i in range(1000))))),
        ("1,000 labels for a million hosts each", inputs.fit(
            "name,cpu\nn,8\n", "name,cpu\nw,1\n", "--labels",
            inputs.file("name,rack\n", ["a[1-1000]b[1-1000],r\n"] * 1000))),
        ("1,000 faults of a million hosts each", fleetplan(
            "faults", "--fleet-size", "1M",
            inputs.file("node,start_s\n", (f"a[1-1000]b[1-1000],{i}\n" for i in range(1000))))),
        ("2.2 billion empty rows in a trace", fleetplan(
            "cxl", "pool", "--servers", 13, "--trace", inputs.repeated(
                "host,start_s,end_s,memory_gib\n0,0,9,1\n", "\n" * 100, 22, "0,1,9,1\n"))),
        ("growth that doubles every month", inputs.fit(
            "name,cpu\nn,8\n", "name,count,cpu\nw,9,1\n", "--growth", "100%/month",
            "--horizon", "9y")),
    ]


def report(what: str, command: Command, statuses: tuple[int, ...], caps: Caps) -> None:
    status, run = run_capped(command, *caps)
    verdict = "" if status in statuses else "  MISSED"
    if status not in (0, 1):
        verdict += "\n      " + run.printed.decode().strip()[-90:]
    print(f"  {what:<46}exit {status:<3}{run.cpu_s:7.2f} s{run.mib:7.0f} MiB{verdict}", flush=True)


def run(scratch: pathlib.Path, _data: pathlib.Path | None) -> None:
    inputs = Inputs(scratch)
    for caps, cases in ((USUAL_CAPS, limits(inputs)), (WIDE_CAPS, wide_limits(inputs))):
        print("Limits, within {} GiB and {} CPU seconds".format(*caps))
        for what, most, make in cases:
            report(f"{most:,} {what}", make(most), (0, 1), caps)
            report("  and one more", make(most + 1), (2,), caps)
    print("Small files that unfold")
    for what, command in bombs(inputs):
        report(what, command, (0, 1, 2), USUAL_CAPS)
