"""Wirings and traces for the tests of the cxl commands."""
import collections
import csv
import io

from program import ProgramTest

GIB = 1 << 30


def reach_of(text):
    pod = collections.defaultdict(set)
    for cable in csv.DictReader(io.StringIO(text)):
        pod[int(cable["server"])].add(int(cable["mpd"]))
    return pod


def random_pod(r, servers, mpds, least, most):
    return {s: set(r.sample(range(mpds), r.randint(least, most))) for s in range(servers)}


def reached(pod, servers):
    return set().union(*(pod[s] for s in servers))


class PodTest(ProgramTest):
    def wiring(self, pod, name="pod.csv"):
        return self.write(name, "server,mpd\n" + "".join(f"{s},{m}\n" for s in pod for m in pod[s]))

    def trace(self, vms):
        rows = "".join(",".join(map(str, vm)) + "\n" for vm in vms)
        return self.write("vms.csv", "host,start_s,end_s,memory_gib\n" + rows)

    def cxl(self, *args, **options):
        return self.ask("cxl", *args, **options)
