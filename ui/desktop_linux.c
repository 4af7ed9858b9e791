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

#define PORTAL "org.freedesktop.portal.Desktop"
#define PORTAL_PATH "/org/freedesktop/portal/desktop"
#define PORTAL_SETTINGS "org.freedesktop.portal.Settings"
#define APPEARANCE "org.freedesktop.appearance"
#define COLOR_SCHEME "color-scheme"

static KyStyleWatcher *style_watcher;

/* Portals differ in how many variants they wrap it in. */
static void tell_of_scheme(GVariant *wrapped)
{
    enum { PREFERS_DARK = 1 };
    g_autoptr(GVariant) scheme = g_variant_ref(wrapped);
    while (g_variant_is_of_type(scheme, G_VARIANT_TYPE_VARIANT)) {
        g_autoptr(GVariant) outer = scheme;
        scheme = g_variant_get_variant(outer);
    }
    if (g_variant_is_of_type(scheme, G_VARIANT_TYPE_UINT32))
        style_watcher(g_variant_get_uint32(scheme) == PREFERS_DARK);
}

static void on_scheme_read(GObject *bus, GAsyncResult *result, gpointer data G_GNUC_UNUSED)
{
    g_autoptr(GVariant) reply = g_dbus_connection_call_finish(G_DBUS_CONNECTION(bus), result, NULL);
    g_autoptr(GVariant) scheme = reply ? g_variant_get_child_value(reply, 0) : NULL;
    if (scheme)
        tell_of_scheme(scheme);
}

static void on_setting_changed(GDBusConnection *bus G_GNUC_UNUSED, const char *sender G_GNUC_UNUSED,
                               const char *path G_GNUC_UNUSED, const char *interface G_GNUC_UNUSED,
                               const char *signal G_GNUC_UNUSED, GVariant *change,
                               gpointer data G_GNUC_UNUSED)
{
    if (!g_variant_is_of_type(change, G_VARIANT_TYPE("(ssv)")))
        return;
    const char *key;
    g_autoptr(GVariant) value = NULL;
    g_variant_get(change, "(&s&sv)", NULL, &key, &value);
    if (g_str_equal(key, COLOR_SCHEME))
        tell_of_scheme(value);
}

/* A portal is asked only if it runs already. */
void ky_desktop_watch_style(KyStyleWatcher *tell, GApplication *application)
{
    GDBusConnection *bus = g_application_get_dbus_connection(application);
    if (!bus)
        return;
    style_watcher = tell;
    g_dbus_connection_signal_subscribe(bus, PORTAL, PORTAL_SETTINGS, "SettingChanged", PORTAL_PATH,
                                       APPEARANCE, G_DBUS_SIGNAL_FLAGS_NONE, on_setting_changed,
                                       NULL, NULL);
    g_dbus_connection_call(bus, PORTAL, PORTAL_PATH, PORTAL_SETTINGS, "Read",
                           g_variant_new("(ss)", APPEARANCE, COLOR_SCHEME), G_VARIANT_TYPE("(v)"),
                           G_DBUS_CALL_FLAGS_NO_AUTO_START, -1, NULL, on_scheme_read, NULL);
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
