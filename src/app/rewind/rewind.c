/* Rewind's thread, which keeps the collectors as the settings have them and feeds the tape. */
#include <stdio.h>

#include "app/rewind/intake.h"
#include "app/rewind/parts.h"
#include "base/program.h"

#define PUMP_NS (500 * KY_NS_PER_MS)
#define HURRIED_PUMP_NS (10 * KY_NS_PER_MS)
#define CATCH_UP_NS (200 * KY_NS_PER_MS)

typedef struct {
    KyIntake *intake;
    KySink *sink;
    KyRewindReach reach;
} Line;

struct KyRewind {
    atomic_uint user_count;
    KyRewindOptions options;
    KyBell *bell;
    KyWorker *worker;

    KyMutex *mutex; /* guards these; only the thread changes the last two */
    KyRewindSettings settings;
    bool is_stopping, retries;
    int64_t wanted_ticks, hurry_until_ticks;
    KyRewindStatus status;
    KyTape *tape;

    Line samples, waits; /* the thread's */
};

static int64_t ticks_of(const KyRewind *rewind, int64_t duration_ns)
{
    return ky_clock_ns_to_ticks(&rewind->options.clock, duration_ns);
}

static void set_state(Line *line, KyRewindState state, const char *reason)
{
    line->reach.state = state;
    snprintf(line->reach.reason, sizeof line->reach.reason, "%.*s",
             (int)sizeof line->reach.reason - 1, reason);
}

static KyRewindReach reach_of(const KyRewind *rewind, const Line *line, KyTickSpan span)
{
    KyRewindReach reach = line->reach;
    if (!ky_span_is_empty(span)) {
        reach.from_ns = ky_clock_elapsed_ns(&rewind->options.clock, span.from_ticks);
        reach.to_ns = ky_clock_elapsed_ns(&rewind->options.clock, span.to_ticks);
    }
    return reach;
}

static void publish(KyRewind *rewind)
{
    KyTape *tape = rewind->tape;
    KyRewindStatus status = {.stacks = rewind->samples.reach, .waits = rewind->waits.reach};
    if (tape) {
        status.stacks = reach_of(rewind, &rewind->samples, ky_tape_span(tape));
        status.waits = reach_of(rewind, &rewind->waits, ky_tape_wait_span(tape, KY_NEVER));
        status.scope = tape->options.scope;
        status.held_bytes = ky_tape_held_bytes(tape);
        status.lost_count = tape->lost_count;
    }
    ky_mutex_lock(rewind->mutex);
    const KyRewindStatus old = rewind->status;
    rewind->status = status;
    ky_mutex_unlock(rewind->mutex);
    if (rewind->options.changed &&
        (status.stacks.state != old.stacks.state || status.waits.state != old.waits.state ||
         status.scope != old.scope))
        rewind->options.changed(rewind->options.context);
}

static void replace_tape(KyRewind *rewind, KyTape *tape)
{
    KyTape *old = rewind->tape;
    ky_mutex_lock(rewind->mutex);
    rewind->tape = tape;
    ky_mutex_unlock(rewind->mutex);
    ky_tape_unref(old);
    if (old)
        ky_return_freed_memory();
}

static void close_line(Line *line, KyRewindState state, const char *reason)
{
    ky_intake_close(line->intake);
    line->intake = NULL;
    set_state(line, state, reason);
}

static bool is_better(const KyEventAccess *access, const KyIntake *old)
{
    return !old || access->scope > old->access.scope ||
           access->has_kernel_mode > old->access.has_kernel_mode;
}

static KyTape *new_tape(const KyIntake *intake, KyMappedFiles *files, uint64_t limit_bytes,
                        KyError *error)
{
    const KyTapeOptions options = {.clock = intake->clock,
                                   .scope = intake->access.scope,
                                   .is_of_etw = !ky_system_is_linux(&ky_this_machine()->system),
                                   .limit_bytes = limit_bytes,
                                   .notices = &intake->notices,
                                   .files = files};
    return ky_tape_new(&options, error);
}

/* What runs goes on unless the system now gives more. */
static void open_samples(KyRewind *rewind, uint64_t limit_bytes)
{
    Line *line = &rewind->samples;
    KyError error;
    KyMappedFiles *files = ky_mapped_files_new();
    KyIntake *intake = ky_intake_open(false, files, rewind->bell, &error);
    KyTape *tape = intake && is_better(&intake->access, line->intake)
                       ? new_tape(intake, files, limit_bytes, &error)
                       : NULL;
    if (!tape) {
        ky_intake_close(intake);
        ky_mapped_files_free(files);
        if (!line->intake)
            set_state(line, KY_REWIND_REFUSED, error.message);
        return;
    }
    close_line(&rewind->waits, KY_REWIND_OFF, "");
    close_line(line, KY_REWIND_RUNNING, ky_intake_lack(intake, false));
    replace_tape(rewind, tape);
    line->intake = intake;
    line->sink = ky_tape_sink(tape);
}

static void open_waits(KyRewind *rewind)
{
    Line *line = &rewind->waits;
    KyError error;
    set_state(line, KY_REWIND_STARTING, "");
    publish(rewind);
    line->intake = ky_intake_open(true, rewind->tape->options.files, rewind->bell, &error);
    if (!line->intake) {
        set_state(line, KY_REWIND_REFUSED, error.message);
        return;
    }
    line->sink = ky_tape_begin_waits(rewind->tape, line->intake->clock.origin_ticks);
    set_state(line, KY_REWIND_RUNNING, ky_intake_lack(line->intake, true));
}

static void follow_waits(KyRewind *rewind, bool is_wanted, bool retries)
{
    Line *line = &rewind->waits;
    if (!is_wanted) {
        if (line->intake)
            ky_tape_reach_waits(rewind->tape, ky_capture_stop(line->intake->capture, line->sink));
        close_line(line, KY_REWIND_OFF, "");
    } else if (!rewind->samples.intake) {
        close_line(line, KY_REWIND_REFUSED, rewind->samples.reach.reason);
    } else if (!line->intake && (retries || line->reach.state == KY_REWIND_OFF)) {
        open_waits(rewind);
    }
}

static void follow_settings(KyRewind *rewind, const KyRewindSettings *settings, bool retries)
{
    Line *line = &rewind->samples;
    if (!settings->is_on) {
        close_line(&rewind->waits, KY_REWIND_OFF, "");
        close_line(line, KY_REWIND_OFF, "");
        replace_tape(rewind, NULL);
        return;
    }
    const bool has_all = line->intake && line->intake->access.scope == KY_SCOPE_MACHINE;
    if (line->reach.state == KY_REWIND_OFF || (retries && !has_all)) {
        if (!line->intake)
            set_state(line, KY_REWIND_STARTING, "");
        publish(rewind);
        open_samples(rewind, settings->limit_bytes);
    }
    if (rewind->tape && rewind->tape->options.limit_bytes != settings->limit_bytes) {
        ky_tape_set_limit(rewind->tape, settings->limit_bytes);
        ky_return_freed_memory();
    }
    follow_waits(rewind, settings->traces_waits, retries);
}

/* Returns how far it has come. Once it is cut off, silence no longer means an idle machine. */
static int64_t pump(KyRewind *rewind, Line *line, bool hurries,
                    void (*reach)(KyTape *tape, int64_t time_ticks))
{
    if (!line->intake)
        return KY_NEVER;
    KyCapture *capture = line->intake->capture;
    if (hurries)
        ky_capture_wake(capture);
    ky_capture_pump(capture, line->sink);
    if (atomic_load(&line->intake->is_cut_off)) {
        close_line(line, KY_REWIND_REFUSED, "the system has stopped sending kernel events");
        return KY_NEVER;
    }
    const int64_t reached_ticks = ky_capture_reached_ticks(capture);
    reach(rewind->tape, reached_ticks);
    return reached_ticks;
}

static void run(void *context)
{
    KyRewind *rewind = context;
    for (int64_t reached_ticks = KY_NEVER;;) {
        ky_mutex_lock(rewind->mutex);
        const KyRewindSettings settings = rewind->settings;
        const bool is_stopping = rewind->is_stopping, retries = rewind->retries;
        const int64_t wanted_ticks =
            ky_now_ticks() < rewind->hurry_until_ticks ? rewind->wanted_ticks : INT64_MIN;
        rewind->retries = false;
        ky_mutex_unlock(rewind->mutex);
        if (is_stopping)
            break;

        follow_settings(rewind, &settings, retries);
        const bool hurries = reached_ticks < wanted_ticks;
        const int64_t sampled_ticks = pump(rewind, &rewind->samples, hurries, ky_tape_reach);
        const int64_t waited_ticks = pump(rewind, &rewind->waits, hurries, ky_tape_reach_waits);
        reached_ticks = KY_MIN(sampled_ticks, waited_ticks);
        publish(rewind);
        const int64_t pause_ns = reached_ticks < wanted_ticks ? HURRIED_PUMP_NS : PUMP_NS;
        const bool is_idle = !rewind->samples.intake && !rewind->waits.intake;
        ky_bell_wait(rewind->bell,
                     is_idle ? KY_NEVER : ky_now_ticks() + ticks_of(rewind, pause_ns));
    }
    rewind->options.changed = NULL;
    follow_settings(rewind, &(KyRewindSettings){0}, false);
    publish(rewind);
}

KyRewind *ky_rewind_open(const KyRewindOptions *options, KyError *error)
{
    KyRewind *rewind = KY_NEW(KyRewind);
    *rewind = (KyRewind){.user_count = 1,
                         .options = *options,
                         .bell = ky_bell_new(),
                         .mutex = ky_mutex_new(),
                         .status.stacks.state =
                             options->settings.is_on ? KY_REWIND_STARTING : KY_REWIND_OFF};
    ky_rewind_configure(rewind, &options->settings);
    rewind->worker = ky_worker_start("kymo-rewind", run, rewind, error);
    if (rewind->worker)
        return rewind;
    ky_rewind_unref(rewind);
    return NULL;
}

void ky_rewind_close(KyRewind *rewind)
{
    if (!rewind)
        return;
    ky_mutex_lock(rewind->mutex);
    rewind->is_stopping = true;
    ky_mutex_unlock(rewind->mutex);
    ky_bell_ring(rewind->bell);
    ky_worker_join(rewind->worker);
    ky_rewind_unref(rewind);
}

KyRewind *ky_rewind_ref(KyRewind *rewind)
{
    if (rewind)
        atomic_fetch_add(&rewind->user_count, 1);
    return rewind;
}

void ky_rewind_unref(KyRewind *rewind)
{
    if (!rewind || atomic_fetch_sub(&rewind->user_count, 1) > 1)
        return;
    ky_bell_free(rewind->bell);
    ky_mutex_free(rewind->mutex);
    free(rewind);
}

void ky_rewind_configure(KyRewind *rewind, const KyRewindSettings *settings)
{
    const uint64_t bytes =
        settings->limit_bytes > 0 ? settings->limit_bytes : KY_REWIND_DEFAULT_BYTES;
    ky_mutex_lock(rewind->mutex);
    rewind->settings = *settings;
    rewind->settings.limit_bytes = KY_MIN(KY_MAX(bytes, KY_REWIND_MIN_BYTES), KY_REWIND_MAX_BYTES);
    ky_mutex_unlock(rewind->mutex);
    ky_bell_ring(rewind->bell);
}

void ky_rewind_retry(KyRewind *rewind)
{
    ky_mutex_lock(rewind->mutex);
    rewind->retries = true;
    ky_mutex_unlock(rewind->mutex);
    ky_bell_ring(rewind->bell);
}

KyRewindStatus ky_rewind_status(KyRewind *rewind)
{
    ky_mutex_lock(rewind->mutex);
    KyRewindStatus status = rewind->status;
    status.limit_bytes = rewind->settings.limit_bytes;
    ky_mutex_unlock(rewind->mutex);
    return status;
}

KyTape *ky_rewind_tape(KyRewind *rewind)
{
    ky_mutex_lock(rewind->mutex);
    KyTape *tape = ky_tape_ref(rewind->tape);
    ky_mutex_unlock(rewind->mutex);
    return tape;
}

const KyClock *ky_rewind_clock(const KyRewind *rewind)
{
    return &rewind->options.clock;
}

static bool lags(const KyRewindReach *reach, int64_t time_ns)
{
    return reach->state == KY_REWIND_RUNNING && reach->to_ns < time_ns;
}

void ky_rewind_catch_up(KyRewind *rewind, int64_t time_ticks, const KyCancel *cancel)
{
    const int64_t time_ns = ky_clock_elapsed_ns(&rewind->options.clock, time_ticks);
    const int64_t until_ticks = ky_now_ticks() + ticks_of(rewind, CATCH_UP_NS);
    KyBell *pause = ky_bell_new();
    for (bool has_asked = false; !ky_cancel_requested(cancel) && ky_now_ticks() < until_ticks;
         has_asked = true) {
        const KyRewindStatus status = ky_rewind_status(rewind);
        if (!lags(&status.stacks, time_ns) && !lags(&status.waits, time_ns))
            break;
        if (!has_asked) {
            ky_mutex_lock(rewind->mutex);
            rewind->wanted_ticks = KY_MAX(rewind->wanted_ticks, time_ticks);
            rewind->hurry_until_ticks = until_ticks;
            ky_mutex_unlock(rewind->mutex);
            ky_bell_ring(rewind->bell);
        }
        ky_bell_wait(pause, ky_now_ticks() + ticks_of(rewind, HURRIED_PUMP_NS / 2));
    }
    ky_bell_free(pause);
}
