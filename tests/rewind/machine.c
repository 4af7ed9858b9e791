#include "tests/rewind/machine.h"

#include <math.h>
#include <stdio.h>

enum { STEPS_PER_SECOND = 100, STEP_TICKS = 100000, FIRST_IDLE_PID = 10000, MAX_FRAMES = 200 };
enum { IMAGE_BASE = 0x400000, IMAGE_BYTES = 0x10000 };

const KyClock machine_clock = {10000000, 50000000000, INT64_C(134000000000000000)};

int64_t machine_ticks(double seconds)
{
    return machine_clock.origin_ticks + llround(seconds * (double)machine_clock.ticks_per_second);
}

static int64_t now_ticks(const Machine *machine)
{
    return machine_clock.origin_ticks + machine->step * STEP_TICKS;
}

static void emit(KySink *sink, int64_t time_ticks, size_t cpu, KyEvent event)
{
    event.time_ticks = time_ticks;
    event.cpu = (uint16_t)cpu;
    ky_event_emit(sink, &event);
}

static void tell(Machine *machine, KyEvent event)
{
    emit(ky_tape_sink(machine->tape), now_ticks(machine), 0, event);
}

static void tell_members(Machine *machine, KyPhase phase, const Load *load)
{
    const uint32_t pid = load->pid;
    tell(machine, (KyEvent){KY_EVENT_THREAD, .thread = {phase, pid, pid + 1, 8, load->thread}});
    for (size_t i = 0; i < machine->image_count; i++) {
        char path[64];
        snprintf(path, sizeof path, "/nowhere/%s.%d", load->process, (int)i);
        const uint64_t base = IMAGE_BASE + i * IMAGE_BYTES;
        if (phase != KY_PHASE_END)
            tell(machine,
                 (KyEvent){KY_EVENT_MAPPING, .mapping = {pid, base, base, 0, "0123456789abcdef"}});
        tell(machine,
             (KyEvent){KY_EVENT_IMAGE, .image = {phase, pid, base, IMAGE_BYTES, .path = path}});
    }
}

static void tell_process(Machine *machine, KyPhase phase, const Load *load)
{
    const uint64_t key = (uint64_t)machine_ticks(load->from) + load->pid;
    if (phase == KY_PHASE_END)
        tell_members(machine, phase, load);
    tell(machine, (KyEvent){KY_EVENT_PROCESS, .process = {phase, key, load->pid, 1, 0,
                                                          load->process, load->process}});
    if (phase != KY_PHASE_END)
        tell_members(machine, phase, load);
}

static bool is_alive(const Load *load, int64_t time_ticks)
{
    return machine_ticks(load->from) <= time_ticks && time_ticks < machine_ticks(load->to);
}

void machine_start_tape(Machine *machine, KyEventScope scope, uint64_t limit_bytes)
{
    KyTapeOptions options = {machine_clock, scope, .limit_bytes = limit_bytes,
                             .files = ky_mapped_files_new()};
    options.clock.origin_ticks = now_ticks(machine);
    machine->tape = ky_tape_new(&options, NULL);
    tell(machine, (KyEvent){KY_EVENT_GROUP_MASKS, .group_masks.masks = {7, KY_MASK1_SAMPLES}});
    if (scope != KY_SCOPE_MACHINE)
        tell(machine, (KyEvent){KY_EVENT_COVERAGE, .coverage = {false, true}});
    for (size_t i = 0; i < machine->load_count; i++) {
        if (is_alive(&machine->loads[i], now_ticks(machine) - 1))
            tell_process(machine, KY_PHASE_RUNDOWN_START, &machine->loads[i]);
    }
    for (uint32_t i = 0; i < machine->idle_count; i++)
        tell_process(machine, KY_PHASE_RUNDOWN_START,
                     &(Load){FIRST_IDLE_PID + 2 * i, "idle", .thread = "idle"});
    tell(machine, (KyEvent){KY_EVENT_SAMPLING, .sampling.interval_ns = 10 * KY_NS_PER_MS});
    tell(machine, (KyEvent){.type = KY_EVENT_RUNDOWN_COMPLETE});
}

void machine_trace_waits(Machine *machine)
{
    machine->waits = ky_tape_begin_waits(machine->tape, now_ticks(machine));
}

static bool is_busy(const Load *load, int64_t step)
{
    return is_alive(load, machine_clock.origin_ticks + step * STEP_TICKS) &&
           step * load->percent % 100 < load->percent;
}

static void emit_stack(const Machine *machine, KySink *sink, int64_t time_ticks, size_t cpu)
{
    uint64_t frames[MAX_FRAMES] = {IMAGE_BASE + 0x100};
    for (size_t i = 1; i < machine->frame_count; i++)
        frames[i] =
            IMAGE_BASE + 0x100 * (i + 1) + (i < 4 ? (uint64_t)machine->step % (3 + 2 * i) : 0);
    const uint32_t pid = machine->loads[cpu].pid;
    emit(sink, time_ticks, cpu,
         (KyEvent){KY_EVENT_STACK, .stack = {time_ticks, pid, pid + 1, .frames = frames,
                                             .frame_count = KY_MAX(machine->frame_count, 1)}});
}

static void trace_waits(const Machine *machine)
{
    for (int64_t turn = 0; machine->waits && turn < machine->switches_per_step; turn++) {
        const int64_t turn_ticks = STEP_TICKS / machine->switches_per_step;
        for (int64_t leaves = 0; leaves < 2; leaves++) {
            const int64_t ticks =
                now_ticks(machine) + 2 + turn * turn_ticks + leaves * (turn_ticks - 3);
            for (size_t cpu = 0; cpu < machine->load_count; cpu++) {
                const uint32_t tid = machine->loads[cpu].pid + 1;
                if (!is_busy(&machine->loads[cpu], machine->step))
                    continue;
                const KySwitch in = {tid, 0, 8, 0, KY_THREAD_RUNNING, 0};
                const KySwitch out = {0, tid, 0, 8, KY_THREAD_WAITING, KY_WAIT_DELAY};
                emit(machine->waits, ticks, cpu,
                     (KyEvent){KY_EVENT_SWITCH, .context_switch = leaves ? out : in});
                if (!leaves)
                    emit_stack(machine, machine->waits, ticks, cpu);
            }
        }
    }
}

static void trace(Machine *machine)
{
    const int64_t ticks = now_ticks(machine);
    for (const Load *load = machine->loads; load < machine->loads + machine->load_count; load++) {
        if (is_alive(load, ticks) != is_alive(load, ticks - 1))
            tell_process(machine, is_alive(load, ticks) ? KY_PHASE_START : KY_PHASE_END, load);
    }
    for (int i = 0; i < machine->births_per_step; i++) {
        const Load brief = {100000 + (machine->last_pid += 2), "brief", .thread = "brief"};
        tell_process(machine, KY_PHASE_START, &brief);
        tell_process(machine, KY_PHASE_END, &brief);
    }
    for (size_t cpu = 0; cpu < machine->load_count; cpu++) {
        const Load *load = &machine->loads[cpu];
        if (!is_busy(load, machine->step) || load->is_untraced)
            continue;
        emit(ky_tape_sink(machine->tape), ticks + 1, cpu,
             (KyEvent){KY_EVENT_SAMPLE, .sample = {IMAGE_BASE + 0x100, load->pid + 1}});
        emit_stack(machine, ky_tape_sink(machine->tape), ticks + 1, cpu);
    }
    trace_waits(machine);
}

static void poll(Machine *machine)
{
    KySink *sink = ky_live_sink(machine->live);
    const int64_t ticks = now_ticks(machine), second_ticks = machine_clock.ticks_per_second;
    KY_ARRAY(KyTaskTime) times = {0};
    double percent = 0;
    for (const Load *load = machine->loads; load < machine->loads + machine->load_count; load++) {
        const bool was_alive = is_alive(load, ticks - second_ticks - 1);
        const bool lives = is_alive(load, ticks - 1);
        const KyTask task = {load->pid,
                             load->pid + 1,
                             1,
                             machine_ticks(load->from),
                             machine_ticks(load->from),
                             !lives,
                             load->process,
                             load->thread};
        if (lives != was_alive)
            emit(sink, ticks, 0, (KyEvent){KY_EVENT_TASKS, .batch = {.count = 1, .tasks = &task}});
        KyTaskTime time = {task.tid, 0, 'R'};
        for (int64_t step = machine->step - STEPS_PER_SECOND; step < machine->step; step++)
            time.cpu_ns += is_busy(load, step) ? 10 * KY_NS_PER_MS : 0;
        percent += (double)time.cpu_ns / 1e7 / (double)machine->load_count;
        if (lives)
            KY_ARRAY_PUSH(&times, time);
    }
    emit(sink, ticks, 0,
         (KyEvent){KY_EVENT_COUNTER_VALUES,
                   .batch = {second_ticks, 1, .values = &(KyCounterValue){0, percent}}});
    emit(
        sink, ticks, 0,
        (KyEvent){KY_EVENT_TASK_TIMES, .batch = {second_ticks, times.count, .times = times.items}});
    ky_sink_promise(sink, ticks + 1);
    KY_ARRAY_CLEAR(&times);
}

static void start_live(Machine *machine)
{
    machine->live =
        ky_live_new(&machine_clock, &(KyLiveOptions){.history_capacity = KY_HISTORY_LIVE_CAPACITY});
    char path[64];
    snprintf(path, sizeof path, "\\Processor(%d)\\%% Processor Time", (int)machine->load_count - 1);
    const KyCounterSeries series[] = {{0, KY_COUNTER_PERCENT, false, KY_PATH_CPU},
                                      {1, KY_COUNTER_PERCENT, false, path}};
    emit(ky_live_sink(machine->live), now_ticks(machine), 0,
         (KyEvent){KY_EVENT_COUNTER_SERIES, .batch = {.count = 2, .series = series}});
}

void machine_run_until(Machine *machine, double seconds)
{
    if (!machine->live)
        start_live(machine);
    while (now_ticks(machine) < machine_ticks(seconds)) {
        if (machine->tape)
            trace(machine);
        if (++machine->step % STEPS_PER_SECOND != 0)
            continue;
        poll(machine);
        if (machine->tape)
            ky_tape_reach(machine->tape, now_ticks(machine));
        if (machine->waits)
            ky_tape_reach_waits(machine->tape, now_ticks(machine));
    }
}

void machine_clear(Machine *machine)
{
    ky_tape_unref(machine->tape);
    ky_live_free(machine->live);
    *machine = (Machine){0};
}

static KyStretch *load_take(KyStretchRequest *request)
{
    KyStretch *stretch = ky_stretch_load(request, NULL, NULL);
    ky_stretch_request_free(request);
    return stretch;
}

KyStretch *machine_select(Machine *machine, double from, double to)
{
    return load_take(ky_stretch_request_take(ky_tape_ref(machine->tape), machine->live,
                                             &machine_clock, llround(from * 1e9),
                                             llround(to * 1e9)));
}

KyStretch *machine_recent(Machine *machine, double seconds, bool with_stacks)
{
    KyStretchRequest *request = KY_NEW(KyStretchRequest);
    *request = (KyStretchRequest){.tape = ky_tape_ref(machine->tape),
                                  .past.clock = machine_clock,
                                  .recent_ticks = machine_ticks(seconds) - machine_ticks(0),
                                  .omits_stacks = !with_stacks};
    return load_take(request);
}
