/* Asks long work on another thread to stop. A zeroed KyCancel has not been requested. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

typedef struct {
    atomic_bool requested;
} KyCancel;

static inline void ky_cancel_request(KyCancel *cancel)
{
    atomic_store(&cancel->requested, true);
}

/* Accepts NULL, for work that cannot be cancelled. */
static inline bool ky_cancel_requested(const KyCancel *cancel)
{
    return cancel && atomic_load_explicit(&cancel->requested, memory_order_relaxed);
}
