#include "widgets/geometry_gl.h"

#include <epoxy/gl.h>

#include "widgets/renderer.h"
#include "widgets/shaders.h"

struct KyGlPainter {
    GLuint program, vertex_array, buffer;
};

static gboolean attach_shader(GLuint program, GLenum type, const char *path, GError **error)
{
    /* Naming the resource also keeps the linker from dropping it from the static library. */
    g_autoptr(GBytes) text = g_resource_lookup_data(ky_shaders_get_resource(), path, 0, error);
    if (!text)
        return FALSE;

    const char *parts[] = {
        epoxy_is_desktop_gl() ? "#version 330 core\n"
                              : "#version 300 es\nprecision highp float;\nprecision highp int;\n",
        g_bytes_get_data(text, NULL),
    };
    GLuint shader = glCreateShader(type);
    glShaderSource(shader, G_N_ELEMENTS(parts), parts, NULL);
    glCompileShader(shader);
    GLint compiled = GL_FALSE;
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    if (compiled) {
        glAttachShader(program, shader);
    } else {
        char log[512] = "";
        glGetShaderInfoLog(shader, sizeof log, NULL, log);
        g_set_error(error, GDK_GL_ERROR, GDK_GL_ERROR_COMPILATION_FAILED, "cannot compile %s: %s",
                    path, log);
    }
    glDeleteShader(shader);
    return compiled;
}

static gboolean build_program(GLuint program, GError **error)
{
    if (!attach_shader(program, GL_VERTEX_SHADER, "/kymo/shaders/span.vert", error) ||
        !attach_shader(program, GL_FRAGMENT_SHADER, "/kymo/shaders/span.frag", error))
        return FALSE;

    glLinkProgram(program);
    GLint linked = GL_FALSE;
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    if (!linked)
        g_set_error(error, GDK_GL_ERROR, GDK_GL_ERROR_LINK_FAILED, "cannot link the span shaders");
    return linked;
}

KyGlPainter *ky_gl_painter_new(GError **error)
{
    const char *driver = (const char *)glGetString(GL_RENDERER);
    if (!driver || !ky_renderer_accepts_driver(driver) ||
        epoxy_gl_version() < (epoxy_is_desktop_gl() ? 33 : 30)) {
        g_set_error(error, GDK_GL_ERROR, GDK_GL_ERROR_NOT_AVAILABLE,
                    "the GL driver (%s) is too old or has no GPU", driver ? driver : "unnamed");
        return NULL;
    }

    KyGlPainter *painter = g_new0(KyGlPainter, 1);
    painter->program = glCreateProgram();
    glGenVertexArrays(1, &painter->vertex_array);
    glGenBuffers(1, &painter->buffer);
    if (!build_program(painter->program, error))
        g_clear_pointer(&painter, ky_gl_painter_free);
    return painter;
}

void ky_gl_painter_free(KyGlPainter *painter)
{
    glDeleteBuffers(1, &painter->buffer);
    glDeleteVertexArrays(1, &painter->vertex_array);
    glDeleteProgram(painter->program);
    g_free(painter);
}

static void bind_attribute(GLuint location, GLint float_count, gsize offset_bytes)
{
    glEnableVertexAttribArray(location);
    glVertexAttribDivisor(location, 1);
    glVertexAttribPointer(location, float_count, GL_FLOAT, GL_FALSE, sizeof(KyPixelSpan),
                          GSIZE_TO_POINTER(offset_bytes));
}

static void draw_layer(GLuint program, const KyInkLayer *layer)
{
    const KyInk *ink = &layer->ink;
    glUniform4f(glGetUniformLocation(program, "color"), ink->color.red, ink->color.green,
                ink->color.blue, ink->color.alpha);
    glUniform2ui(glGetUniformLocation(program, "hatch"), (GLuint)ink->hatch,
                 (GLuint)(ink->hatch >> 32));
    glUniform1f(glGetUniformLocation(program, "hatch_alpha"), ink->hatch_alpha);

    gsize first_bytes = layer->first_span * sizeof(KyPixelSpan);
    bind_attribute(0, 1, first_bytes + offsetof(KyPixelSpan, x));
    bind_attribute(1, KY_STRIPS_PER_PIXEL, first_bytes + offsetof(KyPixelSpan, top));
    bind_attribute(2, KY_STRIPS_PER_PIXEL, first_bytes + offsetof(KyPixelSpan, bottom));
    glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, (GLsizei)layer->span_count);
}

void ky_gl_painter_draw(KyGlPainter *painter, const KyGeometry *geometry, int left, int bottom)
{
    glClearColor(0, 0, 0, 0);
    glClear(GL_COLOR_BUFFER_BIT);
    glViewport(left * geometry->scale, bottom * geometry->scale, geometry->width, geometry->height);
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);

    glUseProgram(painter->program);
    glUniform2f(glGetUniformLocation(painter->program, "size"), (float)geometry->width,
                (float)geometry->height);
    glUniform1i(glGetUniformLocation(painter->program, "scale"), geometry->scale);
    glBindVertexArray(painter->vertex_array);
    glBindBuffer(GL_ARRAY_BUFFER, painter->buffer);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(geometry->span_count * sizeof(KyPixelSpan)),
                 geometry->spans, GL_STREAM_DRAW);

    for (guint i = 0; i < geometry->layers->len; i++)
        draw_layer(painter->program, &g_array_index(geometry->layers, KyInkLayer, i));

    glBindVertexArray(0);
    glUseProgram(0);
}
