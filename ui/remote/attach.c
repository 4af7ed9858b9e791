#include "ui/remote/connect_dialog.h"
#include "ui/remote/link_view.h"
#include "widgets/i18n.h"

enum { LONGEST_NAME_CHARS = 18 };

static KyLink *link_of(KyDashboard *dashboard)
{
    return ky_monitor_link(ky_dashboard_get_monitor(dashboard));
}

/* A machine that could not be reached is offered again, to be corrected. */
static void choose_machine(KyDashboard *dashboard)
{
    KyLink *link = link_of(dashboard);
    ky_connect_dialog_show(
        gtk_application_get_active_window(GTK_APPLICATION(g_application_get_default())),
        link && ky_link_status(link).state == KY_LINK_FAILED ? ky_link_host(link) : NULL);
}

/* The header bar has the pages where the title would be. */
static void show_name(GtkWindow *window, const char *name)
{
    g_autofree char *title = g_strdup_printf(_("%s – Kymo"), name);
    gtk_window_set_title(window, title);
    GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "label", name, "tooltip-text", name,
                                    "ellipsize", PANGO_ELLIPSIZE_START, "max-width-chars",
                                    LONGEST_NAME_CHARS, "margin-start", 6, NULL);
    gtk_widget_add_css_class(label, "heading");
    gtk_header_bar_pack_start(GTK_HEADER_BAR(gtk_window_get_titlebar(window)), label);
}

void ky_remote_attach(const KyLiveParts *parts)
{
    g_autoptr(GSimpleAction) connect = g_simple_action_new("connect", NULL);
    g_signal_connect_object(connect, "activate", G_CALLBACK(choose_machine), parts->dashboard,
                            G_CONNECT_SWAPPED);
    g_action_map_add_action(G_ACTION_MAP(parts->window), G_ACTION(connect));
    g_menu_append(parts->machine_menu, _("Connect to _Machine…"), "win.connect");

    KyLink *link = link_of(parts->dashboard);
    if (!link)
        return;
    show_name(GTK_WINDOW(parts->window), ky_link_host(link)->name);
    ky_record_job_set_host(parts->job, ky_link_host(link));
    gtk_box_prepend(parts->status_bar, ky_link_view_new(parts, link));
    g_menu_append(parts->machine_menu, _("Reconnect _Now"), "win.reconnect");
}
