#include "ui/confirm.h"

#include "ui/label.h"
#include "widgets/i18n.h"

static void on_answer(GObject *dialog, int response, gpointer widget)
{
    const KyConfirmation *confirmation = g_object_get_data(dialog, "confirmation");
    void (*confirmed)(gpointer, const char *) = confirmation->confirmed;
    g_autofree char *subject = g_object_steal_data(dialog, "subject");
    gtk_window_destroy(GTK_WINDOW(dialog));
    if (response == GTK_RESPONSE_ACCEPT)
        confirmed(widget, subject);
}

void ky_confirm(gpointer widget, const KyConfirmation *confirmation)
{
    g_autofree char *question = ky_displayable(confirmation->question);
    g_autofree char *details = confirmation->details ? ky_displayable(confirmation->details) : NULL;
    GtkDialog *dialog = GTK_DIALOG(gtk_message_dialog_new(
        GTK_WINDOW(gtk_widget_get_root(widget)), GTK_DIALOG_MODAL | GTK_DIALOG_DESTROY_WITH_PARENT,
        GTK_MESSAGE_QUESTION, GTK_BUTTONS_NONE, "%s", question));
    if (details)
        gtk_message_dialog_format_secondary_text(GTK_MESSAGE_DIALOG(dialog), "%s", details);
    gtk_dialog_add_button(dialog, confirmation->refusal ? confirmation->refusal : _("_Cancel"),
                          GTK_RESPONSE_CANCEL);
    gtk_widget_add_css_class(gtk_dialog_add_button(dialog, confirmation->verb, GTK_RESPONSE_ACCEPT),
                             "destructive-action");
    g_object_set_data_full(G_OBJECT(dialog), "confirmation",
                           g_memdup2(confirmation, sizeof *confirmation), g_free);
    g_object_set_data_full(G_OBJECT(dialog), "subject", g_strdup(confirmation->subject), g_free);
    g_signal_connect_object(dialog, "response", G_CALLBACK(on_answer), widget, 0);
    gtk_window_present(GTK_WINDOW(dialog));
}
