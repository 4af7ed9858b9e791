#include "ui/preferences/dialog.h"

#include "app/rewind/rewind.h"
#include "base/number.h"
#include "recorder/set.h"
#include "ui/application.h"
#include "ui/folders.h"
#include "ui/label.h"
#include "ui/preferences/store.h"
#include "ui/symbol_paths_dialog.h"
#include "widgets/i18n.h"

#define AMOUNTS_KEY "kymo-amounts"

G_DECLARE_FINAL_TYPE(KyPreferencesDialog, ky_preferences_dialog, KY, PREFERENCES_DIALOG, GtkWindow)

struct _KyPreferencesDialog {
    GtkWindow parent;
    GtkDropDown *style_list, *interval_list, *memory_list;
    GtkLabel *folder_label, *length_error, *fault_label;
    GtkWidget *reset_button;
    GtkEditable *length_entry;
    GtkCheckButton *rewind_check, *waits_check;
    int64_t first_length_ns;
    gboolean is_showing; /* the controls are being set, and not by the user */
};

G_DEFINE_FINAL_TYPE(KyPreferencesDialog, ky_preferences_dialog, GTK_TYPE_WINDOW)

static KyShortText format_memory(int64_t bytes)
{
    return ky_format_memory((uint64_t)bytes);
}

/* An amount that the list lacks is added to it, since the file may have any. */
static guint place_amount(GtkDropDown *list, int64_t amount, KyShortText (*format)(int64_t))
{
    GArray *amounts = g_object_get_data(G_OBJECT(list), AMOUNTS_KEY);
    guint place = 0;
    while (place < amounts->len && g_array_index(amounts, int64_t, place) < amount)
        place++;
    if (place == amounts->len || g_array_index(amounts, int64_t, place) != amount) {
        g_array_insert_val(amounts, place, amount);
        gtk_string_list_splice(GTK_STRING_LIST(gtk_drop_down_get_model(list)), place, 0,
                               (const char *[]){format(amount).text, NULL});
    }
    return place;
}

static void offer_doublings(GtkDropDown *list, int64_t least, int64_t most,
                            KyShortText (*format)(int64_t))
{
    g_object_set_data_full(G_OBJECT(list), AMOUNTS_KEY, g_array_new(FALSE, FALSE, sizeof(int64_t)),
                           (GDestroyNotify)g_array_unref);
    for (int64_t amount = least; amount <= most; amount *= 2)
        place_amount(list, amount, format);
}

static int64_t chosen_amount(GtkDropDown *list)
{
    GArray *amounts = g_object_get_data(G_OBJECT(list), AMOUNTS_KEY);
    return g_array_index(amounts, int64_t, gtk_drop_down_get_selected(list));
}

static void show_choices(KyPreferencesDialog *self)
{
    const KyPreferences *preferences = ky_preferences();
    const KyRewindChoices *rewind = ky_rewind_choices();
    const uint64_t bytes = rewind->memory_bytes ? rewind->memory_bytes : KY_REWIND_DEFAULT_BYTES;
    self->is_showing = TRUE;
    gtk_drop_down_set_selected(self->style_list, preferences->style);
    gtk_drop_down_set_selected(
        self->interval_list,
        place_amount(self->interval_list, preferences->interval_ns, ky_format_duration));
    gtk_drop_down_set_selected(self->memory_list,
                               place_amount(self->memory_list, (int64_t)bytes, format_memory));
    gtk_check_button_set_active(self->rewind_check, rewind->is_on);
    gtk_check_button_set_active(self->waits_check, rewind->traces_waits);
    self->is_showing = FALSE;

    g_autofree char *folder = ky_usual_trace_folder(), *shown = ky_displayable(folder);
    gtk_label_set_text(self->folder_label, shown);
    ky_tooltip_follow(self->folder_label, shown);
    gtk_widget_set_sensitive(self->reset_button, preferences->trace_folder != NULL);

    g_autofree char *cause = ky_displayable(ky_preferences_get_fault());
    g_autofree char *fault = g_strdup_printf(_("Changes last only until Kymo quits: %s."), cause);
    ky_label_show(self->fault_label, *cause ? fault : NULL);
}

static void choose_style(KyPreferencesDialog *self)
{
    const KyPreferences chosen = {.style = (KyStyle)gtk_drop_down_get_selected(self->style_list)};
    if (!self->is_showing)
        ky_preferences_set(&chosen, KY_PREFERENCE_STYLE);
}

static void choose_interval(KyPreferencesDialog *self)
{
    if (!self->is_showing)
        ky_preferences_set(&(KyPreferences){.interval_ns = chosen_amount(self->interval_list)},
                           KY_PREFERENCE_INTERVAL);
}

static void choose_rewind(KyPreferencesDialog *self)
{
    if (self->is_showing)
        return;
    const uint64_t bytes = (uint64_t)chosen_amount(self->memory_list);
    ky_rewind_choices_set((KyRewindChoices){gtk_check_button_get_active(self->rewind_check),
                                            gtk_check_button_get_active(self->waits_check),
                                            bytes == KY_REWIND_DEFAULT_BYTES ? 0 : bytes});
}

static void choose_length(KyPreferencesDialog *self)
{
    g_autofree char *text = g_strstrip(g_strdup(gtk_editable_get_text(self->length_entry)));
    KyPreferences chosen = {.recording_ns = 0};
    KyError error = {0};

    /* Each key counts at once, so a mistake must undo those that led up to it. */
    if (*text && !ky_parse_duration_from(text, KY_LEAST_DURATION_NS, &chosen.recording_ns, &error))
        chosen.recording_ns = self->first_length_ns;
    if (!self->is_showing)
        ky_preferences_set(&chosen, KY_PREFERENCE_RECORDING_LENGTH);
    ky_label_show_sentence(self->length_error, error.message);
}

static void use_folder(gpointer dialog G_GNUC_UNUSED, const char *folder)
{
    ky_preferences_set(&(KyPreferences){.trace_folder = (char *)folder},
                       KY_PREFERENCE_TRACE_FOLDER);
}

static void choose_folder(KyPreferencesDialog *self)
{
    g_autofree char *folder = ky_usual_trace_folder();
    ky_choose_trace_folder(self, folder, use_folder);
}

static void reset_folder(KyPreferencesDialog *self)
{
    gtk_widget_child_focus(GTK_WIDGET(self), GTK_DIR_TAB_FORWARD);
    use_folder(self, NULL);
}

static void edit_symbol_paths(KyPreferencesDialog *self)
{
    gtk_window_present(ky_symbol_paths_dialog_new(GTK_WINDOW(self)));
}

static void unrealize(GtkWidget *widget)
{
    g_signal_handlers_disconnect_by_data(ky_preference_store_get(), widget);
    KY_PREFERENCES_DIALOG(widget)->is_showing = TRUE;
    GTK_WIDGET_CLASS(ky_preferences_dialog_parent_class)->unrealize(widget);
}

static void ky_preferences_dialog_class_init(KyPreferencesDialogClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    widget->unrealize = unrealize;
    gtk_widget_class_set_template_from_resource(widget, KY_RESOURCE("preferences/dialog.ui"));
    gtk_widget_class_bind_template_child(widget, KyPreferencesDialog, style_list);
    gtk_widget_class_bind_template_child(widget, KyPreferencesDialog, interval_list);
    gtk_widget_class_bind_template_child(widget, KyPreferencesDialog, memory_list);
    gtk_widget_class_bind_template_child(widget, KyPreferencesDialog, folder_label);
    gtk_widget_class_bind_template_child(widget, KyPreferencesDialog, length_error);
    gtk_widget_class_bind_template_child(widget, KyPreferencesDialog, fault_label);
    gtk_widget_class_bind_template_child(widget, KyPreferencesDialog, reset_button);
    gtk_widget_class_bind_template_child(widget, KyPreferencesDialog, length_entry);
    gtk_widget_class_bind_template_child(widget, KyPreferencesDialog, rewind_check);
    gtk_widget_class_bind_template_child(widget, KyPreferencesDialog, waits_check);
    gtk_widget_class_bind_template_callback(widget, choose_style);
    gtk_widget_class_bind_template_callback(widget, choose_interval);
    gtk_widget_class_bind_template_callback(widget, choose_rewind);
    gtk_widget_class_bind_template_callback(widget, choose_length);
    gtk_widget_class_bind_template_callback(widget, choose_folder);
    gtk_widget_class_bind_template_callback(widget, reset_folder);
    gtk_widget_class_bind_template_callback(widget, edit_symbol_paths);
    gtk_widget_class_add_binding_action(widget, GDK_KEY_Escape, 0, "window.close", NULL);
    gtk_widget_class_add_binding_action(widget, GDK_KEY_w, GDK_CONTROL_MASK, "window.close", NULL);
}

static void ky_preferences_dialog_init(KyPreferencesDialog *self)
{
    self->is_showing = TRUE;
    gtk_widget_init_template(GTK_WIDGET(self));
    offer_doublings(self->interval_list, KY_LEAST_INTERVAL_SETTING_NS, KY_MOST_INTERVAL_SETTING_NS,
                    ky_format_duration);
    offer_doublings(self->memory_list, 2 * KY_LEAST_REWIND_BYTES, KY_MOST_REWIND_BYTES,
                    format_memory);
    self->first_length_ns = ky_preferences()->recording_ns;
    gtk_editable_set_text(self->length_entry, ky_recording_length_text().text);
    show_choices(self);
    g_signal_connect_object(ky_preference_store_get(), "changed", G_CALLBACK(show_choices), self,
                            G_CONNECT_SWAPPED);
}

void ky_preferences_dialog_show(GtkWindow *parent)
{
    static GtkWindow *dialog;
    if (!dialog || !gtk_widget_get_realized(GTK_WIDGET(dialog)))
        g_set_weak_pointer(
            &dialog, g_object_new(ky_preferences_dialog_get_type(), "transient-for", parent, NULL));
    gtk_window_present(dialog);
}
