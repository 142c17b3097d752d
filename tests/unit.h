/* cmocka, with the headers that it needs first, and scratch files. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail /* the library has its own */

#include <fleetplan/fleet.h>

#include <glib.h>
#include <glib/gstdio.h>
#include <string.h>

#define TEST(name) static void name(G_GNUC_UNUSED void **unused)

#define RUN_TESTS(...)                                                                             \
    int main(void)                                                                                 \
    {                                                                                              \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                                           \
        return cmocka_run_group_tests(tests, NULL, NULL);                                          \
    }

#define assert_contains(text, part) assert_string_equal(strstr(text, part) ? (part) : (text), part)

static inline void assert_near_at(double got, double wanted, double margin, const char *file,
                                  int line)
{
    if (got >= wanted - margin && got <= wanted + margin)
        return;
    print_error("%.12g is not within %g of %.12g\n", got, margin, wanted);
    _fail(file, line);
}

/* Unlike cmocka's own, in double precision. */
#define assert_near(got, wanted, margin) assert_near_at(got, wanted, margin, __FILE__, __LINE__)

/* The path of a file that lasts as long as the variable. */
typedef char ScratchFile;

static inline ScratchFile *scratch_file(const char *content)
{
    char *path = NULL;
    g_close(g_file_open_tmp(NULL, &path, NULL), NULL);
    assert_true(g_file_set_contents_full(path, content, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    return path;
}

static inline void scratch_file_remove(ScratchFile *path)
{
    g_remove(path);
    g_free(path);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ScratchFile, scratch_file_remove)

static inline fp_fleet *fleet_from_csv(const char *nodes, const char *workloads)
{
    g_autoptr(ScratchFile) node_file = scratch_file(nodes);
    g_autoptr(ScratchFile) workload_file = scratch_file(workloads);
    fp_load_options options = FP_LOAD_OPTIONS_INIT;
    options.nodes = (const char *[]){node_file, NULL};
    options.workloads = (const char *[]){workload_file, NULL};
    fp_fleet *fleet = NULL;
    fp_error error = {0};
    fp_fleet_load(&fleet, &options, &error);
    assert_string_equal(error.message, "");
    return fleet;
}
