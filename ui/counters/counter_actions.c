/* Actions on the selected counter, named counter-*, and on all that the filter lists, listed-*. */
#include <math.h>

#include "ui/counters/add_counters_dialog.h"
#include "ui/counters/counter_view_private.h"
#include "ui/counters/form.h"
#include "ui/failure_dialog.h"
#include "widgets/i18n.h"
#include "widgets/palette.h"

#define UNUSED G_GNUC_UNUSED

static GArray *list_keys(KyCounterView *self, const char *action)
{
    GArray *keys = g_array_new(FALSE, FALSE, sizeof(guint64));
    guint64 key;
    if (g_str_has_prefix(action, "listed-")) {
        for (guint i = 0; i < ky_table_view_get_shown_count(self->legend); i++) {
            key = ky_table_view_get_shown_key(self->legend, i);
            g_array_append_val(keys, key);
        }
    } else if (ky_table_view_get_selected(self->legend, &key)) {
        g_array_append_val(keys, key);
    }
    return keys;
}

/* What follows the scope in an action's name, and its new value. */
typedef struct {
    const char *aspect;
    GVariant *value;
} Change;

static void apply(KyCounterChoice *choice, gconstpointer data)
{
    const Change *change = data;
    if (g_str_equal(change->aspect, "color"))
        choice->look.color = g_variant_get_int32(change->value);
    else if (g_str_equal(change->aspect, "line"))
        choice->look.line = g_variant_get_int32(change->value);
    else if (g_str_equal(change->aspect, "width"))
        choice->look.width = g_variant_get_int32(change->value);
    else if (g_str_equal(change->aspect, "scale"))
        choice->look.scale = g_variant_get_double(change->value);
    else if (g_str_equal(change->aspect, "graph"))
        choice->graph = (size_t)g_variant_get_int32(change->value);
    else
        choice->look.is_hidden = !g_variant_get_boolean(change->value);
}

static void edit_rows(KyCounterView *self, const GArray *keys, const char *aspect, GVariant *value)
{
    g_autoptr(GVariant) held = g_variant_ref_sink(value);
    KyError error;
    if (!ky_board_edit(self->board, keys, apply, &(Change){aspect, held}, &error))
        ky_failure_dialog_show(_("Not every counter was changed"), error.message);
}

static void change(KyCounterView *self, const char *name, GVariant *value)
{
    g_autoptr(GArray) keys = list_keys(self, name);
    edit_rows(self, keys, strchr(name, '-') + 1, value);
}

static GVariant *get_aspect(KyCounterView *self, const char *name)
{
    const KyBoardRow none = {0}, *selected = ky_counter_view_selected_row(self);
    const KyBoardRow *row = selected ? selected : &none;
    const char *aspect = strchr(name, '-') + 1;
    if (g_str_equal(aspect, "scale"))
        return g_variant_new_double(row->look.scale);
    if (g_str_equal(aspect, "shown"))
        return g_variant_new_boolean(!row->look.is_hidden);
    return g_variant_new_int32(g_str_equal(aspect, "color")   ? row->look.color
                               : g_str_equal(aspect, "line")  ? row->look.line
                               : g_str_equal(aspect, "width") ? row->look.width
                                                              : (int)row->graph);
}

static void toggle_shown(KyCounterView *self, const char *name, GVariant *parameter UNUSED)
{
    change(self, name, g_variant_new_boolean(ky_counter_view_selected_row(self)->look.is_hidden));
}

static void toggle_row(KyCounterView *self, const char *name UNUSED, GVariant *parameter)
{
    const guint64 key = g_variant_get_uint64(parameter);
    const KyBoardRow *row = ky_board_find(self->board, key);
    g_autoptr(GArray) keys = g_array_new(FALSE, FALSE, sizeof key);
    g_array_append_val(keys, key);
    if (row)
        edit_rows(self, keys, "shown", g_variant_new_boolean(row->look.is_hidden));
}

static void show_alone(KyCounterView *self, const char *name, GVariant *parameter UNUSED)
{
    const size_t graph = ky_counter_view_selected_row(self)->graph;
    g_autoptr(GArray) keys = g_array_new(FALSE, FALSE, sizeof(guint64));
    for (size_t i = 0; i < self->board->rows.count; i++) {
        if (self->board->rows.items[i].graph == graph)
            g_array_append_val(keys, self->board->rows.items[i].series.key);
    }
    g_autoptr(GArray) selected = list_keys(self, name);
    edit_rows(self, keys, "shown", g_variant_new_boolean(FALSE));
    edit_rows(self, selected, "shown", g_variant_new_boolean(TRUE));
    ky_board_join_commits(self->board);
}

static void move(KyCounterView *self, const char *name, GVariant *graph)
{
    const size_t index = (size_t)g_variant_get_int32(graph);
    if (index >= self->board->layout.graphs.count)
        return;
    change(self, name, graph);
    ky_counter_view_activate_graph(self, index);
}

static void move_to_new_graph(KyCounterView *self, const char *name, GVariant *parameter UNUSED)
{
    KyCounterLayout *layout = &self->board->layout;
    KyError error;
    if (!ky_counter_layout_add_graph(layout, &error)) {
        ky_failure_dialog_show(_("No graph was added"), error.message);
        return;
    }
    g_autoptr(GArray) keys = list_keys(self, name);
    edit_rows(self, keys, "graph", g_variant_new_int32((int)layout->graphs.count - 1));
    ky_counter_view_activate_graph(self, layout->graphs.count - 1);
}

/* The next row takes the selection, so that Delete can be pressed again. */
static void remove_rows(KyCounterView *self, const char *name, GVariant *parameter UNUSED)
{
    g_autoptr(GArray) keys = list_keys(self, name);
    guint position = 0;
    while (keys->len == 1 &&
           ky_table_view_get_shown_key(self->legend, position) != g_array_index(keys, guint64, 0))
        position++;
    KyError error;
    if (!ky_board_remove(self->board, keys, &error))
        ky_failure_dialog_show(_("Not every counter was removed"), error.message);
    const guint count = ky_table_view_get_shown_count(self->legend);
    if (count > 0)
        ky_table_view_select(self->legend,
                             ky_table_view_get_shown_key(self->legend, MIN(position, count - 1)));
}

static void hold_keys(KyCounterView *self, const char *name)
{
    g_clear_pointer(&self->edited_keys, g_array_unref);
    self->edited_keys = list_keys(self, name);
}

static gboolean accept_scale(gpointer view, const char *const *texts, KyError *error)
{
    KyCounterView *self = view;
    double scale;
    if (!ky_parse_measured(texts[0], &scale, error))
        return FALSE;
    if (scale < KY_LEAST_SCALE || scale > KY_MOST_SCALE) {
        ky_error_set(error, KY_ERROR_USAGE, _("the scale must be from 1e-15 to 1e15"));
        return FALSE;
    }
    edit_rows(self, self->edited_keys, "scale", g_variant_new_double(scale));
    return TRUE;
}

static void ask_for_scale(KyCounterView *self, const char *name, GVariant *parameter UNUSED)
{
    const KyBoardRow *row = ky_counter_view_selected_row(self);
    const KyShortText scale = ky_format_real(row && row->look.scale > 0 ? row->look.scale : 1);
    hold_keys(self, name);
    ky_form_show(self,
                 &(KyForm){_("Scale"),
                           _("_Apply"),
                           _("The graph draws the value times this against its left axis. The "
                             "legend keeps the true values."),
                           {{_("_Multiply by"), .text = scale.text}},
                           accept_scale});
}

static void on_color_chosen(GtkWindow *dialog, int response, KyCounterView *self)
{
    GdkRGBA color;
    gtk_color_chooser_get_rgba(GTK_COLOR_CHOOSER(dialog), &color);
    const long rgb = lroundf(color.red * 255) << 16 | lroundf(color.green * 255) << 8 |
                     lroundf(color.blue * 255);
    if (response == GTK_RESPONSE_OK)
        edit_rows(self, self->edited_keys, "color", g_variant_new_int32(KY_OWN_COLOR | (int)rgb));
    gtk_window_destroy(dialog);
}

static void ask_for_color(KyCounterView *self, const char *name, GVariant *parameter UNUSED)
{
    const GdkRGBA color = ky_palette_color(ky_counter_view_selected_row(self)->style, FALSE);
    GtkWindow *dialog =
        g_object_new(GTK_TYPE_COLOR_CHOOSER_DIALOG, "title", _("Colour"), "transient-for",
                     gtk_widget_get_root(GTK_WIDGET(self)), "modal", TRUE, "destroy-with-parent",
                     TRUE, "use-alpha", FALSE, "rgba", &color, NULL);
    hold_keys(self, name);
    g_signal_connect_object(dialog, "response", G_CALLBACK(on_color_chosen), self, 0);
    gtk_window_present(dialog);
}

static void copy_path(KyCounterView *self, const char *name UNUSED, GVariant *parameter UNUSED)
{
    g_autofree char *path = g_utf8_make_valid(ky_counter_view_selected_row(self)->series.path, -1);
    gdk_clipboard_set_text(gtk_widget_get_clipboard(GTK_WIDGET(self)), path);
}

static void toggle_highlight(KyCounterView *self, const char *name UNUSED,
                             GVariant *parameter UNUSED)
{
    self->highlights = !self->highlights;
    ky_counter_view_follow_selection(self);
}

static GVariant *get_highlight(KyCounterView *self, const char *name UNUSED)
{
    return g_variant_new_boolean(self->highlights);
}

static void add_counters(KyCounterView *self, const char *name UNUSED, GVariant *parameter UNUSED)
{
    gtk_window_present(
        ky_add_counters_dialog_new(GTK_WINDOW(gtk_widget_get_root(GTK_WIDGET(self))), self->board));
}

const KyViewAction ky_counter_actions[] = {
    {"add-counters", NULL, add_counters, NULL, KY_NEEDS_NOTHING},
    {"highlight", NULL, toggle_highlight, get_highlight, KY_NEEDS_NOTHING},
    {"toggle-counter", "t", toggle_row, NULL, KY_NEEDS_NOTHING},
    {"counter-shown", NULL, toggle_shown, get_aspect, KY_NEEDS_SELECTION},
    {"counter-alone", NULL, show_alone, NULL, KY_NEEDS_SELECTION},
    {"counter-color", "i", change, get_aspect, KY_NEEDS_SELECTION},
    {"counter-other-color", NULL, ask_for_color, NULL, KY_NEEDS_SELECTION},
    {"counter-line", "i", change, get_aspect, KY_NEEDS_SELECTION},
    {"counter-width", "i", change, get_aspect, KY_NEEDS_SELECTION},
    {"counter-scale", "d", change, get_aspect, KY_NEEDS_SELECTION},
    {"counter-other-scale", NULL, ask_for_scale, NULL, KY_NEEDS_SELECTION},
    {"counter-graph", "i", move, get_aspect, KY_NEEDS_SELECTION},
    {"counter-new-graph", NULL, move_to_new_graph, NULL, KY_NEEDS_SELECTION},
    {"counter-copy-path", NULL, copy_path, NULL, KY_NEEDS_SELECTION},
    {"counter-remove", NULL, remove_rows, NULL, KY_NEEDS_SELECTION},
    {"listed-shown", "b", change, NULL, KY_NEEDS_ROWS},
    {"listed-scale", "d", change, NULL, KY_NEEDS_ROWS},
    {"listed-other-scale", NULL, ask_for_scale, NULL, KY_NEEDS_ROWS},
    {"listed-graph", "i", move, NULL, KY_NEEDS_ROWS},
    {"listed-new-graph", NULL, move_to_new_graph, NULL, KY_NEEDS_ROWS},
    {"listed-remove", NULL, remove_rows, NULL, KY_NEEDS_ROWS},
    {0},
};
