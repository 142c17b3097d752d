#include "input/source.h"

#include "base/system.h"
#include "input/bytes.h"
#include "input/pod_logs.h"
#include "input/wrong_forms.h"
#include "text/text.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum {
    CHUNK_BYTES = 128 << 10,
    LONGEST_CHARACTER = 4,
    RUN_BYTES = 128, /* a byte can count so many, and so vector instructions take many at once */
};

struct Source {
    ByteReader *bytes;
    Input part;   /* what is left of it, in place of the bytes */
    Child *child; /* that writes it, or NULL */
    char *name;
    size_t lines_read;
    bool started, peeked, drops_logs;
    LogFilter logs;
    ColumnMap *columns;
    Chunk chunk;
    size_t carried; /* bytes behind the chunk: a character that the last read cut in two */
    char buffer[CHUNK_BYTES];
};

static Source *source_new(ByteReader *bytes, const char *name)
{
    Source *source = g_new0(Source, 1);
    source->bytes = bytes;
    source->name = g_strdup(name);
    source->chunk.bytes = source->buffer;
    return source;
}

Source *source_spawn(const char *const *argv, const char *name, ChildOptions options, Watch *watch,
                     fp_error *error)
{
    int output = -1;
    watch_stage(watch, "asking the cluster", 0);
    Child *child = child_start(argv, options, watch, &output, error);
    if (!child)
        return NULL;
    child_await_output(child, output);
    Source *source = source_new(bytes_open(output, watch, "reading"), name);
    source->child = child;
    return source;
}

char *source_name_of(const char *path)
{
    return g_strdup(text_equal(path, "-") ? "standard input" : path);
}

Source *source_open(const char *path, Watch *watch, fp_error *error)
{
    g_autofree char *name = source_name_of(path);
    /* Without O_NONBLOCK, opening a named pipe would wait for its writer. */
    int descriptor = text_equal(path, "-") ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                           : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
        fail_file(error, path, 0, "cannot open the file: %s", g_strerror(errno));
        return NULL;
    }
    return source_new(bytes_open(descriptor, watch, "reading"), name);
}

Inputs inputs_at(const char *const *paths, Interner *interner)
{
    g_autoptr(GArray) inputs = ARRAY_OF(Input);
    FOR_EACH_TEXT (path, paths)
        APPEND(inputs, (Input){intern_text(interner, *path)});
    return INTERN_LIST(Inputs, interner, inputs);
}

bool is_read_once(const char *path)
{
    struct stat status;
    return text_equal(path, "-") ||
           (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

static bool compress_rest(Source *source, gzFile packed, fp_error *error)
{
    for (Chunk chunk; source_read(source, &chunk, error);)
        if (!chunk.length || !gzwrite(packed, chunk.bytes, (unsigned)chunk.length))
            return gzflush(packed, Z_FINISH) == Z_OK || fail_other(error, "out of memory");
    return false;
}

bool input_copy(const char *path, Watch *watch, int *copy, fp_error *error)
{
    *copy = open_scratch_file();
    gzFile packed = gzdopen(fcntl(*copy, F_DUPFD_CLOEXEC, 0), "wb1");
    if (!packed)
        return fail_other(error, "cannot keep a copy of %s: %s", path, g_strerror(errno));
    g_autoptr(Source) source = source_open(path, watch, error);
    bool ok = source && compress_rest(source, packed, error);
    gzclose(packed);
    return ok;
}

static Source *open_input(const Input *input, Watch *watch, fp_error *error)
{
    if (input->copy) {
        g_autofree char *name = source_name_of(input->path);
        lseek(*input->copy, 0, SEEK_SET);
        return source_new(bytes_open(fcntl(*input->copy, F_DUPFD_CLOEXEC, 0), watch, "reading"),
                          name);
    }
    if (!input->text && !input->rows.count)
        return source_open(input->path, watch, error);
    Source *source = source_new(NULL, input->path);
    source->part = (Input){NULL, input->text ? input->text : "", MAX(input->line, 1), input->rows};
    return source;
}

Source *source_open_input(const Input *input, Watch *watch, fp_error *error)
{
    Source *source = open_input(input, watch, error);
    if (source)
        source->columns = input->columns;
    return source;
}

ColumnMap *source_columns(const Source *source)
{
    return source->columns;
}

void source_drop_logs(Source *source)
{
    source->drops_logs = true;
}

size_t source_logs_dropped(const Source *source)
{
    return source->logs.logs;
}

InputRows source_rows(const Source *source)
{
    return source->part.rows;
}

void source_close(Source *source)
{
    g_clear_pointer(&source->bytes, bytes_close);
    g_clear_pointer(&source->child, child_free);
    g_free(source->name);
    g_free(source);
}

const char *source_name(const Source *source)
{
    return source->name;
}

bool source_is_file(const Source *source)
{
    return source->bytes && bytes_are_of_file(source->bytes);
}

size_t count_newlines(const char *bytes, size_t length)
{
    size_t count = 0, at = 0;
    for (; at + RUN_BYTES <= length; at += RUN_BYTES) {
        uint8_t in_run = 0;
        for (size_t i = 0; i < RUN_BYTES; i++)
            in_run = (uint8_t)(in_run + (bytes[at + i] == '\n'));
        count += in_run;
    }
    for (; at < length; at++)
        count += bytes[at] == '\n';
    return count;
}

/* An empty line stands for each line above the part, so that every reader counts as the file does.
 */
static size_t read_part(Input *part, char *into, size_t room)
{
    size_t above = MIN(part->line - 1, room), length = strnlen(part->text, room - above);
    memset(into, '\n', above);
    memcpy(into + above, part->text, length);
    part->line -= above;
    part->text += length;
    return above + length;
}

static bool read_bytes(Source *source, char *into, size_t room, size_t *count, fp_error *error)
{
    if (!source->bytes) {
        *count = read_part(&source->part, into, room);
        return true;
    }
    return bytes_read(source->bytes, into, room, count, error) ||
           (error->status != FP_ERROR_CANCELLED && fail_in_file(error, source->name, 0));
}

/* Fills the buffer behind what was carried over, as far as the input goes. */
static bool fill_buffer(Source *source, size_t *length, fp_error *error)
{
    *length = source->carried;
    for (bool has_more = true; has_more && *length < CHUNK_BYTES;) {
        char *into = source->buffer + *length;
        size_t room = CHUNK_BYTES - *length, got = 0;
        if (!read_bytes(source, into, room, &got, error))
            return false;
        const char *advice = source->started || *length ? NULL : wrong_binary_form(into, got);
        if (advice)
            return fail_file(error, source->name, 0, "%s", advice);
        has_more = got == room;
        *length += source->drops_logs ? log_filter_apply(&source->logs, into, got) : got;
    }
    return *length == CHUNK_BYTES || !source->logs.is_in_log ||
           fail_file(
               error, source->name, 0,
               "a line begins with \"=\" as a log of kubectl cluster-info dump does, and that "
               "log never ends; remove the line, or get the whole file again");
}

static bool fill(Source *source, fp_error *error)
{
    char *buffer = source->buffer;
    size_t length = 0;
    memmove(buffer, source->chunk.bytes + source->chunk.length, source->carried);
    if (!fill_buffer(source, &length, error))
        return false;
    if (source->child && length < CHUNK_BYTES && !child_finish(source->child, error))
        return fail_at(error, "%s", source->name);
    const char *end = NULL;
    g_utf8_validate_len(buffer, length, &end);
    source->chunk = (Chunk){buffer, (size_t)(end - buffer)};
    source->carried = length - source->chunk.length;
    source->lines_read += count_newlines(buffer, source->chunk.length);
    if (source->carried >= (length == CHUNK_BYTES ? LONGEST_CHARACTER : 1))
        return fail_file(error, source->name, source->lines_read + 1,
                         "this is not UTF-8 text; save the file as UTF-8");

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

static const char *line_end(const char *at, const char *end)
{
    enum {
        STRETCH = 256
    }; /* so that a file with only one of the two is not searched again and again */
    for (; at < end; at += MIN(end - at, STRETCH)) {
        size_t length = (size_t)MIN(end - at, STRETCH);
        const char *feed = memchr(at, '\n', length),
                   *back = memchr(at, '\r', feed ? (size_t)(feed - at) : length);
        if (back || feed)
            return back ? back : feed;
    }
    return end;
}

bool source_read_lines(Source *source, bool (*visit)(void *context, char *line, fp_error *error),
                       void *context, fp_error *error)
{
    g_autoptr(GString) line = g_string_new(NULL);
    char last = '\0';
    for (Chunk chunk; source_read(source, &chunk, error);) {
        if (!chunk.length)
            return !line->len || visit(context, line->str, error);
        for (const char *at = chunk.bytes, *end = at + chunk.length; at < end;) {
            const char *stop = line_end(at, end);
            g_string_append_len(line, at, stop - at);
            bool ends_line = stop < end && (stop > at || *stop == '\r' || last != '\r');
            if (ends_line && !visit(context, line->str, error))
                return false;
            if (ends_line)
                g_string_truncate(line, 0);
            at = stop + (stop < end);
            last = at[-1];
        }
        if (line->len > MOST_ITEM_BYTES)
            return fail_file(error, source->name, 0, "a line is longer than the limit of %d MiB",
                             MOST_ITEM_BYTES >> 20);
    }
    return false;
}
