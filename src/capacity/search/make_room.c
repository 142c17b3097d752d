#include "capacity/search/make_room.h"

#include "capacity/repair/repair.h"
#include "capacity/search/route.h"
#include "capacity/search/triage.h"

enum {
    FIRST_PATIENCE = 40,
    LAST_PATIENCE = 1200
};

typedef struct {
    Overflow overflow;
    int64_t patience;
    int64_t failures; /* in a row */
} RoomMaking;

static bool place_batch(Mover *mover, RoomMaking *making, Ids batch)
{
    Checkpoint before = mover_checkpoint(mover);
    /* Failures come in runs, on a fleet that is full, and each takes all the patience. */
    int64_t patience = making->patience / (1 + making->failures / 4);
    if (!repair_place(&making->overflow, batch, patience))
        return false;
    if (!mover->has_leeway && !route_again(mover, before)) {
        mover_return(mover, before);
        overflow_count_spare(&making->overflow);
        return false;
    }
    return true;
}

/* In batches that double for as long as they succeed. */
static void make_room_for_run(Mover *mover, Ids run, void *context)
{
    RoomMaking *making = context;
    bool is_gang = mover->fleet->workloads[first_of(run)].gang;
    for (size_t size = is_gang ? run.count : 1; run.count && budget_remains(&mover->budget);) {
        size = MIN(size, run.count);
        if (place_batch(mover, making, (Ids){run.items, size})) {
            run = (Ids){run.items + size, run.count - size};
            size *= 2;
            making->failures = 0;
        } else if (size == 1 || is_gang) {
            making->failures++;
            return;
        } else {
            size = 1;
        }
    }
}

/* Taking room that is there already is no search, and is not charged. */
static void place_for_nothing(Mover *mover, GArray *unplaced)
{
    int64_t work = mover->budget.left;
    place_directly(mover, unplaced);
    budget_reset(&mover->budget, work);
}

/* Of Move: the unplaced in their order, each from where it is now. */
static GArray *list_wanted(Mover *mover, GArray *unplaced)
{
    place_forget_placed(mover, unplaced);
    place_sort(mover, unplaced);
    GArray *wanted = ARRAY_OF(Move);
    FOR_EACH (w, VIEW(Ids, unplaced))
        APPEND(wanted, (Move){*w, mover->state->seats[*w].node, NO_ID});
    return wanted;
}

/* `unplaced` is listed anew, since some that had a node may lose it. */
static void place_at_once(Overflow *overflow, Moves wanted, GArray *unplaced)
{
    Mover *mover = overflow->mover;
    /* Many nodes are then overfull at once, and each needs several steps before it gains. */
    triage_place(overflow, wanted, LAST_PATIENCE + (int64_t)unplaced->len);
    g_array_set_size(unplaced, 0);
    FOR_EACH (wish, wanted)
        APPEND(unplaced, wish->workload);
    place_for_nothing(mover, unplaced);
}

void place_all(Mover *mover, GArray *unplaced)
{
    g_autoptr(GArray) wanted = mover->has_leeway ? list_wanted(mover, unplaced) : NULL;
    place_for_nothing(mover, unplaced);
    if (!unplaced->len || !budget_remains(&mover->budget))
        return;
    RoomMaking making = {overflow_new(mover, NULL), FIRST_PATIENCE};
    if (wanted)
        place_at_once(&making.overflow, VIEW(Moves, wanted), unplaced);
    while (unplaced->len && budget_remains(&mover->budget) && making.patience <= LAST_PATIENCE) {
        guint before = unplaced->len;
        making.failures = 0;
        overflow_count_spare(&making.overflow);
        place_each_run(mover, unplaced, make_room_for_run, &making);
        if ((before - unplaced->len) * 4 < before)
            making.patience *= 3;
    }
    overflow_clear(&making.overflow);
}
