/* The graphs as a picture and their readings as a log, to the clipboard or to a file. */
#include "base/file.h"
#include "ui/chooser.h"
#include "ui/counters/board_text.h"
#include "ui/counters/counter_view_private.h"
#include "ui/failure_dialog.h"
#include "ui/folders.h"
#include "widgets/i18n.h"

#define UNUSED G_GNUC_UNUSED

enum { MOST_COPIED_READINGS = 1000 * 1000, MOST_SAVED_READINGS = 10 * 1000 * 1000, MARGIN = 10 };

/* It has readings or a picture. With no path, the readings go to the clipboard. */
typedef struct {
    KyExcerpt *excerpt;
    KyLogFormat format;
    GdkTexture *picture;
    char *path;
    KyText text;
    gboolean has_failed;
    KyError error;
} Export;

static void write_out(gpointer data, const KyCancel *cancel UNUSED)
{
    Export *export = data;
    if (export->excerpt) {
        ky_excerpt_write(export->excerpt, export->format, &export->text);
    } else {
        g_autoptr(GBytes) png = gdk_texture_save_to_png_bytes(export->picture);
        ky_text_append_bytes(&export->text, g_bytes_get_data(png, NULL), g_bytes_get_size(png));
    }
    export->has_failed = export->path && !ky_file_publish(export->path, export->text.items,
                                                          export->text.count, &export->error);
}

static void tell(gpointer view, gpointer data)
{
    const Export *export = data;
    if (export->has_failed)
        return;
    if (export->path) {
        g_autofree char *news = g_strdup_printf(_("Saved %s"), export->path);
        ky_counter_view_say(view, news);
    } else {
        gdk_clipboard_set_text(gtk_widget_get_clipboard(view), ky_text_string(&export->text));
        ky_counter_view_say(view, _("Copied the readings in view"));
    }
}

/* A failure is told here, so that it is told also if another export has begun since. */
static void clear(gpointer data)
{
    Export *export = data;
    if (export->has_failed)
        ky_failure_dialog_show(_("Nothing was saved"), export->error.message);
    ky_excerpt_free(export->excerpt);
    g_clear_object(&export->picture);
    ky_text_clear(&export->text);
    g_free(export->path);
}

static void start(KyCounterView *self, const Export *export)
{
    static const KyJobKind kind = {write_out, tell, clear, KY_JOB_BLOCKING};
    ky_job_start(&self->export_job, &kind, self, g_memdup2(export, sizeof *export));
}

static void export_readings(KyCounterView *self, const char *path, KyLogFormat format)
{
    KyError error;
    KyExcerpt *excerpt =
        ky_excerpt_new(self->board, path ? MOST_SAVED_READINGS : MOST_COPIED_READINGS, &error);
    if (excerpt)
        start(self, &(Export){excerpt, format, .path = g_strdup(path)});
    else
        ky_failure_dialog_show(path ? _("Nothing was saved") : _("Nothing was copied"),
                               error.message);
}

static void save_readings(gpointer view, const char *path)
{
    export_readings(view, path, ky_name_matches("*.tsv", path) ? KY_LOG_TSV : KY_LOG_CSV);
}

static void copy_readings(KyCounterView *self, const char *name, GVariant *parameter UNUSED)
{
    export_readings(self, NULL, g_str_equal(name, "copy-csv") ? KY_LOG_CSV : KY_LOG_TSV);
}

static void copy_figures(KyCounterView *self, const char *name UNUSED, GVariant *parameter UNUSED)
{
    KyText text = {0};
    ky_board_write_figures(self->board, &text);
    gdk_clipboard_set_text(gtk_widget_get_clipboard(GTK_WIDGET(self)), ky_text_string(&text));
    ky_text_clear(&text);
    ky_counter_view_say(self, _("Copied the statistics"));
}

/* Draws a widget with its top at `top`, and returns where the next one goes. */
static int add_to_picture(GtkSnapshot *snapshot, GtkWidget *widget, int top)
{
    GtkWidget *parent = gtk_widget_get_parent(widget);
    graphene_rect_t bounds;
    if (!gtk_widget_compute_bounds(widget, parent, &bounds))
        return top;
    gtk_snapshot_save(snapshot);
    gtk_snapshot_translate(
        snapshot, &GRAPHENE_POINT_INIT(MARGIN - bounds.origin.x, (float)top - bounds.origin.y));
    gtk_widget_snapshot_child(parent, widget, snapshot);
    gtk_snapshot_restore(snapshot);
    return top + (int)bounds.size.height + MARGIN;
}

/* Every graph, also those that are scrolled away, over the legend. */
static GdkTexture *take_picture(KyCounterView *self)
{
    GtkWidget *widget = GTK_WIDGET(self);
    GtkSnapshot *parts = gtk_snapshot_new(), *whole = gtk_snapshot_new();
    const int height = add_to_picture(parts, self->legend_frame,
                                      add_to_picture(parts, GTK_WIDGET(self->graphs), MARGIN));
    g_autoptr(GskRenderNode) content = gtk_snapshot_free_to_node(parts);

    const float scale = (float)gtk_widget_get_scale_factor(widget);
    const graphene_rect_t bounds = GRAPHENE_RECT_INIT(
        0, 0, (float)(gtk_widget_get_width(widget) + 2 * MARGIN) * scale, (float)height * scale);
    GdkRGBA background = {1, 1, 1, 1};
    gtk_style_context_lookup_color(gtk_widget_get_style_context(widget), "theme_bg_color",
                                   &background);
    gtk_snapshot_append_color(whole, &background, &bounds);
    gtk_snapshot_scale(whole, scale, scale);
    if (content)
        gtk_snapshot_append_node(whole, content);
    g_autoptr(GskRenderNode) node = gtk_snapshot_free_to_node(whole);
    g_autoptr(GdkTexture) drawn = gsk_renderer_render_texture(
        gtk_native_get_renderer(gtk_widget_get_native(widget)), node, &bounds);

    /* A GL texture cannot be read on another thread. */
    const int width = gdk_texture_get_width(drawn), rows = gdk_texture_get_height(drawn);
    const gsize stride = (gsize)width * 4;
    guchar *pixels = g_malloc(stride * (gsize)rows);
    gdk_texture_download(drawn, pixels, stride);
    g_autoptr(GBytes) bytes = g_bytes_new_take(pixels, stride * (gsize)rows);
    return gdk_memory_texture_new(width, rows, GDK_MEMORY_DEFAULT, bytes, stride);
}

static void on_painted(GdkFrameClock *clock, KyCounterView *self)
{
    g_signal_handlers_disconnect_by_func(clock, on_painted, self);
    g_autoptr(GdkTexture) picture = take_picture(self);
    if (self->image_path) {
        start(self, &(Export){.picture = g_object_ref(picture),
                              .path = g_steal_pointer(&self->image_path)});
    } else {
        gdk_clipboard_set_texture(gtk_widget_get_clipboard(GTK_WIDGET(self)), picture);
        ky_counter_view_say(self, _("Copied the image"));
    }
}

/* Only after a frame is every widget sure to be laid out. */
static void export_image(gpointer view, const char *path)
{
    KyCounterView *self = view;
    GdkFrameClock *clock = gtk_widget_get_frame_clock(view);
    g_free(self->image_path);
    self->image_path = g_strdup(path);
    g_signal_handlers_disconnect_by_func(clock, on_painted, self);
    g_signal_connect_object(clock, "after-paint", G_CALLBACK(on_painted), self, 0);
    gtk_widget_queue_draw(view);
}

static void copy_image(KyCounterView *self, const char *name UNUSED, GVariant *parameter UNUSED)
{
    export_image(self, NULL);
}

static void ask_where(KyCounterView *self, const char *name, GVariant *parameter UNUSED)
{
    const gboolean is_image = g_str_equal(name, "save-image");
    g_autofree char *folder = ky_usual_trace_folder();
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *file = g_date_time_format(now, is_image ? "counters-%Y%m%d-%H%M%S.png"
                                                             : "counters-%Y%m%d-%H%M%S.csv");
    ky_choose_file(self, is_image ? _("Save as Image") : _("Save as CSV"), folder, file,
                   is_image ? export_image : save_readings);
}

const KyViewAction ky_export_actions[] = {
    {"copy-image", NULL, copy_image, NULL, KY_NEEDS_NOTHING},
    {"save-image", NULL, ask_where, NULL, KY_NEEDS_NOTHING},
    {"copy-csv", NULL, copy_readings, NULL, KY_NEEDS_ROWS},
    {"copy-cells", NULL, copy_readings, NULL, KY_NEEDS_ROWS},
    {"save-csv", NULL, ask_where, NULL, KY_NEEDS_ROWS},
    {"copy-statistics", NULL, copy_figures, NULL, KY_NEEDS_ROWS},
    {0},
};
