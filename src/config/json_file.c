#include "config/json_file.h"

#include <string.h>

#include "base/file.h"
#include "base/utf.h"

static void decode_byte_order_mark(KyText *text)
{
    const bool is_big_endian = ky_has_prefix(ky_text_string(text), "\xFE\xFF");
    if (is_big_endian || ky_has_prefix(ky_text_string(text), "\xFF\xFE")) {
        for (size_t i = 0; is_big_endian && i + 1 < text->count; i += 2) {
            const char high = text->items[i];
            text->items[i] = text->items[i + 1];
            text->items[i + 1] = high;
        }
        KyArena arena = {0};
        KyReader reader = ky_reader(text->items, text->count);
        const char *decoded = ky_read_utf16_field(&reader, text->count / 2, &arena);
        ky_text_reset(text);
        ky_text_append(text, decoded);
        ky_arena_clear(&arena);
    }
    if (ky_has_prefix(ky_text_string(text), "\xEF\xBB\xBF"))
        memset(text->items, ' ', 3);
}

static json_object *fail_at(const char *text, size_t offset, const char *cause, KyError *error)
{
    size_t line = 1;
    for (size_t i = 0; i < offset && text[i]; i++)
        line += text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n');
    ky_error_set(error, KY_ERROR_FORMAT, "line %zu: %s", line, cause);
    return NULL;
}

static size_t valid_utf8_bytes(const char *text)
{
    const char *valid_end = text;
    for (const char *at = text; *at && !ky_is_stray_byte(ky_utf8_next(&at));)
        valid_end = at;
    return (size_t)(valid_end - text);
}

static const char *describe(enum json_tokener_error fault)
{
    if (fault == json_tokener_error_parse_string)
        return "a backslash inside a string must be doubled, as in \"\\\\Memory\\\\Cache Bytes\"";
    if (fault == json_tokener_error_parse_eof || fault == json_tokener_continue)
        return "it ends too soon: a closing quote or bracket is missing";
    return json_tokener_error_desc(fault);
}

static json_object *parse(const char *text, size_t bytes, KyError *error)
{
    const size_t valid_bytes = valid_utf8_bytes(text);
    if (valid_bytes < bytes)
        return fail_at(text, valid_bytes, "it is not UTF-8 text; save it as UTF-8", error);
    if (text[strspn(text, " \t\r\n")] == '\0') {
        ky_error_set(error, KY_ERROR_FORMAT, "it is empty");
        return NULL;
    }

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
    return fail_at(text, end, cause, error);
}

json_object *ky_json_file_read(const char *path, KyError *error)
{
    KyText text = {0};
    json_object *root = NULL;
    if (ky_file_read_all(path, KY_JSON_FILE_MAX_BYTES, &text, error)) {
        decode_byte_order_mark(&text);
        root = parse(ky_text_string(&text), text.count, error);
        if (!root)
            ky_error_prefix(error, "cannot read %s", path);
    }
    ky_text_clear(&text);
    return root;
}
