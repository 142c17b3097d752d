"""Drives the built program, and writes the Kubernetes objects that tests give it."""
import json
import os
import pathlib
import subprocess
import tempfile
import unittest

ROOT = pathlib.Path(__file__).resolve().parents[1]
BUILD = pathlib.Path(os.environ.get("FLEETPLAN_BUILD", ROOT / "build")).resolve()
HOST, ZONE = "kubernetes.io/hostname", "topology.kubernetes.io/zone"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"


class ProgramTest(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = pathlib.Path(scratch.name)

    def write(self, name, content):
        if not isinstance(content, (str, bytes)):
            content = json.dumps(content, indent=1)
        data = content if isinstance(content, bytes) else content.encode()
        (self.folder / name).write_bytes(data)
        return name

    def dump(self, *items, name="dump.json"):
        return self.write(name, {"kind": "List", "items": items})

    def tables(self, nodes, workloads):
        return ("--nodes", self.write("nodes.csv", nodes),
                "--workloads", self.write("workloads.csv", workloads))

    def call(self, *args, stdin=b"", stdout=subprocess.PIPE):
        done = subprocess.run([BUILD / "fleetplan", *map(str, args)], cwd=self.folder, input=stdin,
                              stdout=stdout, stderr=subprocess.PIPE, timeout=300)
        return done.returncode, (done.stdout or b"").decode(), done.stderr.decode()

    def output(self, *args, status=0, **options):
        got, out, err = self.call(*args, **options)
        self.assertEqual(got, status, err)
        return out

    def ask(self, *args, **options):
        return json.loads(self.output(*args, "-o", "json", **options))

    def classes(self, *args):
        return {c["name"]: c for c in self.ask("fit", *args)["classes"]}

    def assert_refused(self, args, *causes):
        status, out, err = self.call(*args)
        self.assertEqual((status, out), (2, ""), err)
        for cause in causes:
            self.assertIn(cause, err)

    def assert_warned(self, args, cause):
        self.assertIn(cause, "\n".join(self.ask(*args)["warnings"]))


def node(name, cpu=4, labels=None, room=None, **spec):
    allocatable = {"cpu": str(cpu), "memory": "64Gi", "pods": "110", **(room or {})}
    return {"kind": "Node", "metadata": {"name": name, "labels": {HOST: name, **(labels or {})}},
            "spec": spec, "status": {"allocatable": allocatable}}


def container(name="app", **requests):
    return {"name": name, "resources": {"requests": {k: str(v) for k, v in requests.items()}}}


def pod(name, on=None, cpu=1, owner="StatefulSet", meta=None, status=None, **spec):
    """The pod web-1 belongs to the owner web, and has the label app=web."""
    app = name.rsplit("-", 1)[0]
    metadata = {"name": name, "namespace": "default", "labels": {"app": app}}
    if owner:
        metadata["ownerReferences"] = [{"kind": owner, "name": app, "controller": True}]
    spec = {"containers": [container(cpu=cpu)], **({"nodeName": on} if on else {}), **spec}
    return {"kind": "Pod", "metadata": metadata | (meta or {}), "spec": spec,
            "status": status or {}}


def thing(kind, name, **members):
    return {"kind": kind, "metadata": {"name": name, "namespace": "default"}, **members}


def term(app, key, **more):
    return {"labelSelector": {"matchLabels": {"app": app}}, "topologyKey": key, **more}


def spread(app, key, skew=1, **more):
    return term(app, key, maxSkew=skew, whenUnsatisfiable="DoNotSchedule", **more)
