/* A growing string, and small questions about strings. A zeroed KyText is empty. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"
#include "base/memory.h"

typedef KY_ARRAY(char) KyText; /* count leaves out the NUL */

void ky_text_append(KyText *text, const char *tail);
void ky_text_append_bytes(KyText *text, const char *tail, size_t length);
void ky_text_printf(KyText *text, const char *format, ...) KY_PRINTF(2, 3);

/* Never NULL. Valid until the text changes. */
const char *ky_text_string(const KyText *text);

/* Hands the string to the caller and leaves the text empty. */
char *ky_text_steal(KyText *text);
void ky_text_reset(KyText *text); /* keeps the memory */
void ky_text_clear(KyText *text);

char *ky_strdup_printf(const char *format, ...) KY_PRINTF(1, 2);

/* Case is folded for ASCII only, so no locale can change the answer. */
static inline char ky_ascii_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}
bool ky_equal_ignoring_case(const char *a, const char *b);
bool ky_contains_ignoring_case(const char *text, const char *part);
bool ky_has_prefix(const char *text, const char *prefix);

/* Finds what a mistyped name probably meant. Set `typed`, zero the rest, offer each real name. */
typedef struct {
    const char *typed;
    const char *best; /* borrowed; NULL while nothing is near */
    size_t best_distance;
} KyNearest;

void ky_nearest_offer(KyNearest *nearest, const char *name);

/* Appends "; did you mean 'NAME'?" if a name was near. */
bool ky_nearest_suggest(const KyNearest *nearest, KyError *error);

/* Finds the text, in any case, in a NULL-terminated list. The error is one of usage. */
bool ky_parse_choice(const char *text, const char *const *choices, int *index, KyError *error);
