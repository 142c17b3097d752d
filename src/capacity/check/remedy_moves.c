/* Moves of running pods, to be made before the release is applied. */
#include "capacity/check/remedy_search.h"

#include "capacity/search/move_plan.h"
#include "fleet/lifecycle.h"
#include "text/text.h"

enum {
    ROUNDS_OF_MOVES = 4
};

/* Of a plan from the end of a play, the moves that can be made before the release is applied. */
static void keep_moves(const Setup *setup, const MovePlan *plan, GArray *moves)
{
    g_autoptr(State) state = state_copy(setup->state);
    Id wave = moves->len ? g_array_index(moves, Move, moves->len - 1).wave : 0;
    FOR_EACH (planned, VIEW(Moves, plan->moves)) {
        Move move = {planned->workload, planned->from, planned->to, wave + planned->wave};
        size_t mark = state_mark(state);
        if (move.workload < setup->fleet->loaded->workload_count &&
            checker_replay(state, (Moves){&move, 1}, &(fp_error){0}))
            APPEND(moves, move);
        else
            state_rollback(state, mark);
    }
}

static Play *play_last_failure(RemedySearch *search, const Setup *setup)
{
    Play *play = play_new(setup);
    play_run(play, search->options.seed, g_array_index(search->order, Id, 0), &search->budget);
    return play;
}

/* Whether it runs today on the node where the play left it, and may be moved. */
static bool can_move_first(const Play *play, const State *today, Id w)
{
    return w < play->setup->fleet->loaded->workload_count && rule_may_move(today, w) &&
           today->seats[w].node == play->state->seats[w].node;
}

/* To a node that has room for it both today and at the end of the play. */
static bool move_aside(State *end, State *today, Move move, GArray *moves)
{
    move.wave = moves->len ? g_array_index(moves, Move, moves->len - 1).wave + 1 : 1;
    for (move.to = 0; move.to < end->fleet->node_count; move.to++) {
        if (move.to == move.from || !rule_admits(end, move.workload, move.to))
            continue;
        size_t mark = state_mark(today);
        if (checker_replay(today, (Moves){&move, 1}, &(fp_error){0})) {
            state_place(end, move.workload, move.to, 0);
            APPEND(moves, move);
            return true;
        }
        state_rollback(today, mark);
    }
    return false;
}

static bool has_room_elsewhere(const State *state, Id w, Id node)
{
    for (Id n = 0; n < state->fleet->node_count; n++)
        if (n != node && rule_admits(state, w, n))
            return true;
    return false;
}

/* As preemption chooses victims: all that could leave do, and each comes back that is not in the
 * way. */
static bool clear_node_for(const Play *play, State *end, State *today, Id daemon, GArray *moves)
{
    Id node = play->setup->parts[daemon].node;
    g_autoptr(GArray) leavers = ARRAY_OF(Id);
    FOR_EACH_ON_NODE (w, play->state, node)
        if (can_move_first(play, today, w) && has_room_elsewhere(end, w, node))
            APPEND(leavers, w);
    budget_spend(play->budget, (int64_t)leavers->len * end->fleet->node_count);
    FOR_EACH (w, VIEW(Ids, leavers))
        state_remove(end, *w);
    if (!rule_admits(end, daemon, node))
        return false;
    state_place(end, daemon, node, 0);
    FOR_EACH (w, VIEW(Ids, leavers)) {
        if (rule_admits(end, *w, node))
            state_place(end, *w, node, 0);
        else if (!move_aside(end, today, (Move){*w, node}, moves))
            return false;
    }
    return true;
}

/* A daemon's pod has only its own node, so others must make way there. */
static bool add_moves_for_daemon(RemedySearch *search, const Setup *setup, GArray *moves)
{
    g_autoptr(State) today = state_copy(setup->state);
    g_autoptr(Play) play = play_last_failure(search, setup);
    g_autoptr(State) end = state_copy(play->state);
    FOR_EACH (w, ids_of(setup->members, search->rollout))
        if (play->phases[*w] == PHASE_PENDING && !setup->parts[*w].is_outdated &&
            !(budget_remains(&search->budget) && clear_node_for(play, end, today, *w, moves)))
            return false;
    return true;
}

/* Plans room for the pods that a play leaves waiting. */
static MovePlan *plan_for_stuck(RemedySearch *search, const Setup *setup)
{
    g_autoptr(Play) play = play_last_failure(search, setup);
    g_autoptr(GArray) stuck = ARRAY_OF(Id);
    for (Id r = 0; r < setup->rollout_count; r++)
        FOR_EACH (w, ids_of(setup->members, r))
            if (play->phases[*w] == PHASE_PENDING && !setup->parts[*w].is_outdated &&
                setup->parts[*w].node == NO_ID &&
                (r == search->rollout || search->trial->failed->len < search->trial->plays))
                APPEND(stuck, *w);
    SearchOptions options = search->options;
    options.effort /= 2 * ROUNDS_OF_MOVES;
    budget_spend(&search->budget, search_budget(setup->fleet, options).left);
    return stuck->len ? move_plan_search(play->state, VIEW(Ids, stuck), options, &(fp_error){0})
                      : NULL;
}

static bool moves_only_new_pods(const Setup *setup, const MovePlan *plan)
{
    FOR_EACH (move, VIEW(Moves, plan->moves))
        if (setup->phases[move->workload] > PHASE_PENDING)
            return false;
    return true;
}

static bool add_planned_moves(RemedySearch *search, const Setup *setup, GArray *moves)
{
    g_autoptr(MovePlan) plan = plan_for_stuck(search, setup);
    if (!plan || plan->stuck->len)
        return false;
    if (!moves->len && !remedy_has_member(search, true) && moves_only_new_pods(setup, plan))
        search->remedies->fits_if_packed[search->rollout] = true;
    keep_moves(setup, plan, moves);
    return true;
}

static void describe_moves(const Fleet *fleet, Moves moves, GString *text)
{
    const Workload *first = &fleet->workloads[moves.items->workload];
    g_string_append_printf(text, "first move %s from %s to %s",
                           first->name ? first->name : fleet->classes[first->class].name,
                           fleet->nodes[moves.items->from].name,
                           fleet->nodes[moves.items->to].name);
    if (moves.count > 1)
        g_string_append_printf(text, ", and move %s more %s",
                               format_count((int64_t)moves.count - 1).text,
                               plural((int64_t)moves.count - 1, "pod", "pods"));
}

bool try_moves(RemedySearch *search, GString *text)
{
    bool is_daemon = search->setup->rollouts[search->rollout].strategy == STRATEGY_EACH_NODE;
    g_autoptr(GArray) moves = ARRAY_OF(Move);
    for (int round = 0; round < ROUNDS_OF_MOVES && budget_remains(&search->budget); round++) {
        g_autoptr(Setup) setup = remedy_setup(search);
        guint before = moves->len;
        if (!setup || !(is_daemon ? add_moves_for_daemon : add_planned_moves)(search, setup, moves))
            return false;
        search->tried.moves = INTERN_LIST(Moves, search->remedies->interner, moves);
        if (moves->len == before)
            return false;
        if (remedy_works(search)) {
            describe_moves(search->setup->fleet, search->tried.moves, text);
            return true;
        }
    }
    return false;
}
