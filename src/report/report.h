/* The one report document. An analysis builds it; renderers turn it into each format. */
#pragma once

#include <fleetplan/report.h>

#include "base/numeric.h"
#include "base/pool.h"

#include <json-c/json.h>

typedef struct fp_report Report;

/* A value, held as JSON. The report takes over each cell that it is given; NULL is "none". */
typedef json_object *Cell;

Cell cell_text(const char *text);
Cell cell_printf(const char *format, ...) G_GNUC_PRINTF(1, 2);
Cell cell_count(int64_t count);
Cell cell_number(double number);
Cell cell_interval(Range range); /* [low, high] */
Cell cell_flag(bool flag);
Cell cell_map(void);
void cell_map_put(Cell map, const char *key, Cell value);

typedef struct {
    const char *key;
    Cell value;
} Member;

#define CELL_MAP(...) cell_map_of((Member[]){__VA_ARGS__, {0}})
Cell cell_map_of(const Member *members);

Cell cell_list(void);
void cell_list_add(Cell list, Cell value);

typedef enum {
    COLUMN_TEXT,
    COLUMN_NAME,     /* text that is cut last when a table is too wide */
    COLUMN_PROSE,    /* text that is wrapped and not cut; only as the last column shown */
    COLUMN_FIGURE,   /* a number, or text such as a range */
    COLUMN_SHARE,    /* a fraction, shown as a percentage */
    COLUMN_PERCENT,  /* the same, with decimals */
    COLUMN_ROUGH,    /* an estimate, shown to three digits */
    COLUMN_DURATION, /* seconds */
    COLUMN_BYTES,
    COLUMN_LENGTH, /* metres */
    COLUMN_ALARM,  /* text that marks its row, where there is any */
} ColumnType;

/* Whatever has a key is for programs (JSON, CSV); whatever has a title is for people. */
typedef struct {
    const char *key;
    const char *title;
    ColumnType type;
    const char *help; /* static; makes it a metric, in a table that names its rows */
} Column;

typedef LIST_OF(Column) Columns;
#define COLUMNS(array) ((Columns){array, G_N_ELEMENTS(array)})

typedef enum {
    BLOCK_HEADLINE, /* the answer, in a sentence */
    BLOCK_NOTE,     /* how to read it; programs get these too */
    BLOCK_REMARK,   /* a note that only makes sense under a printed table */
    BLOCK_NEXT,     /* what to do next; never wrapped, so that a command can be copied */
    BLOCK_FIELD,
    BLOCK_TABLE,
    BLOCK_CHART, /* lines through the rows of a table, for people only */
} BlockType;

typedef struct {
    BlockType type;
    const char *key; /* static */
    char *text;      /* a sentence, or a table's title */
    Columns columns;
    GPtrArray *cells;  /* a field's one, or a table's row by row */
    size_t most_shown; /* rows that people see, or 0 for all */
    /* For metrics, both static: what a row is, and the keys that tell the rows apart, or NULL
     * to number them. */
    const char *subject, *row_keys;
} Block;

struct fp_report {
    const char *topic; /* static; the command */
    GPtrArray *blocks;
    Pool *pool;              /* of columns, with their keys and titles */
    const Block *main_table; /* the one that CSV prints */
};

Report *report_new(const char *topic);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Report, fp_report_free)

/* Another owner of a finished report, who frees it too. */
Report *report_share(Report *report);

void report_say(Report *report, BlockType type, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* In place of any earlier one with that key. */
void report_field(Report *report, const char *key, Cell value);

/* For programs. People get warnings on standard error, from the command. */
void report_warnings(Report *report, const GPtrArray *lines);

/* A title of "" shows the table with no heading. The first with a key is the main table. */
Block *report_table(Report *report, const char *key, const char *title, Columns columns);

static inline Block *table_as_metrics(Block *table, const char *subject, const char *row_keys)
{
    table->subject = subject;
    table->row_keys = row_keys;
    return table;
}

/* Makes the table with this key the main one. */
void report_print_as_csv(Report *report, const char *key);

enum {
    MOST_SERIES = 6
};

/* The first column is x, in rising order, and each of the others a series of 0 or more. */
Block *report_chart(Report *report, const char *title, Columns columns);

#define TABLE_ROW(table, ...)                                                                      \
    table_add_row(table, (Cell[]){__VA_ARGS__}, sizeof((Cell[]){__VA_ARGS__}) / sizeof(Cell))
void table_add_row(Block *table, const Cell *cells, size_t count);

static inline size_t table_rows(const Block *table)
{
    return table->cells->len / table->columns.count;
}

static inline Cell table_cell(const Block *table, size_t row, size_t column)
{
    return table->cells->pdata[row * table->columns.count + column];
}

/* As people read it. The result is the caller's. */
char *cell_as_text(Cell cell, ColumnType type);

void render_chart(const Block *chart, GString *out);
void render_text(const Report *report, bool color, GString *out);
void render_json(const Report *report, GString *out);
void render_prom(const Report *report, GString *out);
void render_csv(const Report *report, GString *out);
