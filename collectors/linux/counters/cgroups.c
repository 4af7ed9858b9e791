#include "collectors/linux/counters/cgroups.h"

#include <string.h>

#include "base/map.h"
#include "collectors/linux/counters/mounts.h"

static bool is_of(const KyMount *mount, int hierarchy)
{
    static const char *const controllers[KY_HIERARCHY_COUNT] = {[KY_V1_CPU] = "cpu",
                                                                [KY_V1_CPUACCT] = "cpuacct",
                                                                [KY_V1_MEMORY] = "memory",
                                                                [KY_V1_BLKIO] = "blkio",
                                                                [KY_V1_PIDS] = "pids"};
    if (hierarchy == KY_UNIFIED)
        return strcmp(mount->type, "cgroup2") == 0;
    return strcmp(mount->type, "cgroup") == 0 &&
           ky_list_has(mount->options, controllers[hierarchy]);
}

/* Of several mounts of a hierarchy, the one that shows the most. */
static const KyMount *find_mount(const KyMounts *mounts, int hierarchy)
{
    const KyMount *best = NULL;
    for (size_t i = 0; i < mounts->count; i++) {
        const KyMount *mount = &mounts->items[i];
        if (is_of(mount, hierarchy) && (!best || strlen(mount->root) < strlen(best->root)))
            best = mount;
    }
    return best;
}

static void add_names(KyCgroups *groups, const KyObjectReading *reading, const char *mount_point,
                      KyMap *known)
{
    KyStrings found = {0}, children = {0};
    ky_strings_add(&found, "/");
    for (size_t i = 0; i < found.count; i++) {
        const char *name = found.items[i];
        if (ky_map_insert(known, ky_hash_bytes(name, strlen(name)))->number++ == 0)
            ky_strings_add(&groups->names, name);
        char *branch = ky_strdup_printf("%s/", i > 0 ? name : "");
        if (ky_reading_may_select(reading, branch)) {
            ky_procfs_list_names(&reading->sources->procfs, &children, KY_SUBFOLDERS, "%s%s",
                                 mount_point, branch);
            for (size_t j = 0; j < children.count; j++)
                KY_ARRAY_PUSH(&found, ky_strdup_printf("%s%s", branch, children.items[j]));
        }
        free(branch);
    }
    ky_strings_clear(&children);
    ky_strings_clear(&found);
}

static int compare_names(const void *a, const void *b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

void ky_cgroups_update(KyCgroups *groups, const KyObjectReading *reading)
{
    ky_cgroups_clear(groups);
    KyMounts mounts = ky_mounts_read(&reading->sources->procfs);
    KyMap known = {0};
    const KyMount *walked = NULL;
    const bool has_old_cpu = find_mount(&mounts, KY_V1_CPU) != NULL;
    for (int i = 0; i < KY_HIERARCHY_COUNT; i++) {
        const KyMount *mount = find_mount(&mounts, i);
        if (!mount)
            continue;
        groups->mount_points[i] = ky_strdup_printf(".%s", mount->path);
        if (groups->is_for_quotas && i != KY_V1_CPU && (i != KY_UNIFIED || has_old_cpu))
            continue;
        if (mount != walked) /* cpu and cpuacct are usually one */
            add_names(groups, reading, groups->mount_points[i], &known);
        walked = mount;
    }
    groups->found_count = groups->names.count;
    if (groups->names.count > 1)
        qsort(groups->names.items, groups->names.count, sizeof(char *), compare_names);
    ky_map_clear(&known);
    ky_mounts_clear(&mounts);
}

void ky_cgroups_clear(KyCgroups *groups)
{
    for (int i = 0; i < KY_HIERARCHY_COUNT; i++)
        ky_string_set(&groups->mount_points[i], NULL);
    ky_strings_clear(&groups->names);
}

const char *ky_cgroup_read(const KyCgroup *group, KyHierarchy hierarchy, const char *file)
{
    const char *mount_point = group->groups->mount_points[hierarchy];
    return mount_point ? ky_procfs_read(group->procfs, "%s%s/%s", mount_point, group->name, file)
                       : NULL;
}
