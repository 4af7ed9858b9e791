/* The analyzer window's frame: its side panes, its messages and its life. */
#include "base/file.h"
#include "config/view_file.h"
#include "ui/analyzer/window_private.h"
#include "ui/application.h"
#include "ui/file_drop.h"
#include "ui/label.h"
#include "ui/layout.h"
#include "ui/recent_traces.h"
#include "ui/shortcuts/table.h"
#include "ui/system_window.h"
#include "widgets/i18n.h"

G_DEFINE_FINAL_TYPE(KyAnalyzerWindow, ky_analyzer_window, GTK_TYPE_APPLICATION_WINDOW)

void ky_analyzer_enable(KyAnalyzerWindow *self, const char *action, gboolean is_enabled)
{
    g_simple_action_set_enabled(
        G_SIMPLE_ACTION(g_action_map_lookup_action(G_ACTION_MAP(self), action)), is_enabled);
}

void ky_analyzer_warn(KyAnalyzerWindow *self, const char *title, const KyStrings *sentences)
{
    enum { MOST_IN_BANNER = 3 };
    g_autoptr(GString) details = g_string_new(NULL);
    for (size_t i = 0; i < sentences->count; i++) {
        ky_console_add(self->console, KY_SEVERITY_WARNING, title, sentences->items[i]);
        g_autofree char *sentence = ky_displayable(sentences->items[i]);
        if (i < MOST_IN_BANNER)
            g_string_append_printf(details, "%s%s", i > 0 ? "\n" : "", sentence);
    }
    if (sentences->count > MOST_IN_BANNER) {
        const guint rest = (guint)sentences->count - MOST_IN_BANNER;
        g_string_append_c(details, '\n');
        g_string_append_printf(details,
                               KY_PLURAL("%u more is in the Diagnostic Console.",
                                         "%u more are in the Diagnostic Console.", rest),
                               rest);
    }
    if (sentences->count > 0)
        ky_banner_show(self->banner, KY_BANNER_CAUTION, title, details->str, NULL);
}

static void show_system(GSimpleAction *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED,
                        gpointer window)
{
    const KyTrace *trace = ky_document_get_trace(KY_ANALYZER_WINDOW(window)->document);
    gtk_window_present(ky_system_window_new(window, trace));
}

static void focus_explorer(GSimpleAction *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED,
                           gpointer window)
{
    KyAnalyzerWindow *self = window;
    gtk_widget_show(GTK_WIDGET(self->explorer));
    ky_explorer_focus(self->explorer);
}

static void count_problems(KyAnalyzerWindow *self)
{
    guint count = 0;
    g_object_get(self->console, "problem-count", &count, NULL);
    g_autofree char *label =
        g_strdup_printf(count > 0 ? _("Diagnostics (%u)") : _("Diagnostics"), count);
    gtk_button_set_label(self->console_button, label);
}

static void on_file_dropped(GtkWindow *window, const char *path)
{
    KyAnalyzerWindow *self = KY_ANALYZER_WINDOW(window);
    if (self->document && ky_view_file_is_profile(path))
        ky_analyzer_apply_profile_file(self, path);
    else
        ky_open_file(path);
}

static void add_pane_action(KyAnalyzerWindow *self, const char *name, gpointer pane)
{
    g_autoptr(GPropertyAction) action = g_property_action_new(name, pane, "visible");
    g_action_map_add_action(G_ACTION_MAP(self), G_ACTION(action));
}

static void fit_sidebar(KyAnalyzerWindow *self)
{
    const gboolean has_explorer = gtk_widget_get_visible(GTK_WIDGET(self->explorer));
    gtk_widget_set_vexpand(self->findings_pane, !has_explorer);
    gtk_widget_set_visible(self->sidebar,
                           has_explorer || gtk_widget_get_visible(self->findings_pane));
}

static void unrealize(GtkWidget *widget)
{
    KyAnalyzerWindow *self = KY_ANALYZER_WINDOW(widget);
    ky_job_cancel(&self->load_job);
    ky_job_cancel(&self->profile_job);
    ky_job_cancel(&self->symbols_job);
    ky_job_cancel(&self->findings_job);
    g_clear_handle_id(&self->findings_timer, g_source_remove);
    g_clear_handle_id(&self->follow_idle, g_source_remove);
    g_clear_pointer(&self->lease, ky_lease_unref);
    g_clear_handle_id(&self->load_timer, g_source_remove);
    g_clear_handle_id(&self->symbols_timer, g_source_remove);
    g_signal_handlers_disconnect_by_data(self->notebook, self);
    GTK_WIDGET_CLASS(ky_analyzer_window_parent_class)->unrealize(widget);
}

static void finalize(GObject *object)
{
    KyAnalyzerWindow *self = KY_ANALYZER_WINDOW(object);
    g_clear_object(&self->document);
    ky_lease_unref(self->lease);
    ky_findings_clear(&self->first_finding);
    g_free(self->path);
    g_free((char *)self->spelling.encoding);
    G_OBJECT_CLASS(ky_analyzer_window_parent_class)->finalize(object);
}

static void ky_analyzer_window_class_init(KyAnalyzerWindowClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = finalize;
    widget->unrealize = unrealize;
    g_type_ensure(KY_TYPE_BANNER);
    g_type_ensure(KY_TYPE_CONSOLE);
    g_type_ensure(KY_TYPE_EXPLORER);
    g_type_ensure(KY_TYPE_FINDINGS_VIEW);
    g_type_ensure(KY_TYPE_OPEN_WITH);
    gtk_widget_class_set_template_from_resource(widget, KY_RESOURCE("analyzer/window.ui"));
    gtk_widget_class_bind_template_child(widget, KyAnalyzerWindow, states);
    gtk_widget_class_bind_template_child(widget, KyAnalyzerWindow, progress_bar);
    gtk_widget_class_bind_template_child(widget, KyAnalyzerWindow, failure_title);
    gtk_widget_class_bind_template_child(widget, KyAnalyzerWindow, failure_label);
    gtk_widget_class_bind_template_child(widget, KyAnalyzerWindow, excess_label);
    gtk_widget_class_bind_template_child(widget, KyAnalyzerWindow, range_error_label);
    gtk_widget_class_bind_template_child(widget, KyAnalyzerWindow, from_entry);
    gtk_widget_class_bind_template_child(widget, KyAnalyzerWindow, to_entry);
    gtk_widget_class_bind_template_child(widget, KyAnalyzerWindow, banner);
    gtk_widget_class_bind_template_child(widget, KyAnalyzerWindow, open_with);
    gtk_widget_class_bind_template_child(widget, KyAnalyzerWindow, explorer);
    gtk_widget_class_bind_template_child(widget, KyAnalyzerWindow, console);
    gtk_widget_class_bind_template_child(widget, KyAnalyzerWindow, facts_label);
    gtk_widget_class_bind_template_child(widget, KyAnalyzerWindow, note_label);
    gtk_widget_class_bind_template_child(widget, KyAnalyzerWindow, console_button);
    gtk_widget_class_bind_template_child(widget, KyAnalyzerWindow, recent_menu);
    gtk_widget_class_bind_template_child(widget, KyAnalyzerWindow, notebook);
    gtk_widget_class_bind_template_child(widget, KyAnalyzerWindow, symbols_box);
    gtk_widget_class_bind_template_child(widget, KyAnalyzerWindow, names_button);
    gtk_widget_class_bind_template_child(widget, KyAnalyzerWindow, symbols_bar);
    gtk_widget_class_bind_template_child(widget, KyAnalyzerWindow, symbols_label);
    gtk_widget_class_bind_template_child(widget, KyAnalyzerWindow, save_button);
    gtk_widget_class_bind_template_child(widget, KyAnalyzerWindow, sidebar);
    gtk_widget_class_bind_template_child(widget, KyAnalyzerWindow, findings_pane);
    gtk_widget_class_bind_template_child(widget, KyAnalyzerWindow, findings);
    gtk_widget_class_bind_template_child(widget, KyAnalyzerWindow, stretch_label);
    gtk_widget_class_bind_template_child(widget, KyAnalyzerWindow, baseline_button);
    gtk_widget_class_bind_template_child(widget, KyAnalyzerWindow, findings_label);
}

static void ky_analyzer_window_init(KyAnalyzerWindow *self)
{
    static const GActionEntry actions[] = {
        {"system", .activate = show_system},
        {"focus-explorer", .activate = focus_explorer},
    };
    gtk_widget_init_template(GTK_WIDGET(self));
    ky_divider_remember(self->sidebar, "sidebar");
    ky_divider_remember(self->console, "console");
    ky_window_remember(GTK_WINDOW(self), KY_WINDOW_ANALYZER, NULL);
    g_action_map_add_action_entries(G_ACTION_MAP(self), actions, G_N_ELEMENTS(actions), self);
    add_pane_action(self, "explorer", self->explorer);
    add_pane_action(self, "findings", self->findings_pane);
    g_signal_connect_swapped(self->explorer, "notify::visible", G_CALLBACK(fit_sidebar), self);
    g_signal_connect_swapped(self->findings_pane, "notify::visible", G_CALLBACK(fit_sidebar), self);
    add_pane_action(self, "console", self->console);
    g_signal_connect_object(self->console, "notify::problem-count", G_CALLBACK(count_problems),
                            self, G_CONNECT_SWAPPED);
    g_menu_append_section(self->recent_menu, NULL, ky_recent_traces_get_menu());
    ky_window_accept_files(GTK_WINDOW(self), on_file_dropped);
}

static KyFinding copy_finding(const KyFinding *original)
{
    KyFinding copy = *original;
    copy.text = ky_strdup(original->text);
    copy.next_step = ky_strdup(original->next_step);
    ky_query_init_copy(&copy.evidence, &original->evidence);
    return copy;
}

static GtkWindow *new_window(GtkApplication *application, const char *path,
                             const KyLogSpelling *spelling, const KyAnalyzerStart *start)
{
    g_autofree char *name = ky_displayable(start->title ? start->title : ky_path_basename(path));
    ky_shortcuts_install(application, KY_WINDOW_ANALYZER);
    KyAnalyzerWindow *self =
        g_object_new(KY_TYPE_ANALYZER_WINDOW, "application", application, "title", name, NULL);
    self->path = g_strdup(path);
    self->lease = start->is_temporary ? ky_lease_new(path) : NULL;
    self->first_range = (KyTimeRange){start->from_ns, start->to_ns};
    if (start->finding)
        KY_ARRAY_PUSH(&self->first_finding, copy_finding(start->finding));
    self->spelling = spelling ? *spelling : (KyLogSpelling){0};
    self->spelling.encoding = g_strdup(self->spelling.encoding);
    ky_open_with_set_trace(self->open_with, path, FALSE);
    ky_analyzer_enable(self, "system", FALSE);
    ky_analyzer_set_up_file(self);
    ky_analyzer_set_up_loading(self);
    return GTK_WINDOW(self);
}

GtkWindow *ky_analyzer_window_new(GtkApplication *application, const char *path,
                                  const KyLogSpelling *spelling)
{
    return new_window(application, path, spelling, &(KyAnalyzerStart){0});
}

GtkWindow *ky_analyzer_window_new_at(GtkApplication *application, const char *path,
                                     const KyAnalyzerStart *start)
{
    return new_window(application, path, NULL, start);
}
