#include "ui/preferences/style.h"

#include "ui/desktop.h"
#include "ui/preferences/store.h"

#define PREFERS_DARK "gtk-application-prefer-dark-theme"

static gboolean desktop_is_dark;

/* A theme such as Adwaita-dark is dark whatever a program prefers, but has a light twin. */
static void leave_dark_theme(GtkSettings *settings)
{
    g_autofree char *theme = NULL;
    g_object_get(settings, "gtk-theme-name", &theme, NULL);
    char *suffix = theme ? strrchr(theme, '-') : NULL;
    if (suffix && g_ascii_strcasecmp(suffix, "-dark") == 0) {
        *suffix = '\0';
        g_object_set(settings, "gtk-theme-name", theme, NULL);
    }
}

/* Each change of a setting loads the theme again, so the usual start makes none. */
static void apply(void)
{
    static gboolean is_overridden;
    GtkSettings *settings = gtk_settings_get_default();
    const KyStyle style = ky_preferences()->style;
    if (is_overridden) {
        gtk_settings_reset_property(settings, PREFERS_DARK);
        gtk_settings_reset_property(settings, "gtk-theme-name");
    }
    is_overridden = style != KY_STYLE_SYSTEM || desktop_is_dark;
    if (is_overridden)
        g_object_set(settings, PREFERS_DARK, style != KY_STYLE_LIGHT, NULL);
    if (style == KY_STYLE_LIGHT)
        leave_dark_theme(settings);
}

static void follow_preferences(KyPreferenceStore *store G_GNUC_UNUSED, guint which)
{
    if (which & KY_PREFERENCE_STYLE)
        apply();
}

static void follow_desktop(gboolean is_dark)
{
    if (is_dark == desktop_is_dark)
        return;
    desktop_is_dark = is_dark;
    apply();
}

void ky_style_follow_preferences(GApplication *application)
{
    g_signal_connect(ky_preference_store_get(), "changed", G_CALLBACK(follow_preferences), NULL);
    ky_desktop_watch_style(follow_desktop, application);
    apply();
}
