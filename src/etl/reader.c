#include "etl/reader.h"

#include "etl/format.h"
#include "etl/index.h"
#include "etl/lz77.h"
#include "etl/record_reader.h"

/* Buffers can be megabytes. Parts of this size stay in the cache, and hold any one record. */
enum { PART_BYTES = 64 * 1024 };

typedef KY_ARRAY(uint8_t) Bytes;

/* Walks the buffers of one type on one processor, whose records are in time order. */
typedef struct {
    const KyEtlBuffer *buffer;
    const KyEtlBuffer *next_buffer, *end_buffer;
    Bytes content;
    size_t rest_bytes; /* of the buffer, after the content */
    size_t position;   /* of what follows the record */
    int64_t time_ticks;
    KyRecord record;
} Cursor;

/* A cursor's record as it competes to be the next: its time, and below that the cursor's index. So
 * a tie always goes the same way, which keeps a processor's records of one time together. */
__extension__ typedef __int128 Entrant;

#define NO_CURSOR UINT64_MAX

static Entrant entrant_of(int64_t time_ticks, uint64_t cursor)
{
    return time_ticks * ((Entrant)1 << 64) | cursor;
}

struct KyEtlReader {
    KyEtlInput input;
    KyEtlIndex index;
    KY_ARRAY(Cursor) cursors;
    Entrant *rounds; /* n is the earlier of 2n and 2n + 1; the second half is the cursors' own */
    Bytes packed;
    size_t loaded_count, ended_count; /* of buffers, and of cursors */
    bool has_started;
    int64_t latest_ticks;
};

/* Replaces the content by up to so much of the buffer, from the position on. */
static bool load_part(KyEtlReader *reader, Cursor *cursor, size_t most_bytes, KyError *error)
{
    Bytes *content = &cursor->content;
    const size_t left_bytes = content->count - cursor->position + cursor->rest_bytes;
    const uint64_t end =
        cursor->buffer->offset + KY_ETL_BUFFER_HEADER_BYTES + cursor->buffer->stored_bytes;
    content->count = KY_MIN(left_bytes, most_bytes);
    KY_ARRAY_RESERVE(content, content->count);
    cursor->rest_bytes = left_bytes - content->count;
    cursor->position = 0;
    return ky_etl_input_read(&reader->input, end - left_bytes, content->items, content->count,
                             error);
}

static bool load_next_buffer(KyEtlReader *reader, Cursor *cursor, KyError *error)
{
    const KyEtlBuffer *buffer = cursor->buffer = cursor->next_buffer++;
    reader->loaded_count++;
    cursor->position = cursor->content.count = 0;
    if (!buffer->is_compressed) {
        cursor->rest_bytes = buffer->stored_bytes;
        return load_part(reader, cursor, PART_BYTES, error);
    }

    Bytes *stored = &reader->packed;
    stored->count = buffer->stored_bytes;
    KY_ARRAY_RESERVE(stored, stored->count);
    if (!ky_etl_input_read(&reader->input, buffer->offset + KY_ETL_BUFFER_HEADER_BYTES,
                           stored->items, stored->count, error))
        return false;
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

static bool leaps(const KyEtlReader *reader, const Cursor *cursor)
{
    const int64_t ticks = cursor->record.time_ticks;
    const uint64_t second_ticks = (uint64_t)reader->index.logfile.clock.ticks_per_second;
    return (uint64_t)ticks - (uint64_t)cursor->time_ticks >= second_ticks &&
           ticks > cursor->time_ticks;
}

/* A damaged time far ahead would hold back the rest of its processor until the end of the file.
 * It shows by the next record carrying on from before the leap. */
static bool is_leap_wild(const Cursor *cursor, size_t next_position)
{
    KyRecord next;
    return read_at(cursor, next_position, &next) > 0 && next.kind != KY_RECORD_MESSAGE &&
           next.time_ticks >= cursor->time_ticks && next.time_ticks < cursor->record.time_ticks;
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

static void take_record(Cursor *cursor, size_t next_position)
{
    cursor->position = next_position;
    cursor->time_ticks = cursor->record.time_ticks;
    cursor->record.cpu = cursor->buffer->cpu;
}

/* Only with the whole rest of a buffer at hand can anything in it be called damage. */
__attribute__((noinline)) static KyReadResult advance(KyEtlReader *reader, Cursor *cursor,
                                                      KyError *error)
{
    for (bool is_loaded = true; is_loaded;) {
        const size_t next = read_at(cursor, cursor->position, &cursor->record);
        if (next > 0 &&
            (!leaps(reader, cursor) || (cursor->rest_bytes == 0 && !is_leap_wild(cursor, next)))) {
            take_record(cursor, next);
            return KY_READ_RECORD;
        }
        if (cursor->rest_bytes > 0) {
            is_loaded =
                load_part(reader, cursor, cursor->position > 0 ? PART_BYTES : SIZE_MAX, error);
        } else if (cursor->position < cursor->content.count) {
            skip_damage(reader, cursor);
        } else if (cursor->next_buffer < cursor->end_buffer) {
            is_loaded = load_next_buffer(reader, cursor, error);
        } else {
            reader->ended_count++;
            return KY_READ_END;
        }
    }
    return KY_READ_FAILED;
}

/* Moves a cursor on, and plays its rounds again. */
__attribute__((always_inline)) static inline bool enter_next(KyEtlReader *reader, size_t index,
                                                             KyError *error)
{
    Cursor *cursor = &reader->cursors.items[index];
    const size_t next = read_at(cursor, cursor->position, &cursor->record);
    KyReadResult result = KY_READ_RECORD;
    if (next > 0 && !leaps(reader, cursor))
        take_record(cursor, next);
    else
        result = advance(reader, cursor, error);

    Entrant winner = result == KY_READ_RECORD ? entrant_of(cursor->time_ticks, index)
                                              : entrant_of(INT64_MAX, NO_CURSOR);
    Entrant *rounds = reader->rounds;
    for (size_t round = reader->cursors.count + index; round > 1; round /= 2) {
        rounds[round] = winner;
        winner = KY_MIN(winner, rounds[round ^ 1]);
    }
    rounds[1] = winner;
    return result != KY_READ_FAILED;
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

static bool enter_all(KyEtlReader *reader, KyError *error)
{
    const size_t round_count = 2 * KY_MAX(reader->cursors.count, 1);
    reader->rounds = ky_alloc(round_count, sizeof *reader->rounds);
    for (size_t i = 0; i < round_count; i++)
        reader->rounds[i] = entrant_of(INT64_MAX, NO_CURSOR);
    for (size_t i = 0; i < reader->cursors.count; i++) {
        if (!enter_next(reader, i, error))
            return false;
    }
    return true;
}

KyEtlReader *ky_etl_reader_open(const char *path, const KyCancel *cancel, KyError *error)
{
    KyEtlReader *reader = KY_NEW(KyEtlReader);
    reader->latest_ticks = INT64_MIN;
    if (ky_etl_input_open(&reader->input, path, cancel, error)) {
        if (ky_etl_index_read(&reader->index, &reader->input, error)) {
            make_cursors(reader);
            if (enter_all(reader, error))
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
    free(reader->rounds);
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
    const uint64_t last = (uint64_t)reader->rounds[1];
    if (reader->has_started && last != NO_CURSOR && !enter_next(reader, last, error))
        return KY_READ_FAILED;
    reader->has_started = true;
    const uint64_t winner = (uint64_t)reader->rounds[1];
    if (winner == NO_CURSOR)
        return KY_READ_END;

    KyRecord *earliest = &reader->cursors.items[winner].record;
    if (earliest->time_ticks < reader->latest_ticks)
        earliest->flags |= KY_RECORD_LATE;
    else
        reader->latest_ticks = earliest->time_ticks;
    *record = earliest;
    return KY_READ_RECORD;
}

double ky_etl_reader_progress(const KyEtlReader *reader)
{
    const size_t open_count = reader->cursors.count - reader->ended_count;
    return (double)(reader->loaded_count - open_count) / (double)reader->index.buffers.count;
}

const KyEtlDamage *ky_etl_reader_damage(const KyEtlReader *reader)
{
    return &reader->index.damage;
}
