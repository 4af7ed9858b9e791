/* Joins Rewind to the window: its actions and their controls, and what the graph says of it. */
#include "ui/application.h"
#include "ui/label.h"
#include "ui/menus.h"
#include "ui/rewind/absence.h"
#include "ui/rewind/live_stacks.h"
#include "ui/rewind/stretch_view.h"
#include "widgets/i18n.h"

#define LAST_NS (60 * KY_SECOND_NS)

G_DECLARE_FINAL_TYPE(KyRewindBar, ky_rewind_bar, KY, REWIND_BAR, GtkBox)

/* In the status bar. */
struct _KyRewindBar {
    GtkBox parent;
    GtkWidget *menu_button, *waits_check, *last_minute_buttons;
    GMenuModel *main_menu, *choices_menu;

    KyLiveParts parts;
    KyRewinder *rewinder;
    KyStretchView *stretch_view; /* the page's */
    GSimpleActionGroup *actions;
    KyRewindState waits_state;
};

G_DEFINE_FINAL_TYPE(KyRewindBar, ky_rewind_bar, GTK_TYPE_BOX)

static KyTimeView *view_of(KyRewindBar *self)
{
    return ky_dashboard_get_time_view(self->parts.dashboard);
}

static gboolean has_selection(KyRewindBar *self)
{
    gint64 from_ns, to_ns;
    return ky_time_view_get_selection(view_of(self), &from_ns, &to_ns);
}

static KyStretchSource source_of(KyRewindBar *self)
{
    if (has_selection(self) && !ky_time_view_is_dragging_selection(view_of(self)))
        return ky_stretch_view_get_source(self->stretch_view);
    gint64 first_ns, last_ns;
    ky_time_view_get_extent(view_of(self), &first_ns, &last_ns);
    return (KyStretchSource){
        .request = ky_rewinder_request(self->rewinder, MAX(last_ns - LAST_NS, first_ns), last_ns)};
}

static void act(GSimpleAction *action, GVariant *parameter G_GNUC_UNUSED, gpointer bar)
{
    KyRewindBar *self = bar;
    const char *name = g_action_get_name(G_ACTION(action));
    KyTimeView *view = view_of(self);
    if (g_str_equal(name, "save")) {
        ky_save_stretch(&self->parts, source_of(self));
    } else if (g_str_equal(name, "analyze")) {
        ky_analyze_stretch(&self->parts, source_of(self), NULL);
    } else if (g_str_equal(name, "double-memory")) {
        const guint64 bytes = 2 * ky_rewinder_get_status(self->rewinder)->limit_bytes;
        g_object_set(self->rewinder, "memory", (guint)(MIN(bytes, KY_REWIND_MAX_BYTES) / KY_MIB),
                     NULL);
    } else if (g_str_equal(name, "select")) {
        g_action_group_activate_action(G_ACTION_GROUP(self->parts.window), "page",
                                       g_variant_new_string("overview"));
        ky_time_view_select(view, ky_time_view_get_start_ns(view), ky_time_view_get_end_ns(view));
        gtk_widget_grab_focus(GTK_WIDGET(ky_overview_page_get_graph(self->parts.overview)));
    } else {
        ky_time_view_unselect(view);
    }
}

static void enable(KyRewindBar *self, const char *name, gboolean is_enabled)
{
    g_simple_action_set_enabled(
        G_SIMPLE_ACTION(g_action_map_lookup_action(G_ACTION_MAP(self->actions), name)), is_enabled);
}

static void follow_page(KyRewindBar *self)
{
    const gboolean is_in_front = gtk_widget_get_mapped(GTK_WIDGET(self->parts.overview));
    gtk_widget_set_visible(GTK_WIDGET(self), is_in_front);
    enable(self, "clear", is_in_front && has_selection(self));
}

/* Nothing moves while the button is down. */
static void follow_selection(KyRewindBar *self)
{
    if (ky_time_view_is_dragging_selection(view_of(self)))
        return;
    gint64 from_ns, to_ns;
    const gboolean is_selected = ky_time_view_get_selection(view_of(self), &from_ns, &to_ns);
    if (is_selected)
        ky_stretch_view_show(self->stretch_view, from_ns, to_ns);
    ky_overview_page_show_stretch(self->parts.overview, is_selected);
    if (!is_selected)
        ky_stretch_view_clear(self->stretch_view);
    g_object_set(ky_overview_page_get_graph(self->parts.overview), "hint",
                 is_selected ? _("Escape or a click clears the selection")
                             : _("Drag over any stretch to see what caused it"),
                 NULL);
    gtk_widget_set_visible(self->last_minute_buttons, !is_selected);
    follow_page(self);
}

/* Only as it happens, and not where the stacks' own refusal says it all. */
static void tell_of_refused_waits(KyRewindBar *self, const KyRewindStatus *status)
{
    const KyRewindState before = self->waits_state;
    self->waits_state = status->waits.state;
    if (before == KY_REWIND_REFUSED || status->waits.state != KY_REWIND_REFUSED ||
        status->stacks.state != KY_REWIND_RUNNING)
        return;
    g_autofree char *reason = ky_displayable_sentence(status->waits.reason);
    ky_banner_show(self->parts.banner, KY_BANNER_CAUTION, _("Rewind cannot trace waits"), reason,
                   NULL);
    if (ky_can_get_rights())
        ky_banner_offer(self->parts.banner, _("_Get Rights…"), "win.get-rights");
}

static void follow_rewinder(KyRewindBar *self)
{
    const KyRewindStatus *status = ky_rewinder_get_status(self->rewinder);
    const gboolean has_readings = ky_dashboard_get_held_ns(self->parts.dashboard) > 0;
    g_autofree char *reach = ky_describe_reach(self->rewinder);
    ky_graph_set_reach(
        ky_overview_page_get_graph(self->parts.overview),
        ky_rewinder_has_stacks(self->rewinder) ? status->stacks.from_ns : KY_NO_TIME,
        status->stacks.state == KY_REWIND_RUNNING ? G_MAXINT64 : status->stacks.to_ns, reach);
    ky_dashboard_set_rewind_lost_count(self->parts.dashboard, status->lost_count);
    enable(self, "save", has_readings);
    enable(self, "analyze", has_readings);
    enable(self, "select", has_readings);
    tell_of_refused_waits(self, status);
}

static void add_actions(KyRewindBar *self, gboolean is_local)
{
    static const GActionEntry entries[] = {{.name = "save", .activate = act},
                                           {.name = "analyze", .activate = act},
                                           {.name = "double-memory", .activate = act},
                                           {.name = "select", .activate = act},
                                           {.name = "clear", .activate = act}};
    static const char *const properties[] = {"on", "waits", "memory"};
    GActionMap *actions = G_ACTION_MAP(self->actions);
    GtkWidget *window = GTK_WIDGET(self->parts.window);
    g_action_map_add_action_entries(actions, entries, G_N_ELEMENTS(entries), self);
    for (gsize i = 0; is_local && i < G_N_ELEMENTS(properties); i++) {
        g_autoptr(GPropertyAction) action =
            g_property_action_new(properties[i], self->rewinder, properties[i]);
        g_action_map_add_action(actions, G_ACTION(action));
    }
    gtk_widget_insert_action_group(window, "rewind", G_ACTION_GROUP(actions));

    /* Unlike the others it comes after whatever has the keyboard. */
    GtkEventController *keys = gtk_shortcut_controller_new();
    gtk_shortcut_controller_add_shortcut(GTK_SHORTCUT_CONTROLLER(keys),
                                         gtk_shortcut_new(gtk_keyval_trigger_new(GDK_KEY_Escape, 0),
                                                          gtk_named_action_new("rewind.clear")));
    gtk_widget_add_controller(window, keys);
}

static void follow(KyRewindBar *self, gpointer object, const char *signal,
                   void (*handler)(KyRewindBar *))
{
    g_signal_connect_object(object, signal, G_CALLBACK(handler), self,
                            G_CONNECT_SWAPPED | G_CONNECT_AFTER);
}

/* The window is closing, and its widgets go in no particular order. */
static void stop(KyRewindBar *self)
{
    g_signal_handlers_disconnect_by_data(self->rewinder, self);
    g_signal_handlers_disconnect_by_data(self->parts.overview, self);
    ky_rewinder_stop(self->rewinder);
}

void ky_rewind_attach(const KyLiveParts *parts)
{
    const gboolean is_local = !ky_dashboard_get_host(parts->dashboard);
    KyRewindBar *self = g_object_new(ky_rewind_bar_get_type(), NULL);
    self->parts = *parts;
    self->rewinder = ky_rewinder_new(parts->dashboard);
    self->stretch_view = ky_stretch_view_new(parts, self->rewinder);
    add_actions(self, is_local);
    gtk_widget_set_visible(self->menu_button, is_local);
    gtk_widget_set_visible(self->waits_check, is_local);
    gtk_box_append(parts->status_bar, GTK_WIDGET(self));
    if (is_local)
        g_menu_append_section(G_MENU(self->main_menu), NULL, self->choices_menu);
    g_menu_prepend_submenu(parts->pages_menu, _("Re_wind"), self->main_menu);
    ky_overview_page_set_stretch_view(parts->overview, GTK_WIDGET(self->stretch_view));
    ky_live_stacks_attach(parts->overview, self->rewinder);

    follow(self, view_of(self), "selection-changed", follow_selection);
    follow(self, self->rewinder, "changed", follow_rewinder);
    follow(self, parts->overview, "map", follow_page);
    follow(self, parts->overview, "unmap", follow_page);
    follow(self, parts->window, "unrealize", stop);
    follow_selection(self);
    follow_rewinder(self);
}

static void finalize(GObject *object)
{
    KyRewindBar *self = KY_REWIND_BAR(object);
    g_object_unref(self->actions);
    g_object_unref(self->rewinder);
    G_OBJECT_CLASS(ky_rewind_bar_parent_class)->finalize(object);
}

static void ky_rewind_bar_class_init(KyRewindBarClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = finalize;
    gtk_widget_class_set_template_from_resource(widget, KY_RESOURCE("rewind_bar.ui"));
    gtk_widget_class_bind_template_child(widget, KyRewindBar, menu_button);
    gtk_widget_class_bind_template_child(widget, KyRewindBar, waits_check);
    gtk_widget_class_bind_template_child(widget, KyRewindBar, last_minute_buttons);
    gtk_widget_class_bind_template_child(widget, KyRewindBar, main_menu);
    gtk_widget_class_bind_template_child(widget, KyRewindBar, choices_menu);
}

static void ky_rewind_bar_init(KyRewindBar *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    ky_menu_button_set_menu(GTK_MENU_BUTTON(self->menu_button), self->choices_menu);
    self->actions = g_simple_action_group_new();
}
