#include "unit.h"

#include "capacity/bound/aggregate.h"
#include "capacity/fit/fit.h"
#include "capacity/search/homecoming.h"
#include "capacity/search/search.h"

enum {
    NODES = 5,
    KINDS = 4,
    AMPLE_WORK = 100000000
};

static Fleet *random_fleet(Random *random)
{
    g_autoptr(GString) nodes = g_string_new("name,cpu,memory_gib,id\n");
    g_autoptr(GString) work = g_string_new("name,count,node,cpu,memory_gib,requires\n");
    int free[NODES][2], size[KINDS][2], shunned[KINDS];
    for (int n = 0; n < NODES; n++) {
        for (int d = 0; d < 2; d++)
            free[n][d] = 4 + random_below(random, 6);
        g_string_append_printf(nodes, "n%d,%d,%d,%d\n", n, free[n][0], free[n][1], n);
    }
    for (int k = 0; k < KINDS; k++) {
        for (int d = 0; d < 2; d++)
            size[k][d] = 1 + random_below(random, 4);
        shunned[k] = random_below(random, NODES);
        g_string_append_printf(work, "k%d,0,,%d,%d,id!=%d\n", k, size[k][0], size[k][1],
                               shunned[k]);
    }
    for (int i = 0; i < 9; i++) {
        int k = random_below(random, KINDS), n = random_below(random, NODES);
        if (n == shunned[k] || free[n][0] < size[k][0] || free[n][1] < size[k][1])
            continue;
        for (int d = 0; d < 2; d++)
            free[n][d] -= size[k][d];
        g_string_append_printf(work, "k%d,1,n%d,,,\n", k, n);
    }
    return fleet_from_csv(nodes->str, work->str);
}

static void start_afresh(Mover *mover, Random random)
{
    mover_return(mover, (Checkpoint){0});
    mover->random = random;
    mover->budget = budget_of(AMPLE_WORK, NULL);
}

/* Large fleets get only the local search, so it is held to the truth where that can be had. */
TEST(the_local_search_nearly_always_finds_the_best)
{
    int gains = 0, found = 0, tighter = 0;
    for (uint64_t seed = 0; seed < 150; seed++) {
        Random random = random_stream(seed, 0);
        g_autoptr(Fleet) fleet = random_fleet(&random);
        g_autoptr(State) today = state_today(fleet);
        g_autoptr(Baseline) baseline = baseline_new(today);
        g_autoptr(Mover) mover = mover_new(today, NULL);
        for (Id c = 0; c < KINDS; c++) {
            Room rooms[NODES];
            int64_t now = count_copies(today, c, rooms).copies;
            g_auto(Bound) bound = bound_with_moves(baseline, c, now);
            start_afresh(mover, random);
            Found best = search_exhaustively(mover, VIEW(Ids, baseline->movable),
                                             &(Objective){count_target, bound.copies + 1, c});
            assert_true(best.exhausted);
            assert_in_range(best.copies, now, bound.copies);
            g_autoptr(GArray) wanted = ARRAY_OF(WantedClass);
            aggregate_most_copies(baseline, APPEND(wanted, (WantedClass){c, bound.caps}), NULL);
            int64_t at_most = g_array_index(wanted, WantedClass, 0).most;
            assert_true(best.copies <= at_most);
            tighter += at_most < bound.copies;

            start_afresh(mover, random);
            int64_t local =
                search_by_repairs(mover, &(Headroom){baseline, c, &bound, bound.copies});
            g_autoptr(State) witness = state_today(fleet);
            fp_error error;
            assert_true(checker_replay(witness, VIEW(Moves, mover->moves), &error));
            assert_int_equal(count_copies(witness, c, rooms).copies, local);
            assert_in_range(local, now, best.copies);
            gains += best.copies > now;
            found += best.copies > now && local == best.copies;
        }
    }
    print_message("the best in %d of %d cases where moves help\n", found, gains);
    assert_true(gains > 200 && found >= 0.95 * gains && tighter > 0);
}

TEST(the_checker_refuses_each_kind_of_illegal_move)
{
    g_autoptr(Fleet) fleet = fleet_from_csv("name,cpu,ssd\na,4,yes\nb,2,yes\nc,4,no\n",
                                            "name,node,cpu,requires,movable\n"
                                            "big,a,3,ssd=yes,\nfixed,b,1,,no\n");
    static const struct {
        Move move;
        const char *cause;
    } cases[] = {{{0, 0, 1}, "(cpu)"},
                 {{0, 0, 2}, "(node_affinity)"},
                 {{0, 2, 0}, "not on that node"},
                 {{1, 1, 2}, "may not move"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(State) state = state_today(fleet);
        fp_error error;
        assert_false(checker_replay(state, (Moves){&cases[i].move, 1}, &error));
        assert_contains(error.message, cases[i].cause);
    }
}

TEST(the_checker_holds_each_wave_to_its_budgets)
{
    g_autoptr(Fleet) fleet =
        fleet_from_csv("name,cpu\na,4\nb,4\n", "name,count,node,cpu\nweb,2,a,1\n");
    fleet->budgets = (DisruptionBudgets){&(DisruptionBudget){1}, 1};
    fleet->workloads[0].budget = fleet->workloads[1].budget = 1;
    for (Id second_wave = 1; second_wave <= 2; second_wave++) {
        g_autoptr(State) state = state_today(fleet);
        const Move moves[] = {{0, 0, 1, 1}, {1, 0, 1, second_wave}};
        fp_error error;
        assert_int_equal(checker_replay(state, (Moves){moves, 2}, &error), second_wave == 2);
    }
}

TEST(options_of_an_earlier_version_get_defaults)
{
    g_autoptr(Fleet) fleet = fleet_from_csv("name,cpu\na,4\n", "name,cpu\nweb,1\n");
    fp_fit_options options = {.size = offsetof(fp_fit_options, seed), .threads = -1};
    fp_fit *fit = NULL;
    fp_error error;
    assert_true(fp_fit_run(&fit, fleet, &options, &error));
    assert_int_equal(fp_fit_class(fit, 0)->fits_now, 4);
    assert_null(fp_fit_class(fit, 1));
    fp_fit_free(fit);
    assert_false(fp_fit_run(&fit, fleet, &(fp_fit_options){0}, &error));
}

/* Node c is drained and the others are full, so `large` gets home only if `small` takes its place.
 */
TEST(a_moved_workload_goes_home_where_others_that_moved_can_trade_with_it)
{
    for (int shuns_b = 0; shuns_b < 2; shuns_b++) {
        g_autofree char *work = g_strdup_printf(
            "name,count,node,cpu,requires\nlarge,1,a,4,\nsmall,2,c,2,%s\n", shuns_b ? "id!=b" : "");
        g_autoptr(Fleet) fleet = fleet_from_csv("name,cpu,id\na,4,a\nb,4,b\nc,4,c\n", work);
        g_autoptr(State) today = state_today(fleet);
        state_set_status(today, 2, NODE_DRAINING);
        g_autoptr(Mover) mover = mover_new(today, NULL);
        start_afresh(mover, random_stream(1, 0));
        assert_true(mover_move(mover, 0, 1) && mover_move(mover, 1, 0) && mover_move(mover, 2, 0));
        bring_moved_home(mover);
        assert_int_equal(mover->paid, 2 + shuns_b);
        for (Id w = 0; w < 3; w++)
            assert_int_equal(mover->state->seats[w].node, (w == 0) == shuns_b);
    }
}

TEST(the_moves_behind_a_figure_of_fit_make_that_room)
{
    int gains = 0;
    for (uint64_t seed = 0; seed < 20; seed++) {
        Random random = random_stream(seed, 0);
        g_autoptr(Fleet) fleet = random_fleet(&random);
        g_autoptr(fp_fit) fit = NULL;
        fp_error error;
        assert_true(fp_fit_run(&fit, fleet, NULL, &error));
        FOR_EACH (one, VIEW(ClassFits, fit->classes)) {
            g_autoptr(GArray) moves =
                fit_moves_for(fleet, one->class, (SearchOptions){1, 1}, &error);
            g_autoptr(State) state = state_today(fleet);
            Room rooms[NODES];
            assert_true(checker_replay(state, VIEW(Moves, moves), &error));
            assert_int_equal(count_copies(state, one->class, rooms).copies,
                             one->figures.fits_with_moves);
            gains += moves->len > 0;
        }
    }
    assert_true(gains > 10);
}

RUN_TESTS(cmocka_unit_test(the_moves_behind_a_figure_of_fit_make_that_room),
          cmocka_unit_test(a_moved_workload_goes_home_where_others_that_moved_can_trade_with_it),
          cmocka_unit_test(the_local_search_nearly_always_finds_the_best),
          cmocka_unit_test(the_checker_refuses_each_kind_of_illegal_move),
          cmocka_unit_test(the_checker_holds_each_wave_to_its_budgets),
          cmocka_unit_test(options_of_an_earlier_version_get_defaults))
