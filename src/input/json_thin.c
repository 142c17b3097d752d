/* No JSON string holds a raw newline, so whatever follows one is known to be outside strings. */
#include "input/json_thin.h"

#include "base/list.h"
#include "text/text.h"

#include <string.h>

static char *after_indentation(char *at, const char *end)
{
    while (end - at >= 4 && memcmp(at, "    ", 4) == 0)
        at += 4;
    return at;
}

/* Whether the line is `"KEY": [` for one of the keys. */
static bool opens_list(const char *line, size_t length, const char *const *keys)
{
    static const char TAIL[] = "\": [\n";
    size_t tail = strlen(TAIL);
    if (length <= tail || memcmp(line + length - tail, TAIL, tail) != 0 || *line != '"')
        return false;
    size_t key_length = length - tail - 1;
    FOR_EACH_TEXT (key, keys)
        if (strlen(*key) == key_length && memcmp(*key, line + 1, key_length) == 0)
            return true;
    return false;
}

/* The closing quote, or NULL if the line has none. */
static char *end_of_string(char *at, const char *end)
{
    for (; at < end && *at != '\n'; at++) {
        if (*at == '"')
            return at;
        at += *at == '\\' && at + 1 < end && at[1] != '\n';
    }
    return NULL;
}

/* The bracket that closes the list which `at` is in, or NULL if that is not in sight. */
static char *end_of_list(char *at, const char *end, size_t *newlines)
{
    for (size_t depth = 0; at < end; at++) {
        if (*at == '\n') {
            ++*newlines;
            at = after_indentation(at + 1, end) - 1;
        } else if (*at == '"' && !(at = end_of_string(at + 1, end))) {
            return NULL;
        } else if (*at == '[' || *at == '{') {
            depth++;
        } else if ((*at == ']' || *at == '}') && !depth--) {
            return at;
        }
    }
    return NULL;
}

char *json_thin(Chunk chunk, const char *const *unread_keys)
{
    char *kept = chunk.bytes, *end = chunk.bytes + chunk.length;
    for (char *at = chunk.bytes; at < end;) {
        char *newline = memchr(at, '\n', (size_t)(end - at));
        size_t length = (size_t)((newline ? newline + 1 : end) - at), newlines = 0;
        bool is_unread = at > chunk.bytes && opens_list(at, length, unread_keys);
        memmove(kept, at, length);
        kept += length;
        at = after_indentation(at + length, end);
        char *bracket = is_unread ? end_of_list(at, end, &newlines) : NULL;
        if (bracket) {
            memset(kept, '\n', newlines);
            kept += newlines;
            at = bracket;
        }
    }
    return kept;
}

static bool is_before_comma(const char *at, const char *end)
{
    while (at < end && (*at == ' ' || *at == '\n' || *at == '\r'))
        at++;
    return at < end && *at == ',';
}

size_t json_plain_item(const char *at, const char *end, size_t *line)
{
    if (*at != '{')
        return 0;
    size_t depth = 0, newlines = 0;
    for (const char *c = at; c < end && *c != '/' && *c != '\''; c++) {
        if (*c == '"') {
            if (!(c = end_of_string((char *)c + 1, end)))
                break;
        } else if (*c == '\n') {
            newlines++;
        } else if (*c == '[' || *c == '{') {
            depth++;
        } else if ((*c == ']' || *c == '}') && !--depth) {
            if (!is_before_comma(c + 1, end))
                break;
            *line += newlines;
            return (size_t)(c + 1 - at);
        }
    }
    return 0;
}
