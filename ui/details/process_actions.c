#include "ui/details/process_actions.h"

#include "ui/details/affinity_dialog.h"
#include "ui/details/inquiry.h"
#include "ui/failure_dialog.h"
#include "widgets/i18n.h"

struct _KyProcessActions {
    GSimpleActionGroup parent;
    KyProcessId id;
    char *title;
    KyPriority priority;
};

G_DEFINE_FINAL_TYPE(KyProcessActions, ky_process_actions, G_TYPE_SIMPLE_ACTION_GROUP)

static guint acted_signal;

static const char *const priority_names[] = {
    "", "idle", "below-normal", "normal", "above-normal", "high", "real-time"};

/* One action, from its question to its result. Its dialog and its job each hold a reference. */
typedef struct {
    KyProcessActions *actions;
    char *title;
    const char *failure; /* a sentence about it */
    KyInquiry inquiry;
    KyJob *job;
} Deed;

static void clear_deed(gpointer data)
{
    Deed *deed = data;
    g_object_unref(deed->actions);
    g_free(deed->title);
}

static void release(gpointer deed)
{
    g_rc_box_release_full(deed, clear_deed);
}

/* The sentence is marked with N_(), and has a %s for the process. The caller frees the result. */
static char *say_of(const Deed *deed, const char *sentence)
{
    GString *text = g_string_new(ky_translated(sentence));
    g_string_replace(text, "%s", deed->title, 1);
    return g_string_free(text, FALSE);
}

static void conclude(gpointer owner, KyInquiry *inquiry)
{
    Deed *deed = owner;
    if (!inquiry->succeeded) {
        g_autofree char *title = say_of(deed, deed->failure);
        g_autofree char *cause = ky_inquiry_describe_failure(inquiry);
        ky_failure_dialog_show(title, cause);
    }
    g_signal_emit(deed->actions, acted_signal, 0);
    release(deed);
}

static Deed *new_deed(KyProcessActions *self, bool (*ask)(KyInquiry *), const char *failure)
{
    Deed *deed = g_rc_box_new(Deed);
    *deed = (Deed){g_object_ref(self), g_strdup(self->title), failure,
                   .inquiry = {ask, conclude, .id = self->id}};
    return deed;
}

static void carry_out(Deed *deed)
{
    ky_inquire(&deed->job, deed, &deed->inquiry);
}

static GtkWindow *active_window(void)
{
    return gtk_application_get_active_window(GTK_APPLICATION(g_application_get_default()));
}

static void present_with(GtkWindow *dialog, Deed *deed)
{
    g_object_set_data_full(G_OBJECT(dialog), "deed", deed, release);
    gtk_window_present(dialog);
}

static void take_response(GtkWindow *dialog, int response, Deed *deed)
{
    if (response == GTK_RESPONSE_ACCEPT)
        carry_out(g_rc_box_acquire(deed));
    gtk_window_destroy(dialog);
}

typedef struct {
    const char *sentence, *consequence, *button;
} Question;

static void confirm(Deed *deed, const Question *question)
{
    g_autofree char *sentence = say_of(deed, question->sentence);
    GtkDialog *dialog = GTK_DIALOG(
        gtk_message_dialog_new(active_window(), GTK_DIALOG_MODAL | GTK_DIALOG_DESTROY_WITH_PARENT,
                               GTK_MESSAGE_WARNING, GTK_BUTTONS_CANCEL, "%s", sentence));
    gtk_window_set_title(GTK_WINDOW(dialog), _("Confirm"));
    gtk_message_dialog_format_secondary_text(GTK_MESSAGE_DIALOG(dialog), "%s",
                                             ky_translated(question->consequence));
    gtk_widget_add_css_class(
        gtk_dialog_add_button(dialog, ky_translated(question->button), GTK_RESPONSE_ACCEPT),
        "destructive-action");
    gtk_dialog_set_default_response(dialog, GTK_RESPONSE_CANCEL);
    g_signal_connect(dialog, "response", G_CALLBACK(take_response), deed);
    present_with(GTK_WINDOW(dialog), deed);
}

static bool ask_to_act(KyInquiry *inquiry)
{
    return ky_process_act(inquiry->inspector, inquiry->id, inquiry->action, &inquiry->error);
}

static bool ask_to_kill_tree(KyInquiry *inquiry)
{
    return ky_process_kill_tree(inquiry->inspector, inquiry->id, &inquiry->error);
}

static const struct {
    const char *name;
    bool (*ask)(KyInquiry *inquiry);
    KyProcessAction action;
    const char *failure;
    Question question;
} simple_actions[] = {
    {"end",
     ask_to_act,
     KY_PROCESS_END,
     N_("%s was not ended"),
     {N_("End %s?"),
      N_("It is asked to quit, and may lose unsaved work. If it stays, use Force End."),
      N_("_End")}},
    {"kill",
     ask_to_act,
     KY_PROCESS_KILL,
     N_("%s was not ended"),
     {N_("End %s by force?"), N_("It gets no chance to save its work or to clean up."),
      N_("Force _End")}},
    {"kill-tree",
     ask_to_kill_tree,
     KY_PROCESS_KILL,
     N_("%s or a descendant was not ended"),
     {N_("End %s and all its descendants by force?"),
      N_("None of them gets a chance to save its work or to clean up."), N_("_End Tree")}},
    {"suspend",
     ask_to_act,
     KY_PROCESS_SUSPEND,
     N_("%s was not suspended"),
     {N_("Suspend %s?"),
      N_("It stands still until it is resumed, also after Kymo quits, and so does whatever waits "
         "for "
         "it. If the desktop needs it, the screen freezes."),
      N_("_Suspend")}},
    {"resume", ask_to_act, KY_PROCESS_RESUME, N_("%s was not resumed"), {NULL}},
};

static void act(GAction *action, GVariant *parameter G_GNUC_UNUSED, KyProcessActions *self)
{
    size_t i = 0;
    while (strcmp(simple_actions[i].name, g_action_get_name(action)) != 0)
        i++;
    Deed *deed = new_deed(self, simple_actions[i].ask, simple_actions[i].failure);
    deed->inquiry.action = simple_actions[i].action;
    if (simple_actions[i].question.button)
        confirm(deed, &simple_actions[i].question);
    else
        carry_out(deed);
}

static bool ask_for_priority(KyInquiry *inquiry)
{
    return ky_process_set_priority(inquiry->inspector, inquiry->id, inquiry->priority,
                                   &inquiry->error);
}

static void set_priority(GSimpleAction *action G_GNUC_UNUSED, GVariant *name, gpointer data)
{
    static const Question real_time = {
        N_("Give %s real-time priority?"),
        N_("While it is busy, no ordinary program gets its cores. That can freeze the machine."),
        N_("_Set Real Time")};
    static const Question lower = {N_("Lower the priority of %s?"),
                                   N_("Only root can raise it again."), N_("_Lower")};
    KyProcessActions *self = data;
    KyPriority priority = KY_CLASS_REAL_TIME;
    while (priority && strcmp(priority_names[priority], g_variant_get_string(name, NULL)) != 0)
        priority--;
    if (priority == KY_CLASS_UNKNOWN)
        return;
    Deed *deed = new_deed(self, ask_for_priority, N_("%s keeps its priority"));
    deed->inquiry.priority = priority;
    if (priority == KY_CLASS_REAL_TIME)
        confirm(deed, &real_time);
    else if (priority < self->priority && !ky_priority_can_be_raised())
        confirm(deed, &lower);
    else
        carry_out(deed);
}

static bool ask_for_affinity(KyInquiry *inquiry)
{
    return ky_process_set_affinity(inquiry->inspector, inquiry->id, &inquiry->allowed,
                                   &inquiry->error);
}

static void take_cores(Deed *deed, const KyCoreSet *allowed)
{
    deed->inquiry = (KyInquiry){ask_for_affinity, conclude, .id = deed->inquiry.id};
    deed->inquiry.allowed = *allowed;
    carry_out(g_rc_box_acquire(deed));
}

static void offer_cores(gpointer owner, KyInquiry *inquiry)
{
    Deed *deed = owner;
    if (!inquiry->succeeded) {
        conclude(deed, inquiry);
        return;
    }
    GtkWindow *dialog =
        ky_affinity_dialog_new(active_window(), deed->title, &inquiry->allowed, &inquiry->present);
    g_signal_connect_swapped(dialog, "chosen", G_CALLBACK(take_cores), deed);
    present_with(dialog, deed);
}

static bool ask_about_affinity(KyInquiry *inquiry)
{
    return ky_process_get_affinity(inquiry->inspector, inquiry->id, &inquiry->allowed,
                                   &inquiry->present, &inquiry->error);
}

static void choose_affinity(GSimpleAction *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED,
                            gpointer self)
{
    Deed *deed = new_deed(self, ask_about_affinity, N_("%s keeps its affinity"));
    deed->inquiry.answer = offer_cores;
    carry_out(deed);
}

void ky_process_actions_set_process(KyProcessActions *self, const KyProcessId *id,
                                    const char *title, KyPriority priority, char state)
{
    GActionMap *map = G_ACTION_MAP(self);
    self->id = id ? *id : (KyProcessId){0};
    self->priority = priority;
    g_free(self->title);
    self->title = g_strdup(title);
    const char *pointless = state == '?' ? "" : state == 'T' ? "suspend" : "resume";
    g_auto(GStrv) names = g_action_group_list_actions(G_ACTION_GROUP(self));
    for (char **name = names; *name; name++)
        g_simple_action_set_enabled(G_SIMPLE_ACTION(g_action_map_lookup_action(map, *name)),
                                    id && strcmp(*name, pointless) != 0);
    g_simple_action_set_state(G_SIMPLE_ACTION(g_action_map_lookup_action(map, "priority")),
                              g_variant_new_string(priority_names[priority]));
}

KyProcessActions *ky_process_actions_new(void)
{
    static const GActionEntry entries[] = {
        {.name = "priority", .activate = set_priority, .parameter_type = "s", .state = "''"},
        {.name = "affinity", .activate = choose_affinity},
    };
    KyProcessActions *self = g_object_new(KY_TYPE_PROCESS_ACTIONS, NULL);
    g_action_map_add_action_entries(G_ACTION_MAP(self), entries, G_N_ELEMENTS(entries), self);
    for (size_t i = 0; i < G_N_ELEMENTS(simple_actions); i++) {
        g_autoptr(GSimpleAction) action = g_simple_action_new(simple_actions[i].name, NULL);
        g_signal_connect(action, "activate", G_CALLBACK(act), self);
        g_action_map_add_action(G_ACTION_MAP(self), G_ACTION(action));
    }
    return self;
}

static void finalize(GObject *object)
{
    g_free(KY_PROCESS_ACTIONS(object)->title);
    G_OBJECT_CLASS(ky_process_actions_parent_class)->finalize(object);
}

static void ky_process_actions_class_init(KyProcessActionsClass *class)
{
    G_OBJECT_CLASS(class)->finalize = finalize;
    acted_signal = g_signal_new("acted", KY_TYPE_PROCESS_ACTIONS, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 0);
}

static void ky_process_actions_init(KyProcessActions *self G_GNUC_UNUSED)
{
}
