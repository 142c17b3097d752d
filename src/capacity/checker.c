#include "capacity/checker.h"

static const char *replay_move(State *state, const Move *move)
{
    if (state->seats[move->workload].node != move->from)
        return "it is not there";
    if (!rule_may_move(state, move->workload))
        return "it may not move";
    state_remove(state, move->workload);
    Room room = rule_room_for(state, move->workload, move->to);
    if (!room.copies)
        return stop_name(state->fleet, room.stop);
    state_place(state, move->workload, move->to, 0);
    return NULL;
}

bool checker_replay(State *state, Moves moves, fp_error *error)
{
    const Fleet *fleet = state->fleet;
    FOR_EACH (move, moves) {
        const char *fault = replay_move(state, move);
        if (fault)
            return fail_other(error,
                              "internal error: the checker refused to move %s from %s to %s "
                              "(%s); please report this",
                              fleet->classes[fleet->workloads[move->workload].class].name,
                              fleet->nodes[move->from].name, fleet->nodes[move->to].name, fault);
    }
    return true;
}
