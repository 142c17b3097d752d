/* Lists of hosts as Slurm and pdsh write them: gpu[001-004,007],login1. */
#pragma once

#include "base/error.h"

enum {
    MOST_LISTED_HOSTS = 1000000
};

/* The names in the order written, or NULL. */
GPtrArray *hostlist_expand(const char *text, fp_error *error);
