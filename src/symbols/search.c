#include "symbols/finders.h"

#include <string.h>

#include "base/file.h"
#include "symbols/store_path.h"
#include "symbols/store_system.h"

struct KySymbolFinder {
    KySymbolSearch search;
    KyElfFinder *elf;
    KyPeFinder *pe;
};

KySymbolFinder *ky_symbol_finder_new(const KySymbolSearch *search)
{
    KySymbolFinder *finder = KY_NEW(KySymbolFinder);
    finder->search = *search;
    return finder;
}

void ky_symbol_finder_free(KySymbolFinder *finder)
{
    if (finder && finder->elf)
        ky_elf_finder_free(finder->elf);
    if (finder && finder->pe)
        ky_pe_finder_free(finder->pe);
    free(finder);
}

KySymbolSource *ky_symbol_finder_open(KySymbolFinder *finder, const KyModuleId *module,
                                      KyText *shortfall)
{
    ky_text_reset(shortfall);
    if (finder->search.note_module)
        finder->search.note_module(finder->search.context, module);
    if (finder->search.open_kept)
        return finder->search.open_kept(finder->search.context, module, shortfall);
    if (module->is_pe && !finder->pe)
        finder->pe = ky_pe_finder_new(&finder->search);
    if (!module->is_pe && !finder->elf)
        finder->elf = ky_elf_finder_new(&finder->search);
    return module->is_pe ? ky_pe_finder_open(finder->pe, module, shortfall)
                         : ky_elf_finder_open(finder->elf, module, shortfall);
}

/* How much of an element comes before its first URL, with the star. */
static size_t local_length(const char *element)
{
    const char *url = strstr(element, "://");
    if (!url)
        return strlen(element);
    while (url > element && url[-1] != '*')
        url--;
    return (size_t)(url - element);
}

bool ky_symbol_paths_without_servers(const KyStrings *paths, KyStrings *local)
{
    bool has_server = false;
    for (size_t i = 0; paths && i < paths->count; i++) {
        for (const char *rest = paths->items[i]; *(rest += strspn(rest, ";"));) {
            char *element = ky_strndup(rest, strcspn(rest, ";"));
            rest += strlen(element);
            const bool is_bare = strcmp(element, "debuginfod") == 0;
            const size_t length = local_length(element);
            has_server |= is_bare || element[length] != '\0';
            element[length] = '\0';
            if (local && length > 0)
                ky_strings_add(local, is_bare ? "debuginfod*" : element);
            free(element);
        }
    }
    return has_server;
}

static bool check_debuginfod(const char *list, KyError *error)
{
    char *elements = ky_strdup_printf(";%s;", list), *urls = ky_store_variable("DEBUGINFOD_URLS");
    const bool is_sound = urls || !strstr(elements, ";debuginfod;");
    free(urls);
    free(elements);
    if (!is_sound)
        ky_error_set(error, KY_ERROR_NOT_FOUND,
                     "DEBUGINFOD_URLS names no server; set it, or write debuginfod*URL");
    return is_sound;
}

/* A store is made as needed if another follows it, and so is a cache. */
static bool check_element(const KyPathElement *element, KyError *error)
{
    const char *place = element->places.items[element->places.count - 1];
    if (element->kind == KY_ELEMENT_CACHE || ky_is_url(place) || ky_path_exists(place))
        return true;
    ky_error_set(error, KY_ERROR_NOT_FOUND, "%s does not exist%s", place,
                 strchr(place, ':') && !strchr(place, '\\') ? "; a list is split by ';'" : "");
    return false;
}

bool ky_symbol_paths_check(const KyStrings *paths, KyError *error)
{
    bool is_sound = true;
    for (size_t i = 0; is_sound && i < paths->count; i++) {
        KySymbolPath path = {0};
        ky_symbol_path_add(&path, paths->items[i], NULL, false);
        is_sound = check_debuginfod(paths->items[i], error);
        for (size_t j = 0; is_sound && j < path.count; j++)
            is_sound = check_element(&path.items[j], error);
        ky_symbol_path_clear(&path);
    }
    if (!is_sound)
        ky_error_prefix(error, "--symbols");
    return is_sound;
}
