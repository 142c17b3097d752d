/* An optimal-stopping table. A device is offered a run of shares drawn from the mix, and takes
 * each one that lowers the waste that it expects to end with. */
#include "schedule/device_waste.h"

/* With far more, every device counts on the rarest small shares, of which there are too few. */
enum {
    OFFERS = 40
};

void device_waste_expect(const Forecast *forecast, DeviceWaste *waste)
{
    double *table = waste->by_free, chance[MILLI + 1] = {0}, all = 0;
    FOR_EACH (kind, forecast->kinds) {
        const Request *request = kind_request(forecast, kind);
        chance[request->gpu_share] += kind->share * request->gpus;
        all += request->gpu_share < MILLI ? kind->share * request->gpus : 0;
    }
    g_autoptr(GArray) shares = ARRAY_OF(Id);
    for (Id share = 0; share <= MILLI; share++) {
        table[share] = share;
        if (chance[share] > 0 && share < MILLI)
            APPEND(shares, share);
    }
    for (int offer = 0; offer < OFFERS; offer++) {
        for (int free = MILLI; free > 0; free--) {
            double spared = 0;
            FOR_EACH (share, VIEW(Ids, shares))
                if (*share <= free)
                    spared += chance[*share] * MAX(table[free] - table[free - *share], 0);
            table[free] -= spared > 0 ? spared / all : 0;
        }
    }
    /* Work that takes whole GPUs will use an untouched one up. */
    table[MILLI] = chance[MILLI] > 0 ? 0 : table[MILLI];
}
