/* The one kind of step: the best move or swap between two nodes, judged on four resources at once.
 */
#pragma once

#include "capacity/repair/trade_costs.h"

typedef struct {
    float gain; /* 0 for no trade */
    Id leaving, coming, partner;
    bool mends; /* it leaves neither node overfull */
} Trade;

typedef struct {
    Overflow *overflow;
    const RoomWorth *worth; /* to be raised with no node overfull; with NULL, excess is lowered */
    Id scarcest, resources[LANES];
    bool has_usual_lanes;
    ExchangeSide first, second;
    Trade best;
} Exchange;

/* The lanes are the usual ones, with the scarcest resource in the last if it is none of those. */
void exchange_begin(Exchange *exchange, Overflow *overflow, const RoomWorth *worth, Id scarcest);

/* Starts on a node, and returns how many of its workloads may move. */
int exchange_from(Exchange *exchange, Id node);

/* Looks for a better step with a partner. Without swaps, only the first node's workloads move. */
void exchange_try(Exchange *exchange, Id partner, bool with_swaps);

/* Makes the best step, if there is one and it is allowed whole. */
bool exchange_make(Exchange *exchange);
