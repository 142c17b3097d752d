#include "capacity/scheduler/scores.h"

#include "base/range.h"
#include "capacity/scheduler/leanings.h"
#include "text/text.h"

#include <math.h>

enum {
    FULL_SCORE = 100,
    TAINT_WEIGHT = 3,
    NODE_AFFINITY_WEIGHT = 2,
    POD_AFFINITY_WEIGHT = 2,
    SPREAD_WEIGHT = 2,
    LEAST_IMAGE_BYTES = 23 << 20,  /* that earn anything */
    MOST_IMAGE_BYTES = 1000 << 20, /* that earn more, for each container */
};

struct Scorer {
    const State *state;
    Surcharge *surcharges, *first_surcharges; /* by node: the sum of its workloads' */
    Id *node_of, *first_node_of; /* by workload; unlike the seats, this fits in a core's cache */
    LeaningsCache *cache;
    Surcharge *sizes;   /* by node: its allocatable CPU and memory */
    int64_t *by_domain; /* all zeros between uses */
    double *raw;        /* by candidate: a score before it is normalised */
};

/* One workload and its candidates. */
typedef struct {
    Scorer *scorer;
    const Workload *workload;
    const Leanings *leanings;
    Ids nodes;
    int64_t *totals;
} Scoring;

void scorer_count(Scorer *scorer, Id workload, int64_t step)
{
    const Preferences *preferences = scorer->state->fleet->workloads[workload].preferences;
    Id node = scorer->state->seats[workload].node;
    scorer->node_of[workload] = step > 0 ? node : NO_ID;
    if (!preferences || node == NO_ID)
        return;
    scorer->surcharges[node].cpu += step * preferences->surcharge.cpu;
    scorer->surcharges[node].memory += step * preferences->surcharge.memory;
}

void scorer_restart(Scorer *scorer)
{
    const Fleet *fleet = scorer->state->fleet;
    memcpy(scorer->surcharges, scorer->first_surcharges,
           (size_t)fleet->node_count * sizeof(Surcharge));
    memcpy(scorer->node_of, scorer->first_node_of, (size_t)fleet->workload_count * sizeof(Id));
}

Scorer *scorer_new(const State *state)
{
    const Fleet *fleet = state->fleet;
    Scorer *scorer = g_new(Scorer, 1);
    *scorer = (Scorer){state,
                       .surcharges = NEW_ARRAY(Surcharge, fleet->node_count),
                       .node_of = NEW_ARRAY(Id, fleet->workload_count),
                       .cache = leanings_cache_new(fleet),
                       .sizes = NEW_ARRAY(Surcharge, fleet->node_count),
                       .by_domain = NEW_ARRAY(int64_t, fleet->node_count),
                       .raw = NEW_ARRAY(double, fleet->node_count)};
    for (Id w = 0; w < fleet->workload_count; w++)
        scorer_count(scorer, w, 1);
    scorer->first_surcharges = COPY_OF(scorer->surcharges, fleet->node_count + 1);
    scorer->first_node_of = COPY_OF(scorer->node_of, fleet->workload_count + 1);
    for (Id n = 0; n < fleet->node_count; n++)
        scorer->sizes[n] = (Surcharge){amounts_find(fleet->nodes[n].allocatable, RESOURCE_CPU),
                                       amounts_find(fleet->nodes[n].allocatable, RESOURCE_MEMORY)};
    return scorer;
}

void scorer_free(Scorer *scorer)
{
    leanings_cache_free(scorer->cache);
    g_free(scorer->surcharges);
    g_free(scorer->first_surcharges);
    g_free(scorer->node_of);
    g_free(scorer->first_node_of);
    g_free(scorer->sizes);
    g_free(scorer->by_domain);
    g_free(scorer->raw);
    g_free(scorer);
}

static int64_t percent_left(int64_t left, int64_t size)
{
    if (left <= 0 || !size)
        return 0;
    return left < INT64_MAX / FULL_SCORE ? left * FULL_SCORE / size : left / (size / FULL_SCORE);
}

static double share_used(int64_t left, int64_t size)
{
    return MIN((double)(size - left) / (double)size, 1);
}

/* NodeResourcesFit likes the node that is left emptiest, and BalancedAllocation the one whose CPU
 * and memory are left equally full. Only the first counts surcharges. */
static void score_resources(const Scoring *scoring)
{
    const Scorer *scorer = scoring->scorer;
    Amounts amounts = fleet_request(scorer->state->fleet, scoring->workload->class)->amounts;
    int64_t cpu = amounts_find(amounts, RESOURCE_CPU);
    int64_t memory = amounts_find(amounts, RESOURCE_MEMORY);
    const Preferences *preferences = scoring->workload->preferences;
    Surcharge own = preferences ? preferences->surcharge : (Surcharge){0};
    for (size_t i = 0; i < scoring->nodes.count; i++) {
        Id n = scoring->nodes.items[i];
        Surcharge size = scorer->sizes[n], others = scorer->surcharges[n];
        int64_t cpu_left = state_free_on(scorer->state, n)[RESOURCE_CPU] - cpu;
        int64_t memory_left = state_free_on(scorer->state, n)[RESOURCE_MEMORY] - memory;
        int64_t emptiness = percent_left(cpu_left - own.cpu - others.cpu, size.cpu) +
                            percent_left(memory_left - own.memory - others.memory, size.memory);
        bool has_both = size.cpu && size.memory;
        double gap =
            has_both ? fabs(share_used(cpu_left, size.cpu) - share_used(memory_left, size.memory))
                     : 0;
        scoring->totals[i] = (has_both ? emptiness / 2 : emptiness) +
                             (cpu || memory ? (int64_t)((1 - gap / 2) * FULL_SCORE) : 0);
    }
}

/* Adds each node's value as a share of the highest. */
static void score_by_node(const Scoring *scoring, const int32_t *values, int64_t weight)
{
    int64_t highest = 0;
    FOR_EACH (n, values ? scoring->nodes : (Ids){0})
        highest = MAX(highest, values[*n]);
    for (size_t i = 0; highest && i < scoring->nodes.count; i++)
        scoring->totals[i] +=
            weight * (FULL_SCORE * (int64_t)values[scoring->nodes.items[i]] / highest);
}

static void score_images(const Scoring *scoring)
{
    const int64_t *bytes = scoring->leanings->image_bytes;
    int64_t most = MOST_IMAGE_BYTES * (int64_t)scoring->workload->preferences->images.count;
    for (size_t i = 0; bytes && i < scoring->nodes.count; i++) {
        int64_t counted = CLAMP(bytes[scoring->nodes.items[i]], LEAST_IMAGE_BYTES, most);
        scoring->totals[i] +=
            FULL_SCORE * (counted - LEAST_IMAGE_BYTES) / (most - LEAST_IMAGE_BYTES);
    }
}

static void clear_domains(const Scorer *scorer, const Scope *scope)
{
    memset(scorer->by_domain, 0, (size_t)scope->domains * sizeof *scorer->by_domain);
}

static void add_pulls(const Scoring *scoring, const ScopedPulls *list)
{
    const Scorer *scorer = scoring->scorer;
    FOR_EACH (pull, list->pulls) {
        Id node = scorer->node_of[pull->workload];
        if (node != NO_ID && list->scope->domain_of[node] != NO_ID)
            scorer->by_domain[list->scope->domain_of[node]] += pull->weight;
    }
    for (size_t i = 0; i < scoring->nodes.count; i++) {
        Id domain = list->scope->domain_of[scoring->nodes.items[i]];
        scorer->raw[i] += domain == NO_ID ? 0 : (double)scorer->by_domain[domain];
    }
    clear_domains(scorer, list->scope);
}

/* Of the raw scores, less those that are NAN. */
static Range range_of_raw(const Scoring *scoring)
{
    Range range = {INFINITY, -INFINITY};
    for (size_t i = 0; i < scoring->nodes.count; i++) {
        double raw = scoring->scorer->raw[i];
        range.low = raw < range.low ? raw : range.low;
        range.high = raw > range.high ? raw : range.high;
    }
    return range;
}

static void score_pod_affinity(const Scoring *scoring)
{
    double *raw = scoring->scorer->raw;
    if (!scoring->leanings->pulls.count)
        return;
    memset(raw, 0, scoring->nodes.count * sizeof *raw);
    FOR_EACH (list, scoring->leanings->pulls)
        add_pulls(scoring, list);
    Range range = range_of_raw(scoring);
    for (size_t i = 0; range.high > range.low && i < scoring->nodes.count; i++)
        scoring->totals[i] +=
            POD_AFFINITY_WEIGHT *
            (int64_t)(FULL_SCORE * ((raw[i] - range.low) / (range.high - range.low)));
}

static bool is_ignored(const Leanings *leanings, Id node)
{
    FOR_EACH (spread, leanings->needs_every_key ? leanings->spreads : (SoftSpreads){0})
        if (spread->scope->domain_of[node] == NO_ID)
            return true;
    return false;
}

/* Among the candidates. Those with no label are one more, where they are not ignored. */
static int64_t count_domains(const Scoring *scoring, const Scope *scope)
{
    const Scorer *scorer = scoring->scorer;
    bool is_by_node = text_equal(scope->key, HOSTNAME_KEY);
    int64_t domains = 0, unlabelled = 0;
    for (size_t i = 0; i < scoring->nodes.count; i++) {
        Id domain = scope->domain_of[scoring->nodes.items[i]];
        if (!isnan(scorer->raw[i]))
            domains +=
                is_by_node || !(domain == NO_ID ? unlabelled++ : scorer->by_domain[domain]++);
    }
    if (!is_by_node)
        clear_domains(scorer, scope);
    return domains;
}

/* A pod in one of few domains weighs less than a pod in one of many. */
static void add_crowding(const Scoring *scoring, const SoftSpread *spread)
{
    const Scorer *scorer = scoring->scorer;
    const Fleet *fleet = scorer->state->fleet;
    double weight = log((double)count_domains(scoring, spread->scope) + 2);
    unsigned refusals = (spread->rule->honors_affinity ? VERDICT_AFFINITY : 0U) |
                        (spread->rule->honors_taints ? VERDICT_TAINT : 0U);
    FOR_EACH (w, spread->counted) {
        Id node = scorer->node_of[*w];
        if (node != NO_ID && spread->scope->domain_of[node] != NO_ID &&
            !(fleet_verdict(fleet, scoring->workload->reach, node) & refusals) &&
            !is_ignored(scoring->leanings, node))
            scorer->by_domain[spread->scope->domain_of[node]]++;
    }
    for (size_t i = 0; i < scoring->nodes.count; i++) {
        Id domain = spread->scope->domain_of[scoring->nodes.items[i]];
        if (domain != NO_ID)
            scorer->raw[i] +=
                (double)scorer->by_domain[domain] * weight + (spread->rule->max_skew - 1);
    }
    clear_domains(scorer, spread->scope);
}

static void score_spreads(const Scoring *scoring)
{
    double *raw = scoring->scorer->raw;
    if (!scoring->leanings->spreads.count)
        return;
    for (size_t i = 0; i < scoring->nodes.count; i++)
        raw[i] = is_ignored(scoring->leanings, scoring->nodes.items[i]) ? NAN : 0;
    FOR_EACH (spread, scoring->leanings->spreads)
        add_crowding(scoring, spread);
    for (size_t i = 0; i < scoring->nodes.count; i++)
        raw[i] = round(raw[i]);
    Range range = range_of_raw(scoring);
    for (size_t i = 0; i < scoring->nodes.count; i++)
        if (!isnan(raw[i]))
            scoring->totals[i] +=
                SPREAD_WEIGHT *
                (range.high > 0
                     ? (int64_t)(FULL_SCORE * (range.high + range.low - raw[i]) / range.high)
                     : FULL_SCORE);
}

void scorer_score(Scorer *scorer, Id w, Ids nodes, int64_t *totals, Budget *budget)
{
    const Workload *workload = &scorer->state->fleet->workloads[w];
    Scoring scoring = {scorer, workload, NULL, nodes, totals};
    score_resources(&scoring);
    budget_spend(budget, (int64_t)nodes.count);
    if (!workload->preferences)
        return;
    scoring.leanings = leanings_of(scorer->cache, w);
    score_by_node(&scoring, scoring.leanings->untolerated, -TAINT_WEIGHT);
    score_by_node(&scoring, scoring.leanings->preferred, NODE_AFFINITY_WEIGHT);
    score_images(&scoring);
    score_pod_affinity(&scoring);
    score_spreads(&scoring);

    enum {
        READS_PER_LOOK = 8 /* reading where a workload is costs far less than a look at a node */
    };
    FOR_EACH (list, scoring.leanings->pulls)
        budget_spend(budget, (int64_t)list->pulls.count / READS_PER_LOOK);
    FOR_EACH (spread, scoring.leanings->spreads)
        budget_spend(budget, (int64_t)spread->counted.count / READS_PER_LOOK);
}
