/* Typed access to a document's tree. A missing value reads as empty. The first value of the wrong
 * type is recorded with its path and reads as empty too, so a reader checks once, at its end. */
#pragma once

#include "input/document.h"

typedef struct {
    json_object *root;
    fp_error *error;
    bool failed;
} Reading;

typedef struct {
    json_object *json; /* NULL if missing or null */
    Reading *reading;
} Value;

/* The member at a path of keys: AT(pod, "spec", "nodeName"). */
#define AT(value, ...) value_at(value, (const char *const[]){__VA_ARGS__, NULL})
Value value_at(Value value, const char *const *keys);

const char *value_text(Value value, const char *otherwise);
bool value_is(Value value, const char *text);
int64_t value_integer(Value value, int64_t otherwise);
bool value_flag(Value value, bool otherwise);

/* The index of the value among `choices`, which end with NULL; 0 if it is missing or empty. */
#define CHOICE(value, ...) value_choice(value, (const char *const[]){__VA_ARGS__, NULL})
int value_choice(Value value, const char *const *choices);

size_t value_length(Value array);

/* A place among an array's elements or an object's members. */
typedef struct {
    Value value;
    const char *key; /* of a member */
    bool done;
    Value parent;
    size_t index;
    struct lh_entry *entry;
} Cursor;

Cursor value_elements(Value array);
Cursor value_members(Value object);
void cursor_next(Cursor *cursor);

#define FOR_EACH_VALUE(cursor, start)                                                              \
    for (Cursor cursor = (start); !cursor.done; cursor_next(&cursor))

/* Records that a value is bad, unless an earlier one was. */
void value_reject(Value value, const char *format, ...) G_GNUC_PRINTF(2, 3);
