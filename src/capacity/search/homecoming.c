#include "capacity/search/homecoming.h"

#include "capacity/repair/exchange.h"

enum {
    MOST_TRADES = 3 /* for one workload */
};

static bool is_either_overfull(const Overflow *overflow, Id a, Id b)
{
    return overflow->excess[a] > 0 || overflow->excess[b] > 0;
}

/* The node that it leaves has the room that its home then lacks, so only those two trade. */
static void try_going_home(Overflow *overflow, Id w)
{
    Mover *mover = overflow->mover;
    Id home = mover->cards[w].home, away = mover->state->seats[w].node;
    Checkpoint before = mover_checkpoint(mover);
    overflow_shift(overflow, w, home);
    mover->most_paid = mover->paid;
    Exchange exchange;
    bool has_traded = true;
    for (int trades = 0;
         trades < MOST_TRADES && has_traded && is_either_overfull(overflow, home, away); trades++) {
        Id full = overflow->excess[home] > 0 ? home : away, scarcest = NO_ID;
        overflow_measure(overflow, full, &scarcest);
        exchange_begin(&exchange, overflow, NULL, scarcest);
        exchange_from(&exchange, full);
        exchange_try(&exchange, full == home ? away : home, true);
        has_traded = exchange_make(&exchange);
    }
    if (is_either_overfull(overflow, home, away))
        mover_return(mover, before);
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
