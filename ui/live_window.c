#include "ui/live_window.h"

#include <math.h>

#include "ui/application.h"
#include "ui/banner.h"
#include "ui/desktop.h"
#include "ui/file_drop.h"
#include "ui/label.h"
#include "ui/layout.h"
#include "ui/live_parts.h"
#include "ui/menus.h"
#include "ui/overview_page.h"
#include "ui/recent_traces.h"
#include "ui/record_button.h"
#include "ui/shortcuts/table.h"
#include "ui/traces_page.h"
#include "widgets/i18n.h"

struct _KyLiveWindow {
    GtkApplicationWindow parent;
    GtkStack *pages;
    KyOverviewPage *overview;
    GtkBox *counters, *processes, *sets, *status_bar;
    KyTracesPage *traces;
    GtkMenuButton *menu_button;
    GMenu *main_menu, *recording_menu, *recent_menu, *pages_menu, *machine_menu;
    KyRecordButton *record_button;
    KyBanner *banner;
    GtkLabel *toast;
    GtkInscription *status_text; /* a label's every change would lay the window out again */

    KyDashboard *dashboard;
    KyRecordJob *job;
    GArray *bands; /* one for each recording */
    gboolean closes_once_saved;
};

G_DEFINE_FINAL_TYPE(KyLiveWindow, ky_live_window, GTK_TYPE_APPLICATION_WINDOW)

static void show_status(KyLiveWindow *self)
{
    const gint64 held_seconds =
        (ky_dashboard_get_held_ns(self->dashboard) + KY_NS_PER_SECOND / 2) / KY_NS_PER_SECOND;
    const double own_percent =
        ky_monitor_own_cpu_percent(ky_dashboard_get_monitor(self->dashboard));
    const guint64 lost_count = ky_dashboard_get_lost_count(self->dashboard) +
                               ky_record_job_get_report(self->job)->status.file.lost_count;

    g_autoptr(GString) status = g_string_new(NULL);
    if (ky_time_view_get_paused(ky_dashboard_get_time_view(self->dashboard)))
        ky_facts_add(status, _("Paused; sampling goes on"));
    /* The Counters page has an interval of its own, and shows it. */
    if (gtk_stack_get_visible_child(self->pages) != GTK_WIDGET(self->counters)) {
        ky_facts_add(status, _("A reading every %s"),
                     ky_format_duration(ky_dashboard_get_interval_ns(self->dashboard)).text);
    }
    ky_facts_add(status, _("%s held"), ky_format_duration(held_seconds * KY_NS_PER_SECOND).text);
    ky_facts_add_lost(status, lost_count);
    if (!isnan(own_percent)) {
        g_autofree char *own = ky_measure_format_steady(KY_MEASURE_PERCENT, own_percent);
        ky_facts_add(status, _("Kymo uses %s of a core"), own);
    }
    gtk_inscription_set_text(self->status_text, status->str);
}

static void show_bands(KyLiveWindow *self)
{
    const KyGraphBand *bands = (KyGraphBand *)(void *)self->bands->data;
    ky_graph_set_bands(ky_overview_page_get_graph(self->overview), bands, self->bands->len);
    ky_dashboard_set_bands(self->dashboard, self->bands);
}

static void show_notices(KyLiveWindow *self)
{
    g_autofree char *notices =
        ky_displayable_notices(&ky_record_job_get_report(self->job)->notices);
    if (*notices)
        ky_banner_show(self->banner, KY_BANNER_CAUTION, _("Recording, but not everything"), notices,
                       NULL);
    else
        gtk_widget_hide(GTK_WIDGET(self->banner));
}

static void tell_of_start(KyLiveWindow *self, const KyJobReport *report)
{
    const KyGraphBand band = {ky_dashboard_get_now_ns(self->dashboard) - report->status.elapsed_ns,
                              G_MAXINT64, _("Recording"), FALSE};
    g_array_append_val(self->bands, band);
    show_bands(self);
    show_notices(self);
}

static void tell_of_end(KyLiveWindow *self, const KyJobReport *report)
{
    g_autofree char *cause = ky_displayable(report->error.message);
    if (!report->recording) {
        g_autofree char *details = g_strdup_printf(
            _("%s. The arrow beside Record has the folder and other options."), cause);
        ky_banner_show(self->banner, KY_BANNER_FAILURE, _("The recording could not start"), details,
                       NULL);
        return;
    }
    KyGraphBand *band = &g_array_index(self->bands, KyGraphBand, self->bands->len - 1);
    band->end_ns = band->start_ns + report->status.elapsed_ns;
    band->label = report->is_cancelled ? _("Cancelled") : _("Recorded");
    show_bands(self);
    if (report->is_cancelled) {
        ky_banner_show(self->banner, KY_BANNER_CAUTION, _("The recording was cancelled"),
                       _("Its file has been removed."), NULL);
        return;
    }

    const gboolean has_failed = report->error.code != KY_ERROR_NONE;
    g_autofree char *summary = ky_recording_summary(&report->status);
    g_autofree char *title = g_strdup_printf(
        has_failed ? _("The recording stopped early: %s") : _("Saved: %s"), summary);
    g_autofree char *notices = ky_displayable_notices(&report->notices);
    ky_banner_show(self->banner,
                   has_failed                                       ? KY_BANNER_FAILURE
                   : *notices || report->status.file.lost_count > 0 ? KY_BANNER_CAUTION
                                                                    : KY_BANNER_SUCCESS,
                   title, has_failed ? cause : notices, report->path);
    if (!report->path)
        return;

    ky_recent_traces_note(report->path);
    ky_traces_page_reveal(self->traces, report->path);

    /* The banner will not be there to read. */
    if (self->closes_once_saved) {
        g_autofree char *path = ky_displayable(report->path);
        g_autofree char *failure = g_strdup_printf(_("%s; the recording stopped there"), cause);
        if (has_failed)
            ky_desktop_tell_of_failure(failure);
        g_printerr("kymo: saved %s (%s)\n", path, summary);
    }
}

static void follow_job(KyLiveWindow *self)
{
    const KyJobReport *report = ky_record_job_get_report(self->job);
    if (report->state == KY_JOB_RECORDING)
        tell_of_start(self, report);
    if (report->state == KY_JOB_IDLE)
        tell_of_end(self, report);
    if (report->state == KY_JOB_IDLE && self->closes_once_saved)
        gtk_window_destroy(GTK_WINDOW(self));
}

static gboolean close_request(GtkWindow *window)
{
    KyLiveWindow *self = KY_LIVE_WINDOW(window);
    if (ky_record_job_get_report(self->job)->state == KY_JOB_IDLE)
        return GTK_WINDOW_CLASS(ky_live_window_parent_class)->close_request(window);
    self->closes_once_saved = TRUE;
    ky_record_job_stop(self->job);
    return TRUE;
}

static void focus_filter(GSimpleAction *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED,
                         gpointer window)
{
    KyLiveWindow *self = window;
    GtkWidget *page = gtk_stack_get_visible_child(self->pages);
    if (page == GTK_WIDGET(self->overview))
        ky_overview_page_focus_filter(self->overview);
    else if (page == GTK_WIDGET(self->traces))
        ky_traces_page_focus_filter(self->traces);
    else if (gtk_widget_get_first_child(page))
        gtk_widget_activate_action(gtk_widget_get_first_child(page), "page.find", NULL);
}

/* GTK styles and measures what is visible, and loads its icons, also on a page that is behind. */
static void hide_pages_behind(KyLiveWindow *self)
{
    for (GtkWidget *page = gtk_widget_get_first_child(GTK_WIDGET(self->pages)); page;
         page = gtk_widget_get_next_sibling(page)) {
        GtkWidget *content = gtk_widget_get_first_child(page);
        if (content && page != gtk_stack_get_visible_child(self->pages))
            gtk_widget_hide(content);
    }
}

static void show_page_in_front(KyLiveWindow *self)
{
    GtkWidget *page = gtk_stack_get_visible_child(self->pages);
    if (page && gtk_widget_get_first_child(page))
        gtk_widget_show(gtk_widget_get_first_child(page));
}

/* The Traces page has the banner's buttons itself, with the same keys. */
static void follow_page(KyLiveWindow *self)
{
    const gboolean shows_traces =
        gtk_stack_get_visible_child(self->pages) == GTK_WIDGET(self->traces);
    show_page_in_front(self);
    ky_banner_set_offers_buttons(self->banner, !shows_traces);
    if (self->dashboard)
        show_status(self);
    if (shows_traces)
        gtk_widget_grab_focus(GTK_WIDGET(self->traces));
    else if (self->dashboard && gtk_stack_get_visible_child(self->pages) == GTK_WIDGET(self->sets))
        gtk_widget_grab_focus(gtk_widget_get_first_child(GTK_WIDGET(self->sets)));
}

/* Saved traces can be opened also where the machine cannot be watched. */
static void set_up_pages(KyLiveWindow *self)
{
    static const GActionEntry find = {.name = "find", .activate = focus_filter};
    GActionMap *actions = G_ACTION_MAP(self);
    g_autoptr(GPropertyAction) page =
        g_property_action_new("page", self->pages, "visible-child-name");
    g_action_map_add_action(actions, G_ACTION(page));
    g_action_map_add_action_entries(actions, &find, 1, self);
    g_signal_connect_object(self->pages, "notify::visible-child", G_CALLBACK(follow_page), self,
                            G_CONNECT_SWAPPED);
    ky_traces_page_add_actions(self->traces, actions);
    g_menu_append_section(self->recent_menu, NULL, ky_recent_traces_get_menu());
    ky_window_accept_files(GTK_WINDOW(self), NULL);
}

static void attach_parts(KyLiveWindow *self)
{
    const KyLiveParts parts = {.window = GTK_APPLICATION_WINDOW(self),
                               .dashboard = self->dashboard,
                               .job = self->job,
                               .record_button = self->record_button,
                               .overview = self->overview,
                               .traces = self->traces,
                               .banner = self->banner,
                               .toast = self->toast,
                               .status_bar = self->status_bar,
                               .recording_menu = self->recording_menu,
                               .machine_menu = self->machine_menu,
                               .pages_menu = self->pages_menu};
    KyBoard *counters = ky_counters_attach(&parts, self->counters);
    ky_processes_attach(&parts, self->processes);
    ky_sets_attach(&parts, self->sets, counters);
    ky_rewind_attach(&parts);
    ky_remote_attach(&parts);
    ky_rights_attach(&parts);
}

static void go_live(KyLiveWindow *self)
{
    GActionMap *actions = G_ACTION_MAP(self);
    KyTimeView *view = ky_dashboard_get_time_view(self->dashboard);
    g_autoptr(GPropertyAction) pause = g_property_action_new("pause", view, "paused");
    g_action_map_add_action(actions, G_ACTION(pause));

    ky_overview_page_follow(self->overview, self->dashboard);
    ky_record_button_follow(self->record_button, self->job, actions);
    attach_parts(self);
    g_signal_connect_object(self->dashboard, "updated", G_CALLBACK(show_status), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(view, "notify::paused", G_CALLBACK(show_status), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(self->job, "state-changed", G_CALLBACK(follow_job), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(self->job, "warned", G_CALLBACK(show_notices), self, G_CONNECT_SWAPPED);
    show_status(self);
}

static void finalize(GObject *object)
{
    KyLiveWindow *self = KY_LIVE_WINDOW(object);
    g_clear_object(&self->dashboard);
    g_object_unref(self->job);
    g_array_unref(self->bands);
    G_OBJECT_CLASS(ky_live_window_parent_class)->finalize(object);
}

static void ky_live_window_class_init(KyLiveWindowClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = finalize;
    GTK_WINDOW_CLASS(class)->close_request = close_request;
    g_type_ensure(KY_TYPE_BANNER);
    g_type_ensure(KY_TYPE_OVERVIEW_PAGE);
    g_type_ensure(KY_TYPE_RECORD_BUTTON);
    g_type_ensure(KY_TYPE_TRACES_PAGE);
    gtk_widget_class_set_template_from_resource(widget, KY_RESOURCE("live_window.ui"));
    gtk_widget_class_bind_template_child(widget, KyLiveWindow, pages);
    gtk_widget_class_bind_template_child(widget, KyLiveWindow, overview);
    gtk_widget_class_bind_template_child(widget, KyLiveWindow, counters);
    gtk_widget_class_bind_template_child(widget, KyLiveWindow, processes);
    gtk_widget_class_bind_template_child(widget, KyLiveWindow, sets);
    gtk_widget_class_bind_template_child(widget, KyLiveWindow, traces);
    gtk_widget_class_bind_template_child(widget, KyLiveWindow, toast);
    gtk_widget_class_bind_template_child(widget, KyLiveWindow, menu_button);
    gtk_widget_class_bind_template_child(widget, KyLiveWindow, main_menu);
    gtk_widget_class_bind_template_child(widget, KyLiveWindow, recording_menu);
    gtk_widget_class_bind_template_child(widget, KyLiveWindow, status_bar);
    gtk_widget_class_bind_template_child(widget, KyLiveWindow, pages_menu);
    gtk_widget_class_bind_template_child(widget, KyLiveWindow, machine_menu);
    gtk_widget_class_bind_template_child(widget, KyLiveWindow, recent_menu);
    gtk_widget_class_bind_template_child(widget, KyLiveWindow, record_button);
    gtk_widget_class_bind_template_child(widget, KyLiveWindow, banner);
    gtk_widget_class_bind_template_child(widget, KyLiveWindow, status_text);
}

static void ky_live_window_init(KyLiveWindow *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    self->job = g_object_new(KY_TYPE_RECORD_JOB, NULL);
    self->bands = g_array_new(FALSE, FALSE, sizeof(KyGraphBand));
    ky_menu_button_set_menu(self->menu_button, G_MENU_MODEL(self->main_menu));
    set_up_pages(self);
}

GtkWindow *ky_live_window_new(GtkApplication *application, const char *host)
{
    ky_shortcuts_install(application, KY_WINDOW_LIVE);
    KyLiveWindow *self = g_object_new(KY_TYPE_LIVE_WINDOW, "application", application, NULL);
    KyError error;
    self->dashboard = ky_dashboard_new(host, &error);
    if (self->dashboard) {
        go_live(self);
    } else {
        g_autofree char *cause = ky_displayable(error.message);
        gtk_widget_set_sensitive(GTK_WIDGET(self->record_button), FALSE);
        ky_banner_show(self->banner, KY_BANNER_FAILURE,
                       host ? _("That machine cannot be watched")
                            : _("This machine cannot be watched"),
                       cause, NULL);
    }
    ky_window_remember(GTK_WINDOW(self), KY_WINDOW_LIVE, self->pages);
    hide_pages_behind(self);
    return GTK_WINDOW(self);
}
