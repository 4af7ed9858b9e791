/* A tab that compares two traces, or two stretches: a differential flame graph over a table.
 *
 * Its actions are in the group "compare". The old result stays until the new one is there.
 */
#pragma once

#include "ui/analyzer/compare/side.h"

#define KY_TYPE_COMPARE_PAGE (ky_compare_page_get_type())
G_DECLARE_FINAL_TYPE(KyComparePage, ky_compare_page, KY, COMPARE_PAGE, GtkBox)

/* It takes the sides. */
KyComparePage *ky_compare_page_new(KyDocument *document, KySide *before, KySide *after);

void ky_compare_page_focus(KyComparePage *self);
void ky_compare_page_focus_filter(KyComparePage *self);
