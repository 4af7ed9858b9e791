#include <math.h>

#include "table/table.h"
#include "tests/support/support.h"

TEST(lists_are_split_and_trimmed)
{
    KyQuery query;
    ky_query_init(&query, "counters");
    assert_true(ky_query_parse_keys(&query, "object, counter", NULL));
    assert_true(ky_query_parse_columns(&query, "value:MAX,time_ms", NULL));
    assert_true(ky_query_parse_sort(&query, "value:max,value:min:asc,path:desc", NULL));
    assert_string_equal(query.keys.items[1], "counter");
    assert_string_equal(query.columns.items[0].column, "value");
    assert_int_equal(query.columns.items[0].aggregate, KY_AGGREGATE_MAX);
    assert_int_equal(query.columns.items[1].aggregate, KY_AGGREGATE_DEFAULT);
    assert_string_equal(query.sort.items[0].column, "value:max");
    assert_int_equal(query.sort.items[0].order, KY_ORDER_DEFAULT);
    assert_string_equal(query.sort.items[1].column, "value:min");
    assert_int_equal(query.sort.items[1].order, KY_ORDER_RISING);
    assert_int_equal(query.sort.items[2].order, KY_ORDER_FALLING);
    ky_query_clear(&query);
}

TEST(a_filter_splits_at_its_first_operator_and_survives_a_copy)
{
    KyQuery query, copy;
    ky_query_init(&query, "processes");
    assert_true(ky_query_parse_filter(&query, "command ~ -j=4, <x> ", NULL));
    assert_true(ky_query_parse_filter(&query, "pid!=0", NULL));
    query.to_ns = 5;
    ky_query_init_copy(&copy, &query);
    ky_query_clear(&query);
    assert_string_equal(copy.filters.items[0].column, "command");
    assert_int_equal(copy.filters.items[0].op, KY_OPERATOR_CONTAINS);
    assert_string_equal(copy.filters.items[0].value, "-j=4, <x>");
    assert_int_equal(copy.filters.items[1].op, KY_OPERATOR_NOT_EQUAL);
    assert_int_equal(copy.to_ns, 5);
    ky_query_clear(&copy);
}

TEST(malformed_parts_are_refused_with_the_reason)
{
    KyQuery query;
    KyError error;
    ky_query_init(&query, "processes");
    const char *filters[] = {"", "pid", " = 4", "pid ! 4", "pid >= 4", "pid == 4"};
    for (size_t i = 0; i < KY_COUNT_OF(filters); i++) {
        assert_false(ky_query_parse_filter(&query, filters[i], &error));
        assert_contains(error.message, "COLUMN OP VALUE");
    }
    assert_false(ky_query_parse_keys(&query, "pid,,tid", &error));
    assert_contains(error.message, "missing");
    assert_false(ky_query_parse_columns(&query, "cpu_ms:summ", &error));
    assert_contains(error.message, "'sum'");
    assert_false(ky_query_parse_sort(&query, "cpu_ms:sideways", &error));
    assert_int_equal(error.code, KY_ERROR_USAGE);
    ky_query_clear(&query);
}

TEST(only_a_number_that_is_not_finite_becomes_null)
{
    assert_true(ky_cell_from_real(NAN) == KY_NULL);
    assert_true(ky_cell_from_real(-INFINITY) == KY_NULL);
    assert_true(ky_cell_real(ky_cell_from_real(-0.0)) == 0);
    assert_true(ky_cell_real(ky_cell_from_real(-1e-300)) == -1e-300);
    assert_true(ky_cell_add(-INT64_MAX, -1) == -INT64_MAX);
    assert_true(ky_cell_add(INT64_MAX, 1) == INT64_MAX);
}

TEST(texts_keep_the_ids_of_their_base)
{
    KyTexts base = {0};
    const uint32_t old = ky_texts_add(&base, "old");
    KyTexts texts = {.base = &base};
    const uint32_t added = ky_texts_add(&texts, "new");
    assert_int_equal(ky_texts_add(&texts, "old"), old);
    assert_int_equal(ky_texts_add(&texts, "new"), added);
    assert_string_equal(ky_texts_get(&texts, old), "old");
    assert_string_equal(ky_texts_get(&texts, added), "new");
    assert_int_equal(ky_texts_count(&base), 2);
    ky_pool_clear(&texts.pool);
    ky_pool_clear(&base.pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_are_split_and_trimmed),
        cmocka_unit_test(a_filter_splits_at_its_first_operator_and_survives_a_copy),
        cmocka_unit_test(malformed_parts_are_refused_with_the_reason),
        cmocka_unit_test(only_a_number_that_is_not_finite_becomes_null),
        cmocka_unit_test(texts_keep_the_ids_of_their_base),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
