/* A comparison as a table view's rows and columns. */
#pragma once

#include "analysis/compare/compare.h"
#include "widgets/table_view.h"

/* The largest changes. The view sorts and filters them on the GTK thread. */
enum { KY_MOST_COMPARED_ROWS = 50000 };

#define KY_TYPE_COMPARE_MODEL (ky_compare_model_get_type())
G_DECLARE_FINAL_TYPE(KyCompareModel, ky_compare_model, KY, COMPARE_MODEL, GObject)

/* Becomes the model of the view, and sets its columns from now on. */
KyCompareModel *ky_compare_model_new(KyTableView *view);

/* It may be NULL. */
void ky_compare_model_set_take(KyCompareModel *self, KyComparison *comparison);

/* The last key of the view's selected row, or NULL. */
const char *ky_compare_model_get_selected_name(KyCompareModel *self);

/* Appends the headings and the rows in view, or only the selected one, in full precision and safe
 * for a spreadsheet. */
void ky_compare_model_write(KyCompareModel *self, gboolean only_selected, char separator,
                            KyText *out);
