/* The copies that fit once workloads of lower priority are evicted. As long as copies come, the
 * scheduler evicts until a node would refuse one with all those workloads gone. So one state is
 * thinned out, from the lowest priority up, and each class is counted on it when its turn comes. */
#include "capacity/fit/fit.h"

#include "base/tasks.h"
#include "capacity/bound/count.h"
#include "fleet/gang.h"
#include "fleet/preemption.h"

typedef struct {
    const State *start;
    State *state;
    GHashTable *running; /* workloads, by class */
    GArray *classes;     /* that run, the lowest priority first */
    guint evicted;       /* so many of those are gone from the state */
    bool *is_withheld;   /* by resource: victims hold some of it, where a copy could evict them */
    GPtrArray *turn;     /* of ClassFit: those of one priority that threads count together */
} Thinning;

static int compare_priorities(gconstpointer a, gconstpointer b, gpointer context)
{
    const Class *classes = context;
    return ORDER(classes[*(const Id *)a].priority, classes[*(const Id *)b].priority);
}

static int compare_fits(gconstpointer a, gconstpointer b, gpointer classes)
{
    return compare_priorities(&(*(ClassFit *const *)a)->class, &(*(ClassFit *const *)b)->class,
                              classes);
}

static void list_running(Thinning *thinning)
{
    const Fleet *fleet = thinning->start->fleet;
    for (Id w = 0; w < fleet->workload_count; w++) {
        Id c = fleet->workloads[w].class;
        if (thinning->start->seats[w].node == NO_ID || !class_can_be_evicted(&fleet->classes[c]))
            continue;
        if (APPEND(ids_for(thinning->running, c), w)->len == 1)
            APPEND(thinning->classes, c);
    }
    g_array_sort_with_data(thinning->classes, compare_priorities, fleet->classes);
}

static void evict_below(Thinning *thinning, const Class *class)
{
    for (; thinning->evicted < thinning->classes->len; thinning->evicted++) {
        Id victim = g_array_index(thinning->classes, Id, thinning->evicted);
        if (!class_may_evict(class, &thinning->state->fleet->classes[victim]))
            return;
        FOR_EACH (w, ids_of(thinning->running, victim))
            state_remove(thinning->state, *w);
    }
}

/* Takes back what the victims have freed of resources that outlast them. */
static void keep_claims(const Thinning *thinning)
{
    const Fleet *fleet = thinning->start->fleet;
    size_t stride = (size_t)fleet->resource_count, cells = stride * (size_t)fleet->node_count;
    for (size_t r = 0; r < stride; r++) {
        for (size_t at = r; fleet->resources[r].outlasts_eviction && at < cells; at += stride) {
            int64_t today = thinning->start->free[at];
            thinning->is_withheld[r] |= today > 0 && thinning->state->free[at] > today;
            thinning->state->free[at] = today;
        }
    }
}

/* No pod is evicted for its claim. But one that is evicted for its CPU gives up the claim too. */
static bool may_inherit_claims(const Thinning *thinning, const ClassFit *fit)
{
    FOR_EACH (amount, fleet_request(thinning->start->fleet, fit->class)->amounts)
        if (thinning->is_withheld[amount->resource])
            return class_fit_preempts(fit);
    return false;
}

static void count_on(const Thinning *thinning, ClassFit *fit)
{
    const State *state = thinning->state;
    const Fleet *fleet = state->fleet;
    g_autofree Room *rooms = g_new(Room, fleet->node_count);
    Count count = count_copies(state, fit->class, rooms);
    if (fleet->classes[fit->class].spec->gang.size)
        count.copies = gang_count_in(fleet, fit->class, rooms);
    fit->figures.fits_by_preempting = MAX(count.copies, fit->figures.fits_now);
    fit->preempting_depends_on_order |= count.depends_on_order || may_inherit_claims(thinning, fit);
}

/* The victims that bear on a class beyond their own node's room, by node. */
static GHashTable *find_tied_victims(const Thinning *thinning, ClassFit *fit)
{
    const Fleet *fleet = thinning->start->fleet;
    const Class *class = &fleet->classes[fit->class];
    GHashTable *by_node = ids_table_new();
    FOR_EACH (constraint, class->constraints) {
        bool is_limit = constraint->kind != STOP_SPREAD && !constraint_gathers(constraint);
        if (is_limit && fleet_scope_of(fleet, constraint->counter)->per_node)
            continue;
        FOR_EACH (other, fleet->counters[constraint->counter].classes) {
            if (!class_may_evict(class, &fleet->classes[*other]))
                continue;
            FOR_EACH (w, ids_of(thinning->running, *other)) {
                APPEND(ids_for(by_node, thinning->start->seats[*w].node), *w);
                fit->preempting_depends_on_order |= !is_limit;
            }
        }
    }
    return by_node;
}

static void put_back(const Thinning *thinning, Id workload)
{
    const Seat *seat = &thinning->start->seats[workload];
    if (thinning->state->seats[workload].node == NO_ID)
        state_place(thinning->state, workload, seat->node, seat->devices);
}

/* Victims go only for a copy on their own node. Returns whether that settles the node: they have
 * gone, or the class needs them, and then nothing on the node can be evicted. */
static bool try_evicting(const Thinning *thinning, Id class, Id node, Ids victims)
{
    State *state = thinning->state;
    size_t mark = state_mark(state);
    FOR_EACH (w, victims)
        if (state->seats[*w].node != NO_ID)
            state_remove(state, *w);
    Room room = rule_room(state, class, node, CONSTRAINTS_ALL);
    if (room.copies)
        return true;
    state_rollback(state, mark);
    if (room.stop.kind != STOP_AFFINITY)
        return false;
    FOR_EACH_ON_NODE (w, thinning->start, node)
        put_back(thinning, w);
    return true;
}

static void count_with_tied_victims(const Thinning *thinning, ClassFit *fit, GHashTable *tied)
{
    Id nodes = thinning->state->fleet->node_count;
    size_t mark = state_mark(thinning->state);
    for (Id n = 0; n < nodes; n++)
        FOR_EACH (w, ids_of(tied, n))
            put_back(thinning, *w);
    for (bool changed = true; changed;) {
        changed = false;
        keep_claims(thinning);
        for (Id n = 0; n < nodes; n++) {
            if (ids_of(tied, n).count && try_evicting(thinning, fit->class, n, ids_of(tied, n))) {
                g_array_set_size(ids_for(tied, n), 0);
                changed = true;
            }
        }
    }
    count_on(thinning, fit);
    state_rollback(thinning->state, mark);
}

static bool count_task(void *context, int64_t task, G_GNUC_UNUSED int worker,
                       G_GNUC_UNUSED fp_error *error)
{
    const Thinning *thinning = context;
    count_on(thinning, thinning->turn->pdata[task]);
    return true;
}

static bool count_in_turn(Thinning *thinning, GPtrArray *fits, Tasks tasks, fp_error *error)
{
    Class *classes = thinning->start->fleet->classes;
    g_ptr_array_sort_with_data(fits, compare_fits, classes);
    for (guint i = 0; i < fits->len; i++) {
        ClassFit *fit = fits->pdata[i];
        evict_below(thinning, &classes[fit->class]);
        g_autoptr(GHashTable) tied = find_tied_victims(thinning, fit);
        if (g_hash_table_size(tied))
            count_with_tied_victims(thinning, fit, tied);
        else
            g_ptr_array_add(thinning->turn, fit);
        if (i + 1 < fits->len && !compare_fits(&fits->pdata[i], &fits->pdata[i + 1], classes))
            continue;
        keep_claims(thinning);
        tasks.count = thinning->turn->len;
        if (!tasks_run(tasks, error))
            return false;
        g_ptr_array_set_size(thinning->turn, 0);
    }
    return true;
}

static int32_t lowest_priority(const Fleet *fleet)
{
    int32_t lowest = INT32_MAX;
    for (Id c = 0; c < fleet->class_count; c++)
        if (fleet->classes[c].running && class_can_be_evicted(&fleet->classes[c]))
            lowest = MIN(lowest, fleet->classes[c].priority);
    return lowest;
}

bool fit_count_preempting(const State *start, int64_t threads, GArray *classes, Watch *watch,
                          fp_error *error)
{
    Class lowest = {.priority = lowest_priority(start->fleet)};
    g_autoptr(GPtrArray) fits = g_ptr_array_new();
    for (guint i = 0; i < classes->len; i++) {
        ClassFit *fit = &g_array_index(classes, ClassFit, i);
        fit->figures.fits_by_preempting = fit->figures.fits_now;
        if (class_may_evict(&start->fleet->classes[fit->class], &lowest))
            g_ptr_array_add(fits, fit);
    }
    if (!fits->len)
        return true;

    g_autoptr(State) state = state_copy(start);
    g_autoptr(GHashTable) running = ids_table_new();
    g_autoptr(GArray) victims = ARRAY_OF(Id);
    g_autoptr(GPtrArray) turn = g_ptr_array_new();
    g_autofree bool *is_withheld = NEW_ARRAY(bool, start->fleet->resource_count);
    Thinning thinning = {start, state, running, victims, 0, is_withheld, turn};
    list_running(&thinning);
    return count_in_turn(&thinning, fits, (Tasks){0, threads, count_task, &thinning, watch}, error);
}
