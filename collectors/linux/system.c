#include "collectors/linux/system.h"

#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "collectors/events.h"
#include "etl/format.h"

enum { SECTOR_BYTES = 512, MAX_DISKS = 256 };

void ky_system_online_cpus(KyProcfs *procfs, KyIds *cpus)
{
    const char *text = ky_procfs_read(procfs, "proc/stat");
    for (const char *line = text; line; line = ky_next_line(line)) {
        uint64_t cpu;
        if (ky_has_prefix(line, "cpu") && line[3] != ' ' &&
            ky_scan_numbers(line + 3, &cpu, 1) == 1 && cpu < KY_ETL_MAX_PROCESSORS)
            KY_ARRAY_PUSH(cpus, (uint32_t)cpu);
    }
    if (cpus->count == 0)
        KY_ARRAY_PUSH(cpus, 0);
}

/* The rest of the line, without blanks or quotes around it. */
static const char *keep_line(KyMachine *machine, const char *text)
{
    if (!text)
        return "";
    text += strspn(text, " \t:=\"");
    size_t length = strcspn(text, "\n");
    while (length > 0 && strchr(" \t\"", text[length - 1]))
        length--;
    char *kept = memcpy(ky_arena_alloc(&machine->texts, length + 1), text, length);
    kept[length] = '\0';
    return kept;
}

static const char *after_key(const char *text, const char *key)
{
    for (const char *line = text; line; line = ky_next_line(line)) {
        if (ky_has_prefix(line, key))
            return line + strlen(key);
    }
    return NULL;
}

static void describe_processor(KyProcfs *procfs, const char *architecture, KyMachine *machine)
{
    KyIds cpus = {0};
    ky_system_online_cpus(procfs, &cpus);
    machine->processor_count = cpus.items[cpus.count - 1] + 1;
    KY_ARRAY_CLEAR(&cpus);

    const char *text = ky_procfs_read(procfs, "proc/cpuinfo");
    const char *model = after_key(text, "model name");
    machine->system.processor = keep_line(machine, model ? model : architecture);
    uint64_t megahertz = 0;
    ky_scan_numbers(keep_line(machine, after_key(text, "cpu MHz")), &megahertz, 1);
    machine->megahertz = (uint32_t)megahertz;
}

static void describe_disks(KyProcfs *procfs, KyMachine *machine)
{
    const char *text = ky_procfs_read(procfs, "proc/partitions");
    char *partitions = ky_strdup(text ? text : "");
    for (const char *line = partitions; line && machine->disks.count < MAX_DISKS;
         line = ky_next_line(line)) {
        uint64_t numbers[3], sectors = 0;
        if (ky_scan_numbers(line, numbers, KY_COUNT_OF(numbers)) != KY_COUNT_OF(numbers))
            continue;
        KyDiskInfo disk = {.number = (uint32_t)machine->disks.count,
                           .name = keep_line(machine, line + strspn(line, " 0123456789"))};
        if (!ky_procfs_exists(procfs, "sys/block/%s/device", disk.name))
            continue;
        const char *size = ky_procfs_read(procfs, "sys/block/%s/size", disk.name);
        ky_scan_numbers(size ? size : "", &sectors, 1);
        disk.size_bytes = sectors * SECTOR_BYTES;
        disk.model =
            keep_line(machine, ky_procfs_read(procfs, "sys/block/%s/device/model", disk.name));
        KY_ARRAY_PUSH(&machine->disks, disk);
    }
    free(partitions);
}

void ky_system_describe(KyProcfs *procfs, KyMachine *machine)
{
    struct utsname names;
    uname(&names);
    char *kernel = ky_strdup_printf("%s %s %s", names.sysname, names.release, names.machine);
    *machine =
        (KyMachine){.page_bytes = (uint32_t)getpagesize(), .system_paths = {"/usr/lib", "/usr/"}};
    machine->system.host = keep_line(machine, names.nodename);
    machine->system.kernel = keep_line(machine, kernel);
    free(kernel);

    const char *os = after_key(ky_procfs_read(procfs, "etc/os-release"), "PRETTY_NAME");
    machine->system.os = keep_line(machine, os ? os : names.sysname);
    uint64_t memory_kib = 0;
    ky_find_number(ky_procfs_read(procfs, "proc/meminfo"), "MemTotal", &memory_kib);
    machine->system.memory_bytes = memory_kib * 1024;
    describe_processor(procfs, names.machine, machine);
    describe_disks(procfs, machine);

    /* With no mapping at all, PerfView would rewrite paths by its own machine's drives. */
    KY_ARRAY_PUSH(&machine->volumes, (KyPathPair){"/", "/"});
}

void ky_machine_describe(KyMachine *machine)
{
    KyProcfs procfs = {.root_descriptor = -1};
    ky_procfs_open(&procfs, NULL, NULL);
    ky_system_describe(&procfs, machine);
    ky_procfs_close(&procfs);
}
