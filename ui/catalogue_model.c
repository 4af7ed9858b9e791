#include "ui/catalogue_model.h"

#include "app/monitor.h"

const KyTableViewColumn ky_catalogue_columns[] = {
    {.title = "Object", .kind = KY_CELL_TEXT, .width_chars = 18},
    {.title = "Counter", .kind = KY_CELL_TEXT, .width_chars = 28, .expand = TRUE},
};

struct _KyCatalogueModel {
    GObject parent;
    guint count;
};

static guint get_row_count(KyTableModel *model)
{
    return KY_CATALOGUE_MODEL(model)->count;
}

static guint64 get_row_key(KyTableModel *model G_GNUC_UNUSED, guint row)
{
    return row;
}

static void get_cell(KyTableModel *model G_GNUC_UNUSED, guint row, guint column, KyViewCell *cell)
{
    KyCounterInfo info;
    if (ky_counters_describe(row, &info))
        cell->text = column == 0 ? info.object : info.counter;
}

static void init_table_model(KyTableModelInterface *model)
{
    model->get_row_count = get_row_count;
    model->get_row_key = get_row_key;
    model->get_cell = get_cell;
}

G_DEFINE_FINAL_TYPE_WITH_CODE(KyCatalogueModel, ky_catalogue_model, G_TYPE_OBJECT,
                              G_IMPLEMENT_INTERFACE(KY_TYPE_TABLE_MODEL, init_table_model))

static void ky_catalogue_model_class_init(KyCatalogueModelClass *class G_GNUC_UNUSED)
{
}

static void ky_catalogue_model_init(KyCatalogueModel *self)
{
    for (KyCounterInfo info; ky_counters_describe(self->count, &info);)
        self->count++;
}
