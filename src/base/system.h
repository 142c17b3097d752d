/* What Linux does better than POSIX. Without FLEETPLAN_LINUX, each does the nearest thing. */
#pragma once

/* The cores that this process may run on. */
int usable_cores(void);

/* A file with no name, which is gone when it is closed; or -1, with errno. */
int open_scratch_file(void);

/* A file for writing in the folder, which has no name until its /proc/self/fd entry is linked; or
 * -1 if the system or the file system cannot make such a file. */
int open_unnamed_file(const char *folder, int mode);

/* Asks the system to kill this process when its parent ends. Only Linux does so. */
void ask_to_end_with_parent(void);

/* Hands freed memory back to the system, where the C library would keep it for small blocks. */
void return_free_memory(void);
