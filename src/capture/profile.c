#include "capture/profile.h"

#include <errno.h>
#include <string.h>

#include "base/number.h"
#include "base/text.h"

#define BLANKS " \t"
#define HEX_DIGITS "0123456789abcdefABCDEF"

enum { LEVEL_VERBOSE = 5 };

const char *const ky_profile_names[] = {"cpu",    "waits",      "disk",    "files",
                                        "faults", "interrupts", "network", "virtual-memory",
                                        "heap",   "power",      NULL};

static const char *const kernel_flags[] = {
    "PROC_THREAD", "LOADER",      "PROFILE",  "CSWITCH",   "DISPATCHER",   "DISK_IO",
    "FILE_IO",     "HARD_FAULTS", "DPC",      "INTERRUPT", "NETWORKTRACE", "VIRT_ALLOC",
    "Base",        "Diag",        "DiagEasy", "Latency",   "SysProf",      NULL};

static bool parse_guid(const char *text, KyGuid *guid)
{
    static const size_t lengths[] = {8, 4, 4, 4, 12};
    const bool has_braces = *text == '{';
    uint64_t parts[KY_COUNT_OF(lengths)];
    text += has_braces;
    for (size_t i = 0; i < KY_COUNT_OF(lengths); i++) {
        if ((i > 0 && *text++ != '-') || strspn(text, HEX_DIGITS) != lengths[i])
            return false;
        parts[i] = strtoull(text, NULL, 16);
        text += lengths[i];
    }
    *guid = (KyGuid)KY_GUID(parts[0], parts[1], parts[2], parts[3], parts[4]);
    return strcmp(text, has_braces ? "}" : "") == 0;
}

static bool parse_name(const char *text, KyProvider *provider, KyError *error)
{
    text += strspn(text, BLANKS);
    size_t length = strlen(text);
    while (length > 0 && strchr(BLANKS, text[length - 1]))
        length--;
    if (length == (*text == '*') || length >= sizeof provider->name) {
        ky_error_set(error, KY_ERROR_USAGE, "a provider needs a GUID, or a name of up to %zu bytes",
                     sizeof provider->name - 1);
        return false;
    }
    text = memcpy(provider->name, text, length);
    provider->name[length] = '\0';
    provider->has_guid = parse_guid(text, &provider->guid);
    const bool is_like_guid =
        *text == '{' || (length >= 32 && strspn(text, HEX_DIGITS "-") == length);
    if (ky_parse_choice(text, kernel_flags, &(int){0}, NULL)) {
        ky_error_set(error, KY_ERROR_USAGE, "'%s' is one of xperf's kernel flags; use --profile",
                     text);
        return false;
    }
    if (is_like_guid && !provider->has_guid) {
        ky_error_set(error, KY_ERROR_USAGE,
                     "'%s' is not a GUID, which has groups of 8, 4, 4, 4 and 12 hex digits", text);
        return false;
    }
    return true;
}

static bool parse_unsigned(const char *text, uint64_t *value)
{
    const bool is_hex = text[0] == '0' && ky_ascii_lower(text[1]) == 'x';
    const char *digits = is_hex ? text + 2 : text;
    errno = 0;
    *value = strtoull(digits, NULL, is_hex ? 16 : 10);
    return *digits && digits[strspn(digits, is_hex ? HEX_DIGITS : "0123456789")] == '\0' &&
           errno == 0;
}

static bool parse_keywords(const char *text, KyProvider *provider, KyError *error)
{
    if (strcmp(text, "*") == 0 || parse_unsigned(text, &provider->keywords))
        return true;
    ky_error_set(error, KY_ERROR_USAGE, "'%.100s' is not a mask of keywords, such as 0x10", text);
    return false;
}

static bool parse_level(const char *text, KyProvider *provider, KyError *error)
{
    static const char *const names[] = {"critical", "error", "warning", "info", "verbose", NULL};
    uint64_t number;
    int index;
    if (ky_parse_choice(text, names, &index, NULL)) {
        provider->level = (uint8_t)(index + 1);
    } else if (parse_unsigned(text, &number) && number <= UINT8_MAX) {
        provider->level = (uint8_t)number;
    } else {
        ky_error_set(error, KY_ERROR_USAGE,
                     "'%.100s' is not a level: give critical, error, warning, info, verbose, or a "
                     "number up to 255",
                     text);
        return false;
    }
    return true;
}

static bool parse_stack(const char *text, KyProvider *provider, KyError *error)
{
    provider->wants_stacks =
        ky_equal_ignoring_case(text, "stack") || ky_equal_ignoring_case(text, "'stack'");
    if (!provider->wants_stacks)
        ky_error_set(error, KY_ERROR_USAGE, "only 'stack' can follow the level, not '%.100s'",
                     text);
    return provider->wants_stacks;
}

bool ky_provider_parse(const char *text, KyProvider *provider, KyError *error)
{
    static bool (*const parsers[])(const char *, KyProvider *, KyError *) = {
        parse_name, parse_keywords, parse_level, parse_stack};
    KyProvider parsed = {.keywords = UINT64_MAX, .level = LEVEL_VERBOSE};
    bool is_valid = true;
    for (size_t i = 0; is_valid && i < KY_COUNT_OF(parsers); i++) {
        const size_t length = i + 1 < KY_COUNT_OF(parsers) ? strcspn(text, ":") : strlen(text);
        char *part = ky_strndup(text, length);
        is_valid = (i > 0 && length == 0) || parsers[i](part, &parsed, error);
        free(part);
        text += length + (text[length] == ':');
    }
    if (is_valid)
        *provider = parsed;
    return is_valid;
}
