/* Every source into one fleet. */
#include "import/inventory.h"
#include "import/kube.h"

#include "base/text.h"

static bool name_sources(const fp_load_options *options, Draft *draft, fp_error *error)
{
    const char *const *const lists[] = {options->dumps,     options->nodes,    options->workloads,
                                        options->manifests, options->catalogs, options->mixes};
    g_autoptr(GString) names = g_string_new(NULL);
    int from_stdin = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        FOR_EACH_TEXT (path, lists[i]) {
            from_stdin += text_equal(*path, "-");
            text_join(names, ", ", "%s", text_equal(*path, "-") ? "standard input" : *path);
        }
    }
    draft->fleet->source = pool_text(draft->pool, names->str);
    if (!names->len)
        return fail(error, "there is no input; give a Kubernetes dump, or CSV files of nodes and "
                           "workloads");
    return from_stdin < 2 || fail(error, "standard input (-) can be read only once");
}

static bool read_sources(const fp_load_options *options, Inventory *inventory, fp_error *error)
{
    g_autoptr(Kube) kube = kube_new(inventory->draft, options->expendable_below);
    FOR_EACH_TEXT (path, options->dumps)
        if (!kube_read(kube, *path, false, error))
            return false;
    FOR_EACH_TEXT (path, options->manifests)
        if (!kube_read(kube, *path, true, error))
            return false;
    FOR_EACH_TEXT (path, options->nodes)
        if (!inventory_read_nodes(inventory, *path, error))
            return false;
    FOR_EACH_TEXT (path, options->catalogs)
        if (!inventory_read_catalog(inventory, *path, error))
            return false;
    kube_finish(kube);
    /* First, so that what a scheduler expects does not depend on what then arrives. */
    FOR_EACH_TEXT (path, options->mixes)
        if (!inventory_read_mix(inventory, *path, error))
            return false;
    FOR_EACH_TEXT (path, options->workloads)
        if (!inventory_read_workloads(inventory, *path, (fp_times)options->times, error))
            return false;
    FOR_EACH_TEXT (shape, options->shapes)
        if (!inventory_read_shape(inventory, *shape, error))
            return false;
    return true;
}

static void warn_of_idle_prices(const Fleet *fleet)
{
    g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
    for (Id n = 0; fleet->catalog.count && n < fleet->node_count; n++)
        if (!n || fleet->nodes[n].type != fleet->nodes[n - 1].type)
            g_hash_table_add(used, (gpointer)fleet_catalog_row(fleet, &fleet->nodes[n]));
    FOR_EACH (row, fleet->catalog)
        if (!row->node.allocatable.count && !g_hash_table_contains(used, row))
            warn(fleet->warnings, row->node.name, "the catalog prices types that no node has");
}

bool fp_fleet_load(fp_fleet **fleet, const fp_load_options *given, fp_error *error)
{
    *fleet = NULL;
    fp_load_options options = FP_LOAD_OPTIONS_INIT;
    g_autoptr(Draft) draft = draft_new();
    g_autoptr(Inventory) inventory = inventory_new(draft);
    if (!adopt_options(&options, sizeof options, given, error) ||
        !name_sources(&options, draft, error) || !read_sources(&options, inventory, error))
        return false;

    g_autoptr(Fleet) built = draft_finish(draft, error);
    if (!built || !inventory_seat(inventory, built, error))
        return false;
    warn_of_idle_prices(built);
    built->warning_lines = warnings_lines(built->warnings);
    *fleet = g_steal_pointer(&built);
    return true;
}
