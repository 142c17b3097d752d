#include "unit.h"

#include "fleet/rule.h"
#include "stats/random.h"

static const char NODES[] = "name,count,cpu,gpu,zone\na,2,8,2,a\nb,2,8,2,b\nc,1,8,2,c\n";
static const char WORKLOADS[] = "name,count,node,cpu,gpu,spread,max_per_node\n"
                                "web,6,a,1,0,zone,\nweb,2,b,1,0,zone,\nshare,5,b,1,0.3,,3\n";

/* All that the fit rule and the searches can see. */
static char *portrait(const State *state)
{
    GString *out = g_string_new(NULL);
    for (Id n = 0; n < state->fleet->node_count; n++) {
        FOR_EACH_ON_NODE (w, state, n)
            g_string_append_printf(out, "%d/%d ", w, (int)state->seats[w].devices);
        for (Id c = 0; c < state->fleet->class_count; c++)
            g_string_append_printf(out, "(%d)",
                                   (int)rule_room(state, c, n, CONSTRAINTS_ALL).copies);
    }
    return g_string_free(out, FALSE);
}

static void change_at_random(State *state, Random *random)
{
    Id node = random_below(random, state->fleet->node_count);
    Id w = random_below(random, state->fleet->workload_count);
    if (!state->rosters[node].count && random_below(random, 2))
        state_set_status(state, node, (NodeStatus)random_below(random, NODE_ABSENT + 1));
    else if (state->seats[w].node != NO_ID)
        state_remove(state, w);
    else if (state->status[node] == NODE_OPEN)
        state_place(state, w, node, 0);
}

/* The least number of web workloads in a zone that has a node, counted afresh. */
static int least_in_a_zone(const State *state)
{
    int counts[3] = {0}, least = INT32_MAX;
    bool present[3] = {false};
    for (Id n = 0; n < state->fleet->node_count; n++) {
        present[n / 2] |= state->status[n] != NODE_ABSENT;
        FOR_EACH_ON_NODE (w, state, n)
            counts[n / 2] += state->fleet->workloads[w].class == 0;
    }
    for (int z = 0; z < 3; z++)
        least = present[z] ? MIN(least, counts[z]) : least;
    return least == INT32_MAX ? 0 : least;
}

TEST(counts_follow_every_change_and_roll_back_exactly)
{
    g_autoptr(Fleet) fleet = fleet_from_csv(NODES, WORKLOADS);
    g_autoptr(State) state = state_today(fleet);
    Random random = random_stream(1, 0);
    for (int round = 0; round < 300; round++) {
        g_autofree char *before = portrait(state);
        size_t mark = state_mark(state);
        for (int step = 0; step < 25; step++) {
            change_at_random(state, &random);
            assert_int_equal(state_least(state, fleet->classes[0].constraints.items[0].counter),
                             least_in_a_zone(state));
        }
        state_rollback(state, mark);
        g_autofree char *after = portrait(state);
        assert_string_equal(after, before);
        change_at_random(state, &random);
    }
}

TEST(a_copy_goes_the_same_way_as_its_original_and_apart_from_it)
{
    g_autoptr(Fleet) fleet = fleet_from_csv(NODES, WORKLOADS);
    g_autoptr(State) state = state_today(fleet);
    for (uint64_t round = 0; round < 100; round++) {
        g_autoptr(State) copy = state_copy(state);
        State *both[] = {state, copy};
        for (int i = 0; i < 2; i++) {
            Random random = random_stream(2, round);
            for (int step = 0; step < 25; step++)
                change_at_random(both[i], &random);
        }
        g_autofree char *original = portrait(state), *copied = portrait(copy);
        assert_string_equal(copied, original);
    }
}

TEST(a_census_agrees_with_a_plain_array_while_domains_fill_and_empty)
{
    enum {
        DOMAINS = 500,
        WINDOW = 40
    };
    int32_t counts[DOMAINS] = {0};
    Census census = {0};
    Random random = random_stream(3, 0);
    for (Id step = 0; step < 20000; step++) {
        Id domain = (step / 20 + random_below(&random, WINDOW)) % DOMAINS;
        int change = counts[domain] && random_below(&random, 4) ? -1 : 1;
        census_step(&census, domain, change);
        counts[domain] += change;
        Id other = random_below(&random, DOMAINS);
        assert_int_equal(census_count(&census, domain), counts[domain]);
        assert_int_equal(census_count(&census, other), counts[other]);
    }
    census_clear(&census);
}

RUN_TESTS(cmocka_unit_test(counts_follow_every_change_and_roll_back_exactly),
          cmocka_unit_test(a_copy_goes_the_same_way_as_its_original_and_apart_from_it),
          cmocka_unit_test(a_census_agrees_with_a_plain_array_while_domains_fill_and_empty))
