#include "capacity/repair/mover.h"

#include <math.h>

enum {
    MOVE_WORK = 6,
    WORK_PER_WORKLOAD = 1200,
    /* Up to this size a search takes only seconds, and more work still finds better plans. */
    WORKLOADS_THAT_COUNT_TWICE = 30000,
    PLAN_WORK_PER_WORKLOAD = 100,
    LEAST_WORK = 12000000
};

bool check_move_price(double price, fp_error *error)
{
    return (price >= 0 && isfinite(price)) || fail(error, "{move-price} must be 0 or more");
}

Budget search_budget(const Fleet *fleet, SearchOptions options)
{
    double shares =
        (double)fleet->workload_count + MIN(fleet->workload_count, WORKLOADS_THAT_COUNT_TWICE);
    double work = MAX((double)WORK_PER_WORKLOAD * shares, LEAST_WORK);
    return budget_of((int64_t)ceil(options.effort * work), options.watch);
}

Budget budget_after_attempt(const Mover *mover)
{
    Budget left = mover->budget;
    budget_spend(&left, PLAN_WORK_PER_WORKLOAD * (int64_t)mover->fleet->workload_count);
    return left;
}

static WorkloadCard card_of(const Mover *mover, Id w)
{
    const Fleet *fleet = mover->fleet;
    const Workload *workload = &fleet->workloads[w];
    const Request *request = mover_request(mover, w);
    Id home = mover->start->seats[w].node;
    WorkloadCard card = {
        .move_cost = (float)mover_class(mover, w)->move_cost,
        .home = home,
        .reach = workload->reach,
        .stretches = fleet->from_slurm || request->takes || request->whole.count || workload->held,
        .is_held = workload->gang ||
                   (home == NO_ID ? workload->hold != HOLD_NONE : !rule_may_move(mover->start, w)),
        .is_system = workload->hold == HOLD_SYSTEM};
    for (int lane = 0; lane < LANES; lane++)
        card.takes[lane] = (float)amounts_find(request->amounts, mover_lane(mover, lane));
    return card;
}

Mover *mover_new(const State *start, State *state)
{
    const Fleet *fleet = start->fleet;
    Mover *mover = g_new(Mover, 1);
    *mover = (Mover){
        .start = start,
        .fleet = fleet,
        .state = state ? state : state_copy(start),
        .most_paid = INT64_MAX,
        .opened = ARRAY_OF(Id),
        .listed = NEW_ARRAY(bool, fleet->node_count),
        .scale = fleet_resource_scales(fleet),
        .moves = ARRAY_OF(Move),
        .reachable = g_new0(GArray *, fleet->reach_count),
        .cards = g_atomic_rc_box_alloc(sizeof(WorkloadCard) * ((size_t)fleet->workload_count + 1)),
        .attracts = NEW_ARRAY(bool, fleet->counter_count)};
    for (Id w = 0; w < fleet->workload_count; w++)
        mover->cards[w] = card_of(mover, w);
    for (Id c = 0; c < fleet->class_count; c++)
        FOR_EACH (constraint, fleet->classes[c].constraints)
            mover->attracts[constraint->counter] |= constraint->kind == STOP_AFFINITY;
    for (Id n = 0; n < fleet->node_count; n++)
        if ((mover->listed[n] = mover->state->status[n] == NODE_OPEN))
            APPEND(mover->opened, n);
    mover->open_at_first = mover->opened->len;
    state_mark(mover->state);
    return mover;
}

Mover *mover_with(const State *start, State *state, SearchOptions options)
{
    Mover *mover = mover_new(start, state);
    mover->random = random_stream(options.seed, 0);
    mover->budget = search_budget(start->fleet, options);
    mover->most_paid = options.most_moves;
    return mover;
}

Mover *mover_copy(const Mover *mover)
{
    const Fleet *fleet = mover->fleet;
    Mover *copy = g_memdup2(mover, sizeof *mover);
    copy->state = state_copy(mover->state);
    copy->cards = g_atomic_rc_box_acquire(mover->cards);
    copy->moves = ARRAY_OF(Move);
    copy->scale = COPY_OF(mover->scale, fleet->resource_count);
    copy->opened = ids_copy(VIEW(Ids, mover->opened));
    copy->listed = COPY_OF(mover->listed, fleet->node_count);
    copy->reachable = g_new0(GArray *, fleet->reach_count);
    copy->attracts = COPY_OF(mover->attracts, fleet->counter_count);
    copy->members = NULL;
    return copy;
}

void mover_free(Mover *mover)
{
    if (!mover)
        return;
    for (Id r = 0; r < mover->fleet->reach_count; r++)
        g_clear_pointer(&mover->reachable[r], g_array_unref);
    state_free(mover->state);
    g_array_unref(mover->moves);
    g_clear_pointer(&mover->members, g_hash_table_unref);
    g_array_unref(mover->opened);
    g_free(mover->listed);
    g_free(mover->scale);
    g_free(mover->reachable);
    g_atomic_rc_box_release(mover->cards);
    g_free(mover->attracts);
    g_free(mover);
}

bool mover_is_counted_on(const Mover *mover, Id workload)
{
    FOR_EACH (counter, mover_class(mover, workload)->counters)
        if (mover->fleet->counters[*counter].for_spread || mover->attracts[*counter])
            return true;
    return false;
}

void mover_open(Mover *mover, Id node)
{
    state_set_status(mover->state, node, NODE_OPEN);
    if (mover->listed[node])
        return;
    mover->listed[node] = true;
    APPEND(mover->opened, node);
    for (Id r = 0; r < mover->fleet->reach_count; r++)
        if (mover->reachable[r] && !fleet_verdict(mover->fleet, r, node))
            APPEND(mover->reachable[r], node);
}

static void unlist_last_opened(Mover *mover)
{
    Id node = g_array_index(mover->opened, Id, mover->opened->len - 1);
    mover->listed[node] = false;
    g_array_set_size(mover->opened, mover->opened->len - 1);
    for (Id r = 0; r < mover->fleet->reach_count; r++)
        if (mover->reachable[r] && !fleet_verdict(mover->fleet, r, node))
            g_array_set_size(mover->reachable[r], mover->reachable[r]->len - 1);
}

static void log_move(Mover *mover, Move move, int paid)
{
    APPEND(mover->moves, move);
    mover->cost += paid * mover_cost_of(mover, move.workload);
    mover->paid += paid;
}

bool mover_move(Mover *mover, Id workload, Id to)
{
    State *state = mover->state;
    Id from = state->seats[workload].node;
    int paid = !mover_is_new(mover, workload);
    budget_spend(&mover->budget, MOVE_WORK);
    if (from == to || !mover_may_move(mover, workload) || (paid && mover->paid >= mover->most_paid))
        return false;
    size_t mark = state_mark(state);
    if (from != NO_ID)
        state_remove(state, workload);
    if (!rule_admits(state, workload, to)) {
        state_rollback(state, mark);
        return false;
    }
    state_place(state, workload, to, 0);
    log_move(mover, (Move){workload, from, to}, paid);
    return true;
}

void mover_shift(Mover *mover, Id workload, Id to)
{
    Id from = mover->state->seats[workload].node;
    budget_spend(&mover->budget, MOVE_WORK);
    log_move(mover, (Move){workload, from, to}, mover_departures(mover, workload, to));
    if (from != NO_ID)
        state_remove(mover->state, workload);
    state_place(mover->state, workload, to, 0);
}

void mover_move_when_legal(Mover *mover, GArray *moves)
{
    for (guint before = 0; moves->len != before;) {
        before = moves->len;
        guint kept = 0;
        FOR_EACH (move, VIEW(Moves, moves))
            if (mover->state->seats[move->workload].node != move->to &&
                !mover_move(mover, move->workload, move->to))
                g_array_index(moves, Move, kept++) = *move;
        g_array_set_size(moves, kept);
    }
}

void mover_take_over(Mover *mover, const Mover *other)
{
    g_array_append_vals(mover->moves, other->moves->data, other->moves->len);
    mover->random = other->random;
    mover->budget = other->budget;
    mover->cost = other->cost;
    mover->paid = other->paid;
    mover->most_paid = other->most_paid;
    mover->has_leeway = other->has_leeway;
}

Checkpoint mover_checkpoint(Mover *mover)
{
    return (Checkpoint){mover->moves->len, mover->opened->len - mover->open_at_first,
                        state_mark(mover->state), mover->cost, mover->paid};
}

void mover_return(Mover *mover, Checkpoint checkpoint)
{
    state_rollback(mover->state, checkpoint.mark);
    budget_spend(&mover->budget, MOVE_WORK * (int64_t)(mover->moves->len - checkpoint.moves));
    g_array_set_size(mover->moves, checkpoint.moves);
    while (mover->opened->len > mover->open_at_first + checkpoint.opened)
        unlist_last_opened(mover);
    mover->cost = checkpoint.cost;
    mover->paid = checkpoint.paid;
}

double mover_size_of(const Mover *mover, Id workload)
{
    double size = 0;
    FOR_EACH (amount, mover_request(mover, workload)->amounts)
        size += (double)amount->amount * mover->scale[amount->resource];
    return size;
}

double mover_load_of(const Mover *mover, Id node)
{
    double load = 0;
    FOR_EACH_ON_NODE (w, mover->state, node)
        load += hold_ends_with_node(mover->fleet->workloads[w].hold) ? 0 : mover_size_of(mover, w);
    return load;
}

Ids mover_reachable(Mover *mover, Id workload)
{
    Id reach = mover->cards[workload].reach;
    if (!mover->reachable[reach]) {
        mover->reachable[reach] = ARRAY_OF(Id);
        FOR_EACH (n, VIEW(Ids, mover->opened))
            if (!fleet_verdict(mover->fleet, reach, *n))
                APPEND(mover->reachable[reach], *n);
    }
    return VIEW(Ids, mover->reachable[reach]);
}

Ids mover_members(Mover *mover, Id class)
{
    if (!mover->members) {
        mover->members = ids_table_new();
        for (Id w = 0; w < mover->fleet->workload_count; w++)
            APPEND(ids_for(mover->members, mover->fleet->workloads[w].class), w);
    }
    return ids_of(mover->members, class);
}

static int compare_candidates(gconstpointer a, gconstpointer b)
{
    return ORDER(((const Candidate *)a)->distance, ((const Candidate *)b)->distance);
}

Candidates candidates_sorted(Mover *mover, GArray *candidates)
{
    g_array_sort(candidates, compare_candidates);
    budget_spend(&mover->budget, 4 * (int64_t)candidates->len);
    return VIEW(Candidates, candidates);
}
