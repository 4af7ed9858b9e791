#include "ui/desktop.h"

#include <glib-unix.h>

#include "base/program.h"
#include "ui/failure_dialog.h"
#include "widgets/i18n.h"

static void (*end_application)(GtkApplication *);

void ky_desktop_prepare(void)
{
}

char *ky_desktop_locate_for_gettext(const char *folder)
{
    return g_canonicalize_filename(folder, NULL);
}

/* The environment named a display, or `kymo` would not have come here, but it does not answer. */
int ky_desktop_do_without_display(char **argv)
{
    g_unsetenv("DISPLAY");
    g_unsetenv("WAYLAND_DISPLAY");
    g_autofree char *kymo = ky_program_sibling("kymo");
    KyError error;
    argv[0] = kymo;
    ky_program_replace(kymo, argv, &error);
    g_printerr("kymo: there is no display, and %s\n", error.message);
    return EXIT_FAILURE;
}

static gboolean on_signal(gpointer application)
{
    end_application(application);
    return G_SOURCE_CONTINUE;
}

void ky_desktop_watch_for_end(void (*end)(GtkApplication *), GtkApplication *application)
{
    end_application = end;
    g_unix_signal_add(SIGINT, on_signal, application);
    g_unix_signal_add(SIGTERM, on_signal, application);
    g_unix_signal_add(SIGHUP, on_signal, application);
}

void ky_desktop_tell_of_failure(const char *message)
{
    g_printerr("kymo: %s\n", message);
}

static void on_shown(GObject *parent, GAsyncResult *result, gpointer title)
{
    g_autoptr(GError) error = NULL;
    if (!gtk_show_uri_full_finish(GTK_WINDOW(parent), result, &error))
        ky_failure_dialog_show(title, error->message);
}

static void show(GtkWindow *parent, GFile *file, const char *failure_title)
{
    g_autofree char *uri = g_file_get_uri(file);
    gtk_show_uri_full(parent, uri, GDK_CURRENT_TIME, NULL, on_shown, (gpointer)failure_title);
}

void ky_desktop_open_file(GtkWindow *parent, GFile *file)
{
    show(parent, file, _("The file cannot be opened"));
}

void ky_desktop_show_in_folder(GtkWindow *parent, GFile *file)
{
    g_autoptr(GFile) folder = g_file_get_parent(file);
    show(parent, folder, _("The folder cannot be shown"));
}
