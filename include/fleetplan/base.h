/* What every part of libfleetplan shares: the version and errors.
 *
 * Ownership: what comes back through an out-pointer is the caller's, to be released with the
 * matching fp_*_free(), which accepts NULL. A returned pointer is borrowed from its handle.
 *
 * Option structs begin with their own size so that they can grow. Start from FP_*_OPTIONS_INIT.
 */
#ifndef FLEETPLAN_BASE_H
#define FLEETPLAN_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define FP_API extern "C" __attribute__((visibility("default")))
#else
#define FP_API __attribute__((visibility("default")))
#endif

typedef enum {
    FP_OK = 0,
    FP_ERROR_INPUT = 2, /* a bad option or file, which the message names */
    FP_ERROR_OTHER = 3,
    FP_ERROR_TIMEOUT = 4, /* only messaging gives these two */
    FP_ERROR_PEER = 5,    /* it closed, restarted, or broke the protocol */
} fp_status;

/* Owned by the caller, and filled by any function that returns false. Never pass NULL. */
typedef struct {
    fp_status status;
    char message[1024];
} fp_error;

/* Told now and then how far a long search has come, from 0 to 1, on the thread that started it. */
typedef struct {
    void (*tell)(void *context, const char *stage, double share); /* or NULL */
    void *context;
} fp_progress;

/* The version of the library that is running, such as "0.1.0". */
FP_API const char *fp_version(void);

#endif
