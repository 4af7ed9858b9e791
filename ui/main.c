/* `kymo-gui [FILE | --host USER@HOST]`, which `kymo` starts. */
#include <libintl.h>

#include "ui/application.h"
#include "ui/desktop.h"
#include "ui/menu_focus.h"
#include "ui/remote/host_options.h"
#include "widgets/i18n.h"
#include "widgets/renderer.h"

/* GtkBuilder translates with the default domain. */
static void choose_language(void)
{
    const char *chosen = g_getenv("KYMO_LOCALE_DIR");
    g_autofree char *folder = ky_desktop_locate_for_gettext(chosen ? chosen : KY_LOCALE_DIR);
    bindtextdomain(KY_TEXT_DOMAIN, folder);
    bind_textdomain_codeset(KY_TEXT_DOMAIN, "UTF-8");
    textdomain(KY_TEXT_DOMAIN);
}

int main(int argc, char **argv)
{
    ky_renderer_prepare_gtk();
    ky_desktop_prepare();
    choose_language();
    g_set_prgname("kymo");
    g_set_application_name("Kymo");
    if (!gtk_init_check())
        return ky_desktop_do_without_display(argv);
    ky_menus_return_focus();
    g_autoptr(GtkApplication) application = ky_application_new();
    ky_application_accept_host(application);

    /* On Windows it reads the command line itself, as Unicode. */
    return g_application_run(G_APPLICATION(application), argc, argv);
}
