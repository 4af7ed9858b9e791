/* Calls, which are file operations and faults, name the file and span the whole wait, but many
 * never reach a disk. Blocks, which are a thread's uninterruptible waits or else its disk requests,
 * show which did, and stand for the calls that were not recorded.
 */
#include "analysis/findings/waits/storage_waits.h"

#include "event/io_events.h"
#include "event/kernel_events.h"

/* A call that is served from memory is quicker than this. */
#define CACHED_CALL_NS (KY_NS_PER_MS / 20)
enum { CACHED_BYTE_NS = 2 };

/* Without blocks, only so long a call cannot be put down to preemption. */
#define SURELY_BLOCKED_NS (100 * KY_NS_PER_MS)

static void add(const KyScene *scene, KyStorageWait wait, KyStorageWaits *waits)
{
    wait.span.from_ns = KY_MAX(wait.span.from_ns, scene->examination->from_ns);
    wait.span.to_ns = KY_MIN(wait.span.to_ns, scene->examination->to_ns);
    if (wait.span.from_ns >= wait.span.to_ns || !ky_scene_matters(scene, wait.span.label))
        return;
    wait.thread = scene->trace->labels.items[wait.span.label].thread;
    if (wait.thread != KY_NONE)
        KY_ARRAY_PUSH(waits, wait);
}

static uint8_t kind_of_signs(uint32_t signs)
{
    return signs & KY_SIGN_FSYNC   ? KY_STORAGE_FSYNC
           : signs & KY_SIGN_FAULT ? KY_STORAGE_FAULT
                                   : KY_STORAGE_DISK;
}

static void add_blocked_runs(KyScene *scene, KyStorageWaits *blocks)
{
    const KyExamination *examination = scene->examination;
    const bool has_requests = scene->trace->disk_ios.count > 0;
    for (uint32_t i = 0; i < scene->trace->runs.count; i++) {
        const KyTraceRun *run = ky_scene_run(scene, i);
        if (run->left_ns >= examination->to_ns || run->span.from_ns <= examination->from_ns ||
            (run->span.stack == KY_NONE && has_requests))
            continue;
        const KyWait wait = ky_scene_wait(scene, i);
        if (wait.kind == KY_WAIT_IS_STORAGE)
            add(scene,
                (KyStorageWait){{wait.from_ns, wait.to_ns, run->span.label, run->span.stack},
                                .kind = kind_of_signs(wait.signs),
                                .rows = KY_ROWS_RUNS},
                blocks);
    }
}

/* A thread that went on running did not wait for its request. */
static bool has_run_on(const KyScene *scene, const KyTraceSpan *span)
{
    const uint32_t thread = scene->trace->labels.items[span->label].thread;
    const int64_t middle_ns = span->to_ns - (span->to_ns - span->from_ns) / 4;
    const uint32_t at = thread == KY_NONE ? 0 : ky_scene_seek(scene, thread, middle_ns);
    if (thread == KY_NONE || at == scene->first_run[thread + 1])
        return false;
    const KyTraceRun *run = ky_scene_run(scene, at);
    return run->span.from_ns <= middle_ns || ky_wait_is_sleep(run->wait_reason) ||
           (scene->trace->summary.is_of_linux && run->wait_reason != KY_WAIT_EXECUTIVE);
}

static void add_requests(KyScene *scene, KyStorageWaits *blocks)
{
    for (size_t i = 0; i < scene->trace->disk_ios.count; i++) {
        const KyTraceDiskIo *io = &scene->trace->disk_ios.items[i];
        const uint32_t signs = ky_stack_signs(&scene->stacks, io->span.stack);
        if (signs & KY_SIGN_UNAWAITED || !ky_scene_matters(scene, io->span.label) ||
            has_run_on(scene, &io->span))
            continue;
        add(scene,
            (KyStorageWait){io->span, .path = io->path,
                            .kind =
                                io->op == KY_DISK_FLUSH ? KY_STORAGE_FSYNC : kind_of_signs(signs),
                            .access = io->op == KY_DISK_READ ? KY_ACCESS_READ : KY_ACCESS_WRITE,
                            .rows = KY_ROWS_DISK},
            blocks);
    }
}

/* Whether the trace's waits have stacks that tell storage from the rest. */
static bool do_runs_tell(KyScene *scene, const KyStorageWaits *blocked_runs)
{
    for (size_t i = 0; scene->trace->summary.is_of_linux && i < blocked_runs->count; i++) {
        if (blocked_runs->items[i].span.stack != KY_NONE)
            return true;
    }
    return false;
}

static bool is_stored(const char *path)
{
    return *path && !ky_has_prefix(path, "/dev/") && !ky_has_prefix(path, "/proc/") &&
           !ky_has_prefix(path, "/sys/") && !ky_contains_ignoring_case(path, "\\NamedPipe") &&
           !ky_has_prefix(path, "\\Device\\Afd") && !ky_has_prefix(path, "\\Device\\ConDrv");
}

static bool is_slow(const KyTraceFileIo *io)
{
    return io->span.to_ns - io->span.from_ns >=
           CACHED_CALL_NS + (int64_t)io->bytes * CACHED_BYTE_NS;
}

/* Where nothing shows blocks, the calls on a file count if most of them are slow. */
static void count_slow_calls(const KyTrace *trace, KyMap *margins)
{
    for (size_t i = 0; i < trace->file_ios.count; i++) {
        const KyTraceFileIo *io = &trace->file_ios.items[i];
        if (io->op == KY_FILE_READ || io->op == KY_FILE_WRITE)
            ky_map_insert(margins, io->path)->number += is_slow(io) ? 1 : UINT64_MAX;
    }
}

static bool looks_blocked(const KyTrace *trace, const KyMap *margins, const KyTraceFileIo *io)
{
    return (io->op == KY_FILE_READ || io->op == KY_FILE_WRITE) && is_slow(io) &&
           is_stored(ky_trace_text(trace, io->path)) &&
           (io->span.to_ns - io->span.from_ns >= SURELY_BLOCKED_NS ||
            (int64_t)ky_map_find(margins, io->path)->number > 0);
}

static void add_calls(const KyScene *scene, bool has_blocks, KyStorageWaits *calls)
{
    const KyTrace *trace = scene->trace;
    for (size_t i = 0; i < trace->faults.count; i++) {
        const KyTraceFault *fault = &trace->faults.items[i];
        add(scene,
            (KyStorageWait){fault->span, .path = fault->path, .kind = KY_STORAGE_FAULT,
                            .rows = KY_ROWS_FAULTS},
            calls);
    }
    KyMap margins = {0};
    if (!has_blocks)
        count_slow_calls(trace, &margins);
    for (size_t i = 0; i < trace->file_ios.count; i++) {
        const KyTraceFileIo *io = &trace->file_ios.items[i];
        const bool is_flush = io->op == KY_FILE_FLUSH;
        if (io->op == KY_FILE_WATCH_FOLDER || io->op == KY_FILE_CONTROL ||
            !(is_flush || has_blocks || looks_blocked(trace, &margins, io)))
            continue;
        add(scene,
            (KyStorageWait){io->span, .path = io->path,
                            .kind = is_flush ? KY_STORAGE_FSYNC : KY_STORAGE_DISK,
                            .access = io->op == KY_FILE_READ    ? KY_ACCESS_READ
                                      : io->op == KY_FILE_WRITE ? KY_ACCESS_WRITE
                                                                : KY_ACCESS_OTHER,
                            .rows = KY_ROWS_FILES},
            calls);
    }
    ky_map_clear(&margins);
}

static int compare_by_thread(const void *a, const void *b)
{
    const KyStorageWait *first = a, *second = b;
    if (first->thread != second->thread)
        return first->thread < second->thread ? -1 : 1;
    if (first->span.from_ns != second->span.from_ns)
        return first->span.from_ns < second->span.from_ns ? -1 : 1;
    return (first->span.to_ns < second->span.to_ns) - (first->span.to_ns > second->span.to_ns);
}

/* Sorts them, and cuts from each what an earlier one of its thread covers. */
static void untangle(KyStorageWaits *waits)
{
    if (waits->count > 1)
        qsort(waits->items, waits->count, sizeof *waits->items, compare_by_thread);
    size_t count = 0;
    for (size_t i = 0; i < waits->count; i++) {
        KyStorageWait wait = waits->items[i];
        if (count > 0 && waits->items[count - 1].thread == wait.thread)
            wait.span.from_ns = KY_MAX(wait.span.from_ns, waits->items[count - 1].span.to_ns);
        if (wait.span.from_ns < wait.span.to_ns)
            waits->items[count++] = wait;
    }
    waits->count = count;
}

/* By its middle, since a request can seem to begin just before its call. */
static bool is_before(const KyStorageWait *block, uint32_t thread, int64_t time_ns)
{
    const int64_t middle_ns = block->span.from_ns + (block->span.to_ns - block->span.from_ns) / 2;
    return block->thread < thread || (block->thread == thread && middle_ns < time_ns);
}

/* Returns the index past the call's blocks. */
static size_t add_call(KyStorageWait call, bool needs_blocks, const KyStorageWaits *blocks,
                       size_t first, KyStorageWaits *waits)
{
    size_t past = first;
    int64_t blocked_ns = 0, flushing_ns = 0;
    for (; past < blocks->count && is_before(&blocks->items[past], call.thread, call.span.to_ns);
         past++) {
        const KyStorageWait *block = &blocks->items[past];
        blocked_ns += block->span.to_ns - block->span.from_ns;
        flushing_ns +=
            block->kind == KY_STORAGE_FSYNC ? block->span.to_ns - block->span.from_ns : 0;
        if (call.span.stack == KY_NONE)
            call.span.stack = block->span.stack;
    }
    const bool is_blocked = !needs_blocks || blocked_ns * 4 >= call.span.to_ns - call.span.from_ns;

    /* A file that was opened with O_SYNC flushes in each write. */
    if (call.kind == KY_STORAGE_DISK && flushing_ns * 2 > blocked_ns)
        call.kind = KY_STORAGE_FSYNC;
    if (is_blocked)
        KY_ARRAY_PUSH(waits, call);
    for (size_t i = first; !is_blocked && i < past; i++) {
        KY_ARRAY_PUSH(waits, blocks->items[i]);
        waits->items[waits->count - 1].path = call.path;
        waits->items[waits->count - 1].access = call.access;
    }
    return past;
}

void ky_storage_waits_find(KyScene *scene, KyStorageWaits *waits)
{
    const KyTrace *trace = scene->trace;
    KyStorageWaits blocks = {0}, calls = {0};
    add_blocked_runs(scene, &blocks);
    const bool has_every_block = do_runs_tell(scene, &blocks);
    if (!has_every_block)
        add_requests(scene, &blocks);
    const bool has_blocks =
        trace->disk_ios.count > 0 || (trace->summary.is_of_linux && trace->runs.count > 0);
    if (!ky_cancel_requested(scene->examination->cancel)) {
        add_calls(scene, has_blocks, &calls);
        untangle(&blocks);
        untangle(&calls);
    }
    if (calls.count == 0) {
        KY_ARRAY_CLEAR(&calls);
        *waits = blocks;
        return;
    }
    size_t next = 0;
    for (size_t i = 0; i < calls.count; i++) {
        const KyStorageWait *call = &calls.items[i];
        for (; next < blocks.count &&
               is_before(&blocks.items[next], call->thread, call->span.from_ns);
             next++)
            KY_ARRAY_PUSH(waits, blocks.items[next]);

        /* A flush also waits for requests of the file system's own threads. */
        const bool needs_blocks = call->kind == KY_STORAGE_DISK
                                      ? has_blocks
                                      : call->kind == KY_STORAGE_FSYNC && has_every_block;
        next = add_call(*call, needs_blocks, &blocks, next, waits);
    }
    for (; next < blocks.count; next++)
        KY_ARRAY_PUSH(waits, blocks.items[next]);
    KY_ARRAY_CLEAR(&blocks);
    KY_ARRAY_CLEAR(&calls);
    if (!ky_cancel_requested(scene->examination->cancel))
        untangle(waits);
}
