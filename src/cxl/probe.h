/* What cxl probe measured, and on what. */
#pragma once

#include "cxl/cxl.h"
#include "shm/probe.h"

typedef struct {
    Probe probe;
    const char *kind, *what; /* for programs, and in words */
    bool among_hosts;
} Finding;

void report_probe(const Cxl *cxl, const Finding *finding, const ProbeOptions *options);
