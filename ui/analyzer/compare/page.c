/* A comparison tab's frame: its controls, its states and its life. */
#include "ui/analyzer/compare/flame.h"
#include "ui/analyzer/compare/page_private.h"
#include "ui/application.h"
#include "ui/filter.h"
#include "ui/label.h"
#include "ui/layout.h"
#include "ui/menus.h"
#include "widgets/i18n.h"

enum { PROGRESS_MS = 100 };

G_DEFINE_FINAL_TYPE(KyComparePage, ky_compare_page, GTK_TYPE_BOX)

void ky_compare_page_enable(KyComparePage *self, const char *action, gboolean is_enabled)
{
    g_simple_action_set_enabled(
        G_SIMPLE_ACTION(g_action_map_lookup_action(G_ACTION_MAP(self->actions), action)),
        is_enabled);
}

static gboolean shows(KyComparePage *self, const char *state)
{
    return g_str_equal(gtk_stack_get_visible_child_name(self->states), state);
}

static void show_activity(KyComparePage *self)
{
    const gboolean has_result = shows(self, "result"), renews = has_result && self->job;
    gtk_spinner_set_spinning(GTK_SPINNER(self->spinner), renews);
    gtk_widget_set_visible(self->stop_button, renews);
    gtk_accessible_update_state(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_STATE_BUSY,
                                renews || shows(self, "working"), -1);
    ky_flame_graph_set_busy(self->flame_graph, renews);
    ky_compare_page_enable(self, "stop", renews || shows(self, "working"));
    ky_compare_page_enable(self, "retry", shows(self, "failed") && self->may_retry);
    ky_compare_page_enable(self, "copy", has_result);
    ky_compare_page_enable(self, "export", has_result);
    ky_compare_page_enable(self, "save-flame", has_result && self->flame);
}

/* The keyboard must not stay with a button that is no longer there. */
void ky_compare_page_show(KyComparePage *self, const char *state)
{
    GtkRoot *root = gtk_widget_get_root(GTK_WIDGET(self));
    GtkWidget *focus = root ? gtk_root_get_focus(root) : NULL;
    const gboolean moves_focus =
        focus && !shows(self, state) && gtk_widget_is_ancestor(focus, GTK_WIDGET(self->states));
    gtk_stack_set_visible_child_name(self->states, state);
    show_activity(self);
    if (moves_focus)
        ky_compare_page_focus(self);
}

void ky_compare_page_show_failure(KyComparePage *self, const char *title, const char *cause,
                                  gboolean may_retry)
{
    self->may_retry = may_retry;
    g_autofree char *shown = cause ? ky_displayable(cause) : NULL;
    gtk_label_set_text(self->failure_title, title);
    ky_label_show(self->failure_label, shown);
    ky_compare_page_show(self, "failed");
}

static gboolean show_progress(gpointer page)
{
    KyComparePage *self = page;
    double fraction = 0;
    g_autofree char *text = NULL;
    for (int i = 0; i < KY_SIDE_COUNT && !text; i++)
        text = ky_side_describe_progress(self->sides[i], &fraction);
    gtk_label_set_text(self->progress_label, text ? text : _("Comparing…"));
    if (text)
        gtk_progress_bar_set_fraction(self->progress_bar, fraction);
    else
        gtk_progress_bar_pulse(self->progress_bar);
    if (shows(self, "working"))
        return G_SOURCE_CONTINUE;
    self->progress_timer = 0;
    return G_SOURCE_REMOVE;
}

static void refresh(KyComparePage *self)
{
    static const char *const titles[] = {N_("The side Before cannot be used"),
                                         N_("The side After cannot be used")};
    gboolean is_ready = TRUE;
    ky_job_cancel(&self->job);
    for (int i = 0; i < KY_SIDE_COUNT; i++) {
        if (ky_side_get_problem(self->sides[i])) {
            ky_compare_page_show_failure(self, ky_translated(titles[i]),
                                         ky_side_get_problem(self->sides[i]),
                                         ky_side_can_try_again(self->sides[i]));
            return;
        }
        is_ready = is_ready && ky_side_get_source(self->sides[i]);
    }
    if (is_ready)
        ky_compare_page_run(self);
    if (!is_ready || !shows(self, "result")) {
        ky_compare_page_show(self, "working");
        show_progress(self);
        if (!self->progress_timer)
            self->progress_timer = g_timeout_add(PROGRESS_MS, show_progress, self);
    }
    show_activity(self);
}

/* The selected row stands out in the flame graph, or else what the filter matches. */
void ky_compare_page_light_matches(KyComparePage *self)
{
    const char *name = ky_compare_model_get_selected_name(self->model);
    ky_flame_graph_set_search(
        self->flame_graph, name ? name : gtk_editable_get_text(GTK_EDITABLE(self->filter_entry)));
}

static void go_to_match(KyComparePage *self)
{
    if (ky_flame_graph_select_match(self->flame_graph, FALSE))
        gtk_widget_grab_focus(GTK_WIDGET(self->flame_graph));
}

static void place_sides(KyComparePage *self)
{
    GtkBox *places[] = {self->before_place, self->after_place};
    for (int i = 0; i < KY_SIDE_COUNT; i++) {
        GtkWidget *side = GTK_WIDGET(self->sides[i]), *parent = gtk_widget_get_parent(side);
        if (parent)
            gtk_box_remove(GTK_BOX(parent), side);
        gtk_box_append(places[i], side);
    }
    refresh(self);
}

static void swap(GSimpleAction *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED,
                 gpointer page)
{
    KyComparePage *self = page;
    KySide *before = self->sides[KY_BEFORE];
    self->sides[KY_BEFORE] = self->sides[KY_AFTER];
    self->sides[KY_AFTER] = before;
    GtkWidget *focus = gtk_root_get_focus(gtk_widget_get_root(page));
    if (focus && gtk_widget_get_ancestor(focus, KY_TYPE_SIDE))
        ky_compare_page_focus(self);
    place_sides(self);
}

static void choose(GSimpleAction *action, GVariant *state, gpointer page)
{
    KyComparePage *self = page;
    const char *name = g_action_get_name(G_ACTION(action));
    if (g_str_equal(name, "by"))
        self->chosen_grouping = ky_grouping_find(g_variant_get_string(state, NULL));
    else if (g_str_equal(name, "totals"))
        self->compares_totals = g_variant_get_boolean(state);
    else
        self->keeps_all = g_variant_get_boolean(state);
    g_simple_action_set_state(action, state);
    refresh(self);
}

static void stop(GSimpleAction *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED,
                 gpointer page)
{
    KyComparePage *self = page;
    for (int i = 0; i < KY_SIDE_COUNT; i++)
        ky_side_stop(self->sides[i]);
    ky_job_cancel(&self->job);
    ky_compare_page_show_failure(self, _("The comparison was cancelled"), NULL, TRUE);
}

static void retry(GSimpleAction *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED,
                  gpointer page)
{
    KyComparePage *self = page;
    for (int i = 0; i < KY_SIDE_COUNT; i++)
        ky_side_try_again(self->sides[i]);
    refresh(self);
}

static void show_menu(KyComparePage *self, double x, double y, GtkWidget *widget)
{
    ky_popover_show_at(self->popover, widget, x, y);
}

void ky_compare_page_focus(KyComparePage *self)
{
    if (shows(self, "result"))
        gtk_widget_grab_focus(GTK_WIDGET(self->table));
    else if (!gtk_widget_child_focus(gtk_stack_get_visible_child(self->states),
                                     GTK_DIR_TAB_FORWARD))
        gtk_widget_grab_focus(GTK_WIDGET(self->grouping_button));
}

void ky_compare_page_focus_filter(KyComparePage *self)
{
    gtk_widget_grab_focus(self->filter_entry);
}

static void dispose(GObject *object)
{
    KyComparePage *self = KY_COMPARE_PAGE(object);
    ky_job_cancel(&self->job);
    g_clear_handle_id(&self->progress_timer, g_source_remove);
    if (self->model) {
        g_signal_handlers_disconnect_by_data(self->table, self);
        ky_flame_graph_show_diff(self->flame_graph, NULL);
        ky_compare_model_set_take(self->model, NULL);
        for (int i = 0; i < KY_SIDE_COUNT; i++) {
            g_signal_handlers_disconnect_by_data(self->sides[i], self);
            g_clear_object(&self->sides[i]);
        }
    }
    g_clear_object(&self->model);
    g_clear_object(&self->actions);
    g_clear_object(&self->document);
    g_clear_pointer(&self->flame, ky_shown_flame_release);
    g_clear_pointer(&self->popover, gtk_widget_unparent);
    G_OBJECT_CLASS(ky_compare_page_parent_class)->dispose(object);
}

static void ky_compare_page_class_init(KyComparePageClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = dispose;
    g_type_ensure(KY_TYPE_FLAME_GRAPH);
    g_type_ensure(KY_TYPE_TABLE_VIEW);
    gtk_widget_class_set_template_from_resource(widget, KY_RESOURCE("analyzer/compare/page.ui"));
    gtk_widget_class_bind_template_child(widget, KyComparePage, before_place);
    gtk_widget_class_bind_template_child(widget, KyComparePage, after_place);
    gtk_widget_class_bind_template_child(widget, KyComparePage, states);
    gtk_widget_class_bind_template_child(widget, KyComparePage, grouping_button);
    gtk_widget_class_bind_template_child(widget, KyComparePage, progress_label);
    gtk_widget_class_bind_template_child(widget, KyComparePage, progress_bar);
    gtk_widget_class_bind_template_child(widget, KyComparePage, failure_title);
    gtk_widget_class_bind_template_child(widget, KyComparePage, failure_label);
    gtk_widget_class_bind_template_child(widget, KyComparePage, notes_label);
    gtk_widget_class_bind_template_child(widget, KyComparePage, total_label);
    gtk_widget_class_bind_template_child(widget, KyComparePage, toast);
    gtk_widget_class_bind_template_child(widget, KyComparePage, spinner);
    gtk_widget_class_bind_template_child(widget, KyComparePage, stop_button);
    gtk_widget_class_bind_template_child(widget, KyComparePage, filter_entry);
    gtk_widget_class_bind_template_child(widget, KyComparePage, menu);
    gtk_widget_class_bind_template_child(widget, KyComparePage, flame_graph);
    gtk_widget_class_bind_template_child(widget, KyComparePage, table);
}

static void ky_compare_page_init(KyComparePage *self)
{
    static const GActionEntry actions[] = {
        {"swap", .activate = swap},
        {"stop", .activate = stop},
        {"retry", .activate = retry},
        {"by", .parameter_type = "s", .state = "'function'", .change_state = choose},
        {"totals", .parameter_type = "b", .state = "false", .change_state = choose},
        {"keep-all", .state = "false", .change_state = choose},
    };
    gtk_widget_init_template(GTK_WIDGET(self));
    ky_divider_remember(self->flame_graph, "comparison");
    self->actions = g_simple_action_group_new();
    g_action_map_add_action_entries(G_ACTION_MAP(self->actions), actions, G_N_ELEMENTS(actions),
                                    self);
    ky_compare_page_set_up_output(self);
    gtk_widget_insert_action_group(GTK_WIDGET(self), "compare", G_ACTION_GROUP(self->actions));

    self->model = ky_compare_model_new(self->table);
    self->popover = ky_context_menu_new(self->menu);
    gtk_widget_set_parent(self->popover, GTK_WIDGET(self));
    ky_flame_graph_set_title(self->flame_graph, _("Differential flame graph"));
    ky_flame_graph_set_empty_text(self->flame_graph, _("No samples on either side"));
    ky_connect_filter(self->filter_entry, self->table);
    g_signal_connect_swapped(self->table, "selection-changed",
                             G_CALLBACK(ky_compare_page_light_matches), self);
    g_signal_connect_swapped(self->table, "notify::filter",
                             G_CALLBACK(ky_compare_page_light_matches), self);
    g_signal_connect_swapped(self->table, "row-activated", G_CALLBACK(go_to_match), self);
    g_signal_connect_swapped(self->table, "context-menu", G_CALLBACK(show_menu), self);
    g_signal_connect_swapped(self->flame_graph, "context-menu", G_CALLBACK(show_menu), self);
}

KyComparePage *ky_compare_page_new(KyDocument *document, KySide *before, KySide *after)
{
    KyComparePage *self = g_object_new(KY_TYPE_COMPARE_PAGE, NULL);
    self->document = g_object_ref(document);
    self->sides[KY_BEFORE] = g_object_ref_sink(before);
    self->sides[KY_AFTER] = g_object_ref_sink(after);
    for (int i = 0; i < KY_SIDE_COUNT; i++)
        g_signal_connect_swapped(self->sides[i], "changed", G_CALLBACK(refresh), self);
    place_sides(self);
    return self;
}
