/* Text inside Kymo is bytes that are usually UTF-8; in NT records it is UTF-16.
 *
 * Linux names need not be valid UTF-8. A stray byte B becomes the lone surrogate 0xDC00 + B and
 * comes back as B, so a name survives a trip through a file exactly.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/arena.h"
#include "base/bytes.h"

enum { KY_STRAY_BYTE_BASE = 0xDC00, KY_REPLACEMENT_CHARACTER = 0xFFFD };

/* Steps over one character of NUL-terminated text and returns it; a stray byte as above. */
uint32_t ky_utf8_next(const char **text);

static inline bool ky_is_stray_byte(uint32_t character)
{
    return character >= KY_STRAY_BYTE_BASE + 0x80 && character <= KY_STRAY_BYTE_BASE + 0xFF;
}

/* Reads NUL-terminated UTF-16LE. */
const char *ky_read_utf16(KyReader *reader, KyArena *arena);

/* Reads a field of unit_count units, whose text ends at its first NUL if it has one. */
const char *ky_read_utf16_field(KyReader *reader, size_t unit_count, KyArena *arena);

/* Writes at most max_units of the text, and a NUL. NULL is written as "". */
void ky_write_utf16(KyWriter *writer, const char *text, size_t max_units);

/* Writes exactly unit_count units, padded with NULs. */
void ky_write_utf16_field(KyWriter *writer, const char *text, size_t unit_count);
