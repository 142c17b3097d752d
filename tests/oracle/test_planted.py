"""Fleets too large for brute force, whose best answer is known because it was planted: full nodes
are cut into workloads, and those are scattered over a larger fleet."""
import random

from program import HOST, ProgramTest, node, pod

CPU, GIB, FULL, NODES = 32, 128, 40, 60


def cut_node(r):
    cpus = sorted(r.sample(range(1, CPU), 7))
    gibs = sorted(r.sample(range(4, GIB, 4), 7))
    return [(b - a, d - c)
            for a, b, c, d in zip([0, *cpus], [*cpus, CPU], [0, *gibs], [*gibs, GIB])]


class Planted(ProgramTest):
    def plant(self, seed, nodes=NODES):
        """Returns the flags. What finds no room is pending."""
        r = random.Random(seed)
        self.free = {f"n{i}": [CPU, GIB] for i in range(nodes)}
        self.sizes, rows = {}, []
        pieces = [piece for _ in range(FULL) for piece in cut_node(r)]
        for i, (cpu, gib) in enumerate(sorted(pieces, key=lambda piece: -piece[0] * 4 - piece[1])):
            self.sizes[f"w{i}"] = cpu, gib
            fitting = [n for n, (c, g) in self.free.items() if c >= cpu and g >= gib]
            home = r.choice(fitting) if fitting else ""
            self.book(f"w{i}", home, 1)
            rows.append(f"w{i},{home},{cpu},{gib}\n")
        return self.tables("name,cpu,memory_gib,price\n"
                           + "".join(f"{n},{CPU},{GIB},1\n" for n in self.free),
                           "name,node,cpu,memory_gib\n" + "".join(rows))

    def book(self, name, host, count):
        if host:
            free = self.free.setdefault(host, [CPU, GIB])
            free[:] = [left - count * size for left, size in zip(free, self.sizes[name])]
            self.assertGreaterEqual(min(free), 0)

    def replay(self, plan):
        for move in plan["moves"]:
            self.book(move["class"], move["from"], -1)
            self.book(move["class"], move["to"], 1)
        for row in plan["placements"]:
            self.book(row["class"], row["node"], row["count"])

    def test_compaction_ends_within_a_node_of_the_planted_packing(self):
        for seed in range(2):
            plan = self.ask("moves", *self.plant(seed), "--compact")
            self.replay(plan)
            self.assertTrue(all(self.free[row["node"]] == [CPU, GIB] for row in plan["freed"]))
            self.assertEqual(plan["saving_at_most"], NODES - FULL)
            self.assertGreaterEqual(len(plan["freed"]), NODES - FULL - 1)

    def test_a_purchase_ends_within_a_node_of_it(self):
        plan = self.ask("buy", *self.plant(2, nodes=FULL // 2))
        self.replay(plan)
        self.assertEqual(plan["cost_at_least"], FULL // 2)
        self.assertLessEqual(plan["cost"], FULL // 2 + 1)

    def test_whole_nodes_of_room_are_won_by_moves(self):
        whole, = self.ask("fit", *self.plant(3), "--shape", f"cpu={CPU},memory={GIB}Gi")["classes"]
        self.assertEqual(whole["fits_at_most"], NODES - FULL)
        self.assertGreaterEqual(whole["fits_with_moves"], NODES - FULL - 1)


class TooMuchWork(ProgramTest):
    """With one resource, the most workloads fit if the smallest go first."""

    def flags(self, rows):
        return self.tables("name,count,cpu\nn,40,10\n", "name,count,cpu\n" + rows)

    def unplaced(self, rows):
        plan = self.ask("moves", *self.flags(rows), status=1)
        return {row["class"]: row["count"] for row in plan["unplaced"]}

    def test_the_largest_are_left_out(self):
        self.assertEqual(self.unplaced("large,40,8\nsmall,300,1\n"), {"large": 28})

    def test_a_lower_priority_is_left_out_before_a_larger_workload(self):
        dump = self.dump(*(node(f"n{i}", cpu=10) for i in range(40)),
                         *(pod(f"large-{i}", cpu=8, priority=9) for i in range(40)),
                         *(pod(f"small-{i}", cpu=1, priority=1) for i in range(300)))
        left, = self.ask("moves", dump, status=1)["unplaced"]
        self.assertEqual((left["class"], left["count"]), ("default/StatefulSet/small", 220))

    def test_one_that_fits_no_node_does_not_spoil_the_repair_for_the_others(self):
        self.assertEqual(self.unplaced("huge,1,11\nlarge,40,8\nsmall,300,1\n"),
                         {"huge": 1, "large": 28})

    def test_a_workload_that_others_must_be_with_is_not_taken_from_them(self):
        """A node of zone b holds one db and one web, so 60 web pods cannot survive zone a."""
        term = {"topologyKey": HOST, "labelSelector": {"matchLabels": {"app": "db"}}}
        with_db = {"podAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}
        dump = self.dump(*(node(f"a{i}", 20, {"zone": "a"}) for i in range(30)),
                         *(node(f"b{i}", 12, {"zone": "b"}) for i in range(90)),
                         *(pod(f"db-{i}", f"a{i}", 8) for i in range(30)),
                         *(pod(f"web-{i}", f"a{i % 30}", 4, affinity=with_db) for i in range(90)))
        catalog = self.write("catalog.csv", "name,cpu,memory_gib,zone,price\nsmall,12,64,b,1\n")
        plan = self.ask("buy", dump, "--catalog", catalog, "--survive", "zone", status=1)
        self.assertEqual(max(loss["unplaced"] for loss in plan["losses"]), 60)

    def test_the_answer_says_what_its_count_means(self):
        for command in ["moves"], ["fit", "--scale", "1x"]:
            said = self.output(*command, *self.flags("large,40,8\nsmall,300,1\n"), status=1)
            self.assertIn("with no room ask for 224 cpu. Their number depends on",
                          " ".join(said.split()))

    def test_more_effort_is_advised_only_where_it_could_help(self):
        def advice(nodes, work, *flags):
            return self.output("moves", *self.tables(nodes, work), *flags, status=1)

        nodes, work = "name,cpu\na,4\nb,4\n", "name,node,cpu\nx,a,2\ny,b,2\n"
        self.assertIn("raise --effort", advice(nodes, work + "z,,4\n", "--effort", 0))
        self.assertNotIn("--effort", advice(nodes, work + "z,,5\n"))
        self.assertNotIn("--effort", advice(nodes, work + "w,b,1\nz,,4\n"))
