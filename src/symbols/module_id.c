#include "symbols/search.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/bytes.h"
#include "base/map.h"

KyModuleIdentity ky_module_identity(const KyModuleId *module)
{
    KyModuleIdentity identity;
    if (module->is_pe && *module->identity == '\0') {
        snprintf(identity.text, sizeof identity.text, "%08" PRIX32 "%" PRIx64, module->timestamp,
                 module->size_bytes);
    } else {
        snprintf(identity.text, sizeof identity.text, "%s", module->identity);
    }
    return identity;
}

/* A trace has thousands of identities, for which printf() is slow. Returns where the digits end. */
static char *put_hex(char *out, uint64_t number, int digit_count)
{
    for (int i = digit_count; i-- > 0; number >>= 4)
        out[i] = "0123456789ABCDEF"[number & 15];
    return out + digit_count;
}

KyModuleIdentity ky_pdb_identity(const uint8_t *guid, uint32_t age)
{
    KyReader in = ky_reader(guid, 16);
    KyModuleIdentity identity;
    char *out = put_hex(identity.text, ky_read_u32(&in), 8);
    out = put_hex(out, ky_read_u16(&in), 4);
    out = put_hex(out, ky_read_u16(&in), 4);
    out = put_hex(out, __builtin_bswap64(ky_read_u64(&in)), 16);
    *put_hex(out, age, 8 - __builtin_clz(age | 1) / 4) = '\0';
    return identity;
}

uint64_t ky_module_key(const char *name, const char *identity)
{
    const uint64_t parts[] = {ky_hash_bytes(name, strlen(name)),
                              ky_hash_bytes(identity, strlen(identity))};
    return ky_hash_bytes(parts, sizeof parts);
}
