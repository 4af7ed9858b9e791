#include "counter/path.h"

#include <string.h>

#include "base/number.h"

enum { NO_INDEX = -1, ANY_INDEX = -2 };

/* An instance's name, and what follows its '#'. */
typedef struct {
    size_t name_length;
    int64_t index;
} Numbered;

static char *find_instance_end(char *instance, char separator)
{
    char *last = NULL;
    for (char *at = instance; (at = strchr(at, ')')); at++) {
        if (at[1] == separator)
            last = at;
    }
    return last;
}

/* Cuts the text into its parts, and returns NULL or what is wrong with it. */
static const char *split(char *at, KyCounterPath *path)
{
    const char separator = *at++;
    if (separator != '\\' && separator != '/')
        return "it does not start with \\ or /";
    if (*at == separator) {
        path->host = ++at;
        at = strchr(at, separator);
        if (!at || at == path->host)
            return "it needs a host and then an object";
        *at++ = '\0';
    }

    path->object = at;
    at += strcspn(at, (char[]){'(', separator, '\0'});
    if (at == path->object)
        return "it names no object";
    if (*at == '(') {
        *at++ = '\0';
        path->instance = at;
        at = find_instance_end(at, separator);
        if (!at)
            return "its instance is not followed by a closing bracket and a counter";
        *at++ = '\0';
    }
    if (*at == '\0' || at[1] == '\0')
        return "it names no counter";
    *at++ = '\0';
    path->counter = at;

    /* Spelled with backslashes, as it is stored, it would be another path. */
    if (strchr(path->object, '\\') || (path->host && strchr(path->host, '\\')) ||
        (path->instance && strstr(path->counter, ")\\")))
        return "it has both / and \\ between its parts";
    return NULL;
}

bool ky_counter_path_parse(const char *text, KyCounterPath *path, KyError *error)
{
    KyCounterPath parsed = {.storage = ky_strdup(text)};
    const char *fault = split(parsed.storage, &parsed);
    if (fault) {
        ky_error_set(error, KY_ERROR_USAGE,
                     "'%.300s' is not a counter path: %s; write one in double quotes, like "
                     "\"/Processor(_Total)/%% Processor Time\"",
                     text, fault);
        free(parsed.storage);
        return false;
    }
    *path = parsed;
    return true;
}

void ky_counter_path_clear(KyCounterPath *path)
{
    free(path->storage);
    *path = (KyCounterPath){0};
}

void ky_counter_path_format(KyText *out, const KyCounterPath *path)
{
    if (path->host)
        ky_text_printf(out, "\\\\%s", path->host);
    ky_text_printf(out, "\\%s", path->object);
    if (path->instance)
        ky_text_printf(out, "(%s)", path->instance);
    ky_text_printf(out, "\\%s", path->counter);
}

bool ky_has_wildcard(const char *pattern)
{
    return pattern && strchr(pattern, '*');
}

/* Only the last star ever needs to be tried again, which keeps this from being exponential. */
static bool glob(const char *pattern, size_t pattern_length, const char *name, size_t name_length)
{
    size_t p = 0, n = 0, after_star = 0, retry = 0;
    while (n < name_length) {
        if (p < pattern_length && pattern[p] == '*') {
            after_star = ++p;
            retry = n;
        } else if (p < pattern_length && ky_ascii_lower(pattern[p]) == ky_ascii_lower(name[n])) {
            p++, n++;
        } else if (after_star > 0) {
            p = after_star;
            n = ++retry;
        } else {
            return false;
        }
    }
    while (p < pattern_length && pattern[p] == '*')
        p++;
    return p == pattern_length;
}

bool ky_name_matches(const char *pattern, const char *name)
{
    return glob(pattern, strlen(pattern), name, strlen(name));
}

bool ky_pattern_allows_prefix(const char *pattern, const char *prefix)
{
    while (*prefix && *pattern != '*' && ky_ascii_lower(*pattern) == ky_ascii_lower(*prefix))
        pattern++, prefix++;
    return !*prefix || *pattern == '*';
}

static Numbered split_index(const char *instance)
{
    const char *mark = strrchr(instance, '#');
    int64_t index = ANY_INDEX;
    if (mark && (strcmp(mark, "#*") == 0 || ky_parse_integer(mark + 1, 0, INT64_MAX, &index, NULL)))
        return (Numbered){(size_t)(mark - instance), index};
    return (Numbered){strlen(instance), NO_INDEX};
}

bool ky_instance_matches(const char *pattern, const char *instance)
{
    if (!pattern || !instance)
        return pattern == instance;
    Numbered wanted = split_index(pattern);
    const Numbered found = split_index(instance);
    if (wanted.index == NO_INDEX)
        wanted.index = ky_has_wildcard(pattern) ? ANY_INDEX : 0;
    return (wanted.index == ANY_INDEX || wanted.index == KY_MAX(found.index, 0)) &&
           glob(pattern, wanted.name_length, instance, found.name_length);
}

bool ky_counter_path_matches(const KyCounterPath *pattern, const KyCounterPath *path)
{
    return ky_name_matches(pattern->object, path->object) &&
           ky_name_matches(pattern->counter, path->counter) &&
           ky_instance_matches(pattern->instance, path->instance);
}

void ky_instance_format(KyText *out, const char *name, uint32_t index)
{
    ky_text_append(out, name);

    /* A program that is really called a#1 must not pass for the second one called a. */
    if (index > 0 || split_index(name).index != NO_INDEX)
        ky_text_printf(out, "#%u", index);
}

bool ky_counter_text_matches(const char *pattern, const char *path)
{
    KyCounterPath pattern_parts = {0}, parts = {0};
    const bool is_match = ky_counter_path_parse(pattern, &pattern_parts, NULL) &&
                          ky_counter_path_parse(path, &parts, NULL) &&
                          ky_counter_path_matches(&pattern_parts, &parts);
    ky_counter_path_clear(&pattern_parts);
    ky_counter_path_clear(&parts);
    return is_match;
}
