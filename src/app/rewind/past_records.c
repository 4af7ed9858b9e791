/* The records that a recording's polls would have made of a past. */
#include "app/rewind/past.h"

#include "event/rewriting.h"

#define OTHER_THREADS "[other threads]"
#define OTHER_PROCESSES "[other processes]"

/* Sums get ids from here up, above any real one. */
#define FIRST_SUM_ID (KY_ID_OUTSIDE + 1)

/* What was last told of an id. */
typedef struct {
    int64_t start_ticks;
    bool is_start_known;
    uint32_t name, process_name, pid;
} Told;

typedef struct {
    const KyPast *past;
    const KyPastCut *cut;
    KySink *sink;
    KyMap processes, threads; /* Told, by id */
    KyMap sum_ids;            /* by pid */

    /* Of one poll. */
    KyMap places; /* by tid, in the next two, plus 1 */
    KY_ARRAY(KyTaskTime) times;
    KY_ARRAY(KyTaskDetail) details;
    KY_ARRAY(KyTask) tasks;
} Poller;

static int64_t ticks_of(const KyPast *past, int64_t time_ns)
{
    return past->clock.origin_ticks + ky_clock_ns_to_ticks(&past->clock, time_ns);
}

static void emit(KySink *sink, KyEventType type, int64_t time_ticks, KyBatch batch)
{
    ky_event_emit(sink, &(KyEvent){.type = type, .time_ticks = time_ticks, .batch = batch});
}

/* Readings that kernel events have refined lack starts, so only two known ones tell tasks apart. */
static Told *recall(KyMap *all, uint32_t id, int64_t start_ticks, bool *is_new)
{
    KyMapEntry *entry = ky_map_insert(all, id);
    Told *told = entry->pointer;
    if (told && !(told->is_start_known && start_ticks != 0 && start_ticks != told->start_ticks))
        return told;
    if (!told)
        told = entry->pointer = KY_NEW(Told);
    *told = (Told){.start_ticks = start_ticks, .is_start_known = start_ticks != 0};
    *is_new = true;
    return told;
}

static uint32_t sum_id(Poller *poller, uint32_t pid)
{
    KyMapEntry *entry = ky_map_insert(&poller->sum_ids, pid);
    if (entry->number == 0)
        entry->number = FIRST_SUM_ID + poller->sum_ids.count - 1;
    return (uint32_t)entry->number;
}

/* Returns its tid. */
static uint32_t tell_task(Poller *poller, const KyPastShare *share)
{
    const KyTexts *texts = &poller->past->texts;
    const bool is_sum = share->thread_name == KY_NONE, has_pid = share->pid != KY_ID_UNKNOWN;
    const uint32_t tid = is_sum ? sum_id(poller, share->pid) : share->tid;
    const uint32_t pid = has_pid ? share->pid : tid;
    bool is_news = false;
    const Told *process = recall(&poller->processes, pid, share->process_start_ticks, &is_news);
    Told *thread = recall(&poller->threads, tid,
                          is_sum ? process->start_ticks : share->thread_start_ticks, &is_news);
    if (!is_news && thread->pid == pid && thread->name == share->thread_name &&
        thread->process_name == share->process_name)
        return tid;
    thread->pid = pid;
    thread->name = share->thread_name;
    thread->process_name = share->process_name;
    const KyTask task = {
        .pid = pid,
        .tid = tid,
        .parent_pid = share->parent_pid,
        .process_start_ticks = process->start_ticks,
        .thread_start_ticks = thread->start_ticks,
        .process_name = has_pid ? ky_texts_get(texts, share->process_name) : OTHER_PROCESSES,
        .thread_name = is_sum ? OTHER_THREADS : ky_texts_get(texts, share->thread_name)};
    KY_ARRAY_PUSH(&poller->tasks, task);
    return tid;
}

/* A thread's largest share comes first, and gives it its core. */
static void add_share(Poller *poller, const KyPastShare *share, uint64_t cpu_ns)
{
    const uint32_t tid = tell_task(poller, share);
    KyMapEntry *place = ky_map_insert(&poller->places, tid);
    if (place->number == 0) {
        const uint32_t core = share->core == KY_CORE_UNKNOWN ? KY_NO_CORE : (uint32_t)share->core;
        KY_ARRAY_PUSH(&poller->times, (KyTaskTime){.tid = tid, .state = '?'});
        KY_ARRAY_PUSH(&poller->details, (KyTaskDetail){.core = core});
        place->number = poller->times.count;
    }
    poller->times.items[place->number - 1].cpu_ns += cpu_ns;
}

static void emit_poll(Poller *poller, const KyPastReading *reading, int64_t from_ticks,
                      int64_t to_ticks)
{
    const KyPast *past = poller->past;
    const KyPastCut *cut = poller->cut;
    const int64_t whole_ticks = ticks_of(past, reading->end_ns) - ticks_of(past, reading->start_ns);
    const bool is_sampled =
        from_ticks >= cut->sampled_from_ticks && to_ticks <= cut->sampled_to_ticks;
    poller->times.count = poller->details.count = poller->tasks.count = 0;
    ky_map_clear(&poller->places);
    for (size_t i = 0; i < reading->share_count; i++) {
        const KyPastShare *share = &past->shares.items[reading->first_share + i];

        /* Samples have each of the threads of a sum. */
        if (is_sampled && share->thread_name == KY_NONE &&
            (!cut->sampled_pids || ky_map_find(cut->sampled_pids, share->pid)))
            continue;
        add_share(
            poller, share,
            ky_task_time_share_ns((uint64_t)share->cpu_ns, to_ticks - from_ticks, whole_ticks));
    }
    if (poller->tasks.count > 0) {
        emit(poller->sink, KY_EVENT_TASKS, to_ticks,
             (KyBatch){.count = poller->tasks.count, .tasks = poller->tasks.items});
    }
    if (!is_sampled && cut->sampled_from_ticks < cut->sampled_to_ticks) {
        ky_event_emit(poller->sink, &(KyEvent){.type = KY_EVENT_LOSS,
                                               .time_ticks = to_ticks,
                                               .loss = {KY_LOSS_UNSAMPLED, 0, from_ticks}});
    }
    emit(poller->sink, KY_EVENT_TASK_TIMES, to_ticks,
         (KyBatch){to_ticks - from_ticks, poller->times.count, .times = poller->times.items,
                   .details = poller->details.items});
}

void ky_past_emit_polls(const KyPast *past, const KyPastCut *cut, KySink *sink)
{
    Poller poller = {.past = past, .cut = cut, .sink = sink};
    const int64_t edges[] = {cut->sampled_from_ticks, cut->sampled_to_ticks, KY_NEVER};
    for (size_t i = 0; i < past->readings.count; i++) {
        const KyPastReading *reading = &past->readings.items[i];
        int64_t from_ticks = KY_MAX(ticks_of(past, reading->start_ns), cut->from_ticks);
        const int64_t end_ticks = KY_MIN(ticks_of(past, reading->end_ns), cut->to_ticks);
        for (size_t j = 0; j < KY_COUNT_OF(edges); j++) {
            const int64_t to_ticks = KY_MIN(edges[j], end_ticks);
            if (from_ticks < to_ticks)
                emit_poll(&poller, reading, from_ticks, to_ticks);
            from_ticks = KY_MAX(from_ticks, to_ticks);
        }
    }
    ky_map_clear_owned(&poller.processes);
    ky_map_clear_owned(&poller.threads);
    ky_map_clear(&poller.sum_ids);
    ky_map_clear(&poller.places);
    KY_ARRAY_CLEAR(&poller.times);
    KY_ARRAY_CLEAR(&poller.details);
    KY_ARRAY_CLEAR(&poller.tasks);
}

static void define_series(const KyPast *past, KySink *sink, int64_t time_ticks)
{
    KyCounterSeries *series = ky_alloc(past->series.count, sizeof *series);
    for (uint32_t i = 0; i < past->series.count; i++) {
        series[i] = (KyCounterSeries){i, past->series.items[i].unit, false,
                                      ky_texts_get(&past->texts, past->series.items[i].path)};
    }
    emit(sink, KY_EVENT_COUNTER_SERIES, time_ticks,
         (KyBatch){.count = past->series.count, .series = series});
    free(series);
}

/* The bucket that ends first among each series' next, or NULL. */
static const KyBucket *next_bucket(const KyPast *past, const size_t *positions)
{
    const KyBucket *first = NULL;
    for (size_t i = 0; i < past->series.count; i++) {
        const KyPastSeries *series = &past->series.items[i];
        if (positions[i] < series->buckets.count &&
            (!first || series->buckets.items[positions[i]].end_ns < first->end_ns))
            first = &series->buckets.items[positions[i]];
    }
    return first;
}

void ky_past_emit_counters(const KyPast *past, const KyPastCut *cut, KySink *sink)
{
    if (past->series.count == 0)
        return;
    define_series(past, sink, cut->from_ticks);
    size_t *positions = ky_alloc(past->series.count, sizeof *positions);
    KyCounterValue *values = ky_alloc(past->series.count, sizeof *values);
    int64_t last_ticks = cut->from_ticks;
    for (const KyBucket *next; (next = next_bucket(past, positions));) {
        size_t count = 0;
        for (uint32_t i = 0; i < past->series.count; i++) {
            const KyPastSeries *series = &past->series.items[i];
            const KyBucket *bucket = series->buckets.items + positions[i];
            if (positions[i] == series->buckets.count ||
                (bucket != next && bucket->start_ns >= next->end_ns))
                continue;
            values[count++] = (KyCounterValue){i, bucket->mean};
            positions[i] += bucket->end_ns == next->end_ns;
        }
        const int64_t from_ticks = KY_MAX(ticks_of(past, next->start_ns), last_ticks);
        const int64_t to_ticks = KY_MIN(ticks_of(past, next->end_ns), cut->to_ticks);
        if (from_ticks < to_ticks) {
            emit(sink, KY_EVENT_COUNTER_VALUES, to_ticks,
                 (KyBatch){to_ticks - from_ticks, count, .values = values});
            last_ticks = to_ticks;
        }
    }
    free(values);
    free(positions);
}
