/* Telling a caller how far a search has come. */
#pragma once

#include <fleetplan/base.h>

#include <omp.h>

/* Only the caller's own thread speaks. */
static inline void progress_tell(const fp_progress *progress, const char *stage, double share)
{
    if (progress && progress->tell && !omp_get_thread_num())
        progress->tell(progress->context, stage, share);
}
