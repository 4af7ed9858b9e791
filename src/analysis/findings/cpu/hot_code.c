/* Finds the code behind a culprit's time.
 *
 * The hot function is the innermost of the program's own that has half of that time on its stack.
 * Where it is a helper that runs at other times too, the caller that is new is named before it.
 */
#include "analysis/findings/cpu/culprit.h"

#define HALF 0.5
#define CLEARLY_LESS 0.7
#define RARE 0.2 /* of its time in the stretch, a new function has no more elsewhere */

enum { LEAST_SAMPLES = 5, MAX_CALLERS = 2, EVIDENCE_ROWS = 20 };

typedef struct {
    double inside_ns;    /* the culprit's, in the stretch */
    double excess_ns;    /* that less its usual */
    double elsewhere_ns; /* anyone's, at other times */
} Time;

typedef struct {
    const char *name;
    bool is_system, is_module;
    Time time; /* with its callees' */
    double own_excess_ns;
    uint32_t last_stack; /* plus one, to count a recursive function once */
} Function;

typedef struct {
    const KyLoad *load;
    Time *stacks;
    Time total;
    size_t sample_count;
    KyMap places; /* of functions, plus one */
    KY_ARRAY(Function) functions;
    KY_ARRAY(uint32_t) lists; /* the functions of each frame, innermost first, and then KY_NONE */
    uint32_t *frames;         /* where each one's list begins, plus one */
    KY_ARRAY(uint32_t) chain; /* the functions of one stack, innermost first */
} Profile;

static void add_to_list(Profile *profile, uint32_t frame, uint32_t text, bool is_module)
{
    const KyTrace *trace = profile->load->trace;
    KyMapEntry *place = ky_map_insert(&profile->places, (uint64_t)text << 1 | is_module);
    if (place->number == 0) {
        const char *name = is_module ? ky_trace_text(trace, text)
                                     : ky_names_text(profile->load->examination->names, text);
        const Function function = {.name = name,
                                   .is_system = ky_frame_is_system(trace, frame) ||
                                                (!is_module && ky_function_is_system(name)),
                                   .is_module = is_module};
        KY_ARRAY_PUSH(&profile->functions, function);
        place->number = profile->functions.count;
    }
    KY_ARRAY_PUSH(&profile->lists, (uint32_t)place->number - 1);
}

/* Unnamed code counts as its module. */
static void read_frame(Profile *profile, uint32_t frame)
{
    const KyTrace *trace = profile->load->trace;
    const KyNames *names = profile->load->examination->names;
    const KyTraceFrame *row = ky_trace_frame(trace, frame);
    const KyFrameName name = names->frames[frame];
    const uint32_t module = row->module == KY_NONE ? 0 : ky_trace_module(trace, row->module)->name;
    profile->frames[frame] = (uint32_t)profile->lists.count + 1;
    if (!name.is_named && module != 0)
        add_to_list(profile, frame, module, true);
    for (uint32_t i = 0; name.is_named && row->role != KY_FRAME_CUT && i < name.place_count; i++)
        add_to_list(profile, frame, names->places.items[name.first_place + i].function, false);
    KY_ARRAY_PUSH(&profile->lists, KY_NONE);
}

static void read_chain(Profile *profile, uint32_t stack)
{
    profile->chain.count = 0;
    while (stack != KY_NONE) {
        const KyStackNode node = ky_stacks_get(&profile->load->trace->stacks, stack);
        if (profile->frames[node.frame] == 0)
            read_frame(profile, node.frame);
        for (size_t i = profile->frames[node.frame] - 1; profile->lists.items[i] != KY_NONE; i++)
            KY_ARRAY_PUSH(&profile->chain, profile->lists.items[i]);
        stack = node.caller;
    }
}

/* Marks the bins in which the culprit used clearly less than in the stretch, and counts them. The
 * rest of a spike, or an earlier one, must not pass for the usual. */
static size_t mark_ordinary(const KyLoad *load, const KyCulprit *culprit, KyLifetime times,
                            bool *is_ordinary)
{
    const KyBins stretch = ky_load_bins(load, times.start_ns, times.end_ns);
    float *used = ky_alloc(load->bin_count, sizeof *used);
    double level = 0;
    for (size_t i = 0; i < culprit->shares.count; i++) {
        const KyThreadLoad *thread = &load->threads[culprit->shares.items[i].thread];
        for (size_t j = 0; j < thread->cells.count; j++)
            used[thread->cells.items[j].bin] += thread->cells.items[j].used;
        level += ky_load_mean(load, culprit->shares.items[i].thread, stretch).used;
    }
    size_t count = 0;
    for (size_t bin = 0; bin < load->bin_count; bin++) {
        is_ordinary[bin] = load->is_watched[bin] && used[bin] < CLEARLY_LESS * level &&
                           (bin + 1 < stretch.from || bin > stretch.to);
        count += is_ordinary[bin];
    }
    free(used);
    return count;
}

static void tally_stacks(Profile *profile, const KyCulprit *culprit, KyLifetime times,
                         bool is_change)
{
    const KyLoad *load = profile->load;
    const KyTrace *trace = load->trace;
    bool *is_own = ky_alloc(trace->threads.count, sizeof *is_own);
    for (size_t i = 0; i < culprit->shares.count; i++)
        is_own[culprit->shares.items[i].thread] = true;

    bool *is_ordinary = ky_alloc(load->bin_count, sizeof *is_ordinary);
    const size_t ordinary_count = is_change ? mark_ordinary(load, culprit, times, is_ordinary) : 0;
    const double scale = (double)(times.end_ns - times.start_ns) /
                         ((double)KY_MAX(ordinary_count, 1) * (double)load->bin_ns);
    for (size_t i = 0; i < trace->samples.count; i++) {
        const KyTraceSample *sample = &trace->samples.items[i];
        if (sample->stack == KY_NONE)
            continue;
        Time *time = &profile->stacks[sample->stack];
        const bool is_culprits = is_own[trace->labels.items[sample->label].thread];
        if (is_culprits && sample->time_ns >= times.start_ns && sample->time_ns < times.end_ns) {
            time->inside_ns += sample->weight_ns;
            time->excess_ns += sample->weight_ns;
            profile->sample_count++;
            continue;
        }
        const KyBins bins = ky_load_bins(load, sample->time_ns, sample->time_ns + 1);
        const bool is_usual = ky_bins_count(bins) > 0 && is_ordinary[bins.from];
        time->elsewhere_ns += is_usual || !is_culprits ? sample->weight_ns : 0;
        time->excess_ns -= is_usual && is_culprits ? scale * sample->weight_ns : 0;
    }
    free(is_ordinary);
    free(is_own);
}

static void add_time(Time *sum, const Time *time)
{
    sum->inside_ns += time->inside_ns;
    sum->excess_ns += time->excess_ns;
    sum->elsewhere_ns += time->elsewhere_ns;
}

/* The innermost of the program's own functions, or failing that the innermost. */
static Function *owner_of_chain(const Profile *profile)
{
    for (size_t i = 0; i < profile->chain.count; i++) {
        if (!profile->functions.items[profile->chain.items[i]].is_system)
            return &profile->functions.items[profile->chain.items[i]];
    }
    return profile->chain.count > 0 ? &profile->functions.items[profile->chain.items[0]] : NULL;
}

static void tally_functions(Profile *profile)
{
    const KyLoad *load = profile->load;
    for (uint32_t stack = 0; stack < load->trace->stacks.count; stack++) {
        const Time *time = &profile->stacks[stack];
        if (time->inside_ns + time->elsewhere_ns == 0 || ky_load_is_cancelled(load))
            continue;
        add_time(&profile->total, time);
        read_chain(profile, stack);
        for (size_t i = 0; i < profile->chain.count; i++) {
            Function *function = &profile->functions.items[profile->chain.items[i]];
            if (function->last_stack != stack + 1)
                add_time(&function->time, time);
            function->last_stack = stack + 1;
        }
        Function *owner = owner_of_chain(profile);
        if (owner)
            owner->own_excess_ns += time->excess_ns;
    }
}

static bool has_half(const Profile *profile, const Function *function)
{
    return function->time.excess_ns >= HALF * profile->total.excess_ns;
}

/* Leaves the chain of the stack that gained most among those of the owner that did. */
static const Function *find_heaviest(Profile *profile)
{
    const Function *best = NULL;
    for (size_t i = 0; i < profile->functions.count; i++) {
        const Function *function = &profile->functions.items[i];
        if (function->own_excess_ns > (best ? best->own_excess_ns : 0))
            best = function;
    }
    uint32_t heaviest = KY_NONE;
    for (uint32_t stack = 0; best && stack < profile->load->trace->stacks.count; stack++) {
        if (profile->stacks[stack].excess_ns <=
            (heaviest == KY_NONE ? 0 : profile->stacks[heaviest].excess_ns))
            continue;
        read_chain(profile, stack);
        heaviest = owner_of_chain(profile) == best ? stack : heaviest;
    }
    read_chain(profile, heaviest);
    return heaviest == KY_NONE ? NULL : best;
}

/* Returns whether it named a function that is not the innermost of its samples. */
static bool describe_chain(const Profile *profile, const Function *owner, KyText *out)
{
    KY_ARRAY(const Function *) named = {0};
    if (has_half(profile, owner))
        KY_ARRAY_PUSH(&named, owner);
    bool is_past_owner = false;
    for (size_t i = 0; i < profile->chain.count; i++) {
        const Function *function = &profile->functions.items[profile->chain.items[i]];
        is_past_owner |= function == owner;
        bool is_repeat = false;
        for (size_t j = 0; j < named.count; j++)
            is_repeat |= named.items[j] == function;
        if (is_past_owner && !is_repeat && !function->is_system && !function->is_module &&
            has_half(profile, function))
            KY_ARRAY_PUSH(&named, function);
    }
    if (named.count == 0)
        KY_ARRAY_PUSH(&named, owner);

    size_t first = 0;
    while (first < named.count &&
           named.items[first]->time.elsewhere_ns > RARE * named.items[first]->time.inside_ns)
        first++;
    first = first < named.count && strcmp(named.items[first]->name, "main") != 0 ? first : 0;
    ky_text_printf(out, ", above all in %s`%s`", named.items[first]->is_module ? "the module " : "",
                   named.items[first]->name);
    if (first > 0)
        ky_text_printf(out, ", which calls `%s`", named.items[0]->name);
    for (size_t i = 1; first == 0 && i < named.count && i <= MAX_CALLERS; i++) {
        if (i == 1 || strcmp(named.items[i]->name, "main") != 0)
            ky_text_printf(out, i == 1 ? ", called from `%s`" : " under `%s`",
                           named.items[i]->name);
    }
    const bool is_caller = named.items[first] != &profile->functions.items[profile->chain.items[0]];
    KY_ARRAY_CLEAR(&named);
    return is_caller;
}

static void set_evidence(const KyLoad *load, const KyCulprit *culprit, KyLifetime times,
                         const Function *owner, bool is_caller, KyQuery *evidence)
{
    const bool is_many = culprit->process_count > 1;
    const char *code = !owner             ? ""
                       : owner->is_module ? ",module"
                       : is_caller        ? ",stack"
                                          : ",function";
    char *keys = ky_strdup_printf("%s%s", is_many ? "process" : "process,thread",
                                  culprit->has_one_name ? code : "");
    ky_rule_query(evidence, owner ? "cpu-sampled" : "threads", keys, NULL, times.start_ns,
                  times.end_ns);
    ky_culprit_filter(load, culprit, evidence);
    evidence->shape = strstr(keys, "stack") ? KY_SHAPE_INCLUSIVE : KY_SHAPE_FLAT;
    evidence->top_count = evidence->shape == KY_SHAPE_FLAT ? EVIDENCE_ROWS : 3 * EVIDENCE_ROWS;
    free(keys);
}

bool ky_culprit_describe_code(const KyLoad *load, const KyCulprit *culprit, KyLifetime times,
                              bool is_change, KyText *out, KyQuery *evidence)
{
    Profile profile = {.load = load,
                       .stacks = ky_alloc(load->trace->stacks.count, sizeof(Time)),
                       .frames = ky_alloc(load->trace->frames.count, sizeof(uint32_t))};
    tally_stacks(&profile, culprit, times, is_change);
    if (profile.sample_count >= LEAST_SAMPLES)
        tally_functions(&profile);
    const Function *owner = profile.total.excess_ns > 0 ? find_heaviest(&profile) : NULL;
    const bool is_caller = owner && describe_chain(&profile, owner, out);
    if (evidence)
        set_evidence(load, culprit, times, owner, is_caller, evidence);

    free(profile.stacks);
    free(profile.frames);
    KY_ARRAY_CLEAR(&profile.lists);
    ky_map_clear(&profile.places);
    KY_ARRAY_CLEAR(&profile.functions);
    KY_ARRAY_CLEAR(&profile.chain);
    return owner != NULL;
}
