#include "ui/remote/connect_dialog.h"

#include "ui/application.h"
#include "ui/label.h"
#include "ui/live_window.h"
#include "widgets/i18n.h"

enum { LOOK_MS = 100 };

struct _KyConnectDialog {
    GtkWindow parent;
    GtkEditable *host_entry, *program_entry;
    GtkCheckButton *sudo_check;
    GtkLabel *error_label, *progress_label;
    GtkWidget *connect_button;

    KyLink *link; /* while it connects */
    guint look_source;
};

G_DEFINE_FINAL_TYPE(KyConnectDialog, ky_connect_dialog, GTK_TYPE_WINDOW)

static KyHost last_reached = {.name = ""}; /* its strings are interned */

static void stop_trying(KyConnectDialog *self)
{
    g_clear_handle_id(&self->look_source, g_source_remove);
    g_clear_pointer(&self->link, ky_link_unref);
}

static void show_outcome(KyConnectDialog *self, const char *failure)
{
    g_autofree char *cause = ky_displayable(failure);
    *cause = g_ascii_toupper(*cause);
    stop_trying(self);
    ky_label_show(self->error_label, cause);
    ky_label_show(self->progress_label, NULL);
    gtk_widget_set_sensitive(self->connect_button, *gtk_editable_get_text(self->host_entry) != 0);
}

static void start_afresh(KyConnectDialog *self)
{
    show_outcome(self, "");
}

static void open_window(KyConnectDialog *self)
{
    last_reached = *ky_link_host(self->link);
    last_reached.name = g_intern_string(last_reached.name);
    last_reached.program = g_intern_string(last_reached.program);
    GtkWindow *window =
        ky_live_window_new(GTK_APPLICATION(g_application_get_default()), last_reached.name);
    gtk_window_destroy(GTK_WINDOW(self));
    gtk_window_present(window);
}

static gboolean look_at_link(gpointer dialog)
{
    KyConnectDialog *self = dialog;
    const KyLinkStatus status = ky_link_status(self->link);
    if (status.connection_count > 0) {
        open_window(self);
    } else if (status.state == KY_LINK_FAILED) {
        show_outcome(self, status.cause.message);
    } else if (*status.remark) {
        g_autofree char *remark = ky_displayable(status.remark);
        ky_label_show(self->progress_label, remark);
    }
    return G_SOURCE_CONTINUE;
}

static void start_trying(KyConnectDialog *self)
{
    g_autofree char *name = g_strstrip(g_strdup(gtk_editable_get_text(self->host_entry)));
    g_autofree char *program = g_strstrip(g_strdup(gtk_editable_get_text(self->program_entry)));
    const KyHost host = {.name = name,
                         .program = *program ? program : NULL,
                         .uses_sudo = gtk_check_button_get_active(self->sudo_check)};
    KyError error = {0};
    KyLink *link = ky_link_open(&host, true, &error);
    show_outcome(self, error.message);
    self->link = link;
    if (!link)
        return;
    self->look_source = g_timeout_add(LOOK_MS, look_at_link, self);
    gtk_widget_grab_focus(GTK_WIDGET(self->host_entry));
    gtk_widget_set_sensitive(self->connect_button, FALSE);
    ky_label_show(
        self->progress_label,
        _("Connecting… If Kymo was started from a terminal, ssh asks any questions there."));
}

static void unmap(GtkWidget *widget)
{
    stop_trying(KY_CONNECT_DIALOG(widget));
    GTK_WIDGET_CLASS(ky_connect_dialog_parent_class)->unmap(widget);
}

static void ky_connect_dialog_class_init(KyConnectDialogClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    widget->unmap = unmap;
    gtk_widget_class_set_template_from_resource(widget, KY_RESOURCE("connect_dialog.ui"));
    gtk_widget_class_bind_template_child(widget, KyConnectDialog, host_entry);
    gtk_widget_class_bind_template_child(widget, KyConnectDialog, program_entry);
    gtk_widget_class_bind_template_child(widget, KyConnectDialog, sudo_check);
    gtk_widget_class_bind_template_child(widget, KyConnectDialog, error_label);
    gtk_widget_class_bind_template_child(widget, KyConnectDialog, progress_label);
    gtk_widget_class_bind_template_child(widget, KyConnectDialog, connect_button);
    gtk_widget_class_bind_template_callback(widget, start_afresh);
    gtk_widget_class_bind_template_callback(widget, start_trying);
    gtk_widget_class_add_binding_action(widget, GDK_KEY_Escape, 0, "window.close", NULL);
}

static void ky_connect_dialog_init(KyConnectDialog *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}

void ky_connect_dialog_show(GtkWindow *parent, const KyHost *suggested)
{
    const KyHost *host = suggested ? suggested : &last_reached;
    KyConnectDialog *self = g_object_new(KY_TYPE_CONNECT_DIALOG, "transient-for", parent, NULL);
    gtk_editable_set_text(self->host_entry, host->name);
    gtk_editable_set_text(self->program_entry, host->program ? host->program : "");
    gtk_check_button_set_active(self->sudo_check, host->uses_sudo);
    start_afresh(self);
    gtk_widget_grab_focus(GTK_WIDGET(self->host_entry));
    gtk_window_present(GTK_WINDOW(self));
}
