/* A file or standard input, gzipped or not, as chunks of valid UTF-8. */
#pragma once

#include "base/interner.h"
#include "input/child.h"
#include "input/columns.h"

enum {
    MOST_NESTING = 100,
    MOST_ITEM_BYTES = 16 << 20, /* an object of a list, or a row of a table */
};

typedef struct Source Source;

/* Whole characters, which the reader may change. Valid until the next read. */
typedef struct {
    char *bytes;
    size_t length; /* 0 at the end of the input */
} Chunk;

/* "-" is standard input. Each source is a stage of the watch, and its reads fail once that is
 * cancelled, even while they wait for a pipe. */
Source *source_open(const char *path, Watch *watch, fp_error *error);

typedef struct {
    Texts cells;
    size_t line;
} InputRow;
typedef LIST_OF(InputRow) InputRows;

/* A file, or a part of one that is in memory already. Messages give that file's name and lines. */
typedef struct {
    const char *path;
    const char *text; /* the part, from `line` on; or NULL */
    size_t line;
    InputRows rows;     /* or the part as a table, with its titles first */
    const int *copy;    /* or the descriptor of a copy, from input_copy() */
    ColumnMap *columns; /* for a table; or NULL */
} Input;
typedef LIST_OF(Input) Inputs;

/* Whole files, from paths that end with NULL, or from NULL. */
Inputs inputs_at(const char *const *paths, Interner *interner);

static inline Input input_with_columns(Input input, ColumnMap *columns)
{
    input.columns = columns;
    return input;
}

/* Whether a path, such as "-" or a pipe's, gives its bytes only once. */
bool is_read_once(const char *path);

/* Reads a file into memory, compressed. The descriptor is the caller's to close. */
bool input_copy(const char *path, Watch *watch, int *copy, fp_error *error);

/* It borrows from the input. One with rows has no text, and table_read_from() visits them. */
Source *source_open_input(const Input *input, Watch *watch, fp_error *error);
InputRows source_rows(const Source *source);
ColumnMap *source_columns(const Source *source);

/* From before the first read, it leaves out the logs of kubectl cluster-info dump, and counts them.
 */
void source_drop_logs(Source *source);
size_t source_logs_dropped(const Source *source);

/* What messages call a path. The result is the caller's. */
char *source_name_of(const char *path);

/* The output of a program, which messages call `name`. If that fails, so does the read of its last
 * chunk. Closing the source ends the program. */
Source *source_spawn(const char *const *argv, const char *name, ChildOptions options, Watch *watch,
                     fp_error *error);

void source_close(Source *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Source, source_close)

/* What messages call the input. */
const char *source_name(const Source *source);

/* Whether it reads a regular file, and so never waits for a writer. */
bool source_is_file(const Source *source);

bool source_read(Source *source, Chunk *chunk, fp_error *error);

/* The chunk that the next read will give. */
bool source_peek(Source *source, Chunk *chunk, fp_error *error);

/* Gives each line, without its newline, to a visitor that may change it. */
bool source_read_lines(Source *source, bool (*visit)(void *context, char *line, fp_error *error),
                       void *context, fp_error *error);

size_t count_newlines(const char *bytes, size_t length);
