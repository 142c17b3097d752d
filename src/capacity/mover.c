#include "capacity/mover.h"

enum {
    MOVE_COST = 6,
    JOURNAL_ENTRIES_PER_MOVE = 2
};

Mover *mover_new(const Baseline *baseline)
{
    const Fleet *fleet = baseline->fleet;
    Mover *mover = g_new(Mover, 1);
    *mover = (Mover){.baseline = baseline,
                     .fleet = fleet,
                     .state = state_copy(baseline->start, NULL),
                     .target = NO_ID,
                     .useful = g_new0(int64_t, fleet->node_count),
                     .worth = g_new0(int64_t, fleet->node_count),
                     .lid = g_new0(int64_t, fleet->node_count),
                     .moves = ARRAY_OF(Move),
                     .reachable = g_new0(GArray *, fleet->reach_count),
                     .favoured = ARRAY_OF(Id),
                     .promised = g_new0(int64_t, fleet->node_count),
                     .touched = g_new0(int64_t, fleet->workload_count)};
    mover->first_mark = state_mark(mover->state);
    return mover;
}

void mover_free(Mover *mover)
{
    if (!mover)
        return;
    for (Id r = 0; r < mover->fleet->reach_count; r++)
        g_clear_pointer(&mover->reachable[r], g_array_unref);
    state_free(mover->state);
    g_array_unref(mover->moves);
    g_array_unref(mover->favoured);
    g_free(mover->useful);
    g_free(mover->worth);
    g_free(mover->lid);
    g_free(mover->reachable);
    g_free(mover->promised);
    g_free(mover->touched);
    g_free(mover);
}

static void appraise(Mover *mover, Id node)
{
    Room room = rule_room(mover->state, mover->target, node, LINKS_ALL & ~LINKS_COUPLING);
    int64_t worth = MIN(room.copies, mover->useful[node]);
    mover->total += worth - mover->worth[node];
    mover->worth[node] = worth;
    mover->lid[node] = room.stop.kind == STOP_RESOURCE ? mover->useful[node] : worth;
}

void mover_refresh(Mover *mover)
{
    mover->work -= mover->fleet->node_count;
    for (Id n = 0; n < mover->fleet->node_count; n++)
        appraise(mover, n);
}

void mover_aim(Mover *mover, Id target, Random random, int64_t work)
{
    state_rollback(mover->state, mover->first_mark);
    g_array_set_size(mover->moves, 0);
    g_array_set_size(mover->favoured, 0);
    mover->target = target;
    mover->random = random;
    for (Id n = 0; n < mover->fleet->node_count; n++)
        mover->useful[n] = FP_UNLIMITED;
    mover_refresh(mover);
    mover->work = work;
}

bool mover_move(Mover *mover, Id workload, Id to)
{
    State *state = mover->state;
    Id from = state->seats[workload].node;
    size_t mark = state_mark(state);
    mover->work -= MOVE_COST;
    state_remove(state, workload);
    if (from == to || !rule_admits(state, workload, to)) {
        state_rollback(state, mark);
        return false;
    }
    state_place(state, workload, to, 0);
    APPEND(mover->moves, (Move){workload, from, to});
    appraise(mover, from);
    appraise(mover, to);
    return true;
}

void mover_undo_to(Mover *mover, guint count)
{
    state_rollback(mover->state, mover->first_mark + (size_t)count * JOURNAL_ENTRIES_PER_MOVE);
    for (guint i = count; i < mover->moves->len; i++) {
        appraise(mover, g_array_index(mover->moves, Move, i).from);
        appraise(mover, g_array_index(mover->moves, Move, i).to);
        mover->work -= MOVE_COST;
    }
    g_array_set_size(mover->moves, count);
}

int64_t mover_worth_after(const Mover *mover, Id node, const Request *in, const Request *out)
{
    const Class *target = &mover->fleet->classes[mover->target];
    int64_t worth = mover->lid[node];
    FOR_EACH (amount, target->spec->request.amounts) {
        if (!worth)
            break;
        Id resource = (Id)amount->resource;
        int64_t free = state_free_for(mover->state, target, node, resource) -
                       (in ? amounts_find(in->amounts, resource) : 0) +
                       (out ? amounts_find(out->amounts, resource) : 0);
        worth = MIN(worth, MAX(free, 0) / amount->amount);
    }
    return worth;
}

Ids mover_reachable(Mover *mover, Id workload)
{
    Id reach = mover->fleet->workloads[workload].reach;
    if (!mover->reachable[reach]) {
        mover->reachable[reach] = ARRAY_OF(Id);
        for (Id n = 0; n < mover->fleet->node_count; n++)
            if (mover->state->status[n] == NODE_OPEN && !fleet_verdict(mover->fleet, reach, n))
                APPEND(mover->reachable[reach], n);
    }
    return VIEW(Ids, mover->reachable[reach]);
}
