/* The scheduler's queue: a pod gets the best node, or evicts for one, or waits for a change. */
#include "capacity/check/play.h"

#include "fleet/gang.h"
#include "fleet/preemption.h"

enum {
    PREEMPTION_WORK = 30 /* for one node */
};

static bool may_preempt(const Play *play, Id w)
{
    const Class *class = setup_class(play->setup, w);
    return !class->never_preempts && class->priority > play->setup->lowest_priority &&
           !play->setup->fleet->workloads[w].gang;
}

static LastFailure *last_failure(Play *play, Id w)
{
    const Workload *workload = &play->setup->fleet->workloads[w];
    Id key[] = {workload->class, workload->reach, workload->gang, play->setup->parts[w].node};
    Id kind = intern_number(play->kinds, key, sizeof key);
    if (kind == (Id)play->failures->len)
        g_array_set_size(play->failures, (guint)kind + 1);
    return &g_array_index(play->failures, LastFailure, kind);
}

static bool could_take(Play *play, Id w, Id node)
{
    Id own = play->setup->parts[w].node;
    budget_spend(play->budget, 1);
    if (own != NO_ID && own != node)
        return false;
    if (rule_admits(play->state, w, node))
        return true;
    if (!may_preempt(play, w))
        return false;
    budget_spend(play->budget, PREEMPTION_WORK);
    g_auto(Preemption) preemption = preemption_on(play->state, w, node);
    return preemption.victims != NULL;
}

static void note_failure(Play *play, Id w)
{
    *last_failure(play, w) = (LastFailure){play->changes, play->freed->len};
}

/* Saves looking at every node again, where nothing has changed that could help. */
static bool is_worth_trying(Play *play, Id w)
{
    LastFailure last = *last_failure(play, w);
    if (!last.changes)
        return true;
    FOR_EACH (constraint, setup_class(play->setup, w)->constraints)
        if (play->counted_at[constraint->counter] > last.changes)
            return true;
    for (guint i = last.freed; i < play->freed->len; i++)
        if (could_take(play, w, g_array_index(play->freed, Id, i)))
            return true;
    note_failure(play, w);
    return false;
}

static bool preempt(Play *play, Id w)
{
    Id own = play->setup->parts[w].node, nodes = play->setup->fleet->node_count;
    budget_spend(play->budget, (int64_t)PREEMPTION_WORK * (own == NO_ID ? nodes : 1));
    g_auto(Preemption) preemption =
        own == NO_ID ? preemption_find(play->state, w, random_below(&play->random, nodes))
                     : preemption_on(play->state, w, own);
    if (!preemption.victims)
        return false;
    FOR_EACH (victim, VIEW(Ids, preemption.victims))
        pod_evict(play, *victim, w);
    pod_bind(play, w, preemption.node);
    return true;
}

static Id choose_node(Play *play, Id w)
{
    Id own = play->setup->parts[w].node;
    if (own == NO_ID)
        return scheduler_choose(play->scheduler, w, play->budget);
    return rule_admits(play->state, w, own) ? own : NO_ID;
}

static bool place_alone(Play *play, Id w)
{
    Id node = choose_node(play, w);
    if (node == NO_ID)
        return may_preempt(play, w) && preempt(play, w);
    pod_bind(play, w, node);
    return true;
}

/* The first member chooses the domain for all, so it takes one that has room for them. */
static Id choose_for_member(Play *play, Id w)
{
    const Fleet *fleet = play->setup->fleet;
    Id class = fleet->workloads[w].class;
    if (!fleet->classes[class].spec->gang.within || gang_seated(play->state, w))
        return choose_node(play, w);
    GangSite site = gang_site(play->state, class);
    budget_spend(play->budget, fleet->node_count);
    for (Id n = 0; site.has_room && n < fleet->node_count; n++)
        if (gang_domain_has(fleet, w, site.domain, n) && rule_admits(play->state, w, n))
            return n;
    return NO_ID;
}

/* A gang waits until all of its members exist, and then takes room for all or for none. */
static bool place_gang(Play *play, Id w)
{
    Id first = play->setup->fleet->workloads[w].gang - 1;
    Id end = first + setup_class(play->setup, w)->spec->gang.size;
    g_autoptr(GArray) seats = ARRAY_OF(Move);
    bool fits = true;
    for (Id member = first; fits && member < end; member++) {
        if (play->phases[member] != PHASE_PENDING)
            continue;
        Id node = choose_for_member(play, member);
        if ((fits = node != NO_ID)) {
            scheduler_bind(play->scheduler, member, node);
            APPEND(seats, (Move){member, NO_ID, node});
        }
    }
    FOR_EACH (seat, VIEW(Moves, seats))
        scheduler_unbind(play->scheduler, seat->workload);
    FOR_EACH (seat, fits ? VIEW(Moves, seats) : (Moves){0})
        pod_bind(play, seat->workload, seat->to);
    return fits;
}

static bool awaits_members(const Play *play, Id w)
{
    Id first = play->setup->fleet->workloads[w].gang - 1;
    for (Id i = 0; first != NO_ID && i < setup_class(play->setup, w)->spec->gang.size; i++)
        if (play->phases[first + i] <= PHASE_WANTED)
            return true;
    return false;
}

void schedule_pod(Play *play, Id w)
{
    if (play->phases[w] != PHASE_PENDING)
        return;
    if (setup_class(play->setup, w)->has_own_node) {
        pod_bind(play, w, NO_ID);
        return;
    }
    if (!awaits_members(play, w) && is_worth_trying(play, w)) {
        if (play->setup->fleet->workloads[w].gang ? place_gang(play, w) : place_alone(play, w)) {
            *last_failure(play, w) = (LastFailure){0};
            return;
        }
        note_failure(play, w);
    }
    APPEND(play->unscheduled, w);
}

void schedule_again(Play *play)
{
    g_autoptr(GArray) hopeful = ARRAY_OF(Id);
    guint kept = 0;
    budget_spend(play->budget, play->unscheduled->len);
    FOR_EACH (w, VIEW(Ids, play->unscheduled)) {
        if (play->phases[*w] != PHASE_PENDING)
            continue;
        if (is_worth_trying(play, *w))
            APPEND(hopeful, *w);
        else
            g_array_index(play->unscheduled, Id, kept++) = *w;
    }
    g_array_set_size(play->unscheduled, kept);
    scheduler_line_up(play->setup->fleet, hopeful, &play->random);
    FOR_EACH (w, VIEW(Ids, hopeful))
        schedule_pod(play, *w);
}
