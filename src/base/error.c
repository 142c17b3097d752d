#include "base/error.h"

#include "base/text.h"

#include <string.h>

static void set(fp_error *error, fp_status status, const char *message)
{
    g_autofree char *safe = text_printable(message);
    g_autofree char *brief = text_shorten(safe, sizeof error->message / 2);
    const char *end = NULL;

    error->status = status;
    g_strlcpy(error->message, brief, sizeof error->message);
    g_utf8_validate(error->message, -1, &end);
    error->message[end - error->message] = '\0';
}

bool fail(fp_error *error, const char *format, ...)
{
    g_autofree char *message = FORMAT_ARGUMENTS(format);
    set(error, FP_ERROR_INPUT, message);
    return false;
}

bool fail_other(fp_error *error, const char *format, ...)
{
    g_autofree char *message = FORMAT_ARGUMENTS(format);
    set(error, FP_ERROR_OTHER, message);
    return false;
}

bool fail_as(fp_error *error, fp_status status, const char *format, ...)
{
    g_autofree char *message = FORMAT_ARGUMENTS(format);
    set(error, status, message);
    return false;
}

bool fail_at(fp_error *error, const char *format, ...)
{
    g_autofree char *place = FORMAT_ARGUMENTS(format);
    g_autofree char *message = g_strconcat(place, ": ", error->message, NULL);
    set(error, error->status, message);
    return false;
}

bool adopt_options(void *defaults, size_t size, const void *given, fp_error *error)
{
    if (!given)
        return true;
    size_t given_size = *(const size_t *)given;
    if (given_size < sizeof given_size || given_size > size)
        return fail(error, "the options were not set up with their FP_*_OPTIONS_INIT, or come "
                           "from a later version of the library");
    memcpy(defaults, given, given_size);
    return true;
}
