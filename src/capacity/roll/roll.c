#include "capacity/roll/roll.h"

enum {
    MOST_REHEARSALS = 100,
    WORK_FOR_ALL = 20000000, /* pods times the nodes that are scored for each */
    MOST_NODES_SCORED = 500,
};

static int64_t count_rehearsals(const Roll *roll, const State *today, double effort)
{
    double pods = 1;
    FOR_EACH (step, VIEW(Successions, roll->steps))
        pods += today->rosters[step->old].count;
    double affordable =
        effort * WORK_FOR_ALL / (pods * MIN(today->fleet->node_count, MOST_NODES_SCORED));
    return (int64_t)CLAMP(affordable, 1, MAX(MOST_REHEARSALS * effort, 1));
}

static bool is_worse(const RollOutcome *a, const RollOutcome *b)
{
    int order = ORDER(a->stickings->len > 0, b->stickings->len > 0);
    order = order
                ? order
                : ORDER(a->stickings->len + a->stranded->len, b->stickings->len + b->stranded->len);
    return order > 0;
}

static bool has_room_enough(const Roll *roll, const RollStage *stage, int64_t surge, uint64_t seed)
{
    for (int64_t i = 0; i < roll->rehearsals; i++) {
        g_auto(RollOutcome) outcome =
            roll_rehearse(stage, surge, random_stream(seed, (uint64_t)i), true);
        if (outcome.for_room)
            return false;
    }
    return true;
}

/* More surge is taken never to do harm. It doubles from what is known to be too little, and then
 * halves the range. */
static int64_t find_least_surge(const Roll *roll, const RollStage *stage, bool is_enough,
                                uint64_t seed)
{
    int64_t most = roll->steps->len, low = is_enough ? -1 : roll->surge,
            high = is_enough ? roll->surge : -1;
    if (!is_enough && (low >= most || !has_room_enough(roll, stage, high = most, seed)))
        return -1;
    while (high - low > 1) {
        int64_t surge = MIN(MAX(2 * low, low + 1), (low + high) / 2);
        surge = MAX(surge, low + 1);
        *(has_room_enough(roll, stage, surge, seed) ? &high : &low) = surge;
    }
    return high;
}

/* Its context is the Sticking of each workload. */
static Cause explain_sticking(const State *state, Id w, void *context, GString *out)
{
    const Fleet *fleet = state->fleet;
    const Sticking *sticking = g_hash_table_lookup(context, GINT_TO_POINTER(w + 1));
    const Workload *workload = &fleet->workloads[w];
    bool is_refused = workload->hold == HOLD_OWNERLESS || workload->hold == HOLD_LOCAL_FILES ||
                      workload->hold == HOLD_TWO_BUDGETS || !workload->budget;
    if (is_refused)
        return explain_hold(state, w, NULL, out);
    const DisruptionBudget *budget = &fleet->budgets.items[workload->budget - 1];
    g_string_append_printf(out, "its disruption budget %s allows %s", budget->name,
                           budget->allowed ? "no more evictions" : "no eviction");
    if (sticking->waiting != NO_ID)
        g_string_append_printf(out, ", while the pod that replaces %s waits for a node",
                               fleet->workloads[sticking->waiting].name);
    return (Cause){FP_CAUSE_DISRUPTION_BUDGET};
}

/* Rows show a pod on the node that it holds, which need not be today's. */
static void add_stickings(const Roll *roll, State *state)
{
    Stickings all = VIEW(Stickings, roll->worst.stickings);
    for (const Sticking *first = all.items, *one = first; first && first < all.items + all.count;
         first = one) {
        g_autoptr(GHashTable) by_workload = g_hash_table_new(NULL, NULL);
        g_autoptr(GArray) held = ARRAY_OF(Id);
        for (; one < all.items + all.count && one->node == first->node; one++) {
            g_hash_table_insert(by_workload, GINT_TO_POINTER(one->workload + 1), (gpointer)one);
            APPEND(held, one->workload);
        }
        rows_add_held_on(roll->rows, state, first->node, VIEW(Ids, held), explain_sticking,
                         by_workload);
    }
}

static Cause explain_stranded(const State *state, Id w, void *context, GString *out)
{
    Hold hold = state->fleet->workloads[w].firm_hold;
    if (!never_runs_again(hold))
        return explain_refusals(state, w, context, out);
    g_string_append(out, hold == HOLD_LOCAL_VOLUME ? "its volume was deleted with its old node"
                                                   : hold_describe(hold));
    return cause_of_hold(hold);
}

/* The state is the worst rehearsal's at its end. */
static void list_rows(Roll *roll, State *state, const State *today)
{
    roll->rows = rows_new(NULL);
    add_stickings(roll, state);
    rows_add_waiting(roll->rows, FP_WAITING_UNPLACED, state, VIEW(Ids, roll->worst.stranded),
                     explain_stranded, NULL);
    g_autoptr(GArray) old = ARRAY_OF(Id);
    FOR_EACH (step, VIEW(Successions, roll->steps)) {
        APPEND(old, step->old);
        FOR_EACH_ON_NODE (w, today, step->old)
            rows_rest_on(roll->rows, &today->fleet->classes[today->fleet->workloads[w].class]);
    }
    rows_add_forced(roll->rows, today, VIEW(Ids, old));
}

Roll *roll_new(const Fleet *base, RollQuestion question, SearchOptions options, fp_error *error)
{
    g_autoptr(Roll) roll = g_new(Roll, 1);
    *roll = (Roll){interner_new(), .steps = ARRAY_OF(Succession)};
    if (!(roll->fleet = fleet_with_successors(base, question.chosen, question.new_type,
                                              roll->interner, roll->steps, error)))
        return NULL;
    roll->surge = MIN(question.surge, roll->steps->len);
    g_autoptr(State) today = state_today(base);
    g_autoptr(State) state = state_extend(today, roll->fleet), worst_end = NULL;
    g_autoptr(KubeScheduler) scheduler = scheduler_new(state);
    RollStage stage = {state, scheduler, VIEW(Successions, roll->steps), question.pending,
                       options.watch};
    roll->rehearsals = count_rehearsals(roll, today, options.effort);
    watch_stage(options.watch, "rehearsing the upgrade",
                (double)roll->rehearsals * (roll->steps->len + 1));
    bool has_room = true;
    g_assert(roll->rehearsals > 0);
    for (int64_t i = 0; i < roll->rehearsals; i++) {
        g_auto(RollOutcome) outcome =
            roll_rehearse(&stage, roll->surge, random_stream(options.seed, (uint64_t)i), false);
        roll->failures += outcome.stickings->len || outcome.stranded->len;
        has_room &= !outcome.for_room;
        if (i && !is_worse(&outcome, &roll->worst))
            continue;
        RollOutcome better = roll->worst;
        roll->worst = outcome;
        outcome = better;
        state_free(worst_end);
        worst_end = state_copy(state);
    }
    watch_stage(options.watch, "looking for the smallest surge", 0);
    has_room &=
        !roll->worst.stickings->len || has_room_enough(roll, &stage, roll->surge, options.seed);
    roll->least_surge = find_least_surge(roll, &stage, has_room, options.seed);
    if (!watch_check(options.watch, error))
        return NULL;
    list_rows(roll, worst_end, today);
    return g_steal_pointer(&roll);
}

void roll_free(Roll *roll)
{
    if (!roll)
        return;
    rows_free(roll->rows);
    roll_outcome_clear(&roll->worst);
    fp_fleet_free(roll->fleet);
    g_array_unref(roll->steps);
    interner_free(roll->interner);
    g_free(roll);
}
