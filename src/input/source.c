#include "input/source.h"

#include "base/text.h"
#include "input/child.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum {
    CHUNK_BYTES = 128 << 10,
    LONGEST_CHARACTER = 4
};

struct Source {
    gzFile file;
    Child *child; /* that writes it, or NULL */
    char *name;
    size_t lines_read;
    bool started, peeked;
    Chunk chunk;
    size_t carried; /* bytes behind the chunk: a character that the last read cut in two */
    char buffer[CHUNK_BYTES];
};

static Source *source_new(gzFile file, const char *name)
{
    Source *source = g_new0(Source, 1);
    source->file = file;
    source->name = g_strdup(name);
    source->chunk.bytes = source->buffer;
    return source;
}

Source *source_run(const char *const *argv, fp_error *error)
{
    int output = -1;
    Child *child = child_start(argv, &output, error);
    if (!child)
        return NULL;
    g_autofree char *command = g_strjoinv(" ", (char **)argv);
    Source *source = source_new(gzdopen(output, "rb"), command);
    source->child = child;
    return source;
}

Source *source_open(const char *path, fp_error *error)
{
    bool is_stdin = text_equal(path, "-");
    gzFile file = is_stdin ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path, "rbe");
    if (!file) {
        fail(error, "%s: cannot open it: %s", path, g_strerror(errno));
        return NULL;
    }
    return source_new(file, is_stdin ? "standard input" : path);
}

void source_close(Source *source)
{
    gzclose(source->file);
    g_clear_pointer(&source->child, child_free);
    g_free(source->name);
    g_free(source);
}

const char *source_name(const Source *source)
{
    return source->name;
}

size_t count_newlines(const char *bytes, size_t length)
{
    size_t count = 0;
#pragma omp simd reduction(+ : count)
    for (size_t i = 0; i < length; i++)
        count += bytes[i] == '\n';
    return count;
}

static bool fill(Source *source, fp_error *error)
{
    char *buffer = source->buffer;
    memmove(buffer, source->chunk.bytes + source->chunk.length, source->carried);
    int got =
        gzread(source->file, buffer + source->carried, (unsigned)(CHUNK_BYTES - source->carried));
    int status = Z_OK;
    gzerror(source->file, &status);
    if (status == Z_ERRNO)
        return fail(error, "%s: cannot read it: %s", source->name, g_strerror(errno));
    if (got < 0 || status != Z_OK)
        return fail(error, "%s: the gzip data is damaged or cut short", source->name);

    size_t length = source->carried + (size_t)got;
    if (source->child && length < CHUNK_BYTES && !child_finish(source->child, error))
        return fail_at(error, "%s", source->name);
    const char *end = NULL;
    g_utf8_validate_len(buffer, length, &end);
    source->chunk = (Chunk){buffer, (size_t)(end - buffer)};
    source->carried = length - source->chunk.length;
    source->lines_read += count_newlines(buffer, source->chunk.length);
    if (source->carried >= (length == CHUNK_BYTES ? LONGEST_CHARACTER : 1))
        return fail(error, "%s:%zu: this is not UTF-8 text; save the file as UTF-8", source->name,
                    source->lines_read + 1);

    if (!source->started && length >= 3 && memcmp(buffer, "\ufeff", 3) == 0)
        source->chunk = (Chunk){buffer + 3, source->chunk.length - 3};
    source->started = true;
    return true;
}

bool source_peek(Source *source, Chunk *chunk, fp_error *error)
{
    if (!source->peeked && !fill(source, error))
        return false;
    source->peeked = true;
    *chunk = source->chunk;
    return true;
}

bool source_read(Source *source, Chunk *chunk, fp_error *error)
{
    bool ok = source_peek(source, chunk, error);
    source->peeked = false;
    return ok;
}

bool source_read_lines(Source *source, bool (*visit)(void *context, char *line, fp_error *error),
                       void *context, fp_error *error)
{
    g_autoptr(GString) line = g_string_new(NULL);
    char last = '\0';
    for (Chunk chunk; source_read(source, &chunk, error);) {
        if (!chunk.length)
            return !line->len || visit(context, line->str, error);
        for (size_t i = 0; i < chunk.length; last = chunk.bytes[i++]) {
            char next = chunk.bytes[i];
            if (next != '\n' && next != '\r')
                g_string_append_c(line, next);
            else if ((next == '\r' || last != '\r') && !visit(context, line->str, error))
                return false;
            else
                g_string_truncate(line, 0);
        }
        if (line->len > MOST_ITEM_BYTES)
            return fail(error, "%s: a line is longer than the limit of %d MiB", source->name,
                        MOST_ITEM_BYTES >> 20);
    }
    return false;
}
