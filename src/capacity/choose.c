#include "capacity/choose.h"

#include "base/text.h"

enum {
    MOST_NAMES_LISTED = 5
};

static void add_matches(const Fleet *fleet, const char *glob, GArray *classes)
{
    g_autoptr(GPatternSpec) pattern = g_pattern_spec_new(glob);
    for (Id c = 0; c < fleet->class_count; c++)
        if (fleet->classes[c].role == ROLE_DEMAND &&
            g_pattern_spec_match_string(pattern, fleet->classes[c].name))
            APPEND(classes, c);
}

bool choose_classes(const Fleet *fleet, const char *pattern, GArray *classes, fp_error *error)
{
    static const char *const frames[][2] = {{"", ""}, {"*/", ""}, {"*/", "#*"}, {"*", "*"}};
    g_autoptr(GString) glob = g_string_new_len(NULL, 0);
    g_autofree char *valid = g_utf8_make_valid(pattern, -1);
    guint before = classes->len;
    for (size_t i = 0; i < G_N_ELEMENTS(frames) && classes->len == before; i++) {
        g_string_printf(glob, "%s%s%s", frames[i][0], valid, frames[i][1]);
        g_string_replace(glob, "..", "*", 0);
        add_matches(fleet, glob->str, classes);
    }
    return classes->len > before ||
           fail(error,
                "no class matches \"%s\"; fit --all lists them, which leaves out DaemonSets "
                "and placeholders",
                pattern);
}

bool choose_class(const Fleet *fleet, const char *pattern, Id *class, fp_error *error)
{
    g_autoptr(GArray) matches = ARRAY_OF(Id);
    if (!choose_classes(fleet, pattern, matches, error))
        return false;
    *class = g_array_index(matches, Id, 0);
    if (matches->len == 1)
        return true;
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < MIN(matches->len, MOST_NAMES_LISTED); i++)
        text_join(names, ", ", "%s", fleet->classes[g_array_index(matches, Id, i)].name);
    return fail(error, "\"%s\" matches %u classes; name one of %s%s", pattern, matches->len,
                names->str, matches->len > MOST_NAMES_LISTED ? " and so on" : "");
}

bool choose_nodes(const Fleet *fleet, const char *text, bool *chosen, fp_error *error)
{
    g_autoptr(Pool) pool = pool_new();
    Selector selector;
    if (!selector_parse(text, fleet->loaded->spellings, pool, &selector, error))
        return false;
    bool any = false;
    for (Id n = 0; n < fleet->node_count; n++)
        any |= chosen[n] = selector_matches(selector, fleet->nodes[n].labels, fleet->nodes[n].name);
    return any || fail(error, "no node matches \"%s\"", text);
}

const char *choose_label(const Fleet *fleet, const char *key, fp_error *error)
{
    const char *spelled = spelled_topology(fleet->loaded->spellings, key);
    if (!spelled)
        fail(error, "no node has the label \"%s\"", key);
    return spelled;
}
