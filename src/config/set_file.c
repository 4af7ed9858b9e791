#include "config/set_file.h"

#include "config/json_fields.h"
#include "config/json_file.h"
#include "config/json_lines.h"
#include "config/text_file.h"

typedef struct {
    const KySetForm *form;
    KyCollectorSet *set;
    KyText place; /* the path of the value that is being read, and so of a fault */
} Reader;

bool ky_set_text_read(const char *path, KyText *text, KyError *error)
{
    return ky_text_file_read(path, KY_SET_FILE_MAX_BYTES, text, error);
}

/* Returns what leave() takes. */
static size_t enter(Reader *reader, const char *key)
{
    const size_t length = reader->place.count;
    ky_text_printf(&reader->place, "%s%s", length > 0 ? "." : "", key);
    return length;
}

static void leave(Reader *reader, size_t length)
{
    reader->place.items[reader->place.count = length] = '\0';
}

static bool check_spelling(const KySetField *field, json_object *value, KyError *error)
{
    const json_type type = json_object_get_type(value);
    const char *text = json_object_get_string(value);
    if (type != json_type_string && type != json_type_int && type != json_type_double &&
        !(field->kind == KY_FIELD_SWITCH && type == json_type_boolean)) {
        ky_error_set(error, KY_ERROR_FORMAT, "expected a string or a number, and found %.100s",
                     json_object_to_json_string(value));
    } else if (type == json_type_string &&
               strlen(text) != (size_t)json_object_get_string_len(value)) {
        ky_error_set(error, KY_ERROR_FORMAT, "it has a NUL character");
    } else if (ky_field_has_stray_control(field, text)) {
        ky_error_set(error, KY_ERROR_FORMAT,
                     "it has a control character; a backslash inside a string must be doubled");
    } else {
        return true;
    }
    return false;
}

/* Values are read as text, so that "interval": 5 and "frequency_hz": "1000" mean what they say. */
static bool read_scalar(const KySetField *field, void *owner, json_object *value, KyError *error)
{
    char *text = NULL;
    if (json_object_object_get_ex(value, "hex", NULL))
        ky_json_read_text(value, &text, error);
    else if (check_spelling(field, value, error))
        text = field->is_verbatim ? ky_strdup(json_object_get_string(value)) : ky_json_spell(value);
    const bool is_valid = text && ky_field_read(field, owner, text, error);
    free(text);
    return is_valid;
}

static bool read_field(Reader *reader, const KySetField *field, void *owner, json_object *value,
                       KyError *error)
{
    const bool is_array = json_object_is_type(value, json_type_array);
    if (!is_array && owner != reader->set && ky_field_is_list(field)) {
        ky_error_set(error, KY_ERROR_FORMAT,
                     "expected a list, such as [\"program\", \"argument\"]; no shell splits it");
        return false;
    }
    if (!is_array || !ky_field_is_list(field))
        return read_scalar(field, owner, value, error);
    for (size_t i = 0; i < json_object_array_length(value); i++) {
        const size_t length = enter(reader, ky_format_number((double)i, 0).text);
        if (!read_scalar(field, owner, json_object_array_get_idx(value, i), error))
            return false;
        leave(reader, length);
    }
    return true;
}

/* Adds the keys that an object has if its fields' keys start with the prefix, and NULL. */
static void list_keys(const KySetField *fields, const char *prefix, KyStrings *keys)
{
    for (const KySetField *field = fields; field->key; field++) {
        if (!ky_has_prefix(field->key, prefix))
            continue;
        const char *rest = field->key + strlen(prefix);
        char *key = ky_strndup(rest, strcspn(rest, "."));
        if (keys->count == 0 || strcmp(keys->items[keys->count - 1], key) != 0)
            ky_strings_add(keys, key);
        free(key);
    }
    KY_ARRAY_PUSH(keys, NULL);
}

static bool check_keys(Reader *reader, const KySetField *fields, const char *prefix,
                       json_object *object, KyError *error)
{
    KyStrings keys = {0};
    if (fields == reader->form->fields && *prefix == '\0') {
        ky_strings_add(&keys, "version");
        ky_strings_add(&keys, "alerts");
    }
    list_keys(fields, prefix, &keys);
    const char *unknown = NULL;
    const bool is_sound =
        ky_json_find_unknown_key(object, (const char *const *)keys.items, &unknown, error);
    if (unknown)
        enter(reader, unknown);
    ky_strings_clear(&keys);
    return is_sound;
}

static bool read_object(Reader *reader, const KySetField *fields, const char *prefix, void *owner,
                        json_object *object, KyError *error);

static bool read_alerts(Reader *reader, json_object *value, KyError *error)
{
    const bool is_array = json_object_is_type(value, json_type_array);
    for (size_t i = 0; i < (is_array ? json_object_array_length(value) : 1); i++) {
        const size_t length =
            is_array ? enter(reader, ky_format_number((double)i, 0).text) : reader->place.count;
        if (!read_object(reader, reader->form->alert_fields, "", ky_set_add_alert(reader->set),
                         is_array ? json_object_array_get_idx(value, i) : value, error))
            return false;
        leave(reader, length);
    }
    return true;
}

static bool read_member(Reader *reader, const KySetField *fields, const char *key, void *owner,
                        json_object *value, KyError *error)
{
    for (const KySetField *field = fields; field->key; field++) {
        if (strcmp(field->key, key) == 0)
            return read_field(reader, field, owner, value, error);
    }
    if (strcmp(key, "alerts") == 0)
        return read_alerts(reader, value, error);
    char *prefix = ky_strdup_printf("%s.", key);
    const bool is_valid =
        strcmp(key, "version") == 0 || read_object(reader, fields, prefix, owner, value, error);
    free(prefix);
    return is_valid;
}

static bool read_object(Reader *reader, const KySetField *fields, const char *prefix, void *owner,
                        json_object *object, KyError *error)
{
    if (!check_keys(reader, fields, prefix, object, error))
        return false;
    json_object_iter member;
    json_object_object_foreachC(object, member)
    {
        const size_t length = enter(reader, member.key);
        char *key = ky_strdup_printf("%s%s", prefix, member.key);
        const bool is_valid =
            !member.val || read_member(reader, fields, key, owner, member.val, error);
        free(key);
        if (!is_valid) {
            ky_error_prefix(error, "%s", member.key);
            return false;
        }
        leave(reader, length);
    }
    return true;
}

/* The default profile is for a trace that names none, and for a set of neither trace nor counters.
 */
static void imply_format_and_profile(const Reader *reader, json_object *root)
{
    KyCollectorSet *set = reader->set;
    if (!json_object_object_get(json_object_object_get(root, "output"), "format"))
        reader->form->format_of_name(set->output_pattern, &set->format);
    json_object *trace = json_object_object_get(root, "trace");
    if (set->format == KY_OUTPUT_ETL && (trace ? !json_object_object_get_ex(trace, "profiles", NULL)
                                               : !json_object_object_get(root, "counters")))
        set->profiles[KY_PROFILE_CPU] = true;
}

static bool read_set(Reader *reader, json_object *root, KyError *error)
{
    /* A newer file's keys are unknown here, and its version says why. */
    enter(reader, "version");
    if (json_object_object_get(root, "version") &&
        !ky_json_check_version(root, KY_SET_FILE_VERSION, error))
        return false;
    leave(reader, 0);
    if (!read_object(reader, reader->form->fields, "", reader->set, root, error) ||
        !ky_json_require(root, "version", "1", error) ||
        !ky_json_require(root, "name", "\"my-set\"", error))
        return false;
    imply_format_and_profile(reader, root);
    KyShortText key;
    if (reader->form->finish(reader->set, &key, error))
        return true;
    enter(reader, key.text);
    return false;
}

bool ky_set_json_parse(const KyText *text, const KySetForm *form, KyCollectorSet *set,
                       KyError *error)
{
    json_object *root = ky_json_parse(ky_text_string(text), text->count, error);
    if (!root)
        return false;
    KyJsonLines lines = {0};
    ky_json_lines_find(ky_text_string(text), &lines);
    const KyJsonLine *repeat = ky_json_lines_repeat(&lines);
    if (repeat)
        ky_error_set(error, KY_ERROR_FORMAT, "'%s' is given twice; keep one", repeat->path);

    ky_set_init(set);
    set->profiles[KY_PROFILE_CPU] = false;
    Reader reader = {form, set, {0}};
    const bool is_valid = !repeat && read_set(&reader, root, error);
    if (!is_valid) {
        ky_error_prefix(error, "line %u",
                        repeat ? repeat->line
                               : ky_json_line_of(&lines, ky_text_string(&reader.place)));
        ky_set_clear(set);
    }
    ky_text_clear(&reader.place);
    ky_json_lines_clear(&lines);
    json_object_put(root);
    return is_valid;
}
