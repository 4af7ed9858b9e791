/* Stretches of a simulated machine. */
#include <fcntl.h>

#include "analysis/analysis.h"
#include "analysis/findings/findings.h"
#include "symbols/elf_identity.h"
#include "tests/rewind/machine.h"
#include "tests/support/support.h"
#include "trace/importer.h"

#define MIB (UINT64_C(1) << 20)

enum { STEADY = 100, SPIKE = 200, OTHER = 300 };

static const Load loads[] = {{STEADY, "server", "steady", 0, 1e6, 50, false},
                             {SPIKE, "job", "spike", 40, 43, 100, false},
                             {OTHER, "neighbour", "other", 0, 1e6, 20, true}};

static Machine machine;
static KyStretch *stretch;

static int set_up(void **state)
{
    (void)state;
    machine = (Machine){loads, 2, .idle_count = 3, .image_count = 2, .frame_count = 4};
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    ky_stretch_free(stretch);
    stretch = NULL;
    machine_clear(&machine);
    return 0;
}

static void choose(double from, double to)
{
    ky_stretch_free(stretch);
    stretch = machine_select(&machine, from, to);
    assert_non_null(stretch);
}

/* On the monitor's clock. */
static double seconds_of(int64_t trace_ns)
{
    return (double)(stretch->origin_ns + trace_ns) / KY_NS_PER_SECOND;
}

static double sum_ms(const char *table_name, const char *column, const char *condition)
{
    KyQuery query;
    ky_query_init(&query, table_name);
    assert_true(ky_query_parse_columns(&query, column, NULL));
    assert_true(ky_query_parse_filter(&query, condition, NULL));
    query.from_ns = stretch->from_ns;
    query.to_ns = stretch->to_ns;
    KyTable *table = ky_analysis_open(stretch->trace, stretch->names, &query, NULL);
    KyResult *result = ky_pivot(table, &query, NULL, NULL);
    assert_non_null(result);
    double sum_ns = 0;
    for (size_t row = 0; row < ky_result_row_count(result); row++)
        sum_ns +=
            ky_result_cell(result, row, 0) == KY_NULL ? 0 : (double)ky_result_cell(result, row, 0);
    ky_result_free(result);
    ky_table_free(table);
    ky_query_clear(&query);
    return sum_ns / KY_NS_PER_MS;
}

#define assert_cpu(condition, ms) assert_near(sum_ms("threads", "cpu_ms", condition), ms, 15)
#define assert_sampled(condition, ms)                                                              \
    assert_near(sum_ms("cpu-sampled", "weight_ms", condition), ms, 15)

static char *explain(const KyTrace *trace)
{
    KyFindings findings = {0};
    KyText text = {0};
    assert_true(ky_explain(trace, NULL, stretch->from_ns, stretch->to_ns, NULL, &findings, NULL));
    for (size_t i = 0; i < findings.count; i++) {
        if (findings.items[i].cost_ns > 0)
            ky_text_printf(&text, "%s: %s\n", findings.items[i].kind, findings.items[i].text);
    }
    ky_findings_clear(&findings);
    ky_text_append(&text, "");
    return ky_text_steal(&text);
}

/* Also once it is saved. */
static void assert_spike_is_blamed(void)
{
    char *live = explain(stretch->trace);
    assert_true(ky_has_prefix(live, "cpu-spike"));
    assert_contains(live, "`spike`");
    assert_null(strstr(live, "`steady`"));

    const char *path = ky_test_path("stretch.etl");
    assert_true(ky_stretch_save(stretch, path, true, NULL));
    KyTrace *trace = ky_import_file(path, NULL, NULL, NULL);
    char *saved = explain(trace);
    assert_string_equal(saved, live);
    assert_int_equal(trace->marks.count, 2);
    assert_int_equal(trace->marks.items[0].time_ns, stretch->from_ns);
    assert_int_equal(trace->marks.items[1].time_ns, stretch->to_ns);
    ky_trace_free(trace);
    free(live);
    free(saved);
}

TEST(case_32_a_spike_a_minute_old_has_its_thread_and_code)
{
    machine_start_tape(&machine, KY_SCOPE_MACHINE, 8 * MIB);
    machine_run_until(&machine, 103);
    choose(39, 44);
    assert_near(seconds_of(stretch->from_ns), 39, 0.001);
    assert_near(seconds_of(stretch->to_ns), 44, 0.001);
    assert_int_equal(stretch->stacks_from_ns, stretch->from_ns);
    assert_int_equal(stretch->stacks_to_ns, stretch->to_ns);
    assert_cpu("thread = spike", 3000);
    assert_cpu("thread = steady", 2500);
    assert_sampled("function = job.0+0x100", 3000);
    assert_near(sum_ms("threads", "cpu_ms", "process = idle"), 0, 0);
    assert_int_equal(stretch->trace->images.count, 2 * machine.image_count);
    assert_near(stretch->trace->series.items[0].readings.items[32].value, 75, 0.01);
    assert_spike_is_blamed();
}

TEST(without_samples_the_history_names_a_thread_that_has_exited)
{
    machine_run_until(&machine, 103);
    choose(39, 44);
    assert_int_equal(stretch->stacks_from_ns, stretch->stacks_to_ns);
    assert_int_equal(stretch->trace->samples.count, 0);
    assert_cpu("process = job", 3000);
    assert_cpu("thread = steady", 2500);
    assert_spike_is_blamed();

    choose(100, 500);
    assert_near(seconds_of(stretch->to_ns), 103, 0.001);
    assert_null(machine_select(&machine, 103, 110));
    assert_null(machine_select(&machine, 50, 50));
}

TEST(a_stretch_across_the_start_of_the_stacks_has_all_its_cpu_time)
{
    machine.load_count = 3;
    machine_run_until(&machine, 41.5);
    machine_start_tape(&machine, KY_SCOPE_SOME_PROCESSES, 8 * MIB);
    machine_run_until(&machine, 60);
    choose(38, 46);
    assert_near(seconds_of(stretch->stacks_from_ns), 42, 0.001);
    assert_int_equal(stretch->stacks_to_ns, stretch->to_ns);
    assert_cpu("thread = spike", 3000);
    assert_cpu("thread = steady", 4000);
    assert_cpu("thread = other", 1600);
    assert_sampled("thread = spike", 3000);
    assert_sampled("function = job.0+0x100", 1000);
    assert_spike_is_blamed();
}

TEST(a_stretch_past_the_end_of_the_stacks_has_all_its_cpu_time)
{
    machine_start_tape(&machine, KY_SCOPE_MACHINE, 8 * MIB);
    machine_run_until(&machine, 41);
    KyTape *tape = machine.tape;
    machine.tape = NULL;
    machine_run_until(&machine, 60);
    machine.tape = tape;
    choose(38, 46);
    assert_near(seconds_of(stretch->stacks_to_ns), 41, 0.001);
    assert_cpu("thread = spike", 3000);
    assert_cpu("thread = steady", 4000);
    assert_spike_is_blamed();
}

TEST(a_reused_pid_is_another_process)
{
    const Load twins[] = {{SPIKE, "first", "one", 5, 10, 100, false},
                          {SPIKE, "second", "two", 12, 15, 100, false}};
    for (int is_sampled = 0; is_sampled < 2; is_sampled++) {
        machine_clear(&machine);
        machine = (Machine){twins, 2, .image_count = 1};
        if (is_sampled)
            machine_start_tape(&machine, KY_SCOPE_MACHINE, 8 * MIB);
        machine_run_until(&machine, 20);
        choose(1, 19);
        assert_cpu("process = first", 5000);
        assert_cpu("process = second", 3000);
    }
}

TEST(a_crowd_is_summed_and_nothing_of_it_is_lost)
{
    Load crowd[300] = {{SPIKE, "job", "spike", 2, 5, 100, false}};
    for (uint32_t i = 1; i < KY_COUNT_OF(crowd); i++)
        crowd[i] = (Load){1000 + 2 * i, "small", "small", 0, 1e6, 1, false};
    machine = (Machine){crowd, .load_count = KY_COUNT_OF(crowd)};
    machine_run_until(&machine, 8);
    choose(1, 6);
    assert_cpu("thread = spike", 3000);
    assert_cpu("thread != spike", 299 * 50);
    assert_true(sum_ms("threads", "cpu_ms", "process = [other processes]") > 0);
}

static double reach_of(KyTickSpan span)
{
    return (double)(span.to_ticks - span.from_ticks) / (double)machine_clock.ticks_per_second;
}

TEST(the_limit_holds_and_waits_leave_samples_their_half)
{
    machine.frame_count = 200;
    machine.switches_per_step = 4;
    machine_start_tape(&machine, KY_SCOPE_MACHINE, 16 * MIB);
    machine_run_until(&machine, 30);
    machine_trace_waits(&machine);
    ky_tape_set_limit(machine.tape, 8 * MIB);
    for (int second = 31; second <= 60; second++) {
        machine_run_until(&machine, second - 0.01);
        assert_true(ky_tape_held_bytes(machine.tape) <= 8 * MIB);
        assert_true(second > 42 || ky_tape_span(machine.tape).from_ticks == machine_ticks(0));
    }
    machine_run_until(&machine, 60);
    assert_true(ky_tape_held_bytes(machine.tape) > 7 * MIB);
    assert_near(reach_of(ky_tape_span(machine.tape)), 39, 5);
    assert_near(reach_of(ky_tape_wait_span(machine.tape, KY_NEVER)), 11, 2);

    const int64_t oldest_ticks = ky_tape_span(machine.tape).from_ticks;
    ky_tape_set_limit(machine.tape, 32 * MIB);
    machine_run_until(&machine, 70);
    assert_int_equal(ky_tape_span(machine.tape).from_ticks, oldest_ticks);
    choose(0, 70);
    assert_cpu("thread = steady", 35000);
    assert_false(stretch->has_waits);
}

TEST(waits_stay_after_they_are_turned_off)
{
    machine.switches_per_step = 1;
    machine_start_tape(&machine, KY_SCOPE_MACHINE, 8 * MIB);
    machine_run_until(&machine, 30);
    machine_trace_waits(&machine);
    machine_run_until(&machine, 50);
    machine.waits = NULL;
    machine_run_until(&machine, 55);
    machine_trace_waits(&machine);
    machine_run_until(&machine, 60);

    choose(39, 44);
    assert_true(stretch->has_waits);
    assert_near(sum_ms("cpu-precise", "cpu_ms", "thread = spike"), 3000, 15);
    assert_near(sum_ms("cpu-precise", "cpu_ms", "wait_stack ~ job.0"), 3000, 15);
    assert_spike_is_blamed();

    choose(54.8, 60);
    assert_true(stretch->has_waits);
    assert_near(seconds_of(stretch->from_ns), 55, 0.001);
    assert_cpu("thread = steady", 2500);

    choose(45, 58);
    assert_false(stretch->has_waits);
    assert_cpu("thread = steady", 6500);
}

TEST(the_live_view_gets_only_the_last_seconds_of_what_still_runs)
{
    machine_start_tape(&machine, KY_SCOPE_MACHINE, 8 * MIB);
    assert_null(machine_recent(&machine, 3, true));
    machine_run_until(&machine, 42);
    for (int with_stacks = 0; with_stacks < 2; with_stacks++) {
        stretch = machine_recent(&machine, 3, with_stacks);
        assert_sampled("function = job.0+0x100", 2000);
        assert_sampled("function = server.0+0x100", 1500);
        assert_int_equal(stretch->trace->processes.count, 2);
        assert_int_equal(stretch->trace->samples.items[0].has_stack, with_stacks);
        ky_stretch_free(stretch);
    }
    machine_run_until(&machine, 44);
    stretch = machine_recent(&machine, 3, true);
    assert_int_equal(stretch->trace->samples.count, 150);
}

static void load_again_and_again(void *context)
{
    for (int i = 0; i < 20; i++)
        ky_stretch_free(ky_stretch_load(context, NULL, NULL));
}

TEST(a_load_runs_beside_the_feed_and_can_be_cancelled)
{
    machine.frame_count = 200;
    machine_start_tape(&machine, KY_SCOPE_MACHINE, 2 * MIB);
    machine_run_until(&machine, 10);
    KyStretchRequest *request =
        ky_stretch_request_take(ky_tape_ref(machine.tape), machine.live, &machine_clock,
                                2 * KY_NS_PER_SECOND, 9 * KY_NS_PER_SECOND);
    KyWorker *worker = ky_worker_start("loader", load_again_and_again, request, NULL);
    machine_run_until(&machine, 39);
    ky_worker_join(worker);
    machine_clear(&machine);

    stretch = ky_stretch_load(request, NULL, NULL);
    assert_cpu("thread = steady", 3500);
    KyError error;
    assert_null(ky_stretch_load(request, &(KyCancel){true}, &error));
    assert_int_equal(error.code, KY_ERROR_CANCELLED);
    ky_stretch_request_free(request);
}

TEST(names_of_generated_code_go_with_their_process)
{
    machine.frame_count = 200;
    machine.image_count = 0;
    machine_start_tape(&machine, KY_SCOPE_MACHINE, 4 * MIB);
    machine_run_until(&machine, 41);
    const KyCode code = {SPIKE, 0x400000, 0x1000, "compiled"};
    ky_event_emit(
        ky_code_store_sink(machine.tape->codes),
        &(KyEvent){KY_EVENT_CODE,
                   .batch = {.count = 1, .codes = &code, .since_ticks = machine_ticks(40)}});
    machine_run_until(&machine, 50);
    choose(39, 44);
    assert_sampled("function = compiled", 3000);
    assert_true(machine.tape->name_bytes > 0);
    machine_run_until(&machine, 100);
    assert_int_equal(machine.tape->name_bytes, 0);
}

static uint64_t tidy_until(KyNameCache *cache, KyNameCacheBounds bounds, bool is_empty)
{
    uint64_t bytes;
    while (((bytes = ky_name_cache_tidy(cache, &bounds)) == 0) != is_empty)
        ky_test_yield();
    return bytes;
}

TEST(kept_names_are_found_ahead_and_let_go_by_age_and_size)
{
    const int program = open("/proc/self/exe", O_RDONLY);
    const KyElfIdentity identity = ky_elf_identity(program);
    KyMappedFiles *files = ky_mapped_files_new();
    ky_mapped_files_take(files, identity.text, program);
    KyNameCache *cache = ky_name_cache_new(files, NULL);
    const KyModuleId module = {"/nowhere/deleted", identity.text, .pdb_path = ""};

    ky_name_cache_ask(cache, &module, 0x1000);
    const uint64_t bytes = tidy_until(cache, (KyNameCacheBounds){.max_bytes = MIB}, false);
    tidy_until(cache, (KyNameCacheBounds){.max_bytes = bytes - 1}, true);
    tidy_until(cache, (KyNameCacheBounds){.max_bytes = MIB}, true);
    ky_name_cache_ask(cache, &module, 0x1000);
    tidy_until(cache, (KyNameCacheBounds){.max_bytes = MIB}, false);
    tidy_until(cache, (KyNameCacheBounds){100, 50, .max_bytes = MIB}, true);
    ky_name_cache_free(cache);

    ky_mapped_files_sweep(files);
    assert_true(ky_mapped_files_has(files, identity.text));
    ky_mapped_files_sweep(files);
    ky_mapped_files_sweep(files);
    assert_false(ky_mapped_files_has(files, identity.text));
    ky_mapped_files_free(files);
}

static void emit_part(KySink *sink, int64_t time_ticks, uint64_t address)
{
    ky_event_emit(sink,
                  &(KyEvent){KY_EVENT_STACK, .time_ticks = time_ticks,
                             .stack = {time_ticks, 1, 2, .frames = &address, .frame_count = 1}});
}

TEST(fast_samples_are_thinned_and_keep_both_parts_of_their_stacks)
{
    const uint64_t kernel = UINT64_C(0xFFFFF80000001000);
    KyImporter *importer = ky_importer_new(&machine_clock);
    KyThinner thinner;
    ky_thinner_init(&thinner, &machine_clock, KY_NS_PER_SECOND / 99, ky_importer_sink(importer));
    ky_event_emit(&thinner.sink,
                  &(KyEvent){KY_EVENT_SAMPLING, .sampling.interval_ns = KY_NS_PER_MS});
    for (int ms = 0; ms < 1000; ms++) {
        const int64_t ticks = machine_ticks(ms / 1000.0);
        ky_event_emit(&thinner.sink,
                      &(KyEvent){KY_EVENT_SAMPLE, .time_ticks = ticks, .sample = {kernel, 2}});
        emit_part(&thinner.sink, ticks, kernel);
        if (ms % 4 == 3)
            emit_part(&thinner.sink, ticks, 0x401000);
    }
    KyTrace *trace = ky_importer_finish(importer, NULL);
    assert_int_equal(trace->samples.count, 99);
    assert_int_equal(trace->summary.stack_count, 2 * 99);
    for (size_t i = 0; i < trace->samples.count; i++) {
        assert_near(trace->samples.items[i].weight_ns, 1e9 / 99, 100);
        assert_int_not_equal(ky_stacks_get(&trace->stacks, trace->samples.items[i].stack).caller,
                             KY_NONE);
    }
    ky_trace_free(trace);
    ky_importer_free(importer);
    ky_thinner_clear(&thinner);
}

#define MACHINE_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        MACHINE_TEST(case_32_a_spike_a_minute_old_has_its_thread_and_code),
        MACHINE_TEST(without_samples_the_history_names_a_thread_that_has_exited),
        MACHINE_TEST(a_stretch_across_the_start_of_the_stacks_has_all_its_cpu_time),
        MACHINE_TEST(a_stretch_past_the_end_of_the_stacks_has_all_its_cpu_time),
        MACHINE_TEST(a_reused_pid_is_another_process),
        MACHINE_TEST(a_crowd_is_summed_and_nothing_of_it_is_lost),
        MACHINE_TEST(the_limit_holds_and_waits_leave_samples_their_half),
        MACHINE_TEST(waits_stay_after_they_are_turned_off),
        MACHINE_TEST(the_live_view_gets_only_the_last_seconds_of_what_still_runs),
        MACHINE_TEST(a_load_runs_beside_the_feed_and_can_be_cancelled),
        MACHINE_TEST(names_of_generated_code_go_with_their_process),
        MACHINE_TEST(kept_names_are_found_ahead_and_let_go_by_age_and_size),
        MACHINE_TEST(fast_samples_are_thinned_and_keep_both_parts_of_their_stacks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
