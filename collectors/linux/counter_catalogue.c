/* The list of objects, and the questions about paths that it answers alone. */
#include <string.h>
#include <unistd.h>

#include "collectors/counters.h"
#include "collectors/linux/counter_object.h"
#include "counter/path.h"

const KyCounterObject *const ky_counter_objects[KY_OBJECT_COUNT] = {
    &ky_processor_object, &ky_system_object,  &ky_memory_object, &ky_disk_object,
    &ky_network_object,   &ky_process_object, &ky_thread_object,
};

void ky_counters_add_basic(KyStrings *paths)
{
    static const char *const basic[] = {
        "\\Processor(*)\\% Processor Time",
        "\\Processor(_Total)\\% User Time",
        "\\Processor(_Total)\\% Privileged Time",
        "\\System\\Processor Queue Length",
        "\\System\\Context Switches/sec",
        "\\Memory\\In Use Bytes",
        "\\Memory\\Available MBytes",
        "\\PhysicalDisk(_Total)\\Disk Read Bytes/sec",
        "\\PhysicalDisk(_Total)\\Disk Write Bytes/sec",
        "\\Network Interface(_Total)\\Bytes Received/sec",
        "\\Network Interface(_Total)\\Bytes Sent/sec",
    };
    for (size_t i = 0; i < KY_COUNT_OF(basic); i++)
        ky_strings_add(paths, basic[i]);
}

bool ky_counters_describe(size_t index, KyCounterInfo *info)
{
    for (size_t i = 0; i < KY_OBJECT_COUNT; i++) {
        const KyCounterObject *object = ky_counter_objects[i];
        if (index < object->counter_count) {
            const KyCounterRow *row = &object->counters[index];
            *info = (KyCounterInfo){object->name, row->name, row->meaning, row->unit,
                                    object->has_instances};
            return true;
        }
        index -= object->counter_count;
    }
    return false;
}

static void suggest(const KyNearest *nearest, KyError *error)
{
    if (!ky_nearest_suggest(nearest, error))
        ky_error_append(error, "; 'kymo counters' lists what there is");
}

const KyCounterObject *ky_counter_object_find(const char *name, KyError *error)
{
    KyNearest nearest = {.typed = name};
    for (size_t i = 0; i < KY_OBJECT_COUNT; i++) {
        if (ky_equal_ignoring_case(name, ky_counter_objects[i]->name))
            return ky_counter_objects[i];
        ky_nearest_offer(&nearest, ky_counter_objects[i]->name);
    }
    ky_error_set(error, KY_ERROR_USAGE, "there is no counter object '%.100s'", name);
    suggest(&nearest, error);
    return NULL;
}

static bool check_host(const char *host, KyError *error)
{
    char own[256] = "";
    gethostname(own, sizeof own - 1);
    if (!host || strcmp(host, ".") == 0 || ky_equal_ignoring_case(host, "localhost") ||
        ky_equal_ignoring_case(host, own))
        return true;
    ky_error_set(error, KY_ERROR_USAGE, "'%.100s' is not this machine; leave the host out", host);
    return false;
}

/* This and check_counter() also give the part its proper spelling. */
static bool check_object(KyCounterPath *path, KyError *error)
{
    if (ky_has_wildcard(path->object))
        return true;
    const KyCounterObject *object = ky_counter_object_find(path->object, error);
    if (!object)
        return false;
    path->object = object->name;
    if (object->has_instances == (path->instance != NULL))
        return true;
    if (object->has_instances)
        ky_error_set(error, KY_ERROR_USAGE, "%s needs an instance, as in %s(%s)", object->name,
                     object->name, object->has_total ? "_Total" : "*");
    else
        ky_error_set(error, KY_ERROR_USAGE, "%s has no instances; leave the brackets out",
                     object->name);
    return false;
}

static bool check_counter(KyCounterPath *path, KyError *error)
{
    KyNearest nearest = {.typed = path->counter};
    KyCounterInfo info;
    for (size_t i = 0; ky_counters_describe(i, &info); i++) {
        if (!ky_name_matches(path->object, info.object) ||
            info.has_instances != (path->instance != NULL))
            continue;
        if (ky_name_matches(path->counter, info.counter)) {
            if (!ky_has_wildcard(path->counter))
                path->counter = info.counter;
            return true;
        }
        ky_nearest_offer(&nearest, info.counter);
    }
    ky_error_set(error, KY_ERROR_USAGE, "%.100s has no counter '%.100s'", path->object,
                 path->counter);
    suggest(&nearest, error);
    return false;
}

bool ky_counters_check(const char *text, KyText *spelling, KyError *error)
{
    KyCounterPath path;
    if (!ky_counter_path_parse(text, &path, error))
        return false;
    const bool is_known =
        check_host(path.host, error) && check_object(&path, error) && check_counter(&path, error);
    path.host = NULL;
    if (!is_known)
        ky_error_prefix(error, "%s", text);
    else if (spelling)
        ky_counter_path_format(spelling, &path);
    ky_counter_path_clear(&path);
    return is_known;
}
