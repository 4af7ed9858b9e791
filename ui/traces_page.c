#include "ui/traces_page.h"

#include <math.h>

#include "base/clock.h"
#include "base/file.h"
#include "ui/application.h"
#include "ui/desktop.h"
#include "ui/filter.h"
#include "ui/folders.h"
#include "ui/label.h"
#include "ui/open_with.h"
#include "ui/preferences/store.h"
#include "ui/recent_traces.h"
#include "ui/rename_button.h"
#include "ui/row_list.h"
#include "ui/trace_shelf.h"
#include "widgets/i18n.h"

enum { NAME, NOTE, STARTED, LENGTH, SIZE, FOLDER, COLUMN_COUNT };

struct _KyTracesPage {
    GtkBox parent;
    GtkStack *states;
    GtkWidget *tools, *filter_entry;
    GtkLabel *empty_label, *problem_label;
    KyOpenWith *open_with;
    KyRenameButton *rename_button;
    KyTableView *table;

    KyTraceShelf *shelf;
    KyRowList *rows; /* the table's */
    GPtrArray *actions;
    char *selected_path, *wanted_path;
};

G_DEFINE_FINAL_TYPE(KyTracesPage, ky_traces_page, GTK_TYPE_BOX)

static void follow_selection(KyTracesPage *self)
{
    GPtrArray *traces = ky_trace_shelf_get_traces(self->shelf);
    const char *path = NULL;
    guint64 key;
    for (guint i = 0; i < traces->len && ky_table_view_get_selected(self->table, &key); i++) {
        const KyShelvedTrace *trace = traces->pdata[i];
        path = trace->key == key ? trace->path : path;
    }
    if (path && g_strcmp0(path, self->selected_path) != 0) {
        ky_open_with_set_trace(self->open_with, path, FALSE);
        ky_rename_button_set_trace(self->rename_button, path);
    }
    ky_string_set(&self->selected_path, path);
    gtk_widget_set_sensitive(self->tools, path != NULL);
    for (guint i = 0; i < self->actions->len; i++)
        g_simple_action_set_enabled(self->actions->pdata[i],
                                    path && gtk_widget_get_mapped(GTK_WIDGET(self)));
}

static char *shorten_folder(const char *path)
{
    const char *home = g_get_home_dir();
    g_autofree char *folder = g_path_get_dirname(path);
    const char *rest = g_str_has_prefix(folder, home) ? folder + strlen(home) : NULL;
    return rest && (*rest == '\0' || *rest == '/') ? g_strconcat("~", rest, NULL)
                                                   : g_strdup(folder);
}

static void append_row(KyTracesPage *self, const KyShelvedTrace *trace)
{
    const KyTraceHead *head = &trace->head;
    const gboolean has_head = !trace->failure && !trace->is_counter_log;
    const gboolean is_whole = has_head && head->duration_ns >= 0;
    const KyShortText started = ky_format_local(
        !has_head ? KY_FILETIME_UNIX_EPOCH + CLAMP(trace->modified_us, 0, G_MAXINT64 / 20) * 10
                  : head->start_filetime,
        "%Y-%m-%d %H:%M:%S");
    g_autofree char *folder = shorten_folder(trace->path);
    g_autofree char *note =
        trace->failure          ? g_strdup_printf(_("Unreadable: %s"), trace->failure)
        : trace->is_counter_log ? g_strdup(_("Counter log, last written at this time"))
        : is_whole
            ? g_strdup(head->note)
            : g_strdup_printf(head->note ? _("Unfinished: %s") : _("Unfinished"), head->note);
    const double seconds = is_whole ? (double)head->duration_ns / KY_NS_PER_SECOND : NAN;
    ky_row_list_append(
        self->rows, trace->key,
        (KyViewCell[]){[NAME] = {.text = ky_path_basename(trace->path)},
                       [NOTE] = {note, .dimmed = !is_whole},
                       [STARTED] = {.text = started.text},
                       [LENGTH] = {.number = seconds},
                       [SIZE] = {.number = (double)trace->size_bytes,
                                 .number_text = ky_format_size(trace->size_bytes).text},
                       [FOLDER] = {folder, .dimmed = TRUE}});
}

static void select_wanted(KyTracesPage *self)
{
    const guint64 key = self->wanted_path ? ky_trace_shelf_key(self->wanted_path) : 0;
    if (self->wanted_path && ky_row_list_find(self->rows, key)) {
        ky_table_view_select(self->table, key);
        g_clear_pointer(&self->wanted_path, free);
    }
}

static void show_traces(KyTracesPage *self)
{
    GPtrArray *traces = ky_trace_shelf_get_traces(self->shelf);
    const gboolean was_empty = !ky_table_view_get_shown_count(self->table) &&
                               *gtk_editable_get_text(GTK_EDITABLE(self->filter_entry)) == '\0';
    ky_row_list_keep_last(self->rows, 0);
    for (guint i = 0; i < traces->len; i++)
        append_row(self, traces->pdata[i]);
    ky_table_model_emit_changed(KY_TABLE_MODEL(self->rows));
    gtk_stack_set_visible_child_name(self->states, traces->len > 0 ? "list" : "empty");
    if (was_empty && traces->len > 0)
        ky_table_view_select(self->table, ky_table_view_get_shown_key(self->table, 0));
    select_wanted(self);
    follow_selection(self);

    g_autofree char *problems = ky_displayable_notices(ky_trace_shelf_get_problems(self->shelf));
    ky_label_show(self->problem_label, problems);
}

void ky_traces_page_reveal(KyTracesPage *self, const char *path)
{
    ky_string_set(&self->wanted_path, path);
    select_wanted(self);
    if (gtk_widget_get_mapped(GTK_WIDGET(self)))
        ky_trace_shelf_look_now(self->shelf);
}

static void on_renamed(KyTracesPage *self, const char *path, const char *new_path)
{
    ky_recent_traces_move(path, new_path);
    ky_table_view_unselect(self->table);
    gtk_editable_set_text(GTK_EDITABLE(self->filter_entry), "");
    ky_traces_page_reveal(self, new_path);
    gtk_widget_grab_focus(GTK_WIDGET(self->table));
}

static void open_selected(KyTracesPage *self)
{
    if (self->selected_path)
        ky_open_file(self->selected_path);
}

static void act(GSimpleAction *action, GVariant *parameter G_GNUC_UNUSED, gpointer page)
{
    KyTracesPage *self = page;
    const char *name = g_action_get_name(G_ACTION(action));
    g_autoptr(GFile) file = g_file_new_for_path(self->selected_path);
    if (g_str_equal(name, "open-trace"))
        open_selected(self);
    else if (g_str_equal(name, "rename-trace"))
        ky_rename_button_ask(self->rename_button);
    else
        ky_desktop_show_in_folder(GTK_WINDOW(gtk_widget_get_root(page)), file);
}

void ky_traces_page_add_actions(KyTracesPage *self, GActionMap *actions)
{
    static const char *const names[] = {"open-trace", "rename-trace", "show-trace"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        GSimpleAction *action = g_simple_action_new(names[i], NULL);
        g_signal_connect_object(action, "activate", G_CALLBACK(act), self, 0);
        g_action_map_add_action(actions, G_ACTION(action));
        g_ptr_array_add(self->actions, action);
    }
    follow_selection(self);
}

void ky_traces_page_focus_filter(KyTracesPage *self)
{
    if (gtk_widget_get_mapped(self->filter_entry))
        gtk_widget_grab_focus(self->filter_entry);
}

/* Files are looked at only while the page is in view. */
static void follow_visibility(KyTracesPage *self)
{
    ky_trace_shelf_set_watching(self->shelf, gtk_widget_get_mapped(GTK_WIDGET(self)));
    follow_selection(self);
}

static gboolean grab_focus(GtkWidget *widget)
{
    GtkWidget *table = GTK_WIDGET(KY_TRACES_PAGE(widget)->table);
    return gtk_widget_get_mapped(table) && gtk_widget_grab_focus(table);
}

static void finalize(GObject *object)
{
    KyTracesPage *self = KY_TRACES_PAGE(object);
    g_object_unref(self->shelf);
    g_ptr_array_unref(self->actions);
    free(self->selected_path);
    free(self->wanted_path);
    G_OBJECT_CLASS(ky_traces_page_parent_class)->finalize(object);
}

static void ky_traces_page_class_init(KyTracesPageClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = finalize;
    widget->grab_focus = grab_focus;
    g_type_ensure(KY_TYPE_OPEN_WITH);
    g_type_ensure(KY_TYPE_RENAME_BUTTON);
    g_type_ensure(KY_TYPE_TABLE_VIEW);
    gtk_widget_class_set_template_from_resource(widget, KY_RESOURCE("traces_page.ui"));
    gtk_widget_class_bind_template_child(widget, KyTracesPage, states);
    gtk_widget_class_bind_template_child(widget, KyTracesPage, tools);
    gtk_widget_class_bind_template_child(widget, KyTracesPage, filter_entry);
    gtk_widget_class_bind_template_child(widget, KyTracesPage, empty_label);
    gtk_widget_class_bind_template_child(widget, KyTracesPage, problem_label);
    gtk_widget_class_bind_template_child(widget, KyTracesPage, open_with);
    gtk_widget_class_bind_template_child(widget, KyTracesPage, rename_button);
    gtk_widget_class_bind_template_child(widget, KyTracesPage, table);
}

static void listen_to(KyTracesPage *self, gpointer source, const char *signal, GCallback handler)
{
    g_signal_connect_object(source, signal, handler, self, G_CONNECT_SWAPPED | G_CONNECT_AFTER);
}

static void name_folder(KyTracesPage *self)
{
    g_autofree char *folder = ky_usual_trace_folder(), *shown = ky_displayable(folder);
    g_autofree char *advice =
        g_strdup_printf(_("Recordings are saved in %s and listed here, with the "
                          "traces that you open or drop on this window."),
                        shown);
    gtk_label_set_text(self->empty_label, advice);
}

static void ky_traces_page_init(KyTracesPage *self)
{
    static const KyTableViewColumn columns[] = {
        [NAME] = {N_("Name"), KY_CELL_TEXT, .width_chars = 30, .expand = TRUE},
        [NOTE] = {N_("Note"), KY_CELL_TEXT, .width_chars = 20, .expand = TRUE},
        [STARTED] = {N_("Started"), KY_CELL_TEXT, .width_chars = 18},
        [LENGTH] = {N_("Length"), KY_CELL_NUMBER, .measure = KY_MEASURE_SECONDS},
        [SIZE] = {N_("Size"), KY_CELL_NUMBER, .measure = KY_MEASURE_BYTES},
        [FOLDER] = {N_("Folder"), KY_CELL_TEXT, .width_chars = 16},
    };
    gtk_widget_init_template(GTK_WIDGET(self));
    self->shelf = g_object_new(KY_TYPE_TRACE_SHELF, NULL);
    self->actions = g_ptr_array_new_with_free_func(g_object_unref);
    g_autoptr(KyRowList) rows = ky_row_list_new(COLUMN_COUNT);
    self->rows = rows;
    ky_table_view_set_columns(self->table, columns, COLUMN_COUNT);
    g_object_set(self->table, "model", rows, NULL);
    ky_table_view_sort(self->table, STARTED, GTK_SORT_DESCENDING);
    ky_connect_filter(self->filter_entry, self->table);

    GtkEventController *keys = gtk_shortcut_controller_new();
    gtk_shortcut_controller_set_scope(GTK_SHORTCUT_CONTROLLER(keys), GTK_SHORTCUT_SCOPE_GLOBAL);
    gtk_shortcut_controller_add_shortcut(
        GTK_SHORTCUT_CONTROLLER(keys), gtk_shortcut_new(gtk_keyval_trigger_new(GDK_KEY_F2, 0),
                                                        gtk_named_action_new("win.rename-trace")));
    gtk_widget_add_controller(GTK_WIDGET(self), keys);

    name_folder(self);
    listen_to(self, ky_preference_store_get(), "changed", G_CALLBACK(name_folder));

    listen_to(self, self->shelf, "changed", G_CALLBACK(show_traces));
    listen_to(self, self->table, "selection-changed", G_CALLBACK(follow_selection));
    listen_to(self, self->table, "row-activated", G_CALLBACK(open_selected));
    listen_to(self, self->rename_button, "renamed", G_CALLBACK(on_renamed));
    listen_to(self, self, "map", G_CALLBACK(follow_visibility));
    listen_to(self, self, "unmap", G_CALLBACK(follow_visibility));
}
