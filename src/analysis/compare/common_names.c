/* Names that mean the same in both traces.
 *
 * An offset means something else in each build, so unnamed code is called by its module. So is all
 * of a module that has symbols on one side only: its functions would otherwise seem new or gone.
 * For the same reason, inlined functions count only if both sides know them.
 */
#include "analysis/compare/inner.h"

enum { MAX_NOTED_MODULES = 3 };

/* What both sides can tell of a module's code. */
typedef enum { EVERYTHING, OUTER_FUNCTIONS, MODULE } Detail;

typedef struct {
    const KyTrace *trace;
    const KyNames *names;
    KyNames *stored;
    KyMap qualities; /* by the hash of a module's name: its best */
} Side;

static const char *module_name(const KyTrace *trace, uint32_t module)
{
    return ky_trace_text(trace, ky_trace_module(trace, module)->name);
}

static void init_side(Side *side, const KyCompareSide *given)
{
    const KyTrace *trace = given->trace;
    *side = (Side){trace, .stored = given->names ? NULL : ky_names_load(trace, NULL)};
    side->names = given->names ? given->names : side->stored;
    bool *is_used = ky_alloc(trace->modules.count, sizeof *is_used);
    for (uint32_t i = 0; i < trace->frames.count; i++) {
        const KyTraceFrame *frame = ky_trace_frame(trace, i);
        if (frame->module != KY_NONE && frame->code_name == 0)
            is_used[frame->module] = true;
    }
    for (uint32_t i = 0; i < trace->modules.count; i++) {
        if (!is_used[i] || ky_trace_module(trace, i)->kind == KY_MODULE_GENERATED)
            continue;
        const uint64_t quality = side->names->modules[i].quality;
        KyMapEntry *best =
            ky_map_insert(&side->qualities, ky_hash_ignoring_case(module_name(trace, i)));
        best->number = KY_MAX(best->number, quality);
    }
    free(is_used);
}

/* Above 0 if this side has the better names for the module, as far as they matter. It is 0 if one
 * side never ran it. */
static int lead_of(const Side *side, const Side *other, uint32_t module, KySymbolQuality enough)
{
    const uint64_t key = ky_hash_ignoring_case(module_name(side->trace, module));
    const KyMapEntry *own = ky_map_find(&side->qualities, key);
    const KyMapEntry *others = ky_map_find(&other->qualities, key);
    return own && others ? (int)KY_MIN(own->number, enough) - (int)KY_MIN(others->number, enough)
                         : 0;
}

static uint32_t add_unnamed_place(KyNames *names, const KyTrace *trace, const char *module)
{
    char *name = module ? ky_strdup_printf(KY_UNNAMED_START " in %s]", module)
                        : ky_strdup(KY_UNNAMED_START "]");
    for (char *at = name; !trace->summary.is_of_linux && *at; at++)
        *at = ky_ascii_lower(*at);
    KY_ARRAY_PUSH(&names->places, (KyPlace){.function = ky_texts_add(&names->texts, name)});
    free(name);
    return (uint32_t)names->places.count - 1;
}

/* They borrow the texts of the side's own. */
static KyNames *make_common_names(const Side *side, const Side *other)
{
    const KyTrace *trace = side->trace;
    const uint32_t module_count = trace->modules.count;
    KyNames *names = KY_NEW(KyNames);
    names->texts.base = &side->names->texts;
    names->frames = ky_alloc(trace->frames.count, sizeof *names->frames);
    names->modules = ky_alloc(module_count, sizeof *names->modules);
    Detail *details = ky_alloc(module_count + 1, sizeof *details);
    for (uint32_t i = 0; i < module_count; i++) {
        names->modules[i] = side->names->modules[i];
        details[i] = lead_of(side, other, i, KY_SYMBOLS_FUNCTIONS) != 0 ? MODULE
                     : lead_of(side, other, i, KY_SYMBOLS_LINES) > 0    ? OUTER_FUNCTIONS
                                                                        : EVERYTHING;
        add_unnamed_place(names, trace, module_name(trace, i));
    }
    add_unnamed_place(names, trace, NULL);
    for (size_t i = 0; i < side->names->places.count; i++)
        KY_ARRAY_PUSH(&names->places, side->names->places.items[i]);

    for (uint32_t i = 0; i < trace->frames.count; i++) {
        const KyTraceFrame *frame = ky_trace_frame(trace, i);
        const uint32_t module = KY_MIN(frame->module, module_count);
        KyFrameName name = side->names->frames[i];
        name.first_place += module_count + 1;
        if (details[module] == OUTER_FUNCTIONS)
            name = (KyFrameName){name.first_place + name.place_count - 1, 1, name.is_named};
        const bool is_kept = name.is_named && (frame->code_name != 0 || details[module] != MODULE);
        names->frames[i] = is_kept ? name : (KyFrameName){module, 1, false};
    }
    free(details);
    return names;
}

static void note_uneven_modules(KyMatching *matching, const Side *sides, int side)
{
    const KyTrace *trace = sides[side].trace;
    KyMap seen = {0};
    KyText list = {0};
    for (uint32_t i = 0; i < trace->modules.count; i++) {
        const char *name = module_name(trace, i);
        if (lead_of(&sides[side], &sides[!side], i, KY_SYMBOLS_FUNCTIONS) < 0 &&
            ky_map_insert(&seen, ky_hash_ignoring_case(name))->number++ == 0 &&
            seen.count <= MAX_NOTED_MODULES)
            ky_text_printf(&list, "%s%s", list.count > 0 ? ", " : "", name);
    }
    if (seen.count > MAX_NOTED_MODULES)
        ky_text_printf(&list, " and %zu more", seen.count - MAX_NOTED_MODULES);
    if (seen.count > 0)
        KY_ARRAY_PUSH(&matching->notes,
                      ky_strdup_printf("%s lacks the symbols of %s, so %s compared as a whole",
                                       ky_matching_title(matching, side), ky_text_string(&list),
                                       seen.count == 1 ? "that module is" : "each of them is"));
    ky_text_clear(&list);
    ky_map_clear(&seen);
}

bool ky_matching_open(KyMatching *matching, KyTable *tables[KY_SIDE_COUNT], KyError *error)
{
    const KyCompareRequest *request = matching->request;
    const bool has_names = ky_analysis_depends_on_names(matching->schema->name);
    Side sides[KY_SIDE_COUNT] = {{0}};
    for (int side = 0; has_names && side < KY_SIDE_COUNT; side++)
        init_side(&sides[side], &request->sides[side]);

    bool is_open = true;
    for (int side = 0; is_open && side < KY_SIDE_COUNT; side++) {
        KyQuery query;
        ky_matching_side_query(matching, side, &query);
        KyNames *names = has_names ? make_common_names(&sides[side], &sides[!side]) : NULL;
        tables[side] = ky_analysis_open_cancellable(request->sides[side].trace, names, &query,
                                                    request->cancel, error);
        is_open = tables[side] != NULL;
        if (has_names && ky_analysis_uses_names(&query) && !ky_matching_is_of(matching, "images"))
            note_uneven_modules(matching, sides, side);
        ky_names_free(names);
        ky_query_clear(&query);
    }
    for (int side = 0; side < KY_SIDE_COUNT; side++) {
        ky_names_free(sides[side].stored);
        ky_map_clear(&sides[side].qualities);
    }
    return is_open;
}
