#include "config/json_fields.h"
#include "config/json_file.h"
#include "config/set_file.h"

static json_object *new_value(const KySetField *field, const char *text)
{
    int64_t number;
    if (field->kind == KY_FIELD_SWITCH)
        return json_object_new_boolean(strcmp(text, "true") == 0);
    if (field->kind == KY_FIELD_NUMBER && ky_parse_integer(text, 0, INT64_MAX, &number, NULL))
        return json_object_new_int64(number);
    return ky_json_new_text(text);
}

/* The object that the field belongs in, which is made if need be. */
static json_object *parent_of(const KySetField *field, json_object *root, const char **key)
{
    const char *dot = strchr(field->key, '.');
    *key = dot ? dot + 1 : field->key;
    if (!dot)
        return root;
    char *group = ky_strndup(field->key, (size_t)(dot - field->key));
    json_object *parent = json_object_object_get(root, group);
    if (!parent)
        json_object_object_add(root, group, parent = json_object_new_object());
    free(group);
    return parent;
}

static void add_field(const KySetField *field, const void *owner, json_object *root)
{
    KyStrings values = {0};
    ky_field_spell(field, owner, &values);
    const char *key;
    json_object *parent = parent_of(field, root, &key);
    if (ky_field_is_list(field)) {
        json_object *list = ky_json_add_list(parent, key);
        for (size_t i = 0; i < values.count; i++)
            json_object_array_add(list, new_value(field, values.items[i]));
    } else if (values.count > 0) {
        json_object_object_add(parent, key, new_value(field, values.items[0]));
    }
    ky_strings_clear(&values);
}

/* These stand even with their defaults: scripts look for them, or their absence implies another. */
static bool is_always_written(const char *key, const KyCollectorSet *set, const KySetForm *form)
{
    KyOutputFormat implied = KY_OUTPUT_ETL;
    form->format_of_name(set->output_pattern, &implied);
    return strcmp(key, "counters.paths") == 0 || strcmp(key, "counters.interval") == 0 ||
           strcmp(key, "trace.profiles") == 0 || strcmp(key, "output.mode") == 0 ||
           (strcmp(key, "output.format") == 0 && implied != set->format) ||
           (strcmp(key, "trace.detail") == 0 && ky_set_has_trace(set)) ||
           (strcmp(key, "trace.frequency_hz") == 0 && set->profiles[KY_PROFILE_CPU]);
}

static void add_alerts(const KyCollectorSet *set, const KySetForm *form, json_object *root)
{
    json_object *list = ky_json_add_list(root, "alerts");
    for (size_t i = 0; i < set->alerts.count; i++) {
        json_object *alert = ky_json_append_object(list);
        for (const KySetField *field = form->alert_fields; field->key; field++) {
            if (field->usual != 0 || !ky_field_is_usual(field, &set->alerts.items[i]))
                add_field(field, &set->alerts.items[i], alert);
        }
    }
}

/* What could not be read again is not written. */
static bool check_fields(const KySetField *field, const void *owner, KyError *error)
{
    bool is_sound = true;
    for (; is_sound && field->key; field++) {
        KyStrings values = {0};
        ky_field_spell(field, owner, &values);
        for (size_t i = 0; is_sound && i < values.count; i++) {
            is_sound = !ky_field_has_stray_control(field, values.items[i]);
            if (!is_sound)
                ky_error_set(error, KY_ERROR_FORMAT, "%s: '%.300s' has a control character",
                             field->key, values.items[i]);
        }
        ky_strings_clear(&values);
    }
    return is_sound;
}

bool ky_set_json_format(const KyCollectorSet *set, const KySetForm *form, KyText *out,
                        KyError *error)
{
    bool is_sound = check_fields(form->fields, set, error);
    for (size_t i = 0; is_sound && i < set->alerts.count; i++)
        is_sound = check_fields(form->alert_fields, &set->alerts.items[i], error);
    if (!is_sound)
        return false;

    json_object *root = ky_json_new_root(KY_SET_FILE_VERSION);
    for (const KySetField *field = form->fields; field->key; field++) {
        if (strcmp(field->key, "schedule") == 0 && set->alerts.count > 0)
            add_alerts(set, form, root);
        if (is_always_written(field->key, set, form) || !ky_field_is_usual(field, set))
            add_field(field, set, root);
    }
    char *text = ky_json_format(root, error);
    json_object_put(root);
    if (!text)
        return false;
    ky_text_append(out, text);
    free(text);
    return true;
}
