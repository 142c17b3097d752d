/* What the fuzz targets share. An input is several parts, with a form feed between two. */
#pragma once

#include "base/list.h"

#include <fleetplan/fleetplan.h>

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    MOST_PARTS = 7
};

/* Each as a list of one, or of none if the part is empty. */
typedef struct {
    const char *paths[MOST_PARTS][2];
    const char *texts[MOST_PARTS][2];
} Parts;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline const char *file_with(int number, const uint8_t *data, size_t size)
{
    static struct {
        int descriptor;
        char path[32];
    } files[MOST_PARTS];
    if (!files[number].descriptor) {
        files[number].descriptor = memfd_create("part", 0);
        g_snprintf(files[number].path, sizeof files->path, "/proc/self/fd/%d",
                   files[number].descriptor);
    }
    g_assert(ftruncate(files[number].descriptor, 0) == 0);
    g_assert(pwrite(files[number].descriptor, data, size, 0) == (ssize_t)size);
    return files[number].path;
}

/* The last part takes all that is left. */
static inline Parts parts_of(const uint8_t *data, size_t size, int count)
{
    Parts parts = {0};
    for (int i = 0; i < count && size; i++) {
        const uint8_t *end = i + 1 < count ? memchr(data, '\f', size) : NULL;
        size_t length = end ? (size_t)(end - data) : size;
        parts.paths[i][0] = length ? file_with(i, data, length) : NULL;
        parts.texts[i][0] = length ? g_strndup((const char *)data, length) : NULL;
        data += length + !!end;
        size -= length + !!end;
    }
    return parts;
}

static inline void parts_clear(Parts *parts)
{
    for (int i = 0; i < MOST_PARTS; i++)
        g_free((char *)parts->texts[i][0]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Parts, parts_clear)

static inline GStrv lines_of(const Parts *parts, int part)
{
    return g_strsplit(parts->texts[part][0] ? parts->texts[part][0] : "", "\n", 20);
}

/* Whatever the input, only the input may be blamed. */
static inline bool is_accepted(bool ok, const fp_error *error)
{
    if (!ok && (error->status != FP_ERROR_INPUT || !*error->message))
        g_error("%s", error->message);
    return ok;
}

/* In every format, and then frees it. */
static inline void render(fp_report *report)
{
    FILE *nowhere = fopen("/dev/null", "we");
    for (fp_format format = FP_FORMAT_TABLE; format <= FP_FORMAT_HTML; format++)
        fp_report_write(report, format, nowhere, &(fp_error){0});
    (void)fclose(nowhere);
    fp_report_free(report);
}
