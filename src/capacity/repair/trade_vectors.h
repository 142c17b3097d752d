/* The body of trade_costs(), in vectors as wide as the including file is compiled for. Every width
 * does the same sums in the same order, and so gives the same results. */
#pragma once

#include "capacity/repair/trade_costs.h"

#ifdef __AVX2__
enum {
    WIDTH = 8
};
#else
enum {
    WIDTH = 4
};
#endif

/* The last part of a copy's room is worth most, which draws the parts together. */
static const float WORTH_OF_NEARLY_A_COPY = 0.7F;
/* Added to room, so that none left of a resource that is not needed still holds copies. */
static const float HALF_A_UNIT = 0.5F;

/* The same figure for several workloads, so that they are judged together. */
typedef float Floats
    __attribute__((vector_size(WIDTH * sizeof(float)), aligned(sizeof(float)), may_alias));
typedef int32_t Mask __attribute__((vector_size(WIDTH * sizeof(int32_t))));

static inline Floats all_of(float value)
{
    return value - (Floats){0};
}

static inline Floats where(Mask mask, Floats value)
{
    return (Floats)(mask & (Mask)value);
}

static inline Floats least_of(Floats a, Floats b)
{
#if defined(__AVX2__)
    return __builtin_ia32_minps256(a, b);
#elif defined(__SSE__)
    return __builtin_ia32_minps(a, b);
#else
    return where(a < b, a) + where(a >= b, b);
#endif
}

static inline Floats cost_of_excess(const ExchangeSide *side, const Floats room[LANES])
{
    Floats cost = {0};
#pragma GCC unroll 4
    for (int lane = 0; lane < LANES; lane++)
        cost += where(room[lane] < 0, (side->least[lane] - room[lane]) * side->weight[lane]);
    return cost;
}

/* CPU that is free where no memory is, or the other way round. A step that frees some of that saves
 * the steps that would later have to. */
static inline Floats cost_of_stranding(const ExchangeSide *side, const Floats room[LANES])
{
    Floats skew = where(room[0] > 0, room[0]) * side->stranding[0] -
                  where(room[1] > 0, room[1]) * side->stranding[1];
    return skew * skew;
}

/* Below 0 by what the room is worth. */
static inline Floats cost_of_room(const RoomWorth *worth, const ExchangeSide *side,
                                  const Floats room[LANES])
{
    Floats copies = all_of(side->cap);
#pragma GCC unroll 4
    for (int lane = 0; lane < LANES; lane++)
        copies = least_of(copies, (room[lane] + HALF_A_UNIT) * worth->copies_in[lane]);
    Mask fits = copies >= 0;
    copies = where(fits, copies + ROUNDING);
    Floats whole = __builtin_convertvector(__builtin_convertvector(copies, Mask), Floats);
    Floats part = copies - whole, share = copies * worth->size;
    return where(~fits, all_of(FORBIDDEN)) - worth->gathering * share * share -
           worth->size * (whole + WORTH_OF_NEARLY_A_COPY * part * part);
}

typedef struct {
    Floats cost, excess;
} TradeEffects;

/* Of both nodes, after each of the first's workloads from `leaving` on trades with one of the
 * second's. */
static inline __attribute__((always_inline)) TradeEffects
effects_of(const RoomWorth *worth, const ExchangeSide *first, int leaving,
           const ExchangeSide *second, int coming)
{
    Floats here[LANES], there[LANES];
#pragma GCC unroll 4
    for (int lane = 0; lane < LANES; lane++) {
        here[lane] = first->room[lane] + *(const Floats *)&first->here[lane][leaving] -
                     second->there[lane][coming];
        there[lane] = second->room[lane] - *(const Floats *)&first->there[lane][leaving] +
                      second->here[lane][coming];
    }
    if (worth)
        return (TradeEffects){cost_of_room(worth, first, here) +
                              cost_of_room(worth, second, there)};
    Floats excess = cost_of_excess(first, here) + cost_of_excess(second, there);
    return (TradeEffects){
        excess + cost_of_stranding(first, here) + cost_of_stranding(second, there), excess};
}

static inline void cost_each_trade(const RoomWorth *restrict worth,
                                   const ExchangeSide *restrict first,
                                   const ExchangeSide *restrict second, TradeCosts *restrict costs)
{
    TradeEffects now = effects_of(worth, first, 0, second, 0);
    float excess_limit = worth ? FORBIDDEN : now.excess[0];
    costs->now = now.cost[0];
    for (int i = 0; i < first->count; i += WIDTH) {
        Floats least = all_of(FORBIDDEN);
        for (int j = 0; j < second->count; j++) {
            Floats cost = all_of(FORBIDDEN);
            if (second->price[j] < FORBIDDEN) {
                TradeEffects after = effects_of(worth, first, i, second, j);
                cost = where(after.excess >= excess_limit, cost) + after.cost +
                       *(const Floats *)&first->price[i] + second->price[j];
            }
            *(Floats *)&costs->after[j][i] = cost;
            least = least_of(least, cost);
        }
        *(Floats *)&costs->least[i] = least;
    }
}
