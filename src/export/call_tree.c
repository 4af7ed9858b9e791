#include "export/call_tree.h"

#include <string.h>

#include "table/sort.h"

typedef struct {
    uint32_t caller, name, kind;
} Key;

/* The owners are made first, and then the calls of one after the other. So the tables that find
 * calls are only ever as large as one owner needs, however many threads there are. */
typedef struct {
    const KyProfile *profile;
    KyCallTree calls; /* a caller comes before its callees */
    KyIds callers;    /* of each of those */
    KyPool keys;      /* of the calls from first_keyed on */
    uint32_t first_keyed;
    KyMap by_stack; /* from one of the profile's stacks; it only saves work */
    KyIds pending;
} Builder;

static uint32_t caller_of(const Builder *builder, uint32_t call)
{
    return builder->callers.items[call];
}

static void forget_keys(Builder *builder)
{
    ky_pool_clear(&builder->keys);
    ky_map_clear(&builder->by_stack);
    builder->keys.item_bytes = sizeof(Key);
    builder->first_keyed = (uint32_t)builder->calls.count;
}

static uint32_t add_call(Builder *builder, uint32_t caller, KyCall call)
{
    const Key key = {caller, call.name, call.kind};
    const uint32_t id = builder->first_keyed + ky_pool_add(&builder->keys, &key, sizeof key);
    if (id == builder->calls.count) {
        call.depth = caller == KY_NONE ? 0 : builder->calls.items[caller].depth + 1;
        KY_ARRAY_PUSH(&builder->calls, call);
        KY_ARRAY_PUSH(&builder->callers, caller);
    }
    return id;
}

static uint32_t add_owner(Builder *builder, uint32_t caller, uint32_t name)
{
    return add_call(builder, caller, (KyCall){name, KY_CALL_OWNER, .function = KY_NONE});
}

static uint32_t add_stack(Builder *builder, uint32_t owner, uint32_t stack)
{
    const KyProfile *profile = builder->profile;
    const KyMapEntry *known = NULL;
    for (; stack != KY_NONE && !(known = ky_map_find(&builder->by_stack, stack));
         stack = ky_stacks_get(&profile->stacks, stack).caller)
        KY_ARRAY_PUSH(&builder->pending, stack);

    uint32_t call = known ? (uint32_t)known->number : owner;
    while (builder->pending.count > 0) {
        stack = builder->pending.items[--builder->pending.count];
        const uint32_t place = ky_stacks_get(&profile->stacks, stack).frame;
        const uint32_t id = profile->places.items[place].function;
        const KyProfileFunction *function = ky_profile_function(profile, id);
        const KyCallKind kind = function->is_kernel ? KY_CALL_KERNEL : KY_CALL_USER;
        call = add_call(builder, call, (KyCall){function->name, kind, .function = id});
        ky_map_insert(&builder->by_stack, stack)->number = call;
    }
    return call;
}

static uint32_t add_owners(Builder *builder, const KyProfileThread *thread, bool merges_by_name)
{
    const KyProfileTask *process = &builder->profile->processes.items[thread->process];
    return merges_by_name ? add_owner(builder, KY_NONE, process->name)
                          : add_owner(builder, add_owner(builder, KY_NONE, process->title),
                                      thread->task.title);
}

static void add_samples(Builder *builder, const KyProfileThread *thread, uint32_t owner)
{
    const KyProfileSample *samples = builder->profile->samples.items;
    for (uint32_t i = thread->first_sample; i != KY_NONE; i = samples[i].next) {
        const uint32_t call = add_stack(builder, owner, samples[i].stack);
        builder->calls.items[call].self_count++;
        builder->calls.items[call].self_ns += samples[i].weight_ns;
    }
}

static int compare_owners(const void *context, uint32_t a, uint32_t b)
{
    const uint32_t *owners = context;
    return (owners[a] > owners[b]) - (owners[a] < owners[b]);
}

static void add_threads(Builder *builder, bool merges_by_name)
{
    const KyProfileThread *threads = builder->profile->threads.items;
    const size_t count = builder->profile->threads.count;
    uint32_t *owners = ky_alloc(count, sizeof *owners), *order = ky_alloc(count, sizeof *order);
    for (uint32_t i = 0; i < count; i++) {
        owners[i] = add_owners(builder, &threads[i], merges_by_name);
        order[i] = i;
    }
    ky_sort_rows(order, count, compare_owners, owners, NULL);
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || owners[order[i]] != owners[order[i - 1]])
            forget_keys(builder);
        add_samples(builder, &threads[order[i]], owners[order[i]]);
    }
    forget_keys(builder);
    free(order);
    free(owners);
}

static int compare_calls(const void *context, uint32_t a, uint32_t b)
{
    const Builder *builder = context;
    const KyCall *left = &builder->calls.items[a], *right = &builder->calls.items[b];
    return strcmp(ky_profile_text(builder->profile, left->name),
                  ky_profile_text(builder->profile, right->name));
}

/* Lists the top's calls and then each call's callees, by name. The caller frees them. */
static uint32_t *list_by_caller(const Builder *builder)
{
    const uint32_t count = (uint32_t)builder->calls.count;
    uint32_t *order = ky_alloc(count, sizeof *order);
    uint32_t *ends = ky_alloc((size_t)count + 2, sizeof *ends); /* by caller plus one */
    for (uint32_t i = 0; i < count; i++)
        ends[caller_of(builder, i) + 2]++;
    for (uint32_t i = 0; i < count; i++)
        ends[i + 1] += ends[i];
    for (uint32_t i = 0; i < count; i++)
        order[ends[caller_of(builder, i) + 1]++] = i;
    for (uint32_t i = 0, start = 0; i < count; start = ends[i++]) {
        if (ends[i] - start > 1)
            ky_sort_rows(order + start, ends[i] - start, compare_calls, builder, NULL);
    }
    free(ends);
    return order;
}

/* Once the size of each subtree is known, so is each call's place, and nothing need recurse. */
static void arrange(Builder *builder, KyCallTree *tree)
{
    const uint32_t count = (uint32_t)builder->calls.count;
    KyCall *calls = builder->calls.items;
    uint32_t *order = list_by_caller(builder), *sizes = ky_alloc(count, sizeof *sizes);
    for (uint32_t i = count; i-- > 0;) {
        const uint32_t caller = caller_of(builder, i);
        sizes[i]++;
        calls[i].total_count += calls[i].self_count;
        calls[i].total_ns += calls[i].self_ns;
        if (caller != KY_NONE) {
            sizes[caller] += sizes[i];
            calls[caller].total_count += calls[i].total_count;
            calls[caller].total_ns += calls[i].total_ns;
        }
    }

    uint32_t *next_places = ky_alloc(count + 1, sizeof *next_places); /* the top's comes last */
    KY_ARRAY_RESERVE(tree, count);
    tree->count = count;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t call = order[i], caller = caller_of(builder, call);
        uint32_t *place = &next_places[caller == KY_NONE ? count : caller];
        tree->items[*place] = calls[call];
        next_places[call] = *place + 1;
        *place += sizes[call];
    }
    free(next_places);
    free(sizes);
    free(order);
}

void ky_call_tree_build(KyCallTree *tree, const KyProfile *profile, bool merges_by_name)
{
    Builder builder = {profile, .keys.item_bytes = sizeof(Key)};
    add_threads(&builder, merges_by_name);
    arrange(&builder, tree);
    KY_ARRAY_CLEAR(&builder.callers);
    KY_ARRAY_CLEAR(&builder.calls);
    KY_ARRAY_CLEAR(&builder.pending);
}
