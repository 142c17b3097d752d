/* Maximum flow by Dinic's method: O(V^2 E), and far less on the shallow graphs that we build. */
#include "solve/flow.h"

/* Arcs come in pairs: arc ^ 1 is the reverse of arc. */
typedef struct {
    Wide room;
    int64_t cost;
    Id to, next;
} Arc;

struct Flow {
    Id vertices;
    GArray *arcs;
    Id *first;         /* arc out of each vertex */
    Id *current;       /* the first that may still lead to the sink */
    Id *level;         /* distance from the source, or NO_ID */
    Id *scratch;       /* the search's queue, then its path */
    int64_t *distance; /* by cost; where set, only arcs on cheapest paths are used */
};

static Arc *arc_at(const Flow *flow, Id arc)
{
    return &g_array_index(flow->arcs, Arc, arc);
}

Flow *flow_new(Id vertices)
{
    Flow *flow = g_new(Flow, 1);
    *flow = (Flow){vertices,
                   ARRAY_OF(Arc),
                   g_new(Id, vertices),
                   g_new(Id, vertices),
                   g_new(Id, vertices),
                   g_new(Id, vertices)};
    for (Id v = 0; v < vertices; v++)
        flow->first[v] = NO_ID;
    return flow;
}

void flow_free(Flow *flow)
{
    if (!flow)
        return;
    g_array_unref(flow->arcs);
    g_free(flow->first);
    g_free(flow->current);
    g_free(flow->level);
    g_free(flow->scratch);
    g_free(flow);
}

Id flow_add_edge(Flow *flow, Id from, Id to, Wide capacity)
{
    return flow_add_costly_edge(flow, from, to, capacity, 0);
}

Id flow_add_costly_edge(Flow *flow, Id from, Id to, Wide capacity, int64_t cost)
{
    Id edge = (Id)flow->arcs->len;
    Arc pair[] = {{capacity, cost, to, flow->first[from]}, {0, -cost, from, flow->first[to]}};
    g_array_append_vals(flow->arcs, pair, 2);
    flow->first[from] = edge;
    flow->first[to] = edge + 1;
    return edge;
}

static bool is_usable(const Flow *flow, Id from, const Arc *arc)
{
    return arc->room > 0 &&
           (!flow->distance || flow->distance[from] + arc->cost == flow->distance[arc->to]);
}

static void find_levels(Flow *flow, Id source)
{
    for (Id v = 0; v < flow->vertices; v++) {
        flow->level[v] = NO_ID;
        flow->current[v] = flow->first[v];
    }
    Id *queue = flow->scratch, end = 0;
    flow->level[queue[end++] = source] = 0;
    for (Id head = 0; head < end; head++) {
        for (Id a = flow->first[queue[head]]; a != NO_ID; a = arc_at(flow, a)->next) {
            const Arc *arc = arc_at(flow, a);
            if (is_usable(flow, queue[head], arc) && flow->level[arc->to] == NO_ID)
                flow->level[queue[end++] = arc->to] = flow->level[queue[head]] + 1;
        }
    }
}

static Wide push_along(Flow *flow, const Id *path, Id length)
{
    Wide amount = FLOW_INFINITE;
    for (Id i = 0; i < length; i++)
        amount = MIN(amount, arc_at(flow, path[i])->room);
    for (Id i = 0; i < length; i++) {
        arc_at(flow, path[i])->room -= amount;
        arc_at(flow, path[i] ^ 1)->room += amount;
    }
    return amount;
}

/* Fills one shortest path. It keeps its own stack, since a path can be as long as the graph. */
static Wide augment(Flow *flow, Id source, Id sink)
{
    Id *path = flow->scratch, length = 0;
    for (Id at = source; at != sink;) {
        Id a = flow->current[at];
        if (a == NO_ID) {
            if (!length)
                return 0;
            flow->level[at] = NO_ID;
            at = arc_at(flow, path[--length] ^ 1)->to;
        } else if (is_usable(flow, at, arc_at(flow, a)) &&
                   flow->level[arc_at(flow, a)->to] == flow->level[at] + 1) {
            path[length++] = a;
            at = arc_at(flow, a)->to;
        } else {
            flow->current[at] = arc_at(flow, a)->next;
        }
    }
    return push_along(flow, path, length);
}

Wide flow_maximise(Flow *flow, Id source, Id sink)
{
    Wide total = 0;
    for (find_levels(flow, source); flow->level[sink] != NO_ID; find_levels(flow, source))
        for (Wide pushed = 0; (pushed = augment(flow, source, sink)) > 0;)
            total += pushed;
    return total;
}

/* Bellman and Ford's method, since reverse arcs have negative costs. */
static void find_distances(Flow *flow, Id source)
{
    for (Id v = 0; v < flow->vertices; v++)
        flow->distance[v] = v == source ? 0 : INT64_MAX;
    for (bool improved = true; improved;) {
        improved = false;
        for (Id a = 0; a < (Id)flow->arcs->len; a++) {
            const Arc *arc = arc_at(flow, a);
            int64_t before = flow->distance[arc_at(flow, a ^ 1)->to];
            if (arc->room > 0 && before != INT64_MAX &&
                before + arc->cost < flow->distance[arc->to]) {
                flow->distance[arc->to] = before + arc->cost;
                improved = true;
            }
        }
    }
}

/* The primal-dual method: a maximum flow over the cheapest paths, again and again. */
Wide flow_maximise_cheaply(Flow *flow, Id source, Id sink)
{
    Wide total = 0;
    flow->distance = g_new(int64_t, flow->vertices);
    for (find_distances(flow, source); flow->distance[sink] != INT64_MAX;
         find_distances(flow, source))
        total += flow_maximise(flow, source, sink);
    g_clear_pointer(&flow->distance, g_free);
    return total;
}

Wide flow_on_edge(const Flow *flow, Id edge)
{
    return arc_at(flow, edge ^ 1)->room;
}

bool flow_source_side(const Flow *flow, Id vertex)
{
    return flow->level[vertex] != NO_ID;
}
