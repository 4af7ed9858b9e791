/* The lines of text that a widget drew in its last frame, which need no shaping in the next.
 * Private to widgets/. */
#pragma once

#include <gtk/gtk.h>

typedef struct KyShapedTexts KyShapedTexts;

/* The widget owns them. */
KyShapedTexts *ky_shaped_texts_of(GtkWidget *widget);

/* Forgets those that nobody has asked for since the call before. */
void ky_shaped_texts_begin_frame(KyShapedTexts *texts);

/* A copy of the model with this text, which need not be valid UTF-8, and this width in pixels or
 * -1. It is borrowed until the next call. Models with the same font number may differ only in how
 * they ellipsise. */
PangoLayout *ky_shaped_texts_get(KyShapedTexts *texts, PangoLayout *model, int font,
                                 const char *text, int width);
