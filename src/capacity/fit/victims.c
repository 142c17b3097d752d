/* Whom the scheduler would evict for new workloads, as they come one after another. */
#include "capacity/fit/victims.h"

#include "fleet/preemption.h"
#include "text/text.h"

enum {
    MOST_PREEMPTIONS = 100
};

/* Looks from `*node` on, and leaves that at the node which it takes. */
static bool place_in_free_room(State *state, Id workload, Id *node)
{
    for (Id i = 0; i < state->fleet->node_count; i++) {
        if (rule_admits(state, workload, *node)) {
            state_place(state, workload, *node, 0);
            return true;
        }
        *node = (*node + 1) % state->fleet->node_count;
    }
    return false;
}

static void list_victims(const Fleet *fleet, const Preemption *preemption, Id copy, Block *table)
{
    FOR_EACH (w, VIEW(Ids, preemption->victims)) {
        const Workload *victim = &fleet->workloads[*w];
        const Class *class = &fleet->classes[victim->class];
        TABLE_ROW(table, cell_count(copy), cell_text(fleet->nodes[preemption->node].name),
                  cell_text(victim->name), cell_text(class->space), cell_text(class->name),
                  cell_count(class->priority));
    }
}

void victims_report(const State *start, Id first, size_t most_shown, Report *report)
{
    static const Column columns[] = {
        {"copy", "FOR COPY", COLUMN_FIGURE}, {"node", "ON NODE", COLUMN_TEXT},
        {"workload", "VICTIM", COLUMN_NAME}, {"namespace"},
        {"class", "CLASS", COLUMN_TEXT},     {"priority", "PRIORITY", COLUMN_FIGURE}};
    const Fleet *fleet = start->fleet;
    g_autoptr(State) state = state_copy(start);
    Block *table = report_table(report, "victims", "The scheduler would evict:", COLUMNS(columns));
    table->most_shown = most_shown;
    Id w = first, preemptions = 0, violations = 0;
    for (Id node = 0; w < fleet->workload_count && preemptions < MOST_PREEMPTIONS; w++) {
        if (place_in_free_room(state, w, &node))
            continue;
        g_auto(Preemption) preemption = preemption_find(state, w, 0);
        if (preemption.node == NO_ID)
            break;
        list_victims(fleet, &preemption, w - first + 1, table);
        preemption_apply(state, w, &preemption);
        preemptions++;
        violations += preemption.violations;
    }
    if (violations)
        report_say(report, BLOCK_NOTE, "Preemption would break a disruption budget to evict %s.",
                   plural(violations, "one of the victims", "some of the victims"));
    if (preemptions == MOST_PREEMPTIONS && w < fleet->workload_count)
        report_say(report, BLOCK_NOTE, "Victims are listed for the first %d copies that preempt.",
                   MOST_PREEMPTIONS);
}
