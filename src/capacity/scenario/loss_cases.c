#include "capacity/scenario/loss_cases.h"

#include "text/text.h"

#include <math.h>

typedef struct {
    const LossCases *cases;
    Ids lost;
    bool loses_any_typed; /* one node that is paid for, and nobody knows which */
    const State *after;
} LossCase;

static int compare_by_size(gconstpointer a, gconstpointer b, gpointer sizes)
{
    return ORDER(((const double *)sizes)[*(const Id *)b], ((const double *)sizes)[*(const Id *)a]);
}

GArray *loss_cases_choose(const State *state, const Domains *domains, Texts first)
{
    const Fleet *fleet = state->fleet;
    Id count = interned_count(domains->names);
    g_autofree double *scale = fleet_resource_scales(fleet), *sizes = NEW_ARRAY(double, count);
    GArray *chosen = ARRAY_OF(Id);
    for (Id d = 0; d < count; d++) {
        FOR_EACH (n, ids_of(domains->nodes, d))
            FOR_EACH (amount, fleet->nodes[*n].allocatable)
                sizes[d] += (double)amount->amount * scale[amount->resource];
        FOR_EACH (name, first)
            sizes[d] = text_equal(*name, interned_at(domains->names, d)) ? INFINITY : sizes[d];
        APPEND(chosen, d);
    }
    g_array_sort_with_data(chosen, compare_by_size, sizes);
    /* One of many is a small part of a large fleet, and further cases would add little. */
    return count <= MOST_LOSS_CASES
               ? chosen
               : g_array_set_size(chosen, losses_are_slow(fleet) ? 1 : MOST_LOSS_CASES);
}

Id *loss_cases_by_node(const Fleet *fleet, const Domains *domains, Ids chosen)
{
    Id *case_of = ids_all(fleet->node_count, NO_ID);
    FOR_EACH (d, chosen)
        FOR_EACH (n, ids_of(domains->nodes, *d))
            case_of[*n] = *d;
    return case_of;
}

/* Whatever the plan. */
static bool is_there_after(const LossCase *one, Id node)
{
    return one->cases->type_of[node] == NO_ID && one->after->status[node] < NODE_LOST;
}

static bool may_lose_volume(const LossCase *one, Id w)
{
    const Fleet *fleet = one->after->fleet;
    Id reach = fleet->workloads[w].reach;
    bool may_be_there =
        one->loses_any_typed || one->after->seats[w].node != one->cases->state->seats[w].node;
    FOR_EACH (n, one->lost)
        if ((may_be_there |= !(fleet_verdict(fleet, reach, *n) & VERDICT_VOLUME)))
            break;
    for (Id n = 0; may_be_there && n < fleet->node_count; n++)
        if (is_there_after(one, n) && !(fleet_verdict(fleet, reach, n) & VERDICT_VOLUME))
            return false;
    return may_be_there;
}

static bool may_be_set_apart(const LossCase *one, Id w)
{
    const Fleet *fleet = one->after->fleet;
    const Workload *workload = &fleet->workloads[w];
    const Class *class = &fleet->classes[workload->class];
    return class->stays_down || loss_is_final(fleet, workload) ||
           hold_ends_with_node(workload->hold) || workload->hold == HOLD_LOCAL_VOLUME ||
           ((workload->pins || class->spec->eligibility.pins.count) && may_lose_volume(one, w));
}

/* A spread blocks no copy until every domain that is left has as many as its skew. */
static int64_t never_blocked(const LossCase *one, const Class *class, const Constraint *spread)
{
    const Fleet *fleet = one->after->fleet;
    const Scope *scope = fleet_scope_of(fleet, spread->counter);
    if (scope->honors_taints)
        return FP_UNLIMITED;
    if (!spread->own || fleet->counters[spread->counter].classes.count > 1)
        return 0;
    g_autofree bool *is_left = NEW_ARRAY(bool, scope->domains);
    int64_t copies = 0;
    for (Id n = 0; n < fleet->node_count; n++) {
        Id d = scope->domain_of[n];
        if (d != NO_ID && !is_left[d] && is_there_after(one, n) &&
            one->after->status[n] == NODE_OPEN && !fleet_verdict(fleet, class->reach, n)) {
            is_left[d] = true;
            copies += spread->most;
        }
    }
    return copies;
}

/* A sample stands for any number of nodes. */
static int64_t most_on_lost_nodes(const LossCase *one, Id c)
{
    const State *before = one->cases->state;
    int64_t copies = one->loses_any_typed ? FP_UNLIMITED : 0;
    FOR_EACH (n, one->lost) {
        if (one->cases->type_of[*n] != NO_ID)
            return FP_UNLIMITED;
        int64_t seated = 0;
        FOR_EACH_ON_NODE (w, before, *n)
            seated += before->fleet->workloads[w].class == c;
        int64_t room = rule_resource_room(one->after, &before->fleet->classes[c], *n).copies;
        copies = copies_add(copies, MAX(room, seated));
    }
    return copies;
}

/* Fills in, by class, the copies that there are and the most that a spread could block. */
static void count_blockable(const LossCase *one, int64_t *totals, int64_t *blockable)
{
    const Fleet *fleet = one->after->fleet;
    g_autofree bool *has_pins = NEW_ARRAY(bool, fleet->class_count);
    for (Id w = 0; w < fleet->workload_count; w++) {
        totals[fleet->workloads[w].class]++;
        has_pins[fleet->workloads[w].class] |= fleet->workloads[w].pins != NULL;
    }
    for (Id c = 0; one->cases->status == NODE_LOST && c < fleet->class_count; c++) {
        FOR_EACH (constraint, fleet->classes[c].constraints) {
            if (constraint->kind != STOP_SPREAD)
                continue;
            int64_t safe = has_pins[c] ? 0 : never_blocked(one, &fleet->classes[c], constraint);
            blockable[c] = MAX(blockable[c], totals[c] - safe);
        }
        int64_t displaced = blockable[c] ? most_on_lost_nodes(one, c) : 0;
        blockable[c] = MIN(blockable[c], displaced);
    }
}

/* One that runs on a node with too little for it may stay, though no program would place it. */
static bool is_overcommitted(const State *today, Id w)
{
    Id node = today->seats[w].node;
    FOR_EACH (amount, fleet_request(today->fleet, today->fleet->workloads[w].class)->amounts)
        if (node != NO_ID && state_free_on(today, node)[amount->resource] < 0)
            return true;
    return false;
}

static void add_case(LossCase one, Aggregate *aggregate)
{
    const State *before = one.cases->state;
    const Fleet *fleet = before->fleet;
    g_autoptr(State) state = state_copy(before);
    g_auto(Loss) loss = loss_apply(state, one.lost, NODE_ABSENT);
    one.after = state;
    FOR_EACH (w, one.cases->loose)
        if (state->seats[*w].node == before->seats[*w].node)
            APPEND(loss.displaced, *w);
    for (Id w = 0; w < fleet->workload_count; w++)
        if (state->seats[w].node != NO_ID && fleet->workloads[w].hold == HOLD_PLACEHOLDER)
            state_remove(state, w);

    bool has_loss = one.lost.count || one.loses_any_typed;
    g_autoptr(GArray) loose = ARRAY_OF(Id);
    FOR_EACH (w, VIEW(Ids, loss.displaced)) {
        if (!is_overcommitted(before, *w) && !(has_loss && may_be_set_apart(&one, *w)))
            APPEND(loose, *w);
        else if (state->seats[*w].node != NO_ID)
            state_remove(state, *w);
    }
    g_autofree int64_t *totals = NEW_ARRAY(int64_t, fleet->class_count),
                       *blockable = NEW_ARRAY(int64_t, fleet->class_count);
    if (has_loss) {
        count_blockable(&one, totals, blockable);
        aggregate_excuse(aggregate, fleet->class_count, blockable, totals);
    }
    aggregate_add_case(aggregate, state, VIEW(Ids, loose), one.cases->type_of);
}

void loss_cases_add(const LossCases *cases, Ids lost, Aggregate *aggregate)
{
    add_case((LossCase){cases, lost}, aggregate);
}

double loss_cases_one_spare(const LossCases *cases, NodeTypes node_types, double bound,
                            Watch *watch)
{
    double cheapest = INFINITY;
    FOR_EACH (node_type, node_types)
        cheapest = MIN(cheapest, node_type->multiple > 1 ? 0 : node_type->price);
    if (bound < 1e-6 || cheapest == 0 || isinf(cheapest) || losses_are_slow(cases->state->fleet))
        return bound;
    g_autoptr(Aggregate) aggregate = aggregate_new(node_types, watch);
    g_autofree double *counts = NEW_ARRAY(double, node_types.count);
    add_case((LossCase){cases, .loses_any_typed = true}, aggregate);
    double with_spare = aggregate_solve(aggregate, true, counts) + cheapest;
    return MAX(bound, with_spare);
}
