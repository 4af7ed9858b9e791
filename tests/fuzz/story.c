#include "tests/trace/story.h"
#include "tests/fuzz/records.h"

enum { PID = 100, TID = 101, OTHER = 200, BASE = 0x400000, FILE_KEY = 0xF11E };

static void tell_the_machine(void)
{
    tell_recorded_by_kymo();
    TELL(SYSTEM, .system = {"host", "Debian", "Linux 6.1", "Xeon", 1 << 30});
    TELL(CPU_CONFIG, .cpu_config = {2000, 2, 1024, 4096, "host"});
    TELL(DISK, .disk = {0, "sda", "Disk", 1 << 30});
    TELL(DISK_CONFIG, .disk_config = {0, 1 << 30, "Disk"});
    TELL(VOLUME, .paths = {"\\Device\\HarddiskVolume1\\", "C:\\"});
    TELL(COVERAGE, .coverage = {true, true});
    TELL(SAMPLING, .sampling = {.interval_ns = 100 * KY_NS_PER_MS});
    tell_process(KY_PHASE_RUNDOWN_START, PID, "make");
    tell_thread(KY_PHASE_RUNDOWN_START, PID, TID, "worker");
    TELL(MAPPING, .mapping = {PID, BASE, BASE, 0, "abcd"});
    tell_image(KY_PHASE_RUNDOWN_START, PID, BASE, "/bin/make");
    TELL(FILE_NAME, .file_name = {KY_PHASE_START, FILE_KEY, "/data"});
    TELL_BATCH(COUNTER_SERIES, 0, KyCounterSeries,
               {1, KY_COUNTER_PERCENT, false, "\\Processor(_Total)\\% Processor Time"},
               {2, KY_COUNTER_BYTES, false, "\\Process(make)\\Private Bytes"});
    TELL_BATCH(TASKS, 0, KyTask, {PID, TID, 1, 0, 0, false, "make", "worker"});
}

static void tell_a_second(int64_t from_ms)
{
    at(from_ms, 0);
    TELL(READY, .ready = {TID});
    tell_switch(PID, TID);
    TELL_STACK(from_ms, TID, KERNEL, BASE + 0x20, BASE + 0x10);
    at(from_ms + 100, 0);
    tell_sample(TID, BASE + 0x10);
    TELL_STACK(from_ms + 100, TID, BASE + 0x10, BASE + 0x20, 0x9000, KY_FRAME_TRUNCATED);
    at(from_ms + 900, 0);
    tell_switch(TID, PID);
    at(from_ms + 1000, 0);
    TELL_BATCH(COUNTER_VALUES, 1000, KyCounterValue, {1, from_ms / 25.0}, {2, 1e5 * from_ms});
    TELL_BATCH(TASK_TIMES, 1000, KyTaskTime, {TID, 900 * KY_NS_PER_MS, 'R'});
}

static void tell_activity(void)
{
    at(3100, 1);
    TELL(DISK_ISSUE, .disk_io = {KY_DISK_READ, PID, TID, .request = 7});
    TELL(VIRTUAL_MEMORY, .virtual_memory = {false, PID, TID, KY_MEMORY_COMMIT, 0x10000, 0x8000});
    TELL(HEAP, .heap = {KY_HEAP_ALLOCATE, PID, TID, 0, 0x5000, 64});
    TELL(IDLE_STATE, .idle_state = {1, 1, "C1"});
    TELL(FREQUENCY, .frequency = {0, 3, 2000000});
    at(3500, 1);
    TELL(DISK_IO, .disk_io = {KY_DISK_READ, PID, TID, 0, 4096, 0, 7, 512, FILE_KEY, TICKS(400)});
    TELL(FILE_IO, .file_io = {KY_FILE_FLUSH, PID, TID, 0, 10, 0, TICKS(400), "/data"});
    TELL(HARD_FAULT, .hard_fault = {TICKS(3100), BASE, 0, FILE_KEY, TID, 4096});
    TELL(NETWORK, .network = {KY_NETWORK_SEND, .pid = PID, .bytes = 9, .remote = {{10}, 80}});
    const uint64_t key = ky_interrupt_key(KY_INTERRUPT_HARD, "eth0");
    TELL(INTERRUPT_NAME, .interrupt_name = {key, KY_INTERRUPT_HARD, "eth0"});
    TELL(INTERRUPT, .interrupt = {KY_INTERRUPT_HARD, TICKS(3200), key, 9});
    TELL(VIRTUAL_MEMORY, .virtual_memory = {true, PID, TID, KY_MEMORY_RELEASE, 0x12000, 0x1000});
    TELL(HEAP, .heap = {KY_HEAP_REALLOCATE, PID, TID, 0, 0x6000, 99, 0x5000});
    TELL(IDLE_STATE, .idle_state = {1, KY_IDLE_AWAKE, ""});
}

static void tell_the_end(void)
{
    at(3600, 1);
    tell_process(KY_PHASE_START, OTHER, "sh");
    TELL(EXEC, .process_name = {OTHER, "cc", "cc -c a.c"});
    TELL(THREAD_NAME, .thread = {.pid = PID, .tid = TID, .name = "idler"});
    TELL(MARK, .mark = {"here"});
    TELL(LOSS, .loss = {KY_LOSS_KERNEL_BUFFER, 3, TICKS(3550)});
    TELL(NOTICE, .notice = {"It lacks something."});
    TELL(ANOMALY, .anomaly = {"late_records", 2});
    TELL_BATCH(CODE, 0, KyCode, {PID, 0x8F00, 0x200, "compiled"});
    TELL_BATCH(SYMBOL_TEXTS, 0, KySymbolText, {1, false, "main"}, {2, true, "a.c"});
    TELL(SYMBOLS,
         .symbols = {{0, 2, .places = LIST(KyStoredPlace, {0x10, 1, 2, 3}, {0x1F, 1, 0, 0})},
                     "make",
                     "abcd",
                     3,
                     "DWARF"});
    at(4000, 1);
    tell_process(KY_PHASE_END, OTHER, "cc");
    TELL(STILL_WAITING, .ready = {TID});
    TELL(SUMMARY, .summary = {"duration"});
}

void fuzz_tell_story(KySink *sink)
{
    story = (Story){.clock = FUZZ_CLOCK, .sink = sink};
    tell_the_machine();
    for (int64_t from_ms = 0; from_ms < 3000; from_ms += 1000)
        tell_a_second(from_ms);
    tell_activity();
    tell_the_end();
}
