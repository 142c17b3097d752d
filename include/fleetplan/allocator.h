/* An online allocator of a pod's pooled memory. It keeps the books and says what to move; the
 * caller maps and copies. Memory only ever lies on MPDs that its server reaches. One thread at a
 * time may use it, and numbers out of range are the caller's fault. */
#ifndef FLEETPLAN_ALLOCATOR_H
#define FLEETPLAN_ALLOCATOR_H

#include <fleetplan/wiring.h>

typedef struct fp_allocator fp_allocator;

enum {
    FP_NO_ALLOCATION = -1,
    FP_NO_MPD = -1
};

typedef struct {
    int32_t allocation;
    int32_t from, to; /* MPDs; `to` is FP_NO_MPD where lost memory found no new place */
    int32_t lost;     /* 1 if there is nothing to copy, since the link is down */
    int64_t bytes;
} fp_move;

typedef struct {
    size_t size;
    int64_t mpd_bytes;   /* 0 for no limit */
    int64_t chunk_bytes; /* requests are rounded up to this; default 1 */
    int64_t rebalances;  /* 1 shifts other memory when a request would not fit otherwise */
    /* Optional. Told of each move, in an order that overfills no MPD. */
    void (*on_move)(void *context, const fp_move *move);
    void *context;
} fp_allocator_options;

#define FP_ALLOCATOR_OPTIONS_INIT                                                                  \
    {                                                                                              \
        .size = sizeof(fp_allocator_options), .chunk_bytes = 1                                     \
    }

/* The wiring must outlive the allocator. */
FP_API bool fp_allocator_new(fp_allocator **allocator, const fp_wiring *wiring,
                             const fp_allocator_options *options, fp_error *error);
FP_API void fp_allocator_free(fp_allocator *allocator);

/* Raises the emptiest MPDs in reach together. Returns a number that is valid until its release, or
 * FP_NO_ALLOCATION with nothing changed. */
FP_API int32_t fp_allocator_allocate(fp_allocator *allocator, int32_t server, int64_t bytes);
FP_API void fp_allocator_release(fp_allocator *allocator, int32_t allocation);

/* What lay behind the link is lost, and is given new room where there is any. */
FP_API void fp_allocator_fail_link(fp_allocator *allocator, int32_t server, int32_t mpd);
FP_API void fp_allocator_fail_mpd(fp_allocator *allocator, int32_t mpd);

/* Moves everything off an MPD, shifting other memory if it must, and uses it no more. False, with
 * nothing changed, only if no such moves exist. */
FP_API bool fp_allocator_drain(fp_allocator *allocator, int32_t mpd);

/* Takes an MPD and its links back into service. */
FP_API void fp_allocator_restore(fp_allocator *allocator, int32_t mpd);

/* Bytes on an MPD: all of them, and those of one allocation. */
FP_API int64_t fp_allocator_load(const fp_allocator *allocator, int32_t mpd);
FP_API int64_t fp_allocator_part(const fp_allocator *allocator, int32_t allocation, int32_t mpd);

#endif
