/* What the page says of the chosen set. */
#include "ui/label.h"
#include "ui/sets/page_private.h"
#include "widgets/i18n.h"

enum { MOST_FACT_BYTES = 2000 };

void ky_sets_page_set_up_details(KySetsPage *self)
{
    g_object_set(gtk_widget_get_ancestor(self->details, GTK_TYPE_VIEWPORT), "scroll-to-focus", TRUE,
                 NULL);
    for (int i = 0; i < KY_SET_FACT_COUNT; i++) {
        self->fact_titles[i] = g_object_new(
            GTK_TYPE_LABEL, "label", ky_translated(ky_set_facts[i].title), "xalign", 0.0, NULL);
        self->fact_labels[i] = g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "hexpand", TRUE,
                                            "ellipsize", PANGO_ELLIPSIZE_END, NULL);
        gtk_widget_add_css_class(GTK_WIDGET(self->fact_titles[i]), "dim-label");
        gtk_grid_attach(self->facts, GTK_WIDGET(self->fact_titles[i]), 0, i, 1, 1);
        gtk_grid_attach(self->facts, GTK_WIDGET(self->fact_labels[i]), 1, i, 1, 1);
    }
}

static void show_facts(KySetsPage *self, const KyCollectorSet *set)
{
    for (int i = 0; i < KY_SET_FACT_COUNT; i++) {
        g_autofree char *fact = ky_set_facts[i].describe(set);
        g_autofree char *start = g_strndup(fact, MOST_FACT_BYTES), *shown = ky_displayable(start);
        ky_label_show(self->fact_labels[i], shown);
        gtk_widget_set_tooltip_text(GTK_WIDGET(self->fact_labels[i]), shown);
        gtk_widget_set_visible(GTK_WIDGET(self->fact_titles[i]), *shown != '\0');
    }
    ky_command_view_show(self->command, set);
}

void ky_sets_page_show_chosen(KySetsPage *self)
{
    const KyListedSet *chosen = ky_sets_page_get_chosen(self);
    gtk_stack_set_visible_child_name(self->states,
                                     chosen || self->shows_all_runs ? "chosen" : "empty");
    gtk_widget_set_visible(self->details, chosen != NULL);
    if (chosen || self->shows_all_runs)
        ky_run_list_look(self->runs, self->chosen_name);
    if (chosen) {
        g_autofree char *name = ky_displayable(chosen->name);
        gtk_label_set_text(self->title_label, name);
        ky_label_show_sentence(self->description_label, ky_translated(chosen->set.description));
        gtk_widget_set_tooltip_text(GTK_WIDGET(self->description_label),
                                    gtk_label_get_text(self->description_label));
        gtk_button_set_label(self->edit_button, chosen->fault  ? _("Op_en the File")
                                                : chosen->path ? _("_Edit…")
                                                               : _("_Edit a Copy…"));
        gtk_widget_set_visible(GTK_WIDGET(self->facts), !chosen->fault);
        gtk_widget_set_visible(GTK_WIDGET(self->command), !chosen->fault);
        if (!chosen->fault)
            show_facts(self, &chosen->set);
    }
    ky_sets_page_show_state(self);
}

static void show_schedule(KySetsPage *self, const KyListedSet *chosen)
{
    const KyInstalledSchedule *installed = ky_schedules_find(&self->schedules, chosen->name);
    const KySchedule *wanted = &chosen->set.schedule;
    const gboolean waits = !ky_schedule_is_empty(wanted) &&
                           !(installed && ky_schedules_are_equal(&installed->schedule, wanted));
    gtk_widget_set_visible(self->schedule_box, installed || waits);
    KyText text = {0}, times = {0};
    if (installed) {
        ky_schedule_format(&times, &installed->schedule);
        ky_text_printf(&text, _("The scheduler starts it %s."), ky_text_string(&times));
        ky_text_append(&text, " ");
    }
    if (waits) {
        ky_text_reset(&times);
        ky_schedule_format(&times, wanted);
        ky_text_printf(&text, _("Its schedule, %s, is not installed."), ky_text_string(&times));
    }
    ky_text_clear(&times);
    gtk_label_set_text(self->schedule_label, ky_text_string(&text));
    gtk_button_set_label(self->schedule_button, waits ? _("Inst_all") : _("Uninst_all"));
    gtk_actionable_set_action_name(GTK_ACTIONABLE(self->schedule_button),
                                   waits ? "sets.schedule" : "sets.unschedule");
    ky_text_clear(&text);
}

void ky_sets_page_show_state(KySetsPage *self)
{
    const KyListedSet *chosen = ky_sets_page_get_chosen(self);
    ky_sets_page_update_actions(self);
    if (!chosen)
        return;
    const gboolean is_starting = g_hash_table_contains(self->starting, chosen->name);
    const gboolean runs = !is_starting && ky_recording_watch_find_set(self->watch, chosen->name);
    const char *label = is_starting ? _("Starting…") : runs ? _("_Stop") : _("_Start");
    if (g_strcmp0(label, gtk_button_get_label(self->start_button)) != 0)
        gtk_button_set_label(self->start_button, label);
    (runs ? gtk_widget_remove_css_class : gtk_widget_add_css_class)(GTK_WIDGET(self->start_button),
                                                                    "suggested-action");
    const char *failure = g_hash_table_lookup(self->failures, chosen->name);
    ky_label_show_sentence(self->error_label, failure ? failure : chosen->fault);
    show_schedule(self, chosen);
}
