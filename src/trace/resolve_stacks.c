/* Turns each row's addresses into frames, once all images and stack keys are known. */
#include "trace/import.h"

/* All that the frames of a chunk depend on. */
typedef struct {
    uint32_t process, epoch, caller;
} Setting;

typedef struct {
    Setting setting;
    uint32_t answer;
} FirstAnswer;

/* An answer is a stack plus one, or 0 until that is known. */
typedef struct {
    uint32_t chunk;
    uint32_t question; /* KY_NONE for the chunk's first answer */
} Step;

/* The frame that a sampled address last had. */
typedef struct {
    uint32_t process, epoch, answer;
} Leaf;

typedef struct {
    KyImporter *importer;
    KyAddressSpaces *spaces;
    FirstAnswer *first_answers; /* by chunk. Most are met in only one setting */
    KyPool questions;           /* a setting and a chunk, for the rest */
    KY_ARRAY(uint32_t) answers;
    KY_ARRAY(Step) steps;
    Leaf *leaves; /* by sampled address */
    uint32_t process, epoch;
    int64_t time_ns;
} Resolver;

static const KyRawChunk *chunk_at(const KyImporter *importer, uint32_t chunk)
{
    return ky_pool_item(&importer->raw_chunks, chunk);
}

/* KY_NONE for a key that was never defined. */
static uint32_t innermost_chunk(const KyImporter *importer, uint32_t part)
{
    return part != KY_NONE && part & KY_PART_KEYED ? importer->keys.items[part & ~KY_PART_KEYED]
                                                   : part;
}

static KyTraceFrame frame_at(const Resolver *resolver, uint64_t address, KyFrameRole role)
{
    return ky_address_spaces_resolve(resolver->spaces, resolver->process, resolver->time_ns,
                                     address, role);
}

static uint32_t add_frame(KyTrace *trace, KyTraceFrame frame)
{
    return ky_pool_add(&trace->frames, &frame, sizeof frame);
}

/* A stack's calls were added one after the other, so trying the next spares most hashing when
 * another process runs the same code. */
static uint32_t add_call(KyTrace *trace, uint32_t caller, KyTraceFrame frame)
{
    const uint32_t next = caller + 1;
    if (next < trace->stacks.count) {
        const KyStackNode node = ky_stacks_get(&trace->stacks, next);
        if (node.caller == caller &&
            memcmp(ky_trace_frame(trace, node.frame), &frame, sizeof frame) == 0)
            return next;
    }
    return ky_stacks_add(&trace->stacks, caller, add_frame(trace, frame));
}

static uint32_t resolve_chunk(const Resolver *resolver, uint32_t stack, uint32_t id)
{
    const KyImporter *importer = resolver->importer;
    const KyRawChunk *chunk = chunk_at(importer, id);
    const uint64_t *addresses = chunk->addresses;
    const size_t count =
        (ky_pool_item_bytes(&importer->raw_chunks, id) - offsetof(KyRawChunk, addresses)) /
        sizeof *addresses;
    for (size_t i = count; i-- > 0;) {
        const bool is_cut =
            i == count - 1 && chunk->caller == KY_NONE && addresses[i] == KY_FRAME_TRUNCATED;
        const bool is_return =
            i == 0 ? chunk->starts_with_return : ky_frame_is_return(addresses, i);
        const KyFrameRole role = is_cut      ? KY_FRAME_CUT
                                 : is_return ? KY_FRAME_RETURN
                                             : KY_FRAME_EXACT;
        stack = add_call(importer->trace, stack, frame_at(resolver, addresses[i], role));
    }
    return stack;
}

static Step ask(Resolver *resolver, uint32_t caller, uint32_t chunk)
{
    const Setting setting = {resolver->process, resolver->epoch, caller};
    FirstAnswer *first = &resolver->first_answers[chunk];
    if (first->answer == 0)
        first->setting = setting;
    if (first->setting.process == setting.process && first->setting.epoch == setting.epoch &&
        first->setting.caller == caller)
        return (Step){chunk, KY_NONE};
    const uint32_t question[] = {setting.process, setting.epoch, caller, chunk};
    resolver->questions.item_bytes = sizeof question;
    const uint32_t id = ky_pool_add(&resolver->questions, question, sizeof question);
    if (id == resolver->answers.count)
        KY_ARRAY_PUSH(&resolver->answers, 0);
    return (Step){chunk, id};
}

static uint32_t *answer_of(const Resolver *resolver, Step step)
{
    return step.question == KY_NONE ? &resolver->first_answers[step.chunk].answer
                                    : &resolver->answers.items[step.question];
}

/* Returns the stack that the part makes when `caller` has called it. */
static uint32_t resolve_part(Resolver *resolver, uint32_t caller, uint32_t part)
{
    uint32_t stack = caller;
    for (uint32_t chunk = innermost_chunk(resolver->importer, part); chunk != KY_NONE;
         chunk = chunk_at(resolver->importer, chunk)->caller) {
        const Step step = ask(resolver, caller, chunk);
        if (*answer_of(resolver, step) != 0) {
            stack = *answer_of(resolver, step) - 1;
            break;
        }
        KY_ARRAY_PUSH(&resolver->steps, step);
    }
    while (resolver->steps.count > 0) {
        const Step step = resolver->steps.items[--resolver->steps.count];
        stack = resolve_chunk(resolver, stack, step.chunk);
        *answer_of(resolver, step) = stack + 1;
    }
    return stack;
}

/* The innermost address of a part that is a key with a definition, or else 0. */
static uint64_t keyed_leaf(const KyImporter *importer, uint32_t part)
{
    const uint32_t chunk = innermost_chunk(importer, part);
    return chunk == KY_NONE || chunk == part ? 0 : chunk_at(importer, chunk)->addresses[0];
}

/* A filter can drop a key's definition and keep that of its next use. Only a sample has an address
 * to show that; for other rows it is 0. */
static bool has_stale_key(const KyImporter *importer, const KyRawStack *raw, uint64_t address)
{
    const uint64_t inner = keyed_leaf(importer, raw->inner);
    const uint64_t outer = keyed_leaf(importer, raw->outer);
    if (ky_address_is_kernels(outer))
        return true;
    if (address == 0)
        return inner > UINT32_MAX && !ky_address_is_kernels(inner);
    const bool is_in_user_mode = raw->inner == KY_NONE && !ky_address_is_kernels(address);
    return (inner != 0 && inner != address) || (outer != 0 && is_in_user_mode && outer != address);
}

static void move_to(Resolver *resolver, uint32_t label_id, int64_t time_ns)
{
    const KyTrace *trace = resolver->importer->trace;
    resolver->process = KY_NONE;
    if (label_id != KY_NONE) {
        const KyTraceLabel *label = &trace->labels.items[label_id];
        if (label->thread != KY_NONE)
            resolver->process = trace->threads.items[label->thread].process;
        if (resolver->process == KY_NONE)
            resolver->process = label->process;
    }
    resolver->time_ns = time_ns;
    resolver->epoch = ky_address_spaces_epoch(resolver->spaces, resolver->process, time_ns);
}

/* Where processes come and go, answers pile up that nobody asks for again, and push the rest out of
 * the processor's cache. Any of them can be worked out anew. */
static void limit_questions(Resolver *resolver)
{
    enum { LEAST_LIMIT = 1 << 16 };
    if (resolver->questions.count < KY_MAX(resolver->importer->raw_chunks.count, LEAST_LIMIT))
        return;
    ky_pool_empty(&resolver->questions);
    resolver->answers.count = 0;
}

static uint32_t resolve_stack(Resolver *resolver, uint32_t id, uint64_t address)
{
    if (id == KY_NONE)
        return KY_NONE;
    limit_questions(resolver);
    const KyRawStack raw = ky_import_parts(resolver->importer, id);
    if (!has_stale_key(resolver->importer, &raw, address))
        return resolve_part(resolver, resolve_part(resolver, KY_NONE, raw.outer), raw.inner);
    resolver->importer->trace->stats[KY_STAT_STALE_STACK_KEYS]++;
    return KY_NONE;
}

static uint32_t resolve_leaf(Resolver *resolver, uint32_t id, uint64_t address)
{
    Leaf *leaf = &resolver->leaves[id];
    if (leaf->answer == 0 || leaf->process != resolver->process || leaf->epoch != resolver->epoch) {
        const KyTraceFrame frame = frame_at(resolver, address, KY_FRAME_EXACT);
        *leaf = (Leaf){resolver->process, resolver->epoch,
                       add_frame(resolver->importer->trace, frame) + 1};
    }
    return leaf->answer - 1;
}

static void resolve_sample(Resolver *resolver, KyTraceSample *sample)
{
    KyTrace *trace = resolver->importer->trace;
    const uint64_t address =
        *(const uint64_t *)ky_pool_item(&resolver->importer->sample_addresses, sample->frame);
    move_to(resolver, sample->label, sample->time_ns);
    sample->stack = resolve_stack(resolver, sample->stack, address);
    sample->has_stack = sample->stack != KY_NONE;
    sample->frame = address == 0 ? KY_NONE : resolve_leaf(resolver, sample->frame, address);
    if (sample->frame == KY_NONE)
        return;
    trace->stats[KY_STAT_UNMAPPED_SAMPLES] +=
        ky_trace_frame(trace, sample->frame)->module == KY_NONE;
    if (sample->stack == KY_NONE)
        sample->stack = ky_stacks_add(&trace->stacks, KY_NONE, sample->frame);
}

/* Answers lie all over memory, so each is sent for some rows ahead. */
static void send_for_answer(const Resolver *resolver, uint32_t stack)
{
    if (stack != KY_NONE && stack & KY_RAW_LONE)
        __builtin_prefetch(&resolver->first_answers[stack & KY_RAW_LONE_CHUNK]);
}

static void resolve_samples(Resolver *resolver, const KyCancel *cancel)
{
    enum { ROWS_AHEAD = 8 };
    const KyTrace *trace = resolver->importer->trace;
    for (size_t i = 0; i < trace->samples.count && !ky_cancel_requested(cancel); i++) {
        if (i + ROWS_AHEAD < trace->samples.count)
            send_for_answer(resolver, trace->samples.items[i + ROWS_AHEAD].stack);
        resolve_sample(resolver, &trace->samples.items[i]);
    }
}

static void resolve_rows(Resolver *resolver, KyTraceRowKind kind, const KyCancel *cancel)
{
    KyImporter *importer = resolver->importer;
    for (uint32_t i = 0; i < importer->trace->rows[kind].count && !ky_cancel_requested(cancel);
         i++) {
        KyTraceSpan *span = ky_import_span(importer, kind, i);
        if (span->stack == KY_NONE)
            continue;
        move_to(resolver, span->label, span->from_ns);
        span->stack = resolve_stack(resolver, span->stack, 0);
    }
}

void ky_import_finish_stacks(KyImporter *importer, const KyCancel *cancel)
{
    KyTrace *trace = importer->trace;
    trace->stats[KY_STAT_UNDEFINED_STACK_KEYS] = importer->undefined_keys.count;
    KY_ARRAY_CLEAR(&importer->owners);
    Resolver resolver = {importer, ky_address_spaces_new(trace, &importer->codes),
                         .first_answers = ky_alloc(importer->raw_chunks.count, sizeof(FirstAnswer)),
                         .leaves = ky_alloc(importer->sample_addresses.count, sizeof(Leaf))};
    resolve_samples(&resolver, cancel);
    for (KyTraceRowKind kind = 0; kind < KY_ROW_KIND_COUNT; kind++)
        resolve_rows(&resolver, kind, cancel);
    for (size_t i = 0; i < importer->loose_stacks.count && !ky_cancel_requested(cancel); i++) {
        const KyLooseStack *loose = &importer->loose_stacks.items[i];
        move_to(&resolver, loose->label, loose->time_ns);
        resolve_part(&resolver, KY_NONE, ky_import_parts(importer, loose->stack).inner);
    }
    ky_address_spaces_free(resolver.spaces);
    free(resolver.first_answers);
    free(resolver.leaves);
    ky_pool_clear(&resolver.questions);
    KY_ARRAY_CLEAR(&resolver.answers);
    KY_ARRAY_CLEAR(&resolver.steps);
}
