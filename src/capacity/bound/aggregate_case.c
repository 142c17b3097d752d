#include "capacity/bound/aggregate_case.h"

#include "fleet/rule.h"
#include "solve/lp.h"

#include <string.h>

enum {
    SHARE_ROUNDINGS = 4
};

/* Fekete and Schepers's k-th dual feasible function: shares that fit on one device still add up to
 * at most 1 after it. The second, for one, makes 0.4 a half. */
static double rounded_share(int32_t share, int k)
{
    int32_t steps = share * (k + 1);
    return steps % MILLI ? floor((double)steps / MILLI) / k : (double)share / MILLI;
}

static double need_of(const Fleet *fleet, const Request *request, Id dimension)
{
    if (dimension < fleet->resource_count)
        return (double)amounts_find(request->amounts, dimension);
    return request->gpus * rounded_share(request->gpu_share, 1 + dimension - fleet->resource_count);
}

static double rounded_room(const State *state, Id node, Id dimension)
{
    double room = 0;
    for (size_t d = state->first_device[node]; d < state->first_device[node + 1]; d++)
        room += 1 - rounded_share(MILLI - state->device_free[d],
                                  1 + dimension - state->fleet->resource_count);
    return room;
}

/* The roundings hold only while no device is overfull. */
static Id count_dimensions(const State *state)
{
    bool rounds = state->device_free;
    for (size_t d = 0; rounds && d < state->first_device[state->fleet->node_count]; d++)
        rounds = state->device_free[d] >= 0;
    return state->fleet->resource_count + (rounds ? SHARE_ROUNDINGS : 0);
}

typedef struct {
    AggregateCase *one;
    const State *state;
    const Id *supply_of;   /* by node, or NO_ID */
    const Id *seat_before; /* by loose workload */
} CaseMeasure;

/* A group has the sum over its nodes, and a node type the most of any sample. */
static void accumulate(const AggregateCase *one, Id supply, double *total, double amount)
{
    *total = supply < one->node_types ? MAX(*total, amount) : *total + amount;
}

/* What overfills a node may stay there, so a node has room for all that it holds. */
static void measure_room(const CaseMeasure *measure, const int64_t *free_before)
{
    const State *state = measure->state;
    const Fleet *fleet = state->fleet;
    AggregateCase *one = measure->one;
    for (Id n = 0; n < fleet->node_count; n++) {
        Id s = measure->supply_of[n];
        for (Id r = 0; s != NO_ID && r < one->dimensions; r++) {
            double room =
                r >= fleet->resource_count
                    ? rounded_room(state, n, r)
                    : (double)(state_free_on(state, n)[r] -
                               MIN(free_before[(int64_t)n * fleet->resource_count + r], 0));
            accumulate(one, s, &one->room[s * one->dimensions + r], room);
        }
    }
}

static CaseKind kind_like(const CaseMeasure *measure, Id class, double count)
{
    const Fleet *fleet = measure->state->fleet;
    CaseKind kind = {count, NEW_ARRAY(double, measure->one->dimensions),
                     NEW_ARRAY(double, measure->one->supplies), ARRAY_OF(Id)};
    for (Id r = 0; r < measure->one->dimensions; r++)
        kind.needs[r] = need_of(fleet, fleet_request(fleet, class), r);
    return kind;
}

static void add_kind(const CaseMeasure *measure, Ids workloads)
{
    const Fleet *fleet = measure->state->fleet;
    const Workload *example = &fleet->workloads[first_of(workloads)];
    CaseKind kind = kind_like(measure, example->class, (double)workloads.count);
    g_autofree Id *seated = NEW_ARRAY(Id, fleet->node_count);
    FOR_EACH (w, workloads) {
        APPEND(kind.classes, fleet->workloads[*w].class);
        if (measure->seat_before[*w] != NO_ID)
            seated[measure->seat_before[*w]]++;
    }
    array_make_set(kind.classes, compare_ids);
    for (Id n = 0; n < fleet->node_count; n++) {
        Id s = measure->supply_of[n];
        if (s == NO_ID)
            continue;
        int64_t room = rule_room_like(measure->state, example, n, CONSTRAINTS_LIMITS).copies;
        accumulate(measure->one, s, &kind.caps[s], MIN((double)MAX(room, seated[n]), kind.count));
    }
    APPEND(measure->one->kinds, kind);
}

/* Of the rules between workloads, only those that cap a node are in the relaxation. */
static void add_kinds(const CaseMeasure *measure, Ids loose)
{
    const Fleet *fleet = measure->state->fleet;
    g_autoptr(Interner) keys = interner_new();
    g_autoptr(GHashTable) members = ids_table_new();
    FOR_EACH (w, loose) {
        const Workload *workload = &fleet->workloads[*w];
        const Class *class = &fleet->classes[workload->class];
        bool is_capped = class->spec->gang.size;
        FOR_EACH (constraint, class->constraints)
            is_capped |= constraint->family == CONSTRAINTS_LIMITS;
        Id kind = (is_capped ? fleet_kind_of : fleet_shape_of)(fleet, workload->class,
                                                               workload->reach, keys);
        APPEND(ids_for(members, kind), *w);
    }
    for (Id kind = 0; kind < interned_count(keys); kind++)
        add_kind(measure, ids_of(members, kind));
}

static void add_wanted(const CaseMeasure *measure, const WantedClass *wanted)
{
    CaseKind kind = kind_like(measure, wanted->class, 0);
    for (Id n = 0; n < measure->state->fleet->node_count; n++)
        if (measure->supply_of[n] != NO_ID)
            kind.caps[measure->supply_of[n]] += (double)wanted->caps[n];
    APPEND(measure->one->kinds, kind);
}

/* It keeps the program's coefficients near 1. */
static void scale_dimension(AggregateCase *one, Id r)
{
    double largest = 0;
    FOR_EACH (kind, VIEW(CaseKinds, one->kinds))
        largest = MAX(largest, kind->needs[r]);
    FOR_EACH (kind, VIEW(CaseKinds, one->kinds))
        kind->needs[r] = largest > 0 ? kind->needs[r] / largest : 0;
    for (Id s = 0; s < one->supplies; s++) {
        double *room = &one->room[s * one->dimensions + r];
        *room = largest > 0 && *room < (double)MOST_AMOUNT / 2 ? *room / largest : INFINITY;
    }
}

AggregateCase aggregate_case_of(State *state, Ids loose, const Id *type_of, Id node_types,
                                WantedClasses wanted)
{
    const Fleet *fleet = state->fleet;
    AggregateCase one = {node_types, node_types + fleet->group_count, count_dimensions(state),
                         .kinds = ARRAY_OF(CaseKind)};
    one.room = NEW_ARRAY(double, (size_t)one.supplies *(size_t)one.dimensions);
    g_autofree Id *supply_of = NEW_ARRAY(Id, fleet->node_count),
                  *seat_before = NEW_ARRAY(Id, fleet->workload_count);
    for (Id n = 0; n < fleet->node_count; n++)
        supply_of[n] = state->status[n] != NODE_OPEN ? NO_ID
                       : type_of[n] != NO_ID         ? type_of[n]
                                                     : node_types + fleet->group_of[n];
    g_autofree int64_t *free_before = g_memdup2(
        state->free, sizeof(int64_t) * (size_t)fleet->node_count * (size_t)fleet->resource_count);
    FOR_EACH (w, loose)
        if ((seat_before[*w] = state->seats[*w].node) != NO_ID)
            state_remove(state, *w);

    CaseMeasure measure = {&one, state, supply_of, seat_before};
    measure_room(&measure, free_before);
    add_kinds(&measure, loose);
    FOR_EACH (class, wanted)
        add_wanted(&measure, class);
    for (Id r = 0; r < one.dimensions; r++)
        scale_dimension(&one, r);
    return one;
}

void aggregate_case_clear(AggregateCase *one)
{
    FOR_EACH (kind, VIEW(CaseKinds, one->kinds)) {
        g_free(kind->needs);
        g_free(kind->caps);
        g_array_unref(kind->classes);
    }
    g_array_unref(one->kinds);
    g_free(one->room);
}

bool aggregate_case_alike(const AggregateCase *one, Id supply, Id other)
{
    FOR_EACH (kind, VIEW(CaseKinds, one->kinds))
        if (kind->caps[supply] != kind->caps[other])
            return false;
    for (Id r = 0; r < one->dimensions; r++)
        if (aggregate_case_room(one, supply)[r] != aggregate_case_room(one, other)[r])
            return false;
    return true;
}

double aggregate_case_worth(const AggregateCase *one, Id supply, const double *values, Watch *watch)
{
    g_autoptr(Lp) lp = lp_new(watch);
    for (Id r = 0; r < one->dimensions; r++)
        lp_add_row(lp, -INFINITY, MAX(aggregate_case_room(one, supply)[r], 0));
    CaseKinds kinds = VIEW(CaseKinds, one->kinds);
    FOR_EACH (kind, kinds) {
        if (kind->caps[supply] == 0 || values[kind - kinds.items] <= 0)
            continue;
        Id column = lp_add_column(lp, -values[kind - kinds.items], kind->caps[supply], false);
        for (Id r = 0; r < one->dimensions; r++)
            if (kind->needs[r] > 0)
                lp_put(lp, r, column, kind->needs[r]);
    }
    return !lp_columns(lp) ? 0 : lp_solve(lp) ? -lp_cost(lp) : INFINITY;
}
