/* Changes that would let a workload run. Each is the least of its kind that was found, and passes
 * every play that the release itself was given. */
#pragma once

#include "capacity/check/trial.h"
#include "capacity/repair/mover.h"

/* The mildest first. */
typedef enum {
    REMEDY_STRATEGY,
    REMEDY_QUOTA,
    REMEDY_MOVES,
    REMEDY_REQUEST,
    REMEDY_NODES,
    REMEDY_KINDS,
} RemedyKind;

typedef struct {
    const char *text; /* NULL if none was found */
    Moves moves;
    Ids fixes; /* rollouts */
} Remedy;

typedef struct {
    Interner *interner;
    Remedy *found;        /* [rollout][kind] */
    bool *fits_if_packed; /* by rollout: the release's pods have room, but not as they are put */
    bool is_cut_short;    /* for lack of work */
} Remedies;

Remedies *remedies_find(const Setup *setup, const ReleaseTrial *trial, SearchOptions options);
void remedies_free(Remedies *remedies);

/* NULL if none of that kind was found. */
static inline const Remedy *remedy_for(const Remedies *remedies, Id rollout, RemedyKind kind)
{
    const Remedy *remedy = &remedies->found[rollout * REMEDY_KINDS + (Id)kind];
    return remedy->text ? remedy : NULL;
}
