/* One member of a collector set or of an alert as text, which flags, files and editors share.
 *
 * An owner is the KyCollectorSet or the KyAlert that has the member. Errors are of usage.
 */
#pragma once

#include "recorder/set.h"

typedef enum {
    KY_FIELD_TIME,      /* int64_t nanoseconds */
    KY_FIELD_SIZE,      /* uint64_t bytes */
    KY_FIELD_NUMBER,    /* uint32_t or uint64_t */
    KY_FIELD_CHOICE,    /* an enumeration */
    KY_FIELD_SWITCH,    /* bool, spelled true or false */
    KY_FIELD_TEXT,      /* char * */
    KY_FIELD_CONDITION, /* KyCondition */
    KY_FIELD_TEXTS,     /* KyStrings */
    KY_FIELD_PROFILES,
    KY_FIELD_PROVIDERS,
    KY_FIELD_OTHER, /* plain data, with a reader and a speller of its own */
} KyFieldKind;

typedef struct {
    const char *key;    /* in a set file: "stop.duration", or within an alert "cool_down" */
    const char *option; /* of `kymo record`, without its dashes; NULL if it has none */
    size_t offset, bytes;
    int64_t usual;       /* 0 for a limit that can be absent, which "none" spells */
    int64_t least, most; /* of a number, or the most bytes of a text; 0 for no bound */
    const char *const *choices;
    bool (*check)(const char *text, KyError *error); /* optional */
    bool (*read)(void *member, const char *text, KyError *error);
    void (*spell)(const void *member, KyText *out); /* nothing if it is absent */
    KyFieldKind kind;
    bool is_verbatim; /* spaces around it, and control characters, are meant */
} KySetField;

bool ky_field_is_list(const KySetField *field);

/* Whether the text has what a set file takes for the result of a single backslash. */
bool ky_field_has_stray_control(const KySetField *field, const char *text);

/* Sets the member, or adds to it if it is a list. */
bool ky_field_read(const KySetField *field, void *owner, const char *text, KyError *error);

/* Empties a list, and gives any other member its default. */
void ky_field_reset(const KySetField *field, void *owner);

/* Adds what reading would need to make the member: nothing if it is absent. */
void ky_field_spell(const KySetField *field, const void *owner, KyStrings *values);

/* Whether it is as resetting would leave it. */
bool ky_field_is_usual(const KySetField *field, const void *owner);

/* For an editor: a list has an item on each line, and "" is the default or none. The caller frees
 * the text. A failure leaves the member as it was. */
char *ky_field_get(const KySetField *field, const void *owner);
bool ky_field_put(const KySetField *field, void *owner, const char *text, KyError *error);

/* Exact, and as short as can be: 90s, 2h, 512MB, 64KiB. */
KyShortText ky_spell_duration(int64_t duration_ns);
KyShortText ky_spell_size(uint64_t bytes);

/* NAME[:KEYWORDS[:LEVEL[:stack]]], without the parts that are defaults. The caller frees it. */
char *ky_spell_provider(const KyProvider *provider);
