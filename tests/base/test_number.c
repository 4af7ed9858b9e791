#include "base/tick_scale.h"
#include "tests/support/support.h"

#include <stdio.h>
#include <time.h>

#include "base/clock.h"
#include "base/memory.h"

TEST(times_are_read_in_every_promised_spelling)
{
    static const struct {
        const char *text;
        int64_t ms;
    } times[] = {{"250ms", 250}, {"20s", 20000},      {"1.5m", 90000}, {"2h", 7200000},
                 {"7", 7000},    {"00:01:30", 90000}, {"1:30", 90000}, {".5 S", 500}};
    for (size_t i = 0; i < KY_COUNT_OF(times); i++) {
        int64_t duration_ns;
        assert_true(ky_parse_duration(times[i].text, &duration_ns, NULL));
        assert_int_equal(duration_ns, times[i].ms * KY_NS_PER_MS);
    }
}

TEST(what_is_not_a_time_is_refused)
{
    static const char *const texts[] = {"",    "s",   "-1s",  "1,5s",    "5 parsecs", "1:60",
                                        "nan", "1e3", "1::2", "1:2:3:4", "99999999h"};
    for (size_t i = 0; i < KY_COUNT_OF(texts); i++) {
        int64_t duration_ns = 7;
        KyError error;
        assert_false(ky_parse_duration(texts[i], &duration_ns, &error));
        assert_int_equal(error.code, KY_ERROR_USAGE);
        assert_contains(error.message, texts[i]);
        assert_int_equal(duration_ns, 7);
    }
}

TEST(sizes_are_decimal_or_binary_as_written)
{
    uint64_t bytes;
    assert_true(ky_parse_size("512MB", &bytes, NULL));
    assert_int_equal(bytes, 512000000);
    assert_true(ky_parse_size("2gib", &bytes, NULL));
    assert_int_equal(bytes, UINT64_C(2) << 30);
    assert_false(ky_parse_size("99999999999TB", &bytes, NULL));
}

TEST(integers_keep_to_their_range_and_never_overflow)
{
    int64_t value;
    assert_true(ky_parse_integer("-9223372036854775808", INT64_MIN, 0, &value, NULL));
    assert_true(value == INT64_MIN);
    assert_false(ky_parse_integer("9223372036854775808", 0, INT64_MAX, &value, NULL));
    assert_false(ky_parse_integer("11", 1, 10, &value, NULL));
    assert_false(ky_parse_integer("-", -1, 1, &value, NULL));
}

TEST(figures_read_as_people_write_them)
{
    assert_string_equal(ky_format_fixed(-0.0001, 2).text, "0.00");
    assert_string_equal(ky_format_number(100.0, 3).text, "100");
    assert_string_equal(ky_format_size(999999).text, "1 MB");
    assert_string_equal(ky_format_duration(125 * KY_NS_PER_SECOND).text, "2 min 5 s");
    assert_string_equal(ky_format_countdown(59001 * KY_NS_PER_MS).text, "1:00");
    assert_string_equal(ky_format_countdown(3723 * KY_NS_PER_SECOND).text, "1:02:03");
}

TEST(fixed_decimals_agree_with_the_c_library)
{
    uint64_t seed = 9;
    for (int i = 0; i < 20000; i++) {
        const int decimals = i % 8;
        const double size = 1 + ky_test_random(&seed, i % 3 ? 5000 : UINT32_MAX);
        const double value = (i % 2 ? -size : size) / (i % 5 ? 1000 : 64);
        char expected[64];
        snprintf(expected, sizeof expected, "%.*f", decimals, value);
        const bool is_zero = expected[strspn(expected, "-0.")] == '\0';
        assert_string_equal(ky_format_fixed(value, decimals).text,
                            expected + (is_zero && value < 0));
    }
}

TEST(a_tick_scale_agrees_with_its_clock)
{
    static const int64_t frequencies[] = {1,        3,          1000,       2143632,
                                          10000000, 1000000000, 2999999999, 100000000000};
    uint64_t seed = 3;
    for (size_t round = 0; round < 80000; round++) {
        const KyClock clock = {frequencies[round % KY_COUNT_OF(frequencies)],
                               round % 3 == 0 ? INT64_MIN : 12345, 0};
        const KyTickScale scale = ky_tick_scale(&clock);
        const uint64_t bits =
            (uint64_t)ky_test_random(&seed, UINT32_MAX) << 33 ^ ky_test_random(&seed, UINT32_MAX);
        int64_t ticks = (int64_t)(bits >> ky_test_random(&seed, 64));
        if (round % 5 == 0 && ticks > 0) /* a whole second, where rounding down would show */
            ticks = ticks / 2 / clock.ticks_per_second * clock.ticks_per_second + 12345;
        assert_int_equal(ky_tick_scale_elapsed_ns(&scale, ticks),
                         ky_clock_elapsed_ns(&clock, ticks));
    }
}

TEST(dates_agree_with_the_c_library)
{
    uint64_t seed = 2;
    for (int round = 0; round < 2000; round++) {
        const time_t seconds = (time_t)ky_test_random(&seed, UINT32_MAX) * 2;
        char expected[32];
        strftime(expected, sizeof expected, "%Y-%m-%dT%H:%M:%S.250Z", gmtime(&seconds));
        const int64_t filetime =
            KY_FILETIME_UNIX_EPOCH + seconds * KY_FILETIME_PER_SECOND + 2500000;
        assert_string_equal(ky_format_utc(filetime, 3).text, expected);
    }
}

TEST(a_clock_converts_long_times_exactly_and_absurd_ones_safely)
{
    const KyClock clock = {.ticks_per_second = 2143632, .origin_ticks = 5};
    assert_int_equal(ky_clock_elapsed_ns(&clock, 5 + INT64_C(2143632) * 86400 * 365),
                     KY_NS_PER_SECOND * 86400 * 365);
    assert_true(ky_clock_elapsed_ns(&clock, INT64_MAX) > 0);
    assert_true(ky_clock_elapsed_ns(&clock, INT64_MIN) < 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(times_are_read_in_every_promised_spelling),
        cmocka_unit_test(what_is_not_a_time_is_refused),
        cmocka_unit_test(sizes_are_decimal_or_binary_as_written),
        cmocka_unit_test(integers_keep_to_their_range_and_never_overflow),
        cmocka_unit_test(figures_read_as_people_write_them),
        cmocka_unit_test(fixed_decimals_agree_with_the_c_library),
        cmocka_unit_test(a_tick_scale_agrees_with_its_clock),
        cmocka_unit_test(dates_agree_with_the_c_library),
        cmocka_unit_test(a_clock_converts_long_times_exactly_and_absurd_ones_safely),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
