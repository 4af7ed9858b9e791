#include "collectors/linux/procfs.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "base/number.h"
#include "base/program.h"

enum { READ_BYTES = 4096 };

/* Each pins 5 kB of the kernel's memory. */
enum { MOST_KEPT_FILES = 1024, DESCRIPTORS_PER_KEPT_FILE = 16 };

static atomic_size_t kept_count;

KY_PRINTF(3, 0)
static int open_below(const KyProcfs *procfs, int flags, const char *format, va_list arguments)
{
    char path[PATH_MAX];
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

KY_PRINTF(2, 0)
static char *read_below(KyProcfs *procfs, const char *format, va_list arguments)
{
    const int descriptor = open_below(procfs, O_RDONLY, format, arguments);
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

const char *ky_procfs_read(KyProcfs *procfs, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = read_below(procfs, format, arguments);
    va_end(arguments);
    return text;
}

size_t ky_most_kept_files(void)
{
    static atomic_size_t most_count;
    if (most_count == 0)
        most_count = ky_allow_open_files((uint64_t)MOST_KEPT_FILES * DESCRIPTORS_PER_KEPT_FILE) /
                     DESCRIPTORS_PER_KEPT_FILE;
    return most_count;
}

void ky_kept_file_close(KyKeptFile *kept)
{
    if (kept->descriptor_plus_one == 0)
        return;
    close(kept->descriptor_plus_one - 1);
    kept->descriptor_plus_one = 0;
    kept_count--;
}

static const char *read_short(KyProcfs *procfs, int descriptor)
{
    KyText *text = &procfs->text;
    KY_ARRAY_RESERVE(text, READ_BYTES + 1);
    const ssize_t bytes = descriptor < 0 ? -1 : pread(descriptor, text->items, READ_BYTES, 0);
    text->count = bytes > 0 ? (size_t)bytes : 0;
    text->items[text->count] = '\0';
    return bytes >= 0 ? text->items : NULL;
}

const char *ky_procfs_reread(KyProcfs *procfs, KyKeptFile *kept, const char *format, ...)
{
    const char *text = kept ? read_short(procfs, kept->descriptor_plus_one - 1) : NULL;
    if (text)
        return text;
    if (kept)
        ky_kept_file_close(kept);
    va_list arguments;
    va_start(arguments, format);
    const int descriptor = open_below(procfs, O_RDONLY, format, arguments);
    va_end(arguments);
    text = read_short(procfs, descriptor);
    if (text && kept && procfs->is_own && kept_count < ky_most_kept_files()) {
        kept->descriptor_plus_one = descriptor + 1;
        kept_count++;
    } else if (descriptor >= 0) {
        close(descriptor);
    }
    return text;
}

const char *ky_procfs_line(KyProcfs *procfs, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = read_below(procfs, format, arguments);
    va_end(arguments);
    if (text)
        text[strcspn(text, "\n")] = '\0';
    return text;
}

double ky_procfs_number(KyProcfs *procfs, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = read_below(procfs, format, arguments);
    va_end(arguments);
    return ky_scan_number(text);
}

const char *ky_procfs_link(KyProcfs *procfs, const char *format, ...)
{
    char path[PATH_MAX], target[PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path, sizeof path, format, arguments);
    va_end(arguments);
    const ssize_t length = readlinkat(procfs->root_descriptor, path, target, sizeof target);
    if (length < 0)
        return NULL;
    ky_text_reset(&procfs->text);
    ky_text_append_bytes(&procfs->text, target, (size_t)length);
    return ky_text_string(&procfs->text);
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

KY_PRINTF(2, 0)
static DIR *open_folder(const KyProcfs *procfs, const char *format, va_list arguments)
{
    const int descriptor = open_below(procfs, O_RDONLY | O_DIRECTORY, format, arguments);
    DIR *folder = descriptor < 0 ? NULL : fdopendir(descriptor);
    if (!folder && descriptor >= 0)
        close(descriptor);
    return folder;
}

bool ky_procfs_list(const KyProcfs *procfs, KyIds *ids, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    DIR *folder = open_folder(procfs, format, arguments);
    va_end(arguments);

    ids->count = 0;
    if (!folder)
        return false;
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

static int compare_names(const void *a, const void *b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

void ky_procfs_list_names(const KyProcfs *procfs, KyStrings *names, KyEntryChoice choice,
                          const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    DIR *folder = open_folder(procfs, format, arguments);
    va_end(arguments);

    ky_strings_clear(names);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0 &&
            (choice == KY_ALL_ENTRIES || entry->d_type == DT_DIR))
            ky_strings_add(names, entry->d_name);
    }
    closedir(folder);
    if (names->count > 1)
        qsort(names->items, names->count, sizeof *names->items, compare_names);
}

bool ky_procfs_process_stat(KyProcfs *procfs, uint32_t pid, KyTaskStat *stat)
{
    const char *text = ky_procfs_reread(procfs, NULL, "proc/%u/stat", pid);
    return text && ky_task_stat_parse(text, stat);
}

bool ky_procfs_thread_stat(KyProcfs *procfs, uint32_t pid, uint32_t tid, KyTaskStat *stat)
{
    const char *text = ky_procfs_reread(procfs, NULL, "proc/%u/task/%u/stat", pid, tid);
    return text && ky_task_stat_parse(text, stat);
}

bool ky_procfs_process_cpu_ns(const KyProcfs *procfs, uint32_t pid, uint64_t *cpu_ns)
{
    /* The kernel's id of that clock. clock_getcpuclockid() would make a second call to check it. */
    const clockid_t clock = (clockid_t)(~pid << 3 | 2);
    struct timespec used;
    if (!procfs->is_own || clock_gettime(clock, &used) != 0)
        return false;
    *cpu_ns = (uint64_t)(used.tv_sec * KY_NS_PER_SECOND + used.tv_nsec);
    return true;
}
