#include "tests/findings/cpu/machine.h"

#include <stdio.h>

#include "analysis/analysis.h"

#define MS INT64_C(1000000)

enum { TICK_MS = 10, POLL_MS = 1000, MAX_PLANS = 128, MAX_CORES = 64 };
enum { USUAL = 0x1000, SUDDEN = 0x2000 };
enum { TOTAL, QUEUE, QUOTA, THROTTLED, PROCESSES };

typedef struct {
    Plan plan;
    uint32_t tid;
    int credit, last_turn, polled_ms, held_ms, period_used_ms;
    bool is_sudden, is_ready, is_held, is_running, was_ready;
} Thread;

static Machine machine;
static Thread threads[MAX_PLANS], *cores[MAX_CORES];
static size_t thread_count;
static int busy_ms, queue_length, turn_count;

static bool is_alive(const Thread *thread, int now_ms)
{
    return now_ms >= thread->plan.born_ms &&
           (!thread->plan.gone_ms || now_ms < thread->plan.gone_ms);
}

static void tell_life(const Thread *thread, KyPhase phase)
{
    const Plan *plan = &thread->plan;
    if (machine.source >= BY_POLLS)
        return;
    if (thread->tid == plan->pid)
        TELL(PROCESS,
             .process = {phase, plan->pid, plan->pid, plan->parent_pid, 0, plan->process, ""});
    tell_thread(phase, plan->pid, thread->tid, plan->thread ? plan->thread : plan->process);
    if (thread->tid == plan->pid && phase != KY_PHASE_END)
        TELL_BATCH(CODE, 0, KyCode, {plan->pid, USUAL, 16, "usual_work"},
                   {plan->pid, SUDDEN, 16, "sudden_work"});
}

static void want(Thread *thread, int now_ms)
{
    const Plan *plan = &thread->plan;
    const int phase_ms = plan->period_ms ? now_ms % plan->period_ms : now_ms;
    thread->is_sudden = phase_ms >= plan->from_ms && phase_ms < plan->to_ms;
    thread->credit = KY_MIN(thread->credit + plan->percent, 200);
    thread->period_used_ms = now_ms % 100 == 0 ? 0 : thread->period_used_ms;
    thread->was_ready = thread->is_ready;
    thread->is_ready = is_alive(thread, now_ms) && (thread->is_sudden || thread->credit >= 100 ||
                                                    (thread->was_ready && !thread->is_running));
    thread->is_held = plan->quota_percent && thread->period_used_ms >= plan->quota_percent;
    thread->held_ms += thread->is_ready && thread->is_held ? TICK_MS : 0;
    thread->is_running = false;
}

static Thread *choose(uint16_t core)
{
    Thread *best = NULL;
    for (Thread *thread = threads; thread < threads + thread_count; thread++) {
        const uint32_t mask = thread->plan.core_mask;
        if (thread->is_ready && !thread->is_held && !thread->is_running &&
            (!mask || (core < 32 && mask >> core & 1)) &&
            (!best || thread->last_turn < best->last_turn))
            best = thread;
    }
    if (best) {
        best->is_running = true;
        best->last_turn = ++turn_count;
        best->credit = KY_MAX(best->credit - 100, 0);
        best->polled_ms += TICK_MS;
        best->period_used_ms += TICK_MS;
        busy_ms += TICK_MS;
    }
    return best;
}

static void tell_switches(int now_ms, Thread *const *next)
{
    for (uint16_t core = 0; core < machine.core_count; core++) {
        const Thread *old = cores[core];
        at(now_ms, core);
        for (const Thread *fed = old ? old + 1 : NULL; fed && fed->plan.is_fed; fed++) {
            if (fed->is_ready && !fed->was_ready)
                TELL(READY, .ready = {fed->tid});
        }
    }
    for (int is_arrival = 0; is_arrival <= 1; is_arrival++) {
        for (uint16_t core = 0; core < machine.core_count; core++) {
            const Thread *thread = is_arrival ? next[core] : cores[core];
            at(now_ms, core);
            if (thread && is_arrival)
                tell_switch(0, thread->tid);
            else if (thread)
                TELL(SWITCH, .context_switch = {.old_tid = thread->tid,
                                                .old_state = thread->is_ready ? KY_THREAD_READY
                                                                              : KY_THREAD_WAITING,
                                                .old_wait_reason = KY_WAIT_USER_REQUEST});
        }
    }
}

static void tick(int now_ms)
{
    Thread *next[MAX_CORES] = {0};
    queue_length = 0;
    for (Thread *thread = threads; thread < threads + thread_count; thread++) {
        if (now_ms == thread->plan.born_ms)
            tell_life(thread, now_ms > 0 ? KY_PHASE_START : KY_PHASE_RUNDOWN_START);
        want(thread, now_ms);
        queue_length += thread->is_ready && !thread->is_held;
    }
    queue_length = KY_MAX(queue_length - machine.core_count, 0);
    for (uint16_t core = 0; core < machine.core_count; core++)
        next[core] = choose(core);
    if (machine.source == BY_SWITCHES)
        tell_switches(now_ms, next);
    const bool is_lost = now_ms >= machine.lost_from_ms && now_ms < machine.lost_to_ms;
    for (uint16_t core = 0; core < machine.core_count; core++) {
        at(now_ms, core);
        cores[core] = next[core];
        if (machine.source == BY_SAMPLES && next[core] && !is_lost)
            tell_sample(next[core]->tid, next[core]->is_sudden ? SUDDEN : USUAL);
    }
    for (const Thread *thread = threads; thread < threads + thread_count; thread++) {
        if (now_ms > 0 && now_ms == thread->plan.gone_ms)
            tell_life(thread, KY_PHASE_END);
    }
}

static void tell_value(uint32_t series, const char *path, double value)
{
    TELL_BATCH(COUNTER_SERIES, 0, KyCounterSeries, {series, KY_COUNTER_PERCENT, false, path});
    TELL_BATCH(COUNTER_VALUES, POLL_MS, KyCounterValue, {series, value});
}

static void poll_thread(Thread *thread, int now_ms)
{
    const Plan *plan = &thread->plan;
    if (plan->quota_percent) {
        tell_value(QUOTA, "\\Cgroup(/job)\\% Processor Quota", plan->quota_percent);
        tell_value(THROTTLED, "\\Cgroup(/job)\\% Throttled Time",
                   100.0 * thread->held_ms / POLL_MS);
    }
    if (machine.source == BY_COUNTERS && plan->pid != KY_ID_OUTSIDE) {
        char path[64];
        snprintf(path, sizeof path, "\\Process(%s)\\%% Processor Time", plan->process);
        tell_value(PROCESSES + thread->tid, path, 100.0 * thread->polled_ms / POLL_MS);
    } else if (is_alive(thread, now_ms) && plan->pid != KY_ID_OUTSIDE) {
        const int64_t start_ticks = TICKS(plan->born_ms ? plan->born_ms : -1000);
        TELL_BATCH(TASKS, 0, KyTask,
                   {plan->pid, thread->tid, plan->parent_pid,
                    thread->tid == plan->pid ? start_ticks : TICKS(-1000), start_ticks, false,
                    plan->process, plan->thread ? plan->thread : plan->process});
        TELL_BATCH(TASK_TIMES, POLL_MS, KyTaskTime,
                   {thread->tid, (uint64_t)(thread->polled_ms * MS), 'R'});
    }
    thread->polled_ms = thread->held_ms = 0;
}

void run_plans(Machine settings, const Plan *plans, size_t count)
{
    story_tear_down(NULL);
    story_set_up(NULL);
    machine = settings;
    thread_count = count;
    memset(threads, 0, sizeof threads);
    memset((void *)cores, 0, sizeof cores);
    for (uint32_t i = 0; i < count; i++) {
        Plan plan = plans[i];
        const uint32_t tid = plan.pid ? plan.pid : 100 + i;
        plan.pid = plan.process ? tid : threads[i - 1].plan.pid;
        plan.process = plan.process ? plan.process : threads[i - 1].plan.process;
        plan.parent_pid = plan.parent_pid ? plan.parent_pid : 1;
        threads[i] = (Thread){.plan = plan, .tid = tid, .last_turn = -1};
    }
    TELL(SAMPLING, .sampling = {.interval_ns = TICK_MS * MS});
    for (int now_ms = 0; now_ms < machine.length_ms;) {
        tick(now_ms);
        at(now_ms += TICK_MS, (uint16_t)(machine.core_count - 1));
        if (now_ms == machine.lost_to_ms)
            TELL(LOSS, .loss = {machine.loss_cause, 0, TICKS(machine.lost_from_ms)});
        if (now_ms % POLL_MS != 0)
            continue;
        tell_value(TOTAL, "\\Processor(_Total)\\% Processor Time",
                   100.0 * busy_ms / POLL_MS / machine.core_count);
        tell_value(QUEUE, "\\System\\Processor Queue Length", queue_length);
        busy_ms = 0;
        for (size_t i = 0; i < count; i++)
            poll_thread(&threads[i], now_ms);
    }
}

static void assert_has_rows(const KyTrace *trace, const KyNames *names, const KyQuery *query)
{
    KyTable *table = ky_analysis_open(trace, names, query, NULL);
    assert_non_null(table);
    KyResult *result = ky_pivot(table, query, NULL, NULL);
    assert_non_null(result);
    assert_true(ky_result_row_count(result) > 0);
    ky_result_free(result);
    ky_table_free(table);
}

const char *explain_range(int64_t from_ms, int64_t to_ms)
{
    static char lines[4096];
    const KyTrace *trace = story_finish();
    KyNames *names = ky_names_load(trace, NULL);
    KyFindings findings = {0};
    assert_true(ky_explain(trace, names, from_ms * MS, to_ms * MS, NULL, &findings, NULL));
    size_t length = 0;
    lines[0] = '\0';
    for (size_t i = 0; i < findings.count; i++) {
        const KyFinding *finding = &findings.items[i];
        if (!strstr("cpu-spike saturated-thread too-few-cores throttling", finding->kind))
            continue;
        assert_has_rows(trace, names, &finding->evidence);
        assert_true(finding->from_ns >= from_ms * MS && finding->to_ns <= to_ms * MS);
        length += (size_t)snprintf(lines + length, sizeof lines - length, "%s%s: %s",
                                   length > 0 ? "\n" : "", finding->kind, finding->text);
    }
    ky_findings_clear(&findings);
    ky_names_free(names);
    return lines;
}

const char *explain(void)
{
    return explain_range(0, machine.length_ms);
}
