/* Ways to trade today's nodes for new ones. Each leaves the old nodes that it has emptied draining.
 */
#pragma once

#include "capacity/consolidate/estate.h"

/* A shop whose mover is on its way to another fleet. */
typedef struct {
    const Estate *estate;
    Shop *shop;
    GArray *unplaced; /* of the demand */
    Budget budget;
    GArray *path;       /* gets the fleets on the way, less the nodes that must stay; or NULL */
    double spot_excess; /* at the latest step that stood */
    bool has_spot;      /* among the nodes or on offer */
} Swap;

/* The price of all the nodes that are open. */
double swap_cost(const Swap *swap);

/* Adds the present fleet, which has that price, to the path. */
void swap_note(const Swap *swap, double cost);

/* Of Candidate: the old nodes that are open, those that hold least for their price first. */
GArray *swap_old_nodes(const Swap *swap);

/* Its context is the swap. It approves of no step that goes further past the cap on spot. */
Approve swap_keeps_to_spot_cap;

/* The terms of shop_shrink() for old and new nodes alike. */
ShopShrinking swap_shrinking(Swap *swap);

/* Comes before the first call of swap_keeps_to_spot_cap(). */
void swap_measure_spot(Swap *swap);

/* Buys the mix's new nodes a part at a time, and empties into them the old ones that it does not
 * keep. */
void swap_in_stages(Swap *swap, const double *counts);

/* Drains the old nodes beyond `counts`, or with NULL all, and buys for their work by patterns. */
void swap_at_once(Swap *swap, const double *counts);

/* Places the rest of the demand, and drains spot nodes until the cap holds. It buys as need be. */
void swap_satisfy(Swap *swap);

/* Where a new node is only the equal of an old one that would go, the old one stays in its place.
 */
void swap_keep_equals(Swap *swap);

/* While they are barred, no further spot nodes are bought. */
void swap_bar_spot(Swap *swap, bool bars);
