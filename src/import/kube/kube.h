/* Kubernetes objects into a draft. Objects are read into records, in any order, and the records are
 * joined into classes once every file has been read. */
#pragma once

#include "import/kube/records/records.h"

enum {
    MANY_PODS = 20000 /* from which their records take memory that is worth handing back */
};

/* In a manifest, workloads are questions; in a dump they are facts. */
bool kube_read(Kube *kube, Source *source, bool is_manifest, fp_error *error);

/* Reads a release's objects as they would stand, once the cluster's have all been read. */
bool kube_apply_release(Kube *kube, fp_error *error);

/* Adds the classes and workloads to the draft, whose nodes must all be there. */
bool kube_finish(Kube *kube, fp_error *error);
