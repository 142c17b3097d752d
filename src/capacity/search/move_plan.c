#include "capacity/search/move_plan.h"

#include "capacity/search/place.h"
#include "capacity/search/route.h"
#include "fleet/gang.h"

/* Where a search left the workloads that it touched. */
typedef struct {
    const State *origin;
    GArray *order; /* those workloads, by their last move */
    Id *goal;      /* by workload */
} Destinations;

/* The start, with the nodes that were bought, drained or lost since. */
static State *origin_of(const Mover *mover)
{
    State *origin = state_copy(mover->start);
    for (Id n = 0; n < mover->fleet->node_count; n++) {
        if (origin->status[n] == mover->state->status[n])
            continue;
        if (mover->state->status[n] >= NODE_LOST)
            FOR_EACH_ON_NODE (w, origin, n)
                state_remove(origin, w);
        state_set_status(origin, n, mover->state->status[n]);
        FOR_EACH_ON_NODE (w, mover->state, n)
            if (mover->fleet->workloads[w].hold == HOLD_SYSTEM && origin->seats[w].node == NO_ID)
                state_place(origin, w, n, 0);
    }
    return origin;
}

/* A workload need not move if its node still has room for it at the end. */
static void send_home(const Mover *mover, Destinations *destinations)
{
    g_autoptr(State) end = state_copy(mover->state);
    for (bool sent = true; sent;) {
        sent = false;
        FOR_EACH (w, VIEW(Ids, destinations->order)) {
            Id home = destinations->origin->seats[*w].node;
            if (home == NO_ID || home == destinations->goal[*w] || mover_is_counted_on(mover, *w) ||
                !rule_admits(end, *w, home))
                continue;
            state_remove(end, *w);
            state_place(end, *w, destinations->goal[*w] = home, 0);
            sent = true;
        }
    }
}

static GArray *headed_for(Interner *keys, GHashTable *table, const Workload *workload, Id node)
{
    Id key[] = {workload->class, workload->reach, workload->gang, node};
    return ids_for(table, intern_number(keys, key, sizeof key));
}

/* Nor need it move if another of its kind is to take its place: they trade goals. */
static void trade_goals(const Fleet *fleet, Destinations *destinations)
{
    g_autoptr(Interner) keys = interner_new();
    g_autoptr(GHashTable) headed = ids_table_new();
    const Seat *seats = destinations->origin->seats;
    FOR_EACH (w, VIEW(Ids, destinations->order))
        if (destinations->goal[*w] != seats[*w].node)
            APPEND(headed_for(keys, headed, &fleet->workloads[*w], destinations->goal[*w]), *w);
    FOR_EACH (w, VIEW(Ids, destinations->order)) {
        Id home = seats[*w].node;
        GArray *others = headed_for(keys, headed, &fleet->workloads[*w], home);
        while (destinations->goal[*w] != home && others->len) {
            Id other = g_array_index(others, Id, others->len - 1);
            g_array_set_size(others, others->len - 1);
            if (destinations->goal[other] != home || seats[other].node == home)
                continue;
            destinations->goal[other] = destinations->goal[*w];
            destinations->goal[*w] = home;
            APPEND(headed_for(keys, headed, &fleet->workloads[other], destinations->goal[other]),
                   other);
        }
    }
}

/* Takes back the placements, from `first` in the log, of gangs that are not whole. */
static void drop_broken_gangs(Mover *mover, guint first)
{
    guint kept = first;
    for (guint i = first; i < mover->moves->len; i++) {
        Move move = g_array_index(mover->moves, Move, i);
        if (mover->fleet->workloads[move.workload].gang &&
            !gang_is_whole(mover->state, move.workload))
            state_remove(mover->state, move.workload);
        else
            g_array_index(mover->moves, Move, kept++) = move;
    }
    g_array_set_size(mover->moves, kept);
}

static MovePlan *travel(const Mover *search, const Destinations *destinations, Moves first,
                        Ids wanted)
{
    g_autoptr(Mover) mover =
        mover_with(destinations->origin, NULL, (SearchOptions){.most_moves = search->most_paid});
    FOR_EACH (move, first)
        if (!mover_is_new(mover, move->workload))
            mover_move(mover, move->workload, move->to);
    g_autoptr(GArray) goals = ARRAY_OF(Move);
    FOR_EACH (w, VIEW(Ids, destinations->order))
        APPEND(goals, (Move){*w, NO_ID, destinations->goal[*w]});
    route_to(mover, VIEW(Moves, goals));
    /* A route may end a little apart from the search, with room for one that it gave up on. */
    g_autoptr(GArray) left = ARRAY_OF(Id);
    FOR_EACH (w, wanted)
        if (mover->state->seats[*w].node == NO_ID && !mover->fleet->workloads[*w].gang)
            APPEND(left, *w);
    place_directly(mover, left);
    guint moves = 0;
    FOR_EACH (move, VIEW(Moves, mover->moves))
        moves += move->from != NO_ID;
    drop_broken_gangs(mover, moves);

    MovePlan *plan = g_new(MovePlan, 1);
    *plan = (MovePlan){g_array_set_size(g_array_copy(mover->moves), moves),
                       g_array_copy(mover->moves), ARRAY_OF(Id), mover->cost, NULL};
    if (moves)
        g_array_remove_range(plan->placements, 0, moves);
    g_array_append_vals(plan->stuck, wanted.items, (guint)wanted.count);
    place_forget_placed(mover, plan->stuck);
    return plan;
}

static bool replay(MovePlan *plan, const State *origin, fp_error *error)
{
    state_free(plan->end);
    plan->end = state_copy(origin);
    return checker_replay(plan->end, VIEW(Moves, plan->moves), error) &&
           checker_replay(plan->end, VIEW(Moves, plan->placements), error);
}

/* Waves change the order of moves, and with it the choice of GPUs. If that does harm, each move
 * is a wave. */
static bool check_in_waves(MovePlan *plan, const State *origin, fp_error *error)
{
    g_autoptr(GArray) one_by_one = g_array_copy(plan->moves);
    move_plan_waves(origin->fleet, plan->moves);
    if (replay(plan, origin, error))
        return true;
    for (guint i = 0; i < one_by_one->len; i++) {
        g_array_index(plan->moves, Move, i) = g_array_index(one_by_one, Move, i);
        g_array_index(plan->moves, Move, i).wave = (Id)i + 1;
    }
    return replay(plan, origin, error);
}

MovePlan *move_plan_from(const Mover *mover, Ids wanted, fp_error *error)
{
    if (!watch_check(mover->budget.watch, error))
        return NULL;
    g_autoptr(State) origin = origin_of(mover);
    g_autoptr(GArray) order = ARRAY_OF(Id);
    g_autofree Id *goal = g_new(Id, mover->fleet->workload_count);
    Destinations destinations = {origin, order, goal};
    g_autoptr(GArray) goals = route_goals(mover, (Checkpoint){0});
    FOR_EACH (move, VIEW(Moves, goals)) {
        APPEND(order, move->workload);
        goal[move->workload] = move->to;
    }
    Moves in_order = mover->has_leeway ? (Moves){0} : VIEW(Moves, mover->moves);
    g_autoptr(MovePlan) plan = travel(mover, &destinations, in_order, wanted);
    if (plan->moves->len) {
        send_home(mover, &destinations);
        trade_goals(mover->fleet, &destinations);
        plan = move_plan_better(travel(mover, &destinations, (Moves){0}, wanted), plan);
    }
    return check_in_waves(plan, origin, error) ? g_steal_pointer(&plan) : NULL;
}

MovePlan *move_plan_better(MovePlan *a, MovePlan *b)
{
    bool keep_a =
        a->stuck->len != b->stuck->len ? a->stuck->len < b->stuck->len : a->cost <= b->cost;
    move_plan_free(keep_a ? b : a);
    return keep_a ? a : b;
}

State *move_plan_start(const MovePlan *plan)
{
    State *state = state_copy(plan->end);
    FOR_EACH (placement, VIEW(Moves, plan->placements))
        if (state->seats[placement->workload].node != NO_ID)
            state_remove(state, placement->workload);
    for (guint i = plan->moves->len; i-- > 0;) {
        const Move *move = &g_array_index(plan->moves, Move, i);
        state_remove(state, move->workload);
        state_place(state, move->workload, move->from, 0);
    }
    return state;
}

void move_plan_free(MovePlan *plan)
{
    if (!plan)
        return;
    g_array_unref(plan->moves);
    g_array_unref(plan->placements);
    g_array_unref(plan->stuck);
    state_free(plan->end);
    g_free(plan);
}
