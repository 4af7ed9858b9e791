/* An open trace, as its window's tabs and panels share it. For the GTK thread.
 *
 * Signals:
 *   source-changed ()                                        The trace has new names
 *   problem (const char *where, const char *message)         For the Diagnostic Console
 */
#pragma once

#include <glib-object.h>

#include "ui/analyzer/source.h"
#include "view/catalogue.h"

#define KY_TYPE_DOCUMENT (ky_document_get_type())
G_DECLARE_FINAL_TYPE(KyDocument, ky_document, KY, DOCUMENT, GObject)

/* Exports are offered in the folder. The extent is the part of the trace that was loaded. */
KyDocument *ky_document_new(KySource *source, const char *folder, KyTimeRange extent);

KySource *ky_document_get_source(KyDocument *self);
void ky_document_set_source(KyDocument *self, KySource *source);
const KyTrace *ky_document_get_trace(KyDocument *self);
const char *ky_document_get_folder(KyDocument *self);
KyTimeRange ky_document_get_extent(KyDocument *self);

/* The range to ask a query for. Showing everything also shows what lies on the trace's edges. */
KyTimeRange ky_document_widen(KyDocument *self, KyTimeRange shown);

gboolean ky_document_offers(KyDocument *self, const KyGraphEntry *graph);

/* Gives each series of one graph a style of its own, and where it can the one that it has in other
 * graphs. A key of 0 is the rest of the rows. */
void ky_document_pick_styles(KyDocument *self, const guint64 *keys, guint *styles, gsize count);

void ky_document_report(KyDocument *self, const char *where, const char *message);
