#include "widgets/table_model.h"

G_DEFINE_INTERFACE(KyTableModel, ky_table_model, G_TYPE_OBJECT)

static void ky_table_model_default_init(KyTableModelInterface *iface)
{
    g_signal_new("rows-changed", G_TYPE_FROM_INTERFACE(iface), G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                 NULL, G_TYPE_NONE, 0);
}

void ky_table_model_emit_changed(KyTableModel *model)
{
    g_signal_emit_by_name(model, "rows-changed");
}
