#include "capacity/fit/one_pod.h"

#include "fleet/draft/derive.h"
#include "fleet/gang.h"
#include "fleet/preemption.h"
#include "text/text.h"

static void lift(OnePod *pod, const State *state, Id workload)
{
    pod->workload = workload;
    pod->node = state->seats[workload].node;
    pod->state = state_copy(state);
    state_remove(pod->state, workload);
    if (pod->state->status[pod->node] == NODE_OPEN)
        state_set_status(pod->state, pod->node, NODE_CLOSED);
}

static bool add_pending(OnePod *pod, const State *state, Workload pending, fp_error *error)
{
    const Fleet *fleet = state->fleet;
    g_autoptr(GArray) members = ARRAY_OF(Workload);
    while (members->len < gang_size(&fleet->classes[pending.class]))
        APPEND(members, pending);
    pod->workload = fleet->workload_count;
    pod->derived = fleet_derive(fleet, (Classes){0}, (Nodes){0}, VIEW(Workloads, members), error);
    pod->state = pod->derived ? state_extend(state, pod->derived) : NULL;
    return pod->state != NULL;
}

static bool is_unmade(const Fleet *fleet, Workload pending)
{
    FOR_EACH (unmade, fleet->unmade)
        if (unmade->class == pending.class && text_equal(unmade->name, pending.name))
            return true;
    return false;
}

/* A pod that exists has passed admission. Any other is taken to be the next that is made. */
static void ask_admission(OnePod *pod, const Fleet *fleet, Workload pending)
{
    if (!is_unmade(fleet, pending))
        return;
    const Class *class = &fleet->classes[pending.class];
    g_auto(Turnstile) turnstile = turnstile_new(fleet);
    turnstile.existing[pending.class] = 0;
    pod->bar = turnstile_allowance(&turnstile, pending.class);
    pod->is_barred = pod->bar.copies < MIN(gang_size(class), class->without_pod);
}

static bool search_for_node(OnePod *pod, SearchOptions search_options, fp_error *error)
{
    g_autoptr(GArray) members = ARRAY_OF(Id);
    for (Id w = pod->workload; w < pod->derived->workload_count; w++)
        APPEND(members, w);
    if (!(pod->plan = move_plan_search(pod->state, VIEW(Ids, members), search_options, error)))
        return false;
    if (pod->plan->stuck->len)
        g_clear_pointer(&pod->plan, move_plan_free);
    return true;
}

OnePod *one_pod_new(const State *state, ChosenPod chosen, SearchOptions search_options,
                    fp_error *error)
{
    const Fleet *fleet = state->fleet;
    g_autoptr(OnePod) pod = g_new(OnePod, 1);
    *pod = (OnePod){.node = NO_ID, .rooms = g_new(Room, fleet->node_count)};
    const char *space = fleet->classes[chosen.workload.class].space;
    pod->name = g_strdup_printf("%s/%s", space ? space : "", chosen.workload.name);
    ask_admission(pod, fleet, chosen.workload);
    if (chosen.running != NO_ID)
        lift(pod, state, chosen.running);
    else if (!add_pending(pod, state, chosen.workload, error) ||
             (!pod->is_barred && !search_for_node(pod, search_options, error)))
        return NULL;
    for (Id n = 0; n < fleet->node_count; n++) {
        Room room = rule_room_for(pod->state, pod->workload, n);
        pod->rooms[n] = room.copies ? (Room){1, {STOP_NONE, NO_ID}} : room;
        pod->takers += room.copies > 0;
    }
    return g_steal_pointer(&pod);
}

void one_pod_free(OnePod *pod)
{
    if (!pod)
        return;
    move_plan_free(pod->plan);
    state_free(pod->state);
    fp_fleet_free(pod->derived);
    g_free(pod->rooms);
    g_free(pod->name);
    g_free(pod);
}

static void say_running(const OnePod *pod, const char *reason, Report *report)
{
    const Fleet *fleet = pod->state->fleet;
    Hold hold = fleet->workloads[pod->workload].hold;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s runs on %s", pod->name, fleet->nodes[pod->node].name);
    if (hold != HOLD_NONE)
        g_string_append_printf(text, ", and may not move: %s", hold_describe(hold));
    else if (pod->takers)
        g_string_append_printf(text, ", and %s other %s room for it",
                               format_count(pod->takers).text,
                               plural(pod->takers, "node has", "nodes have"));
    else
        g_string_append_printf(text, ", and no other node takes it now (%s)", reason);
    report_say(report, BLOCK_HEADLINE, "%s.", text->str);
}

static void say_if_it_preempts(const OnePod *pod, Report *report)
{
    g_autoptr(State) state = state_copy(pod->state);
    g_auto(Preemption) preemption = preemption_find(state, pod->workload, 0);
    if (preemption.node != NO_ID)
        report_say(report, BLOCK_HEADLINE,
                   "The pod can get room by evicting %s %s of lower priority from %s.",
                   format_count(preemption.victims->len).text,
                   plural(preemption.victims->len, "pod", "pods"),
                   state->fleet->nodes[preemption.node].name);
}

void one_pod_say_moves(const OnePod *pod, Report *report)
{
    if (pod->plan)
        report_say(report, BLOCK_HEADLINE, "%s %s of other workloads would make room for it.",
                   format_count(pod->plan->moves->len).text,
                   plural(pod->plan->moves->len, "move", "moves"));
}

static void say_pending(const OnePod *pod, const char *reason, Report *report)
{
    if (pod->is_barred) {
        report_say(report, BLOCK_HEADLINE, "%s cannot be created (%s).", pod->name, reason);
        return;
    }
    if (one_pod_has_room(pod)) {
        report_say(report, BLOCK_HEADLINE, "%s is pending, but not for lack of room: %s %s it.",
                   pod->name, format_count(pod->takers).text,
                   plural(pod->takers, "node takes", "nodes take"));
        return;
    }
    report_say(report, BLOCK_HEADLINE, "%s is pending because no node takes it (%s).", pod->name,
               reason);
    if (!pod->takers)
        say_if_it_preempts(pod, report);
    one_pod_say_moves(pod, report);
}

static Cause find_cause(const OnePod *pod, GString *reason)
{
    const Fleet *fleet = pod->state->fleet;
    if (one_pod_has_room(pod))
        return (Cause){FP_CAUSE_NONE};
    if (!pod->is_barred)
        return explain_refusals(pod->state, pod->workload, NULL, reason);
    g_string_append(reason, pod->bar.is_refused ? "refused: " : "over quota: ");
    allowance_describe(fleet, fleet->workloads[pod->workload].class, pod->bar, reason);
    return cause_of_allowance(fleet, pod->bar);
}

void one_pod_report_field(const OnePod *pod, GString *reason, Report *report)
{
    const Fleet *fleet = pod->state->fleet;
    const Workload *workload = &fleet->workloads[pod->workload];
    Cause cause = find_cause(pod, reason);
    report_field(report, "pod",
                 CELL_MAP({"name", cell_text(workload->name)},
                          {"namespace", cell_text(fleet->classes[workload->class].space)},
                          {"node", pod->derived ? NULL : cell_text(fleet->nodes[pod->node].name)},
                          {"nodes_with_room", cell_count(pod->takers)},
                          {"cause", cell_text(fp_cause_name(cause.code))},
                          {"resource", cell_text(cause.resource)},
                          {"reason", cell_text(reason->len ? reason->str : NULL)},
                          {"moves", pod->plan ? cell_count(pod->plan->moves->len) : NULL}));
}

void one_pod_say(const OnePod *pod, Report *report)
{
    g_autoptr(GString) reason = g_string_new(NULL);
    one_pod_report_field(pod, reason, report);
    (pod->derived ? say_pending : say_running)(pod, reason->str, report);
}
