#include "capacity/scenario/stress.h"

#include "capacity/scenario/each_loss.h"
#include "capacity/search/place.h"
#include "fleet/choose.h"
#include "report/ledger.h"
#include "text/text.h"

enum {
    MOST_CLOSER_LOOKS = 16
};

/* The new demand is placed once, and each domain is then lost from that state. */
static bool rank_domains(Stress *stress, SearchOptions search_options, fp_error *error)
{
    g_autoptr(MovePlan) growth =
        move_plan_search(stress->start, stress->unplaced, search_options, error);
    if (!growth)
        return false;
    stress->grown = g_steal_pointer(&growth->end);

    Budget budget = search_budget(stress->grown->fleet, search_options);
    watch_stage(budget.watch, "testing the loss of each domain", (double)budget.left);
    stress->domains = domains_of(stress->grown, stress->scenario->lose);
    g_autoptr(GArray) impacts =
        each_loss_try(stress->grown, &stress->domains, NODE_LOST, budget, search_options, error);
    if (!impacts)
        return false;
    FOR_EACH (impact, VIEW(LossImpacts, impacts)) {
        LossImpact with_growth = *impact;
        with_growth.stuck += growth->stuck->len;
        APPEND(stress->impacts, with_growth);
    }
    loss_impacts_sort(stress->impacts);
    return true;
}

/* Those that found no room before the loss lack room, whatever else would then block them. */
static void set_aside_blocked(const Stress *stress, Outcome *outcome)
{
    GArray *stuck = outcome->plan->stuck;
    g_autoptr(GArray) displaced = ARRAY_OF(Id);
    guint kept = 0;
    FOR_EACH (w, VIEW(Ids, stuck)) {
        if (is_unplaced(stress->grown, *w))
            g_array_index(stuck, Id, kept++) = *w;
        else
            APPEND(displaced, *w);
    }
    loss_set_aside_blocked(outcome->plan->end, displaced, outcome->blocked);
    g_array_append_vals(g_array_set_size(stuck, kept), displaced->data, displaced->len);
}

/* The plan lists the new demand that the loss has spared too. */
static void account_for_new(const Stress *stress, const State *after_loss, Outcome *outcome)
{
    MovePlan *plan = outcome->plan;
    FOR_EACH (w, stress->unplaced) {
        if (is_unplaced(stress->grown, *w))
            continue;
        if (after_loss->seats[*w].node == NO_ID)
            outcome->displaced_new++;
        else
            APPEND(plan->placements, (Move){*w, NO_ID, plan->end->seats[*w].node});
    }
}

static bool lose_worst_domain(const Stress *stress, NodeStatus lost_status,
                              SearchOptions search_options, Outcome *outcome, fp_error *error)
{
    g_autoptr(State) start = state_copy(stress->grown);
    Id worst = g_array_index(stress->impacts, LossImpact, 0).domain;
    g_auto(Loss) loss = loss_apply(start, ids_of(stress->domains.nodes, worst), lost_status);
    *outcome = (Outcome){NULL, g_array_ref(loss.apart), ARRAY_OF(Id),
                         loss.displaced->len + loss.apart->len,
                         .refused = gate_refuses(&stress->scenario->gate)};
    FOR_EACH (w, stress->unplaced)
        if (is_unplaced(stress->grown, *w) &&
            start->seats[*w].node == stress->grown->seats[*w].node)
            APPEND(loss.displaced, *w);
    if (!(outcome->plan =
              move_plan_search(start, VIEW(Ids, loss.displaced), search_options, error)))
        return false;
    set_aside_blocked(stress, outcome);
    account_for_new(stress, start, outcome);
    return true;
}

static bool has_loss(const Stress *stress)
{
    return stress->grown && stress->impacts->len;
}

bool stress_outcome(const Stress *stress, NodeStatus lost_status, SearchOptions search_options,
                    Outcome *outcome, fp_error *error)
{
    if (has_loss(stress))
        return lose_worst_domain(stress, lost_status, search_options, outcome, error);
    *outcome =
        (Outcome){move_plan_search(stress->start, stress->unplaced, search_options, error),
                  ARRAY_OF(Id), ARRAY_OF(Id), .refused = gate_refuses(&stress->scenario->gate)};
    return outcome->plan != NULL;
}

/* The worst domain gets a closer look than the ranking could give each, and its impact is put
 * right by that. Another may then be the worst. */
static bool settle_worst(Stress *stress, SearchOptions search_options, fp_error *error)
{
    LossImpact *worst = &g_array_index(stress->impacts, LossImpact, 0);
    double effort = search_options.effort;
    for (int look = 1;; look++) {
        const Outcome *kept = &stress->kept;
        outcome_clear(&stress->kept);
        search_options.effort = effort / look;
        if (!lose_worst_domain(stress, NODE_LOST, search_options, &stress->kept, error))
            return false;
        *worst = (LossImpact){worst->domain, kept->displaced, kept->apart->len, kept->blocked->len,
                              kept->plan->stuck->len};
        if (look == MOST_CLOSER_LOOKS)
            return true;
        Id domain = worst->domain;
        loss_impacts_sort(stress->impacts);
        if (worst->domain == domain)
            return true;
    }
}

static bool play(Stress *stress, SearchOptions search_options, fp_error *error)
{
    SearchOptions still = search_options;
    still.most_moves = 0;
    if (stress->scenario->lose && !rank_domains(stress, still, error))
        return false;
    if (has_loss(stress)) {
        if (!settle_worst(stress, still, error))
            return false;
        if (!search_options.most_moves || !stress->kept.plan->stuck->len)
            return true;
        outcome_clear(&stress->kept);
    }
    return stress_outcome(stress, NODE_LOST, search_options, &stress->kept, error);
}

void outcome_clear(Outcome *outcome)
{
    g_clear_pointer(&outcome->plan, move_plan_free);
    g_clear_pointer(&outcome->apart, g_array_unref);
    g_clear_pointer(&outcome->blocked, g_array_unref);
}

Stress *stress_new(const Scenario *scenario, const State *start, Ids unplaced,
                   SearchOptions search_options, fp_error *error)
{
    g_autoptr(Stress) stress = g_new(Stress, 1);
    *stress = (Stress){scenario, start, unplaced, .impacts = ARRAY_OF(LossImpact)};
    if (!play(stress, search_options, error))
        return NULL;
    /* Only spread can tell a tainted node from a deleted one. */
    if (stress->kept.blocked && stress->kept.blocked->len &&
        !stress_outcome(stress, NODE_ABSENT, search_options, &stress->deleted, error))
        return NULL;
    return g_steal_pointer(&stress);
}

void stress_free(Stress *stress)
{
    if (!stress)
        return;
    outcome_clear(&stress->kept);
    outcome_clear(&stress->deleted);
    state_free(stress->grown);
    domains_clear(&stress->domains);
    g_array_unref(stress->impacts);
    g_free(stress);
}

Rows *stress_rows(const Stress *stress)
{
    const Outcome *kept = &stress->kept;
    const State *end = kept->plan->end;
    Rows *rows = rows_new(kept->plan);
    rows_add_waiting(rows, FP_WAITING_UNPLACED, end, VIEW(Ids, kept->plan->stuck), explain_refusals,
                     NULL);
    gate_add_rows(&stress->scenario->gate, rows);
    rows_add_waiting(rows, FP_WAITING_APART, end, VIEW(Ids, kept->apart), explain_apart, NULL);
    rows_add_waiting(rows, FP_WAITING_APART, end, VIEW(Ids, kept->blocked), explain_apart, NULL);
    if (stress->scenario->lose)
        loss_add_doubts(stress->start, rows);
    return rows;
}

static const char *name_of(const Stress *stress, const LossImpact *impact)
{
    return interned_at(stress->domains.names, impact->domain);
}

void stress_describe_loss(const Stress *stress, GString *out)
{
    if (!stress->impacts->len)
        return;
    g_string_append_printf(out, "Losing %s %s", label_in_brief(stress->domains.key),
                           name_of(stress, (const LossImpact *)stress->impacts->data));
    if (stress->impacts->len > 1)
        g_string_append_printf(out, ", the worst of %s possible losses,",
                               format_count(stress->impacts->len).text);
    g_string_append_printf(out, " displaces %s %s", format_count(stress->kept.displaced).text,
                           plural(stress->kept.displaced, "workload", "workloads"));
    if (stress->kept.displaced_new)
        g_string_append_printf(out, ", %s of them new",
                               format_count(stress->kept.displaced_new).text);
    g_string_append(out, ". ");
}

void stress_say_who_waits(const Stress *stress, Report *report)
{
    const Fleet *fleet = stress->start->fleet;
    const MovePlan *plan = stress->kept.plan;
    bool differ = false;
    FOR_EACH (placement, VIEW(Moves, plan->placements))
        differ |= plan->stuck->len && fleet->workloads[placement->workload].class !=
                                          fleet->workloads[first_of(VIEW(Ids, plan->stuck))].class;
    if (!differ || plan->placements->len + plan->stuck->len <= MANY_UNPLACED)
        return;
    g_autoptr(GArray) sums = ARRAY_OF(Amount);
    for (Id r = 0; r < fleet->resource_count; r++) {
        Wide sum = 0;
        FOR_EACH (w, VIEW(Ids, plan->stuck))
            sum += amounts_find(fleet_request(fleet, fleet->workloads[*w].class)->amounts, r);
        if (sum)
            APPEND(sums, (Amount){r, (int64_t)MIN(sum, MOST_AMOUNT)});
    }
    g_autoptr(GString) asked = g_string_new(NULL);
    amounts_describe(fleet->resources, VIEW(Amounts, sums), asked);
    report_say(report, BLOCK_HEADLINE,
               "Together, the workloads with no room ask for %s. Their number depends on "
               "which workloads are placed first. A scheduler takes workloads as they arrive, and "
               "may leave many more waiting.",
               asked->str);
}

static void say_order_of_events(const Stress *stress, Report *report)
{
    const Fleet *fleet = stress->start->fleet;
    int64_t left = 0;
    bool spreads = false;
    FOR_EACH (w, stress->unplaced) {
        left += is_unplaced(stress->grown, *w);
        spreads |= fleet->classes[fleet->workloads[*w].class].spec->spreads.count > 0;
    }
    if (left)
        report_say(
            report, BLOCK_NOTE,
            "For each domain, the count with no room includes %s %s no node even before a loss.",
            format_count(left).text, plural(left, "workload that finds", "workloads that find"));
    if (spreads)
        report_say(report, BLOCK_NOTE,
                   "The new demand is placed before the loss. If copies with a spread rule were "
                   "added during the loss instead, the rule might block all of them.");
}

static void report_loss(const Stress *stress, size_t most_shown, Report *report)
{
    static const Column displaced[] = {{"class", "DISPLACED CLASS", COLUMN_NAME},
                                       {"count", "COPIES", COLUMN_FIGURE}};
    const Outcome *kept = &stress->kept, *deleted = stress->deleted.plan ? &stress->deleted : kept;
    const LossImpact *worst = (const LossImpact *)stress->impacts->data;
    const Fleet *fleet = stress->start->fleet;

    g_auto(Ledger) classes = ledger_new();
    FOR_EACH (n, ids_of(stress->domains.nodes, worst->domain))
        FOR_EACH_ON_NODE (w, stress->grown, *n)
            if (!hold_ends_with_node(fleet->workloads[w].hold))
                ledger_add(&classes, fleet->classes[fleet->workloads[w].class].name, NULL, w, 0);
    Block *table = report_table(report, "displaced", "", COLUMNS(displaced));
    table->most_shown = most_shown / 2;
    FOR_EACH (line, ledger_sorted(&classes))
        TABLE_ROW(table, cell_text(line->name), cell_count(line->count));

    loss_impacts_report(
        VIEW(LossImpacts, stress->impacts), &stress->domains,
        "The effect of losing each domain, after any new demand is placed and with nothing moved:",
        most_shown / 2, report);
    say_order_of_events(stress, report);
    report_field(report, "lost", cell_text(name_of(stress, worst)));
    report_field(report, "waiting_after_deletion", cell_count(outcome_waiting(deleted)));
    if (deleted != kept)
        report_say(report, BLOCK_NOTE,
                   "Lost nodes still count for spread rules. The number of waiting workloads is %s "
                   "while the lost nodes are only tainted, and %s after they are deleted.",
                   format_count(outcome_waiting(kept)).text,
                   format_count(outcome_waiting(deleted)).text);
}

void stress_report(const Stress *stress, const Rows *rows, size_t most_shown, Report *report)
{
    rows_report_waiting(
        rows, FP_WAITING_UNPLACED,
        stress->kept.refused ? "These workloads would wait:" : "No room was found for:", most_shown,
        report);
    gate_report(&stress->scenario->gate, most_shown, report);
    report_field(report, "waiting", cell_count(outcome_waiting(&stress->kept)));
    scenario_report(stress->scenario, most_shown, report);
    if (stress->impacts->len) {
        rows_report_waiting(rows, FP_WAITING_APART,
                            "These workloads would not run again, even with more room:", most_shown,
                            report);
        report_loss(stress, most_shown, report);
    }
    if (stress->scenario->has_rates)
        report_say(report, BLOCK_NOTE, "The figures include the growth of the next %d days.",
                   stress->scenario->horizon_days);
}
