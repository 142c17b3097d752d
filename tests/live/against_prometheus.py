"""The metrics, the alert rules and the dashboard's queries, against promtool."""
import json
import re
import subprocess

from program import ROOT, ProgramTest

EXAMPLES = ROOT / "examples"


class Prometheus(ProgramTest):
    def promtool(self, *args, text=None):
        done = subprocess.run(["promtool", *args], input=text, text=True, capture_output=True)
        self.assertEqual(done.returncode, 0, (args, done.stdout, done.stderr))

    def metrics(self, *args):
        status, text, errors = self.call(*args, "-o", "prom")
        self.assertIn(status, (0, 1), errors)
        return text

    def test_every_command_writes_valid_metrics(self):
        cluster, trace = EXAMPLES / "cluster.yaml", EXAMPLES / "vms.csv"
        odd = self.tables("name,cpu\nn,4\n", 'name,cpu\n"a""\\b\nc} 1",1\n')
        for args in (("fit", cluster), ("fit", cluster, "--lose", "zone"), ("fit", *odd),
                     ("moves", cluster, "--compact"), ("buy", cluster, "--growth", "50%"),
                     ("schedule", cluster, "--fill", "120%", "--policy", "all", "--migrate"),
                     ("goodput", "--gpus", 16384),
                     ("faults", EXAMPLES / "faults.csv", "--fleet-size", 400),
                     ("cxl", "layout", "--servers", 16), ("cxl", "check", "--servers", 16),
                     ("cxl", "pool", "--servers", 16, "--trace", trace, "--drain", 1),
                     ("cxl", "study", "--servers", 16, "--trace", trace)):
            text = self.metrics(*args)
            self.promtool("check", "metrics", text=text)
            series = [line.rsplit(" ", 1)[0] for line in text.splitlines() if line[0] != "#"]
            self.assertEqual(len(series), len(set(series)), args)
            self.assertGreater(len(series), 1, args)

    def test_the_alerts_fire_when_they_should(self):
        self.promtool("test", "rules", ROOT / "tests/live/alerts_test.yaml")

    def test_queries_are_valid_and_name_real_metrics(self):
        panels = json.loads((ROOT / "deploy/dashboard.json").read_text())["panels"]
        queries = [target["expr"] for panel in panels for target in panel["targets"]]
        rules = [{"record": f"query{i}", "expr": query} for i, query in enumerate(queries)]
        self.promtool("check", "rules", self.folder / self.write(
            "rules.yaml", {"groups": [{"name": "dashboard", "rules": rules}]}))
        pool = self.write("pool.json", {"kind": "NodePool", "metadata": {"name": "any"}})
        written = self.metrics("fit", EXAMPLES / "cluster.yaml", pool)
        for name in re.findall(r"fleetplan_\w+",
                               str(queries) + (ROOT / "deploy/alerts.yaml").read_text()):
            self.assertIn(f"# TYPE {name} gauge", written)
