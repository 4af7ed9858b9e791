#include "config/json_file.h"

#include <string.h>

#include "base/escape.h"
#include "base/number.h"
#include "base/utf.h"
#include "config/text_file.h"

static json_object *fail_at(const char *text, size_t offset, const char *cause, KyError *error)
{
    size_t line = 1;
    for (size_t i = 0; i < offset && text[i]; i++)
        line += text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n');
    ky_error_set(error, KY_ERROR_FORMAT, "line %zu: %s", line, cause);
    return NULL;
}

static const char *describe(enum json_tokener_error fault)
{
    if (fault == json_tokener_error_parse_string)
        return "a backslash inside a string must be doubled, as in \"\\\\Memory\\\\Cache Bytes\"";
    if (fault == json_tokener_error_parse_eof || fault == json_tokener_continue)
        return "it ends too soon: a closing quote or bracket is missing";
    return json_tokener_error_desc(fault);
}

/* A word processor puts them in. Only one that the parser has come to can be at fault. */
static bool has_curly_quote(const char *text, size_t fault_offset)
{
    static const char *const quotes[] = {"\u201C", "\u201D", "\u201E", "\u2018"};
    bool is_found = false;
    for (size_t i = 0; i < KY_COUNT_OF(quotes); i++) {
        const char *quote = strstr(text, quotes[i]);
        is_found |= quote && (size_t)(quote - text) <= fault_offset;
    }
    return is_found;
}

/* json-c takes nearly a kilobyte for each object, even an empty one. */
static bool check_object_count(const char *text, KyError *error)
{
    enum { MOST_OBJECTS = 200000 };
    size_t count = 0;
    for (; *text; text++)
        count += *text == '{';
    if (count > MOST_OBJECTS)
        ky_error_set(error, KY_ERROR_LIMIT, "it has more than %d objects", MOST_OBJECTS);
    return count <= MOST_OBJECTS;
}

json_object *ky_json_parse(const char *text, size_t bytes, KyError *error)
{
    const size_t valid_bytes = ky_valid_utf8_bytes(text);
    if (valid_bytes < bytes)
        return fail_at(text, valid_bytes, "it is not UTF-8 text; save it as UTF-8", error);
    if (text[strspn(text, " \t\r\n")] == '\0') {
        ky_error_set(error, KY_ERROR_FORMAT, "it is empty");
        return NULL;
    }
    if (!check_object_count(text, error))
        return NULL;

    /* The newline ends a comment on the last line. */
    char *ended = ky_strdup_printf("%s\n", text);
    json_tokener *tokener = json_tokener_new();
    json_object *root = json_tokener_parse_ex(tokener, ended, (int)bytes + 2);
    const enum json_tokener_error fault = json_tokener_get_error(tokener);
    const size_t end = json_tokener_get_parse_end(tokener);
    json_tokener_free(tokener);
    free(ended);

    const char *cause = fault != json_tokener_success                  ? describe(fault)
                        : !json_object_is_type(root, json_type_object) ? "it is not a JSON object"
                        : end < bytes ? "text follows the closing bracket"
                                      : NULL;
    if (!cause)
        return root;
    json_object_put(root);
    fail_at(text, end, cause, error);
    if (fault != json_tokener_success && has_curly_quote(text, end))
        ky_error_append(error, "; it has curly quotes, and JSON needs straight ones (\")");
    return NULL;
}

json_object *ky_json_file_read(const char *path, KyError *error)
{
    KyText text = {0};
    json_object *root = NULL;
    if (ky_text_file_read(path, KY_JSON_FILE_MAX_BYTES, &text, error)) {
        root = ky_json_parse(ky_text_string(&text), text.count, error);
        if (!root)
            ky_error_prefix(error, "cannot read %s", path);
    }
    ky_text_clear(&text);
    return root;
}

/* json-c escapes only what JSON forbids, and a terminal obeys more than that. */
static char *escape_controls(const char *json)
{
    KyText out = {0};
    while (*json) {
        const char *start = json;
        const uint32_t character = ky_utf8_next(&json);
        if (character > '~' && ky_is_control(character))
            ky_text_printf(&out, "\\u%04x", (unsigned)character);
        else
            ky_text_append_bytes(&out, start, (size_t)(json - start));
    }
    ky_text_append(&out, "\n");
    return ky_text_steal(&out);
}

char *ky_json_format(json_object *root, KyError *error)
{
    const int style =
        JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE;
    char *text = escape_controls(json_object_to_json_string_ext(root, style));
    if (strlen(text) <= KY_JSON_FILE_MAX_BYTES)
        return text;
    free(text);
    ky_error_set(error, KY_ERROR_LIMIT, "it would be over the limit of %s",
                 ky_format_size(KY_JSON_FILE_MAX_BYTES).text);
    return NULL;
}
