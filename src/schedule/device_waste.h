/* How much of a shared GPU is likely to stay idle for good. */
#pragma once

#include "schedule/forecast.h"

typedef struct {
    double by_free[MILLI + 1]; /* in thousandths, by those that are free */
} DeviceWaste;

void device_waste_expect(const Forecast *forecast, DeviceWaste *waste);

static inline double device_waste_on(const DeviceWaste *waste, const State *state, Id node)
{
    double sum = 0;
    FOR_EACH (free, state_devices(state, node))
        sum += waste->by_free[MAX(*free, 0)];
    return sum;
}
