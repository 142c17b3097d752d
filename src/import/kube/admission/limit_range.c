#include "import/kube/admission/limit_range.h"

#include "text/text.h"

/* The API server fills in these defaults of the defaults as it stores a LimitRange. */
static RangeItem read_item(Kube *kube, Value entry)
{
    Interner *interner = kube->interner;
    RangeItem item = {intern_text(interner, value_text(AT(entry, "type"), "")),
                      kube_resource_list(kube, AT(entry, "min")),
                      kube_resource_list(kube, AT(entry, "max")),
                      kube_resource_list(kube, AT(entry, "maxLimitRequestRatio"))};
    if (!*item.type)
        value_reject(entry, "the limit needs a type, such as Container");
    if (!text_equal(item.type, "Container"))
        return item;
    ResourceList limits =
        resource_list_or(interner, kube_resource_list(kube, AT(entry, "default")), item.max);
    ResourceList requests =
        resource_list_or(interner, kube_resource_list(kube, AT(entry, "defaultRequest")), limits);
    item.defaults[SIDE_LIMITS] = limits;
    item.defaults[SIDE_REQUESTS] = resource_list_or(interner, requests, item.min);
    return item;
}

void kube_read_limit_range(Kube *kube, Value object, Ref ref)
{
    g_autoptr(GArray) items = ARRAY_OF(RangeItem);
    FOR_EACH_VALUE (entry, value_elements(AT(object, "spec", "limits")))
        APPEND(items, read_item(kube, entry.value));
    LimitRange range = {{kube_name(kube, ref), kube->in_manifest},
                        INTERN_LIST(RangeItems, kube->interner, items)};
    SpacePolicy *policy = space_policy(kube, ref.space);
    policy_put(policy->ranges, &range.id);
    if (!kube->in_manifest)
        policy_put(policy->ranges_today, &range.id);
}

static ResourceList defaults_of(Interner *interner, LimitRanges ranges, ResourceSide side)
{
    ResourceList defaults = {0};
    FOR_EACH (range, ranges)
        FOR_EACH (item, range->items)
            defaults = resource_list_or(interner, defaults, item->defaults[side]);
    return defaults;
}

Intake limit_ranges_default(Kube *kube, LimitRanges ranges, Intake intake)
{
    Interner *interner = kube->interner;
    g_autoptr(GArray) containers = ARRAY_OF(Container);
    FOR_EACH (stated, intake.containers) {
        Container container = *stated;
        for (ResourceSide side = 0; side < SIDES; side++)
            container.states[side] = resource_list_or(interner, stated->states[side],
                                                      defaults_of(interner, ranges, side));
        APPEND(containers, container);
    }
    intake.containers = INTERN_LIST(Containers, kube->intakes, containers);
    return intake;
}

static bool is_disputed(LimitRanges ranges, ResourceSide side, const Quantity *quantity)
{
    FOR_EACH (range, ranges) {
        FOR_EACH (item, range->items) {
            int64_t other = resource_list_find(item->defaults[side], quantity->name);
            if (other != UNSTATED && other != quantity->thousandths)
                return true;
        }
    }
    return false;
}

const char *limit_ranges_dispute(LimitRanges ranges, const Intake *intake)
{
    FOR_EACH (range, ranges)
        FOR_EACH (item, range->items)
            for (ResourceSide side = 0; side < SIDES; side++)
                FOR_EACH (quantity, item->defaults[side])
                    if (intake_silent_on(intake, side, quantity->name) &&
                        is_disputed(ranges, side, quantity))
                        return quantity->name;
    return NULL;
}

/* What an item of a LimitRange is held against: a container, or with none the whole pod. */
typedef struct {
    Interner *interner;
    const char *range;
    const Intake *intake;
    const Container *container;
} RangeSubject;

static Wide stated_by(const RangeSubject *subject, ResourceSide side, const char *name)
{
    return subject->container ? resource_list_find(subject->container->states[side], name)
                              : intake_total(subject->intake, side, name);
}

/* `rule` is such as "of at least". */
static const char *broken(const RangeSubject *subject, const char *name, const char *rule,
                          Formatted bound)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (ResourceSide side = 0; side < SIDES; side++) {
        const char *word = side == SIDE_LIMITS ? "limit" : "request";
        Wide amount = stated_by(subject, side, name);
        if (amount == UNSTATED)
            text_join(text, " and ", "no %s", word);
        else
            text_join(text, " and ", "a %s of %s", word, format_quantity(name, amount).text);
    }
    const Container *container = subject->container;
    return intern_printf(subject->interner, "%s wants %s %s %s; %s%s has %s", subject->range, name,
                         rule, bound.text, container ? "container " : "the pod",
                         container ? container->name : "", text->str);
}

static const char *item_refuses(const RangeItem *item, const RangeSubject *subject)
{
    FOR_EACH (min, item->min) {
        Wide limit = stated_by(subject, SIDE_LIMITS, min->name);
        if (stated_by(subject, SIDE_REQUESTS, min->name) < min->thousandths ||
            (limit != UNSTATED && limit < min->thousandths))
            return broken(subject, min->name, "of at least",
                          format_quantity(min->name, min->thousandths));
    }
    FOR_EACH (max, item->max) {
        Wide limit = stated_by(subject, SIDE_LIMITS, max->name);
        if (limit == UNSTATED ||
            MAX(limit, stated_by(subject, SIDE_REQUESTS, max->name)) > max->thousandths)
            return broken(subject, max->name, "limited to at most",
                          format_quantity(max->name, max->thousandths));
    }
    FOR_EACH (ratio, item->ratio) {
        Wide request = stated_by(subject, SIDE_REQUESTS, ratio->name),
             limit = stated_by(subject, SIDE_LIMITS, ratio->name);
        if (request <= 0 || limit <= 0 ||
            (double)limit / (double)request * MILLI > (double)ratio->thousandths)
            return broken(subject, ratio->name, "with a ratio of limit to request of at most",
                          format_amount(ratio->thousandths, DIMENSION_NUMBER));
    }
    return NULL;
}

static const char *item_refuses_pod(const RangeItem *item, RangeSubject subject)
{
    if (!text_equal(item->type, "Container"))
        return text_equal(item->type, "Pod") ? item_refuses(item, &subject) : NULL;
    const char *refusal = NULL;
    FOR_EACH (container, subject.intake->containers) {
        subject.container = container;
        refusal = refusal ? refusal : item_refuses(item, &subject);
    }
    return refusal;
}

const char *limit_ranges_refuse_pod(Interner *interner, LimitRanges ranges, const Intake *intake)
{
    const char *refusal = NULL;
    FOR_EACH (range, ranges)
        FOR_EACH (item, range->items)
            if (!refusal)
                refusal = item_refuses_pod(item, (RangeSubject){interner, range->id.name, intake});
    return refusal;
}

static const char *item_refuses_claim(Interner *interner, const LimitRange *range,
                                      const RangeItem *item, const NewClaim *claim)
{
    int64_t min = resource_list_find(item->min, "storage"),
            max = resource_list_find(item->max, "storage");
    Wide size = (Wide)claim->bytes * MILLI;
    bool is_small = size < min;
    if (!size || (!is_small && (max == UNSTATED || size <= max)))
        return NULL;
    return intern_printf(interner, "%s wants claims of at %s %s; a new pod's claim asks for %s",
                         range->id.name, is_small ? "least" : "most",
                         format_quantity("storage", is_small ? min : max).text,
                         format_quantity("storage", size).text);
}

const char *limit_ranges_refuse_claims(Interner *interner, LimitRanges ranges, NewClaims claims)
{
    const char *refusal = NULL;
    FOR_EACH (range, ranges)
        FOR_EACH (item, range->items)
            FOR_EACH (claim, claims)
                if (!refusal && text_equal(item->type, "PersistentVolumeClaim"))
                    refusal = item_refuses_claim(interner, range, item, claim);
    return refusal;
}

const char *request_above_limit(Interner *interner, const Intake *stated, const Intake *defaulted)
{
    for (size_t c = 0; c < defaulted->containers.count; c++) {
        const Container *container = &defaulted->containers.items[c];
        FOR_EACH (limit, container->states[SIDE_LIMITS]) {
            int64_t request = resource_list_find(container->states[SIDE_REQUESTS], limit->name);
            if (request <= limit->thousandths)
                continue;
            bool is_default = resource_list_find(stated->containers.items[c].states[SIDE_LIMITS],
                                                 limit->name) == UNSTATED;
            return intern_printf(interner, "container %s requests %s %s, above %s limit of %s",
                                 container->name, format_quantity(limit->name, request).text,
                                 limit->name, is_default ? "a LimitRange's default" : "its own",
                                 format_quantity(limit->name, limit->thousandths).text);
        }
    }
    return NULL;
}
