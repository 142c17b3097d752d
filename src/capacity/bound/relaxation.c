#include "capacity/bound/relaxation.h"

/* What the flow is made of, in the unit of one resource or in slots. */
typedef struct {
    const Baseline *baseline;
    Wide unit;   /* of one copy */
    Wide *spare; /* by group */
    Wide *load;  /* by cohort */
} Measures;

static int64_t slots_taken(const Baseline *baseline, const Request *by, const Request *slot)
{
    int64_t slots = FP_UNLIMITED;
    FOR_EACH (amount, slot->amounts) {
        if (amount->resource == RESOURCE_PODS && !baseline->limits_pods)
            continue;
        int64_t held = amounts_find(by->amounts, (Id)amount->resource);
        if (held < amount->amount)
            return 0;
        slots = MIN(slots, held / amount->amount);
    }
    /* A share cannot be pieced together from two devices. */
    if (slot->gpus == 1)
        slots = MIN(slots, (int64_t)by->gpus * (by->gpu_share / slot->gpu_share));
    else if (slot->gpus && (slot->gpu_share < MILLI || by->gpu_share < MILLI))
        slots = 0;
    return slots;
}

static void measure_slots(Measures *measures, const Class *class)
{
    const Baseline *baseline = measures->baseline;
    const Fleet *fleet = baseline->fleet;
    const Request *slot = &class->spec->request;
    g_autofree int64_t *taken = g_new(int64_t, baseline->requests->len);
    for (guint r = 0; r < baseline->requests->len; r++)
        taken[r] = slots_taken(baseline, &g_array_index(baseline->requests, Request, r), slot);

    FOR_EACH (n, VIEW(Ids, baseline->open_nodes))
        measures->spare[fleet->group_of[*n]] +=
            rule_resource_room(baseline->floor, class, *n).copies;
    for (guint b = 0; b < baseline->batches->len; b++) {
        const Batch *batch = &g_array_index(baseline->batches, Batch, b);
        measures->load[batch->cohort] += (Wide)taken[batch->request] * batch->count;
    }
    for (Id c = 0; c < interned_count(baseline->cohorts); c++)
        measures->spare[((const Cohort *)interned_at(baseline->cohorts, c))->group] -=
            measures->load[c];
    /* What overfills one node takes nothing from its neighbours. */
    FOR_EACH (n, VIEW(Ids, baseline->overfull)) {
        Wide excess = -rule_resource_room(baseline->floor, class, *n).copies;
        FOR_EACH_ON_NODE (w, baseline->start, *n)
            if (rule_may_move(baseline->start, w))
                excess +=
                    slots_taken(baseline, fleet_request(fleet, fleet->workloads[w].class), slot);
        measures->spare[fleet->group_of[*n]] += MAX(excess, 0);
    }
    measures->unit = 1;
}

static void measure_resource(Measures *measures, const Class *class, Id resource)
{
    const Baseline *baseline = measures->baseline;
    int64_t stride = baseline->fleet->resource_count;
    for (Id g = 0; g < baseline->fleet->group_count; g++)
        measures->spare[g] = baseline->spare[g * stride + resource];
    for (Id l = 0; l < interned_count(baseline->cohorts); l++)
        measures->load[l] = baseline->load[l * stride + resource];
    measures->unit = amounts_find(class->spec->request.amounts, resource);
}

/* Adds only what the flow can reach from the groups in `queue`, which is often a small part. */
static void add_ways_out(const Measures *measures, ReachFlow *network, GArray *queue)
{
    const Baseline *baseline = measures->baseline;
    g_autofree bool *has_group = NEW_ARRAY(bool, baseline->fleet->group_count),
                    *has_reach = NEW_ARRAY(bool, baseline->fleet->reach_count);
    for (guint head = 0; head < queue->len; head++) {
        Id group = g_array_index(queue, Id, head);
        if (has_group[group])
            continue;
        has_group[group] = true;
        reach_flow_offer_room(network, group, MAX(measures->spare[group], 0));
        FOR_EACH (c, ids_of(baseline->cohorts_in, group)) {
            Cohort cohort = *(const Cohort *)interned_at(baseline->cohorts, *c);
            if (!measures->load[*c])
                continue;
            reach_flow_add_work(network, cohort, measures->load[*c], 0);
            if (has_reach[cohort.reach])
                continue;
            has_reach[cohort.reach] = true;
            Ids groups = ids_of(baseline->groups_of, cohort.reach);
            reach_flow_admit(network, cohort.reach, groups);
            g_array_append_vals(queue, groups.items, (guint)groups.count);
        }
    }
}

Relaxation *relaxation_solve(const Baseline *baseline, Id class, const int64_t *caps, Id resource)
{
    const Fleet *fleet = baseline->fleet;
    g_autofree Wide *spare = g_new0(Wide, fleet->group_count);
    g_autofree Wide *load = g_new0(Wide, interned_count(baseline->cohorts));
    Measures measures = {baseline, 1, spare, load};
    if (resource == IN_SLOTS)
        measure_slots(&measures, &fleet->classes[class]);
    else
        measure_resource(&measures, &fleet->classes[class], resource);

    g_autoptr(ReachFlow) network = reach_flow_new(fleet);
    g_autoptr(GArray) wanted = ARRAY_OF(Id);
    for (Id g = 0; g < fleet->group_count; g++) {
        Wide copies = 0;
        FOR_EACH (n, baseline_nodes_of(baseline, g))
            copies += caps[*n];
        if (copies) {
            reach_flow_want_room(network, g, copies * measures.unit);
            APPEND(wanted, g);
        }
    }
    add_ways_out(&measures, network, wanted);

    Wide copies = reach_flow_solve(network, false) / MAX(measures.unit, 1);
    Relaxation *result = g_new(Relaxation, 1);
    *result = (Relaxation){resource,
                           (int64_t)MIN(copies, FP_UNLIMITED),
                           reach_flow_departures(network),
                           reach_flow_arrivals(network),
                           NEW_ARRAY(bool, fleet->group_count),
                           NEW_ARRAY(bool, fleet->reach_count)};
    for (Id g = 0; g < fleet->group_count; g++)
        result->group_is_full[g] = reach_flow_is_full(network, g);
    for (Id r = 0; r < fleet->reach_count; r++)
        result->reach_is_confined[r] = reach_flow_is_confined(network, r);
    return result;
}

void relaxation_free(Relaxation *relaxation)
{
    if (!relaxation)
        return;
    g_array_unref(relaxation->departures);
    g_array_unref(relaxation->arrivals);
    g_free(relaxation->group_is_full);
    g_free(relaxation->reach_is_confined);
    g_free(relaxation);
}
