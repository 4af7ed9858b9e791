#include "tests/collectors/fake_machine.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static bool put(KySink *sink, const KyRecord *record)
{
    FakeMachine *machine = (FakeMachine *)sink;
    return ky_sink_put(&machine->log.sink, record) &&
           ky_sink_put(ky_live_sink(machine->live), record);
}

static void promise(KySink *sink, int64_t nothing_before_ticks)
{
    ky_sink_promise(&((FakeMachine *)sink)->log.sink, nothing_before_ticks);
}

FakeMachine *fake_new(void)
{
    static int count;
    FakeMachine *machine = KY_NEW(FakeMachine);
    machine->sink = (KySink){.put = put, .promise = promise};
    snprintf(machine->name, sizeof machine->name, "machine%d", ++count);
    machine->root = ky_test_path(machine->name);
    machine->now_ticks = (int64_t)FAKE_START_MS * TICKS_PER_MS;
    machine->live = ky_live_new(&(KyClock){KY_FILETIME_PER_SECOND, machine->now_ticks, 0},
                                &(KyLiveOptions){.history_capacity = 16});
    ky_event_log_init(&machine->log);
    fake_write(machine, "proc/version", "Linux\n");
    return machine;
}

void fake_free(FakeMachine *machine)
{
    ky_collector_close(machine->collector);
    ky_live_free(machine->live);
    ky_event_log_clear(&machine->log);
    ky_strings_clear(&machine->warnings);
    free(machine);
}

void fake_write(FakeMachine *machine, const char *path, const char *format, ...)
{
    char name[256], *text;
    snprintf(name, sizeof name, "%s/%s", machine->name, path);
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    ky_test_write(name, text, (size_t)length);
    free(text);
}

void fake_files_list(FakeMachine *machine, const char *folder, const char *const *files)
{
    for (; *files; files++) {
        const int length = (int)strcspn(*files, "=");
        char *path = ky_strdup_printf("%s/%.*s", folder, length, *files);
        fake_write(machine, path, "%s\n", *files + length + 1);
        free(path);
    }
}

void fake_link(FakeMachine *machine, const char *path, const char *target)
{
    fake_write(machine, path, "to make its folder");
    char *whole = ky_strdup_printf("%s/%s", machine->root, path);
    assert_int_equal(unlink(whole), 0);
    assert_int_equal(symlink(target, whole), 0);
    free(whole);
}

void fake_task(FakeMachine *machine, FakeTask task)
{
    const uint32_t tid = task.tid ? task.tid : task.pid;
    char stat[256], path[64];
    snprintf(stat, sizeof stat, "%u (%s) %c 1 1 1 0 -1 0 7 0 2 0 %d 0 0 0 20 0 1 0 %d 0 %d\n", tid,
             task.name, task.state ? task.state : 'S', (int)task.cpu_ms / 10, task.start_ms / 10,
             task.resident_kib / (getpagesize() / 1024));
    snprintf(path, sizeof path, "proc/%u/task/%u/stat", task.pid, tid);
    fake_write(machine, path, "%s", stat);
    snprintf(path, sizeof path, "proc/%u/task/%u/schedstat", task.pid, tid);
    if (!task.lacks_schedstat)
        fake_write(machine, path, "%lld 0 3\n", (long long)(task.cpu_ms * 1e6));
    snprintf(path, sizeof path, "proc/%u/stat", task.pid);
    if (tid == task.pid)
        fake_write(machine, path, "%s", stat);
}

void fake_exit(FakeMachine *machine, uint32_t pid, uint32_t tid)
{
    static int count;
    char *path = tid ? ky_strdup_printf("%s/proc/%u/task/%u", machine->root, pid, tid)
                     : ky_strdup_printf("%s/proc/%u", machine->root, pid);
    char *grave = ky_strdup_printf("%s/gone%d", machine->root, ++count);
    assert_int_equal(rename(path, grave), 0);
    free(path);
    free(grave);
}

static KyStrings list_of(const char *const *paths)
{
    KyStrings list = {0};
    for (; *paths; paths++)
        ky_strings_add(&list, *paths);
    return list;
}

void fake_start_list(FakeMachine *machine, bool polls_threads, const char *const *paths)
{
    KyStrings list = list_of(paths);
    KyError error = {0};
    const KyCounterRequest request = {.paths = &list,
                                      .interval_ns = KY_NS_PER_SECOND,
                                      .polls_threads = polls_threads,
                                      .root = machine->root};
    machine->collector = ky_counters_open(&request, &machine->warnings, &error);
    ky_strings_clear(&list);
    assert_string_equal(error.message, "");
    fake_step(machine, 0);
}

void fake_select_list(FakeMachine *machine, const char *const *paths)
{
    KyStrings list = list_of(paths);
    assert_true(ky_counters_select(machine->collector, &list, NULL));
    ky_strings_clear(&list);
}

void fake_step(FakeMachine *machine, int64_t elapsed_ms)
{
    machine->now_ticks += elapsed_ms * TICKS_PER_MS;
    machine->due_ticks =
        machine->collector->kind->step(machine->collector, &machine->sink, machine->now_ticks);
}

const KyLiveSeries *fake_series(const FakeMachine *machine, const char *path)
{
    const KyLiveSeries *series = ky_live_series_by_path(machine->live, path);
    if (!series || series->has_ended)
        fail_msg("there is no series %s", path);
    return series;
}

void assert_instances(const FakeMachine *machine, const char *expected)
{
    KyText names = {0};
    for (size_t i = 0; i < ky_live_series_count(machine->live); i++) {
        const KyLiveSeries *series = ky_live_series_at(machine->live, i);
        if (!series->has_ended)
            ky_text_printf(&names, "%s%s", names.count > 0 ? "," : "", series->parts.instance);
    }
    assert_string_equal(ky_text_string(&names), expected);
    ky_text_clear(&names);
}
