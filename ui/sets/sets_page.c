#include "ui/application.h"
#include "ui/label.h"
#include "ui/processes/on_show.h"
#include "ui/sets/page_private.h"
#include "ui/sets/recording_list.h"
#include "widgets/i18n.h"

enum { LOOK_MS = 2000 };

G_DEFINE_FINAL_TYPE(KySetsPage, ky_sets_page, GTK_TYPE_BOX)

typedef struct {
    KyListedSets sets;
    char *fingerprint;
    KyError error;
} Look;

const KyListedSet *ky_sets_page_get_chosen(KySetsPage *self)
{
    for (size_t i = 0; self->chosen_name && i < self->sets.count; i++) {
        if (ky_equal_ignoring_case(self->sets.items[i].name, self->chosen_name))
            return &self->sets.items[i];
    }
    return NULL;
}

void ky_sets_page_set_failure(KySetsPage *self, const char *name, const char *message)
{
    g_hash_table_replace(self->failures, g_strdup(name), g_strdup(message));
    ky_sets_page_show_state(self);
}

static void list_sets(gpointer data, const KyCancel *cancel G_GNUC_UNUSED)
{
    Look *look = data;
    ky_sets_list(&look->sets, &look->error);
    GString *all = g_string_new(NULL);
    for (size_t i = 0; i < look->sets.count; i++) {
        const KyListedSet *listed = &look->sets.items[i];
        g_string_append_printf(all, "%s\n%d%s\n", listed->name, listed->path != NULL,
                               listed->fault ? listed->fault : "");
        for (const KySetField *field = ky_set_fields; !listed->fault && field->key; field++) {
            g_autofree char *text = field->option ? NULL : ky_field_get(field, &listed->set);
            g_string_append_printf(all, "%s\n", text ? text : "");
        }
        g_autofree char *command = listed->fault ? NULL : ky_set_command_line(&listed->set);
        g_string_append(all, command ? command : "");
    }
    look->fingerprint = g_string_free(all, FALSE);
}

static void take_sets(gpointer page, gpointer data)
{
    KySetsPage *self = page;
    Look *look = data;
    ky_label_show_sentence(self->list_error, look->error.message);
    if (g_strcmp0(look->fingerprint, self->fingerprint) == 0)
        return;
    ky_string_set(&self->fingerprint, look->fingerprint);
    const KyListedSets former = self->sets;
    self->sets = look->sets;
    look->sets = former;
    ky_sets_page_fill_list(self);
}

static void clear_look(gpointer data)
{
    Look *look = data;
    ky_sets_clear(&look->sets);
    g_free(look->fingerprint);
}

static void look_at_sets(KySetsPage *self)
{
    static const KyJobKind kind = {list_sets, take_sets, clear_look, KY_JOB_BLOCKING};
    ky_job_start(&self->looking, &kind, self, g_new0(Look, 1));
}

/* Without a scheduler none is installed, and installing one says why. */
static void list_schedules(gpointer schedules, const KyCancel *cancel G_GNUC_UNUSED)
{
    ky_schedules_list(schedules, NULL);
}

static void take_schedules(gpointer page, gpointer schedules)
{
    KySetsPage *self = page;
    KyInstalledSchedules *found = schedules;
    ky_schedules_clear(&self->schedules);
    self->schedules = *found;
    *found = (KyInstalledSchedules){0};
    ky_sets_page_show_state(self);
}

static void clear_schedules(gpointer schedules)
{
    ky_schedules_clear(schedules);
}

void ky_sets_page_look(KySetsPage *self, const char *name)
{
    static const KyJobKind kind = {list_schedules, take_schedules, clear_schedules,
                                   KY_JOB_BLOCKING};
    if (name) {
        ky_string_set(&self->chosen_name, name);
        ky_string_set(&self->fingerprint, NULL);
        self->shows_all_runs = FALSE;
    }
    look_at_sets(self);
    ky_job_start(&self->asking_scheduler, &kind, self, g_new0(KyInstalledSchedules, 1));
}

static void look_at_runs(KySetsPage *self)
{
    if (self->timer && (self->shows_all_runs || self->chosen_name))
        ky_run_list_look(self->runs, self->chosen_name);
}

static gboolean on_timer(gpointer page)
{
    if (!KY_SETS_PAGE(page)->looking)
        look_at_sets(page);
    look_at_runs(page);
    return G_SOURCE_CONTINUE;
}

/* Files are looked at only while the page is in view. */
static void follow_showing(KySetsPage *self)
{
    if (!ky_is_on_show(GTK_WIDGET(self))) {
        g_clear_handle_id(&self->timer, g_source_remove);
    } else if (!self->timer) {
        self->timer = g_timeout_add(LOOK_MS, on_timer, self);
        ky_sets_page_look(self, NULL);
        look_at_runs(self);
    }
    ky_sets_page_update_actions(self);
}

static void follow_recordings(KySetsPage *self)
{
    ky_sets_page_mark_running(self);
    ky_sets_page_show_state(self);
}

static void tell_of_host(KySetsPage *self, const char *host)
{
    g_autofree char *name = ky_displayable(host);
    g_autofree char *text = g_strdup_printf(_("These sets, their runs and their files are on your "
                                              "own machine. Start records %s through "
                                              "ssh. A schedule records your own machine."),
                                            name);
    ky_label_show(self->remote_label, text);
}

static gboolean grab_focus(GtkWidget *widget)
{
    KySetsPage *self = KY_SETS_PAGE(widget);
    GtkListBoxRow *row = gtk_list_box_get_selected_row(self->list);
    return gtk_widget_grab_focus(row ? GTK_WIDGET(row) : GTK_WIDGET(self->new_button));
}

static void dispose(GObject *object)
{
    KySetsPage *self = KY_SETS_PAGE(object);
    self->is_filling = TRUE; /* the rows go, which is nobody's choice */
    g_clear_handle_id(&self->timer, g_source_remove);
    ky_job_cancel(&self->looking);
    ky_job_cancel(&self->asking_scheduler);
    G_OBJECT_CLASS(ky_sets_page_parent_class)->dispose(object);
}

static void finalize(GObject *object)
{
    KySetsPage *self = KY_SETS_PAGE(object);
    g_object_unref(self->actions);
    g_clear_object(&self->counters);
    ky_sets_clear(&self->sets);
    ky_schedules_clear(&self->schedules);
    free(self->fingerprint);
    free(self->chosen_name);
    g_hash_table_unref(self->starting);
    g_hash_table_unref(self->failures);
    G_OBJECT_CLASS(ky_sets_page_parent_class)->finalize(object);
}

static void ky_sets_page_class_init(KySetsPageClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = dispose;
    G_OBJECT_CLASS(class)->finalize = finalize;
    widget->grab_focus = grab_focus;
    g_type_ensure(KY_TYPE_COMMAND_VIEW);
    g_type_ensure(KY_TYPE_RUN_LIST);
    gtk_widget_class_set_template_from_resource(widget, KY_RESOURCE("sets/sets_page.ui"));
    gtk_widget_class_bind_template_child(widget, KySetsPage, remote_label);
    gtk_widget_class_bind_template_child(widget, KySetsPage, list_error);
    gtk_widget_class_bind_template_child(widget, KySetsPage, title_label);
    gtk_widget_class_bind_template_child(widget, KySetsPage, description_label);
    gtk_widget_class_bind_template_child(widget, KySetsPage, error_label);
    gtk_widget_class_bind_template_child(widget, KySetsPage, schedule_label);
    gtk_widget_class_bind_template_child(widget, KySetsPage, new_button);
    gtk_widget_class_bind_template_child(widget, KySetsPage, more_button);
    gtk_widget_class_bind_template_child(widget, KySetsPage, list);
    gtk_widget_class_bind_template_child(widget, KySetsPage, states);
    gtk_widget_class_bind_template_child(widget, KySetsPage, details);
    gtk_widget_class_bind_template_child(widget, KySetsPage, schedule_box);
    gtk_widget_class_bind_template_child(widget, KySetsPage, start_button);
    gtk_widget_class_bind_template_child(widget, KySetsPage, edit_button);
    gtk_widget_class_bind_template_child(widget, KySetsPage, schedule_button);
    gtk_widget_class_bind_template_child(widget, KySetsPage, facts);
    gtk_widget_class_bind_template_child(widget, KySetsPage, command);
    gtk_widget_class_bind_template_child(widget, KySetsPage, runs);
}

static void ky_sets_page_init(KySetsPage *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    self->starting = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    self->failures = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    ky_sets_page_set_up_list(self);
    ky_sets_page_set_up_details(self);
}

GtkWidget *ky_sets_page_new(const KyLiveParts *parts, KyRecordingWatch *watch, KyBoard *counters)
{
    KySetsPage *self = g_object_new(KY_TYPE_SETS_PAGE, NULL);
    self->parts = *parts;
    self->watch = watch;
    g_set_object(&self->counters, counters);
    gtk_box_insert_child_after(GTK_BOX(self), ky_recording_list_new(parts, watch),
                               GTK_WIDGET(self->remote_label));
    if (ky_dashboard_get_host(parts->dashboard))
        tell_of_host(self, ky_dashboard_get_host(parts->dashboard));
    ky_run_list_add_actions(self->runs, GTK_WIDGET(parts->window));
    ky_sets_page_add_actions(self);
    ky_follow_showing(GTK_WIDGET(self), G_CALLBACK(follow_showing), self);
    g_signal_connect_object(watch, "changed", G_CALLBACK(follow_recordings), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(watch, "ended", G_CALLBACK(look_at_runs), self, G_CONNECT_SWAPPED);
    return GTK_WIDGET(self);
}
