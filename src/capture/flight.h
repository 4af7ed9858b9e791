/* The flight buffer: the last records of a stream, within limits of time and memory.
 *
 * What it lets go of becomes the state at its start, so any stretch of it can be a file that stands
 * alone. One thread feeds it, and never waits for a reader's work. Any other may take windows.
 */
#pragma once

#include "base/clock.h"
#include "base/map.h"
#include "event/record.h"

typedef struct KyFlight KyFlight;

/* The clock's origin is the stream's start. A duration of 0 is no limit. The bytes are those of the
 * records; the description of what is alive comes on top. */
KyFlight *ky_flight_new(const KyClock *clock, int64_t duration_ns, uint64_t max_bytes);
void ky_flight_free(KyFlight *flight); /* accepts NULL */

KySink *ky_flight_sink(KyFlight *flight);

/* It has had every record before this time. Windows end there. */
void ky_flight_reach(KyFlight *flight, int64_t time_ticks);

/* For the feeder: lets go of the oldest records until no more is held, or only the newest block. */
void ky_flight_trim(KyFlight *flight, uint64_t max_bytes);

typedef struct {
    int64_t from_ticks, to_ticks; /* what a window could have */
    uint64_t bytes;
} KyFlightSpan;

KyFlightSpan ky_flight_span(KyFlight *flight);

/* About how much is held of that time. */
uint64_t ky_flight_bytes_between(KyFlight *flight, int64_t from_ticks, int64_t to_ticks);

/* Puts just the records of that time in the sink, with no opening, and reads few others. */
void ky_flight_visit(KyFlight *flight, int64_t from_ticks, int64_t to_ticks, KySink *sink);

/* A stretch of the buffer. It keeps its records until it has given them, also those that the buffer
 * lets go of. Free it before the buffer. */
typedef struct KyFlightWindow KyFlightWindow;

/* The times are narrowed to what is held. */
KyFlightWindow *ky_flight_window_new(KyFlight *flight, int64_t from_ticks, int64_t to_ticks);

/* Has the images of only the pids that are keys of the map, which it borrows. Images are most of
 * what describes a machine, so this is much quicker. */
KyFlightWindow *ky_flight_window_new_imaging(KyFlight *flight, int64_t from_ticks, int64_t to_ticks,
                                             const KyMap *imaged_pids);
void ky_flight_window_free(KyFlightWindow *window); /* accepts NULL */

/* The start and the end of its file. */
int64_t ky_flight_window_origin_ticks(const KyFlightWindow *window);
int64_t ky_flight_window_end_ticks(const KyFlightWindow *window);

/* Puts its opening and its records in the file, once. Windows splits stacks: see late_stacks.h. */
void ky_flight_window_play(KyFlightWindow *window, bool splits_stacks, KySink *file);
