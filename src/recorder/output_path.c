#include "recorder/output_path.h"

#include <string.h>

#include "base/clock.h"
#include "base/file.h"

enum { FIELD_NAME, FIELD_HOST, FIELD_TIME };

/* The file may be handed to a Windows user, so its name keeps to what both systems allow. */
static void append_file_safe(KyText *path, const char *value)
{
    for (const char *at = value; *at; at++) {
        const bool is_unsafe = (unsigned char)*at < ' ' || strchr("/\\:*?\"<>|", *at) ||
                               (at == value && (*at == '.' || *at == '-'));
        ky_text_append_bytes(path, is_unsafe ? "_" : at, 1);
    }
}

/* Returns what follows the field, or NULL on failure. */
static const char *append_field(KyText *path, const char *at, const KyOutputValues *values,
                                KyError *error)
{
    size_t length = strcspn(at, "}");
    length += at[length] == '}';
    char *typed = ky_strndup(at, length);
    int field;
    const bool is_known =
        ky_parse_choice(typed, (const char *[]){"{name}", "{host}", "{time}", NULL}, &field, error);
    free(typed);
    if (!is_known)
        return NULL;
    const KyShortText time = ky_format_local(values->filetime, "%Y%m%d-%H%M%S");
    append_file_safe(path, field == FIELD_NAME   ? values->name
                           : field == FIELD_HOST ? values->host
                                                 : time.text);
    return at + length;
}

static char *unused_like(const char *path)
{
    const char *dot = strrchr(ky_path_basename(path), '.');
    const int stem_length = (int)(dot ? (size_t)(dot - path) : strlen(path));
    char *candidate = ky_strdup(path);
    for (int number = 2; ky_path_exists(candidate); number++) {
        free(candidate);
        candidate = ky_strdup_printf("%.*s-%d%s", stem_length, path, number, path + stem_length);
    }
    return candidate;
}

char *ky_output_path(const char *pattern, const KyOutputValues *values, KyError *error)
{
    KyText path = {0};
    const char *at = pattern;
    if (at[0] == '~' && (at[1] == '/' || at[1] == '\\')) {
        if (!values->home) {
            ky_error_set(error, KY_ERROR_NOT_FOUND, "there is no home folder for '~' to stand for");
            return NULL;
        }
        ky_text_append(&path, values->home);
        at++;
    }
    while (at && *at) {
        if (*at == '{')
            at = append_field(&path, at, values, error);
        else
            ky_text_append_bytes(&path, at++, 1);
    }

    char *result = NULL;
    if (at && ky_contains_ignoring_case(pattern, "{time}"))
        result = unused_like(ky_text_string(&path));
    else if (at)
        result = ky_text_steal(&path);
    ky_text_clear(&path);
    return result;
}
