#include "live/process_columns.h"

#include <math.h>

#define POLLED(form, width_chars) KY_SHOWN_AS_##form, width_chars, false, 0
#define LISTED(form, width_chars, facts) KY_SHOWN_AS_##form, width_chars, true, facts

const KyProcessColumnInfo ky_process_columns[] = {
    [KY_PROCESS_NAME] = {"name", "Name", NULL, POLLED(TEXT, 25)},
    [KY_PROCESS_PID] = {"pid", "PID", "Of a thread, its own id", POLLED(ID, 7)},
    [KY_PROCESS_PARENT] = {"parent", "Parent", "The parent's PID", POLLED(ID, 7)},
    [KY_PROCESS_USER] = {"user", "User", NULL, LISTED(TEXT, 8, KY_FACT_USER)},
    [KY_PROCESS_CPU] = {"cpu", "CPU", "100% is one core", POLLED(PERCENT, 7)},
    [KY_PROCESS_HISTORY] = {"history", "History", "CPU in the last 60 readings",
                            POLLED(HISTORY, 12)},
    [KY_PROCESS_CPU_TIME] = {"cpu-time", "CPU time", "In all, without its children",
                             LISTED(DURATION, 10, 0)},
    [KY_PROCESS_CORE] = {"core", "Core", "Where it, or its busiest thread, last ran",
                         POLLED(ID, 4)},
    [KY_PROCESS_MEMORY] = {"memory", "Memory",
                           "What is in RAM, shared pages included: the working set",
                           LISTED(BYTES, 8, 0)},
    [KY_PROCESS_PRIVATE] = {"private", "Private", "Memory of its own, in RAM or swapped out",
                            LISTED(BYTES, 8, KY_FACT_PRIVATE_BYTES)},
    [KY_PROCESS_VIRTUAL] = {"virtual", "Virtual", "Address space in use", LISTED(BYTES, 8, 0)},
    [KY_PROCESS_FAULTS] = {"faults", "Page faults", "Soft and hard", LISTED(RATE, 8, 0)},
    [KY_PROCESS_IO] = {"io", "I/O", "Read and written: files, pipes and devices",
                       LISTED(BYTE_RATE, 9, KY_FACT_IO)},
    [KY_PROCESS_READ] = {"read", "Read", "From files, pipes and devices",
                         LISTED(BYTE_RATE, 9, KY_FACT_IO)},
    [KY_PROCESS_WRITTEN] = {"written", "Written", "To files, pipes and devices",
                            LISTED(BYTE_RATE, 9, KY_FACT_IO)},
    [KY_PROCESS_DISK_READ] = {"disk-read", "Disk read", "What came from storage; Linux only",
                              LISTED(BYTE_RATE, 9, KY_FACT_IO)},
    [KY_PROCESS_DISK_WRITTEN] = {"disk-written", "Disk written",
                                 "What is bound for storage; Linux only",
                                 LISTED(BYTE_RATE, 9, KY_FACT_IO)},
    [KY_PROCESS_HANDLES] = {"handles", "Handles", "Open handles or file descriptors",
                            LISTED(COUNT, 6, KY_FACT_HANDLE_COUNT)},
    [KY_PROCESS_THREADS] = {"threads", "Threads", NULL, POLLED(COUNT, 5)},
    [KY_PROCESS_STATE] = {"state", "State", "Of a process, that of its liveliest thread",
                          POLLED(TEXT, 9)},
    [KY_PROCESS_PRIORITY] = {"priority", "Priority",
                             "The nearest class, and the nice value or the base priority",
                             LISTED(TEXT, 15, 0)},
    [KY_PROCESS_STARTED] = {"started", "Started", NULL, POLLED(MOMENT, 11)},
    [KY_PROCESS_ENDED] = {"ended", "Exited", NULL, POLLED(MOMENT, 11)},
    [KY_PROCESS_AGE] = {"age", "Ran for", "From its start until now, or until it exited",
                        POLLED(DURATION, 10)},
    [KY_PROCESS_EXIT_CODE] = {"exit-code", "Exit code", "It needs kernel events", LISTED(ID, 6, 0)},
    [KY_PROCESS_CGROUP] = {"cgroup", "Cgroup", "Linux only", LISTED(TEXT, 26, KY_FACT_CGROUP)},
    [KY_PROCESS_PATH] = {"path", "Program", "The path of its file", LISTED(TEXT, 26, KY_FACT_PATH)},
    [KY_PROCESS_COMMAND] = {"command", "Command line", NULL,
                            LISTED(TEXT, 16, KY_FACT_COMMAND_LINE)},
};

static KyProcessValue number(double value)
{
    return (KyProcessValue){value, NULL};
}

static KyProcessValue count(int64_t value)
{
    return number(value == KY_UNKNOWN ? NAN : (double)value);
}

static KyProcessValue text(const char *value)
{
    return (KyProcessValue){NAN, value};
}

static KyProcessValue listed_value(const KyProcessFacts *facts, KyProcessColumn column)
{
    const KyProcessInfo *info = &facts->info;
    switch (column) {
    case KY_PROCESS_USER:
        return text(info->user);
    case KY_PROCESS_CPU_TIME:
        return count(info->user_ns == KY_UNKNOWN ? KY_UNKNOWN : info->user_ns + info->kernel_ns);
    case KY_PROCESS_MEMORY:
        return count(info->resident_bytes);
    case KY_PROCESS_PRIVATE:
        return count(info->private_bytes);
    case KY_PROCESS_VIRTUAL:
        return count(info->virtual_bytes);
    case KY_PROCESS_FAULTS:
        return number(facts->fault_rate);
    case KY_PROCESS_IO:
        return number(facts->read_rate + facts->write_rate);
    case KY_PROCESS_READ:
        return number(facts->read_rate);
    case KY_PROCESS_WRITTEN:
        return number(facts->write_rate);
    case KY_PROCESS_DISK_READ:
        return number(facts->disk_read_rate);
    case KY_PROCESS_DISK_WRITTEN:
        return number(facts->disk_write_rate);
    case KY_PROCESS_HANDLES:
        return count(info->handle_count);
    case KY_PROCESS_PRIORITY:
        return info->priority == KY_CLASS_UNKNOWN ? text(NULL) : number(info->priority);
    case KY_PROCESS_CGROUP:
        return text(info->cgroup);
    case KY_PROCESS_PATH:
        return text(info->path);
    case KY_PROCESS_COMMAND:
        return text(info->command_line);
    default:
        return text(NULL);
    }
}

/* Events know the later of its command lines, but only the time used while they were on. */
static KyProcessValue process_value(const KyProcessRow *row, KyProcessColumn column)
{
    const KyProcessExit *end = row->exit;
    if (column == KY_PROCESS_PARENT)
        return number(row->parent_pid);
    if (column == KY_PROCESS_THREADS)
        return ky_process_row_has_exited(row) ? text("") : number(row->thread_count);
    if (column == KY_PROCESS_EXIT_CODE && end && end->exit_code != KY_EXIT_CODE_UNKNOWN)
        return number((uint32_t)end->exit_code);
    if (column == KY_PROCESS_EXIT_CODE && !ky_process_row_has_exited(row))
        return text("");
    if (column == KY_PROCESS_COMMAND && end && end->command)
        return text(end->command);
    if (column == KY_PROCESS_CPU_TIME && end &&
        (end->start_ns != KY_LONG_AGO ||
         (row->facts && listed_value(row->facts, column).number < (double)end->cpu_ns)))
        return count(end->cpu_ns);
    return row->facts ? listed_value(row->facts, column) : text(NULL);
}

static KyProcessValue moment(const KyProcessTable *table, int64_t time_ns)
{
    return count(table->clock.origin_filetime + time_ns / 100);
}

static KyProcessValue task_value(const KyProcessTable *table, const KyProcessRow *row,
                                 KyProcessColumn column)
{
    const bool has_start = row->start_ns != KY_LONG_AGO;
    switch (column) {
    case KY_PROCESS_PID:
        return number(row->id);
    case KY_PROCESS_CORE:
        return number(row->core == KY_CORE_UNKNOWN ? NAN : (double)row->core);
    case KY_PROCESS_STATE:
        return text(ky_process_row_has_exited(row) ? "exited" : ky_thread_state_label(row->state));
    case KY_PROCESS_STARTED:
        return has_start ? moment(table, row->start_ns) : text(NULL);
    case KY_PROCESS_ENDED:
        return ky_process_row_has_exited(row) ? moment(table, row->end_ns) : text("");
    case KY_PROCESS_AGE:
        return count(has_start ? KY_MAX(KY_MIN(row->end_ns, table->time_ns) - row->start_ns, 0)
                               : KY_UNKNOWN);
    default:
        return row->kind == KY_ROW_PROCESS ? process_value(row, column) : text("");
    }
}

static double sum_recent(const KyProcessTable *table, const KyProcessRow *row)
{
    if (!row->recent.percents)
        return 0;
    float percents[KY_RECENT_READING_COUNT];
    ky_recent_cpu_get(&row->recent, table->readings, percents);
    double sum = 0;
    for (size_t i = 0; i < KY_RECENT_READING_COUNT; i++)
        sum += isnan(percents[i]) ? 0 : percents[i];
    return sum;
}

/* Polling gets only the first 15 bytes of a name on Linux. */
static const char *name_of(const KyProcessRow *row)
{
    const char *listed = row->facts ? row->facts->info.name : NULL;
    return listed && ky_has_prefix(listed, row->name) ? listed : row->name;
}

KyProcessValue ky_process_value(const KyProcessTable *table, const KyProcessRow *row,
                                KyProcessColumn column)
{
    if (column == KY_PROCESS_NAME)
        return text(name_of(row));
    if (column == KY_PROCESS_CPU)
        return number(row->cpu_percent);
    if (column == KY_PROCESS_HISTORY)
        return number(sum_recent(table, row));
    return row->kind >= KY_ROW_THREAD ? task_value(table, row, column) : text("");
}
