#include "app/rewind/past.h"

#include "app/monitor.h"

/* Of each counter. A longer range gets summaries. */
enum { MAX_BUCKETS = 1024 };

static void copy_reading(const KyCpuSlice *slice, void *context)
{
    KyPast *past = context;
    KY_ARRAY_PUSH(&past->readings, (KyPastReading){slice->start_ns, slice->end_ns,
                                                   past->shares.count, slice->shares.count});
    for (size_t i = 0; i < slice->shares.count; i++) {
        const KyCpuShare *share = &slice->shares.items[i];
        const KyMapEntry *parent = ky_map_find(&slice->parents, share->pid);
        const KyPastShare copy = {
            .pid = share->pid,
            .tid = share->tid,
            .parent_pid = parent ? (uint32_t)parent->number : KY_ID_UNKNOWN,
            .core = share->core,
            .process_name = ky_texts_add(&past->texts, share->process_name),
            .thread_name =
                share->thread_name ? ky_texts_add(&past->texts, share->thread_name) : KY_NONE,
            .process_start_ticks = share->process_start_ticks,
            .thread_start_ticks = share->thread_start_ticks,
            .cpu_ns = share->cpu_ns};
        KY_ARRAY_PUSH(&past->shares, copy);
    }
}

static void note_core(KyPast *past, const KyLiveSeries *series, const KyCounterPath *cores)
{
    int64_t core;
    if (ky_counter_path_matches(cores, &series->parts) &&
        ky_parse_integer(series->parts.instance, 0, UINT16_MAX - 1, &core, NULL))
        past->processor_count = KY_MAX(past->processor_count, (uint32_t)core + 1);
}

static void copy_series(KyPast *past, const KyLiveSeries *series, int64_t from_ns, int64_t to_ns)
{
    KyBucket buckets[MAX_BUCKETS];
    const size_t count = ky_history_buckets(series->history, from_ns, to_ns, buckets, MAX_BUCKETS);
    if (count == 0)
        return;
    KyPastSeries copy = {.path = ky_texts_add(&past->texts, series->path), .unit = series->unit};
    KY_ARRAY_RESERVE(&copy.buckets, count);
    memcpy(copy.buckets.items, buckets, count * sizeof *buckets);
    copy.buckets.count = count;
    KY_ARRAY_PUSH(&past->series, copy);
}

void ky_past_init(KyPast *past, const KyLive *live, const KyClock *clock, int64_t from_ns,
                  int64_t to_ns)
{
    *past = (KyPast){.clock = *clock};
    if (!ky_live_busy_history(live))
        return;
    ky_busy_history_visit(ky_live_busy_history(live), from_ns, to_ns, copy_reading, past);
    if (past->readings.count > 0) {
        past->from_ns = past->readings.items[0].start_ns;
        past->to_ns = past->readings.items[past->readings.count - 1].end_ns;
    }
    KyCounterPath cores;
    ky_counter_path_parse(KY_PATH_CORES, &cores, NULL);
    for (size_t i = 0; i < ky_live_series_count(live); i++) {
        note_core(past, ky_live_series_at(live, i), &cores);
        copy_series(past, ky_live_series_at(live, i), from_ns, to_ns);
    }
    ky_counter_path_clear(&cores);
}

void ky_past_clear(KyPast *past)
{
    for (size_t i = 0; i < past->series.count; i++)
        KY_ARRAY_CLEAR(&past->series.items[i].buckets);
    KY_ARRAY_CLEAR(&past->series);
    KY_ARRAY_CLEAR(&past->readings);
    KY_ARRAY_CLEAR(&past->shares);
    ky_pool_clear(&past->texts.pool);
}

const KyPastReading *ky_past_reading_around(const KyPast *past, int64_t time_ns)
{
    for (size_t i = 0; i < past->readings.count; i++) {
        const KyPastReading *reading = &past->readings.items[i];
        if (reading->start_ns < time_ns && time_ns < reading->end_ns)
            return reading;
    }
    return NULL;
}
