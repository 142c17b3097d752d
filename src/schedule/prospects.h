/* What the mix could still get from a node. Each of a sample of the kinds that suit it is taken to
 * fill it alone, until some resource runs out and strands the others. */
#pragma once

#include "schedule/forecast.h"

typedef struct Prospects Prospects;

/* `worth` is that of one unit of each resource. */
Prospects *prospects_new(const Forecast *forecast, const double *worth);
void prospects_free(Prospects *prospects);

/* Mean worths over the sample. */
typedef struct {
    double in_parts; /* if workloads could be cut up */
    double fitting;  /* the same, but nothing from a kind of which not one fits */
} Prospect;

/* `wasted_gpu` is free, but is not to be counted on. */
Prospect prospects_on(const Prospects *prospects, const State *state, Id node, double wasted_gpu);
