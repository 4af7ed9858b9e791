#include "ui/folders.h"

#include "widgets/i18n.h"

static char *preferred_folder;
G_LOCK_DEFINE_STATIC(preferred_folder);

void ky_set_usual_trace_folder(const char *folder)
{
    G_LOCK(preferred_folder);
    g_free(preferred_folder);
    preferred_folder = g_strdup(folder);
    G_UNLOCK(preferred_folder);
}

char *ky_usual_trace_folder(void)
{
    G_LOCK(preferred_folder);
    char *folder = g_strdup(preferred_folder);
    G_UNLOCK(preferred_folder);
    if (folder)
        return folder;
    const char *documents = g_get_user_special_dir(G_USER_DIRECTORY_DOCUMENTS);
    return g_build_filename(documents ? documents : g_get_home_dir(), "Kymo", NULL);
}

void ky_file_chooser_start_in(GtkFileChooser *chooser, const char *folder)
{
    g_autoptr(GFile) file =
        g_file_new_for_path(g_file_test(folder, G_FILE_TEST_IS_DIR) ? folder : g_get_home_dir());
    gtk_file_chooser_set_current_folder(chooser, file, NULL);
}

static void on_folder_chosen(GtkNativeDialog *dialog, int response, gpointer widget)
{
    KyFolderChosen *chosen = g_object_get_data(G_OBJECT(dialog), "chosen");
    g_autoptr(GFile) folder = gtk_file_chooser_get_file(GTK_FILE_CHOOSER(dialog));
    if (response == GTK_RESPONSE_ACCEPT && folder && g_file_peek_path(folder))
        chosen(widget, g_file_peek_path(folder));
    g_object_unref(dialog);
}

void ky_choose_trace_folder(gpointer widget, const char *start, KyFolderChosen *chosen)
{
    GtkFileChooserNative *dialog = gtk_file_chooser_native_new(
        _("Save Recordings In"), GTK_WINDOW(gtk_widget_get_root(widget)),
        GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, _("_Select"), NULL);
    ky_file_chooser_start_in(GTK_FILE_CHOOSER(dialog), start);
    gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(dialog), TRUE);
    g_object_set_data(G_OBJECT(dialog), "chosen", chosen);
    g_signal_connect_object(dialog, "response", G_CALLBACK(on_folder_chosen), widget, 0);
    gtk_native_dialog_show(GTK_NATIVE_DIALOG(dialog));
}
