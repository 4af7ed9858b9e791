#include "ui/processes/processes_page.h"

void ky_processes_attach(const KyLiveParts *parts, GtkBox *page)
{
    KyProcessesPage *processes = g_object_new(KY_TYPE_PROCESSES_PAGE, "hexpand", TRUE, NULL);
    gtk_box_append(page, GTK_WIDGET(processes));
    ky_processes_page_follow(processes, parts);
}
