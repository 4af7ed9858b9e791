/* The graph is complete without its script, which only adds zoom and search, and which holds no
 * text from the trace.
 */
#include "export/flame_svg.h"

#include <inttypes.h>

#include "base/escape.h"
#include "base/number.h"

enum { WIDTH = 1200, MARGIN = KY_SVG_MARGIN, GRAPH_WIDTH = WIDTH - 2 * MARGIN, TITLE_HEIGHT = 36 };
enum {
    ROW_HEIGHT = 16,
    BASELINE = 11,
    LABEL_INSET = 3,
    MIN_LABEL_COLUMNS = 3,
    MIN_OUTLINED_WIDTH = 3,
    TITLE_COLUMNS = 100
};
#define COLUMN_WIDTH 6.7

/* A taller graph hangs from the top, so that its root is on the first screen. */
enum { MAX_UPRIGHT_ROWS = 64 };

static const char style[] =
    "<style>text{font:11px 'DejaVu Sans Mono',Menlo,Consolas,monospace;fill:#111;white-space:pre}"
    "#title{font-size:15px;font-weight:bold}#boxes text{pointer-events:none}"
    "#boxes g:hover rect{stroke:#111}.found rect{fill:#e060e0}.above{opacity:.55}"
    ".live #boxes,#reset,#search{cursor:pointer}#reset,#search{fill:#1a5fb4}</style>\n";

/* Its numbers are those above. */
static const char script[] =
    "<script><![CDATA[\n"
    "const element = id => document.getElementById(id);\n"
    "const boxes = [...element('boxes').children].map(g => {\n"
    "  const [title, rect, label] = g.children, line = title.textContent.split('\\n')[0];\n"
    "  const get = name => +rect.getAttribute(name), name = line.slice(0, line.lastIndexOf(' "
    "('));\n"
    "  return g.box = {g, rect, label, name, x: get('x'), y: get('y'), width: get('width')};\n"
    "});\n"
    "const root = boxes[0], depth = box => Math.abs(box.y - root.y);\n"
    "function zoom(focus) {\n"
    "  const scale = root.width / focus.width;\n"
    "  for (const box of boxes) {\n"
    "    const isAbove = depth(box) < depth(focus);\n"
    "    const [inner, outer] = isAbove ? [focus, box] : [box, focus];\n"
    "    const offset = inner.x + inner.width / 2 - outer.x;\n"
    "    box.g.style.display = offset > 0 && offset < outer.width ? '' : 'none';\n"
    "    if (box.g.style.display) continue;\n"
    "    const x = root.x + (isAbove ? 0 : (box.x - focus.x) * scale);\n"
    "    const width = isAbove ? root.width : box.width * scale;\n"
    "    const room = Math.floor((width - 6) / 6.7), name = box.name;\n"
    "    box.g.classList.toggle('above', isAbove);\n"
    "    box.rect.setAttribute('x', x);\n"
    "    box.rect.setAttribute('width', width);\n"
    "    box.label.setAttribute('x', x + 3);\n"
    "    box.label.textContent =\n"
    "      room < 3 ? '' : name.length > room ? name.slice(0, room - 1) + '\\u2026' : name;\n"
    "  }\n"
    "  element('reset').textContent = focus == root ? '' : 'Reset zoom';\n"
    "}\n"
    "function search(text) {\n"
    "  let sum = 0, end = 0;\n"
    "  for (const box of boxes) {\n"
    "    const isFound = !!text && box != root && "
    "box.name.toLowerCase().includes(text.toLowerCase());\n"
    "    box.g.classList.toggle('found', isFound);\n"
    "    if (isFound && box.x + box.width / 2 > end) sum += box.width, end = box.x + box.width;\n"
    "  }\n"
    "  element('search').textContent =\n"
    "    text ? `Search: ${(100 * sum / root.width).toFixed(1)}% found` : 'Search';\n"
    "}\n"
    "const ask = () => search(prompt('Find names that contain:'));\n"
    "element('boxes').onclick = event => zoom(event.target.parentNode.box);\n"
    "element('reset').onclick = () => zoom(root);\n"
    "element('search').onclick = ask;\n"
    "addEventListener('keydown', event => {\n"
    "  if (event.key == 'Escape') zoom(root), search('');\n"
    "  if (event.key == '/') event.preventDefault(), ask();\n"
    "});\n"
    "document.documentElement.classList.add('live');\n"
    "search('');\n"
    "]]></script>\n";

/* XML allows all that is escaped for display but U+FFFE and U+FFFF. */
void ky_svg_append(KyText *out, const char *text)
{
    static const struct {
        const char *plain, *escaped;
    } escapes[] = {{"&", "&amp;"},
                   {"<", "&lt;"},
                   {">", "&gt;"},
                   {"\xEF\xBF\xBE", "\\ufffe"},
                   {"\xEF\xBF\xBF", "\\uffff"}};
    while (*text) {
        size_t length = strcspn(text, "&<>\xEF"), i = 0;
        while (i < KY_COUNT_OF(escapes) && !ky_has_prefix(text, escapes[i].plain))
            i++;
        if (i < KY_COUNT_OF(escapes)) {
            ky_text_append(out, escapes[i].escaped);
            length = strlen(escapes[i].plain);
        } else {
            length = KY_MAX(length, 1);
            ky_text_append_bytes(out, text, length);
        }
        text += length;
    }
}

static void append_fitted(KyFlamePage *page, const char *text, size_t column_count)
{
    KyText *fitted = &page->scratch;
    ky_text_reset(fitted);
    ky_escape_fitted(fitted, text, KY_MIN(column_count, ky_display_width(text)));
    ky_svg_append(page->out, ky_text_string(fitted));
}

static uint64_t top_of(const KyFlamePage *page, uint32_t line)
{
    return TITLE_HEIGHT + page->line_count * KY_SVG_LINE_HEIGHT + (uint64_t)line * ROW_HEIGHT;
}

void ky_flame_page_begin(KyFlamePage *page, const char *title)
{
    const uint64_t height = top_of(page, page->row_count) + MARGIN;
    ky_text_printf(page->out,
                   "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                   "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%" PRIu64
                   "\" viewBox=\"0 0 %d %" PRIu64 "\">\n%s"
                   "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n"
                   "<text id=\"title\" x=\"%d\" y=\"24\">",
                   WIDTH, height, WIDTH, height, style, MARGIN);
    append_fitted(page, title, TITLE_COLUMNS);
    ky_text_append(page->out, "</text>\n");
}

void ky_flame_page_begin_boxes(KyFlamePage *page)
{
    ky_text_printf(page->out,
                   "<text id=\"search\" x=\"%d\" y=\"24\" text-anchor=\"end\"/>\n"
                   "<text id=\"reset\" x=\"%d\" y=\"%d\" text-anchor=\"end\"/>\n"
                   "<g id=\"boxes\">\n",
                   WIDTH - MARGIN, WIDTH - MARGIN, KY_SVG_FIRST_LINE);
}

void ky_flame_page_begin_box(KyFlamePage *page, const KyFlameBox *box)
{
    ky_text_append(page->out, "<g><title>");
    ky_svg_append(page->out, box->name);
}

void ky_flame_page_end_box(KyFlamePage *page, const KyFlameBox *box)
{
    const double x = MARGIN + box->start * GRAPH_WIDTH, width = box->share * GRAPH_WIDTH;
    const uint64_t y = top_of(
        page, page->row_count > MAX_UPRIGHT_ROWS ? box->row : page->row_count - 1 - box->row);
    ky_text_printf(page->out,
                   "</title><rect x=\"%s\" y=\"%" PRIu64 "\" width=\"%s\" height=\"%d\" "
                   "fill=\"#%06" PRIx32 "\"%s/><text x=\"%s\" y=\"%" PRIu64 "\">",
                   ky_format_number(x, 5).text, y, ky_format_number(width, 5).text, ROW_HEIGHT - 1,
                   box->colour, box->outline && width >= MIN_OUTLINED_WIDTH ? box->outline : "",
                   ky_format_number(x + LABEL_INSET, 1).text, y + BASELINE);
    const double column_count = (width - 2 * LABEL_INSET) / COLUMN_WIDTH;
    if (column_count >= MIN_LABEL_COLUMNS)
        append_fitted(page, box->name, (size_t)column_count);
    ky_text_append(page->out, "</text></g>\n");
}

void ky_flame_page_end(KyFlamePage *page)
{
    ky_text_printf(page->out, "</g>\n%s</svg>\n", script);
    ky_text_clear(&page->scratch);
}
