/* A linear program: in each case, copies of each kind go to supplies, and a node type's room grows
 * with the number that is paid for. A large program starts without its node types, and takes in
 * those that its duals value above their price. */
#include "capacity/bound/aggregate.h"

#include "solve/lp.h"

enum {
    MOST_COLUMNS_FOR_BRANCHING = 2000,
    BRANCHING_NODES = 200,
    MOST_COLUMNS_AT_ONCE = 6000,
    TYPES_IN_A_ROUND = 18,
    ROUNDS_THAT_DROP_TYPES = 10, /* later ones only add, so that the rounds end */
    COPIES_FOR_ONE_LEFT_OUT = 1000,
};

/* Of a type's price: a gain that is too small to take it in for. */
static const double NEGLIGIBLE = 1e-6;

/* The sum over node types of a weight times their count is at least this much. */
typedef struct {
    double *weights;
    double least;
} MixRule;
typedef LIST_OF(MixRule) MixRules;

typedef struct {
    AggregateCase numbers;
    int64_t *excused; /* by class; or NULL */
    Id *demand_rows;  /* by kind, in the latest program */
} CaseRows;
typedef LIST_OF(CaseRows) CasesWithRows;

struct Aggregate {
    NodeTypes node_types;
    Watch *watch;
    double left_out_cost; /* more than a node of its own would be, which keeps it feasible */
    SharedLimits limits;
    GArray *rules, *cases;
    int64_t *excused, *totals; /* by class: for the next case, and for all; or NULL */
    Id classes;
    bool *is_in; /* by node type */
    Lp *lp;      /* whose first columns are the node types, in bundles */
};

Aggregate *aggregate_new(NodeTypes node_types, Watch *watch)
{
    Aggregate *aggregate = g_new(Aggregate, 1);
    *aggregate = (Aggregate){node_types,
                             watch,
                             4,
                             .rules = ARRAY_OF(MixRule),
                             .cases = ARRAY_OF(CaseRows),
                             .is_in = NEW_ARRAY(bool, node_types.count)};
    FOR_EACH (node_type, node_types)
        aggregate->left_out_cost =
            MAX(aggregate->left_out_cost, 4 * (double)node_type->multiple * node_type->price);
    return aggregate;
}

void aggregate_free(Aggregate *aggregate)
{
    FOR_EACH (rule, VIEW(MixRules, aggregate->rules))
        g_free(rule->weights);
    for (guint i = 0; i < aggregate->cases->len; i++) {
        CaseRows *one = &g_array_index(aggregate->cases, CaseRows, i);
        aggregate_case_clear(&one->numbers);
        g_free(one->excused);
        g_free(one->demand_rows);
    }
    g_array_unref(aggregate->rules);
    g_array_unref(aggregate->cases);
    lp_free(aggregate->lp);
    g_free(aggregate->excused);
    g_free(aggregate->totals);
    g_free(aggregate->is_in);
    g_free(aggregate);
}

void aggregate_limit(Aggregate *aggregate, SharedLimits limits)
{
    aggregate->limits = limits;
}

void aggregate_require(Aggregate *aggregate, const double *weights, double least)
{
    size_t count = aggregate->node_types.count;
    double largest = 0;
    for (size_t t = 0; t < count; t++)
        largest = MAX(largest, fabs(weights[t]));
    if (largest == 0)
        return;
    MixRule rule = {NEW_ARRAY(double, count), least / largest};
    for (size_t t = 0; t < count; t++)
        rule.weights[t] = weights[t] / largest;
    APPEND(aggregate->rules, rule);
}

void aggregate_excuse(Aggregate *aggregate, Id classes, const int64_t *copies,
                      const int64_t *totals)
{
    size_t size = sizeof(int64_t) * (size_t)classes;
    aggregate->classes = classes;
    aggregate->excused = g_memdup2(copies, size);
    aggregate->totals = aggregate->totals ? aggregate->totals : g_memdup2(totals, size);
}

static void keep_case(Aggregate *aggregate, AggregateCase numbers)
{
    APPEND(aggregate->cases, (CaseRows){numbers, g_steal_pointer(&aggregate->excused),
                                        NEW_ARRAY(Id, numbers.kinds->len)});
}

void aggregate_add_case(Aggregate *aggregate, State *state, Ids loose, const Id *type_of)
{
    keep_case(aggregate, aggregate_case_of(state, loose, type_of, (Id)aggregate->node_types.count,
                                           (WantedClasses){0}));
}

static void put_node_types(const Aggregate *aggregate)
{
    Id row = NO_ID;
    FOR_EACH (node_type, aggregate->node_types) {
        if (node_type == aggregate->node_types.items || node_type[-1].family != node_type->family)
            row = lp_add_row(aggregate->lp, 0, (double)node_type->most);
        double size = (double)node_type->multiple;
        lp_put(aggregate->lp, row,
               lp_add_column(aggregate->lp, size * node_type->price,
                             floor((double)node_type->most / size), true),
               size);
    }
}

static void put_limits(const Aggregate *aggregate)
{
    SharedLimits limits = aggregate->limits;
    if (!limits.count)
        return;
    /* The limits' rows follow one that shuts out what is too large to be bought even once. */
    Id too_large = lp_add_row(aggregate->lp, -INFINITY, 0);
    for (size_t l = 0; l < limits.count; l++)
        lp_add_row(aggregate->lp, -INFINITY, 1);
    FOR_EACH (node_type, aggregate->node_types) {
        Id column = (Id)(node_type - aggregate->node_types.items);
        bool fits = true;
        FOR_EACH (draw, node_type->draws)
            fits &= draw->amount <= limits.items[draw->limit] / node_type->multiple;
        if (!fits)
            lp_put(aggregate->lp, too_large, column, 1);
        FOR_EACH (draw, fits ? node_type->draws : (LimitDraws){0})
            lp_put(aggregate->lp, too_large + 1 + (Id)draw->limit, column,
                   draw_share(draw, limits) * (double)node_type->multiple);
    }
}

/* Like a copy that is left out, a rule that is broken costs much but is allowed. */
static void put_rule(const Aggregate *aggregate, const MixRule *rule)
{
    Id row = lp_add_row(aggregate->lp, rule->least, INFINITY);
    for (Id t = 0; t < (Id)aggregate->node_types.count; t++)
        if (rule->weights[t] != 0)
            lp_put(aggregate->lp, row, t,
                   rule->weights[t] * (double)aggregate->node_types.items[t].multiple);
    lp_put(aggregate->lp, row,
           lp_add_column(aggregate->lp, 16 * aggregate->left_out_cost, INFINITY, false), 1);
}

static Id put_resource_row(const Aggregate *aggregate, Id s, double room)
{
    bool is_node_type = s < (Id)aggregate->node_types.count;
    Id row = lp_add_row(aggregate->lp, -INFINITY, is_node_type ? 0 : room);
    if (is_node_type)
        lp_put(aggregate->lp, row, s, -room * (double)aggregate->node_types.items[s].multiple);
    return row;
}

static void put_supply(const Aggregate *aggregate, const CaseRows *one, Id s)
{
    Lp *lp = aggregate->lp;
    bool is_node_type = s < one->numbers.node_types;
    const double *room = aggregate_case_room(&one->numbers, s);
    g_autofree Id *rows = ids_all(one->numbers.dimensions, NO_ID);
    CaseKinds kinds = VIEW(CaseKinds, one->numbers.kinds);
    FOR_EACH (kind, kinds) {
        double cap = kind->caps[s], by_resources = INFINITY;
        if (cap == 0)
            continue;
        Id column = lp_add_column(lp, 0, is_node_type ? INFINITY : cap, false);
        lp_put(lp, one->demand_rows[kind - kinds.items], column, 1);
        for (Id r = 0; r < one->numbers.dimensions; r++) {
            if (kind->needs[r] == 0 || isinf(room[r]))
                continue;
            rows[r] = rows[r] == NO_ID ? put_resource_row(aggregate, s, room[r]) : rows[r];
            lp_put(lp, rows[r], column, kind->needs[r]);
            by_resources = MIN(by_resources, room[r] / kind->needs[r]);
        }
        /* The whole copies that one node takes, where that says much more than its resources do. */
        if (is_node_type && cap < 0.9 * by_resources)
            lp_put(lp, put_resource_row(aggregate, s, cap), column, 1);
    }
}

/* Each copy of the wanted kind earns 1. */
static Id put_demand(const Aggregate *aggregate, const CaseRows *one, const CaseKind *kind,
                     Id *excuse_rows)
{
    Lp *lp = aggregate->lp;
    bool is_wanted = isinf(kind->count);
    Id row = lp_add_row(lp, is_wanted ? 0 : kind->count, is_wanted ? 0 : kind->count);
    lp_put(lp, row, lp_add_column(lp, is_wanted ? -1 : aggregate->left_out_cost, INFINITY, false),
           is_wanted ? -1 : 1);
    FOR_EACH (c, VIEW(Ids, kind->classes)) {
        if (!aggregate->totals || !one->excused || !one->excused[*c])
            continue;
        if (excuse_rows[*c] == NO_ID)
            excuse_rows[*c] = lp_add_row(lp, -INFINITY, (double)aggregate->totals[*c]);
        Id column = lp_add_column(lp, 0, (double)one->excused[*c], false);
        lp_put(lp, excuse_rows[*c], column, 1);
        lp_put(lp, row, column, 1);
    }
    return row;
}

static bool solve_program(Aggregate *aggregate)
{
    lp_free(aggregate->lp);
    aggregate->lp = lp_new(aggregate->watch);
    put_node_types(aggregate);
    put_limits(aggregate);
    FOR_EACH (rule, VIEW(MixRules, aggregate->rules))
        put_rule(aggregate, rule);
    g_autofree Id *excuse_rows = ids_all(aggregate->classes, NO_ID);
    FOR_EACH (one, VIEW(CasesWithRows, aggregate->cases)) {
        CaseKinds kinds = VIEW(CaseKinds, one->numbers.kinds);
        FOR_EACH (kind, kinds)
            one->demand_rows[kind - kinds.items] = put_demand(aggregate, one, kind, excuse_rows);
        for (Id s = 0; s < one->numbers.supplies; s++)
            if (s >= one->numbers.node_types || aggregate->is_in[s])
                put_supply(aggregate, one, s);
    }
    return lp_solve(aggregate->lp);
}

/* Adds what one node of each type that is left out would earn in a case, at the duals. */
static void add_worths(const Aggregate *aggregate, const CaseRows *one, double *worths)
{
    g_autofree double *values = NEW_ARRAY(double, one->numbers.kinds->len);
    for (guint k = 0; k < one->numbers.kinds->len; k++)
        values[k] = lp_dual(aggregate->lp, one->demand_rows[k]);
    double worth = 0;
    for (Id t = 0, last = NO_ID; t < one->numbers.node_types; t++) {
        if (aggregate->is_in[t] || !aggregate->node_types.items[t].most)
            continue;
        if (last == NO_ID || !aggregate_case_alike(&one->numbers, t, last))
            worth = aggregate_case_worth(&one->numbers, last = t, values, aggregate->watch);
        worths[t] += worth;
    }
}

static int compare_by_gain(gconstpointer a, gconstpointer b, gpointer gains)
{
    return ORDER(((const double *)gains)[*(const Id *)b], ((const double *)gains)[*(const Id *)a]);
}

/* Returns false if no type that is left out would lower the cost. */
static bool take_in_types(Aggregate *aggregate, bool drops_unused)
{
    NodeTypes types = aggregate->node_types;
    g_autofree double *gains = NEW_ARRAY(double, types.count),
                      *costs = lp_reduced_costs(aggregate->lp);
    FOR_EACH (one, VIEW(CasesWithRows, aggregate->cases))
        add_worths(aggregate, one, gains);
    g_autoptr(GArray) gainful = ARRAY_OF(Id);
    for (Id t = 0; t < (Id)types.count; t++) {
        double size = (double)types.items[t].multiple;
        bool holds_work = gains[t] > 0;
        gains[t] = (gains[t] * size - costs[t]) / (types.items[t].price * size + 1e-9);
        if (holds_work && gains[t] > NEGLIGIBLE)
            APPEND(gainful, t);
    }
    guint used = 0; /* where many are, as many again come in */
    for (Id t = 0; gainful->len && t < (Id)types.count; t++) {
        used += lp_value(aggregate->lp, t) > 0;
        aggregate->is_in[t] &= !drops_unused || lp_value(aggregate->lp, t) > 0;
    }
    g_array_sort_with_data(gainful, compare_by_gain, gains);
    for (guint i = 0; i < MIN(gainful->len, MAX(used, TYPES_IN_A_ROUND)); i++)
        aggregate->is_in[g_array_index(gainful, Id, i)] = true;
    return gainful->len;
}

static size_t count_columns(const Aggregate *aggregate)
{
    size_t columns = 0;
    FOR_EACH (one, VIEW(CasesWithRows, aggregate->cases))
        FOR_EACH (kind, VIEW(CaseKinds, one->numbers.kinds))
            for (Id t = 0; t < one->numbers.node_types; t++)
                columns += kind->caps[t] > 0;
    return columns;
}

double aggregate_solve(Aggregate *aggregate, bool may_branch, double *counts)
{
    size_t types = aggregate->node_types.count;
    bool is_whole = types <= TYPES_IN_A_ROUND || count_columns(aggregate) <= MOST_COLUMNS_AT_ONCE;
    for (size_t t = 0; t < types; t++)
        aggregate->is_in[t] |= is_whole;
    bool solved = solve_program(aggregate);
    for (int round = 0;
         solved && !is_whole && take_in_types(aggregate, round < ROUNDS_THAT_DROP_TYPES); round++)
        solved = solve_program(aggregate);

    Lp *lp = aggregate->lp;
    double bound = solved ? lp_cost(lp) * (is_whole ? 1 : 1 - NEGLIGIBLE) : 0, branched = 0;
    if (solved && may_branch && is_whole && types && lp_columns(lp) <= MOST_COLUMNS_FOR_BRANCHING)
        lp_solve_whole(lp, BRANCHING_NODES, &branched);
    for (size_t t = 0; t < types; t++)
        counts[t] =
            solved ? lp_value(lp, (Id)t) * (double)aggregate->node_types.items[t].multiple : 0;
    return node_types_round_up(aggregate->node_types, MAX(bound, branched));
}

void aggregate_most_copies(const Baseline *baseline, GArray *wanted, Watch *watch)
{
    g_autoptr(Aggregate) aggregate = aggregate_new((NodeTypes){0}, watch);
    g_autoptr(State) state = state_copy(baseline->start);
    g_autofree Id *type_of = ids_all(baseline->fleet->node_count, NO_ID);
    aggregate->left_out_cost = 4 * COPIES_FOR_ONE_LEFT_OUT;
    AggregateCase numbers = aggregate_case_of(state, VIEW(Ids, baseline->movable), type_of, 0,
                                              VIEW(WantedClasses, wanted));
    keep_case(aggregate, numbers);
    for (guint i = 0; i < wanted->len; i++) {
        CaseKind *kind =
            &g_array_index(numbers.kinds, CaseKind, numbers.kinds->len - wanted->len + i);
        kind->count = INFINITY;
        g_array_index(wanted, WantedClass, i).most =
            solve_program(aggregate)
                ? (int64_t)MIN(-lp_cost(aggregate->lp) * (1 + 1e-6) + 1e-3, FP_UNLIMITED)
                : FP_UNLIMITED;
        kind->count = 0;
    }
}
