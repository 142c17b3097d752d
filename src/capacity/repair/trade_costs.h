/* The arithmetic of a step: what each move and each swap between two nodes would lead to. It is in
 * single precision; the amounts that count are the state's. */
#pragma once

#include "capacity/repair/overflow.h"

enum {
    MOST_MOVABLES = 64, /* of one node, in one step */
    TRADES_AT_ONCE = 8, /* a side's lists are padded to a multiple of this */
};

static const float NOT_NEEDED = 1e10F; /* as the copies in one unit of a resource */
static const float ROUNDING = 1e-4F;   /* of a number of copies */
static const float FORBIDDEN = 1e18F;  /* as a price or a cost */

/* What the room that a node has left is worth, by the copies of some shape that it would hold. */
typedef struct {
    float copies_in[LANES]; /* one unit of each lane's resource */
    float size;             /* of a copy, as a share of a large node */
    float gathering;        /* the extra worth of room that lies together */
    const int64_t *caps;    /* by node, in the target's copies */
    float cap_scale;        /* copies of the shape in one of those */
} RoomWorth;

/* A node, and its workloads that may move. The first of those is NO_ID, and takes nothing. */
typedef struct {
    Id node;
    int count;
    float room[LANES], weight[LANES], least[LANES], stranding[BALANCED_RESOURCES], cap;
    float here[LANES][MOST_MOVABLES], there[LANES][MOST_MOVABLES]; /* what each takes */
    float price[MOST_MOVABLES];                                    /* of its going there, */
    int departures[MOST_MOVABLES]; /* and what that adds to the moves */
    Id workloads[MOST_MOVABLES];
} ExchangeSide;

typedef struct {
    float now;
    float after[MOST_MOVABLES][MOST_MOVABLES]; /* by the second side's workload, then the first's */
    float least[MOST_MOVABLES];                /* of those, by the first side's workload */
} TradeCosts;

/* With a worth, that is to be raised and no node may be overfull. With NULL, the excess of the two
 * nodes must fall. */
void trade_costs(const RoomWorth *worth, const ExchangeSide *first, const ExchangeSide *second,
                 TradeCosts *costs);

/* The same, for a processor that has AVX2. */
void trade_costs_with_avx2(const RoomWorth *worth, const ExchangeSide *first,
                           const ExchangeSide *second, TradeCosts *costs);

/* Whether a trade leaves neither node overfull. */
bool trade_mends(const ExchangeSide *first, int leaving, const ExchangeSide *second, int coming);
