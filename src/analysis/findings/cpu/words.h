/* Figures and names as the sentences of this folder spell them. */
#pragma once

#include "base/number.h"
#include "trace/trace.h"

KyShortText ky_format_cores(double cores);   /* 40% of a core, 2.5 cores */
KyShortText ky_format_time(int64_t time_ns); /* 784 ms, 1.44 s */

/* Appends such as " for 1.5 s, from 3.2 s on". */
void ky_append_stretch(KyLifetime times, KyText *out);

/* Appends a sentence on how often it happened, unless that was once. */
void ky_append_repeats(size_t count, int64_t total_ns, KyText *out);
