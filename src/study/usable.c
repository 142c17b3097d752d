#include "study/usable.h"

#include "capacity/fit/summary.h"
#include "capacity/scenario/loss.h"

#include <math.h>

static double taken_by(const State *state, Id w, Id resource)
{
    const Request *request = fleet_request(state->fleet, state->fleet->workloads[w].class);
    FOR_EACH (amount, request->amounts)
        if (amount->resource == resource)
            return (double)request_takes(request, amount,
                                         &state->fleet->nodes[state->seats[w].node]);
    return 0;
}

static void add_node(const State *state, const ClassUse *uses, Id node, Id r, Usable *usable)
{
    const Fleet *fleet = state->fleet;
    double kept_back = (double)amounts_find(fleet->nodes[node].kept_back, r);
    usable->nominal += kept_back;
    usable->system += kept_back;
    FOR_EACH_ON_NODE (w, state, node) {
        Id c = fleet->workloads[w].class;
        double taken = taken_by(state, w, r);
        if (fleet->classes[c].role == ROLE_SYSTEM) {
            usable->system += taken;
        } else if (fleet->classes[c].role != ROLE_PLACEHOLDER) {
            usable->held += taken * uses[c].standing_by;
            usable->wasted += taken * uses[c].wasted;
            usable->in_use +=
                taken * fmax(1 - uses[c].standing_by - uses[c].wasted - uses[c].given_back, 0);
        }
    }
}

/* The most that the loss of one domain displaces. */
static void measure_worst_loss(const State *state, const char *key, double *worst)
{
    g_auto(Domains) domains = domains_of(state, key);
    g_autoptr(State) trial = state_copy(state);
    for (Id d = 0; d < interned_count(domains.names); d++) {
        size_t mark = state_mark(trial);
        g_auto(Loss) loss = loss_apply(trial, ids_of(domains.nodes, d), NODE_LOST);
        for (Id r = 0; r < state->fleet->resource_count; r++) {
            double displaced = 0;
            FOR_EACH (w, VIEW(Ids, loss.displaced))
                displaced += taken_by(state, *w, r);
            worst[r] = fmax(worst[r], displaced);
        }
        state_rollback(trial, mark);
    }
}

void usable_measure(const State *state, const ClassUse *uses, const char *loss_key, Usable *usable)
{
    const Fleet *fleet = state->fleet;
    Summary *summary = summary_new(state, NULL);
    g_autofree double *worst = NEW_ARRAY(double, fleet->resource_count);
    if (loss_key)
        measure_worst_loss(state, loss_key, worst);
    for (Id r = 0; r < fleet->resource_count; r++) {
        const Usage *usage = &summary->whole.usage[r];
        Usable *own = &usable[r];
        *own = (Usable){(double)usage->allocatable, .stranded = (double)usage->stranded,
                        .for_loss = fmin(worst[r], (double)(usage->free - usage->stranded))};
        for (Id n = 0; n < fleet->node_count; n++)
            if (state->status[n] == NODE_OPEN)
                add_node(state, uses, n, r, own);
        own->usable =
            own->nominal - own->system - own->stranded - own->held - own->for_loss - own->wasted;
    }
    summary_free(summary);
}
