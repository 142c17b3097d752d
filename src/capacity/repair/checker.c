#include "capacity/repair/checker.h"

#include "fleet/lifecycle.h"

static const char *replay_move(State *state, const Move *move)
{
    if (state->seats[move->workload].node != move->from)
        return "the workload is not on that node";
    if (move->from != NO_ID && !rule_may_move(state, move->workload))
        return "the workload may not move";
    if (move->from != NO_ID)
        state_remove(state, move->workload);
    Room room = rule_room_for(state, move->workload, move->to);
    if (!room.copies)
        return stop_name(state->fleet, room.stop);
    state_place(state, move->workload, move->to, 0);
    return NULL;
}

/* The moves under a budget in the latest wave that had any. */
typedef struct {
    Id wave;
    int64_t moves;
} Spending;

static bool overspends(const Fleet *fleet, const Move *move, Spending *spendings)
{
    int32_t budget = fleet->workloads[move->workload].budget;
    if (!budget || !move->wave || move->from == NO_ID)
        return false;
    Spending *spending = &spendings[budget - 1];
    bool goes_back = move->wave < spending->wave;
    *spending = (Spending){move->wave, move->wave == spending->wave ? spending->moves + 1 : 1};
    return goes_back || spending->moves > fleet->budgets.items[budget - 1].allowed;
}

bool checker_replay(State *state, Moves moves, fp_error *error)
{
    const Fleet *fleet = state->fleet;
    g_autofree Spending *spendings = g_new0(Spending, fleet->budgets.count);
    FOR_EACH (move, moves) {
        const char *fault = overspends(fleet, move, spendings) ? "over its disruption budget"
                                                               : replay_move(state, move);
        if (fault)
            return fail_other(error,
                              "internal error: the checker refused to move %s from %s to %s "
                              "(%s); please report this",
                              fleet->classes[fleet->workloads[move->workload].class].name,
                              move->from == NO_ID ? "nowhere" : fleet->nodes[move->from].name,
                              fleet->nodes[move->to].name, fault);
    }
    return true;
}

static bool is_within(const State *state, const NodePool *pool, const PoolLimit *limit)
{
    const Fleet *fleet = state->fleet;
    Wide added = 0;
    for (Id n = fleet->loaded->node_count; n < fleet->node_count; n++)
        if (state->status[n] != NODE_ABSENT && fleet_pool_of(fleet, &fleet->nodes[n]) == pool)
            added += pool_limit_charge(limit, &fleet->nodes[n]);
    return added <= pool_limit_left(limit);
}

bool checker_within_pools(const State *state, fp_error *error)
{
    FOR_EACH (pool, state->fleet->node_pools)
        FOR_EACH (limit, pool->limits)
            if (!is_within(state, pool, limit))
                return fail_other(error,
                                  "internal error: the checker refused a purchase beyond the "
                                  "limits of the NodePool %s; please report this",
                                  pool->name);
    return true;
}
