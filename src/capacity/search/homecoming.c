#include "capacity/search/homecoming.h"

#include "capacity/search/exchange.h"

enum {
    MOST_TRADES = 3 /* for one workload */
};

/* The node that it leaves has the room that its home then lacks, so only those two trade. */
static void try_going_home(Overflow *overflow, Id w)
{
    Mover *mover = overflow->mover;
    Id home = mover->cards[w].home, away = mover->state->seats[w].node;
    Checkpoint before = mover_checkpoint(mover);
    overflow_shift(overflow, w, home);
    mover->most_paid = mover->paid;
    Exchange exchange;
    for (int trades = 0; overflow->excess[home] + overflow->excess[away] > 0; trades++) {
        Id full = overflow->excess[home] > 0 ? home : away, scarcest = NO_ID;
        overflow_measure(overflow, full, &scarcest);
        exchange_begin(&exchange, overflow, NULL, scarcest);
        exchange_from(&exchange, full);
        exchange_try(&exchange, full == home ? away : home, true);
        if (trades == MOST_TRADES || !exchange_make(&exchange)) {
            mover_return(mover, before);
            break;
        }
    }
    overflow_reset(overflow);
}

void bring_moved_home(Mover *mover)
{
    g_auto(Overflow) overflow = overflow_new(mover, NULL);
    int64_t most_paid = mover->most_paid;
    for (Id w = 0; w < mover->fleet->workload_count && !mover_is_cancelled(mover); w++) {
        Id home = mover->cards[w].home, node = mover->state->seats[w].node;
        if (mover_is_new(mover, w) || node == home || node == NO_ID ||
            mover_is_counted_on(mover, w))
            continue;
        if (overflow_is_open(&overflow, home) && overflow_is_open(&overflow, node) &&
            !fleet_verdict(mover->fleet, mover->fleet->workloads[w].reach, home) &&
            overflow_allows(&overflow, w, home))
            try_going_home(&overflow, w);
    }
    mover->most_paid = most_paid;
}
