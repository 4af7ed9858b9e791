/* The pivot against a naive one, which knows rows only as strings and numbers and compares each
 * with every other. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "table/pivot.h"
#include "tests/support/support.h"
#include "tests/table/random_table.h"

enum { MAX_ROWS = 60, PATH_BYTES = 64, MAX_GROUPS = 1024 };

typedef struct {
    char path[PATH_BYTES];
    size_t last_row;
    int64_t count, span, value_count, self_span;
    uint64_t members; /* a bit for each row */
    double sum, max;
} Group;

typedef struct {
    const KyQuery *query;
    size_t keys[3], key_count;
    int filter;
    uint64_t filtered_out; /* by paths */
    Group groups[MAX_GROUPS];
    size_t group_count;
} Naive;

static const char *const filters[] = {NULL,          "id != 2",   "name > x",
                                      "stack ~ A;b", "value < 5", "id = null",
                                      "id < 2",      "id > 1",    "id = 3"};

static bool is_selected(const Naive *naive, const Row *row)
{
    const bool passes[] = {true,
                           row->keys[ID][0] != '2',
                           strchr("yz", row->keys[NAME][0]) != NULL,
                           strstr(row->keys[STACK], "ab") != NULL,
                           row->value < 5,
                           row->keys[ID][0] == '-',
                           strchr("01", row->keys[ID][0]) != NULL,
                           strchr("23", row->keys[ID][0]) != NULL,
                           row->keys[ID][0] == '3'};
    bool is_in_range = row->start >= naive->query->from_ns && row->start < naive->query->to_ns;
    for (int64_t ns = row->start; ns < row->end; ns++)
        is_in_range |= ns >= naive->query->from_ns && ns < naive->query->to_ns;
    return is_in_range && passes[naive->filter];
}

static Group *find_group(Naive *naive, const char *path)
{
    for (size_t i = 0; i < naive->group_count; i++) {
        if (strcmp(naive->groups[i].path, path) == 0)
            return &naive->groups[i];
    }
    return NULL;
}

static void count_under(Naive *naive, const char *path, const Row *rows, size_t index, bool is_self)
{
    Group *group = find_group(naive, path);
    if (group && group->last_row == index)
        return;
    if (!group) {
        group = &naive->groups[naive->group_count++];
        *group = (Group){.max = NAN};
        snprintf(group->path, PATH_BYTES, "%s", path);
    }
    const Row *row = &rows[index];
    group->last_row = index;
    group->count++;
    group->members |= UINT64_C(1) << index;
    for (int64_t ns = row->start; ns < row->end; ns++) {
        const bool is_inside = ns >= naive->query->from_ns && ns < naive->query->to_ns;
        group->span += is_inside;
        group->self_span += is_inside && is_self;
    }
    group->value_count += !isnan(row->value);
    group->sum += isnan(row->value) ? 0 : row->value;
    group->max = fmax(group->max, row->value);
}

/* A path is each step's key number and value. */
static void append_step(char *path, size_t key, const char *value, size_t length)
{
    const size_t used = strlen(path);
    snprintf(path + used, PATH_BYTES - used, "/%zu:%.*s", key, (int)length, value);
}

static void count_row(Naive *naive, const Row *rows, size_t index)
{
    const KyShape shape = naive->query->shape;
    const size_t depth = strlen(rows[index].keys[STACK]);
    for (size_t frame = depth; frame-- > 0;) {
        char path[PATH_BYTES] = "";
        for (size_t key = 0; key < naive->key_count; key++) {
            const char *value = rows[index].keys[naive->keys[key]];
            const size_t length = strlen(value);
            if (shape == KY_SHAPE_FLAT)
                append_step(path, key, value, length);
            else if (shape == KY_SHAPE_INCLUSIVE)
                append_step(path, key, value + frame % length, 1);
            for (size_t i = 0; shape != KY_SHAPE_FLAT && shape != KY_SHAPE_INCLUSIVE && i < length;
                 i++) {
                append_step(path, key, value + (shape == KY_SHAPE_TREE ? i : length - 1 - i), 1);
                count_under(naive, path, rows, index,
                            i == (shape == KY_SHAPE_TREE ? length - 1 : 0));
            }
        }
        count_under(naive, path, rows, index, frame == depth - 1);
    }
}

static void append_key(char *path, const KyResult *result, size_t row, size_t key)
{
    KyText text = {0};
    ky_cell_format(ky_result_table(result), ky_result_column(result, key)->type,
                   ky_result_cell(result, row, key), &text);
    char value[MAX_DEPTH + 1] = "-";
    for (size_t i = 0; i < text.count; i += 2)
        value[i / 2] = text.items[i];
    append_step(path, key, value, MAX_DEPTH);
    ky_text_clear(&text);
}

static void assert_real(KyCell cell, double expected)
{
    if (isnan(expected))
        assert_true(cell == KY_NULL);
    else
        assert_near(ky_cell_real(cell), expected, 1e-9);
}

static bool is_frame(const Naive *naive, const KyResult *result, size_t row)
{
    for (size_t key = 0; naive->query->shape != KY_SHAPE_FLAT && key < naive->key_count; key++) {
        if (naive->keys[key] == STACK &&
            (!ky_result_is_tree(result) || key == ky_result_level(result, row)))
            return ky_result_cell(result, row, key) != KY_NULL;
    }
    return false;
}

/* Sets the members of each of the result's rows. */
static void assert_agrees(Naive *naive, const KyResult *result, uint64_t *members)
{
    enum { MAX_LEVELS = MAX_DEPTH + 4 };
    char paths[MAX_LEVELS][PATH_BYTES] = {""};
    int64_t ceilings[MAX_LEVELS] = {INT64_MAX};
    assert_int_equal(ky_result_row_count(result), naive->group_count);
    for (size_t row = 0; row < naive->group_count; row++) {
        const size_t depth = ky_result_depth(result, row), first = naive->key_count;
        char *path = memcpy(paths[depth + 1], paths[depth], PATH_BYTES);
        for (size_t key = 0; key < naive->key_count; key++) {
            if (!ky_result_is_tree(result) || key == ky_result_level(result, row))
                append_key(path, result, row, key);
        }
        Group *group = find_group(naive, path);
        assert_non_null(group);
        group->path[0] = '\0'; /* so that no other row can match it */
        assert_int_equal(ky_result_cell(result, row, first), group->count);
        assert_int_equal(ky_result_cell(result, row, first + 1), group->span);
        assert_real(ky_result_cell(result, row, first + 2),
                    group->sum / (double)group->value_count);
        assert_real(ky_result_cell(result, row, first + 3), group->max);
        assert_int_equal(ky_result_cell(result, row, first + 4), group->value_count);
        assert_true(ky_result_self(result, row, first + 1) ==
                    (is_frame(naive, result, row) ? group->self_span : KY_NULL));
        members[row] = group->members;

        assert_true(group->span <= ceilings[depth]);
        ceilings[depth] = group->span;
        ceilings[depth + 1] = INT64_MAX;
    }
}

static void make_query(uint64_t *seed, KyQuery *query, Naive *naive, bool narrows)
{
    ky_query_init(query, "random");
    *naive = (Naive){query, .key_count = 1 + ky_test_random(seed, 3)};
    const size_t first = ky_test_random(seed, 3), step = 1 + ky_test_random(seed, 2);
    for (size_t i = 0; i < naive->key_count; i++) {
        naive->keys[i] = ID + (first + i * step) % 3;
        ky_strings_add(&query->keys, random_columns[naive->keys[i]].name);
    }
    assert_true(ky_query_parse_columns(query, "span,value,value:max,value:count", NULL));
    naive->filter = narrows ? (int)ky_test_random(seed, KY_COUNT_OF(filters)) : 0;
    assert_true(naive->filter == 0 || ky_query_parse_filter(query, filters[naive->filter], NULL));
    query->shape = ky_test_random(seed, 4);
    if (narrows && ky_test_random(seed, 2)) {
        query->from_ns = ky_test_random(seed, 100);
        query->to_ns = query->from_ns + 1 + ky_test_random(seed, 60);
    }
}

static KyResult *run_both(const KyTable *table, Naive *naive, uint64_t *members)
{
    for (size_t i = 0; i < table->row_count; i++) {
        if (is_selected(naive, (const Row *)table->derived + i) && !(naive->filtered_out >> i & 1))
            count_row(naive, table->derived, i);
    }
    KyResult *result = ky_pivot(table, naive->query, NULL, NULL);
    assert_agrees(naive, result, members);
    return result;
}

/* Filters to or out of some rows of another pivot, which is of all the table. Returns the rows that
 * this takes away, by the naive one's account. */
static uint64_t add_row_filter(uint64_t *seed, const KyTable *table, KyQuery *query)
{
    static Naive naive;
    static uint64_t members[MAX_GROUPS];
    KyQuery other;
    make_query(seed, &other, &naive, false);
    KyResult *result = run_both(table, &naive, members);
    KyRowFilter filter = {.excludes = ky_test_random(seed, 2)};
    uint64_t chosen = 0;
    for (uint32_t i = ky_test_random(seed, 12); i > 0 && naive.group_count > 0; i--) {
        const size_t row = ky_test_random(seed, (uint32_t)naive.group_count);
        KyRowPath path;
        ky_result_path(result, row, &path);
        KY_ARRAY_PUSH(&filter.paths, path);
        chosen |= members[row];
    }
    KY_ARRAY_PUSH(&query->row_filters, filter);
    ky_result_free(result);
    ky_query_clear(&other);
    return filter.excludes ? chosen : ~chosen;
}

TEST(agrees_with_a_naive_pivot_on_random_tables)
{
    static Naive naive;
    static uint64_t members[MAX_GROUPS];
    uint64_t seed = 1;
    size_t compared_counts[3] = {0};
    for (int round = 0; round < 2700; round++) {
        KyTable *table = make_random_table(&seed, ky_test_random(&seed, MAX_ROWS));
        KyQuery query;
        make_query(&seed, &query, &naive, true);
        for (int i = 0; i < round % 3; i++)
            naive.filtered_out |= add_row_filter(&seed, table, &query);
        ky_result_free(run_both(table, &naive, members));
        compared_counts[round % 3] += naive.group_count;
        ky_query_clear(&query);
        ky_table_free(table);
    }
    for (size_t i = 0; i < KY_COUNT_OF(compared_counts); i++)
        assert_true(compared_counts[i] > 3000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agrees_with_a_naive_pivot_on_random_tables),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
