/* A linear program: copies of each kind of workload go to supplies, each of which is a group of
 * nodes that are there, or a ware whose room grows with the number bought. */
#include "capacity/pooled.h"

#include "capacity/kinds.h"
#include "solve/lp.h"

enum {
    MOST_COLUMNS_FOR_BRANCHING = 2000,
    BRANCHING_NODES = 200,
    SHARE_ROUNDINGS = 4,
};

struct Pooled {
    Lp *lp; /* whose first columns are the wares, in bundles */
    Wares wares;
    double highest_price;
};

/* Room is the sum over a group, or the most on any sample of a ware. */
typedef struct {
    Id count;
    Id dimensions; /* the resources, and then any roundings of GPU shares */
    Id *of_node;   /* NO_ID for none; wares come first */
    double *room;  /* [supply][dimension] */
    Id *rows;      /* the same shape; NO_ID until needed */
    double *scale; /* by dimension: the largest request, which keeps coefficients near 1 */
} Supplies;

Pooled *pooled_new(Wares wares)
{
    Pooled *pooled = g_new(Pooled, 1);
    *pooled = (Pooled){lp_new(), wares, 1};
    Id row = NO_ID;
    FOR_EACH (ware, wares) {
        if (ware == wares.items || ware[-1].family != ware->family)
            row = lp_add_row(pooled->lp, 0, (double)ware->most);
        double size = (double)ware->multiple;
        lp_put(
            pooled->lp, row,
            lp_add_column(pooled->lp, size * ware->price, floor((double)ware->most / size), true),
            size);
        pooled->highest_price = MAX(pooled->highest_price, size * ware->price);
    }
    return pooled;
}

void pooled_free(Pooled *pooled)
{
    lp_free(pooled->lp);
    g_free(pooled);
}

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

static void accumulate(const Pooled *pooled, Id supply, double *total, double amount)
{
    *total = supply < (Id)pooled->wares.count ? MAX(*total, amount) : *total + amount;
}

/* What overfills a node may stay there, so a node has room for all that it holds. */
static void measure_room(const Pooled *pooled, const State *state, const int64_t *free_before,
                         Supplies *supplies)
{
    const Fleet *fleet = state->fleet;
    for (Id n = 0; n < fleet->node_count; n++) {
        Id s = supplies->of_node[n];
        for (Id r = 0; s != NO_ID && r < supplies->dimensions; r++) {
            double room =
                r >= fleet->resource_count
                    ? rounded_room(state, n, r)
                    : (double)(state_free_on(state, n)[r] -
                               MIN(free_before[(int64_t)n * fleet->resource_count + r], 0));
            accumulate(pooled, s, &supplies->room[s * supplies->dimensions + r], room);
        }
    }
}

static Id resource_row(Pooled *pooled, Supplies *supplies, Id s, Id r)
{
    Id at = s * supplies->dimensions + r;
    if (supplies->rows[at] == NO_ID) {
        double room = supplies->room[at] / supplies->scale[r];
        bool is_ware = s < (Id)pooled->wares.count;
        supplies->rows[at] = lp_add_row(pooled->lp, -INFINITY, is_ware ? 0 : room);
        if (is_ware)
            lp_put(pooled->lp, supplies->rows[at], s,
                   -room * (double)pooled->wares.items[s].multiple);
    }
    return supplies->rows[at];
}

static void add_column(Pooled *pooled, const Fleet *fleet, Supplies *supplies, Id s,
                       const Request *request, double cap, Id demand_row)
{
    bool is_ware = s < (Id)pooled->wares.count;
    Id column = lp_add_column(pooled->lp, 0, is_ware ? INFINITY : cap, false);
    lp_put(pooled->lp, demand_row, column, 1);
    double by_resources = INFINITY;
    for (Id r = 0; r < supplies->dimensions; r++) {
        double need = need_of(fleet, request, r),
               room = supplies->room[s * supplies->dimensions + r];
        if (need == 0 || room >= (double)MOST_AMOUNT / 2)
            continue;
        lp_put(pooled->lp, resource_row(pooled, supplies, s, r), column, need / supplies->scale[r]);
        by_resources = MIN(by_resources, room / need);
    }
    /* The whole copies that one node takes, where that says much more than its resources do. */
    if (is_ware && cap < 0.9 * by_resources) {
        Id row = lp_add_row(pooled->lp, -INFINITY, 0);
        lp_put(pooled->lp, row, column, 1);
        lp_put(pooled->lp, row, s, -cap * (double)pooled->wares.items[s].multiple);
    }
}

static void add_kind(Pooled *pooled, const State *state, Supplies *supplies, const GArray *kind,
                     const Id *seat_before)
{
    const Fleet *fleet = state->fleet;
    const Workload *example = kind_example(fleet, kind);
    g_autofree Id *seated = g_new0(Id, fleet->node_count);
    g_autofree double *caps = g_new0(double, supplies->count);
    FOR_EACH (w, VIEW(Ids, kind))
        if (seat_before[*w] != NO_ID)
            seated[seat_before[*w]]++;
    for (Id n = 0; n < fleet->node_count; n++) {
        Id s = supplies->of_node[n];
        if (s == NO_ID)
            continue;
        int64_t room = fleet_verdict(fleet, example->reach, n)
                           ? 0
                           : rule_room(state, example->class, n, LINKS_LIMITS).copies;
        accumulate(pooled, s, &caps[s], (double)MIN(MAX(room, seated[n]), kind->len));
    }

    /* A copy left out costs more than a node of its own would, which keeps the program feasible. */
    Id row = lp_add_row(pooled->lp, kind->len, kind->len);
    lp_put(pooled->lp, row, lp_add_column(pooled->lp, 4 * pooled->highest_price, INFINITY, false),
           1);
    for (Id s = 0; s < supplies->count; s++)
        if (caps[s] > 0)
            add_column(pooled, fleet, supplies, s, fleet_request(fleet, example->class), caps[s],
                       row);
}

void pooled_add_case(Pooled *pooled, State *state, Ids loose, const Id *ware_of)
{
    const Fleet *fleet = state->fleet;
    Id wares = (Id)pooled->wares.count, count = wares + fleet->group_count;
    Id dimensions = count_dimensions(state);
    size_t cells = (size_t)count * (size_t)dimensions;
    g_autofree Id *of_node = g_new0(Id, fleet->node_count), *rows = g_new0(Id, cells);
    g_autofree double *room = g_new0(double, cells), *scale = g_new0(double, dimensions);
    Supplies supplies = {count, dimensions, of_node, room, rows, scale};
    for (size_t i = 0; i < cells; i++)
        rows[i] = NO_ID;
    for (Id n = 0; n < fleet->node_count; n++)
        of_node[n] = state->status[n] != NODE_OPEN ? NO_ID
                     : ware_of[n] != NO_ID         ? ware_of[n]
                                                   : wares + fleet->group_of[n];

    g_autofree int64_t *free_before = g_memdup2(
        state->free, sizeof(int64_t) * (size_t)fleet->node_count * (size_t)fleet->resource_count);
    g_autofree Id *seat_before = g_new(Id, fleet->workload_count);
    FOR_EACH (w, loose) {
        if ((seat_before[*w] = state->seats[*w].node) != NO_ID)
            state_remove(state, *w);
        for (Id r = 0; r < dimensions; r++)
            scale[r] =
                MAX(scale[r], need_of(fleet, fleet_request(fleet, fleet->workloads[*w].class), r));
    }
    measure_room(pooled, state, free_before, &supplies);
    g_autoptr(GPtrArray) kinds = kinds_of(fleet, loose);
    for (guint k = 0; k < kinds->len; k++)
        add_kind(pooled, state, &supplies, kinds->pdata[k], seat_before);
}

double pooled_solve(Pooled *pooled, bool may_branch, double *counts)
{
    Lp *lp = pooled->lp;
    bool solved = lp_solve(lp);
    double bound = solved ? lp_cost(lp) : 0, branched = 0;
    if (solved && may_branch && lp_columns(lp) <= MOST_COLUMNS_FOR_BRANCHING && pooled->wares.count)
        lp_solve_whole(lp, BRANCHING_NODES, &branched);
    for (size_t w = 0; w < pooled->wares.count; w++)
        counts[w] = solved ? lp_value(lp, (Id)w) * (double)pooled->wares.items[w].multiple : 0;
    return wares_round_up(pooled->wares, MAX(bound, branched));
}

double wares_round_up(Wares wares, double bound)
{
    /* The solvers' tolerances must not lift a bound past a true cost. */
    bound = MAX(0, bound * (1 - 1e-6) - 1e-7);
    const double finest = 10000;
    int64_t step = 0;
    FOR_EACH (ware, wares) {
        double scaled = ware->price * finest;
        if (scaled > 1e15 || fabs(scaled - round(scaled)) > 1e-6)
            return bound;
        for (int64_t other = llround(scaled); other;) {
            int64_t rest = step % other;
            step = other;
            other = rest;
        }
    }
    return step ? ceil(bound * finest / (double)step) * (double)step / finest : bound;
}
