/* Finds the objects of a file, in lists or not, and the kind of each. */
#include "import/kube/kinds.h"
#include "import/kube/kube.h"
#include "import/kube/records/applied.h"
#include "text/text.h"

#include <string.h>

enum {
    MOST_KINDLESS = 100000
};

static const char *kind_of(json_object *object)
{
    json_object *kind = json_object_object_get(object, "kind");
    return json_object_is_type(kind, json_type_string) ? json_object_get_string(kind) : NULL;
}

/* "Pod" for a PodList; NULL for a plain List. */
static const char *kind_in_list(Kube *kube, json_object *list)
{
    const char *kind = kind_of(list);
    if (!kind || !g_str_has_suffix(kind, "List") || text_equal(kind, "List"))
        return NULL;
    return intern_printf(kube->interner, "%.*s", (int)(strlen(kind) - strlen("List")), kind);
}

/* A list with sorted keys names its kind last. Pods and nodes are too many to hold until then. */
static const char *kind_by_shape(json_object *object)
{
    if (json_object_object_get(json_object_object_get(object, "spec"), "containers"))
        return "Pod";
    if (json_object_object_get(json_object_object_get(object, "status"), "allocatable"))
        return "Node";
    return NULL;
}

/* Among the files of a folder, that is no fault. */
static bool pass_over(const Kube *kube, const Piece *piece, fp_error *error)
{
    return kube->folder.is_open ||
           fail_file(error, piece->file, piece->line,
                     "this is not a Kubernetes object, since it has no kind; give the output of "
                     "kubectl get -o json, or for CSV use {nodes} and {workloads}");
}

static bool on_document(void *context, const Piece *document, fp_error *error);

static bool on_item(void *context, const Piece *item, json_object *list, fp_error *error)
{
    Kube *kube = context;
    if (!json_object_is_type(item->json, json_type_object))
        return pass_over(kube, item, error);
    if (json_object_object_get(item->json, "items"))
        return on_document(kube, item, error);

    const char *kind = kind_of(item->json);
    kind = kind ? kind : kind_in_list(kube, list);
    kind = kind ? kind : kind_by_shape(item->json);
    if (kind)
        return kube_read_object(kube, item, kind, error);
    if (!json_object_object_get(item->json, "metadata"))
        return pass_over(kube, item, error);
    if (kube->kindless->len == MOST_KINDLESS)
        return fail_file(error, item->file, item->line,
                         "more items with no kind than the limit of %d", MOST_KINDLESS);
    json_object_get(item->json);
    g_ptr_array_add(kube->kindless, g_memdup2(item, sizeof *item));
    return true;
}

static bool finish_list(Kube *kube, const Piece *list, json_object *items, fp_error *error)
{
    /* Only a list within a list, as jq --slurp makes, still has its items. */
    for (size_t i = 0; i < json_object_array_length(items); i++) {
        Piece item = {json_object_array_get_idx(items, i), list->file, list->line};
        if (!on_item(kube, &item, list->json, error))
            return false;
    }
    /* kubectl sorts the keys. */
    if (list->is_yaml && !kind_of(list->json) && json_object_object_get(list->json, "apiVersion"))
        return fail_file(error, list->file, list->line,
                         "this list has no kind, which kubectl writes last; the file was cut "
                         "short, so get it again");
    const char *kind = kind_of(list->json) ? kind_in_list(kube, list->json) : kube->folder.kind;
    for (guint i = 0; i < kube->kindless->len; i++) {
        const Piece *item = kube->kindless->pdata[i];
        if (!(kind ? kube_read_object(kube, item, kind, error) : pass_over(kube, item, error)))
            return false;
    }
    g_ptr_array_set_size(kube->kindless, 0);

    json_object *metadata = json_object_object_get(list->json, "metadata");
    if (json_object_get_string_len(json_object_object_get(metadata, "continue")))
        warn(kube->draft->fleet->warnings, list->file,
             "a list is only one page of several; the figures are right only if every page is "
             "given");
    return true;
}

static bool on_document(void *context, const Piece *document, fp_error *error)
{
    json_object *items = json_object_object_get(document->json, "items");
    if (json_object_is_type(items, json_type_array))
        return finish_list(context, document, items, error);
    const char *kind = kind_of(document->json);
    if (!kind)
        return pass_over(context, document, error);
    if (g_str_has_suffix(kind, "List"))
        return !items || fail_file(error, document->file, document->line,
                                   "items: the value should be a list");
    return kube_read_object(context, document, kind, error);
}

static bool spares_pods(const Kube *kube)
{
    const GArray *objects = kube->release->objects;
    for (guint i = 0; i < objects->len; i++)
        if (text_equal(g_array_index(objects, Applied, i).ref.kind, "Pod"))
            return false;
    return kube_release_is_at(kube, RELEASE_MEETS_CLUSTER);
}

bool kube_read(Kube *kube, Source *source, bool is_manifest, fp_error *error)
{
    /* The scores read the first. A release compares whole objects with its own, and so can spare
     * only the pods, if it has none itself. */
    static const char *const UNREAD[] = {
        "images",       "env",    "envFrom", "command",       "args",
        "volumeMounts", "podIPs", "hostIPs", "managedFields", NULL};
    DocumentVisitor visitor = {
        "items",
        on_item,
        on_document,
        kube,
        .is_like_kubectl = true,
        .unread_lists =
            kube->release && !spares_pods(kube) ? NULL : UNREAD + kube->reads_preferences,
        .unread_only_in = kube->release ? "{\"apiVersion\":\"v1\",\"kind\":\"Pod\"," : NULL,
        .threads = kube->threads};
    guint before = kube->controllers->len;
    kube->in_manifest = is_manifest;
    if (!document_read_from(source, &visitor, error))
        return false;
    for (guint i = before; i < kube->controllers->len; i++)
        if (!text_equal(g_array_index(kube->controllers, Controller, i).ref.kind, "DaemonSet"))
            return true;
    return !is_manifest || kube_release_is_at(kube, RELEASE_IS_READ) ||
           fail_file(error, source_name(source), 0,
                     "the file holds no Pod, Deployment, StatefulSet, Job or CronJob; check the "
                     "spelling and letter case of its kind");
}
