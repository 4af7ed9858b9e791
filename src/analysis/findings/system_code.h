/* Tells the system's code from a program's own, so that a finding can name the latter. */
#pragma once

#include "trace/trace.h"

bool ky_frame_is_kernels(const KyTrace *trace, uint32_t frame);

/* The kernel, the loader, a language's base library or an allocator; also the mark of a cut. */
bool ky_frame_is_system(const KyTrace *trace, uint32_t frame);

/* For such code that is linked or inlined into a program. */
bool ky_function_is_system(const char *name);
