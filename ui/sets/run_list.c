#include "ui/sets/run_list.h"

#include "ui/application.h"
#include "ui/job.h"
#include "ui/label.h"
#include "ui/row_list.h"
#include "ui/sets/run_window.h"
#include "widgets/i18n.h"
#include "widgets/table_view.h"

enum { STARTED, LENGTH, SIZE, FILES, OUTCOME, ABOUT, COLUMN_COUNT };
enum { MOST_RUNS = 200, MOST_FILES = 2 };

struct _KyRunList {
    GtkBox parent;
    KyTableView *table;
    GtkLabel *error_label;
    KyRowList *rows; /* the table's */
    GSimpleActionGroup *actions;
    char *set_name;
    KyRuns runs;
    KyJob *looking;
};

G_DEFINE_FINAL_TYPE(KyRunList, ky_run_list, GTK_TYPE_BOX)

typedef struct {
    char *set_name;
    KyRuns runs;
    KyError error;
} Look;

static const KyRun *selected_run(KyRunList *self)
{
    guint64 key;
    for (size_t i = 0; i < self->runs.list.count && ky_table_view_get_selected(self->table, &key);
         i++) {
        if (self->runs.list.items[i].id == key)
            return &self->runs.list.items[i];
    }
    return NULL;
}

static void update_actions(KyRunList *self)
{
    const KyRun *run = gtk_widget_get_mapped(GTK_WIDGET(self)) ? selected_run(self) : NULL;
    GActionMap *actions = G_ACTION_MAP(self->actions);
    g_object_set(g_action_map_lookup_action(actions, "report"), "enabled", run != NULL, NULL);
    g_object_set(g_action_map_lookup_action(actions, "open"), "enabled",
                 run && ky_run_newest_file(run), NULL);
}

static void append_row(KyRunList *self, const KyRun *run)
{
    g_autofree char *outcome = ky_run_outcome_text(run);
    g_autoptr(GString) about = g_string_new(self->set_name ? NULL : run->set_name);
    if (ky_run_description(run))
        g_string_append_printf(about, "%s%s", about->len > 0 ? ": " : "", ky_run_description(run));
    if (run->lost_count > 0)
        ky_facts_add_lost(about, run->lost_count);
    const KyShortText started = ky_run_start_text(run),
                      length = ky_format_duration(run->elapsed_ns);
    ky_row_list_append(
        self->rows, run->id,
        (KyViewCell[]){[STARTED] = {.text = started.text},
                       [LENGTH] = {.number = (double)run->elapsed_ns, .number_text = length.text},
                       [SIZE] = {.number = (double)run->size_bytes,
                                 .number_text = ky_format_size(run->size_bytes).text},
                       [FILES] = {.number = (double)(run->file_count - run->gone_count)},
                       [OUTCOME] = {.text = outcome},
                       [ABOUT] = {.text = about->str}});
}

/* The selection moves on to a new run if it was on the newest. */
static void show_runs(KyRunList *self, KyRuns *runs)
{
    const KyRun *selected = selected_run(self);
    const gboolean follows = !selected || selected == self->runs.list.items;
    const uint32_t newest_id = self->runs.list.count > 0 ? self->runs.list.items[0].id : 0;
    const KyRuns former = self->runs;
    self->runs = *runs;
    *runs = former;
    ky_row_list_keep_last(self->rows, 0);
    for (size_t i = 0; i < self->runs.list.count; i++)
        append_row(self, &self->runs.list.items[i]);
    ky_table_model_emit_changed(KY_TABLE_MODEL(self->rows));
    if (follows && self->runs.list.count > 0 && self->runs.list.items[0].id != newest_id)
        ky_table_view_select(self->table, self->runs.list.items[0].id);
    update_actions(self);
}

static void read_log(gpointer data, const KyCancel *cancel G_GNUC_UNUSED)
{
    Look *look = data;
    ky_runs_list(&(KyRunsRequest){look->set_name, MOST_RUNS, MOST_FILES}, &look->runs,
                 &look->error);
}

static void take_look(gpointer list, gpointer data)
{
    KyRunList *self = list;
    Look *look = data;
    const KyStrings *warnings = &look->runs.warnings;
    ky_label_show_sentence(self->error_label,
                           warnings->count > 0 ? warnings->items[0] : look->error.message);
    g_object_set(
        self->table, "empty-text",
        self->set_name ? _("This set has not run yet") : _("Nothing has been recorded yet"), NULL);
    show_runs(self, &look->runs);
}

static void clear_look(gpointer data)
{
    Look *look = data;
    g_free(look->set_name);
    ky_runs_clear(&look->runs);
}

void ky_run_list_look(KyRunList *self, const char *set_name)
{
    static const KyJobKind kind = {read_log, take_look, clear_look, KY_JOB_BLOCKING};
    if (g_strcmp0(set_name, self->set_name) != 0) {
        KyRuns none = {0};
        ky_string_set(&self->set_name, set_name);
        g_object_set(self->table, "empty-text", "", NULL);
        show_runs(self, &none);
        ky_runs_clear(&none);
    } else if (self->looking) {
        return;
    }
    Look *look = g_new0(Look, 1);
    look->set_name = g_strdup(set_name);
    ky_job_start(&self->looking, &kind, self, look);
}

static void show_report(KyRunList *self)
{
    ky_run_window_show(selected_run(self)->id);
}

static void open_newest_file(KyRunList *self)
{
    ky_open_file(ky_run_newest_file(selected_run(self))->path);
}

static void add_action(KyRunList *self, const char *name, GCallback activate)
{
    g_autoptr(GSimpleAction) action = g_simple_action_new(name, NULL);
    g_signal_connect_object(action, "activate", activate, self, G_CONNECT_SWAPPED);
    g_action_map_add_action(G_ACTION_MAP(self->actions), G_ACTION(action));
}

void ky_run_list_add_actions(KyRunList *self, GtkWidget *window)
{
    gtk_widget_insert_action_group(window, "runs", G_ACTION_GROUP(self->actions));
}

static void finalize(GObject *object)
{
    KyRunList *self = KY_RUN_LIST(object);
    ky_job_cancel(&self->looking);
    ky_runs_clear(&self->runs);
    g_object_unref(self->actions);
    free(self->set_name);
    G_OBJECT_CLASS(ky_run_list_parent_class)->finalize(object);
}

static void ky_run_list_class_init(KyRunListClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = finalize;
    g_type_ensure(KY_TYPE_TABLE_VIEW);
    gtk_widget_class_set_template_from_resource(widget, KY_RESOURCE("sets/run_list.ui"));
    gtk_widget_class_bind_template_child(widget, KyRunList, table);
    gtk_widget_class_bind_template_child(widget, KyRunList, error_label);
}

static void ky_run_list_init(KyRunList *self)
{
    static const KyTableViewColumn columns[] = {
        [STARTED] = {N_("Started"), KY_CELL_TEXT, .width_chars = 18},
        [LENGTH] = {N_("Length"), KY_CELL_NUMBER, .width_chars = 11},
        [SIZE] = {N_("Size"), KY_CELL_NUMBER, .measure = KY_MEASURE_BYTES},
        [FILES] = {N_("Files"), KY_CELL_ID, .width_chars = 5},
        [OUTCOME] = {N_("Outcome"), KY_CELL_TEXT, .width_chars = 16, .expand = TRUE},
        [ABOUT] = {N_("About"), KY_CELL_TEXT, .width_chars = 10, .expand = TRUE},
    };
    gtk_widget_init_template(GTK_WIDGET(self));
    g_autoptr(KyRowList) rows = ky_row_list_new(COLUMN_COUNT);
    self->rows = rows;
    ky_table_view_set_columns(self->table, columns, COLUMN_COUNT);
    g_object_set(self->table, "model", rows, NULL);

    self->actions = g_simple_action_group_new();
    add_action(self, "report", G_CALLBACK(show_report));
    add_action(self, "open", G_CALLBACK(open_newest_file));
    update_actions(self);
    g_signal_connect_object(self->table, "row-activated", G_CALLBACK(show_report), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(self->table, "selection-changed", G_CALLBACK(update_actions), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_after(self, "map", G_CALLBACK(update_actions), NULL);
    g_signal_connect_after(self, "unmap", G_CALLBACK(update_actions), NULL);
}
