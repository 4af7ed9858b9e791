/* Bounds-checked reading and writing of little-endian wire data.
 *
 * Going past the end sets `failed` and yields zeros or writes nothing, so a parser can read a
 * whole layout and check once.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "integers are copied without swapping");

typedef struct {
    const uint8_t *at;
    size_t left_bytes;
    bool failed;
} KyReader;

static inline KyReader ky_reader(const void *data, size_t bytes)
{
    return (KyReader){.at = data, .left_bytes = bytes};
}

/* Steps over the bytes and returns where they start, or NULL. */
static inline const uint8_t *ky_read_bytes(KyReader *reader, size_t bytes)
{
    if (bytes > reader->left_bytes || !reader->at) {
        reader->failed |= bytes > 0;
        reader->left_bytes = 0;
        return NULL;
    }
    const uint8_t *start = reader->at;
    reader->at += bytes;
    reader->left_bytes -= bytes;
    return start;
}

static inline void ky_read_into(KyReader *reader, void *target, size_t bytes)
{
    const uint8_t *source = ky_read_bytes(reader, bytes);
    if (source)
        memcpy(target, source, bytes);
    else
        memset(target, 0, bytes);
}

typedef struct {
    uint8_t *data;
    size_t used_bytes, capacity_bytes;
    bool failed;
} KyWriter;

static inline KyWriter ky_writer(void *data, size_t capacity_bytes)
{
    return (KyWriter){.data = data, .capacity_bytes = capacity_bytes};
}

/* Claims the bytes and returns where they start, or NULL. */
static inline uint8_t *ky_write_space(KyWriter *writer, size_t bytes)
{
    if (writer->failed || bytes > writer->capacity_bytes - writer->used_bytes) {
        writer->failed = true;
        return NULL;
    }
    writer->used_bytes += bytes;
    return writer->data + writer->used_bytes - bytes;
}

static inline void ky_write_bytes(KyWriter *writer, const void *source, size_t bytes)
{
    uint8_t *target = ky_write_space(writer, bytes);
    if (target && bytes > 0)
        memcpy(target, source, bytes);
}

static inline void ky_write_zeros(KyWriter *writer, size_t bytes)
{
    uint8_t *target = ky_write_space(writer, bytes);
    if (target)
        memset(target, 0, bytes);
}

/* Defines ky_read_u8 and ky_write_u8, and so on. */
#define KY_DEFINE_SCALAR(name, Type)                                                               \
    static inline Type ky_read_##name(KyReader *reader)                                            \
    {                                                                                              \
        Type value;                                                                                \
        ky_read_into(reader, &value, sizeof value);                                                \
        return value;                                                                              \
    }                                                                                              \
    static inline void ky_write_##name(KyWriter *writer, Type value)                               \
    {                                                                                              \
        ky_write_bytes(writer, &value, sizeof value);                                              \
    }

KY_DEFINE_SCALAR(u8, uint8_t)
KY_DEFINE_SCALAR(u16, uint16_t)
KY_DEFINE_SCALAR(u32, uint32_t)
KY_DEFINE_SCALAR(u64, uint64_t)
KY_DEFINE_SCALAR(i32, int32_t)
KY_DEFINE_SCALAR(i64, int64_t)

static inline uint64_t ky_read_pointer(KyReader *reader, uint8_t pointer_bytes)
{
    return pointer_bytes == 4 ? ky_read_u32(reader) : ky_read_u64(reader);
}

/* NUL-terminated 8-bit text, in place. Yields "" if there is no terminator. */
static inline const char *ky_read_string(KyReader *reader)
{
    const uint8_t *end = reader->left_bytes > 0 ? memchr(reader->at, 0, reader->left_bytes) : NULL;
    const uint8_t *text =
        ky_read_bytes(reader, end ? (size_t)(end - reader->at) + 1 : reader->left_bytes + 1);
    return text ? (const char *)text : "";
}

/* Writes at most max_length bytes of the text, and a NUL. NULL is written as "". */
static inline void ky_write_string(KyWriter *writer, const char *text, size_t max_length)
{
    if (text)
        ky_write_bytes(writer, text, strnlen(text, max_length));
    ky_write_u8(writer, 0);
}

static inline size_t ky_align8(size_t bytes)
{
    return (bytes + 7) & ~(size_t)7;
}
