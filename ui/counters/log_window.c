#include "ui/counters/log_window.h"

#include "base/file.h"
#include "counter/encoding.h"
#include "ui/analyzer/window.h"
#include "ui/application.h"
#include "ui/banner.h"
#include "ui/counters/counter_view.h"
#include "ui/counters/form.h"
#include "ui/counters/layout_store.h"
#include "ui/counters/log_source.h"
#include "ui/file_drop.h"
#include "ui/job.h"
#include "ui/label.h"
#include "ui/layout.h"
#include "ui/recent_traces.h"
#include "ui/shortcuts/table.h"
#include "widgets/i18n.h"

#define UNUSED G_GNUC_UNUSED

enum { PROGRESS_MS = 100 };

static const char *const date_orders[] = {N_("Automatic"), N_("Month, day, year"),
                                          N_("Day, month, year"), N_("Year, month, day"), NULL};
static const char *const decimal_marks[] = {N_("Automatic"), N_("Point, as in 1.5"),
                                            N_("Comma, as in 1,5"), NULL};

struct _KyLogWindow {
    GtkApplicationWindow parent;
    KyBanner *banner;
    GtkWidget *read_as_button;
    GtkStack *states;
    GtkBox *content;
    GtkProgressBar *progress_bar;
    GtkLabel *failure_title, *failure_label, *facts_label;
    GtkMenuButton *menu_button;
    GMenu *main_menu, *recent_menu, *view_menu;

    char *path, *encoding;
    int date_order, decimal_mark; /* places in the lists above */
    KyJob *job;
    guint timer;
    KyBoard *board;
    KyCounterView *view;
};

G_DEFINE_FINAL_TYPE(KyLogWindow, ky_log_window, GTK_TYPE_APPLICATION_WINDOW)

typedef struct {
    char *path;
    KyLogSpelling spelling; /* it owns the encoding */
    _Atomic double progress;
    KyLogSource *source;
    KyError error;
} Loading;

static void load(gpointer data, const KyCancel *cancel)
{
    Loading *loading = data;
    const KyLogOptions options = {loading->spelling, .cancel = cancel,
                                  .progress = &loading->progress};
    KyCounterLog *log = ky_counter_log_read(loading->path, &options, &loading->error);
    if (log)
        loading->source = ky_log_source_new_take(log);
}

static void show_facts(KyLogWindow *self)
{
    KyCounterSource *source = self->board->source;
    const KyCounterLog *log = ky_log_source_get_log(KY_LOG_SOURCE(source));
    const char *host = KY_COUNTER_SOURCE_GET_IFACE(source)->get_origin(source).host;
    size_t added_count = 0;
    for (size_t i = 0; i < self->board->rows.count; i++)
        added_count += self->board->rows.items[i].series.history != NULL;
    gint64 first_ns, last_ns;
    ky_time_view_get_extent(self->board->time_view, &first_ns, &last_ns);

    g_autoptr(GString) facts = g_string_new(NULL);
    ky_facts_add(
        facts,
        KY_PLURAL("%zu of %zu counter added", "%zu of %zu counters added", log->series.count),
        added_count, log->series.count);
    ky_facts_add(facts, KY_PLURAL("%zu row over %s", "%zu rows over %s", log->times.count),
                 log->times.count, ky_format_duration(last_ns).text);
    const char *const more[] = {host, log->zone.name, log->description};
    for (gsize i = 0; i < G_N_ELEMENTS(more); i++) {
        if (more[i] && *more[i])
            g_string_append_printf(facts, " · %s", more[i]);
    }
    g_autofree char *shown = ky_displayable(facts->str);
    gtk_label_set_text(self->facts_label, shown);
}

/* A message's last clause may name an option of the command line, which here is a dialog. */
static char *reword(const char *message)
{
    const char *clause = g_strrstr(message, "; ");
    const gboolean names_option =
        clause && (strstr(clause, "--encoding") || strstr(clause, "--date-order") ||
                   strstr(clause, "--decimal"));
    return names_option ? ky_strdup_printf(_("%.*s; Read As can change that"),
                                           (int)(clause - message), message)
                        : ky_strdup(message);
}

static void show_warnings(KyLogWindow *self, const KyCounterLog *log)
{
    KyStrings sentences = {0};
    for (size_t i = log->warnings.count; i-- > 0;) {
        g_autofree char *predicate = reword(log->warnings.items[i]);
        KY_ARRAY_PUSH(&sentences, ky_strdup_printf("It %s.", predicate));
    }
    g_autofree char *details = ky_displayable_notices(&sentences);
    if (sentences.count > 0)
        ky_banner_show(self->banner, KY_BANNER_CAUTION, _("Check how this log was read"), details,
                       NULL);
    gtk_widget_set_visible(self->read_as_button, log->format != KY_LOG_BINARY);
    ky_strings_clear(&sentences);
}

static gboolean shows_all_it_names(KyBoard *board)
{
    for (size_t i = 0; i < board->rows.count; i++) {
        if (!board->rows.items[i].series.history)
            return FALSE;
    }
    return board->rows.count > 0;
}

/* GTK keeps the pages of submenus that are gone, so the whole popover is made anew. */
static void show_view_menu(KyLogWindow *self)
{
    gtk_menu_button_set_menu_model(self->menu_button, NULL);
    g_menu_append_submenu(self->view_menu, _("Cou_nters"), ky_counter_view_get_menu(self->view));
    gtk_menu_button_set_menu_model(self->menu_button, G_MENU_MODEL(self->main_menu));
}

/* A log that is read again keeps its layout, unless its counters' names have changed. */
static void show_log(KyLogWindow *self, KyLogSource *source)
{
    g_autoptr(KyBoard) old = self->board;
    self->board = ky_board_new(KY_COUNTER_SOURCE(source));
    if (old)
        ky_board_set_layout(self->board, &old->layout);
    if (!shows_all_it_names(self->board)) {
        KyCounterLayout layout;
        ky_log_source_suggest_layout(source, &layout);
        ky_board_set_layout(self->board, &layout);
        ky_counter_layout_clear(&layout);
    }
    self->view = ky_counter_view_new(self->board, G_ACTION_MAP(self));
    gtk_box_append(self->content, GTK_WIDGET(self->view));
    show_view_menu(self);
    g_signal_connect_object(self->board, "layout-changed", G_CALLBACK(show_facts), self,
                            G_CONNECT_SWAPPED);
    show_facts(self);
    show_warnings(self, ky_log_source_get_log(source));
    ky_recent_traces_note(self->path);
    gtk_stack_set_visible_child_name(self->states, "loaded");
}

static void conclude(gpointer window, gpointer data)
{
    KyLogWindow *self = window;
    const Loading *loading = data;
    g_clear_handle_id(&self->timer, g_source_remove);
    if (loading->source) {
        show_log(self, loading->source);
        return;
    }
    g_autofree char *message = reword(loading->error.message), *cause = ky_displayable(message);
    const gboolean is_cancelled = loading->error.code == KY_ERROR_CANCELLED;
    gtk_label_set_text(self->failure_title,
                       is_cancelled ? _("Reading was cancelled") : _("This log cannot be opened"));
    ky_label_show(self->failure_label, is_cancelled ? NULL : cause);
    gtk_stack_set_visible_child_name(self->states, "failed");
}

static void clear_loading(gpointer data)
{
    Loading *loading = data;
    g_clear_object(&loading->source);
    g_free(loading->path);
    g_free((char *)loading->spelling.encoding);
}

static gboolean show_progress(gpointer window)
{
    KyLogWindow *self = window;
    gtk_progress_bar_set_fraction(self->progress_bar,
                                  ((const Loading *)ky_job_data(self->job))->progress);
    return G_SOURCE_CONTINUE;
}

static KyLogSpelling spelling_of(KyLogWindow *self)
{
    static const char marks[] = {'\0', '.', ','};
    return (KyLogSpelling){self->encoding, (KyDateOrder)self->date_order,
                           marks[self->decimal_mark]};
}

static void start_loading(KyLogWindow *self)
{
    static const KyJobKind kind = {load, conclude, clear_loading, KY_JOB_BLOCKING};
    Loading *loading = g_new0(Loading, 1);
    loading->path = g_strdup(self->path);
    loading->spelling = spelling_of(self);
    loading->spelling.encoding = g_strdup(self->encoding);
    ky_job_start(&self->job, &kind, self, loading);
    if (!self->timer)
        self->timer = g_timeout_add(PROGRESS_MS, show_progress, self);

    g_menu_remove_all(self->view_menu);
    if (self->view)
        gtk_box_remove(self->content, GTK_WIDGET(g_steal_pointer(&self->view)));
    gtk_widget_hide(GTK_WIDGET(self->banner));
    gtk_label_set_text(self->facts_label, "");
    gtk_progress_bar_set_fraction(self->progress_bar, 0);
    gtk_stack_set_visible_child_name(self->states, "loading");
}

static gboolean accept_spelling(gpointer window, const char *const *texts, KyError *error)
{
    KyLogWindow *self = window;
    if ((*texts[0] && !ky_encoding_check(texts[0], error)) ||
        !ky_parse_choice(texts[1], date_orders, &self->date_order, error) ||
        !ky_parse_choice(texts[2], decimal_marks, &self->decimal_mark, error))
        return FALSE;
    ky_string_set(&self->encoding, *texts[0] ? texts[0] : NULL);
    start_loading(self);
    return TRUE;
}

static void ask_for_spelling(KyLogWindow *self)
{
    const KyForm form = {
        _("Read As"),
        _("_Read"),
        _("A text log does not say how it is written. Usual encodings are utf-8, "
          "windows-1252 (Western), windows-1250 (Central European), windows-1251 "
          "(Cyrillic), shift_jis, gbk and big5."),
        {{_("_Encoding"), self->encoding, _("Automatic"), NULL},
         {_("_Date order"), date_orders[self->date_order], NULL, date_orders},
         {_("Decimal _mark"), decimal_marks[self->decimal_mark], NULL, decimal_marks}},
        accept_spelling};
    ky_form_show(self, &form);
}

static void act(GSimpleAction *action, GVariant *parameter UNUSED, gpointer window)
{
    KyLogWindow *self = window;
    const char *name = g_action_get_name(G_ACTION(action));
    const KyLogSpelling spelling = spelling_of(self);
    if (g_str_equal(name, "read-as"))
        ask_for_spelling(self);
    else if (g_str_equal(name, "read-again"))
        start_loading(self);
    else if (g_str_equal(name, "analyze"))
        gtk_window_present(
            ky_analyzer_window_new(gtk_window_get_application(window), self->path, &spelling));
    else if (g_str_equal(name, "cancel-loading") && self->job)
        ky_job_cut_short(self->job);
    else if (g_str_equal(name, "find") && self->view)
        gtk_widget_activate_action(GTK_WIDGET(self->view), "page.find", NULL);
}

static void unrealize(GtkWidget *widget)
{
    KyLogWindow *self = KY_LOG_WINDOW(widget);
    ky_job_cancel(&self->job);
    g_clear_handle_id(&self->timer, g_source_remove);
    GTK_WIDGET_CLASS(ky_log_window_parent_class)->unrealize(widget);
}

static void finalize(GObject *object)
{
    KyLogWindow *self = KY_LOG_WINDOW(object);
    g_clear_object(&self->board);
    g_free(self->path);
    free(self->encoding);
    G_OBJECT_CLASS(ky_log_window_parent_class)->finalize(object);
}

static void ky_log_window_class_init(KyLogWindowClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = finalize;
    widget->unrealize = unrealize;
    g_type_ensure(KY_TYPE_BANNER);
    gtk_widget_class_set_template_from_resource(widget, KY_RESOURCE("counters/log_window.ui"));
    gtk_widget_class_bind_template_child(widget, KyLogWindow, banner);
    gtk_widget_class_bind_template_child(widget, KyLogWindow, read_as_button);
    gtk_widget_class_bind_template_child(widget, KyLogWindow, states);
    gtk_widget_class_bind_template_child(widget, KyLogWindow, content);
    gtk_widget_class_bind_template_child(widget, KyLogWindow, progress_bar);
    gtk_widget_class_bind_template_child(widget, KyLogWindow, failure_title);
    gtk_widget_class_bind_template_child(widget, KyLogWindow, failure_label);
    gtk_widget_class_bind_template_child(widget, KyLogWindow, facts_label);
    gtk_widget_class_bind_template_child(widget, KyLogWindow, recent_menu);
    gtk_widget_class_bind_template_child(widget, KyLogWindow, view_menu);
    gtk_widget_class_bind_template_child(widget, KyLogWindow, main_menu);
    gtk_widget_class_bind_template_child(widget, KyLogWindow, menu_button);
}

static void ky_log_window_init(KyLogWindow *self)
{
    static const GActionEntry actions[] = {
        {"read-as", .activate = act}, {"read-again", .activate = act},
        {"analyze", .activate = act}, {"cancel-loading", .activate = act},
        {"find", .activate = act},
    };
    gtk_widget_init_template(GTK_WIDGET(self));
    ky_window_remember(GTK_WINDOW(self), KY_WINDOW_LOG, NULL);
    g_action_map_add_action_entries(G_ACTION_MAP(self), actions, G_N_ELEMENTS(actions), self);
    g_menu_append_section(self->recent_menu, NULL, ky_recent_traces_get_menu());
    GtkWidget *dismiss_button = gtk_widget_get_last_child(GTK_WIDGET(self->banner));
    gtk_widget_insert_before(self->read_as_button, GTK_WIDGET(self->banner), dismiss_button);
    ky_window_accept_files(GTK_WINDOW(self), NULL);
}

GtkWindow *ky_log_window_new(GtkApplication *application, const char *path)
{
    g_autofree char *title = ky_displayable(ky_path_basename(path));
    ky_shortcuts_install(application, KY_WINDOW_LOG);
    KyLogWindow *self =
        g_object_new(KY_TYPE_LOG_WINDOW, "application", application, "title", title, NULL);
    self->path = g_strdup(path);
    ky_layout_store_read(NULL, NULL);
    start_loading(self);
    return GTK_WINDOW(self);
}
