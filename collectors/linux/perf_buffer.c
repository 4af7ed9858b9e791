#include "collectors/linux/perf_buffer.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/bytes.h"

bool ky_perf_buffer_map(KyPerfBuffer *buffer, int descriptor, uint16_t cpu, size_t data_bytes)
{
    const size_t page_bytes = (size_t)getpagesize();
    void *memory =
        mmap(NULL, page_bytes + data_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (memory == MAP_FAILED) {
        const int cause = errno;
        close(descriptor);
        errno = cause;
        return false;
    }
    *buffer = (KyPerfBuffer){.descriptor = descriptor,
                             .cpu = cpu,
                             .control = memory,
                             .data = (uint8_t *)memory + page_bytes,
                             .data_bytes = data_bytes};
    return true;
}

void ky_perf_buffer_unmap(KyPerfBuffer *buffer)
{
    munmap(buffer->control, (size_t)getpagesize() + buffer->data_bytes);
    close(buffer->descriptor);
    KY_ARRAY_CLEAR(&buffer->joined);
}

void ky_perf_buffer_allocate(KyPerfBuffer *buffer, uint16_t cpu, size_t data_bytes)
{
    *buffer = (KyPerfBuffer){.descriptor = -1,
                             .cpu = cpu,
                             .control = KY_NEW(struct perf_event_mmap_page),
                             .data = ky_alloc(data_bytes, 1),
                             .data_bytes = data_bytes};
}

bool ky_perf_buffer_share(KyPerfBuffer *buffer, uint16_t cpu, size_t data_bytes)
{
    const int file = memfd_create("kymo-buffer", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (file < 0)
        return false;
    if (ftruncate(file, (off_t)data_bytes + getpagesize()) == 0 &&
        fcntl(file, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0)
        return ky_perf_buffer_map(buffer, file, cpu, data_bytes);
    close(file);
    return false;
}

void ky_perf_buffer_free(KyPerfBuffer *buffer)
{
    free(buffer->control);
    free(buffer->data);
    KY_ARRAY_CLEAR(&buffer->joined);
}

size_t ky_perf_buffer_unread_bytes(const KyPerfBuffer *buffer)
{
    const uint64_t tail = __atomic_load_n(&buffer->control->data_tail, __ATOMIC_ACQUIRE);
    return __atomic_load_n(&buffer->control->data_head, __ATOMIC_ACQUIRE) - tail;
}

void ky_perf_buffer_refresh(KyPerfBuffer *buffer)
{
    const uint64_t head = __atomic_load_n(&buffer->control->data_head, __ATOMIC_ACQUIRE);
    if (head % 8 == 0 && head - buffer->tail <= buffer->data_bytes)
        buffer->head = head;
}

__attribute__((cold)) static const uint8_t *join(KyPerfBuffer *buffer, size_t offset, size_t bytes)
{
    const size_t first_bytes = buffer->data_bytes - offset;
    KY_ARRAY_RESERVE(&buffer->joined, bytes);
    memcpy(buffer->joined.items, buffer->data + offset, first_bytes);
    memcpy(buffer->joined.items + first_bytes, buffer->data, bytes - first_bytes);
    return buffer->joined.items;
}

/* Another processor wrote the records, and where each one starts shows only in the one before. So
 * as much is fetched ahead as is read, unless that is mostly the unfilled room of a copy. */
static inline struct perf_event_header header_at(const KyPerfBuffer *buffer, size_t offset)
{
    enum { AHEAD_BYTES = 2048, LINE_BYTES = 64, MAX_FETCHED_BYTES = 4096 };
    struct perf_event_header header;
    memcpy(&header, buffer->data + offset, sizeof header);
    const size_t bytes = header.size <= MAX_FETCHED_BYTES ? header.size : 0;
    for (size_t done = 0; done < bytes; done += LINE_BYTES)
        __builtin_prefetch(buffer->data +
                           ((offset + AHEAD_BYTES + done) & (buffer->data_bytes - 1)));
    return header;
}

static bool is_sound(struct perf_event_header header, uint64_t max_bytes)
{
    return header.size >= sizeof header && header.size % 8 == 0 && header.size <= max_bytes;
}

/* Returns the record's bytes, or NULL. */
static inline __attribute__((always_inline)) const uint8_t *
read_record(KyPerfBuffer *buffer, uint64_t *position, KyPerfRecord *record, size_t *bytes)
{
    while (*position < buffer->head) {
        /* Records are 8-byte aligned, so a header never wraps. */
        const size_t offset = (size_t)*position & (buffer->data_bytes - 1);
        const struct perf_event_header header = header_at(buffer, offset);
        if (!is_sound(header, buffer->head - *position)) {
            *position = buffer->head;
            break;
        }
        *position += header.size;
        *bytes = header.size;
        const uint8_t *data = header.size <= buffer->data_bytes - offset
                                  ? buffer->data + offset
                                  : join(buffer, offset, header.size);
        if (ky_perf_record_parse(data, header.size, record))
            return data;
    }
    return NULL;
}

bool ky_perf_buffer_read(KyPerfBuffer *buffer, uint64_t *position, KyPerfRecord *record)
{
    return read_record(buffer, position, record, &(size_t){0}) != NULL;
}

void ky_perf_buffer_release(KyPerfBuffer *buffer, uint64_t position)
{
    buffer->tail = position;
    __atomic_store_n(&buffer->control->data_tail, position, __ATOMIC_RELEASE);
}

static void append(KyPerfBuffer *buffer, uint64_t *position, const void *data, size_t bytes)
{
    const size_t offset = (size_t)*position & (buffer->data_bytes - 1);
    const size_t first_bytes = KY_MIN(bytes, buffer->data_bytes - offset);
    memcpy(buffer->data + offset, data, first_bytes);
    memcpy(buffer->data, (const uint8_t *)data + first_bytes, bytes - first_bytes);
    *position += bytes;
}

/* A copy is its reserved size, its bytes, and its filled size; or only a reserved size of 0. */
static bool append_record(KyPerfBuffer *buffer, const KyPerfRecord *record, KyReader bytes)
{
    const uint8_t *stack = record->type == PERF_RECORD_SAMPLE ? record->sample.stack : NULL;
    const uint64_t kept_bytes = stack && record->tid != 0 ? record->sample.stack_bytes / 8 * 8 : 0;
    const size_t front_bytes = stack ? (size_t)(stack - bytes.at) - 8 : bytes.left_bytes;
    struct perf_event_header header;
    ky_read_into(&bytes, &header, sizeof header);
    header.size = (uint16_t)(front_bytes + (stack ? 8 : 0) + (kept_bytes ? kept_bytes + 8 : 0));
    if (header.size > buffer->data_bytes - ky_perf_buffer_unread_bytes(buffer))
        return false;

    uint64_t head = __atomic_load_n(&buffer->control->data_head, __ATOMIC_RELAXED);
    append(buffer, &head, &header, sizeof header);
    append(buffer, &head, bytes.at, front_bytes - sizeof header);
    if (stack)
        append(buffer, &head, &kept_bytes, sizeof kept_bytes);
    if (kept_bytes > 0) {
        append(buffer, &head, stack, kept_bytes);
        append(buffer, &head, &kept_bytes, sizeof kept_bytes);
    }
    __atomic_store_n(&buffer->control->data_head, head, __ATOMIC_RELEASE);
    return true;
}

/* Moves the next records in one piece, as far as they fit and are too small to hold a copy. */
static void move_small_records(KyPerfBuffer *source, KyPerfBuffer *target)
{
    const size_t offset = (size_t)source->tail & (source->data_bytes - 1);
    const size_t taken_bytes = KY_MIN(ky_perf_buffer_unread_bytes(target), target->data_bytes);
    const size_t max_bytes =
        KY_MIN(KY_MIN(source->head - source->tail, source->data_bytes - offset),
               target->data_bytes - taken_bytes);
    size_t bytes = 0;
    for (struct perf_event_header header; bytes < max_bytes; bytes += header.size) {
        header = header_at(source, offset + bytes);
        if (!is_sound(header, KY_MIN(max_bytes - bytes, KY_PERF_COPY_UNIT_BYTES)))
            break;
    }
    uint64_t head = __atomic_load_n(&target->control->data_head, __ATOMIC_RELAXED);
    append(target, &head, source->data + offset, bytes);
    __atomic_store_n(&target->control->data_head, head, __ATOMIC_RELEASE);
    ky_perf_buffer_release(source, source->tail + bytes);
}

uint64_t ky_perf_buffer_move(KyPerfBuffer *source, KyPerfBuffer *target)
{
    ky_perf_buffer_refresh(source);
    while (source->tail < source->head) {
        move_small_records(source, target);
        KyPerfRecord record;
        size_t bytes;
        uint64_t position = source->tail;
        const uint8_t *data = read_record(source, &position, &record, &bytes);
        if (!data)
            break;
        if (!append_record(target, &record, ky_reader(data, bytes)))
            return record.time_ns;
        ky_perf_buffer_release(source, position);
    }
    ky_perf_buffer_release(source, source->head);
    return UINT64_MAX;
}
