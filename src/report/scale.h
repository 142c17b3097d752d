/* An axis of a chart: where a value lies on it, and which round values to label. */
#pragma once

#include "report/report.h"

enum {
    MOST_TICKS = 8
};

typedef struct {
    Range range;
    ColumnType type;
    bool by_ratio;
} Scale;

typedef struct {
    struct {
        double value;
        Formatted label;
    } items[MOST_TICKS];
    size_t count;
} Ticks;

/* Widens a range to hold a value, unless that is no finite number. */
void range_include(Range *range, double value);

/* From 0 at its low end to 1 at its high end, and never beyond. */
double scale_share(Scale scale, double value);

/* A linear scale that ends on ticks. */
Scale scale_rounded(Range range, ColumnType type);

Ticks scale_ticks(Scale scale);
