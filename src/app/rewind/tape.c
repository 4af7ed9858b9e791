/* The feeder's side of a tape. */
#include "app/rewind/tape.h"

#include "app/rewind/rewind.h"
#include "base/program.h"

#define UPKEEP_NS (60 * KY_NS_PER_SECOND)
#define IDLE_FILE_NS (300 * KY_NS_PER_SECOND)

/* Between two checks of the limit, each buffer can begin a block. */
enum { CHECK_BYTES = 64 << 10, SPARE_BYTES = 512 << 10 };

enum { NAME_SHARE = 4, CODE_SHARE = 8 };

static int64_t ticks_of(const KyTape *tape, int64_t duration_ns)
{
    return ky_clock_ns_to_ticks(&tape->options.clock, duration_ns);
}

static void keep_limit(KyTape *tape)
{
    const uint64_t limit_bytes = tape->options.limit_bytes;
    const uint64_t room_bytes = limit_bytes - KY_MIN(tape->name_bytes + SPARE_BYTES, limit_bytes);
    const uint64_t sample_bytes = ky_flight_span(tape->samples).bytes;
    ky_flight_trim(tape->waits, room_bytes - KY_MIN(sample_bytes, room_bytes / 2));
    ky_flight_trim(tape->samples,
                   room_bytes - KY_MIN(ky_flight_span(tape->waits).bytes, room_bytes));
    tape->unchecked_bytes = 0;
}

static void follow(KyTape *tape, const KyRecord *record, KyEventType type)
{
    const bool changes_alive = ky_checkpoint_needs(type);
    KyEvent event;
    if ((!changes_alive && !ky_frame_watch_needs(type) && type != KY_EVENT_LOSS) ||
        ky_event_decode(record, &tape->scratch, &event) != type)
        return;
    if (changes_alive) {
        ky_mutex_lock(tape->mutex);
        ky_checkpoint_apply(&tape->alive, &event);
        ky_mutex_unlock(tape->mutex);
    }
    if (type == KY_EVENT_LOSS)
        tape->lost_count += event.loss.count;
    ky_frame_watch_add(&tape->frames, &event, &tape->alive, &tape->taker);
}

static bool keep(KyTape *tape, KyFlight *flight, const KyRecord *record)
{
    tape->unchecked_bytes += ky_record_packed_bytes(record);
    if (tape->unchecked_bytes >= CHECK_BYTES)
        keep_limit(tape);
    return ky_sink_put(ky_flight_sink(flight), record);
}

static bool put_sample(KySink *sink, const KyRecord *record)
{
    KyTape *tape = ((KyTapeInlet *)sink)->tape;
    follow(tape, record, ky_event_type(record));
    return keep(tape, tape->samples, record);
}

static bool put_wait(KySink *sink, const KyRecord *record)
{
    KyTape *tape = ((KyTapeInlet *)sink)->tape;
    const KyEventType type = ky_event_type(record);
    if (type == KY_EVENT_STACK || type == KY_EVENT_LOSS)
        follow(tape, record, type);
    else if (type != KY_EVENT_SWITCH && type != KY_EVENT_READY && type != KY_EVENT_STILL_WAITING &&
             type != KY_EVENT_GROUP_MASKS)
        return true;
    return keep(tape, tape->waits, record);
}

static void ask(KyAddressTaker *taker, const KyModuleId *module, uint64_t address)
{
    ky_name_cache_ask(((KyTape *)taker)->names, module, address);
}

KyTape *ky_tape_new(const KyTapeOptions *options, KyError *error)
{
    const KyClock *clock = &options->clock;
    KyTape *tape = KY_NEW(KyTape);
    *tape = (KyTape){.taker.ask = ask,
                     .user_count = 1,
                     .options = *options,
                     .samples = ky_flight_new(clock, KY_REWIND_MAX_REACH_NS, UINT64_MAX),
                     .waits = ky_flight_new(clock, KY_REWIND_MAX_REACH_NS, UINT64_MAX),
                     .names = ky_name_cache_new(options->files, error),
                     .codes = ky_code_store_new(),
                     .mutex = ky_mutex_new(),
                     .sample_inlet = {{.put = put_sample}, tape},
                     .wait_inlet = {{.put = put_wait}, tape}};
    for (size_t i = 0; options->notices && i < options->notices->count; i++)
        ky_strings_add(&tape->notices, options->notices->items[i]);
    tape->options.notices = &tape->notices;
    ky_thinner_init(&tape->thinner, clock, KY_NS_PER_SECOND / KY_REWIND_FREQUENCY_HZ,
                    &tape->sample_inlet.sink);
    if (tape->names)
        tape->taker.codes = ky_code_namer_start(ky_code_store_sink(tape->codes), error);
    if (!tape->taker.codes) {
        tape->options.files = NULL;
        ky_tape_unref(tape);
        return NULL;
    }
    ky_tape_reach(tape, clock->origin_ticks);
    return tape;
}

KyTape *ky_tape_ref(KyTape *tape)
{
    if (tape)
        atomic_fetch_add(&tape->user_count, 1);
    return tape;
}

void ky_tape_unref(KyTape *tape)
{
    if (!tape || atomic_fetch_sub(&tape->user_count, 1) > 1)
        return;
    ky_code_namer_finish(tape->taker.codes);
    ky_code_store_free(tape->codes);
    ky_name_cache_free(tape->names);
    ky_mapped_files_free(tape->options.files);
    ky_flight_free(tape->samples);
    ky_flight_free(tape->waits);
    ky_strings_clear(&tape->notices);
    ky_checkpoint_clear(&tape->alive);
    KY_ARRAY_CLEAR(&tape->wait_spans);
    ky_thinner_clear(&tape->thinner);
    ky_frame_watch_clear(&tape->frames);
    ky_arena_clear(&tape->scratch);
    ky_mutex_free(tape->mutex);
    free(tape);
}

KySink *ky_tape_sink(KyTape *tape)
{
    return tape->options.is_of_etw ? &tape->thinner.sink : &tape->sample_inlet.sink;
}

/* What is still in use is asked for again, which keeps its names and its file. */
static void keep_up(KyTape *tape)
{
    KyMap identities = {0};
    const KyMapEntry *entry;
    for (size_t position = 0; (entry = ky_map_next(&tape->alive.processes, &position));) {
        const KyAliveProcess *process = entry->pointer;
        for (size_t i = 0; i < process->images.count; i++) {
            const char *id = process->images.items[i].build_id;
            if (id && ky_map_insert(&identities, ky_hash_bytes(id, strlen(id)))->number++ == 0)
                ky_mapped_files_has(tape->options.files, id);
        }
    }
    ky_map_clear(&identities);
    ky_mapped_files_sweep(tape->options.files);
    ky_frame_watch_forget(&tape->frames);
    ky_return_freed_memory();
}

static void tidy_names(KyTape *tape, int64_t now_ticks)
{
    const uint64_t limit_bytes = tape->options.limit_bytes;
    const int64_t oldest_ticks = ky_tape_span(tape).from_ticks;
    const KyNameCacheBounds bounds = {now_ticks, oldest_ticks - 2 * ticks_of(tape, UPKEEP_NS),
                                      now_ticks - ticks_of(tape, IDLE_FILE_NS),
                                      limit_bytes / NAME_SHARE, ticks_of(tape, UPKEEP_NS)};
    tape->name_bytes = ky_name_cache_tidy(tape->names, &bounds) +
                       ky_code_store_tidy(tape->codes, &tape->alive, now_ticks, oldest_ticks,
                                          limit_bytes / CODE_SHARE);
}

/* Waits from before the oldest lifetimes are of no use. */
static void forget_old_waits(KyTape *tape)
{
    const int64_t oldest_ticks = ky_tape_span(tape).from_ticks;
    ky_mutex_lock(tape->mutex);
    while (tape->wait_spans.count > 1 && tape->wait_spans.items[0].to_ticks < oldest_ticks)
        KY_ARRAY_REMOVE(&tape->wait_spans, 0);
    ky_mutex_unlock(tape->mutex);
    ky_flight_trim(tape->waits,
                   ky_flight_bytes_between(tape->waits, oldest_ticks, KY_NEVER) + SPARE_BYTES);
}

void ky_tape_reach(KyTape *tape, int64_t time_ticks)
{
    ky_code_namer_advance(tape->taker.codes, time_ticks);
    ky_code_namer_settle(tape->taker.codes);
    ky_flight_reach(tape->samples, time_ticks);
    tidy_names(tape, time_ticks);
    if (time_ticks >= tape->upkeep_ticks) {
        keep_up(tape);
        tape->upkeep_ticks = time_ticks + ticks_of(tape, UPKEEP_NS);
    }
    forget_old_waits(tape);
    keep_limit(tape);
}

KySink *ky_tape_begin_waits(KyTape *tape, int64_t time_ticks)
{
    /* Whatever ran when waits were last on has gone since. No window has this record. */
    const KyEvent gap = {.type = KY_EVENT_LOSS,
                         .time_ticks = time_ticks - 1,
                         .loss = {KY_LOSS_GAP, 0, time_ticks - 1}};
    ky_event_emit(ky_flight_sink(tape->waits), &gap);
    ky_mutex_lock(tape->mutex);
    KY_ARRAY_PUSH(&tape->wait_spans, (KyTickSpan){time_ticks, time_ticks});
    ky_mutex_unlock(tape->mutex);
    return &tape->wait_inlet.sink;
}

void ky_tape_reach_waits(KyTape *tape, int64_t time_ticks)
{
    ky_flight_reach(tape->waits, time_ticks);
    ky_mutex_lock(tape->mutex);
    KyTickSpan *span = &tape->wait_spans.items[tape->wait_spans.count - 1];
    span->to_ticks = KY_MAX(span->to_ticks, time_ticks);
    ky_mutex_unlock(tape->mutex);
}

void ky_tape_set_limit(KyTape *tape, uint64_t limit_bytes)
{
    tape->options.limit_bytes = limit_bytes;
    tidy_names(tape, ky_tape_span(tape).to_ticks);
    keep_limit(tape);
}

uint64_t ky_tape_held_bytes(KyTape *tape)
{
    return ky_flight_span(tape->samples).bytes + ky_flight_span(tape->waits).bytes +
           tape->name_bytes;
}
