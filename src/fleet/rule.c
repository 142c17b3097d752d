#include "fleet/rule.h"

#include "fleet/cause.h"
#include "fleet/gang.h"
#include "fleet/volumes.h"
#include "text/text.h"

static const Taint CORDON = {"node.kubernetes.io/unschedulable", "", "NoSchedule"};

static const Taint *untolerated_taint(const Eligibility *eligibility, const Node *node)
{
    FOR_EACH (taint, node->taints)
        if (!tolerates(eligibility->tolerations, taint))
            return taint;
    return NULL;
}

static const NodeAffinity *unmet(NodeAffinities affinities, const Node *node)
{
    FOR_EACH (affinity, affinities)
        if (!affinity_matches(*affinity, node->labels, node->name))
            return affinity;
    return NULL;
}

unsigned rule_verdict(const Eligibility *eligibility, const Node *node)
{
    bool cordoned = node->cordoned && !tolerates(eligibility->tolerations, &CORDON);
    return (cordoned ? VERDICT_CORDON : 0U) |
           (untolerated_taint(eligibility, node) ? VERDICT_TAINT : 0U) |
           (unmet(eligibility->affinities, node) ? VERDICT_AFFINITY : 0U) |
           (unmet(eligibility->pins, node) ? VERDICT_VOLUME : 0U);
}

/* Each copy needs its share on `gpus` different devices, so a device gives a copy one slot. */
static int64_t device_room(const State *state, const Request *request, Id node)
{
    const int32_t *free = state->device_free + state->first_device[node];
    size_t count = state->first_device[node + 1] - state->first_device[node];
    for (int64_t copies = FP_UNLIMITED;;) {
        int64_t slots = 0;
        for (size_t d = 0; d < count; d++)
            slots += MIN(MAX(free[d], 0) / request->gpu_share, copies);
        if (request->gpus == 1 || slots / request->gpus >= copies)
            return MIN(copies, slots / request->gpus);
        copies = slots / request->gpus;
    }
}

static bool lacks_only_second(const State *state, Id node, Id first, Id second)
{
    Amounts allocatable = state->fleet->nodes[node].allocatable;
    return amounts_find(allocatable, first) && !amounts_find(allocatable, second);
}

/* What is free, less what must be left over when a copy that takes so much has started. */
static int64_t free_to_take(const State *state, const Class *class, Id node, Id resource,
                            int64_t taken)
{
    int64_t to_start = resource == RESOURCE_MEMORY ? class->spec->request.memory_to_start : 0;
    return state_free_for(state, class, node, resource) - MAX(to_start - taken, 0);
}

Room rule_resource_room(const State *state, const Class *class, Id node)
{
    const Request *request = &class->spec->request;
    Room room = {FP_UNLIMITED, {STOP_NONE, NO_ID}};
    double scarcest = 0;
    FOR_EACH (amount, request->amounts) {
        Id resource = (Id)amount->resource;
        int64_t taken = request_takes(request, amount, &state->fleet->nodes[node]);
        int64_t free = MAX(free_to_take(state, class, node, resource, taken), 0);
        int64_t copies = free / taken;
        if (resource == RESOURCE_GPU && state->device_free)
            copies = MIN(copies, device_room(state, request, node));
        if (copies > room.copies || copies >= FP_UNLIMITED)
            continue;
        /* Of resources that allow as many, blame the one that is furthest from one more. */
        double ratio = (double)free / (double)amount->amount;
        if (copies < room.copies || ratio < scarcest ||
            (!free && scarcest == 0 &&
             lacks_only_second(state, node, room.stop.detail, resource))) {
            room = (Room){copies, {STOP_RESOURCE, resource}};
            scarcest = ratio;
        }
    }
    return room;
}

bool rule_spread_floats(const State *state, const Constraint *constraint)
{
    return state->live_domains[state->fleet->counters[constraint->counter].scope] >=
           constraint->min_domains;
}

int32_t rule_spread_floor(const State *state, const Constraint *constraint)
{
    return rule_spread_floats(state, constraint) ? state_least(state, constraint->counter) : 0;
}

static bool starts_affinity(const State *state, const Class *class)
{
    bool starts = false;
    FOR_EACH (constraint, class->constraints) {
        if (constraint->kind != STOP_AFFINITY)
            continue;
        if (!constraint->own || state->censuses[constraint->counter].occupied)
            return false;
        starts = true;
    }
    return starts;
}

bool rule_awaits_first(const State *state, const Class *class, const Constraint *constraint)
{
    if (constraint->kind == STOP_ONE_NODE)
        return !state->censuses[constraint->counter].occupied;
    return constraint->kind == STOP_AFFINITY && starts_affinity(state, class);
}

bool rule_starts_affinity(const State *state, const Class *class)
{
    FOR_EACH (constraint, class->constraints)
        if (rule_awaits_first(state, class, constraint))
            return true;
    return false;
}

int64_t rule_constraint_room(const State *state, const Class *class, const Constraint *constraint,
                             Id node)
{
    Id domain = fleet_scope_of(state->fleet, constraint->counter)->domain_of[node];
    if (domain == NO_ID)
        return constraint->kind == STOP_SPREAD || constraint->kind == STOP_AFFINITY ? 0
                                                                                    : FP_UNLIMITED;

    int64_t count = census_count(&state->censuses[constraint->counter], domain);
    if (constraint_gathers(constraint))
        return count || rule_awaits_first(state, class, constraint) ? FP_UNLIMITED : 0;
    if (constraint->kind == STOP_RESOURCE)
        return volumes_slot_room(state, class, counter_slots(state->fleet, constraint->counter),
                                 node);
    int64_t left = constraint->most - count;
    if (constraint->kind == STOP_SPREAD)
        left += rule_spread_floor(state, constraint) + !constraint->own;
    return left <= 0 ? 0 : constraint->own ? left : FP_UNLIMITED;
}

const Constraint *rule_constraint_against(const State *state, const Class *class, Id node)
{
    FOR_EACH (constraint, class->constraints)
        if (constraint->kind != STOP_RESOURCE &&
            !rule_constraint_room(state, class, constraint, node))
            return constraint;
    return NULL;
}

static Stop stop_by(const Fleet *fleet, const Class *class, const Constraint *constraint)
{
    return (Stop){constraint->kind, constraint->kind == STOP_RESOURCE
                                        ? counter_slots(fleet, constraint->counter)
                                        : (Id)(constraint - class->constraints.items)};
}

static Room room_within(const State *state, Id c, Id reach, Id node, ConstraintFamily families)
{
    unsigned verdict = fleet_verdict(state->fleet, reach, node);
    if (state->status[node] != NODE_OPEN)
        return (Room){0, {STOP_CLOSED, NO_ID}};
    if (verdict)
        return (Room){0,
                      {verdict & VERDICT_CORDON     ? STOP_CORDON
                       : verdict & VERDICT_TAINT    ? STOP_TAINT
                       : verdict & VERDICT_AFFINITY ? STOP_NODE_AFFINITY
                       : verdict & VERDICT_VOLUME   ? STOP_VOLUME
                       : verdict & VERDICT_ARCH     ? STOP_ARCH
                                                    : STOP_SPOT,
                       NO_ID}};

    const Class *class = &state->fleet->classes[c];
    Room room = rule_resource_room(state, class, node);
    FOR_EACH (constraint, class->constraints) {
        if (!(constraint->family & families))
            continue;
        /* A limit takes the blame in a tie: more resources would not help. */
        int64_t copies = rule_constraint_room(state, class, constraint, node);
        bool wins_tie = constraint->family == CONSTRAINTS_LIMITS && room.stop.kind == STOP_RESOURCE;
        if (copies < room.copies || (copies == room.copies && wins_tie))
            room = (Room){copies, stop_by(state->fleet, class, constraint)};
    }
    return room;
}

Room rule_room(const State *state, Id class, Id node, ConstraintFamily families)
{
    return room_within(state, class, state->fleet->classes[class].reach, node, families);
}

Room rule_room_like(const State *state, const Workload *like, Id node, ConstraintFamily families)
{
    return room_within(state, like->class, like->reach, node, families);
}

bool gang_allows(const State *state, Id w, Id node)
{
    const Fleet *fleet = state->fleet;
    const Workload *workload = &fleet->workloads[w];
    const Gang *gang = &fleet->classes[workload->class].spec->gang;
    Id first = workload->gang - 1, other_node = NO_ID;
    for (Id member = first; member < first + gang->size; member++) {
        Id seat = member == w ? NO_ID : state->seats[member].node;
        if (gang->apart && seat == node)
            return false;
        other_node = seat == NO_ID ? other_node : seat;
        if (other_node != NO_ID && !gang->apart)
            break;
    }
    return other_node == NO_ID || text_equal(gang_domain(fleet, workload->class, node),
                                             gang_domain(fleet, workload->class, other_node));
}

/* A workload that comes back to its own node has not moved, and so needs the devices it had. */
static Room room_to_return(const State *state, const Workload *running, Room room)
{
    const Class *class = &state->fleet->classes[running->class];
    FOR_EACH (amount, running->held->amounts)
        if (state_free_for(state, class, running->node, (Id)amount->resource) < amount->amount)
            return (Room){0, {STOP_RESOURCE, (Id)amount->resource}};
    return room;
}

Room rule_room_for(const State *state, Id workload, Id node)
{
    const Workload *running = &state->fleet->workloads[workload];
    Room room = rule_room_like(state, running, node, CONSTRAINTS_ALL);
    if (room.copies && running->held && node == running->node)
        room = room_to_return(state, running, room);
    return room.copies && running->gang && !gang_allows(state, workload, node)
               ? (Room){0, {STOP_GANG, NO_ID}}
               : room;
}

bool rule_has_room(const State *state, Id c, Id node)
{
    const Class *class = &state->fleet->classes[c];
    const Request *request = &class->spec->request;
    if (state->status[node] != NODE_OPEN ||
        rule_plainly_lacks_room(state, request->amounts, node) ||
        (fleet_verdict(state->fleet, class->reach, node) & ~(unsigned)VERDICT_VOLUME))
        return false;
    FOR_EACH (amount, request->amounts) {
        int64_t taken = request_takes(request, amount, &state->fleet->nodes[node]);
        if (free_to_take(state, class, node, (Id)amount->resource, taken) < taken)
            return false;
    }
    int32_t devices = 0;
    FOR_EACH (free, state_devices(state, node))
        devices += *free >= request->gpu_share;
    return !state->device_free || devices >= request->gpus;
}

static void describe_constraint(const Fleet *fleet, const Constraint *constraint, Id node,
                                GString *out)
{
    const Scope *scope = fleet_scope_of(fleet, constraint->counter);
    const char *domain = text_equal(scope->key, NODE_NAME_KEY) ? "node" : scope->key;
    Ids others = fleet->counters[constraint->counter].classes;
    const char *who = others.count == 1 && constraint->own ? "its own copies"
                      : others.count == 1                  ? fleet->classes[others.items[0]].name
                                                           : "matching workloads";
    const SharedVolume *volume = fleet->counters[constraint->counter].volume;
    if (volume)
        g_string_append_printf(out, "the volume %s is in use %s", volume->name,
                               constraint->kind == STOP_ONE_POD ? "by another pod"
                                                                : "on another node");
    else if (scope->domain_of[node] == NO_ID)
        g_string_append_printf(out, "no %s label", domain);
    else if (constraint->kind == STOP_HOST_PORT)
        g_string_append_printf(out, "host port held by %s", who);
    else if (constraint->kind == STOP_MAX_PER_NODE)
        g_string_append_printf(out, "at most %d per node", constraint->most);
    else if (constraint->kind == STOP_SPREAD)
        g_string_append_printf(out, "a spread with a skew of at most %d by %s", constraint->most,
                               domain);
    else
        g_string_append_printf(out, "must be %s %s by %s",
                               constraint->kind == STOP_AFFINITY ? "with" : "apart from", who,
                               domain);
}

const char *stop_name(const Fleet *fleet, Stop stop)
{
    Cause cause = cause_of_stop(fleet, stop);
    return cause.resource ? cause.resource : fp_cause_name(cause.code);
}

void stop_describe(const Fleet *fleet, Id class, Id node, Stop stop, GString *out)
{
    const Eligibility *eligibility = &fleet->classes[class].spec->eligibility;
    const Node *at = &fleet->nodes[node];
    if (stop.kind >= STOP_HOST_PORT) {
        describe_constraint(fleet, &fleet->classes[class].constraints.items[stop.detail], node,
                            out);
    } else if (stop.kind == STOP_RESOURCE) {
        g_string_append_printf(out,
                               amounts_find(at->allocatable, stop.detail) ? "out of %s" : "no %s",
                               stop_name(fleet, stop));
    } else if (stop.kind == STOP_ARCH) {
        g_string_append_printf(
            out, "is %s, an architecture that the workload does not run on today; see --any-arch",
            node_arch(at));
    } else if (stop.kind == STOP_SPOT) {
        g_string_append(
            out, "is a spot node, and the workload runs on no spot node today; see --max-spot");
    } else if (stop.kind == STOP_TAINT) {
        taint_describe(untolerated_taint(eligibility, at), g_string_append(out, "taint "));
    } else if (stop.kind == STOP_NODE_AFFINITY && unmet(eligibility->affinities, at)) {
        affinity_describe(*unmet(eligibility->affinities, at),
                          g_string_append(out, "does not match "));
    } else if (stop.kind == STOP_VOLUME && unmet(eligibility->pins, at)) {
        pin_describe(*unmet(eligibility->pins, at), g_string_append(out, "it needs "));
    } else {
        g_string_append(out, stop.kind == STOP_VOLUME   ? "cannot reach the pod's volume"
                             : stop.kind == STOP_CORDON ? "cordoned"
                                                        : stop_name(fleet, stop));
    }
}
