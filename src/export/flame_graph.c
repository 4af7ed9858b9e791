/* A flame graph in SVG. */
#include <inttypes.h>
#include <string.h>

#include "export/call_tree.h"
#include "export/flame_svg.h"

/* A browser is slow with more boxes than this. The thinnest are then left out, but only those
 * under this part of the whole, which is about a tenth of a pixel. */
enum { MAX_BOXES = 50000, FINEST_PART = 10000 };

typedef struct {
    const KyExportJob *job;
    KyProfile profile;
    KyText *out;
    KyFlamePage page;
    int64_t thinnest_ns;
    size_t hidden_count;
} Writer;

/* Names vary the shade, so that neighbours differ and a function looks the same everywhere. */
static uint32_t colour_of(KyCallKind kind, const char *name)
{
    const uint64_t hash = ky_hash_bytes(name, strlen(name));
    const uint32_t shade = (uint32_t)(hash >> 8) % 48, tint = (uint32_t)(hash >> 24) % 32;
    if (kind == KY_CALL_OWNER)
        return 0xC4C4C4 + shade / 2 * 0x010101;
    if (kind == KY_CALL_KERNEL)
        return 0x70A8E8 + (tint << 16) + (shade << 8);
    return 0xE88040 + (tint / 2 << 16) + (2 * shade << 8) + tint;
}

static void put_origin(Writer *writer, const KyCall *call)
{
    const KyProfile *profile = &writer->profile;
    const KyProfileFunction *function = ky_profile_function(profile, call->function);
    if (function->module != KY_NONE) {
        ky_text_append(writer->out, "\nmodule: ");
        ky_svg_append(writer->out,
                      ky_profile_text(profile, profile->modules.items[function->module].name));
    }
    if (function->file != 0) {
        ky_text_append(writer->out, "\nfile: ");
        ky_svg_append(writer->out, ky_profile_text(profile, function->file));
    }
    if (call->kind == KY_CALL_KERNEL)
        ky_text_append(writer->out, "\nin the kernel");
}

static void put_box(Writer *writer, const KyCall *call, uint32_t row, int64_t offset_ns)
{
    const char *name = ky_profile_text(&writer->profile, call->name);
    const double whole_ns = (double)writer->profile.weight_ns;
    const KyFlameBox box = {name, row, (double)offset_ns / whole_ns,
                            (double)call->total_ns / whole_ns,
                            .colour = colour_of(call->kind, name)};
    ky_flame_page_begin_box(&writer->page, &box);
    ky_text_printf(writer->out, " (%" PRIu32 " sample%s, %s ms, %s%%)", call->total_count,
                   call->total_count == 1 ? "" : "s",
                   ky_format_number((double)call->total_ns / KY_NS_PER_MS, 6).text,
                   ky_format_fixed(100 * box.share, 2).text);
    if (call->function != KY_NONE)
        put_origin(writer, call);
    ky_flame_page_end_box(&writer->page, &box);
}

static void put_header(Writer *writer)
{
    const KyExportJob *job = writer->job;
    KyText *out = writer->out;
    ky_flame_page_begin(&writer->page, job->title);
    ky_text_printf(out,
                   "<text x=\"%d\" y=\"%d\">CPU time: %s, from %s to %s. Processes and "
                   "threads are grey, and the kernel is blue.",
                   KY_SVG_MARGIN, KY_SVG_FIRST_LINE,
                   ky_format_duration(writer->profile.weight_ns).text,
                   ky_format_duration(job->from_ns).text, ky_format_duration(job->to_ns).text);
    if (writer->hidden_count > 0)
        ky_text_printf(out, " Boxes too thin to draw: %zu.", writer->hidden_count);
    ky_text_append(out, "</text>\n");
}

static void choose_boxes(Writer *writer, const KyCallTree *tree)
{
    const int64_t limit_ns = writer->profile.weight_ns / FINEST_PART;
    for (;;) {
        writer->page.row_count = 1;
        writer->hidden_count = 0;
        for (size_t i = 0; i < tree->count; i++) {
            if (tree->items[i].total_ns >= writer->thinnest_ns)
                writer->page.row_count = KY_MAX(writer->page.row_count, tree->items[i].depth + 2);
            else
                writer->hidden_count++;
        }
        if (tree->count - writer->hidden_count <= MAX_BOXES || writer->thinnest_ns >= limit_ns)
            return;
        writer->thinnest_ns = KY_MIN(KY_MAX(2 * writer->thinnest_ns, limit_ns / 64 + 1), limit_ns);
    }
}

static void put_boxes(Writer *writer, const KyCallTree *tree)
{
    KyProfile *profile = &writer->profile;
    const KyCall all = {ky_texts_add(&profile->texts, "all"), KY_CALL_OWNER, KY_NONE,
                        .total_count = (uint32_t)profile->samples.count,
                        .total_ns = profile->weight_ns};
    int64_t *offsets_ns = ky_alloc(tree->count + 1, sizeof *offsets_ns); /* the next, by depth */
    ky_flame_page_begin_boxes(&writer->page);
    put_box(writer, &all, 0, 0);
    for (size_t i = 0; i < tree->count && ky_output_step(writer->job->output); i++) {
        const KyCall *call = &tree->items[i];
        if (call->total_ns >= writer->thinnest_ns)
            put_box(writer, call, call->depth + 1, offsets_ns[call->depth]);
        offsets_ns[call->depth + 1] = offsets_ns[call->depth];
        offsets_ns[call->depth] += call->total_ns;
    }
    free(offsets_ns);
}

bool ky_write_flame_graph(const KyExportJob *job, KyError *error)
{
    (void)error;
    Writer writer = {.job = job, .out = &job->output->text};
    writer.page = (KyFlamePage){writer.out, .line_count = 1};
    ky_profile_init(&writer.profile, job);
    KyCallTree tree = {0};
    ky_call_tree_build(&tree, &writer.profile, job->request->merges_by_name);
    choose_boxes(&writer, &tree);
    put_header(&writer);
    put_boxes(&writer, &tree);
    ky_flame_page_end(&writer.page);
    KY_ARRAY_CLEAR(&tree);
    ky_profile_clear(&writer.profile);
    return true;
}
