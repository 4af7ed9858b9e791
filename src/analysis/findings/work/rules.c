#include "analysis/findings/work/work.h"

/* `commands` is last, as it gives way to what is wrong inside a script's one program. */
const KyRule ky_work_rules[] = {ky_find_interrupt_storms, ky_find_memory_growth, ky_find_commands,
                                NULL};
