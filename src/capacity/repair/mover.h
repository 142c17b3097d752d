/* A state under search: moves that can be undone, their cost, and a budget of work. */
#pragma once

#include "base/budget.h"
#include "capacity/repair/checker.h"
#include "stats/random.h"

/* Where a search stands, to judge or undo what follows. */
typedef struct {
    guint moves, opened;
    size_t mark;
    double cost;
    int64_t paid;
} Checkpoint;

enum {
    LANES = 4 /* resources that a step of the search weighs at once */
};

/* All that such a step reads of a workload. It is close together, because on a large fleet a step
 * waits for memory longer than it computes. */
typedef struct {
    float takes[LANES];
    float move_cost;
    Id home; /* its node at the start */
    Id reach;
    bool stretches; /* what it takes depends on its node */
    bool is_held;   /* while it runs, it may not move */
    bool is_system;
} WorkloadCard;

typedef struct {
    const Fleet *fleet;
    const State *start;
    State *state;
    WorkloadCard *cards;
    Random random;
    Budget budget; /* a unit is about one look at a node or a workload */

    GArray *moves; /* and placements, which come from NO_ID */
    double cost;
    int64_t paid, most_paid; /* moves of running workloads; new ones move for nothing */

    /* The new workloads come last, and till then leave room to step aside. So the log need not be
     * in a legal order before move_plan_from() makes one. */
    bool has_leeway;
    bool is_frugal; /* it spends work on finding cheaper moves */
    double *scale;  /* from fleet_resource_scales */

    GArray *opened;      /* nodes: those that were open at first, and then the others in order */
    guint open_at_first; /* of those */
    bool *listed;        /* by node: it is one of those */
    GArray **reachable;  /* the same by reach, each listed when it is first needed */
    bool *attracts;      /* by counter: some class must be with those that it counts */
    GHashTable *members; /* workloads by class; NULL until it is needed */
} Mover;

/* How hard to look, and how much may move. */
typedef struct {
    double effort;
    uint64_t seed;
    int64_t most_moves;
    Watch *watch;
    double move_price; /* of a move of the usual cost, in the money of the nodes' prices */
    int64_t threads;   /* as the caller asked */
} SearchOptions;

static inline SearchOptions without_search(SearchOptions options)
{
    return (SearchOptions){0, options.seed, 0, options.watch};
}

bool check_move_price(double price, fp_error *error);

/* The work that one question may spend on searching. It grows with the workloads. */
Budget search_budget(const Fleet *fleet, SearchOptions options);

/* What is left for another attempt after this mover's, whose plan had to be set up and checked. */
Budget budget_after_attempt(const Mover *mover);

/* It borrows `start`, and takes over `state`, or with NULL copies the start. */
Mover *mover_new(const State *start, State *state);

/* The same, with the random stream, the whole budget and the cap on moves of those options. */
Mover *mover_with(const State *start, State *state, SearchOptions options);

/* One that would go on just as this one, with no moves of its own yet. */
Mover *mover_copy(const Mover *mover);
void mover_free(Mover *mover);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Mover, mover_free)

/* The resources that most often run out. */
static inline Id mover_lane(const Mover *mover, int lane)
{
    static const Id USUAL[LANES] = {RESOURCE_CPU, RESOURCE_MEMORY, RESOURCE_PODS, RESOURCE_GPU};
    return USUAL[lane] == RESOURCE_GPU && mover->scale[RESOURCE_GPU] == 0 ? RESOURCE_DISK
                                                                          : USUAL[lane];
}

static inline bool mover_is_cancelled(const Mover *mover)
{
    return budget_is_cancelled(&mover->budget);
}

static inline const Class *mover_class(const Mover *mover, Id workload)
{
    return &mover->fleet->classes[mover->fleet->workloads[workload].class];
}

static inline const Request *mover_request(const Mover *mover, Id workload)
{
    return &mover_class(mover, workload)->spec->request;
}

/* Whether a workload did not run at the start, or its node has since been lost. */
static inline bool mover_is_new(const Mover *mover, Id workload)
{
    Id node = mover->cards[workload].home;
    return node == NO_ID || mover->state->status[node] >= NODE_LOST;
}

/* Apart from the cap on moves. */
static inline bool mover_may_move(const Mover *mover, Id workload)
{
    if (mover_is_new(mover, workload))
        return !mover->cards[workload].is_system;
    return mover->most_paid && !mover->cards[workload].is_held;
}

static inline double mover_cost_of(const Mover *mover, Id workload)
{
    return mover_is_new(mover, workload) ? 0 : mover_class(mover, workload)->move_cost;
}

/* What a move adds to the running workloads that are away from home: 1, 0 or -1. */
static inline int mover_departures_from(const Mover *mover, Id workload, Id from, Id to)
{
    Id home = mover->cards[workload].home;
    return mover_is_new(mover, workload) ? 0 : (to != home) - (from != home);
}

static inline int mover_departures(const Mover *mover, Id workload, Id to)
{
    return mover_departures_from(mover, workload, mover->state->seats[workload].node, to);
}

/* Whether a spread or an affinity counts it, so that others may depend on where it is. */
bool mover_is_counted_on(const Mover *mover, Id workload);

/* Brings an absent node in. */
void mover_open(Mover *mover, Id node);

/* Moves or places a workload, if that is legal. */
bool mover_move(Mover *mover, Id workload, Id to);

/* The same, legal or not. Only where it ends is paid for, since the detours will be left out. */
void mover_shift(Mover *mover, Id workload, Id to);

/* Makes each move as soon as it is legal, and leaves those that never are. */
void mover_move_when_legal(Mover *mover, GArray *moves);

/* Carries on from another mover, whose state this one was given. None of that can be undone. */
void mover_take_over(Mover *mover, const Mover *other);

Checkpoint mover_checkpoint(Mover *mover);

/* Undoes every change to the state since then. A checkpoint of zeros is the beginning. */
void mover_return(Mover *mover, Checkpoint checkpoint);

/* A workload's share of the largest node, summed over resources; and the same for a node's. */
double mover_size_of(const Mover *mover, Id workload);
double mover_load_of(const Mover *mover, Id node);

Ids mover_reachable(Mover *mover, Id workload);
Ids mover_members(Mover *mover, Id class);

static inline Id random_pick(Random *random, Ids ids)
{
    g_assert(ids.items);
    return ids.items[random_below(random, (int32_t)ids.count)];
}

/* Something to try, such as a node. */
typedef struct {
    double distance;
    Id id;
} Candidate;
typedef LIST_OF(Candidate) Candidates;

/* The nearest first. */
Candidates candidates_sorted(Mover *mover, GArray *candidates);
