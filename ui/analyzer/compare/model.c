#include "ui/analyzer/compare/model.h"

#include <math.h>

#include "base/escape.h"
#include "base/map.h"
#include "ui/analyzer/compare/figures.h"
#include "ui/label.h"
#include "widgets/i18n.h"

/* The view's columns after the keys. */
enum { BEFORE, AFTER, CHANGE, SHARE, VERDICT, UNIT };

struct _KyCompareModel {
    GObject parent;
    KyTableView *view; /* which outlives its use */
    KyComparison *comparison;
    guint row_count;
    guint64 *keys; /* of each row, by its names, so that a selection outlasts a comparison */
    KyMap rows;    /* by key */
    KyText raw;
    char *text; /* of the last cell */
};

static void implement_model(KyTableModelInterface *table);

G_DEFINE_FINAL_TYPE_WITH_CODE(KyCompareModel, ky_compare_model, G_TYPE_OBJECT,
                              G_IMPLEMENT_INTERFACE(KY_TYPE_TABLE_MODEL, implement_model))

/* Valid until the next call. */
static const char *read_text(KyCompareModel *self, guint row, size_t column)
{
    const KyTable *table = self->comparison->table;
    ky_text_clear(&self->raw);
    ky_cell_format(table, table->schema->columns[column].type, ky_table_cell(table, row, column),
                   &self->raw);
    return ky_text_string(&self->raw);
}

static guint get_row_count(KyTableModel *model)
{
    return KY_COMPARE_MODEL(model)->row_count;
}

static guint64 get_row_key(KyTableModel *model, guint row)
{
    return KY_COMPARE_MODEL(model)->keys[row];
}

static gboolean has_own_units(const KyComparison *comparison)
{
    return !*comparison->basis.unit;
}

static void get_cell(KyTableModel *model, guint row, guint column, KyViewCell *cell)
{
    KyCompareModel *self = KY_COMPARE_MODEL(model);
    const KyComparison *comparison = self->comparison;
    const KyChange *change = &comparison->changes[row];
    const size_t key_count = comparison->key_count, figure = column - key_count;
    g_clear_pointer(&self->text, g_free);
    cell->dimmed = change->verdict == KY_VERDICT_STEADY && column >= key_count + CHANGE;
    if (column < key_count) {
        const char *name = read_text(self, row, column);
        cell->text = self->text = ky_displayable(*name ? name : _("(none)"));
    } else if (figure <= CHANGE) {
        const double values[] = {change->before, change->after, change->after - change->before};
        cell->number = values[figure];
        cell->number_text = self->text =
            ky_figure_text(&comparison->basis, cell->number, figure == CHANGE);
    } else if (figure == SHARE) {
        const gboolean is_new = change->before == 0 && change->after > 0;
        cell->number = is_new ? G_MAXDOUBLE : ky_change_percent(change);
        cell->number_text = self->text =
            is_new ? g_strdup("–") : ky_percent_text(ky_change_percent(change));
    } else if (figure == VERDICT) {
        cell->text = ky_translated(ky_verdict_name(change->verdict));
    } else {
        cell->text = read_text(self, row, key_count + KY_COMPARED_UNIT);
    }
}

/* Of its first rows, which have the largest figures. */
static int widest_chars(KyCompareModel *self, guint column)
{
    enum { MEASURED_ROWS = 200, LEAST_CHARS = 5, MOST_CHARS = 14 };
    glong widest = LEAST_CHARS;
    for (guint row = 0; row < MIN(self->row_count, MEASURED_ROWS); row++) {
        KyViewCell cell = {0};
        get_cell(KY_TABLE_MODEL(self), row, column, &cell);
        const char *text = cell.text ? cell.text : cell.number_text;
        widest = MAX(widest, text ? g_utf8_strlen(text, -1) : 0);
    }
    return (int)MIN(widest, MOST_CHARS);
}

static char *key_title(const KyComparison *comparison, size_t key)
{
    const char *name = comparison->table->schema->columns[key].name;
    if (has_own_units(comparison))
        return g_strdup(_("Counter"));
    g_autofree char *title =
        ky_displayable_sentence(g_str_equal(name, "stack") ? "function" : name);
    return g_strdup(ky_translated(title));
}

static void set_columns(KyCompareModel *self)
{
    static const KyTableViewColumn figures[] = {
        [BEFORE] = {.title = N_("Before"), KY_CELL_NUMBER},
        [AFTER] = {.title = N_("After"), KY_CELL_NUMBER},
        [CHANGE] = {.title = N_("Change"), KY_CELL_NUMBER},
        [SHARE] = {N_("Percent"), KY_CELL_NUMBER,
                   .tooltip = N_("The change, of what it was before")},
        [VERDICT] = {N_("Verdict"), KY_CELL_TEXT,
                     .tooltip = N_("Steady is a change that is very small, or within the noise")},
        [UNIT] = {.title = N_("Unit"), KY_CELL_TEXT},
    };
    const KyComparison *comparison = self->comparison;
    const guint key_count = (guint)comparison->key_count;
    const gboolean has_units = has_own_units(comparison);
    const guint count = key_count + (has_units ? UNIT + 1 : UNIT);
    g_autofree KyTableViewColumn *columns = g_new0(KyTableViewColumn, count);
    g_auto(GStrv) titles = g_new0(char *, count + 1);
    for (guint i = 0; i < count; i++) {
        if (i < key_count) {
            titles[i] = key_title(comparison, i);
            columns[i].expand = i + 1 == key_count;
            columns[i].keeps_end = has_units;
        } else {
            const gboolean tells_unit = !has_units && i - key_count == CHANGE;
            columns[i] = figures[i - key_count];
            titles[i] = g_strconcat(ky_translated(columns[i].title), tells_unit ? ", " : NULL,
                                    comparison->basis.unit, NULL);
        }
        columns[i].title = titles[i];
        columns[i].width_chars = widest_chars(self, i);
    }
    ky_table_view_set_columns(self->view, columns, count);
}

static void index_rows(KyCompareModel *self)
{
    self->keys = g_new0(guint64, self->row_count);
    for (guint row = 0; row < self->row_count; row++) {
        guint64 key = 0;
        for (size_t i = 0; i < self->comparison->key_count; i++) {
            const char *name = read_text(self, row, i);
            key = key * 31 + ky_hash_bytes(name, strlen(name));
        }
        while (ky_map_find(&self->rows, key))
            key++;
        self->keys[row] = key;
        ky_map_insert(&self->rows, key)->number = row;
    }
}

static void forget(KyCompareModel *self)
{
    self->row_count = 0;
    g_clear_pointer(&self->comparison, ky_comparison_free);
    g_clear_pointer(&self->keys, g_free);
    g_clear_pointer(&self->text, g_free);
    ky_map_clear(&self->rows);
    ky_text_clear(&self->raw);
}

void ky_compare_model_set_take(KyCompareModel *self, KyComparison *comparison)
{
    const gboolean columns_move =
        !comparison || !self->comparison || comparison->key_count != self->comparison->key_count;
    forget(self);
    self->comparison = comparison;
    if (columns_move)
        ky_table_view_sort(self->view, -1, GTK_SORT_ASCENDING);
    if (comparison) {
        self->row_count = MIN(comparison->table->row_count, KY_MOST_COMPARED_ROWS);
        index_rows(self);
        set_columns(self);
    }
    ky_table_model_emit_changed(KY_TABLE_MODEL(self));
}

static guint row_of(KyCompareModel *self, guint64 key)
{
    return (guint)ky_map_find(&self->rows, key)->number;
}

const char *ky_compare_model_get_selected_name(KyCompareModel *self)
{
    guint64 key;
    if (!ky_table_view_get_selected(self->view, &key) || !ky_map_find(&self->rows, key))
        return NULL;
    return read_text(self, row_of(self, key), self->comparison->key_count - 1);
}

static void write_row(KyCompareModel *self, guint row, char separator, KyText *out)
{
    const KySchema *schema = self->comparison->table->schema;
    for (size_t i = 0; i < schema->column_count; i++) {
        if (schema->columns[i].type == KY_COLUMN_REAL)
            ky_text_append(out, read_text(self, row, i));
        else
            ky_escape_cell(out, read_text(self, row, i), separator);
        ky_text_printf(out, "%c", i + 1 < schema->column_count ? separator : '\n');
    }
}

void ky_compare_model_write(KyCompareModel *self, gboolean only_selected, char separator,
                            KyText *out)
{
    const KySchema *schema = self->comparison->table->schema;
    for (size_t i = 0; i < schema->column_count; i++)
        ky_text_printf(out, "%s%c", schema->columns[i].name,
                       i + 1 < schema->column_count ? separator : '\n');
    guint64 key;
    if (only_selected && ky_table_view_get_selected(self->view, &key)) {
        write_row(self, row_of(self, key), separator, out);
        return;
    }
    for (guint i = 0; i < ky_table_view_get_shown_count(self->view); i++)
        write_row(self, row_of(self, ky_table_view_get_shown_key(self->view, i)), separator, out);
}

static void implement_model(KyTableModelInterface *table)
{
    table->get_row_count = get_row_count;
    table->get_row_key = get_row_key;
    table->get_cell = get_cell;
}

static void finalize(GObject *object)
{
    forget(KY_COMPARE_MODEL(object));
    G_OBJECT_CLASS(ky_compare_model_parent_class)->finalize(object);
}

static void ky_compare_model_class_init(KyCompareModelClass *class)
{
    G_OBJECT_CLASS(class)->finalize = finalize;
}

static void ky_compare_model_init(KyCompareModel *self G_GNUC_UNUSED)
{
}

KyCompareModel *ky_compare_model_new(KyTableView *view)
{
    KyCompareModel *self = g_object_new(KY_TYPE_COMPARE_MODEL, NULL);
    self->view = view;
    g_object_set(view, "model", self, NULL);
    return self;
}
