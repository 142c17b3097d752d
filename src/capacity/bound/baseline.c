#include "capacity/bound/baseline.h"

/* The search leaves placeholders alone, but no bound may count on that. */
static bool stays(const State *state, Id workload)
{
    return !rule_may_move(state, workload) &&
           state->fleet->workloads[workload].hold != HOLD_PLACEHOLDER;
}

static bool is_system(const State *state, Id workload)
{
    return state->fleet->classes[state->fleet->workloads[workload].class].role == ROLE_SYSTEM;
}

/* A counting sort of the ids whose key is not NO_ID. Returns where each key's ids start. */
static Id *sort_by_key(const Id *key_of, Id count, Id keys, GArray *sorted)
{
    Id *first = g_new0(Id, keys + 2);
    for (Id i = 0; i < count; i++)
        if (key_of[i] != NO_ID)
            first[key_of[i] + 2]++;
    for (Id k = 0; k < keys; k++)
        first[k + 2] += first[k + 1];
    g_array_set_size(sorted, (guint)first[keys + 1]);
    for (Id i = 0; i < count; i++)
        if (key_of[i] != NO_ID)
            g_array_index(sorted, Id, first[key_of[i] + 1]++) = i;
    return first;
}

static bool is_overfull(const State *state, Id node)
{
    for (Id r = 0; r < state->fleet->resource_count; r++)
        if (state_free_on(state, node)[r] < 0)
            return true;
    if (state->device_free)
        for (size_t d = state->first_device[node]; d < state->first_device[node + 1]; d++)
            if (state->device_free[d] < 0)
                return true;
    return false;
}

static void index_nodes(Baseline *baseline)
{
    const Fleet *fleet = baseline->fleet;
    g_autofree Id *group_of = g_new(Id, fleet->node_count);
    baseline->spare = g_new0(Wide, (size_t)fleet->group_count * (size_t)fleet->resource_count);
    for (Id n = 0; n < fleet->node_count; n++) {
        group_of[n] = baseline->start->status[n] == NODE_OPEN ? fleet->group_of[n] : NO_ID;
        if (group_of[n] == NO_ID)
            continue;
        for (Id r = 0; r < fleet->resource_count; r++)
            baseline->spare[group_of[n] * fleet->resource_count + r] +=
                MAX(0, state_free_on(baseline->start, n)[r]);
        if (is_overfull(baseline->start, n))
            APPEND(baseline->overfull, n);
        baseline->limits_pods |=
            amounts_find(fleet->nodes[n].allocatable, RESOURCE_PODS) != MOST_AMOUNT;
    }
    baseline->first_of_group =
        sort_by_key(group_of, fleet->node_count, fleet->group_count, baseline->open_nodes);
}

/* What a workload takes where it is, beyond its class's request, it may not take after a move. */
static void release_excess(Baseline *baseline, Id w)
{
    const Fleet *fleet = baseline->fleet;
    Id node = baseline->start->seats[w].node;
    const Request *asked = fleet_request(fleet, fleet->workloads[w].class),
                  *held = fleet_request_on(fleet, w, node);
    if (baseline->start->status[node] != NODE_OPEN || (held == asked && !asked->whole.count))
        return;
    FOR_EACH (amount, held->amounts)
        baseline->spare[fleet->group_of[node] * fleet->resource_count + amount->resource] +=
            request_takes(held, amount, &fleet->nodes[node]) -
            amounts_find(asked->amounts, (Id)amount->resource);
}

static void copy_requests(Baseline *baseline, const Interner *requests)
{
    size_t total = 0;
    for (Id r = 0; r < interned_count(requests); r++)
        total += ((const Request *)interned_at(requests, r))->amounts.count;
    Amount *next = baseline->amounts = NEW_ARRAY(Amount, total);
    for (Id r = 0; r < interned_count(requests); r++) {
        Request request = *(const Request *)interned_at(requests, r);
        Amounts scattered = request.amounts;
        request.amounts.items = next;
        FOR_EACH (amount, scattered)
            *next++ = *amount;
        APPEND(baseline->requests, request);
    }
}

static void gather_batches(Baseline *baseline)
{
    const Fleet *fleet = baseline->fleet;
    g_autoptr(Interner) requests = interner_new();
    g_autoptr(Interner) keys = interner_new();
    FOR_EACH (w, VIEW(Ids, baseline->movable)) {
        const Workload *workload = &fleet->workloads[*w];
        Cohort cohort = {workload->reach, fleet->group_of[baseline->start->seats[*w].node]};
        Batch batch = {
            intern_number(baseline->cohorts, &cohort, sizeof cohort),
            intern_number(requests, fleet_request(fleet, workload->class), sizeof(Request)), 0};
        Id b = intern_number(keys, &batch, sizeof batch);
        if (b == (Id)baseline->batches->len)
            APPEND(baseline->batches, batch);
        g_array_index(baseline->batches, Batch, b).count++;
        release_excess(baseline, *w);
        baseline->constrains_movables |= class_is_constrained(&fleet->classes[workload->class]);
    }

    copy_requests(baseline, requests);
    size_t resources = (size_t)fleet->resource_count;
    baseline->load = g_new0(Wide, (size_t)interned_count(baseline->cohorts) * resources);
    for (guint b = 0; b < baseline->batches->len; b++) {
        const Batch *batch = &g_array_index(baseline->batches, Batch, b);
        FOR_EACH (amount, g_array_index(baseline->requests, Request, batch->request).amounts)
            baseline->load[(size_t)batch->cohort * resources + (size_t)amount->resource] +=
                (Wide)amount->amount * batch->count;
    }
}

static void index_cohorts(Baseline *baseline)
{
    for (Id l = 0; l < interned_count(baseline->cohorts); l++) {
        const Cohort *cohort = interned_at(baseline->cohorts, l);
        APPEND(ids_for(baseline->cohorts_in, cohort->group), l);
        if (ids_of(baseline->groups_of, cohort->reach).count)
            continue;
        GArray *groups = ids_for(baseline->groups_of, cohort->reach);
        for (Id g = 0; g < baseline->fleet->group_count; g++)
            if (!baseline->fleet->verdicts[cohort->reach][g])
                APPEND(groups, g);
    }
}

Baseline *baseline_new(const State *start)
{
    const Fleet *fleet = start->fleet;
    Baseline *baseline = g_new(Baseline, 1);
    *baseline = (Baseline){.fleet = fleet,
                           .start = start,
                           .floor = state_copy_some(start, stays),
                           .bare = state_copy_some(start, is_system),
                           .movable = ARRAY_OF(Id),
                           .open_nodes = ARRAY_OF(Id),
                           .overfull = ARRAY_OF(Id),
                           .cohorts = interner_new(),
                           .requests = ARRAY_OF(Request),
                           .batches = ARRAY_OF(Batch),
                           .cohorts_in = ids_table_new(),
                           .groups_of = ids_table_new()};
    g_autofree Id *class_of = g_new(Id, fleet->workload_count);
    for (Id w = 0; w < fleet->workload_count; w++)
        class_of[w] = rule_may_move(start, w) ? fleet->workloads[w].class : NO_ID;
    baseline->first_of_class =
        sort_by_key(class_of, fleet->workload_count, fleet->class_count, baseline->movable);
    index_nodes(baseline);
    gather_batches(baseline);
    index_cohorts(baseline);
    return baseline;
}

void baseline_free(Baseline *baseline)
{
    if (!baseline)
        return;
    state_free(baseline->floor);
    state_free(baseline->bare);
    g_array_unref(baseline->movable);
    g_array_unref(baseline->open_nodes);
    g_array_unref(baseline->overfull);
    g_array_unref(baseline->batches);
    g_hash_table_unref(baseline->cohorts_in);
    g_hash_table_unref(baseline->groups_of);
    interner_free(baseline->cohorts);
    g_array_unref(baseline->requests);
    g_free(baseline->amounts);
    g_free(baseline->first_of_class);
    g_free(baseline->first_of_group);
    g_free(baseline->load);
    g_free(baseline->spare);
    g_free(baseline);
}

Bottleneck baseline_bottleneck(const Baseline *baseline, Id class)
{
    const Fleet *fleet = baseline->fleet;
    const uint8_t *verdicts = fleet->verdicts[fleet->classes[class].reach];
    Bottleneck bottleneck = {NO_ID};
    for (Id g = 0; g < fleet->group_count; g++)
        bottleneck.nodes += verdicts[g] ? 0 : (int64_t)baseline_nodes_of(baseline, g).count;
    FOR_EACH (amount, fleet_request(fleet, class)->amounts) {
        Wide spare = 1;
        for (Id g = 0; g < fleet->group_count; g++)
            spare += verdicts[g]
                         ? 0
                         : baseline->spare[(int64_t)g * fleet->resource_count + amount->resource];
        double share = (double)amount->amount / (double)spare;
        if (share > bottleneck.share)
            bottleneck = (Bottleneck){(Id)amount->resource, share, bottleneck.nodes};
    }
    return bottleneck;
}
