#include "import/kube/records/request.h"

#include "text/text.h"

#include <string.h>

enum {
    NOT_NAMED = -1
};

/* Thousandths by resource. Entries from `count` on are not named. */
typedef struct {
    Id count;
    Wide of[MOST_RESOURCES];
} Quantities;

static Wide get(const Quantities *quantities, Id resource)
{
    return resource < quantities->count ? quantities->of[resource] : NOT_NAMED;
}

static void set(Quantities *quantities, Id resource, Wide value)
{
    while (quantities->count <= resource)
        quantities->of[quantities->count++] = NOT_NAMED;
    quantities->of[resource] = value;
}

static void add(Quantities *sum, const Quantities *more)
{
    for (Id r = 0; r < more->count; r++)
        if (more->of[r] != NOT_NAMED)
            set(sum, r, MAX(get(sum, r), 0) + more->of[r]);
}

static void raise_to(Quantities *peak, const Quantities *other)
{
    for (Id r = 0; r < other->count; r++)
        set(peak, r, MAX(get(peak, r), other->of[r]));
}

static void default_to(Quantities *quantities, const Quantities *defaults)
{
    for (Id r = 0; r < defaults->count; r++)
        if (get(quantities, r) == NOT_NAMED)
            set(quantities, r, defaults->of[r]);
}

static const Quantities *read_quantities(Kube *kube, Value map, Quantities *quantities)
{
    quantities->count = 0;
    FOR_EACH_VALUE (entry, value_members(map)) {
        fp_error error;
        Id resource = 0;
        Wide value = 0;
        const char *text = value_text(entry.value, "0");
        if (!draft_resource(kube->draft, entry.key, &resource, &error) ||
            !parse_quantity(text, &value, &error)) {
            value_reject(entry.value, "%s", error.message);
            break;
        }
        /* Large values in thousandths are the API server's own spelling of 1.2Gi. */
        if (resource == RESOURCE_MEMORY && value && value < (Wide)MILLI * MILLI &&
            g_str_has_suffix(text, "m"))
            warn(kube->draft->fleet->warnings, NULL,
                 "memory of %s is thousandths of a byte; %.*sMi was probably meant", text,
                 (int)strlen(text) - 1, text);
        set(quantities, resource, value);
    }
    return quantities;
}

/* Rounds up to millicores, and to whole bytes and devices. */
static GArray *as_amounts(Kube *kube, const Quantities *quantities, Value source)
{
    GArray *amounts = ARRAY_OF(Amount);
    for (Id r = 0; r < quantities->count; r++) {
        const Resource *resource = &draft_resources(kube->draft)[r];
        Wide amount = MAX(quantities->of[r], 0);
        if (r != RESOURCE_CPU)
            amount = (amount + MILLI - 1) / MILLI * dimension_scale(resource->dimension);
        if (amount > MOST_AMOUNT)
            value_reject(source, "the amount of %s is too large", resource->name);
        else if (amount)
            APPEND(amounts, (Amount){r, (int64_t)amount});
    }
    return amounts;
}

Amounts kube_allocatable(Kube *kube, Value allocatable)
{
    Quantities quantities;
    g_autoptr(GArray) amounts =
        as_amounts(kube, read_quantities(kube, allocatable, &quantities), allocatable);
    Amounts interned = {0};
    fp_error error;
    if (!draft_amounts(kube->draft, amounts, &interned, &error))
        value_reject(allocatable, "%s", error.message);
    return interned;
}

static bool resize_is_infeasible(Value status)
{
    FOR_EACH_VALUE (condition, value_elements(AT(status, "conditions")))
        if (value_is(AT(condition.value, "type"), "PodResizePending"))
            return value_is(AT(condition.value, "reason"), "Infeasible");
    return false;
}

static Value status_of(Value container, Value statuses)
{
    const char *name = value_text(AT(container, "name"), "");
    FOR_EACH_VALUE (status, value_elements(statuses))
        if (value_is(AT(status.value, "name"), name))
            return status.value;
    return (Value){NULL, container.reading};
}

/* A pod's request as it is added up, with the containers that set it if those are wanted. */
typedef struct {
    Kube *kube;
    Value status;
    Quantities steady, sidecars, init_peak;
    GString **steady_parts; /* by resource; NULL unless wanted */
    const char **peak_names;
} Sum;

/* `status` is the container's own, and missing for one that cannot be resized. */
static void read_container(Sum *sum, Value container, Value status, Quantities *request)
{
    Quantities other;
    read_quantities(sum->kube, AT(container, "resources", "requests"), request);
    default_to(request, read_quantities(sum->kube, AT(container, "resources", "limits"), &other));
    if (!AT(status, "resources").json)
        return;
    if (resize_is_infeasible(sum->status))
        request->count = 0;
    raise_to(request, read_quantities(sum->kube, AT(status, "resources", "requests"), &other));
    raise_to(request, read_quantities(sum->kube, AT(status, "allocatedResources"), &other));
}

static void add_steady(Sum *sum, Value container, const char *statuses, Quantities *request)
{
    read_container(sum, container, status_of(container, AT(sum->status, statuses)), request);
    add(&sum->steady, request);
    for (Id r = 0; sum->steady_parts && r < request->count; r++) {
        if (request->of[r] <= 0)
            continue;
        Dimension dimension = draft_resources(sum->kube->draft)[r].dimension;
        if (!sum->steady_parts[r])
            sum->steady_parts[r] = g_string_new(NULL);
        text_join(
            sum->steady_parts[r], " + ", "%s %s (%s)", *statuses == 'i' ? "sidecar" : "container",
            value_text(AT(container, "name"), ""),
            format_amount(request->of[r] * dimension_scale(dimension) / MILLI, dimension).text);
    }
}

static void add_containers(Sum *sum, Value spec)
{
    Quantities request;
    FOR_EACH_VALUE (container, value_elements(AT(spec, "containers")))
        add_steady(sum, container.value, "containerStatuses", &request);
    FOR_EACH_VALUE (init, value_elements(AT(spec, "initContainers"))) {
        if (value_is(AT(init.value, "restartPolicy"), "Always")) {
            add_steady(sum, init.value, "initContainerStatuses", &request);
            add(&sum->sidecars, &request);
            continue;
        }
        read_container(sum, init.value, (Value){NULL, spec.reading}, &request);
        add(&request, &sum->sidecars);
        for (Id r = 0; sum->peak_names && r < request.count; r++)
            if (request.of[r] > get(&sum->init_peak, r))
                sum->peak_names[r] = value_text(AT(init.value, "name"), "");
        raise_to(&sum->init_peak, &request);
    }
}

static void list_origins(const Sum *sum, const Quantities *total, const Quantities *pod_level,
                         const Quantities *overhead, GArray *origins)
{
    Interner *interner = sum->kube->interner;
    for (Id r = 0; r < total->count; r++) {
        g_autoptr(GString) parts = sum->steady_parts[r] ? sum->steady_parts[r] : g_string_new(NULL);
        if (get(pod_level, r) != NOT_NAMED)
            g_string_assign(parts, "the pod's own resources");
        else if (get(&sum->init_peak, r) > MAX(get(&sum->steady, r), 0))
            g_string_printf(parts, "init container %s%s", sum->peak_names[r],
                            get(&sum->sidecars, r) > 0 ? ", with the sidecars before it" : "");
        if (get(overhead, r) > 0)
            text_join(parts, " + ", "overhead");
        if (parts->len)
            APPEND(origins,
                   (Label){intern_text(interner, draft_resources(sum->kube->draft)[r].name),
                           intern_text(interner, parts->str)});
    }
}

/* A pod-level limit stands in for a request only where no container asks for the resource. */
static void read_pod_level(Kube *kube, Value spec, const Quantities *containers, Quantities *level)
{
    Quantities limits;
    read_quantities(kube, AT(spec, "resources", "requests"), level);
    read_quantities(kube, AT(spec, "resources", "limits"), &limits);
    for (Id r = 0; r < limits.count; r++)
        if (get(containers, r) != NOT_NAMED)
            limits.of[r] = NOT_NAMED;
    default_to(level, &limits);
}

Request kube_request(Kube *kube, Value spec, Value status, GArray *origins)
{
    GString *steady_parts[MOST_RESOURCES];
    const char *peak_names[MOST_RESOURCES];
    Sum sum; /* not zeroed whole: it is large, and this runs for every pod */
    sum.kube = kube;
    sum.status = status;
    sum.steady.count = sum.sidecars.count = sum.init_peak.count = 0;
    sum.steady_parts = origins ? memset(steady_parts, 0, sizeof steady_parts) : NULL;
    sum.peak_names = origins ? memset(peak_names, 0, sizeof peak_names) : NULL;
    add_containers(&sum, spec);

    Quantities containers, pod_level, overhead, total;
    containers.count = total.count = 0;
    raise_to(&containers, &sum.steady);
    raise_to(&containers, &sum.init_peak);
    read_pod_level(kube, spec, &containers, &pod_level);
    default_to(&total, &pod_level);
    default_to(&total, &containers);
    add(&total, read_quantities(kube, AT(spec, "overhead"), &overhead));
    if (origins)
        list_origins(&sum, &total, &pod_level, &overhead, origins);

    g_autoptr(GArray) amounts = as_amounts(kube, &total, spec);
    Request request = {0};
    fp_error error;
    if (!draft_request(kube->draft, amounts, &request, &error))
        value_reject(spec, "%s", error.message);
    return request;
}
