#include "app/sets.h"

#include <string.h>

#include "base/file.h"
#include "base/program.h"
#include "collectors/counters.h"
#include "config/set_file.h"

static bool read_file(const char *path, KyCollectorSet *set, KyError *error)
{
    if (!ky_set_file_read(path, set, error))
        return false;
    for (size_t i = 0; i < set->counter_paths.count; i++) {
        if (!ky_counters_check(set->counter_paths.items[i], NULL, error)) {
            ky_set_clear(set);
            ky_set_file_blame(path, error);
            return false;
        }
    }
    return true;
}

static bool find_builtin_or_file(const char *name, const char *folder, KyCollectorSet *set,
                                 KyError *error)
{
    KyNearest nearest = {.typed = name};
    for (const KyBuiltinSet *builtin = ky_builtin_sets; builtin->name; builtin++) {
        if (ky_equal_ignoring_case(builtin->name, name)) {
            ky_set_init_builtin(set, builtin);
            return true;
        }
        ky_nearest_offer(&nearest, builtin->name);
    }
    if (ky_path_exists(name))
        return read_file(name, set, error);

    ky_error_set(error, KY_ERROR_NOT_FOUND,
                 "there is no set '%.100s' in %s, and the built-in ones are", name,
                 folder ? folder : "your settings");
    for (const KyBuiltinSet *builtin = ky_builtin_sets; builtin->name; builtin++)
        ky_error_append(error, "%s %s", builtin == ky_builtin_sets ? "" : ",", builtin->name);
    ky_nearest_suggest(&nearest, error);
    return false;
}

bool ky_set_find(const char *name, KyCollectorSet *set, KyError *error)
{
    if (ky_path_basename(name) != name || ky_contains_ignoring_case(name, ".json"))
        return read_file(name, set, error);

    char *folder = ky_config_folder("sets");
    char *path = folder ? ky_strdup_printf("%s/%s.json", folder, name) : NULL;
    const bool is_found = path && ky_path_exists(path)
                              ? read_file(path, set, error)
                              : find_builtin_or_file(name, folder, set, error);
    free(path);
    free(folder);
    return is_found;
}
