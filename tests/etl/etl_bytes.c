#include "tests/etl/etl_bytes.h"

#include "base/clock.h"
#include "etl/format.h"

enum { FLAGS_AT = 0x34, TYPE_AT = 0x36 };

static void patch(KyTestEtl *etl, size_t offset, uint64_t value, size_t bytes)
{
    memcpy(etl->data + etl->buffer_start + offset, &value, bytes);
}

void ky_test_etl_open_buffer(KyTestEtl *etl, uint16_t cpu, int64_t sequence)
{
    etl->buffer_start = etl->out.used_bytes;
    ky_write_zeros(&etl->out, KY_ETL_BUFFER_HEADER_BYTES);
    patch(etl, 0x18, sequence, 8);
    patch(etl, 0x28, cpu, 2);
    patch(etl, 0x2C, KY_ETL_BUFFER_STATE_FLUSHED, 4);
    patch(etl, FLAGS_AT, KY_ETL_BUFFER_PROCESSOR_INDEX, 2);
}

static size_t note_used_bytes(KyTestEtl *etl)
{
    const size_t used_bytes = etl->out.used_bytes - etl->buffer_start;
    patch(etl, 0x04, used_bytes, 4);
    patch(etl, KY_TEST_BUFFER_USED_AT, used_bytes, 4);
    return used_bytes;
}

void ky_test_etl_close_buffer(KyTestEtl *etl)
{
    for (size_t i = note_used_bytes(etl); i < KY_TEST_BUFFER_BYTES; i++)
        ky_write_u8(&etl->out, 0xFF);
    patch(etl, 0, KY_TEST_BUFFER_BYTES, 4);
}

void ky_test_etl_compress_buffer(KyTestEtl *etl)
{
    uint8_t content[KY_TEST_BUFFER_BYTES];
    const size_t bytes = note_used_bytes(etl) - KY_ETL_BUFFER_HEADER_BYTES;
    etl->out.used_bytes -= bytes;
    memcpy(content, etl->data + etl->out.used_bytes, bytes);
    for (size_t i = 0; i < bytes; i++) {
        if (i % 32 == 0)
            ky_write_u32(&etl->out, 0);
        ky_write_u8(&etl->out, content[i]);
    }
    patch(etl, 0, etl->out.used_bytes - etl->buffer_start, 4);
    patch(etl, FLAGS_AT, KY_ETL_BUFFER_PROCESSOR_INDEX | KY_ETL_BUFFER_COMPRESSED, 2);
}

void ky_test_etl_record(KyTestEtl *etl, int64_t time_ticks, uint64_t number)
{
    ky_write_bytes(&etl->out, "\x02\x00\x11\xC0\x18\x00\xEE\xEE", 8);
    ky_write_i64(&etl->out, time_ticks);
    ky_write_u64(&etl->out, number);
}

void ky_test_etl_begin(KyTestEtl *etl, uint32_t mode, uint32_t buffer_count)
{
    enum { RECORD_BYTES = 32 + 288, AT = KY_TEST_LOGFILE_AT };
    etl->out = ky_writer(etl->data, sizeof etl->data);
    ky_test_etl_open_buffer(etl, 0, 0);
    patch(etl, TYPE_AT, KY_ETL_BUFFER_HEADER, 2);
    ky_write_bytes(&etl->out, "\x02\x00\x02\xC0", 4);
    ky_write_u16(&etl->out, RECORD_BYTES);
    ky_write_zeros(&etl->out, RECORD_BYTES - 6);
    patch(etl, AT, KY_TEST_BUFFER_BYTES, 4);
    patch(etl, AT + 12, 4, 4); /* processors */
    patch(etl, AT + 16, buffer_count ? KY_FILETIME_UNIX_EPOCH + 60 * KY_FILETIME_PER_SECOND : 0, 8);
    patch(etl, AT + 32, mode, 4);
    patch(etl, AT + 36, buffer_count, 4);
    patch(etl, AT + 44, 8, 4);     /* pointer size */
    patch(etl, AT + 256, 1000, 8); /* frequency */
    patch(etl, AT + 264, KY_FILETIME_UNIX_EPOCH, 8);
    patch(etl, AT + 272, KY_ETL_CLOCK_PERFORMANCE, 4);
    ky_test_etl_close_buffer(etl);
}
