/* The bytes of a file or a pipe, inflated if they are gzipped. zlib's own gzread() is not used
 * because it cannot be stopped while it waits for a pipe. */
#pragma once

#include "base/watch.h"

typedef struct ByteReader ByteReader;

/* Takes the descriptor, and starts a stage of the watch, which counts bytes as they are stored. */
ByteReader *bytes_open(int descriptor, Watch *watch, const char *stage);
void bytes_close(ByteReader *reader);

/* A regular file, whose reads never wait for a writer. */
bool bytes_are_of_file(const ByteReader *reader);

/* Gives fewer than `room` only at the end. An error does not name the file. */
bool bytes_read(ByteReader *reader, char *into, size_t room, size_t *count, fp_error *error);
