#include "base/bytes.h"
#include "collectors/linux/perf_buffer.h"
#include "symbols/unwind_machine.h"
#include "tests/support/support.h"

enum { BUFFER_BYTES = 8192, RESERVED_BYTES = 1024, MAX_RECORD_BYTES = 2048 };

/* Runs of small records lie between those with copies. */
static bool has_copy_at(uint64_t time_ns)
{
    return time_ns % 97 % 41 % 7 == 0 && time_ns % 500 < 350;
}

static size_t filled_bytes_at(uint64_t time_ns)
{
    return !has_copy_at(time_ns) ? 0 : time_ns * 72 % (RESERVED_BYTES + 8);
}

/* Writes as the kernel does. */
static void add_sample(KyPerfBuffer *buffer, uint64_t time_ns)
{
    uint8_t record[MAX_RECORD_BYTES];
    KyWriter writer = ky_writer(record, sizeof record);
    ky_write_zeros(&writer, 16);                  /* the header, and the address */
    ky_write_u64(&writer, UINT64_C(0x100000001)); /* pid and tid */
    ky_write_u64(&writer, time_ns);
    ky_write_zeros(&writer, 24); /* a fault's address, the period and the chain */
    ky_write_u64(&writer, 4);    /* empty raw data */
    if (has_copy_at(time_ns)) {
        ky_write_u64(&writer, PERF_SAMPLE_REGS_ABI_64);
        ky_write_zeros(&writer, 8 * (size_t)__builtin_popcountll(KY_SAMPLED_REGISTER_MASK));
        ky_write_u64(&writer, RESERVED_BYTES);
        for (size_t i = 0; i < RESERVED_BYTES; i++)
            ky_write_u8(&writer, (uint8_t)(time_ns + i));
        ky_write_u64(&writer, filled_bytes_at(time_ns));
    }
    memcpy(record, &(struct perf_event_header){PERF_RECORD_SAMPLE, 0, writer.used_bytes}, 8);
    for (size_t i = 0; i < writer.used_bytes; i++)
        buffer->data[buffer->control->data_head++ % BUFFER_BYTES] = record[i];
}

TEST(moved_samples_keep_their_order_and_their_filled_bytes_and_wait_for_room)
{
    KyPerfBuffer source, target;
    ky_perf_buffer_allocate(&source, 0, BUFFER_BYTES);
    ky_perf_buffer_allocate(&target, 0, BUFFER_BYTES / 2);
    uint64_t written_ns = 0, read_ns = 0, wait_count = 0;
    while (read_ns < 5000) {
        while (ky_perf_buffer_unread_bytes(&source) + MAX_RECORD_BYTES < BUFFER_BYTES)
            add_sample(&source, written_ns++);
        const uint64_t left_ns = ky_perf_buffer_move(&source, &target);
        ky_perf_buffer_refresh(&target);
        uint64_t position = target.tail;
        for (KyPerfRecord record; ky_perf_buffer_read(&target, &position, &record); read_ns++) {
            assert_int_equal(record.time_ns, read_ns);
            assert_int_equal(record.sample.stack_bytes, filled_bytes_at(read_ns));
            for (size_t i = 0; i < record.sample.stack_bytes; i++)
                assert_int_equal(record.sample.stack[i], (uint8_t)(read_ns + i));
        }
        ky_perf_buffer_release(&target, position);
        assert_int_equal(left_ns, read_ns == written_ns ? UINT64_MAX : read_ns);
        wait_count += left_ns != UINT64_MAX;
    }
    assert_true(wait_count > 0);
    assert_true(target.tail < source.tail * 7 / 8);
    ky_perf_buffer_free(&source);
    ky_perf_buffer_free(&target);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(moved_samples_keep_their_order_and_their_filled_bytes_and_wait_for_room),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
