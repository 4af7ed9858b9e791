/* Gives rows their stacks, as addresses.
 *
 * Windows writes a stack after its event, perhaps in two parts, and perhaps as a key that it
 * defines much later. Images too may be told of only at the end. So while records arrive a row just
 * refers to its parts, and resolve_stacks.c turns addresses into frames at the finish.
 */
#include <string.h>

#include "trace/import.h"

/* A stack finds its owner among this many of the latest. Only damage gives so many the same time.
 */
enum { MAX_OWNERS = 1 << 17, MAX_TIES = 2048 };

static void add_owner(KyImporter *importer, KyStackOwner owner)
{
    enum { DROPPED_AT_ONCE = MAX_OWNERS / 4 };
    if (importer->owners.count == MAX_OWNERS + DROPPED_AT_ONCE) {
        memmove(importer->owners.items, importer->owners.items + DROPPED_AT_ONCE,
                MAX_OWNERS * sizeof owner);
        importer->owners.count = MAX_OWNERS;
    }
    KY_ARRAY_PUSH(&importer->owners, owner);
}

void ky_import_expect_stack(KyImporter *importer, KyTraceRowKind kind, uint32_t row, uint16_t cpu,
                            uint32_t tid)
{
    if (row == KY_NONE)
        return;
    const uint16_t generation = kind == KY_SAMPLES ? 0 : ky_import_generation(importer, kind, row);
    add_owner(importer,
              (KyStackOwner){{importer->now_ns, row, generation, (uint8_t)kind}, tid, cpu, false});
}

void ky_import_share_stack(KyImporter *importer)
{
    importer->owners.items[importer->owners.count - 1].is_shared = true;
}

static size_t count_owners_until(const KyImporter *importer, int64_t time_ns)
{
    size_t low = 0, high = importer->owners.count;
    if (high > 0 && importer->owners.items[high - 1].row.time_ns <= time_ns)
        return high;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (importer->owners.items[middle].row.time_ns <= time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* NULL if the row has since been dropped. */
static uint32_t *stack_of(KyImporter *importer, const KyRowMention *row)
{
    if (row->kind == KY_SAMPLES)
        return &importer->trace->samples.items[row->index].stack;
    return ky_import_generation(importer, row->kind, row->index) == row->generation
               ? &ky_import_span(importer, row->kind, row->index)->stack
               : NULL;
}

/* The thread's event at that time, if that has a row. Idle is on every processor. */
static const KyStackOwner *find_owner(const KyImporter *importer, uint32_t tid, uint16_t cpu,
                                      int64_t time_ns)
{
    const KyStackOwner *found = NULL;
    const size_t end = count_owners_until(importer, time_ns);
    for (size_t i = end; i-- > 0 && end - i <= MAX_TIES;) {
        const KyStackOwner *owner = &importer->owners.items[i];
        if (owner->row.time_ns != time_ns)
            break;
        const bool is_anyones = owner->tid == KY_ID_UNKNOWN || owner->tid == KY_OWNER_INTERRUPT;
        if (owner->cpu == cpu && (owner->tid == tid || is_anyones))
            return owner;
        if (owner->tid == tid)
            found = owner;
    }
    return found;
}

/* Returns false if the stack has that part already. */
static bool add_part(KyImporter *importer, uint32_t *stack, bool is_outer, uint32_t part)
{
    if (*stack == KY_NONE && part < KY_RAW_LONE_CHUNK) {
        *stack = KY_RAW_LONE | (is_outer ? KY_RAW_LONE_OUTER : 0) | part;
        return true;
    }
    KyRawStack raw = ky_import_parts(importer, *stack);
    uint32_t *slot = is_outer ? &raw.outer : &raw.inner;
    if (*slot != KY_NONE)
        return false;
    *slot = part;
    *stack = ky_pool_add(&importer->raw_stacks, &raw, sizeof raw);
    return true;
}

/* Where a part of a stack belongs. */
typedef struct {
    int64_t time_ns;
    const KyStackOwner *owner; /* or NULL */
    KyRowMentions *awaiting;   /* or NULL */
} Target;

/* Returns false if no row has a use for the part. */
static bool aim(KyImporter *importer, uint16_t cpu, const KyStack *event, Target *target)
{
    if (importer->owners.count == 0)
        return false;
    const bool is_user = event->part == KY_STACK_USER_PART;
    target->time_ns = ky_import_time(importer, event->owner_ticks);
    target->owner = find_owner(importer, event->tid, cpu, target->time_ns);
    target->awaiting = is_user ? ky_map_get(&importer->awaiting_user, event->tid) : NULL;

    /* What an interrupt happened to interrupt has no part in what it did. */
    if (target->owner && target->owner->tid == KY_OWNER_INTERRUPT && is_user)
        target->owner = NULL;
    return target->owner || (target->awaiting && target->awaiting->count > 0);
}

/* A thread's user frames stay put while it is in the kernel, so one walk of them, made as it
 * leaves, serves every event since it went in. */
static void serve_awaiting(KyImporter *importer, const Target *target, uint32_t part)
{
    KyRowMentions *awaiting = target->awaiting;
    size_t served_count = 0;
    for (;
         served_count < awaiting->count && awaiting->items[served_count].time_ns <= target->time_ns;
         served_count++) {
        uint32_t *stack = stack_of(importer, &awaiting->items[served_count]);
        if (stack)
            add_part(importer, stack, true, part);
    }
    if (served_count == 0)
        return;
    awaiting->count -= served_count;
    memmove(awaiting->items, awaiting->items + served_count,
            awaiting->count * sizeof *awaiting->items);
}

/* The kernel's own threads wait for ever, so only the latest do. */
static void await_user_part(KyImporter *importer, uint32_t tid, KyRowMention row)
{
    enum { MAX_AWAITING = 1 << 12 };
    KyMapEntry *entry = ky_map_insert(&importer->awaiting_user, tid);
    if (!entry->pointer)
        entry->pointer = KY_NEW(KyRowMentions);
    KyRowMentions *awaiting = entry->pointer;
    if (awaiting->count == 2 * MAX_AWAITING) {
        memcpy(awaiting->items, awaiting->items + MAX_AWAITING, MAX_AWAITING * sizeof row);
        awaiting->count = MAX_AWAITING;
    }
    KY_ARRAY_PUSH(awaiting, row);
}

static void give(KyImporter *importer, const KyStack *event, const KyStackOwner *owner,
                 uint32_t part)
{
    uint32_t *stack = stack_of(importer, &owner->row);
    if (!stack || !add_part(importer, stack, event->part == KY_STACK_USER_PART, part))
        return;
    if (owner->tid == KY_ID_UNKNOWN && owner->row.kind != KY_SAMPLES) {
        KyTraceSpan *span = ky_import_span(importer, owner->row.kind, owner->row.index);
        if (span->label == KY_NONE || owner->row.kind == KY_ROWS_WAKE_UPS)
            span->label = ky_import_label_for(importer, KY_ID_UNKNOWN, event->tid);
    }
    const bool may_be_split = !importer->trace->summary.is_of_linux && event->tid != 0 &&
                              owner->tid != KY_OWNER_INTERRUPT;
    if (event->part == KY_STACK_KERNEL_PART && may_be_split)
        await_user_part(importer, event->tid, owner->row);
}

static void attach(KyImporter *importer, const KyStack *event, const Target *target, uint32_t part)
{
    if (target->awaiting)
        serve_awaiting(importer, target, part);
    for (const KyStackOwner *owner = target->owner; owner;
         owner = owner->is_shared && owner > importer->owners.items ? owner - 1 : NULL)
        give(importer, event, owner, part);
}

void ky_import_end_awaiting(KyImporter *importer, uint32_t tid)
{
    KyRowMentions *awaiting = ky_map_remove(&importer->awaiting_user, tid);
    if (awaiting)
        free(awaiting->items);
    free(awaiting);
}

void ky_import_end_all_awaiting(KyImporter *importer)
{
    const KyMapEntry *entry;
    for (size_t position = 0; (entry = ky_map_next(&importer->awaiting_user, &position));) {
        free(((KyRowMentions *)entry->pointer)->items);
        free(entry->pointer);
    }
    ky_map_clear(&importer->awaiting_user);
}

/* Adds the frames from `first` up to `count` within the caller's chunk, and returns the innermost.
 */
static uint32_t add_chunks(KyImporter *importer, uint32_t caller, const uint64_t *frames,
                           size_t first, size_t count)
{
    KyRawChunk chunk = {.caller = caller};
    while (count > first) {
        const size_t chunk_count = KY_MIN(count, KY_COUNT_OF(chunk.addresses));
        count -= chunk_count;
        chunk.starts_with_return = ky_frame_is_return(frames, count);
        memcpy(chunk.addresses, frames + count, chunk_count * sizeof *frames);
        chunk.caller = ky_pool_add(&importer->raw_chunks, &chunk,
                                   offsetof(KyRawChunk, addresses) + chunk_count * sizeof *frames);
    }
    return chunk.caller;
}

/* Takes an even count. Each pair costs one multiplication, and none waits for the one before. */
static uint64_t hash_frames(const uint64_t *frames, size_t count, uint64_t seed)
{
    uint64_t hash = seed, salt = UINT64_C(0x9E3779B97F4A7C15);
    for (size_t i = 0; i < count; i += 2, salt += UINT64_C(0xD6E8FEB86659FD93)) {
        const unsigned __int128 product =
            (unsigned __int128)(frames[i] ^ salt) * (frames[i + 1] ^ ~(salt << 29 | salt >> 35));
        hash += (uint64_t)product ^ (uint64_t)(product >> 64);
    }
    return hash;
}

/* Stacks differ mostly in their innermost chunk, so recent runs of the others are found at once. */
static uint32_t keep_frames(KyImporter *importer, const uint64_t *frames, size_t count)
{
    enum { CHUNK_FRAMES = KY_COUNT_OF(((KyRawChunk *)0)->addresses), RUN_COUNT = 1 << 14 };
    _Static_assert(CHUNK_FRAMES % 2 == 0, "frames are hashed in pairs");
    if (count <= 2 * CHUNK_FRAMES)
        return add_chunks(importer, KY_NONE, frames, 0, count);
    if (!importer->recent_runs)
        importer->recent_runs = ky_alloc(RUN_COUNT, sizeof(KyChunkRun));
    const size_t inner_count = (count - 1) % CHUNK_FRAMES + 1;
    const uint64_t hash = hash_frames(frames + inner_count, count - inner_count,
                                      ky_frame_is_return(frames, inner_count));
    KyChunkRun *run = &importer->recent_runs[hash % RUN_COUNT];
    if (run->hash != hash || run->frame_count != count - inner_count) {
        *run = (KyChunkRun){hash, (uint32_t)(count - inner_count),
                            add_chunks(importer, KY_NONE, frames, inner_count, count)};
    }
    return add_chunks(importer, run->chunk, frames, 0, inner_count);
}

uint32_t ky_import_raw_stack(KyImporter *importer, const uint64_t *frames, size_t count)
{
    uint32_t stack = KY_NONE;
    if (count > 0)
        add_part(importer, &stack, false, keep_frames(importer, frames, count));
    return stack;
}

void ky_importer_keep_all_frames(KyImporter *importer)
{
    importer->keeps_all_frames = true;
    importer->trace->summary.scope.subjects = KY_SUBJECT_SAMPLES | KY_SUBJECT_INTERRUPTS;
}

static void keep_loose(KyImporter *importer, const KyStack *event, uint32_t part)
{
    KyLooseStack loose = {ky_import_time(importer, event->owner_ticks),
                          ky_import_label_for(importer, KY_ID_UNKNOWN, event->tid), KY_NONE};
    add_part(importer, &loose.stack, false, part);
    KY_ARRAY_PUSH(&importer->loose_stacks, loose);
}

static size_t count_wanted_frames(const KyStack *event, const Target *target)
{
    if (!target->owner || target->owner->tid != KY_OWNER_INTERRUPT || event->part != KY_STACK_WHOLE)
        return event->frame_count;
    size_t count = 0;
    while (count < event->frame_count && ky_address_is_kernels(event->frames[count]))
        count++;
    return count;
}

void ky_import_stack(KyImporter *importer, uint16_t cpu, const KyStack *event)
{
    KyTrace *trace = importer->trace;
    const bool is_truncated =
        event->frame_count > 0 && event->frames[event->frame_count - 1] == KY_FRAME_TRUNCATED;
    const bool is_own = importer->recorder_pid != 0 && event->pid == importer->recorder_pid;
    trace->summary.stack_count++;
    trace->stats[KY_STAT_TRUNCATED_STACKS] += is_truncated;
    trace->summary.own_stack_count += is_own;
    trace->summary.own_truncated_count += is_own && is_truncated;
    Target target;
    if (event->frame_count > 0 && !ky_import_last_stack(importer, event) &&
        aim(importer, cpu, event, &target)) {
        attach(importer, event, &target,
               keep_frames(importer, event->frames, count_wanted_frames(event, &target)));
    }
    if (event->frame_count > 0 && importer->keeps_all_frames)
        keep_loose(importer, event, keep_frames(importer, event->frames, event->frame_count));
}

/* Keys are used again for other frames: a use means the next definition. */
void ky_import_stack_key_use(KyImporter *importer, uint16_t cpu, const KyStack *event)
{
    KyMapEntry *entry = ky_map_insert(&importer->undefined_keys, event->key);
    Target target;
    const bool is_aimed = aim(importer, cpu, event, &target);
    if (!is_aimed && !importer->keeps_all_frames)
        return;
    if (entry->number == 0) {
        KY_ARRAY_PUSH(&importer->keys, KY_NONE);
        entry->number = importer->keys.count;
    }
    const uint32_t part = (uint32_t)(entry->number - 1) | KY_PART_KEYED;
    if (is_aimed)
        attach(importer, event, &target, part);
    if (importer->keeps_all_frames)
        keep_loose(importer, event, part);
}

void ky_import_stack_key_definition(KyImporter *importer, const KyStack *event)
{
    const KyMapEntry *entry = ky_map_find(&importer->undefined_keys, event->key);
    if (!entry || event->frame_count == 0)
        return;
    if (entry->number != 0)
        importer->keys.items[entry->number - 1] =
            keep_frames(importer, event->frames, event->frame_count);
    ky_map_remove(&importer->undefined_keys, event->key);
}
