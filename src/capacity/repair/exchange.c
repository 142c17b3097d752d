#include "capacity/repair/exchange.h"

#include <math.h>

enum {
    TIGHT_SKEW = 2,
    PAIRS_PER_WORK = 16,
};

/* In shares of a node: what a move of the usual cost must gain, and what any excess at all costs.
 */
static const float PRICE_OF_RELIEF = 0.023F, PRICE_OF_ROOM = 0.0005F, LEAST_EXCESS = 0.01F;
/* What any move must gain in room. Without it, those that have moved once move for every crumb. */
static const float PRICE_OF_CHURN = 0.001F;

static int lane_of(const Exchange *exchange, int64_t resource)
{
    for (int lane = 0; lane < LANES; lane++)
        if (exchange->resources[lane] == resource)
            return lane;
    return -1;
}

void exchange_begin(Exchange *exchange, Overflow *overflow, const RoomWorth *worth, Id scarcest)
{
    exchange->overflow = overflow;
    exchange->worth = worth;
    exchange->scarcest = scarcest;
    for (int lane = 0; lane < LANES; lane++)
        exchange->resources[lane] = mover_lane(overflow->mover, lane);
    exchange->has_usual_lanes = lane_of(exchange, scarcest) >= 0;
    if (!exchange->has_usual_lanes)
        exchange->resources[LANES - 1] = scarcest;
}

/* Whether a workload takes what its card says, wherever it is. */
static bool is_as_on_card(const Exchange *exchange, Id w)
{
    return exchange->has_usual_lanes && !exchange->overflow->mover->cards[w].stretches;
}

static void note_takes(const Exchange *exchange, Id w, Id node, float takes[LANES][MOST_MOVABLES],
                       int at)
{
    const Fleet *fleet = exchange->overflow->mover->fleet;
    const Request *request = fleet_request_on(fleet, w, node);
    for (int lane = 0; lane < LANES; lane++)
        takes[lane][at] = 0;
    FOR_EACH (amount, request->amounts)
        if (lane_of(exchange, amount->resource) >= 0)
            takes[lane_of(exchange, amount->resource)][at] =
                (float)request_takes(request, amount, &fleet->nodes[node]);
}

static void weigh_node(const Exchange *exchange, ExchangeSide *side, Id node)
{
    const Overflow *overflow = exchange->overflow;
    /* Such a node is bought for its GPUs, so CPU or memory that it strands is no loss. */
    bool has_gpus = amounts_find(overflow->mover->fleet->nodes[node].allocatable, RESOURCE_GPU) > 0;
    side->node = node;
    side->cap =
        exchange->worth ? (float)exchange->worth->caps[node] * exchange->worth->cap_scale : 0;
    for (int lane = 0; lane < LANES; lane++) {
        Id r = exchange->resources[lane];
        float whole =
            (float)MAX(amounts_find(overflow->mover->fleet->nodes[node].allocatable, r), 1);
        side->room[lane] = (float)overflow_room(overflow, node, r);
        side->weight[lane] = (1 + overflow->pressure[node]) / whole;
        side->least[lane] = LEAST_EXCESS * whole;
        if (lane < BALANCED_RESOURCES)
            side->stranding[lane] = has_gpus ? 0 : overflow->stranding[lane] / whole;
        side->here[lane][0] = side->there[lane][0] = 0;
    }
    side->count = 1;
    side->workloads[0] = NO_ID;
    side->price[0] = 0;
    side->departures[0] = 0;
}

/* Where the GPUs are short only in pieces, leaving a device that is not overfull frees nothing. */
static void discount_sound_devices(const Exchange *exchange, ExchangeSide *side)
{
    const State *state = exchange->overflow->mover->state;
    Devices devices = state_devices(state, side->node);
    uint64_t overfull = 0;
    for (size_t d = 0; d < devices.count; d++)
        overfull |= (uint64_t)(devices.items[d] < 0) << d;
    int lane = lane_of(exchange, RESOURCE_GPU);
    for (int i = 1; overfull && lane >= 0 && i < side->count; i++)
        if (!(state->seats[side->workloads[i]].devices & overfull))
            side->here[lane][i] = 0;
}

/* A random few, where a node has too many. */
static void list_movables(const Exchange *exchange, ExchangeSide *side)
{
    Mover *mover = exchange->overflow->mover;
    Ids held = state_workloads_on(mover->state, side->node);
    int32_t count = (int32_t)held.count, looks = MIN(count, MOST_MOVABLES - 1);
    for (int32_t i = 0; i < count; i++) {
        int32_t at = i < looks ? i : random_below(&mover->random, i + 1);
        if (at < looks)
            __builtin_prefetch(&mover->cards[side->workloads[1 + at] = held.items[i]]);
    }
    for (int i = 1; i <= looks; i++) {
        Id w = side->workloads[i];
        if (!mover_may_move(mover, w))
            continue;
        int at = side->count++;
        side->workloads[at] = w;
        for (int lane = 0; lane < LANES; lane++)
            side->here[lane][at] = side->there[lane][at] = mover->cards[w].takes[lane];
        if (!is_as_on_card(exchange, w))
            note_takes(exchange, w, side->node, side->here, at);
    }
    for (int i = side->count; i % TRADES_AT_ONCE; i++) {
        side->price[i] = FORBIDDEN;
        for (int lane = 0; lane < LANES; lane++)
            side->here[lane][i] = side->there[lane][i] = 0;
    }
    discount_sound_devices(exchange, side);
    budget_spend(&mover->budget, count);
}

static void aim_at(const Exchange *exchange, ExchangeSide *side, Id node)
{
    const Mover *mover = exchange->overflow->mover;
    float churn = exchange->worth ? PRICE_OF_CHURN : 0;
    float price = exchange->worth ? PRICE_OF_ROOM : PRICE_OF_RELIEF;
    for (int i = 1; i < side->count; i++) {
        Id w = side->workloads[i];
        side->departures[i] = mover_departures_from(mover, w, side->node, node);
        side->price[i] =
            fleet_verdict(mover->fleet, mover->cards[w].reach, node)
                ? FORBIDDEN
                : price * (float)side->departures[i] * mover->cards[w].move_cost + churn;
        if (!is_as_on_card(exchange, w))
            note_takes(exchange, w, node, side->there, i);
    }
}

int exchange_from(Exchange *exchange, Id node)
{
    exchange->best = (Trade){0};
    weigh_node(exchange, &exchange->first, node);
    list_movables(exchange, &exchange->first);
    return exchange->first.count - 1;
}

/* Whether it would leave behind some that must be with it, or change the target's domains. */
static bool is_counted_on(const Exchange *exchange, Id w, Id to)
{
    const Overflow *overflow = exchange->overflow;
    const Mover *mover = overflow->mover;
    FOR_EACH (counter, mover_class(mover, w)->counters) {
        const Scope *scope = fleet_scope_of(mover->fleet, *counter);
        Id domain = scope->domain_of[mover->state->seats[w].node];
        if (domain == scope->domain_of[to])
            continue;
        if (mover->attracts[*counter] &&
            census_count(&mover->state->censuses[*counter], domain) == 1)
            return true;
        if (overflow->target && (exchange->worth || !scope->per_node))
            FOR_EACH (constraint, overflow->target->constraints)
                if (constraint->counter == *counter)
                    return true;
    }
    return false;
}

static bool has_room_beyond_lanes(const Exchange *exchange, Id w, Id to)
{
    const Mover *mover = exchange->overflow->mover;
    FOR_EACH (amount, mover_request(mover, w)->amounts)
        if (lane_of(exchange, amount->resource) < 0 &&
            !mover->fleet->resources[amount->resource].is_gpu_type &&
            overflow_room(exchange->overflow, to, (Id)amount->resource) < amount->amount)
            return false;
    return true;
}

/* New copies can make such a step legal, but in a plan they come after the moves. */
static bool leaves_its_spread(const Mover *mover, Id w, Id to)
{
    if (!mover->has_leeway || mover_is_new(mover, w))
        return false;
    FOR_EACH (constraint, mover_class(mover, w)->constraints) {
        const Scope *scope = fleet_scope_of(mover->fleet, constraint->counter);
        if (constraint->family == CONSTRAINTS_OWN_SPREADS && !scope->per_node &&
            constraint->most <= TIGHT_SKEW &&
            scope->domain_of[to] != scope->domain_of[mover->state->seats[w].node])
            return true;
    }
    return false;
}

/* A workload that is refused gets a price that says so. */
static bool is_permitted(const Exchange *exchange, ExchangeSide *side, int i, Id to)
{
    Id w = side->workloads[i];
    bool is_given =
        w == NO_ID || (has_room_beyond_lanes(exchange, w, to) && !is_counted_on(exchange, w, to) &&
                       !leaves_its_spread(exchange->overflow->mover, w, to) &&
                       overflow_allows(exchange->overflow, w, to));
    side->price[i] = is_given ? side->price[i] : FORBIDDEN;
    return is_given;
}

/* What it is cheapest to trade one of the first node's workloads for, within the cap on moves; or
 * -1. */
static int best_in_return(const Exchange *exchange, const TradeCosts *costs, int leaving)
{
    const Mover *mover = exchange->overflow->mover;
    const ExchangeSide *second = &exchange->second;
    int64_t most = MAX(mover->most_paid - mover->paid, 0);
    int best = -1;
    float least = FORBIDDEN;
    for (int j = 0; j < second->count; j++)
        if (costs->after[j][leaving] < least && second->price[j] < FORBIDDEN &&
            exchange->first.departures[leaving] + second->departures[j] <= most)
            least = costs->after[best = j][leaving];
    return best;
}

/* The rules take long to ask, so they are asked about the best trade only, until one is allowed. */
static void choose_trade(Exchange *exchange, TradeCosts *costs)
{
    ExchangeSide *first = &exchange->first, *second = &exchange->second;
    for (;;) {
        int leaving = 0;
        for (int i = 1; i < first->count; i++)
            leaving = costs->least[i] < costs->least[leaving] ? i : leaving;
        float gain = costs->now - costs->least[leaving];
        if (!(gain > exchange->best.gain))
            return;
        int coming = best_in_return(exchange, costs, leaving);
        if (coming >= 0 && costs->after[coming][leaving] > costs->least[leaving]) {
            costs->least[leaving] = costs->after[coming][leaving];
        } else if (coming < 0 || !is_permitted(exchange, first, leaving, second->node)) {
            costs->least[leaving] = INFINITY;
        } else if (is_permitted(exchange, second, coming, first->node)) {
            exchange->best = (Trade){gain, first->workloads[leaving], second->workloads[coming],
                                     second->node, trade_mends(first, leaving, second, coming)};
            return;
        }
    }
}

void exchange_try(Exchange *exchange, Id partner, bool with_swaps)
{
    ExchangeSide *first = &exchange->first, *second = &exchange->second;
    weigh_node(exchange, second, partner);
    if (with_swaps)
        list_movables(exchange, second);
    aim_at(exchange, first, partner);
    aim_at(exchange, second, first->node);
    TradeCosts costs; /* not zeroed: it is large, and this runs for every step */
    trade_costs(exchange->worth, first, second, &costs);
    choose_trade(exchange, &costs);
    budget_spend(&exchange->overflow->mover->budget,
                 2 + first->count / 2 + first->count * second->count / PAIRS_PER_WORK);
}

/* The two halves of a swap were permitted one by one, and the first may change a count. */
bool exchange_make(Exchange *exchange)
{
    Overflow *overflow = exchange->overflow;
    Mover *mover = overflow->mover;
    Id node = exchange->first.node, partner = exchange->best.partner,
       coming = exchange->best.coming;
    if (exchange->best.gain <= 0)
        return false;
    Checkpoint before = mover_checkpoint(mover);
    if (exchange->best.leaving != NO_ID)
        mover_shift(mover, exchange->best.leaving, partner);
    bool is_made = coming == NO_ID || overflow_allows(overflow, coming, node);
    if (is_made && coming != NO_ID)
        mover_shift(mover, coming, node);
    if (!is_made || (exchange->worth &&
                     !(overflow_is_open(overflow, node) && overflow_is_open(overflow, partner)))) {
        mover_return(mover, before);
        return false;
    }
    overflow_note(overflow, node);
    overflow_note(overflow, partner);
    return true;
}
