/* The aggregate relaxation says which types of node to give up, and bounds the saving. */
#include "capacity/moves/compact.h"

#include "capacity/scenario/loss_cases.h"
#include "capacity/search/make_room.h"

#include <math.h>

enum {
    MOST_ATTEMPTS = 4, /* only a small fleet leaves work for more than one */
    MARGINS_TRIED = 5,
    FIRST_SPARES = 2,
};

/* Of the nodes that the relaxation would free: the part that is kept all the same, at first. */
static const double FIRST_MARGIN = 0.125;
/* It searches less than a plan for the loss itself will, and so errs on the safe side. */
static const Fraction FOR_A_PASS_OVER_LOSSES = {1, 2};

typedef struct {
    const State *start;
    const Stock *stock;
    Ids unplaced;
    Losses losses;
    SearchOptions options;
    double *kept; /* by node type, in the relaxation's solution */
    Shrinking shrinking;
    Budget budget; /* for the next attempt */
    Mover *mover;  /* of this one */
    Compaction *best;
    fp_error *error;
    bool keeps_spares;
    bool has_failed;
} Compactor;

static double bound_kept(const Compactor *compactor, const Domains *domains, Ids lost)
{
    Watch *watch = compactor->options.watch;
    watch_stage(watch, "proving a bound", 0);
    NodeTypes node_types = VIEW(NodeTypes, compactor->stock->node_types);
    g_autoptr(State) state = state_copy(compactor->start);
    g_autoptr(GArray) loose = ids_copy(compactor->unplaced);
    for (Id w = 0; w < state->fleet->workload_count; w++)
        if (rule_may_move(state, w) && !is_unplaced(state, w))
            APPEND(loose, w);
    g_autoptr(Aggregate) aggregate = aggregate_new(node_types, watch);
    aggregate_add_case(aggregate, state, VIEW(Ids, loose), compactor->stock->type_of);
    LossCases cases = {compactor->start, compactor->stock->type_of, VIEW(Ids, loose),
                       compactor->losses.status};
    FOR_EACH (d, lost)
        loss_cases_add(&cases, ids_of(domains->nodes, *d), aggregate);
    double bound = aggregate_solve(aggregate, true, compactor->kept);
    return domains_are_nodes(domains->key) ? loss_cases_one_spare(&cases, node_types, bound, watch)
                                           : bound;
}

State *compaction_left(const Compaction *compaction, const State *state, const Stock *stock)
{
    State *left = state_copy(state);
    for (Id n = 0; n < stock->node_count; n++)
        if (stock_has(stock, n))
            state_set_status(left, n, NODE_OPEN);
    Loss daemons = loss_apply(left, VIEW(Ids, compaction->freed), NODE_ABSENT);
    loss_clear(&daemons);
    return left;
}

void compaction_rename_domains(Compaction *compaction, const Stock *stock)
{
    g_autoptr(State) left = compaction_left(compaction, compaction->plan->end, stock);
    const char *key = compaction->domains.key;
    domains_clear(&compaction->domains);
    compaction->domains = domains_of(left, key);
}

bool compaction_try_losses(Compaction *result, const State *state, const Stock *stock,
                           Losses losses, SearchOptions search_options, fp_error *error)
{
    g_autoptr(State) left = compaction_left(result, state, stock);
    domains_clear(&result->domains);
    g_clear_pointer(&result->impacts, g_array_unref);
    result->worst = (LossImpact){0};
    Budget whole = search_budget(state->fleet, search_options);
    result->domains = domains_of(left, losses.key);
    result->impacts =
        each_loss_try(left, &result->domains, losses.status,
                      budget_part(&whole, FOR_A_PASS_OVER_LOSSES), search_options, error);
    if (!result->impacts)
        return false;
    LossImpact *worst = &result->worst;
    FOR_EACH (one, VIEW(LossImpacts, result->impacts))
        *worst = (LossImpact){one->stuck > worst->stuck ? one->domain : worst->domain,
                              MAX(one->displaced, worst->displaced), MAX(one->apart, worst->apart),
                              MAX(one->blocked, worst->blocked), MAX(one->stuck, worst->stuck)};
    return true;
}

static bool try_losses(const Compactor *compactor, const State *state, Compaction *result)
{
    return compaction_try_losses(result, state, compactor->stock, compactor->losses,
                                 compactor->options, compactor->error);
}

static bool still_survives(void *context, G_GNUC_UNUSED Id node)
{
    Compactor *compactor = context;
    Mover *mover = compactor->mover;
    g_autoptr(Compaction) trial = g_new(Compaction, 1);
    *trial = (Compaction){.freed = stock_freed(compactor->stock, mover->state)};
    if (compactor->has_failed ||
        (compactor->has_failed = !try_losses(compactor, mover->state, trial)))
        return false;
    budget_spend(&mover->budget,
                 each_loss_sum(mover->fleet, VIEW(LossImpacts, trial->impacts)).work);
    return !trial->worst.stuck;
}

static bool keeps_enough(void *context, Id node)
{
    const Compactor *compactor = context;
    const Id *type_of = compactor->stock->type_of;
    double open = 0;
    for (Id n = 0; n < compactor->mover->fleet->node_count; n++)
        open += type_of[n] == type_of[node] && compactor->mover->state->status[n] == NODE_OPEN;
    return open >= compactor->shrinking.wanted[type_of[node]];
}

/* A plan that does not survive is of use only to say so, and then it frees nothing. */
static bool is_better(const Compaction *a, const Compaction *b, double move_price)
{
    if (a->worst.stuck ? a->freed->len || a->spares : !a->freed->len && a->spares)
        return false;
    int order = b ? ORDER(b->plan->stuck->len, a->plan->stuck->len) : 1;
    order = order ? order : ORDER(b->worst.stuck, a->worst.stuck);
    order = order ? order
                  : ORDER(a->saving - move_price * a->plan->cost,
                          b->saving - move_price * b->plan->cost);
    return order > 0 || (!order && a->plan->cost < b->plan->cost);
}

static int compare_by_type(gconstpointer a, gconstpointer b, gpointer type_of)
{
    return ORDER(((const Id *)type_of)[*(const Id *)a], ((const Id *)type_of)[*(const Id *)b]);
}

/* Until the fleet survives, more and more of the emptied nodes stay, evenly of all types. An empty
 * node takes a lost one's work as it is, which the same room in crumbs seldom does. */
static bool keep_spares(const Compactor *compactor, Compaction *one)
{
    g_autoptr(GArray) emptied = g_array_copy(one->freed);
    g_array_sort_with_data(emptied, compare_by_type, compactor->stock->type_of);
    int64_t all = emptied->len;
    for (int64_t spares = MIN(FIRST_SPARES, all);; spares = MIN(spares + (spares + 1) / 2, all)) {
        g_array_set_size(one->freed, 0);
        for (int64_t i = 0; i < all; i++)
            if ((2 * i * spares + all) / (2 * all) == (2 * (i + 1) * spares + all) / (2 * all))
                APPEND(one->freed, g_array_index(emptied, Id, i));
        g_array_sort(one->freed, compare_ids);
        one->spares = spares;
        if (!try_losses(compactor, one->plan->end, one))
            return false;
        if (!one->worst.stuck || spares == all)
            return true;
    }
}

/* Makes a plan, and keeps it if it is the best. Returns whether it survives. */
static bool attempt(Compactor *compactor, uint64_t number)
{
    const Stock *stock = compactor->stock;
    g_autoptr(Compaction) one = g_new(Compaction, 1);
    *one = (Compaction){.path = ARRAY_OF(Tradeoff)};
    g_autoptr(Mover) mover = compactor->mover =
        mover_with(compactor->start, NULL, compactor->options);
    g_autoptr(GArray) left = ids_copy(compactor->unplaced);
    mover->random = random_stream(compactor->options.seed, number);
    mover->budget = compactor->budget;
    mover->has_leeway = number % 2 == 0;
    place_all(mover, left);
    if (!left->len)
        shrink(mover, &compactor->shrinking, one->path);
    compactor->budget = budget_after_attempt(mover);
    if (!compactor->has_failed)
        one->plan = move_plan_from(mover, compactor->unplaced, compactor->error);
    if ((compactor->has_failed = !one->plan))
        return false;
    one->freed = stock_freed(stock, one->plan->end);
    compactor->has_failed =
        compactor->keeps_spares
            ? !keep_spares(compactor, one)
            : compactor->losses.key && !try_losses(compactor, one->plan->end, one);
    FOR_EACH (n, VIEW(Ids, one->freed))
        one->saving += stock->prices[*n];
    bool survives = !one->worst.stuck;
    if (is_better(one, compactor->best, compactor->options.move_price)) {
        compaction_free(compactor->best);
        compactor->best = g_steal_pointer(&one);
    }
    return survives;
}

static void search_node_by_node(Compactor *compactor)
{
    compactor->shrinking.give_up = compactor->losses.key ? still_survives : NULL;
    for (uint64_t number = 0; number < MOST_ATTEMPTS && !compactor->has_failed; number++) {
        compactor->shrinking.wanted = number < MOST_ATTEMPTS - 1 ? compactor->kept : NULL;
        attempt(compactor, number);
        if (!budget_remains(&compactor->budget))
            break;
    }
}

/* Keeps the relaxation's nodes and a margin, tests only the end, and bisects for the margin. */
static void search_by_margins(Compactor *compactor)
{
    NodeTypes types = VIEW(NodeTypes, compactor->stock->node_types);
    g_autofree double *wanted = NEW_ARRAY(double, types.count);
    compactor->shrinking.wanted = wanted;
    compactor->shrinking.give_up = keeps_enough;
    Budget whole = compactor->budget;
    double too_low = 0, enough = 1, margin = FIRST_MARGIN;
    for (int i = 0; i < MARGINS_TRIED && !compactor->has_failed; i++) {
        double owed = 0; /* what rounding took from one type goes to the next */
        for (size_t t = 0; t < types.count; t++) {
            double kept = compactor->kept[t];
            owed += kept + margin * ((double)types.items[t].most - kept);
            owed -= wanted[t] = round(owed);
        }
        compactor->budget = whole;
        *(attempt(compactor, 0) ? &enough : &too_low) = margin;
        margin = MIN((too_low + enough) / 2, 2 * margin);
    }
}

Compaction *compact(const State *start, Ids unplaced, const double *prices, Losses losses,
                    SearchOptions search_options, fp_error *error)
{
    const Fleet *fleet = start->fleet;
    g_auto(Domains) domains = losses.key ? domains_of(start, losses.key) : (Domains){0};
    g_autoptr(GArray) cases =
        losses.key ? loss_cases_choose(start, &domains, (Texts){0}) : ARRAY_OF(Id);
    g_autofree Id *case_of = loss_cases_by_node(fleet, &domains, VIEW(Ids, cases));
    g_auto(Stock) stock = stock_of(start, prices, case_of);
    g_autofree double *kept = NEW_ARRAY(double, stock.node_types->len);
    Compactor compactor = {start,
                           &stock,
                           unplaced,
                           losses,
                           search_options,
                           kept,
                           .budget = search_budget(fleet, search_options),
                           .error = error};
    double least_kept = bound_kept(&compactor, &domains, VIEW(Ids, cases));
    compactor.shrinking = (Shrinking){prices,
                                      stock.type_of,
                                      (Id)stock.node_types->len,
                                      kept,
                                      least_kept * (1 + 1e-9),
                                      search_options.move_price,
                                      search_options.threads,
                                      .context = &compactor};
    Budget whole = compactor.budget;
    watch_stage(whole.watch, "freeing nodes", (double)whole.left);
    if (!losses.key || !losses_are_slow(fleet))
        search_node_by_node(&compactor);
    else if ((compactor.keeps_spares = interned_count(domains.names) > MOST_LOSS_CASES))
        attempt(&compactor, 0);
    else
        search_by_margins(&compactor);
    if (!compactor.best && !compactor.has_failed) {
        compactor.shrinking =
            (Shrinking){prices, stock.type_of, (Id)stock.node_types->len, .enough = INFINITY};
        compactor.budget = whole;
        compactor.keeps_spares = false;
        attempt(&compactor, 0);
    }
    g_autoptr(Compaction) best = compactor.best;
    if (compactor.has_failed || !best)
        return NULL;
    best->saving_at_most = MAX(stock.total - least_kept, best->saving);
    return g_steal_pointer(&best);
}

void compaction_free(Compaction *compaction)
{
    if (!compaction)
        return;
    move_plan_free(compaction->plan);
    g_clear_pointer(&compaction->freed, g_array_unref);
    g_clear_pointer(&compaction->path, g_array_unref);
    g_clear_pointer(&compaction->impacts, g_array_unref);
    domains_clear(&compaction->domains);
    g_free(compaction);
}
