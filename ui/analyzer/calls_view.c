#include "ui/analyzer/calls_view.h"

#include "base/map.h"
#include "ui/application.h"
#include "ui/flame_feed.h"
#include "ui/label.h"
#include "ui/row_list.h"
#include "widgets/i18n.h"
#include "widgets/table_view.h"

enum { NAME, WEIGHT, SHARE, COLUMN_COUNT };

struct _KyCallsView {
    GtkBox parent;
    GtkLabel *name_label, *weights_label;
    KyTableView *callers_table, *callees_table;
    KyRowList *callers, *callees;
    KyButterfly *butterfly;
};

G_DEFINE_FINAL_TYPE(KyCallsView, ky_calls_view, GTK_TYPE_BOX)

static guint function_chosen;

static void append_weight(GString *text, const KyButterfly *butterfly, const char *title,
                          int64_t weight)
{
    g_autofree char *amount = ky_measure_format(ky_weight_measure(butterfly->weighing),
                                                ky_weight_value(butterfly->weighing, weight));
    g_autofree char *share = ky_measure_format(
        KY_MEASURE_PERCENT, 100 * (double)weight / (double)MAX(butterfly->total, 1));
    g_string_append_printf(text, "%s%s %s (%s)", text->len > 0 ? " · " : "", title, amount, share);
}

static guint64 key_of(const KyCall *call)
{
    return ky_hash_bytes(call->name, strlen(call->name));
}

static void list_calls(KyRowList *list, const KyButterfly *butterfly, const KyCalls *calls)
{
    ky_row_list_keep_last(list, 0);
    for (size_t i = 0; i < calls->count; i++) {
        const KyCall *call = &calls->items[i];
        const KyViewCell cells[] = {
            [NAME] = {.text = call->name},
            [WEIGHT] = {.number = ky_weight_value(butterfly->weighing, call->weight),
                        .measure = ky_weight_measure(butterfly->weighing)},
            [SHARE] = {.number = 100 * (double)call->weight / (double)MAX(butterfly->inclusive, 1),
                       .measure = KY_MEASURE_PERCENT},
        };
        ky_row_list_append(list, key_of(call), cells);
    }
    ky_table_model_emit_changed(KY_TABLE_MODEL(list));
}

void ky_calls_view_show_take(KyCallsView *self, KyButterfly *butterfly)
{
    list_calls(self->callers, butterfly, &butterfly->callers);
    list_calls(self->callees, butterfly, &butterfly->callees);
    ky_butterfly_free(self->butterfly);
    self->butterfly = butterfly;

    g_autofree char *name =
        ky_displayable(butterfly->function ? butterfly->function : _("No stacks in this range"));
    g_autoptr(GString) weights = g_string_new(NULL);
    if (butterfly->function) {
        append_weight(weights, butterfly, _("With callees"), butterfly->inclusive);
        append_weight(weights, butterfly, _("Itself"), butterfly->self);
    }
    gtk_label_set_text(self->name_label, name);
    gtk_widget_set_tooltip_text(GTK_WIDGET(self->name_label), name);
    gtk_label_set_text(self->weights_label, weights->str);
}

static void on_activated(KyTableView *table, guint64 key, KyCallsView *self)
{
    const KyCalls *calls =
        table == self->callers_table ? &self->butterfly->callers : &self->butterfly->callees;
    for (size_t i = 0; i < calls->count; i++) {
        if (key_of(&calls->items[i]) == key) {
            g_signal_emit(self, function_chosen, 0, calls->items[i].name);
            return;
        }
    }
}

static KyRowList *set_up_table(KyCallsView *self, KyTableView *table, const char *title)
{
    const KyTableViewColumn columns[] = {
        [NAME] = {.title = title, .kind = KY_CELL_TEXT, .width_chars = 12, .expand = TRUE},
        [WEIGHT] = {.title = _("Weight"), .kind = KY_CELL_NUMBER},
        [SHARE] = {.title = _("Share"), .kind = KY_CELL_PERCENT},
    };
    KyRowList *list = ky_row_list_new(COLUMN_COUNT);
    ky_table_view_set_columns(table, columns, G_N_ELEMENTS(columns));
    g_object_set(table, "model", list, NULL);
    g_signal_connect_object(table, "row-activated", G_CALLBACK(on_activated), self, 0);
    return list;
}

static void finalize(GObject *object)
{
    KyCallsView *self = KY_CALLS_VIEW(object);
    g_object_unref(self->callers);
    g_object_unref(self->callees);
    ky_butterfly_free(self->butterfly);
    G_OBJECT_CLASS(ky_calls_view_parent_class)->finalize(object);
}

static void ky_calls_view_class_init(KyCallsViewClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = finalize;
    function_chosen = g_signal_new("function-chosen", KY_TYPE_CALLS_VIEW, G_SIGNAL_RUN_LAST, 0,
                                   NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
    g_type_ensure(KY_TYPE_TABLE_VIEW);
    gtk_widget_class_set_template_from_resource(widget, KY_RESOURCE("analyzer/calls_view.ui"));
    gtk_widget_class_bind_template_child(widget, KyCallsView, name_label);
    gtk_widget_class_bind_template_child(widget, KyCallsView, weights_label);
    gtk_widget_class_bind_template_child(widget, KyCallsView, callers_table);
    gtk_widget_class_bind_template_child(widget, KyCallsView, callees_table);
}

static void ky_calls_view_init(KyCallsView *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    self->callers = set_up_table(self, self->callers_table, _("Called by"));
    self->callees = set_up_table(self, self->callees_table, _("Calls"));
}
