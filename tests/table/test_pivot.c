/* The pivot's order, paths, limits and errors. Its totals are held to test_naive_pivot.c. */
#include <string.h>

#include "base/thread.h"
#include "table/pivot.h"
#include "tests/support/support.h"
#include "tests/table/random_table.h"

TEST(a_path_and_its_hash_hold_in_a_table_with_other_ids)
{
    uint64_t seed = 4;
    KyTable *tables[] = {make_random_table(&seed, 900), make_random_table(&seed, 900)};
    KyQuery query;
    ky_query_init(&query, "random");
    ky_query_parse_keys(&query, "name,stack", NULL);
    query.shape = KY_SHAPE_TREE;
    KyRowPaths paths = {0};
    for (size_t i = 0; i < 2; i++) {
        KyResult *result = ky_pivot(tables[i], &query, NULL, NULL);
        for (size_t row = 0; row < ky_result_row_count(result); row++) {
            KyRowPath path;
            ky_result_path(result, row, &path);
            KY_ARRAY_PUSH(&paths, path);
        }
        ky_result_free(result);
        ky_table_free(tables[i]);
    }
    uint64_t *hashes = ky_alloc(paths.count, sizeof *hashes);
    size_t equal_count = 0;
    for (size_t i = 0; i < paths.count; i++) {
        hashes[i] = ky_row_path_hash(&paths.items[i]);
        for (size_t j = 0; j < i; j++) {
            const bool is_equal = ky_row_path_equal(&paths.items[i], &paths.items[j]);
            assert_true(is_equal == (hashes[i] == hashes[j]));
            equal_count += is_equal;
        }
    }
    assert_true(equal_count > 100);
    free(hashes);
    ky_row_paths_clear(&paths);
    ky_query_clear(&query);
}

TEST(values_must_agree_also_after_all_groups_have_been_mixed)
{
    enum { ROW_COUNT = 3000, LATE_ROW = 2000 };
    uint64_t seed = 6;
    KyTable *table = make_random_table(&seed, ROW_COUNT);
    Row *rows = table->derived;
    for (size_t i = LATE_ROW; i < ROW_COUNT; i++)
        rows[i].cells[ID] = 8 + (KyCell)(i % 2);
    for (size_t i = LATE_ROW; i < ROW_COUNT; i += 2)
        rows[i].cells[NAME] = ky_texts_add(&table->texts, "same");
    KyQuery query;
    ky_query_init(&query, "random");
    ky_query_parse_keys(&query, "id", NULL);
    ky_query_parse_columns(&query, "name", NULL);
    query.hides_mixed = true;
    KyResult *result = ky_pivot(table, &query, NULL, NULL);
    assert_int_equal(ky_result_row_count(result), 6);
    for (size_t row = 0; row < 6; row++)
        assert_int_equal(ky_result_cell(result, row, 2), ky_result_cell(result, row, 0) == 8
                                                             ? rows[LATE_ROW].cells[NAME]
                                                             : KY_NULL);
    ky_result_free(result);
    ky_query_clear(&query);
    ky_table_free(table);
}

/* Extremes, and values that differ only in their upper or their lower half. */
static KyCell pick_wide_cell(uint64_t *seed)
{
    static const KyCell edges[] = {KY_NULL, -INT64_MAX, -1, 0, INT64_MAX};
    if (ky_test_random(seed, 8) == 0)
        return edges[ky_test_random(seed, KY_COUNT_OF(edges))];
    return ((KyCell)ky_test_random(seed, 9) - 4) * (INT64_C(1) << 45) + ky_test_random(seed, 5000);
}

static int compare_naively(const KyResult *result, size_t row, size_t column, bool is_falling)
{
    const KyCell a = ky_result_cell(result, row - 1, column),
                 b = ky_result_cell(result, row, column);
    if (a == KY_NULL || b == KY_NULL)
        return (a == KY_NULL) - (b == KY_NULL);
    const int order =
        ky_cell_compare(ky_result_table(result), ky_result_column(result, column)->type, a, b);
    return is_falling ? -order : order;
}

TEST(many_rows_sort_stably_by_columns_of_any_type)
{
    uint64_t seed = 5;
    KyTable *table = make_random_table(&seed, 3000);
    KyColumn wide_columns[COLUMN_COUNT];
    memcpy(wide_columns, random_columns, sizeof random_columns);
    wide_columns[END].type = KY_COLUMN_ADDRESS;
    KySchema wide = random_schema;
    wide.columns = wide_columns;
    table->schema = &wide;
    for (Row *row = table->derived; row < (Row *)table->derived + table->row_count; row++) {
        row->cells[ID] = pick_wide_cell(&seed);
        row->cells[END] = pick_wide_cell(&seed);
    }
    for (size_t round = 0; round < (size_t)COLUMN_COUNT * 4; round++) {
        const size_t sorted[] = {round / 4, ky_test_random(&seed, COLUMN_COUNT)};
        const bool falls[] = {round & 1, round & 2};
        KyQuery query;
        ky_query_init(&query, "random");
        for (size_t i = 0; i < 2; i++)
            KY_ARRAY_PUSH(&query.sort, (KySortKey){ky_strdup(random_columns[sorted[i]].name),
                                                   falls[i] ? KY_ORDER_FALLING : KY_ORDER_RISING});
        KyResult *result = ky_pivot(table, &query, NULL, NULL);
        assert_int_equal(ky_result_row_count(result), 3000);
        for (size_t row = 1; row < 3000; row++) {
            int order = compare_naively(result, row, sorted[0], falls[0]);
            order = order != 0 ? order : compare_naively(result, row, sorted[1], falls[1]);
            assert_true(order < 0 || (order == 0 && ky_result_table_row(result, row - 1) <
                                                        ky_result_table_row(result, row)));
        }
        ky_result_free(result);
        ky_query_clear(&query);
    }
    ky_table_free(table);
}

typedef struct {
    KyTable *table;
    KyQuery query;
    KyResult *result;
    KyError error;
} Fixture;

static int set_up(void **state)
{
    uint64_t seed = 2;
    Fixture *fixture = *state = KY_NEW(Fixture);
    fixture->table = make_random_table(&seed, 500);
    ky_query_init(&fixture->query, "random");
    return 0;
}

static int tear_down(void **state)
{
    Fixture *fixture = *state;
    ky_result_free(fixture->result);
    ky_query_clear(&fixture->query);
    ky_table_free(fixture->table);
    free(fixture);
    return 0;
}

static const KyResult *run(Fixture *fixture)
{
    ky_result_free(fixture->result);
    return fixture->result = ky_pivot(fixture->table, &fixture->query, NULL, &fixture->error);
}

static void stacks_sort_by_name_with_nulls_last(void **state)
{
    Fixture *fixture = *state;
    ky_query_parse_columns(&fixture->query, "stack", NULL);
    ky_query_parse_sort(&fixture->query, "stack:desc", NULL);
    const KyResult *result = run(fixture);
    assert_int_equal(ky_result_row_count(result), 500);
    const Row *rows = fixture->table->derived;
    const char *previous = "~";
    for (size_t row = 0; row < 500; row++) {
        const char *frames = rows[ky_result_table_row(result, row)].keys[STACK];
        assert_true(strcmp(frames, previous) <= 0);
        previous = frames;
    }
    assert_string_equal(previous, "-");
}

static void top_limits_the_children_of_every_row(void **state)
{
    Fixture *fixture = *state;
    ky_query_parse_keys(&fixture->query, "id,name", NULL);
    fixture->query.shape = KY_SHAPE_TREE;
    fixture->query.top_count = 2;
    const KyResult *result = run(fixture);
    assert_int_equal(ky_result_row_count(result), 2 + 2 * 2);
    assert_int_equal(ky_result_omitted_count(result), 4 + 4 * 4 - 6);
    for (size_t row = 0; row < 6; row++)
        assert_int_equal(ky_result_depth(result, row), row % 3 != 0);
}

static void aggregates_without_keys_give_one_row_even_of_nothing(void **state)
{
    Fixture *fixture = *state;
    ky_query_parse_columns(&fixture->query, "id:min,id:max,name:max", NULL);
    const KyResult *result = run(fixture);
    assert_int_equal(ky_result_row_count(result), 1);
    assert_int_equal(ky_result_cell(result, 0, 0), 500);
    assert_string_equal(ky_result_column(result, 2)->name, "id:max");
    assert_int_equal(ky_result_cell(result, 0, 2), 3);
    assert_string_equal(ky_result_column(result, 3)->name, "name");

    ky_query_parse_filter(&fixture->query, "id > 3", NULL);
    result = run(fixture);
    assert_int_equal(ky_result_cell(result, 0, 0), 0);
    assert_true(ky_result_cell(result, 0, 1) == KY_NULL);
}

static void a_query_that_does_not_fit_names_the_fault(void **state)
{
    Fixture *fixture = *state;
    ky_query_parse_filter(&fixture->query, "id = many", NULL);
    assert_null(run(fixture));
    assert_contains(fixture->error.message, "column id: 'many'");
    ky_query_parse_columns(&fixture->query, "name:sum", NULL);
    assert_null(run(fixture));
    assert_contains(fixture->error.message, "name is not a number");
    ky_query_parse_keys(&fixture->query, "stak", NULL);
    assert_null(run(fixture));
    assert_contains(fixture->error.message, "did you mean 'stack'");
}

static void the_path_of_a_table_row_finds_it_again(void **state)
{
    Fixture *fixture = *state;
    Row *rows = fixture->table->derived;
    for (uint32_t i = 0; i < 500; i++) {
        rows[i].cells[START] = INT64_C(86400000000001) * 30 + i; /* a month, to the nanosecond */
        rows[i].cells[VALUE] = ky_cell_from_real(rows[i].value / 3);
    }
    ky_query_parse_sort(&fixture->query, "value", NULL);
    const KyResult *result = run(fixture);
    KyRowFilter filter = {0};
    uint32_t wanted[50];
    for (size_t i = 0; i < 50; i++) {
        KyRowPath path;
        ky_result_path(result, i * 10, &path);
        KY_ARRAY_PUSH(&filter.paths, path);
        wanted[i] = ky_result_table_row(result, i * 10);
    }
    KY_ARRAY_PUSH(&fixture->query.row_filters, filter);
    result = run(fixture);
    assert_int_equal(ky_result_row_count(result), 50);
    for (size_t i = 0; i < 50; i++)
        assert_int_equal(ky_result_table_row(result, i), wanted[i]);

    ky_row_path_add(&filter.paths.items[0], "nam", "x");
    assert_null(run(fixture));
    assert_contains(fixture->error.message, "did you mean 'name'");
}

static void a_group_can_hide_values_that_its_rows_do_not_share(void **state)
{
    Fixture *fixture = *state;
    ky_query_parse_keys(&fixture->query, "name", NULL);
    ky_query_parse_columns(&fixture->query, "id,id:max", NULL);
    ky_query_parse_sort(&fixture->query, "name", NULL);
    fixture->query.hides_mixed = true;
    for (Row *row = fixture->table->derived; row < (Row *)fixture->table->derived + 500; row++) {
        if (row->keys[NAME][0] == 'x' || (row->keys[NAME][0] == 'y' && row->cells[ID] != KY_NULL))
            row->cells[ID] = 7;
    }
    const KyResult *result = run(fixture);
    assert_int_equal(ky_result_cell(result, 0, 2), 7);
    assert_true(ky_result_cell(result, 1, 2) == KY_NULL); /* sevens and nulls */
    assert_true(ky_result_cell(result, 2, 2) == KY_NULL);
    assert_int_equal(ky_result_cell(result, 2, 3), 3);
}

static void refuses_more_groups_than_its_limit(void **state)
{
    Fixture *fixture = *state;
    ky_query_parse_keys(&fixture->query, "id,stack", NULL);
    for (KyShape shape = KY_SHAPE_FLAT; shape <= KY_SHAPE_INVERTED_TREE; shape++) {
        fixture->query.shape = shape;
        fixture->query.group_limit = 0;
        fixture->query.group_limit = (uint32_t)ky_result_row_count(run(fixture));
        assert_non_null(run(fixture));
        fixture->query.group_limit--;
        assert_null(run(fixture));
        assert_int_equal(fixture->error.code, KY_ERROR_LIMIT);
    }
}

static KyCancel cancel;
static size_t read_count;

static KyCell read_and_cancel(const KyTable *table, uint32_t row, size_t column)
{
    if (++read_count == 10)
        ky_cancel_request(&cancel);
    return random_schema.read(table, row, column);
}

static void stops_reading_once_cancelled(void **state)
{
    Fixture *fixture = *state;
    uint64_t seed = 3;
    ky_table_free(fixture->table);
    fixture->table = make_random_table(&seed, 5000);
    KySchema cancelling = random_schema;
    cancelling.read = read_and_cancel;
    fixture->table->schema = &cancelling;
    ky_query_parse_keys(&fixture->query, "stack", NULL);
    assert_null(ky_pivot(fixture->table, &fixture->query, &cancel, &fixture->error));
    assert_int_equal(fixture->error.code, KY_ERROR_CANCELLED);
    assert_in_range(read_count, 10, 2000);
    fixture->table->schema = &random_schema;
}

static void run_on_worker(void *fixture)
{
    run(fixture);
}

static void two_threads_can_share_a_table_and_a_query(void **state)
{
    Fixture *fixture = *state;
    ky_query_parse_keys(&fixture->query, "stack", NULL);
    ky_query_parse_filter(&fixture->query, "stack ~ b", NULL);
    KyWorker *worker = ky_worker_start("pivot", run_on_worker, fixture, NULL);
    KyResult *result = ky_pivot(fixture->table, &fixture->query, NULL, NULL);
    ky_worker_join(worker);
    assert_int_equal(ky_result_row_count(result), ky_result_row_count(fixture->result));
    ky_result_free(result);
}

#define WITH_TABLE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_path_and_its_hash_hold_in_a_table_with_other_ids),
        cmocka_unit_test(values_must_agree_also_after_all_groups_have_been_mixed),
        cmocka_unit_test(many_rows_sort_stably_by_columns_of_any_type),
        WITH_TABLE(the_path_of_a_table_row_finds_it_again),
        WITH_TABLE(a_group_can_hide_values_that_its_rows_do_not_share),
        WITH_TABLE(stacks_sort_by_name_with_nulls_last),
        WITH_TABLE(top_limits_the_children_of_every_row),
        WITH_TABLE(aggregates_without_keys_give_one_row_even_of_nothing),
        WITH_TABLE(a_query_that_does_not_fit_names_the_fault),
        WITH_TABLE(refuses_more_groups_than_its_limit),
        WITH_TABLE(stops_reading_once_cancelled),
        WITH_TABLE(two_threads_can_share_a_table_and_a_query),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
