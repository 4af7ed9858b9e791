/* Runs, from context switches, and the waits between them. */
#include "trace/import.h"

/* Linux tells of a wake-up as it begins, which can be while the thread is still going to sleep. */
#define EARLY_WAKE_UP_NS KY_NS_PER_MS

/* NT's other states of a thread that could run on. */
enum { STATE_STANDBY = 3, STATE_DEFERRED_READY = 7 };

/* These two can be on every processor at once, and never wait. */
static bool is_many_threads(uint32_t tid)
{
    return tid == 0 || tid == KY_ID_OUTSIDE;
}

static KyProcessorImport *processor_of(KyImporter *importer, uint16_t cpu)
{
    while (importer->processors.count <= cpu) {
        KY_ARRAY_PUSH(&importer->processors,
                      (KyProcessorImport){KY_NONE, KY_NONE, importer->ring_loss_ns});
    }
    return &importer->processors.items[cpu];
}

/* Takes the run's wake-up. */
static uint32_t add_run(KyImporter *importer, uint32_t thread, KyTraceRun run)
{
    if (!ky_import_meets(importer, KY_SUBJECT_RUNS) ||
        run.left_ns >= ky_import_scope(importer)->to_ns) {
        ky_import_drop_row(importer, KY_ROWS_WAKE_UPS, run.wake_up);
        return KY_NONE;
    }
    run.span.label = ky_import_label_of_thread(importer, thread);
    run.span.stack =
        run.kind == KY_RUN_AWAITED ? importer->threads.items[thread].last_stack - 1 : KY_NONE;
    return ky_import_add_row(importer, KY_ROWS_RUNS, &run);
}

/* At KY_NULL if it is not known when. */
static void end_run(KyImporter *importer, uint32_t row, int64_t to_ns)
{
    if (row == KY_NONE)
        return;
    KyTraceRun *run = &importer->trace->runs.items[row];
    run->has_end = to_ns != KY_NULL;
    if (!ky_import_end_row(importer, KY_ROWS_RUNS, row, to_ns))
        ky_import_drop_row(importer, KY_ROWS_WAKE_UPS, run->wake_up);
}

static int64_t woken_ns(const KyImporter *importer, const KyThreadImport *state)
{
    return state->wake_up == KY_NONE ? KY_NULL
                                     : importer->trace->wake_ups.items[state->wake_up].from_ns;
}

static void forget_wake_up(KyImporter *importer, KyThreadImport *state)
{
    ky_import_drop_row(importer, KY_ROWS_WAKE_UPS, state->wake_up);
    state->wake_up = KY_NONE;
}

/* A run that would start at that time, with what is known of the wait before it. */
static KyTraceRun describe_wait(KyImporter *importer, uint32_t thread, int64_t until_ns)
{
    KyThreadImport *state = &importer->threads.items[thread];
    const int64_t born_ns = importer->trace->threads.items[thread].life.start_ns;
    KyTraceRun run = {.span = {until_ns, until_ns},
                      .left_ns = state->left_ns,
                      .wait_reason = state->wait_reason & 0x3Fu};
    if (state->place == KY_PLACE_PREEMPTED) {
        run.before = KY_BEFORE_PREEMPTION;
    } else if (state->place == KY_PLACE_WAITING) {
        run.before = KY_BEFORE_WAIT;
    } else if (state->place == KY_PLACE_UNSEEN) {
        const int64_t watched_ns = KY_MAX(importer->first_switch_ns, importer->last_loss_ns);
        const bool is_new = born_ns >= watched_ns;
        run.wait_reason = KY_WAIT_UNKNOWN;
        run.left_ns = is_new ? woken_ns(importer, state) : watched_ns;
        run.before = !is_new                     ? KY_BEFORE_WAIT
                     : state->wake_up != KY_NONE ? KY_BEFORE_BIRTH
                                                 : KY_BEFORE_UNKNOWN;
    }
    if (run.before == KY_BEFORE_UNKNOWN || run.before == KY_BEFORE_PREEMPTION ||
        woken_ns(importer, state) > until_ns)
        forget_wake_up(importer, state);
    run.left_ns = run.before == KY_BEFORE_UNKNOWN ? until_ns : KY_MIN(run.left_ns, until_ns);
    run.wake_up = state->wake_up;
    state->wake_up = KY_NONE;
    return run;
}

static bool is_away(const KyThreadImport *state)
{
    return state->place == KY_PLACE_WAITING || state->place == KY_PLACE_PREEMPTED;
}

/* For a wait that no run ends. It lasts no longer than its thread. */
static void end_wait(KyImporter *importer, uint32_t thread, int64_t until_ns)
{
    const int64_t end_ns = importer->trace->threads.items[thread].life.end_ns;
    until_ns = end_ns == KY_NULL ? until_ns : KY_MIN(until_ns, end_ns);
    KyTraceRun run = describe_wait(importer, thread, until_ns);
    run.kind = KY_RUN_AWAITED;
    if (run.left_ns < until_ns)
        end_run(importer, add_run(importer, thread, run), KY_NULL);
    else
        ky_import_drop_row(importer, KY_ROWS_WAKE_UPS, run.wake_up);
    importer->threads.items[thread].place = KY_PLACE_UNSEEN;
}

/* The thread may have run while events were lost, so all that is known of its wait ends there. */
static void allow_for_loss(KyImporter *importer, uint32_t thread)
{
    KyThreadImport *state = &importer->threads.items[thread];
    const KyTrace *trace = importer->trace;
    if (state->loss_count == trace->losses.count)
        return;
    if (is_away(state))
        end_wait(importer, thread, trace->losses.items[state->loss_count].from_ns);
    forget_wake_up(importer, state);
    state->loss_count = trace->losses.count;
}

static void leave(KyImporter *importer, uint32_t thread, const KySwitch *event)
{
    if (thread == KY_NONE || is_many_threads(event->old_tid))
        return;
    allow_for_loss(importer, thread);
    KyThreadImport *state = &importer->threads.items[thread];
    const bool is_ready =
        event->old_state == KY_THREAD_READY || event->old_state == KY_THREAD_RUNNING ||
        event->old_state == STATE_STANDBY || event->old_state == STATE_DEFERRED_READY;
    state->place = event->old_state == KY_THREAD_TERMINATED ? KY_PLACE_GONE
                   : is_ready                               ? KY_PLACE_PREEMPTED
                                                            : KY_PLACE_WAITING;
    state->wait_reason = (uint8_t)KY_MIN(event->old_wait_reason, KY_WAIT_UNKNOWN);
    state->left_ns = importer->now_ns;
    state->last_stack = 0;
    state->is_woken = false;
    if (woken_ns(importer, state) < importer->now_ns - EARLY_WAKE_UP_NS)
        forget_wake_up(importer, state);
}

static void arrive(KyImporter *importer, uint16_t cpu, const KySwitch *event)
{
    const uint32_t thread = ky_import_thread_of(importer, event->new_tid);
    KyThreadImport *state = &importer->threads.items[thread];
    if (is_many_threads(event->new_tid))
        state->place = KY_PLACE_RUNNING;
    if (!ky_import_meets(importer, KY_SUBJECT_RUNS) && state->wake_up == KY_NONE) {
        state->place = KY_PLACE_RUNNING;
        *processor_of(importer, cpu) = (KyProcessorImport){thread, KY_NONE, importer->now_ns};
        return;
    }
    allow_for_loss(importer, thread);
    KyTraceRun run = describe_wait(importer, thread, importer->now_ns);
    state->place = KY_PLACE_RUNNING;
    run.cpu = cpu;
    const unsigned priority = KY_MIN(event->new_priority, (unsigned)KY_MAX_PRIORITY);
    run.priority = priority & 0x1Fu;
    const uint32_t row = add_run(importer, thread, run);
    *processor_of(importer, cpu) = (KyProcessorImport){thread, row, importer->now_ns};
    if (ky_import_scope(importer)->subjects & KY_SUBJECT_WAITS)
        ky_import_expect_stack(importer, KY_ROWS_RUNS, row, cpu, event->new_tid);
}

/* The thread that leaves a processor where nothing was known to run has been there since the
 * watch began, unless it was born or seen leaving another since then. */
static void infer_run(KyImporter *importer, uint16_t cpu, const KySwitch *event)
{
    const uint32_t thread = ky_import_thread_of(importer, event->old_tid);
    const int64_t watched_ns =
        KY_MAX(processor_of(importer, cpu)->since_ns, importer->first_activity_ns);
    const int64_t born_ns = importer->trace->threads.items[thread].life.start_ns;
    const int64_t from_ns =
        KY_MAX(KY_MAX(watched_ns, born_ns), importer->threads.items[thread].left_ns);
    if (from_ns >= importer->now_ns)
        return;
    const KyTraceRun run = {.span = {from_ns, from_ns},
                            .left_ns = from_ns,
                            .wake_up = KY_NONE,
                            .cpu = cpu,
                            .kind = KY_RUN_UNDER_WAY};
    end_run(importer, add_run(importer, thread, run), importer->now_ns);
}

void ky_import_switch(KyImporter *importer, uint16_t cpu, const KySwitch *event)
{
    KyTrace *trace = importer->trace;
    ky_import_note_activity(importer);
    if (trace->summary.switch_count++ == 0)
        importer->first_switch_ns = importer->now_ns;
    const KyProcessorImport processor = *processor_of(importer, cpu);
    const bool is_chained =
        processor.thread != KY_NONE && trace->threads.items[processor.thread].tid == event->old_tid;
    if (processor.thread == KY_NONE)
        infer_run(importer, cpu, event);
    else if (!is_chained)
        trace->stats[KY_STAT_BROKEN_SWITCH_CHAINS]++;
    end_run(importer, processor.run, is_chained ? importer->now_ns : KY_NULL);
    leave(importer, is_chained ? processor.thread : ky_import_find(&importer->tids, event->old_tid),
          event);
    arrive(importer, cpu, event);
}

bool ky_import_last_stack(KyImporter *importer, const KyStack *event)
{
    if (importer->still_waiting_tid == 0 || importer->still_waiting_tid != event->tid)
        return false;
    importer->still_waiting_tid = 0;
    const uint32_t thread = ky_import_find(&importer->tids, event->tid);
    if (thread != KY_NONE && ky_import_scope(importer)->subjects & KY_SUBJECT_WAITS)
        importer->threads.items[thread].last_stack =
            ky_import_raw_stack(importer, event->frames, event->frame_count) + 1;
    return true;
}

static uint32_t waker_label(KyImporter *importer, const KyRecord *record, const KyReady *event)
{
    const uint32_t running = processor_of(importer, record->cpu)->thread;
    return event->from_dpc      ? ky_import_interrupt_label(importer)
           : running != KY_NONE ? ky_import_label_of_thread(importer, running)
                                : ky_import_label_for(importer, record->pid, record->tid);
}

void ky_import_ready(KyImporter *importer, const KyRecord *record, const KyReady *event)
{
    if (is_many_threads(event->tid) || event->tid == KY_ID_UNKNOWN)
        return;
    const uint32_t thread = ky_import_thread_of(importer, event->tid);
    if (!ky_import_meets(importer, KY_SUBJECT_WAITS))
        return;
    allow_for_loss(importer, thread);
    KyThreadImport *state = &importer->threads.items[thread];
    const bool is_waiting = state->place == KY_PLACE_WAITING || state->place == KY_PLACE_UNSEEN;
    const int64_t since_ns = is_waiting ? state->left_ns : importer->now_ns - EARLY_WAKE_UP_NS;
    if ((is_waiting && state->is_woken && state->wake_up != KY_NONE) ||
        since_ns >= ky_import_scope(importer)->to_ns)
        return;

    forget_wake_up(importer, state);
    const KyTraceSpan span = {importer->now_ns, importer->now_ns,
                              waker_label(importer, record, event), KY_NONE};
    state->wake_up = ky_import_add_row(importer, KY_ROWS_WAKE_UPS, &span);
    state->is_woken = is_waiting;
    ky_import_expect_stack(importer, KY_ROWS_WAKE_UPS, state->wake_up, record->cpu,
                           event->from_dpc ? KY_OWNER_INTERRUPT : KY_ID_UNKNOWN);
}

/* For a run that no switch ends. It lasts no longer than its thread. */
static void forget_processor(KyImporter *importer, uint16_t cpu, int64_t until_ns)
{
    KyProcessorImport *processor = processor_of(importer, cpu);
    if (processor->thread != KY_NONE) {
        const int64_t end_ns = importer->trace->threads.items[processor->thread].life.end_ns;
        end_run(importer, processor->run, end_ns == KY_NULL ? until_ns : KY_MIN(end_ns, until_ns));
    }
    *processor = (KyProcessorImport){KY_NONE, KY_NONE, importer->now_ns};
}

void ky_import_cut_runs(KyImporter *importer, const KyTraceLoss *loss)
{
    if (loss->cause != KY_LOSS_GAP || loss->from_ns < loss->to_ns)
        importer->last_loss_ns = importer->now_ns;
    if (loss->cpu != KY_NONE) {
        forget_processor(importer, (uint16_t)loss->cpu, loss->from_ns);
        return;
    }
    importer->ring_loss_ns = importer->now_ns;
    for (size_t i = 0; i < importer->processors.count; i++)
        forget_processor(importer, (uint16_t)i, loss->from_ns);
}

void ky_import_finish_runs(KyImporter *importer)
{
    KyTrace *trace = importer->trace;
    for (size_t i = 0; i < importer->processors.count; i++)
        forget_processor(importer, (uint16_t)i, importer->last_activity_ns);

    /* Windows goes on after the last switch, to list what exists. */
    const int64_t end_ns =
        trace->summary.is_of_linux ? trace->summary.duration_ns : importer->last_activity_ns;
    for (uint32_t i = 0; trace->summary.switch_count > 0 && i < trace->threads.count; i++) {
        allow_for_loss(importer, i);
        const KyThreadImport *state = &importer->threads.items[i];
        if (is_away(state) || (state->place == KY_PLACE_UNSEEN && state->wake_up != KY_NONE))
            end_wait(importer, i, end_ns);
    }

    /* A trace that was filtered to some processes still mentions other threads, at its gaps. */
    for (uint32_t i = 0; i < trace->runs.count; i++) {
        KyTraceRun *run = &trace->runs.items[i];
        if (run->span.from_ns == KY_NULL ||
            trace->threads.items[ky_run_thread(trace, run)].process != KY_NONE)
            continue;
        run->left_ns = run->span.to_ns = run->span.from_ns;
        run->before = KY_BEFORE_UNKNOWN;
        run->has_end = false;
        if (run->kind != KY_RUN_SWITCHED_IN)
            ky_import_drop_row(importer, KY_ROWS_RUNS, i);
    }
}
