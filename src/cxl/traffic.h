/* Servers talking to one another through their MPDs. */
#pragma once

#include "cxl/cxl.h"

/* RPC latency by hops, beside a switch's and RDMA's. */
void put_latencies(Cxl *cxl, const Wiring *wiring);

/* An order of all the servers in which each shares an MPD with the next, and the last with the
 * first; or NULL if the search finds none. */
Id *find_ring(const Graph *graph, uint64_t seed);
