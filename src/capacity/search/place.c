#include "capacity/search/place.h"

#include "capacity/bound/count.h"
#include "fleet/gang.h"

enum {
    ENOUGH_CHOICES = 24, /* nodes that admit a workload, to choose among */
    ENOUGH_LOOKS = 200,  /* at nodes, once one admits it */
};

typedef struct {
    Id workload, class, reach;
    bool running, linked;
    size_t nodes;
    double size;
} Ranked;

static int compare_ranked(gconstpointer left, gconstpointer right)
{
    const Ranked *a = left, *b = right;
    int order = ORDER(b->running, a->running);
    order = order ? order : ORDER(b->linked, a->linked);
    order = order ? order : ORDER(a->nodes, b->nodes);
    order = order ? order : ORDER(b->size, a->size);
    order = order ? order : ORDER(a->class, b->class);
    return order ? order : ORDER(a->reach, b->reach);
}

void place_sort(Mover *mover, GArray *unplaced)
{
    g_autoptr(GArray) ranked = ARRAY_OF(Ranked);
    FOR_EACH (w, VIEW(Ids, unplaced)) {
        const Workload *workload = &mover->fleet->workloads[*w];
        /* A gang's members stay together, whatever their pins. */
        Id lead = workload->gang ? workload->gang - 1 : *w;
        APPEND(ranked, (Ranked){*w, workload->class, mover->fleet->workloads[lead].reach,
                                !mover_is_new(mover, *w),
                                mover->fleet->classes[workload->class].constraints.count > 0,
                                mover_reachable(mover, lead).count, mover_size_of(mover, *w)});
    }
    g_array_sort(ranked, compare_ranked);
    for (guint i = 0; i < ranked->len; i++)
        g_array_index(unplaced, Id, i) = g_array_index(ranked, Ranked, i).workload;
}

size_t place_run_length(const Fleet *fleet, Ids unplaced)
{
    size_t length = 0;
    FOR_EACH (w, unplaced) {
        const Workload *first = &fleet->workloads[unplaced.items[0]];
        if (fleet->workloads[*w].class != first->class ||
            (fleet->workloads[*w].reach != first->reach && !first->gang) ||
            fleet->workloads[*w].gang != first->gang)
            break;
        length++;
    }
    return length;
}

void place_forget_placed(const Mover *mover, GArray *unplaced)
{
    guint kept = 0;
    FOR_EACH (w, VIEW(Ids, unplaced))
        if (is_unplaced(mover->state, *w))
            g_array_index(unplaced, Id, kept++) = *w;
    g_array_set_size(unplaced, kept);
}

/* Lower is better: a node whose resources then run out more evenly, and a fuller one. */
static double awkwardness(const Mover *mover, const Request *request, Id node)
{
    double sum[2] = {0}, squares[2] = {0}, count = 0;
    FOR_EACH (amount, mover->fleet->nodes[node].allocatable) {
        Id resource = (Id)amount->resource;
        if (mover->scale[resource] == 0)
            continue;
        int64_t free = state_free_on(mover->state, node)[resource];
        for (int after = 0; after < 2; after++) {
            double share = (double)(free - after * amounts_find(request->amounts, resource)) /
                           (double)amount->amount;
            sum[after] += share;
            squares[after] += share * share;
        }
        count++;
    }
    if (count == 0)
        return 0;
    double unevenness = squares[1] - squares[0] - (sum[1] * sum[1] - sum[0] * sum[0]) / count;
    return unevenness / MAX(sum[0] - sum[1], 1e-9) + 0.25 * sum[1] / count;
}

/* With several spreads, a domain that is left behind would pin its minimum. */
static double spread_load(const State *state, const Class *class, Id node)
{
    double load = 0;
    FOR_EACH (constraint, class->constraints)
        if (constraint->family == CONSTRAINTS_OWN_SPREADS)
            load += (double)census_count(
                        &state->censuses[constraint->counter],
                        fleet_scope_of(state->fleet, constraint->counter)->domain_of[node]) /
                    constraint->most;
    return load;
}

/* The first of a gang that must stay within a domain goes to the best one. */
static GangSite site_for(Mover *mover, Id w)
{
    const Workload *workload = &mover->fleet->workloads[w];
    if (!workload->gang || !mover->fleet->classes[workload->class].spec->gang.within ||
        gang_seated(mover->state, w))
        return (GangSite){NULL, true};
    budget_spend(&mover->budget, mover->fleet->node_count);
    return gang_site(mover->state, workload->class);
}

static Id choose_among(Mover *mover, Id w, Ids candidates, bool may_lack_room)
{
    const State *state = mover->state;
    Id c = mover->fleet->workloads[w].class;
    const Class *class = &mover->fleet->classes[c];
    int spreads = 0;
    FOR_EACH (constraint, class->constraints)
        spreads += constraint->family == CONSTRAINTS_OWN_SPREADS;
    g_autofree Room *roomiest =
        rule_starts_affinity(state, class) ? g_new(Room, mover->fleet->node_count) : NULL;
    if (roomiest)
        count_copies(state, c, roomiest);

    GangSite site = site_for(mover, w);
    Ids nodes = site.has_room || may_lack_room ? candidates : (Ids){0};
    size_t start = (size_t)random_below(&mover->random, (int32_t)nodes.count), choices = 0;
    Id best = NO_ID;
    double least = 0;
    size_t looks = 0;
    for (; looks < nodes.count; looks++) {
        if (spreads < 2 && (choices == ENOUGH_CHOICES || (choices && looks >= ENOUGH_LOOKS)))
            break;
        Id n = nodes.items[start + looks - (start + looks < nodes.count ? 0 : nodes.count)];
        /* The first test is a part of the second, and saves the call at most nodes. */
        if (rule_plainly_lacks_room(state, class->spec->request.amounts, n) ||
            !rule_has_room(state, c, n) || !rule_admits(state, w, n) ||
            !gang_domain_has(mover->fleet, w, site.domain, n))
            continue;
        double score = spreads > 1 ? spread_load(state, class, n)
                                   : awkwardness(mover, &class->spec->request, n);
        score -= roomiest && roomiest[n].copies ? 1e9 : 0;
        if (!choices++ || score < least) {
            best = n;
            least = score;
        }
    }
    budget_spend(&mover->budget, (int64_t)looks);
    return best;
}

/* The fit rule is asked about a workload that is off its node. */
static Id choose_node(Mover *mover, Id workload, Ids candidates)
{
    size_t mark = state_mark(mover->state);
    if (mover->state->seats[workload].node != NO_ID)
        state_remove(mover->state, workload);
    Id node = choose_among(mover, workload, candidates, false);
    state_rollback(mover->state, mark);
    return node;
}

static bool place_among(Mover *mover, Id workload, Ids nodes)
{
    Id node = choose_node(mover, workload, nodes);
    return node != NO_ID && mover_move(mover, workload, node);
}

bool place_one(Mover *mover, Id workload)
{
    return place_among(mover, workload, mover_reachable(mover, workload));
}

void place_on_any_of(Mover *mover, GArray *unplaced, Ids nodes)
{
    int64_t work = mover->budget.left;
    FOR_EACH (w, VIEW(Ids, unplaced)) {
        Id node = mover_may_move(mover, *w) && !mover->fleet->workloads[*w].gang
                      ? choose_node(mover, *w, nodes.count ? nodes : mover_reachable(mover, *w))
                      : NO_ID;
        if (node != NO_ID && mover->paid + mover_departures(mover, *w, node) <= mover->most_paid)
            mover_shift(mover, *w, node);
    }
    /* Taking room that is there already is no search, and is not charged. */
    budget_reset(&mover->budget, work);
    place_forget_placed(mover, unplaced);
}

bool place_one_of_gang(Mover *mover, Id workload)
{
    Id node = mover->state->seats[workload].node == NO_ID
                  ? choose_among(mover, workload, mover_reachable(mover, workload), true)
                  : NO_ID;
    return node != NO_ID && mover_move(mover, workload, node);
}

bool place_each_run(Mover *mover, GArray *unplaced, PlaceRun *place, void *context)
{
    guint before = unplaced->len;
    Id failed = NO_ID; /* a class of gangs: where one found no room, neither will the next */
    for (Ids rest = VIEW(Ids, unplaced); rest.count && !mover_is_cancelled(mover);) {
        Ids run = {rest.items, place_run_length(mover->fleet, rest)};
        const Workload *first = &mover->fleet->workloads[first_of(run)];
        /* Each gets twice its share by numbers, since most need less and hand the rest on. */
        double share = MIN(1, 2 * (double)run.count / (double)rest.count);
        Budget kept_back = budget_split(
            &mover->budget, (int64_t)((double)MAX(mover->budget.left, 0) * (1 - share)));
        Checkpoint start = mover_checkpoint(mover);
        if (first->class != failed)
            place(mover, run, context);
        if (first->gang && !gang_is_whole(mover->state, first_of(run))) {
            mover_return(mover, start);
            failed = first->class;
        }
        budget_join(&mover->budget, kept_back);
        rest = (Ids){rest.items + run.count, rest.count - run.count};
    }
    place_forget_placed(mover, unplaced);
    return unplaced->len < before;
}

/* All of a gang that has a preference, on the room that is free; or none of it. */
static bool place_gang_nearest(Mover *mover, Ids run)
{
    const Workload *first = &mover->fleet->workloads[first_of(run)];
    const Gang *gang = &mover->fleet->classes[first->class].spec->gang;
    if (!first->gang || !gang->prefers || run.count != (size_t)gang->size ||
        gang_seated(mover->state, first_of(run)))
        return false;
    budget_spend(&mover->budget, mover->fleet->node_count);
    g_autoptr(GArray) rooms = gang_rooms_nearest(mover->state, first->class, gang->prefers);
    Checkpoint start = mover_checkpoint(mover);
    const Id *w = run.items;
    FOR_EACH (room, VIEW(GangRooms, rooms))
        for (int64_t i = 0; i < room->copies; i++, w++)
            if (!rule_admits(mover->state, *w, room->node) || !mover_move(mover, *w, room->node)) {
                mover_return(mover, start);
                return false;
            }
    return rooms->len > 0;
}

/* For a long run, one look at every node saves many at those that are full. Otherwise NULL. */
static GArray *nodes_with_room_for(Mover *mover, Ids run)
{
    const Workload *first = &mover->fleet->workloads[first_of(run)];
    Ids nodes = mover_reachable(mover, first_of(run));
    if (first->gang || nodes.count <= ENOUGH_LOOKS || run.count * ENOUGH_LOOKS < 2 * nodes.count)
        return NULL;
    GArray *roomy = ARRAY_OF(Id);
    FOR_EACH (n, nodes)
        if (rule_has_room(mover->state, first->class, *n))
            APPEND(roomy, *n);
    return roomy;
}

static void place_run_directly(Mover *mover, Ids run, G_GNUC_UNUSED void *context)
{
    if (place_gang_nearest(mover, run))
        return;
    /* One that leaves a draining node changes the counts that its constraints read. */
    bool alike =
        !mover->fleet->classes[mover->fleet->workloads[first_of(run)].class].constraints.count;
    g_autoptr(GArray) roomy = nodes_with_room_for(mover, run);
    FOR_EACH (w, run)
        if (mover_is_cancelled(mover) ||
            (!place_among(mover, *w, roomy ? VIEW(Ids, roomy) : mover_reachable(mover, *w)) &&
             (alike || mover->state->seats[*w].node == NO_ID)))
            return;
}

void place_directly(Mover *mover, GArray *unplaced)
{
    place_forget_placed(mover, unplaced);
    place_sort(mover, unplaced);
    /* A workload that was placed may be the partner that another was waiting for. */
    while (place_each_run(mover, unplaced, place_run_directly, NULL) && mover->fleet->counter_count)
        continue;
}

void drain_node(State *state, Id node, GArray *leaving, GArray *held)
{
    state_set_status(state, node, NODE_DRAINING);
    FOR_EACH_ON_NODE (w, state, node) {
        Hold hold = state->fleet->workloads[w].hold;
        if (!hold_ends_with_node(hold))
            APPEND(hold == HOLD_NONE ? leaving : held, w);
    }
}
