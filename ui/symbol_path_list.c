#include "ui/symbol_path_list.h"

#include "ui/label.h"
#include "widgets/i18n.h"

/* A row is a check button, an entry, and buttons. It keeps its path apart from the entry's text,
 * which is only the displayable form until it is edited. */

static GtkWidget *entry_of(GtkWidget *row)
{
    return gtk_widget_get_next_sibling(gtk_widget_get_first_child(row));
}

static const char *path_of(GtkWidget *row)
{
    return g_object_get_data(G_OBJECT(row), "path");
}

static void on_edited(GtkWidget *row)
{
    char *path = g_strstrip(g_strdup(gtk_editable_get_text(GTK_EDITABLE(entry_of(row)))));
    g_object_set_data_full(G_OBJECT(row), "path", path, g_free);
    gtk_widget_remove_css_class(entry_of(row), "error");
}

static void move_up(GtkWidget *row)
{
    GtkWidget *above = gtk_widget_get_prev_sibling(row);
    if (above)
        gtk_box_reorder_child_after(GTK_BOX(gtk_widget_get_parent(row)), above, row);
}

static void move_down(GtkWidget *row)
{
    if (gtk_widget_get_next_sibling(row))
        move_up(gtk_widget_get_next_sibling(row));
}

static void remove_row(GtkWidget *row)
{
    GtkWidget *list = gtk_widget_get_parent(row), *next = gtk_widget_get_next_sibling(row);
    GtkWidget *neighbour = next ? next : gtk_widget_get_prev_sibling(row);
    gtk_box_remove(GTK_BOX(list), row);
    gtk_widget_set_visible(list, neighbour != NULL);
    if (neighbour)
        gtk_widget_grab_focus(entry_of(neighbour));
}

static gboolean click(GtkWidget *row G_GNUC_UNUSED, GVariant *arguments G_GNUC_UNUSED,
                      gpointer button)
{
    g_signal_emit_by_name(button, "clicked");
    return TRUE;
}

static void name_widget(GtkWidget *widget, const char *name)
{
    gtk_widget_set_tooltip_text(widget, name);
    gtk_accessible_update_property(GTK_ACCESSIBLE(widget), GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
}

static void add_buttons(GtkWidget *row)
{
    static const struct {
        const char *icon_name, *name;
        guint key;
        void (*act)(GtkWidget *row);
    } buttons[] = {
        {"go-up-symbolic", N_("Search Earlier (Alt+Up)"), GDK_KEY_Up, move_up},
        {"go-down-symbolic", N_("Search Later (Alt+Down)"), GDK_KEY_Down, move_down},
        {"list-remove-symbolic", N_("Remove (Alt+Delete)"), GDK_KEY_Delete, remove_row},
    };
    GtkEventController *keys = gtk_shortcut_controller_new();
    gtk_event_controller_set_propagation_phase(keys, GTK_PHASE_CAPTURE);
    for (size_t i = 0; i < G_N_ELEMENTS(buttons); i++) {
        GtkWidget *button = gtk_button_new_from_icon_name(buttons[i].icon_name);
        gtk_button_set_has_frame(GTK_BUTTON(button), FALSE);
        name_widget(button, ky_translated(buttons[i].name));
        g_signal_connect_swapped(button, "clicked", G_CALLBACK(buttons[i].act), row);
        gtk_box_append(GTK_BOX(row), button);
        gtk_shortcut_controller_add_shortcut(
            GTK_SHORTCUT_CONTROLLER(keys),
            gtk_shortcut_new(gtk_keyval_trigger_new(buttons[i].key, GDK_ALT_MASK),
                             gtk_callback_action_new(click, button, NULL)));
    }
    gtk_widget_add_controller(row, keys);
}

void ky_symbol_path_list_append(GtkBox *list, const char *path, gboolean is_enabled)
{
    g_autofree char *shown =
        g_utf8_validate(path, -1, NULL) ? g_strdup(path) : ky_displayable(path);
    GtkWidget *row = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 2);
    GtkWidget *check = g_object_new(GTK_TYPE_CHECK_BUTTON, "active", is_enabled, NULL);
    GtkWidget *entry = g_object_new(GTK_TYPE_ENTRY, "text", shown, "hexpand", TRUE,
                                    "activates-default", TRUE, NULL);
    name_widget(check, _("Search Here"));
    gtk_accessible_update_property(GTK_ACCESSIBLE(entry), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   _("Symbol path"), -1);
    g_object_set_data_full(G_OBJECT(row), "path", g_strdup(path), g_free);
    g_signal_connect_swapped(entry, "changed", G_CALLBACK(on_edited), row);
    gtk_box_append(GTK_BOX(row), check);
    gtk_box_append(GTK_BOX(row), entry);
    add_buttons(row);
    gtk_box_append(list, row);
    gtk_widget_show(GTK_WIDGET(list));
}

/* The next start may be in another working folder, and no shell has seen the text. */
static char *make_absolute(const char *path)
{
    if (strpbrk(path, "*;")) {
        g_autofree char *home = g_strconcat("*", g_get_home_dir(), "/", NULL);
        GString *list = g_string_new(path);
        g_string_replace(list, "*~/", home, 0);
        return g_string_free(list, FALSE);
    }
    if (strstr(path, "://") || g_str_equal(path, "debuginfod") || g_path_is_absolute(path))
        return g_strdup(path);
    if (path[0] == '~' && (path[1] == '\0' || G_IS_DIR_SEPARATOR(path[1])))
        return g_build_filename(g_get_home_dir(), path + 1, NULL);
    return g_canonicalize_filename(path, NULL);
}

void ky_symbol_path_list_read(GtkBox *list, KySymbolSettings *symbols)
{
    for (GtkWidget *row = gtk_widget_get_first_child(GTK_WIDGET(list)); row;
         row = gtk_widget_get_next_sibling(row)) {
        GtkCheckButton *check = GTK_CHECK_BUTTON(gtk_widget_get_first_child(row));
        g_autofree char *path = *path_of(row) ? make_absolute(path_of(row)) : NULL;
        if (path)
            KY_ARRAY_PUSH(
                &symbols->paths,
                (KySymbolPathSetting){ky_strdup(path), gtk_check_button_get_active(check)});
    }
}

void ky_symbol_path_list_blame(GtkBox *list, size_t index)
{
    for (GtkWidget *row = gtk_widget_get_first_child(GTK_WIDGET(list)); row;
         row = gtk_widget_get_next_sibling(row)) {
        if (*path_of(row) && index-- == 0) {
            gtk_widget_add_css_class(entry_of(row), "error");
            gtk_widget_grab_focus(entry_of(row));
            return;
        }
    }
}
