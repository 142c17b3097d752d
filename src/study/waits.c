/* The nodes that a log of batch jobs needs for its target wait. They hold no other work. */
#include "study/needs.h"

#include "import/load.h"

/* The study's nodes without its workloads, since the log is all that ran on them. */
static bool load_log(Advisers *advisers, const Study *study, const void *key, Fleet **fleet,
                     fp_error *error)
{
    g_autoptr(GArray) dumps = ARRAY_OF(Input);
    FOR_EACH (input, stated_inputs(&study->fleet, "dumps"))
        APPEND(dumps, *input);
    FOR_EACH (input, stated_inputs(&study->waits, "log"))
        APPEND(dumps, *input);
    FleetInputs inputs = {.dumps = VIEW(Inputs, dumps),
                          .nodes = stated_inputs(&study->fleet, "nodes"),
                          .catalogs = stated_inputs(&study->top, "catalog"),
                          .labels = stated_inputs(&study->fleet, "labels")};
    fp_load_options options = {sizeof options,
                               .progress = advisers->progress,
                               .cancel = advisers->options.cancel,
                               .columns = stated_list(&study->fleet, "columns"),
                               .region = stated_text(&study->top, "region"),
                               .jobs_to_replay = true,
                               .threads = advisers->options.threads};
    if (!fleet_load(fleet, &options, inputs, error))
        return false;
    g_hash_table_insert(advisers->fleets, (gpointer)key, *fleet);
    for (size_t i = 0; fp_fleet_warning(*fleet, i); i++)
        warn(advisers->warnings, NULL, "%s", fp_fleet_warning(*fleet, i));
    return true;
}

bool find_queue(Advisers *advisers, Needs *needs, fp_error *error)
{
    const Study *study = needs->study;
    const Section *section = &study->waits;
    if (!section->statements.count)
        return true;
    if (!stated(section, "log") || !stated(section, "target-wait"))
        return fail(error, "waits needs a log of jobs, and a target_wait such as p90=4h") ||
               fail_in_section(section, error);
    fp_queue_options options = FP_QUEUE_OPTIONS_INIT;
    options.policy = stated_text(section, "policy");
    options.target_waits = stated_list(section, "target-wait");
    options.history = is_given(needs->confidence) && stated_number(section, "use-history", true) > 0
                          ? needs->history
                          : NULL;
    options.effort = needs->buying.effort;
    options.seed = advisers->options.seed;
    options.threads = advisers->options.threads;
    options.top = advisers->options.top;
    options.progress = advisers->progress;
    options.cancel = advisers->options.cancel;
    if (stated(section, "demand") &&
        !parse_factor(stated_text(section, "demand"), &options.demand, error))
        return fail_at(error, "{demand}") || fail_in_section(section, error);
    const void *sources[] = {section->statements.items,
                             study->fleet.statements.items,
                             stated_inputs(&study->top, "catalog").items,
                             stated_text(&study->top, "region"),
                             stated_text(&study->top, "effort"),
                             options.history};
    const void *key = intern(advisers->interner, sources, sizeof sources);
    fp_queue *queue = g_hash_table_lookup(advisers->queues, key);
    Fleet *fleet = NULL;
    if (!queue) {
        if (!load_log(advisers, study, key, &fleet, error))
            return false; /* its message names the file */
        if (!fp_queue_run(&queue, fleet, &options, error))
            return fail_in_section(section, error);
        g_hash_table_insert(advisers->queues, (gpointer)key, queue);
    }
    needs->queue = queue;
    return true;
}
