#include "tests/findings/waits/play.h"

#include "analysis/analysis.h"
#include "analysis/findings/findings.h"

enum { APP_PID = 100, APP_BASE = 0x10000, LIBC_BASE = 0x20000, END_MS = 2000, MAX_FRAMES = 8 };

typedef struct {
    int64_t time_ms;
    size_t order;
    uint32_t tid; /* whose processor and stack */
    KyEvent event;
    const char *stack;
} Cue;

static struct {
    KY_ARRAY(Cue) cues;
    KyTexts functions;
    KyText findings;
    bool is_on_windows, has_app;
} play;

int play_tear_down(void **state)
{
    KY_ARRAY_CLEAR(&play.cues);
    ky_pool_clear(&play.functions.pool);
    ky_text_clear(&play.findings);
    memset(&play, 0, sizeof play);
    return story_tear_down(state);
}

void play_on_windows(void)
{
    play.is_on_windows = true;
}

void happens(int64_t time_ms, uint32_t tid, KyEvent event, const char *stack)
{
    if (time_ms < NEVER)
        KY_ARRAY_PUSH(&play.cues, ((Cue){time_ms, play.cues.count, tid, event, stack}));
}

static void switches(int64_t time_ms, uint32_t tid, KySwitch context_switch, const char *stack)
{
    happens(time_ms, tid, (KyEvent){.type = KY_EVENT_SWITCH, .context_switch = context_switch},
            stack);
}

static void maps(int64_t time_ms, KyPhase phase, uint32_t pid, uint64_t base, const char *path)
{
    happens(time_ms, 0, (KyEvent){.type = KY_EVENT_MAPPING, .mapping = {pid, base, base, 0, "ab"}},
            NULL);
    happens(time_ms, 0,
            (KyEvent){.type = KY_EVENT_IMAGE, .image = {phase, pid, base, 0x1000, .path = path}},
            NULL);
}

static void tell_of_task(int64_t time_ms, KyPhase phase, uint32_t tid, const char *name)
{
    const uint32_t pid = tid < 10 ? APP_PID : tid;
    const char *process = tid < 10 ? "app" : name;
    const KyEvent of_process = {.type = KY_EVENT_PROCESS,
                                .process = {phase, pid, pid, 1, 0, process, process}};
    if (phase != KY_PHASE_END && (tid >= 10 || !play.has_app)) {
        happens(time_ms, tid, of_process, NULL);
        maps(time_ms, phase, pid, APP_BASE, "/code");
        maps(time_ms, phase, pid, LIBC_BASE, "/libc.so.6");
    }
    play.has_app |= tid < 10;
    happens(
        time_ms, tid,
        (KyEvent){.type = KY_EVENT_THREAD, .thread = {phase, pid, tid, KY_PRIORITY_NORMAL, name}},
        NULL);
    if (phase == KY_PHASE_END && tid >= 10)
        happens(time_ms, tid, of_process, NULL);
}

void cast_between(uint32_t tid, const char *name, int64_t from_ms, int64_t to_ms)
{
    tell_of_task(from_ms, from_ms == 0 ? KY_PHASE_RUNDOWN_START : KY_PHASE_START, tid, name);
    switches(from_ms, tid, (KySwitch){.new_tid = tid}, NULL);
    tell_of_task(to_ms, KY_PHASE_END, tid, name);
    switches(to_ms, tid, (KySwitch){.old_tid = tid, .old_state = KY_THREAD_TERMINATED}, NULL);
}

void cast(uint32_t tid, const char *name)
{
    cast_between(tid, name, 0, NEVER);
}

void waits_because(uint32_t tid, int64_t from_ms, int64_t to_ms, uint8_t reason, const char *stack,
                   int waker)
{
    switches(from_ms, tid,
             (KySwitch){.old_tid = tid, .old_state = KY_THREAD_WAITING, .old_wait_reason = reason},
             NULL);
    if (waker != BY_NOBODY)
        happens(to_ms, waker == BY_TIMER ? tid : (uint32_t)waker,
                (KyEvent){.type = KY_EVENT_READY, .ready = {tid, waker == BY_TIMER}}, NULL);
    switches(to_ms, tid, (KySwitch){.new_tid = tid}, stack);
}

void waits(uint32_t tid, int64_t from_ms, int64_t to_ms, const char *stack, int waker)
{
    const uint8_t reason = stack && strstr(stack, "nanosleep")     ? KY_WAIT_DELAY
                           : stack && strstr(stack, "io_schedule") ? KY_WAIT_EXECUTIVE
                                                                   : KY_WAIT_USER_REQUEST;
    waits_because(tid, from_ms, to_ms, reason, stack, waker);
}

void is_preempted(uint32_t tid, int64_t from_ms, int64_t to_ms)
{
    switches(from_ms, tid, (KySwitch){.old_tid = tid, .old_state = KY_THREAD_READY}, NULL);
    switches(to_ms, tid, (KySwitch){.new_tid = tid}, NULL);
}

void ticks(uint32_t tid, int64_t from_ms, int64_t to_ms)
{
    for (int64_t ms = from_ms; ms + 10 <= to_ms; ms += 10)
        waits(tid, ms, ms + 9, ASLEEP, BY_TIMER);
}

void is_sampled(uint32_t tid, int64_t from_ms, int64_t to_ms, const char *stack)
{
    for (int64_t ms = from_ms + 1; ms < to_ms; ms += 10)
        happens(ms, tid, (KyEvent){.type = KY_EVENT_SAMPLE, .sample = {APP_BASE, tid}}, stack);
}

/* A function's code is at 16 times the id of its name, in both modules. */
static size_t find_frames(const char *stack, uint64_t *frames)
{
    size_t count = 0;
    for (uint64_t base = APP_BASE; *stack; count++) {
        const size_t length = strcspn(stack, ";>");
        char *name = ky_strndup(stack, length);
        memmove(frames + 1, frames, count * sizeof *frames);
        frames[0] = base + UINT64_C(16) * ky_texts_add(&play.functions, name);
        free(name);
        base = stack[length] == '>' ? LIBC_BASE : base;
        stack += length + (stack[length] != '\0');
    }
    return count;
}

static void tell_cue(Cue *cue)
{
    uint64_t frames[MAX_FRAMES] = {0};
    const size_t count = cue->stack ? find_frames(cue->stack, frames) : 0;
    if (cue->event.type == KY_EVENT_SAMPLE)
        cue->event.sample.address = frames[0];
    at(cue->time_ms, (uint16_t)(cue->tid % 64));
    tell(cue->event);
    if (count > 0)
        TELL(STACK,
             .stack = {story.time_ticks, 0, cue->tid, .frames = frames, .frame_count = count});
}

static void tell_names(void)
{
    for (uint32_t id = 1; id < ky_texts_count(&play.functions); id++) {
        TELL_BATCH(SYMBOL_TEXTS, 0, KySymbolText, {id, false, ky_texts_get(&play.functions, id)});
        const KyStoredPlace places[] = {{UINT64_C(16) * id - 1, id, 0, 0},
                                        {UINT64_C(16) * id, id, 0, 0}};
        TELL(SYMBOLS,
             .symbols = {{.count = 2, .places = places}, "code", "ab", KY_SYMBOLS_LINES, ""});
        TELL(SYMBOLS,
             .symbols = {{.count = 2, .places = places}, "libc.so.6", "ab", KY_SYMBOLS_LINES, ""});
    }
}

static int compare_cues(const void *a, const void *b)
{
    const Cue *first = a, *second = b;
    if (first->time_ms != second->time_ms)
        return first->time_ms < second->time_ms ? -1 : 1;
    return first->order < second->order ? -1 : 1;
}

static const KyTrace *perform(void)
{
    if (story.trace)
        return story.trace;
    if (!play.is_on_windows)
        TELL(SYSTEM, .system = {"host", "Debian", "Linux 6.1.0", "", 0});
    TELL(SAMPLING, .sampling.interval_ns = 10 * KY_NS_PER_MS);
    qsort(play.cues.items, play.cues.count, sizeof(Cue), compare_cues);
    for (size_t i = 0; i < play.cues.count; i++)
        tell_cue(&play.cues.items[i]);
    at(END_MS, 0);
    tell_names();
    TELL(MARK, .mark = {"end"});
    return story_finish();
}

static void check_evidence(const KyQuery *query)
{
    KyTable *table = ky_analysis_open(story.trace, NULL, query, NULL);
    assert_non_null(table);
    KyResult *result = ky_pivot(table, query, NULL, NULL);
    assert_non_null(result);
    assert_true(ky_result_row_count(result) > 0);
    ky_result_free(result);
    ky_table_free(table);
}

const char *findings_between(int64_t from_ms, int64_t to_ms)
{
    KyFindings findings = {0};
    assert_true(ky_explain(perform(), NULL, from_ms * KY_NS_PER_MS, to_ms * KY_NS_PER_MS, NULL,
                           &findings, NULL));
    ky_text_reset(&play.findings);
    for (size_t i = 0; i < findings.count; i++) {
        const KyFinding *finding = &findings.items[i];
        if (!strstr("stall slow-disk slow-fsync hard-faults", finding->kind))
            continue;
        check_evidence(&finding->evidence);
        ky_text_printf(&play.findings, "%s%s %d: %s", play.findings.count > 0 ? "|" : "",
                       finding->kind, (int)(finding->cost_ns / KY_NS_PER_MS), finding->text);
    }
    ky_findings_clear(&findings);
    return ky_text_string(&play.findings);
}
