#include "capacity/prices.h"

#include "base/text.h"

#include <math.h>

double price_of(const Fleet *fleet, const Node *node)
{
    if (!isnan(node->price))
        return node->price;
    FOR_EACH (row, fleet->catalog)
        if (g_ascii_strcasecmp(row->node.name, node->type) == 0 ||
            text_equal(row->node.name, node_instance_type(node)) ||
            text_equal(row->node.name, node_pool(node)))
            return row->node.price;
    return NAN;
}

bool prices_or_sizes(const Fleet *fleet, Nodes nodes, double *prices)
{
    bool priced = true;
    for (size_t n = 0; n < nodes.count; n++)
        priced &= !isnan(prices[n] = price_of(fleet, &nodes.items[n]));
    if (priced)
        return true;

    g_autofree bool *counts = fleet_demanded_resources(fleet);
    g_autofree double *totals = g_new0(double, fleet->resource_count);
    counts[RESOURCE_CPU] = counts[RESOURCE_MEMORY] = counts[RESOURCE_GPU] = true;
    int dimensions = 0;
    FOR_EACH (node, nodes) {
        FOR_EACH (amount, node->allocatable) {
            dimensions += counts[amount->resource] && !totals[amount->resource];
            totals[amount->resource] += (double)amount->amount;
        }
    }
    for (size_t n = 0; n < nodes.count; n++) {
        prices[n] = !dimensions;
        FOR_EACH (amount, nodes.items[n].allocatable)
            if (counts[amount->resource])
                prices[n] += (double)amount->amount * (double)nodes.count /
                             totals[amount->resource] / dimensions;
    }
    return false;
}
