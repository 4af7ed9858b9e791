/* Which counters PDH has. A counter exists if a query of our own accepts it. */
#include <string.h>

#include "collectors/windows/pdh_calls.h"
#include "collectors/windows/pdh_names.h"
#include "collectors/windows/sources.h"

#include <winperf.h>

enum { DISPLAY_MASK = 0x70000000 };

typedef struct {
    PDH_HQUERY query;
    KyPdhNames names;
    const KyCounterPath *pattern;
    bool with_meanings;
    KyProvidedCounters *found;
} Search;

static bool counts_bytes(const char *name)
{
    return ky_name_matches("bytes*", name) || ky_name_matches("* bytes*", name);
}

/* PDH's type tells the kind of a number, and only the name tells what is counted. */
static KyCounterUnit guess_unit(const KyProvidedCounter *counter)
{
    const bool is_fraction =
        counter->type == PERF_RAW_FRACTION || counter->type == PERF_LARGE_RAW_FRACTION;
    switch (counter->type & DISPLAY_MASK) {
    case PERF_DISPLAY_PER_SEC:
        return counts_bytes(counter->counter) ? KY_COUNTER_BYTES_PER_SECOND : KY_COUNTER_PER_SECOND;
    case PERF_DISPLAY_SECONDS:
        return KY_COUNTER_SECONDS;
    case PERF_DISPLAY_PERCENT:
        if (is_fraction || ky_name_matches("Processor*", counter->object))
            return KY_COUNTER_PERCENT;
        /* Other timers can pass 100. */
        return ky_name_matches("Process *", counter->object) ? KY_COUNTER_PERCENT_OF_CORE
                                                             : KY_COUNTER_COUNT;
    default:
        return counts_bytes(counter->counter) ? KY_COUNTER_BYTES : KY_COUNTER_COUNT;
    }
}

static KyProvidedCounter counter_of(const Search *search, const char *object, const char *name)
{
    return (KyProvidedCounter){.object = (char *)object,
                               .counter = (char *)name,
                               .has_instances = search->pattern->instance != NULL};
}

static PDH_COUNTER_INFO_W *ask(const Search *search, const KyProvidedCounter *counter)
{
    PDH_HCOUNTER handle = ky_pdh_add(search->query, counter);
    if (!handle)
        return NULL;
    PDH_COUNTER_INFO_W *info = ky_pdh_get_info(handle, search->with_meanings);
    ky_windows.PdhRemoveCounter(handle);
    return info;
}

/* Returns whether the counter exists, and adds a copy to the list if the pattern names it. */
static bool try_counter(const Search *search, KyProvidedCounter counter)
{
    const KyCounterObject *object = ky_counter_object_find(counter.object);
    const KyCounterRow *row = ky_counter_row_find(object, counter.counter);
    if ((row && (row->fields & object->own_fields)) ||
        ky_provided_get(search->found, counter.object, counter.counter))
        return true;
    PDH_COUNTER_INFO_W *info = ask(search, &counter);
    if (!info)
        return false;
    if (ky_name_matches(search->pattern->counter, counter.counter)) {
        counter.type = info->dwType;
        counter.unit = row ? row->unit : guess_unit(&counter);
        counter.object = ky_strdup(counter.object);
        counter.counter = ky_strdup(row ? row->name : counter.counter);
        counter.local_path = counter.local_path ? ky_strdup(counter.local_path) : NULL;
        counter.meaning =
            search->with_meanings && info->szExplainText ? ky_narrow(info->szExplainText) : NULL;
        KY_ARRAY_PUSH(search->found, counter);
    }
    free(info);
    return true;
}

/* PDH expands wildcards only in the machine's language. Its tables lead back to English. */
static void try_all_counters(Search *search, const char *object)
{
    const KyProvidedCounter all = counter_of(search, object, "*");
    PDH_COUNTER_INFO_W *info = ask(search, &all);
    if (!info)
        return;
    KyStrings local_names = {0};
    ky_pdh_expand(info->szFullPath, &local_names);
    char *all_path = ky_narrow(info->szFullPath);
    for (size_t i = 0; i < local_names.count; i++) {
        bool has_english_name = false;
        size_t position = 0;
        for (const char *name;
             (name = ky_pdh_names_next(&search->names, local_names.items[i], &position));)
            has_english_name |= try_counter(search, counter_of(search, object, name));
        if (has_english_name)
            continue;
        KyProvidedCounter counter = counter_of(search, object, local_names.items[i]);
        counter.local_path =
            ky_strdup_printf("%.*s%s", (int)strlen(all_path) - 1, all_path, counter.counter);
        try_counter(search, counter);
        free(counter.local_path);
    }
    free(all_path);
    ky_strings_clear(&local_names);
    free(info);
}

/* PDH accepts a path whose brackets do not suit its object, so it has to be asked. */
static bool do_brackets_suit(const Search *search, const char *object)
{
    const char *name = search->pattern->counter;
    const KyProvidedCounter counter =
        counter_of(search, object, ky_has_wildcard(name) ? "*" : name);
    PDH_COUNTER_INFO_W *info = ask(search, &counter);
    const bool has_instances =
        ky_pdh_has_instances(info ? info->szObjectName : NULL, counter.has_instances);
    free(info);
    return has_instances == counter.has_instances;
}

/* `known` is the catalogue's object of that name, if it has one. */
static void search_object(Search *search, const char *name, const KyCounterObject *known)
{
    const KyCounterPath *pattern = search->pattern;
    if (known &&
        (known->has_instances != (pattern->instance != NULL) || known == &ky_process_object ||
         known == &ky_growing_object || known == &ky_thread_object))
        return;
    const bool has_wildcard = ky_has_wildcard(pattern->counter);
    for (size_t i = 0; known && i < known->counter_count; i++) {
        if (ky_name_matches(pattern->counter, known->counters[i].name))
            try_counter(search, counter_of(search, name, known->counters[i].name));
    }
    if (has_wildcard)
        try_all_counters(search, name);
    else if (!ky_counter_row_find(known, pattern->counter))
        try_counter(search, counter_of(search, name, pattern->counter));
}

void ky_provider_find(const KyCounterPath *pattern, bool with_meanings, KyProvidedCounters *found)
{
    Search search = {.pattern = pattern, .with_meanings = with_meanings, .found = found};
    if (ky_windows.PdhOpenQueryW(NULL, 0, &search.query) != ERROR_SUCCESS)
        return;
    for (size_t i = 0; ky_counter_objects[i]; i++) {
        if (ky_name_matches(pattern->object, ky_counter_objects[i]->name))
            search_object(&search, ky_counter_objects[i]->name, ky_counter_objects[i]);
    }
    if (!ky_has_wildcard(pattern->object) && !ky_counter_object_find(pattern->object) &&
        do_brackets_suit(&search, pattern->object))
        search_object(&search, pattern->object, NULL);
    ky_pdh_names_clear(&search.names);
    ky_windows.PdhCloseQuery(search.query);
}
