/* The work that a search may still do. Searches are limited by work and not by the clock, so that
 * the same seed gives the same answer. Spending tells a watch, and cancelling empties the budget:
 * a search that ends when its budget does needs no more code to be watched and stopped. */
#pragma once

#include "base/watch.h"

typedef struct {
    int64_t left;   /* below 0 after a step that cost more than there was */
    int64_t untold; /* spent, and not yet passed to the watch */
    Watch *watch;
} Budget;

/* A part of some work. Each has a name and a reason where it is defined. */
typedef struct {
    int64_t numerator, denominator;
} Fraction;

enum {
    WORK_BETWEEN_LOOKS = 1 << 14 /* at the watch */
};

static inline Budget budget_of(int64_t work, Watch *watch)
{
    return (Budget){watch_is_cancelled(watch) ? 0 : work, 0, watch};
}

static inline bool budget_remains(const Budget *budget)
{
    return budget->left > 0;
}

static inline void budget_spend(Budget *budget, int64_t work)
{
    budget->left -= work;
    budget->untold += work;
    if (G_UNLIKELY(budget->untold >= WORK_BETWEEN_LOOKS)) {
        if (!watch_advance(budget->watch, budget->untold))
            budget->left = MIN(budget->left, 0);
        budget->untold = 0;
    }
}

/* A budget of its own, as large as a part of this one. Spending it leaves this one as it is. */
static inline Budget budget_part(const Budget *whole, Fraction part)
{
    return budget_of(whole->left / part.denominator * part.numerator, whole->watch);
}

/* The same for one of so many equal shares. */
static inline Budget budget_share(const Budget *whole, int64_t shares)
{
    return budget_part(whole, (Fraction){1, shares});
}

/* Takes some work out as a budget of its own, to lend to a step or to keep from it. */
static inline Budget budget_split(Budget *whole, int64_t work)
{
    whole->left -= work;
    return (Budget){work, 0, whole->watch};
}

/* Puts back what is left of that. */
static inline void budget_join(Budget *whole, Budget part)
{
    whole->left += part.left;
    if (watch_is_cancelled(whole->watch))
        whole->left = MIN(whole->left, 0);
}

/* Sets the work that is left, whatever was spent since. */
static inline void budget_reset(Budget *budget, int64_t left)
{
    budget->left = watch_is_cancelled(budget->watch) ? 0 : left;
}

static inline Budget budget_min(Budget a, Budget b)
{
    return a.left < b.left ? a : b;
}

/* For steps that must go on when the work has run out, but not when the caller has gone. */
static inline bool budget_is_cancelled(const Budget *budget)
{
    return watch_is_cancelled(budget->watch);
}
