#include "capacity/search/repack.h"

#include "capacity/repair/exchange.h"

enum {
    MOST_DRAWS = 8 /* for a partner */
};

static const float WORTH_A_STEP = 0.002F; /* in shares of a large node */
static const float GATHERING = 0.1F; /* what a whole node of room gains by being in one place */

typedef struct {
    Exchange exchange;
    RoomWorth worth;
    float copies_in_scarcest;
} RepackSweep;

/* Room in the scarcest resource that no whole copy would use, in copies. */
static float waste_on(const RepackSweep *sweep, Id node)
{
    const int64_t *free = state_free_on(sweep->exchange.overflow->mover->state, node);
    float copies = (float)sweep->worth.caps[node] * sweep->worth.cap_scale;
    for (int lane = 0; lane < LANES; lane++)
        if (sweep->worth.copies_in[lane] <= 1)
            copies = MIN(copies, (float)free[sweep->exchange.resources[lane]] *
                                         sweep->worth.copies_in[lane] +
                                     ROUNDING);
    return (float)free[sweep->exchange.scarcest] * sweep->copies_in_scarcest -
           (float)(int64_t)copies;
}

/* Of a few nodes that one of the first's workloads can reach, that with most waste. To gather room,
 * it is as often that with most room. */
static Id draw_partner(const RepackSweep *sweep)
{
    Mover *mover = sweep->exchange.overflow->mover;
    const ExchangeSide *first = &sweep->exchange.first;
    Id w = first->workloads[1 + random_below(&mover->random, first->count - 1)], best = NO_ID;
    Ids nodes = mover_reachable(mover, w);
    float most = -1;
    int draws = 1 + random_below(&mover->random, MOST_DRAWS);
    bool by_room = sweep->worth.gathering > 0 && draws % 2;
    for (int i = 0; i < draws && nodes.count; i++) {
        Id n = random_pick(&mover->random, nodes);
        float appeal = by_room ? (float)state_free_on(mover->state, n)[sweep->exchange.scarcest]
                               : waste_on(sweep, n);
        if (appeal > most && n != first->node) {
            best = n;
            most = appeal;
        }
    }
    budget_spend(&mover->budget, draws);
    return best != NO_ID && overflow_is_open(sweep->exchange.overflow, best) ? best : NO_ID;
}

static double exchange_with_one(RepackSweep *sweep, Id node)
{
    Exchange *exchange = &sweep->exchange;
    Id partner = exchange_from(exchange, node) ? draw_partner(sweep) : NO_ID;
    double gain = 0;
    for (bool goes_on = partner != NO_ID; goes_on;) {
        exchange_try(exchange, partner, true);
        bool is_made = exchange_make(exchange);
        gain += is_made ? exchange->best.gain : 0;
        goes_on = is_made && exchange->best.gain > WORTH_A_STEP &&
                  budget_remains(&exchange->overflow->mover->budget) &&
                  exchange_from(exchange, node);
    }
    return gain;
}

double repack(Overflow *overflow, const Repacking *repacking)
{
    Mover *mover = overflow->mover;
    RepackSweep sweep = {
        .worth = {.gathering = repacking->gathers ? GATHERING : 0, .caps = repacking->caps},
        .copies_in_scarcest = 1 / (float)amounts_find(repacking->shape, repacking->scarcest)};
    RoomWorth *worth = &sweep.worth;
    exchange_begin(&sweep.exchange, overflow, worth, repacking->scarcest);
    for (int lane = 0; lane < LANES; lane++) {
        int64_t amount = amounts_find(repacking->shape, sweep.exchange.resources[lane]);
        worth->copies_in[lane] = amount ? 1 / (float)amount : NOT_NEEDED;
    }
    worth->cap_scale =
        (float)amounts_find(overflow->target->spec->request.amounts, repacking->scarcest) *
        sweep.copies_in_scarcest;
    g_autoptr(GArray) nodes = ARRAY_OF(Id);
    int64_t most = 1;
    for (Id n = 0; n < mover->fleet->node_count; n++) {
        if (repacking->caps[n] && overflow_is_open(overflow, n))
            APPEND(nodes, n);
        most = MAX(most, repacking->caps[n]);
    }
    worth->size = 1 / ((float)most * worth->cap_scale);
    random_shuffle(&mover->random, (Id *)nodes->data, (int32_t)nodes->len);

    double gain = 0;
    FOR_EACH (n, VIEW(Ids, nodes))
        if (budget_remains(&mover->budget) &&
            (repacking->gathers || waste_on(&sweep, *n) * worth->size > WORTH_A_STEP))
            gain += exchange_with_one(&sweep, *n);
    return gain;
}
