#include "live/busy_shares.h"

#include "event/record.h"

enum { SPARE_CORE_COUNT = 16, MOST_ANCESTORS = 64 };

static KyTaskLabel *use_label(KyMap *labels, uint32_t id, const char *name, int64_t start_ticks,
                              KyTaskLabel *parent)
{
    const size_t bytes = strlen(name) + 1;
    const uint64_t parts[] = {id, ky_hash_bytes(name, bytes), (uint64_t)start_ticks,
                              (uintptr_t)parent};
    const uint64_t hash = ky_hash_bytes(parts, sizeof parts);
    KyMapEntry *entry = ky_map_insert(labels, hash);
    KyTaskLabel *label = entry->pointer;
    if (!label) {
        label = entry->pointer = ky_alloc(1, sizeof *label + bytes);
        label->hash = hash;
        label->parent = parent;
        label->start_ticks = start_ticks;
        label->id = id;
        memcpy(label->name, name, bytes);
        if (parent)
            parent->use_count++;
    }
    label->use_count++;
    return label;
}

static void release_label(KyMap *labels, KyTaskLabel *label)
{
    while (label && --label->use_count == 0) {
        KyTaskLabel *parent = label->parent;
        free(ky_map_remove(labels, label->hash));
        label = parent;
    }
}

static KyTaskLabel *use_lineage(KyMap *labels, const KyCpuShare *share, const KyMap *parents)
{
    uint32_t pids[MOST_ANCESTORS + 1] = {share->pid};
    size_t count = 1;
    for (const KyMapEntry *entry;
         count < KY_COUNT_OF(pids) && (entry = ky_map_find(parents, pids[count - 1]));)
        pids[count++] = (uint32_t)entry->number;
    KyTaskLabel *label = NULL;
    while (count-- > 0) {
        KyTaskLabel *parent = label;
        label = count > 0 ? use_label(labels, pids[count], "", 0, parent)
                          : use_label(labels, share->pid, share->process_name,
                                      share->process_start_ticks, parent);
        release_label(labels, parent);
    }
    return label;
}

void ky_busy_shares_add(KyBusyShares *shares, KyMap *labels, const KyCpuShare *share,
                        const KyMap *parents)
{
    const KyBusyShare added = {
        use_lineage(labels, share, parents),
        share->thread_name
            ? use_label(labels, share->tid, share->thread_name, share->thread_start_ticks, NULL)
            : NULL,
        share->core, (float)((double)share->cpu_ns / KY_NS_PER_SECOND)};
    KY_ARRAY_PUSH(shares, added);
}

void ky_busy_share_release(const KyBusyShare *share, KyMap *labels)
{
    release_label(labels, share->process);
    release_label(labels, share->thread);
}

static int compare_owners(const void *one, const void *other)
{
    const KyBusyShare *a = one, *b = other;
    if (a->process != b->process)
        return (uintptr_t)a->process < (uintptr_t)b->process ? -1 : 1;
    if (a->thread != b->thread)
        return (uintptr_t)a->thread < (uintptr_t)b->thread ? -1 : 1;
    return a->core - b->core;
}

static int compare_sizes(const void *one, const void *other)
{
    const KyBusyShare *a = one, *b = other;
    return (a->seconds < b->seconds) - (a->seconds > b->seconds);
}

/* Sums the shares of each owner, and puts the largest first. */
static void rank(KyBusyShares *shares, KyMap *labels)
{
    qsort(shares->items, shares->count, sizeof *shares->items, compare_owners);
    size_t last = 0;
    for (size_t i = 1; i < shares->count; i++) {
        if (compare_owners(&shares->items[last], &shares->items[i]) != 0) {
            shares->items[++last] = shares->items[i];
        } else {
            shares->items[last].seconds += shares->items[i].seconds;
            ky_busy_share_release(&shares->items[i], labels);
        }
    }
    shares->count = last + 1;
    qsort(shares->items, shares->count, sizeof *shares->items, compare_sizes);
}

/* Moves a share into the sum one generation up. */
static void pass_up(KyBusyShare *share, KyMap *labels)
{
    const KyTaskLabel *own = share->process;
    if (own->id == KY_ID_UNKNOWN && own->parent)
        own = own->parent;
    KyTaskLabel *sum = use_label(labels, KY_ID_UNKNOWN, "", 0, own->parent);
    ky_busy_share_release(share, labels);
    share->process = sum;
    share->thread = NULL;
}

void ky_busy_shares_condense(KyBusyShares *shares, KyMap *labels, size_t count_per_core)
{
    if (shares->count == 0)
        return;
    int32_t last_core = 0;
    for (size_t i = 0; i < shares->count; i++)
        last_core = KY_MAX(last_core, shares->items[i].core);
    const size_t limit = count_per_core * ((size_t)last_core + SPARE_CORE_COUNT);

    rank(shares, labels);
    if (shares->count > limit) {
        for (size_t i = limit / 2; i < shares->count; i++) {
            release_label(labels, shares->items[i].thread);
            shares->items[i].thread = NULL;
        }
        rank(shares, labels);
    }

    /* This ends, since a third of the limit has room for the topmost sum of every core. */
    while (shares->count > limit) {
        for (size_t i = limit * 2 / 3; i < shares->count; i++)
            pass_up(&shares->items[i], labels);
        rank(shares, labels);
    }
    shares->capacity = shares->count;
    shares->items = ky_resize(shares->items, shares->count, sizeof *shares->items);
}
