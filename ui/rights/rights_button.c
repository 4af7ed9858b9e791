#include "ui/rights/rights_button.h"

#include "app/doctor.h"
#include "ui/label.h"
#include "widgets/i18n.h"

#define WITHOUT_RIGHTS _("Counters keep working, and recordings hold what you may trace yourself.")

typedef enum { LACKING, ASKING, LENT } State;

typedef struct {
    KyCancel cancel;
    KyError error;
} Request;

struct _KyRightsButton {
    GtkButton parent;
    GtkImage *icon;
    GtkLabel *label;
    KyLiveParts parts;
    State state;
    Request *request; /* its task's, while asking */
};

G_DEFINE_FINAL_TYPE(KyRightsButton, ky_rights_button, GTK_TYPE_BUTTON)

static void enable(KyRightsButton *self, const char *name, gboolean is_enabled)
{
    GAction *action = g_action_map_lookup_action(G_ACTION_MAP(self->parts.window), name);
    g_simple_action_set_enabled(G_SIMPLE_ACTION(action), is_enabled);
}

static void enter(KyRightsButton *self, State state)
{
    static const struct {
        const char *label, *icon_name, *action, *tooltip;
    } looks[] = {
        [LACKING] =
            {N_("Get Rights…"), "changes-prevent-symbolic", "win.get-rights",
             N_("Ask an administrator's consent to trace the whole machine (Ctrl+Shift+G)")},
        [ASKING] = {N_("Waiting for Consent…"), "changes-prevent-symbolic", "win.get-rights",
                    N_("Give Up Rights, in the main menu, withdraws the request")},
        [LENT] = {N_("Give Up Rights"), "changes-allow-symbolic", "win.give-up-rights",
                  N_("Kymo may trace the whole machine until this window closes")},
    };
    const gboolean has_changed = (self->state == LENT) != (state == LENT);
    self->state = state;
    enable(self, "get-rights", state == LACKING);
    enable(self, "give-up-rights", state != LACKING);
    gtk_label_set_text(self->label, ky_translated(looks[state].label));
    gtk_image_set_from_icon_name(self->icon, looks[state].icon_name);
    gtk_actionable_set_action_name(GTK_ACTIONABLE(self), looks[state].action);
    gtk_widget_set_tooltip_text(GTK_WIDGET(self), ky_translated(looks[state].tooltip));
    gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   ky_translated(looks[state].label), -1);
    if (has_changed)
        ky_dashboard_emit_rights_changed(self->parts.dashboard);
}

static gboolean is_recording(KyRightsButton *self)
{
    return ky_record_job_get_report(self->parts.job)->state != KY_JOB_IDLE;
}

static void offer_rights(KyRightsButton *self)
{
    ky_banner_offer(self->parts.banner, _("_Get Rights…"), "win.get-rights");
}

static void tell_of_failure(KyRightsButton *self, const KyError *error)
{
    if (error->code == KY_ERROR_CANCELLED) {
        ky_banner_show(self->parts.banner, KY_BANNER_CAUTION,
                       _("The request for rights was declined"), WITHOUT_RIGHTS, NULL);
        return;
    }
    g_autofree char *cause = ky_displayable(error->message);
    g_autofree char *details = g_strdup_printf("%s.\n%s", cause, WITHOUT_RIGHTS);
    details[0] = g_ascii_toupper(details[0]);
    ky_banner_show(self->parts.banner, KY_BANNER_CAUTION, _("Kymo could not get rights"), details,
                   NULL);
}

static void ask(GTask *task, gpointer self G_GNUC_UNUSED, gpointer data,
                GCancellable *cancellable G_GNUC_UNUSED)
{
    Request *request = data;
    g_task_return_boolean(task,
                          ky_rights_get(KY_ASK_ON_DESKTOP, &request->cancel, &request->error));
}

static void take_answer(GObject *object, GAsyncResult *result, gpointer data G_GNUC_UNUSED)
{
    KyRightsButton *self = KY_RIGHTS_BUTTON(object);
    const Request *request = g_steal_pointer(&self->request);
    const gboolean is_lent = g_task_propagate_boolean(G_TASK(result), NULL);
    const gboolean is_withdrawn = ky_cancel_requested(&request->cancel);
    if (is_withdrawn)
        ky_rights_give_up(); /* the consent may have come in the same instant */
    if (!gtk_widget_get_root(GTK_WIDGET(self)))
        return;
    enter(self, is_lent && !is_withdrawn ? LENT : LACKING);
    if (self->state == LENT) {
        ky_banner_show(
            self->parts.banner, KY_BANNER_SUCCESS, _("Kymo may trace the whole machine"),
            is_recording(self)
                ? _("That begins with the next recording, and lasts until this window closes.")
                : _("That lasts until this window closes, or you give the rights up."),
            NULL);
    } else if (!is_withdrawn) {
        tell_of_failure(self, &request->error);
    }
}

static void get_rights(GSimpleAction *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED,
                       gpointer button)
{
    KyRightsButton *self = button;
    g_autoptr(GTask) task = g_task_new(self, NULL, take_answer, NULL);
    self->request = g_new0(Request, 1);
    g_task_set_task_data(task, self->request, g_free);
    enter(self, ASKING);
    g_task_run_in_thread(task, ask);
}

static void give_up_rights(GSimpleAction *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED,
                           gpointer button)
{
    KyRightsButton *self = button;
    if (self->request) {
        ky_cancel_request(&self->request->cancel);
        return;
    }
    ky_rights_give_up();
    enter(self, LACKING);
    ky_banner_show(self->parts.banner, KY_BANNER_SUCCESS, _("Kymo has given up its rights"),
                   WITHOUT_RIGHTS, NULL);
}

/* A recording tells of the helper's end itself. */
static void follow_helper(KyRightsButton *self)
{
    const State state = ky_rights_state() == KY_RIGHTS_LENT ? LENT : LACKING;
    if (self->state == ASKING || self->state == state)
        return;
    enter(self, state);
    if (state == LENT)
        return;
    if (!is_recording(self)) {
        ky_banner_show(self->parts.banner, KY_BANNER_CAUTION,
                       _("The rights are gone, since kymo-helper has ended"), WITHOUT_RIGHTS, NULL);
    }
    offer_rights(self);
}

/* After the window has shown the recording's warnings. */
static void follow_job(KyRightsButton *self)
{
    const KyJobReport *report = ky_record_job_get_report(self->parts.job);
    const gboolean has_banner = report->state == KY_JOB_RECORDING || report->state == KY_JOB_IDLE;
    const gboolean falls_short = report->notices.count > 0 || report->error.code == KY_ERROR_DENIED;
    if (!has_banner || !falls_short || report->is_cancelled ||
        ky_rights_state() != KY_RIGHTS_LACKING)
        return;
    if (self->state == LENT)
        enter(self, LACKING);
    offer_rights(self);
}

/* Analyzer windows can outlive this one, and they have no way to give rights up. */
static void unroot(GtkWidget *widget)
{
    KyRightsButton *self = KY_RIGHTS_BUTTON(widget);
    if (self->request)
        ky_cancel_request(&self->request->cancel);
    ky_rights_give_up();
    g_signal_handlers_disconnect_by_data(self->parts.dashboard, self);
    g_signal_handlers_disconnect_by_data(self->parts.job, self);
    GTK_WIDGET_CLASS(ky_rights_button_parent_class)->unroot(widget);
}

static void ky_rights_button_class_init(KyRightsButtonClass *class)
{
    GTK_WIDGET_CLASS(class)->unroot = unroot;
}

static void ky_rights_button_init(KyRightsButton *self)
{
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 6);
    self->icon = GTK_IMAGE(gtk_image_new());
    self->label = GTK_LABEL(gtk_label_new(NULL));
    gtk_box_append(GTK_BOX(box), GTK_WIDGET(self->icon));
    gtk_box_append(GTK_BOX(box), GTK_WIDGET(self->label));
    gtk_button_set_child(GTK_BUTTON(self), box);
    gtk_button_set_has_frame(GTK_BUTTON(self), FALSE);
    gtk_widget_set_valign(GTK_WIDGET(self), GTK_ALIGN_CENTER);
}

GtkWidget *ky_rights_button_new(const KyLiveParts *parts)
{
    static const GActionEntry actions[] = {{.name = "get-rights", .activate = get_rights},
                                           {.name = "give-up-rights", .activate = give_up_rights}};
    const GConnectFlags flags = G_CONNECT_SWAPPED | G_CONNECT_AFTER;
    KyRightsButton *self = g_object_new(KY_TYPE_RIGHTS_BUTTON, NULL);
    self->parts = *parts;
    g_action_map_add_action_entries(G_ACTION_MAP(parts->window), actions, G_N_ELEMENTS(actions),
                                    self);
    self->state = ky_rights_state() == KY_RIGHTS_LENT ? LENT : LACKING;
    enter(self, self->state);
    g_signal_connect_object(parts->dashboard, "updated", G_CALLBACK(follow_helper), self, flags);
    g_signal_connect_object(parts->job, "state-changed", G_CALLBACK(follow_job), self, flags);
    g_signal_connect_object(parts->job, "warned", G_CALLBACK(follow_job), self, flags);
    return GTK_WIDGET(self);
}
