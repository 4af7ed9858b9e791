/* The GL back end, for OpenGL 3.3 or OpenGL ES 3.0. Private to widgets/.
 *
 * Every call needs the same context to be current.
 */
#pragma once

#include "widgets/geometry.h"

typedef struct KyGlPainter KyGlPainter;

/* Fails if the context is too old, or has no GPU behind it (see renderer.h). */
KyGlPainter *ky_gl_painter_new(GError **error);
void ky_gl_painter_free(KyGlPainter *painter);

/* Clears the framebuffer and draws with the geometry's lower left corner this many logical pixels
 * from the framebuffer's. */
void ky_gl_painter_draw(KyGlPainter *painter, const KyGeometry *geometry, int left, int bottom);
