/* JSON and YAML files of any size, read into json-c trees one list item at a time. */
#pragma once

#include "input/source.h"

#include <json-c/json.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_object, json_object_put)

/* One tree and where it began. It is borrowed for the length of a call. */
typedef struct {
    json_object *json;
    const char *file;
    size_t line;
    bool is_yaml; /* which, unlike JSON, is still valid when it is cut short */
} Piece;

typedef struct {
    /* The key of a top-level object whose array is streamed; in JSON, it may be several, with
     * spaces between. A top-level array always is. */
    const char *list_key;
    /* Gets each element, with the members of its document that came before the list. */
    bool (*item)(void *context, const Piece *item, json_object *document, fp_error *error);
    /* Gets each document at its end, with an empty array in place of a streamed one. */
    bool (*document)(void *context, const Piece *document, fp_error *error);
    void *context;
    /* For YAML: null arrives as "", so that every value can tell its line. */
    bool keeps_lines;
    /* For YAML: the last of two equal keys wins, and plain numbers arrive in decimal. */
    bool is_like_kubectl;
    /* For JSON: keys whose lists, at any depth, may arrive empty and unchecked; or NULL. */
    const char *const *unread_lists;
    /* If not NULL, that holds only within items that begin with this text, white space aside. */
    const char *unread_only_in;
    /* For JSON: above 1, the items of a long list may arrive on other threads, though in order and
     * one at a time. Whatever `item` keeps of a tree, it must then leave alone until the list ends.
     */
    int threads;
} DocumentVisitor;

/* Reads every document of a file. A file with none is an error. */
bool document_read_from(Source *source, const DocumentVisitor *visitor, fp_error *error);

bool looks_like_json(Chunk start);

/* The two syntaxes. YAML's scalars arrive as strings, but for null. */
bool json_stream(Source *source, const DocumentVisitor *visitor, size_t *documents,
                 fp_error *error);
bool yaml_stream(Source *source, const DocumentVisitor *visitor, size_t *documents,
                 fp_error *error);

/* The number that kubectl takes a plain scalar for, in decimal: "8" for 010. NULL if it is no
 * number, or is spelt so already. The result is the caller's. */
char *yaml_number(const char *plain);

/* Whether kubectl takes a scalar for a number or a boolean. YAML's are all kept as text, so this
 * holds only for a document that was read like kubectl. */
bool scalar_is_not_text(json_object *scalar);

/* Where a value begins, or for a member its key; 0 unless the visitor keeps lines. */
static inline size_t yaml_line_of(json_object *value)
{
    return GPOINTER_TO_SIZE(json_object_get_userdata(value));
}

static inline bool fail_too_deep(fp_error *error)
{
    return fail(error, "nested deeper than the limit of %d", MOST_NESTING);
}

static inline bool fail_too_large(fp_error *error)
{
    return fail(error, "this item is larger than the limit of %d MiB", MOST_ITEM_BYTES >> 20);
}
