"""fit against trying every order of placement and every sequence of moves."""
import itertools
import random

from oracle.model import Cluster
from program import ProgramTest


class BruteForce(ProgramTest):
    def figures(self, cluster, *flags):
        got = self.classes(self.dump(*cluster.objects()), *flags)
        return {name: got[f"default/StatefulSet/{name}"] for name in cluster.apps}

    def test_fits_now_is_exact_or_flagged(self):
        flagged = 0
        for seed in range(400):
            cluster = Cluster(random.Random(seed), pods=seed % 6)
            for name, got in self.figures(cluster, "--effort", 0).items():
                outcomes = cluster.outcomes(cluster.start, name)
                self.assertIn(got["fits_now"], outcomes, (seed, name))
                self.assertTrue(len(outcomes) == 1 or got["depends_on_order"], (seed, name))
                self.assertEqual(sum(got["limited_by"].values()), len(cluster.nodes))
                flagged += len(outcomes) > 1
        self.assertGreater(flagged, 10)

    def test_moves_are_real_and_bounds_are_true(self):
        gains = found = 0
        for seed in range(160):
            cluster = Cluster(random.Random(seed), rules=seed % 4 > 0, pods=5)
            states = cluster.reachable()
            unsearched = self.figures(cluster, "--effort", 0)
            for name, got in self.figures(cluster).items():
                best = max(max(cluster.outcomes(state, name)) for state in states)
                chain = [got["fits_now"], got["fits_with_moves"], best, got["fits_at_most"],
                         unsearched[name]["fits_at_most"], got["capacity"]]
                self.assertEqual(chain, sorted(chain), (seed, name))
                if not got["depends_on_order"] and best > got["fits_now"]:
                    gains += 1
                    found += got["fits_with_moves"] == best
        self.assertGreater(gains, 80)
        self.assertGreaterEqual(found, .97 * gains)

    def test_equal_slots_reach_the_least_cut(self):
        """By Hall's theorem, on fleets too large to search exhaustively."""
        for seed in range(40):
            r = random.Random(seed)
            groups = range(6)
            slots = [r.randint(10, 40) for _ in groups]
            reach = [set(r.sample(groups, r.randint(1, 3))) for _ in range(5)]
            free, running, rows = [2 * s for s in slots], [0] * 5, []
            for k, g in [(k, g) for k in range(5) for g in reach[k]] * 2:
                count = r.randint(0, free[g])
                free[g] -= count
                running[k] += count
                rows.append(f"k{k},{count},g{g},2,1,id in ({'|'.join(map(str, reach[k]))})\n")
            got = self.classes(*self.tables(
                "name,count,cpu,memory_gib,id\n" +
                "".join(f"g{g},{slots[g]},5,9,{g}\n" for g in groups),
                "name,count,node,cpu,memory_gib,requires\n" + "".join(rows)), "--effort", 1e-6)
            cuts = [set(c) for size in range(7) for c in itertools.combinations(groups, size)]
            for k in range(5):
                want = min(sum(2 * slots[g] for g in cut) -
                           sum(running[j] for j in range(5) if reach[j] <= cut)
                           for cut in cuts if reach[k] <= cut)
                figures = got[f"k{k}"]
                self.assertEqual((figures["fits_with_moves"], figures["fits_at_most"]),
                                 (want, want), (seed, k))

    def test_gpu_shares_are_counted_device_by_device(self):
        def most(free, gpus, share):
            return max([0] + [1 + most(tuple(f - share * (d in chosen) for d, f in enumerate(free)),
                                       gpus, share)
                              for chosen in itertools.combinations(range(len(free)), gpus)
                              if all(free[d] >= share for d in chosen)])

        for seed in range(60):
            r = random.Random(seed)
            held = [r.choice([0, 300, 500, 700]) for _ in range(3)]
            gpus, share = r.choice([(1, 400), (1, 1000), (2, 1000), (2, 300), (2, 450)])
            rows = "".join(f"held{d},n,1,{h},{d}\n" for d, h in enumerate(held) if h)
            got = self.classes(*self.tables(
                "name,gpu\nn,3\n",
                f"name,node,num_gpu,gpu_milli,devices\nnew,,{gpus},{share},\n{rows}"))
            self.assertEqual(got["new"]["fits_now"],
                             most(tuple(1000 - h for h in held), gpus, share), seed)
