#include <inttypes.h>

#include "base/file.h"
#include "base/text.h"
#include "etl/format.h"
#include "etl/lz77.h"
#include "etl/reader.h"
#include "event/event.h"
#include "tests/etl/etl_bytes.h"
#include "tests/support/event_log.h"
#include "tests/support/support.h"

enum { BUFFER = KY_TEST_BUFFER_BYTES, HEADER = KY_ETL_BUFFER_HEADER_BYTES, RECORD = 24 };

static KyTestEtl etl;
static KyEventLog records;
static KyEtlDamage damage;
static KyError error;

static bool read_path(const char *path)
{
    ky_event_log_clear(&records);
    KyEtlReader *reader = ky_etl_reader_open(path, NULL, &error);
    if (!reader)
        return false;
    const KyRecord *record;
    while (ky_etl_reader_next(reader, &record, NULL) == KY_READ_RECORD)
        ky_sink_put(&records.sink, record);
    assert_near(ky_etl_reader_progress(reader), 1, 0);
    damage = *ky_etl_reader_damage(reader);
    ky_etl_reader_close(reader);
    return true;
}

static bool read_first(size_t bytes)
{
    return read_path(ky_test_write("test.etl", etl.data, bytes));
}

/* The numbers in the payloads after the logfile header. */
static void assert_reads(const char *expected)
{
    assert_true(read_first(etl.out.used_bytes));
    KyText numbers = {0};
    for (size_t i = 1; i < records.entries.count; i++) {
        const KyRecord *record = &records.entries.items[i].record;
        KyReader payload = ky_reader(record->payload, record->payload_bytes);
        ky_text_printf(&numbers, "%s%" PRIu64, i > 1 ? " " : "", ky_read_u64(&payload));
        assert_true(payload.left_bytes == 0 && !payload.failed);
    }
    assert_string_equal(ky_text_string(&numbers), expected);
    ky_text_clear(&numbers);
}

/* Three records, whose times and numbers count up from `first`. */
static void add_buffer(uint16_t cpu, int64_t sequence, int first, void (*close)(KyTestEtl *))
{
    ky_test_etl_open_buffer(&etl, cpu, sequence);
    for (int i = first; i < first + 3; i++)
        ky_test_etl_record(&etl, i, i);
    close(&etl);
}

static void make_three_buffers(bool is_compressed)
{
    ky_test_etl_begin(&etl, is_compressed ? KY_ETL_MODE_COMPRESSED : 0, 4);
    for (int i = 0; i < 3; i++)
        add_buffer(i % 2, i + 1, 1 + 3 * i,
                   is_compressed ? ky_test_etl_compress_buffer : ky_test_etl_close_buffer);
}

TEST(processors_merge_by_time_and_ties_stay_together)
{
    static const int times[][4] = {{5, 5, 5, 9}, {1, 5, 5, 7}};
    ky_test_etl_begin(&etl, 0, 3);
    for (int cpu = 1; cpu >= 0; cpu--) {
        ky_test_etl_open_buffer(&etl, 300 * cpu, 2 - cpu);
        for (int i = 0; i < 4; i++)
            ky_test_etl_record(&etl, times[cpu][i], 10 * (cpu + 1) + i);
        ky_test_etl_close_buffer(&etl);
    }
    assert_reads("20 10 11 12 21 22 23 13");
    assert_int_equal(records.entries.items[1].record.cpu, 300);
}

TEST(a_wrapped_circular_file_is_read_by_sequence_number)
{
    ky_test_etl_begin(&etl, KY_ETL_MODE_CIRCULAR, 9);
    add_buffer(0, 8, 7, ky_test_etl_close_buffer);
    add_buffer(0, 6, 1, ky_test_etl_close_buffer);
    add_buffer(0, 7, 4, ky_test_etl_close_buffer);
    assert_reads("1 2 3 4 5 6 7 8 9");
    assert_false(damage.is_cut);
}

TEST(every_kind_of_header_leads_to_its_payload)
{
    static const struct {
        uint8_t type, bytes, kind, pointer_bytes, extra_bytes;
    } headers[] = {
        {0x01, 32, KY_RECORD_KERNEL, 4, 0},  {0x02, 32, KY_RECORD_KERNEL, 8, 24},
        {0x03, 24, KY_RECORD_KERNEL, 4, 0},  {0x04, 24, KY_RECORD_KERNEL, 8, 0},
        {0x10, 16, KY_RECORD_KERNEL, 4, 24}, {0x11, 16, KY_RECORD_KERNEL, 8, 0},
        {0x0A, 48, KY_RECORD_CLASSIC, 4, 0}, {0x14, 48, KY_RECORD_CLASSIC, 8, 0},
        {0x0B, 72, KY_RECORD_CLASSIC, 4, 0}, {0x15, 72, KY_RECORD_CLASSIC, 8, 0},
        {0x12, 80, KY_RECORD_EVENT, 4, 0},   {0x13, 80, KY_RECORD_EVENT, 8, 0},
    };
    const uint16_t two_counters_and_pebs = 0x8200;
    ky_test_etl_begin(&etl, 0, 2);
    ky_test_etl_open_buffer(&etl, 0, 1);
    for (size_t i = 0; i < KY_COUNT_OF(headers); i++) {
        const uint16_t bytes = headers[i].bytes + headers[i].extra_bytes + 8;
        const bool is_kernel = headers[i].kind == KY_RECORD_KERNEL;
        const size_t end = etl.out.used_bytes + bytes;
        ky_write_u16(&etl.out, !is_kernel               ? bytes
                               : headers[i].extra_bytes ? two_counters_and_pebs
                                                        : 0);
        ky_write_u16(&etl.out, headers[i].type | KY_ETL_MARKER << 8);
        ky_write_u32(&etl.out, is_kernel ? bytes : 0);
        if (headers[i].bytes > 16)
            ky_write_u64(&etl.out, UINT64_C(7) << 32 | 9);
        ky_write_i64(&etl.out, 100 + (int64_t)i);
        ky_write_zeros(&etl.out, end - 8 - etl.out.used_bytes);
        ky_write_u64(&etl.out, i);
    }
    ky_write_bytes(&etl.out, "\x14\x00\x00\x90\x2A\x00\x41\x00seq.", 12); /* WPP, with no time */
    ky_write_u64(&etl.out, 12);
    ky_test_etl_close_buffer(&etl);

    assert_reads("0 1 2 3 4 5 6 7 8 9 10 11 12");
    for (size_t i = 0; i < KY_COUNT_OF(headers); i++) {
        const KyRecord *record = &records.entries.items[i + 1].record;
        assert_int_equal(record->kind, headers[i].kind);
        assert_int_equal(record->pointer_bytes, headers[i].pointer_bytes);
        assert_int_equal(record->time_ticks, 100 + i);
        assert_int_equal(record->pid, headers[i].bytes > 16 ? 7 : KY_ID_UNKNOWN);
    }
    const KyRecord *message = &records.entries.items[13].record;
    assert_true(message->kind == KY_RECORD_MESSAGE && message->id == 42);
    assert_int_equal(message->time_ticks, 111);
}

TEST(case_23_a_file_cut_at_any_offset_gives_every_whole_record)
{
    make_three_buffers(false);
    const char *path = ky_test_path("cut.etl");
    KyFile *file = ky_file_create(path, true, etl.data, etl.out.used_bytes, NULL);
    for (size_t bytes = etl.out.used_bytes + 1; bytes-- > 0;) {
        assert_true(ky_file_truncate(file, bytes, NULL));
        const bool has_header = bytes >= KY_TEST_LOGFILE_AT + 288;
        assert_int_equal(read_path(path), has_header);
        if (!has_header) {
            assert_contains(error.message, bytes == 0  ? "empty"
                                           : bytes < 2 ? "not an ETL"
                                                       : "cut short");
            continue;
        }
        size_t whole_count = 1;
        for (size_t i = 0; i < 9; i++)
            whole_count += (1 + i / 3) * BUFFER + HEADER + (i % 3 + 1) * RECORD <= bytes;
        assert_int_equal(records.entries.count, whole_count);
        assert_int_equal(damage.is_cut, bytes < etl.out.used_bytes);
        assert_int_equal(damage.damaged_buffer_count + damage.damaged_record_count, 0);
    }
    assert_true(read_first(2 * BUFFER + HEADER + RECORD + 10));
    assert_int_equal(damage.unread_bytes, 10);
    assert_int_equal(damage.missing_buffer_count, 1);
    ky_file_close(file, NULL);
}

TEST(case_23_a_cut_compressed_buffer_gives_what_expands)
{
    make_three_buffers(true);
    etl.out.used_bytes -= 5;
    assert_reads("1 2 3 4 5 6 7 8");
    assert_true(damage.is_cut);
    assert_int_equal(damage.damaged_buffer_count + damage.damaged_record_count, 0);
}

TEST(case_21_an_open_buffer_counts_only_up_to_its_offset)
{
    ky_test_etl_begin(&etl, 0, 0);
    add_buffer(0, 1, 1, ky_test_etl_close_buffer);
    etl.data[BUFFER + KY_TEST_BUFFER_USED_AT] -= RECORD; /* the data was written, not its count */
    ky_write_zeros(&etl.out, BUFFER);                    /* a slot that was never filled */
    add_buffer(1, 3, 4, ky_test_etl_close_buffer);
    assert_reads("1 2 4 5 6");
    assert_false(damage.is_cut);
    assert_int_equal(damage.damaged_buffer_count + damage.unread_bytes, 0);
}

TEST(reading_goes_on_after_a_damaged_record)
{
    const size_t faults[] = {3, 5, 14}; /* in the marker, the size and the time */
    for (size_t i = 0; i < KY_COUNT_OF(faults); i++) {
        make_three_buffers(false);
        etl.data[BUFFER + HEADER + RECORD + faults[i]] = 0x55;
        assert_reads("1 3 4 5 6 7 8 9");
        assert_int_equal(damage.damaged_record_count, 1);
        assert_int_equal(damage.unread_bytes, RECORD);
    }
}

enum { LARGE_BUFFER = 256 * 1024, LARGE_COUNT = 10000 };

/* A file whose one buffer of records is read in several parts. Returns where the records start. */
static uint8_t *make_large_buffer(uint8_t *file)
{
    ky_test_etl_begin(&etl, 0, 2);
    ky_test_etl_open_buffer(&etl, 0, 1);
    memcpy(file, etl.data, BUFFER);
    memcpy(file + LARGE_BUFFER, etl.data + BUFFER, HEADER);
    const uint32_t size_bytes = LARGE_BUFFER, used_bytes = HEADER + LARGE_COUNT * RECORD;
    memcpy(file, &size_bytes, 4);
    memcpy(file + KY_TEST_LOGFILE_AT, &size_bytes, 4);
    memcpy(file + LARGE_BUFFER, &size_bytes, 4);
    memcpy(file + LARGE_BUFFER + KY_TEST_BUFFER_USED_AT, &used_bytes, 4);
    etl.out = ky_writer(file + LARGE_BUFFER + HEADER, LARGE_BUFFER - HEADER);
    for (int i = 0; i < LARGE_COUNT; i++)
        ky_test_etl_record(&etl, 1 + i, i);
    return etl.out.data;
}

TEST(damage_at_the_edge_of_a_part_of_a_large_buffer_costs_only_its_record)
{
    static uint8_t file[2 * LARGE_BUFFER];
    const int edge = 64 * 1024 / RECORD;
    for (int spoilt = edge - 2; spoilt <= edge + 2; spoilt++) {
        for (int is_in_time = 0; is_in_time < 2; is_in_time++) {
            make_large_buffer(file)[spoilt * RECORD + (is_in_time ? 12 : 3)] = 1;
            assert_true(read_path(ky_test_write("test.etl", file, sizeof file)));
            assert_int_equal(records.entries.count, LARGE_COUNT);
            for (int i = 1; i < LARGE_COUNT; i++)
                assert_int_equal(records.entries.items[i].record.time_ticks, i + (i > spoilt));
            assert_int_equal(damage.damaged_record_count, 1);
            assert_int_equal(damage.unread_bytes, RECORD);
        }
    }
}

TEST(reading_goes_on_after_a_damaged_buffer)
{
    for (int is_compressed = 0; is_compressed <= 1; is_compressed++) {
        make_three_buffers(is_compressed);
        memset(etl.data + BUFFER, 0x55, 8);
        assert_reads("4 5 6 7 8 9");
        assert_int_equal(damage.damaged_buffer_count, 1);
        assert_false(damage.is_cut);
    }
    make_three_buffers(true);
    etl.data[BUFFER + HEADER + 3] = 0x80; /* a match with nothing before it */
    assert_reads("4 5 6 7 8 9");
    assert_int_equal(damage.damaged_buffer_count, 1);
}

TEST(a_size_that_leads_astray_loses_no_other_compressed_buffer)
{
    make_three_buffers(true);
    etl.data[BUFFER + 1] += 1; /* past the start of the next buffer */
    assert_reads("4 5 6 7 8 9");
    assert_int_equal(damage.damaged_buffer_count, 1);
    assert_false(damage.is_cut);
}

TEST(a_record_from_the_past_is_marked_late)
{
    ky_test_etl_begin(&etl, 0, 3);
    add_buffer(0, 1, 4, ky_test_etl_close_buffer);
    add_buffer(0, 2, 5, ky_test_etl_close_buffer);
    assert_reads("4 5 6 5 6 7");
    for (size_t i = 1; i <= 6; i++)
        assert_int_equal(records.entries.items[i].record.flags, i == 4 ? KY_RECORD_LATE : 0);
}

TEST(a_damaged_header_is_refused_with_its_fault)
{
    static const struct {
        size_t offset;
        const char *fault;
    } cases[] = {
        {0, "buffer size"},
        {HEADER + 3, "first record"},
        {KY_TEST_LOGFILE_AT + 3, "buffer size"},
        {KY_TEST_LOGFILE_AT + 14, "number of processors"},
        {KY_TEST_LOGFILE_AT + 263, "clock"},
        {KY_TEST_LOGFILE_AT + 271, "start time"},
        {KY_TEST_LOGFILE_AT + 272, "clock"},
    };
    for (size_t i = 0; i < KY_COUNT_OF(cases); i++) {
        make_three_buffers(false);
        etl.data[cases[i].offset] = 0x55;
        assert_false(read_first(etl.out.used_bytes));
        assert_int_equal(error.code, KY_ERROR_FORMAT);
        assert_contains(error.message, "test.etl: its header is damaged");
        assert_contains(error.message, cases[i].fault);
    }
}

TEST(buffers_that_would_expand_absurdly_are_refused)
{
    const uint32_t huge_bytes = 16 << 20;
    ky_test_etl_begin(&etl, KY_ETL_MODE_COMPRESSED, 0);
    memcpy(etl.data + KY_TEST_LOGFILE_AT, &huge_bytes, 4);
    for (int cpu = 0; cpu < 50; cpu++) {
        add_buffer(cpu, cpu + 1, 1, ky_test_etl_compress_buffer);
        memcpy(etl.data + etl.buffer_start + KY_TEST_BUFFER_USED_AT, &huge_bytes, 4);
    }
    assert_false(read_first(etl.out.used_bytes));
    assert_int_equal(error.code, KY_ERROR_LIMIT);
}

TEST(lz77_matches_of_every_width_expand)
{
    static const struct {
        const char *match;
        size_t match_bytes, length;
    } cases[] = {
        {"\x08\x00", 2, 3},
        {"\x0F\x00\x02", 3, 12},
        {"\x0F\x00\x0F\x05", 4, 30},
        {"\x0F\x00\x0F\xFF\x00\x02", 6, 515},
        {"\x0F\x00\x0F\xFF\x00\x00\x00\x00\x01\x00", 10, 65539},
    };
    static uint8_t expanded[65541];
    for (size_t i = 0; i < KY_COUNT_OF(cases); i++) {
        uint8_t packed[16] = {0, 0, 0, 0x20, 'a', 'b'};
        const size_t bytes = 6 + cases[i].match_bytes, wanted = 2 + cases[i].length;
        memcpy(packed + 6, cases[i].match, cases[i].match_bytes);
        KyWriter out = ky_writer(expanded, wanted);
        assert_true(ky_lz77_expand(packed, bytes, &out));
        assert_int_equal(out.used_bytes, wanted);
        for (size_t j = 0; j < wanted; j++)
            assert_int_equal(expanded[j], "ab"[j % 2]);

        out = ky_writer(expanded, wanted - 1);
        assert_false(ky_lz77_expand(packed, bytes, &out));
        out = ky_writer(expanded, wanted);
        assert_false(ky_lz77_expand(packed, bytes - 1, &out));
    }
}

TEST(process_events_of_32_bit_windows_decode)
{
    assert_true(read_path(ky_test_shared("corpus/etl/process_data_32_v3.etl")));
    assert_int_equal(ky_event_log_count(&records, KY_EVENT_PROCESS), 8);
    const KyProcessEvent *start = &ky_event_log_nth(&records, KY_EVENT_PROCESS, 3)->process;
    const KyProcessEvent *end = &ky_event_log_nth(&records, KY_EVENT_PROCESS, 4)->process;
    assert_true(start->phase == KY_PHASE_START && end->phase == KY_PHASE_END);
    assert_true(start->pid == 1776 && start->parent_pid == 988);
    assert_true(start->exit_code == KY_EXIT_CODE_UNKNOWN && end->exit_code == 0);
    assert_string_equal(start->name, "notepad.exe");
    assert_string_equal(start->command, "\"C:\\Windows\\system32\\notepad.exe\" ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(processors_merge_by_time_and_ties_stay_together),
        cmocka_unit_test(a_wrapped_circular_file_is_read_by_sequence_number),
        cmocka_unit_test(every_kind_of_header_leads_to_its_payload),
        cmocka_unit_test(case_23_a_file_cut_at_any_offset_gives_every_whole_record),
        cmocka_unit_test(case_23_a_cut_compressed_buffer_gives_what_expands),
        cmocka_unit_test(case_21_an_open_buffer_counts_only_up_to_its_offset),
        cmocka_unit_test(reading_goes_on_after_a_damaged_record),
        cmocka_unit_test(damage_at_the_edge_of_a_part_of_a_large_buffer_costs_only_its_record),
        cmocka_unit_test(reading_goes_on_after_a_damaged_buffer),
        cmocka_unit_test(a_size_that_leads_astray_loses_no_other_compressed_buffer),
        cmocka_unit_test(a_record_from_the_past_is_marked_late),
        cmocka_unit_test(a_damaged_header_is_refused_with_its_fault),
        cmocka_unit_test(buffers_that_would_expand_absurdly_are_refused),
        cmocka_unit_test(lz77_matches_of_every_width_expand),
        cmocka_unit_test(process_events_of_32_bit_windows_decode),
    };
    ky_event_log_init(&records);
    const int failure_count = cmocka_run_group_tests(tests, NULL, NULL);
    ky_event_log_clear(&records);
    return failure_count;
}
