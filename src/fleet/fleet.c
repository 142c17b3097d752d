#include "fleet/fleet.h"

#include "base/text.h"

void fp_fleet_free(fp_fleet *fleet)
{
    if (!fleet)
        return;
    pool_free(fleet->pool);
    spellings_free(fleet->spellings);
    warnings_free(fleet->warnings);
    g_clear_pointer(&fleet->warning_lines, g_ptr_array_unref);
    g_free(fleet->resources);
    g_free(fleet->nodes);
    g_free(fleet->classes);
    g_free(fleet->workloads);
    g_free(fleet->group_of);
    g_free(fleet->verdicts);
    g_free(fleet->scopes);
    g_free(fleet->tallies);
    g_free(fleet);
}

const char *fp_fleet_warning(const fp_fleet *fleet, size_t index)
{
    return index < fleet->warning_lines->len ? fleet->warning_lines->pdata[index] : NULL;
}

bool class_has_requests(const Class *class)
{
    FOR_EACH (amount, class->spec->request.amounts)
        if (amount->resource != RESOURCE_PODS)
            return true;
    return false;
}

static void describe(const Resource *resources, Amounts amounts, const Request *request,
                     GString *out)
{
    g_autoptr(GString) text = g_string_new(NULL);
    FOR_EACH (amount, amounts) {
        const Resource *resource = &resources[amount->resource];
        Formatted figure = format_amount(amount->amount, resource->dimension);
        if (amount->resource == RESOURCE_PODS || resource->is_gpu_type)
            continue;
        if (amount->resource == RESOURCE_MEMORY)
            text_join(text, ", ", "%s", figure.text);
        else if (amount->resource == RESOURCE_GPU && request && request->gpus > 1 &&
                 request->gpu_share < MILLI)
            text_join(text, ", ", "%d x %s gpu", request->gpus,
                      format_amount(request->gpu_share, DIMENSION_NUMBER).text);
        else
            text_join(text, ", ", "%s %s", figure.text, resource->name);
    }
    g_string_append(out, text->len ? text->str : "nothing");
}

void amounts_describe(const Resource *resources, Amounts amounts, GString *out)
{
    describe(resources, amounts, NULL, out);
}

void request_describe(const Resource *resources, const Request *request, GString *out)
{
    describe(resources, request->amounts, request, out);
}

bool parse_move_cost(const char *text, NumberStyle style, double *cost, fp_error *error)
{
    return parse_number(text, style, cost, error) &&
           ((*cost >= 1e-3 && *cost <= 1e6) ||
            fail(error, "the cost of a move is from 0.001 to 1000000, not %s", text));
}

const char *hold_describe(Hold hold)
{
    static const char *const reasons[] = {
        [HOLD_NONE] = "movable",
        [HOLD_SYSTEM] = "belongs to its node",
        [HOLD_PLACEHOLDER] = "a placeholder",
        [HOLD_TERMINATING] = "terminating",
        [HOLD_OWNERLESS] = "nothing would recreate it",
        [HOLD_LOCAL_VOLUME] = "has a node-local volume",
        [HOLD_CRITICAL] = "system-critical",
        [HOLD_LOCAL_FILES] = "keeps files on its node",
        [HOLD_MARKED] = "marked as not to be moved",
        [HOLD_BUDGET] = "its disruption budget allows none",
    };
    return reasons[hold];
}
