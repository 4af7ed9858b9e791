/* The page's list. Its first row stands for all runs, and the others follow the page's sets. */
#include "ui/label.h"
#include "ui/sets/page_private.h"
#include "widgets/i18n.h"

static const KyListedSet *set_of(KySetsPage *self, GtkListBoxRow *row)
{
    const int index = row ? gtk_list_box_row_get_index(row) : 0;
    return index > 0 ? &self->sets.items[index - 1] : NULL;
}

static GtkWidget *new_label(const char *text)
{
    g_autofree char *shown = ky_displayable(text);
    return g_object_new(GTK_TYPE_LABEL, "label", shown, "xalign", 0.0, "hexpand", TRUE, "ellipsize",
                        PANGO_ELLIPSIZE_MIDDLE, "max-width-chars", 10, NULL);
}

static GtkWidget *new_icon(const char *icon_name, const char *meaning, const char *style)
{
    GtkWidget *icon =
        g_object_new(GTK_TYPE_IMAGE, "icon-name", icon_name, "tooltip-text", meaning, NULL);
    gtk_accessible_update_property(GTK_ACCESSIBLE(icon), GTK_ACCESSIBLE_PROPERTY_LABEL, meaning,
                                   -1);
    gtk_widget_add_css_class(icon, style);
    return icon;
}

static void append_row(KySetsPage *self, const KyListedSet *listed)
{
    GtkBox *box = GTK_BOX(gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 6));
    gtk_box_append(box, new_label(listed->name));
    if (listed->fault)
        gtk_box_append(box,
                       new_icon("dialog-warning-symbolic", _("Its file has a mistake"), "caution"));
    gtk_box_append(box, new_icon("media-record-symbolic", _("Recording"), "record-dot"));
    gtk_list_box_append(self->list, GTK_WIDGET(box));
}

void ky_sets_page_mark_running(KySetsPage *self)
{
    for (size_t i = 0; i < self->sets.count; i++) {
        GtkListBoxRow *row = gtk_list_box_get_row_at_index(self->list, (int)i + 1);
        gtk_widget_set_visible(gtk_widget_get_last_child(gtk_list_box_row_get_child(row)),
                               ky_recording_watch_find_set(self->watch, self->sets.items[i].name) !=
                                   NULL);
    }
}

static void put_heading(GtkListBoxRow *row, GtkListBoxRow *before, gpointer page)
{
    const KyListedSet *listed = set_of(page, row), *above = set_of(page, before);
    if (!listed || (above && !above->path == !listed->path) || gtk_list_box_row_get_header(row))
        return;
    GtkWidget *heading = new_label(listed->path ? _("Your sets") : _("Templates"));
    gtk_widget_add_css_class(heading, "list-heading");
    gtk_list_box_row_set_header(row, heading);
}

void ky_sets_page_fill_list(KySetsPage *self)
{
    GtkWidget *focus = gtk_root_get_focus(gtk_widget_get_root(GTK_WIDGET(self)));
    const gboolean takes_focus = !focus || !gtk_widget_is_ancestor(focus, GTK_WIDGET(self)) ||
                                 gtk_widget_is_ancestor(focus, GTK_WIDGET(self->list)) ||
                                 gtk_widget_is_ancestor(focus, GTK_WIDGET(self->new_button));
    self->is_filling = TRUE;
    gtk_list_box_set_header_func(self->list, NULL, NULL, NULL);
    for (GtkListBoxRow *row; (row = gtk_list_box_get_row_at_index(self->list, 0));)
        gtk_list_box_remove(self->list, GTK_WIDGET(row));
    gtk_list_box_append(self->list, new_label(_("All runs")));
    for (size_t i = 0; i < self->sets.count; i++)
        append_row(self, &self->sets.items[i]);
    gtk_list_box_set_header_func(self->list, put_heading, self, NULL);
    ky_sets_page_mark_running(self);

    if (!self->shows_all_runs && !ky_sets_page_get_chosen(self)) {
        const gboolean has_own = self->sets.count > 0 && self->sets.items[0].path;
        ky_string_set(&self->chosen_name, has_own ? self->sets.items[0].name : NULL);
    }
    const KyListedSet *chosen = ky_sets_page_get_chosen(self);
    if (chosen || self->shows_all_runs) {
        GtkListBoxRow *row = gtk_list_box_get_row_at_index(
            self->list, chosen ? (int)(chosen - self->sets.items) + 1 : 0);
        gtk_list_box_select_row(self->list, row);
        if (takes_focus && gtk_widget_get_mapped(GTK_WIDGET(self)))
            gtk_widget_grab_focus(GTK_WIDGET(row));
    }
    self->is_filling = FALSE;
    ky_sets_page_show_chosen(self);
}

static void follow_selection(KySetsPage *self, GtkListBoxRow *row)
{
    if (self->is_filling)
        return;
    const KyListedSet *listed = set_of(self, row);
    ky_string_set(&self->chosen_name, listed ? listed->name : NULL);
    self->shows_all_runs = row && !listed;
    ky_sets_page_show_chosen(self);
}

static void edit_activated(KySetsPage *self)
{
    gtk_widget_activate_action(GTK_WIDGET(self), "sets.edit", NULL);
}

void ky_sets_page_set_up_list(KySetsPage *self)
{
    g_signal_connect_object(self->list, "row-selected", G_CALLBACK(follow_selection), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(self->list, "row-activated", G_CALLBACK(edit_activated), self,
                            G_CONNECT_SWAPPED);
    GtkEventController *keys = gtk_shortcut_controller_new();
    gtk_shortcut_controller_add_shortcut(GTK_SHORTCUT_CONTROLLER(keys),
                                         gtk_shortcut_new(gtk_keyval_trigger_new(GDK_KEY_Delete, 0),
                                                          gtk_named_action_new("sets.delete")));
    gtk_widget_add_controller(GTK_WIDGET(self->list), keys);
    g_object_set(gtk_widget_get_parent(GTK_WIDGET(self->list)), "scroll-to-focus", TRUE, NULL);
}
