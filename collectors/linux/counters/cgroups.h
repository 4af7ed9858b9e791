/* The control groups that exist, in version 2, version 1 or a mix of both.
 *
 * A group is named by its path below the mount point, so in a container "/" is the container.
 * Groups of one name in several hierarchies count as one.
 */
#pragma once

#include "collectors/linux/counters/sources.h"

/* All but the first are of version 1. */
typedef enum {
    KY_UNIFIED,
    KY_V1_CPU,
    KY_V1_CPUACCT,
    KY_V1_MEMORY,
    KY_V1_BLKIO,
    KY_V1_PIDS,
    KY_HIERARCHY_COUNT
} KyHierarchy;

/* A zeroed one is empty. */
typedef struct {
    char *mount_points[KY_HIERARCHY_COUNT]; /* relative; NULL for those that are not mounted */
    KyStrings names;
    int64_t listed_ticks;
    bool is_for_quotas; /* only those that can have a CPU quota are looked for */
    size_t found_count; /* by the last update */
} KyCgroups;

/* Skips the branches in which nothing can be selected. */
void ky_cgroups_update(KyCgroups *groups, const KyObjectReading *reading);
void ky_cgroups_clear(KyCgroups *groups);

typedef struct {
    KyProcfs *procfs;
    const KyCgroups *groups;
    const char *name;
} KyCgroup;

/* As ky_procfs_read(). */
const char *ky_cgroup_read(const KyCgroup *group, KyHierarchy hierarchy, const char *file);

enum { KY_IO_READ_BYTES, KY_IO_WRITE_BYTES, KY_IO_READS, KY_IO_WRITES, KY_IO_KIND_COUNT };

/* Running totals, and limits for a second. NaN for what is not counted or not limited. */
typedef struct {
    double amounts[KY_IO_KIND_COUNT];         /* on real drives */
    double limited_amounts[KY_IO_KIND_COUNT]; /* on the devices that have a limit of that kind */
    double limits[KY_IO_KIND_COUNT];          /* their sum */
} KyCgroupIo;

KyCgroupIo ky_cgroup_read_io(const KyCgroup *group, bool with_limits);
