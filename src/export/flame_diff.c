#include "export/flame_diff.h"

#include <inttypes.h>

#include "base/escape.h"
#include "export/flame_svg.h"
#include "export/formats.h"

/* A browser is slow with more. */
enum { MAX_BOXES = 50000 };
enum { LINE_COUNT = 3, SWATCH_WIDTH = 64, SWATCH_GAP = 4 };

/* Neighbours often have one colour, and need a seam. */
static const char seam[] = " stroke=\"#fff\"";
static const char dashes[] = " stroke=\"#123\" stroke-dasharray=\"3 2\"";

bool ky_export_can_compare(const KyExportFormat *format)
{
    return format->write == ky_write_flame_graph || format->write == ky_write_folded;
}

size_t ky_export_node_limit(const KyExportFormat *format)
{
    return format->write == ky_write_flame_graph ? MAX_BOXES : 0;
}

static int line_y(int line)
{
    return KY_SVG_FIRST_LINE + line * KY_SVG_LINE_HEIGHT;
}

static void put_legend(KyText *out)
{
    static const struct {
        const char *label;
        double heat;
    } swatches[] = {{"gone", -1},       {"-50%", -0.5}, {"-10%", -0.1}, {"steady", 0},
                    {"+10%", 1 / 11.0}, {"+100%", 0.5}, {"new", 1}};
    int x = KY_SVG_MARGIN;
    ky_text_append(out, "<g id=\"legend\">\n");
    for (size_t i = 0; i < KY_COUNT_OF(swatches); i++, x += SWATCH_WIDTH + SWATCH_GAP) {
        ky_text_printf(out,
                       "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"15\" fill=\"#%06" PRIx32
                       "\"%s/><text x=\"%d\" y=\"%d\" text-anchor=\"middle\">%s</text>\n",
                       x, line_y(2) - 11, SWATCH_WIDTH, ky_heat_colour(swatches[i].heat),
                       i == 0 ? dashes : "", x + SWATCH_WIDTH / 2, line_y(2), swatches[i].label);
    }
    ky_text_printf(out,
                   "<text x=\"%d\" y=\"%d\">Grey is within the noise. Each stack is as wide as on "
                   "its heavier side.</text>\n</g>\n",
                   x + SWATCH_GAP, line_y(2));
}

static void put_header(KyFlamePage *page, const KyFlameDiff *flame, const char *const *titles)
{
    const KyCompareBasis *basis = &flame->basis;
    KyText title = {0};
    ky_escape_display(&title, titles[KY_BEFORE]);
    ky_text_append(&title, " \xE2\x86\x92 ");
    ky_escape_display(&title, titles[KY_AFTER]);
    ky_flame_page_begin(page, ky_text_string(&title));
    ky_text_clear(&title);

    ky_text_printf(page->out, "<text x=\"%d\" y=\"%d\">", KY_SVG_MARGIN, line_y(0));
    for (int side = 0; side < KY_SIDE_COUNT; side++)
        ky_text_printf(page->out, "%s: from %s to %s. ", side == KY_BEFORE ? "Before" : "After",
                       ky_format_duration(basis->from_ns[side]).text,
                       ky_format_duration(basis->to_ns[side]).text);
    if (flame->dropped_count > 0)
        ky_text_printf(page->out, "Boxes too thin to draw: %zu.", flame->dropped_count);
    char *unit = ky_compare_basis_text(basis);
    ky_text_printf(page->out, "</text>\n<text x=\"%d\" y=\"%d\">Figures: %s.%s</text>\n",
                   KY_SVG_MARGIN, line_y(1), unit,
                   ky_compare_lengths_differ(basis)
                       ? " The lengths differ: for a fixed job, compare totals."
                       : "");
    free(unit);
    put_legend(page->out);
}

/* The label tells the change too, so nothing rests on colour alone. */
static void label(KyText *out, const KyFlameDiffNode *node)
{
    ky_text_reset(out);
    ky_escape_display(out, node->name);
    if (node->heat != 0)
        ky_text_printf(out, " [%s]",
                       node->change.before == 0  ? "new"
                       : node->change.after == 0 ? "gone"
                                                 : ky_change_percent_text(&node->change).text);
}

static void put_figures(KyText *out, const KyFlameDiffNode *node, const char *unit)
{
    ky_text_printf(out, " (before %s, after %s %s)", ky_format_number(node->change.before, 3).text,
                   ky_format_number(node->change.after, 3).text, unit);
    if (node->self[KY_BEFORE] > 0 || node->self[KY_AFTER] > 0)
        ky_text_printf(out, "\nself: before %s, after %s",
                       ky_format_number(node->self[KY_BEFORE], 3).text,
                       ky_format_number(node->self[KY_AFTER], 3).text);
}

static void write_svg(const KyFlameDiff *flame, const char *const *titles, KyOutput *output)
{
    KyFlamePage page = {&output->text, flame->depth_count, .line_count = LINE_COUNT};
    put_header(&page, flame, titles);
    ky_flame_page_begin_boxes(&page);
    KyText name = {0};
    const double whole = flame->nodes.items[0].width;
    for (size_t i = 0; i < flame->nodes.count && ky_output_step(output); i++) {
        const KyFlameDiffNode *node = &flame->nodes.items[i];
        label(&name, node);
        const KyFlameBox box = {ky_text_string(&name),      node->depth,
                                node->start / whole,        node->width / whole,
                                ky_heat_colour(node->heat), node->heat == -1 ? dashes : seam};
        ky_flame_page_begin_box(&page, &box);
        put_figures(page.out, node, flame->basis.unit);
        ky_flame_page_end_box(&page, &box);
    }
    ky_flame_page_end(&page);
    ky_text_clear(&name);
}

bool ky_export_flame_diff(const KyFlameDiff *flame, const char *const titles[KY_SIDE_COUNT],
                          const KyExportRequest *request, KyError *error)
{
    if (flame->nodes.items[0].width <= 0) {
        ky_error_set(error, KY_ERROR_NOT_FOUND,
                     "there is nothing to draw: neither side has a row in its range that passes "
                     "the filters");
        return false;
    }
    KyOutput output;
    const bool is_open = ky_output_init(&output, request, error);
    if (is_open && request->format->write == ky_write_folded)
        ky_write_folded_diff(flame, &output);
    else if (is_open)
        write_svg(flame, titles, &output);
    const bool is_written = is_open && ky_output_finish(&output, error);
    ky_output_clear(&output);
    return is_written;
}
