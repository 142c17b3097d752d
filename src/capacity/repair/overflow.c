#include "capacity/repair/overflow.h"

#include <math.h>

/* A fleet with this share of its CPU and of its memory free can afford to strand some. */
static const double AMPLE_SHARE = 0.3;
static const double LEAST_SHARE = 0.01, WEIGHT_OF_STRANDING = 3.5;

Overflow overflow_new(Mover *mover, const Class *target)
{
    Id nodes = mover->fleet->node_count;
    return (Overflow){mover,
                      NEW_ARRAY(float, nodes),
                      NEW_ARRAY(float, nodes),
                      ARRAY_OF(Id),
                      ARRAY_OF(Id),
                      .target = target,
                      .reserved = target ? NEW_ARRAY(int64_t, nodes) : NULL};
}

void overflow_clear(Overflow *overflow)
{
    g_free(overflow->pressure);
    g_free(overflow->excess);
    g_free(overflow->reserved);
    g_array_unref(overflow->overfull);
    g_array_unref(overflow->pressed);
}

/* A node strands nothing if its free CPU and memory are in the proportion of the fleet's. */
static void weigh_stranding(Overflow *overflow, const double whole[BALANCED_RESOURCES])
{
    double share[BALANCED_RESOURCES];
    for (int lane = 0; lane < BALANCED_RESOURCES; lane++)
        share[lane] = LEAST_SHARE + (double)overflow->spare[mover_lane(overflow->mover, lane)] /
                                        MAX(whole[lane], 1);
    double tightness = overflow->mover->is_frugal ? 0 : 1 - MIN(share[0], share[1]) / AMPLE_SHARE;
    double weight = WEIGHT_OF_STRANDING * MAX(tightness, 0) / hypot(share[0], share[1]);
    overflow->stranding[0] = (float)(weight * share[1]);
    overflow->stranding[1] = (float)(weight * share[0]);
}

void overflow_count_spare(Overflow *overflow)
{
    const State *state = overflow->mover->state;
    double whole[BALANCED_RESOURCES] = {0};
    for (Id r = 0; r <= RESOURCE_PODS; r++)
        overflow->spare[r] = 0;
    for (Id n = 0; n < state->fleet->node_count; n++) {
        if (state->status[n] != NODE_OPEN)
            continue;
        for (Id r = 0; r <= RESOURCE_PODS; r++)
            overflow->spare[r] += MAX(state_free_on(state, n)[r], 0);
        for (int lane = 0; lane < BALANCED_RESOURCES; lane++)
            whole[lane] += (double)amounts_find(state->fleet->nodes[n].allocatable,
                                                mover_lane(overflow->mover, lane));
    }
    weigh_stranding(overflow, whole);
    budget_spend(&overflow->mover->budget, state->fleet->node_count / 4);
}

/* GPUs can be short in pieces, even where their sum is enough. */
static int64_t device_shortage(const Overflow *overflow, Id node, int64_t reserved)
{
    const State *state = overflow->mover->state;
    int64_t share = reserved ? overflow->target->spec->request.gpu_share : 0, shortage = 0,
            slots = 0;
    FOR_EACH (free, state_devices(state, node)) {
        shortage += MAX(-*free, 0);
        slots += share ? MIN(MAX(*free, 0) / share, reserved) : 0;
    }
    return shortage +
           (share ? share * MAX(reserved * overflow->target->spec->request.gpus - slots, 0) : 0);
}

int64_t overflow_room(const Overflow *overflow, Id node, Id resource)
{
    const State *state = overflow->mover->state;
    int64_t room = state_free_on(state, node)[resource];
    int64_t reserved = overflow->target ? overflow->reserved[node] : 0;
    if (reserved) {
        const Request *request = &overflow->target->spec->request;
        FOR_EACH (amount, request->amounts)
            if (amount->resource == resource)
                room = state_free_for(state, overflow->target, node, resource) -
                       reserved * request_takes(request, amount, &state->fleet->nodes[node]);
    }
    int64_t shortage = resource == RESOURCE_GPU && state->device_free
                           ? device_shortage(overflow, node, reserved)
                           : 0;
    return shortage ? MIN(room, -shortage) : room;
}

float overflow_measure(const Overflow *overflow, Id node, Id *scarcest)
{
    const Fleet *fleet = overflow->mover->fleet;
    float sum = 0, most = 0;
    *scarcest = NO_ID;
    for (Id r = 0; r < fleet->resource_count; r++) {
        int64_t room = overflow_room(overflow, node, r);
        if (room >= 0)
            continue;
        float share = (float)-room / (float)MAX(amounts_find(fleet->nodes[node].allocatable, r), 1);
        sum += share;
        *scarcest = share > most ? r : *scarcest;
        most = MAX(most, share);
    }
    return sum;
}

void overflow_note(Overflow *overflow, Id node)
{
    bool is_open = overflow->mover->state->status[node] == NODE_OPEN;
    float excess = is_open ? overflow_measure(overflow, node, &(Id){0}) : 0;
    if (excess > 0 && overflow->excess[node] == 0)
        APPEND(overflow->overfull, node);
    overflow->total += excess - overflow->excess[node];
    overflow->excess[node] = excess;
}

void overflow_reset(Overflow *overflow)
{
    FOR_EACH (n, VIEW(Ids, overflow->overfull))
        overflow->excess[*n] = 0;
    FOR_EACH (n, VIEW(Ids, overflow->pressed))
        overflow->pressure[*n] = 0;
    g_array_set_size(overflow->overfull, 0);
    g_array_set_size(overflow->pressed, 0);
    overflow->total = 0;
}

/* Whether its coming would shut out copies of the target that have their room. */
static bool shuts_out_target(const Overflow *overflow, const Class *class, Id node)
{
    if (!overflow->target || !overflow->reserved[node])
        return false;
    FOR_EACH (constraint, overflow->target->constraints)
        if (constraint->family == CONSTRAINTS_LIMITS && class_counts_in(class, constraint->counter))
            return true;
    return false;
}

bool overflow_allows(Overflow *overflow, Id w, Id node)
{
    Mover *mover = overflow->mover;
    State *state = mover->state;
    const Class *class = mover_class(mover, w);
    /* Room that it needs without taking it would never show as an excess. */
    bool needs_room =
        (state->placeheld && !class->preempts) || class->spec->request.memory_to_start;
    if ((needs_room && !rule_has_room(state, mover->fleet->workloads[w].class, node)) ||
        (mover->fleet->workloads[w].gang && !gang_allows(state, w, node)) ||
        shuts_out_target(overflow, class, node))
        return false;
    const Constraint *against = rule_constraint_against(state, class, node);
    bool is_seated = state->seats[w].node != NO_ID, counts_across_nodes = false;
    FOR_EACH (constraint, class->constraints)
        counts_across_nodes |= constraint->own && constraint->family != CONSTRAINTS_LIMITS;
    budget_spend(&mover->budget, (int64_t) class->constraints.count);
    if (!is_seated || !counts_across_nodes)
        return !against;
    size_t mark = state_mark(state);
    state_remove(state, w);
    against = rule_constraint_against(state, class, node);
    state_rollback(state, mark);
    return !against;
}

void overflow_shift(Overflow *overflow, Id workload, Id to)
{
    Id from = overflow->mover->state->seats[workload].node;
    mover_shift(overflow->mover, workload, to);
    if (from != NO_ID && overflow->excess[from] > 0)
        overflow_note(overflow, from);
    overflow_note(overflow, to);
}
