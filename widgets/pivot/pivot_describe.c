/* The table in words: for a screen reader where the keyboard is, and in a tooltip where the
 * pointer is. */
#include "widgets/i18n.h"
#include "widgets/pivot/pivot_private.h"

enum { SPOKEN_BYTES = 300, TOOLTIP_BYTES = 4000 };

static void describe_header(const KyPivotColumn *spec, GString *line)
{
    static const char *const roles[] = {N_("key column"), N_("data column"), N_("graphed column"),
                                        N_("legend column")};
    g_string_append_printf(line, "%s, %s", spec->title, ky_translated(roles[spec->role]));
    if (spec->aggregate)
        g_string_append_printf(line, ", %s", spec->aggregate);
    if (spec->sort != KY_PIVOT_UNSORTED)
        g_string_append_printf(line, ", %s",
                               spec->sort == KY_PIVOT_RISING ? _("ascending") : _("descending"));
}

static void describe_row(KyPivotView *view, int row, GString *line)
{
    KyPivotRow info = ky_pivot_model_get_row(view->model, row);
    for (int column = 0; column < view->column_count; column++) {
        const char *text = ky_pivot_read_cell(view, row, &info, column).text;
        if (text && *text) {
            g_autofree char *valid = ky_pivot_text_make_valid(text, SPOKEN_BYTES);
            g_string_append_printf(line, "%s: %s, ", view->columns[column].spec.title, valid);
        }
    }
    g_string_append_printf(line, _("row %d of %d"), row + 1,
                           ky_pivot_model_get_row_count(view->model));
    if (info.key_column != KY_PIVOT_NONE)
        g_string_append_printf(line, _(", level %u"), info.depth + 1);
    if (info.expandable)
        g_string_append_printf(line, ", %s", info.expanded ? _("expanded") : _("collapsed"));
    if (info.legend == KY_PIVOT_LEGEND_ON)
        g_string_append_printf(line, ", %s", _("graphed"));
    if (info.lit)
        g_string_append_printf(line, ", %s", _("highlighted"));
    if (!ky_pivot_is_selected(view, row))
        g_string_append_printf(line, ", %s", _("not selected"));
}

void ky_pivot_describe(KyPivotView *view)
{
    g_autoptr(GString) line = g_string_new("");
    if (view->focused_header != KY_PIVOT_NONE)
        describe_header(&view->columns[view->focused_header].spec, line);
    else if (view->cursor != KY_PIVOT_NONE)
        describe_row(view, view->cursor, line);
    else if (view->empty_text && ky_pivot_model_get_row_count(view->model) == 0)
        g_string_append(line, view->empty_text);

    if (g_strcmp0(line->str, view->description) == 0)
        return;
    g_free(view->description);
    view->description = g_strdup(line->str);
    gtk_accessible_update_property(GTK_ACCESSIBLE(view), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                   view->description, -1);
}

/* The text of a cell or header that is cut by its column or by the view's edge, or NULL. */
static char *cut_text(KyPivotView *view, int row, int column, GdkRectangle area)
{
    g_auto(KyPaint) paint = ky_paint_begin(GTK_WIDGET(view), NULL, KY_FONT_NORMAL);
    const KyPivotColumn *spec = &view->columns[column].spec;
    int left = ky_pivot_is_frozen(view, view->columns[column].x) ? 0 : view->frozen_width;
    int room = MIN(area.x + area.width, gtk_widget_get_width(GTK_WIDGET(view))) - area.x;
    if (area.x < left - KY_PIVOT_PADDING || (spec->align_right && room < area.width))
        room = 0;
    if (row == KY_PIVOT_NONE)
        return ky_pivot_header_width(&paint, spec) <= room
                   ? NULL
                   : g_strjoin(" ", spec->title, spec->aggregate, NULL);

    KyPivotRow info = ky_pivot_model_get_row(view->model, row);
    room -= ky_pivot_text_indent(view, row, &info, column) + 2 * KY_PIVOT_PADDING;
    KyPivotText text = {ky_pivot_read_cell(view, row, &info, column).text, spec->is_stack};
    if (ky_pivot_texts_width(&view->texts, &paint, text) <= MAX(room, 0))
        return NULL;
    return ky_pivot_text_make_valid(text.text, TOOLTIP_BYTES);
}

static gboolean on_query_tooltip(KyPivotView *view, int x, int y, gboolean by_keyboard,
                                 GtkTooltip *tooltip)
{
    int row = ky_pivot_row_at(view, y), column = ky_pivot_column_at(view, x);
    if (by_keyboard || column == KY_PIVOT_NONE || view->drag.kind != KY_PIVOT_DRAG_NONE ||
        (row == KY_PIVOT_NONE && y >= view->header_height))
        return FALSE;
    GdkRectangle area = ky_pivot_view_get_cell_area(view, row, column);
    g_autofree char *text = cut_text(view, row, column, area);
    if (!text)
        return FALSE;
    gtk_label_set_text(GTK_LABEL(view->tooltip_label), text);
    gtk_tooltip_set_custom(tooltip, view->tooltip_label);
    gtk_tooltip_set_tip_area(tooltip, &area);
    return TRUE;
}

void ky_pivot_add_tooltip(KyPivotView *view)
{
    g_signal_connect(view, "query-tooltip", G_CALLBACK(on_query_tooltip), NULL);
    gtk_widget_set_has_tooltip(GTK_WIDGET(view), TRUE);

    /* GTK's own label breaks only at spaces, which a long C++ name may not have. */
    view->tooltip_label = g_object_ref_sink(g_object_new(GTK_TYPE_LABEL, "wrap", TRUE, "wrap-mode",
                                                         PANGO_WRAP_WORD_CHAR, "max-width-chars",
                                                         90, "xalign", 0.0, NULL));
}
