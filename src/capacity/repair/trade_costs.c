#include "capacity/repair/trade_vectors.h"

void trade_costs(const RoomWorth *worth, const ExchangeSide *first, const ExchangeSide *second,
                 TradeCosts *costs)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) {
        trade_costs_with_avx2(worth, first, second, costs);
        return;
    }
#endif
    cost_each_trade(worth, first, second, costs);
}

bool trade_mends(const ExchangeSide *first, int leaving, const ExchangeSide *second, int coming)
{
    return effects_of(NULL, first, leaving - leaving % WIDTH, second, coming)
               .excess[leaving % WIDTH] == 0;
}
