#include "base/save.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

bool write_text(FILE *stream, const char *text, size_t length, fp_error *error)
{
    return (fwrite(text, 1, length, stream) == length && fflush(stream) == 0) ||
           fail_other(error, "cannot write the report: %s", g_strerror(errno));
}

bool save_text(const char *path, const char *text, size_t length, fp_error *error)
{
    /* The file is replaced by renaming, which must not befall a link or a device. */
    g_autofree char *resolved = realpath(path, NULL);
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return fail(error, "%s: it is not a regular file", path);
    g_autoptr(GError) problem = NULL;
    struct stat old = {.st_mode = 0666};
    stat(path, &old);
    if (g_file_set_contents_full(resolved ? resolved : path, text, (gssize)length,
                                 G_FILE_SET_CONTENTS_CONSISTENT, (int)(old.st_mode & 0777),
                                 &problem))
        return true;
    return (problem->code == G_FILE_ERROR_NOENT ? fail : fail_other)(
        error, "%s: cannot write it: %s", path, problem->message);
}
