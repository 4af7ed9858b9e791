/* KyTableView as a widget: its properties, layout, scrolling and selection. */
#include "widgets/table_view_private.h"

#include <math.h>

#include "widgets/i18n.h"
#include "widgets/input.h"

static void scrollable_init(GtkScrollableInterface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE(KyTableView, ky_table_view, GTK_TYPE_WIDGET,
                              G_IMPLEMENT_INTERFACE(GTK_TYPE_SCROLLABLE, scrollable_init))

enum {
    PROPERTY_MODEL = 1,
    PROPERTY_TITLE,
    PROPERTY_FILTER,
    PROPERTY_EMPTY_TEXT,
    PROPERTY_HADJUSTMENT,
    PROPERTY_VADJUSTMENT,
    PROPERTY_HSCROLL_POLICY,
    PROPERTY_VSCROLL_POLICY,
};

static int scrolled(KyTableView *view, GtkOrientation orientation)
{
    return (int)lround(gtk_adjustment_get_value(view->adjustments[orientation]));
}

static void configure(KyTableView *view, GtkOrientation orientation, double content, int page)
{
    GtkAdjustment *adjustment = view->adjustments[orientation];
    page = MAX(page, 0);
    gtk_adjustment_configure(adjustment, gtk_adjustment_get_value(adjustment), 0,
                             MAX(content, page), view->row_height, page * 0.9, page);
}

static void configure_rows(KyTableView *view)
{
    configure(view, GTK_ORIENTATION_VERTICAL, (double)view->rows->len * view->row_height,
              gtk_widget_get_height(GTK_WIDGET(view)) - view->row_height);
}

static void size_allocate(GtkWidget *widget, int width, int height G_GNUC_UNUSED,
                          int baseline G_GNUC_UNUSED)
{
    KyTableView *view = KY_TABLE_VIEW(widget);
    configure(view, GTK_ORIENTATION_HORIZONTAL, ky_table_view_lay_out(view, width), width);
    configure_rows(view);
    ky_input_present_menus(widget);
}

static void measure(GtkWidget *widget, GtkOrientation orientation, int for_size G_GNUC_UNUSED,
                    int *minimum, int *natural, int *minimum_baseline G_GNUC_UNUSED,
                    int *natural_baseline G_GNUC_UNUSED)
{
    KyTableView *view = KY_TABLE_VIEW(widget);
    g_auto(KyPaint) paint = ky_paint_begin(widget, NULL, KY_FONT_NORMAL);
    *minimum = orientation == GTK_ORIENTATION_VERTICAL ? 3 * paint.line_height : 0;
    for (guint i = 0; orientation == GTK_ORIENTATION_HORIZONTAL && i < view->columns->len; i++)
        *minimum += ky_table_view_least_width(view, &paint, i);
    *natural = *minimum;
}

int ky_table_view_frozen_width(KyTableView *view)
{
    int width = view->columns->len > 0 ? ky_table_view_column(view, 0)->width : 0;
    return ky_table_view_is_tree(view) && 2 * width < gtk_widget_get_width(GTK_WIDGET(view)) ? width
                                                                                             : 0;
}

GdkRectangle ky_table_view_get_cell_area(KyTableView *view, int position, guint column)
{
    g_return_val_if_fail(column < view->columns->len, (GdkRectangle){0});
    const KyShownColumn *shown = ky_table_view_column(view, column);
    int y = (position + 1) * view->row_height - scrolled(view, GTK_ORIENTATION_VERTICAL);
    gboolean is_frozen = column == 0 && ky_table_view_frozen_width(view) > 0;
    return (GdkRectangle){is_frozen ? 0 : shown->x - scrolled(view, GTK_ORIENTATION_HORIZONTAL),
                          position < 0 ? 0 : y, shown->width, view->row_height};
}

int ky_table_view_position_at(KyTableView *view, double y)
{
    return ((int)y + scrolled(view, GTK_ORIENTATION_VERTICAL)) / view->row_height - 1;
}

int ky_table_view_column_at(KyTableView *view, double x)
{
    for (guint column = 0; column < view->columns->len; column++) {
        GdkRectangle area = ky_table_view_get_cell_area(view, -1, column);
        if (x < area.x + area.width)
            return (int)column;
    }
    return KY_NO_POSITION;
}

/* Finds the selected key among the rows, and says so if the selection is no longer what it was. */
static void locate_selection(KyTableView *view, gboolean key_changed)
{
    gboolean had_selection = view->selected != KY_NO_POSITION;
    view->selected = KY_NO_POSITION;
    for (guint i = 0; view->has_selected_key && i < view->rows->len; i++) {
        if (ky_table_view_get_shown_key(view, i) == view->selected_key)
            view->selected = (int)i;
    }
    gtk_widget_queue_draw(GTK_WIDGET(view));

    gboolean has_selection = view->selected != KY_NO_POSITION;
    if (has_selection == had_selection && !(has_selection && key_changed))
        return;
    g_autofree char *description = ky_table_view_describe_row(view, view->selected, ", ");
    gtk_accessible_update_property(GTK_ACCESSIBLE(view), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                   description, -1);
    g_signal_emit_by_name(view, "selection-changed");
}

static void refresh(KyTableView *view)
{
    ky_table_view_arrange_rows(view);
    configure_rows(view);
    locate_selection(view, FALSE);
}

/* A tree in the order of names or ids only gains and loses rows, so those in sight can stay there.
 * In any other order they would be chased around. */
static void refresh_in_place(KyTableView *view)
{
    int top = scrolled(view, GTK_ORIENTATION_VERTICAL) / view->row_height;
    gboolean is_steady = ky_table_view_is_tree(view) && top > 0 && top < (int)view->rows->len &&
                         ky_table_view_sorts_upward(view, view->sort_column);
    guint64 key = is_steady ? ky_table_view_get_shown_key(view, (guint)top) : 0;
    GtkAdjustment *scroll = view->adjustments[GTK_ORIENTATION_VERTICAL];
    double value = gtk_adjustment_get_value(scroll);
    refresh(view);
    for (guint i = 0; is_steady && i < view->rows->len; i++) {
        if (ky_table_view_get_shown_key(view, i) == key)
            gtk_adjustment_set_value(scroll, value + ((int)i - top) * view->row_height);
    }
}

void ky_table_view_select(KyTableView *view, guint64 key)
{
    gboolean key_changed = key != view->selected_key;
    view->has_selected_key = TRUE;
    view->selected_key = key;
    locate_selection(view, key_changed);
    if (view->selected != KY_NO_POSITION) {
        double top = (double)view->selected * view->row_height;
        gtk_adjustment_clamp_page(view->adjustments[GTK_ORIENTATION_VERTICAL], top,
                                  top + view->row_height);
    }
}

void ky_table_view_select_position(KyTableView *view, int position)
{
    ky_table_view_select(view, ky_table_view_get_shown_key(view, (guint)position));
}

void ky_table_view_unselect(KyTableView *view)
{
    view->has_selected_key = FALSE;
    locate_selection(view, FALSE);
}

gboolean ky_table_view_get_selected(KyTableView *view, guint64 *key)
{
    if (view->selected != KY_NO_POSITION)
        *key = view->selected_key;
    return view->selected != KY_NO_POSITION;
}

GtkWidget *ky_table_view_new(KyTableModel *model)
{
    return g_object_new(KY_TYPE_TABLE_VIEW, "model", model, NULL);
}

void ky_table_view_set_columns(KyTableView *view, const KyTableViewColumn *columns, guint count)
{
    g_array_set_size(view->columns, 0);
    for (guint i = 0; i < count; i++) {
        KyShownColumn column = {.spec = columns[i]};
        column.spec.title = g_strdup(ky_translated(columns[i].title));
        column.spec.tooltip = ky_translated(columns[i].tooltip);
        g_array_append_val(view->columns, column);
    }
    view->focused_column = MIN(view->focused_column, (int)count - 1);
    view->dragged_column = view->pressed_column = view->drop_place = KY_NO_POSITION;
    gtk_widget_queue_resize(GTK_WIDGET(view));
    refresh(view);
}

void ky_table_view_sort(KyTableView *view, int column, GtkSortType order)
{
    view->sort_column = column;
    view->sort_order = order;
    refresh(view);
}

void ky_table_view_set_filter(KyTableView *view, const char *text)
{
    g_object_set(view, "filter", text, NULL);
}

guint ky_table_view_get_shown_count(KyTableView *view)
{
    return view->rows->len;
}

guint64 ky_table_view_get_shown_key(KyTableView *view, guint position)
{
    g_return_val_if_fail(position < view->rows->len, 0);
    return g_array_index(view->rows, KyShownRow, position).key;
}

static char **text_property(KyTableView *view, guint id)
{
    if (id == PROPERTY_TITLE)
        return &view->title;
    return id == PROPERTY_FILTER ? &view->filter : &view->empty_text;
}

static void get_property(GObject *object, guint id, GValue *value, GParamSpec *spec G_GNUC_UNUSED)
{
    KyTableView *view = KY_TABLE_VIEW(object);
    if (id >= PROPERTY_HSCROLL_POLICY)
        g_value_set_enum(value, (int)view->policies[id - PROPERTY_HSCROLL_POLICY]);
    else if (id >= PROPERTY_HADJUSTMENT)
        g_value_set_object(value, view->adjustments[id - PROPERTY_HADJUSTMENT]);
    else if (id == PROPERTY_MODEL)
        g_value_set_object(value, view->model);
    else
        g_value_set_string(value, *text_property(view, id));
}

static void on_scrolled(KyTableView *view)
{
    view->hovered = KY_NO_POSITION;
    gtk_widget_queue_draw(GTK_WIDGET(view));
}

static void set_adjustment(KyTableView *view, guint orientation, GtkAdjustment *adjustment)
{
    g_autoptr(GtkAdjustment) held =
        g_object_ref_sink(adjustment ? adjustment : gtk_adjustment_new(0, 0, 0, 0, 0, 0));
    ky_input_follow(&view->adjustments[orientation], held, "value-changed", G_CALLBACK(on_scrolled),
                    view);
    gtk_widget_queue_allocate(GTK_WIDGET(view));
}

static void set_property(GObject *object, guint id, const GValue *value,
                         GParamSpec *spec G_GNUC_UNUSED)
{
    KyTableView *view = KY_TABLE_VIEW(object);
    if (id >= PROPERTY_HSCROLL_POLICY) {
        view->policies[id - PROPERTY_HSCROLL_POLICY] = (GtkScrollablePolicy)g_value_get_enum(value);
    } else if (id >= PROPERTY_HADJUSTMENT) {
        set_adjustment(view, id - PROPERTY_HADJUSTMENT, g_value_get_object(value));
    } else if (id == PROPERTY_MODEL) {
        ky_input_follow(&view->model, g_value_get_object(value), "rows-changed",
                        G_CALLBACK(refresh_in_place), view);
        refresh(view);
    } else {
        g_free(*text_property(view, id));
        *text_property(view, id) = g_value_dup_string(value);
        gtk_accessible_update_property(GTK_ACCESSIBLE(view), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                       view->title ? view->title : _("Table"), -1);
        refresh(view);
    }
}

static void finalize(GObject *object)
{
    KyTableView *view = KY_TABLE_VIEW(object);
    for (size_t i = 0; i < G_N_ELEMENTS(view->adjustments); i++)
        ky_input_follow(&view->adjustments[i], NULL, NULL, NULL, view);
    g_array_unref(view->columns);
    g_array_unref(view->rows);
    g_hash_table_unref(view->dragged_widths);
    g_free(view->title);
    g_free(view->filter);
    g_free(view->empty_text);
    G_OBJECT_CLASS(ky_table_view_parent_class)->finalize(object);
}

static void dispose(GObject *object)
{
    KyTableView *view = KY_TABLE_VIEW(object);
    ky_input_follow(&view->model, NULL, NULL, NULL, view);
    g_array_set_size(view->rows, 0);
    view->selected = KY_NO_POSITION;
    ky_input_drop_children(GTK_WIDGET(view));
    G_OBJECT_CLASS(ky_table_view_parent_class)->dispose(object);
}

static gboolean get_border(GtkScrollable *scrollable, GtkBorder *border)
{
    *border = (GtkBorder){.top = (gint16)KY_TABLE_VIEW(scrollable)->row_height};
    return TRUE;
}

static void scrollable_init(GtkScrollableInterface *iface)
{
    iface->get_border = get_border;
}

static void install_properties(GObjectClass *class)
{
    GParamSpec *specs[] = {
        g_param_spec_object("model", NULL, NULL, KY_TYPE_TABLE_MODEL, G_PARAM_READWRITE),
        g_param_spec_string("title", NULL, NULL, NULL, G_PARAM_READWRITE),
        g_param_spec_string("filter", NULL, NULL, NULL, G_PARAM_READWRITE),
        g_param_spec_string("empty-text", NULL, NULL, _("Nothing to show"),
                            G_PARAM_READWRITE | G_PARAM_CONSTRUCT),
    };
    for (guint i = 0; i < G_N_ELEMENTS(specs); i++)
        g_object_class_install_property(class, PROPERTY_MODEL + i, specs[i]);
    g_object_class_override_property(class, PROPERTY_HADJUSTMENT, "hadjustment");
    g_object_class_override_property(class, PROPERTY_VADJUSTMENT, "vadjustment");
    g_object_class_override_property(class, PROPERTY_HSCROLL_POLICY, "hscroll-policy");
    g_object_class_override_property(class, PROPERTY_VSCROLL_POLICY, "vscroll-policy");
}

static void ky_table_view_class_init(KyTableViewClass *class)
{
    GObjectClass *object_class = G_OBJECT_CLASS(class);
    object_class->get_property = get_property;
    object_class->set_property = set_property;
    object_class->dispose = dispose;
    object_class->finalize = finalize;
    install_properties(object_class);

    GType type = G_TYPE_FROM_CLASS(class);
    g_signal_new("selection-changed", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
    g_signal_new("row-activated", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                 G_TYPE_UINT64);
    g_signal_new("cell-toggled", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 2,
                 G_TYPE_UINT64, G_TYPE_UINT);
    g_signal_new("sort-requested", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 2,
                 G_TYPE_INT, G_TYPE_BOOLEAN);
    g_signal_new("move-requested", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 2,
                 G_TYPE_INT, G_TYPE_INT);
    g_signal_new("expand-requested", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 2,
                 G_TYPE_UINT64, G_TYPE_BOOLEAN);
    ky_input_add_menu_signal(GTK_WIDGET_CLASS(class));

    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    widget_class->snapshot = ky_table_view_draw;
    widget_class->measure = measure;
    widget_class->size_allocate = size_allocate;
    gtk_widget_class_set_css_name(widget_class, "tableview");
    gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_GRID);
}

static void clear_column(gpointer column)
{
    g_free((char *)((KyShownColumn *)column)->spec.title);
}

static void ky_table_view_init(KyTableView *view)
{
    view->columns = g_array_new(FALSE, FALSE, sizeof(KyShownColumn));
    g_array_set_clear_func(view->columns, clear_column);
    view->rows = g_array_new(FALSE, FALSE, sizeof(KyShownRow));
    view->sort_column = view->selected = view->hovered = view->focused_column = KY_NO_POSITION;
    for (guint i = 0; i < G_N_ELEMENTS(view->adjustments); i++)
        set_adjustment(view, i, NULL);
    ky_table_view_allow_dragging(view);
    ky_table_view_lay_out(view, 0);
    gtk_widget_set_overflow(GTK_WIDGET(view), GTK_OVERFLOW_HIDDEN);
    ky_table_view_add_controllers(view);
}
