/* KyPivotView as a widget: its properties, signals and size. */
#include "widgets/pivot/pivot_private.h"

#include "widgets/i18n.h"
#include "widgets/input.h"

static void scrollable_init(GtkScrollableInterface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE(KyPivotView, ky_pivot_view, GTK_TYPE_WIDGET,
                              G_IMPLEMENT_INTERFACE(GTK_TYPE_SCROLLABLE, scrollable_init))

enum {
    PROPERTY_MODEL = 1,
    PROPERTY_TITLE,
    PROPERTY_EMPTY_TEXT,
    PROPERTY_FIND_TEXT,
    PROPERTY_ADJUSTMENTS,                         /* one for each orientation */
    PROPERTY_POLICIES = PROPERTY_ADJUSTMENTS + 2, /* likewise */
};

GtkWidget *ky_pivot_view_new(KyPivotModel *model)
{
    return g_object_new(KY_TYPE_PIVOT_VIEW, "model", model, NULL);
}

/* A scrolled window asks for a new size when a scroll bar comes or goes. GTK loses that request,
 * and skips drawing, unless the ancestors are being laid out along with the view. */
void ky_pivot_queue_frame(KyPivotView *view)
{
    gtk_widget_queue_resize(GTK_WIDGET(view));
    gtk_widget_queue_draw(GTK_WIDGET(view));
}

void ky_pivot_configure(KyPivotView *view, GtkOrientation orientation, double value, double extent)
{
    int page = gtk_widget_get_size(GTK_WIDGET(view), orientation);
    if (orientation == GTK_ORIENTATION_VERTICAL)
        page = MAX(page - view->header_height, 0);
    view->configuring = TRUE;
    gtk_adjustment_configure(view->adjustments[orientation], value, 0, MAX(extent, page),
                             view->row_height, page * 0.9, page);
    view->configuring = FALSE;
}

static void follow_font(KyPivotView *view, KyPaint *paint)
{
    view->row_height = paint->line_height + 4;
    view->header_height = ky_pivot_header_height(paint);
    guint serial = pango_context_get_serial(gtk_widget_get_pango_context(GTK_WIDGET(view)));
    if (serial != view->font_serial) {
        view->font_serial = serial;
        view->cells_are_new = TRUE;
        ky_pivot_texts_forget(&view->texts);
    }
}

static void size_allocate(GtkWidget *widget, int width G_GNUC_UNUSED, int height G_GNUC_UNUSED,
                          int baseline G_GNUC_UNUSED)
{
    KyPivotView *view = KY_PIVOT_VIEW(widget);
    g_auto(KyPaint) paint = ky_paint_begin(widget, NULL, KY_FONT_NORMAL);
    follow_font(view, &paint);
    ky_pivot_allocate_rows(view);
    ky_pivot_share_width(view, &paint);
    ky_pivot_configure(view, GTK_ORIENTATION_HORIZONTAL,
                       gtk_adjustment_get_value(view->adjustments[GTK_ORIENTATION_HORIZONTAL]),
                       ky_pivot_place_columns(view));
    if (view->reveals_header && view->focused_header != KY_PIVOT_NONE) {
        view->configuring = TRUE;
        ky_pivot_reveal_column(view, view->focused_header);
        view->configuring = FALSE;
    }
    view->reveals_header = FALSE;
    for (int column = 0; column < view->column_count; column++)
        ky_pivot_fit_indentation(view, column);
    ky_pivot_describe(view);
}

static void measure(GtkWidget *widget, GtkOrientation orientation, int for_size G_GNUC_UNUSED,
                    int *minimum, int *natural, int *minimum_baseline G_GNUC_UNUSED,
                    int *natural_baseline G_GNUC_UNUSED)
{
    g_auto(KyPaint) paint = ky_paint_begin(widget, NULL, KY_FONT_NORMAL);
    *minimum = *natural = (orientation == GTK_ORIENTATION_VERTICAL ? 3 : 8) * paint.line_height;
}

static void on_scrolled(KyPivotView *view)
{
    if (view->configuring)
        return;
    view->hovered_row = KY_PIVOT_NONE;
    ky_pivot_mark_scroll(view);
    ky_pivot_queue_frame(view);
}

static void set_adjustment(KyPivotView *view, guint orientation, GtkAdjustment *given)
{
    GtkAdjustment *adjustment =
        g_object_ref_sink(given ? given : gtk_adjustment_new(0, 0, 0, 0, 0, 0));
    ky_input_follow(&view->adjustments[orientation], adjustment, "value-changed",
                    G_CALLBACK(on_scrolled), view);
    g_object_unref(adjustment);
}

static void get_property(GObject *object, guint id, GValue *value, GParamSpec *spec G_GNUC_UNUSED)
{
    KyPivotView *view = KY_PIVOT_VIEW(object);
    if (id == PROPERTY_MODEL)
        g_value_set_object(value, view->model);
    else if (id == PROPERTY_FIND_TEXT)
        g_value_set_string(value, view->texts.sought);
    else if (id < PROPERTY_ADJUSTMENTS)
        g_value_set_string(value, id == PROPERTY_TITLE ? view->title : view->empty_text);
    else if (id < PROPERTY_POLICIES)
        g_value_set_object(value, view->adjustments[id - PROPERTY_ADJUSTMENTS]);
    else
        g_value_set_enum(value, (int)view->policies[id - PROPERTY_POLICIES]);
}

static void set_property(GObject *object, guint id, const GValue *value,
                         GParamSpec *spec G_GNUC_UNUSED)
{
    KyPivotView *view = KY_PIVOT_VIEW(object);
    if (id == PROPERTY_MODEL) {
        ky_input_follow(&view->model, g_value_get_object(value), "rows-changed",
                        G_CALLBACK(ky_pivot_follow_model), view);
        ky_pivot_follow_model(view);
    } else if (id == PROPERTY_TITLE) {
        const char *title = g_value_get_string(value);
        g_free(view->title);
        view->title = g_utf8_make_valid(title ? title : _("Table"), -1);
        gtk_accessible_update_property(GTK_ACCESSIBLE(view), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                       view->title, -1);
    } else if (id == PROPERTY_EMPTY_TEXT) {
        g_free(view->empty_text);
        view->empty_text = g_value_dup_string(value);
    } else if (id == PROPERTY_FIND_TEXT) {
        ky_pivot_texts_highlight(&view->texts, g_value_get_string(value));
    } else if (id < PROPERTY_POLICIES) {
        set_adjustment(view, id - PROPERTY_ADJUSTMENTS, g_value_get_object(value));
    } else {
        view->policies[id - PROPERTY_POLICIES] = (GtkScrollablePolicy)g_value_get_enum(value);
    }
    ky_pivot_queue_frame(view);
}

static void dispose(GObject *object)
{
    KyPivotView *view = KY_PIVOT_VIEW(object);
    ky_pivot_end_drag(view);
    ky_input_follow(&view->model, NULL, NULL, NULL, view);
    g_clear_object(&view->tooltip_label);
    G_OBJECT_CLASS(ky_pivot_view_parent_class)->dispose(object);
}

static void finalize(GObject *object)
{
    KyPivotView *view = KY_PIVOT_VIEW(object);
    ky_pivot_free_columns(view->columns, view->column_count);
    ky_pivot_selection_clear(&view->selection);
    ky_pivot_texts_clear(&view->texts);
    g_hash_table_unref(view->widths);
    g_hash_table_unref(view->branches);
    g_array_unref(view->cursor_keys);
    for (int i = 0; i < KY_PIVOT_TRIANGLE_COUNT; i++)
        g_clear_pointer(&view->triangles[i], gsk_render_node_unref);
    for (guint i = 0; i < G_N_ELEMENTS(view->adjustments); i++)
        ky_input_follow(&view->adjustments[i], NULL, NULL, NULL, view);
    g_free(view->title);
    g_free(view->empty_text);
    g_free(view->description);
    G_OBJECT_CLASS(ky_pivot_view_parent_class)->finalize(object);
}

/* Keeps the scroll bar below the header. */
static gboolean get_border(GtkScrollable *scrollable, GtkBorder *border)
{
    *border = (GtkBorder){.top = (gint16)KY_PIVOT_VIEW(scrollable)->header_height};
    return TRUE;
}

static void scrollable_init(GtkScrollableInterface *iface)
{
    iface->get_border = get_border;
}

static void install_properties(GObjectClass *class)
{
    const GParamFlags flags = G_PARAM_READWRITE | G_PARAM_CONSTRUCT;
    g_object_class_install_property(
        class, PROPERTY_MODEL,
        g_param_spec_object("model", NULL, NULL, KY_TYPE_PIVOT_MODEL, G_PARAM_READWRITE));
    g_object_class_install_property(class, PROPERTY_TITLE,
                                    g_param_spec_string("title", NULL, NULL, _("Table"), flags));
    g_object_class_install_property(
        class, PROPERTY_EMPTY_TEXT,
        g_param_spec_string("empty-text", NULL, NULL, _("Nothing to show"), flags));
    g_object_class_install_property(class, PROPERTY_FIND_TEXT,
                                    g_param_spec_string("find-text", NULL, NULL, NULL, flags));
    const char *inherited[] = {"hadjustment", "vadjustment", "hscroll-policy", "vscroll-policy"};
    for (guint i = 0; i < G_N_ELEMENTS(inherited); i++)
        g_object_class_override_property(class, PROPERTY_ADJUSTMENTS + i, inherited[i]);
}

static void install_signals(GType type)
{
    struct {
        const char *name;
        guint count;
        GType parameters[4];
    } signals[] = {
        {"selection-changed", 0, {0}},
        {"row-activated", 1, {G_TYPE_INT}},
        {"expand-requested", 2, {G_TYPE_INT, G_TYPE_BOOLEAN}},
        {"hot-path-requested", 1, {G_TYPE_INT}},
        {"legend-toggled", 1, {G_TYPE_INT}},
        {"sort-requested", 2, {G_TYPE_INT, G_TYPE_BOOLEAN}},
        {"move-requested", 3, {G_TYPE_INT, G_TYPE_INT, G_TYPE_INT}},
        {"freeze-requested", 1, {G_TYPE_INT}},
        {"header-menu", 3, {G_TYPE_INT, G_TYPE_INT, G_TYPE_INT}},
        {"row-menu", 4, {G_TYPE_INT, G_TYPE_INT, G_TYPE_INT, G_TYPE_INT}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
        g_signal_newv(signals[i].name, type, G_SIGNAL_RUN_LAST, NULL, NULL, NULL, NULL, G_TYPE_NONE,
                      signals[i].count, signals[i].parameters);
}

static void ky_pivot_view_class_init(KyPivotViewClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    widget_class->measure = measure;
    widget_class->size_allocate = size_allocate;
    widget_class->snapshot = ky_pivot_draw;
    gtk_widget_class_set_css_name(widget_class, "pivotview");
    gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_TREE_GRID);
    install_signals(G_TYPE_FROM_CLASS(class));

    GObjectClass *object_class = G_OBJECT_CLASS(class);
    object_class->dispose = dispose;
    object_class->finalize = finalize;
    object_class->get_property = get_property;
    object_class->set_property = set_property;
    install_properties(object_class);
}

static void ky_pivot_view_init(KyPivotView *view)
{
    view->widths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    view->branches = g_hash_table_new_full(g_int_hash, g_int_equal, g_free, NULL);
    view->cursor_keys = g_array_new(FALSE, FALSE, sizeof(guint64));
    view->cursor = view->run_start.row = view->to_reveal.row = KY_PIVOT_NONE;
    view->top.row = view->cursor_in_view.row = KY_PIVOT_NONE;
    view->hovered_row = view->hovered_header = view->focused_header = KY_PIVOT_NONE;
    ky_pivot_selection_init(&view->selection);
    ky_pivot_texts_init(&view->texts);
    set_adjustment(view, GTK_ORIENTATION_HORIZONTAL, NULL);
    set_adjustment(view, GTK_ORIENTATION_VERTICAL, NULL);

    g_auto(KyPaint) paint = ky_paint_begin(GTK_WIDGET(view), NULL, KY_FONT_NORMAL);
    follow_font(view, &paint);
    gtk_widget_set_overflow(GTK_WIDGET(view), GTK_OVERFLOW_HIDDEN);
    gtk_accessible_update_property(GTK_ACCESSIBLE(view), GTK_ACCESSIBLE_PROPERTY_MULTI_SELECTABLE,
                                   TRUE, -1);
    ky_pivot_add_pointer(view);
    ky_pivot_add_keys(view);
    ky_pivot_add_tooltip(view);
}
