/* A long list in JSON gives the same items, lines and errors on one thread and on two. */
#include "unit.h"

#include "input/document.h"

#include <fleetplan/capacity.h>

#include <pthread.h>
#include <unistd.h>

enum {
    ITEMS = 3000,
    PADDING = 600, /* so that threads start near item 1,600 */
    LINES_PER_ITEM = 4,
    PIPED_BYTES = 14 << 17, /* whole chunks of a source, and less than the whole list */
    NO_ITEM = -1,
};

typedef struct {
    GString *log;
    int items, refused;
    pthread_t caller;
    int on_other_threads;
} Seen;

static bool on_item(void *context, const Piece *item, G_GNUC_UNUSED json_object *document,
                    fp_error *error)
{
    Seen *seen = context;
    if (seen->items++ == seen->refused)
        return fail_file(error, item->file, item->line, "refused");
    seen->on_other_threads += !pthread_equal(seen->caller, pthread_self());
    g_string_append_printf(seen->log, "@%zu %s\n", item->line,
                           json_object_to_json_string_ext(item->json, JSON_C_TO_STRING_PLAIN));
    /* However busy the machine is, the other thread then gets a batch. */
    if (seen->items > ITEMS * 2 / 3 && !seen->on_other_threads)
        g_usleep(200);
    return true;
}

static bool on_document(void *context, const Piece *document, G_GNUC_UNUSED fp_error *error)
{
    g_string_append(((Seen *)context)->log, json_object_to_json_string(document->json));
    return true;
}

/* Item i begins on line 2 + 4i. The one at `odd` has `member` on its second line. */
static GString *list_with(int odd, const char *member, int count)
{
    GString *text = g_string_new("{\"items\": [\n");
    for (int i = 0; i < count; i++)
        g_string_append_printf(text, "    {\n    %s,\n    \"a\": [%d, \"]}\\\"%*s\"]\n    }%s\n",
                               i == odd ? member : "\"b\": {}", i, PADDING, "",
                               i + 1 < count ? "," : "");
    return g_string_append(text, "], \"kind\": \"List\"}");
}

/* The log ends with any error. It is the caller's. */
static Seen visit(const char *path, int threads, int refused)
{
    Seen seen = {g_string_new(NULL), .refused = refused, .caller = pthread_self()};
    fp_error error;
    g_autoptr(Source) source = source_open(path, NULL, &error);
    DocumentVisitor visitor = {"items", on_item, on_document, &seen, .threads = threads};
    if (!document_read_from(source, &visitor, &error))
        g_string_append(seen.log, error.message + strlen(path));
    return seen;
}

/* Returns how many items came on another thread. */
static int expect_on_both(const char *text, int refused, int items, const char *ending)
{
    g_autoptr(ScratchFile) path = scratch_file(text);
    Seen one = visit(path, 1, refused), two = visit(path, 2, refused);
    assert_int_equal(one.on_other_threads, 0);
    assert_int_equal(two.items, items);
    assert_contains(two.log->str + two.log->len - MIN(two.log->len, 200), ending);
    assert_true(g_string_equal(one.log, two.log));
    g_string_free(one.log, TRUE);
    g_string_free(two.log, TRUE);
    return two.on_other_threads;
}

TEST(only_a_long_list_is_shared)
{
    g_autoptr(GString) few = list_with(NO_ITEM, NULL, 1000), many = list_with(NO_ITEM, NULL, ITEMS);
    assert_int_equal(expect_on_both(few->str, NO_ITEM, 1000, "List"), 0);
    assert_true(expect_on_both(many->str, NO_ITEM, ITEMS, "List") > 0);
}

TEST(what_else_json_c_takes_does_not_end_an_item)
{
    const char *const members[] = {"/* }, */ \"b\": 1", "'},': 1", "\"b\": \"\\\\\"", NULL};
    FOR_EACH_TEXT (member, members) {
        g_autoptr(GString) text = list_with(2500, *member, ITEMS);
        expect_on_both(text->str, NO_ITEM, ITEMS, "List");
    }
}

TEST(the_first_fault_is_told_with_its_line)
{
    static const int PLACES[] = {3, 1700, 2345, ITEMS - 1};
    for (size_t p = 0; p < G_N_ELEMENTS(PLACES); p++) {
        int at = PLACES[p], line = 2 + LINES_PER_ITEM * at;
        g_autofree char *invalid = g_strdup_printf(":%d: this is not valid JSON", line + 1),
                        *refused = g_strdup_printf(":%d: refused", line),
                        *cut = g_strdup_printf(":%d: the JSON ends too early", line + 1);
        g_autoptr(GString) colon = list_with(at, "\"b\" 1", ITEMS),
                           bracket = list_with(at, "\"b\": [}", ITEMS),
                           later = list_with(at + 1, "\"b\" 1", ITEMS),
                           whole = list_with(at, "\"b\": \"CUT\"", ITEMS);
        expect_on_both(colon->str, NO_ITEM, at, invalid);
        expect_on_both(bracket->str, NO_ITEM, at, invalid);
        expect_on_both(later->str, at, at + 1, refused);
        *strstr(whole->str, "CUT") = '\0';
        expect_on_both(whole->str, NO_ITEM, at, cut);
    }
}

TEST(text_that_is_not_utf8_is_told_with_its_line)
{
    g_autoptr(GString) text = list_with(2500, "\"b\": \"\xff\"", ITEMS);
    g_autoptr(ScratchFile) path = scratch_file(text->str);
    Seen one = visit(path, 1, NO_ITEM), two = visit(path, 2, NO_ITEM);
    assert_true(
        g_str_has_suffix(two.log->str, ":10003: this is not UTF-8 text; save the file as UTF-8"));
    assert_true(g_string_equal(one.log, two.log));
    g_string_free(one.log, TRUE);
    g_string_free(two.log, TRUE);
}

static void *write_all(void *argument)
{
    int descriptor = *(const int *)argument;
    g_autoptr(GString) text = list_with(NO_ITEM, NULL, ITEMS);
    g_assert_true(text->len > PIPED_BYTES);
    for (size_t done = 0; done < PIPED_BYTES;) {
        ssize_t count = write(descriptor, text->str + done, PIPED_BYTES - done);
        g_assert_true(count > 0);
        done += (size_t)count;
    }
    return NULL;
}

TEST(a_fault_ends_the_reading_of_a_pipe_that_stays_open)
{
    g_autoptr(GString) text = list_with(NO_ITEM, NULL, ITEMS);
    int last_whole = (int)(count_newlines(text->str, PIPED_BYTES) - 1) / LINES_PER_ITEM - 1,
        ends[2];
    assert_int_equal(pipe(ends), 0);
    pthread_t writer = {0};
    assert_int_equal(pthread_create(&writer, NULL, write_all, &ends[1]), 0);
    g_autofree char *path = g_strdup_printf("/dev/fd/%d", ends[0]);
    Seen seen = visit(path, 2, last_whole);
    assert_true(g_str_has_suffix(seen.log->str, "refused"));
    g_string_free(seen.log, TRUE);
    pthread_join(writer, NULL);
    close(ends[0]);
    close(ends[1]);
}

/* Each pod has its own size, and some are there twice. */
static ScratchFile *large_dump(void)
{
    g_autoptr(GString) text = g_string_new(
        "{\"items\": [{\"kind\": \"Node\", \"metadata\": {\"name\": \"n\"}, \"status\": "
        "{\"allocatable\": {\"cpu\": \"9000\", \"memory\": \"1Ti\", \"pods\": \"9000\"}}}");
    for (int i = 0; i < ITEMS; i++)
        g_string_append_printf(
            text,
            ",\n{\"kind\": \"Pod\", \"metadata\": {\"name\": \"p%d\", \"uid\": \"%*s\", "
            "\"ownerReferences\": [{\"kind\": \"ReplicaSet\", \"name\": \"r%d\"}]}, \"spec\": "
            "{\"nodeName\": \"n\", \"containers\": [{\"resources\": {\"requests\": {\"cpu\": "
            "\"%dm\"}}}]}}",
            i % (ITEMS - 2), PADDING, "", i % 7, 1 + i);
    return scratch_file(g_string_append(text, "]}")->str);
}

static char *fit_of(const char *path, int threads)
{
    fp_load_options load = FP_LOAD_OPTIONS_INIT;
    load.dumps = (const char *[]){path, NULL};
    load.threads = threads;
    fp_fit_options options = FP_FIT_OPTIONS_INIT;
    options.effort = 0;
    fp_fleet *fleet = NULL;
    fp_fit *fit = NULL;
    fp_report *report = NULL;
    fp_error error;
    assert_true(fp_fleet_load(&fleet, &load, &error));
    assert_contains(fp_fleet_warning(fleet, 0), "twice");
    assert_true(fp_fit_run(&fit, fleet, &options, &error));
    fp_fit_report(&report, fit);
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    assert_true(fp_report_write(report, FP_FORMAT_JSON, stream, &error));
    assert_int_equal(fclose(stream), 0);
    fp_report_free(report);
    fp_fit_free(fit);
    fp_fleet_free(fleet);
    return text;
}

TEST(a_fleet_is_the_same_on_any_number_of_threads)
{
    g_autoptr(ScratchFile) path = large_dump();
    g_autofree char *one = fit_of(path, 1), *many = fit_of(path, 8);
    assert_string_equal(one, many);
}

typedef struct {
    fp_cancel *cancel;
    int items;
} Canceller;

static bool cancel_late(void *context, G_GNUC_UNUSED const Piece *item,
                        G_GNUC_UNUSED json_object *document, G_GNUC_UNUSED fp_error *error)
{
    Canceller *canceller = context;
    if (++canceller->items == ITEMS * 2 / 3)
        fp_cancel_request(canceller->cancel);
    return true;
}

static void expect_caller(void *caller, G_GNUC_UNUSED const char *stage, G_GNUC_UNUSED double share)
{
    g_assert_true(pthread_equal(*(pthread_t *)caller, pthread_self()));
}

TEST(cancelling_stops_both_threads)
{
    g_autoptr(GString) text = list_with(NO_ITEM, NULL, ITEMS);
    g_autoptr(ScratchFile) path = scratch_file(text->str);
    Canceller canceller = {0};
    fp_cancel_new(&canceller.cancel);
    pthread_t caller = pthread_self();
    Watch watch;
    watch_begin(&watch, (fp_progress){expect_caller, &caller}, canceller.cancel);
    fp_error error;
    g_autoptr(Source) source = source_open(path, &watch, &error);
    DocumentVisitor visitor = {"items", cancel_late, NULL, &canceller, .threads = 2};
    assert_false(document_read_from(source, &visitor, &error));
    assert_int_equal(error.status, FP_ERROR_CANCELLED);
    assert_true(canceller.items < ITEMS);
    fp_cancel_free(canceller.cancel);
}

RUN_TESTS(cmocka_unit_test(only_a_long_list_is_shared),
          cmocka_unit_test(what_else_json_c_takes_does_not_end_an_item),
          cmocka_unit_test(the_first_fault_is_told_with_its_line),
          cmocka_unit_test(text_that_is_not_utf8_is_told_with_its_line),
          cmocka_unit_test(a_fault_ends_the_reading_of_a_pipe_that_stays_open),
          cmocka_unit_test(a_fleet_is_the_same_on_any_number_of_threads),
          cmocka_unit_test(cancelling_stops_both_threads))
