#include "collectors/linux/perf_buffer.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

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

void ky_perf_buffer_refresh(KyPerfBuffer *buffer)
{
    buffer->head = __atomic_load_n(&buffer->control->data_head, __ATOMIC_ACQUIRE);
}

static const uint8_t *contiguous(KyPerfBuffer *buffer, size_t offset, size_t bytes)
{
    const size_t first_bytes = buffer->data_bytes - offset;
    if (bytes <= first_bytes)
        return buffer->data + offset;
    KY_ARRAY_RESERVE(&buffer->joined, bytes);
    memcpy(buffer->joined.items, buffer->data + offset, first_bytes);
    memcpy(buffer->joined.items + first_bytes, buffer->data, bytes - first_bytes);
    return buffer->joined.items;
}

bool ky_perf_buffer_read(KyPerfBuffer *buffer, uint64_t *position, KyPerfRecord *record)
{
    while (*position < buffer->head) {
        /* Records are 8-byte aligned, so a header never wraps. */
        const size_t offset = (size_t)*position & (buffer->data_bytes - 1);
        struct perf_event_header header;
        memcpy(&header, buffer->data + offset, sizeof header);
        if (header.size < sizeof header || header.size > buffer->head - *position) {
            *position = buffer->head;
            break;
        }
        *position += header.size;
        if (ky_perf_record_parse(contiguous(buffer, offset, header.size), header.size, record))
            return true;
    }
    return false;
}

void ky_perf_buffer_release(KyPerfBuffer *buffer, uint64_t position)
{
    buffer->tail = position;
    __atomic_store_n(&buffer->control->data_tail, position, __ATOMIC_RELEASE);
}
