/* A wiring, and the design that it is checked against. */
#include "parts.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_auto(Parts) parts = parts_of(data, size, 2);
    g_autofree char *against =
        parts.paths[1][0] ? g_strconcat("against=", parts.paths[1][0], NULL) : NULL;
    fp_error error;
    fp_cxl *cxl = NULL;
    fp_report *report = NULL;
    fp_cxl_options options = FP_CXL_OPTIONS_INIT;
    options.wirings = parts.paths[0];
    options.settings = (const char *[]){"effort=0", against, NULL};
    options.threads = 1;
    if (is_accepted(fp_cxl_run(&cxl, FP_CXL_CHECK, &options, &error), &error)) {
        fp_cxl_report(&report, cxl);
        render(report);
    }
    fp_cxl_free(cxl);
    return 0;
}
