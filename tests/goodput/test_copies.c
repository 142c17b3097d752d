#include "unit.h"

#include "goodput/copies.h"

#include <fleetplan/goodput.h>

enum {
    HOSTS = 12
};

/* Over every set of so many hosts. Host h is in group h / copies. */
static double survival_by_counting(int copies, int lost)
{
    double sets = 0, survived = 0;
    for (unsigned set = 0; set < 1U << HOSTS; set++) {
        bool gone = false;
        for (unsigned group = (1U << copies) - 1; group < 1U << HOSTS; group <<= copies)
            gone |= (set & group) == group;
        sets += __builtin_popcount(set) == lost;
        survived += __builtin_popcount(set) == lost && !gone;
    }
    return survived / sets;
}

static double survival_by_drawing(int hosts, int copies, int lost)
{
    const int trials = 100000;
    Random random = random_stream(1, 0);
    double survived = 0;
    for (int i = 0; i < trials; i++) {
        Copies state = copies_whole(hosts, copies);
        for (int j = 0; j < lost; j++)
            copies_lose_host(&state, &random);
        survived += !state.gone;
    }
    return survived / trials;
}

TEST(copies_survive_as_often_as_counting_says)
{
    for (int copies = 1; copies <= 4; copies++)
        for (int lost = 1; lost <= HOSTS; lost++)
            assert_near(survival_by_drawing(HOSTS, copies, lost),
                        survival_by_counting(copies, lost), 0.006);
    assert_near(survival_by_drawing(16, 2, 2), 0.9333, 0.005);
    assert_near(survival_by_drawing(16, 2, 3), 0.8, 0.005);
    assert_near(survival_by_drawing(16, 2, 4), 0.6154, 0.005);
}

TEST(the_library_lists_cases_with_the_last_setting_fastest)
{
    fp_goodput_options options = FP_GOODPUT_OPTIONS_INIT;
    options.settings = (const char *[]){"save=1m,5m", "gpus=16384,1.21M", NULL};
    fp_goodput *goodput = NULL;
    fp_error error;
    assert_true(fp_goodput_run(&goodput, &options, &error));
    assert_near(fp_goodput_case(goodput, 1)->goodput, 0.117406, 1e-6);
    assert_null(fp_goodput_case(goodput, 4));
    fp_goodput_free(goodput);

    options.settings = (const char *[]){"gpu=8", NULL};
    assert_false(fp_goodput_run(&goodput, &options, &error));
    assert_contains(error.message, "not a setting");
}

RUN_TESTS(cmocka_unit_test(copies_survive_as_often_as_counting_says),
          cmocka_unit_test(the_library_lists_cases_with_the_last_setting_fastest))
