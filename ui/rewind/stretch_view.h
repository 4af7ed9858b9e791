/* What happened in the selected stretch: findings, processes and threads, functions and a flame
 * graph. A result stays until the next one is ready. */
#pragma once

#include "ui/rewind/keeping.h"
#include "ui/rewind/rewinder.h"

#define KY_TYPE_STRETCH_VIEW (ky_stretch_view_get_type())
G_DECLARE_FINAL_TYPE(KyStretchView, ky_stretch_view, KY, STRETCH_VIEW, GtkBox)

/* It installs the action page.find. */
KyStretchView *ky_stretch_view_new(const KyLiveParts *parts, KyRewinder *rewinder);

/* On the graphs' clock. */
void ky_stretch_view_show(KyStretchView *self, gint64 from_ns, gint64 to_ns);

/* Lets go of the stretch. */
void ky_stretch_view_clear(KyStretchView *self);

/* The stretch that was last asked for. */
KyStretchSource ky_stretch_view_get_source(KyStretchView *self);
