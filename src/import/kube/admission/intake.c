#include "import/kube/admission/intake.h"

#include "text/text.h"

static const char *text_of(Kube *kube, Value value)
{
    return intern_text(kube->interner, value_text(value, NULL));
}

static void add_containers(Kube *kube, Value list, bool are_init, GArray *containers)
{
    FOR_EACH_VALUE (entry, value_elements(list)) {
        Value resources = AT(entry.value, "resources");
        ResourceList requests = kube_resource_list(kube, AT(resources, "requests")),
                     limits = kube_resource_list(kube, AT(resources, "limits"));
        const char *name = text_of(kube, AT(entry.value, "name"));
        ContainerKind kind = !are_init ? CONTAINER_MAIN
                             : value_is(AT(entry.value, "restartPolicy"), "Always")
                                 ? CONTAINER_SIDECAR
                                 : CONTAINER_INIT;
        APPEND(containers,
               (Container){name ? name : intern_printf(kube->interner, "%u", containers->len + 1),
                           {resource_list_or(kube->interner, requests, limits), limits},
                           kind});
    }
}

static bool crosses_namespaces(Value term)
{
    return value_length(AT(term, "namespaces")) || AT(term, "namespaceSelector").json;
}

static bool any_crosses_namespaces(Value terms)
{
    bool any = false;
    FOR_EACH_VALUE (term,
                    value_elements(AT(terms, "requiredDuringSchedulingIgnoredDuringExecution")))
        any |= crosses_namespaces(term.value);
    FOR_EACH_VALUE (term,
                    value_elements(AT(terms, "preferredDuringSchedulingIgnoredDuringExecution")))
        any |= crosses_namespaces(AT(term.value, "podAffinityTerm"));
    return any;
}

static int64_t read_traits(Value spec)
{
    bool crosses = any_crosses_namespaces(AT(spec, "affinity", "podAffinity")) ||
                   any_crosses_namespaces(AT(spec, "affinity", "podAntiAffinity"));
    return (AT(spec, "activeDeadlineSeconds").json ? TRAIT_DEADLINE : 0) |
           (crosses ? TRAIT_CROSS_NAMESPACE : 0);
}

Intake kube_intake(Kube *kube, Value spec)
{
    g_autoptr(GArray) containers = ARRAY_OF(Container);
    add_containers(kube, AT(spec, "initContainers"), true, containers);
    add_containers(kube, AT(spec, "containers"), false, containers);
    Intake intake = {.containers = INTERN_LIST(Containers, kube->intakes, containers),
                     .own = {kube_resource_list(kube, AT(spec, "resources", "requests")),
                             kube_resource_list(kube, AT(spec, "resources", "limits"))},
                     .overhead = kube_resource_list(kube, AT(spec, "overhead")),
                     .priority_class = text_of(kube, AT(spec, "priorityClassName")),
                     .traits = read_traits(spec)};
    FOR_EACH (limit, intake.own[SIDE_LIMITS]) {
        Wide request = intake_total(&intake, SIDE_REQUESTS, limit->name);
        intake.own[SIDE_REQUESTS] =
            resource_list_with(kube->interner, intake.own[SIDE_REQUESTS], limit->name,
                               request == UNSTATED ? limit->thousandths : request);
    }
    return intake;
}

void intake_write_resources(json_object *holder, const ResourceList states[SIDES])
{
    json_object *resources = json_object_object_get(holder, "resources");
    if (!resources)
        json_object_object_add(holder, "resources", resources = json_object_new_object());
    json_object_object_add(resources, "requests", resource_list_json(states[SIDE_REQUESTS]));
    json_object_object_add(resources, "limits", resource_list_json(states[SIDE_LIMITS]));
}

Wide intake_total(const Intake *intake, ResourceSide side, const char *name)
{
    if (resource_list_find(intake->own[side], name) != UNSTATED)
        return resource_list_find(intake->own[side], name);
    Wide running = 0, peak = UNSTATED;
    FOR_EACH (container, intake->containers) {
        int64_t amount = resource_list_find(container->states[side], name);
        if (amount == UNSTATED)
            continue;
        peak = MAX(peak, running + amount);
        running += container->kind == CONTAINER_INIT ? 0 : amount;
    }
    return peak;
}

const Container *intake_silent_on(const Intake *intake, ResourceSide side, const char *name)
{
    FOR_EACH (container, intake->containers)
        if (resource_list_find(container->states[side], name) == UNSTATED)
            return container;
    return NULL;
}

static Wide requested(const Intake *intake, const Resource *resource)
{
    const char *name = text_equal(resource->name, "disk") ? "ephemeral-storage" : resource->name;
    Wide thousandths = MAX(intake_total(intake, SIDE_REQUESTS, name), 0);
    return (thousandths * dimension_scale(resource->dimension) + MILLI - 1) / MILLI;
}

/* GPUs are left alone, since a request counts them in more than one way. */
void kube_change_intake(Kube *kube, Pod *pod, Intake intake)
{
    Spec spec = *pod->template->spec;
    g_autoptr(GArray) amounts = ARRAY_OF(Amount);
    for (Id r = 0; r < (Id)kube->draft->resources->len; r++) {
        const Resource *resource = &draft_resources(kube->draft)[r];
        Wide amount = amounts_find(spec.request.amounts, r);
        if (r != RESOURCE_GPU && !resource->is_gpu_type)
            amount += MAX(requested(&intake, resource) - requested(pod->intake, resource), 0);
        APPEND(amounts, (Amount){r, (int64_t)MIN(amount, MOST_AMOUNT)});
    }
    spec.request.amounts = amounts_intern(kube->interner, amounts);
    kube_respec(kube, pod, spec);
    pod->intake = INTERN_VALUE(kube->intakes, intake);
}

static const Container *container_named(Containers containers, const char *name)
{
    FOR_EACH (container, containers)
        if (container->name == name)
            return container;
    return NULL;
}

/* What neither template states was a default. What both state may have been raised by a webhook. */
static ResourceList carried_over(Interner *interner, ResourceList fresh, ResourceList made,
                                 ResourceList running)
{
    FOR_EACH (quantity, running) {
        int64_t now = resource_list_find(fresh, quantity->name),
                then = resource_list_find(made, quantity->name);
        if ((now == UNSTATED) == (then == UNSTATED) && quantity->thousandths > then)
            fresh = resource_list_with(interner, fresh, quantity->name,
                                       (Wide)now + quantity->thousandths - then);
    }
    return fresh;
}

static void add_injected(Containers known, Containers running, bool are_main, GArray *containers)
{
    FOR_EACH (container, running)
        if ((container->kind == CONTAINER_MAIN) == are_main &&
            !container_named(known, container->name))
            APPEND(containers, *container);
}

Intake intake_carried_over(Kube *kube, Intake fresh, const Intake *made, const Intake *running)
{
    g_autoptr(GArray) known = ARRAY_OF(Container);
    g_array_append_vals(known, made->containers.items, (guint)made->containers.count);
    g_array_append_vals(known, fresh.containers.items, (guint)fresh.containers.count);

    g_autoptr(GArray) containers = ARRAY_OF(Container);
    add_injected(VIEW(Containers, known), running->containers, false, containers);
    FOR_EACH (stated, fresh.containers) {
        Container container = *stated;
        const Container *then = container_named(made->containers, stated->name),
                        *became = container_named(running->containers, stated->name);
        for (ResourceSide side = 0; then && became && side < SIDES; side++)
            container.states[side] = carried_over(kube->interner, stated->states[side],
                                                  then->states[side], became->states[side]);
        APPEND(containers, container);
    }
    add_injected(VIEW(Containers, known), running->containers, true, containers);
    fresh.containers = INTERN_LIST(Containers, kube->intakes, containers);
    return fresh;
}
