/* Drives the translator with records as the kernel would make them. This is the only test of the
 * first PID namespace, since the real runs are all inside one of their own.
 */
#include "tests/support/support.h"

#include <string.h>

#include "collectors/linux/perf_translator.h"
#include "tests/support/event_log.h"

#define KERNEL_FRAME UINT64_C(0xffffffff81000010)

enum {
    SWITCH_ID = 300,
    WAKING_ID,
    EXIT_ID,
    SHELL = 100,
    OTHER = 200,
    SLEEPING = 1,
    PREEMPTED = 0x100
};

typedef struct {
    uint16_t type;
    uint8_t flags;
    int32_t old_tid, old_priority, new_tid, new_priority;
    int64_t state;
} Raw;

#define FIELD(member)                                                                              \
    {                                                                                              \
        offsetof(Raw, member), sizeof(((Raw *)0)->member), false                                   \
    }

static const KyTracepoints tracepoints = {
    SWITCH_ID,           WAKING_ID,      0,
    FIELD(type),         FIELD(flags),   FIELD(old_tid),
    FIELD(old_priority), FIELD(state),   FIELD(new_tid),
    FIELD(new_priority), FIELD(new_tid), .wake_new_tid = FIELD(new_tid),
    .exit_id = EXIT_ID};

static struct {
    KyEventAccess access;
    KyProcfs procfs;
    KyPerfTranslator *translator;
    KyEventLog log;
    int64_t now_ticks;
    bool has_stack_copies, is_light;
} rig;

static void write_text(const char *name, const char *text)
{
    ky_test_write(name, text, strlen(text));
}

static void write_process(uint32_t pid, const char *name)
{
    char *stat =
        ky_strdup_printf("%u (%s) S 1 0 0 0 0 0 0 0 0 0 0 0 0 0 20 0 1 0 5 0 0 0 0 0 0 0 0 0 0 "
                         "0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0\n",
                         pid, name);
    const char *const files[][2] = {{"stat", stat},
                                    {"cmdline", name},
                                    {"maps", "5000-6000 r--p 00000000 08:01 7    /bin/a b\n"
                                             "6000-8000 r-xp 00001000 08:01 7    /bin/a b\n"
                                             "9000-a000 rwxp 00000000 00:00 0 \n"}};
    for (size_t i = 0; i < 2 * KY_COUNT_OF(files); i++) {
        char *path = i % 2 ? ky_strdup_printf("root/proc/%u/task/%u/%s", pid, pid, files[i / 2][0])
                           : ky_strdup_printf("root/proc/%u/%s", pid, files[i / 2][0]);
        write_text(path, files[i / 2][1]);
        free(path);
    }
    free(stat);
}

static void end(void)
{
    if (rig.translator)
        ky_procfs_close(&rig.procfs);
    ky_perf_translator_free(rig.translator);
    ky_event_log_clear(&rig.log);
}

static void begin(KyEventScope scope, bool is_in_namespace, bool has_tracepoints)
{
    static const KyEventRequest request = {.frequency_hz = 1000, .wants_switches = true};
    static uint32_t cpu_numbers[] = {0, 4};
    static const KyIds cpus = {cpu_numbers, 2, 2};
    end();
    write_process(SHELL, "sh");
    write_process(OTHER, "other");
    write_text("root/proc/kallsyms", "0000000000000000 A irq\nffffffff81000000 T _text\n");
    write_text("root/proc/modules",
               "b 65536 0 - Live 0xffffffffc0002000\na 65536 1 b, Live 0xffffffffc0000000 (O)\n");
    assert_true(ky_procfs_open(&rig.procfs, ky_test_path("root"), NULL));
    rig.procfs.is_own = true;
    rig.access = (KyEventAccess){.scope = scope,
                                 .has_kernel_mode = true,
                                 .has_wake_ups = has_tracepoints && !rig.is_light,
                                 .is_in_namespace = is_in_namespace};
    rig.translator = ky_perf_translator_new(
        &(KyPerfTranslatorOptions){&request, &rig.access, has_tracepoints ? &tracepoints : NULL,
                                   &cpus, &rig.procfs, .has_stack_copies = rig.has_stack_copies});
    ky_event_log_init(&rig.log);
    ky_perf_translator_begin(rig.translator, &rig.log.sink, 1);
    rig.now_ticks = INT64_MAX / 2;
}

static void add(KyPerfRecord record)
{
    ky_perf_translator_add(rig.translator, &record, 4, rig.now_ticks++);
}

static KyPerfRecord sample(uint32_t tid, const Raw *raw)
{
    static const uint64_t chain[] = {
        PERF_CONTEXT_KERNEL, KERNEL_FRAME, PERF_CONTEXT_USER, 0x6100, 0x6200,
        0x6f6c6c6568206968,  0x6300};
    return (KyPerfRecord){PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, .pid = tid, .tid = tid,
                          .sample = {0x6100, (const uint8_t *)chain, KY_COUNT_OF(chain),
                                     (const uint8_t *)raw, raw ? sizeof *raw : 0}};
}

static KyPerfRecord task(uint32_t type, uint32_t pid, uint32_t tid, uint32_t other)
{
    return (KyPerfRecord){type, .pid = pid, .tid = tid, .other = {other, other}};
}

static KyPerfRecord switch_out(uint32_t old_tid, uint32_t new_tid)
{
    KyPerfRecord record = task(PERF_RECORD_SWITCH_CPU_WIDE, old_tid, old_tid, new_tid);
    record.misc = PERF_RECORD_MISC_SWITCH_OUT;
    return record;
}

static void map(uint32_t pid, uint64_t start, uint64_t size_bytes, uint64_t offset,
                const char *path)
{
    add((KyPerfRecord){PERF_RECORD_MMAP2, .pid = pid, .tid = pid,
                       .code = {start, size_bytes, offset, .path = path}});
}

#define NTH(type, index) ky_event_log_nth(&rig.log, KY_EVENT_##type, index)
#define COUNT(type) ky_event_log_count(&rig.log, KY_EVENT_##type)

TEST(the_rundown_starts_with_idle_and_the_kernel_and_knows_each_process_s_code)
{
    begin(KY_SCOPE_MACHINE, false, false);
    assert_int_equal(COUNT(PROCESS), 3);
    assert_string_equal(NTH(PROCESS, 0)->process.name, "Idle");
    assert_int_equal(NTH(THREAD, 4)->cpu, 4);
    assert_int_equal(NTH(THREAD, 5)->thread.tid, SHELL);
    assert_int_equal(COUNT(IMAGE), 5);
    assert_int_equal(NTH(IMAGE, 0)->image.base, 0xffffffff81000000);
    assert_string_equal(NTH(IMAGE, 1)->image.path, "[a]");
    assert_int_equal(NTH(IMAGE, 1)->image.size_bytes, 0x2000);
    assert_string_equal(NTH(IMAGE, 3)->image.path, "/bin/a b");
    assert_int_equal(NTH(IMAGE, 3)->image.base, 0x5000);
    assert_int_equal(NTH(MAPPING, 3)->mapping.start, 0x6000);
}

TEST(a_stack_has_no_markers_or_stray_data_and_its_owner_has_a_tick_of_its_own)
{
    begin(KY_SCOPE_MACHINE, false, false);
    add(sample(SHELL, NULL));
    rig.now_ticks--;
    add(sample(SHELL, NULL));
    const KyStack *stack = &NTH(STACK, 1)->stack;
    assert_int_equal(stack->frame_count, 3);
    assert_memory_equal(stack->frames, ((uint64_t[]){KERNEL_FRAME, 0x6100, 0x6200}), 24);
    assert_int_equal(stack->owner_ticks, NTH(SAMPLE, 1)->time_ticks);
    assert_int_equal(stack->owner_ticks, NTH(SAMPLE, 0)->time_ticks + 1);
}

TEST(id_0_is_idle_on_the_machine_and_outside_in_a_namespace)
{
    begin(KY_SCOPE_MACHINE, false, false);
    add(sample(0, NULL));
    assert_int_equal(NTH(SAMPLE, 0)->sample.tid, 0);

    begin(KY_SCOPE_MACHINE, true, false);
    add(sample(0, NULL));
    assert_int_equal(NTH(SAMPLE, 0)->sample.tid, KY_ID_OUTSIDE);
    assert_int_equal(NTH(SAMPLE, 0)->sample.address, 0);
    assert_int_equal(NTH(STACK, 0)->stack.frame_count, 1);
}

TEST(a_wait_s_stack_is_written_when_its_thread_comes_back_or_at_the_stop)
{
    begin(KY_SCOPE_MACHINE, false, true);
    add(sample(SHELL, &(Raw){SWITCH_ID, 0, SHELL, 120, OTHER, 100, SLEEPING}));
    assert_int_equal(COUNT(STACK), 0);
    add(sample(OTHER, &(Raw){WAKING_ID, .flags = 0x8, .new_tid = SHELL}));
    add(sample(OTHER, &(Raw){SWITCH_ID, 0, OTHER, 100, SHELL, 120, PREEMPTED}));

    assert_memory_equal(&NTH(SWITCH, 0)->context_switch,
                        (&(KySwitch){OTHER, SHELL, 15, 8, KY_THREAD_WAITING, KY_WAIT_USER_REQUEST}),
                        sizeof(KySwitch));
    assert_true(NTH(READY, 0)->ready.tid == SHELL && NTH(READY, 0)->ready.from_dpc);
    assert_int_equal(NTH(STACK, 0)->stack.tid, OTHER);
    assert_int_equal(NTH(SWITCH, 1)->context_switch.old_state, KY_THREAD_READY);
    assert_int_equal(NTH(STACK, 1)->stack.tid, SHELL);
    assert_int_equal(NTH(STACK, 1)->stack.owner_ticks, NTH(SWITCH, 1)->time_ticks);

    ky_perf_translator_finish(rig.translator);
    assert_int_equal(COUNT(STILL_WAITING), 1);
    assert_int_equal(NTH(STILL_WAITING, 0)->ready.tid, OTHER);
    assert_int_equal(NTH(STACK, 2)->stack.tid, OTHER);
    assert_int_equal(NTH(STACK, 2)->stack.owner_ticks, NTH(STILL_WAITING, 0)->time_ticks);
}

TEST(in_a_namespace_the_first_wake_up_of_a_thread_already_has_its_local_id)
{
    begin(KY_SCOPE_MACHINE, true, true);
    const Raw waking = {WAKING_ID, .new_tid = 7100},
              incoming = {SWITCH_ID, 0, 555, 120, 7100, 120, 0};
    const KyPerfRecord records[] = {sample(0, &waking), sample(0, &incoming), switch_out(0, SHELL)};
    for (size_t i = 0; i < KY_COUNT_OF(records); i++)
        ky_perf_translator_look_ahead(rig.translator, &records[i], 4);
    for (size_t i = 0; i < KY_COUNT_OF(records); i++)
        add(records[i]);
    assert_int_equal(NTH(READY, 0)->ready.tid, SHELL);
    assert_int_equal(COUNT(SWITCH), 1);
    assert_int_equal(NTH(SWITCH, 0)->context_switch.old_tid, KY_ID_OUTSIDE);
    assert_int_equal(NTH(SWITCH, 0)->context_switch.new_tid, SHELL);
}

TEST(without_wake_ups_ids_are_learned_from_the_next_records_also_when_reused)
{
    rig.is_light = true;
    begin(KY_SCOPE_MACHINE, true, true);
    rig.is_light = false;
    assert_false(ky_perf_translator_looks_at_all(rig.translator));
    const Raw in = {SWITCH_ID, 0, 555, 120, 7100, 120, 0},
              out = {SWITCH_ID, 0, 7100, 120, 555, 120, 0};
    const KyPerfRecord records[] = {sample(0, &in),      sample(SHELL, NULL), sample(SHELL, &out),
                                    sample(0, &in),      sample(SHELL, &out), sample(0, &in),
                                    sample(OTHER, &out), sample(0, &in),      sample(OTHER, &out)};
    size_t looked_count = 0;
    for (size_t i = 0; i < KY_COUNT_OF(records); i++) {
        bool lacks_id = ky_perf_translator_lacks_id(rig.translator, &records[i], 4);
        for (size_t next = i + 1; lacks_id && next < KY_COUNT_OF(records); next++, looked_count++)
            lacks_id = !ky_perf_translator_look_on(rig.translator, &records[next], 4);
        add(records[i]);
    }
    const uint32_t expected[] = {SHELL, KY_ID_OUTSIDE, SHELL, KY_ID_OUTSIDE, SHELL,
                                 OTHER, KY_ID_OUTSIDE, OTHER, KY_ID_OUTSIDE};
    assert_int_equal(COUNT(SWITCH), KY_COUNT_OF(expected));
    for (size_t i = 0; i < KY_COUNT_OF(expected); i++)
        assert_int_equal(NTH(SWITCH, i)->context_switch.new_tid, expected[i]);
    assert_int_equal(looked_count, 4);
}

TEST(a_thread_that_runs_on_after_its_exit_is_neither_revived_nor_lost)
{
    begin(KY_SCOPE_MACHINE, false, false);
    add(switch_out(0, SHELL));
    add(task(PERF_RECORD_EXIT, SHELL, SHELL, 1));
    ky_event_log_clear(&rig.log);
    add(sample(SHELL, NULL));
    add(switch_out(KY_PERF_ID_GONE, 0));
    assert_int_equal(COUNT(THREAD), 0);
    assert_int_equal(NTH(STACK, 0)->stack.pid, SHELL);
    assert_int_equal(NTH(SWITCH, 0)->context_switch.old_tid, SHELL);
    assert_int_equal(NTH(SWITCH, 0)->context_switch.old_state, KY_THREAD_TERMINATED);
}

TEST(a_switch_that_shows_only_as_an_arrival_is_written_once)
{
    begin(KY_SCOPE_MACHINE, false, false);
    add(switch_out(0, OTHER));
    add(task(PERF_RECORD_SWITCH_CPU_WIDE, OTHER, OTHER, 0));
    add(task(PERF_RECORD_SWITCH_CPU_WIDE, SHELL, SHELL, OTHER));
    assert_int_equal(COUNT(SWITCH), 2);
    assert_int_equal(NTH(SWITCH, 1)->context_switch.old_tid, OTHER);
    assert_int_equal(NTH(SWITCH, 1)->context_switch.new_tid, SHELL);
}

TEST(a_fork_that_the_rundown_already_showed_starts_nothing)
{
    begin(KY_SCOPE_MACHINE, false, false);
    ky_event_log_clear(&rig.log);
    rig.now_ticks = 2;
    add(task(PERF_RECORD_FORK, OTHER, OTHER, SHELL));
    assert_int_equal(rig.log.entries.count, 0);
}

TEST(case_2_a_pid_whose_exit_was_lost_still_becomes_a_second_process)
{
    begin(KY_SCOPE_MACHINE, false, false);
    ky_event_log_clear(&rig.log);
    add(task(PERF_RECORD_FORK, OTHER, OTHER, SHELL));
    assert_int_equal(NTH(PROCESS, 0)->process.phase, KY_PHASE_END);
    assert_int_equal(NTH(PROCESS, 1)->process.phase, KY_PHASE_START);
    assert_int_not_equal(NTH(PROCESS, 0)->process.key, NTH(PROCESS, 1)->process.key);
    assert_string_equal(NTH(PROCESS, 1)->process.command, "sh");
    assert_string_equal(NTH(IMAGE, 1)->image.path, "/bin/a b");
}

TEST(case_3_an_exec_from_another_thread_leaves_one_thread_with_the_process_s_id)
{
    begin(KY_SCOPE_MACHINE, false, false);
    add(task(PERF_RECORD_FORK, SHELL, SHELL + 1, SHELL));
    add(task(PERF_RECORD_EXIT, SHELL, SHELL, 1));
    ky_event_log_clear(&rig.log);
    add((KyPerfRecord){PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC, .pid = SHELL, .tid = SHELL,
                       .name = "next"});
    ky_perf_translator_advance(rig.translator, rig.now_ticks);
    assert_true(NTH(THREAD, 0)->thread.tid == SHELL + 1 &&
                NTH(THREAD, 0)->thread.phase == KY_PHASE_END);
    assert_int_equal(NTH(THREAD, 3)->thread.tid, SHELL);
    assert_int_equal(NTH(IMAGE, 0)->image.phase, KY_PHASE_END);
    assert_int_equal(NTH(PROCESS, 0)->process.key, NTH(PROCESS, 1)->process.key);
    assert_string_equal(NTH(EXEC, 0)->process_name.name, "next");
    assert_string_equal(NTH(ANOMALY, 0)->anomaly.name, "command_lines_missed");
}

TEST(a_mapping_repeats_nothing_grows_its_image_and_unloads_what_it_covers)
{
    begin(KY_SCOPE_MACHINE, false, false);
    ky_event_log_clear(&rig.log);
    map(SHELL, 0x7000, 0x1000, 0x2000, "/bin/a b");
    assert_int_equal(COUNT(IMAGE), 0);
    map(SHELL, 0xb000, 0x1000, 0x6000, "/bin/a b");
    assert_int_equal(NTH(IMAGE, 1)->image.size_bytes, 0x7000);
    assert_int_equal(NTH(MAPPING, 0)->mapping.start, 0x6000);
    map(SHELL, 0x7000, 0x1000, 0, "//anon");
    assert_int_equal(COUNT(IMAGE), 3);
    assert_int_equal(NTH(IMAGE, 2)->image.phase, KY_PHASE_END);
    map(SHELL, 0x7f0000000000, 0x1000, 0x100000000, "/var/huge");
    assert_int_equal(NTH(IMAGE, 3)->image.size_bytes, 0x1000);
    assert_int_equal(NTH(MAPPING, 1)->mapping.file_offset, 0x100000000);

    static const char *const anonymous[] = {"/memfd:jit (deleted)", "/dev/zero",
                                            "/dev/zero (deleted)", "/anon_hugepage (deleted)",
                                            "/SYSV00000000 (deleted)"};
    for (size_t i = 0; i < KY_COUNT_OF(anonymous); i++)
        map(SHELL, 0x900000, 0x1000, 0, anonymous[i]);
    assert_int_equal(COUNT(IMAGE), 4);
}

TEST(a_process_whose_start_was_dropped_is_described_again)
{
    begin(KY_SCOPE_MACHINE, false, false);
    ky_event_log_clear(&rig.log);
    rig.log.is_dropping = true;
    add(task(PERF_RECORD_FORK, 300, 300, SHELL));
    ky_perf_translator_advance(rig.translator, rig.now_ticks);
    rig.log.is_dropping = false;
    ky_perf_translator_advance(rig.translator, rig.now_ticks);
    ky_perf_translator_advance(rig.translator, rig.now_ticks);
    assert_int_equal(COUNT(PROCESS), 1);
    assert_int_equal(NTH(THREAD, 0)->thread.tid, 300);
    assert_int_equal(COUNT(IMAGE), 1);
}

TEST(with_only_some_threads_traced_the_chain_runs_through_thread_0)
{
    begin(KY_SCOPE_SOME_PROCESSES, false, false);
    add(task(PERF_RECORD_SWITCH, SHELL, SHELL, 0));
    add(task(PERF_RECORD_EXIT, SHELL, SHELL, 1));
    assert_false(NTH(COVERAGE, 0)->coverage.all_processes);
    assert_int_equal(NTH(SWITCH, 0)->context_switch.old_tid, 0);
    assert_int_equal(NTH(SWITCH, 1)->context_switch.old_tid, SHELL);
    assert_int_equal(NTH(SWITCH, 1)->context_switch.new_tid, 0);
}

#ifdef __x86_64__
/* Adds a sample in the kernel whose copy is empty, and returns its stack. */
static KyStack stack_without_memory(size_t chain_count)
{
    static const uint64_t registers[17] = {[8] = 0x6100};
    KyPerfRecord record = sample(SHELL, NULL);
    record.misc = PERF_RECORD_MISC_KERNEL;
    record.sample.chain_count = chain_count;
    record.sample.abi = PERF_SAMPLE_REGS_ABI_64;
    record.sample.registers = (const uint8_t *)registers;
    add(record);
    return NTH(STACK, COUNT(STACK) - 1)->stack;
}

TEST(in_an_exec_or_exit_there_is_no_user_stack_to_be_truncated)
{
    rig.has_stack_copies = true;
    begin(KY_SCOPE_MACHINE, false, false);
    rig.has_stack_copies = false;
    const KyStack faulting = stack_without_memory(4);
    assert_int_equal(faulting.frame_count, 3);
    assert_int_equal(faulting.frames[1], 0x6100);
    assert_int_equal(faulting.frames[2], KY_FRAME_TRUNCATED);
    assert_int_equal(stack_without_memory(2).frame_count, 1);

    add((KyPerfRecord){PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC, .pid = SHELL, .tid = SHELL,
                       .name = "next"});
    assert_int_equal(stack_without_memory(4).frame_count, 1);
}
#endif

static void look_ahead_and_add(const KyPerfRecord *records, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ky_perf_translator_look_ahead(rig.translator, &records[i], 4);
    for (size_t i = 0; i < count; i++)
        add(records[i]);
}

static void assert_switch(size_t index, uint32_t old_tid, uint32_t new_tid)
{
    assert_int_equal(NTH(SWITCH, index)->context_switch.old_tid, old_tid);
    assert_int_equal(NTH(SWITCH, index)->context_switch.new_tid, new_tid);
}

TEST(with_the_tracepoint_alone_a_sample_or_an_exit_tells_who_came_in)
{
    enum { DEAD = 0x10 };
    begin(KY_SCOPE_MACHINE, true, true);
    const KyPerfRecord records[] = {
        sample(0, &(Raw){SWITCH_ID, 0, 0, 120, 555, 120, 0}),
        sample(0, NULL),
        sample(0, &(Raw){SWITCH_ID, 0, 555, 120, 7200, 120, SLEEPING}),
        sample(OTHER, &(Raw){.type = EXIT_ID}),
        sample(KY_PERF_ID_GONE, &(Raw){SWITCH_ID, 0, 7200, 120, 7100, 120, DEAD}),
        sample(SHELL, NULL)};
    look_ahead_and_add(records, KY_COUNT_OF(records));
    assert_int_equal(COUNT(SWITCH), 3);
    assert_switch(0, 0, KY_ID_OUTSIDE);
    assert_switch(1, KY_ID_OUTSIDE, OTHER);
    assert_switch(2, OTHER, SHELL);
    assert_int_equal(COUNT(SAMPLE), 2);
}

TEST(a_thread_whose_id_comes_too_late_runs_from_its_first_sample)
{
    begin(KY_SCOPE_MACHINE, true, true);
    look_ahead_and_add((KyPerfRecord[]){sample(0, &(Raw){SWITCH_ID, 0, 0, 120, 7100, 120, 0})}, 1);
    look_ahead_and_add((KyPerfRecord[]){sample(SHELL, NULL), sample(SHELL, NULL)}, 2);
    assert_int_equal(COUNT(SWITCH), 2);
    assert_switch(1, KY_ID_OUTSIDE, SHELL);
}

TEST(an_outside_task_does_not_keep_the_id_of_a_thread_that_followed_it_unseen)
{
    begin(KY_SCOPE_MACHINE, true, true);
    const KyPerfRecord records[] = {
        sample(0, &(Raw){SWITCH_ID, 0, 0, 120, 555, 120, 0}), sample(SHELL, NULL),
        sample(SHELL, &(Raw){SWITCH_ID, 0, 7100, 120, 555, 120, SLEEPING}),
        sample(0, &(Raw){SWITCH_ID, 0, 555, 120, 0, 120, SLEEPING})};
    look_ahead_and_add(records, KY_COUNT_OF(records));
    assert_switch(0, 0, KY_ID_OUTSIDE);
    assert_switch(1, KY_ID_OUTSIDE, SHELL);
    assert_switch(2, SHELL, KY_ID_OUTSIDE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_the_tracepoint_alone_a_sample_or_an_exit_tells_who_came_in),
        cmocka_unit_test(a_thread_whose_id_comes_too_late_runs_from_its_first_sample),
        cmocka_unit_test(an_outside_task_does_not_keep_the_id_of_a_thread_that_followed_it_unseen),
        cmocka_unit_test(the_rundown_starts_with_idle_and_the_kernel_and_knows_each_process_s_code),
        cmocka_unit_test(a_stack_has_no_markers_or_stray_data_and_its_owner_has_a_tick_of_its_own),
        cmocka_unit_test(id_0_is_idle_on_the_machine_and_outside_in_a_namespace),
        cmocka_unit_test(a_wait_s_stack_is_written_when_its_thread_comes_back_or_at_the_stop),
        cmocka_unit_test(in_a_namespace_the_first_wake_up_of_a_thread_already_has_its_local_id),
        cmocka_unit_test(without_wake_ups_ids_are_learned_from_the_next_records_also_when_reused),
        cmocka_unit_test(a_thread_that_runs_on_after_its_exit_is_neither_revived_nor_lost),
        cmocka_unit_test(a_switch_that_shows_only_as_an_arrival_is_written_once),
        cmocka_unit_test(a_fork_that_the_rundown_already_showed_starts_nothing),
        cmocka_unit_test(case_2_a_pid_whose_exit_was_lost_still_becomes_a_second_process),
        cmocka_unit_test(
            case_3_an_exec_from_another_thread_leaves_one_thread_with_the_process_s_id),
        cmocka_unit_test(a_mapping_repeats_nothing_grows_its_image_and_unloads_what_it_covers),
        cmocka_unit_test(a_process_whose_start_was_dropped_is_described_again),
        cmocka_unit_test(with_only_some_threads_traced_the_chain_runs_through_thread_0),
#ifdef __x86_64__
        cmocka_unit_test(in_an_exec_or_exit_there_is_no_user_stack_to_be_truncated),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
