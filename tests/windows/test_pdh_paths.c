/* Which of PDH's counters a path names, in any language. */
#include "app/monitor.h"
#include "recorder/set.h"
#include "tests/windows/counter_rig.h"

static void add_an_instance_to_each_object(void)
{
    for (PdhObject *object = pdh.objects; object->name; object++) {
        if (object->has_instances)
            pdh_add_instance(object->name, strstr(object->name, "Disk") ? "_Total" : "one");
    }
}

TEST(case_43_english_paths_work_on_a_german_machine)
{
    pdh.is_german = true;
    add_an_instance_to_each_object();
    pdh_cell("PhysicalDisk", 0, "Disk Bytes/sec")->value = 5000;
    pdh_cell("Memory", 0, "Available Bytes")->value = 77;
    pdh_cell(".NET CLR Memory", 0, "Allocated Bytes/sec")->value = 9;
    rig_start(KY_PATH_DISK, "/memory/available bytes", "\\.NET CLR Memory(*)\\*",
              "\\Memory\\Long*");
    rig_step(1000);
    assert_int_equal(rig.warnings.count, 0);
    assert_value(KY_PATH_DISK, 5000);
    assert_value("\\Memory\\Available Bytes", 77);
    assert_series("\\Memory\\*", "Available Bytes|Long-Term Average Standby Cache Lifetime (s)");
    assert_series("\\.NET CLR Memory(one)\\*",
                  "# Bytes in all Heaps|Allocated Bytes/sec|% Time in GC");
    assert_value("\\.NET CLR Memory(one)\\Allocated Bytes/sec", 9);
}

TEST(case_43_the_built_in_sets_and_the_dashboard_work_in_german)
{
    pdh.is_german = true;
    add_an_instance_to_each_object();
    NtProcess *process = nt_add_process(8, "one.exe", 0);
    process->working_set_bytes = process->read_bytes = 1;
    KyStrings paths = {0};
    ky_counters_add_basic(&paths);
    for (const KyBuiltinSet *set = ky_builtin_sets; set->name; set++) {
        for (const char *const *path = set->counter_paths; path && *path; path++)
            ky_strings_add(&paths, *path);
    }
    const char *const dashboard[] = {
        KY_PATH_CORES,         KY_PATH_CPU_USER, KY_PATH_CPU_KERNEL, KY_PATH_MEMORY_TOTAL,
        KY_PATH_MEMORY_IN_USE, KY_PATH_DISK,     KY_PATH_NETWORK};
    for (size_t i = 0; i < KY_COUNT_OF(dashboard); i++)
        ky_strings_add(&paths, dashboard[i]);
    KY_ARRAY_PUSH(&paths, NULL);
    rig_choose((const char *const *)paths.items);
    rig_step(1000);
    for (size_t i = 0; paths.items[i]; i++)
        assert_true(strstr(paths.items[i], "Growing") || !isnan(rig_series(paths.items[i])->value));
    assert_series("\\*(*)\\*Deutsch*", "");
    ky_strings_clear(&paths);
}

TEST(every_counter_of_the_catalogue_has_one_series_and_a_value)
{
    add_an_instance_to_each_object();
    NtProcess *process = nt_add_process(8, "one.exe", 0);
    process->working_set_bytes = process->read_bytes = 1;
    nt_add_thread(process, 12, 0.5, 0);
    rig_start("\\*(*)\\*", "\\*\\*");
    process->working_set_bytes = 4 << 20;
    rig_step(1000);
    KyCounterInfo info;
    for (size_t i = 0; ky_counters_describe(i, &info); i++) {
        char *path = ky_strdup_printf("\\%s%s\\%s", info.object, info.has_instances ? "(*)" : "",
                                      info.counter);
        const KyLiveSeries *series = rig_series(path);
        assert_false(isnan(series->value));
        assert_int_equal(series->unit, info.unit);
        assert_int_equal(rig_count(series->path), 1);
        free(path);
    }
}

TEST(a_counter_without_an_english_name_keeps_its_own)
{
    pdh.is_german = true;
    pdh_add_instance("GPU Engine", "3D");
    pdh_counter("GPU Engine", "Running Time")->is_not_in_tables = true;
    pdh_cell("GPU Engine", 0, "Running Time")->value = 4;
    rig_start("\\GPU Engine(*)\\*");
    rig_step(1000);
    assert_series("\\GPU Engine(3D)\\*", "Utilization Percentage|Running Time auf Deutsch");
    assert_value("\\GPU Engine(3D)\\Running Time auf Deutsch", 4);
}

TEST(wildcards_work_without_the_tables_and_with_answers_that_grow)
{
    pdh.lacks_tables = true;
    pdh.growth_count = 5;
    rig_start("\\SQLServer:Buffer Manager\\Page*");
    assert_series("\\*\\*", "Page life expectancy|Page reads/sec");
}

TEST(other_counters_get_a_unit_from_their_type_and_name)
{
    add_an_instance_to_each_object();
    rig_start("\\.NET CLR Memory(*)\\*", "\\SQLServer:Buffer Manager\\*", "\\GPU Engine(*)\\U*");
    assert_int_equal(rig_series("\\*(one)\\# Bytes in all Heaps")->unit, KY_COUNTER_BYTES);
    assert_int_equal(rig_series("\\*(one)\\Allocated Bytes/sec")->unit,
                     KY_COUNTER_BYTES_PER_SECOND);
    assert_int_equal(rig_series("\\*(one)\\% Time in GC")->unit, KY_COUNTER_PERCENT);
    assert_int_equal(rig_series("\\*\\Page reads/sec")->unit, KY_COUNTER_PER_SECOND);
    assert_int_equal(rig_series("\\*\\Page life expectancy")->unit, KY_COUNTER_COUNT);
}

TEST(a_name_that_nobody_knows_is_an_error_with_the_nearest_match)
{
    static const char *const cases[][2] = {
        {"\\Procesor(0)\\% User Time", "did you mean 'Processor'?"},
        {"\\Process V2(*)\\Working Set", "no counter object 'Process V2'"},
        {"\\Memory\\Availble Bytes", "did you mean 'Available Bytes'?"},
        {"\\GPU Engine(*)\\Utilisation Percentage", "did you mean 'Utilization Percentage'?"},
        {"\\GPU Engine\\Running Time", "needs an instance"},
        {"\\SQLServer:Buffer Manager(*)\\*", "has no instances"},
        {"\\Processor(*)\\% Steal Time", "has no counter"},
        {"\\\\some-other-host\\Memory\\Total Bytes", "not this machine"},
    };
    for (size_t i = 0; i < KY_COUNT_OF(cases); i++) {
        KyError error;
        assert_false(ky_counters_check(cases[i][0], NULL, &error));
        assert_int_equal(error.code, KY_ERROR_USAGE);
        assert_contains(error.message, cases[i][1]);
    }
}

static void note_brackets(const KyCounterInfo *info, void *context)
{
    ky_text_printf(context, "%s%s|", info->object, info->has_instances ? "(*)" : "");
}

TEST(an_object_decides_on_brackets_although_pdh_accepts_either)
{
    pdh.is_german = true;
    KyError error;
    assert_false(ky_counters_check("\\SQLServer:Buffer Manager(*)\\Page reads/sec", NULL, &error));
    assert_contains(error.message, "has no instances");

    KyText text = {0};
    ky_counters_visit_others("SQLServer:Buffer Manager", "Page reads/sec", note_brackets, &text);
    ky_counters_visit_others("GPU Engine", "Running Time", note_brackets, &text);
    assert_string_equal(ky_text_string(&text), "SQLServer:Buffer Manager|GPU Engine(*)|");
    ky_text_clear(&text);

    pdh.cannot_list = true;
    assert_true(ky_counters_check("\\GPU Engine(*)\\Running Time", NULL, NULL));
    assert_true(ky_counters_check("\\SQLServer:Buffer Manager\\Page reads/sec", NULL, NULL));
}

static void note(const KyCounterInfo *info, void *context)
{
    ky_text_printf(context, "%s: %s|", info->counter, info->meaning);
}

TEST(other_counters_and_their_instances_can_be_listed)
{
    KyText text = {0};
    ky_counters_visit_others("PhysicalDisk", "*", note, &text);
    ky_counters_visit_others("SQLServer:Buffer Manager", "*ratio", note, &text);
    assert_string_equal(
        ky_text_string(&text),
        "Split IO/Sec: What Windows says of it.|Buffer cache hit ratio: What Windows says of it.|");
    ky_text_clear(&text);

    pdh_add_instance("GPU Engine", "3D");
    pdh_add_instance("PhysicalDisk", "0 C: D:");
    KyStrings names = {0};
    assert_true(ky_counters_list_instances(NULL, "GPU Engine", &names, NULL));
    assert_true(ky_counters_list_instances(NULL, "physicaldisk", &names, NULL));
    assert_int_equal(names.count, 2);
    assert_string_equal(names.items[0], "3D");
    assert_string_equal(names.items[1], "0 C: D:");
    ky_strings_clear(&names);
}

TEST(selecting_keeps_what_stays_and_ends_the_rest)
{
    pdh_add_instance("PhysicalDisk", "0 C:");
    pdh_add_instance("PhysicalDisk", "_Total");
    pdh_cell("PhysicalDisk", 1, "Disk Bytes/sec")->value = 8;
    rig_start("\\PhysicalDisk(*)\\Disk Bytes/sec", "\\Memory\\Cache Bytes");
    const uint32_t id = rig_series(KY_PATH_DISK)->id;
    rig_select("/physicaldisk(_total)/DISK BYTES/sec", "\\TCPv4\\Connections Established");
    rig_step(1000);
    assert_series("\\*(*)\\Disk Bytes/sec", "_Total");
    assert_series("\\*\\*", "Connections Established");
    assert_int_equal(rig_series(KY_PATH_DISK)->id, id);
    assert_value(KY_PATH_DISK, 8);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(case_43_english_paths_work_on_a_german_machine),
        RIG_TEST(case_43_the_built_in_sets_and_the_dashboard_work_in_german),
        RIG_TEST(every_counter_of_the_catalogue_has_one_series_and_a_value),
        RIG_TEST(a_counter_without_an_english_name_keeps_its_own),
        RIG_TEST(wildcards_work_without_the_tables_and_with_answers_that_grow),
        RIG_TEST(other_counters_get_a_unit_from_their_type_and_name),
        RIG_TEST(a_name_that_nobody_knows_is_an_error_with_the_nearest_match),
        RIG_TEST(an_object_decides_on_brackets_although_pdh_accepts_either),
        RIG_TEST(other_counters_and_their_instances_can_be_listed),
        RIG_TEST(selecting_keeps_what_stays_and_ends_the_rest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
