/* Reads the files of proc and sys below a root folder, which a test can fill with its own.
 *
 * Paths are printf formats relative to that root, such as "proc/%u/stat". Tasks come and go, so a
 * file that cannot be read is no error. One thread uses a KyProcfs at a time.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/text.h"
#include "collectors/linux/proc_parse.h"

typedef struct {
    int root_descriptor;
    bool is_own; /* it is the running kernel's, and its ids are those of our PID namespace */
    KyText text; /* the file that was read last; it may hold NULs, as cmdline does */
} KyProcfs;

typedef KY_ARRAY(uint32_t) KyIds;

/* A NULL root is "/". Fails if there is no proc folder in it. */
bool ky_procfs_open(KyProcfs *procfs, const char *root, KyError *error);
void ky_procfs_close(KyProcfs *procfs);

/* Returns the whole file, valid until the next read, or NULL. */
const char *ky_procfs_read(KyProcfs *procfs, const char *format, ...) KY_PRINTF(2, 3);

/* A file that is held open, which halves the cost of reading it again. A zeroed one is closed. */
typedef struct {
    int descriptor_plus_one;
} KyKeptFile;

/* As ky_procfs_read(), for a file of one short line that the kernel makes anew for each reading.
 * It stays open if there are descriptors to spare, until it fails. `kept` may be NULL. */
const char *ky_procfs_reread(KyProcfs *procfs, KyKeptFile *kept, const char *format, ...)
    KY_PRINTF(3, 4);
void ky_kept_file_close(KyKeptFile *kept);

/* How many files may be kept in all: few enough for a sixteenth of the descriptors. */
size_t ky_most_kept_files(void);

/* As ky_procfs_read(), but only the first line, without its end. */
const char *ky_procfs_line(KyProcfs *procfs, const char *format, ...) KY_PRINTF(2, 3);

/* The integer that a file starts with, or NaN. */
double ky_procfs_number(KyProcfs *procfs, const char *format, ...) KY_PRINTF(2, 3);

/* Where a symbolic link points, valid until the next read, or NULL. */
const char *ky_procfs_link(KyProcfs *procfs, const char *format, ...) KY_PRINTF(2, 3);

bool ky_procfs_exists(const KyProcfs *procfs, const char *format, ...) KY_PRINTF(2, 3);

/* Replaces the list with the folder's numeric entries, rising. On failure it is empty. */
bool ky_procfs_list(const KyProcfs *procfs, KyIds *ids, const char *format, ...) KY_PRINTF(3, 4);

/* Replaces the list with the names in a folder, in natural order. */
typedef enum { KY_ALL_ENTRIES, KY_SUBFOLDERS } KyEntryChoice;
void ky_procfs_list_names(const KyProcfs *procfs, KyStrings *names, KyEntryChoice choice,
                          const char *format, ...) KY_PRINTF(4, 5);

/* A process's times are those of all its threads, the dead ones included. */
bool ky_procfs_process_stat(KyProcfs *procfs, uint32_t pid, KyTaskStat *stat);
bool ky_procfs_thread_stat(KyProcfs *procfs, uint32_t pid, uint32_t tid, KyTaskStat *stat);

/* The CPU time of a process, far cheaper and finer than its stat file. Needs `is_own`. */
bool ky_procfs_process_cpu_ns(const KyProcfs *procfs, uint32_t pid, uint64_t *cpu_ns);
