/* Those that an answer does not help, and why. */
#include "capacity/rows/rows.h"

#include "capacity/rows/slurm_words.h"
#include "fleet/eviction.h"
#include "report/ledger.h"
#include "text/text.h"

enum {
    REASONS_NAMED = 2
};

/* Rows of like workloads. Their node is `on`, or with NO_ID the one that they have in the state. */
typedef struct {
    fp_waiting_kind kind;
    Id on;
    Explain *explain;
    void *context;
} WaitingTerms;

static Id node_of(const State *state, Id w, WaitingTerms terms)
{
    return terms.on == NO_ID ? state->seats[w].node : terms.on;
}

/* The fit rule is asked about a workload that is off its node. */
static void add_group(Rows *rows, State *state, Ids group, WaitingTerms terms)
{
    const Fleet *fleet = state->fleet;
    const Workload *first = &fleet->workloads[first_of(group)];
    Id node = node_of(state, first_of(group), terms);
    g_autoptr(GArray) names = ARRAY_OF(const char *);
    FOR_EACH (w, group)
        if (fleet->workloads[*w].name)
            APPEND(names, fleet->workloads[*w].name);
    g_autoptr(GString) why = g_string_new(NULL);
    size_t mark = state_mark(state);
    if (state->seats[first_of(group)].node != NO_ID)
        state_remove(state, first_of(group));
    Cause cause = terms.explain(state, first_of(group), terms.context, why);
    state_rollback(state, mark);
    const Class *class = &fleet->classes[first->class];
    bool is_budget = cause.code == FP_CAUSE_DISRUPTION_BUDGET || cause.code == FP_CAUSE_TWO_BUDGETS;
    rows_rest_on(rows, class);
    APPEND(rows->waiting,
           (fp_waiting_row){
               class->name, class->space, node == NO_ID ? NULL : fleet->nodes[node].name,
               (int64_t)group.count, rows_keep_names(rows, names), terms.kind, cause.code,
               cause.resource, intern_text(rows->interner, why->str),
               is_budget && first->budget ? fleet->budgets.items[first->budget - 1].name : NULL,
               terms.kind == FP_WAITING_HELD ? eviction_flag(first, first->hold) : NULL});
}

static void add_groups(Rows *rows, State *state, Ids workloads, WaitingTerms terms)
{
    g_autoptr(Interner) keys = interner_new();
    g_autoptr(GHashTable) alike = ids_table_new();
    FOR_EACH (w, workloads) {
        const Workload *workload = &state->fleet->workloads[*w];
        Id key[] = {workload->class, workload->reach, (Id)workload->hold, node_of(state, *w, terms),
                    terms.kind == FP_WAITING_HELD ? workload->budget : 0};
        APPEND(ids_for(alike, intern_number(keys, key, sizeof key)), *w);
    }
    for (Id k = 0; k < interned_count(keys); k++)
        add_group(rows, state, ids_of(alike, k), terms);
}

void rows_add_waiting(Rows *rows, fp_waiting_kind kind, const State *state, Ids workloads,
                      Explain *explain, void *context)
{
    g_autoptr(State) own = workloads.count ? state_copy(state) : NULL;
    if (own)
        add_groups(rows, own, workloads, (WaitingTerms){kind, NO_ID, explain, context});
}

void rows_add_held_on(Rows *rows, State *state, Id node, Ids workloads, Explain *explain,
                      void *context)
{
    add_groups(rows, state, workloads, (WaitingTerms){FP_WAITING_HELD, node, explain, context});
}

void rows_add_forced(Rows *rows, const State *state, Ids nodes)
{
    g_autoptr(GArray) deleted = ARRAY_OF(Id);
    FOR_EACH (n, nodes)
        FOR_EACH_ON_NODE (w, state, *n)
            if (state->fleet->workloads[w].hold == HOLD_FORCED)
                APPEND(deleted, w);
    rows_add_waiting(rows, FP_WAITING_APART, state, VIEW(Ids, deleted), explain_hold, NULL);
}

Cause explain_hold(const State *state, Id w, G_GNUC_UNUSED void *context, GString *out)
{
    const Workload *workload = &state->fleet->workloads[w];
    const char *flag = eviction_flag(workload, workload->hold);
    if (workload->hold == HOLD_BUDGET && workload->budget)
        g_string_append_printf(out, "may not move: its disruption budget %s allows no eviction",
                               state->fleet->budgets.items[workload->budget - 1].name);
    else
        g_string_append_printf(out, "%s%s", workload->hold == HOLD_FORCED ? "" : "may not move: ",
                               hold_describe(workload->hold));
    if (flag && workload->traits & TRAIT_POD)
        g_string_append_printf(out, "; %s would allow the eviction", flag);
    return cause_of_hold(workload->hold);
}

Cause explain_refusals(const State *state, Id w, G_GNUC_UNUSED void *context, GString *out)
{
    const Fleet *fleet = state->fleet;
    const Workload *workload = &fleet->workloads[w];

    /* Nodes that it could use come first: they are what there is too little of. */
    g_auto(Ledger) reasons = ledger_new();
    g_autoptr(Interner) stops = interner_new();
    for (Id n = 0; n < fleet->node_count; n++) {
        Room room = rule_room_for(state, w, n);
        if (room.stop.kind == STOP_CLOSED)
            continue;
        Stop stop = room.copies ? (Stop){STOP_NONE, NO_ID} : room.stop;
        bool unsuited = !room.copies && (stop.kind < STOP_RESOURCE ||
                                         (stop.kind == STOP_RESOURCE &&
                                          !amounts_find(fleet->nodes[n].allocatable, stop.detail)));
        Id key[] = {(Id)stop.kind, stop.detail, unsuited};
        Id number = intern_number(stops, key, sizeof key);
        if (number == (Id)reasons.lines->len)
            APPEND(reasons.lines, (Line){.example = n, .amount = !unsuited});
        g_array_index(reasons.lines, Line, number).count++;
    }
    Lines lines = ledger_sorted(&reasons);
    if (!lines.count) {
        g_string_append(out, "no node is left");
        return (Cause){FP_CAUSE_NO_NODE};
    }
    Room first = rule_room_for(state, w, lines.items->example);
    Cause cause = first.copies ? (Cause){workload->gang ? FP_CAUSE_GANG : FP_CAUSE_MOVE_LIMIT}
                               : cause_of_stop(fleet, first.stop);
    if (fleet->from_slurm && cause.code != FP_CAUSE_MOVE_LIMIT) {
        slurm_describe_need(state, w, out);
        return cause;
    }
    for (size_t i = 0; i < MIN(lines.count, REASONS_NAMED); i++) {
        Room room = rule_room_for(state, w, lines.items[i].example);
        g_string_append_printf(out, "%s%s %s: ", i ? "; " : "",
                               format_count(lines.items[i].count).text,
                               plural(lines.items[i].count, "node", "nodes"));
        if (room.copies)
            g_string_append(out, workload->gang ? "room, but not for the whole gang"
                                                : "room, but no more moves are allowed");
        else
            stop_describe(fleet, workload->class, lines.items[i].example, room.stop, out);
    }
    return cause;
}
