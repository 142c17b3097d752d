/* A dump and a manifest. */
#include "fleets.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* Compressed bytes hold form feeds. */
    g_auto(Parts) parts = parts_of(data, size, size && *data == 0x1f ? 1 : 2);
    load_and_fit(&(fp_load_options){sizeof(fp_load_options), .dumps = parts.paths[0],
                                    .manifests = parts.paths[1]},
                 NULL);
    return 0;
}
