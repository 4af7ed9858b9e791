#include "collectors/linux/perf_record.h"

#include <sys/sysmacros.h>

#include "base/bytes.h"
#include "symbols/unwind_machine.h"

enum { TRAILER_BYTES = 16 }; /* pid, tid and time, after every record but a sample */
enum { BUILD_ID_MAX_BYTES = 20, EMPTY_RAW_BYTES = 4 };

static inline void read_ids(KyReader *reader, KyPerfRecord *record)
{
    record->pid = ky_read_u32(reader);
    record->tid = ky_read_u32(reader);
}

static void read_copy(KyReader *reader, KyPerfRecord *record)
{
    const size_t register_bytes = 8 * (size_t)__builtin_popcountll(KY_SAMPLED_REGISTER_MASK);
    record->sample.abi = ky_read_u64(reader);
    if (record->sample.abi != PERF_SAMPLE_REGS_ABI_NONE)
        record->sample.registers = ky_read_bytes(reader, register_bytes);
    const uint64_t reserved_bytes = ky_read_u64(reader);
    if (reserved_bytes == 0)
        return;
    record->sample.stack = ky_read_bytes(reader, reserved_bytes);
    record->sample.stack_bytes = ky_read_u64(reader);
    reader->failed |= record->sample.stack_bytes > reserved_bytes;
}

static void read_sample(KyReader *reader, KyPerfRecord *record)
{
    /* A part of a known size is read without a check for each field. */
    enum { FIXED_BYTES = 48 };
    KyReader fixed = ky_reader(ky_read_bytes(reader, FIXED_BYTES), FIXED_BYTES);
    if (!fixed.at)
        return;
    record->sample.address = ky_read_u64(&fixed);
    read_ids(&fixed, record);
    record->time_ns = ky_read_u64(&fixed);
    record->sample.fault_address = ky_read_u64(&fixed);
    const uint64_t period = ky_read_u64(&fixed), chain_count = ky_read_u64(&fixed);
    record->sample.chain_count = chain_count < UINT16_MAX ? chain_count : UINT16_MAX;
    record->sample.chain = ky_read_bytes(reader, record->sample.chain_count * sizeof(uint64_t));
    record->sample.raw_bytes = ky_read_u32(reader);
    record->sample.raw = ky_read_bytes(reader, record->sample.raw_bytes);
    record->sample.abi = PERF_SAMPLE_REGS_ABI_NONE;
    record->sample.registers = record->sample.stack = NULL;
    record->sample.stack_bytes = 0;
    record->sample.is_fault = period == 1 && record->sample.raw_bytes <= EMPTY_RAW_BYTES;
    record->sample.has_copy = reader->left_bytes > 0;
    if (reader->left_bytes > sizeof record->sample.abi)
        read_copy(reader, record);
}

static void read_build_id(KyReader *reader, KyCodeRange *code)
{
    const size_t id_bytes = ky_read_u32(reader) & 0xFF;
    const uint8_t *id = ky_read_bytes(reader, BUILD_ID_MAX_BYTES);
    static const char digits[] = "0123456789abcdef";
    for (size_t i = 0; id && id_bytes <= BUILD_ID_MAX_BYTES && i < id_bytes; i++) {
        code->identity.text[2 * i] = digits[id[i] >> 4];
        code->identity.text[2 * i + 1] = digits[id[i] & 0xF];
    }
}

static void read_inode(KyReader *reader, KyCodeRange *code)
{
    const uint32_t major = ky_read_u32(reader), minor = ky_read_u32(reader);
    code->device = makedev(major, minor);
    code->inode = ky_read_u64(reader);
    code->generation = (uint32_t)ky_read_u64(reader);
}

static void read_code(KyReader *reader, KyPerfRecord *record)
{
    KyCodeRange *code = &record->code;
    read_ids(reader, record);
    *code = (KyCodeRange){.start = ky_read_u64(reader)};
    code->size_bytes = ky_read_u64(reader);
    code->file_offset = ky_read_u64(reader);
    if (record->type == PERF_RECORD_MMAP2) {
        (record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID ? read_build_id : read_inode)(reader, code);
        ky_read_u64(reader); /* protection, flags */
    }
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
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
        read_code(reader, record);
        break;
    case PERF_RECORD_LOST:
        ky_read_u64(reader); /* the event's id */
        record->lost_count = ky_read_u64(reader);
        break;
    default:
        break;
    }
}

/* Apart, so that the parsing of samples and switches keeps its reader in registers. */
__attribute__((noinline)) static bool read_rare_body(KyReader reader, KyPerfRecord *record)
{
    read_body(&reader, record);
    return !reader.failed;
}

bool ky_perf_record_parse(const void *data, size_t bytes, KyPerfRecord *record)
{
    struct perf_event_header header;
    if (!data || bytes < sizeof header + TRAILER_BYTES)
        return false;
    KyReader reader = ky_reader(data, bytes);
    ky_read_into(&reader, &header, sizeof header);
    record->type = header.type;
    record->misc = header.misc;
    if (record->type == PERF_RECORD_SAMPLE) {
        read_sample(&reader, record);
        return !reader.failed;
    }
    reader.left_bytes -= TRAILER_BYTES;
    KyReader trailer = ky_reader(reader.at + reader.left_bytes, TRAILER_BYTES);
    read_ids(&trailer, record);
    record->time_ns = ky_read_u64(&trailer);
    if (record->type != PERF_RECORD_SWITCH_CPU_WIDE)
        return read_rare_body(reader, record);
    record->other.pid = ky_read_u32(&reader);
    record->other.tid = ky_read_u32(&reader);
    return !reader.failed;
}

size_t ky_perf_record_frames(const KyPerfRecord *record, bool of_user, uint64_t *frames,
                             size_t max_count)
{
    KyReader chain = ky_reader(record->sample.chain, record->sample.chain_count * sizeof(uint64_t));
    size_t count = 0;
    for (bool in_user_part = false; chain.left_bytes > 0 && count < max_count;) {
        const uint64_t frame = ky_read_u64(&chain);

        /* Code built without frame pointers sends the kernel's walk into arbitrary data. */
        if (in_user_part && (!of_user || frame < 4096 || frame >> 56 != 0))
            break;
        if (frame >= (uint64_t)PERF_CONTEXT_MAX)
            in_user_part = frame == (uint64_t)PERF_CONTEXT_USER;
        else if (in_user_part == of_user)
            frames[count++] = frame;
    }
    return count;
}
