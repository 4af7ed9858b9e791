/* Questions about paths, which the catalogue answers or else the provider. */
#include <string.h>

#include "collectors/counter_sources.h"
#include "collectors/counters.h"
#include "collectors/growth.h"
#include "collectors/provider.h"

void ky_counters_add_basic(KyStrings *paths)
{
    static const char *const basic[] = {
        "\\Processor(*)\\% Processor Time",
        "\\Processor(_Total)\\% User Time",
        "\\Processor(_Total)\\% Privileged Time",
        "\\Processor(_Total)\\% Interrupt Time",
        "\\Processor(_Total)\\% DPC Time",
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
    ky_strings_add(paths, KY_GROWING_PATH);
}

bool ky_counters_describe(size_t index, KyCounterInfo *info)
{
    for (size_t i = 0; ky_counter_objects[i]; i++) {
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

const char *ky_counters_describe_object(const char *object)
{
    const KyCounterObject *known = ky_counter_object_find(object);
    return known && known->meaning ? known->meaning : "";
}

const char *ky_counters_object_needs(const char *object)
{
    const KyCounterObject *known = ky_counter_object_find(object);
    return known ? known->needs : NULL;
}

static void suggest(const KyNearest *nearest, KyError *error)
{
    if (!ky_nearest_suggest(nearest, error))
        ky_error_append(error, "; 'kymo counters' lists what there is");
}

const KyCounterObject *ky_counter_object_find(const char *name)
{
    size_t i = 0;
    while (ky_counter_objects[i] && !ky_equal_ignoring_case(name, ky_counter_objects[i]->name))
        i++;
    return ky_counter_objects[i];
}

const KyCounterRow *ky_counter_row_find(const KyCounterObject *object, const char *name)
{
    for (size_t i = 0; object && i < object->counter_count; i++) {
        if (ky_equal_ignoring_case(name, object->counters[i].name))
            return &object->counters[i];
    }
    return NULL;
}

/* Everything that the provider has in an object, or with that name in it. */
static KyProvidedCounters ask_provider(const char *object, bool has_instances, const char *counter)
{
    KyProvidedCounters found = {0};
    ky_provider_find(&(KyCounterPath){.object = object,
                                      .instance = has_instances ? "*" : NULL,
                                      .counter = counter},
                     false, &found);
    return found;
}

static bool is_provided(const char *object, bool has_instances, const char *counter)
{
    KyProvidedCounters found = ask_provider(object, has_instances, counter);
    const bool is_found = found.count > 0;
    ky_provided_clear(&found);
    return is_found;
}

void ky_counters_visit_others(const char *object, const char *counter, KyCounterVisit visit,
                              void *context)
{
    KyProvidedCounters found = {0};
    ky_provider_find(&(KyCounterPath){.object = object, .instance = "*", .counter = counter}, true,
                     &found);
    if (found.count == 0 || ky_has_wildcard(object))
        ky_provider_find(&(KyCounterPath){.object = object, .counter = counter}, true, &found);
    for (size_t i = 0; i < found.count; i++) {
        const KyProvidedCounter *other = &found.items[i];
        if (!ky_counter_row_find(ky_counter_object_find(other->object), other->counter))
            visit(&(KyCounterInfo){other->object, other->counter,
                                   other->meaning ? other->meaning : "", other->unit,
                                   other->has_instances},
                  context);
    }
    ky_provided_clear(&found);
}

static bool check_host(const char *host, KyError *error)
{
    if (!host || strcmp(host, ".") == 0 || ky_equal_ignoring_case(host, "localhost") ||
        ky_is_own_host(host))
        return true;
    ky_error_set(error, KY_ERROR_USAGE, "'%.100s' is not this machine; leave the host out", host);
    return false;
}

static void explain_brackets(const KyCounterPath *path, bool has_total, KyError *error)
{
    if (path->instance)
        ky_error_set(error, KY_ERROR_USAGE, "%.100s has no instances; leave the brackets out",
                     path->object);
    else
        ky_error_set(error, KY_ERROR_USAGE, "%.100s needs an instance, as in %.100s(%s)",
                     path->object, path->object, has_total ? "_Total" : "*");
}

static bool check_other_object(const KyCounterPath *path, KyError *error)
{
    const bool has_instance = path->instance != NULL;
    if (is_provided(path->object, has_instance, path->counter) ||
        is_provided(path->object, has_instance, "*"))
        return true;
    if (is_provided(path->object, !has_instance, "*")) {
        explain_brackets(path, false, error);
        return false;
    }
    KyNearest nearest = {.typed = path->object};
    for (size_t i = 0; ky_counter_objects[i]; i++)
        ky_nearest_offer(&nearest, ky_counter_objects[i]->name);
    ky_error_set(error, KY_ERROR_USAGE, "there is no counter object '%.100s'", path->object);
    suggest(&nearest, error);
    return false;
}

/* This and check_counter() also give a part from the catalogue its proper spelling. */
static bool check_object(KyCounterPath *path, KyError *error)
{
    if (ky_has_wildcard(path->object))
        return true;
    const KyCounterObject *object = ky_counter_object_find(path->object);
    if (!object)
        return check_other_object(path, error);
    path->object = object->name;
    if (object->has_instances == (path->instance != NULL))
        return true;
    explain_brackets(path, object->has_total, error);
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
    if (is_provided(path->object, path->instance != NULL, path->counter))
        return true;

    KyProvidedCounters others = ask_provider(path->object, path->instance != NULL, "*");
    for (size_t i = 0; i < others.count; i++)
        ky_nearest_offer(&nearest, others.items[i].counter);
    ky_error_set(error, KY_ERROR_USAGE, "%.100s has no counter '%.100s'", path->object,
                 path->counter);
    suggest(&nearest, error);
    ky_provided_clear(&others);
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
