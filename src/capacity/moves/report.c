#include "capacity/moves/moves.h"

#include "capacity/bound/bound.h"
#include "capacity/rows/frontier.h"
#include "capacity/rows/nodes_chart.h"
#include "capacity/rows/source.h"
#include "capacity/script/script.h"
#include "fleet/choose.h"
#include "fleet/gang.h"
#include "text/text.h"

#include <math.h>

enum {
    MOST_CLASSES_BOUNDED = 200
};

static void describe_compaction(const fp_moves *moves, GString *out)
{
    const Compaction *compaction = moves->compaction;
    const char *unit = moves->priced ? "" : " average nodes";
    if (moves->plan->stuck->len) {
        g_string_append_printf(
            out,
            "No node can be freed: even with all nodes, no room was found for %s of the workloads",
            format_count(moves->plan->stuck->len).text);
        return;
    }
    if (compaction->worst.stuck) {
        g_string_append_printf(
            out,
            "No node can be freed: even with all nodes, losing %s %s leaves %s %s for which no "
            "room was found",
            label_in_brief(compaction->domains.key),
            (const char *)interned_at(compaction->domains.names, compaction->worst.domain),
            format_count(compaction->worst.stuck).text,
            plural(compaction->worst.stuck, "workload", "workloads"));
        return;
    }
    if (!compaction->freed->len) {
        g_string_append(out, "The search found no node that can be freed");
    } else {
        g_string_append_printf(out, "%s of %s nodes can be freed with ",
                               format_count(compaction->freed->len).text,
                               format_count(moves->start->fleet->node_count).text);
        rows_describe_moves(moves->rows, out);
        g_string_append_printf(out, ", which saves %s%s", format_number(compaction->saving).text,
                               unit);
    }
    g_string_append(out, ". With these nodes and rules, ");
    if (compaction->saving_at_most > compaction->saving * (1 + 1e-5) + 1e-5)
        g_string_append_printf(out, "the saving cannot be more than %s%s",
                               format_number(compaction->saving_at_most).text,
                               compaction->freed->len ? "" : unit);
    else
        g_string_append(out, "this is the largest possible saving");
}

static void describe_placed(const fp_moves *moves, int64_t wanted, GString *out)
{
    const Scenario *scenario = moves->scenario;
    bool one_class =
        scenario->asked_class != NO_ID && wanted == scenario->added[scenario->asked_class];
    const Class *class = one_class ? &scenario->fleet->classes[scenario->asked_class] : NULL;
    int64_t size = class ? gang_size(class) : 1;
    wanted /= size;
    int64_t placed = wanted - moves->figures.waiting / size;
    if (placed && placed < wanted)
        g_string_append_printf(out, "Only %s of ", format_count(placed).text);
    else if (wanted > 1)
        g_string_append(out, !placed ? "None of the " : class ? "" : "All ");
    g_string_append_printf(out, "%s ", format_count(wanted).text);
    if (class)
        g_string_append_printf(out, "more %s of %s",
                               size > 1 ? plural(wanted, "gang", "gangs")
                                        : plural(wanted, "copy", "copies"),
                               class->name);
    else
        g_string_append(out, plural(wanted, "workload", "workloads"));
    g_string_append(out, !placed && wanted == 1 ? " cannot be placed" : " can be placed");
    if (placed || moves->rows->moves->len)
        rows_describe_moves(moves->rows,
                            g_string_append(out, placed ? ", with " : ". The plan has "));
}

static void describe_goal(const fp_moves *moves, GString *out)
{
    int64_t wanted = moves->unplaced->len + moves->held->len + moves->stress->kept.refused +
                     outcome_displaced_running(&moves->stress->kept);
    bool has_demand = moves->scenario->demand->len > 0;
    if (moves->drained->len && !moves->figures.waiting) {
        g_string_append_printf(out, "%s %s can be emptied%s with ",
                               format_count(moves->drained->len).text,
                               plural(moves->drained->len, "node", "nodes"),
                               has_demand ? ", and the new demand can be placed," : "");
        rows_describe_moves(moves->rows, out);
    } else if (!wanted) {
        g_string_append(out, "Nothing is waiting for a node, so there are ");
        rows_describe_moves(moves->rows, out);
    } else {
        if (moves->drained->len && !has_demand && !moves->scenario->lose &&
            !moves->stress->kept.refused)
            g_string_append(out, "The drain cannot finish. ");
        describe_placed(moves, wanted, out);
    }
}

static void report_compaction(const fp_moves *moves, Report *report)
{
    const Compaction *compaction = moves->compaction;
    compaction_report_nodes(compaction, moves->rows, moves->most_shown, report);
    /* The fleets on the way to this one kept no spares. */
    Tradeoffs path = compaction->spares ? (Tradeoffs){0} : VIEW(Tradeoffs, compaction->path);
    double before = path.count ? path.items->cost : 0;
    frontier_report(path, (Tradeoff){moves->figures.moves, before - compaction->saving}, before,
                    report);
    rows_report_waiting(moves->rows, FP_WAITING_UNPLACED,
                        "No room was found for:", moves->most_shown, report);
    gate_report(&moves->scenario->gate, moves->most_shown, report);
    report_field(report, "saving", cell_number(compaction->saving));
    report_field(report, "saving_at_most", cell_number(compaction->saving_at_most));
    report_field(report, "priced", cell_flag(moves->priced));
    if (!moves->priced)
        report_say(
            report, BLOCK_NOTE,
            "Not every node has a price, so savings are measured by size: a node of average size "
            "counts as 1. To see money, add --catalog with the name and price of each node type.");
}

static GArray *list_emptied(const fp_moves *moves)
{
    GArray *nodes = g_array_copy(moves->drained);
    return moves->compaction ? g_array_append_vals(nodes, moves->compaction->freed->data,
                                                   moves->compaction->freed->len)
                             : nodes;
}

/* Its moves are for after a loss. */
static bool is_hypothetical(const fp_moves *moves)
{
    return moves->stress && moves->scenario->lose;
}

/* False if the bounds show that no further move makes room for any of the workloads with none. */
static bool may_have_missed_room(const MovePlan *plan)
{
    const Fleet *fleet = plan->end->fleet;
    g_autoptr(State) end = state_copy(plan->end);
    g_autoptr(GArray) classes = ARRAY_OF(Id);
    FOR_EACH (w, VIEW(Ids, plan->stuck)) {
        if (fleet->workloads[*w].pins)
            return true;
        if (end->seats[*w].node != NO_ID)
            state_remove(end, *w);
        APPEND(classes, fleet->workloads[*w].class);
    }
    array_make_set(classes, compare_ids);
    if (classes->len > MOST_CLASSES_BOUNDED)
        return true;
    g_autoptr(Baseline) baseline = baseline_new(end);
    FOR_EACH (c, VIEW(Ids, classes)) {
        g_auto(Bound) bound = bound_with_moves(baseline, *c, 0);
        if (bound.copies >= gang_size(&fleet->classes[*c]))
            return true;
    }
    return false;
}

static void say_what_next(const fp_moves *moves, Report *report)
{
    const MovePlan *plan = moves->plan;
    g_autoptr(GArray) emptied = list_emptied(moves);
    if (!is_hypothetical(moves) && (plan->moves->len || !moves->figures.waiting))
        script_say_by_hand(plan, VIEW(Ids, emptied), report);
    if (moves->held->len)
        report_say(report, BLOCK_NEXT,
                   "for the workloads that may not move, remove the cause, or move them by hand");
    if (moves->compaction && moves->compaction->worst.stuck)
        report_say(report, BLOCK_NEXT, "see what to add with fleetplan buy --survive %s",
                   label_in_brief(moves->scenario->lose));
    else if (plan->stuck->len && plan->moves->len >= moves->most_moves)
        report_say(report, BLOCK_NEXT, "to place the other workloads, raise --max-moves");
    else if (plan->stuck->len)
        report_say(report, BLOCK_NEXT,
                   "for the workloads with no room, %ssee what to add with fleetplan buy",
                   may_have_missed_room(plan) ? "raise --effort, or " : "");
    else if (!plan->moves->len && !moves->figures.waiting && !emptied->len)
        report_say(report, BLOCK_NEXT,
                   "for other goals, add --for CLASS --count N, --drain NODES or --compact");
}

/* kubectl drain pays no heed to the marks that stop an autoscaler. */
static void say_if_marks_are_ignored(const fp_moves *moves, Report *report)
{
    int64_t marked = 0;
    FOR_EACH (move, VIEW(Moves, moves->plan->moves))
        marked += (moves->start->fleet->workloads[move->workload].traits & TRAIT_MARKED) != 0;
    if (marked)
        report_say(report, BLOCK_NOTE,
                   "The drain evicts %s %s marked as not to be evicted by autoscalers. kubectl "
                   "drain ignores such marks too.",
                   format_count(marked).text, plural(marked, "pod that is", "pods that are"));
}

static void report_plan(const fp_moves *moves, Report *report)
{
    g_autoptr(GString) answer = g_string_new(NULL);
    if (moves->stress) {
        stress_describe_loss(moves->stress, answer);
        describe_goal(moves, answer);
    } else {
        describe_compaction(moves, answer);
    }
    report_say(report, BLOCK_HEADLINE, "%s.", answer->str);
    if (moves->stress)
        stress_say_who_waits(moves->stress, report);
    if (!isnan(moves->saving_as_stated))
        report_saving_by_resizing(moves->saving_as_stated, moves->compaction->saving,
                                  moves->priced ? &moves->start->fleet->loaded->price_unit : NULL,
                                  report);
    gate_say(&moves->scenario->gate, report);
    if (moves->compaction)
        compaction_say_who_waits(moves->compaction, report);
    rows_report_doubts(moves->rows, !moves->most_shown, report);
    rows_report_moves(moves->rows, moves->most_shown, true, report);
    rows_report_waiting(moves->rows, FP_WAITING_HELD,
                        "These workloads keep a node from being emptied:", moves->most_shown,
                        report);
    if (moves->stress && !moves->scenario->lose)
        rows_report_deleted(moves->rows, moves->most_shown, report);
    if (moves->stress)
        stress_report(moves->stress, moves->rows, moves->most_shown, report);
    else
        report_compaction(moves, report);
    chart_nodes_before_and_after(moves->plan, report);
    say_if_marks_are_ignored(moves, report);
    rows_say_moves_are_advice(moves->rows, report);
}

void fp_moves_report(fp_report **result, const fp_moves *moves)
{
    Report *report = *result = report_new("moves");
    if (moves->roll)
        roll_report(moves->roll, moves->most_shown, report);
    else
        report_plan(moves, report);
    report_field(report, "complete", cell_flag(!moves->figures.waiting));
    report_source(moves->start->fleet, report);
    report_warnings(report, moves->start->fleet->warning_lines);
    report_name_cluster(report, moves->start->fleet->name);
    if (moves->roll)
        roll_say_what_next(moves->roll, report);
    else
        say_what_next(moves, report);
}

bool fp_moves_script(fp_report **result, const fp_moves *moves, fp_error *error)
{
    *result = NULL;
    if (moves->roll)
        return fail(error, "there is no script for {roll}: scripts never create or delete nodes");
    if (is_hypothetical(moves))
        return fail(error, "there is no script for {lose}: these moves are for after a loss");
    g_autoptr(Report) answer = NULL;
    g_autoptr(GArray) emptied = list_emptied(moves);
    fp_moves_report(&answer, moves);
    return script_for((Errand){moves->plan, VIEW(Ids, emptied), answer, moves->seed}, result,
                      error);
}
