/* One side of a comparison, as a row of controls: which trace, and which stretch of it. It reads
 * another file by itself, off the GTK thread.
 *
 * Signals:
 *   changed ()   Anything that the functions below return, other than the progress
 */
#pragma once

#include <gtk/gtk.h>

#include "ui/analyzer/document.h"

#define KY_TYPE_SIDE (ky_side_get_type())
G_DECLARE_FINAL_TYPE(KySide, ky_side, KY, SIDE, GtkBox)

/* It begins as the document's trace, which has this displayable title. */
KySide *ky_side_new(KyDocument *document, const char *title, KyTimeRange range);

void ky_side_use_file(KySide *self, const char *path);

/* NULL while it is loading, or has a problem. */
KySource *ky_side_get_source(KySide *self);
KyTimeRange ky_side_get_range(KySide *self);
const char *ky_side_get_title(KySide *self);

/* Any bytes; NULL if there is none. */
const char *ky_side_get_problem(KySide *self);

/* What it is doing, for the caller to free; NULL unless it is loading. */
char *ky_side_describe_progress(KySide *self, double *fraction);

/* Stopping becomes its problem, and trying again reads a file anew if it has one. */
void ky_side_stop(KySide *self);
gboolean ky_side_can_try_again(KySide *self);
void ky_side_try_again(KySide *self);
