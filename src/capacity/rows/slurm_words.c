#include "capacity/rows/slurm_words.h"

#include "fleet/gang.h"
#include "text/text.h"

#include <string.h>

static const struct {
    const char *name;
    const char *nodes_are; /* after "20 are" */
    const char *rule;      /* these two come before what the job names */
    const char *node_is;
} WORDS[] = {
    [BAR_PARTITION] = {"other partition", "outside its partition", "partition ",
                       "not in partition "},
    [BAR_PARTITION_REFUSES] = {"partition", "barred by its partition's state or limits",
                               "its partition is not up, or its limits refuse the job",
                               "barred by the partition's state or limits"},
    [BAR_CONSTRAINT] = {"constraint", "ruled out by its constraint", "constraint ",
                        "does not meet the constraint "},
    [BAR_NODE_LIST] = {"node list", "outside its node list", "node list ", "not in the node list "},
    [BAR_EXCLUDED] = {"excluded", "excluded", "excludes ", "among the excluded "},
    [BAR_OUTSIDE_RESERVATION] = {"reservation", "outside its reservation", "reservation ",
                                 "not in reservation "},
    [BAR_TOPOLOGY] = {"topology", "outside the topology", NULL, "has no "},
    [BAR_DRAINED] = {"drained", "drained or down"},
    [BAR_RESERVED] = {"reservation", "reserved"},
};

static Bar bar_of_affinity(const Spec *spec, NodeAffinity affinity)
{
    if (!affinity.count || !affinity.items->count)
        return BAR_CONSTRAINT;
    const Requirement *first = affinity.items->items;
    if (!*first->key)
        return BAR_PARTITION_REFUSES;
    if (g_str_has_prefix(first->key, PARTITION_PREFIX))
        return BAR_PARTITION;
    if (text_equal(first->key, NODE_NAME_KEY))
        return first->op == OPERATOR_IN ? BAR_NODE_LIST : BAR_EXCLUDED;
    if (text_equal(first->key, "reservation") && first->op == OPERATOR_IN)
        return BAR_OUTSIDE_RESERVATION;
    return text_equal(first->key, spec->gang.within) ? BAR_TOPOLOGY : BAR_CONSTRAINT;
}

/* As sbatch takes it: "a,b" for partitions and nodes, "a&b|c" for features. */
static void describe_named(Bar bar, NodeAffinity affinity, GString *out)
{
    FOR_EACH (selector, affinity) {
        bool is_bracketed = affinity.count > 1 && selector->count > 1;
        g_autoptr(GString) all = g_string_new(NULL);
        FOR_EACH (requirement, *selector) {
            if (bar == BAR_PARTITION && g_str_has_prefix(requirement->key, PARTITION_PREFIX))
                text_join(all, "&", "%s", requirement->key + strlen(PARTITION_PREFIX));
            else if (bar == BAR_CONSTRAINT || bar == BAR_TOPOLOGY)
                selector_describe((Selector){requirement, 1},
                                  g_string_append(all, all->len ? "&" : ""));
            else
                FOR_EACH (value, requirement->values)
                    text_join(all, ",", "%s", *value);
        }
        if (selector != affinity.items)
            g_string_append_c(out, bar == BAR_PARTITION ? ',' : '|');
        g_string_append_printf(out, is_bracketed ? "(%s)" : "%s", all->str);
    }
}

static const NodeAffinity *first_unmet(const Spec *spec, const Node *node)
{
    const NodeAffinity *first = NULL;
    FOR_EACH (affinity, spec->eligibility.affinities)
        if (!affinity_matches(*affinity, node->labels, node->name) &&
            (!first || bar_of_affinity(spec, *affinity) < bar_of_affinity(spec, *first)))
            first = affinity;
    return first;
}

Bar slurm_bar(const Fleet *fleet, Id class, Id node, Stop stop)
{
    if (stop.kind < STOP_CORDON || stop.kind > STOP_NODE_AFFINITY)
        return BAR_NONE;
    const Spec *spec = fleet->classes[class].spec;
    const NodeAffinity *unmet = first_unmet(spec, &fleet->nodes[node]);
    return unmet                      ? bar_of_affinity(spec, *unmet)
           : stop.kind == STOP_CORDON ? BAR_DRAINED
           : stop.kind == STOP_TAINT  ? BAR_RESERVED
                                      : BAR_NONE;
}

const char *slurm_bar_name(Bar bar)
{
    return WORDS[bar].name;
}

const char *slurm_gang_stop_name(const Gang *gang)
{
    return gang->apart ? "node count" : "task count";
}

void slurm_describe_stop(const Fleet *fleet, Id class, Id node, Stop stop, GString *out)
{
    Bar bar = slurm_bar(fleet, class, node, stop);
    const Node *at = &fleet->nodes[node];
    const NodeAffinity *unmet = first_unmet(fleet->classes[class].spec, at);
    const char *reservation = labels_find(at->labels, "reservation");
    if (bar == BAR_NONE)
        stop_describe(fleet, class, node, stop, out);
    else if (unmet)
        describe_named(bar, *unmet, g_string_append(out, WORDS[bar].node_is));
    else if (bar == BAR_RESERVED && reservation)
        g_string_append_printf(out, "in reservation %s", reservation);
    else
        g_string_append(out, WORDS[bar].nodes_are);
}

static bool is_by_task(const Spec *spec)
{
    return spec->gang.size && !spec->gang.apart;
}

/* Tasks that may lie anywhere are placed by the core, and so are told in CPUs. */
static void describe_members(const Spec *spec, int64_t members, GString *out)
{
    int64_t cpus =
        (int64_t)(((Wide)members * amounts_find(spec->request.amounts, RESOURCE_CPU) + MILLI / 2) /
                  MILLI);
    g_string_append_printf(out, "%s %s", format_count(is_by_task(spec) ? cpus : members).text,
                           is_by_task(spec) ? plural(cpus, "CPU", "CPUs")
                                            : plural(members, "node", "nodes"));
}

static void describe_size(const Spec *spec, GString *out)
{
    describe_members(spec, MAX(spec->gang.size, 1), out);
    if (spec->gang.within)
        g_string_append_printf(out, " within one %s", spec->gang.within);
    else if (is_by_task(spec))
        g_string_append(out, " on any nodes");
}

void slurm_describe_rules(const Spec *spec, GString *out)
{
    if (spec->gang.size)
        describe_size(spec, out);
    if (spec->request.takes & TAKES_EVERY_CPU)
        text_join(out, "\n", "exclusive: takes all of a node's CPUs");
    if (spec->request.takes & TAKES_ALL_MEMORY)
        text_join(out, "\n", "takes all of a node's memory");
    FOR_EACH (affinity, spec->eligibility.affinities) {
        Bar bar = bar_of_affinity(spec, *affinity);
        if (!WORDS[bar].rule)
            continue;
        text_join(out, "\n", "%s", WORDS[bar].rule);
        describe_named(bar, *affinity, out);
    }
}

const char *slurm_describe_hold(Hold hold)
{
    return hold == HOLD_GANG ? "a job of several nodes" : hold_describe(hold);
}

/* Nodes that stand alike to a job. */
typedef struct {
    int rank; /* the nearer to taking it, the lower */
    const char *words;
    Id count;
} NodeCount;
typedef LIST_OF(NodeCount) NodeCounts;

enum {
    RANK_IDLE,
    RANK_WITH_ROOM,
    RANK_BUSY,
    RANK_TOO_SMALL,
    RANK_BARRED,
};

static NodeCount standing_of(const State *state, Id class, Id node, Room room, Interner *texts)
{
    const Fleet *fleet = state->fleet;
    if (room.copies)
        return !state->rosters[node].count
                   ? (NodeCount){RANK_IDLE, "idle"}
                   : (NodeCount){RANK_WITH_ROOM, "partly used with enough room"};
    Bar bar = slurm_bar(fleet, class, node, room.stop);
    if (bar != BAR_NONE)
        return (NodeCount){RANK_BARRED + BAR_NONE - (int)bar, WORDS[bar].nodes_are};
    const char *name = stop_name(fleet, room.stop);
    if (room.stop.kind != STOP_RESOURCE)
        return (NodeCount){RANK_BARRED, intern_printf(texts, "ruled out by %s", name)};
    const Request *request = fleet_request(fleet, class);
    FOR_EACH (amount, request->amounts)
        if (amounts_find(fleet->nodes[node].allocatable, (Id)amount->resource) < amount->amount)
            return (NodeCount){
                RANK_TOO_SMALL,
                intern_printf(texts, "too small in %s", fleet->resources[amount->resource].name)};
    bool needs_it_idle = request->takes & TAKES_EVERY_CPU && state->rosters[node].count;
    return (NodeCount){RANK_BUSY,
                       needs_it_idle ? "in use" : intern_printf(texts, "out of %s", name)};
}

static void count_node(GArray *counts, NodeCount standing)
{
    guint i = 0;
    while (i < counts->len &&
           !text_equal(g_array_index(counts, NodeCount, i).words, standing.words))
        i++;
    if (i == counts->len)
        APPEND(counts, standing);
    g_array_index(counts, NodeCount, i).count++;
}

static int compare_counts(gconstpointer left, gconstpointer right)
{
    const NodeCount *a = left, *b = right;
    return a->rank != b->rank ? ORDER(a->rank, b->rank) : ORDER(b->count, a->count);
}

/* Where the count of nodes does not show it: for tasks, and for a job that must lie together. */
static void describe_most_room(const State *state, const Workload *job, GString *out)
{
    const Fleet *fleet = state->fleet;
    const Gang *gang = &fleet->classes[job->class].spec->gang;
    if (!gang->size || (gang->apart && !gang->within))
        return;
    g_autoptr(Interner) domains = interner_new();
    g_autofree int64_t *rooms = NEW_ARRAY(int64_t, fleet->node_count);
    int64_t most = 0;
    for (Id n = 0; n < fleet->node_count; n++) {
        const char *domain = gang_domain(fleet, job->class, n);
        int64_t *room = &rooms[intern_number(domains, domain, strlen(domain) + 1)];
        int64_t copies = rule_room_like(state, job, n, CONSTRAINTS_ALL).copies;
        *room = copies_add(*room, gang->apart ? MIN(copies, 1) : copies);
        most = MAX(most, *room);
    }
    if (!most || most >= gang->size)
        return;
    if (gang->within)
        g_string_append_printf(out, "; no %s has room for more than ", gang->within);
    else
        g_string_append(out, "; there is room for only ");
    describe_members(fleet->classes[job->class].spec, most, out);
}

void slurm_describe_need(const State *state, Id workload, GString *out)
{
    const Fleet *fleet = state->fleet;
    const Workload *job = &fleet->workloads[workload];
    const Spec *spec = fleet->classes[job->class].spec;
    g_autoptr(Interner) texts = interner_new();
    g_autoptr(GArray) counts = ARRAY_OF(NodeCount);
    for (Id n = 0; n < fleet->node_count; n++) {
        Room room = rule_room_like(state, job, n, CONSTRAINTS_ALL);
        if (room.stop.kind != STOP_CLOSED)
            count_node(counts, standing_of(state, job->class, n, room, texts));
    }
    g_array_sort(counts, compare_counts);
    g_autoptr(GString) list = g_string_new(counts->len ? NULL : "no node is left");
    FOR_EACH (nodes, VIEW(NodeCounts, counts))
        text_join(list, ", ", "%s %s%s%s", format_count(nodes->count).text,
                  list->len || !is_by_task(spec) ? "" : plural(nodes->count, "node ", "nodes "),
                  list->len ? "" : plural(nodes->count, "is ", "are "), nodes->words);
    describe_size(spec, g_string_append(out, "needs "));
    g_string_append_printf(out, ": %s", list->str);
    describe_most_room(state, job, out);
}
