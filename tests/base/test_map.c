#include "tests/support/support.h"

#include "base/key_sort.h"
#include "base/map.h"

TEST(a_map_agrees_with_an_array_under_churn)
{
    enum { KEY_COUNT = 300 };
    uint64_t model[KEY_COUNT] = {0}, seed = 3;
    size_t count = 0;
    KyMap map = {0};
    for (uint64_t round = 1; round <= 100000; round++) {
        const uint64_t key = ky_test_random(&seed, KEY_COUNT);
        const KyMapEntry *entry = ky_map_find(&map, key << 40);
        assert_int_equal(entry ? entry->number : 0, model[key]);
        count -= model[key] != 0;
        model[key] = ky_test_random(&seed, 2) ? round : 0;
        count += model[key] != 0;
        if (model[key])
            ky_map_insert(&map, key << 40)->number = round;
        else
            ky_map_remove(&map, key << 40);
        assert_int_equal(map.count, count);
    }

    KyMapEntry *sorted = ky_map_sorted(&map);
    for (size_t key = 0, index = 0; key < KEY_COUNT; key++) {
        if (model[key])
            assert_int_equal(sorted[index++].number, model[key]);
    }
    free(sorted);
    ky_map_clear(&map);
}

typedef struct {
    uint32_t arrival;
    uint64_t key;
} Item;

static int by_key_then_arrival(const void *first, const void *second)
{
    const Item *a = first, *b = second;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key)
                            : (int)a->arrival - (int)b->arrival;
}

TEST(sorting_by_key_agrees_with_qsort_and_is_stable)
{
    enum { MAX_COUNT = 200 };
    uint64_t seed = 5;
    for (uint32_t count = 0; count < MAX_COUNT; count++) {
        Item items[MAX_COUNT], expected[MAX_COUNT];
        const uint32_t shift = count % 64;
        for (uint32_t i = 0; i < count; i++) {
            const uint64_t high = ky_test_random(&seed, 5000);
            items[i] = expected[i] = (Item){i, high << shift ^ ky_test_random(&seed, 3)};
        }
        ky_sort_by_key(items, count, sizeof *items, offsetof(Item, key));
        qsort(expected, count, sizeof *expected, by_key_then_arrival);
        for (uint32_t i = 0; i < count; i++)
            assert_true(items[i].key == expected[i].key && items[i].arrival == expected[i].arrival);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_map_agrees_with_an_array_under_churn),
        cmocka_unit_test(sorting_by_key_agrees_with_qsort_and_is_stable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
