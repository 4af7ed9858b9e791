#include "export/call_tree.h"

#include <string.h>

#include "table/sort.h"

typedef struct {
    uint32_t caller, name, kind;
} Key;

/* Makes the calls of one owner, which is call 0. The tree is made of one after the other, so these
 * tables stay in the processor's cache however many threads there are. */
typedef struct {
    const KyProfile *profile;
    KyPool keys;
    KyCallTree calls; /* one for each key; a caller comes before its callees */
    KyMap by_stack;   /* from one of the profile's stacks; it only saves work */
    KyIds pending;
} Builder;

enum { OWNER };

static uint32_t caller_of(const Builder *builder, uint32_t call)
{
    return ((const Key *)ky_pool_item(&builder->keys, call))->caller;
}

static uint32_t add_call(Builder *builder, uint32_t caller, KyCall call)
{
    const Key key = {caller, call.name, call.kind};
    const uint32_t id = ky_pool_add(&builder->keys, &key, sizeof key);
    if (caller != KY_NONE)
        call.depth = builder->calls.items[caller].depth + 1;
    if (id == builder->calls.count)
        KY_ARRAY_PUSH(&builder->calls, call);
    return id;
}

static uint32_t add_stack(Builder *builder, uint32_t stack)
{
    const KyProfile *profile = builder->profile;
    const KyMapEntry *known = NULL;
    for (; stack != KY_NONE && !(known = ky_map_find(&builder->by_stack, stack));
         stack = ky_stacks_get(&profile->stacks, stack).caller)
        KY_ARRAY_PUSH(&builder->pending, stack);

    uint32_t call = known ? (uint32_t)known->number : OWNER;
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

static void add_samples(Builder *builder, const KyProfileThread *thread)
{
    const KyProfileSample *samples = builder->profile->samples.items;
    for (uint32_t i = thread->first_sample; i != KY_NONE; i = samples[i].next) {
        const uint32_t call = add_stack(builder, samples[i].stack);
        builder->calls.items[call].self_count++;
        builder->calls.items[call].self_ns += samples[i].weight_ns;
    }
}

static int compare_names(const KyProfile *profile, uint32_t a, uint32_t b)
{
    return a == b ? 0 : strcmp(ky_profile_text(profile, a), ky_profile_text(profile, b));
}

static int compare_calls(const void *context, uint32_t a, uint32_t b)
{
    const Builder *builder = context;
    return compare_names(builder->profile, builder->calls.items[a].name,
                         builder->calls.items[b].name);
}

static void add_totals(KyCall *caller, const KyCall *callee)
{
    caller->total_count += callee->total_count;
    caller->total_ns += callee->total_ns;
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

/* Appends the calls. Once the size of each subtree is known, so is each call's place, and nothing
 * need recurse. */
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
            add_totals(&calls[caller], &calls[i]);
        }
    }

    uint32_t *next_places = ky_alloc(count + 1, sizeof *next_places); /* the top's comes last */
    KY_ARRAY_RESERVE(tree, tree->count + count);
    KyCall *arranged = tree->items + tree->count;
    tree->count += count;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t call = order[i], caller = caller_of(builder, call);
        uint32_t *place = &next_places[caller == KY_NONE ? count : caller];
        arranged[*place] = calls[call];
        next_places[call] = *place + 1;
        *place += sizes[call];
    }
    free(next_places);
    free(sizes);
    free(order);
}

/* Appends the owner, and the calls of its threads. */
static void add_owner(KyCallTree *tree, const KyProfile *profile, KyCall owner,
                      const uint32_t *threads, size_t thread_count)
{
    Builder builder = {profile, .keys.item_bytes = sizeof(Key)};
    add_call(&builder, KY_NONE, owner);
    for (size_t i = 0; i < thread_count; i++)
        add_samples(&builder, &profile->threads.items[threads[i]]);
    ky_map_clear(&builder.by_stack);
    arrange(&builder, tree);
    ky_pool_clear(&builder.keys);
    KY_ARRAY_CLEAR(&builder.calls);
    KY_ARRAY_CLEAR(&builder.pending);
}

typedef struct {
    const KyProfile *profile;
    bool merges_by_name;
} Naming;

static uint32_t process_name(const Naming *naming, uint32_t thread)
{
    const KyProfile *profile = naming->profile;
    const KyProfileTask *process =
        &profile->processes.items[profile->threads.items[thread].process];
    return naming->merges_by_name ? process->name : process->title;
}

static uint32_t owner_name(const Naming *naming, uint32_t thread)
{
    return naming->merges_by_name ? process_name(naming, thread)
                                  : naming->profile->threads.items[thread].task.title;
}

static int compare_threads(const void *context, uint32_t a, uint32_t b)
{
    const Naming *naming = context;
    const int order =
        compare_names(naming->profile, process_name(naming, a), process_name(naming, b));
    return order ? order
                 : compare_names(naming->profile, owner_name(naming, a), owner_name(naming, b));
}

static KyCall make_owner(uint32_t name, uint32_t depth)
{
    return (KyCall){name, KY_CALL_OWNER, .function = KY_NONE, .depth = depth};
}

void ky_call_tree_build(KyCallTree *tree, const KyProfile *profile, bool merges_by_name)
{
    const Naming naming = {profile, merges_by_name};
    const size_t count = profile->threads.count;
    uint32_t *threads = ky_alloc(count, sizeof *threads);
    for (uint32_t i = 0; i < count; i++)
        threads[i] = i;
    ky_sort_rows(threads, count, compare_threads, &naming, NULL);
    for (size_t first = 0, end = 0, process = 0; first < count; first = end) {
        while (end < count && compare_threads(&naming, threads[first], threads[end]) == 0)
            end++;
        const uint32_t name = process_name(&naming, threads[first]);
        if (!merges_by_name && (first == 0 || name != tree->items[process].name)) {
            process = tree->count;
            KY_ARRAY_PUSH(tree, make_owner(name, 0));
        }
        const size_t owner = tree->count;
        add_owner(tree, profile, make_owner(owner_name(&naming, threads[first]), !merges_by_name),
                  threads + first, end - first);
        if (!merges_by_name)
            add_totals(&tree->items[process], &tree->items[owner]);
    }
    free(threads);
}
