/* Figures and names as the sentences of this folder spell them. */
#pragma once

#include "analysis/findings/rule.h"

KyShortText ky_format_cores(double cores); /* 40% of a core, 2.5 cores */

/* Appends such as " for 1.5 s". */
void ky_append_length(KyLifetime times, KyText *out);

/* Appends a sentence on how often it happened, unless that was once. */
void ky_append_repeats(size_t count, int64_t total_ns, KyText *out);
