#include "app/rewind/code_store.h"

#include "base/clock.h"
#include "base/thread.h"
#include "capture/queue.h"

typedef struct {
    uint32_t pid;
    bool has_key;
    uint64_t key;
    int64_t from_ticks, to_ticks; /* its first name, and when it was found gone or KY_NEVER */
    KyQueue records;
} Owner;

struct KyCodeStore {
    KySink sink;
    KyMutex *mutex;
    KY_ARRAY(Owner) owners;
    KyArena scratch;
};

/* The last names come after their process has ended. */
static Owner *owner_of(KyCodeStore *store, uint32_t pid, int64_t since_ticks)
{
    for (size_t i = 0; i < store->owners.count; i++) {
        Owner *owner = &store->owners.items[i];
        if (owner->pid == pid && since_ticks <= owner->to_ticks)
            return owner;
    }
    KY_ARRAY_PUSH(&store->owners,
                  (Owner){.pid = pid, .from_ticks = since_ticks, .to_ticks = KY_NEVER});
    return &store->owners.items[store->owners.count - 1];
}

static bool put(KySink *sink, const KyRecord *record)
{
    KyCodeStore *store = (KyCodeStore *)sink;
    KyEvent event;
    ky_mutex_lock(store->mutex);
    if (ky_event_decode(record, &store->scratch, &event) == KY_EVENT_CODE && event.batch.count > 0)
        ky_queue_push(&owner_of(store, event.batch.codes->pid, event.batch.since_ticks)->records,
                      record);
    ky_mutex_unlock(store->mutex);
    return true;
}

KyCodeStore *ky_code_store_new(void)
{
    KyCodeStore *store = KY_NEW(KyCodeStore);
    *store = (KyCodeStore){.sink = {.put = put}, .mutex = ky_mutex_new()};
    return store;
}

void ky_code_store_free(KyCodeStore *store)
{
    for (size_t i = 0; i < store->owners.count; i++)
        ky_queue_clear(&store->owners.items[i].records);
    KY_ARRAY_CLEAR(&store->owners);
    ky_arena_clear(&store->scratch);
    ky_mutex_free(store->mutex);
    free(store);
}

KySink *ky_code_store_sink(KyCodeStore *store)
{
    return &store->sink;
}

static void follow(Owner *owner, const KyCheckpoint *alive, int64_t now_ticks)
{
    const KyAliveProcess *process = ky_map_get(&alive->processes, owner->pid);
    if (!process || (owner->has_key && process->key != owner->key)) {
        owner->to_ticks = now_ticks;
    } else {
        owner->has_key = true;
        owner->key = process->key;
    }
}

/* Returns the bytes that this frees. */
static size_t halve_largest(KyCodeStore *store)
{
    KyQueue *largest = &store->owners.items[0].records, kept = {0};
    for (size_t i = 1; i < store->owners.count; i++) {
        if (ky_queue_bytes(&store->owners.items[i].records) > ky_queue_bytes(largest))
            largest = &store->owners.items[i].records;
    }
    const size_t bytes = ky_queue_bytes(largest);
    for (KyRecord record; ky_queue_bytes(largest) > 0;) {
        const bool is_kept = ky_queue_bytes(largest) <= bytes / 2;
        ky_queue_pop(largest, &record);
        if (is_kept)
            ky_queue_push(&kept, &record);
    }
    ky_queue_clear(largest);
    *largest = kept;
    return bytes - ky_queue_bytes(&kept);
}

uint64_t ky_code_store_tidy(KyCodeStore *store, const KyCheckpoint *alive, int64_t now_ticks,
                            int64_t oldest_ticks, uint64_t max_bytes)
{
    ky_mutex_lock(store->mutex);
    size_t kept_count = 0;
    uint64_t bytes = 0;
    for (size_t i = 0; i < store->owners.count; i++) {
        Owner *owner = &store->owners.items[i];
        if (owner->to_ticks == KY_NEVER)
            follow(owner, alive, now_ticks);
        if (owner->to_ticks < oldest_ticks) {
            ky_queue_clear(&owner->records);
        } else {
            bytes += ky_queue_bytes(&owner->records);
            store->owners.items[kept_count++] = *owner;
        }
    }
    store->owners.count = kept_count;
    while (bytes > max_bytes)
        bytes -= halve_largest(store);
    ky_mutex_unlock(store->mutex);
    return bytes;
}

void ky_code_store_emit(KyCodeStore *store, const KyMap *pids, int64_t from_ticks, int64_t to_ticks,
                        KySink *sink)
{
    ky_mutex_lock(store->mutex);
    KyMap told = {0};
    for (size_t i = 0; i < store->owners.count; i++) {
        const Owner *owner = &store->owners.items[i];
        if (!ky_map_find(pids, owner->pid) || owner->to_ticks < from_ticks)
            continue;

        /* A map can be written long after its code has run, but then not by the pid's next owner.
         */
        if (ky_map_insert(&told, owner->pid)->number++ > 0 && owner->from_ticks > to_ticks)
            continue;
        KyQueue records = owner->records;
        for (KyRecord record; ky_queue_bytes(&records) > 0;) {
            ky_queue_pop(&records, &record);
            record.time_ticks = to_ticks;
            ky_sink_put(sink, &record);
        }
    }
    ky_map_clear(&told);
    ky_mutex_unlock(store->mutex);
}
