/* A host program with threads and children of its own. */
#include "capacity/fleets.h"

#include <fleetplan/capacity.h>

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    CALLERS = 3
};

typedef struct {
    const fp_fleet *fleet;
    const fp_buy *shared;
    char *text;
    size_t length;
} Caller;

static void print(fp_report *report, FILE *stream)
{
    fp_report_write(report, FP_FORMAT_JSON, stream, &(fp_error){0});
    fp_report_free(report);
}

static fp_buy *buy_for_growth(const fp_fleet *fleet)
{
    fp_scenario_options scenario = FP_SCENARIO_OPTIONS_INIT;
    scenario.growth = (const char *[]){"60%", NULL};
    scenario.lose = "zone";
    fp_buy_options options = FP_BUY_OPTIONS_INIT;
    options.effort = 0.002;
    options.scenario = &scenario;
    fp_buy *buy = NULL;
    g_assert_true(fp_buy_run(&buy, fleet, &options, &(fp_error){0}));
    return buy;
}

static fp_fit *fit_on_two_threads(const fp_fleet *fleet)
{
    fp_fit_options options = FP_FIT_OPTIONS_INIT;
    options.effort = 0.002;
    options.threads = 2;
    fp_fit *fit = NULL;
    g_assert_true(fp_fit_run(&fit, fleet, &options, &(fp_error){0}));
    return fit;
}

static void *ask_everything(void *argument)
{
    Caller *caller = argument;
    FILE *stream = open_memstream(&caller->text, &caller->length);
    fp_fit *fit = fit_on_two_threads(caller->fleet);
    fp_buy *buy = buy_for_growth(caller->fleet);
    fp_moves *moves = NULL;
    g_assert_true(fp_moves_run(&moves, caller->fleet, NULL, &(fp_error){0}));
    fp_report *reports[4];
    fp_fit_report(&reports[0], fit);
    fp_moves_report(&reports[1], moves);
    fp_buy_report(&reports[2], buy);
    fp_buy_report(&reports[3], caller->shared);
    for (size_t i = 0; i < G_N_ELEMENTS(reports); i++)
        print(reports[i], stream);
    (void)fclose(stream);
    fp_moves_free(moves);
    fp_buy_free(buy);
    fp_fit_free(fit);
    return NULL;
}

TEST(threads_share_a_fleet_and_a_result)
{
    fp_fleet *fleet = busy_fleet(9);
    fp_buy *shared = buy_for_growth(fleet);
    Caller alone = {fleet, shared}, callers[CALLERS];
    pthread_t threads[CALLERS];
    ask_everything(&alone);
    assert_contains(alone.text, "\"cost_at_least\"");
    for (int i = 0; i < CALLERS; i++) {
        callers[i] = (Caller){fleet, shared};
        assert_int_equal(pthread_create(&threads[i], NULL, ask_everything, &callers[i]), 0);
    }
    for (int i = 0; i < CALLERS; i++) {
        pthread_join(threads[i], NULL);
        assert_string_equal(callers[i].text, alone.text);
        free(callers[i].text);
    }
    free(alone.text);
    fp_buy_free(shared);
    fp_fleet_free(fleet);
}

static char *purchase_and_compaction(const fp_fleet *fleet, double effort, int64_t threads)
{
    fp_scenario_options scenario = FP_SCENARIO_OPTIONS_INIT;
    scenario.growth = (const char *[]){"45%", NULL};
    fp_buy_options buying = FP_BUY_OPTIONS_INIT;
    fp_moves_options moving = FP_MOVES_OPTIONS_INIT;
    buying.scenario = &scenario;
    moving.compact = true;
    buying.effort = moving.effort = effort;
    buying.threads = moving.threads = threads;
    fp_buy *buy = NULL;
    fp_moves *moves = NULL;
    assert_true(fp_buy_run(&buy, fleet, &buying, &(fp_error){0}));
    assert_true(fp_moves_run(&moves, fleet, &moving, &(fp_error){0}));
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    fp_report *report = NULL;
    fp_buy_report(&report, buy);
    print(report, stream);
    fp_moves_report(&report, moves);
    print(report, stream);
    (void)fclose(stream);
    fp_moves_free(moves);
    fp_buy_free(buy);
    return text;
}

/* The small fleet's search goes on long enough for threads to try closings ahead. The large one
 * compares with the usual rules beside its search. */
TEST(threads_do_not_change_a_purchase_or_a_compaction)
{
    static const struct {
        int nodes;
        double effort;
    } CASES[] = {{120, 0.12}, {900, 0.01}};
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        fp_fleet *fleet = busy_fleet(CASES[i].nodes);
        char *alone = purchase_and_compaction(fleet, CASES[i].effort, 1),
             *together = purchase_and_compaction(fleet, CASES[i].effort, 3);
        assert_string_equal(together, alone);
        free(alone);
        free(together);
        fp_fleet_free(fleet);
    }
}

TEST(a_forked_child_can_use_threads_again)
{
    fp_fleet *fleet = busy_fleet(9);
    fp_fit *fit = fit_on_two_threads(fleet);
    pid_t child = fork();
    if (!child) {
        alarm(120);
        _exit(fp_fit_class(fit_on_two_threads(fleet), 0)->fits_now !=
              fp_fit_class(fit, 0)->fits_now);
    }
    int status = -1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
    fp_fit_free(fit);
    fp_fleet_free(fleet);
}

RUN_TESTS(cmocka_unit_test(threads_share_a_fleet_and_a_result),
          cmocka_unit_test(threads_do_not_change_a_purchase_or_a_compaction),
          cmocka_unit_test(a_forked_child_can_use_threads_again))
