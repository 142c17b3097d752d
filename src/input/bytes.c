#include "input/bytes.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum {
    STORED_BYTES = 64 << 10,
    MILLISECONDS_BETWEEN_CHECKS = 50,
    GZIP_WINDOW_BITS = 16 + MAX_WBITS,
};

static const unsigned char GZIP_MAGIC[] = {0x1f, 0x8b};

typedef enum {
    AT_START,
    IN_PLAIN_BYTES,
    IN_GZIP_MEMBER,
    AFTER_GZIP_MEMBER,
    AT_END,
} BytePosition;

struct ByteReader {
    int descriptor;
    bool is_drained; /* the descriptor has no more */
    Watch *watch;
    BytePosition position;
    z_stream stream; /* its counts and pointers serve for plain bytes too */
    unsigned char stored[STORED_BYTES];
};

bool bytes_are_of_file(const ByteReader *reader)
{
    struct stat status;
    return fstat(reader->descriptor, &status) == 0 && S_ISREG(status.st_mode);
}

/* 0 where it is not known, as for a pipe. */
static double bytes_left(int descriptor)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode))
        return 0;
    return (double)MAX(status.st_size - lseek(descriptor, 0, SEEK_CUR), 0);
}

ByteReader *bytes_open(int descriptor, Watch *watch, const char *stage)
{
    ByteReader *reader = g_new0(ByteReader, 1);
    reader->descriptor = descriptor;
    reader->watch = watch;
    reader->stream.next_in = reader->stored;
    watch_stage(watch, stage, bytes_left(descriptor));
    return reader;
}

void bytes_close(ByteReader *reader)
{
    inflateEnd(&reader->stream);
    close(reader->descriptor);
    g_free(reader);
}

/* Waits until `least` bytes are stored, or there are no more. */
static bool store(ByteReader *reader, size_t least, fp_error *error)
{
    z_stream *stream = &reader->stream;
    while (stream->avail_in < least && !reader->is_drained) {
        stream->next_in = memmove(reader->stored, stream->next_in, stream->avail_in);
        struct pollfd wanted = {.fd = reader->descriptor, .events = POLLIN};
        int ready = poll(&wanted, 1, MILLISECONDS_BETWEEN_CHECKS);
        ssize_t got = ready <= 0 ? ready
                                 : read(reader->descriptor, reader->stored + stream->avail_in,
                                        STORED_BYTES - stream->avail_in);
        if (got < 0 && errno != EINTR && errno != EAGAIN)
            return fail(error, "cannot read the file: %s", g_strerror(errno));
        reader->is_drained = ready && !got;
        stream->avail_in += (uInt)MAX(got, 0);
        if (!watch_advance(reader->watch, MAX(got, 0)))
            return watch_check(reader->watch, error);
    }
    return true;
}

/* As for gzip itself, members may follow one another, and other bytes behind them are ignored. */
static bool look_for_gzip(ByteReader *reader, fp_error *error)
{
    z_stream *stream = &reader->stream;
    bool is_first = reader->position == AT_START;
    if (!store(reader, sizeof GZIP_MAGIC, error))
        return false;
    if (stream->avail_in < sizeof GZIP_MAGIC ||
        memcmp(stream->next_in, GZIP_MAGIC, sizeof GZIP_MAGIC) != 0) {
        reader->position = is_first ? IN_PLAIN_BYTES : AT_END;
        return true;
    }
    reader->position = IN_GZIP_MEMBER;
    return (is_first ? inflateInit2(stream, GZIP_WINDOW_BITS) : inflateReset(stream)) == Z_OK ||
           fail_other(error, "out of memory");
}

static bool copy_some(ByteReader *reader, fp_error *error)
{
    z_stream *stream = &reader->stream;
    if (!store(reader, 1, error))
        return false;
    uInt count = MIN(stream->avail_in, stream->avail_out);
    stream->next_out = mempcpy(stream->next_out, stream->next_in, count);
    stream->next_in += count;
    stream->avail_in -= count;
    stream->avail_out -= count;
    if (!count)
        reader->position = AT_END;
    return true;
}

static bool inflate_some(ByteReader *reader, fp_error *error)
{
    if (!store(reader, 1, error))
        return false;
    int status = inflate(&reader->stream, Z_NO_FLUSH);
    if (status == Z_STREAM_END)
        reader->position = AFTER_GZIP_MEMBER;
    if (status == Z_MEM_ERROR)
        return fail_other(error, "out of memory");
    return status == Z_OK || status == Z_STREAM_END ||
           fail(error, "the gzip data is damaged or cut short");
}

bool bytes_read(ByteReader *reader, char *into, size_t room, size_t *count, fp_error *error)
{
    reader->stream.next_out = (unsigned char *)into;
    reader->stream.avail_out = (uInt)room;
    bool ok = watch_check(reader->watch, error);
    while (ok && reader->stream.avail_out && reader->position != AT_END)
        ok = reader->position == IN_PLAIN_BYTES   ? copy_some(reader, error)
             : reader->position == IN_GZIP_MEMBER ? inflate_some(reader, error)
                                                  : look_for_gzip(reader, error);
    *count = room - reader->stream.avail_out;
    return ok;
}
