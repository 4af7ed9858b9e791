#include "ui/menus.h"

GMenu *ky_menu_add_section(GMenu *menu, const char *label)
{
    g_autoptr(GMenu) section = g_menu_new();
    g_menu_append_section(menu, label, G_MENU_MODEL(section));
    return section;
}

GMenu *ky_menu_add_submenu(GMenu *menu, const char *label)
{
    g_autoptr(GMenu) submenu = g_menu_new();
    g_menu_append_submenu(menu, label, G_MENU_MODEL(submenu));
    return submenu;
}

void ky_menu_add(GMenu *menu, const char *label, const char *action, GVariant *target)
{
    g_autoptr(GMenuItem) item = g_menu_item_new(label, NULL);
    g_menu_item_set_action_and_target_value(item, action, target);
    g_menu_append_item(menu, item);
}

static void give_focus_back(GtkWidget *popover, GtkWidget *widget)
{
    g_signal_handlers_disconnect_by_func(popover, give_focus_back, widget);
    GtkRoot *root = gtk_widget_get_root(widget);
    GtkWidget *focus = root ? gtk_root_get_focus(root) : NULL;
    if (root && (!focus || gtk_widget_is_ancestor(focus, popover)))
        gtk_widget_grab_focus(widget);
}

void ky_popover_show_at(GtkWidget *popover, GtkWidget *widget, double x, double y)
{
    GtkWidget *focus = gtk_root_get_focus(gtk_widget_get_root(widget));
    if (focus && !gtk_widget_get_ancestor(focus, GTK_TYPE_POPOVER))
        g_signal_connect_object(popover, "closed", G_CALLBACK(give_focus_back), focus, 0);
    g_autoptr(GMenuModel) menu = g_object_steal_data(G_OBJECT(popover), "menu");
    if (menu)
        gtk_popover_menu_set_menu_model(GTK_POPOVER_MENU(popover), menu);
    GtkWidget *parent = gtk_widget_get_parent(popover);
    gtk_widget_translate_coordinates(widget, parent, x, y, &x, &y);
    x = CLAMP(x, 0, gtk_widget_get_width(parent));
    y = CLAMP(y, 0, gtk_widget_get_height(parent));
    gtk_popover_set_pointing_to(GTK_POPOVER(popover), &(GdkRectangle){(int)x, (int)y, 1, 1});
    gtk_popover_popup(GTK_POPOVER(popover));
}

static void fill_button(GtkMenuButton *button, gpointer menu)
{
    if (gtk_menu_button_get_menu_model(button) != menu)
        gtk_menu_button_set_menu_model(button, menu);
}

void ky_menu_button_set_menu(GtkMenuButton *button, GMenuModel *menu)
{
    gtk_menu_button_set_create_popup_func(button, fill_button, g_object_ref(menu), g_object_unref);
}

GtkWidget *ky_context_menu_new(GMenu *menu)
{
    GtkWidget *popover = gtk_popover_menu_new_from_model(NULL);
    g_object_set_data_full(G_OBJECT(popover), "menu", g_object_ref(menu), g_object_unref);
    gtk_popover_set_has_arrow(GTK_POPOVER(popover), FALSE);
    gtk_widget_set_halign(popover, GTK_ALIGN_START);
    return popover;
}
