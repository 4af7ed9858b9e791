#include "analysis/findings/capture/flaws.h"

const KyRule ky_capture_rules[] = {ky_find_missing_symbols, ky_find_broken_stacks,
                                   ky_find_lost_events, ky_find_damage, NULL};
