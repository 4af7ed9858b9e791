#include "collectors/linux/procfs.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "base/number.h"

enum { READ_BYTES = 4096 };

KY_PRINTF(3, 0)
static int open_below(const KyProcfs *procfs, int flags, const char *format, va_list arguments)
{
    char path[512];
    if (vsnprintf(path, sizeof path, format, arguments) >= (int)sizeof path)
        return -1;
    return openat(procfs->root_descriptor, path, flags | O_CLOEXEC);
}

bool ky_procfs_open(KyProcfs *procfs, const char *root, KyError *error)
{
    *procfs = (KyProcfs){.root_descriptor = open(root ? root : "/", O_PATH | O_CLOEXEC)};
    if (procfs->root_descriptor < 0 || !ky_procfs_exists(procfs, "proc")) {
        ky_error_set_errno(error, errno, "cannot open %s/proc", root ? root : "");
        ky_procfs_close(procfs);
        return false;
    }
    const char *self = root ? NULL : ky_procfs_read(procfs, "proc/self/stat");
    uint64_t pid;
    procfs->is_own = self && ky_scan_numbers(self, &pid, 1) == 1 && pid == (uint64_t)getpid();
    return true;
}

void ky_procfs_close(KyProcfs *procfs)
{
    if (procfs->root_descriptor >= 0)
        close(procfs->root_descriptor);
    procfs->root_descriptor = -1;
    ky_text_clear(&procfs->text);
}

const char *ky_procfs_read(KyProcfs *procfs, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int descriptor = open_below(procfs, O_RDONLY, format, arguments);
    va_end(arguments);

    KyText *text = &procfs->text;
    ky_text_reset(text);
    if (descriptor < 0)
        return NULL;
    ssize_t bytes;
    do {
        KY_ARRAY_RESERVE(text, text->count + READ_BYTES + 1);
        bytes = read(descriptor, text->items + text->count, text->capacity - text->count - 1);
        text->count += bytes > 0 ? (size_t)bytes : 0;
    } while (bytes > 0 || (bytes < 0 && errno == EINTR));
    close(descriptor);
    text->items[text->count] = '\0';
    return bytes == 0 ? text->items : NULL;
}

bool ky_procfs_exists(const KyProcfs *procfs, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int descriptor = open_below(procfs, O_PATH, format, arguments);
    va_end(arguments);
    if (descriptor >= 0)
        close(descriptor);
    return descriptor >= 0;
}

static int compare_ids(const void *a, const void *b)
{
    const uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

bool ky_procfs_list(const KyProcfs *procfs, KyIds *ids, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int descriptor = open_below(procfs, O_RDONLY | O_DIRECTORY, format, arguments);
    va_end(arguments);

    ids->count = 0;
    DIR *folder = descriptor < 0 ? NULL : fdopendir(descriptor);
    if (!folder) {
        if (descriptor >= 0)
            close(descriptor);
        return false;
    }
    for (const struct dirent *entry; (entry = readdir(folder));) {
        int64_t id;
        if (ky_parse_integer(entry->d_name, 0, UINT32_MAX, &id, NULL))
            KY_ARRAY_PUSH(ids, (uint32_t)id);
    }
    closedir(folder);
    if (ids->count > 1)
        qsort(ids->items, ids->count, sizeof *ids->items, compare_ids);
    return true;
}

bool ky_procfs_process_stat(KyProcfs *procfs, uint32_t pid, KyTaskStat *stat)
{
    const char *text = ky_procfs_read(procfs, "proc/%u/stat", pid);
    return text && ky_task_stat_parse(text, stat);
}

bool ky_procfs_thread_stat(KyProcfs *procfs, uint32_t pid, uint32_t tid, KyTaskStat *stat)
{
    const char *text = ky_procfs_read(procfs, "proc/%u/task/%u/stat", pid, tid);
    return text && ky_task_stat_parse(text, stat);
}

bool ky_procfs_process_cpu_ns(const KyProcfs *procfs, uint32_t pid, uint64_t *cpu_ns)
{
    clockid_t clock;
    struct timespec used;
    if (!procfs->is_own || clock_getcpuclockid((pid_t)pid, &clock) != 0 ||
        clock_gettime(clock, &used) != 0)
        return false;
    *cpu_ns = (uint64_t)(used.tv_sec * KY_NS_PER_SECOND + used.tv_nsec);
    return true;
}
