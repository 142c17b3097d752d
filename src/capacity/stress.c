#include "capacity/stress.h"

#include "base/text.h"
#include "capacity/choose.h"
#include "capacity/ledger.h"
#include "capacity/place.h"

/* The new demand is placed once, and each domain is then lost from that state. */
static void rank_domains(Stress *stress, Means means)
{
    means.most_moves = 0;
    g_autoptr(Mover) placing = mover_with(stress->start, NULL, means);
    g_autoptr(GArray) left = ids_copy(stress->homeless);
    int64_t work = placing->work;
    place_all(placing, left);

    g_autoptr(Mover) mover = mover_with(placing->state, NULL, means);
    stress->domains = domains_of(mover->state, stress->scenario->lose);
    Id count = pool_count(stress->domains.names);
    for (Id d = 0; d < count; d++) {
        Toll toll = loss_try(mover, &stress->domains, d, NODE_LOST, work / count);
        toll.stuck += left->len;
        APPEND(stress->tolls, toll);
    }
    tolls_sort(stress->tolls);
}

bool stress_outcome(const Stress *stress, NodeStatus lost_status, Means means, Outcome *outcome,
                    fp_error *error)
{
    g_autoptr(State) start = state_copy(stress->start, NULL);
    Ids lost = stress->tolls->len
                   ? ids_of(stress->domains.nodes, g_array_index(stress->tolls, Toll, 0).domain)
                   : (Ids){0};
    g_auto(Loss) loss = loss_apply(start, lost, lost_status);
    *outcome = (Outcome){NULL, g_array_ref(loss.apart), ARRAY_OF(Id),
                         loss.displaced->len + loss.apart->len};
    FOR_EACH (w, stress->homeless)
        if (start->seats[*w].node == stress->start->seats[*w].node)
            APPEND(loss.displaced, *w);
    outcome->plan = plan_search(start, VIEW(Ids, loss.displaced), means, error);
    if (outcome->plan)
        loss_set_aside_blocked(outcome->plan->end, outcome->plan->stuck, outcome->blocked);
    return outcome->plan != NULL;
}

void outcome_clear(Outcome *outcome)
{
    g_clear_pointer(&outcome->plan, plan_free);
    g_clear_pointer(&outcome->apart, g_array_unref);
    g_clear_pointer(&outcome->blocked, g_array_unref);
}

Stress *stress_new(const Scenario *scenario, const State *start, Ids homeless, Means means,
                   fp_error *error)
{
    g_autoptr(Stress) stress = g_new(Stress, 1);
    *stress = (Stress){scenario, start, homeless, .tolls = ARRAY_OF(Toll)};
    if (scenario->lose)
        rank_domains(stress, means);
    if (!stress_outcome(stress, NODE_LOST, means, &stress->kept, error))
        return NULL;
    /* Only spread can tell a tainted node from a deleted one. */
    if (stress->kept.blocked && stress->kept.blocked->len &&
        !stress_outcome(stress, NODE_ABSENT, means, &stress->deleted, error))
        return NULL;
    return g_steal_pointer(&stress);
}

void stress_free(Stress *stress)
{
    if (!stress)
        return;
    outcome_clear(&stress->kept);
    outcome_clear(&stress->deleted);
    domains_clear(&stress->domains);
    g_array_unref(stress->tolls);
    g_free(stress);
}

static const char *name_of(const Stress *stress, const Toll *toll)
{
    return pool_at(stress->domains.names, toll->domain);
}

void stress_describe_loss(const Stress *stress, GString *out)
{
    if (!stress->tolls->len)
        return;
    g_string_append_printf(out, "Losing %s %s", label_in_brief(stress->domains.key),
                           name_of(stress, (const Toll *)stress->tolls->data));
    if (stress->tolls->len > 1)
        g_string_append_printf(out, ", the worst of %s,", format_count(stress->tolls->len).text);
    g_string_append_printf(out, " displaces %s %s. ", format_count(stress->kept.displaced).text,
                           plural(stress->kept.displaced, "workload", "workloads"));
}

static void report_loss(const Stress *stress, size_t most_shown, Report *report)
{
    static const Column displaced[] = {{"class", "DISPLACED", COLUMN_NAME},
                                       {"count", "COPIES", COLUMN_FIGURE}};
    const Outcome *kept = &stress->kept, *deleted = stress->deleted.plan ? &stress->deleted : kept;
    const Toll *worst = (const Toll *)stress->tolls->data;
    const Fleet *fleet = stress->start->fleet;

    Block *table = stuck_table(report, "apart", "No amount of room brings these back:", most_shown);
    stuck_add(table, kept->plan->end, VIEW(Ids, kept->apart), describe_apart, NULL);
    stuck_add(table, kept->plan->end, VIEW(Ids, kept->blocked), describe_apart, NULL);

    g_auto(Ledger) classes = ledger_new();
    FOR_EACH (n, ids_of(stress->domains.nodes, worst->domain))
        FOR_EACH_ON_NODE (w, stress->start, *n)
            if (!hold_ends_with_node(fleet->workloads[w].hold))
                ledger_add(&classes, fleet->classes[fleet->workloads[w].class].name, NULL, w, 0);
    table = report_table(report, "displaced", "", COLUMNS(displaced));
    table->most_shown = most_shown / 2;
    FOR_EACH (line, ledger_sorted(&classes))
        TABLE_ROW(table, cell_text(line->name), cell_count(line->count));

    tolls_report(stress->tolls, &stress->domains,
                 "Each domain in turn, once any new demand is running and with nothing moved:",
                 most_shown / 2, report);
    report_field(report, "lost", cell_text(name_of(stress, worst)));
    report_field(report, "waiting_after_deletion", cell_count(outcome_waiting(deleted)));
    if (deleted != kept)
        report_say(report, BLOCK_NOTE,
                   "Lost nodes still count for spread: %s would wait while they are only tainted, "
                   "and %s once they are deleted.",
                   format_count(outcome_waiting(kept)).text,
                   format_count(outcome_waiting(deleted)).text);
}

void stress_report(const Stress *stress, size_t most_shown, Report *report)
{
    const MovePlan *plan = stress->kept.plan;
    stuck_add(stuck_table(report, "unplaced", "No room was found for:", most_shown), plan->end,
              VIEW(Ids, plan->stuck), describe_refusals, NULL);
    report_field(report, "waiting", cell_count(outcome_waiting(&stress->kept)));
    scenario_report(stress->scenario, most_shown, report);
    if (stress->tolls->len)
        report_loss(stress, most_shown, report);
    if (stress->scenario->has_rates)
        report_say(report, BLOCK_NOTE, "Growth is taken %d days from now.",
                   stress->scenario->horizon_days);
}
