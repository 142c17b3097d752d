/* A mover whose nodes may be overfull for a while. Only amounts are soft in this way: labels,
 * taints and the rules between workloads hold at every step. */
#pragma once

#include "capacity/repair/mover.h"

enum {
    BALANCED_RESOURCES = 2 /* CPU and memory, which are the first two lanes */
};

typedef struct {
    Mover *mover;
    float *pressure;  /* by node: how much more than usual its excess counts; 0 for as usual */
    float *excess;    /* by node: what it lacks, in shares of itself */
    GArray *overfull; /* nodes; some may since have been mended */
    GArray *pressed;  /* nodes with a pressure */
    double total;     /* of excess */

    Wide spare[RESOURCE_PODS + 1]; /* on all the open nodes together, if it was counted */
    /* What free CPU and free memory weigh against each other; 0 unless the spare was counted. */
    float stranding[BALANCED_RESOURCES];

    const Class *target; /* or NULL */
    int64_t *reserved;   /* by node: copies of the target, whose room counts as taken */
} Overflow;

Overflow overflow_new(Mover *mover, const Class *target);
void overflow_clear(Overflow *overflow);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Overflow, overflow_clear)

/* For repair_place(), whenever nodes have opened or closed. */
void overflow_count_spare(Overflow *overflow);

/* What a node has left of a resource, which is below 0 if it lacks some. */
int64_t overflow_room(const Overflow *overflow, Id node, Id resource);

/* What a node lacks now, and the resource that it lacks most, or NO_ID. */
float overflow_measure(const Overflow *overflow, Id node, Id *scarcest);

/* Brings a node's excess up to date. */
void overflow_note(Overflow *overflow, Id node);

/* Forgets every excess and pressure, once they are mended or undone. */
void overflow_reset(Overflow *overflow);

/* One that the input overfilled takes nothing more, and is left as it is. */
static inline bool overflow_is_open(const Overflow *overflow, Id node)
{
    return overflow->mover->state->status[node] == NODE_OPEN &&
           (overflow->excess[node] > 0 || overflow_measure(overflow, node, &(Id){0}) == 0);
}

/* Whether every rule but room lets a workload go to a node that is open and in its reach. */
bool overflow_allows(Overflow *overflow, Id workload, Id node);

void overflow_shift(Overflow *overflow, Id workload, Id to);
