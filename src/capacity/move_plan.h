/* A plan: moves in waves, then placements, all replayed by the checker. */
#pragma once

#include "capacity/mover.h"
#include "report/report.h"

typedef struct {
    GArray *moves, *placements; /* of Move, each in a legal order */
    GArray *stuck;              /* workloads that are still homeless */
    double cost;                /* of the moves */
    State *end;
} MovePlan;

/* So many homeless workloads leave leeway for swaps. */
enum {
    MANY_HOMELESS = 100
};

/* How hard to look, and how much may move. */
typedef struct {
    double effort;
    uint64_t seed;
    int64_t most_moves;
} Means;

/* A mover that is set up with those means. */
Mover *mover_with(const State *start, State *state, Means means);

/* Puts what a search arrived at in a legal order, without its detours. `wanted` are the workloads
 * that it set out to find homes for. NULL only if the checker finds a fault of ours. */
MovePlan *plan_from(const Mover *mover, Ids wanted, fp_error *error);

/* The cheapest moves found that give the most of the homeless a node. */
MovePlan *plan_search(const State *start, Ids homeless, Means means, fp_error *error);

void plan_free(MovePlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MovePlan, plan_free)

/* Keeps the one that leaves fewer stuck, or else costs less, and frees the other. */
MovePlan *plan_better(MovePlan *a, MovePlan *b);

/* Gives each move its wave and sorts them by it. The moves of a wave need no room that another of
 * that wave frees, and stay within each disruption budget. */
void plan_waves(const Fleet *fleet, GArray *moves);

/* The tables "moves" and "placements". People see `most_shown` rows of each, or with 0 all. */
void plan_report(const MovePlan *plan, size_t most_shown, bool show_placements, Report *report);

void plan_say_it_is_advice(const MovePlan *plan, Report *report);

/* "3 moves in 2 waves" */
void plan_describe(const MovePlan *plan, GString *out);

/* A table of stuck workloads by class, node and reason. */
Block *stuck_table(Report *report, const char *key, const char *title, size_t most_shown);
typedef void DescribeStuck(const State *state, Id workload, const void *context, GString *out);
void stuck_add(Block *table, const State *state, Ids workloads, DescribeStuck *describe,
               const void *context);

/* Two DescribeStuck: why it may not move, and why nodes refuse it. */
void describe_hold(const State *state, Id workload, const void *context, GString *out);
void describe_refusals(const State *state, Id workload, const void *context, GString *out);
