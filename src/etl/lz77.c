#include "etl/lz77.h"

enum { NO_NIBBLE = -1, MIN_MATCH_BYTES = 3 };

/* Each field that is full continues in a wider one. Two matches share a byte of nibbles. */
static size_t read_length(KyReader *in, size_t length, int *spare_nibble)
{
    if (length < 7)
        return length;
    int nibble = *spare_nibble;
    *spare_nibble = NO_NIBBLE;
    if (nibble == NO_NIBBLE) {
        const uint8_t pair = ky_read_u8(in);
        nibble = pair & 15;
        *spare_nibble = pair >> 4;
    }
    if (nibble < 15)
        return length + (size_t)nibble;
    const uint8_t extra = ky_read_u8(in);
    if (extra < 255)
        return length + 15 + extra;
    length = ky_read_u16(in);
    return length > 0 ? length : ky_read_u32(in);
}

static bool copy_match(KyReader *in, KyWriter *out, int *spare_nibble)
{
    const uint16_t token = ky_read_u16(in);
    const size_t distance = (size_t)(token >> 3) + 1;
    const size_t length = read_length(in, token & 7, spare_nibble) + MIN_MATCH_BYTES;
    uint8_t *target = in->failed || distance > out->used_bytes ? NULL : ky_write_space(out, length);
    if (!target)
        return false;
    const uint8_t *source = target - distance;
    if (distance >= length) {
        memcpy(target, source, length);
    } else {
        for (size_t i = 0; i < length; i++)
            target[i] = source[i];
    }
    return true;
}

bool ky_lz77_expand(const void *packed, size_t packed_bytes, KyWriter *out)
{
    KyReader in = ky_reader(packed, packed_bytes);
    int spare_nibble = NO_NIBBLE;
    while (in.left_bytes > 0 && !out->failed) {
        const uint32_t flags = ky_read_u32(&in);
        for (uint32_t bit = UINT32_C(1) << 31; bit != 0 && in.left_bytes > 0; bit >>= 1) {
            if (!(flags & bit))
                ky_write_u8(out, ky_read_u8(&in));
            else if (!copy_match(&in, out, &spare_nibble))
                return false;
        }
    }
    return !in.failed && !out->failed;
}
