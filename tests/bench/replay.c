/* Records a made-up machine: replay FILE PROCESSORS SECONDS SWITCHES_A_SECOND unwind|frame-pointer
 *
 * Only the kernel is a double. All that reads its buffers, down to the file, is the product's. Each
 * processor is busy, and has 1,000 samples a second and its share of the switches, as with
 * `--profile cpu,waits --detail light`. It prints a line of NAME VALUE for each figure.
 */
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "collectors/events.h"
#include "recorder/recorder.h"
#include "tests/bench/replay_kernel.h"

enum { FREQUENCY_HZ = 1000, ROUND_US = 1000 };

static double seconds_of(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void require(bool is_done, const KyError *error)
{
    if (!is_done) {
        fprintf(stderr, "replay: %s\n", error->message);
        exit(1);
    }
}

static void take_counters(void *context, const KyEvent *event)
{
    (void)context;
    (void)event;
}

static void note_drained(void *context)
{
    (void)context;
}

static KyRecorder *start(const KyEventRequest *request, KyTraceFileOptions *file,
                         KyStrings *notices)
{
    KyError error;
    KyCollector *events = ky_events_open(request, &(KyEventAccess){0}, notices, &error);
    require(events, &error);
    file->clock = ky_clock_now();
    KyOutput *output = ky_etl_output_open(file, 0, &error);
    require(output, &error);
    KyBell *wake = ky_bell_new();
    const KyCaptureBackEndOptions capture = {file->set, file->clock,   wake,        ky_marks_new(),
                                             NULL,      take_counters, note_drained};
    KyBackEnd *back_end = ky_capture_back_end_open_take(output, &events, 1, &capture, &error);
    require(back_end, &error);
    KyRecorder *recorder = ky_recorder_start_take(
        back_end, &(KyRecorderOptions){file->set, file->clock, .wake = wake}, &error);
    require(recorder, &error);
    return recorder;
}

/* Returns how many records it made. */
static uint64_t play(uint32_t processor_count, double seconds, double switches_a_second)
{
    uint64_t sample_count = 0, switch_count = 0; /* on each processor */
    const double start_seconds = seconds_of(CLOCK_MONOTONIC);
    for (double elapsed = 0; elapsed < seconds; usleep(ROUND_US)) {
        elapsed = seconds_of(CLOCK_MONOTONIC) - start_seconds;
        const uint64_t samples_due = (uint64_t)(elapsed * FREQUENCY_HZ);
        const uint64_t switches_due = (uint64_t)(elapsed * switches_a_second / processor_count);
        replay_kernel_run(samples_due - sample_count, switches_due - switch_count);
        sample_count = samples_due;
        switch_count = switches_due;
    }
    return (sample_count + switch_count) * processor_count;
}

int main(int count, char **arguments)
{
    if (count != 6)
        return fputs("replay FILE PROCESSORS SECONDS SWITCHES_A_SECOND STACKS\n", stderr), 2;
    const uint32_t processor_count = (uint32_t)strtoul(arguments[2], NULL, 10);
    const double seconds = strtod(arguments[3], NULL);
    const KySymbolSearch symbols = {.mapped_files = ky_mapped_files_new(), .stays_local = true};
    const KyEventRequest request = {
        FREQUENCY_HZ, .wants_switches = true, .mapped_files = symbols.mapped_files,
        .stacks = strcmp(arguments[5], "unwind") == 0 ? KY_STACKS_UNWIND : KY_STACKS_FRAME_POINTER};
    KyCollectorSet set;
    KyMachine machine;
    KyStrings notices = {0};
    ky_set_init(&set);
    ky_machine_describe(&machine);
    machine.processor_count = processor_count;
    KyTraceFileOptions file = {arguments[1], true, &set, &machine, &notices, .symbols = &symbols};

    replay_kernel_boot(processor_count);
    KyRecorder *recorder = start(&request, &file, &notices);
    replay_kernel_start_threads();
    const double own_seconds = seconds_of(CLOCK_THREAD_CPUTIME_ID);
    const uint64_t made_count = play(processor_count, seconds, strtod(arguments[4], NULL));
    const double kernel_seconds = seconds_of(CLOCK_THREAD_CPUTIME_ID) - own_seconds;
    const int64_t behind_ticks = ky_now_ticks() - ky_recorder_status(recorder).file.end_ticks;

    KyRecorderStatus status;
    KyError error;
    ky_recorder_stop(recorder, KY_STOP_USER);
    require(ky_recorder_finish(recorder, &status, &notices, &error), &error);
    printf("made %.0f\n", (double)made_count);
    printf("lost %.0f\n", (double)(replay_kernel_lost_count() + status.file.lost_count));
    printf("behind_ms %.0f\n", (double)behind_ticks * 1000 / (double)file.clock.ticks_per_second);
    printf("cpu_ms %.1f\n", (seconds_of(CLOCK_PROCESS_CPUTIME_ID) - kernel_seconds) * 1000);
    printf("kernel_cpu_ms %.1f\n", kernel_seconds * 1000);
    return 0;
}
