#include "ui/sets/recording_row.h"

#include "ui/application.h"
#include "ui/label.h"
#include "widgets/i18n.h"

enum { MOST_WARNINGS = 20 };

struct _KyRecordingRow {
    GtkBox parent;
    GtkLabel *name_label, *progress_label, *first_warning, *warnings_label, *error_label;
    GtkWidget *buttons, *warnings;
    char *name;
};

G_DEFINE_FINAL_TYPE(KyRecordingRow, ky_recording_row, GTK_TYPE_BOX)

static void show_warnings(KyRecordingRow *self, const KyStrings *notices)
{
    gtk_widget_set_visible(self->warnings, notices->count > 0);
    if (notices->count == 0)
        return;
    const size_t count = MIN(notices->count, MOST_WARNINGS);
    g_autofree char *lines =
        ky_displayable_notices(&(KyStrings){notices->items + notices->count - count, count, 0});
    g_autofree char *newest = g_strndup(lines, strcspn(lines, "\n"));
    g_autofree char *first =
        notices->count > 1
            ? g_strdup_printf(KY_PLURAL("%zu notice: %s", "%zu notices: %s", notices->count),
                              notices->count, newest)
            : g_strdup(newest);
    gtk_label_set_text(self->first_warning, first);
    if (!g_str_equal(lines, gtk_label_get_text(self->warnings_label)))
        gtk_label_set_text(self->warnings_label, lines);
}

void ky_recording_row_show(KyRecordingRow *self, const KyControlStatus *status)
{
    g_autofree char *progress = ky_recording_describe(status);
    g_autoptr(GString) line = g_string_new(progress);
    if (status->host)
        ky_facts_add(line, _("of %s"), status->host);
    if (ky_recording_is_own(status))
        ky_facts_add(line, _("ends with this window"));
    else if (!status->is_background && status->state != KY_CONTROL_SILENT)
        ky_facts_add(line, _("in process %u"), status->pid);
    if (status->note && *status->note)
        g_string_append_printf(line, " · %s", status->note);
    g_autofree char *shown = ky_displayable(line->str);
    g_autofree char *path = status->path ? ky_displayable(status->path) : NULL;
    gtk_label_set_text(self->progress_label, shown);
    ky_tooltip_follow(self->progress_label, path);
    show_warnings(self, &status->notices);
}

void ky_recording_row_show_error(KyRecordingRow *self, const char *message)
{
    ky_label_show_sentence(self->error_label, message);
}

const char *ky_recording_row_get_name(KyRecordingRow *self)
{
    return self->name;
}

static void finalize(GObject *object)
{
    g_free(KY_RECORDING_ROW(object)->name);
    G_OBJECT_CLASS(ky_recording_row_parent_class)->finalize(object);
}

static void ky_recording_row_class_init(KyRecordingRowClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = finalize;
    gtk_widget_class_set_template_from_resource(widget, KY_RESOURCE("sets/recording_row.ui"));
    gtk_widget_class_bind_template_child(widget, KyRecordingRow, name_label);
    gtk_widget_class_bind_template_child(widget, KyRecordingRow, progress_label);
    gtk_widget_class_bind_template_child(widget, KyRecordingRow, first_warning);
    gtk_widget_class_bind_template_child(widget, KyRecordingRow, warnings_label);
    gtk_widget_class_bind_template_child(widget, KyRecordingRow, error_label);
    gtk_widget_class_bind_template_child(widget, KyRecordingRow, buttons);
    gtk_widget_class_bind_template_child(widget, KyRecordingRow, warnings);
}

static void ky_recording_row_init(KyRecordingRow *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}

KyRecordingRow *ky_recording_row_new(const char *name)
{
    KyRecordingRow *self = g_object_new(KY_TYPE_RECORDING_ROW, NULL);
    g_autofree char *shown = ky_displayable(name);
    self->name = g_strdup(name);
    gtk_label_set_text(self->name_label, shown);
    for (GtkWidget *button = gtk_widget_get_first_child(self->buttons); button;
         button = gtk_widget_get_next_sibling(button)) {
        g_autofree char *label =
            g_strdup_printf("%s %s", gtk_button_get_label(GTK_BUTTON(button)), shown);
        gtk_actionable_set_action_target_value(GTK_ACTIONABLE(button),
                                               g_variant_new_bytestring(name));
        gtk_accessible_update_property(GTK_ACCESSIBLE(button), GTK_ACCESSIBLE_PROPERTY_LABEL, label,
                                       -1);
    }
    return self;
}
