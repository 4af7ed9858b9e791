/* The page of a flame graph in SVG: its heading, boxes and script. Private to this folder.
 *
 * Every text is escaped for display already.
 */
#pragma once

#include <stdint.h>

#include "base/text.h"

enum { KY_SVG_MARGIN = 10, KY_SVG_LINE_HEIGHT = 20, KY_SVG_FIRST_LINE = 44 };

/* Set the first three, and zero the rest. */
typedef struct {
    KyText *out;
    uint32_t row_count;  /* with the root's */
    uint32_t line_count; /* under the title, for the caller to fill */
    KyText scratch;
} KyFlamePage;

typedef struct {
    const char *name;
    uint32_t row;
    double start, share; /* as parts of the root's width */
    uint32_t colour;
    const char *outline; /* attributes, or NULL. A box too thin for them has none */
} KyFlameBox;

void ky_flame_page_begin(KyFlamePage *page, const char *title);
void ky_flame_page_begin_boxes(KyFlamePage *page);

/* Between these two the caller appends the rest of the tooltip: figures in brackets, then lines. */
void ky_flame_page_begin_box(KyFlamePage *page, const KyFlameBox *box);
void ky_flame_page_end_box(KyFlamePage *page, const KyFlameBox *box);

/* Also frees what the page holds. */
void ky_flame_page_end(KyFlamePage *page);

void ky_svg_append(KyText *out, const char *text);
