/* Keeps names, paths and notes as text wherever they are shown. Each function appends. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/text.h"

/* Also true of the characters that break lines or reorder text. */
bool ky_is_control(uint32_t character);

/* One line of valid UTF-8 for a terminal or a label. Control characters, characters that reorder
 * text and stray bytes are spelled out, as in \n, \u202e and \xff. */
void ky_escape_display(KyText *out, const char *text);

/* A JSON string, with its quotes. A stray byte is spelled out as the four characters \xff. */
void ky_escape_json(KyText *out, const char *text);

/* A text cell of a CSV or TSV row, escaped as for display and quoted if need be. One that a
 * spreadsheet would run as a formula gets a leading apostrophe. */
void ky_escape_cell(KyText *out, const char *text, char separator);

/* Escapes for display into exactly `width` terminal columns: padded, or cut with an ellipsis. */
void ky_escape_fitted(KyText *out, const char *text, size_t width);

/* The terminal columns that the text takes once it is escaped for display. */
size_t ky_display_width(const char *text);
