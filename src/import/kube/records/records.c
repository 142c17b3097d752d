#include "import/kube/records/records.h"

#include "text/text.h"

static void piece_free(gpointer piece)
{
    json_object_put(((Piece *)piece)->json);
    g_free(piece);
}

static void controller_clear(gpointer controller)
{
    g_free(((Controller *)controller)->json);
}

Kube *kube_new(Draft *draft, Expendable expendable)
{
    Kube *kube = g_new(Kube, 1);
    *kube = (Kube){.draft = draft,
                   .interner = draft->interner,
                   .templates = interner_new(),
                   .intakes = interner_new(),
                   .listed = interner_new(),
                   .listed_groups = g_ptr_array_new(),
                   .expendable = expendable,
                   .nominations = ARRAY_OF(Nomination),
                   .pods = ARRAY_OF(Pod),
                   .controllers = ARRAY_OF(Controller),
                   .budgets = ARRAY_OF(BudgetObject),
                   .node_pools = ARRAY_OF(NodePool),
                   .virtual_nodes = ARRAY_OF(Node),
                   .facts = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                   .records = g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
                                                    (GDestroyNotify)g_array_unref),
                   .origins = g_hash_table_new(NULL, NULL),
                   .device_objects = g_hash_table_new(NULL, NULL),
                   .kindless = g_ptr_array_new_with_free_func(piece_free)};
    g_array_set_clear_func(kube->controllers, controller_clear);
    return kube;
}

void kube_free(Kube *kube)
{
    g_array_unref(kube->pods);
    g_array_unref(kube->nominations);
    g_array_unref(kube->controllers);
    g_array_unref(kube->budgets);
    g_array_unref(kube->node_pools);
    g_array_unref(kube->virtual_nodes);
    g_hash_table_unref(kube->facts);
    g_hash_table_unref(kube->records);
    g_hash_table_unref(kube->origins);
    g_hash_table_unref(kube->device_objects);
    g_ptr_array_unref(kube->kindless);
    g_ptr_array_unref(kube->listed_groups);
    interner_free(kube->listed);
    interner_free(kube->templates);
    interner_free(kube->intakes);
    g_free(kube);
}

Ref kube_ref(Kube *kube, const char *space, const char *kind, const char *name)
{
    Interner *interner = kube->interner;
    return (Ref){intern_text(interner, space), intern_text(interner, kind),
                 intern_text(interner, name)};
}

Facts *kube_facts(Kube *kube, Ref ref)
{
    const Ref *key = INTERN_VALUE(kube->interner, ref);
    Facts *facts = g_hash_table_lookup(kube->facts, key);
    if (!facts)
        g_hash_table_insert(kube->facts, (gpointer)key, facts = g_new0(Facts, 1));
    return facts;
}

const char **kube_listed_group(Kube *kube, Ref ref)
{
    Id number = intern_number(kube->listed, &ref, sizeof ref);
    g_ptr_array_set_size(kube->listed_groups, interned_count(kube->listed));
    return (const char **)&kube->listed_groups->pdata[number];
}

GArray *kube_records(Kube *kube, const char *type, guint size)
{
    GArray *records = g_hash_table_lookup(kube->records, type);
    if (!records)
        g_hash_table_insert(kube->records, (gpointer)type,
                            records = g_array_new(FALSE, TRUE, size));
    return records;
}

const char *kube_name(Kube *kube, Ref ref)
{
    return intern_printf(kube->interner, "%s%s%s/%s", ref.space ? ref.space : "",
                         ref.space ? "/" : "", ref.kind, ref.name ? ref.name : "unnamed");
}

void kube_respec(Kube *kube, Pod *pod, Spec spec)
{
    Template template = *pod->template;
    template.spec = INTERN_VALUE(kube->interner, spec);
    kube_retemplate(kube, pod, template);
}

void kube_retemplate(Kube *kube, Pod *pod, Template template)
{
    gpointer origins = g_hash_table_lookup(kube->origins, pod->template);
    pod->template = INTERN_VALUE(kube->templates, template);
    if (!g_hash_table_contains(kube->origins, pod->template))
        g_hash_table_insert(kube->origins, (gpointer)pod->template, origins);
}

Ref kube_controller_of(Kube *kube, Value object, const char *space)
{
    Value owners = AT(object, "metadata", "ownerReferences");
    FOR_EACH_VALUE (owner, value_elements(owners))
        if (value_flag(AT(owner.value, "controller"), value_length(owners) == 1))
            return kube_ref(kube, space, value_text(AT(owner.value, "kind"), "Owner"),
                            value_text(AT(owner.value, "name"), "unnamed"));
    return kube_ref(kube, space, "Pod", NULL);
}

Lineage kube_step_up(Kube *kube, Lineage link)
{
    const Ref *maker = kube_facts(kube, link.at)->maker;
    return maker ? (Lineage){*maker, link.depth + 1} : (Lineage){.depth = LONGEST_OWNER_CHAIN};
}

int64_t kube_count(Value value, int64_t otherwise)
{
    int64_t count = value_integer(value, otherwise);
    if (count < 0)
        value_reject(value, "the value must be 0 or more");
    return MAX(count, 0);
}

int64_t kube_scaled(const char *text, int64_t total)
{
    char *end = NULL;
    gint64 number = g_ascii_strtoll(text, &end, 10);
    if (end == text || number < 0 || number > INT32_MAX || (*end && !text_equal(end, "%")))
        return -1;
    return *end ? (number * total + 99) / 100 : number;
}
