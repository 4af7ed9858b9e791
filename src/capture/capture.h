/* Runs collectors, each on its own thread and ring, and merges what they produce in time order.
 *
 * One thread owns a capture and pumps it; the collectors never wait for that thread.
 */
#pragma once

#include "base/clock.h"
#include "capture/collector.h"

typedef struct KyCapture KyCapture;

typedef struct {
    KyClock clock;     /* its origin is the capture's start */
    KyBell *crowded;   /* optional: rung when a ring needs pumping soon */
    size_t ring_bytes; /* optional: in place of what each collector asks for */

    /* Optional. Called on a collector's thread after each of its steps; it must not block. */
    void (*stepped)(void *context);
    void *context;
} KyCaptureOptions;

/* Takes the collectors, also on failure. */
KyCapture *ky_capture_start_take(KyCollector *const *collectors, size_t collector_count,
                                 const KyCaptureOptions *options, KyError *error);

/* Has every collector take a step now. */
void ky_capture_wake(KyCapture *capture);

/* Puts every record that is due in the sink. */
void ky_capture_pump(KyCapture *capture, KySink *sink);

/* All that happened before this time has been put in a sink, but for what comes late. */
int64_t ky_capture_reached_ticks(const KyCapture *capture);

/* Finishes the collectors and puts all that is left in the sink, which may be NULL. Returns the
 * time at which it stopped. */
int64_t ky_capture_stop(KyCapture *capture, KySink *sink);

/* Stops it if need be. Closing the kernel's tracepoints takes about 0.2 s. Accepts NULL. */
void ky_capture_free(KyCapture *capture);
