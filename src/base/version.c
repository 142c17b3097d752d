#include <fleetplan/base.h>

const char *fp_version(void)
{
    return FLEETPLAN_VERSION;
}
