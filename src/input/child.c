#include "input/child.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>

enum {
    MOST_COMPLAINT = 400
};

struct Child {
    GPid pid;         /* 0 once it has ended */
    FILE *complaints; /* a file, since a pipe that nobody reads could stall it */
};

Child *child_start(const char *const *argv, int *output, fp_error *error)
{
    Child *child = g_new0(Child, 1);
    g_autoptr(GError) problem = NULL;
    if (!(child->complaints = tmpfile()))
        fail_other(error, "cannot make a temporary file: %s", g_strerror(errno));
    else if (g_spawn_async_with_pipes_and_fds(NULL, argv, NULL,
                                              G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, NULL,
                                              NULL, -1, -1, fileno(child->complaints), NULL, NULL,
                                              0, &child->pid, NULL, output, NULL, &problem))
        return child;
    else if (problem->code == G_SPAWN_ERROR_NOENT)
        fail(error, "%s is not on the PATH; install it, or give a dump from a machine that has it",
             *argv);
    else
        fail_other(error, "%s", problem->message);
    child_free(child);
    return NULL;
}

static int wait_for(Child *child)
{
    int status = 0;
    while (child->pid && waitpid(child->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    child->pid = 0;
    return status;
}

bool child_finish(Child *child, fp_error *error)
{
    g_autoptr(GError) problem = NULL;
    if (g_spawn_check_wait_status(wait_for(child), &problem))
        return true;
    /* The reason comes last, after any log lines. */
    char tail[MOST_COMPLAINT + 1] = {0};
    if (fseek(child->complaints, -MOST_COMPLAINT, SEEK_END) != 0)
        (void)fseek(child->complaints, 0, SEEK_SET);
    g_autofree char *said =
        g_utf8_make_valid(tail, (gssize)fread(tail, 1, MOST_COMPLAINT, child->complaints));
    return fail_other(error, "%s",
                      *g_strstrip(said) ? g_strdelimit(said, "\n", ' ') : problem->message);
}

void child_free(Child *child)
{
    if (child->pid)
        kill(child->pid, SIGKILL);
    wait_for(child);
    if (child->complaints)
        (void)fclose(child->complaints);
    g_free(child);
}
