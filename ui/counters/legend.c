/* The view's legend: a row of the table for each row of the board. */
#include "counter/unit.h"
#include "ui/counters/counter_pane.h"
#include "ui/counters/counter_view_private.h"
#include "ui/filter.h"
#include "ui/label.h"
#include "widgets/i18n.h"

enum { SHOW, SWATCH, NAME, LAST, AVERAGE, MINIMUM, MAXIMUM, UNIT, AXIS, COLUMN_COUNT };

static const KyTableViewColumn columns[COLUMN_COUNT] = {
    [SHOW] = {.title = N_("Show"), .kind = KY_CELL_CHECK},
    [SWATCH] = {.title = N_("Line"), .kind = KY_CELL_SWATCH},
    [NAME] = {.title = N_("Counter"),
              .kind = KY_CELL_TEXT,
              .width_chars = 24,
              .expand = TRUE,
              .keeps_end = TRUE},
    [LAST] = {.title = N_("Last"), .kind = KY_CELL_NUMBER},
    [AVERAGE] = {.title = N_("Average"), .kind = KY_CELL_NUMBER},
    [MINIMUM] = {.title = N_("Minimum"), .kind = KY_CELL_NUMBER},
    [MAXIMUM] = {.title = N_("Maximum"), .kind = KY_CELL_NUMBER},
    [UNIT] = {.title = N_("Unit"), .kind = KY_CELL_TEXT, .width_chars = 12},
    [AXIS] = {.title = N_("Axis"), .kind = KY_CELL_TEXT, .width_chars = 13},
};

G_DECLARE_FINAL_TYPE(KyLegend, ky_legend, KY, LEGEND, GObject)

struct _KyLegend {
    GObject parent;
    KyCounterView *view; /* which owns the table that owns this */
    char *text;
};

static void init_model(KyTableModelInterface *model);

G_DEFINE_FINAL_TYPE_WITH_CODE(KyLegend, ky_legend, G_TYPE_OBJECT,
                              G_IMPLEMENT_INTERFACE(KY_TYPE_TABLE_MODEL, init_model))

static guint get_row_count(KyTableModel *model)
{
    return (guint)KY_LEGEND(model)->view->board->rows.count;
}

static guint64 get_row_key(KyTableModel *model, guint row)
{
    return KY_LEGEND(model)->view->board->rows.items[row].series.key;
}

static char *describe_axis(KyCounterView *view, const KyBoardRow *row)
{
    g_autofree char *axis = ky_counter_pane_describe_axis(view->panes->pdata[row->graph], row);
    if (view->panes->len == 1)
        return g_steal_pointer(&axis);
    return *axis ? g_strdup_printf("%zu: %s", row->graph + 1, axis)
                 : g_strdup_printf(_("graph %zu"), row->graph + 1);
}

static void get_cell(KyTableModel *model, guint index, guint column, KyViewCell *cell)
{
    KyLegend *self = KY_LEGEND(model);
    KyBoard *board = self->view->board;
    KyBoardRow *row = &board->rows.items[index];
    const KySourceSeries *series = &row->series;
    cell->dimmed = series->has_ended || !series->history;
    cell->checked = !row->look.is_hidden;
    cell->style = row->style;
    cell->measure = ky_measure_of_unit(series->unit);
    if (column == NAME || column == AXIS) {
        g_free(self->text);
        self->text = column == NAME ? ky_displayable(series->path) : describe_axis(self->view, row);
        cell->text = self->text;
    } else if (column == UNIT) {
        cell->text = series->history ? ky_translated(ky_counter_unit_name(series->unit))
                                     : KY_COUNTER_SOURCE_GET_IFACE(board->source)
                                           ->explain_absence(board->source, series->path);
    } else if (column >= LAST) {
        cell->number = ky_factor_of_unit(series->unit) *
                       ky_board_get_figure(board, row, (KyFigure)(KY_FIGURE_LAST + column - LAST));
    }
}

static void init_model(KyTableModelInterface *model)
{
    model->get_row_count = get_row_count;
    model->get_row_key = get_row_key;
    model->get_cell = get_cell;
}

static void finalize(GObject *object)
{
    g_free(KY_LEGEND(object)->text);
    G_OBJECT_CLASS(ky_legend_parent_class)->finalize(object);
}

static void ky_legend_class_init(KyLegendClass *class)
{
    G_OBJECT_CLASS(class)->finalize = finalize;
}

static void ky_legend_init(KyLegend *self G_GNUC_UNUSED)
{
}

static void on_toggled(KyCounterView *self, guint64 key)
{
    gtk_widget_activate_action(GTK_WIDGET(self), "win.toggle-counter", "t", key);
}

static void on_menu(KyCounterView *self, double x, double y)
{
    ky_counter_view_show_menu(self, self->counter_menu, GTK_WIDGET(self->legend), x, y);
}

static void on_activated(KyCounterView *self)
{
    gtk_menu_button_popup(self->counter_button);
}

void ky_counter_view_set_up_legend(KyCounterView *self)
{
    g_autoptr(KyLegend) model = g_object_new(ky_legend_get_type(), NULL);
    model->view = self;
    ky_table_view_set_columns(self->legend, columns, COLUMN_COUNT);
    g_object_set(self->legend, "model", model, NULL);
    ky_connect_filter(self->filter_entry, self->legend);
    g_object_connect(self->legend, "swapped-signal::selection-changed",
                     ky_counter_view_follow_selection, self, "swapped-signal::cell-toggled",
                     on_toggled, self, "swapped-signal::row-activated", on_activated, self,
                     "swapped-signal::context-menu", on_menu, self, NULL);
}

void ky_counter_view_update_legend(KyCounterView *self)
{
    g_autoptr(KyTableModel) model = NULL;
    g_object_get(self->legend, "model", &model, NULL);
    if (model)
        ky_table_model_emit_changed(model);
}
