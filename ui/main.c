/* `kymo-gui [FILE]`, which `kymo` starts. */
#include <gtk/gtk.h>

#include "base/program.h"
#include "ui/application.h"
#include "widgets/renderer.h"

/* The environment named a display, or `kymo` would not have come here, but it does not answer. */
static int fall_back_to_terminal(char **argv)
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

int main(int argc, char **argv)
{
    ky_renderer_prepare_gtk();
    g_set_prgname("kymo");
    g_set_application_name("Kymo");
    if (!gtk_init_check())
        return fall_back_to_terminal(argv);
    g_autoptr(GtkApplication) application = ky_application_new();
    return g_application_run(G_APPLICATION(application), argc, argv);
}
