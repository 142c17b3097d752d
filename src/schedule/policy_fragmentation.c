/* Fragmentation gradient descent (Weng et al., ATC 2023): the least growth in idle GPU that the
 * next arrival could not use. In a fleet that is measured by another resource, it is that one. */
#include "schedule/policy.h"

/* The paper's typical workloads are the commonest, up to this share of all. */
static const double TYPICAL_SHARE = 0.95;

enum {
    MOST_TYPICAL = 256
};

static void *keep_forecast(const Forecast *forecast)
{
    return (void *)forecast;
}

static double usable_by(const Forecast *forecast, const Kind *kind, const State *state, Id node,
                        double idle)
{
    const Request *request = kind_request(forecast, kind);
    if (!amounts_find(request->amounts, forecast->measure) ||
        !rule_has_room(state, kind->class, node))
        return 0;
    if (forecast->measure == RESOURCE_GPU)
        FOR_EACH (free, state_devices(state, node))
            idle -= *free < request->gpu_share ? MAX(*free, 0) : 0;
    return idle;
}

static double fragments(void *own, const State *state, Id node)
{
    const Forecast *forecast = own;
    double idle = (double)state_free_on(state, node)[forecast->measure], covered = 0, lost = 0;
    FOR_EACH (kind, forecast->kinds) {
        if (idle <= 0 || covered >= TYPICAL_SHARE || kind - forecast->kinds.items == MOST_TYPICAL)
            break;
        lost += kind->share * (idle - usable_by(forecast, kind, state, node, idle));
        covered += kind->share;
    }
    double unit = forecast->measure == RESOURCE_GPU ? MILLI : forecast->demand[forecast->measure];
    return covered > 0 ? lost / covered / unit : 0;
}

/* The authors' scores are whole numbers, about 0.04 GPU apart. The ties that follow pack the first
 * nodes tightly, which gains a point on their default trace. */
const Policy FRAGMENTATION = {"fragmentation", keep_forecast, .judge = fragments,
                              .judges_growth = true, .step = 0.04};
