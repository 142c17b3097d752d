/* Another program, run with no shell, whose output is read as it comes. */
#pragma once

#include "base/error.h"

typedef struct Child Child;

/* `output` gets a descriptor, which is the caller's to close. */
Child *child_start(const char *const *argv, int *output, fp_error *error);

/* Waits for it. If it failed, the error has what it said. */
bool child_finish(Child *child, fp_error *error);

/* Stops it if it still runs. */
void child_free(Child *child);
