/* The whole program, which tells on Ctrl+question what the Keyboard Shortcuts window lists and what
 * the window under it really binds, a key on each line, and then quits.
 */
#include <stdio.h>

#include "ui/application.h"

static void print_keys(const char *lead, const char *keys, const char *separator)
{
    g_auto(GStrv) all = g_strsplit(keys, separator, 0);
    for (char **key = all; *key; key++) {
        guint value;
        GdkModifierType modifiers;
        g_assert_true(gtk_accelerator_parse(*key, &value, &modifiers));
        g_autofree char *name = gtk_accelerator_name(value, modifiers);
        printf("%s %s\n", lead, name);
    }
}

static void print_listed(GtkWidget *widget)
{
    if (GTK_IS_SHORTCUTS_SECTION(widget) && !gtk_widget_get_child_visible(widget))
        return;
    g_autofree char *keys = NULL;
    if (GTK_IS_SHORTCUTS_SHORTCUT(widget) &&
        gtk_widget_get_ancestor(widget, GTK_TYPE_SHORTCUTS_SECTION))
        g_object_get(widget, "accelerator", &keys, NULL);
    if (keys)
        print_keys("listed", keys, " ");
    for (GtkWidget *child = gtk_widget_get_first_child(widget); child;
         child = gtk_widget_get_next_sibling(child))
        print_listed(child);
}

static void print_controller(GtkWidget *widget, GListModel *shortcuts)
{
    const char *name = gtk_event_controller_get_name(GTK_EVENT_CONTROLLER(shortcuts));
    const gboolean is_of_class = g_strcmp0(name, "gtk-widget-class-shortcuts") == 0;
    if (is_of_class ? !g_str_has_prefix(G_OBJECT_TYPE_NAME(widget), "Ky") : name != NULL)
        return;
    for (guint i = 0; i < g_list_model_get_n_items(shortcuts); i++) {
        g_autoptr(GtkShortcut) shortcut = g_list_model_get_item(shortcuts, i);
        GtkShortcutTrigger *trigger = gtk_shortcut_get_trigger(shortcut);
        g_autofree char *keys = gtk_shortcut_trigger_to_string(trigger);
        if (!GTK_IS_MNEMONIC_TRIGGER(trigger) &&
            (!is_of_class || GTK_IS_NAMED_ACTION(gtk_shortcut_get_action(shortcut))))
            print_keys("bound", keys, "|");
    }
}

static void print_bound(GtkWidget *widget)
{
    g_autoptr(GListModel) controllers = gtk_widget_observe_controllers(widget);
    for (guint i = 0; i < g_list_model_get_n_items(controllers); i++) {
        g_autoptr(GObject) controller = g_list_model_get_item(controllers, i);
        if (GTK_IS_SHORTCUT_CONTROLLER(controller))
            print_controller(widget, G_LIST_MODEL(controller));
    }
    for (GtkWidget *child = gtk_widget_get_first_child(widget); child;
         child = gtk_widget_get_next_sibling(child))
        print_bound(child);
}

/* GTK tells nobody which other groups of actions a window has. Only the live one has any. */
static gboolean has_action(GtkWindow *window, const char *detailed_name)
{
    g_autofree char *name = NULL;
    g_autoptr(GVariant) target = NULL;
    g_assert_true(g_action_parse_detailed_name(detailed_name, &name, &target, NULL));
    if (g_str_has_prefix(name, "win."))
        return g_action_group_has_action(G_ACTION_GROUP(window), name + strlen("win."));
    return g_str_has_prefix(name, "app.") || g_str_has_prefix(name, "window.") ||
           g_str_equal(G_OBJECT_TYPE_NAME(window), "KyLiveWindow");
}

static void tell(GtkApplication *application)
{
    GtkWindow *window = gtk_application_get_active_window(application);
    g_auto(GStrv) actions = gtk_application_list_action_descriptions(application);
    for (char **action = actions; *action; action++) {
        g_auto(GStrv) keys = gtk_application_get_accels_for_action(application, *action);
        for (char **key = keys; has_action(window, *action) && *key; key++)
            print_keys("bound", *key, " ");
    }
    print_bound(GTK_WIDGET(window));
    g_autoptr(GList) windows = gtk_window_list_toplevels();
    for (GList *item = windows; item; item = item->next) {
        if (GTK_IS_SHORTCUTS_WINDOW(item->data))
            print_listed(item->data);
    }
    g_action_group_activate_action(G_ACTION_GROUP(application), "quit", NULL);
}

static void await_shortcuts(GActionMap *application)
{
    g_signal_connect_object(g_action_map_lookup_action(application, "shortcuts"), "activate",
                            G_CALLBACK(tell), application, G_CONNECT_SWAPPED | G_CONNECT_AFTER);
}

int main(int argc, char **argv)
{
    g_autoptr(GtkApplication) application = ky_application_new();
    g_signal_connect_after(application, "startup", G_CALLBACK(await_shortcuts), NULL);
    return g_application_run(G_APPLICATION(application), argc, argv);
}
