#include "counter/path.h"
#include "tests/support/support.h"

static const char *or_dash(const char *part)
{
    return part ? part : "-";
}

TEST(real_paths_split_into_their_parts)
{
    static const char *const cases[][5] = {
        {"\\Memory\\Pages/sec", "-", "Memory", "-", "Pages/sec"},
        {"/Memory/Pages/sec", "-", "Memory", "-", "Pages/sec"},
        {"\\Memory\\Cache Lifetime (s)", "-", "Memory", "-", "Cache Lifetime (s)"},
        {"/Memory/Cache Lifetime (s)", "-", "Memory", "-", "Cache Lifetime (s)"},
        {"\\\\box\\PhysicalDisk(0 D:)\\Avg. Disk sec/Read", "box", "PhysicalDisk",
         "0 D:", "Avg. Disk sec/Read"},
        {"//box/Thread(app/3#2)/Switches/sec", "box", "Thread", "app/3#2", "Switches/sec"},
        {"/Process(kworker/0:1)/Page Faults/sec", "-", "Process", "kworker/0:1", "Page Faults/sec"},
        {"\\Process(a) R 1 (b)\\Age (s)", "-", "Process", "a) R 1 (b", "Age (s)"},
        {"/Thread((sd-pam)/(sd-pam))/ID", "-", "Thread", "(sd-pam)/(sd-pam)", "ID"},
        {"\\Disk(C:\\mnt\\a)\\Free", "-", "Disk", "C:\\mnt\\a", "Free"},
    };
    for (size_t i = 0; i < KY_COUNT_OF(cases); i++) {
        KyCounterPath path;
        assert_true(ky_counter_path_parse(cases[i][0], &path, NULL));
        assert_string_equal(or_dash(path.host), cases[i][1]);
        assert_string_equal(path.object, cases[i][2]);
        assert_string_equal(or_dash(path.instance), cases[i][3]);
        assert_string_equal(path.counter, cases[i][4]);

        KyText text = {0};
        ky_counter_path_format(&text, &path);
        if (cases[i][0][0] == '\\')
            assert_string_equal(ky_text_string(&text), cases[i][0]);
        ky_text_clear(&text);
        ky_counter_path_clear(&path);
    }
}

TEST(malformed_paths_are_errors_of_usage)
{
    const char *const cases[] = {"",      "Memory\\Pages", "\\",     "\\\\",     "\\\\host", "\\A",
                                 "\\A\\", "\\A(0\\B",      "\\A(0)", "\\A(0)\\", "\\(0)\\B"};
    for (size_t i = 0; i < KY_COUNT_OF(cases); i++) {
        KyCounterPath path;
        KyError error;
        assert_false(ky_counter_path_parse(cases[i], &path, &error));
        assert_int_equal(error.code, KY_ERROR_USAGE);
    }
}

TEST(instances_match_by_name_and_index)
{
    static const struct {
        const char *pattern, *instance;
        bool matches;
    } cases[] = {
        {"_total", "_Total", true}, {"job", "job#1", false},    {"job#0", "job", true},
        {"job#1", "job#1", true},   {"job#1", "job#10", false}, {"job#*", "job", true},
        {"job#*", "jobs#2", false}, {"j*b", "job#3", true},     {"*#1", "job", false},
        {"*/io", "app/io#2", true}, {"a*a*b", "aaaaab", true},  {"a*a*b", "aaaaba", false},
        {"c#", "c#", true},         {"a#1", "a#1#0", false},    {"*", "", true},
        {"*", NULL, false},         {NULL, "0", false},         {NULL, NULL, true},
    };
    for (size_t i = 0; i < KY_COUNT_OF(cases); i++) {
        if (ky_instance_matches(cases[i].pattern, cases[i].instance) != cases[i].matches)
            fail_msg("%s against %s", or_dash(cases[i].pattern), or_dash(cases[i].instance));
    }
}

TEST(a_name_that_looks_numbered_gets_its_index_spelled_out)
{
    KyText text = {0};
    ky_instance_format(&text, "a", 0);
    ky_instance_format(&text, " a", 1);
    ky_instance_format(&text, " a#1", 0);
    assert_string_equal(ky_text_string(&text), "a a#1 a#1#0");
    ky_text_clear(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(real_paths_split_into_their_parts),
        cmocka_unit_test(malformed_paths_are_errors_of_usage),
        cmocka_unit_test(instances_match_by_name_and_index),
        cmocka_unit_test(a_name_that_looks_numbered_gets_its_index_spelled_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
