#include "unit.h"

#include "input/document.h"

static bool note(GString *log, const char *what, const Piece *piece)
{
    g_string_append_printf(log, "%s@%zu %s\n", what, piece->line,
                           json_object_to_json_string_ext(piece->json, JSON_C_TO_STRING_PLAIN));
    return true;
}

static bool on_item(void *log, const Piece *item, G_GNUC_UNUSED json_object *document,
                    G_GNUC_UNUSED fp_error *error)
{
    return note(log, "item", item);
}

static bool on_document(void *log, const Piece *document, G_GNUC_UNUSED fp_error *error)
{
    return note(log, "document", document);
}

/* What the visitor saw, and then any error. */
static char *visit(const char *content)
{
    g_autoptr(ScratchFile) path = scratch_file(content);
    GString *log = g_string_new(NULL);
    fp_error error;
    g_autoptr(Source) source = source_open(path, NULL, &error);
    assert_non_null(source);
    if (!document_read_from(source, &(DocumentVisitor){"items", on_item, on_document, log}, &error))
        g_string_append(log, error.message + strlen(path));
    return g_string_free(log, FALSE);
}

TEST(json_items_arrive_one_by_one_with_their_lines)
{
    g_autofree char *log =
        visit("\ufeff{\"a\": 1,\n        \"items\": [\n{\"x\": \"  y\"},\n 2],\n\"b\": null}\n[3]");
    assert_string_equal(
        log, "item@3 {\"x\":\"  y\"}\nitem@4 2\ndocument@1 {\"a\":1,\"items\":[],\"b\":null}\n"
             "item@6 3\ndocument@6 {\"items\":[]}\n");
}

TEST(yaml_gives_the_same_trees_with_anchors_and_merges)
{
    g_autofree char *log =
        visit("---\n---\nitems:\n- &a {x: 1, y: ~}\n- {x: 'null', <<: *a}\nkind: L\n");
    assert_string_equal(log, "item@4 {\"x\":\"1\",\"y\":null}\nitem@5 {\"x\":\"null\",\"y\":null}\n"
                             "document@3 {\"items\":[],\"kind\":\"L\"}\n");
}

TEST(no_prefix_of_a_json_file_passes_for_the_whole)
{
    const char *whole = "{\"items\": [{\"a\": [1, \"\\u00e9\"]}, {}], \"kind\": \"List\"}";
    for (size_t length = 1; length < strlen(whole); length++) {
        g_autofree char *prefix = g_strndup(whole, length), *log = visit(prefix);
        assert_contains(log, ":1: the JSON ends too early");
    }
}

TEST(text_survives_the_edges_of_chunks)
{
    for (int shift = 0; shift < 3; shift++) {
        g_autoptr(GString) text = g_string_new(NULL);
        g_string_append_printf(text, "%*s", shift, "");
        for (int i = 0; i < 60000; i++)
            g_string_append(text, "\u20ac     ");
        g_autofree char *json = g_strdup_printf("[\"%s\"]", text->str), *log = visit(json);
        assert_non_null(strstr(log, text->str));
    }
}

TEST(aliases_cannot_multiply_past_the_limits)
{
    g_autoptr(GString) wide = g_string_new("a0: &a0 [x, x]\n");
    g_autoptr(GString) deep = g_string_new("a0: &a0 [x]\n");
    for (int i = 1; i < 200; i++) {
        g_string_append_printf(wide, "a%d: &a%d [*a%d, *a%d]\n", i, i, i - 1, i - 1);
        g_string_append_printf(deep, "a%d: &a%d [*a%d]\n", i, i, i - 1);
    }
    g_autofree char *too_wide = visit(wide->str), *too_deep = visit(deep->str),
                    *loop = visit("&a [[*a]]");
    assert_contains(too_wide, "limit of 16 MiB");
    assert_contains(too_deep, "limit of 100");
    assert_contains(loop, "no anchor");
}

TEST(documents_run_together_are_not_merged)
{
    g_autofree char *log = visit("kind: A\nitems: []\nkind: B\n");
    assert_contains(log, ":3: the key \"kind\" is there twice; put a line of ---");
}

TEST(lists_can_go_unread_in_some_items_alone)
{
    g_autoptr(ScratchFile) path =
        scratch_file("[{\n    \"k\": 1,\n    \"env\": [\n7\n]},\n"
                     "{\"k\": 2,\n\"env\": [\n{\"k\": 1,\n\"env\": [\n8]}]},\n3]");
    g_autoptr(GString) log = g_string_new(NULL);
    fp_error error;
    g_autoptr(Source) source = source_open(path, NULL, &error);
    DocumentVisitor visitor = {"items",
                               on_item,
                               on_document,
                               log,
                               .unread_lists = (const char *[]){"env", NULL},
                               .unread_only_in = "{\"k\":1,"};
    assert_true(document_read_from(source, &visitor, &error));
    assert_contains(log->str, "item@1 {\"k\":1,\"env\":[]}\n"
                              "item@6 {\"k\":2,\"env\":[{\"k\":1,\"env\":[8]}]}\nitem@11 3\n");
}

TEST(a_bad_byte_is_found_at_any_place)
{
    for (int place = 1; place < 300; place++) {
        g_autofree char *json = g_strdup_printf("[%*s\x80%300s]", place, "", ""),
                        *log = visit(json);
        assert_contains(log, ":1: this is not UTF-8 text");
    }
}

RUN_TESTS(cmocka_unit_test(lists_can_go_unread_in_some_items_alone),
          cmocka_unit_test(a_bad_byte_is_found_at_any_place),
          cmocka_unit_test(json_items_arrive_one_by_one_with_their_lines),
          cmocka_unit_test(yaml_gives_the_same_trees_with_anchors_and_merges),
          cmocka_unit_test(no_prefix_of_a_json_file_passes_for_the_whole),
          cmocka_unit_test(text_survives_the_edges_of_chunks),
          cmocka_unit_test(aliases_cannot_multiply_past_the_limits),
          cmocka_unit_test(documents_run_together_are_not_merged))
