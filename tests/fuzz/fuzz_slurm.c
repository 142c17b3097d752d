/* Two dumps, a job's options and a batch script. */
#include "fleets.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_auto(Parts) parts = parts_of(data, size, 4);
    const char *dumps[] = {parts.paths[0][0], parts.paths[1][0], NULL};
    load_and_fit(&(fp_load_options){sizeof(fp_load_options), .dumps = dumps, .jobs = parts.texts[2],
                                    .scripts = parts.paths[3], .movable_jobs = size % 2 == 1},
                 NULL);
    return 0;
}
