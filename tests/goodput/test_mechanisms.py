"""Each mechanism of the simulator, against something that shares no code with it."""
import math
import random
import statistics

from program import ProgramTest

SHARES = ("goodput", "saving_share", "lost_work_share", "recovery_share", "waiting_share")
FREE = {"save": 0, "restart": 0}
TIMES = ("job_mtbf save lag restart reload interval repair peer_save peer_interval peer_reload "
         "stall work").split()


def basic(job_mtbf, interval, save, restart=0, reload=0):
    return interval / ((job_mtbf + restart) * math.exp(reload / job_mtbf)
                       * math.expm1((interval + save) / job_mtbf))


def share_of_jobs_up(jobs, spares, load):
    """A birth-and-death chain on the nodes in repair. With one job it is 1 - Erlang B."""
    def up(in_repair):
        return jobs - max(0, in_repair - spares)
    weights = [1]
    for n in range(spares + jobs):
        weights.append(weights[-1] * load * up(n) / (n + 1))
    return sum(w * up(n) for n, w in enumerate(weights)) / sum(weights) / jobs


def finish_save_by_save(r, work, job_mtbf, restart, reload, interval, save, lag, peer_interval,
                        peer_save, peer_reload, memory_loss):
    """One job on many hosts, walked through each piece of work and each save."""
    now = durable = held = reloading = 0
    wiped = owes_save = False
    while True:
        fails = now + r.expovariate(1 / job_mtbf)
        now += reloading
        wiped &= now > fails
        while now <= fails:
            if not owes_save:
                now += peer_interval + peer_save
                if now <= fails:
                    held += peer_interval
                    owes_save = held % interval == 0
                continue
            now += save
            if now + lag <= fails:
                durable = held
            if durable == work:
                return now + lag
            if now > fails or held == work:
                break
            owes_save = False
        wiped |= r.random() < memory_loss
        if wiped:
            held, owes_save = durable, False
        now, reloading = fails + restart, reload if wiped else peer_reload


class Mechanisms(ProgramTest):
    def case(self, *more, **settings):
        flags = [f"--{name.replace('_', '-')}={value}{'s' * (name in TIMES)}"
                 for name, value in settings.items()]
        case, = self.ask("goodput", *flags, *more)["cases"]
        self.assertAlmostEqual(sum(case[share] for share in SHARES), 1)
        return case

    def assert_simulates(self, case, wanted, slack=0.0):
        low, high = case["simulated"]["ci95"]
        self.assertLess(high - low, .01)
        self.assertAlmostEqual(case["simulated"]["goodput"], wanted, delta=high - low + slack)

    def test_the_simulator_and_the_closed_forms_agree(self):
        r = random.Random(1)
        for seed in range(12):
            times = {name: round(r.uniform(0, most), 1) for name, most in
                     dict(interval=900, save=200, restart=2000, reload=500).items()}
            extra = r.choice([{}, {"lag": 300}, {"weibull_shape": .6}, {"jobs": 5},
                              {"weibull_shape": 2, "lag": 100}])
            case = self.case("--simulate", job_mtbf=1000, seed=seed, **times, **extra)
            self.assert_simulates(case, case["goodput"])
            if extra in ({}, {"jobs": 5}):
                self.assertAlmostEqual(case["goodput"], basic(1000, **times))
            # Spares to spare send the same design down the general path, shares and all.
            general = self.case(job_mtbf=1000, spares=1000, repair=1000, **times, **extra)
            for share in SHARES:
                self.assertAlmostEqual(general[share], case[share], delta=.004)

    def test_weibull_gaps_give_the_renewal_sum(self):
        for shape, interval in ((.4, 20), (.7, 5), (3, 300)):
            scale = 1000 / math.gamma(1 + 1 / shape)
            kept = sum(math.exp(-((50 + j * (interval + 10)) / scale) ** shape)
                       for j in range(1, 200000))
            case = self.case(job_mtbf=1000, weibull_shape=shape, interval=interval, save=10,
                             restart=0, reload=50)
            self.assertAlmostEqual(case["goodput"], interval * kept / 1000, 5)

    def test_several_jobs_are_smaller_ones(self):
        self.assertAlmostEqual(self.case(gpus=80000, jobs=8)["goodput"],
                               self.case(gpus=10000)["goodput"])

    def test_spares_give_erlang_b(self):
        for jobs, spares in ((1, 0), (1, 6), (1, 12), (3, 20)):
            case = self.case(job_mtbf=1e5, jobs=jobs, spares=spares, repair=8e5, **FREE)
            self.assert_simulates(case, share_of_jobs_up(jobs, spares, 8))
            self.assertAlmostEqual(case["goodput"] + case["waiting_share"], 1, 4)

    def test_domains_fail_and_are_replaced_whole(self):
        common = dict(job_mtbf=1e5, repair=8e5, **FREE)
        self.assert_simulates(self.case(domain_size=9, spares=6, **common),
                              share_of_jobs_up(1, 6, 8))
        self.assert_simulates(self.case(domain_size=3, domain_share=0, spares=2, **common),
                              share_of_jobs_up(1, 6, 8))
        self.assertEqual(self.case(domain_size=1, spares=6, **common)["goodput"],
                         self.case(spares=6, **common)["goodput"])

    def test_peers_at_their_two_extremes_are_the_basic_model(self):
        common = dict(gpus=8000, job_mtbf=1000, restart=100, interval=600, peer_interval=100)
        case = self.case(save=50, reload=200, peer_save=0, memory_loss=1, **common)
        self.assert_simulates(case, basic(1000, 600, 50, 100, 200))
        case = self.case(save=0, reload=200, peer_save=10, peer_reload=20, peer_copies=4, **common)
        self.assert_simulates(case, basic(1000, 100, 10, 100, 20))
        case = self.case(save=50, reload=200, peer_save=0, peer_copies=1, **common)
        self.assert_simulates(case, basic(1000, 600, 50, 100, 200))

    def test_two_tiers_finish_when_a_walk_through_every_save_does(self):
        design = dict(work=6000, job_mtbf=500, restart=60, reload=150, interval=400, save=70,
                      lag=90, peer_interval=100, peer_save=8, peer_reload=30, memory_loss=.3)
        r = random.Random(2)
        times = [finish_save_by_save(r, **design) for _ in range(8000)]
        case = self.case(gpus="1M", peer_copies=3, runs=40000, **design)
        self.assertAlmostEqual(case["goodput"], 6000 / statistics.mean(times), delta=.003)
        self.assertAlmostEqual(case["finish_median_s"] / statistics.median(times), 1, delta=.01)
        self.assertAlmostEqual(case["finish_p95_s"] / statistics.quantiles(times, n=20)[-1], 1,
                               delta=.02)

    def test_replicas_come_and_go_independently(self):
        self.assert_simulates(self.case("--simulate", job_mtbf=1000, replicas=1, interval=300,
                                        save=60, restart=300), basic(1000, 300, 60, 300))
        for replicas in (2, 16):
            case = self.case(job_mtbf=1000, replicas=replicas, stall=0, save=0, interval=.001,
                             restart=900, reload=400)
            self.assert_simulates(case, basic(1000 * replicas, .001, 0, 900, 400))
        # A stall is running unless a failure came within its length.
        case = self.case(job_mtbf=1000, replicas=5000, stall=200, interval=1e5, **FREE)
        self.assert_simulates(case, math.exp(-200 / 1000))
        case = self.case(job_mtbf=1000, replicas=5000, memory_loss=1, interval=300, save=60,
                         restart=300, reload=100)
        self.assert_simulates(case, basic(1000, 300, 60, 300, 100), slack=.001)

    def history(self, starts, repairs):
        rows = "".join(f"n{i},{t},{t + d}\n" for i, (t, d) in enumerate(zip(starts, repairs)))
        return ("--history", self.write("log.csv", "node,start_s,end_s\n" + rows))

    def test_a_replay_follows_the_log(self):
        r = random.Random(3)
        starts = sorted(r.randrange(10 ** 6) for _ in range(300))
        repairs = [r.randrange(1, 40000) for _ in starts]
        log = (*self.history(starts, repairs), "--fleet-size", 500, "--replay")
        length = starts[-1] - starts[0]

        kept = sum(max(0, b - a - 90) // 650 * 600 for a, b in zip(starts, starts[1:]))
        case = self.case(*log, interval=600, save=50, restart=0, reload=90)
        self.assertAlmostEqual(case["goodput"], kept / length)

        edges = sorted({*starts, *(t + d for t, d in zip(starts, repairs) if t + d < starts[-1])})
        covered = sum(b - a for a, b in zip(edges, edges[1:])
                      if sum(t <= a < t + d for t, d in zip(starts, repairs)) <= 7)
        case = self.case(*log, spares=7, interval=.001, **FREE)
        self.assertAlmostEqual(case["goodput"], covered / length, 5)

    def test_a_history_of_independent_faults_scales_to_the_basic_model(self):
        r = random.Random(4)
        starts = sorted(r.randrange(10 ** 7) for _ in range(10000))
        log = (*self.history(starts, [1] * 10000), "--fleet-size", 10000, "--span", "10000000s")
        for gpus, mtbf in ((80000, 1000), (200000, 400), (32000, 2500)):
            case = self.case(*log, gpus=gpus, interval=200, save=30, restart=0)
            self.assertAlmostEqual(case["mtbf_s"], mtbf)
            self.assert_simulates(case, basic(mtbf, 200, 30), slack=.003)

    def test_the_interval_is_not_fitted_to_the_gaps_of_a_short_log(self):
        for seed in range(6):
            r = random.Random(seed)
            starts = sorted(r.randrange(2 * 10 ** 7) for _ in range(200))
            log = (*self.history(starts, [1] * 200), "--fleet-size", 200, "--span", "20000000s")
            young = math.sqrt(2 * 90 * 10 ** 5)
            self.assertAlmostEqual(self.case(*log, save=90, restart=0)["interval_s"] / young, 1,
                                   delta=.15)

    def test_resampling_keeps_bursts_and_so_asks_for_more_spares(self):
        starts = [burst * 10 ** 6 + i for burst in range(20) for i in range(30)]
        log = (*self.history(starts, [10 ** 5] * 600), "--fleet-size", 1000, "--span", "20000000s")
        case = self.case(*log, target="99.5%", interval=.001, **FREE)
        self.assertEqual(case["spares"], 30)
        # Independent faults keep a Poisson number down, of mean 3: at most 8 for 99.6% of the time.
        self.assertEqual(case["if_independent"]["spares"], 8)
        self.assertAlmostEqual(case["if_independent"]["goodput_with_bursts"], .9, 2)
