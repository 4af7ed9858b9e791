#include "config/set_field.h"

#include <inttypes.h>
#include <stdio.h>

enum { LEVEL_VERBOSE = 5 };

static const char *const switch_choices[] = {"false", "true", NULL};

typedef struct {
    const char *suffix;
    uint64_t factor;
} Unit;

/* The last unit is for what none of the others divides. */
static KyShortText spell_in_units(uint64_t value, const Unit *units, size_t count)
{
    const Unit *unit = units;
    while (unit < units + count - 1 && value % unit->factor != 0)
        unit++;
    KyShortText result;
    snprintf(result.text, sizeof result.text, "%s%s",
             ky_format_number((double)value / (double)unit->factor, 3).text, unit->suffix);
    return result;
}

KyShortText ky_spell_duration(int64_t duration_ns)
{
    static const Unit units[] = {{"d", 86400 * KY_NS_PER_SECOND},
                                 {"h", 3600 * KY_NS_PER_SECOND},
                                 {"m", 60 * KY_NS_PER_SECOND},
                                 {"s", KY_NS_PER_SECOND},
                                 {"ms", KY_NS_PER_MS},
                                 {"us", 1000}};
    return spell_in_units((uint64_t)duration_ns, units, KY_COUNT_OF(units));
}

KyShortText ky_spell_size(uint64_t bytes)
{
    static const Unit units[] = {{"GiB", 1 << 30}, {"GB", 1000000000}, {"MiB", 1 << 20},
                                 {"MB", 1000000},  {"KiB", 1 << 10},   {"KB", 1000},
                                 {"B", 1}};
    return spell_in_units(bytes, units, KY_COUNT_OF(units));
}

char *ky_spell_provider(const KyProvider *provider)
{
    const bool has_level = provider->wants_stacks || provider->level != LEVEL_VERBOSE;
    KyText text = {0};
    ky_text_append(&text, provider->name);
    if (provider->keywords != UINT64_MAX)
        ky_text_printf(&text, ":0x%" PRIx64, provider->keywords);
    else if (has_level)
        ky_text_append(&text, ":");
    if (has_level)
        ky_text_printf(&text, ":%u%s", provider->level, provider->wants_stacks ? ":stack" : "");
    return ky_text_steal(&text);
}

bool ky_field_has_stray_control(const KySetField *field, const char *text)
{
    return !field->is_verbatim && strpbrk(text, "\b\f\n\r\t");
}

bool ky_field_is_list(const KySetField *field)
{
    return field->kind == KY_FIELD_TEXTS || field->kind == KY_FIELD_PROFILES ||
           field->kind == KY_FIELD_PROVIDERS;
}

static bool is_numeric(const KySetField *field)
{
    return field->kind <= KY_FIELD_SWITCH;
}

static void *member_of(const KySetField *field, const void *owner)
{
    return (char *)owner + field->offset;
}

static int64_t load_number(const KySetField *field, const void *owner)
{
    const void *member = member_of(field, owner);
    return field->bytes == sizeof(bool)       ? *(const bool *)member
           : field->bytes == sizeof(uint32_t) ? *(const uint32_t *)member
                                              : *(const int64_t *)member;
}

static void store_number(const KySetField *field, void *owner, int64_t value)
{
    void *member = member_of(field, owner);
    if (field->bytes == sizeof(bool))
        *(bool *)member = value != 0;
    else if (field->bytes == sizeof(uint32_t))
        *(uint32_t *)member = (uint32_t)value;
    else
        *(int64_t *)member = value;
}

static bool parse_size(const KySetField *field, const char *text, int64_t *value, KyError *error)
{
    uint64_t bytes;
    if (!ky_parse_size(text, &bytes, error))
        return false;
    *value = (int64_t)bytes;
    if (*value >= field->least && (field->most == 0 || *value <= field->most))
        return true;
    const KyShortText least = ky_spell_size((uint64_t)field->least);
    if (field->most > 0) {
        ky_error_set(error, KY_ERROR_USAGE, "'%.100s' is not from %s to %s", text, least.text,
                     ky_spell_size((uint64_t)field->most).text);
    } else {
        ky_error_set(error, KY_ERROR_USAGE, "'%.100s' is too small; the least is %s", text,
                     ky_format_size((uint64_t)field->least).text);
    }
    if (text[strspn(text, "0123456789")] == '\0')
        ky_error_append(error, "; a bare number is bytes");
    return false;
}

static const char *const *choices_of(const KySetField *field)
{
    return field->kind == KY_FIELD_SWITCH ? switch_choices : field->choices;
}

static bool parse_number(const KySetField *field, const char *text, int64_t *value, KyError *error)
{
    if (choices_of(field)) {
        int index = 0;
        const bool is_known = ky_parse_choice(text, choices_of(field), &index, error);
        *value = index;
        return is_known;
    }
    *value = 0;
    if (field->usual == 0 && ky_equal_ignoring_case(text, "none"))
        return true;
    return field->kind == KY_FIELD_TIME ? ky_parse_duration_from(text, field->least, value, error)
           : field->kind == KY_FIELD_SIZE
               ? parse_size(field, text, value, error)
               : ky_parse_integer(text, field->least, field->most, value, error);
}

static bool check_text(const KySetField *field, const char *text, KyError *error)
{
    if (*text == '\0' && !field->is_verbatim)
        ky_error_set(error, KY_ERROR_USAGE, "it is empty");
    else if (field->most > 0 && strlen(text) > (size_t)field->most)
        ky_error_set(error, KY_ERROR_USAGE, "it is over the limit of %d bytes", (int)field->most);
    else
        return !field->check || field->check(text, error);
    return false;
}

static bool add_profiles(KyCollectorSet *set, const char *text, KyError *error)
{
    bool is_valid = true;
    for (const char *at = text; is_valid && at; at = strchr(at, ',')) {
        at += strspn(at, ", ");
        char *name = ky_strndup(at, strcspn(at, ","));
        is_valid = ky_set_add_profile(set, name, error);
        free(name);
    }
    return is_valid;
}

bool ky_field_read(const KySetField *field, void *owner, const char *text, KyError *error)
{
    if (is_numeric(field)) {
        int64_t value;
        const bool is_valid = parse_number(field, text, &value, error);
        if (is_valid)
            store_number(field, owner, value);
        return is_valid;
    }
    if (!check_text(field, text, error))
        return false;
    void *member = member_of(field, owner);
    switch (field->kind) {
    case KY_FIELD_TEXT:
        ky_string_set(member, *text ? text : NULL);
        return true;
    case KY_FIELD_TEXTS:
        ky_strings_add(member, text);
        return true;
    case KY_FIELD_CONDITION:
        return ky_condition_parse(text, member, error);
    case KY_FIELD_PROFILES:
        return add_profiles(owner, text, error);
    case KY_FIELD_PROVIDERS:
        return ky_set_add_provider(owner, text, error);
    default:
        return field->read(member, text, error);
    }
}

void ky_field_reset(const KySetField *field, void *owner)
{
    void *member = member_of(field, owner);
    if (field->kind == KY_FIELD_TEXT)
        ky_string_set(member, NULL);
    else if (field->kind == KY_FIELD_TEXTS)
        ky_strings_clear(member);
    else if (field->kind == KY_FIELD_CONDITION)
        ky_condition_clear(member);
    else if (field->kind == KY_FIELD_PROVIDERS)
        KY_ARRAY_CLEAR(&((KyCollectorSet *)owner)->providers);
    else if (is_numeric(field))
        store_number(field, owner, field->usual);
    else
        memset(member, 0, field->bytes);
}

static void spell_single(const KySetField *field, const void *owner, KyText *out)
{
    const void *member = member_of(field, owner);
    const int64_t number = is_numeric(field) ? load_number(field, owner) : 0;
    if (choices_of(field))
        ky_text_append(out, choices_of(field)[number]);
    else if (field->kind == KY_FIELD_TIME && number != 0)
        ky_text_append(out, ky_spell_duration(number).text);
    else if (field->kind == KY_FIELD_SIZE && number != 0)
        ky_text_append(out, ky_spell_size((uint64_t)number).text);
    else if (number != 0)
        ky_text_printf(out, "%" PRId64, number);
    else if (field->kind == KY_FIELD_TEXT && *(char *const *)member)
        ky_text_append(out, *(char *const *)member);
    else if (field->kind == KY_FIELD_CONDITION && ((const KyCondition *)member)->path)
        ky_condition_format(out, member);
    else if (field->kind == KY_FIELD_OTHER)
        field->spell(member, out);
}

void ky_field_spell(const KySetField *field, const void *owner, KyStrings *values)
{
    if (field->kind == KY_FIELD_TEXTS) {
        const KyStrings *texts = member_of(field, owner);
        for (size_t i = 0; i < texts->count; i++)
            ky_strings_add(values, texts->items[i]);
    } else if (field->kind == KY_FIELD_PROFILES) {
        for (int i = 0; i < KY_PROFILE_COUNT; i++) {
            if (((const KyCollectorSet *)owner)->profiles[i])
                ky_strings_add(values, ky_profile_names[i]);
        }
    } else if (field->kind == KY_FIELD_PROVIDERS) {
        const KyCollectorSet *set = owner;
        for (size_t i = 0; i < set->providers.count; i++)
            KY_ARRAY_PUSH(values, ky_spell_provider(&set->providers.items[i]));
    } else {
        KyText text = {0};
        spell_single(field, owner, &text);
        if (text.count > 0)
            ky_strings_add(values, text.items);
        ky_text_clear(&text);
    }
}

bool ky_field_is_usual(const KySetField *field, const void *owner)
{
    if (is_numeric(field))
        return load_number(field, owner) == field->usual;
    KyStrings values = {0};
    ky_field_spell(field, owner, &values);
    const bool is_absent = values.count == 0;
    ky_strings_clear(&values);
    return is_absent;
}

char *ky_field_get(const KySetField *field, const void *owner)
{
    KyStrings values = {0};
    ky_field_spell(field, owner, &values);
    KyText text = {0};
    ky_text_append(&text, "");
    for (size_t i = 0; i < values.count; i++)
        ky_text_printf(&text, "%s%s", i > 0 ? "\n" : "", values.items[i]);
    ky_strings_clear(&values);
    return ky_text_steal(&text);
}

static bool replace_with(const KySetField *field, void *owner, const KyStrings *values,
                         KyError *error)
{
    ky_field_reset(field, owner);
    bool is_valid = true;
    for (size_t i = 0; is_valid && i < values->count; i++)
        is_valid = ky_field_read(field, owner, values->items[i], error);
    return is_valid;
}

static void split_typed(const KySetField *field, const char *text, KyStrings *values)
{
    for (const char *at = text; *at;) {
        at += field->is_verbatim ? 0 : strspn(at, " \t");
        const size_t line_length = ky_field_is_list(field) ? strcspn(at, "\r\n") : strlen(at);
        size_t length = line_length;
        while (!field->is_verbatim && length > 0 && strchr(" \t\r\n", at[length - 1]))
            length--;
        if (length > 0)
            KY_ARRAY_PUSH(values, ky_strndup(at, length));
        at += line_length + (at[line_length] != '\0');
    }
}

bool ky_field_put(const KySetField *field, void *owner, const char *text, KyError *error)
{
    KyStrings old = {0}, typed = {0};
    ky_field_spell(field, owner, &old);
    split_typed(field, text, &typed);
    const bool is_valid = replace_with(field, owner, &typed, error);
    if (!is_valid)
        replace_with(field, owner, &old, NULL);
    ky_strings_clear(&old);
    ky_strings_clear(&typed);
    return is_valid;
}
