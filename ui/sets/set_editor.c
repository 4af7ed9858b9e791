#include "ui/sets/set_editor.h"

#include "ui/application.h"
#include "ui/confirm.h"
#include "ui/job.h"
#include "ui/label.h"
#include "ui/sets/alert_list.h"
#include "ui/sets/command_view.h"
#include "ui/sets/editor_rows.h"
#include "ui/sets/schedule_form.h"
#include "widgets/i18n.h"

enum { PAGE_COUNT = KY_EDITOR_SECTION_COUNT + 2 };

struct _KySetEditor {
    GtkWindow parent;
    GtkStack *sections;
    GtkLabel *error_label;
    KyCommandView *command;
    KyFieldForm *forms[KY_EDITOR_SECTION_COUNT];
    KyAlertList *alerts;
    KyScheduleForm *schedule;
    GtkWidget *pages[PAGE_COUNT];

    KyCollectorSet set;
    char *old_name;
    KySchedule old_schedule;
    gboolean is_changed;
    KyJob *checking, *saving;
};

G_DEFINE_FINAL_TYPE(KySetEditor, ky_set_editor, GTK_TYPE_WINDOW)

static guint saved_signal;

static GtkWidget *find_unread(KySetEditor *self)
{
    GtkWidget *control = NULL;
    for (int i = 0; !control && i < KY_EDITOR_SECTION_COUNT; i++)
        control = ky_field_form_get_unread(self->forms[i]);
    control = control ? control : ky_alert_list_get_unread(self->alerts);
    return control ? control : ky_schedule_form_get_unread(self->schedule);
}

/* Puts a dot beside the section that has the control, and if asked goes there. */
static void point_at(KySetEditor *self, GtkWidget *control, gboolean goes_there)
{
    for (int i = 0; i < PAGE_COUNT; i++) {
        const gboolean has_it = control && gtk_widget_is_ancestor(control, self->pages[i]);
        gtk_stack_page_set_needs_attention(gtk_stack_get_page(self->sections, self->pages[i]),
                                           has_it);
        if (has_it && goes_there) {
            gtk_stack_set_visible_child(self->sections, self->pages[i]);
            gtk_widget_grab_focus(control);
        }
    }
}

static void show_fault(KySetEditor *self, const KySetSaving *saving, gboolean goes_there)
{
    const char *message = saving->error.message, *key = *message ? saving->key.text : NULL;
    GtkWidget *control = ky_alert_list_show_fault(self->alerts, key, message, goes_there);
    for (int i = 0; i < KY_EDITOR_SECTION_COUNT; i++) {
        GtkWidget *found = ky_field_form_show_fault(self->forms[i], key, message);
        control = control ? control : found;
    }
    GtkWidget *unread = find_unread(self);
    point_at(self, unread ? unread : control, goes_there);
    ky_label_show_sentence(self->error_label,
                           control && gtk_widget_get_mapped(control) ? NULL : message);
}

static void check(gpointer saving, const KyCancel *cancel G_GNUC_UNUSED)
{
    ky_set_saving_check(saving);
}

static void show_check(gpointer editor, gpointer saving)
{
    show_fault(editor, saving, FALSE);
}

static void store(gpointer saving, const KyCancel *cancel G_GNUC_UNUSED)
{
    ky_set_saving_run(saving);
}

static void conclude(gpointer editor, gpointer data)
{
    KySetEditor *self = editor;
    const KySetSaving *saving = data;
    if (saving->error.code != KY_ERROR_NONE) {
        show_fault(self, saving, TRUE);
        return;
    }
    g_signal_emit(self, saved_signal, 0, saving);
    gtk_window_destroy(GTK_WINDOW(self));
}

static void clear_saving(gpointer saving)
{
    ky_set_saving_clear(saving);
}

static KySetSaving *new_saving(KySetEditor *self)
{
    KySetSaving *saving = g_new0(KySetSaving, 1);
    ky_set_copy(&saving->set, &self->set);
    saving->old_name = g_strdup(self->old_name);
    saving->old_schedule = self->old_schedule;
    return saving;
}

static void review(KySetEditor *self)
{
    static const KyJobKind kind = {check, show_check, clear_saving, KY_JOB_URGENT};
    ky_command_view_show(self->command, &self->set);
    ky_job_start(&self->checking, &kind, self, new_saving(self));
}

static void follow_edit(KySetEditor *self)
{
    self->is_changed = TRUE;
    review(self);
}

static void save(GtkWidget *widget, const char *action G_GNUC_UNUSED,
                 GVariant *parameter G_GNUC_UNUSED)
{
    static const KyJobKind kind = {store, conclude, clear_saving, KY_JOB_BLOCKING};
    KySetEditor *self = KY_SET_EDITOR(widget);
    if (find_unread(self)) {
        point_at(self, find_unread(self), TRUE);
    } else if (!self->saving) {
        ky_job_cancel(&self->checking);
        ky_job_start(&self->saving, &kind, self, new_saving(self));
    }
}

static void go_to_section(GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *index)
{
    KySetEditor *self = KY_SET_EDITOR(widget);
    GtkWidget *page = self->pages[g_variant_get_int32(index)];
    gtk_stack_set_visible_child(self->sections, page);
    gtk_window_set_focus(GTK_WINDOW(self), NULL);
    gtk_widget_child_focus(gtk_scrolled_window_get_child(GTK_SCROLLED_WINDOW(page)),
                           GTK_DIR_TAB_FORWARD);
}

static void discard(gpointer editor, const char *subject G_GNUC_UNUSED)
{
    gtk_window_destroy(editor);
}

static gboolean close_request(GtkWindow *window)
{
    const KySetEditor *self = KY_SET_EDITOR(window);
    if (self->is_changed && !self->saving)
        ky_confirm(window,
                   &(KyConfirmation){_("Discard the changes to this set?"), .verb = _("_Discard"),
                                     .refusal = _("_Keep Editing"), .confirmed = discard});
    return self->is_changed || self->saving;
}

static void dispose(GObject *object)
{
    KySetEditor *self = KY_SET_EDITOR(object);
    if (self->alerts)
        g_signal_handlers_disconnect_by_data(self->sections, self);
    self->alerts = NULL;
    ky_job_cancel(&self->checking);
    ky_job_cancel(&self->saving);
    G_OBJECT_CLASS(ky_set_editor_parent_class)->dispose(object);
}

static void finalize(GObject *object)
{
    ky_set_clear(&KY_SET_EDITOR(object)->set);
    g_free(KY_SET_EDITOR(object)->old_name);
    G_OBJECT_CLASS(ky_set_editor_parent_class)->finalize(object);
}

static void ky_set_editor_class_init(KySetEditorClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = dispose;
    G_OBJECT_CLASS(class)->finalize = finalize;
    GTK_WINDOW_CLASS(class)->close_request = close_request;
    saved_signal = g_signal_new("saved", KY_TYPE_SET_EDITOR, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                G_TYPE_NONE, 1, G_TYPE_POINTER);
    gtk_widget_class_install_action(widget, "editor.save", NULL, save);
    gtk_widget_class_install_action(widget, "editor.section", "i", go_to_section);
    gtk_widget_class_add_binding_action(widget, GDK_KEY_s, GDK_CONTROL_MASK, "editor.save", NULL);
    gtk_widget_class_add_binding_action(widget, GDK_KEY_Escape, 0, "window.close", NULL);
    for (int i = 0; i < PAGE_COUNT; i++)
        gtk_widget_class_add_binding_action(widget, GDK_KEY_1 + (guint)i, GDK_ALT_MASK,
                                            "editor.section", "i", i);
    g_type_ensure(KY_TYPE_COMMAND_VIEW);
    gtk_widget_class_set_template_from_resource(widget, KY_RESOURCE("sets/set_editor.ui"));
    gtk_widget_class_bind_template_child(widget, KySetEditor, sections);
    gtk_widget_class_bind_template_child(widget, KySetEditor, error_label);
    gtk_widget_class_bind_template_child(widget, KySetEditor, command);
}

static void ky_set_editor_init(KySetEditor *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}

static void add_page(KySetEditor *self, int place, const char *title, gpointer form)
{
    gtk_widget_add_css_class(form, "editor-section");
    self->pages[place] =
        g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child",
                     g_object_new(GTK_TYPE_VIEWPORT, "child", form, "scroll-to-focus", TRUE,
                                  "vscroll-policy", GTK_SCROLL_NATURAL, NULL),
                     "hscrollbar-policy", GTK_POLICY_NEVER, "overlay-scrolling", FALSE, NULL);
    gtk_stack_add_titled(self->sections, self->pages[place], title, title);
    g_signal_connect_object(form, "edited", G_CALLBACK(follow_edit), self, G_CONNECT_SWAPPED);
}

GtkWindow *ky_set_editor_new(GtkWindow *parent, const KyCollectorSet *set, gboolean is_new,
                             KyCounterSource *source)
{
    KySetEditor *self = g_object_new(KY_TYPE_SET_EDITOR, "transient-for", parent, "title",
                                     is_new ? _("New Set") : _("Edit Set"), NULL);
    ky_set_copy(&self->set, set);
    self->old_name = is_new ? NULL : g_strdup(set->name);
    self->old_schedule = set->schedule;
    for (int i = 0; i < KY_EDITOR_SECTION_COUNT; i++) {
        self->forms[i] = ky_field_form_new(ky_editor_sections[i].rows, ky_set_field, source);
        ky_field_form_load(self->forms[i], &self->set);
        add_page(self, i, ky_translated(ky_editor_sections[i].title), self->forms[i]);
    }
    self->alerts = ky_alert_list_new(&self->set, source);
    self->schedule = ky_schedule_form_new(&self->set.schedule);
    add_page(self, PAGE_COUNT - 2, _("Alerts"), self->alerts);
    add_page(self, PAGE_COUNT - 1, _("Schedule"), self->schedule);

    /* A fault that is out of sight is shown in the footer. */
    g_signal_connect_swapped(self->sections, "notify::visible-child", G_CALLBACK(review), self);
    review(self);
    gtk_widget_grab_focus(ky_field_form_get_first(self->forms[0]));
    return GTK_WINDOW(self);
}
