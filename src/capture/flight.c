#include "capture/flight.h"

#include <stdatomic.h>

#include "base/thread.h"
#include "capture/late_stacks.h"
#include "capture/lead_in.h"
#include "event/rewriting.h"

enum { BLOCKS_IN_BUFFER = 32, MAX_BLOCK_BYTES = 256 * 1024 };

/* Records are only ever added to a block, so a window reads it while it fills. */
typedef struct Block {
    struct Block *next;
    atomic_uint user_count;
    _Atomic size_t used_bytes;
    size_t capacity_bytes;
    int64_t first_ticks;
    _Atomic int64_t last_ticks;
    uint8_t records[];
} Block;

struct KyFlight {
    KySink sink;
    KyClock clock;
    int64_t duration_ticks;
    uint64_t max_bytes;
    size_t block_bytes;

    KyMutex *mutex; /* the feeder changes the rest only under it */
    Block *first, *last;
    uint64_t held_bytes;
    KyStreamState before;
    int64_t from_ticks, to_ticks;
};

struct KyFlightWindow {
    KyClock clock;
    KY_ARRAY(Block *) blocks;
    size_t block_index, offset; /* of the next record */
    int64_t from_ticks, to_ticks;
    const KyMap *imaged_pids; /* NULL for all */
    KyArena scratch;
    KyStreamState state;
    KyLeadIn *lead_in; /* NULL if it begins where the stream does */
};

static void unref(Block *block)
{
    if (atomic_fetch_sub(&block->user_count, 1) == 1)
        free(block);
}

static void evict_first(KyFlight *flight)
{
    Block *block = flight->first;
    for (size_t at = 0; at < block->used_bytes;) {
        KyRecord record;
        at += ky_record_unpack(block->records + at, &record);
        ky_stream_state_add(&flight->before, &record, &flight->clock);
    }
    flight->from_ticks = KY_MAX(flight->from_ticks, block->last_ticks + 1);
    flight->held_bytes -= block->capacity_bytes;
    flight->first = block->next;
    if (!flight->first)
        flight->last = NULL;
    unref(block);
}

static void add_block(KyFlight *flight, size_t record_bytes, int64_t time_ticks)
{
    const size_t bytes = KY_MAX(flight->block_bytes, record_bytes);
    ky_mutex_lock(flight->mutex);
    while (flight->first && flight->held_bytes + bytes > flight->max_bytes)
        evict_first(flight);
    Block *block = ky_resize(NULL, sizeof *block + bytes, 1);
    *block = (Block){.user_count = 1, .capacity_bytes = bytes, .first_ticks = time_ticks};
    *(flight->last ? &flight->last->next : &flight->first) = block;
    flight->last = block;
    flight->held_bytes += bytes;
    ky_mutex_unlock(flight->mutex);
}

static bool put(KySink *sink, const KyRecord *record)
{
    KyFlight *flight = (KyFlight *)sink;
    const size_t bytes = ky_record_packed_bytes(record);
    if (!flight->last || flight->last->capacity_bytes - flight->last->used_bytes < bytes)
        add_block(flight, bytes, record->time_ticks);
    Block *block = flight->last;
    const size_t used_bytes = block->used_bytes;
    ky_record_pack(record, block->records + used_bytes);
    if (record->time_ticks > block->last_ticks)
        atomic_store_explicit(&block->last_ticks, record->time_ticks, memory_order_relaxed);
    atomic_store_explicit(&block->used_bytes, used_bytes + bytes, memory_order_release);
    return true;
}

KyFlight *ky_flight_new(const KyClock *clock, int64_t duration_ns, uint64_t max_bytes)
{
    KyFlight *flight = KY_NEW(KyFlight);
    *flight =
        (KyFlight){.sink = {.put = put},
                   .clock = *clock,
                   .duration_ticks = ky_clock_ns_to_ticks(clock, duration_ns),
                   .max_bytes = max_bytes,
                   .block_bytes = (size_t)KY_MIN(max_bytes / BLOCKS_IN_BUFFER, MAX_BLOCK_BYTES),
                   .mutex = ky_mutex_new(),
                   .from_ticks = clock->origin_ticks,
                   .to_ticks = clock->origin_ticks};
    return flight;
}

void ky_flight_free(KyFlight *flight)
{
    if (!flight)
        return;
    for (Block *block = flight->first, *next; block; block = next) {
        next = block->next;
        unref(block);
    }
    ky_stream_state_clear(&flight->before);
    ky_mutex_free(flight->mutex);
    free(flight);
}

KySink *ky_flight_sink(KyFlight *flight)
{
    return &flight->sink;
}

void ky_flight_reach(KyFlight *flight, int64_t time_ticks)
{
    ky_mutex_lock(flight->mutex);
    flight->to_ticks = KY_MAX(flight->to_ticks, time_ticks);
    if (flight->duration_ticks > 0) {
        flight->from_ticks = KY_MAX(flight->from_ticks, flight->to_ticks - flight->duration_ticks);
        while (flight->first != flight->last && flight->first->last_ticks < flight->from_ticks)
            evict_first(flight);
    }
    ky_mutex_unlock(flight->mutex);
}

void ky_flight_trim(KyFlight *flight, uint64_t max_bytes)
{
    ky_mutex_lock(flight->mutex);
    while (flight->first != flight->last && flight->held_bytes > max_bytes)
        evict_first(flight);
    ky_mutex_unlock(flight->mutex);
}

KyFlightSpan ky_flight_span(KyFlight *flight)
{
    ky_mutex_lock(flight->mutex);
    const KyFlightSpan span = {flight->from_ticks, KY_MAX(flight->from_ticks, flight->to_ticks),
                               flight->held_bytes};
    ky_mutex_unlock(flight->mutex);
    return span;
}

static bool overlaps(const Block *block, int64_t from_ticks, int64_t to_ticks)
{
    return block->first_ticks < to_ticks && block->last_ticks >= from_ticks;
}

uint64_t ky_flight_bytes_between(KyFlight *flight, int64_t from_ticks, int64_t to_ticks)
{
    uint64_t bytes = 0;
    ky_mutex_lock(flight->mutex);
    for (const Block *block = flight->first; block; block = block->next)
        bytes += overlaps(block, from_ticks, to_ticks) ? block->used_bytes : 0;
    ky_mutex_unlock(flight->mutex);
    return bytes;
}

static void hold_blocks(KyFlightWindow *window, const KyFlight *flight, int64_t from_ticks,
                        int64_t to_ticks)
{
    for (Block *block = flight->first; block; block = block->next) {
        if (!overlaps(block, from_ticks, to_ticks))
            continue;
        atomic_fetch_add(&block->user_count, 1);
        KY_ARRAY_PUSH(&window->blocks, block);
    }
}

static bool is_wanted(KyFlightWindow *window, const KyRecord *record)
{
    uint32_t pid;
    return !window->imaged_pids || !ky_record_image_pid(record, &window->scratch, &pid) ||
           ky_map_find(window->imaged_pids, pid);
}

/* Returns its packed size, or 0 at the end. */
static size_t peek(KyFlightWindow *window, KyRecord *record)
{
    for (; window->block_index < window->blocks.count; window->block_index++, window->offset = 0) {
        Block *block = window->blocks.items[window->block_index];
        while (window->offset < atomic_load_explicit(&block->used_bytes, memory_order_acquire)) {
            const size_t bytes = ky_record_unpack(block->records + window->offset, record);
            if (is_wanted(window, record))
                return bytes;
            window->offset += bytes;
        }
        unref(block);
    }
    return 0;
}

void ky_flight_visit(KyFlight *flight, int64_t from_ticks, int64_t to_ticks, KySink *sink)
{
    KyFlightWindow *window = KY_NEW(KyFlightWindow);
    ky_mutex_lock(flight->mutex);
    hold_blocks(window, flight, from_ticks, to_ticks);
    ky_mutex_unlock(flight->mutex);
    KyRecord record;
    for (size_t bytes; (bytes = peek(window, &record)) && record.time_ticks < to_ticks;
         window->offset += bytes) {
        if (record.time_ticks >= from_ticks)
            ky_sink_put(sink, &record);
    }
    ky_flight_window_free(window);
}

KyFlightWindow *ky_flight_window_new(KyFlight *flight, int64_t from_ticks, int64_t to_ticks)
{
    return ky_flight_window_new_imaging(flight, from_ticks, to_ticks, NULL);
}

KyFlightWindow *ky_flight_window_new_imaging(KyFlight *flight, int64_t from_ticks, int64_t to_ticks,
                                             const KyMap *imaged_pids)
{
    KyFlightWindow *window = KY_NEW(KyFlightWindow);
    window->imaged_pids = imaged_pids;
    window->clock = flight->clock;
    ky_mutex_lock(flight->mutex);
    window->to_ticks = KY_MAX(KY_MIN(to_ticks, flight->to_ticks), flight->from_ticks);
    window->from_ticks = KY_MIN(KY_MAX(from_ticks, flight->from_ticks), window->to_ticks);
    KyStreamState before = flight->before; /* borrows all */
    before.alive.imaged_pids = imaged_pids;
    ky_stream_state_copy(&window->state, &before, &flight->clock);
    hold_blocks(window, flight, INT64_MIN, KY_NEVER);
    ky_mutex_unlock(flight->mutex);
    if (window->from_ticks == flight->clock.origin_ticks)
        return window;

    KyRecord record;
    for (size_t bytes; (bytes = peek(window, &record)) && record.time_ticks < window->from_ticks;) {
        ky_stream_state_add(&window->state, &record, &window->clock);
        window->offset += bytes;
    }
    window->lead_in = ky_lead_in_new(&window->state, window->from_ticks, &window->clock, true);
    return window;
}

void ky_flight_window_free(KyFlightWindow *window)
{
    if (!window)
        return;
    for (size_t i = window->block_index; i < window->blocks.count; i++)
        unref(window->blocks.items[i]);
    KY_ARRAY_CLEAR(&window->blocks);
    ky_stream_state_clear(&window->state);
    ky_lead_in_free(window->lead_in);
    ky_arena_clear(&window->scratch);
    free(window);
}

int64_t ky_flight_window_origin_ticks(const KyFlightWindow *window)
{
    return window->lead_in ? ky_lead_in_origin_ticks(window->lead_in) : window->from_ticks;
}

int64_t ky_flight_window_end_ticks(const KyFlightWindow *window)
{
    return window->to_ticks;
}

void ky_flight_window_play(KyFlightWindow *window, bool splits_stacks, KySink *file)
{
    KyLateStacks late = {.splits_stacks = splits_stacks};
    KySink *sink = window->lead_in ? ky_lead_in_begin(window->lead_in, file) : file;
    const int64_t to_ticks = window->to_ticks;
    KyRecord record;
    size_t bytes;
    for (; (bytes = peek(window, &record)) && record.time_ticks < to_ticks;
         window->offset += bytes) {
        ky_stream_state_add(&window->state, &record, &window->clock);
        ky_late_stacks_follow(&late, &record);
        ky_sink_put(sink, &record);
    }

    const int64_t stacks_ticks = to_ticks + ky_clock_ns_to_ticks(&window->clock, KY_STACK_DELAY_NS);
    for (; (bytes = peek(window, &record)) && record.time_ticks < stacks_ticks;
         window->offset += bytes)
        ky_late_stacks_offer(&late, &record, to_ticks, sink);
    ky_late_stacks_clear(&late);
    ky_stream_state_emit_runs(&window->state, true, sink, to_ticks);
}
