/* Filling a caller's fp_error. Every helper returns false, for `return fail(...)`. */
#pragma once

#include <fleetplan/base.h>

#include <glib.h>

/* The user can mend it: a bad option or file. */
bool fail(fp_error *error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The user cannot: a full disk, a fault of ours. */
bool fail_other(fp_error *error, const char *format, ...) G_GNUC_PRINTF(2, 3);

bool fail_as(fp_error *error, fp_status status, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Puts a place and ": " before the message that is already there. */
bool fail_at(fp_error *error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Copies a caller's option struct, of this or an earlier version, over its defaults. */
bool adopt_options(void *defaults, size_t size, const void *given, fp_error *error);
