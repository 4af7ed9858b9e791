#include "ui/chooser.h"

#include "ui/failure_dialog.h"
#include "ui/folders.h"
#include "widgets/i18n.h"

typedef struct {
    GtkWidget *widget;
    KyChosen *chosen;
} Request;

static void on_response(GtkNativeDialog *dialog, int response, gpointer data)
{
    const Request *request = data;
    g_signal_handlers_disconnect_by_data(request->widget, dialog);
    g_autoptr(GFile) file = response == GTK_RESPONSE_ACCEPT
                                ? gtk_file_chooser_get_file(GTK_FILE_CHOOSER(dialog))
                                : NULL;
    if (file && !g_file_peek_path(file))
        ky_failure_dialog_show(_("That file cannot be used"), _("Choose one on this machine."));
    else if (file)
        request->chosen(request->widget, g_file_peek_path(file));
    g_object_unref(dialog);
}

static void abandon(GtkNativeDialog *dialog)
{
    gtk_native_dialog_hide(dialog);
    g_object_unref(dialog);
}

void ky_choose_file(gpointer widget, const char *title, const char *folder, const char *name,
                    KyChosen *chosen)
{
    GtkFileChooserNative *dialog = gtk_file_chooser_native_new(
        title, GTK_WINDOW(gtk_widget_get_root(widget)),
        name ? GTK_FILE_CHOOSER_ACTION_SAVE : GTK_FILE_CHOOSER_ACTION_OPEN, NULL, NULL);
    ky_file_chooser_start_in(GTK_FILE_CHOOSER(dialog), folder);
    if (name)
        gtk_file_chooser_set_current_name(GTK_FILE_CHOOSER(dialog), name);
    gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(dialog), TRUE);

    Request *request = g_new(Request, 1);
    *request = (Request){widget, chosen};
    g_object_set_data_full(G_OBJECT(dialog), "request", request, g_free);
    g_signal_connect_object(widget, "unrealize", G_CALLBACK(abandon), dialog, G_CONNECT_SWAPPED);
    g_signal_connect(dialog, "response", G_CALLBACK(on_response), request);
    gtk_native_dialog_show(GTK_NATIVE_DIALOG(dialog));
}
