#include "collectors/growth.h"

#include "base/number.h"
#include "base/program.h"
#include "base/text.h"

#define YOUTH_NS (500 * KY_NS_PER_MS)
#define PATIENCE_NS (600 * KY_NS_PER_SECOND)

enum { RESIDENT_STEP_BYTES = 2 << 20, VIRTUAL_STEP_BYTES = 16 << 20 };

/* Returns whether it is growing now. */
static bool update(KyGrowth *growth, const KyProcessSize *size, int64_t now_ns)
{
    if (!growth->is_known && size->is_newborn)
        growth->is_known = true;
    const bool is_first = !growth->is_known, goes_on = growth->is_growing;
    const bool has_grown =
        size->resident_bytes >= growth->resident_bytes + (goes_on ? 1 : RESIDENT_STEP_BYTES) ||
        size->virtual_bytes >= growth->virtual_bytes + (goes_on ? 1 : VIRTUAL_STEP_BYTES);
    if (is_first || (goes_on && !has_grown && now_ns - growth->grew_ns >= PATIENCE_NS)) {
        *growth = (KyGrowth){true, false, size->resident_bytes, size->virtual_bytes, 0};
    } else if (has_grown) {
        *growth = (KyGrowth){true, true, KY_MAX(growth->resident_bytes, size->resident_bytes),
                             KY_MAX(growth->virtual_bytes, size->virtual_bytes), now_ns};
    } else if (!goes_on) {
        growth->resident_bytes = KY_MIN(growth->resident_bytes, size->resident_bytes);
        growth->virtual_bytes = KY_MIN(growth->virtual_bytes, size->virtual_bytes);
    }
    return growth->is_growing;
}

KyInstance *ky_growth_add(const KyObjectReading *reading, KyGrowth *growth,
                          const KyProcessSize *size, int64_t now_ns)
{
    /* A build's many brief commands are not worth a series each, and our buffers fill by design. */
    if (!update(growth, size, now_ns) || size->age_ns < YOUTH_NS || size->pid == ky_own_pid())
        return NULL;
    char *name = ky_strdup_printf("%s:%u", size->name, (unsigned)size->pid);
    KyInstance *instance = ky_reading_add(reading, size->key, name);
    instance->id = size->pid;
    free(name);
    return instance;
}
