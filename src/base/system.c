#include "base/system.h"

#include <fcntl.h>
#include <glib.h>
#include <unistd.h>

#if FLEETPLAN_LINUX

#include <malloc.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>

int usable_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores)
                                                           : (int)g_get_num_processors();
}

int open_scratch_file(void)
{
    return memfd_create("fleetplan", MFD_CLOEXEC);
}

int open_unnamed_file(const char *folder, int mode)
{
    return access("/proc/self/fd", X_OK) == 0 ? open(folder, O_WRONLY | O_CLOEXEC | O_TMPFILE, mode)
                                              : -1;
}

void ask_to_end_with_parent(void)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

void return_free_memory(void)
{
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}

#else

int usable_cores(void)
{
    return (int)g_get_num_processors();
}

int open_scratch_file(void)
{
    g_autofree char *path = g_build_filename(g_get_tmp_dir(), "fleetplan-XXXXXX", NULL);
    int descriptor = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    if (descriptor >= 0)
        unlink(path);
    return descriptor;
}

int open_unnamed_file(G_GNUC_UNUSED const char *folder, G_GNUC_UNUSED int mode)
{
    return -1;
}

void ask_to_end_with_parent(void)
{
}

void return_free_memory(void)
{
}

#endif
