#include "widgets/report_view.h"

#include "widgets/i18n.h"
#include "widgets/input.h"
#include "widgets/paint.h"

enum {
    PADDING = 10,
    INDENT = 14,
    COLUMN_DIGITS = 19,
    LEAST_NAME_DIGITS = 24,
    MOST_NAME_DIGITS = 48
};

/* Names in the order of their first use. */
typedef struct {
    GPtrArray *names;
    GHashTable *numbers; /* from 1 */
} Names;

typedef struct {
    Names rows, columns;
    GHashTable *cells; /* from a place to a cell's index, plus 1 */
} Group;

struct _KyReportView {
    GtkWidget parent;
    GtkAdjustment *scroll;
    KyReportFigure *figure;
    gpointer data;
    Names group_names;
    GPtrArray *groups;
    guint highlighted; /* as in a group's cells */
    int name_digits;
};

G_DEFINE_FINAL_TYPE(KyReportView, ky_report_view, GTK_TYPE_WIDGET)

static Names new_names(void)
{
    return (Names){g_ptr_array_new_with_free_func(g_free),
                   g_hash_table_new(g_str_hash, g_str_equal)};
}

static void clear_names(Names *names)
{
    g_hash_table_unref(names->numbers);
    g_ptr_array_unref(names->names);
}

static guint number_of(Names *names, const char *name)
{
    if (!g_hash_table_contains(names->numbers, name)) {
        char *copy = g_strdup(name);
        g_ptr_array_add(names->names, copy);
        g_hash_table_insert(names->numbers, copy, GUINT_TO_POINTER(names->names->len));
    }
    return GPOINTER_TO_UINT(g_hash_table_lookup(names->numbers, name)) - 1;
}

static void free_group(gpointer data)
{
    g_autofree Group *group = data;
    clear_names(&group->rows);
    clear_names(&group->columns);
    g_hash_table_unref(group->cells);
}

static char *name_place(guint row, guint column)
{
    return g_strdup_printf("%u %u", row, column);
}

void ky_report_view_set_cells(KyReportView *view, const KyReportCell *cells, guint count)
{
    clear_names(&view->group_names);
    view->group_names = new_names();
    g_ptr_array_set_size(view->groups, 0);
    view->highlighted = 0;
    view->name_digits = LEAST_NAME_DIGITS;
    for (guint i = 0; i < count; i++) {
        const guint number = number_of(&view->group_names, cells[i].group);
        if (number == view->groups->len) {
            const Group new = {new_names(), new_names(),
                               g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
            g_ptr_array_add(view->groups, g_memdup2(&new, sizeof new));
        }
        Group *group = view->groups->pdata[number];
        g_hash_table_insert(
            group->cells,
            name_place(number_of(&group->rows, cells[i].row),
                       number_of(&group->columns, cells[i].column ? cells[i].column : "")),
            GUINT_TO_POINTER(i + 1));
        view->highlighted = cells[i].highlighted ? i + 1 : view->highlighted;
        view->name_digits =
            MAX(view->name_digits, (int)MIN(strlen(cells[i].row), MOST_NAME_DIGITS));
    }
    gtk_widget_queue_resize(GTK_WIDGET(view));
}

/* One line of the report. A row of -1 is a block's heading. */
typedef struct {
    guint group, first_column, column_count;
    int row;
    GdkRectangle name; /* the columns follow it */
    int column_width;
} Line;

typedef void Visit(KyReportView *view, const Line *line, gpointer data);

/* Visits the lines that reach into a range of heights, and returns the height of them all. */
static int flow(KyReportView *view, KyPaint *paint, int width, int top, int bottom, Visit *visit,
                gpointer data)
{
    Line line = {.name = {PADDING, PADDING / 2, view->name_digits * paint->digit_width + INDENT,
                          paint->line_height + 4},
                 .column_width = COLUMN_DIGITS * paint->digit_width};
    const guint room = (guint)MAX((width - line.name.width - 2 * PADDING) / line.column_width, 1);
    for (line.group = 0; line.group < view->groups->len; line.group++) {
        const Group *group = view->groups->pdata[line.group];
        const guint column_count = group->columns.names->len;
        for (line.first_column = 0; line.first_column < column_count; line.first_column += room) {
            line.column_count = MIN(room, column_count - line.first_column);
            for (line.row = -1; line.row < (int)group->rows.names->len; line.row++) {
                if (line.name.y < bottom && line.name.y + line.name.height > top)
                    visit(view, &line, data);
                line.name.y += line.name.height;
            }
            line.name.y += PADDING;
        }
    }
    return line.name.y;
}

static GdkRectangle column_box(const Line *line, guint column)
{
    return (GdkRectangle){line->name.x + line->name.width + (int)column * line->column_width,
                          line->name.y, line->column_width, line->name.height};
}

static guint cell_at(KyReportView *view, const Line *line, guint column)
{
    const Group *group = view->groups->pdata[line->group];
    g_autofree char *place = name_place((guint)line->row, line->first_column + column);
    return GPOINTER_TO_UINT(g_hash_table_lookup(group->cells, place));
}

static void draw_column(KyPaint *paint, const char *text, GdkRectangle box, GdkRGBA color)
{
    box.x += PADDING / 2;
    box.width -= PADDING;
    ky_paint_text(paint, text, box, 1, color);
}

static void draw_heading(KyReportView *view, const Line *line, KyPaint *paint)
{
    const Group *group = view->groups->pdata[line->group];
    ky_paint_set_font(paint, KY_FONT_BOLD);
    ky_paint_text(paint, view->group_names.names->pdata[line->group], line->name, 0, paint->text);
    ky_paint_set_font(paint, KY_FONT_SMALL_BOLD);
    for (guint i = 0; i < line->column_count; i++)
        draw_column(paint, group->columns.names->pdata[line->first_column + i], column_box(line, i),
                    paint->dim);
    ky_paint_set_font(paint, KY_FONT_NORMAL);
    ky_paint_box(paint,
                 (GdkRectangle){PADDING, line->name.y + line->name.height - 1,
                                column_box(line, line->column_count).x - PADDING, 1},
                 ky_paint_fade(paint->text, 0.2f));
}

static void draw_line(KyReportView *view, const Line *line, gpointer data)
{
    KyPaint *paint = data;
    if (line->row < 0) {
        draw_heading(view, line, paint);
        return;
    }
    const Group *group = view->groups->pdata[line->group];
    GdkRectangle name = line->name;
    name.x += INDENT;
    name.width -= INDENT;
    ky_paint_text(paint, group->rows.names->pdata[line->row], name, 0, paint->text);
    for (guint i = 0; i < line->column_count; i++) {
        const guint cell = cell_at(view, line, i);
        const gboolean is_lit = cell > 0 && cell == view->highlighted;
        g_autofree char *text = cell > 0 ? view->figure(cell - 1, view->data) : NULL;
        if (is_lit)
            ky_paint_rounded_box(paint, column_box(line, i), 4, paint->accent);
        draw_column(paint, text, column_box(line, i), is_lit ? paint->accent_text : paint->text);
    }
}

static void snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    KyReportView *view = KY_REPORT_VIEW(widget);
    g_auto(KyPaint) paint = ky_paint_begin(widget, snapshot, KY_FONT_NORMAL);
    const int top = (int)gtk_adjustment_get_value(view->scroll),
              width = gtk_widget_get_width(widget);
    const int height = (int)gtk_adjustment_get_page_size(view->scroll);
    flow(view, &paint, width, top, top + height, draw_line, &paint);
    if (view->groups->len == 0)
        ky_paint_message(&paint, _("No counters to report"), (GdkRectangle){0, top, width, height});
}

static void measure(GtkWidget *widget, GtkOrientation orientation, int for_size, int *minimum,
                    int *natural, int *minimum_baseline G_GNUC_UNUSED,
                    int *natural_baseline G_GNUC_UNUSED)
{
    g_auto(KyPaint) paint = ky_paint_begin(widget, NULL, KY_FONT_NORMAL);
    *minimum = *natural = orientation == GTK_ORIENTATION_HORIZONTAL
                              ? (LEAST_NAME_DIGITS + COLUMN_DIGITS) * paint.digit_width
                              : flow(KY_REPORT_VIEW(widget), &paint,
                                     for_size < 0 ? G_MAXINT : for_size, 0, 0, NULL, NULL);
}

static GtkSizeRequestMode get_request_mode(GtkWidget *widget G_GNUC_UNUSED)
{
    return GTK_SIZE_REQUEST_HEIGHT_FOR_WIDTH;
}

typedef struct {
    int x;
    guint cell;
} Pick;

static void pick(KyReportView *view, const Line *line, gpointer data)
{
    Pick *picked = data;
    for (guint i = 0; line->row >= 0 && i < line->column_count; i++) {
        if (i == 0 || picked->x >= column_box(line, i).x)
            picked->cell = cell_at(view, line, i);
    }
}

static void on_pressed(KyReportView *view, int press_count G_GNUC_UNUSED, double x, double y)
{
    g_auto(KyPaint) paint = ky_paint_begin(GTK_WIDGET(view), NULL, KY_FONT_NORMAL);
    Pick picked = {.x = (int)x};
    flow(view, &paint, gtk_widget_get_width(GTK_WIDGET(view)), (int)y, (int)y + 1, pick, &picked);
    if (picked.cell > 0)
        g_signal_emit_by_name(view, "series-picked", picked.cell - 1);
}

GtkWidget *ky_report_view_new(GtkAdjustment *scroll, KyReportFigure *figure, gpointer data)
{
    KyReportView *view = g_object_new(KY_TYPE_REPORT_VIEW, NULL);
    view->scroll = g_object_ref(scroll);
    view->figure = figure;
    view->data = data;
    g_signal_connect_object(scroll, "value-changed", G_CALLBACK(gtk_widget_queue_draw), view,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(scroll, "changed", G_CALLBACK(gtk_widget_queue_draw), view,
                            G_CONNECT_SWAPPED);
    return GTK_WIDGET(view);
}

static void finalize(GObject *object)
{
    KyReportView *view = KY_REPORT_VIEW(object);
    clear_names(&view->group_names);
    g_ptr_array_unref(view->groups);
    g_clear_object(&view->scroll);
    G_OBJECT_CLASS(ky_report_view_parent_class)->finalize(object);
}

static void ky_report_view_class_init(KyReportViewClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = finalize;
    widget->snapshot = snapshot;
    widget->measure = measure;
    widget->get_request_mode = get_request_mode;
    gtk_widget_class_set_css_name(widget, "report");
    gtk_widget_class_set_accessible_role(widget, GTK_ACCESSIBLE_ROLE_IMG);
    g_signal_new("series-picked", KY_TYPE_REPORT_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 1, G_TYPE_UINT);
}

static void ky_report_view_init(KyReportView *view)
{
    view->group_names = new_names();
    view->groups = g_ptr_array_new_with_free_func(free_group);
    ky_input_describe(GTK_WIDGET(view), GTK_ACCESSIBLE_PROPERTY_LABEL, _("Report"));
    ky_input_add(GTK_WIDGET(view), gtk_gesture_click_new(), "pressed", G_CALLBACK(on_pressed));
}
