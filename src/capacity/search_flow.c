/* A flow in slots, taken apart into single moves. A move waits until its group has a free slot.
 * Every path of the flow ends in one, so what is left when none can be made is only cycles. */
#include "capacity/search.h"

typedef struct {
    Mover *mover;
    GHashTable *leaving; /* a GArray of workloads for each reach + 1 */
} Schedule;

static gpointer key_of(Id reach)
{
    return GINT_TO_POINTER(reach + 1);
}

static void choose_leavers(Schedule *schedule, const Relaxation *relaxation)
{
    const Mover *mover = schedule->mover;
    g_autoptr(Pool) lanes = pool_new();
    g_autofree Wide *left = g_new(Wide, relaxation->departures->len);
    FOR_EACH (departure, VIEW(Transfers, relaxation->departures))
        left[pool_number(lanes, &departure->lane, sizeof(Lane))] = departure->amount;

    FOR_EACH (w, VIEW(Ids, mover->baseline->movable)) {
        Lane lane = {mover->fleet->workloads[*w].reach,
                     mover->fleet->group_of[mover->state->seats[*w].node]};
        guint l = (guint)pool_number(lanes, &lane, sizeof lane);
        if (l < relaxation->departures->len && left[l]-- > 0)
            APPEND(ids_under(schedule->leaving, key_of(lane.reach)), *w);
    }
}

static bool make_arrivals(Schedule *schedule, Transfer *arrival)
{
    GArray *leavers = ids_under(schedule->leaving, key_of(arrival->lane.reach));
    Wide wanted = arrival->amount;
    FOR_EACH (n, baseline_nodes_of(schedule->mover->baseline, arrival->lane.group)) {
        while (arrival->amount && leavers->len &&
               mover_move(schedule->mover, g_array_index(leavers, Id, leavers->len - 1), *n)) {
            g_array_set_size(leavers, leavers->len - 1);
            arrival->amount--;
        }
        if (!arrival->amount)
            break;
    }
    return arrival->amount < wanted;
}

void search_along_flow(Mover *mover, const Relaxation *relaxation)
{
    g_autoptr(GHashTable) leaving = ids_table_new();
    g_autoptr(GArray) arrivals = g_array_copy(relaxation->arrivals);
    Schedule schedule = {mover, leaving};
    choose_leavers(&schedule, relaxation);

    /* This is linear and exact, so it is not held to the budget. */
    int64_t work = mover->work;
    for (bool moved = true; moved;) {
        moved = false;
        for (guint i = 0; i < arrivals->len; i++)
            if (g_array_index(arrivals, Transfer, i).amount)
                moved |= make_arrivals(&schedule, &g_array_index(arrivals, Transfer, i));
    }
    mover->work = work;
}
