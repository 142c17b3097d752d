#include "input/value.h"

#include "base/list.h"
#include "text/text.h"
#include "text/units.h"

/* Paths are needed only for errors, so one is found by search and not carried along. */
static bool find_path(json_object *at, json_object *wanted, GString *path)
{
    if (at == wanted)
        return true;
    size_t length = path->len;
    if (json_object_is_type(at, json_type_object)) {
        json_object_object_foreach (at, key, member) {
            text_join(g_string_truncate(path, length), ".", "%s", key);
            if (member && find_path(member, wanted, path))
                return true;
        }
    } else if (json_object_is_type(at, json_type_array)) {
        for (size_t i = 0; i < json_object_array_length(at); i++) {
            g_string_append_printf(g_string_truncate(path, length), "[%zu]", i);
            json_object *element = json_object_array_get_idx(at, i);
            if (element && find_path(element, wanted, path))
                return true;
        }
    }
    return false;
}

void value_reject(Value value, const char *format, ...)
{
    Reading *reading = value.reading;
    if (reading->failed)
        return;
    reading->failed = true;
    g_autofree char *problem = FORMAT_ARGUMENTS(format);
    fail(reading->error, "%s", problem);
    g_autoptr(GString) path = g_string_new(NULL);
    if (find_path(reading->root, value.json, path) && path->len)
        fail_at(reading->error, "%s", path->str);
}

static bool has_type(Value value, json_type type)
{
    bool has = json_object_is_type(value.json, type);
    if (value.json && !has)
        value_reject(value, "the value should be %s",
                     type == json_type_array ? "a list" : "a mapping");
    return has;
}

Value value_at(Value value, const char *const *keys)
{
    for (; *keys && value.json; keys++)
        value.json =
            has_type(value, json_type_object) ? json_object_object_get(value.json, *keys) : NULL;
    return value;
}

const char *value_text(Value value, const char *otherwise)
{
    json_type type = json_object_get_type(value.json);
    if (type == json_type_object || type == json_type_array) {
        value_reject(value, "this should be a single value");
        return otherwise;
    }
    return value.json ? json_object_get_string(value.json) : otherwise;
}

bool value_is(Value value, const char *text)
{
    return text_equal(value_text(value, NULL), text);
}

int64_t value_integer(Value value, int64_t otherwise)
{
    const char *text = value_text(value, NULL);
    gint64 number = otherwise;
    /* JSON has one kind of number, so 3.0 is 3. */
    g_autofree char *whole =
        json_object_is_type(value.json, json_type_double) ? yaml_number(text) : NULL;
    text = whole ? whole : text;
    if (text && !g_ascii_string_to_signed(text, 10, INT32_MIN, INT32_MAX, &number, NULL))
        value_reject(value, "\"%s\" is not a whole number of 32 bits", text);
    return number;
}

bool value_flag(Value value, bool otherwise)
{
    const char *text = value_text(value, NULL);
    bool flag = otherwise;
    fp_error error;
    if (text && !parse_flag(text, &flag, &error))
        value_reject(value, "\"%s\" is neither true nor false", text);
    return flag;
}

int value_choice(Value value, const char *const *choices)
{
    const char *text = value_text(value, "");
    for (int i = 0; choices[i]; i++)
        if (!*text || text_equal(text, choices[i]))
            return i;
    g_autoptr(GString) list = g_string_new(NULL);
    FOR_EACH_TEXT (choice, choices)
        text_join(list, ", ", "%s", *choice);
    value_reject(value, "\"%s\" is not one of %s", text, list->str);
    return 0;
}

size_t value_length(Value array)
{
    return has_type(array, json_type_array) ? json_object_array_length(array.json) : 0;
}

static Cursor element_at(Value array, size_t index)
{
    if (index >= value_length(array))
        return (Cursor){.done = true};
    Value element = {json_object_array_get_idx(array.json, index), array.reading};
    return (Cursor){.value = element, .parent = array, .index = index};
}

static Cursor member_at(Value object, struct lh_entry *entry)
{
    if (!entry)
        return (Cursor){.done = true};
    Value member = {lh_entry_v(entry), object.reading};
    return (Cursor){.value = member, .key = lh_entry_k(entry), .parent = object, .entry = entry};
}

Cursor value_elements(Value array)
{
    return element_at(array, 0);
}

Cursor value_members(Value object)
{
    bool is_object = has_type(object, json_type_object);
    return member_at(object, is_object ? json_object_get_object(object.json)->head : NULL);
}

void cursor_next(Cursor *cursor)
{
    *cursor = cursor->entry ? member_at(cursor->parent, cursor->entry->next)
                            : element_at(cursor->parent, cursor->index + 1);
}
