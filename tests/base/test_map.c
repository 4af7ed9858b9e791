#include "tests/support/support.h"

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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_map_agrees_with_an_array_under_churn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
