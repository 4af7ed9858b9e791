#include "tests/support/support.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "etl/reader.h"
#include "tests/support/event_log.h"

static KyEventLog emitted;

static const KyEvent *round_trip(KyEvent event)
{
    ky_event_log_clear(&emitted);
    ky_event_log_init(&emitted);
    assert_true(ky_event_emit(&emitted.sink, &event));
    return ky_event_log_nth(&emitted, event.type, 0);
}

TEST(case_1_a_process_keeps_the_exact_bytes_of_its_name_and_command)
{
    const KyProcessEvent *process =
        &round_trip((KyEvent){.type = KY_EVENT_PROCESS,
                              .process = {KY_PHASE_END, 9, 42, 7, -1, "a\n\xff", "a\n\xff 日本"}})
             ->process;
    assert_int_equal(process->phase, KY_PHASE_END);
    assert_int_equal(process->pid, 42);
    assert_int_equal(process->exit_code, -1);
    assert_string_equal(process->name, "a\n\xff");
    assert_string_equal(process->command, "a\n\xff 日本");
}

TEST(a_process_has_a_user_as_in_every_real_trace)
{
    round_trip((KyEvent){.type = KY_EVENT_PROCESS, .process = {KY_PHASE_START, .name = "p"}});
    const uint8_t *user = emitted.entries.items[0].record.payload + 36;
    assert_int_not_equal(user[0], 0);
    assert_memory_equal(user + 16, "\1\1\0\0\0\0\0\0\0\0\0\0p", 14);
}

TEST(text_too_long_for_a_record_is_cut)
{
    char *huge = ky_strdup_printf("%100000s", "");
    const KyEvent *event = round_trip((KyEvent){
        .type = KY_EVENT_PROCESS, .process = {KY_PHASE_START, .name = huge, .command = huge}});
    assert_in_range(strlen(event->process.command), 16000, KY_RECORD_MAX_BYTES / 2);
    event = round_trip((KyEvent){.type = KY_EVENT_SYSTEM, .system = {huge, huge, huge, huge, 5}});
    assert_int_equal(event->system.memory_bytes, 5);
    free(huge);
}

TEST(a_long_batch_takes_several_records_and_loses_nothing)
{
    enum { COUNT = 20000 };
    static KyCounterValue values[COUNT];
    for (uint32_t i = 0; i < COUNT; i++)
        values[i] = (KyCounterValue){i, i % 100 == 0 ? NAN : i / 8.0};
    round_trip((KyEvent){.type = KY_EVENT_COUNTER_VALUES, .batch = {77, COUNT, .values = values}});
    assert_true(emitted.entries.count > 1);

    size_t seen = 0;
    for (size_t i = 0; i < emitted.entries.count; i++) {
        const KyBatch *batch = &emitted.entries.items[i].event.batch;
        assert_int_equal(batch->interval_ticks, 77);
        for (size_t j = 0; j < batch->count; j++, seen++) {
            assert_int_equal(batch->values[j].series, seen);
            assert_memory_equal(&batch->values[j].value, &values[seen].value, sizeof(double));
        }
    }
    assert_int_equal(seen, COUNT);
}

TEST(a_payload_cut_anywhere_is_damaged_and_a_longer_one_is_read)
{
    const KyTask task = {1, 2, 3, 4, 5, true, "process", "thread"};
    const KyEvent events[] = {
        {KY_EVENT_TASKS, .batch = {.count = 1, .tasks = &task}},
        {KY_EVENT_MAPPING, .mapping = {1, 2, 3, 4, "abcd"}},
        {KY_EVENT_IMAGE, .image = {KY_PHASE_START, .path = "/bin/sh"}},
    };
    KyArena scratch = {0};
    for (size_t i = 0; i < KY_COUNT_OF(events); i++) {
        round_trip(events[i]);
        const KyRecord *whole = &emitted.entries.items[0].record;
        for (uint16_t bytes = 0; bytes < whole->payload_bytes + 8; bytes++) {
            uint8_t *payload = ky_alloc(bytes, 1);
            memcpy(payload, whole->payload, KY_MIN(bytes, whole->payload_bytes));
            KyRecord record = *whole;
            record.payload = payload;
            record.payload_bytes = bytes;
            assert_int_equal(ky_event_decode(&record, &scratch, &(KyEvent){0}),
                             bytes < whole->payload_bytes ? KY_EVENT_DAMAGED : events[i].type);
            free(payload);
        }
    }
    ky_arena_clear(&scratch);
}

/* What Windows wrote must come out of our encoder again, field for field, where we keep them. */
TEST(the_encoder_reproduces_what_windows_wrote)
{
    KyEtlReader *reader =
        ky_etl_reader_open(ky_test_shared("corpus/etl/slow-ppt-trace.etl.zip"), NULL, NULL);
    assert_non_null(reader);
    KyArena scratch = {0};
    const KyRecord *real;
    KyEvent event;
    size_t compared[KY_EVENT_TASK_TIMES] = {0};
    while (ky_etl_reader_next(reader, &real, NULL) == KY_READ_RECORD) {
        const KyEventType type = ky_event_decode(real, &scratch, &event);
        const size_t kept_bytes = type == KY_EVENT_STACK    ? real->payload_bytes
                                  : type == KY_EVENT_SAMPLE ? 14
                                  : type == KY_EVENT_SWITCH ? 10
                                  : type == KY_EVENT_IMAGE  ? 28
                                                            : 0;
        if (kept_bytes == 0 || compared[type]++ > 2000)
            continue;
        round_trip(event);
        const KyRecord *ours = &emitted.entries.items[0].record;
        assert_int_equal(ours->group << 8 | ours->opcode, real->group << 8 | real->opcode);
        assert_int_equal(ours->payload_bytes, real->payload_bytes);
        assert_memory_equal(ours->payload, real->payload, kept_bytes);
    }
    assert_true(compared[KY_EVENT_STACK] && compared[KY_EVENT_SAMPLE] &&
                compared[KY_EVENT_SWITCH] && compared[KY_EVENT_IMAGE]);
    ky_arena_clear(&scratch);
    ky_etl_reader_close(reader);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(case_1_a_process_keeps_the_exact_bytes_of_its_name_and_command),
        cmocka_unit_test(a_process_has_a_user_as_in_every_real_trace),
        cmocka_unit_test(text_too_long_for_a_record_is_cut),
        cmocka_unit_test(a_long_batch_takes_several_records_and_loses_nothing),
        cmocka_unit_test(a_payload_cut_anywhere_is_damaged_and_a_longer_one_is_read),
        cmocka_unit_test(the_encoder_reproduces_what_windows_wrote),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
