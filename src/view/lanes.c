/* One pass over the states ranks the threads, and a second fills the lanes of the first. */
#include "view/lanes.h"

#include <inttypes.h>
#include <string.h>

#include "base/escape.h"
#include "base/map.h"
#include "table/scan.h"
#include "view/lanes_inner.h"

enum { USUAL_LANE_COUNT = 200 };

enum { TIME, END, PID, TID, STATE, WAKER, PROCESS, THREAD, COLUMN_COUNT };

static const char *const column_names[] = {"time_ms", "end_ms",    "pid",     "tid",
                                           "state",   "waker_tid", "process", "thread"};

typedef struct {
    KyCell pid, tid;
    uint32_t last_row; /* for its names */
    int64_t state_ns[KY_LANE_STATE_COUNT];
    int64_t process_running_ns;
} Thread;

typedef struct {
    const KyTable *table;
    size_t columns[COLUMN_COUNT];
    KyCell state_texts[KY_LANE_STATE_COUNT];
    KyBuckets buckets;
    KyQuery query;
    KY_ARRAY(Thread) threads;
    KyMap indexes;         /* of threads, by pid and tid */
    uint32_t recent[1024]; /* a likely one of those, by a tid's lowest bits */
    KyMap lanes_by_tid;
} Laner;

const char *ky_lane_state_name(KyLaneState state)
{
    static const char *const names[] = {"running", "ready", "blocked", "sleeping"};
    return names[state];
}

static KyCell read_cell(const Laner *laner, uint32_t row, size_t column)
{
    return ky_table_cell(laner->table, row, laner->columns[column]);
}

static const char *read_text(const Laner *laner, uint32_t row, size_t column)
{
    const KyCell cell = read_cell(laner, row, column);
    return cell == KY_NULL ? NULL : ky_texts_get(&laner->table->texts, (uint32_t)cell);
}

static uint64_t thread_key(KyCell pid, KyCell tid)
{
    return (uint64_t)pid << 32 | (uint32_t)tid;
}

/* The cells of a batch of rows, without the names. */
typedef struct {
    const uint32_t *rows;
    KyCell cells[PROCESS][KY_BATCH_ROWS];
} Batch;

/* Reads the columns before that one. Returns how many rows there are, or 0 at the end. */
static size_t read_next(const Laner *laner, KyScan *scan, size_t end_column, Batch *batch)
{
    const size_t count = scan ? ky_scan_next_batch(scan, &batch->rows) : 0;
    for (size_t i = 0; i < end_column; i++)
        ky_table_read_batch(laner->table, batch->rows, count, laner->columns[i], batch->cells[i],
                            1);
    return count;
}

static KyTimeRange times_of(const Batch *batch, size_t index)
{
    const KyCell end = batch->cells[END][index];
    return (KyTimeRange){batch->cells[TIME][index], end == KY_NULL ? INT64_MAX : end};
}

static inline bool span_of(const Laner *laner, const Batch *batch, size_t index, KyLaneSpan *span)
{
    const KyCell text = batch->cells[STATE][index];
    unsigned found = 0; /* a state plus one, found with no branch, since nothing predicts it */
#pragma GCC unroll 4
    for (unsigned state = 0; state < KY_LANE_STATE_COUNT; state++)
        found += (laner->state_texts[state] == text) * (state + 1);
    KyTimeRange times = times_of(batch, index);
    if (text == KY_NULL || found == 0 || !ky_buckets_clip(&laner->buckets, &times))
        return false;
    *span = (KyLaneSpan){times.from_ns, times.to_ns, (KyLaneState)(found - 1), batch->rows[index]};
    return true;
}

/* Returns the thread's index, or KY_NONE. */
static inline uint32_t find_thread(Laner *laner, KyCell pid, KyCell tid)
{
    uint32_t *recent = &laner->recent[(uint64_t)tid % KY_COUNT_OF(laner->recent)];
    const Thread *threads = laner->threads.items;
    if (*recent >= laner->threads.count || threads[*recent].tid != tid ||
        threads[*recent].pid != pid) {
        const KyMapEntry *entry = ky_map_find(&laner->indexes, thread_key(pid, tid));
        *recent = entry ? (uint32_t)entry->number : KY_NONE;
    }
    return *recent;
}

static void index_thread(Laner *laner, size_t index)
{
    const Thread *thread = &laner->threads.items[index];
    ky_map_insert(&laner->indexes, thread_key(thread->pid, thread->tid))->number = index;
}

static void count_row(Laner *laner, const Batch *batch, size_t index)
{
    const KyCell pid = batch->cells[PID][index], tid = batch->cells[TID][index];
    KyLaneSpan span;
    if (pid == 0 || tid == KY_NULL || !span_of(laner, batch, index, &span))
        return; /* Idle is on many processors at once */
    size_t found = find_thread(laner, pid, tid);
    if (found == KY_NONE) {
        found = laner->threads.count;
        KY_ARRAY_PUSH(&laner->threads, (Thread){.pid = pid, .tid = tid});
        index_thread(laner, found);
    }
    Thread *thread = &laner->threads.items[found];
    thread->last_row = span.table_row;
    thread->state_ns[span.state] =
        ky_cell_add(thread->state_ns[span.state], span.to_ns - span.from_ns);
}

static bool list_threads(Laner *laner, const KyCancel *cancel, KyError *error)
{
    KyScan *scan = ky_scan_new(laner->table, &laner->query, cancel, error);
    Batch batch = {0};
    for (size_t count; (count = read_next(laner, scan, WAKER, &batch)) > 0;) {
        for (size_t i = 0; i < count; i++)
            count_row(laner, &batch, i);
    }
    return scan && ky_scan_finish(scan, error);
}

static int compare_threads(const void *a, const void *b)
{
    const Thread *left = a, *right = b;
    const int64_t sides[][2] = {
        {right->process_running_ns, left->process_running_ns},
        {left->process_running_ns < 0 ? 0 : left->pid,
         left->process_running_ns < 0 ? 0 : right->pid},
        {right->state_ns[KY_LANE_RUNNING], left->state_ns[KY_LANE_RUNNING]},
        {left->tid, right->tid},
        {left->pid, right->pid},
    };
    for (size_t i = 0; i < KY_COUNT_OF(sides); i++) {
        if (sides[i][0] != sides[i][1])
            return sides[i][0] < sides[i][1] ? -1 : 1;
    }
    return 0;
}

/* The busiest threads are kept, whatever their processes, and are then sorted by those. */
static void keep_busiest(Laner *laner, size_t count)
{
    Thread *threads = laner->threads.items;
    if (laner->threads.count == 0)
        return;
    KyMap by_pid = {0};
    for (size_t i = 0; i < laner->threads.count; i++) {
        ky_map_insert(&by_pid, (uint64_t)threads[i].pid)->number +=
            (uint64_t)threads[i].state_ns[KY_LANE_RUNNING];
        threads[i].process_running_ns = -1;
    }
    qsort(threads, laner->threads.count, sizeof *threads, compare_threads);
    laner->threads.count = KY_MIN(laner->threads.count, count);
    for (size_t i = 0; i < laner->threads.count; i++)
        threads[i].process_running_ns =
            (int64_t)(ky_map_insert(&by_pid, (uint64_t)threads[i].pid)->number & INT64_MAX);
    qsort(threads, laner->threads.count, sizeof *threads, compare_threads);
    ky_map_clear(&by_pid);
}

static void add_id_step(const Laner *laner, KyRowPath *path, size_t column, KyCell id)
{
    KyText text = {0};
    ky_cell_format(laner->table, KY_COLUMN_INTEGER, id, &text);
    ky_row_path_add(path, column_names[column], id == KY_NULL ? NULL : ky_text_string(&text));
    ky_text_clear(&text);
}

static KyLane make_lane(const Laner *laner, const Thread *thread)
{
    const char *process = read_text(laner, thread->last_row, PROCESS);
    const char *name = read_text(laner, thread->last_row, THREAD);
    KyLane lane = {.pid = thread->pid,
                   .tid = thread->tid,
                   .key = ky_row_path_hash_step(KY_EMPTY_PATH_HASH, "process", process)};
    memcpy(lane.state_ns, thread->state_ns, sizeof lane.state_ns);
    add_id_step(laner, &lane.path, PID, thread->pid);
    add_id_step(laner, &lane.path, TID, thread->tid);
    KyText text = {0};
    ky_escape_display(&text, process && *process ? process : "(unnamed)");
    if (name && *name && (!process || strcmp(name, process) != 0)) {
        ky_text_append(&text, ": ");
        ky_escape_display(&text, name);
    }
    ky_text_printf(&text, " (%" PRId64 ")", thread->tid);
    lane.name = ky_text_steal(&text);
    return lane;
}

/* The waker is named by the wait that it ended, by the ready time that it began, or by both. */
static void add_wake_up(const Laner *laner, KyLanePainter *painter, uint32_t lane,
                        KyLaneState state, KyCell waker, KyTimeRange times)
{
    if (state == KY_LANE_RUNNING)
        return;
    const KyMapEntry *entry = ky_map_find(&laner->lanes_by_tid, (uint64_t)waker);
    const int64_t time_ns = state == KY_LANE_READY ? times.from_ns : times.to_ns;
    if (entry && entry->number != lane &&
        ky_buckets_clip(&laner->buckets, &(KyTimeRange){time_ns, time_ns}))
        ky_lane_painter_wake(painter, (KyWakeUp){time_ns, (uint32_t)entry->number, lane});
}

static void paint_batch(Laner *laner, KyLanePainter *painter, const Batch *batch, size_t count)
{
    uint32_t lanes[KY_BATCH_ROWS];
    KyLaneSpan spans[KY_BATCH_ROWS];
    size_t span_count = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t lane = find_thread(laner, batch->cells[PID][i], batch->cells[TID][i]);
        if (lane == KY_NONE || !span_of(laner, batch, i, &spans[span_count]))
            continue;
        if (batch->cells[WAKER][i] != KY_NULL)
            add_wake_up(laner, painter, lane, spans[span_count].state, batch->cells[WAKER][i],
                        times_of(batch, i));
        lanes[span_count++] = lane;
    }
    ky_lane_painter_add(painter, lanes, spans, span_count);
}

static bool fill_lanes(Laner *laner, KyLanes *lanes, const KyCancel *cancel, KyError *error)
{
    ky_map_clear(&laner->indexes);
    for (size_t i = laner->threads.count; i-- > 0;) {
        index_thread(laner, i);
        ky_map_insert(&laner->lanes_by_tid, (uint64_t)laner->threads.items[i].tid)->number = i;
    }
    for (size_t i = 0; i < laner->threads.count; i++)
        KY_ARRAY_PUSH(&lanes->lanes, make_lane(laner, &laner->threads.items[i]));

    KyLanePainter *painter = ky_lane_painter_new(lanes, &laner->buckets);
    KyScan *scan = ky_scan_new(laner->table, &laner->query, cancel, error);
    Batch batch = {0};
    for (size_t count; (count = read_next(laner, scan, PROCESS, &batch)) > 0;)
        paint_batch(laner, painter, &batch, count);
    ky_lane_painter_finish(painter);
    return scan && ky_scan_finish(scan, error);
}

KyLanes *ky_lanes(const KyTable *states, const KyPanelView *view, const KyPlotRequest *request,
                  const KyCancel *cancel, KyError *error)
{
    Laner laner = {.table = states};
    for (size_t i = 0; i < COLUMN_COUNT; i++) {
        if (!ky_schema_find(states->schema, column_names[i], &laner.columns[i], error))
            return NULL;
    }
    if (!ky_buckets_init(&laner.buckets, request, error))
        return NULL;
    for (KyLaneState state = 0; state < KY_LANE_STATE_COUNT; state++)
        laner.state_texts[state] =
            ky_cell_from_id(ky_texts_find(&states->texts, ky_lane_state_name(state)));
    ky_lanes_query(view, request->range, &laner.query);

    KyLanes *lanes = KY_NEW(KyLanes);
    lanes->range = request->range;
    bool is_done = list_threads(&laner, cancel, error);
    if (is_done) {
        const size_t thread_count = laner.threads.count;
        const size_t count = request->series_count > 0 ? request->series_count : USUAL_LANE_COUNT;
        keep_busiest(&laner, KY_MIN(count, KY_PLOT_MAX_SERIES));
        lanes->left_out_lane_count = thread_count - laner.threads.count;
        is_done = fill_lanes(&laner, lanes, cancel, error);
    }
    ky_query_clear(&laner.query);
    KY_ARRAY_CLEAR(&laner.threads);
    ky_map_clear(&laner.indexes);
    ky_map_clear(&laner.lanes_by_tid);
    if (is_done)
        return lanes;
    ky_lanes_free(lanes);
    return NULL;
}

void ky_lanes_free(KyLanes *lanes)
{
    if (!lanes)
        return;
    for (size_t i = 0; i < lanes->lanes.count; i++) {
        free(lanes->lanes.items[i].name);
        ky_row_path_clear(&lanes->lanes.items[i].path);
        KY_ARRAY_CLEAR(&lanes->lanes.items[i].spans);
    }
    KY_ARRAY_CLEAR(&lanes->lanes);
    KY_ARRAY_CLEAR(&lanes->wake_ups);
    free(lanes);
}
