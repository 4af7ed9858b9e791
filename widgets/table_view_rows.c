/* Reads a table's model, and filters and sorts its rows. */
#include "widgets/table_view_private.h"

#include <math.h>
#include <string.h>

static KyViewCell read_cell(KyTableView *view, guint row, guint column)
{
    KyViewCell cell = {.number = NAN, .measure = ky_table_view_column(view, column)->spec.measure};
    KY_TABLE_MODEL_GET_IFACE(view->model)->get_cell(view->model, row, column, &cell);
    return cell;
}

static gboolean has_text(KyViewCellKind kind)
{
    return kind <= KY_CELL_PERCENT;
}

static char *read_text(KyTableView *view, guint row, guint column)
{
    KyViewCell cell = read_cell(view, row, column);
    KyViewCellKind kind = ky_table_view_column(view, column)->spec.kind;
    if (cell.number_text && has_text(kind) && kind != KY_CELL_TEXT)
        return g_utf8_make_valid(cell.number_text, -1);
    switch (kind) {
    case KY_CELL_TEXT:
        return g_utf8_make_valid(cell.text ? cell.text : "", -1);
    case KY_CELL_ID:
        return isnan(cell.number) ? ky_measure_format(cell.measure, NAN)
                                  : g_strdup_printf("%.0f", cell.number);
    case KY_CELL_NUMBER:
        return ky_measure_format_steady(cell.measure, cell.number);
    case KY_CELL_PERCENT:
        return ky_measure_format_steady(KY_MEASURE_PERCENT, cell.number);
    default:
        return NULL;
    }
}

KyViewCell ky_table_view_read_cell(KyTableView *view, int position, guint column)
{
    return read_cell(view, g_array_index(view->rows, KyShownRow, position).row, column);
}

char *ky_table_view_cell_text(KyTableView *view, int position, guint column)
{
    return read_text(view, g_array_index(view->rows, KyShownRow, position).row, column);
}

/* A spreadsheet would run it as a formula, or read on to the next quote. */
static gboolean needs_apostrophe(KyTableView *view, guint column, const char *text)
{
    const char first = text[strspn(text, " ")];
    return ky_table_view_column(view, column)->spec.kind == KY_CELL_TEXT && first &&
           strchr("=+-@\"", first);
}

char *ky_table_view_describe_row(KyTableView *view, int position, const char *separator)
{
    GString *line = g_string_new("");
    const char *before = "";
    for (guint column = 0; position != KY_NO_POSITION && column < view->columns->len; column++) {
        g_autofree char *text = ky_table_view_cell_text(view, position, column);
        if (text) {
            g_strdelimit(text, "\t\r\n", ' ');
            const gboolean is_guarded = *separator == '\t' && needs_apostrophe(view, column, text);
            g_string_append_printf(line, "%s%s%s", before, is_guarded ? "'" : "", text);
            before = separator;
        }
    }
    return g_string_free(line, FALSE);
}

void ky_table_view_copy_selected(KyTableView *view)
{
    if (view->selected == KY_NO_POSITION)
        return;
    g_autofree char *line = ky_table_view_describe_row(view, view->selected, "\t");
    gdk_clipboard_set_text(gtk_widget_get_clipboard(GTK_WIDGET(view)), line);
}

void ky_table_view_copy_all(KyTableView *view)
{
    g_autoptr(GString) text = g_string_new("");
    for (guint column = 0; column < view->columns->len; column++) {
        const KyTableViewColumn *spec = &ky_table_view_column(view, column)->spec;
        if (has_text(spec->kind))
            g_string_append_printf(text, "%s%s", text->len ? "\t" : "",
                                   spec->title ? spec->title : "");
    }
    for (int position = 0; position < (int)view->rows->len; position++) {
        g_autofree char *line = ky_table_view_describe_row(view, position, "\t");
        int indent = 2 * (int)ky_table_view_read_tree_row(view, position).depth;
        g_string_append_printf(text, "\n%*s%s", indent, "", line);
    }
    g_string_append_c(text, '\n');
    gdk_clipboard_set_text(gtk_widget_get_clipboard(GTK_WIDGET(view)), text->str);
}

static char *read_folded_text(KyTableView *view, guint row, guint column)
{
    g_autofree char *text = read_text(view, row, column);
    return g_str_is_ascii(text) ? g_ascii_strdown(text, -1) : g_utf8_casefold(text, -1);
}

static gboolean row_contains(KyTableView *view, guint row, const char *folded_filter)
{
    for (guint column = 0; column < view->columns->len; column++) {
        KyViewCellKind kind = ky_table_view_column(view, column)->spec.kind;
        if (kind != KY_CELL_TEXT && kind != KY_CELL_ID)
            continue;
        g_autofree char *text = read_folded_text(view, row, column);
        if (strstr(text, folded_filter))
            return TRUE;
    }
    return FALSE;
}

typedef struct {
    KyShownRow shown;
    double number; /* NAN when the cell is missing, whatever its kind */
    char *text;
} Sortable;

static Sortable read_sortable(KyTableView *view, KyShownRow shown)
{
    guint column = (guint)view->sort_column;
    KyViewCellKind kind = ky_table_view_column(view, column)->spec.kind;
    if (kind == KY_CELL_TEXT) {
        /* This collation puts "worker 9" before "worker 10". */
        g_autofree char *text = read_folded_text(view, shown.row, column);
        return (Sortable){shown, *text ? 0 : NAN, g_utf8_collate_key_for_filename(text, -1)};
    }

    KyViewCell cell = read_cell(view, shown.row, column);
    Sortable sortable = {shown, cell.number, NULL};
    if (kind == KY_CELL_CHECK || kind == KY_CELL_SWATCH)
        sortable.number = kind == KY_CELL_CHECK ? (guint)cell.checked : cell.style;
    if (kind == KY_CELL_SPARKLINE) {
        sortable.number = 0;
        for (guint i = 0; i < cell.point_count; i++)
            sortable.number += isnan(cell.points[i]) ? 0 : cell.points[i];
    }
    return sortable;
}

static int compare(gconstpointer one, gconstpointer other, gpointer data)
{
    const Sortable *a = one, *b = other;
    const KyTableView *view = data;
    if (!isnan(a->number) != !isnan(b->number))
        return isnan(a->number) ? 1 : -1;

    int order =
        a->text ? strcmp(a->text, b->text) : (a->number > b->number) - (a->number < b->number);
    if (order != 0)
        return view->sort_order == GTK_SORT_ASCENDING ? order : -order;

    /* Equal rows must not trade places when the model reorders them. */
    return (a->shown.key > b->shown.key) - (a->shown.key < b->shown.key);
}

static void sort_rows(KyTableView *view)
{
    guint count = view->rows->len;
    g_autofree Sortable *sortables = g_new(Sortable, count);
    for (guint i = 0; i < count; i++)
        sortables[i] = read_sortable(view, g_array_index(view->rows, KyShownRow, i));
    g_qsort_with_data(sortables, (int)count, sizeof(Sortable), compare, view);
    for (guint i = 0; i < count; i++) {
        g_array_index(view->rows, KyShownRow, i) = sortables[i].shown;
        g_free(sortables[i].text);
    }
}

gboolean ky_table_view_sorts_upward(KyTableView *view, int column)
{
    if (column < 0 || column >= (int)view->columns->len)
        return FALSE;
    KyViewCellKind kind = ky_table_view_column(view, (guint)column)->spec.kind;
    return kind == KY_CELL_TEXT || kind == KY_CELL_ID;
}

void ky_table_view_arrange_rows(KyTableView *view)
{
    g_array_set_size(view->rows, 0);
    if (!view->model)
        return;

    KyTableModelInterface *model = KY_TABLE_MODEL_GET_IFACE(view->model);
    g_autofree char *filter = g_utf8_casefold(view->filter ? view->filter : "", -1);
    for (guint row = 0, count = model->get_row_count(view->model); row < count; row++) {
        if (*filter && !row_contains(view, row, filter))
            continue;
        KyShownRow shown = {model->get_row_key(view->model, row), row};
        g_array_append_val(view->rows, shown);
    }
    if (!model->get_tree_row && view->sort_column >= 0 &&
        view->sort_column < (int)view->columns->len)
        sort_rows(view);
}
