#include "capacity/search.h"

enum {
    MOST_MOVABLE = 20,
    MOST_OPEN_NODES = 32,
    STATE_COST = 8
};

/* How a state was first reached. States are numbered in that order, which is the queue's. */
typedef struct {
    Id parent;
    Id workload, to;
} Step;

typedef struct {
    Mover *mover;
    Pool *seen;
    GArray *steps;
    Room *rooms;
    int64_t best;
    Id best_state;
} Walk;

bool search_is_small(const Baseline *baseline)
{
    return baseline->movable->len <= MOST_MOVABLE && baseline->open_nodes->len <= MOST_OPEN_NODES;
}

/* Workloads of one class and reach are interchangeable. */
typedef struct {
    Id class, reach, node, unused;
    uint64_t devices;
} Position;

static int compare_positions(const void *left, const void *right)
{
    const Position *a = left, *b = right;
    int order = ORDER(a->class, b->class);
    order = order ? order : ORDER(a->reach, b->reach);
    order = order ? order : ORDER(a->node, b->node);
    return order ? order : ORDER(a->devices, b->devices);
}

static void visit(Walk *walk, Step step)
{
    Mover *mover = walk->mover;
    Position positions[MOST_MOVABLE];
    size_t count = 0;
    FOR_EACH (w, VIEW(Ids, mover->baseline->movable)) {
        const Workload *workload = &mover->fleet->workloads[*w];
        const Seat *seat = &mover->state->seats[*w];
        positions[count++] =
            (Position){workload->class, workload->reach, seat->node, 0, seat->devices};
    }
    qsort(positions, count, sizeof *positions, compare_positions);
    mover->work -= STATE_COST;
    Id number = pool_number(walk->seen, positions, count * sizeof *positions);
    if (number < (Id)walk->steps->len)
        return;

    APPEND(walk->steps, step);
    mover->work -= mover->fleet->node_count;
    int64_t copies = count_copies(mover->state, mover->target, walk->rooms).copies;
    if (copies > walk->best) {
        walk->best = copies;
        walk->best_state = number;
    }
}

static void go_to(Walk *walk, Id state)
{
    Step step = g_array_index(walk->steps, Step, state);
    if (step.parent == NO_ID) {
        mover_undo_to(walk->mover, 0);
        return;
    }
    go_to(walk, step.parent);
    mover_move(walk->mover, step.workload, step.to);
}

static void expand(Walk *walk, Id state)
{
    Mover *mover = walk->mover;
    go_to(walk, state);
    guint depth = mover->moves->len;
    FOR_EACH (w, VIEW(Ids, mover->baseline->movable)) {
        FOR_EACH (n, mover_reachable(mover, *w)) {
            if (mover_move(mover, *w, *n)) {
                visit(walk, (Step){state, *w, *n});
                mover_undo_to(mover, depth);
            }
        }
    }
}

Found search_exhaustively(Mover *mover, int64_t goal)
{
    g_autoptr(Pool) seen = pool_new();
    g_autoptr(GArray) steps = ARRAY_OF(Step);
    g_autofree Room *rooms = g_new(Room, mover->fleet->node_count);
    Walk walk = {mover, seen, steps, rooms, -1, 0};
    visit(&walk, (Step){.parent = NO_ID});
    Id next = 0;
    while (next < (Id)steps->len && walk.best < goal && mover->work > 0)
        expand(&walk, next++);
    go_to(&walk, walk.best_state);
    return (Found){walk.best, next == (Id)steps->len};
}
