/* Column generation over the contents of a bin (Gilmore and Gomory, 1961), rounded by diving: fix
 * the bins that the relaxation is surest of, and solve again for what is left. The bound is
 * Farley's (1990), which holds for any duals, so it needs no proof that the master is optimal. */
#include "solve/packing.h"

#include "solve/lp.h"

enum {
    GREEDY_TRIES = 8, /* in a round, shared among the node types */
    GREEDY_TRIES_AT_LAST =
        4, /* for each type, beside a branching that many types leave little work */
    BARGAINS_IN_A_ROUND = 30,
    BRANCHING_WORK = 400000,
    STALLED_ROUNDS = 12,
    MOST_DIVES = 10,
    DIVES_WHEN_SHORT = 2, /* which no dive mends, so none would ever be good enough */
    MOST_PATTERNS_FOR_CBC = 2500,
    MOST_BINS_FOR_CBC = 100, /* it saves a bin or two, which among more are not worth its time */
    CBC_NODES = 300,
    WORK_OF_CBC = 300000, /* about what its least run takes */
    WORK_TO_LOAD_PATTERN = 10,
    PIVOT_CELLS_PER_WORK = 20, /* a solve costs its columns times its rows, over this */
};

/* Patterns that are found at the root serve every dive, and prove the bound. */
static const Fraction AT_THE_ROOT = {1, 2};
/* A dive has tens of steps, and each only mends what the one before it rounded. */
static const Fraction FOR_A_STEP_OF_A_DIVE = {1, 30};

typedef struct {
    const Packing *packing;
    Random *random;
    Budget budget;
    Interner *interner;
    Interner *known; /* every Pattern so far */
    int64_t *left;   /* by kind */
    int64_t *spent;  /* bins by family */
    int64_t *drawn;  /* by shared limit */
    double bound, highest_price;
    bool is_short; /* the root leaves copies out, as the limits may force it to */
} Solver;

/* Its rows are the kinds, the node types, of which each family's first has the limit, and the
 * shared limits. Its first columns leave a copy out. */
typedef struct {
    Lp *lp;
    Interner *patterns; /* the columns behind those */
} Master;

static void master_clear(Master *master)
{
    lp_free(master->lp);
    interner_free(master->patterns);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Master, master_clear)

static const NodeType *type_of(const Solver *solver, int64_t node_type)
{
    return &solver->packing->node_types.items[node_type];
}

static Id row_of_draw(const Solver *solver, const LimitDraw *draw)
{
    return solver->packing->kinds + (Id)solver->packing->node_types.count + (Id)draw->limit;
}

/* Whether what is left of the shared limits has no room for one more bin. */
static bool is_over_limits(const Solver *solver, const NodeType *node_type)
{
    FOR_EACH (draw, node_type->draws)
        if (draw->amount > solver->packing->limits.items[draw->limit] - solver->drawn[draw->limit])
            return true;
    return false;
}

/* The pattern with no more of a kind than is left. */
static Pattern trimmed(const Solver *solver, Pattern pattern)
{
    g_autoptr(GArray) parts = ARRAY_OF(Part);
    FOR_EACH (part, pattern.parts)
        if (solver->left[part->kind])
            APPEND(parts, (Part){part->kind, MIN(part->count, solver->left[part->kind])});
    return (Pattern){pattern.node_type, INTERN_LIST(Parts, solver->interner, parts)};
}

static bool add_pattern(Solver *solver, Master *master, Pattern pattern)
{
    Id count = interned_count(master->patterns);
    const NodeType *node_type = type_of(solver, pattern.node_type);
    if (!pattern.parts.count || is_over_limits(solver, node_type) ||
        intern_number(master->patterns, &pattern, sizeof pattern) < count)
        return false;
    Id column = lp_add_column(master->lp, node_type->price, INFINITY, true);
    FOR_EACH (part, pattern.parts)
        lp_put(master->lp, (Id)part->kind, column, (double)part->count);
    lp_put(master->lp, solver->packing->kinds + node_type->family, column, 1);
    FOR_EACH (draw, node_type->draws)
        lp_put(master->lp, row_of_draw(solver, draw), column,
               draw_share(draw, solver->packing->limits));
    return true;
}

static Master master_new(Solver *solver, const Interner *patterns)
{
    const Packing *packing = solver->packing;
    Master master = {lp_new(solver->budget.watch), interner_new()};
    for (Id k = 0; k < packing->kinds; k++)
        lp_put(master.lp, lp_add_row(master.lp, (double)solver->left[k], INFINITY),
               lp_add_column(master.lp, 4 * solver->highest_price, INFINITY, false), 1);
    FOR_EACH (node_type, packing->node_types)
        lp_add_row(master.lp, -INFINITY,
                   (double)(node_type->most - solver->spent[node_type->family]));
    for (int64_t l = 0; l < (int64_t)packing->limits.count; l++)
        lp_add_row(master.lp, -INFINITY,
                   1 - draw_share(&(LimitDraw){l, solver->drawn[l]}, packing->limits));
    for (Id p = 0; p < interned_count(patterns); p++)
        add_pattern(solver, &master, trimmed(solver, *(const Pattern *)interned_at(patterns, p)));
    budget_spend(&solver->budget, WORK_TO_LOAD_PATTERN * (int64_t)interned_count(patterns));
    return master;
}

/* A pattern that would lower the cost, by `gain` for each unit of its price. */
typedef struct {
    Pattern pattern;
    double gain;
} Bargain;
typedef LIST_OF(Bargain) Bargains;

static void note_bargain(Solver *solver, const Master *master, const Knapsack *knapsack,
                         double value, GArray *bargains)
{
    const NodeType *node_type = type_of(solver, knapsack->node_type);
    double cost =
        node_type->price - lp_dual(master->lp, solver->packing->kinds + node_type->family);
    FOR_EACH (draw, node_type->draws)
        cost -= lp_dual(master->lp, row_of_draw(solver, draw)) *
                draw_share(draw, solver->packing->limits);
    if (value <= cost + 1e-7 * solver->highest_price)
        return;
    g_autoptr(GArray) parts = ARRAY_OF(Part);
    for (Id k = 0; k < solver->packing->kinds; k++)
        if (knapsack->counts[k])
            APPEND(parts, (Part){k, knapsack->counts[k]});
    APPEND(bargains,
           (Bargain){{knapsack->node_type, INTERN_LIST(Parts, solver->interner, parts)},
                     node_type->price > 0 ? (value - cost) / node_type->price : INFINITY});
}

static int compare_gains(gconstpointer a, gconstpointer b)
{
    return ORDER(((const Bargain *)b)->gain, ((const Bargain *)a)->gain);
}

/* Only the best few, so that a node type joins the master once the duals ask for it. Bins that cost
 * nothing do not compete for those places. */
static bool add_bargains(Solver *solver, Master *master, GArray *bargains)
{
    g_array_sort(bargains, compare_gains);
    int places = BARGAINS_IN_A_ROUND;
    bool added = false;
    FOR_EACH (bargain, VIEW(Bargains, bargains)) {
        if (!places || !add_pattern(solver, master, bargain->pattern))
            continue;
        intern_number(solver->known, &bargain->pattern, sizeof bargain->pattern);
        places -= isfinite(bargain->gain) != 0;
        added = true;
    }
    return added;
}

/* Adds patterns that would lower the cost. Only at the root is all the demand left, as a bound
 * needs. */
static bool price_out(Solver *solver, Master *master, bool by_branching, bool at_root)
{
    const Packing *packing = solver->packing;
    g_autofree double *values = g_new(double, packing->kinds);
    g_autofree int64_t *counts = g_new(int64_t, packing->kinds);
    double worth = 0, best_ratio = 1e-9;
    for (Id k = 0; k < packing->kinds; k++)
        worth += (values[k] = MAX(lp_dual(master->lp, k), 0)) * (double)solver->left[k];

    g_autoptr(GArray) bargains = ARRAY_OF(Bargain);
    Id node_types = (Id)packing->node_types.count;
    for (Id w = 0; w < node_types && !budget_is_cancelled(&solver->budget); w++) {
        const NodeType *node_type = type_of(solver, w);
        Knapsack knapsack = {packing, w, values, solver->left, counts, &solver->budget};
        if (solver->spent[node_type->family] == node_type->most ||
            knapsack_at_most(&knapsack) <= node_type->price)
            continue;
        for (int i = by_branching;
             i <= (by_branching ? GREEDY_TRIES_AT_LAST : GREEDY_TRIES / node_types); i++)
            note_bargain(solver, master, &knapsack,
                         knapsack_greedily(&knapsack, solver->random, i ? 0.3 : 0.02), bargains);
        double upper = 0;
        if (by_branching)
            note_bargain(solver, master, &knapsack,
                         knapsack_by_branching(&knapsack, BRANCHING_WORK / node_types, &upper),
                         bargains);
        best_ratio = MAX(best_ratio, upper > 0 ? upper / node_type->price : 0);
    }
    if (by_branching && at_root)
        solver->bound = MAX(solver->bound, worth / MAX(best_ratio, 1));
    return add_bargains(solver, master, bargains);
}

static bool covers_all(const Solver *solver, const Master *master)
{
    for (Id k = 0; k < solver->packing->kinds; k++)
        if (lp_value(master->lp, k) >= 1e-6)
            return false;
    return true;
}

static bool generate(Solver *solver, Master *master, Fraction part, bool at_root)
{
    int64_t stop = solver->budget.left - budget_part(&solver->budget, part).left;
    double mark = INFINITY;
    for (int stalled = 0;; stalled++) {
        if (!lp_solve(master->lp))
            return false;
        budget_spend(&solver->budget, lp_columns(master->lp) * (int64_t)solver->packing->kinds /
                                          PIVOT_CELLS_PER_WORK);
        if (lp_cost(master->lp) < mark * (1 - 2e-4)) {
            mark = lp_cost(master->lp);
            stalled = 0;
        }
        /* A copy that is left out for want of a pattern is never good enough. */
        if (((solver->is_short || covers_all(solver, master)) && solver->budget.left <= stop) ||
            stalled == STALLED_ROUNDS)
            return !at_root || !price_out(solver, master, true, true) || lp_solve(master->lp);
        if (!price_out(solver, master, false, at_root) && !price_out(solver, master, true, at_root))
            return true;
    }
}

static bool fix(Solver *solver, Pattern pattern, GArray *bins)
{
    const NodeType *node_type = type_of(solver, pattern.node_type);
    pattern = trimmed(solver, pattern);
    if (!pattern.parts.count || solver->spent[node_type->family] == node_type->most ||
        is_over_limits(solver, node_type))
        return false;
    FOR_EACH (part, pattern.parts)
        solver->left[part->kind] -= part->count;
    solver->spent[node_type->family]++;
    FOR_EACH (draw, node_type->draws)
        solver->drawn[draw->limit] += draw->amount;
    APPEND(bins, pattern);
    return true;
}

static double use_of(const Solver *solver, const Master *master, Id pattern)
{
    return lp_value(master->lp, solver->packing->kinds + pattern);
}

static bool fix_whole_bins(Solver *solver, const Master *master, GArray *bins)
{
    guint before = bins->len;
    for (Id p = 0; p < interned_count(master->patterns); p++)
        for (int64_t i = (int64_t)(use_of(solver, master, p) + 1e-6); i > 0; i--)
            fix(solver, *(const Pattern *)interned_at(master->patterns, p), bins);
    return bins->len > before;
}

/* Rounds up the fullest fraction, or several where many bins are left. */
static bool fix_fractions(Solver *solver, const Master *master, double noise, GArray *bins)
{
    Id count = interned_count(master->patterns);
    g_autofree double *scores = g_new(double, count);
    double total = 0;
    for (Id p = 0; p < count; p++) {
        total += use_of(solver, master, p);
        scores[p] = use_of(solver, master, p) * (1 + noise * random_share(solver->random));
    }
    guint before = bins->len;
    for (int i = 0; i <= (int)(total / (budget_remains(&solver->budget) ? 40 : 8)); i++) {
        Id best = NO_ID;
        for (Id p = 0; p < count; p++)
            best = scores[p] > (best == NO_ID ? 1e-6 : scores[best]) ? p : best;
        if (best == NO_ID)
            break;
        scores[best] = 0;
        fix(solver, *(const Pattern *)interned_at(master->patterns, best), bins);
    }
    return bins->len > before;
}

static void start_over(Solver *solver)
{
    for (Id k = 0; k < solver->packing->kinds; k++)
        solver->left[k] = solver->packing->demand[k];
    for (size_t w = 0; w < solver->packing->node_types.count; w++)
        solver->spent[w] = 0;
    for (size_t l = 0; l < solver->packing->limits.count; l++)
        solver->drawn[l] = 0;
}

static void dive(Solver *solver, const Master *root, double noise, GArray *bins)
{
    start_over(solver);
    g_auto(Master) master = {0};
    for (const Master *at = root;
         fix_whole_bins(solver, at, bins) || fix_fractions(solver, at, noise, bins); at = &master) {
        Master next = master_new(solver, at->patterns);
        master_clear(&master);
        master = next;
        if (!generate(solver, &master, FOR_A_STEP_OF_A_DIVE, false))
            return;
    }
}

/* Keeps the better of two packings, of which `tried` is the solver's latest. */
static void keep_better(const Solver *solver, const GArray *tried, GArray *best, double *least)
{
    double cost = 0;
    FOR_EACH (bin, VIEW(Patterns, tried))
        cost += type_of(solver, bin->node_type)->price;
    for (Id k = 0; k < solver->packing->kinds; k++)
        cost += 4 * solver->highest_price * (double)solver->left[k];
    if (cost < *least) {
        *least = cost;
        g_array_append_vals(g_array_set_size(best, 0), tried->data, tried->len);
    }
}

static bool solve_root(Solver *solver, Master *root)
{
    start_over(solver);
    *root = master_new(solver, solver->known);
    bool is_solved = generate(solver, root, AT_THE_ROOT, true);
    solver->is_short = is_solved && !covers_all(solver, root);
    return is_solved;
}

static double good_enough(const Solver *solver, const Master *root)
{
    return node_types_round_up(solver->packing->node_types, lp_cost(root->lp)) * (1 + 1e-5);
}

double packing_solve(const Packing *packing, Random *random, Budget budget, Interner *interner,
                     GArray *bins)
{
    g_autoptr(Interner) known = interner_new();
    g_autofree int64_t *left = g_new(int64_t, packing->kinds),
                       *spent = g_new(int64_t, packing->node_types.count),
                       *drawn = NEW_ARRAY(int64_t, packing->limits.count);
    Solver solver = {packing, random, budget, interner, known, left, spent, drawn, 0, 1e-9};
    FOR_EACH (node_type, packing->node_types)
        solver.highest_price = MAX(solver.highest_price, node_type->price);
    solver.highest_price = solver.highest_price > 1e-9 ? solver.highest_price : 1;
    g_auto(Master) root = {0};
    if (!solve_root(&solver, &root))
        return 0;

    double least = INFINITY, enough = good_enough(&solver, &root);
    g_autoptr(GArray) tried = ARRAY_OF(Pattern);
    int dives = solver.is_short ? DIVES_WHEN_SHORT : MOST_DIVES;
    for (int i = 0; i < dives && least > enough && (!i || budget_remains(&solver.budget)); i++) {
        dive(&solver, &root, i ? 1 : 0, g_array_set_size(tried, 0));
        keep_better(&solver, tried, bins, &least);
        /* A dive below the root has found patterns that the root's pricing missed. */
        if (least < lp_cost(root.lp) * (1 - 1e-5)) {
            master_clear(&root);
            if (!solve_root(&solver, &root))
                break;
            enough = good_enough(&solver, &root);
        }
    }
    if (least > enough * 1.005 && interned_count(known) <= MOST_PATTERNS_FOR_CBC &&
        bins->len <= MOST_BINS_FOR_CBC && !solver.is_short && budget.left >= WORK_OF_CBC) {
        start_over(&solver);
        g_auto(Master) whole = master_new(&solver, known);
        double of_these_patterns = 0;
        if (lp_solve_whole(whole.lp, CBC_NODES, &of_these_patterns)) {
            fix_whole_bins(&solver, &whole, g_array_set_size(tried, 0));
            keep_better(&solver, tried, bins, &least);
        }
    }
    return node_types_round_up(packing->node_types, solver.bound);
}
