/* Lists of hosts as Slurm and pdsh write them: gpu[001-004,007],login1. */
#pragma once

#include "base/error.h"

enum {
    MOST_LISTED_HOSTS = 1000000,
    MOST_HOSTS_IN_ALL_LISTS = 50000000
};

/* The names in the order written, or NULL. `listed` counts them, over all the lists of an input. */
GPtrArray *hostlist_expand(const char *text, size_t *listed, fp_error *error);
