/* The evidence for one class: its request, where copies would go, why nodes refuse, and who it
 * competes with. */
#include "capacity/bound/bound.h"
#include "capacity/bound/count.h"
#include "capacity/fit/fit.h"
#include "capacity/fit/victims.h"
#include "capacity/fit/words.h"
#include "fleet/draft/derive.h"
#include "report/ledger.h"

#include "capacity/fit/copies.h"
#include "text/text.h"

#include <string.h>

enum {
    ROWS_SHOWN = 12,
    MOST_COPIES_PLAYED = 1000000
};

static Block *evidence(const fp_fit *fit, Report *report, const char *key, const char *title,
                       Columns columns)
{
    Block *table = report_table(report, key, title, columns);
    table->most_shown = fit->top ? ROWS_SHOWN : 0;
    return table;
}

static void explain_request(const fp_fit *fit, const Class *class, Report *report)
{
    static const Column columns[] = {{"resource", "RESOURCE", COLUMN_TEXT},
                                     {"amount"},
                                     {NULL, "REQUEST", COLUMN_FIGURE},
                                     {"set_by", "SET BY", COLUMN_PROSE}};
    static const Column rule_columns[] = {{"rule", "RULES", COLUMN_PROSE}};
    const FitWords *words = fit_words(fit->fleet);
    bool is_in_parts = class->spec->gang.size && !class->spec->gang.apart;
    Block *table =
        evidence(fit, report, "request", is_in_parts ? words->request_of_part : words->request,
                 COLUMNS(columns));
    FOR_EACH (amount, class->spec->request.amounts) {
        const Resource *resource = &fit->fleet->resources[amount->resource];
        const char *origin =
            class->request_origins ? labels_find(*class->request_origins, resource->name) : NULL;
        bool is_implied = amount->resource == RESOURCE_PODS ||
                          (amount->resource == RESOURCE_GPU && class->request_origins && !origin);
        if (!is_implied)
            TABLE_ROW(table, cell_text(resource->name), cell_amount(resource, amount->amount),
                      cell_text(format_amount(amount->amount, resource->dimension).text),
                      cell_text(origin));
    }

    g_autoptr(GString) text = g_string_new(NULL);
    words->describe_rules(class->spec, text);
    g_auto(GStrv) rules = g_strsplit(text->str, "\n", -1);
    table = report_table(report, "rules", "", COLUMNS(rule_columns));
    for (char **rule = rules; *rule; rule++)
        TABLE_ROW(table, cell_text(*rule));
}

static void explain_nodes(const fp_fit *fit, Id class, const Room *rooms, Report *report)
{
    static const Column places[] = {{"node", "NODE", COLUMN_NAME},
                                    {"group", "NODE GROUP", COLUMN_TEXT},
                                    {"count", "COPIES", COLUMN_FIGURE}};
    static const Column refusals[] = {{"group", "NODE GROUP", COLUMN_TEXT},
                                      {"nodes", "NODES", COLUMN_FIGURE},
                                      {"example", "FOR EXAMPLE", COLUMN_TEXT},
                                      {"reason", "REASON", COLUMN_PROSE}};
    const Fleet *fleet = fit->fleet;
    g_auto(Ledger) copies = ledger_new();
    g_auto(Ledger) reasons = ledger_new();
    g_autoptr(GString) reason = g_string_new(NULL);
    FOR_EACH (n, VIEW(Ids, fit->baseline->open_nodes)) {
        const Node *node = &fleet->nodes[*n];
        if (rooms[*n].copies)
            ledger_add(&copies, node->name, node->type, *n, rooms[*n].copies);
        if (rooms[*n].stop.kind == STOP_NONE || rooms[*n].stop.kind == STOP_CLOSED)
            continue;
        fit_words(fleet)->describe_stop(fleet, class, *n, rooms[*n].stop,
                                        g_string_truncate(reason, 0));
        ledger_add(&reasons, node->type, reason->str, *n, 0);
    }

    Block *table = evidence(
        fit, report, "placements",
        fit->pod ? "These nodes have room for it:" : fit_words(fleet)->placements, COLUMNS(places));
    FOR_EACH (line, ledger_sorted(&copies))
        TABLE_ROW(table, cell_text(line->name), cell_text(line->detail),
                  cell_copies((int64_t)line->amount));
    table = evidence(fit, report, "refusals",
                     fit->pod ? "These nodes refuse it:" : fit_words(fleet)->refusals,
                     COLUMNS(refusals));
    FOR_EACH (line, ledger_sorted(&reasons))
        TABLE_ROW(table, cell_text(line->name), cell_count(line->count),
                  cell_text(fleet->nodes[line->example].name), cell_text(line->detail));
}

/* A flow in slots has no one resource, so the one that stops the most nodes stands for it. */
Id fit_contested_resource(const fp_fit *fit, const ClassFit *result, const Relaxation *relaxation)
{
    if (relaxation->resource != IN_SLOTS)
        return relaxation->resource;
    FOR_EACH (obstacle, VIEW(Obstacles, result->limited_by))
        if (obstacle->stop.kind == STOP_RESOURCE)
            return obstacle->stop.detail;
    return (Id)fleet_request(fit->fleet, result->class)->amounts.items[0].resource;
}

/* By node: those on the class's side of the cut, and those that it could fill but for what cannot
 * move. */
static bool *find_bottleneck(const fp_fit *fit, Id class, const Relaxation *cut)
{
    bool *is_inside = NEW_ARRAY(bool, fit->fleet->node_count);
    FOR_EACH (n, VIEW(Ids, fit->baseline->open_nodes))
        is_inside[*n] = cut->group_is_full[fit->fleet->group_of[*n]] ||
                        rule_room(fit->baseline->bare, class, *n, CONSTRAINTS_NONE).copies;
    return is_inside;
}

/* The cut shows only that moves within the bottleneck gain nothing beyond the bound. It does not
 * show that a workload has nowhere to go, so the fit rule is asked about the nodes outside. */
static const char *describe_way_out(State *state, Id workload, const bool *is_inside)
{
    const Fleet *fleet = state->fleet;
    const Workload *rival = &fleet->workloads[workload];
    if (rival->hold != HOLD_NONE)
        return fit_words(fleet)->describe_hold(rival->hold);
    size_t mark = state_mark(state);
    state_remove(state, workload);
    bool reaches = false, has_room = false;
    for (Id n = 0; n < fleet->node_count && !has_room; n++) {
        if (is_inside[n] || state->status[n] != NODE_OPEN || fleet_verdict(fleet, rival->reach, n))
            continue;
        reaches = true;
        has_room = rule_admits(state, workload, n);
    }
    state_rollback(state, mark);
    return has_room  ? "can move to other nodes"
           : reaches ? "can move, if other nodes make room"
                     : "can move only among these nodes";
}

static void find_rivals(const fp_fit *fit, const bool *is_inside, Id resource, Ledger *groups,
                        Ledger *rivals)
{
    const Fleet *fleet = fit->fleet;
    g_autoptr(State) state = state_copy(fit->state);
    g_autoptr(Interner) kinds = interner_new();
    g_autoptr(GPtrArray) ways_out = g_ptr_array_new();
    FOR_EACH (n, VIEW(Ids, fit->baseline->open_nodes)) {
        if (!is_inside[*n])
            continue;
        ledger_add(groups, fleet->nodes[*n].type, NULL, *n,
                   amounts_find(fleet->nodes[*n].allocatable, resource));
        FOR_EACH_ON_NODE (w, fit->state, *n) {
            const Workload *workload = &fleet->workloads[w];
            const Class *rival = &fleet->classes[workload->class];
            int64_t amount = amounts_find(rival->spec->request.amounts, resource);
            if (!amount || rival->role == ROLE_PLACEHOLDER)
                continue;
            Id key[] = {workload->class, workload->reach, (Id)workload->hold};
            Id kind = intern_number(kinds, key, sizeof key);
            if (kind == (Id)ways_out->len)
                g_ptr_array_add(ways_out, (gpointer)describe_way_out(state, w, is_inside));
            ledger_add(rivals, rival->name, ways_out->pdata[kind], w, amount);
        }
    }
}

static void explain_rivals(const fp_fit *fit, const ClassFit *result, Report *report)
{
    static const Column node_columns[] = {{"group", "NODE GROUP", COLUMN_NAME},
                                          {"nodes", "NODES", COLUMN_FIGURE},
                                          {"allocatable"},
                                          {NULL, "ALLOCATABLE", COLUMN_FIGURE}};
    static const Column rival_columns[] = {{"class", "CLASS", COLUMN_NAME},
                                           {"count", "COPIES", COLUMN_FIGURE},
                                           {"amount"},
                                           {NULL, "REQUESTED", COLUMN_FIGURE},
                                           {"standing", "CAN IT MOVE AWAY?", COLUMN_NAME}};
    g_auto(Bound) bound = bound_with_moves(fit->baseline, result->class, -1);
    if (!bound.relaxation || !result->figures.capacity)
        return;
    Id r = fit_contested_resource(fit, result, bound.relaxation);
    const Resource *resource = &fit->fleet->resources[r];
    g_auto(Ledger) groups = ledger_new();
    g_auto(Ledger) rivals = ledger_new();
    g_autofree bool *is_inside = find_bottleneck(fit, result->class, bound.relaxation);
    find_rivals(fit, is_inside, r, &groups, &rivals);
    if (!rivals.lines->len)
        return;

    g_autofree char *title = g_strdup_printf(
        bound.relaxation->copies > bound.copies
            ? "The class's own placement rule limits it first. Without that rule, moves could make "
              "room for at most %s more. The limit would be the %s of these nodes:"
            : "Under today's rules, moves can make room for at most %s more. The limit is the %s "
              "of these nodes:",
        format_copies(bound.relaxation->copies).text, resource->name);
    report_field(report, "bottleneck_resource", cell_text(resource->name));
    Block *table = evidence(fit, report, "bottleneck", title, COLUMNS(node_columns));
    FOR_EACH (line, ledger_sorted(&groups))
        TABLE_ROW(table, cell_text(line->name), cell_count(line->count),
                  cell_amount(resource, line->amount),
                  cell_ranked((double)line->amount,
                              cell_text(format_amount(line->amount, resource->dimension).text)));
    g_autofree char *rivals_title =
        g_strdup_printf("These classes use the %s of those nodes:", resource->name);
    table = evidence(fit, report, "competitors", rivals_title, COLUMNS(rival_columns));
    FOR_EACH (line, ledger_sorted(&rivals))
        TABLE_ROW(table, cell_text(line->name), cell_count(line->count),
                  cell_amount(resource, line->amount),
                  cell_ranked((double)line->amount,
                              cell_text(format_amount(line->amount, resource->dimension).text)),
                  cell_text(line->detail));
}

/* For the copies that the class needs, or else for the first that does not fit now. */
static void explain_victims(const fp_fit *fit, const ClassFit *result, Report *report)
{
    const fp_class_fit *figures = &result->figures;
    int64_t copies =
        CLAMP(figures->need, figures->fits_now + 1, figures->fits_by_preempting) * figures->gang;
    g_autoptr(GArray) workloads = ARRAY_OF(Workload);
    while (copies <= MOST_COPIES_PLAYED && workloads->len < copies)
        APPEND(workloads, (Workload){.class = result->class, .node = NO_ID});
    fp_error error;
    g_autoptr(Fleet) derived =
        fleet_derive(fit->fleet, (Classes){0}, (Nodes){0}, VIEW(Workloads, workloads), &error);
    if (!derived)
        return;
    g_autoptr(State) state = state_extend(fit->state, derived);
    victims_report(state, fit->fleet->workload_count, fit->top ? ROWS_SHOWN : 0, report);
}

/* The bottleneck of its class says nothing of a pod that has a node, or that volumes pin. */
static void explain_pod(const fp_fit *fit, const ClassFit *result, Report *report)
{
    const OnePod *pod = fit->pod;
    if (pod->is_barred)
        fit_explain_quotas(fit->fleet, result, report);
    /* Other nodes are no matter to one part of a job that runs on several. */
    if (fit->fleet->from_slurm && !pod->derived &&
        fit->fleet->workloads[pod->workload].hold == HOLD_GANG)
        return;
    explain_nodes(fit, result->class, pod->rooms, report);
    if (!pod->derived || pod->is_barred)
        return;
    victims_report(pod->state, pod->workload, fit->top ? ROWS_SHOWN : 0, report);
    if (!pod->takers && !pod->derived->workloads[pod->workload].pins)
        explain_rivals(fit, result, report);
}

void fit_explain(const fp_fit *fit, const ClassFit *result, Report *report)
{
    explain_request(fit, &fit->fleet->classes[result->class], report);
    if (fit->pod) {
        explain_pod(fit, result, report);
        return;
    }
    fit_explain_quotas(fit->fleet, result, report);
    g_autofree Room *rooms = g_new(Room, fit->fleet->node_count);
    count_copies(fit->state, result->class, rooms);
    explain_nodes(fit, result->class, rooms, report);
    if (class_fit_preempts(result))
        explain_victims(fit, result, report);
    if (!class_fit_is_capped(result))
        explain_rivals(fit, result, report);
    report_say(report, BLOCK_REMARK, "%s, the fleet would have room for %s of this class.",
               fit_words(fit->fleet)->emptied, format_copies(result->figures.capacity).text);
    if (result->figures.moves)
        report_say(
            report, BLOCK_REMARK,
            "The search made room for %s more with %s %s. A plan with fewer moves may exist.",
            format_copies(result->figures.fits_with_moves).text,
            format_count(result->figures.moves).text,
            plural(result->figures.moves, "move", "moves"));
}
