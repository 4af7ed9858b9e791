/* The trace's counters, as the rules of this folder read them. */
#pragma once

#include "analysis/findings/rule.h"

#define KY_PROCESSOR_TIME "% Processor Time"
#define KY_QUEUE_LENGTH "Processor Queue Length"
#define KY_SOME_STALLED "% Some Stalled Time"

/* Case is ignored. A NULL instance is any, or none. */
bool ky_series_is(const KyTrace *trace, const KyTraceSeries *series, const char *object,
                  const char *instance, const char *counter);

/* These take one of this host, which is a series' own or 0, and return NULL if there is none. */
const KyTraceSeries *ky_series_find(const KyTrace *trace, uint32_t host, const char *object,
                                    const char *instance, const char *counter);
const KyTraceSeries *ky_series_find_total(const KyTrace *trace, uint32_t host);

/* Over the readings' intervals, or with `of_moments` of the readings that were taken in the
 * stretch. NaN if there are none; the series may be NULL. */
double ky_series_mean(const KyTraceSeries *series, KyLifetime times, bool of_moments);

/* The range in which a query finds the readings whose intervals overlap a stretch. */
KyLifetime ky_series_range(const KyTraceSeries *series, KyLifetime times);

/* Initializes a query that lists those. */
void ky_series_query(const KyTrace *trace, const KyTraceSeries *series, KyLifetime times,
                     KyQuery *query);

/* A log can hold any number, so this one is cut to what sums of times can hold. */
static inline int64_t ky_ns_from_real(double time_ns)
{
    return time_ns > 0 ? (int64_t)KY_MIN(time_ns, 1e18) : 0;
}

/* The part of a reading's interval that lies in a stretch. */
int64_t ky_reading_overlap_ns(const KyTraceReading *reading, KyLifetime times);
