#include "ui/sets/alert_list.h"

#include "ui/application.h"
#include "ui/row_list.h"
#include "ui/sets/editor_rows.h"
#include "ui/sets/set_facts.h"
#include "widgets/i18n.h"
#include "widgets/table_view.h"

#define KEY_PREFIX "alerts."

enum { WHEN, ACTIONS, COLUMN_COUNT };

struct _KyAlertList {
    GtkBox parent;
    KyTableView *table;
    GtkWidget *remove_button;
    KyRowList *rows; /* the table's; a key is a place in the set */
    KyFieldForm *form;
    KyCollectorSet *set;
    KyAlert blank; /* what the form has while none is selected */
};

G_DEFINE_FINAL_TYPE(KyAlertList, ky_alert_list, GTK_TYPE_BOX)

static guint edited_signal;

static void load_selected(KyAlertList *self)
{
    guint64 index;
    const gboolean has_one =
        ky_table_view_get_selected(self->table, &index) && index < self->set->alerts.count;
    ky_field_form_load(self->form, has_one ? &self->set->alerts.items[index] : &self->blank);
    gtk_widget_set_visible(GTK_WIDGET(self->form), has_one);
    gtk_widget_set_sensitive(self->remove_button, has_one);
}

static void list_alerts(KyAlertList *self)
{
    ky_row_list_keep_last(self->rows, 0);
    for (size_t i = 0; i < self->set->alerts.count; i++) {
        const KyAlert *alert = &self->set->alerts.items[i];
        g_autofree char *when = ky_field_get(ky_alert_field("when"), alert);
        g_autofree char *actions = ky_alert_describe_actions(alert);
        ky_row_list_append(self->rows, i,
                           (KyViewCell[]){[WHEN] = {.text = *when ? when : _("No condition yet")},
                                          [ACTIONS] = {.text = actions}});
    }
    ky_table_model_emit_changed(KY_TABLE_MODEL(self->rows));
}

static void follow_edit(KyAlertList *self)
{
    list_alerts(self);
    g_signal_emit(self, edited_signal, 0);
}

/* The alerts may have moved in memory. */
static void select_afresh(KyAlertList *self, size_t index)
{
    list_alerts(self);
    if (self->set->alerts.count > 0)
        ky_table_view_select(self->table, MIN(index, self->set->alerts.count - 1));
    load_selected(self);
    g_signal_emit(self, edited_signal, 0);
}

static void add_alert(KyAlertList *self)
{
    ky_set_add_alert(self->set);
    ky_set_complete_alerts(self->set);
    select_afresh(self, self->set->alerts.count - 1);
    gtk_widget_grab_focus(ky_field_form_get_first(self->form));
}

static void remove_alert(KyAlertList *self)
{
    guint64 index;
    if (!ky_table_view_get_selected(self->table, &index))
        return;
    gtk_widget_grab_focus(GTK_WIDGET(self->table));
    ky_set_remove_alert(self->set, index);
    select_afresh(self, index);
}

GtkWidget *ky_alert_list_get_unread(KyAlertList *self)
{
    return ky_field_form_get_unread(self->form);
}

GtkWidget *ky_alert_list_show_fault(KyAlertList *self, const char *key, const char *message,
                                    gboolean reveals)
{
    if (!key || !g_str_has_prefix(key, KEY_PREFIX))
        return ky_field_form_show_fault(self->form, NULL, NULL);
    char *rest;
    guint64 selected;
    const guint64 index = g_ascii_strtoull(key + strlen(KEY_PREFIX), &rest, 10);
    if (reveals)
        ky_table_view_select(self->table, index);
    const gboolean is_shown =
        *rest == '.' && ky_table_view_get_selected(self->table, &selected) && selected == index;
    return ky_field_form_show_fault(self->form, is_shown ? rest + 1 : NULL, message);
}

static void ky_alert_list_class_init(KyAlertListClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    edited_signal = g_signal_new("edited", KY_TYPE_ALERT_LIST, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 0);
    g_type_ensure(KY_TYPE_TABLE_VIEW);
    gtk_widget_class_set_template_from_resource(widget, KY_RESOURCE("sets/alert_list.ui"));
    gtk_widget_class_bind_template_child(widget, KyAlertList, table);
    gtk_widget_class_bind_template_child(widget, KyAlertList, remove_button);
    gtk_widget_class_bind_template_callback(widget, add_alert);
    gtk_widget_class_bind_template_callback(widget, remove_alert);
}

static void ky_alert_list_init(KyAlertList *self)
{
    static const KyTableViewColumn columns[] = {
        [WHEN] = {N_("When"), KY_CELL_TEXT, .width_chars = 34, .expand = TRUE, .keeps_end = TRUE},
        [ACTIONS] = {N_("Actions"), KY_CELL_TEXT, .width_chars = 18},
    };
    gtk_widget_init_template(GTK_WIDGET(self));
    self->rows = ky_row_list_new(COLUMN_COUNT);
    ky_table_view_set_columns(self->table, columns, COLUMN_COUNT);
    g_object_set(self->table, "model", self->rows, NULL);
    g_object_unref(self->rows);
}

KyAlertList *ky_alert_list_new(KyCollectorSet *set, KyCounterSource *source)
{
    KyAlertList *self = g_object_new(KY_TYPE_ALERT_LIST, NULL);
    self->set = set;
    self->form = ky_field_form_new(ky_alert_rows, ky_alert_field, source);
    gtk_box_append(GTK_BOX(self), GTK_WIDGET(self->form));
    g_signal_connect_object(self->form, "edited", G_CALLBACK(follow_edit), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(self->table, "selection-changed", G_CALLBACK(load_selected), self,
                            G_CONNECT_SWAPPED);
    select_afresh(self, 0);
    return self;
}
