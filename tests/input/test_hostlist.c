#include "unit.h"

#include "input/hostlist.h"

TEST(names_keep_their_order_and_width)
{
    size_t listed = 0;
    g_autoptr(GPtrArray) names = hostlist_expand("b[09-10,3], a[1-2]x[0-1],c", &listed, NULL);
    g_ptr_array_add(names, NULL);
    g_autofree char *joined = g_strjoinv(" ", (char **)names->pdata);
    assert_string_equal(joined, "b09 b10 b3 a1x0 a1x1 a2x0 a2x1 c");
    assert_int_equal(listed, 8);
}

TEST(all_lists_share_one_limit)
{
    size_t listed = MOST_HOSTS_IN_ALL_LISTS - 3;
    fp_error error;
    g_autoptr(GPtrArray) last = hostlist_expand("a[1-3]", &listed, &error);
    assert_non_null(last);
    assert_null(hostlist_expand("b", &listed, &error));
    assert_contains(error.message, "limit of 50,000,000");
}

RUN_TESTS(cmocka_unit_test(names_keep_their_order_and_width),
          cmocka_unit_test(all_lists_share_one_limit))
