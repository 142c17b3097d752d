#include "capacity/scenario/loss.h"

#include "capacity/search/make_room.h"
#include "capacity/search/move_plan.h"
#include "text/text.h"

#include <string.h>

enum {
    PLACING_WORK = 50 /* for one workload, where there is room */
};

Domains domains_of(const State *state, const char *key)
{
    Domains domains = {key, interner_new(), ids_table_new()};
    for (Id n = 0; n < state->fleet->node_count; n++) {
        const Node *node = &state->fleet->nodes[n];
        const char *name = labels_read(node->labels, node->name, key);
        if (name && state->status[n] < NODE_LOST)
            APPEND(ids_for(domains.nodes, intern_number(domains.names, name, strlen(name) + 1)), n);
    }
    return domains;
}

void domains_clear(Domains *domains)
{
    g_clear_pointer(&domains->names, interner_free);
    g_clear_pointer(&domains->nodes, g_hash_table_unref);
}

bool domains_are_nodes(const char *key)
{
    return text_equal(key, NODE_NAME_KEY) || text_equal(key, HOSTNAME_KEY);
}

static bool volume_is_lost(const State *state, const Workload *workload)
{
    const Fleet *fleet = state->fleet;
    bool is_local = workload->hold == HOLD_LOCAL_VOLUME;
    if (is_local ||
        (!workload->pins && !fleet->classes[workload->class].spec->eligibility.pins.count))
        return is_local;
    for (Id n = 0; n < fleet->node_count; n++)
        if (state->status[n] < NODE_LOST &&
            !(fleet_verdict(fleet, workload->reach, n) & VERDICT_VOLUME))
            return false;
    return true;
}

bool loss_is_final(const Fleet *fleet, const Workload *workload)
{
    return workload->hold == HOLD_OWNERLESS || fleet->classes[workload->class].admission.refusal;
}

Loss loss_apply(State *state, Ids nodes, NodeStatus status)
{
    g_autoptr(GArray) evicted = ARRAY_OF(Id);
    FOR_EACH (n, nodes) {
        FOR_EACH_ON_NODE (w, state, *n) {
            APPEND(evicted, w);
            state_remove(state, w);
        }
        state_set_status(state, *n, status);
    }
    Loss loss = {ARRAY_OF(Id), ARRAY_OF(Id)};
    FOR_EACH (w, VIEW(Ids, evicted)) {
        const Workload *workload = &state->fleet->workloads[*w];
        if (!hold_ends_with_node(workload->hold) &&
            !state->fleet->classes[workload->class].stays_down)
            APPEND(loss_is_final(state->fleet, workload) || volume_is_lost(state, workload)
                       ? loss.apart
                       : loss.displaced,
                   *w);
    }
    return loss;
}

void loss_clear(Loss *loss)
{
    g_clear_pointer(&loss->displaced, g_array_unref);
    g_clear_pointer(&loss->apart, g_array_unref);
}

static bool lost_nodes_block(const State *state, const Workload *workload,
                             const Constraint *constraint)
{
    const Fleet *fleet = state->fleet;
    const Scope *scope = fleet_scope_of(fleet, constraint->counter);
    bool counts_lost = false, has_nodes = false;
    for (Id n = 0; n < fleet->node_count; n++) {
        bool could_use = state->status[n] == NODE_OPEN && !fleet_verdict(fleet, workload->reach, n);
        if (could_use &&
            rule_constraint_room(state, &fleet->classes[workload->class], constraint, n))
            return false;
        has_nodes |= could_use;
        counts_lost |= state->status[n] == NODE_LOST && scope->domain_of[n] != NO_ID &&
                       !scope->honors_taints &&
                       !census_count(&state->censuses[constraint->counter], scope->domain_of[n]);
    }
    return counts_lost && has_nodes;
}

void loss_set_aside_blocked(const State *state, GArray *stuck, GArray *blocked)
{
    guint kept = 0;
    const Workload *last = NULL;
    bool is_blocked = false;
    FOR_EACH (w, VIEW(Ids, stuck)) {
        const Workload *workload = &state->fleet->workloads[*w];
        if (!last || last->class != workload->class || last->reach != workload->reach) {
            is_blocked = false;
            FOR_EACH (constraint, state->fleet->classes[workload->class].constraints)
                is_blocked |= constraint->kind == STOP_SPREAD &&
                              lost_nodes_block(state, workload, constraint);
        }
        last = workload;
        if (is_blocked)
            APPEND(blocked, *w);
        else
            g_array_index(stuck, Id, kept++) = *w;
    }
    g_array_set_size(stuck, kept);
}

void loss_take_free_room(Mover *mover, GArray *displaced, GArray *blocked)
{
    Checkpoint before = mover_checkpoint(mover);
    g_autoptr(GArray) all = g_array_copy(displaced);
    mover->has_leeway = displaced->len > MANY_UNPLACED;
    place_directly(mover, displaced);
    loss_set_aside_blocked(mover->state, displaced, blocked);
    if (!mover->has_leeway || !displaced->len)
        return;
    FOR_EACH (w, VIEW(Ids, all))
        if (!is_unplaced(mover->state, *w))
            APPEND(displaced, *w);
    mover_return(mover, before);
}

void loss_add_doubts(const State *state, Rows *rows)
{
    const Fleet *fleet = state->fleet;
    for (Id w = 0; w < fleet->workload_count; w++)
        if (state->seats[w].node != NO_ID && !hold_ends_with_node(fleet->workloads[w].hold))
            rows_rest_on(rows, &fleet->classes[fleet->workloads[w].class]);
}

Cause explain_apart(const State *state, Id w, G_GNUC_UNUSED void *context, GString *out)
{
    const Workload *workload = &state->fleet->workloads[w];
    if (loss_is_final(state->fleet, workload)) {
        Hold hold = workload->hold == HOLD_OWNERLESS ? HOLD_OWNERLESS : HOLD_REFUSED;
        g_string_append(out, hold_describe(hold));
        return cause_of_hold(hold);
    }
    bool has_lost_volume = volume_is_lost(state, workload);
    g_string_append(out, has_lost_volume
                             ? "its volume is in the lost domain"
                             : "blocked by a spread rule until the lost nodes are deleted");
    return (Cause){has_lost_volume ? FP_CAUSE_VOLUME_LOST : FP_CAUSE_SPREAD_AFTER_LOSS};
}

/* Swaps that used the leeway count only once they have been put in a legal order. The few that
 * this leaves out get a search whose every step is legal. Returns those with no room, or -1. */
static int64_t count_stuck_in_order(const Mover *mover, Ids wanted, fp_error *error)
{
    g_autoptr(MovePlan) plan = move_plan_from(mover, wanted, error);
    if (!plan)
        return -1;
    g_autoptr(GArray) blocked = ARRAY_OF(Id);
    loss_set_aside_blocked(plan->end, plan->stuck, blocked);
    if (!plan->stuck->len)
        return 0;
    g_autoptr(Mover) second = mover_new(plan->end, NULL);
    second->budget = mover->budget;
    second->most_paid = mover->most_paid - plan->moves->len;
    place_all(second, plan->stuck);
    return plan->stuck->len;
}

bool loss_try(Mover *mover, const Domains *domains, Id domain, NodeStatus status, Budget budget,
              LossImpact *impact, fp_error *error)
{
    Checkpoint before = mover_checkpoint(mover);
    g_auto(Loss) loss = loss_apply(mover->state, ids_of(domains->nodes, domain), status);
    g_autoptr(GArray) blocked = ARRAY_OF(Id);
    *impact = (LossImpact){domain, loss.displaced->len + loss.apart->len, loss.apart->len};
    g_autoptr(GArray) wanted = g_array_copy(loss.displaced);
    mover->budget = budget;
    loss_take_free_room(mover, loss.displaced, blocked);
    bool needs_search = loss.displaced->len;
    mover->budget = budget;
    place_all(mover, loss.displaced);
    loss_set_aside_blocked(mover->state, loss.displaced, blocked);
    impact->blocked = blocked->len;
    impact->stuck = loss.displaced->len;
    impact->work = budget.left - mover->budget.left + PLACING_WORK * (int64_t)wanted->len;
    if (!impact->stuck && mover->has_leeway && needs_search &&
        (impact->stuck = count_stuck_in_order(mover, VIEW(Ids, wanted), error)) < 0)
        return false;
    mover_return(mover, before);
    return watch_check(budget.watch, error);
}

static int compare_impacts(gconstpointer left, gconstpointer right)
{
    const LossImpact *a = left, *b = right;
    int order = ORDER(b->stuck + b->blocked + b->apart, a->stuck + a->blocked + a->apart);
    return order ? order : ORDER(b->displaced, a->displaced);
}

void loss_impacts_sort(GArray *impacts)
{
    g_array_sort(impacts, compare_impacts);
}

void loss_impacts_report(LossImpacts impacts, const Domains *domains, const char *title,
                         size_t most_shown, Report *report)
{
    static const Column columns[] = {{"domain", "DOMAIN", COLUMN_NAME},
                                     {"nodes", "NODES", COLUMN_FIGURE},
                                     {"displaced", "DISPLACED", COLUMN_FIGURE},
                                     {"unplaced", "NO ROOM", COLUMN_FIGURE},
                                     {"blocked", "BLOCKED BY SPREAD", COLUMN_FIGURE},
                                     {"pinned", "NO VOLUME OR OWNER", COLUMN_FIGURE}};
    Block *table = report_table(report, "losses", title, COLUMNS(columns));
    table->most_shown = most_shown;
    g_autoptr(GArray) sorted =
        g_array_append_vals(ARRAY_OF(LossImpact), impacts.items, (guint)impacts.count);
    loss_impacts_sort(sorted);
    FOR_EACH (impact, VIEW(LossImpacts, sorted))
        TABLE_ROW(table, cell_text(interned_at(domains->names, impact->domain)),
                  cell_count((int64_t)ids_of(domains->nodes, impact->domain).count),
                  cell_count(impact->displaced), cell_count(impact->stuck),
                  cell_count(impact->blocked), cell_count(impact->apart));
}
