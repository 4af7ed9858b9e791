#include "base/utf.h"

#include "base/memory.h"

enum { HIGH_SURROGATE = 0xD800, LOW_SURROGATE = 0xDC00, SURROGATE_END = 0xE000 };
enum { FIRST_PAIRED = 0x10000, LAST_CHARACTER = 0x10FFFF };

static bool is_surrogate(uint32_t character)
{
    return character >= HIGH_SURROGATE && character < SURROGATE_END;
}

uint32_t ky_utf8_next(const char **text)
{
    static const uint32_t smallest[] = {0, 0x80, 0x800, FIRST_PAIRED};
    const uint8_t *at = (const uint8_t *)(*text)++;
    if (at[0] < 0x80)
        return at[0];

    const uint32_t stray = KY_STRAY_BYTE_BASE + (uint32_t)at[0];
    if (at[0] < 0xC0 || at[0] >= 0xF8)
        return stray;
    const int tail_count = at[0] >= 0xF0 ? 3 : at[0] >= 0xE0 ? 2 : 1;
    uint32_t character = at[0] & (0x3Fu >> tail_count);
    for (int i = 1; i <= tail_count; i++) {
        if ((at[i] & 0xC0) != 0x80)
            return stray;
        character = character << 6 | (at[i] & 0x3Fu);
    }
    if (character < smallest[tail_count] || character > LAST_CHARACTER || is_surrogate(character))
        return stray;
    *text += tail_count;
    return character;
}

static char *put_utf8(char *out, uint32_t character)
{
    if (character < 0x80 || ky_is_stray_byte(character)) {
        *out++ = (char)(character & 0xFF);
        return out;
    }
    if (is_surrogate(character))
        character = KY_REPLACEMENT_CHARACTER;
    int tail_count = character >= FIRST_PAIRED ? 3 : character >= 0x800 ? 2 : 1;
    *out++ = (char)((0xFF80u >> tail_count & 0xFF) | character >> 6 * tail_count);
    while (tail_count-- > 0)
        *out++ = (char)(0x80 | (character >> 6 * tail_count & 0x3F));
    return out;
}

/* Nearly all text is ASCII, which is taken this many units at a time. */
enum { RUN_UNITS = 8 };
typedef uint16_t WideRun __attribute__((vector_size(2 * RUN_UNITS)));
typedef uint8_t NarrowRun __attribute__((vector_size(RUN_UNITS)));

/* How many of the first units are ASCII, and no NUL. */
static size_t count_ascii(const uint8_t *units, size_t unit_count)
{
    size_t count = 0;
    for (; count + RUN_UNITS <= unit_count; count += RUN_UNITS) {
        WideRun run;
        memcpy(&run, units + 2 * count, sizeof run);
        const NarrowRun others = __builtin_convertvector((run | (run - 1)) >> 7 != 0, NarrowRun);
        uint64_t bits;
        memcpy(&bits, &others, sizeof bits);
        if (bits != 0)
            return count + (size_t)__builtin_ctzll(bits) / 8;
    }
    while (count < unit_count && units[2 * count] - 1u < 0x7F && units[2 * count + 1] == 0)
        count++;
    return count;
}

static void copy_ascii(const uint8_t *units, size_t count, char *out)
{
    for (size_t i = 0; count < RUN_UNITS && i < count; i++)
        out[i] = (char)units[2 * i];
    for (size_t i = 0; count >= RUN_UNITS && i < count; i += RUN_UNITS) {
        const size_t start = KY_MIN(i, count - RUN_UNITS); /* the last run may overlap */
        WideRun run;
        memcpy(&run, units + 2 * start, sizeof run);
        const NarrowRun bytes = __builtin_convertvector(run, NarrowRun);
        memcpy(out + start, &bytes, sizeof bytes);
    }
}

static const char *convert(const uint8_t *field, size_t unit_count, size_t ascii_count,
                           KyArena *arena)
{
    char *text = ky_arena_alloc(arena, ascii_count + (unit_count - ascii_count) * 3 + 1);
    copy_ascii(field, ascii_count, text);
    char *out = text + ascii_count;
    KyReader units = ky_reader(field + 2 * ascii_count, 2 * (unit_count - ascii_count));
    for (uint32_t character; (character = ky_read_u16(&units)) != 0;) {
        if (character >= HIGH_SURROGATE && character < LOW_SURROGATE) {
            KyReader ahead = units;
            const uint32_t low = ky_read_u16(&ahead);
            if (low >= LOW_SURROGATE && low < SURROGATE_END) {
                character = FIRST_PAIRED + ((character & 0x3FF) << 10 | (low & 0x3FF));
                units = ahead;
            }
        }
        out = put_utf8(out, character);
    }
    *out = '\0';
    return text;
}

const char *ky_read_utf16_field(KyReader *reader, size_t unit_count, KyArena *arena)
{
    const uint8_t *field = ky_read_bytes(reader, unit_count * 2);
    return field ? convert(field, unit_count, count_ascii(field, unit_count), arena) : "";
}

const char *ky_read_utf16(KyReader *reader, KyArena *arena)
{
    const size_t ascii_count = count_ascii(reader->at, reader->left_bytes / 2);
    size_t unit_count = ascii_count + 1;
    KyReader ahead = *reader;
    ky_read_bytes(&ahead, 2 * ascii_count);
    while (ky_read_u16(&ahead) != 0)
        unit_count++;
    const uint8_t *field = ky_read_bytes(reader, unit_count * 2);
    return field ? convert(field, unit_count, ascii_count, arena) : "";
}

static size_t write_units(KyWriter *writer, const char *text, size_t max_units)
{
    size_t unit_count = 0;
    while (text && *text) {
        const uint32_t character = ky_utf8_next(&text);
        const bool paired = character >= FIRST_PAIRED;
        if (unit_count + 1 + paired > max_units)
            break;
        if (paired) {
            ky_write_u16(writer, (uint16_t)(HIGH_SURROGATE + ((character - FIRST_PAIRED) >> 10)));
            ky_write_u16(writer, (uint16_t)(LOW_SURROGATE + (character & 0x3FF)));
        } else {
            ky_write_u16(writer, (uint16_t)character);
        }
        unit_count += 1u + paired;
    }
    return unit_count;
}

void ky_write_utf16(KyWriter *writer, const char *text, size_t max_units)
{
    write_units(writer, text, max_units);
    ky_write_u16(writer, 0);
}

void ky_write_utf16_field(KyWriter *writer, const char *text, size_t unit_count)
{
    ky_write_zeros(writer, 2 * (unit_count - write_units(writer, text, unit_count - 1)));
}
