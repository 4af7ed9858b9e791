/* What the Processes page says under its list: what is there, and what is missing. */
#include "ui/label.h"
#include "ui/processes/attribution.h"
#include "ui/processes/page_private.h"
#include "widgets/i18n.h"

static void show_summary(KyProcessesPage *self)
{
    const KyProcessTable *table = ky_process_feed_get_table(self->feed);
    KyTimeView *view = ky_dashboard_get_time_view(self->dashboard);
    g_autoptr(GString) text = g_string_new(NULL);
    guint found_count;
    ky_process_model_get_found(self->model, &found_count);
    if (ky_time_view_get_paused(view)) {
        g_autofree char *time = ky_time_view_format(view, table->time_ns, KY_SECOND_NS);
        ky_facts_add(text, _("Paused at %s"), time);
    }
    if (*gtk_editable_get_text(GTK_EDITABLE(self->search_entry))) {
        ky_facts_add(text, KY_PLURAL("%u match", "%u matches", found_count), found_count);
    } else if (self->choices.view == KY_PROCESS_EXITS) {
        ky_facts_add(text,
                     found_count == KY_KEPT_EXIT_COUNT
                         ? KY_PLURAL("The last %u exited process", "The last %u exited processes",
                                     found_count)
                         : KY_PLURAL("%u exited process", "%u exited processes", found_count),
                     found_count);
    } else {
        ky_facts_add(text, KY_PLURAL("%u process", "%u processes", table->process_count),
                     (guint)table->process_count);
        g_string_append(text, ", ");
        g_string_append_printf(text, KY_PLURAL("%u thread", "%u threads", table->thread_count),
                               (guint)table->thread_count);
        ky_facts_add(text, "%s", _("100% is one core"));
    }
    gtk_label_set_text(self->summary_label, text->str);
}

static void describe_exits(GString *text, const KyExitLog *exits)
{
    const unsigned long long count = exits->brief_count, missed_count = exits->missed_command_count;
    if (exits->brief_cpu_ns > 0)
        ky_facts_add(text,
                     KY_PLURAL("%llu process came and went, using %s of CPU",
                               "%llu processes came and went, using %s of CPU", count),
                     count, ky_format_duration(exits->brief_cpu_ns).text);
    else
        ky_facts_add(text,
                     KY_PLURAL("%llu process came and went", "%llu processes came and went", count),
                     count);
    if (missed_count > 0)
        ky_facts_add(
            text, KY_PLURAL("%llu command line missed", "%llu command lines missed", missed_count),
            missed_count);
    if (exits->lost_count > 0)
        ky_facts_add_lost(text, exits->lost_count);
}

static void describe_events(KyAttribution *attribution, GString *text)
{
    const KyEventsState state = ky_attribution_get_state(attribution);
    if (state == KY_EVENTS_OFF)
        g_string_append(text, _("Short-lived processes are missed while kernel events are off"));
    else if (state == KY_EVENTS_OPENING)
        g_string_append(text, _("Starting kernel events…"));
    else if (state == KY_EVENTS_REFUSED)
        g_string_append(text, ky_attribution_get_refusal(attribution));
    else if (state == KY_EVENTS_OWN)
        g_string_append(text, _("Only your own are traced"));
    if (state >= KY_EVENTS_OWN)
        describe_exits(text, ky_attribution_get_exits(attribution));
}

static void show_limits(KyProcessesPage *self)
{
    KyAttribution *attribution = ky_attribution_of(self->dashboard);
    const KyEventsState state = ky_attribution_get_state(attribution);
    const char *failure = ky_process_feed_get_failure(self->feed);
    g_autoptr(GString) text = g_string_new(failure);
    if (ky_dashboard_get_host(self->dashboard))
        g_string_append(text, _("Another machine tells no users, memory, I/O, command lines or "
                                "short-lived processes, and takes no actions"));
    else if (!failure)
        describe_events(attribution, text);

    g_autofree char *shown = ky_displayable(text->str);
    shown[0] = g_ascii_toupper(shown[0]);
    gtk_label_set_text(self->events_label, shown);
    ky_tooltip_follow(self->events_label, state < KY_EVENTS_OWN || failure ? shown : NULL);
    gtk_widget_set_css_classes(
        GTK_WIDGET(self->events_label),
        (const char *[]){"figures", failure || state == KY_EVENTS_REFUSED ? "error" : "dim-label",
                         NULL});
    gtk_widget_set_visible(self->rights_button,
                           state == KY_EVENTS_REFUSED || state == KY_EVENTS_OWN);
}

static const char *explain_emptiness(KyProcessesPage *self)
{
    if (ky_process_feed_get_table(self->feed)->readings.latest == 0)
        return _("Waiting for the first reading…");
    if (*gtk_editable_get_text(GTK_EDITABLE(self->search_entry)))
        return _("Nothing matches");
    if (ky_dashboard_get_host(self->dashboard))
        return _("No process has exited while this page was open");
    return ky_attribution_get_state(ky_attribution_of(self->dashboard)) >= KY_EVENTS_OWN
               ? _("No process has exited yet")
               : _("No process has exited while this page was open.\n"
                   "With kernel events on, every exit is listed here, however short the life.");
}

void ky_processes_page_show_status(KyProcessesPage *self)
{
    show_summary(self);
    show_limits(self);
    if (ky_table_view_get_shown_count(self->table) == 0)
        g_object_set(self->table, "empty-text", explain_emptiness(self), NULL);
}
