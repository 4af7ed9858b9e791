#include "tests/support/support.h"

#include "base/escape.h"
#include "base/utf.h"

static KyText out;

#define assert_escaped(call, expected)                                                             \
    (ky_text_reset(&out), (call), assert_string_equal(ky_text_string(&out), expected))

TEST(case_1_control_characters_and_stray_bytes_are_spelled_out)
{
    assert_escaped(ky_escape_display(&out, "a\nb\xff\033[2J"), "a\\nb\\xff\\x1b[2J");
    assert_escaped(ky_escape_display(&out, "\xc2\x9b \xe2\x80\xa8 größe"), "\\u009b \\u2028 größe");
    assert_escaped(ky_escape_json(&out, "a\"\\\n\xff!"), "\"a\\\"\\\\\\u000a\\\\xff!\"");
}

TEST(cells_stay_text_in_a_spreadsheet)
{
    assert_escaped(ky_escape_cell(&out, "=1+1", ','), "'=1+1");
    assert_escaped(ky_escape_cell(&out, " @x,\"y\"", ','), "\"' @x,\"\"y\"\"\"");
    assert_escaped(ky_escape_cell(&out, "", ','), "");
}

TEST(fitted_text_takes_exactly_its_columns)
{
    assert_escaped(ky_escape_fitted(&out, "ab", 4), "ab  ");
    assert_escaped(ky_escape_fitted(&out, "abcde", 4), "abc…");
    assert_escaped(ky_escape_fitted(&out, "日本語", 4), "日… ");
    assert_escaped(ky_escape_fitted(&out, "abc", 0), "");
}

TEST(utf16_has_the_standard_bytes)
{
    uint8_t bytes[16];
    KyWriter writer = ky_writer(bytes, sizeof bytes);
    ky_write_utf16(&writer, "é😀", 100);
    assert_int_equal(writer.used_bytes, 8);
    assert_memory_equal(bytes, "\xe9\x00\x3d\xd8\x00\xde\x00\x00", 8);

    writer = ky_writer(bytes, sizeof bytes);
    ky_write_utf16(&writer, "é😀", 2);
    assert_int_equal(writer.used_bytes, 4); /* a pair is never split */
}

TEST(any_bytes_survive_a_trip_through_utf16)
{
    static const uint8_t awkward[] = {'a',  0x80, 0x9f, 0xa0, 0xb2, 0xbf, 0xc0, 0xc3,
                                      0xe0, 0xed, 0xef, 0xf0, 0xf4, 0x8f, 0x90, 0xff};
    uint64_t seed = 1;
    KyArena arena = {0};
    for (int round = 0; round < 20000; round++) {
        uint8_t text[9] = {0}, wide[64];
        for (uint32_t i = ky_test_random(&seed, sizeof text); i-- > 0;)
            text[i] = awkward[ky_test_random(&seed, sizeof awkward)];
        KyWriter writer = ky_writer(wide, sizeof wide);
        ky_write_utf16(&writer, (char *)text, 100);
        KyReader reader = ky_reader(wide, writer.used_bytes);
        assert_string_equal(ky_read_utf16(&reader, &arena), (char *)text);
        assert_int_equal(reader.left_bytes, 0);
    }
    ky_arena_clear(&arena);
}

TEST(one_odd_character_comes_back_from_any_place_in_ascii)
{
    static const char *const odd[] = {"", "\x01", "\x7F", "\u00E9", "\u0100", "\u4100", "😀"};
    KyArena arena = {0};
    for (int round = 0; round < 20 * 20 * (int)KY_COUNT_OF(odd); round++) {
        static const char letters[] = "abcdefghijklmnopqrst";
        char *text = ky_strdup_printf("%.*s%s%.*s", round % 20, letters, odd[round / 400],
                                      round / 20 % 20, letters);
        uint8_t wide[128];
        memset(wide, 'x', sizeof wide);
        KyWriter writer = ky_writer(wide, sizeof wide);
        ky_write_utf16(&writer, text, 100);
        KyReader ended = ky_reader(wide, sizeof wide), field = ended;
        assert_string_equal(ky_read_utf16(&ended, &arena), text);
        assert_int_equal(ended.left_bytes, sizeof wide - writer.used_bytes);
        assert_string_equal(ky_read_utf16_field(&field, writer.used_bytes / 2 - 1, &arena), text);
        free(text);
    }
    ky_arena_clear(&arena);
}

TEST(text_without_a_terminator_fails_the_reader)
{
    KyArena arena = {0};
    KyReader wide = ky_reader("a\0b\0", 4), narrow = ky_reader("ab", 2);
    assert_string_equal(ky_read_utf16(&wide, &arena), "");
    assert_string_equal(ky_read_string(&narrow), "");
    assert_true(wide.failed && narrow.failed);
}

TEST(a_mistyped_choice_gets_the_nearest_and_a_wild_one_none)
{
    const char *const choices[] = {"table", "json", "jsonl", NULL};
    KyError error;
    int index = -1;
    assert_true(ky_parse_choice("JSON", choices, &index, &error));
    assert_int_equal(index, 1);
    assert_false(ky_parse_choice("tabel", choices, &index, &error));
    assert_string_equal(error.message,
                        "'tabel' is not table, json or jsonl; did you mean 'table'?");
    assert_false(ky_parse_choice("xml", choices, &index, &error));
    assert_string_equal(error.message, "'xml' is not table, json or jsonl");
}

TEST(a_long_path_does_not_push_the_cause_out_of_an_error)
{
    KyError error;
    ky_error_set(&error, KY_ERROR_FORMAT, "the cause");
    ky_error_prefix(&error, "cannot read %5000s", "x");
    assert_contains(error.message, "...: the cause");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(case_1_control_characters_and_stray_bytes_are_spelled_out),
        cmocka_unit_test(cells_stay_text_in_a_spreadsheet),
        cmocka_unit_test(fitted_text_takes_exactly_its_columns),
        cmocka_unit_test(utf16_has_the_standard_bytes),
        cmocka_unit_test(any_bytes_survive_a_trip_through_utf16),
        cmocka_unit_test(one_odd_character_comes_back_from_any_place_in_ascii),
        cmocka_unit_test(text_without_a_terminator_fails_the_reader),
        cmocka_unit_test(a_mistyped_choice_gets_the_nearest_and_a_wild_one_none),
        cmocka_unit_test(a_long_path_does_not_push_the_cause_out_of_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
