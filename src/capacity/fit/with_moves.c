/* Classes that reach the same nodes, and are short of the same resource, are served by much the
 * same moves. So they form a family, in which each search goes on from where the last one ended. */
#include "capacity/fit/with_moves.h"

#include "base/tasks.h"
#include "capacity/bound/aggregate.h"
#include "capacity/search/search.h"
#include "fleet/gang.h"

#include <math.h>

enum {
    /* Of one plan's work, for each class and workload. */
    WORK_TO_GO_ALONE = 300,
    WORK_TO_BE_THOROUGH = 8,
    CYCLES_ALONE = 2,
    WORKLOADS_COPIED_FOR_AN_UNDOING = 16, /* in the time that undoing one move takes */
    MOST_TIGHTENED = 16,
    MOST_COLUMNS_TO_TIGHTEN = 20000,
};

/* In a family, a class that has closed this share of its gap leaves the work to the others. */
static const double GOOD_ENOUGH = 0.95;
/* A class may take so many times its share of the work, since it works for those after it too. */
static const double MOST_SHARES = 1.5;
/* A search needs work by the share of the spare room that it is to win, and this much anyway. */
static const double LEAST_NEED = 0.05;
static const Fraction FOR_A_THOROUGH_TABLE = {2, 1};
static const Fraction FOR_GATHERING = {2, 5};

/* How a table is searched depends on the work that each of its classes can have. */
typedef enum {
    TABLE_CLASS_BY_CLASS, /* each from the start, which needs the fewest moves */
    TABLE_THOROUGH,       /* in families, the smallest first, with the work of two plans */
    TABLE_BRISK,          /* the largest first, since their room holds most of the small ones too */
} TableMethod;

typedef struct {
    ClassFit *fit;
    double urgency;
    Bottleneck bottleneck;
} Sibling;
typedef LIST_OF(Sibling) Siblings;

typedef struct {
    GArray *siblings;
    double urgency; /* of them all */
    Budget budget;
} ClassFamily;
typedef LIST_OF(ClassFamily) ClassFamilies;

/* What one thread searches and checks on, for one family after another. */
typedef struct {
    Mover *mover;
    State *witness;
    Room *rooms;
    guint replayed; /* of the mover's moves */
} Workbench;

typedef struct {
    const Baseline *baseline;
    uint64_t seed;
    ClassFamilies families;
    Workbench *benches; /* by worker */
} FamilySearch;

static double urgency_of(const MeasuredClass *measured)
{
    const fp_class_fit *figures = &measured->fit->figures;
    double used = figures->capacity ? 1 - (double)figures->fits_now / (double)figures->capacity : 1;
    return measured->any_short                        ? 10
           : measured->fit->listing != LISTING_RANKED ? 1
                                                      : 1 + 2 * used * used * used;
}

static int compare_siblings(gconstpointer left, gconstpointer right, gpointer method)
{
    int order = ORDER(((const Sibling *)left)->bottleneck.share,
                      ((const Sibling *)right)->bottleneck.share);
    return *(const TableMethod *)method == TABLE_BRISK ? -order : order;
}

static void family_clear(gpointer family)
{
    g_array_unref(((ClassFamily *)family)->siblings);
}

static GArray *form_families(const Baseline *baseline, MeasuredClasses classes, bool go_alone)
{
    const Fleet *fleet = baseline->fleet;
    GArray *families = ARRAY_OF(ClassFamily);
    g_array_set_clear_func(families, family_clear);
    g_autoptr(Interner) keys = interner_new();
    FOR_EACH (measured, classes) {
        const Class *class = &fleet->classes[measured->fit->class];
        if (measured->fit->figures.fits_now == measured->fit->figures.fits_at_most)
            continue;
        Id c = measured->fit->class;
        Sibling sibling = {measured->fit, urgency_of(measured), baseline_bottleneck(baseline, c)};
        const fp_class_fit *figures = &measured->fit->figures;
        sibling.urgency *=
            LEAST_NEED +
            MIN((double)(figures->fits_at_most - figures->fits_now) * sibling.bottleneck.share, 1);
        Id key[] = {class->reach, sibling.bottleneck.resource, class_is_thin(fleet, c),
                    go_alone ? c : NO_ID};
        Id f = intern_number(keys, key, sizeof key);
        if (f == (Id)families->len)
            APPEND(families, (ClassFamily){ARRAY_OF(Sibling)});
        g_array_index(families, ClassFamily, f).urgency += sibling.urgency;
        APPEND(g_array_index(families, ClassFamily, f).siblings, sibling);
    }
    return families;
}

/* Work grows with a family's nodes and with its classes, but more slowly than either. */
static double weight_of(const ClassFamily *family)
{
    double nodes = (double)g_array_index(family->siblings, Sibling, 0).bottleneck.nodes;
    return sqrt((1 + nodes) * family->urgency * sqrt(family->urgency));
}

static void share_out(GArray *families, Budget whole, TableMethod method)
{
    ClassFamily *all = (void *)families->data;
    double total = 0;
    for (guint f = 0; f < families->len; f++) {
        g_array_sort_with_data(all[f].siblings, compare_siblings, &method);
        total += weight_of(&all[f]);
    }
    for (guint f = 0; f < families->len; f++)
        all[f].budget =
            budget_of(1 + (int64_t)((double)whole.left * weight_of(&all[f]) / total), whole.watch);
}

/* Whether a new bench is quicker than undoing this one's moves. */
static bool is_past_undoing(const Workbench *bench)
{
    return bench->replayed >
           (guint)bench->mover->fleet->workload_count / WORKLOADS_COPIED_FOR_AN_UNDOING;
}

/* Replays the moves that are new, and counts what then fits. */
static bool take_count(Workbench *bench, ClassFit *fit, fp_error *error)
{
    const GArray *log = bench->mover->moves;
    const Fleet *fleet = bench->mover->fleet;
    Moves news = {log->len > bench->replayed ? &g_array_index(log, Move, bench->replayed) : NULL,
                  log->len - bench->replayed};
    if (!checker_replay(bench->witness, news, error))
        return false;
    bench->replayed = log->len;
    if (is_past_undoing(bench)) {
        state_forget(bench->mover->state);
        state_forget(bench->witness);
    }
    int64_t copies = count_copies(bench->witness, fit->class, bench->rooms).copies;
    if (fleet->classes[fit->class].spec->gang.size)
        copies = gang_count_in(fleet, fit->class, bench->rooms);
    if (copies > fit->figures.fits_with_moves) {
        fit->figures.fits_with_moves = copies;
        fit->figures.moves = log->len;
        if (fit->witness)
            g_array_append_vals(g_array_set_size(fit->witness, 0), log->data, log->len);
    }
    return true;
}

/* The shape that asks, for each unit of the scarcest resource, as much as any of the family does.
 * It has as many units as the class. */
static GArray *widest_shape(const Fleet *fleet, Siblings siblings, Id class)
{
    GArray *shape = ARRAY_OF(Amount);
    Id scarcest = siblings.items->bottleneck.resource;
    int64_t unit = amounts_find(fleet_request(fleet, class)->amounts, scarcest);
    for (Id r = 0; unit && r < fleet->resource_count; r++) {
        double most = 0;
        FOR_EACH (sibling, siblings) {
            Amounts amounts = fleet_request(fleet, sibling->fit->class)->amounts;
            most = MAX(most,
                       (double)amounts_find(amounts, r) / (double)amounts_find(amounts, scarcest));
        }
        if (most > 0)
            APPEND(shape,
                   (Amount){r, (int64_t)MIN(ceil(most * (double)unit), (double)MOST_AMOUNT)});
    }
    return shape;
}

static void gather_for(const Baseline *baseline, Mover *mover, Siblings siblings, Budget *budget)
{
    Id class = siblings.items[siblings.count / 2].fit->class;
    g_autoptr(GArray) shape = widest_shape(mover->fleet, siblings, class);
    g_auto(Bound) bound = bound_with_moves(baseline, class, FP_UNLIMITED);
    mover->budget = budget_split(budget, budget_part(budget, FOR_GATHERING).left);
    search_gather(mover, &(Headroom){baseline, class, &bound}, VIEW(Amounts, shape));
    budget_join(budget, mover->budget);
}

static void search_for(const Baseline *baseline, Mover *mover, ClassFit *fit, int64_t enough,
                       int cycles)
{
    const Fleet *fleet = mover->fleet;
    const Class *class = &fleet->classes[fit->class];
    bool is_gang = class->spec->gang.size;
    g_auto(Bound) bound = bound_with_moves(baseline, fit->class,
                                           is_gang             ? -1
                                           : mover->moves->len ? FP_UNLIMITED
                                                               : fit->figures.fits_now);
    Found found = search_moves(
        mover, &(Headroom){baseline, fit->class, &bound, is_gang ? bound.copies : enough, cycles});
    /* Having tried everything is a proof too, unless choices of device or moves of placeholders
     * were left out, or new copies could themselves open the way for moves. */
    if (found.exhausted && !fleet->shares_gpus && !fleet->has_placeholders &&
        !class_is_constrained(class) && !is_gang)
        fit->figures.fits_at_most = found.copies;
}

static bool search_family(const Baseline *baseline, Workbench *bench, const ClassFamily *family,
                          fp_error *error)
{
    Siblings siblings = VIEW(Siblings, family->siblings);
    Budget budget = family->budget;
    double urgency_left = family->urgency, good_enough = siblings.count > 1 ? GOOD_ENOUGH : 1;
    if (siblings.count > 1)
        gather_for(baseline, bench->mover, siblings, &budget);
    FOR_EACH (sibling, siblings) {
        const fp_class_fit *figures = &sibling->fit->figures;
        int64_t enough =
            figures->fits_now +
            (int64_t)ceil(good_enough * (double)(figures->fits_at_most - figures->fits_now));
        double share = MIN(1, MOST_SHARES * sibling->urgency / urgency_left);
        urgency_left -= sibling->urgency;
        if (bench->mover->moves->len && !take_count(bench, sibling->fit, error))
            return false;
        if (figures->fits_with_moves >= enough || !budget_remains(&budget))
            continue;
        bench->mover->budget = budget_split(&budget, 1 + (int64_t)(share * (double)budget.left));
        search_for(baseline, bench->mover, sibling->fit, enough,
                   siblings.count > 1 ? 0 : CYCLES_ALONE);
        budget_join(&budget, bench->mover->budget);
        if (!take_count(bench, sibling->fit, error))
            return false;
    }
    return true;
}

static void workbench_clear(Workbench *bench)
{
    mover_free(bench->mover);
    state_free(bench->witness);
    g_free(bench->rooms);
    *bench = (Workbench){0};
}

static bool family_task(void *context, int64_t number, int worker, fp_error *error)
{
    const FamilySearch *search = context;
    const State *start = search->baseline->start;
    Workbench *bench = &search->benches[worker];
    if (!bench->mover)
        *bench = (Workbench){mover_new(start, NULL), state_copy(start),
                             g_new(Room, start->fleet->node_count)};
    size_t mark = state_mark(bench->witness);
    bench->mover->budget = search->families.items[number].budget;
    bench->mover->random = random_stream(search->seed, (uint64_t)number);
    bool is_legal = search_family(search->baseline, bench, &search->families.items[number], error);
    if (is_past_undoing(bench)) {
        workbench_clear(bench);
        return is_legal;
    }
    mover_return(bench->mover, (Checkpoint){0});
    state_rollback(bench->witness, mark);
    bench->replayed = 0;
    return is_legal;
}

static double share_closed(const ClassFit *fit)
{
    const fp_class_fit *figures = &fit->figures;
    return (double)(figures->fits_with_moves - figures->fits_now + 1) /
           (double)(figures->fits_at_most - figures->fits_now + 1);
}

static int compare_by_range(gconstpointer a, gconstpointer b)
{
    return ORDER(share_closed(((const MeasuredClass *)a)->fit),
                 share_closed(((const MeasuredClass *)b)->fit));
}

/* Where the search ends far from a bound, the bound is often at fault. A better one is too slow for
 * all. */
static void tighten_widest(const Baseline *baseline, MeasuredClasses classes, Watch *watch)
{
    const Fleet *fleet = baseline->fleet;
    g_autoptr(GArray) widest =
        g_array_append_vals(ARRAY_OF(MeasuredClass), classes.items, (guint)classes.count);
    g_array_sort(widest, compare_by_range);
    bool is_quick = (int64_t)fleet->class_count * fleet->group_count <= MOST_COLUMNS_TO_TIGHTEN;
    g_autoptr(GArray) wanted = ARRAY_OF(WantedClass);
    g_autoptr(GPtrArray) all_figures = g_ptr_array_new();
    for (guint i = 0; is_quick && i < MIN(widest->len, MOST_TIGHTENED); i++) {
        ClassFit *fit = g_array_index(widest, MeasuredClass, i).fit;
        if (share_closed(fit) >= GOOD_ENOUGH || fleet->classes[fit->class].spec->gang.size)
            continue;
        g_auto(Bound) bound = bound_with_moves(baseline, fit->class, FP_UNLIMITED);
        g_ptr_array_add(all_figures, &fit->figures);
        APPEND(wanted, (WantedClass){fit->class, g_steal_pointer(&bound.caps)});
    }
    if (wanted->len)
        aggregate_most_copies(baseline, wanted, watch);
    for (guint i = 0; i < wanted->len; i++) {
        WantedClass one = g_array_index(wanted, WantedClass, i);
        fp_class_fit *figures = all_figures->pdata[i];
        /* Less than what was replayed would be a fault of the solver's tolerances. */
        if (one.most >= figures->fits_with_moves)
            figures->fits_at_most = MIN(one.most, figures->fits_at_most);
        g_free(one.caps);
    }
}

static TableMethod method_for(const Baseline *baseline, MeasuredClasses classes, Budget budget)
{
    int64_t each =
        budget.left / (int64_t)MAX(classes.count, 1) / MAX(baseline->fleet->workload_count, 1);
    if (each >= WORK_TO_GO_ALONE || search_is_small(baseline->start, baseline->movable->len))
        return TABLE_CLASS_BY_CLASS;
    return each >= WORK_TO_BE_THOROUGH ? TABLE_THOROUGH : TABLE_BRISK;
}

bool fit_search_moves(const Baseline *baseline, MeasuredClasses classes,
                      const fp_fit_options *options, Watch *watch, fp_error *error)
{
    const Fleet *fleet = baseline->fleet;
    Budget budget =
        search_budget(fleet, (SearchOptions){.effort = options->effort, .watch = watch});
    TableMethod method = method_for(baseline, classes, budget);
    budget = method == TABLE_THOROUGH ? budget_part(&budget, FOR_A_THOROUGH_TABLE) : budget;
    g_autoptr(GArray) families = form_families(baseline, classes, method == TABLE_CLASS_BY_CLASS);
    share_out(families, budget, method);
    watch_stage(watch, "searching for moves", (double)budget.left);

    int workers = threads_for(options->threads, families->len);
    g_autofree Workbench *benches = NEW_ARRAY(Workbench, workers);
    FamilySearch search = {baseline, options->seed, VIEW(ClassFamilies, families), benches};
    bool ok = tasks_run((Tasks){families->len, workers, family_task, &search, watch}, error);
    for (int w = 0; w < workers; w++)
        workbench_clear(&benches[w]);
    if (ok)
        tighten_widest(baseline, classes, watch);
    return ok;
}
