/* The threads that exist now, and how busy each has been lately. A KyLive keeps one of these. */
#pragma once

#include "base/memory.h"
#include "event/kymo_events.h"

enum { KY_RECENT_READING_COUNT = 60 };

typedef struct KyLiveThreads KyLiveThreads;

typedef struct {
    uint64_t key; /* not 0, kept through renames, and never used again */
    uint32_t pid, tid;
    char *process_name, *thread_name; /* raw bytes, to be escaped */
    char state;                       /* as in KyTaskTime; '?' before its first reading */
    float cpu_percent;                /* of one core, in the latest reading */
} KyLiveThread;

/* In no order. */
size_t ky_live_threads_count(const KyLiveThreads *threads);
const KyLiveThread *ky_live_threads_at(const KyLiveThreads *threads, size_t index);

/* Replaces the list with the busiest threads: by CPU now, then by how lately they ran. */
typedef KY_ARRAY(const KyLiveThread *) KyLiveThreadList;
void ky_live_threads_busiest(const KyLiveThreads *threads, size_t max_count,
                             KyLiveThreadList *list);

/* How many ran in the latest reading. */
size_t ky_live_threads_busy_count(const KyLiveThreads *threads);

/* Returns NULL if that thread is gone. */
const KyLiveThread *ky_live_threads_find(const KyLiveThreads *threads, uint64_t key);

/* Its CPU percentage in the latest readings, oldest first; NaN in those from before it was seen. */
void ky_live_threads_recent(const KyLiveThreads *threads, const KyLiveThread *thread,
                            float percents[KY_RECENT_READING_COUNT]);

/* "running", "sleeping", "blocked" and so on. */
const char *ky_thread_state_name(char state);

/* For the owner. */
KyLiveThreads *ky_live_threads_new(void);
void ky_live_threads_free(KyLiveThreads *threads);
void ky_live_threads_define(KyLiveThreads *threads, const KyTask *task);
void ky_live_threads_begin_reading(KyLiveThreads *threads);
void ky_live_threads_add_time(KyLiveThreads *threads, const KyTaskTime *time, int64_t interval_ns);
