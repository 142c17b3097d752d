"""Gangs are counted as brute force counts them, and placed whole."""
import collections
import csv
import functools
import itertools
import json
import random

from program import ProgramTest


@functools.cache
def most_gangs(room, racks, size, within, apart):
    choose = itertools.combinations if apart else itertools.combinations_with_replacement
    return max((1 + most_gangs(left, racks, size, within, apart)
                for nodes in choose(range(len(room)), size)
                if min(left := tuple(r - nodes.count(n) for n, r in enumerate(room))) >= 0
                and not (within and len({racks[n] for n in nodes}) > 1)), default=0)


class Gangs(ProgramTest):
    def cases(self, count):
        for seed in range(count):
            r = random.Random(seed)
            self.cpus = [r.randint(1, 7) for _ in range(5)]
            self.racks = tuple(r.choice("xy") for _ in self.cpus)
            size, within, apart = r.randint(2, 4), r.random() < .6, r.random() < .5
            nodes = "name,cpu,memory_gib,rack\n" + "".join(
                f"n{n},{cpu},64,{self.racks[n]}\n" for n, cpu in enumerate(self.cpus))
            ask = (("--job", f"-J g -N{size} -c2 --mem=1" + " --within=rack" * within) if apart else
                   ("--shape", f"name=g,cpu=2,gang={size}" + ",within=rack" * within))
            self.rule = size, within, apart
            yield "--nodes", self.write("nodes.csv", nodes), *ask

    def most(self):
        return most_gangs(tuple(cpu // 2 for cpu in self.cpus), self.racks, *self.rule)

    def answer(self, *args):
        status, out, err = self.call(*args, "-o", "json")
        self.assertIn(status, (0, 1), err)
        return json.loads(out)

    def assert_whole(self, placements):
        size, within, apart = self.rule
        by_rack = collections.defaultdict(list)
        for row in placements:
            by_rack[within and self.rack_of(row["node"])].append(row["count"])
        for counts in by_rack.values():
            self.assertEqual(sum(counts) % size, 0, placements)
            self.assertFalse(apart and max(counts) > sum(counts) // size, placements)
        return sum(row["count"] for row in placements) // size

    def rack_of(self, name):
        return self.racks[int(self.like.get(name, name)[1:])]

    def test_counts(self):
        for args in self.cases(80):
            own = self.classes(*args)["g"]
            self.assertEqual([own[key] for key in ("fits_now", "fits_at_most", "capacity", "need")],
                             [self.most()] * 3 + [1], args)

    def test_plans_and_purchases_place_them_whole(self):
        for args in self.cases(40):
            self.like = {}
            plan = self.answer("moves", *args, "--for", "g", "--count", 9)
            placed = self.assert_whole(plan["placements"])
            self.assertTrue(min(self.most(), 1) <= placed <= self.most(), args)
            if self.rule[2]:
                continue
            self.assertEqual(placed, self.most(), args)
            purchase = self.answer("buy", *args, "--add", "g=5")
            self.like = {name: row["like"] for row in purchase["buy"] for name in row["nodes"]}
            self.assertEqual(self.assert_whole(purchase["placements"]), 6, args)

    def test_a_purchase_keeps_members_apart(self):
        nodes = self.write("nodes.csv", "name,cpu,memory_gib\na,64,64\n")
        purchase = self.answer("buy", "--nodes", nodes, "--job", "-N3 -c2 --mem=1")
        self.assertEqual([row["count"] for row in purchase["placements"]], [1, 1, 1])

    def test_a_purchase_grows_the_rack_that_lacks_least(self):
        files = self.tables("name,count,gpu,rack\nx,1,8,x\ny,3,8,y\n",
                            "name,gpu,gang,within\ntrain,8,4,rack\n")
        bought = self.ask("buy", *files)["buy"]
        self.assertEqual([(row["like"], row["count"]) for row in bought], [("y-1", 1)])

    def test_a_class_cannot_become_a_gang_halfway(self):
        files = self.tables("name,cpu\na,8\n", "name,count,cpu,gang\nx,3,,\nx,2,1,2\n")
        self.assert_refused(["schedule", *files], "put this row first")

    def test_a_fill_places_them_whole(self):
        for args in self.cases(30):
            size, within, apart = self.rule
            self.ask("schedule", *args, "--fill", "150%", "--measure", "cpu", "--migrate",
                     "--placements", "out.csv")
            with open(self.folder / "out.csv") as file:
                nodes = [row["node"] for row in csv.DictReader(file)]
            for gang in zip(*[iter(nodes)] * size):
                self.assertEqual(all(gang), any(gang))
                if all(gang):
                    self.assertFalse(apart and len(set(gang)) < size)
                    self.assertFalse(within and len({self.racks[int(n[1:])] for n in gang}) > 1)
            self.assertEqual(any(nodes), self.most() > 0)

    def test_moves_clear_a_rack_for_a_gang(self):
        files = self.tables("name,count,cpu,rack\nx,2,4,x\ny,2,4,y\n",
                            "name,count,node,cpu,gang,within\nweb,1,x-1,2,,\nweb,1,y-1,2,,\n"
                            "train,,,4,2,rack\n")
        plan = self.ask("moves", *files)
        racks = {row["node"][0] for row in plan["placements"]}
        self.assertEqual((len(plan["moves"]), len(racks)), (1, 1))
        own = self.classes(*files)["train"]
        self.assertEqual((own["fits_now"], own["fits_with_moves"], own["fits_at_most"]), (0, 1, 1))
        self.assertEqual(self.ask("schedule", *files, "--migrate")["policies"][1]["placed"], 1)
