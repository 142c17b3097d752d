/* Most of what kubectl prints is never read, and json-c is slow to parse it. */
#pragma once

#include "input/source.h"

/* Drops indentation, and empties the lists that start a line under one of `unread_keys`, which may
 * be NULL. Every newline stays. It works in place, and returns the chunk's new end. */
char *json_thin(Chunk chunk, const char *const *unread_keys);

/* The length of the object at `at`, whose newlines are added to `line`. It is 0 unless a comma
 * follows before `end`, and the object has no comment or single quote, which json-c also takes. */
size_t json_plain_item(const char *at, const char *end, size_t *line);
