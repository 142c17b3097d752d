/* What a pod is sure to save, for a study that joins it to a purchase. */
#pragma once

#include <fleetplan/cxl.h>

/* Against balanced placement, rebalanced, and surviving the loss of any link or MPD. */
typedef struct {
    double saving;      /* the share of memory */
    double local_share; /* a server's own memory, as a share of what it had */
} Assured;

Assured cxl_assured(const fp_cxl *study);
