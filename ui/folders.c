#include "ui/folders.h"

char *ky_usual_trace_folder(void)
{
    const char *documents = g_get_user_special_dir(G_USER_DIRECTORY_DOCUMENTS);
    return g_build_filename(documents ? documents : g_get_home_dir(), "Kymo", NULL);
}

void ky_file_chooser_start_in(GtkFileChooser *chooser, const char *folder)
{
    g_autoptr(GFile) file =
        g_file_new_for_path(g_file_test(folder, G_FILE_TEST_IS_DIR) ? folder : g_get_home_dir());
    gtk_file_chooser_set_current_folder(chooser, file, NULL);
}
