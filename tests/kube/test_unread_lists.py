"""Lists that are never read are skipped in indented JSON, and nothing else is."""
import json

from program import ProgramTest, container, node, pod, thing

TRICKY = ["]", "[{", '"', "\\", '\\"]', '"env": [\n', "é"]


class UnreadLists(ProgramTest):
    def cluster(self, last_cpu):
        """It is several times as long as one read, so that some lists are cut in two."""
        unread = {"args": TRICKY, "env": [{"name": "A", "value": text} for text in TRICKY]}
        pods = [pod(f"web-{i}", "n", containers=[unread | container(cpu=cpu)],
                    nodeSelector={"env": "prod"}) for i, cpu in enumerate([1] * 300 + [last_cpu])]
        return {"kind": "List", "items": [node("n", 400, {"env": "prod"}, {"pods": "999"}), *pods]}

    def test_the_answer_is_the_same_in_any_layout(self):
        for indent in None, 2, 4:
            dump = self.write("dump.json", json.dumps(self.cluster(1), indent=indent))
            got, = self.classes(dump).values()
            self.assertEqual((got["running"], got["fits_now"]), (301, 99))

    def test_an_error_still_names_its_line(self):
        text = json.dumps(self.cluster("lots"), indent=4)
        line = text[:text.rindex('"kind": "Pod"')].count("\n")
        self.assert_refused(["fit", self.write("dump.json", text)], f"dump.json:{line}:", "lots")

    def test_check_still_compares_the_lists_of_what_a_release_replaces(self):
        def with_env(value):
            return [{"env": [{"name": "A", "value": value}], "image": "a"} | container(cpu=1)]

        def bare(value):
            return {"apiVersion": "v1"} | pod("solo", "n", owner=None, containers=with_env(value))

        def job(value):
            return thing("Job", "once", spec={"template": {"spec": {
                "containers": with_env(value), "restartPolicy": "Never"}}})

        cluster = {"kind": "List", "items": [bare("old"), job("old"), node("n", 9)]}
        dump = self.write("dump.json", json.dumps(cluster, indent=4))
        for make in bare, job:
            for value, cause in ("old", None), ("new", "immutable"):
                release = self.write("release.json", json.dumps(make(value)))
                _, out, _ = self.call("check", dump, "--apply", release, "-o", "json")
                self.assertEqual(json.loads(out)["workloads"][0]["cause"], cause)
