"""Plans of moves and purchases, replayed on the separate model and compared with brute force."""
import collections
import itertools
import json
import random

from oracle.model import Cluster, added
from program import HOST, ZONE, ProgramTest


def app_of(row):
    return row["class"].rsplit("/", 1)[1]


def can_order(cluster, state, placements):
    """Whether these (app, node) pairs can be placed in some order."""
    return not placements or any(
        cluster.admits(state, *pair) and
        can_order(cluster, added(state, *pair), placements[:i] + placements[i + 1:])
        for i, pair in enumerate(placements) if pair not in placements[:i])


class Plans(ProgramTest):
    def plan(self, *args):
        status, out, err = self.call(*args, "-o", "json")
        self.assertIn(status, (0, 1), err)
        plan = json.loads(out)
        self.assertEqual(plan["complete"], status == 0)
        return plan

    def replay(self, cluster, plan):
        """Returns the state after the moves, and what is then placed."""
        state = cluster.start
        for move in plan["moves"]:
            rest = list(state)
            rest.remove((app_of(move), move["from"]))
            self.assertFalse(cluster.apps[app_of(move)].fixed)
            self.assertTrue(cluster.admits(tuple(rest), app_of(move), move["to"]), move)
            state = added(rest, app_of(move), move["to"])
        placed = [(app_of(p), p["node"]) for p in plan["placements"] for _ in range(p["count"])]
        self.assertTrue(can_order(cluster, state, placed), placed)
        return state, placed


class Moves(Plans):
    def test_room_for_a_class_takes_the_fewest_moves(self):
        plans = fewest = 0
        for seed in range(120):
            cluster = Cluster(random.Random(seed), rules=seed % 3 > 0, pods=5)
            room = {s: (min(cluster.outcomes(s, "a")), d) for s, d in cluster.reachable().items()}
            count = max(copies for copies, _ in room.values())
            if count <= max(cluster.outcomes(cluster.start, "a")):
                continue
            plan = self.plan("moves", self.dump(*cluster.objects()), "--for", "a", "--count", count)
            self.assertEqual(len(self.replay(cluster, plan)[1]), count, seed)
            plans += 1
            fewest += len(plan["moves"]) <= min(d for copies, d in room.values() if copies == count)
        self.assertGreater(plans, 25)
        self.assertEqual(fewest, plans)

    def test_all_pending_work_is_placed_where_it_can_be(self):
        possible = found = 0
        for seed in range(80):
            cluster = Cluster(random.Random(seed), rules=seed % 2, pods=5)
            plan = self.plan("moves", self.dump(*cluster.objects(pending="aabc")))
            self.assertEqual(len(self.replay(cluster, plan)[1]), 4 - plan["waiting"])

            def fit(state, apps):
                return not apps or any(fit(added(state, apps[0], n), apps[1:])
                                       for n in cluster.nodes if cluster.admits(state, apps[0], n))

            if any(fit(state, "aabc") for state in cluster.reachable()):
                possible += 1
                found += plan["complete"]
        self.assertGreater(possible, 25)
        self.assertGreaterEqual(found, .95 * possible)

    def test_a_drain_succeeds_exactly_when_it_can(self):
        outcomes = collections.Counter()
        for seed in range(100):
            cluster = Cluster(random.Random(seed), rules=seed % 2, pods=7)
            cluster.closed = {"n0"}
            plan = self.plan("moves", self.dump(*cluster.objects("")), "--drain", "n0")
            state, _ = self.replay(cluster, plan)
            ways = [d for s, d in cluster.reachable().items() if all(n != "n0" for _, n in s)]
            self.assertEqual(plan["complete"], bool(ways), seed)
            self.assertEqual(sum(n == "n0" for _, n in state),
                             sum(row["count"] for row in plan["unplaced"] + plan["held"]))
            self.assertTrue(not ways or len(plan["moves"]) == min(ways), seed)
            outcomes[bool(ways)] += 1
        self.assertGreater(min(outcomes[True], outcomes[False]), 15)

    def test_compaction_lies_between_its_plan_and_its_bound(self):
        best_found = 0
        for seed in range(60):
            cluster = Cluster(random.Random(seed), rules=seed % 2, pods=5)
            prices = {n: 1 + int(n[1]) for n in cluster.nodes}
            for n in cluster.nodes:
                cluster.labels[n]["node.kubernetes.io/instance-type"] = n
            catalog = "name,price\n" + "".join(f"{n},{p}\n" for n, p in prices.items())
            plan = self.plan("moves", self.dump(*cluster.objects("")), "--compact",
                             "--catalog", self.write("prices.csv", catalog))
            state, _ = self.replay(cluster, plan)
            freed = {row["node"] for row in plan["freed"]}
            self.assertFalse(freed & {n for _, n in state})
            best = max(sum(p for n, p in prices.items() if all(n != m for _, m in s))
                       for s in cluster.reachable())
            chain = [sum(map(prices.get, freed)), plan["saving"], best, plan["saving_at_most"]]
            self.assertEqual((chain[0], chain), (chain[1], sorted(chain)), seed)
            best_found += plan["saving"] == best
        self.assertGreaterEqual(best_found, 54)

    def test_equal_slots_cost_the_least(self):
        """Against every way to say how many of each class end up in each group."""
        for seed in range(30):
            r = random.Random(seed)
            costs, reach = {"x": 1, "y": 5, "z": .25}, {k: r.sample(range(3), 2) for k in "xyz"}
            start = {k: (r.randint(0, 7), r.randint(0, 7)) for k in "xyz"}
            count = r.randint(1, 12)

            def load(ends, g):
                return sum(ends[k][i] for k in "xyz" for i in (0, 1) if reach[k][i] == g)

            size = [max(2, load(start, g) + r.randint(0, 6)) for g in range(3)]
            options = [dict(zip("xyz", ends)) for ends in itertools.product(
                *([(a, sum(start[k]) - a) for a in range(sum(start[k]) + 1)] for k in "xyz"))]
            want = min((sum(costs[k] * abs(e[k][0] - start[k][0]) for k in "xyz") for e in options
                        if all(load(e, g) + count * (g == 0) <= size[g] for g in range(3))),
                       default=None)
            rows = "".join(f"{k},{start[k][i]},g{g},1,id in ({reach[k][0]}|{reach[k][1]}),"
                           f"{costs[k]}\n" for k in "xyz" for i, g in enumerate(reach[k]))
            plan = self.plan("moves", *self.tables(
                "name,count,cpu,id\n" + "".join(f"g{g},{size[g]},1,{g}\n" for g in range(3)),
                f"name,count,node,cpu,requires,move_cost\nnew,{count},,1,id=0,\n{rows}"))
            self.assertEqual(plan["move_cost"] if plan["complete"] else None, want, seed)


class Purchases(Plans):
    def shop(self, seed, rules):
        """A cluster with pending work, and a catalog of (cpu, memory, price, zone)."""
        r = random.Random(seed)
        cluster = Cluster(r, rules=rules, pods=14, nodes=2)
        offers = {f"t{i}": (r.randint(3, 9), r.randint(3, 9), r.randint(2, 9), "ab"[i % 2])
                  for i in range(3)}
        pending = "".join(r.choices("abc", k=6))
        catalog = "name,cpu,memory_gib,price,zone,rack\n" + "".join(
            f"{name},{','.join(map(str, offer))},x\n" for name, offer in offers.items())
        files = (self.dump(*cluster.objects(pending)), "--catalog", self.write("c.csv", catalog))
        return cluster, offers, pending, files

    def install(self, cluster, offers, counts):
        for name, count in counts.items():
            for node in (f"{name}+{i + 1}" for i in range(count)):
                cluster.nodes[node] = offers[name][:2]
                cluster.labels[node] = {HOST: node, ZONE: offers[name][3], "rack": "x"}

    def test_purchases_are_legal_under_every_rule(self):
        complete = 0
        for seed in range(120):
            cluster, offers, pending, files = self.shop(seed, rules=True)
            plan = self.plan("buy", *files, *["--no-moves"] * (seed % 2), "--effort", .02)
            counts = {row["type"]: row["count"] for row in plan["buy"]}
            self.install(cluster, offers, counts)
            _, placed = self.replay(cluster, plan)
            self.assertEqual(len(placed) + sum(row["count"] for row in plan["unplaced"]), 6)
            self.assertEqual(plan["cost"], sum(offers[t][2] * n for t, n in counts.items()))
            self.assertFalse(seed % 2 and plan["moves"])
            complete += plan["complete"]
        self.assertGreater(complete, 50)

    def test_small_purchases_are_the_cheapest(self):
        def packs(cluster, state, apps):
            tried = set()
            for n in cluster.nodes if apps else ():
                look = (n if "+" not in n else n[:2], tuple(a for a, m in state if m == n))
                if look not in tried and cluster.admits(state, apps[0], n):
                    tried.add(look)
                    if packs(cluster, added(state, apps[0], n), apps[1:]):
                        return True
            return not apps

        def cheapest(seed, moves):
            _, offers, _, _ = self.shop(seed, rules=False)
            orders = [dict(zip(offers, c)) for c in itertools.product(range(7), repeat=3)]
            for cost, _, counts in sorted((sum(offers[t][2] * n for t, n in o.items()), i, o)
                                          for i, o in enumerate(orders)):
                cluster, _, pending, _ = self.shop(seed, rules=False)
                self.install(cluster, offers, counts)
                loose = [a for a, _ in cluster.start if moves and not cluster.apps[a].fixed]
                state = tuple(pair for pair in cluster.start if pair[0] not in loose)
                if packs(cluster, state, sorted([*loose, *pending])):
                    return cost

        best_found = 0
        for seed in range(80):
            want = cheapest(seed, moves=seed % 2)
            plan = self.plan("buy", *self.shop(seed, False)[3], *["--no-moves"] * (1 - seed % 2))
            self.assertTrue(plan["cost_at_least"] <= want <= plan["cost"], (seed, want, plan))
            best_found += plan["cost"] == want
        self.assertGreaterEqual(best_found, 76)

    def test_work_on_a_node_that_lacks_its_resource_needs_no_purchase(self):
        plan = self.plan("buy", *self.tables("name,cpu,gpu\na,8,0\nb,4,0\n",
                                             "name,count,node,cpu,gpu\nx,2,a,3,1\n"))
        self.assertEqual((plan["cost"], plan["cost_at_least"]), (0, 0))
