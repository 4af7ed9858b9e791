#include "base/escape.h"

#include <string.h>

#include "base/utf.h"

typedef struct {
    uint32_t first, last;
} Range;

static bool is_in(uint32_t character, const Range *ranges, size_t count)
{
    for (size_t i = 0; i < count && character >= ranges[i].first; i++) {
        if (character <= ranges[i].last)
            return true;
    }
    return false;
}

bool ky_is_control(uint32_t character)
{
    static const Range ranges[] = {
        {0, 0x1F}, {0x7F, 0x9F}, {0x200E, 0x200F}, {0x2028, 0x202E}, {0x2066, 0x2069}};
    return is_in(character, ranges, KY_COUNT_OF(ranges));
}

/* wcwidth() would tie the layout to the locale, and Windows has none. */
static size_t columns_of(uint32_t character)
{
    static const Range combining[] = {{0x300, 0x36F}, {0x200B, 0x200D}, {0xFE00, 0xFE0F}};
    static const Range wide[] = {{0x1100, 0x115F},  {0x2E80, 0xA4CF}, {0xAC00, 0xD7A3},
                                 {0xF900, 0xFAFF},  {0xFF00, 0xFF60}, {0x1F300, 0x1FAFF},
                                 {0x20000, 0x3FFFD}};
    if (is_in(character, combining, KY_COUNT_OF(combining)))
        return 0;
    return is_in(character, wide, KY_COUNT_OF(wide)) ? 2 : 1;
}

/* Appends one character and returns the columns it takes. */
static size_t append_displayed(KyText *out, const char **text)
{
    const char *start = *text;
    const uint32_t character = ky_utf8_next(text);
    const size_t before = out->count;
    if (character == '\n' || character == '\t' || character == '\r') {
        ky_text_append(out, character == '\n' ? "\\n" : character == '\t' ? "\\t" : "\\r");
    } else if (ky_is_stray_byte(character) || (character < 0x80 && ky_is_control(character))) {
        ky_text_printf(out, "\\x%02x", (unsigned)(character & 0xFF));
    } else if (ky_is_control(character)) {
        ky_text_printf(out, "\\u%04x", (unsigned)character);
    } else {
        ky_text_append_bytes(out, start, (size_t)(*text - start));
        return columns_of(character);
    }
    return out->count - before;
}

/* Of the printable ASCII that the text starts with, which is usually all of it. */
static size_t plain_length(const char *text)
{
    size_t length = 0;
    while (text[length] >= ' ' && text[length] <= '~')
        length++;
    return length;
}

void ky_escape_display(KyText *out, const char *text)
{
    const size_t length = plain_length(text);
    if (length > 0)
        ky_text_append_bytes(out, text, length);
    for (text += length; *text;)
        append_displayed(out, &text);
}

void ky_escape_json(KyText *out, const char *text)
{
    ky_text_append(out, "\"");
    const char *plain = text;
    while (*text) {
        const char *start = text;
        const uint32_t character = ky_utf8_next(&text);
        const bool needs_backslash = character == '"' || character == '\\';
        if (!needs_backslash && !ky_is_control(character) && !ky_is_stray_byte(character))
            continue;
        ky_text_append_bytes(out, plain, (size_t)(start - plain));
        plain = text;
        if (needs_backslash)
            ky_text_printf(out, "\\%c", *start);
        else if (ky_is_stray_byte(character))
            ky_text_printf(out, "\\\\x%02x", (unsigned)(character & 0xFF));
        else
            ky_text_printf(out, "\\u%04x", (unsigned)character);
    }
    ky_text_append(out, plain);
    ky_text_append(out, "\"");
}

void ky_escape_cell(KyText *out, const char *text, char separator)
{
    const char first = text[strspn(text, " ")];
    const bool quoted = strchr(text, separator) || strchr(text, '"');
    if (quoted)
        ky_text_append(out, "\"");
    if (first && strchr("=+-@", first))
        ky_text_append(out, "'");
    const size_t length = quoted ? 0 : plain_length(text);
    if (length > 0)
        ky_text_append_bytes(out, text, length);
    for (text += length; *text;) {
        if (*text == '"')
            ky_text_append(out, "\"");
        append_displayed(out, &text);
    }
    if (quoted)
        ky_text_append(out, "\"");
}

size_t ky_display_width(const char *text)
{
    KyText scratch = {0};
    size_t width = plain_length(text);
    for (text += width; *text;)
        width += append_displayed(&scratch, &text);
    ky_text_clear(&scratch);
    return width;
}

void ky_escape_fitted(KyText *out, const char *text, size_t width)
{
    const bool is_cut = width > 0 && ky_display_width(text) > width;
    size_t room = width - is_cut;
    while (*text) {
        const size_t before = out->count;
        const size_t columns = append_displayed(out, &text);
        if (columns > room) {
            out->count = before;
            break;
        }
        room -= columns;
    }
    ky_text_printf(out, "%s%*s", is_cut ? "\u2026" : "", (int)room, "");
}
