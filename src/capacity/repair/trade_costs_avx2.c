/* On x86-64, the build compiles this one file for AVX2. */
#include "capacity/repair/trade_vectors.h"

void trade_costs_with_avx2(const RoomWorth *worth, const ExchangeSide *first,
                           const ExchangeSide *second, TradeCosts *costs)
{
    cost_each_trade(worth, first, second, costs);
}
