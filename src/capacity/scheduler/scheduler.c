#include "capacity/scheduler/scheduler.h"

#include "capacity/scheduler/scores.h"

/* How many nodes with room are enough: half of a small fleet, falling to a twentieth. */
enum {
    LEAST_CANDIDATES_SCORED = 100,
    MOST_PERCENT_SCORED = 50,
    LEAST_PERCENT_SCORED = 5,
    NODES_PER_PERCENT = 125,
    SAFE_LEAD = 8, /* in points: other pods come and go, and shift the scores a little */
    MOST_KINDS_KEPT = 4096,
    CHANGES_KEPT = 1 << 15,
    PLACES_PER_WORD = 64,
};

/* Some places in the order of nodes, as bits. */
typedef struct {
    uint64_t unknown;  /* the node has changed since the last look */
    uint64_t has_room; /* it was in reach and had room then */
} Glances;

/* What is known of the nodes, for workloads of one class and reach. */
typedef struct {
    Id kind;
    uint64_t changes; /* that it has heard of */
    Glances *words;
} Outlook;

struct KubeScheduler {
    State *state;
    size_t mark;
    Scorer *scorer;
    Random random;
    Id *order, next;          /* each search goes on where the last one stopped */
    Id *place_of;             /* by node, in that order */
    Id changed[CHANGES_KEPT]; /* a ring of the places whose nodes changed last */
    uint64_t changes;
    Interner *kinds;                   /* of workloads */
    Outlook outlooks[MOST_KINDS_KEPT]; /* by the remainder of their kind */
    Id *candidates;
    int64_t *totals;
};

KubeScheduler *scheduler_new(State *state)
{
    const Fleet *fleet = state->fleet;
    KubeScheduler *scheduler = g_new(KubeScheduler, 1);
    *scheduler = (KubeScheduler){.state = state,
                                 .mark = state_mark(state),
                                 .scorer = scorer_new(state),
                                 .order = ids_in_order(fleet->node_count),
                                 .place_of = ids_in_order(fleet->node_count),
                                 .kinds = interner_new(),
                                 .candidates = NEW_ARRAY(Id, fleet->node_count),
                                 .totals = NEW_ARRAY(int64_t, fleet->node_count)};
    return scheduler;
}

void scheduler_free(KubeScheduler *scheduler)
{
    if (!scheduler)
        return;
    scorer_free(scheduler->scorer);
    g_free(scheduler->order);
    g_free(scheduler->place_of);
    interner_free(scheduler->kinds);
    for (size_t i = 0; i < MOST_KINDS_KEPT; i++)
        g_free(scheduler->outlooks[i].words);
    g_free(scheduler->candidates);
    g_free(scheduler->totals);
    g_free(scheduler);
}

void scheduler_restart(KubeScheduler *scheduler, Random random)
{
    const Fleet *fleet = scheduler->state->fleet;
    state_rollback(scheduler->state, scheduler->mark);
    scorer_restart(scheduler->scorer);
    scheduler->random = random;
    scheduler->next = 0;
    for (Id n = 0; n < fleet->node_count; n++)
        scheduler->order[n] = n;
    random_shuffle(&scheduler->random, scheduler->order, fleet->node_count);
    for (Id place = 0; place < fleet->node_count; place++)
        scheduler->place_of[scheduler->order[place]] = place;
    scheduler->changes += CHANGES_KEPT + 1; /* so that every outlook begins anew */
}

static void note_change(KubeScheduler *scheduler, Id node)
{
    scheduler->changed[scheduler->changes++ % CHANGES_KEPT] = scheduler->place_of[node];
}

static Glances *glances_for(KubeScheduler *scheduler, const Workload *workload)
{
    Id key[] = {workload->class, workload->reach};
    Id kind = intern_number(scheduler->kinds, key, sizeof key);
    Outlook *outlook = &scheduler->outlooks[kind % MOST_KINDS_KEPT];
    size_t size =
        ((size_t)scheduler->state->fleet->node_count / PLACES_PER_WORD + 1) * sizeof(Glances);
    if (!outlook->words || outlook->kind != kind ||
        scheduler->changes - outlook->changes > CHANGES_KEPT)
        *outlook = (Outlook){kind, scheduler->changes,
                             memset(g_realloc(outlook->words, size), UCHAR_MAX, size)};
    for (uint64_t i = outlook->changes, end = scheduler->changes; i < end; i++) {
        size_t place = (size_t)scheduler->changed[i % CHANGES_KEPT];
        outlook->words[place / PLACES_PER_WORD].unknown |= (uint64_t)1 << place % PLACES_PER_WORD;
    }
    outlook->changes = scheduler->changes;
    return outlook->words;
}

static void look_again(const KubeScheduler *scheduler, const Workload *workload, Glances *word,
                       Id first_place, uint64_t bits)
{
    word->unknown &= ~bits;
    word->has_room &= ~bits;
    for (; bits; bits &= bits - 1) {
        Id bit = __builtin_ctzll(bits), node = scheduler->order[first_place + bit];
        if (!fleet_verdict(scheduler->state->fleet, workload->reach, node) &&
            rule_has_room(scheduler->state, workload->class, node))
            word->has_room |= (uint64_t)1 << bit;
    }
}

/* Whether room on a node and the class's constraints are not all that decides. */
static bool needs_whole_rule(const Workload *workload, const Class *class)
{
    FOR_EACH (constraint, class->constraints)
        if (constraint->kind == STOP_RESOURCE)
            return true;
    return workload->gang || workload->held;
}

/* Most nodes have not changed since the last like workload, and so need no new look. */
static Ids find_candidates(KubeScheduler *scheduler, Id w, Budget *budget)
{
    const State *state = scheduler->state;
    const Workload *workload = &state->fleet->workloads[w];
    const Class *class = &state->fleet->classes[workload->class];
    bool is_special = needs_whole_rule(workload, class);
    Glances *words = glances_for(scheduler, workload);
    Id nodes = state->fleet->node_count, found = 0, seen = 0, place = scheduler->next;
    Id percent = MAX(MOST_PERCENT_SCORED - nodes / NODES_PER_PERCENT, LEAST_PERCENT_SCORED);
    Id enough = MAX(nodes * percent / 100, LEAST_CANDIDATES_SCORED);
    while (seen < nodes && found < enough) {
        Glances *word = &words[place / PLACES_PER_WORD];
        Id bit = place % PLACES_PER_WORD;
        Id span = MIN(PLACES_PER_WORD - bit, MIN(nodes - place, nodes - seen));
        uint64_t within = UINT64_MAX >> (PLACES_PER_WORD - span) << bit;
        look_again(scheduler, workload, word, place - bit, word->unknown & within);
        for (uint64_t ahead = word->has_room & within; ahead && found < enough;
             ahead &= ahead - 1) {
            Id step = __builtin_ctzll(ahead) - bit, node = scheduler->order[place + step];
            scheduler->candidates[found] = node;
            found += is_special ? rule_admits(state, w, node)
                                : !class->constraints.count ||
                                      !rule_constraint_against(state, class, node);
            span = found == enough ? step + 1 : span;
        }
        seen += span;
        place = (place + span) % nodes;
    }
    scheduler->next = place;
    budget_spend(budget, seen);
    return (Ids){scheduler->candidates, (size_t)found};
}

Id scheduler_choose(KubeScheduler *scheduler, Id workload, Budget *budget)
{
    Ids candidates = find_candidates(scheduler, workload, budget);
    if (candidates.count < 2)
        return candidates.count ? first_of(candidates) : NO_ID;
    const int64_t *totals = scheduler->totals;
    scorer_score(scheduler->scorer, workload, candidates, scheduler->totals, budget);
    size_t best = 0;
    int32_t ties = 1;
    for (size_t i = 1; i < candidates.count; i++) {
        ties = totals[i] > totals[best] ? 1 : ties + (totals[i] == totals[best]);
        if (totals[i] >= totals[best] && !random_below(&scheduler->random, ties))
            best = i;
    }
    return candidates.items[best];
}

static int compare_priorities(gconstpointer a, gconstpointer b, gpointer context)
{
    const Fleet *fleet = context;
    return ORDER(fleet->classes[fleet->workloads[*(const Id *)b].class].priority,
                 fleet->classes[fleet->workloads[*(const Id *)a].class].priority);
}

void scheduler_line_up(const Fleet *fleet, GArray *workloads, Random *random)
{
    random_shuffle(random, (Id *)(void *)workloads->data, (Id)workloads->len);
    g_array_sort_with_data(workloads, compare_priorities, (gpointer)fleet);
}

void scheduler_bind(KubeScheduler *scheduler, Id workload, Id node)
{
    note_change(scheduler, node);
    state_place(scheduler->state, workload, node, 0);
    scorer_count(scheduler->scorer, workload, 1);
}

void scheduler_unbind(KubeScheduler *scheduler, Id workload)
{
    note_change(scheduler, scheduler->state->seats[workload].node);
    scorer_count(scheduler->scorer, workload, -1);
    state_remove(scheduler->state, workload);
}

void scheduler_set_status(KubeScheduler *scheduler, Id node, NodeStatus status)
{
    note_change(scheduler, node);
    state_set_status(scheduler->state, node, status);
}

/* Scores are relative, so closing some nodes changes those of the rest. Where it would not look at
 * every node with room, it might not see the wanted one at all. */
void scheduler_rivals(KubeScheduler *scheduler, Id w, Id wanted, const bool *closed, bool all,
                      GArray *rivals)
{
    const State *state = scheduler->state;
    Id *candidates = scheduler->candidates;
    size_t count = 1;
    candidates[0] = wanted;
    for (Id n = 0; n < state->fleet->node_count; n++)
        if (n != wanted && !closed[n] &&
            rule_has_room(state, state->fleet->workloads[w].class, n) && rule_admits(state, w, n))
            candidates[count++] = n;
    for (size_t before = 0; count > 1 && count != before;) {
        Budget free = {INT64_MAX};
        scorer_score(scheduler->scorer, w, (Ids){candidates, count}, scheduler->totals, &free);
        before = count;
        count = 1;
        for (size_t i = 1; i < before; i++) {
            if (all || count == LEAST_CANDIDATES_SCORED ||
                scheduler->totals[i] + SAFE_LEAD > scheduler->totals[0])
                APPEND(rivals, candidates[i]);
            else
                candidates[count++] = candidates[i];
        }
    }
}
