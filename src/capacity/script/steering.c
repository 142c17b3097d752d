#include "capacity/script/steering.h"

#include "capacity/scheduler/scheduler.h"
#include "capacity/search/place.h"
#include "fleet/draft/derive.h"

enum {
    MOST_REHEARSALS = 400,
    FEWEST_REHEARSALS = 3,
    WORK_FOR_ALL = 40000000, /* pods times the nodes that are scored for each */
    MOST_NODES_SCORED = 500,
    FREE_WAVES = 6, /* at least, so that the hard pods choose first */
    SMALLEST_WAVE = 3,
};

/* Of the pods that must leave, the hardest first. The first try steers nothing, and leaves out the
 * moves that only make way. */
static const double SHARES_STEERED[] = {-1, 0, 0.06, 0.125, 0.25, 0.375, 0.5, 0.75, 1};

typedef struct {
    const MovePlan *plan;
    State *start;    /* over the fleet as the scheduler sees it */
    bool *is_closed; /* by node: emptied, or held */
    GArray *leavers; /* workloads that start on such a node and move once, the hardest first */
    GArray *others;  /* the rest of those that start there */
    uint64_t seed;
} Steerer;

static bool tempts_pending(const State *state, Id node)
{
    const Fleet *loaded = state->fleet->loaded;
    for (Id c = 0; c < loaded->class_count; c++)
        if (loaded->classes[c].pending > loaded->classes[c].unadmitted &&
            rule_has_room(state, c, node))
            return true;
    return false;
}

/* Room appears on new nodes and where pods leave. At the worst, all leave before any arrives. */
static bool *find_coveted(const State *start, Moves moves)
{
    const Fleet *fleet = start->fleet;
    g_autoptr(State) state = state_copy(start);
    bool *is_coveted = NEW_ARRAY(bool, fleet->node_count);
    FOR_EACH (move, moves) {
        is_coveted[move->from] = true;
        is_coveted[move->to] |= move->to >= fleet->loaded->node_count;
        if (state->seats[move->workload].node != NO_ID)
            state_remove(state, move->workload);
    }
    for (Id n = 0; n < fleet->node_count; n++)
        is_coveted[n] = is_coveted[n] && state->status[n] == NODE_OPEN && tempts_pending(state, n);
    return is_coveted;
}

/* Draining nodes that stay, such as spares, are held too. */
static SteeringPlan steering_begin(const MovePlan *plan, const State *start, Ids emptied)
{
    const Fleet *fleet = plan->end->fleet;
    SteeringPlan steering = {ARRAY_OF(Move), ids_table_new(),
                             ARRAY_OF(Move), ARRAY_OF(Id),
                             ARRAY_OF(Id),   find_coveted(start, VIEW(Moves, plan->moves))};
    g_autofree bool *is_left = NEW_ARRAY(bool, fleet->node_count),
                    *is_taken = NEW_ARRAY(bool, fleet->node_count),
                    *is_emptied = NEW_ARRAY(bool, fleet->node_count);
    FOR_EACH (move, VIEW(Moves, plan->moves))
        is_left[move->from] = true;
    FOR_EACH (placement, VIEW(Moves, plan->placements))
        is_taken[placement->to] = true;
    FOR_EACH (n, emptied)
        is_emptied[*n] = true;
    for (Id n = 0; n < fleet->node_count; n++) {
        if (is_left[n] && is_taken[n])
            APPEND(steering.gaining, n);
        if ((is_left[n] && is_taken[n]) || steering.is_coveted[n] ||
            (plan->end->status[n] == NODE_DRAINING && !is_emptied[n]))
            APPEND(steering.held, n);
    }
    return steering;
}

/* The scheduler knows nothing of the architectures and capacity types that a plan keeps to. */
static Fleet *as_scheduler_sees(const Fleet *fleet, fp_error *error)
{
    g_autofree Class *classes =
        g_memdup2(fleet->classes, sizeof(Class) * (size_t)fleet->class_count);
    for (Id c = 0; c < fleet->class_count; c++) {
        classes[c].arches = (Texts){0};
        classes[c].avoids_spot = false;
    }
    return fleet_derive(fleet, (Classes){classes, (size_t)fleet->class_count}, (Nodes){0},
                        (Workloads){0}, error);
}

static bool has_strayed(const Steerer *steerer, const State *state, Moves moves)
{
    const Fleet *fleet = steerer->plan->end->fleet;
    FOR_EACH (move, moves)
        if (fleet_verdict(fleet, fleet->workloads[move->workload].reach,
                          state->seats[move->workload].node))
            return true;
    return false;
}

static void list_leavers(Steerer *steerer)
{
    const State *start = steerer->start;
    g_autofree Id *moves_of = NEW_ARRAY(Id, start->fleet->workload_count);
    FOR_EACH (move, VIEW(Moves, steerer->plan->moves))
        moves_of[move->workload]++;
    for (Id w = 0; w < start->fleet->workload_count; w++)
        if (moves_of[w] && steerer->is_closed[start->seats[w].node])
            APPEND(moves_of[w] == 1 ? steerer->leavers : steerer->others, w);
    g_autoptr(Mover) mover = mover_new(start, NULL);
    place_sort(mover, steerer->leavers);
}

static int compare_waves(gconstpointer a, gconstpointer b)
{
    return ORDER(((const Move *)a)->wave, ((const Move *)b)->wave);
}

/* The first wave from `wave` on in which a limit has room. */
static Id wave_with_room(GArray *spent, Id wave, int64_t limit)
{
    while ((guint)wave < spent->len && g_array_index(spent, Id, wave) >= limit)
        wave++;
    return wave;
}

static void spend_in(GArray *spent, Id wave)
{
    g_array_index(g_array_set_size(spent, MAX(spent->len, (guint)wave + 1)), Id, wave)++;
}

/* A wave keeps to the budgets, and takes at most half of a class's copies. */
static void put_in_waves(const State *start, Ids pods, GArray *moves)
{
    const Fleet *fleet = start->fleet;
    g_autoptr(GHashTable) by_budget = ids_table_new(), by_class = ids_table_new();
    size_t size = MAX(pods.count / FREE_WAVES, SMALLEST_WAVE);
    FOR_EACH (w, pods) {
        const Workload *workload = &fleet->workloads[*w];
        GArray *of_budget = ids_for(by_budget, workload->budget),
               *of_class = ids_for(by_class, workload->class);
        int64_t allowed =
            workload->budget ? fleet->budgets.items[workload->budget - 1].allowed : INT32_MAX;
        Id wave = 1 + (Id)((size_t)(w - pods.items) / size);
        for (Id before = 0; wave != before;) {
            before =
                wave_with_room(of_class, wave, MAX(fleet->classes[workload->class].running / 2, 1));
            wave = wave_with_room(of_budget, before, allowed);
        }
        spend_in(of_budget, wave);
        spend_in(of_class, wave);
        APPEND(moves, (Move){*w, start->seats[*w].node, NO_ID, wave});
    }
    g_array_sort(moves, compare_waves);
}

static void divide(const Steerer *steerer, double share, SteeringPlan *steering)
{
    Ids leavers = VIEW(Ids, steerer->leavers);
    size_t steered =
        share > 0 ? MAX((size_t)(share * (double)leavers.count), MIN(leavers.count, 1)) : 0;
    g_autoptr(GArray) free = share < 0 ? g_array_copy(steerer->others) : ARRAY_OF(Id);
    g_autofree bool *is_free = NEW_ARRAY(bool, steerer->start->fleet->workload_count);
    for (size_t i = steered; i < leavers.count; i++) {
        APPEND(free, leavers.items[i]);
        is_free[leavers.items[i]] = true;
    }
    put_in_waves(steerer->start, VIEW(Ids, free), g_array_set_size(steering->free, 0));
    g_array_set_size(steering->steered, 0);
    FOR_EACH (move, share < 0 ? (Moves){0} : VIEW(Moves, steerer->plan->moves))
        if (!is_free[move->workload])
            APPEND(steering->steered, *move);
}

/* Returns whether they all found a node. One that another's landing lets in gets a second try. */
static bool land(KubeScheduler *scheduler, GArray *pods)
{
    Budget free = {INT64_MAX};
    for (guint before = 0; pods->len && pods->len != before;) {
        before = pods->len;
        guint kept = 0;
        FOR_EACH (w, VIEW(Ids, pods)) {
            Id node = scheduler_choose(scheduler, *w, &free);
            if (node == NO_ID)
                g_array_index(pods, Id, kept++) = *w;
            else
                scheduler_bind(scheduler, *w, node);
        }
        g_array_set_size(pods, kept);
    }
    return !pods->len;
}

/* A wave's pods may be evicted faster than they are scheduled, or more slowly. */
static bool land_free(KubeScheduler *scheduler, Moves moves, Random *random)
{
    bool is_slow = random_below(random, 2);
    g_autoptr(GArray) pods = ARRAY_OF(Id);
    for (size_t i = 0; i < moves.count; i++) {
        scheduler_unbind(scheduler, moves.items[i].workload);
        APPEND(pods, moves.items[i].workload);
        bool ends_wave = i + 1 == moves.count || moves.items[i + 1].wave != moves.items[i].wave;
        if (!is_slow && !ends_wave)
            continue;
        random_shuffle(random, (Id *)pods->data, (Id)pods->len);
        if (!land(scheduler, pods) && ends_wave)
            return false;
    }
    return true;
}

/* What a rehearsal comes to. */
typedef enum {
    LANDING_FAILS,
    LANDING_STRANDS_DEMAND, /* there is room for the new work, but the scheduler wastes it */
    LANDING_WORKS,
} Landing;

static Landing land_demand(const Steerer *steerer, State *state, KubeScheduler *scheduler,
                           Random *random)
{
    Moves placements = VIEW(Moves, steerer->plan->placements);
    size_t mark = state_mark(state);
    g_autoptr(GArray) demand = ARRAY_OF(Id), waiting = ARRAY_OF(Id);
    FOR_EACH (placement, placements) {
        APPEND(demand, placement->workload);
        if (rule_admits(state, placement->workload, placement->to))
            state_place(state, placement->workload, placement->to, 0);
        else
            APPEND(waiting, placement->workload);
    }
    state_rollback(state, mark);
    random_shuffle(random, (Id *)demand->data, (Id)demand->len);
    return land(scheduler, demand) ? LANDING_WORKS
           : waiting->len          ? LANDING_FAILS
                                   : LANDING_STRANDS_DEMAND;
}

/* The worst of its rehearsals. */
static Landing rehearse(const Steerer *steerer, SteeringPlan *steering)
{
    g_autoptr(State) state = state_copy(steerer->start);
    if (!checker_replay(state, VIEW(Moves, steering->steered), &(fp_error){0}))
        return LANDING_FAILS;
    g_autoptr(KubeScheduler) scheduler = scheduler_new(state);
    int64_t work = (int64_t)(steering->free->len + steerer->plan->placements->len + 1) *
                   MIN(state->fleet->node_count, MOST_NODES_SCORED);
    steering->rehearsals = CLAMP(WORK_FOR_ALL / work, FEWEST_REHEARSALS, MOST_REHEARSALS);
    Landing worst = LANDING_WORKS;
    for (int64_t i = 0; i < steering->rehearsals && worst != LANDING_FAILS; i++) {
        Random random = random_stream(steerer->seed, (uint64_t)i);
        scheduler_restart(scheduler, (Random){random_next(&random)});
        FOR_EACH (n, VIEW(Ids, steering->held))
            scheduler_set_status(scheduler, *n, NODE_DRAINING);
        if (!land_free(scheduler, VIEW(Moves, steering->free), &random) ||
            has_strayed(steerer, state, VIEW(Moves, steering->free)))
            return LANDING_FAILS;
        FOR_EACH (n, VIEW(Ids, steering->held))
            scheduler_set_status(scheduler, *n, steerer->start->status[*n]);
        Landing landing = land_demand(steerer, state, scheduler, &random);
        worst = MIN(worst, landing);
    }
    return worst;
}

/* While the old pod ends, it may keep its successor from the wanted node and from no other. The
 * same goes for a placeholder that must first be preempted. */
static bool may_be_delayed(const Fleet *fleet, Id w)
{
    const Class *class = &fleet->classes[fleet->workloads[w].class];
    FOR_EACH (constraint, class->constraints)
        if (constraint->family == CONSTRAINTS_SHARED_LIMITS)
            return true;
    return fleet->has_placeholders && class->preempts;
}

static void find_rivals(const Steerer *steerer, SteeringPlan *steering)
{
    g_autoptr(State) state = state_copy(steerer->start);
    g_autoptr(KubeScheduler) scheduler = scheduler_new(state);
    g_autofree bool *is_held = NEW_ARRAY(bool, state->fleet->node_count);
    FOR_EACH (n, VIEW(Ids, steering->held))
        is_held[*n] = true;
    for (guint i = 0; i < steering->steered->len; i++) {
        Move move = g_array_index(steering->steered, Move, i);
        scheduler_unbind(scheduler, move.workload);
        scheduler_rivals(scheduler, move.workload, move.to, is_held,
                         steering->is_coveted[move.to] ||
                             may_be_delayed(state->fleet, move.workload),
                         ids_for(steering->rivals, (Id)i));
        scheduler_bind(scheduler, move.workload, move.to);
    }
}

/* With every move steered and nobody waiting, nothing needs to stay closed between moves. */
static void release_needless_holds(const MovePlan *plan, SteeringPlan *steering)
{
    guint kept = 0;
    FOR_EACH (n, VIEW(Ids, steering->held))
        if (plan->end->status[*n] == NODE_DRAINING || steering->is_coveted[*n])
            g_array_index(steering->held, Id, kept++) = *n;
    g_array_set_size(steering->held, kept);
}

bool steering_find(const MovePlan *plan, Ids emptied, bool has_pending, uint64_t seed,
                   SteeringPlan *steering, fp_error *error)
{
    *steering = (SteeringPlan){0};
    g_autoptr(Fleet) seen = as_scheduler_sees(plan->end->fleet, error);
    if (!seen)
        return false;
    g_autoptr(State) planned = move_plan_start(plan), start = state_extend(planned, seen);
    *steering = steering_begin(plan, start, emptied);
    g_autofree bool *is_closed = NEW_ARRAY(bool, start->fleet->node_count);
    g_autoptr(GArray) leavers = ARRAY_OF(Id), others = ARRAY_OF(Id);
    FOR_EACH (n, emptied)
        is_closed[*n] = true;
    FOR_EACH (n, VIEW(Ids, steering->held))
        is_closed[*n] = true;
    Steerer steerer = {plan, start, is_closed, leavers, others, seed};
    list_leavers(&steerer);

    /* Room that nobody waits for need only be there. */
    Landing best = LANDING_FAILS, enough = has_pending ? LANDING_WORKS : LANDING_STRANDS_DEMAND;
    double chosen = 1;
    for (size_t i = 0; i < G_N_ELEMENTS(SHARES_STEERED) && best < enough; i++) {
        divide(&steerer, SHARES_STEERED[i], steering);
        Landing landing =
            steering->steered->len > MOST_STEERED ? LANDING_FAILS : rehearse(&steerer, steering);
        chosen = landing > best ? SHARES_STEERED[i] : chosen;
        best = MAX(best, landing);
    }
    divide(&steerer, chosen, steering);
    if (steering->steered->len > MOST_STEERED)
        return fail(error,
                    "this plan needs more than %d pods steered one by one, which is too many for a "
                    "script; split the plan with {max-moves}, or keep more room with {growth}",
                    MOST_STEERED);
    steering->may_strand_demand = best != LANDING_WORKS;
    if (!steering->free->len && !has_pending)
        release_needless_holds(plan, steering);
    find_rivals(&steerer, steering);
    return true;
}

void steering_clear(SteeringPlan *steering)
{
    g_clear_pointer(&steering->steered, g_array_unref);
    g_clear_pointer(&steering->rivals, g_hash_table_unref);
    g_clear_pointer(&steering->free, g_array_unref);
    g_clear_pointer(&steering->gaining, g_array_unref);
    g_clear_pointer(&steering->held, g_array_unref);
    g_clear_pointer(&steering->is_coveted, g_free);
}
