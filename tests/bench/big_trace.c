/* Writes a made-up trace of a busy machine, to measure reading at scale.
 *
 *     big_trace FILE RECORDS [threads|switches|heap|mappings|files|disk|events]
 *
 * It has samples, switches, wake-ups and disk requests, all with named stacks. With `threads`
 * new processes keep taking over, with a thread for about each 100 records. With another kind it
 * has only that and no stacks, which makes the most rows of each record. Nothing is ever freed.
 */
#include <stdio.h>
#include <string.h>

#include "etl/writer.h"
#include "event/event.h"
#include "symbols/search.h"

enum { CPU_COUNT = 8, PROCESS_COUNT = 24, THREADS_PER_PROCESS = 8, FIRST_ID = 1000 };
enum { THREAD_COUNT = PROCESS_COUNT * THREADS_PER_PROCESS, FILE_COUNT = 500 };
enum { FUNCTION_COUNT = 2000, FUNCTION_BYTES = 256, INSTRUCTION_BYTES = 16 };
enum { PATH_COUNT = 4096, WAIT_PATH_COUNT = 64, MAX_DEPTH = 40, KERNEL_DEPTH = 5 };
enum { TICKS_PER_STEP = 1000, STEPS_PER_SAMPLE = 10, TICKS_PER_CPU = 100 };

#define KERNEL_BASE UINT64_C(0xFFFFFFFF81000000)
#define PROGRAM_BASE UINT64_C(0x555500000000)

static const char *const programs[] = {"server",  "database", "compiler",
                                       "browser", "indexer",  "cache"};

typedef enum { WAITING, READY, RUNNING } Place;

static struct {
    KySink *sink;
    bool has_one_kind;
    uint64_t seed, record_count;
    uint32_t first_id; /* of the threads that are at work */
    int64_t time_ticks;
    uint16_t cpu;
    uint32_t running[CPU_COUNT]; /* tids */
    Place places[THREAD_COUNT];
} world = {.seed = 1, .first_id = FIRST_ID};

static uint32_t next_below(uint64_t *seed, uint32_t bound)
{
    *seed = *seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)(*seed >> 33) % bound;
}

static uint32_t random_below(uint32_t bound)
{
    return next_below(&world.seed, bound);
}

/* Low numbers are far more common, as some code and threads are hot. */
static uint32_t skewed_below(uint32_t bound)
{
    return random_below(1 + random_below(1 + random_below(bound)));
}

static uint32_t pid_of(uint32_t tid)
{
    return tid - (tid - FIRST_ID) % THREADS_PER_PROCESS;
}

#define EMIT(event_type, ...) emit((KyEvent){.type = KY_EVENT_##event_type, __VA_ARGS__})

static void emit(KyEvent event)
{
    event.cpu = world.cpu;
    event.time_ticks = ++world.time_ticks;
    world.record_count++;
    ky_event_emit(world.sink, &event);
}

/* The bits of a path choose its calls, the highest first, so paths share their outer frames. */
static size_t make_stack(uint32_t path, bool is_in_kernel, uint64_t *frames)
{
    uint64_t outer_first[MAX_DEPTH], seed = 0;
    size_t count = 0;
    for (uint32_t bit = PATH_COUNT; bit > 0; bit /= 2) {
        seed += (path & bit) != 0;
        outer_first[count++] =
            PROGRAM_BASE + next_below(&seed, FUNCTION_COUNT) * FUNCTION_BYTES + 1;
    }
    for (uint32_t left = next_below(&seed, 4); left > 0; left--)
        outer_first[count++] =
            PROGRAM_BASE + next_below(&seed, FUNCTION_COUNT) * FUNCTION_BYTES + 1;
    outer_first[count - 1] -= 1;
    seed = path % 16;
    for (int i = 0; is_in_kernel && i < KERNEL_DEPTH; i++) {
        outer_first[count++] = KERNEL_BASE + next_below(&seed, FUNCTION_COUNT) * FUNCTION_BYTES +
                               (i < KERNEL_DEPTH - 1);
    }
    for (size_t i = 0; i < count; i++)
        frames[i] = outer_first[count - 1 - i];
    return count;
}

static void emit_frames(uint32_t tid, const uint64_t *frames, size_t count)
{
    EMIT(STACK,
         .stack = {world.time_ticks, pid_of(tid), tid, .frames = frames, .frame_count = count});
}

static void emit_system_call(uint32_t tid)
{
    uint64_t frames[MAX_DEPTH];
    if (tid != 0 && !world.has_one_kind)
        emit_frames(tid, frames, make_stack(skewed_below(WAIT_PATH_COUNT) * 61, true, frames));
}

static void emit_names(const char *module, const char *prefix)
{
    enum { PER_FUNCTION = FUNCTION_BYTES / INSTRUCTION_BYTES };
    static const char *const verbs[] = {"parse", "find", "copy", "hash", "sort", "flush", "merge"};
    static const char *const nouns[] = {"row", "page", "index", "request", "tree"};
    static char names[FUNCTION_COUNT][40];
    static KySymbolText texts[FUNCTION_COUNT];
    static KyStoredPlace places[FUNCTION_COUNT * PER_FUNCTION];
    for (uint32_t i = 0; i < FUNCTION_COUNT; i++) {
        snprintf(names[i], sizeof names[i], "%s%s_%s_%u", prefix, verbs[i % KY_COUNT_OF(verbs)],
                 nouns[i % KY_COUNT_OF(nouns)], (unsigned)i);
        texts[i] = (KySymbolText){i + 1, false, names[i]};
    }
    for (uint32_t i = 0; i < KY_COUNT_OF(places); i++)
        places[i] = (KyStoredPlace){i * INSTRUCTION_BYTES, i / PER_FUNCTION + 1, 0, 0};
    EMIT(SYMBOL_TEXTS, .batch = {.count = FUNCTION_COUNT, .texts = texts});
    EMIT(SYMBOLS, .symbols = {{.count = KY_COUNT_OF(places), .places = places},
                              module,
                              "00",
                              KY_SYMBOLS_FUNCTIONS,
                              "made up"});
}

static void emit_image(uint32_t pid, uint64_t base, const char *path)
{
    EMIT(MAPPING, .mapping = {pid, base, base, 0, "00"});
    world.time_ticks--;
    EMIT(IMAGE, .image = {KY_PHASE_RUNDOWN_START, pid, base, FUNCTION_COUNT * FUNCTION_BYTES,
                          .path = path});
}

static void describe_tasks(KyPhase phase)
{
    for (uint32_t tid = world.first_id; tid < world.first_id + THREAD_COUNT; tid++) {
        const uint32_t pid = pid_of(tid);
        const char *name = programs[(pid - FIRST_ID) / THREADS_PER_PROCESS % KY_COUNT_OF(programs)];
        if (tid == pid) {
            EMIT(PROCESS, .process = {phase, pid, pid, 1, KY_EXIT_CODE_UNKNOWN, name, name});
            emit_image(pid, PROGRAM_BASE, name);
        }
        EMIT(THREAD, .thread = {phase, pid, tid, KY_PRIORITY_NORMAL, tid == pid ? name : "worker"});
    }
}

static void describe_machine(void)
{
    EMIT(RECORDING, .recording = {KY_FORMAT_VERSION, KY_VERSION, "", "Made up by big_trace"});
    EMIT(SYSTEM, .system = {"made-up", "None", "Linux", "None", UINT64_C(16) << 30});
    if (world.has_one_kind)
        EMIT(NOTICE, .notice.text = "In the profile 'power', there are no frequencies.");
    EMIT(SAMPLING, .sampling.interval_ns = KY_NS_PER_MS);
    emit_image(0, KERNEL_BASE, "vmlinux");
    describe_tasks(KY_PHASE_RUNDOWN_START);
    for (unsigned key = 1; key <= FILE_COUNT; key++) {
        char path[32];
        snprintf(path, sizeof path, "/data/part-%u", key);
        EMIT(FILE_NAME, .file_name = {KY_PHASE_START, key, path});
    }
    for (size_t i = 0; !world.has_one_kind && i <= KY_COUNT_OF(programs); i++)
        emit_names(i == 0 ? "vmlinux" : programs[i - 1], i == 0 ? "kernel_" : "");
}

static void take_sample(uint32_t tid)
{
    uint64_t frames[MAX_DEPTH];
    const size_t count = make_stack(skewed_below(PATH_COUNT), random_below(5) == 0, frames);
    frames[0] += skewed_below(FUNCTION_BYTES / INSTRUCTION_BYTES) * INSTRUCTION_BYTES;
    EMIT(SAMPLE, .sample = {frames[0], tid});
    emit_frames(tid, frames, count);
}

static void use_disk(uint32_t tid)
{
    KyDiskIo io = {random_below(3) == 0 ? KY_DISK_WRITE : KY_DISK_READ, pid_of(tid), tid,
                   .request = 1};
    EMIT(DISK_ISSUE, .disk_io = io);
    emit_system_call(tid);
    io.bytes = 4096u << skewed_below(9);
    io.file_key = 1 + skewed_below(FILE_COUNT);
    io.offset_bytes = io.file_key << 28 | (uint64_t)random_below(1 << 16) << 12;
    io.duration_ticks = KY_MIN(world.time_ticks, 1000 + skewed_below(200000));
    EMIT(DISK_IO, .disk_io = io);
}

/* A waiting thread is woken the first time that it is chosen, and runs the next. */
static void schedule(uint32_t *running, uint32_t load_percent)
{
    const uint32_t chosen = skewed_below(THREAD_COUNT);
    Place *place = &world.places[chosen];
    if (*place == WAITING && !world.has_one_kind) {
        EMIT(READY, .ready = {world.first_id + chosen, *running == 0});
        emit_system_call(*running);
        *place = READY;
        return;
    }
    const uint32_t next =
        *place != RUNNING && random_below(100) < load_percent ? world.first_id + chosen : 0;
    if (next == *running)
        return;
    const bool is_preempted =
        next != 0 && random_below(8) == 0 && (*running == 0 || *running >= world.first_id);
    EMIT(SWITCH,
         .context_switch = {next, *running, next == 0 ? 0 : KY_PRIORITY_NORMAL + next % 3,
                            KY_PRIORITY_NORMAL, is_preempted ? KY_THREAD_READY : KY_THREAD_WAITING,
                            random_below(4) == 0 ? KY_WAIT_DELAY : KY_WAIT_USER_REQUEST});
    emit_system_call(next);
    if (*running != 0)
        world.places[(*running - FIRST_ID) % THREAD_COUNT] = is_preempted ? READY : WAITING;
    if (next != 0)
        *place = RUNNING;
    *running = next;
}

static void run_step(int64_t step, int64_t start_ticks)
{
    enum { STEPS_PER_WAVE = 300000 };
    const uint32_t load_percent = 30 + (uint32_t)(step % STEPS_PER_WAVE * 70 / STEPS_PER_WAVE);
    for (world.cpu = 0; world.cpu < CPU_COUNT; world.cpu++) {
        world.time_ticks = start_ticks + step * TICKS_PER_STEP + world.cpu * TICKS_PER_CPU;
        uint32_t *running = &world.running[world.cpu];
        const bool is_working = *running != 0 && !world.has_one_kind;
        if (is_working && step % STEPS_PER_SAMPLE == 0)
            take_sample(*running);
        if (is_working && random_below(200) == 0)
            use_disk(*running);
        if (random_below(4) == 0)
            schedule(running, load_percent);
    }
}

/* The old threads stay, asleep; those that wanted to run end. Returns how many ticks that took. */
static int64_t hand_over(void)
{
    const int64_t start_ticks = world.time_ticks;
    world.cpu = 0;
    for (uint32_t tid = world.first_id; tid < world.first_id + THREAD_COUNT; tid++) {
        if (world.places[tid - world.first_id] == READY)
            EMIT(THREAD, .thread = {KY_PHASE_END, pid_of(tid), tid});
    }
    world.first_id += THREAD_COUNT;
    describe_tasks(KY_PHASE_START);
    return world.time_ticks - start_ticks;
}

static void allocate_block(uint32_t tid)
{
    EMIT(HEAP, .heap = {KY_HEAP_ALLOCATE, FIRST_ID, FIRST_ID + tid % THREADS_PER_PROCESS, 0,
                        world.record_count << 8, 1 + skewed_below(256)});
}

static void map_page(uint32_t tid)
{
    EMIT(VIRTUAL_MEMORY, .virtual_memory = {.pid = pid_of(tid),
                                            .tid = tid,
                                            .flags = KY_MEMORY_COMMIT,
                                            .address = world.record_count << 13,
                                            .size_bytes = 4096});
}

static void read_file(uint32_t tid)
{
    char path[32];
    snprintf(path, sizeof path, "/data/part-%u", (unsigned)skewed_below(FILE_COUNT));
    EMIT(FILE_IO, .file_io = {KY_FILE_READ, pid_of(tid), tid, 0, 4096, world.record_count << 12,
                              random_below(100), path});
}

static void complete_request(uint32_t tid)
{
    EMIT(DISK_IO, .disk_io = {KY_DISK_READ, pid_of(tid), tid, .bytes = 4096,
                              .offset_bytes = world.record_count << 12,
                              .file_key = 1 + skewed_below(FILE_COUNT),
                              .duration_ticks = random_below(100)});
}

static void log_number(uint32_t tid)
{
    const uint64_t number = world.record_count++;
    ky_sink_put(world.sink,
                &(KyRecord){++world.time_ticks, pid_of(tid), tid, world.cpu,
                            .payload_bytes = sizeof number, .kind = KY_RECORD_EVENT,
                            .pointer_bytes = 8, .payload = (const uint8_t *)&number,
                            .provider = KY_GUID(1, 2, 3, 4, 5), .id = (uint16_t)skewed_below(20)});
}

static const struct {
    const char *name;
    void (*emit_one)(uint32_t tid); /* or NULL to run the scheduler */
} kinds[] = {{"threads", NULL},      {"switches", NULL},   {"heap", allocate_block},
             {"mappings", map_page}, {"files", read_file}, {"disk", complete_request},
             {"events", log_number}};

int main(int argc, char **argv)
{
    KyError error = {.message = "usage: big_trace FILE RECORDS [KIND]"};
    const KyEtlWriterOptions options = {
        .clock = {KY_FILETIME_PER_SECOND, 0, KY_FILETIME_UNIX_EPOCH},
        .processor_count = CPU_COUNT,
        .replace = true};
    size_t kind = 0;
    while (argc > 3 && kind < KY_COUNT_OF(kinds) && strcmp(argv[3], kinds[kind].name) != 0)
        kind++;
    int64_t wanted_count;
    KyEtlWriter *writer = argc >= 3 && kind < KY_COUNT_OF(kinds) &&
                                  ky_parse_integer(argv[2], 1, INT64_MAX, &wanted_count, &error)
                              ? ky_etl_writer_open(argv[1], &options, &error)
                              : NULL;
    if (writer) {
        world.sink = ky_etl_writer_sink(writer);
        world.has_one_kind = kind > 0;
        const bool hands_over = argc > 3 && kind == 0;
        describe_machine();
        int64_t start_ticks = world.time_ticks;
        for (int64_t step = 0; world.record_count < (uint64_t)wanted_count; step++) {
            if (hands_over && world.record_count / 100 >= world.first_id - FIRST_ID + THREAD_COUNT)
                start_ticks += hand_over();
            if (kinds[kind].emit_one)
                kinds[kind].emit_one(FIRST_ID + skewed_below(THREAD_COUNT));
            else
                run_step(step, start_ticks);
        }
    }
    if (writer && ky_etl_writer_close(writer, world.time_ticks, 0, &error))
        return 0;
    fprintf(stderr, "%s\n", error.message);
    return 1;
}
