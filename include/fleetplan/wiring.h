/* The cables of a CXL pod, from servers to multi-ported memory devices (MPDs). */
#ifndef FLEETPLAN_WIRING_H
#define FLEETPLAN_WIRING_H

#include <fleetplan/base.h>

typedef struct fp_wiring fp_wiring;

/* From CSV with the columns server and mpd; "-" is standard input. Servers are numbered from 0 in
 * the natural order of their names, and so are MPDs. A wiring never changes. */
FP_API bool fp_wiring_load(fp_wiring **wiring, const char *path, fp_error *error);
FP_API void fp_wiring_free(fp_wiring *wiring);

/* NULL past the last one. */
FP_API const char *fp_wiring_server(const fp_wiring *wiring, int32_t server);
FP_API const char *fp_wiring_mpd(const fp_wiring *wiring, int32_t mpd);

#endif
