#include "ui/rewind/absence.h"

#include "app/doctor.h"
#include "base/number.h"
#include "ui/label.h"
#include "widgets/i18n.h"

void ky_absence_clear(KyAbsence *absence)
{
    g_free(absence->details);
}

gboolean ky_can_get_rights(void)
{
    return ky_rights_state() == KY_RIGHTS_LACKING;
}

static const char *name_refusal(void)
{
    return ky_can_get_rights() ? _("No stacks without rights") : _("No stacks here");
}

static KyAbsence offering_rights(const char *title, char *details)
{
    return ky_can_get_rights() ? (KyAbsence){title, details, _("Get Rights…"), "win.get-rights"}
                               : (KyAbsence){title, details, NULL, NULL};
}

static KyAbsence absence_before_reach(KyRewinder *rewinder)
{
    const char *title = _("Stacks do not reach this far back");
    const KyRewindStatus *status = ky_rewinder_get_status(rewinder);
    KyTimeView *view = ky_dashboard_get_time_view(ky_rewinder_get_dashboard(rewinder));
    g_autofree char *time = ky_time_view_format(view, status->stacks.from_ns, KY_SECOND_NS);
    if (!ky_rewinder_is_full(rewinder))
        return (KyAbsence){
            title, g_strdup_printf(_("They begin at %s, where the graph is underlined."), time),
            NULL, NULL};

    return (KyAbsence){
        title,
        g_strdup_printf(_("They begin at %s, since Rewind keeps no more than %s. A larger limit "
                          "reaches further back next time."),
                        time, ky_format_memory(status->limit_bytes).text),
        status->limit_bytes < KY_REWIND_MAX_BYTES ? _("Double the Limit") : NULL,
        "rewind.double-memory"};
}

KyAbsence ky_absence_of_stacks(KyRewinder *rewinder, gint64 from_ns)
{
    const KyRewindReach *stacks = &ky_rewinder_get_status(rewinder)->stacks;
    if (ky_dashboard_get_host(ky_rewinder_get_dashboard(rewinder)))
        return (KyAbsence){_("No stacks of another machine"),
                           g_strdup(_("Only its readings come here. A recording has its stacks.")),
                           _("Record"), "win.record"};
    if (stacks->state == KY_REWIND_OFF)
        return (KyAbsence){_("Rewind is off"),
                           g_strdup(_("It keeps stacks from when it is turned on.")), _("Turn On"),
                           "rewind.on"};
    if (ky_rewinder_has_stacks(rewinder) && from_ns < stacks->from_ns)
        return absence_before_reach(rewinder);
    if (stacks->state == KY_REWIND_REFUSED) {
        g_autofree char *reason = ky_displayable_sentence(stacks->reason);
        return offering_rights(
            name_refusal(),
            g_strdup_printf(
                ky_can_get_rights() ? "%s." : _("%s. Run “kymo doctor” for the remedy."), reason));
    }
    return (KyAbsence){_("No stacks yet"),
                       g_strdup(_("They arrive about a second after the graph.")), NULL, NULL};
}

KyAbsence ky_absence_of_samples(const KyStretch *stretch)
{
    if (stretch && !stretch->trace->summary.coverage.all_processes)
        return offering_rights(_("No samples"),
                               g_strdup(_("Without rights, only your own processes are sampled.")));
    return (KyAbsence){_("No samples"),
                       g_strdup_printf(_("Nothing ran for long enough to be caught by one of %d "
                                         "samples a second."),
                                       KY_REWIND_FREQUENCY_HZ),
                       NULL, NULL};
}

static KyShortText format_length(const KyRewindReach *reach)
{
    const gint64 length_ns = reach->to_ns - reach->from_ns;
    const gint64 unit_ns = (length_ns < 600 * KY_SECOND_NS ? 1 : 60) * KY_SECOND_NS;
    return ky_format_duration(MAX(length_ns / unit_ns, 1) * unit_ns);
}

char *ky_describe_reach(KyRewinder *rewinder)
{
    const KyRewindStatus *status = ky_rewinder_get_status(rewinder);
    KyDashboard *dashboard = ky_rewinder_get_dashboard(rewinder);
    if (ky_dashboard_get_host(dashboard) || status->stacks.state == KY_REWIND_STARTING)
        return NULL;
    if (status->stacks.state == KY_REWIND_OFF)
        return g_strdup(_("No stacks: Rewind is off"));
    if (!ky_rewinder_has_stacks(rewinder))
        return status->stacks.state != KY_REWIND_REFUSED ? NULL : g_strdup(name_refusal());

    GString *text = g_string_new(NULL);
    g_string_printf(text,
                    status->scope == KY_SCOPE_SOME_PROCESSES ? _("%s of your own processes' stacks")
                                                             : _("%s of stacks"),
                    format_length(&status->stacks).text);
    if (status->stacks.state == KY_REWIND_REFUSED)
        g_string_append_printf(text, ", %s", _("now stopped"));
    else if (status->waits.state == KY_REWIND_RUNNING &&
             status->waits.from_ns < status->waits.to_ns)
        g_string_append_printf(text, _(", %s of waits"), format_length(&status->waits).text);
    ky_facts_add(text, _("%s of %s"), ky_format_memory(status->held_bytes).text,
                 ky_format_memory(status->limit_bytes).text);
    return g_string_free(text, FALSE);
}
