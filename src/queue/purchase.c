/* It first buys, a step at a time, what shortens the waits most for its price. It then cuts each
 * type back by bisection, tries each type alone, and exchanges one type for another. */
#include "queue/purchase.h"

#include "base/tasks.h"
#include "capacity/repair/mover.h"

#include <string.h>

enum {
    MOST_ADDABLES = 200,
    CONTENDERS = 4, /* the types that go on after the first step */
    MOST_STEPS = 40,
    PATIENCE = 3,    /* smaller counts that are tried below one that fails */
    MOST_GROWTH = 10 /* times the fleet's nodes, and at least a hundred */
};

static const double FIRST_STEP = 0.04;         /* of the fleet's nodes */
static const double MOST_EXCHANGED_JOBS = 5e6; /* in all the replays of that last phase */
static const double NEGLIGIBLE_WAIT = 60, WEIGHT_OF_MEAN = 0.1;

typedef struct {
    const WaitGoal *goal;
    WaitPurchase *purchase;
    Id types;
    GArray *means; /* by trial: its mean wait, which guides where a percentile is flat */
    guint first_new;
    fp_error *error;
} WaitSearch;

static const NodeType *type_of(const WaitSearch *search, Id addable)
{
    const NodeChoices *choices = search->goal->choices;
    return market_node_type(choices->market,
                            g_array_index(choices->addables, Addable, addable).offer);
}

GArray *wait_goal_nodes(const WaitGoal *goal, const int64_t *counts)
{
    GArray *nodes = g_array_append_vals(ARRAY_OF(SiteNode), goal->problem.nodes.items,
                                        (guint)goal->problem.nodes.count);
    for (Id a = 0; a < (Id)goal->choices->addables->len; a++)
        if (counts[a])
            nodes_add(goal->problem.site, goal->choices, a, counts[a], nodes);
    return nodes;
}

static bool replay_trial(void *context, int64_t task, G_GNUC_UNUSED int worker, fp_error *error)
{
    const WaitSearch *search = context;
    const WaitGoal *goal = search->goal;
    WaitTrial *trial =
        &g_array_index(search->purchase->trials, WaitTrial, search->first_new + task);
    g_autoptr(GArray) nodes = wait_goal_nodes(goal, trial->counts);
    ReplayCase problem = goal->problem;
    problem.nodes = VIEW(SiteNodes, nodes);
    g_auto(ReplayResult) result = {0};
    if (!queue_replay(&problem, goal->watch, &result, error))
        return false;
    WaitSelection all = {problem.jobs, result.waits};
    FOR_EACH (target, goal->targets) {
        double figure = wait_target_figure(problem.site, *target, all);
        trial->figure = target == goal->targets.items ? figure : trial->figure;
        trial->miss += figure > target->seconds
                           ? log((figure + NEGLIGIBLE_WAIT) / (target->seconds + NEGLIGIBLE_WAIT))
                           : 0;
        g_array_index(search->means, double, search->first_new + task) +=
            log(fmax(wait_target_figure(problem.site, (WaitTarget){WAIT_MEAN, 0, target->partition},
                                        all),
                     0) +
                NEGLIGIBLE_WAIT);
    }
    return true;
}

/* Returns its number. It is replayed by the next call of run_trials(), unless it has been. */
static Id propose(WaitSearch *search, const int64_t *counts)
{
    WaitPurchase *purchase = search->purchase;
    Id number = intern_number(purchase->counts, counts, sizeof *counts * (size_t)search->types);
    if (number < (Id)purchase->trials->len)
        return number;
    WaitTrial trial = {.counts = interned_at(purchase->counts, number)};
    for (Id a = 0; a < search->types; a++)
        trial.cost += (double)counts[a] * type_of(search, a)->price;
    APPEND(purchase->trials, trial);
    APPEND(search->means, 0.0);
    return number;
}

static WaitTrial trial_at(const WaitSearch *search, Id number)
{
    return g_array_index(search->purchase->trials, WaitTrial, number);
}

static bool run_trials(WaitSearch *search)
{
    WaitPurchase *purchase = search->purchase;
    if (!tasks_run((Tasks){purchase->trials->len - search->first_new, search->goal->threads,
                           replay_trial, search, search->goal->watch},
                   search->error))
        return false;
    for (; search->first_new < purchase->trials->len; search->first_new++) {
        WaitTrial trial = trial_at(search, (Id)search->first_new), *best = &purchase->best;
        if (!best->counts || trial.miss < best->miss ||
            (trial.miss == best->miss && trial.cost < best->cost))
            *best = trial;
    }
    return true;
}

/* The most of one type that may be had beside the other counts, in whole bundles. */
static int64_t most_of(const WaitSearch *search, const int64_t *counts, Id addable)
{
    const NodeType *type = type_of(search, addable);
    int64_t nodes = (int64_t)search->goal->problem.nodes.count, left = type->most,
            room = MIN(MAX(MOST_GROWTH * nodes, 100), MOST_NODES - nodes);
    for (Id a = 0; a < search->types; a++) {
        left -= a != addable && type_of(search, a)->family == type->family ? counts[a] : 0;
        room -= a != addable ? counts[a] : 0;
    }
    return MAX(MIN(left, room), 0) / type->multiple * type->multiple;
}

static Id propose_with(WaitSearch *search, const int64_t *counts, Id addable, int64_t count)
{
    g_autofree int64_t *changed = g_memdup2(counts, sizeof *counts * (size_t)search->types);
    changed[addable] = MIN(count, most_of(search, counts, addable));
    return propose(search, changed);
}

static double distance_of(const WaitSearch *search, Id number)
{
    return trial_at(search, number).miss +
           WEIGHT_OF_MEAN * g_array_index(search->means, double, number);
}

/* One step of each contender, whose gain for its price goes into its distance, negated. */
static bool try_steps(WaitSearch *search, Id from, double money, GArray *contenders, Id *best)
{
    g_autofree Id *steps = NEW_ARRAY(Id, search->types);
    WaitTrial now = trial_at(search, from);
    FOR_EACH (one, VIEW(Candidates, contenders)) {
        const NodeType *type = type_of(search, one->id);
        int64_t count = llround(fmin(money / fmax(type->price, 1e-9), MOST_NODES));
        steps[one->id] =
            propose_with(search, now.counts, one->id,
                         now.counts[one->id] + whole_multiples(MAX(count, 1), type->multiple));
    }
    if (!run_trials(search))
        return false;
    double most = 0;
    *best = NO_ID;
    for (guint i = 0; i < contenders->len; i++) {
        Candidate *one = &g_array_index(contenders, Candidate, i);
        double gain = (distance_of(search, from) - distance_of(search, steps[one->id])) /
                      fmax(trial_at(search, steps[one->id]).cost - now.cost, 1e-9);
        one->distance = -gain;
        *best = gain > most ? steps[one->id] : *best;
        most = fmax(most, gain);
    }
    return true;
}

static int compare_contenders(gconstpointer a, gconstpointer b)
{
    return ORDER(((const Candidate *)a)->distance, ((const Candidate *)b)->distance);
}

/* With several targets, the best types for one may be of no use to another. */
static bool climb(WaitSearch *search, Id from, GArray *contenders)
{
    double prices = 0;
    FOR_EACH (one, VIEW(Candidates, contenders))
        prices += log(fmax(type_of(search, one->id)->price, 1e-9));
    double money = exp(prices / contenders->len) *
                   fmax(FIRST_STEP * (double)search->goal->problem.nodes.count, 1);
    for (int step = 0; step < MOST_STEPS && search->purchase->best.miss > 0; step++) {
        Id next = NO_ID;
        if (!try_steps(search, from, money, contenders, &next))
            return false;
        money *= next == NO_ID ? 2 : 1.25;
        from = next == NO_ID ? from : next;
        g_array_sort(contenders, compare_contenders);
        if (next != NO_ID)
            g_array_set_size(contenders,
                             MIN(contenders->len, CONTENDERS * (guint)search->goal->targets.count));
    }
    return true;
}

static bool meets_with(WaitSearch *search, const int64_t *counts, Id addable, int64_t bundles,
                       bool *meets)
{
    Id number = propose_with(search, counts, addable, bundles * type_of(search, addable)->multiple);
    bool ok = run_trials(search);
    *meets = ok && trial_at(search, number).miss == 0;
    return ok;
}

/* The targets are met with `most` bundles of the type beside the other counts. */
static bool cut_back(WaitSearch *search, const int64_t *counts, Id addable, int64_t most)
{
    bool meets = false;
    for (int64_t failing = -1; most - failing > 1;) {
        int64_t middle = failing + (most - failing) / 2;
        if (!meets_with(search, counts, addable, middle, &meets))
            return false;
        *(meets ? &most : &failing) = middle;
    }
    for (int64_t count = most - 2; count >= MAX(most - 1 - PATIENCE, 0); count--) {
        if (!meets_with(search, counts, addable, count, &meets))
            return false;
        most = meets ? count : most;
    }
    return true;
}

static bool cut_all_back(WaitSearch *search)
{
    const WaitTrial *best = &search->purchase->best;
    for (Id a = 0; a < search->types; a++)
        if (best->counts[a] &&
            !cut_back(search, best->counts, a, best->counts[a] / type_of(search, a)->multiple))
            return false;
    return true;
}

/* The most that cost less than so much, which may be negative. */
static int64_t bundles_below(const NodeType *type, double money)
{
    double bundles = ceil(money / fmax(type->price, 1e-9) / (double)type->multiple - 1e-9) - 1;
    return (int64_t)CLAMP(bundles, -MOST_NODES, MOST_NODES);
}

static bool try_each_alone(WaitSearch *search, const int64_t *nothing, Candidates contenders)
{
    FOR_EACH (one, contenders) {
        const NodeType *type = type_of(search, one->id);
        int64_t most = MIN(bundles_below(type, search->purchase->best.cost),
                           most_of(search, nothing, one->id) / type->multiple);
        bool meets = false;
        if (most > 0 && (!meets_with(search, nothing, one->id, most, &meets) ||
                         (meets && !cut_back(search, nothing, one->id, most))))
            return false;
    }
    return true;
}

/* With `step` bundles more or fewer of one type, and the most of another that leaves it cheaper. */
static void propose_exchange(WaitSearch *search, WaitTrial from, Id changed, int64_t step, Id other)
{
    const NodeType *type = type_of(search, changed), *filler = type_of(search, other);
    g_autofree int64_t *counts = g_memdup2(from.counts, sizeof *counts * (size_t)search->types);
    counts[changed] += step * type->multiple;
    int64_t count =
        counts[other] +
        bundles_below(filler, -(double)(step * type->multiple) * type->price) * filler->multiple;
    counts[other] = 0;
    if (count >= 0 && counts[changed] >= 0 && counts[changed] <= most_of(search, counts, changed))
        propose_with(search, counts, other, count);
}

static void propose_exchanges(WaitSearch *search, Candidates contenders, int64_t step)
{
    WaitTrial from = search->purchase->best;
    FOR_EACH (one, contenders)
        FOR_EACH (other, contenders)
            for (int sign = -1; sign <= 1 && one != other; sign += 2)
                propose_exchange(search, from, one->id, sign * step, other->id);
}

/* Steps grow while they find nothing. */
static bool exchange(WaitSearch *search, Candidates contenders)
{
    const WaitPurchase *purchase = search->purchase;
    double most_trials = purchase->trials->len +
                         MOST_EXCHANGED_JOBS / (double)(search->goal->problem.jobs.count + 1000);
    for (int64_t step = 1; step <= MOST_NODES && purchase->trials->len < most_trials;) {
        double before = purchase->best.cost;
        propose_exchanges(search, contenders, step);
        if (!run_trials(search) || (purchase->best.cost < before && !cut_all_back(search)))
            return false;
        step = purchase->best.cost < before ? 1 : step + 1 + step / 4;
    }
    return true;
}

bool wait_purchase_find(const WaitGoal *goal, WaitPurchase *purchase, fp_error *error)
{
    *purchase = (WaitPurchase){interner_new(), ARRAY_OF(WaitTrial)};
    g_autoptr(GArray) means = ARRAY_OF(double), contenders = ARRAY_OF(Candidate);
    WaitSearch search = {goal, purchase, (Id)goal->choices->addables->len, means, .error = error};
    if (!search.types || search.types > MOST_ADDABLES)
        return fail(error,
                    "{target-wait} works with 1 to %d node types, and the {catalog} gives %d; a "
                    "type counts once for each partition that it could join",
                    MOST_ADDABLES, search.types);
    g_autofree int64_t *nothing = NEW_ARRAY(int64_t, search.types);
    for (Id a = 0; a < search.types; a++)
        APPEND(contenders, (Candidate){0, a});
    watch_stage(goal->watch, "trying purchases", 0);
    Id start = propose(&search, nothing);
    if (!run_trials(&search) || !climb(&search, start, contenders))
        return false;
    Candidates best = VIEW(Candidates, contenders);
    return purchase->best.miss > 0 ||
           (cut_all_back(&search) && try_each_alone(&search, nothing, best) &&
            exchange(&search, best));
}

void wait_purchase_clear(WaitPurchase *purchase)
{
    g_clear_pointer(&purchase->counts, interner_free);
    g_clear_pointer(&purchase->trials, g_array_unref);
}
