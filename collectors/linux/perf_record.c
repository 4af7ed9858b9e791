#include "collectors/linux/perf_record.h"

#include <stdio.h>

#include "base/bytes.h"

enum { TRAILER_BYTES = 16 }; /* pid, tid and time, after every record but a sample */

static void read_ids(KyReader *reader, KyPerfRecord *record)
{
    record->pid = ky_read_u32(reader);
    record->tid = ky_read_u32(reader);
}

static void read_sample(KyReader *reader, KyPerfRecord *record)
{
    record->sample.address = ky_read_u64(reader);
    read_ids(reader, record);
    record->time_ns = ky_read_u64(reader);
    const uint64_t chain_count = ky_read_u64(reader);
    record->sample.chain_count = chain_count < UINT16_MAX ? chain_count : UINT16_MAX;
    record->sample.chain = ky_read_bytes(reader, record->sample.chain_count * sizeof(uint64_t));
    record->sample.raw_bytes = ky_read_u32(reader);
    record->sample.raw = ky_read_bytes(reader, record->sample.raw_bytes);
}

static void read_code(KyReader *reader, KyPerfRecord *record)
{
    KyCodeRange *code = &record->code;
    read_ids(reader, record);
    code->start = ky_read_u64(reader);
    code->size_bytes = ky_read_u64(reader);
    code->file_offset = ky_read_u64(reader);

    /* Without the flag, these bytes are the file's device and inode. */
    const size_t id_bytes = ky_read_u32(reader) & 0xFF;
    const uint8_t *id = ky_read_bytes(reader, KY_BUILD_ID_MAX_BYTES);
    code->build_id[0] = '\0';
    if (id && record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID && id_bytes <= KY_BUILD_ID_MAX_BYTES) {
        for (size_t i = 0; i < id_bytes; i++)
            snprintf(code->build_id + 2 * i, 3, "%02x", id[i]);
    }
    ky_read_u64(reader); /* protection, flags */
    code->path = ky_read_string(reader);
}

static void read_body(KyReader *reader, KyPerfRecord *record)
{
    switch (record->type) {
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        record->pid = ky_read_u32(reader);
        record->other.pid = ky_read_u32(reader);
        record->tid = ky_read_u32(reader);
        record->other.tid = ky_read_u32(reader);
        break;
    case PERF_RECORD_COMM:
        read_ids(reader, record);
        record->name = ky_read_string(reader);
        break;
    case PERF_RECORD_MMAP2:
        read_code(reader, record);
        break;
    case PERF_RECORD_SWITCH_CPU_WIDE:
        record->other.pid = ky_read_u32(reader);
        record->other.tid = ky_read_u32(reader);
        break;
    case PERF_RECORD_LOST:
        ky_read_u64(reader); /* the event's id */
        record->lost_count = ky_read_u64(reader);
        break;
    default:
        break;
    }
}

bool ky_perf_record_parse(const void *data, size_t bytes, KyPerfRecord *record)
{
    KyReader reader = ky_reader(data, bytes);
    record->type = ky_read_u32(&reader);
    record->misc = ky_read_u16(&reader);
    ky_read_u16(&reader); /* size */
    if (record->type == PERF_RECORD_SAMPLE) {
        read_sample(&reader, record);
        return !reader.failed;
    }
    if (reader.left_bytes < TRAILER_BYTES)
        return false;
    reader.left_bytes -= TRAILER_BYTES;
    KyReader trailer = ky_reader(reader.at + reader.left_bytes, TRAILER_BYTES);
    read_ids(&trailer, record);
    record->time_ns = ky_read_u64(&trailer);
    read_body(&reader, record);
    return !reader.failed;
}

size_t ky_perf_record_frames(const KyPerfRecord *record, bool with_user_frames, uint64_t *frames,
                             size_t max_count)
{
    KyReader chain = ky_reader(record->sample.chain, record->sample.chain_count * sizeof(uint64_t));
    size_t count = 0;
    for (bool in_user_part = false; chain.left_bytes > 0 && count < max_count;) {
        const uint64_t frame = ky_read_u64(&chain);

        /* Code built without frame pointers sends the kernel's walk into arbitrary data. */
        if (in_user_part && (!with_user_frames || frame < 4096 || frame >> 56 != 0))
            break;
        if (frame >= (uint64_t)PERF_CONTEXT_MAX)
            in_user_part = frame == (uint64_t)PERF_CONTEXT_USER;
        else
            frames[count++] = frame;
    }
    return count;
}
