/* A seed must give the same plan on every processor, whatever the width of its vectors. */
#include "unit.h"

#include "capacity/repair/trade_vectors.h"

static float amount(Random *random, int32_t most)
{
    return (float)random_below(random, most) * 1048576.5F;
}

static ExchangeSide random_side(Random *random, bool may_be_overfull)
{
    ExchangeSide side = {.count = 1 + random_below(random, MOST_MOVABLES), .cap = 70};
    for (int lane = 0; lane < LANES; lane++) {
        side.room[lane] = amount(random, 900) - (may_be_overfull ? amount(random, 400) : 0);
        side.weight[lane] = side.stranding[lane % BALANCED_RESOURCES] =
            1 / (1e9F + amount(random, 900));
        side.least[lane] = amount(random, 30);
        for (int i = 1; i < side.count; i++) {
            side.here[lane][i] = side.there[lane][i] = amount(random, 500);
            side.price[i] = random_below(random, 9) ? 0.018F : FORBIDDEN;
        }
    }
    for (int i = side.count; i < MOST_MOVABLES; i++)
        side.price[i] = FORBIDDEN;
    return side;
}

TEST(the_processors_own_vectors_give_the_costs_of_the_narrow_ones)
{
    Random random = random_stream(1, 0);
    const RoomWorth shape = {{1e-8F, 3e-9F, NOT_NEEDED, NOT_NEEDED}, 0.1F, 0.3F};
    int gains = 0;
    for (int round = 0; round < 200; round++) {
        const RoomWorth *worth = round % 2 ? &shape : NULL;
        ExchangeSide first = random_side(&random, !worth), second = random_side(&random, !worth);
        TradeCosts own, narrow;
        trade_costs(worth, &first, &second, &own);
        cost_each_trade(worth, &first, &second, &narrow);
        assert_true(own.now == narrow.now);
        for (int i = 0; i < first.count; i++) {
            float least = FORBIDDEN;
            for (int j = 0; j < second.count; j++) {
                assert_true(own.after[j][i] == narrow.after[j][i]);
                least = MIN(least, own.after[j][i]);
            }
            assert_true(own.least[i] == least);
            gains += least < own.now;
        }
    }
    assert_true(gains > 200);
}

RUN_TESTS(cmocka_unit_test(the_processors_own_vectors_give_the_costs_of_the_narrow_ones))
