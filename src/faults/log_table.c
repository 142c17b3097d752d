#include "faults/log_table.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

static const char *const FIELD_NAMES[FIELDS] = {
    [FIELD_NODE] = "node nodename nodeid host hostname hostid server machine",
    [FIELD_START] = "start starttime timestart startdate started startedat begin from since down "
                    "downat failed failedat faultstart failuretime opened openedat",
    [FIELD_DATE] = "date day",
    [FIELD_TIME] = "time timestamp datetime eventtime when",
    [FIELD_END] = "end endtime timeend enddate ended endedat until to up upat repaired repairedat "
                  "resolved resolvedat fixed fixedat faultend closed closedat",
    [FIELD_LENGTH] = "duration downtime repair repairtime",
    [FIELD_CAUSE] = "cause rootcause reason faulttype failuretype type category",
    [FIELD_DOMAIN] = "domain failuredomain rack",
    [FIELD_EVENT] = "eventtype",
    [FIELD_CLUSTER] = "cluster",
    [FIELD_STATE] = "state",
    [FIELD_JOB] = "jobid jobidraw",
    [FIELD_JOB_NAME] = "jobname",
    [FIELD_NODE_COUNT] = "nnodes allocnodes",
    [FIELD_NODE_LIST] = "nodelist",
    [FIELD_FAILED_NODE] = "failednode",
};

/* A time's name may end with its unit, or with UTC. FIELDS if it is unknown. */
static Field field_named(const char *title, double *unit)
{
    g_autofree char *name = text_squash(title);
    *unit = 0;
    for (Field field = 0; field < FIELDS; field++)
        if (text_in(name, FIELD_NAMES[field]))
            return field;
    for (size_t cut = 1; cut < MIN(strlen(name), 16); cut++) {
        g_autofree char *stem = g_strndup(name, cut);
        *unit = time_unit_named(name + cut);
        for (Field field = FIELD_START; field <= FIELD_LENGTH; field++)
            if ((*unit > 0 || text_equal(name + cut, "utc")) && text_in(stem, FIELD_NAMES[field]))
                return field;
    }
    return FIELDS;
}

static bool knows(const char *title)
{
    return field_named(title, &(double){0}) != FIELDS;
}

static bool has(const LogTable *table, Field field)
{
    return table->column[field] != NO_ID;
}

static LogFormat format_of(const LogTable *table, const Row *header)
{
    if (has(table, FIELD_STATE) && (has(table, FIELD_NODE_COUNT) || has(table, FIELD_JOB)))
        return LOG_SACCT;
    g_autofree char *start = text_squash(field_text(table, header, FIELD_START));
    g_autofree char *node = text_squash(field_text(table, header, FIELD_NODE));
    if (has(table, FIELD_NODE) && has(table, FIELD_END) &&
        (text_equal(start, "timestart") ||
         (has(table, FIELD_STATE) && has(table, FIELD_CAUSE) && text_equal(node, "nodename"))))
        return LOG_SACCTMGR;
    if (has(table, FIELD_EVENT) && has(table, FIELD_NODE) && !has(table, FIELD_END))
        return LOG_EVENTS;
    return has(table, FIELD_END) || has(table, FIELD_LENGTH) ? LOG_OUTAGES : LOG_INTERRUPTIONS;
}

/* The start is in a column of that name, or else in `date`, in `time`, or split over both. */
static bool find_start(LogTable *table, fp_error *error)
{
    Field from = has(table, FIELD_START)  ? FIELD_START
                 : has(table, FIELD_TIME) ? FIELD_TIME
                                          : FIELD_DATE;
    table->column[FIELD_START] = table->column[from];
    table->unit[FIELD_START] = table->unit[from];
    if (from == FIELD_DATE)
        table->column[FIELD_DATE] = NO_ID;
    return has(table, FIELD_START) ||
           fail(error, "no column says when a fault began; name it start");
}

static void warn_of_unused_columns(const LogTable *table, const Row *header)
{
    for (size_t c = 0; c < header->count; c++) {
        bool used = !*header->cells[c];
        for (Field field = 0; field <= FIELD_EVENT; field++)
            used |= table->column[field] == (Id)c;
        if (!used)
            warn(table->log->warnings, NULL, "the column \"%s\" is ignored", header->cells[c]);
    }
}

static bool on_header(void *context, const Row *header, fp_error *error)
{
    LogTable *table = context;
    for (Field field = 0; field < FIELDS; field++)
        table->column[field] = NO_ID;
    for (size_t c = 0; c < header->count; c++) {
        double unit = 0;
        Field field = field_named(header->cells[c], &unit);
        if (field == FIELDS || (has(table, field) && field >= FIELD_CAUSE))
            continue;
        if (has(table, field) && text_equal(field_text(table, header, field), header->cells[c]))
            return fail(error, "two columns are named \"%s\"; keep one", header->cells[c]);
        if (has(table, field))
            return fail(error, "the columns \"%s\" and \"%s\" mean the same; keep one",
                        field_text(table, header, field), header->cells[c]);
        table->column[field] = (Id)c;
        table->unit[field] = unit;
    }

    LogFormat format = format_of(table, header);
    if (format == LOG_SACCT &&
        !(has(table, FIELD_START) && has(table, FIELD_END) && has(table, FIELD_NODE_COUNT)))
        return fail(error, "sacct's output lacks a column; run sacct -a -X -D -P -S DATE "
                           "--format JobID,State,Start,End,NNodes,NodeList");
    if (!find_start(table, error))
        return false;
    if (format != LOG_SACCT && format != LOG_SACCTMGR)
        warn_of_unused_columns(table, header);
    return log_set_format(table->log, format, error);
}

static Id free_text_column(void *context)
{
    const LogTable *table = context;
    LogFormat format = table->log->format;
    return format == LOG_SACCTMGR ? table->column[FIELD_CAUSE]
           : format == LOG_SACCT  ? table->column[FIELD_JOB_NAME]
                                  : NO_ID;
}

bool says_nothing(const char *text)
{
    g_autofree char *word = text_squash(text);
    return !*word || text_in(word, "unknown none null nil na nan nat open ongoing noneassigned");
}

const char *field_name(const LogTable *table, const Row *row, Field field)
{
    const char *text = field_text(table, row, field);
    return says_nothing(text) ? NULL : pool_text(table->log->pool, text);
}

bool field_moment(const LogTable *table, const Row *row, Field field, Moment *moment,
                  fp_error *error)
{
    const char *text = field_text(table, row, field);
    g_autofree char *joined = NULL;
    if (has(table, FIELD_DATE) && strcspn(text, ":") <= 2 && strchr(text, ':') &&
        field == FIELD_START)
        text = joined = g_strconcat(field_text(table, row, FIELD_DATE), " ", text, NULL);
    if (!*text)
        return fail(error, "it has no time");
    return log_moment(table->log, text, table->unit[field], row->style, moment, error);
}

static bool read_length(const LogTable *table, const Row *row, double *length, fp_error *error)
{
    const char *text = field_text(table, row, FIELD_LENGTH);
    double unit = table->unit[FIELD_LENGTH];
    if (says_nothing(text))
        return true;
    if (unit <= 0 || text[strcspn(text, ":" G_CSET_a_2_z)])
        return parse_duration(text, length, error);
    bool ok = parse_number(text, row->style, length, error);
    *length *= unit;
    return ok;
}

bool read_outage(const LogTable *table, const Row *row, Entry *entry, fp_error *error)
{
    *entry = (Entry){.has_end = !says_nothing(field_text(table, row, FIELD_END)),
                     .length = NAN,
                     .fault.node = field_name(table, row, FIELD_NODE),
                     .fault.domain = field_name(table, row, FIELD_DOMAIN),
                     .file = row->file,
                     .line = row->line};
    return field_moment(table, row, FIELD_START, &entry->start, error) &&
           (entry->has_end ? field_moment(table, row, FIELD_END, &entry->end, error)
                           : read_length(table, row, &entry->length, error));
}

/* Counting repairs as faults would double the rate. */
static bool check_no_repair_event(const Row *row, fp_error *error)
{
    for (size_t c = 0; c < row->count; c++) {
        bool closes = false;
        if (g_ascii_isalpha(*row->cells[c]) &&
            parse_event_type(row->cells[c], &closes, &(fp_error){0}) && closes)
            return fail(error,
                        "\"%s\" looks like the end of a fault; name its column event_type and the "
                        "host's column node, or remove it",
                        row->cells[c]);
    }
    return true;
}

static bool on_row(void *context, const Row *row, fp_error *error)
{
    LogTable *table = context;
    Log *log = table->log;
    if (log->format == LOG_SACCT)
        return read_sacct_row(table, row, error);
    if (log->format == LOG_SACCTMGR)
        return read_sacctmgr_row(table, row, error);

    Entry entry;
    if (!read_outage(table, row, &entry, error) ||
        (log->format == LOG_INTERRUPTIONS && !check_no_repair_event(row, error)))
        return false;
    entry.fault.cause = pool_text(log->pool, field_text(table, row, FIELD_CAUSE));
    return (log->format != LOG_EVENTS ||
            parse_event_type(field_text(table, row, FIELD_EVENT), &entry.closes, error)) &&
           log_add(log, entry, error);
}

bool log_read_table(Log *log, Source *source, fp_error *error)
{
    TableVisitor visitor = {knows,
                            "node,start,end (from sacct or sacctmgr, use -P)",
                            on_header,
                            on_row,
                            &(LogTable){log},
                            free_text_column};
    return table_read_from(source, &visitor, error);
}
