/* Walks the outer object and its list by hand, and hands every value inside to json-c. */
#include "input/document.h"

#include "base/relay.h"
#include "input/json_thin.h"
#include "text/text.h"

enum {
    END_OF_INPUT = -1,
    READ_FAILED = -2,
    BYTES_BEFORE_THREADS = 1 << 20, /* of a list's items, once they are thinned */
    BATCH_BYTES = 32 << 10,         /* so few that their trees stay in a core's cache */
    MOST_READERS = 2,
};

typedef struct {
    Source *source; /* or NULL, if the text is one item and all at hand */
    const char *name;
    const DocumentVisitor *visitor;
    json_tokener *tokener;
    char *at, *end;
    size_t line;
    size_t bytes; /* parsed for the tree that is being built */
    fp_error *error;
} JsonStream;

/* The next byte, which stays unread. */
static int peek(JsonStream *stream)
{
    if (stream->at == stream->end && stream->source) {
        Chunk chunk;
        if (!source_read(stream->source, &chunk, stream->error))
            return READ_FAILED;
        stream->at = chunk.bytes;
        const DocumentVisitor *visitor = stream->visitor;
        stream->end = json_thin(chunk, visitor->unread_only_in ? NULL : visitor->unread_lists);
    }
    return stream->at == stream->end ? END_OF_INPUT : (unsigned char)*stream->at;
}

static int peek_token(JsonStream *stream)
{
    int c = peek(stream);
    for (; c >= 0 && g_ascii_isspace(c); c = peek(stream))
        stream->line += *stream->at++ == '\n';
    return c;
}

static bool fail_here(JsonStream *stream)
{
    return fail_in_file(stream->error, stream->name, stream->line);
}

static bool fail_syntax(JsonStream *stream, int found, const char *problem)
{
    if (found == READ_FAILED)
        return false;
    if (found == END_OF_INPUT)
        fail(stream->error, "the JSON ends too early; the file was cut short, so get it again");
    else
        fail(stream->error, "this is not valid JSON: %s", problem);
    return fail_here(stream);
}

static bool read_value(JsonStream *stream, json_object **value)
{
    enum json_tokener_error status = json_tokener_continue;
    json_tokener_reset(stream->tokener);
    while (status == json_tokener_continue && stream->bytes <= MOST_ITEM_BYTES) {
        int next = peek(stream);
        if (next < 0)
            return fail_syntax(stream, next, NULL);
        *value =
            json_tokener_parse_ex(stream->tokener, stream->at, (int)(stream->end - stream->at));
        status = json_tokener_get_error(stream->tokener);
        size_t used = json_tokener_get_parse_end(stream->tokener);
        stream->line += count_newlines(stream->at, used);
        stream->at += used;
        stream->bytes += used;
    }
    if (stream->bytes > MOST_ITEM_BYTES)
        return fail_too_large(stream->error) || fail_here(stream);
    if (status == json_tokener_error_depth)
        return fail_too_deep(stream->error) || fail_here(stream);
    return status == json_tokener_success ||
           fail_syntax(stream, 0, json_tokener_error_desc(status));
}

/* A place in an object or a list. */
typedef struct {
    char close;
    bool has_begun, has_ended;
} Brackets;

/* From the opening bracket or the end of an entry, to the next entry or past the closing bracket.
 */
static bool step_to_entry(JsonStream *stream, Brackets *brackets)
{
    int next = peek_token(stream);
    if (brackets->has_begun && next != ',' && next != brackets->close)
        return fail_syntax(stream, next, "a comma or a closing bracket is missing");
    brackets->has_begun = true;
    if (next != brackets->close) {
        stream->at++;
        next = peek_token(stream);
    }
    brackets->has_ended = next == brackets->close;
    stream->at += brackets->has_ended;
    return next >= 0 || fail_syntax(stream, next, NULL);
}

static bool is_ahead(const JsonStream *stream, const char *text)
{
    for (const char *at = stream->at; *text; at++)
        if (at == stream->end || (!g_ascii_isspace(*at) && *at != *text++))
            return false;
    return true;
}

/* What is left of it moves to the end of its place, so that the text behind it still follows. */
static void thin_item(JsonStream *stream)
{
    char *start = stream->at;
    size_t length = stream->source ? json_plain_item(start, stream->end, &(size_t){0})
                                   : (size_t)(stream->end - start);
    size_t kept =
        (size_t)(json_thin((Chunk){start, length}, stream->visitor->unread_lists) - start);
    stream->at = memmove(start + length - kept, start, kept);
}

/* Each item has the limit on size to itself. Its size is added to `total`. */
static bool parse_item(JsonStream *stream, json_object **json, size_t *total)
{
    if (stream->visitor->unread_only_in && is_ahead(stream, stream->visitor->unread_only_in))
        thin_item(stream);
    size_t document_bytes = stream->bytes;
    stream->bytes = 0;
    bool ok = read_value(stream, json);
    *total += stream->bytes;
    stream->bytes = document_bytes;
    return ok;
}

typedef struct {
    json_object *json;
    size_t line;
    size_t length; /* of its part of the batch's text; 0 if it was parsed when it was taken */
} BatchItem;

typedef struct {
    GArray *items;
    GString *text;
    json_tokener *tokener;
    size_t whole_items; /* those before any fault */
    bool has_fault;
    fp_error fault;
} ItemBatch;

/* The rest of a long list, which threads read in batches. */
typedef struct {
    JsonStream stream; /* only for the thread that takes a batch */
    Brackets brackets;
    json_object *document;
    ItemBatch batches[MOST_READERS];
} SharedList;

/* Only json-c can find the end of an unusual item, or of one that goes on in the next chunk. */
static bool take_item(JsonStream *stream, ItemBatch *batch, size_t *bytes)
{
    BatchItem item = {.line = stream->line};
    item.length = json_plain_item(stream->at, stream->end, &stream->line);
    g_string_append_len(batch->text, stream->at, (gssize)item.length);
    stream->at += item.length;
    *bytes += item.length;
    bool ok = item.length || parse_item(stream, &item.json, bytes);
    APPEND(batch->items, item);
    batch->whole_items += ok;
    return ok;
}

static bool take_batch(void *context, int worker)
{
    SharedList *list = context;
    ItemBatch *batch = &list->batches[worker];
    list->stream.error = &batch->fault;
    for (size_t bytes = 0; bytes < BATCH_BYTES && !batch->has_fault && !list->brackets.has_ended;)
        batch->has_fault = !take_item(&list->stream, batch, &bytes) ||
                           !step_to_entry(&list->stream, &list->brackets);
    return !batch->has_fault && !list->brackets.has_ended;
}

static void parse_batch(void *context, int worker)
{
    SharedList *list = context;
    ItemBatch *batch = &list->batches[worker];
    JsonStream part = {.name = list->stream.name,
                       .visitor = list->stream.visitor,
                       .tokener = batch->tokener,
                       .end = batch->text->str,
                       .error = &batch->fault};
    for (size_t i = 0; i < batch->whole_items; i++) {
        BatchItem *item = &g_array_index(batch->items, BatchItem, i);
        part.at = part.end;
        part.end += item->length;
        part.line = item->line;
        if (item->length && !parse_item(&part, &item->json, &(size_t){0})) {
            batch->has_fault = true;
            batch->whole_items = i;
        }
    }
}

static bool visit_batch(void *context, int worker, fp_error *error)
{
    const SharedList *list = context;
    const ItemBatch *batch = &list->batches[worker];
    const DocumentVisitor *visitor = list->stream.visitor;
    for (size_t i = 0; i < batch->whole_items; i++) {
        const BatchItem *item = &g_array_index(batch->items, BatchItem, i);
        Piece piece = {item->json, list->stream.name, item->line};
        if (!visitor->item(visitor->context, &piece, list->document, error))
            return false;
    }
    if (batch->has_fault)
        *error = batch->fault;
    return !batch->has_fault;
}

static void clear_batch(void *context, int worker)
{
    ItemBatch *batch = &((SharedList *)context)->batches[worker];
    for (guint i = 0; i < batch->items->len; i++)
        json_object_put(g_array_index(batch->items, BatchItem, i).json);
    g_array_set_size(batch->items, 0);
    g_string_truncate(batch->text, 0);
    batch->whole_items = 0;
}

static bool share_items(JsonStream *stream, Brackets brackets, json_object *document, int threads)
{
    SharedList list = {*stream, brackets, document};
    for (int w = 0; w < threads; w++)
        list.batches[w] =
            (ItemBatch){ARRAY_OF(BatchItem), g_string_new(NULL), json_tokener_new_ex(MOST_NESTING)};
    bool ok = relay_run((Relay){threads, take_batch, parse_batch, visit_batch, clear_batch, &list},
                        stream->error);
    for (int w = 0; w < threads; w++) {
        g_array_unref(list.batches[w].items);
        g_string_free(list.batches[w].text, TRUE);
        json_tokener_free(list.batches[w].tokener);
    }
    list.stream.error = stream->error;
    *stream = list.stream;
    return ok;
}

static bool read_items(JsonStream *stream, json_object *document)
{
    const DocumentVisitor *visitor = stream->visitor;
    /* A thread that reads ahead in a pipe could wait for ever, after the other has found a fault.
     */
    bool may_share = visitor->threads > 1 && source_is_file(stream->source);
    Brackets brackets = {']'};
    for (size_t bytes = 0; step_to_entry(stream, &brackets);) {
        if (brackets.has_ended)
            return true;
        if (may_share && bytes > BYTES_BEFORE_THREADS)
            return share_items(stream, brackets, document, MIN(visitor->threads, MOST_READERS));
        size_t line = stream->line;
        g_autoptr(json_object) json = NULL;
        if (!parse_item(stream, &json, &bytes) ||
            !visitor->item(visitor->context, &(Piece){json, stream->name, line}, document,
                           stream->error))
            break;
    }
    return false;
}

static bool read_member(JsonStream *stream, json_object *document)
{
    g_autoptr(json_object) key = NULL;
    g_autoptr(json_object) value = NULL;
    if (*stream->at != '"')
        return fail_syntax(stream, 0, "a quoted name is missing");
    if (!read_value(stream, &key))
        return false;
    int next = peek_token(stream);
    if (next != ':')
        return fail_syntax(stream, next, "a colon is missing");
    stream->at++;
    if ((next = peek_token(stream)) < 0)
        return fail_syntax(stream, next, NULL);

    const char *name = json_object_get_string(key);
    bool streamed = next == '[' && text_in(name, stream->visitor->list_key);
    if (!(streamed ? read_items(stream, document) : read_value(stream, &value)))
        return false;
    json_object_object_add(document, name,
                           streamed ? json_object_new_array() : g_steal_pointer(&value));
    return true;
}

static bool read_members(JsonStream *stream, json_object *document)
{
    for (Brackets brackets = {'}'}; step_to_entry(stream, &brackets);)
        if (brackets.has_ended || !read_member(stream, document))
            return brackets.has_ended;
    return false;
}

static bool read_document(JsonStream *stream, int first)
{
    g_autoptr(json_object) json = json_object_new_object();
    Piece document = {json, stream->name, stream->line};
    stream->bytes = 0;
    if (first == '[') {
        json_object_object_add(json, stream->visitor->list_key, json_object_new_array());
        if (!read_items(stream, json))
            return false;
    } else if (first != '{') {
        return fail_syntax(stream, first, "there is text after the end of the document");
    } else if (!read_members(stream, json)) {
        return false;
    }
    return stream->visitor->document(stream->visitor->context, &document, stream->error);
}

bool json_stream(Source *source, const DocumentVisitor *visitor, size_t *documents, fp_error *error)
{
    JsonStream stream = {source,    source_name(source), visitor, json_tokener_new_ex(MOST_NESTING),
                         .line = 1, .error = error};
    bool ok = true;
    for (int next = 0; ok && (next = peek_token(&stream)) != END_OF_INPUT; ++*documents)
        ok = read_document(&stream, next);
    json_tokener_free(stream.tokener);
    return ok;
}
