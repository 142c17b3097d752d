/* Records that are written once and then read in order, any number of times and from any thread.
 * All but the last few wait in a temporary file, so memory does not grow with their number. */
#pragma once

#include "base/error.h"

typedef struct Spool Spool;

Spool *spool_new(size_t record_size);
void spool_free(Spool *spool);

/* Room for one more record, to be filled before the next call. */
void *spool_add(Spool *spool);

/* False if the file could not be written or read at any time, which leaves records missing. */
bool spool_check(const Spool *spool, fp_error *error);

typedef struct {
    Spool *spool;
    size_t blocks_read;
    const char *next, *end;
    char *buffer;
} SpoolReader;

bool spool_refill(SpoolReader *reader);

/* NULL at the end. Valid until the next call. */
static inline const void *spool_next(SpoolReader *reader, size_t record_size)
{
    if (reader->next == reader->end && !spool_refill(reader))
        return NULL;
    reader->next += record_size;
    return reader->next - record_size;
}

static inline void spool_reader_clear(SpoolReader *reader)
{
    g_free(reader->buffer);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SpoolReader, spool_reader_clear)
