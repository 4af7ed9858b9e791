/* How samples get their frames. */
#include "tests/trace/story.h"

enum { KEY_EVICTED = 35, KERNEL_KEY = 37, USER_KEY = 38 };

static void begin(void)
{
    tell_image(KY_PHASE_RUNDOWN_START, 0, KERNEL, "k");
    tell_process(KY_PHASE_RUNDOWN_START, 7, "app");
    tell_image(KY_PHASE_RUNDOWN_START, 7, 0x1000, "u");
}

/* Kymo never writes these, so there is no encoder for them. */
static void tell_stack_record(uint8_t opcode, const uint64_t *words, size_t count)
{
    ky_sink_put(story.sink, &(KyRecord){.time_ticks = story.time_ticks,
                                        .group = 0x18,
                                        .opcode = opcode,
                                        .pointer_bytes = 8,
                                        .payload = (const uint8_t *)words,
                                        .payload_bytes = count * sizeof *words});
}

static void use_key(uint8_t opcode, int64_t owner_ms, uint64_t key)
{
    tell_stack_record(opcode, LIST(uint64_t, TICKS(owner_ms), UINT64_C(7) << 32 | 7, key), 3);
}

static void define_key(uint64_t key, uint64_t frame)
{
    tell_stack_record(KEY_EVICTED, LIST(uint64_t, key, frame), 2);
}

TEST(a_late_stack_finds_its_sample_by_time_and_thread)
{
    begin();
    tell_thread(KY_PHASE_RUNDOWN_START, 7, 8, "");
    at(1, 0);
    tell_sample(7, 0x1001);
    at(1, 1);
    tell_sample(8, 0x1002);
    at(2, 0);
    tell_sample(7, 0x1003);
    at(400, 1);
    TELL_STACK(1, 7, 0x1001, 0x1100);
    assert_table("cpu-sampled", "stack", "u+0x100;u+0x1|u+0x2|u+0x3");
}

TEST(idle_stacks_of_one_moment_go_by_processor)
{
    begin();
    for (int cpu = 0; cpu < 2; cpu++) {
        at(1, cpu);
        tell_sample(0, KERNEL + 1);
    }
    for (int cpu = 0; cpu < 2; cpu++) {
        at(2, cpu);
        TELL_STACK(1, 0, KERNEL + 1, KERNEL + 0x10 + cpu);
    }
    assert_table("cpu-sampled", "pid,cpu,stack", "0 0 k+0x10;k+0x1|0 1 k+0x11;k+0x1");
}

static void tell_split_stacks(void)
{
    begin();
    for (int ms = 1; ms <= 3; ms++) {
        at(10 * ms, 0);
        tell_sample(7, KERNEL + ms);
        TELL_STACK(10 * ms, 7, KERNEL + ms);
    }
    at(35, 1);
    TELL_STACK(25, 7, 0x1001); /* owned by an event that is no sample */
}

TEST(one_user_part_serves_the_kernel_parts_before_it)
{
    tell_split_stacks();
    assert_table("cpu-sampled", "stack", "u+0x1;k+0x1|u+0x1;k+0x2|k+0x3");
}

TEST(kymos_recordings_of_windows_have_split_stacks_too)
{
    tell_recorded_by_kymo();
    TELL(SYSTEM, .system = {"host", "Windows 11", "10.0.22631", "", 0});
    tell_split_stacks();
    assert_table("cpu-sampled", "stack", "u+0x1;k+0x1|u+0x1;k+0x2|k+0x3");
}

TEST(a_user_part_does_not_reach_back_over_a_gap)
{
    begin();
    at(10, 0);
    tell_sample(7, KERNEL + 1);
    TELL_STACK(10, 7, KERNEL + 1);
    at(20, 0);
    TELL(LOSS, .loss = {KY_LOSS_GAP, 0, TICKS(11)});
    TELL_STACK(20, 7, 0x1001);
    assert_table("cpu-sampled", "stack", "k+0x1");
    assert_table("diagnostics", "name,count,from_ms,to_ms", "gaps 1 11 20");
}

TEST(on_linux_a_kernel_stack_never_borrows_a_user_part)
{
    tell_recorded_by_kymo();
    TELL(SYSTEM, .system = {"host", "Debian", "Linux 6.1.0 x86_64", "", 0});
    tell_split_stacks();
    assert_table("cpu-sampled", "stack", "k+0x1|k+0x2|k+0x3");
}

TEST(a_key_whose_frames_cannot_be_the_samples_gives_no_stack)
{
    begin();
    const uint64_t addresses[] = {KERNEL + 1, 0x1002, 0x1003, KERNEL + 4};
    for (int i = 0; i < 4; i++) {
        at(i + 1, 0);
        tell_sample(7, addresses[i]);
        use_key(i == 0 ? KERNEL_KEY : USER_KEY, i + 1, i == 0 || i == 3 ? 0xAA : 0xBB);
    }
    define_key(0xAA, KERNEL + 9);
    define_key(0xBB, 0x1003);
    assert_table("cpu-sampled", "stack", "k+0x1|u+0x2|u+0x3|k+0x4");
    assert_table("diagnostics", "name,count", "stale_stack_keys 3");
}

TEST(a_key_means_its_next_definition)
{
    begin();
    for (int ms = 1; ms <= 3; ms++) {
        at(ms, 0);
        tell_sample(7, KERNEL + ms);
        use_key(KERNEL_KEY, ms, 0xAA);
        use_key(USER_KEY, ms, 0xBB);
        if (ms < 3)
            define_key(0xAA, KERNEL + ms);
    }
    define_key(0xBB, 0x1005);
    assert_table("cpu-sampled", "stack", "u+0x5;k+0x1|u+0x5;k+0x2|u+0x5");
    assert_table("diagnostics", "name,count", "undefined_stack_keys 1");
}

TEST(the_same_addresses_resolve_by_the_images_of_their_time)
{
    begin();
    for (int ms = 10; ms <= 30; ms += 10) {
        at(ms, 0);
        tell_sample(7, 0x1001);
        TELL_STACK(ms, 7, 0x1001, 0x1FFF);
        at(ms + 1, 0);
        if (ms == 10)
            tell_image(KY_PHASE_START, 7, 0x1800, "covering");
        else
            tell_image(KY_PHASE_END, 7, 0x1000, "u");
    }
    assert_table("cpu-sampled", "module,stack",
                 "u u+0xfff;u+0x1|u covering+0x7ff;u+0x1|- covering+0x7ff;0x1001");
}

/* More pairs of a process and a stack than the importer remembers answers for. */
TEST(many_processes_resolve_the_same_addresses_by_their_own_images)
{
    enum { PROCESS_COUNT = 300, STACK_COUNT = 250, FIRST_PID = 10 };
    const char *const programs[] = {"a", "b", "c"};
    for (uint32_t i = 0; i < PROCESS_COUNT; i++) {
        tell_process(KY_PHASE_RUNDOWN_START, FIRST_PID + i, "app");
        tell_image(KY_PHASE_RUNDOWN_START, FIRST_PID + i, 0x1000, programs[i % 3]);
    }
    for (uint32_t i = 0; i < PROCESS_COUNT * (STACK_COUNT + 10); i++) {
        const uint32_t tid = FIRST_PID + i % PROCESS_COUNT;
        const uint64_t address = 0x1000 + i / PROCESS_COUNT % STACK_COUNT;
        at(i, 0);
        tell_sample(tid, address);
        TELL_STACK(i, tid, address, 0x1FFF);
    }
    const KyTrace *trace = story_finish();
    assert_int_equal(trace->stacks.count, 3 * (1 + STACK_COUNT));
    for (uint32_t i = 0; i < trace->samples.count; i++) {
        const KyStackNode leaf = ky_stacks_get(&trace->stacks, trace->samples.items[i].stack);
        const KyTraceFrame *frame = ky_trace_frame(trace, leaf.frame);
        assert_int_equal(frame->address, i / PROCESS_COUNT % STACK_COUNT);
        assert_string_equal(ky_trace_text(trace, ky_trace_module(trace, frame->module)->name),
                            programs[i % 3]);
        assert_int_equal(
            ky_trace_frame(trace, ky_stacks_get(&trace->stacks, leaf.caller).frame)->module,
            frame->module);
    }
}

TEST(a_mapping_gives_the_range_the_offset_and_the_identity)
{
    tell_process(KY_PHASE_RUNDOWN_START, 7, "app");
    TELL(MAPPING, .mapping = {7, 0x1000, 0x1400, 0x9000, "abcd"});
    tell_image(KY_PHASE_START, 7, 0x1000, "/lib/x.so");
    tell_image(KY_PHASE_START, 7, 0x5000, "/lib/y.so");
    tell_sample(7, 0x13FF);
    tell_sample(7, 0x1410);
    tell_sample(7, 0x2000);
    assert_table("cpu-sampled", "function", "0x13ff|x.so+0x9010|0x2000");
    assert_table("images", "path,base,size,identity",
                 "/lib/x.so 0x1000 4096 abcd|/lib/y.so 0x5000 4096 -");
}

TEST(a_sample_from_outside_the_namespace_has_no_frame)
{
    tell_process(KY_PHASE_RUNDOWN_START, KY_ID_OUTSIDE, "outside");
    tell_sample(KY_ID_OUTSIDE, 0);
    assert_table("cpu-sampled", "process,module,function,stack", "outside - - -");
    assert_table("diagnostics", "name", "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STORY_TEST(a_late_stack_finds_its_sample_by_time_and_thread),
        STORY_TEST(idle_stacks_of_one_moment_go_by_processor),
        STORY_TEST(one_user_part_serves_the_kernel_parts_before_it),
        STORY_TEST(kymos_recordings_of_windows_have_split_stacks_too),
        STORY_TEST(a_user_part_does_not_reach_back_over_a_gap),
        STORY_TEST(on_linux_a_kernel_stack_never_borrows_a_user_part),
        STORY_TEST(a_key_means_its_next_definition),
        STORY_TEST(a_key_whose_frames_cannot_be_the_samples_gives_no_stack),
        STORY_TEST(the_same_addresses_resolve_by_the_images_of_their_time),
        STORY_TEST(many_processes_resolve_the_same_addresses_by_their_own_images),
        STORY_TEST(a_mapping_gives_the_range_the_offset_and_the_identity),
        STORY_TEST(a_sample_from_outside_the_namespace_has_no_frame),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
