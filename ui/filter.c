#include "ui/filter.h"

static void clear(GtkEditable *entry)
{
    gtk_editable_set_text(entry, "");
}

static void enter_table(KyTableView *table)
{
    if (ky_table_view_get_shown_count(table) == 0)
        return;
    ky_table_view_select(table, ky_table_view_get_shown_key(table, 0));
    gtk_widget_grab_focus(GTK_WIDGET(table));
}

void ky_connect_filter(GtkWidget *search_entry, KyTableView *table)
{
    g_object_bind_property(search_entry, "text", table, "filter", G_BINDING_DEFAULT);
    g_signal_connect(search_entry, "stop-search", G_CALLBACK(clear), NULL);
    g_signal_connect_object(search_entry, "activate", G_CALLBACK(enter_table), table,
                            G_CONNECT_SWAPPED);
}
