/* Help with menus that are built as they are needed. */
#pragma once

#include <gtk/gtk.h>

/* The new menu is borrowed from its parent. */
GMenu *ky_menu_add_section(GMenu *menu, const char *label);
GMenu *ky_menu_add_submenu(GMenu *menu, const char *label);

void ky_menu_add(GMenu *menu, const char *label, const char *action, GVariant *target);

/* A menu has many widgets, which this makes only when it is first opened. */
void ky_menu_button_set_menu(GtkMenuButton *button, GMenuModel *menu);

/* A popover to point at a click. It is filled when ky_popover_show_at() first shows it. */
GtkWidget *ky_context_menu_new(GMenu *menu);

/* Points a popover that has a parent at a place in a widget. When it closes, the keyboard goes back
 * to where it is now. */
void ky_popover_show_at(GtkWidget *popover, GtkWidget *widget, double x, double y);
