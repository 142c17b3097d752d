/* The one flow solver. */
#pragma once

#include "base/decimal.h"
#include "base/list.h"

/* More than any sum of amounts. */
#define FLOW_INFINITE ((Wide)1 << 100)

typedef struct Flow Flow;

Flow *flow_new(Id vertices);
void flow_free(Flow *flow);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Flow, flow_free)

/* Returns the edge's number. */
Id flow_add_edge(Flow *flow, Id from, Id to, Wide capacity);

/* Pushes as much as possible, and returns how much. */
Wide flow_maximise(Flow *flow, Id source, Id sink);

Wide flow_on_edge(const Flow *flow, Id edge);

/* After flow_maximise: whether a vertex is on the source's side of the minimum cut. */
bool flow_source_side(const Flow *flow, Id vertex);
