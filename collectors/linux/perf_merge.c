#include "collectors/linux/perf_merge.h"

#include "collectors/linux/perf_session.h"

enum { RELEASES_IN_BUFFER = 64 };

void ky_perf_merge_clear(KyPerfMerge *merge)
{
    KY_ARRAY_CLEAR(&merge->heap);
    KY_ARRAY_CLEAR(&merge->cursors);
}

bool ky_perf_merge_look_ahead(KyPerfMerge *merge, uint32_t pid)
{
    const bool looks_at_all = ky_perf_translator_looks_at_all(merge->translator);
    bool has_mapped = false;
    for (size_t i = 0; i < merge->cursors.count; i++) {
        KyPerfCursor *cursor = &merge->cursors.items[i];
        KyPerfBuffer *buffer = cursor->buffer;
        ky_perf_buffer_refresh(buffer);
        if (!looks_at_all && !ky_perf_holds_lifetimes(i))
            continue;
        for (KyPerfRecord record; ky_perf_buffer_read(buffer, &cursor->looked_ahead, &record);) {
            ky_perf_translator_look_ahead(merge->translator, &record, buffer->cpu);
            has_mapped |= record.type == PERF_RECORD_MMAP2 && record.pid == pid;
        }
    }
    return has_mapped;
}

bool ky_perf_merge_is_filled_to(const KyPerfMerge *merge, size_t share)
{
    for (size_t i = 0; i < merge->cursors.count; i++) {
        const KyPerfBuffer *buffer = merge->cursors.items[i].buffer;
        if (buffer->head - buffer->tail >= buffer->data_bytes / share)
            return true;
    }
    return false;
}

/* The kernel reads the tail for each record that it writes, so that is moved only now and then. */
static inline bool read_next(const KyPerfMerge *merge, KyPerfCursor *cursor, int64_t limit_ticks)
{
    KyPerfBuffer *buffer = cursor->buffer;
    const uint64_t position = cursor->after_record;
    const bool is_read = ky_perf_buffer_read(buffer, &cursor->after_record, &cursor->record);
    cursor->record_ticks = ky_perf_merge_ticks(merge, cursor->record.time_ns);
    const bool is_due = is_read && cursor->record_ticks <= limit_ticks;
    if (!is_due || position - buffer->tail >= buffer->data_bytes / RELEASES_IN_BUFFER)
        ky_perf_buffer_release(buffer, position);
    return is_due;
}

static void sift_down(KyPerfMerge *merge, size_t index, KyPerfWaiting moving)
{
    KyPerfWaiting *heap = merge->heap.items;
    const size_t count = merge->heap.count;
    for (size_t child; (child = 2 * index + 1) < count; index = child) {
        child += child + 1 < count && heap[child + 1].time_ns < heap[child].time_ns;
        if (moving.time_ns <= heap[child].time_ns)
            break;
        heap[index] = heap[child];
    }
    heap[index] = moving;
}

static void tell_loss(KyPerfMerge *merge, KyPerfCursor *cursor, uint64_t count, int64_t time_ticks)
{
    cursor->told_lost_count += count;
    ky_perf_translator_add_loss(merge->translator,
                                (KyLoss){KY_LOSS_KERNEL_BUFFER, count, cursor->last_ticks},
                                cursor->buffer->cpu, time_ticks);
}

/* Only one record of a buffer wraps around its end, so the cursor's own stays valid. */
static void look_on(KyPerfMerge *merge, const KyPerfCursor *cursor)
{
    uint64_t position = cursor->after_record;
    KyPerfRecord record;
    while (ky_perf_buffer_read(cursor->buffer, &position, &record) &&
           !ky_perf_translator_look_on(merge->translator, &record, cursor->buffer->cpu))
        continue;
}

static inline void pass_on(KyPerfMerge *merge, KyPerfCursor *cursor)
{
    if (cursor->record.type == PERF_RECORD_LOST) {
        tell_loss(merge, cursor, cursor->record.lost_count, cursor->record_ticks);
    } else {
        if (ky_perf_translator_lacks_id(merge->translator, &cursor->record, cursor->buffer->cpu))
            look_on(merge, cursor);
        ky_perf_translator_add(merge->translator, &cursor->record, cursor->buffer->cpu,
                               cursor->record_ticks);
    }
    cursor->last_ticks = cursor->record_ticks;
}

static uint64_t second_time_ns(const KyPerfMerge *merge)
{
    const KyPerfWaiting *heap = merge->heap.items;
    return merge->heap.count > 2   ? KY_MIN(heap[1].time_ns, heap[2].time_ns)
           : merge->heap.count > 1 ? heap[1].time_ns
                                   : UINT64_MAX;
}

void ky_perf_merge_drain(KyPerfMerge *merge, int64_t limit_ticks)
{
    for (size_t i = 0; i < merge->cursors.count; i++) {
        KyPerfCursor *cursor = &merge->cursors.items[i];
        cursor->after_record = cursor->buffer->tail;
        if (read_next(merge, cursor, limit_ticks))
            KY_ARRAY_PUSH(&merge->heap, (KyPerfWaiting){cursor->record.time_ns, cursor});
    }
    for (size_t i = merge->heap.count / 2; i-- > 0;)
        sift_down(merge, i, merge->heap.items[i]);

    while (merge->heap.count > 0) {
        KyPerfCursor *cursor = merge->heap.items[0].cursor;
        const uint64_t rival_ns = second_time_ns(merge);
        bool has_next;
        do {
            pass_on(merge, cursor);
            has_next = read_next(merge, cursor, limit_ticks);
        } while (has_next && cursor->record.time_ns <= rival_ns);
        sift_down(merge, 0,
                  has_next ? (KyPerfWaiting){cursor->record.time_ns, cursor}
                           : merge->heap.items[--merge->heap.count]);
    }
}

void ky_perf_merge_tell_losses(KyPerfMerge *merge, const uint64_t *lost_counts, int64_t time_ticks)
{
    for (size_t i = 0; i < merge->cursors.count; i++) {
        KyPerfCursor *cursor = &merge->cursors.items[i];
        if (lost_counts[i] > cursor->told_lost_count)
            tell_loss(merge, cursor, lost_counts[i] - cursor->told_lost_count, time_ticks);
    }
}

void ky_perf_merge_forget_losses(KyPerfMerge *merge)
{
    for (size_t i = 0; i < merge->cursors.count; i++)
        merge->cursors.items[i].told_lost_count = 0;
}
