/* The Cgroup object. Where both versions have a figure, version 1's is taken: in a mix of the two,
 * that is where the limits are. */
#include <math.h>
#include <string.h>

#include "base/map.h"
#include "collectors/linux/counters/cgroups.h"

enum {
    CPU,
    USER,
    KERNEL,
    QUOTA,
    QUOTA_USED,
    THROTTLED,
    PERIODS,
    THROTTLED_PERIODS,
    MEMORY,
    MEMORY_LIMIT,
    ANONYMOUS,
    CACHE,
    SWAP,
    LIMIT_HITS,
    KILLS,
    TASKS,
    TASK_LIMIT,
    CPU_STALL,
    MEMORY_STALL,
    IO_STALL,
    IO_AMOUNTS,
    IO_LIMITS = IO_AMOUNTS + KY_IO_KIND_COUNT,
    IO_LIMITS_USED = IO_LIMITS + KY_IO_KIND_COUNT,
};

_Static_assert(IO_LIMITS_USED + KY_IO_KIND_COUNT <= KY_MAX_FIELDS, "every field needs a place");

/* Only a group with a quota has these. */
#define QUOTA_FIELDS KY_BITS(QUOTA, THROTTLED_PERIODS + 1 - QUOTA)

enum { GROUPS_SEARCHED_A_SECOND = 200 };

#define CORES(field) KY_COUNTER_PERCENT_OF_CORE, KY_FORMULA_RATE, KY_BIT(field), 0
#define OF_LIMIT(field) KY_COUNTER_PERCENT_UNBOUNDED, KY_FORMULA_RATE, KY_BIT(field), 0
#define STALL(field) KY_COUNTER_PERCENT, KY_FORMULA_RATE, KY_BIT(field), 0

static const KyCounterRow counters[] = {
    {"% Processor Time", CORES(CPU), "CPU time of everything in it, where 100 is one core."},
    {"% User Time", CORES(USER), "CPU time in programs' own code."},
    {"% Privileged Time", CORES(KERNEL), "CPU time in the kernel."},
    {"% Processor Quota", KY_GAUGE(PERCENT_OF_CORE, QUOTA),
     "The CPU time that it may use: 20 for a quota of 20 ms in every 100."},
    {"% Processor Quota Used", OF_LIMIT(QUOTA_USED),
     "CPU time against the quota. It can pass 100 over a few periods, or with a burst."},
    {"% Throttled Time", CORES(THROTTLED),
     "Time that it was held back for having used up its quota, summed over the cores."},
    {"% Throttled Periods", KY_COUNTER_PERCENT, KY_FORMULA_AVERAGE, KY_BIT(THROTTLED_PERIODS),
     KY_BIT(PERIODS), "Of the quota's periods in which it ran, those in which it was held back."},
    {"Memory Bytes", KY_SIZE(KY_BIT(MEMORY)), "Memory charged to it, its page cache included."},
    {"Anonymous Bytes", KY_SIZE(KY_BIT(ANONYMOUS)), "The part of Memory Bytes that no file backs."},
    {"Cache Bytes", KY_SIZE(KY_BIT(CACHE)),
     "The part of Memory Bytes that is page cache or shared memory."},
    {"Swap Bytes", KY_SIZE(KY_BIT(SWAP)), "Its memory that is in swap."},
    {"Memory Limit Bytes", KY_SIZE(KY_BIT(MEMORY_LIMIT)), "The hard limit on Memory Bytes."},
    {"% Memory Limit Used", KY_COUNTER_PERCENT, KY_FORMULA_FRACTION, KY_BIT(MEMORY),
     KY_BIT(MEMORY_LIMIT),
     "Memory Bytes against the limit. Cache is dropped before anything is killed."},
    {"Memory Limit Hits/sec", KY_RATE(KY_BIT(LIMIT_HITS)),
     "Times that it reached the limit and had to reclaim."},
    {"Out of Memory Kills", KY_LEVEL(KY_BIT(KILLS)),
     "Its processes killed for lack of memory so far."},
    {"Disk Read Bytes/sec", KY_BYTE_RATE(KY_BIT(IO_AMOUNTS + KY_IO_READ_BYTES)),
     "Bytes read from real drives. Version 1 may count a drive only once some group has a limit on "
     "it."},
    {"Disk Write Bytes/sec", KY_BYTE_RATE(KY_BIT(IO_AMOUNTS + KY_IO_WRITE_BYTES)),
     "Bytes written to real drives. Version 1 leaves out what goes through the page cache."},
    {"Disk Reads/sec", KY_RATE(KY_BIT(IO_AMOUNTS + KY_IO_READS)), "Reads asked of real drives."},
    {"Disk Writes/sec", KY_RATE(KY_BIT(IO_AMOUNTS + KY_IO_WRITES)), "Writes asked of real drives."},
    {"% Read Bytes Limit Used", OF_LIMIT(IO_LIMITS_USED + KY_IO_READ_BYTES),
     "Bytes read from the devices where it has a limit, against the sum of those limits."},
    {"% Write Bytes Limit Used", OF_LIMIT(IO_LIMITS_USED + KY_IO_WRITE_BYTES),
     "Bytes written, against its limits on them."},
    {"% Reads Limit Used", OF_LIMIT(IO_LIMITS_USED + KY_IO_READS),
     "The number of reads, against its limits on them."},
    {"% Writes Limit Used", OF_LIMIT(IO_LIMITS_USED + KY_IO_WRITES),
     "The number of writes, against its limits on them."},
    {"Threads", KY_LEVEL(KY_BIT(TASKS)), "Threads in it, where the pids controller counts them."},
    {"Thread Limit", KY_LEVEL(KY_BIT(TASK_LIMIT)), "The most threads that it may have."},
    {"% Processor Stalled Time", STALL(CPU_STALL),
     "Time in which at least one of its threads waited for a core. Only version 2 has stall "
     "times."},
    {"% Memory Stalled Time", STALL(MEMORY_STALL),
     "Time in which at least one of its threads waited for memory."},
    {"% IO Stalled Time", STALL(IO_STALL),
     "Time in which at least one of its threads waited for storage."},
};

/* Where a field is. Without a key it is all that the file holds. */
typedef struct {
    KyHierarchy hierarchy;
    int field;
    const char *file, *key;
    double scale;
} Place;

static const Place places[] = {
    {KY_UNIFIED, CPU, "cpu.stat", "usage_usec", 1e-6},
    {KY_UNIFIED, USER, "cpu.stat", "user_usec", 1e-6},
    {KY_UNIFIED, KERNEL, "cpu.stat", "system_usec", 1e-6},
    {KY_UNIFIED, THROTTLED, "cpu.stat", "throttled_usec", 1e-6},
    {KY_UNIFIED, PERIODS, "cpu.stat", "nr_periods", 1},
    {KY_UNIFIED, THROTTLED_PERIODS, "cpu.stat", "nr_throttled", 1},
    {KY_UNIFIED, MEMORY, "memory.current", NULL, 1},
    {KY_UNIFIED, MEMORY_LIMIT, "memory.max", NULL, 1},
    {KY_UNIFIED, ANONYMOUS, "memory.stat", "anon", 1},
    {KY_UNIFIED, CACHE, "memory.stat", "file", 1},
    {KY_UNIFIED, SWAP, "memory.swap.current", NULL, 1},
    {KY_UNIFIED, LIMIT_HITS, "memory.events", "max", 1},
    {KY_UNIFIED, KILLS, "memory.events", "oom_kill", 1},
    {KY_UNIFIED, TASKS, "pids.current", NULL, 1},
    {KY_UNIFIED, TASK_LIMIT, "pids.max", NULL, 1},
    {KY_V1_CPUACCT, CPU, "cpuacct.usage", NULL, 1e-9},
    {KY_V1_CPUACCT, USER, "cpuacct.stat", "user", 1e-2},
    {KY_V1_CPUACCT, KERNEL, "cpuacct.stat", "system", 1e-2},
    {KY_V1_CPU, THROTTLED, "cpu.stat", "throttled_time", 1e-9},
    {KY_V1_CPU, PERIODS, "cpu.stat", "nr_periods", 1},
    {KY_V1_CPU, THROTTLED_PERIODS, "cpu.stat", "nr_throttled", 1},
    {KY_V1_MEMORY, MEMORY, "memory.usage_in_bytes", NULL, 1},
    {KY_V1_MEMORY, MEMORY_LIMIT, "memory.limit_in_bytes", NULL, 1},
    {KY_V1_MEMORY, ANONYMOUS, "memory.stat", "total_rss", 1},
    {KY_V1_MEMORY, CACHE, "memory.stat", "total_cache", 1},
    {KY_V1_MEMORY, SWAP, "memory.stat", "total_swap", 1},
    {KY_V1_MEMORY, LIMIT_HITS, "memory.failcnt", NULL, 1},
    {KY_V1_MEMORY, KILLS, "memory.oom_control", "oom_kill", 1},
    {KY_V1_PIDS, TASKS, "pids.current", NULL, 1},
    {KY_V1_PIDS, TASK_LIMIT, "pids.max", NULL, 1},
};

/* Version 1 writes "no limit" as the largest number of pages. */
#define NO_MEMORY_LIMIT 0x1p62

static void read_places(const KyCgroup *group, uint32_t fields, double *now)
{
    const Place *loaded = NULL;
    const char *text = NULL;
    for (const Place *place = places; place < places + KY_COUNT_OF(places); place++) {
        if (!(fields & KY_BIT(place->field)))
            continue;
        if (!loaded || loaded->hierarchy != place->hierarchy ||
            strcmp(loaded->file, place->file) != 0)
            text = ky_cgroup_read(group, place->hierarchy, place->file);
        loaded = place;
        uint64_t number;
        if (text && (place->key ? ky_find_number(text, place->key, &number)
                                : ky_scan_numbers(text, &number, 1) == 1))
            now[place->field] = (double)number * place->scale;
    }
    if (now[MEMORY_LIMIT] >= NO_MEMORY_LIMIT)
        now[MEMORY_LIMIT] = NAN;
}

/* In cores, or NaN for none. */
static double read_quota(const KyCgroup *group)
{
    const double quota = ky_scan_number(ky_cgroup_read(group, KY_V1_CPU, "cpu.cfs_quota_us"));
    if (quota > 0)
        return quota / ky_scan_number(ky_cgroup_read(group, KY_V1_CPU, "cpu.cfs_period_us"));
    const char *both = ky_cgroup_read(group, KY_UNIFIED, "cpu.max");
    return ky_scan_number(both) / ky_scan_after(both, " ");
}

/* What is used is counted in seconds' worth of the limit, so a change of limit makes a gap. */
static void set_limit(KyInstance *instance, int limit_field, double limit, int used_field,
                      double amount)
{
    if (limit != instance->before[limit_field])
        instance->before[used_field] = NAN;
    instance->now[limit_field] = limit;
    instance->now[used_field] = limit > 0 ? amount / limit : NAN;
}

static void read_group(const KyCgroup *group, uint32_t fields, KyInstance *instance)
{
    static const char *const stall_files[] = {"cpu.pressure", "memory.pressure", "io.pressure"};
    read_places(group, fields | (fields & KY_BIT(QUOTA_USED) ? KY_BIT(CPU) : 0), instance->now);
    if (fields & QUOTA_FIELDS)
        set_limit(instance, QUOTA, read_quota(group), QUOTA_USED, instance->now[CPU]);
    if (isnan(instance->now[QUOTA]))
        instance->now[THROTTLED] = instance->now[PERIODS] = instance->now[THROTTLED_PERIODS] = NAN;
    for (int field = CPU_STALL; field <= IO_STALL; field++) {
        if (fields & KY_BIT(field))
            instance->now[field] = ky_stalled_seconds(
                ky_cgroup_read(group, KY_UNIFIED, stall_files[field - CPU_STALL]), "some");
    }

    const bool with_limits = fields & KY_BITS(IO_LIMITS_USED, KY_IO_KIND_COUNT);
    if (!with_limits && !(fields & KY_BITS(IO_AMOUNTS, KY_IO_KIND_COUNT)))
        return;
    const KyCgroupIo io = ky_cgroup_read_io(group, with_limits);
    for (int kind = 0; kind < KY_IO_KIND_COUNT; kind++) {
        instance->now[IO_AMOUNTS + kind] = io.amounts[kind];
        set_limit(instance, IO_LIMITS + kind, io.limits[kind], IO_LIMITS_USED + kind,
                  io.limited_amounts[kind]);
    }
}

/* A group that has lost its quota stays, so that its series have a gap. */
static void list_groups_with_quotas(KyCgroups *groups, const KyObjectReading *reading)
{
    KyMap former = {0};
    for (size_t i = 0; i < groups->names.count; i++)
        ky_map_insert(&former, ky_hash_ignoring_case(groups->names.items[i]));
    ky_cgroups_update(groups, reading);
    size_t count = 0;
    for (size_t i = 0; i < groups->names.count; i++) {
        char *name = groups->names.items[i];
        if (ky_map_find(&former, ky_hash_ignoring_case(name)) ||
            read_quota(&(KyCgroup){&reading->sources->procfs, groups, name}) > 0)
            groups->names.items[count++] = name;
        else
            free(name);
    }
    groups->names.count = count;
    ky_map_clear(&former);
}

/* Every recording asks for the quotas, so alone they must be cheap among any number of groups. */
static void list_groups(KyCgroups *groups, const KyObjectReading *reading)
{
    const bool is_for_quotas = !(reading->fields & ~QUOTA_FIELDS);
    if (is_for_quotas != groups->is_for_quotas) {
        ky_cgroups_clear(groups);
        *groups = (KyCgroups){.is_for_quotas = is_for_quotas};
    }
    const int seconds =
        is_for_quotas ? 1 + (int)(groups->found_count / GROUPS_SEARCHED_A_SECOND) : 1;
    if (!ky_is_due(reading, &groups->listed_ticks, seconds))
        return;
    if (is_for_quotas)
        list_groups_with_quotas(groups, reading);
    else
        ky_cgroups_update(groups, reading);
}

static void read_groups(const KyObjectReading *reading)
{
    KyCgroups *groups = reading->state;
    list_groups(groups, reading);
    for (size_t i = 0; i < groups->names.count; i++) {
        const KyCgroup group = {&reading->sources->procfs, groups, groups->names.items[i]};
        KyInstance *instance = ky_reading_add_named(reading, group.name);
        const uint32_t fields = ky_reading_fields_of(reading, instance);
        if (fields)
            read_group(&group, fields, instance);
    }
}

static void clear_groups(void *groups)
{
    ky_cgroups_clear(groups);
}

const KyCounterObject ky_cgroup_object = {
    .name = "Cgroup",
    .meaning =
        "Each control group of version 1 or 2, by its path, such as /system.slice/cron.service. In "
        "a container, / is the container. A group includes those below it. Limits are its own, not "
        "its parents', and are absent where it has none. A new group shows within a second, "
        "or if only quotas and throttling are read, within a second for each 200 groups.",
    .needs = "a mounted cgroup file system, and for each counter its controller",
    .counters = counters,
    .counter_count = KY_COUNT_OF(counters),
    .has_instances = true,
    .has_unlike_instances = true,
    .read = read_groups,
    .state_bytes = sizeof(KyCgroups),
    .clear_state = clear_groups,
};
