/* The node that kube-scheduler 1.34 would choose with its default profile: the best score among the
 * nodes that it looks at, and any of those that tie. */
#pragma once

#include "base/budget.h"
#include "fleet/rule.h"
#include "stats/random.h"

typedef struct KubeScheduler KubeScheduler;

/* It borrows the state, whose workloads must from then on come and go only through it. */
KubeScheduler *scheduler_new(State *state);
void scheduler_free(KubeScheduler *scheduler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KubeScheduler, scheduler_free)

/* Puts the state back as it was given, and draws a new order of nodes. It comes before the first
 * choice. */
void scheduler_restart(KubeScheduler *scheduler, Random random);

/* By priority. Each pod has a backoff of its own, so among equals any may come first. */
void scheduler_line_up(const Fleet *fleet, GArray *workloads, Random *random);

/* NO_ID if no node admits the workload. */
Id scheduler_choose(KubeScheduler *scheduler, Id workload, Budget *budget);

void scheduler_bind(KubeScheduler *scheduler, Id workload, Id node);
void scheduler_unbind(KubeScheduler *scheduler, Id workload);
void scheduler_set_status(KubeScheduler *scheduler, Id node, NodeStatus status);

/* Appends the nodes that must be closed for it to put a workload on `wanted`, which admits it.
 * Those that are `closed`, by node, are so already. With `all`, they are all the others that admit
 * it. */
void scheduler_rivals(KubeScheduler *scheduler, Id workload, Id wanted, const bool *closed,
                      bool all, GArray *rivals);
