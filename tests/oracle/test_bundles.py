"""Types that are sold in multiples, against trying every number of bundles."""
import itertools
import random
from datetime import date

from program import ProgramTest


class Bundles(ProgramTest):
    def test_against_brute_force(self):
        chance = random.Random(1)
        for _ in range(40):
            copies, size = chance.randrange(1, 60), chance.randrange(2, 9)
            most = chance.randrange(40)
            rack, single, slots = chance.randrange(50, 250), 100, chance.randrange(1, 4)
            self.write("catalog.csv", "name,price,cpu,multiple_of,max\n"
                                      f"rack,{rack},{slots},{size},{most}\nsingle,{single},1,,\n")
            self.write("work.csv", f"name,count,cpu\napp,{copies},1\n")
            answer = self.ask("buy", "--catalog", "catalog.csv", "--workloads", "work.csv")
            least = min(n * rack + max(copies - n * slots, 0) * single
                        for n in range(0, most + 1, size))
            self.assertEqual((answer["cost"], answer["cost_at_least"]), (least, least))
            self.assertFalse([row for row in answer["buy"]
                              if row["type"] == "rack"
                              and (row["count"] % size or row["count"] > most)])

    def test_a_bundle_is_ordered_with_its_first_node_and_stays_in_one_zone(self):
        self.write("catalog.csv", "name,price,cpu,multiple_of\nrack,1,1,8\n")
        fleet = self.tables("name,count,cpu,zone\na,10,1,a\nb,10,1,b\n",
                            "name,count,node,cpu\napp,10,a,1\napp,10,b,1\n")
        answer = self.ask("buy", *fleet, "--catalog", "catalog.csv", "--growth", "5%/month",
                          "--today", "2026-01-01")
        self.assertEqual([order["count"] for order in answer["orders"]], [8, 8])
        for order, room in zip(answer["orders"], [20, 28]):
            full = next(day for day in itertools.count()
                        if round(20 * 1.05 ** (day / 30.4375)) > room)
            day = (date.fromisoformat(order["needed_by"]) - date(2026, 1, 1)).days
            self.assertIn(full - day, range(30))
