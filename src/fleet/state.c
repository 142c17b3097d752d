#include "fleet/state.h"

/* What one change overwrote. */
typedef struct {
    Seat seat;   /* for a change of status, only the node */
    Id workload; /* NO_ID for a change of status */
    NodeStatus status;
} JournalEntry;

static void count_members(State *state, Id node, int step)
{
    for (Id s = 0; s < state->fleet->scope_count; s++) {
        const Scope *scope = &state->fleet->scopes[s];
        NodeStatus status = state->status[node];
        if (scope->domain_of[node] == NO_ID || status == NODE_ABSENT ||
            (status == NODE_LOST && scope->honors_taints))
            continue;
        int32_t *members = &state->members[s][scope->domain_of[node]];
        state->live_domains[s] += (*members + step > 0) - (*members > 0);
        *members += step;
    }
}

static void lay_out_devices(State *state)
{
    const Fleet *fleet = state->fleet;
    size_t *first = state->first_device = g_new0(size_t, fleet->node_count + 1);
    for (Id n = 0; n < fleet->node_count; n++)
        first[n + 1] = first[n] + (size_t)(state_free_on(state, n)[RESOURCE_GPU] / MILLI);
    state->device_free = g_new(int32_t, first[fleet->node_count] + 1);
    for (size_t d = 0; d < first[fleet->node_count]; d++)
        state->device_free[d] = MILLI;
}

State *state_empty(const Fleet *fleet)
{
    size_t cells = (size_t)fleet->node_count * (size_t)fleet->resource_count;
    State *state = g_new(State, 1);
    *state = (State){.fleet = fleet,
                     .free = g_new0(int64_t, cells),
                     .placeheld = fleet->has_placeholders ? g_new0(int64_t, cells) : NULL,
                     .status = g_new0(uint8_t, fleet->node_count),
                     .rosters = g_new0(Roster, fleet->node_count),
                     .seats = g_new(Seat, fleet->workload_count),
                     .censuses = g_new0(Census, fleet->counter_count),
                     .members = g_new(int32_t *, fleet->scope_count),
                     .live_domains = g_new0(int32_t, fleet->scope_count)};
    for (Id s = 0; s < fleet->scope_count; s++)
        state->members[s] = g_new0(int32_t, fleet->scopes[s].domains);
    for (Id n = 0; n < fleet->node_count; n++) {
        FOR_EACH (amount, fleet->nodes[n].allocatable)
            state->free[(int64_t)n * fleet->resource_count + amount->resource] = amount->amount;
        count_members(state, n, 1);
    }
    for (Id w = 0; w < fleet->workload_count; w++)
        state->seats[w] = (Seat){.node = NO_ID};
    if (fleet->shares_gpus)
        lay_out_devices(state);
    return state;
}

State *state_today(const Fleet *fleet)
{
    State *state = state_empty(fleet);
    for (Id w = 0; w < fleet->workload_count; w++)
        if (fleet->workloads[w].node != NO_ID)
            state_place(state, w, fleet->workloads[w].node, fleet->workloads[w].devices);
    return state;
}

static State *copy_onto(const Fleet *fleet, const State *other, bool (*keep)(const State *, Id))
{
    State *state = state_empty(fleet);
    for (Id n = 0; n < fleet->node_count; n++) {
        NodeStatus status = n < other->fleet->node_count ? other->status[n] : NODE_ABSENT;
        if (status != NODE_OPEN)
            state_set_status(state, n, status);
    }
    for (Id w = 0; w < other->fleet->workload_count; w++)
        if (other->seats[w].node != NO_ID && (!keep || keep(other, w)))
            state_place(state, w, other->seats[w].node, other->seats[w].devices);
    return state;
}

State *state_copy(const State *other)
{
    const Fleet *fleet = other->fleet;
    size_t nodes = (size_t)fleet->node_count, cells = nodes * (size_t)fleet->resource_count;
    State *state = g_new(State, 1);
    *state = (State){
        fleet,
        COPY_OF(other->free, cells),
        COPY_OF(other->placeheld, cells),
        COPY_OF(other->device_free, other->device_free ? other->first_device[nodes] + 1 : 0),
        COPY_OF(other->first_device, nodes + 1),
        COPY_OF(other->status, nodes),
        COPY_OF(other->rosters, nodes),
        COPY_OF(other->seats, fleet->workload_count),
        g_new(Census, fleet->counter_count),
        g_new(int32_t *, fleet->scope_count),
        COPY_OF(other->live_domains, fleet->scope_count)};
    for (Roster *roster = state->rosters; nodes-- > 0; roster++)
        *roster = (Roster){COPY_OF(roster->workloads, roster->count), roster->count, roster->count};
    for (Id t = 0; t < fleet->counter_count; t++)
        state->censuses[t] = census_copy(&other->censuses[t]);
    for (Id s = 0; s < fleet->scope_count; s++)
        state->members[s] = COPY_OF(other->members[s], fleet->scopes[s].domains);
    return state;
}

State *state_copy_some(const State *other, bool (*keep)(const State *other, Id workload))
{
    return copy_onto(other->fleet, other, keep);
}

State *state_extend(const State *other, const Fleet *derived)
{
    return copy_onto(derived, other, NULL);
}

void state_free(State *state)
{
    if (!state)
        return;
    for (Id t = 0; t < state->fleet->counter_count; t++)
        census_clear(&state->censuses[t]);
    for (Id s = 0; s < state->fleet->scope_count; s++)
        g_free(state->members[s]);
    for (Id n = 0; n < state->fleet->node_count; n++)
        g_free(state->rosters[n].workloads);
    g_clear_pointer(&state->journal, g_array_unref);
    g_free(state->free);
    g_free(state->placeheld);
    g_free(state->device_free);
    g_free(state->first_device);
    g_free(state->status);
    g_free(state->rosters);
    g_free(state->seats);
    g_free(state->censuses);
    g_free(state->members);
    g_free(state->live_domains);
    g_free(state);
}

/* Best fit. Where the input overfills a node, the emptiest device takes the excess. */
static uint64_t choose_devices(const State *state, const Request *request, Id node)
{
    const int32_t *free = state->device_free + state->first_device[node];
    int count = (int)(state->first_device[node + 1] - state->first_device[node]);
    uint64_t chosen = 0;
    for (int taken = 0; taken < MIN(request->gpus, count); taken++) {
        int best = 0;
        int64_t least_waste = INT64_MAX;
        for (int d = 0; d < count; d++) {
            int64_t left = free[d] - request->gpu_share, waste = left >= 0 ? left : MILLI - left;
            if (!(chosen >> d & 1) && waste < least_waste) {
                best = d;
                least_waste = waste;
            }
        }
        chosen |= (uint64_t)1 << best;
    }
    return chosen;
}

/* Books a seated workload's amounts and counts, or with a step of -1 takes them back. */
static void book(State *state, Id w, int step)
{
    const Fleet *fleet = state->fleet;
    const Workload *workload = &fleet->workloads[w];
    const Class *class = &fleet->classes[workload->class];
    const Seat *seat = &state->seats[w];

    int64_t row = (int64_t)seat->node * fleet->resource_count;
    const Request *request = fleet_request_on(fleet, w, seat->node);
    FOR_EACH (amount, request->amounts) {
        int64_t taken = step * request_takes(request, amount, &fleet->nodes[seat->node]);
        if (class->role == ROLE_PLACEHOLDER)
            state->placeheld[row + amount->resource] += taken;
        else
            state->free[row + amount->resource] -= taken;
    }
    for (uint64_t rest = seat->devices; rest; rest &= rest - 1)
        state->device_free[state->first_device[seat->node] + (size_t)__builtin_ctzll(rest)] -=
            step * class->spec->request.gpu_share;
    FOR_EACH (counter, class->counters) {
        Id domain = fleet_scope_of(fleet, *counter)->domain_of[seat->node];
        bool skipped = fleet->counters[*counter].for_spread && workload->hold == HOLD_TERMINATING;
        if (domain == NO_ID || skipped)
            continue;
        census_step(&state->censuses[*counter], domain, step);
        /* A shared volume comes to a node with its first user, and goes with its last. */
        Id slots = counter_slots(fleet, *counter);
        if (slots != NO_ID && census_count(&state->censuses[*counter], domain) == (step > 0))
            state->free[row + slots] -= step;
    }
}

static void put_in_place(State *state, Roster *roster, Id workload, Id place)
{
    roster->workloads[place] = workload;
    state->seats[workload].place = place;
}

/* The workload that has its place goes to the end, which undoes stand(). */
static void sit(State *state, Id workload, Seat seat)
{
    Roster *roster = &state->rosters[seat.node];
    if (roster->count == roster->capacity) {
        roster->capacity += 1 + roster->capacity / 2;
        roster->workloads = g_renew(Id, roster->workloads, roster->capacity);
    }
    if (seat.place < roster->count)
        put_in_place(state, roster, roster->workloads[seat.place], roster->count);
    roster->count++;
    roster->workloads[seat.place] = workload;
    state->seats[workload] = seat;
    book(state, workload, 1);
}

static void stand(State *state, Id workload)
{
    Seat *seat = &state->seats[workload];
    Roster *roster = &state->rosters[seat->node];
    book(state, workload, -1);
    put_in_place(state, roster, roster->workloads[--roster->count], seat->place);
    *seat = (Seat){.node = NO_ID};
}

static void change_status(State *state, Id node, NodeStatus status)
{
    count_members(state, node, -1);
    state->status[node] = (uint8_t)status;
    count_members(state, node, 1);
}

static void record(State *state, JournalEntry entry)
{
    if (state->journal)
        APPEND(state->journal, entry);
}

void state_place(State *state, Id workload, Id node, uint64_t devices)
{
    const Class *class = &state->fleet->classes[state->fleet->workloads[workload].class];
    if (!state->device_free || class->role == ROLE_PLACEHOLDER)
        devices = 0;
    else if (!devices)
        devices = choose_devices(state, &class->spec->request, node);
    record(state, (JournalEntry){state->seats[workload], .workload = workload});
    sit(state, workload, (Seat){devices, node, state->rosters[node].count});
}

void state_remove(State *state, Id workload)
{
    record(state, (JournalEntry){state->seats[workload], .workload = workload});
    stand(state, workload);
}

void state_set_status(State *state, Id node, NodeStatus status)
{
    g_assert(status <= NODE_CLOSED || !state->rosters[node].count);
    record(state, (JournalEntry){{.node = node}, NO_ID, state->status[node]});
    change_status(state, node, status);
}

size_t state_mark(State *state)
{
    if (!state->journal)
        state->journal = g_array_new(FALSE, FALSE, sizeof(JournalEntry));
    return state->journal->len;
}

void state_rollback(State *state, size_t mark)
{
    for (size_t i = state->journal->len; i-- > mark;) {
        const JournalEntry *entry = &g_array_index(state->journal, JournalEntry, i);
        if (entry->workload == NO_ID)
            change_status(state, entry->seat.node, entry->status);
        else if (entry->seat.node == NO_ID)
            stand(state, entry->workload);
        else
            sit(state, entry->workload, entry->seat);
    }
    g_array_set_size(state->journal, (guint)mark);
}

void state_forget(State *state)
{
    if (state->journal)
        g_array_set_size(state->journal, 0);
}
