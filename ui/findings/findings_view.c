#include "ui/findings/findings_view.h"

#include "ui/application.h"
#include "ui/findings/finding_row.h"
#include "ui/menus.h"
#include "widgets/i18n.h"

#define BUSY_OPACITY 0.55

struct _KyFindingsView {
    GtkWidget parent;
    GtkWidget *scroller, *content, *empty_box, *spinner, *popover;
    GtkListBox *list;
    GtkLabel *empty_label, *blind_label;
    GMenu *menu;

    KyFindings findings;
    char *empty_text;
    int64_t origin_filetime;
    gboolean is_busy, is_filling;
};

G_DEFINE_FINAL_TYPE(KyFindingsView, ky_findings_view, GTK_TYPE_WIDGET)

GtkWidget *ky_findings_view_new(void)
{
    return g_object_new(KY_TYPE_FINDINGS_VIEW, NULL);
}

static void show_state(KyFindingsView *self)
{
    GtkWidget *widget = GTK_WIDGET(self);
    const gboolean has_findings = self->findings.count > 0;
    gtk_widget_set_visible(GTK_WIDGET(self->list), has_findings);
    gtk_widget_set_opacity(GTK_WIDGET(self->list), self->is_busy ? BUSY_OPACITY : 1);
    gtk_widget_set_visible(self->empty_box, !has_findings);
    g_object_set(self->spinner, "visible", self->is_busy, "spinning", self->is_busy, NULL);
    gtk_label_set_text(self->empty_label, self->is_busy ? _("Looking…") : self->empty_text);
    gtk_widget_action_set_enabled(widget, "findings.evidence", has_findings);
    gtk_widget_action_set_enabled(widget, "findings.copy", has_findings);
    gtk_accessible_update_state(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_STATE_BUSY, self->is_busy, -1);
}

static const KyFinding *finding_of(KyFindingsView *self, GtkListBoxRow *row)
{
    return row ? &self->findings.items[gtk_list_box_row_get_index(row)] : NULL;
}

static GtkListBoxRow *current_row(KyFindingsView *self)
{
    GtkListBoxRow *row = gtk_list_box_get_selected_row(self->list);
    return row ? row : gtk_list_box_get_row_at_index(self->list, 0);
}

const KyFinding *ky_findings_view_get_current(KyFindingsView *self)
{
    return finding_of(self, current_row(self));
}

/* Its words may differ, as when names arrive. */
static gboolean is_same(const KyFinding *a, const KyFinding *b)
{
    return g_str_equal(a->kind, b->kind) && a->from_ns == b->from_ns && a->pid == b->pid &&
           a->tid == b->tid;
}

void ky_findings_view_set_take(KyFindingsView *self, KyFindings *findings, const char *blind_spots)
{
    const KyFinding *chosen = finding_of(self, gtk_list_box_get_selected_row(self->list));
    const gboolean had_focus = gtk_widget_get_focus_child(GTK_WIDGET(self->list)) != NULL;
    KyFindings old = self->findings;
    self->findings = findings ? *findings : (KyFindings){0};
    if (findings)
        *findings = (KyFindings){0};

    self->is_filling = TRUE;
    for (GtkListBoxRow *row; (row = gtk_list_box_get_row_at_index(self->list, 0));)
        gtk_list_box_remove(self->list, GTK_WIDGET(row));
    for (guint i = 0; i < self->findings.count; i++) {
        const KyFinding *finding = &self->findings.items[i];
        GtkWidget *row = ky_finding_row_new(finding, i, self->origin_filetime);
        gtk_list_box_append(self->list, row);
        if (chosen && is_same(chosen, finding))
            gtk_list_box_select_row(self->list, GTK_LIST_BOX_ROW(row));
    }
    self->is_filling = FALSE;
    ky_findings_clear(&old);

    ky_label_set_finding_text(self->blind_label, "", blind_spots ? blind_spots : "");
    gtk_widget_set_visible(GTK_WIDGET(self->blind_label), blind_spots != NULL);
    ky_findings_view_set_busy(self, FALSE);
    if (!gtk_list_box_get_selected_row(self->list))
        gtk_adjustment_set_value(
            gtk_scrolled_window_get_vadjustment(GTK_SCROLLED_WINDOW(self->scroller)), 0);
    if (had_focus && self->findings.count > 0)
        gtk_widget_grab_focus(GTK_WIDGET(current_row(self)));
}

void ky_findings_view_set_busy(KyFindingsView *self, gboolean is_busy)
{
    self->is_busy = is_busy;
    show_state(self);
}

void ky_findings_view_set_empty_text(KyFindingsView *self, const char *text)
{
    g_free(self->empty_text);
    self->empty_text = g_strdup(text);
    show_state(self);
}

void ky_findings_view_set_origin(KyFindingsView *self, int64_t origin_filetime)
{
    self->origin_filetime = origin_filetime;
}

static void on_row_selected(KyFindingsView *self, GtkListBoxRow *row)
{
    if (row && !self->is_filling)
        g_signal_emit_by_name(self, "chosen", finding_of(self, row));
}

static void choose(KyFindingsView *self, GtkListBoxRow *row)
{
    gtk_widget_grab_focus(GTK_WIDGET(row));
    if (gtk_list_box_row_is_selected(row))
        on_row_selected(self, row);
    else
        gtk_list_box_select_row(self->list, row);
}

gboolean ky_findings_view_focus(KyFindingsView *self)
{
    if (self->findings.count > 0)
        choose(self, current_row(self));
    return self->findings.count > 0;
}

static void request_evidence(KyFindingsView *self, GtkListBoxRow *row)
{
    gtk_list_box_select_row(self->list, row);
    g_signal_emit_by_name(self, "evidence-requested", finding_of(self, row));
}

static void on_evidence(GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *index)
{
    KyFindingsView *self = KY_FINDINGS_VIEW(widget);
    GtkListBoxRow *row =
        index ? gtk_list_box_get_row_at_index(self->list, (int)g_variant_get_uint32(index))
              : current_row(self);
    if (row)
        request_evidence(self, row);
}

void ky_findings_view_copy_all(KyFindingsView *self)
{
    g_autoptr(GString) all = g_string_new(NULL);
    for (size_t i = 0; i < self->findings.count; i++) {
        g_autofree char *text =
            ky_finding_plain_text(&self->findings.items[i], self->origin_filetime);
        g_string_append_printf(all, "%s%s", i > 0 ? "\n" : "", text);
    }
    if (self->findings.count == 0)
        g_string_append_printf(all, "%s\n", gtk_label_get_text(self->empty_label));
    if (gtk_widget_get_visible(GTK_WIDGET(self->blind_label)))
        g_string_append_printf(all, "\n%s\n", gtk_label_get_text(self->blind_label));
    gdk_clipboard_set_text(gtk_widget_get_clipboard(GTK_WIDGET(self)), all->str);
}

static void on_copy(GtkWidget *widget, const char *action, GVariant *parameter G_GNUC_UNUSED)
{
    KyFindingsView *self = KY_FINDINGS_VIEW(widget);
    if (g_str_equal(action, "findings.copy-all")) {
        ky_findings_view_copy_all(self);
        return;
    }
    g_autofree char *text =
        ky_finding_plain_text(ky_findings_view_get_current(self), self->origin_filetime);
    gdk_clipboard_set_text(gtk_widget_get_clipboard(widget), text);
}

static void on_menu_key(GtkWidget *widget, const char *action G_GNUC_UNUSED,
                        GVariant *parameter G_GNUC_UNUSED)
{
    KyFindingsView *self = KY_FINDINGS_VIEW(widget);
    GtkWidget *row = GTK_WIDGET(current_row(self));
    if (row)
        ky_popover_show_at(self->popover, row, gtk_widget_get_width(row) / 2.0,
                           gtk_widget_get_height(row) / 2.0);
}

/* A click on the chosen row chooses it again, since the timeline may have moved on. */
static void on_pressed(KyFindingsView *self, int count G_GNUC_UNUSED, double x, double y,
                       GtkGestureSingle *gesture)
{
    GtkListBoxRow *row = gtk_list_box_get_row_at_y(self->list, (int)y);
    const gboolean wants_menu = gdk_event_triggers_context_menu(
        gtk_event_controller_get_current_event(GTK_EVENT_CONTROLLER(gesture)));
    if (row && (wants_menu || gtk_list_box_row_is_selected(row)))
        choose(self, row);
    if (wants_menu) {
        gtk_gesture_set_state(GTK_GESTURE(gesture), GTK_EVENT_SEQUENCE_CLAIMED);
        ky_popover_show_at(self->popover, self->content, x, y);
    }
}

static GtkSizeRequestMode get_request_mode(GtkWidget *widget G_GNUC_UNUSED)
{
    return GTK_SIZE_REQUEST_HEIGHT_FOR_WIDTH;
}

/* A scrolled window does not know how tall its wrapped text is. */
static void measure(GtkWidget *widget, GtkOrientation orientation, int for_size, int *minimum,
                    int *natural, int *minimum_baseline G_GNUC_UNUSED,
                    int *natural_baseline G_GNUC_UNUSED)
{
    KyFindingsView *self = KY_FINDINGS_VIEW(widget);
    gtk_widget_measure(self->scroller, orientation, -1, minimum, natural, NULL, NULL);
    if (orientation == GTK_ORIENTATION_VERTICAL)
        gtk_widget_measure(self->content, orientation, for_size, NULL, natural, NULL, NULL);
    *natural = MAX(*natural, *minimum);
}

static void size_allocate(GtkWidget *widget, int width, int height, int baseline)
{
    KyFindingsView *self = KY_FINDINGS_VIEW(widget);
    gtk_widget_allocate(self->scroller, width, height, baseline, NULL);
    gtk_popover_present(GTK_POPOVER(self->popover));
}

static void dispose(GObject *object)
{
    KyFindingsView *self = KY_FINDINGS_VIEW(object);
    self->is_filling = TRUE;
    g_clear_pointer(&self->popover, gtk_widget_unparent);
    g_clear_pointer(&self->scroller, gtk_widget_unparent);
    ky_findings_clear(&self->findings);
    g_clear_pointer(&self->empty_text, g_free);
    G_OBJECT_CLASS(ky_findings_view_parent_class)->dispose(object);
}

static void add_actions(GtkWidgetClass *widget)
{
    gtk_widget_class_install_action(widget, "findings.evidence", NULL, on_evidence);
    gtk_widget_class_install_action(widget, "findings.evidence-of", "u", on_evidence);
    gtk_widget_class_install_action(widget, "findings.copy", NULL, on_copy);
    gtk_widget_class_install_action(widget, "findings.copy-all", NULL, on_copy);
    gtk_widget_class_install_action(widget, "findings.menu", NULL, on_menu_key);
    gtk_widget_class_add_binding_action(widget, GDK_KEY_c, GDK_CONTROL_MASK, "findings.copy", NULL);
    gtk_widget_class_add_binding_action(widget, GDK_KEY_c, GDK_CONTROL_MASK | GDK_SHIFT_MASK,
                                        "findings.copy-all", NULL);
    gtk_widget_class_add_binding_action(widget, GDK_KEY_Menu, 0, "findings.menu", NULL);
    gtk_widget_class_add_binding_action(widget, GDK_KEY_F10, GDK_SHIFT_MASK, "findings.menu", NULL);
}

static void ky_findings_view_class_init(KyFindingsViewClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = dispose;
    widget->get_request_mode = get_request_mode;
    widget->measure = measure;
    widget->size_allocate = size_allocate;
    g_signal_new("chosen", KY_TYPE_FINDINGS_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 1, G_TYPE_POINTER);
    g_signal_new("evidence-requested", KY_TYPE_FINDINGS_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                 NULL, G_TYPE_NONE, 1, G_TYPE_POINTER);
    add_actions(widget);
    gtk_widget_class_set_template_from_resource(widget, KY_RESOURCE("findings/findings_view.ui"));
    gtk_widget_class_bind_template_child(widget, KyFindingsView, scroller);
    gtk_widget_class_bind_template_child(widget, KyFindingsView, content);
    gtk_widget_class_bind_template_child(widget, KyFindingsView, list);
    gtk_widget_class_bind_template_child(widget, KyFindingsView, empty_box);
    gtk_widget_class_bind_template_child(widget, KyFindingsView, spinner);
    gtk_widget_class_bind_template_child(widget, KyFindingsView, empty_label);
    gtk_widget_class_bind_template_child(widget, KyFindingsView, blind_label);
    gtk_widget_class_bind_template_child(widget, KyFindingsView, menu);
}

static void ky_findings_view_init(KyFindingsView *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    self->popover = ky_context_menu_new(self->menu);
    gtk_widget_set_parent(self->popover, GTK_WIDGET(self));
    g_signal_connect_swapped(self->list, "row-selected", G_CALLBACK(on_row_selected), self);
    g_signal_connect_swapped(self->list, "row-activated", G_CALLBACK(request_evidence), self);
    GtkGesture *click = gtk_gesture_click_new();
    gtk_gesture_single_set_button(GTK_GESTURE_SINGLE(click), 0);
    g_signal_connect_swapped(click, "pressed", G_CALLBACK(on_pressed), self);
    gtk_widget_add_controller(self->content, GTK_EVENT_CONTROLLER(click));
    ky_findings_view_set_empty_text(self, _("Nothing stands out."));
}
