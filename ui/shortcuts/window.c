/* Until version 4.14, GTK fills its window of shortcuts only from GtkBuilder's XML. */
#include "ui/shortcuts/window.h"

#include "ui/shortcuts/table.h"
#include "widgets/i18n.h"

enum { LINES_IN_A_COLUMN = 11 }; /* for a screen 640 pixels high */

static const struct {
    const char *name, *title;
} sections[KY_SECTION_COUNT] = {
    [KY_WINDOW_LIVE] = {"live", N_("Dashboard")},
    [KY_WINDOW_ANALYZER] = {"analyzer", N_("Analyzer")},
    [KY_WINDOW_LOG] = {"log", N_("Counter Log")},
    [KY_SECTION_PARTS] = {"parts", N_("Graphs, Tables and Dialogs")},
};

static void add_property(GString *xml, const char *name, const char *value)
{
    g_autofree char *text =
        g_markup_printf_escaped("<property name='%s'>%s</property>", name, value);
    g_string_append(xml, text);
}

static void open_child(GString *xml, const char *class, const char *title)
{
    g_string_append_printf(xml, "<child><object class='%s'>", class);
    add_property(xml, "title", ky_translated(title));
}

static void close_child(GString *xml)
{
    g_string_append(xml, "</object></child>");
}

static void add_group(GString *xml, const KyShortcutGroup *group)
{
    open_child(xml, "GtkShortcutsGroup", group->title);
    for (const KyShortcut *shortcut = group->shortcuts; shortcut->title; shortcut++) {
        open_child(xml, "GtkShortcutsShortcut", shortcut->title);
        add_property(xml, "accelerator", shortcut->keys);
        close_child(xml);
    }
    close_child(xml);
}

static void add_section(GString *xml, guint section)
{
    g_string_append_printf(xml, "<child><object class='GtkShortcutsSection' id='%s'>",
                           sections[section].name);
    add_property(xml, "title", ky_translated(sections[section].title));
    add_property(xml, "section-name", sections[section].name);
    add_property(xml, "max-height", "1000");
    for (const KyShortcutGroup *group = ky_shortcut_groups; group->title; group++) {
        if (group->sections & 1U << section)
            add_group(xml, group);
    }
    close_child(xml);
}

GtkWindow *ky_shortcuts_window_new(GtkWindow *parent)
{
    g_autoptr(GString) xml =
        g_string_new("<interface><object class='GtkShortcutsWindow' id='window'>");
    for (guint section = 0; section < KY_SECTION_COUNT; section++)
        add_section(xml, section);
    g_string_append(xml, "</object></interface>");
    g_autoptr(GtkBuilder) builder = gtk_builder_new_from_string(xml->str, -1);

    /* GTK 4.8 shuffles the groups if it lays out several pages again, as it does for each one
     * added. */
    for (guint section = 0; section < KY_SECTION_COUNT; section++)
        g_object_set(gtk_builder_get_object(builder, sections[section].name), "max-height",
                     LINES_IN_A_COLUMN, NULL);
    GObject *window = gtk_builder_get_object(builder, "window");
    g_object_set(window, "title", _("Keyboard Shortcuts"), "transient-for", parent, "modal", TRUE,
                 "destroy-with-parent", TRUE, "section-name",
                 sections[ky_window_get_kind(parent)].name, NULL);
    return GTK_WINDOW(window);
}
