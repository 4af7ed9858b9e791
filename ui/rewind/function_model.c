#include "ui/rewind/function_model.h"

#include "base/map.h"
#include "ui/label.h"
#include "widgets/i18n.h"

enum { NAME, SELF, TOTAL, COLUMN_COUNT };

static const KyTableViewColumn columns[COLUMN_COUNT] = {
    [NAME] = {N_("Function"), KY_CELL_TEXT, .width_chars = 14, .expand = TRUE},
    [SELF] = {N_("Self"), KY_CELL_PERCENT, KY_MEASURE_PERCENT, .width_chars = 6,
              .tooltip = N_("In the function itself, of one core")},
    [TOTAL] = {N_("Total"), KY_CELL_NUMBER, KY_MEASURE_PERCENT, .width_chars = 6,
               .tooltip = N_("With all that it called, of one core")},
};

struct _KyFunctionModel {
    GObject parent;
    GArray *functions;
    char *text;
};

static void init_table_model(KyTableModelInterface *model);

G_DEFINE_FINAL_TYPE_WITH_CODE(KyFunctionModel, ky_function_model, G_TYPE_OBJECT,
                              G_IMPLEMENT_INTERFACE(KY_TYPE_TABLE_MODEL, init_table_model))

static const KyFunctionShare *function_at(KyTableModel *model, guint row)
{
    return &g_array_index(KY_FUNCTION_MODEL(model)->functions, KyFunctionShare, row);
}

static guint get_row_count(KyTableModel *model)
{
    const GArray *functions = KY_FUNCTION_MODEL(model)->functions;
    return functions ? functions->len : 0;
}

static guint64 get_row_key(KyTableModel *model, guint row)
{
    const char *name = function_at(model, row)->name;
    return ky_hash_bytes(name, strlen(name));
}

static void get_cell(KyTableModel *model, guint row, guint column, KyViewCell *cell)
{
    KyFunctionModel *self = KY_FUNCTION_MODEL(model);
    const KyFunctionShare *function = function_at(model, row);
    g_free(self->text);
    if (column == NAME) {
        cell->text = self->text = ky_displayable(function->name);
        return;
    }
    cell->number = column == SELF ? function->self_percent : function->total_percent;
    cell->number_text = self->text = ky_narrow_percent(cell->number);
}

static void init_table_model(KyTableModelInterface *model)
{
    model->get_row_count = get_row_count;
    model->get_row_key = get_row_key;
    model->get_cell = get_cell;
}

void ky_function_model_set(KyFunctionModel *self, GArray *functions)
{
    g_clear_pointer(&self->functions, g_array_unref);
    self->functions = functions ? g_array_ref(functions) : NULL;
    ky_table_model_emit_changed(KY_TABLE_MODEL(self));
}

const char *ky_function_model_get_name(KyFunctionModel *self, guint64 key)
{
    KyTableModel *model = KY_TABLE_MODEL(self);
    for (guint row = 0; row < get_row_count(model); row++) {
        if (get_row_key(model, row) == key)
            return function_at(model, row)->name;
    }
    return NULL;
}

KyFunctionModel *ky_function_model_new_for(KyTableView *table)
{
    g_autoptr(KyFunctionModel) self = g_object_new(KY_TYPE_FUNCTION_MODEL, NULL);
    ky_table_view_set_columns(table, columns, COLUMN_COUNT);
    g_object_set(table, "model", self, NULL);
    ky_table_view_sort(table, SELF, GTK_SORT_DESCENDING);
    return self;
}

static void finalize(GObject *object)
{
    KyFunctionModel *self = KY_FUNCTION_MODEL(object);
    g_clear_pointer(&self->functions, g_array_unref);
    g_free(self->text);
    G_OBJECT_CLASS(ky_function_model_parent_class)->finalize(object);
}

static void ky_function_model_class_init(KyFunctionModelClass *class)
{
    G_OBJECT_CLASS(class)->finalize = finalize;
}

static void ky_function_model_init(KyFunctionModel *self G_GNUC_UNUSED)
{
}
