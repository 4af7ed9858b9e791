#include "ui/rewind/stretch_view_private.h"

#include "base/number.h"
#include "ui/application.h"
#include "ui/filter.h"
#include "ui/label.h"
#include "ui/layout.h"
#include "ui/processes/on_show.h"
#include "widgets/i18n.h"

G_DEFINE_FINAL_TYPE(KyStretchView, ky_stretch_view, GTK_TYPE_BOX)

static char *describe_times(KyStretchView *self, gint64 from_ns, gint64 to_ns)
{
    KyTimeView *view = ky_dashboard_get_time_view(self->parts.dashboard);
    const gint64 step_ns = to_ns - from_ns < 2 * KY_SECOND_NS ? KY_SECOND_NS / 10 : KY_SECOND_NS;
    g_autofree char *from = ky_time_view_format(view, from_ns, step_ns);
    g_autofree char *to = ky_time_view_format(view, to_ns, step_ns);
    return g_strdup_printf(_("%s to %s"), from, to);
}

/* Says why the findings cannot have stalls. */
static void offer_waits(KyStretchView *self)
{
    const KyRewindStatus *status = ky_rewinder_get_status(self->rewinder);
    const KyRewindReach *waits = &status->waits;
    const gboolean is_off = waits->state == KY_REWIND_OFF;
    const gboolean is_too_old = waits->from_ns < waits->to_ns && self->from_ns < waits->from_ns;
    g_autofree char *time = ky_time_view_format(ky_dashboard_get_time_view(self->parts.dashboard),
                                                waits->from_ns, KY_SECOND_NS);
    g_autofree char *too_old =
        g_strdup_printf(_("Stalls show only from %s on, where waits begin."), time);
    gtk_label_set_text(self->waits_label,
                       is_off ? _("Stalls show only while waits are traced.") : too_old);
    gtk_widget_set_visible(self->waits_button, is_off);
    gtk_widget_set_visible(self->waits_offer, self->digest && !self->digest->stretch->has_waits &&
                                                  status->stacks.state == KY_REWIND_RUNNING &&
                                                  (is_off || is_too_old));
}

void ky_stretch_view_show_heading(KyStretchView *self)
{
    enum { MS_NS = 1000000 };
    const gint64 length_ns = self->to_ns - self->from_ns;
    const gint64 unit_ns = length_ns < KY_SECOND_NS ? MS_NS : 100 * MS_NS;
    g_autofree char *times = describe_times(self, self->from_ns, self->to_ns);
    g_autofree char *note = g_strdup_printf(
        self->loading ? _("%s · 100%% is one core · working…") : _("%s · 100%% is one core"),
        ky_format_duration((length_ns + unit_ns / 2) / unit_ns * unit_ns).text);
    gtk_label_set_text(self->times_label, times);
    gtk_label_set_text(self->note_label, note);
    g_object_set(self->task_table, "empty-text", self->digest ? _("Nothing ran") : "", NULL);
    g_object_set(self->function_table, "empty-text", self->digest ? _("No samples") : "", NULL);
    offer_waits(self);
}

static void show_flame_title(KyStretchView *self, KyTaskId task)
{
    const KyTaskShare *share = ky_task_model_find(self->tasks, task);
    g_autofree char *name = share ? ky_displayable(share->name) : NULL;
    g_autoptr(GString) title = g_string_new(_("Stacks"));
    const KyStretch *stretch =
        self->digest && ky_digest_has_stacks(self->digest) ? self->digest->stretch : NULL;
    const gboolean is_partial = stretch && !stretch->trace->summary.coverage.all_processes;
    if (share)
        g_string_printf(title, _("Stacks of %s"), name);
    else if (stretch)
        g_string_assign(title, is_partial ? _("Stacks of your own processes")
                                          : _("Stacks of all processes"));
    const guint32 id = task.tid == KY_ID_UNKNOWN ? task.pid : task.tid;
    if (share && task.pid != KY_ID_OUTSIDE && id < KY_ID_OUTSIDE)
        g_string_append_printf(title, " (%u)", id);

    if (stretch && (stretch->stacks_to_ns - stretch->stacks_from_ns) <
                       (stretch->to_ns - stretch->from_ns) / 100 * 95) {
        g_autofree char *times = describe_times(self, stretch->origin_ns + stretch->stacks_from_ns,
                                                stretch->origin_ns + stretch->stacks_to_ns);
        g_autofree char *whole = g_strdup(title->str);
        g_string_printf(title, _("%s, only %s"), whole, times);
    }
    if (!share && is_partial && ky_can_get_rights())
        ky_flame_pane_set_title(self->flame_pane, title->str, _("Get Rights…"), "win.get-rights");
    else
        ky_flame_pane_set_title(self->flame_pane, title->str, share ? _("Show All") : NULL,
                                "stretch.show-all");
}

static void show_absence_of_stacks(KyStretchView *self)
{
    g_auto(KyAbsence) absence = ky_absence_of_stacks(self->rewinder, self->from_ns);
    ky_flame_pane_show_absence(self->flame_pane, &absence);
}

void ky_stretch_view_show_breakdown(KyStretchView *self, const KyBreakdown *breakdown)
{
    show_flame_title(self, breakdown->task);
    ky_function_model_set(self->functions, breakdown->functions);
    gtk_widget_set_visible(self->function_scroller, breakdown->flame != NULL);
    gtk_widget_set_sensitive(self->function_entry, breakdown->flame != NULL);
    if (!breakdown->flame) {
        show_absence_of_stacks(self);
    } else if (breakdown->flame->total == 0) {
        g_auto(KyAbsence) absence = ky_absence_of_samples(self->digest->stretch);
        ky_flame_pane_show_absence(self->flame_pane, &absence);
    } else {
        ky_flame_pane_show(self->flame_pane, breakdown->flame);
    }
}

static void show_nothing(KyStretchView *self)
{
    g_clear_pointer(&self->digest, ky_digest_unref);
    g_clear_pointer(&self->explained, ky_digest_unref);
    ky_table_view_unselect(self->task_table);
    ky_table_view_unselect(self->function_table);
    ky_task_model_set(self->tasks, NULL, NULL);
    ky_function_model_set(self->functions, NULL);
    ky_findings_view_set_empty_text(self->findings, "");
    ky_findings_view_set_take(self->findings, NULL, NULL);
    show_flame_title(self, KY_EVERY_TASK);
    ky_flame_pane_show(self->flame_pane, NULL);
}

void ky_stretch_view_show_failure(KyStretchView *self, const KyError *error)
{
    show_nothing(self);
    g_auto(KyAbsence)
        absence = {_("Nothing to show"), .details = ky_displayable_sentence(error->message)};
    ky_flame_pane_show_absence(self->flame_pane, &absence);
}

static gboolean are_stacks_on_their_way(KyStretchView *self)
{
    const KyRewindReach *stacks = &ky_rewinder_get_status(self->rewinder)->stacks;
    return (stacks->state == KY_REWIND_RUNNING || stacks->state == KY_REWIND_STARTING) &&
           stacks->to_ns < self->to_ns;
}

void ky_stretch_view_show(KyStretchView *self, gint64 from_ns, gint64 to_ns)
{
    self->from_ns = from_ns;
    self->to_ns = to_ns;
    self->awaits_stacks = are_stacks_on_their_way(self);
    ky_stretch_view_load(self);
}

static void cancel_jobs(KyStretchView *self)
{
    ky_job_cancel(&self->loading);
    ky_job_cancel(&self->narrowing);
    ky_job_cancel(&self->explaining);
    self->awaits_stacks = FALSE;
}

void ky_stretch_view_clear(KyStretchView *self)
{
    cancel_jobs(self);
    show_nothing(self);
    gtk_editable_set_text(GTK_EDITABLE(self->function_entry), "");
}

KyStretchSource ky_stretch_view_get_source(KyStretchView *self)
{
    if (self->digest && !self->loading)
        return (KyStretchSource){.digest = self->digest};
    return (KyStretchSource){.request =
                                 ky_rewinder_request(self->rewinder, self->from_ns, self->to_ns)};
}

static void follow_rewinder(KyStretchView *self)
{
    if (!ky_is_on_show(GTK_WIDGET(self)))
        return;
    offer_waits(self);
    if (self->awaits_stacks && !are_stacks_on_their_way(self))
        ky_stretch_view_show(self, self->from_ns, self->to_ns);
    else if (self->digest && !self->loading && !ky_digest_has_stacks(self->digest))
        show_absence_of_stacks(self);
}

static void follow_choice(KyStretchView *self)
{
    guint64 key;
    self->chosen =
        ky_table_view_get_selected(self->task_table, &key) ? ky_task_of_key(key) : KY_EVERY_TASK;
    ky_stretch_view_narrow(self);
}

static void light_function(KyStretchView *self)
{
    guint64 key;
    ky_flame_graph_set_search(ky_flame_pane_get_graph(self->flame_pane),
                              ky_table_view_get_selected(self->function_table, &key)
                                  ? ky_function_model_get_name(self->functions, key)
                                  : gtk_editable_get_text(GTK_EDITABLE(self->function_entry)));
}

static void choose_blamed(KyStretchView *self, const KyFinding *finding)
{
    guint64 key;
    if (ky_task_model_reveal(self->tasks, (KyTaskId){finding->pid, finding->tid}, &key))
        ky_table_view_select(self->task_table, key);
}

static void show_evidence(KyStretchView *self, const KyFinding *finding)
{
    ky_analyze_stretch(&self->parts, (KyStretchSource){.digest = self->explained}, finding);
}

static void show_all(GtkWidget *view, const char *action G_GNUC_UNUSED,
                     GVariant *parameter G_GNUC_UNUSED)
{
    ky_table_view_unselect(KY_STRETCH_VIEW(view)->task_table);
}

static void find(GtkWidget *view, const char *action G_GNUC_UNUSED,
                 GVariant *parameter G_GNUC_UNUSED)
{
    KyStretchView *self = KY_STRETCH_VIEW(view);
    if (!gtk_widget_grab_focus(self->function_entry))
        gtk_widget_grab_focus(GTK_WIDGET(self->task_table));
}

/* Escape undoes one thing at a time: a row, and only then the whole selection. */
static gboolean unselect_row(GtkWidget *table, GVariant *arguments G_GNUC_UNUSED,
                             gpointer data G_GNUC_UNUSED)
{
    guint64 key;
    const gboolean had_row = ky_table_view_get_selected(KY_TABLE_VIEW(table), &key);
    ky_table_view_unselect(KY_TABLE_VIEW(table));
    return had_row;
}

static void follow_table(KyStretchView *self, KyTableView *table, GCallback on_selection)
{
    GtkEventController *keys = gtk_shortcut_controller_new();
    gtk_event_controller_set_propagation_phase(keys, GTK_PHASE_CAPTURE);
    gtk_shortcut_controller_add_shortcut(
        GTK_SHORTCUT_CONTROLLER(keys),
        gtk_shortcut_new(gtk_keyval_trigger_new(GDK_KEY_Escape, 0),
                         gtk_callback_action_new(unselect_row, NULL, NULL)));
    gtk_widget_add_controller(GTK_WIDGET(table), keys);
    g_signal_connect_object(table, "selection-changed", on_selection, self, G_CONNECT_SWAPPED);
}

KyStretchView *ky_stretch_view_new(const KyLiveParts *parts, KyRewinder *rewinder)
{
    KyStretchView *self = g_object_new(KY_TYPE_STRETCH_VIEW, NULL);
    self->parts = *parts;
    self->rewinder = g_object_ref(rewinder);
    g_signal_connect_object(rewinder, "changed", G_CALLBACK(follow_rewinder), self,
                            G_CONNECT_SWAPPED);
    show_nothing(self);
    return self;
}

static void dispose(GObject *object)
{
    KyStretchView *self = KY_STRETCH_VIEW(object);
    cancel_jobs(self);
    g_clear_pointer(&self->digest, ky_digest_unref);
    g_clear_pointer(&self->explained, ky_digest_unref);
    G_OBJECT_CLASS(ky_stretch_view_parent_class)->dispose(object);
    g_clear_object(&self->rewinder);
}

static void ky_stretch_view_class_init(KyStretchViewClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = dispose;
    g_type_ensure(KY_TYPE_FINDINGS_VIEW);
    g_type_ensure(KY_TYPE_FLAME_PANE);
    gtk_widget_class_set_template_from_resource(widget, KY_RESOURCE("stretch_view.ui"));
    gtk_widget_class_bind_template_child(widget, KyStretchView, times_label);
    gtk_widget_class_bind_template_child(widget, KyStretchView, note_label);
    gtk_widget_class_bind_template_child(widget, KyStretchView, function_entry);
    gtk_widget_class_bind_template_child(widget, KyStretchView, function_scroller);
    gtk_widget_class_bind_template_child(widget, KyStretchView, waits_offer);
    gtk_widget_class_bind_template_child(widget, KyStretchView, waits_label);
    gtk_widget_class_bind_template_child(widget, KyStretchView, waits_button);
    gtk_widget_class_bind_template_child(widget, KyStretchView, findings);
    gtk_widget_class_bind_template_child(widget, KyStretchView, task_table);
    gtk_widget_class_bind_template_child(widget, KyStretchView, function_table);
    gtk_widget_class_bind_template_child(widget, KyStretchView, flame_pane);
    gtk_widget_class_install_action(widget, "stretch.show-all", NULL, show_all);
    gtk_widget_class_install_action(widget, "page.find", NULL, find);
}

static void ky_stretch_view_init(KyStretchView *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    ky_divider_remember(self->findings, "stretch-findings");
    ky_divider_remember(self->flame_pane, "stretch-stacks");
    ky_divider_remember(self->task_table, "stretch-tables");
    self->chosen = KY_EVERY_TASK;
    self->tasks = ky_task_model_new_for(self->task_table);
    self->functions = ky_function_model_new_for(self->function_table);
    ky_connect_filter(self->function_entry, self->function_table);
    follow_table(self, self->task_table, G_CALLBACK(follow_choice));
    follow_table(self, self->function_table, G_CALLBACK(light_function));
    g_signal_connect_object(self->function_entry, "changed", G_CALLBACK(light_function), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_swapped(self->findings, "chosen", G_CALLBACK(choose_blamed), self);
    g_signal_connect_swapped(self->findings, "evidence-requested", G_CALLBACK(show_evidence), self);
}
