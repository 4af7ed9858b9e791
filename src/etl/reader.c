#include "etl/reader.h"

#include "etl/format.h"
#include "etl/index.h"
#include "etl/lz77.h"
#include "etl/record_reader.h"

typedef KY_ARRAY(uint8_t) Bytes;

/* Walks the buffers of one type on one processor, whose records are in time order. */
typedef struct {
    const KyEtlBuffer *buffer;
    const KyEtlBuffer *next_buffer, *end_buffer;
    Bytes content;
    size_t position; /* of what follows the record */
    int64_t time_ticks;
    KyRecord record;
} Cursor;

struct KyEtlReader {
    KyEtlInput input;
    KyEtlIndex index;
    KY_ARRAY(Cursor) cursors;
    KY_ARRAY(Cursor *) heap; /* those with a record, the earliest first */
    Bytes packed;
    size_t loaded_count;
    bool has_started;
    int64_t latest_ticks;
};

static bool load_next_buffer(KyEtlReader *reader, Cursor *cursor, KyError *error)
{
    const KyEtlBuffer *buffer = cursor->buffer = cursor->next_buffer++;
    reader->loaded_count++;
    Bytes *stored = buffer->is_compressed ? &reader->packed : &cursor->content;
    KY_ARRAY_RESERVE(stored, buffer->stored_bytes);
    stored->count = buffer->stored_bytes;
    cursor->position = 0;
    if (!ky_etl_input_read(&reader->input, buffer->offset + KY_ETL_BUFFER_HEADER_BYTES,
                           stored->items, stored->count, error))
        return false;
    if (!buffer->is_compressed)
        return true;

    KY_ARRAY_RESERVE(&cursor->content, buffer->content_bytes);
    KyWriter out = ky_writer(cursor->content.items, buffer->content_bytes);
    const bool is_whole = ky_lz77_expand(stored->items, stored->count, &out) &&
                          out.used_bytes == buffer->content_bytes;
    cursor->content.count = out.used_bytes;
    if (!is_whole && !buffer->is_cut) {
        /* One wrong match garbles all that follows it, and nothing says where that was. */
        cursor->content.count = 0;
        reader->index.damage.damaged_buffer_count++;
        reader->index.damage.unread_bytes += buffer->stored_bytes;
    }
    return true;
}

/* Returns where the following record starts, or 0 if there is none at the position. */
static size_t read_at(const Cursor *cursor, size_t position, KyRecord *record)
{
    if (position >= cursor->content.count)
        return 0;
    const size_t bytes =
        ky_etl_read_record(cursor->content.items + position, cursor->content.count - position,
                           cursor->time_ticks, record);
    return bytes > 0 ? position + ky_align8(bytes) : 0;
}

/* A damaged time far ahead would hold back the rest of its processor until the end of the file.
 * It shows by the next record carrying on from before the leap. */
static bool has_wild_time(const KyEtlReader *reader, const Cursor *cursor, size_t next_position)
{
    const int64_t ticks = cursor->record.time_ticks;
    const uint64_t second_ticks = (uint64_t)reader->index.logfile.clock.ticks_per_second;
    if (ticks <= cursor->time_ticks ||
        (uint64_t)ticks - (uint64_t)cursor->time_ticks < second_ticks)
        return false;
    KyRecord next;
    return read_at(cursor, next_position, &next) > 0 && next.kind != KY_RECORD_MESSAGE &&
           next.time_ticks >= cursor->time_ticks && next.time_ticks < ticks;
}

/* Any bytes can look like a header, so a candidate must be in order and lead to another. */
static size_t find_next_record(const Cursor *cursor)
{
    for (size_t position = cursor->position + 8; position < cursor->content.count; position += 8) {
        KyRecord record;
        const size_t next = read_at(cursor, position, &record);
        if (next > 0 && record.time_ticks >= cursor->time_ticks &&
            (next >= cursor->content.count || read_at(cursor, next, &record) > 0))
            return position;
    }
    return cursor->content.count;
}

static void skip_damage(KyEtlReader *reader, Cursor *cursor)
{
    const size_t position = find_next_record(cursor);
    const bool is_cut_off = position == cursor->content.count && cursor->buffer->is_cut;
    reader->index.damage.damaged_record_count += !is_cut_off;
    reader->index.damage.unread_bytes += position - cursor->position;
    cursor->position = position;
}

static KyReadResult advance(KyEtlReader *reader, Cursor *cursor, KyError *error)
{
    for (;;) {
        while (cursor->position >= cursor->content.count) {
            if (cursor->next_buffer == cursor->end_buffer)
                return KY_READ_END;
            if (!load_next_buffer(reader, cursor, error))
                return KY_READ_FAILED;
        }
        const size_t next = read_at(cursor, cursor->position, &cursor->record);
        if (next > 0 && !has_wild_time(reader, cursor, next)) {
            cursor->position = next;
            cursor->time_ticks = cursor->record.time_ticks;
            cursor->record.cpu = cursor->buffer->cpu;
            return KY_READ_RECORD;
        }
        skip_damage(reader, cursor);
    }
}

/* A tie always goes the same way, which keeps a processor's records of one time together. */
static bool is_before(const Cursor *a, const Cursor *b)
{
    return a->time_ticks != b->time_ticks ? a->time_ticks < b->time_ticks : a < b;
}

static void sift_down(KyEtlReader *reader, size_t parent)
{
    Cursor **heap = reader->heap.items;
    for (size_t child; (child = 2 * parent + 1) < reader->heap.count; parent = child) {
        child += child + 1 < reader->heap.count && is_before(heap[child + 1], heap[child]);
        if (!is_before(heap[child], heap[parent]))
            break;
        Cursor *earlier = heap[child];
        heap[child] = heap[parent];
        heap[parent] = earlier;
    }
}

/* The header buffer ranks first, so what it says of the file comes before any other record. */
static uint32_t stream_of(const KyEtlBuffer *buffer)
{
    return buffer->type == KY_ETL_BUFFER_HEADER ? 0 : (buffer->type + 1u) << 16 | buffer->cpu;
}

static int compare_buffers(const void *a, const void *b)
{
    const KyEtlBuffer *left = a, *right = b;
    if (stream_of(left) != stream_of(right))
        return stream_of(left) < stream_of(right) ? -1 : 1;
    if (left->sequence != right->sequence)
        return left->sequence < right->sequence ? -1 : 1;
    return (left->offset > right->offset) - (left->offset < right->offset);
}

static void make_cursors(KyEtlReader *reader)
{
    KyEtlBuffer *buffers = reader->index.buffers.items;
    const size_t count = reader->index.buffers.count;

    /* Unless the file wraps, its own order is right, whatever damage a sequence number took. */
    for (size_t i = 0; !(reader->index.logfile.mode & KY_ETL_MODE_CIRCULAR) && i < count; i++)
        buffers[i].sequence = 0;
    qsort(buffers, count, sizeof *buffers, compare_buffers);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && stream_of(&buffers[end]) == stream_of(&buffers[first]))
            end++;
        const Cursor cursor = {.next_buffer = buffers + first,
                               .end_buffer = buffers + end,
                               .time_ticks = reader->index.logfile.clock.origin_ticks};
        KY_ARRAY_PUSH(&reader->cursors, cursor);
    }
}

static bool fill_heap(KyEtlReader *reader, KyError *error)
{
    for (size_t i = 0; i < reader->cursors.count; i++) {
        const KyReadResult result = advance(reader, &reader->cursors.items[i], error);
        if (result == KY_READ_FAILED)
            return false;
        if (result == KY_READ_RECORD)
            KY_ARRAY_PUSH(&reader->heap, &reader->cursors.items[i]);
    }
    for (size_t i = reader->heap.count / 2; i-- > 0;)
        sift_down(reader, i);
    return true;
}

KyEtlReader *ky_etl_reader_open(const char *path, const KyCancel *cancel, KyError *error)
{
    KyEtlReader *reader = KY_NEW(KyEtlReader);
    reader->latest_ticks = INT64_MIN;
    if (ky_etl_input_open(&reader->input, path, cancel, error)) {
        if (ky_etl_index_read(&reader->index, &reader->input, error)) {
            make_cursors(reader);
            if (fill_heap(reader, error))
                return reader;
        } else {
            ky_error_prefix(error, "cannot read %s", path);
        }
    }
    ky_etl_reader_close(reader);
    return NULL;
}

void ky_etl_reader_close(KyEtlReader *reader)
{
    if (!reader)
        return;
    for (size_t i = 0; i < reader->cursors.count; i++)
        KY_ARRAY_CLEAR(&reader->cursors.items[i].content);
    KY_ARRAY_CLEAR(&reader->cursors);
    KY_ARRAY_CLEAR(&reader->heap);
    KY_ARRAY_CLEAR(&reader->packed);
    ky_etl_index_clear(&reader->index);
    ky_etl_input_close(&reader->input);
    free(reader);
}

const KyLogfile *ky_etl_reader_logfile(const KyEtlReader *reader)
{
    return &reader->index.logfile;
}

KyReadResult ky_etl_reader_next(KyEtlReader *reader, const KyRecord **record, KyError *error)
{
    /* The last record's cursor moves on only now, since that may replace the record's bytes. */
    if (reader->has_started && reader->heap.count > 0) {
        const KyReadResult result = advance(reader, reader->heap.items[0], error);
        if (result == KY_READ_FAILED)
            return result;
        if (result == KY_READ_END)
            reader->heap.items[0] = reader->heap.items[--reader->heap.count];
        sift_down(reader, 0);
    }
    reader->has_started = true;
    if (reader->heap.count == 0)
        return KY_READ_END;

    KyRecord *earliest = &reader->heap.items[0]->record;
    if (earliest->time_ticks < reader->latest_ticks)
        earliest->flags |= KY_RECORD_LATE;
    else
        reader->latest_ticks = earliest->time_ticks;
    *record = earliest;
    return KY_READ_RECORD;
}

double ky_etl_reader_progress(const KyEtlReader *reader)
{
    return (double)(reader->loaded_count - reader->heap.count) /
           (double)reader->index.buffers.count;
}

const KyEtlDamage *ky_etl_reader_damage(const KyEtlReader *reader)
{
    return &reader->index.damage;
}
