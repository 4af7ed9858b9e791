#include "ui/counters/add_counters_dialog.h"

#include "ui/application.h"
#include "ui/counters/counter_browser.h"
#include "ui/counters/pick_list.h"
#include "ui/job.h"
#include "ui/label.h"
#include "widgets/i18n.h"

enum { MOST_ADDED_AT_ONCE = 1000 };

struct _KyAddCountersDialog {
    GtkWindow parent;
    KyCounterBrowser *browser;
    KyPickList *added_list;
    GtkEditable *path_entry;
    GtkDropDown *graph_choice;
    GtkStringList *graph_names;
    GtkWidget *graph_label, *remove_button;
    GtkLabel *outcome;

    KyBoard *board;
    gboolean is_path_typed;
    KyJob *checking;
    KyStrings typed; /* paths that wait to be checked, in order */
    gboolean closes_when_checked;
};

G_DEFINE_FINAL_TYPE(KyAddCountersDialog, ky_add_counters_dialog, GTK_TYPE_WINDOW)

static void show_outcome(KyAddCountersDialog *self, const char *text, gboolean is_error)
{
    g_autofree char *shown = ky_displayable(text);
    gtk_label_set_text(self->outcome, shown);
    gtk_widget_set_tooltip_text(GTK_WIDGET(self->outcome), shown);
    gtk_widget_set_css_classes(GTK_WIDGET(self->outcome),
                               (const char *[]){is_error ? "error" : "dim-label", NULL});
}

static void show_board(KyAddCountersDialog *self)
{
    const KyCounterLayout *layout = &self->board->layout;
    guint last = G_MAXUINT;
    for (guint i = 0; i < layout->choices.count; i++) {
        const KyCounterChoice *choice = &layout->choices.items[i];
        g_autofree char *text = layout->graphs.count > 1
                                    ? g_strdup_printf("%zu: %s", choice->graph + 1, choice->path)
                                    : g_strdup(choice->path);
        if (!choice->is_left_out)
            ky_pick_list_offer(self->added_list, text, last = i);
    }
    ky_pick_list_fill(self->added_list, gtk_widget_get_mapped(GTK_WIDGET(self)) ? last : 0,
                      _("Nothing yet"));
    gtk_widget_set_sensitive(self->remove_button, last != G_MAXUINT);

    GListModel *names = G_LIST_MODEL(self->graph_names);
    for (guint count; (count = g_list_model_get_n_items(names)) <= layout->graphs.count;) {
        g_autofree char *name = g_strdup_printf(_("Graph %u"), count);
        gtk_string_list_splice(self->graph_names, count - 1, 0, (const char *[]){name, NULL});
    }
    gtk_drop_down_set_selected(self->graph_choice, (guint)self->board->active_graph);
}

static void add_paths(KyAddCountersDialog *self, const KyStrings *paths)
{
    KyCounterLayout *layout = &self->board->layout;
    const size_t graph = gtk_drop_down_get_selected(self->graph_choice);
    KyError error;
    gboolean is_added = graph < layout->graphs.count || ky_counter_layout_add_graph(layout, &error);
    for (size_t i = 0; is_added && i < paths->count; i++)
        is_added = ky_counter_layout_add(layout, paths->items[i], graph, &error) != NULL;
    self->board->active_graph = graph;
    ky_board_commit(self->board);
    g_autofree char *news =
        paths->count == 1
            ? g_strdup_printf(_("Added %s"), paths->items[0])
            : g_strdup_printf(KY_PLURAL("Added %zu counter", "Added %zu counters", paths->count),
                              paths->count);
    show_outcome(self, is_added ? news : error.message, !is_added);
}

static void add_picked(KyAddCountersDialog *self)
{
    KyStrings paths = {0};
    const size_t count = ky_counter_browser_list_paths(self->browser, &paths, MOST_ADDED_AT_ONCE);
    if (count == 0)
        show_outcome(self, _("Pick a counter and an instance, or type a path."), TRUE);
    else if (count > MOST_ADDED_AT_ONCE)
        show_outcome(self, _("At most 1,000 can be picked at once. Pick “All” instead."), TRUE);
    else
        add_paths(self, &paths);
    ky_strings_clear(&paths);
}

typedef struct {
    KyCounterSource *source;
    char *text;
    KyText spelling;
    gboolean is_sound;
    KyError error;
} Checking;

static void check(gpointer data, const KyCancel *cancel G_GNUC_UNUSED)
{
    Checking *checking = data;
    checking->is_sound =
        KY_COUNTER_SOURCE_GET_IFACE(checking->source)
            ->check(checking->source, checking->text, &checking->spelling, &checking->error);
}

static void check_next(KyAddCountersDialog *self);

static void add_checked(gpointer dialog, gpointer data)
{
    KyAddCountersDialog *self = dialog;
    Checking *checking = data;
    if (checking->is_sound)
        add_paths(self, &(KyStrings){&checking->spelling.items, 1, 1});
    else
        show_outcome(self, checking->error.message, TRUE);
    self->closes_when_checked &= checking->is_sound || self->typed.count > 0;
    check_next(self);
    if (self->closes_when_checked && !self->checking)
        gtk_window_destroy(GTK_WINDOW(self));
}

static void clear_checking(gpointer data)
{
    Checking *checking = data;
    ky_text_clear(&checking->spelling);
    free(checking->text);
    g_object_unref(checking->source);
}

static void check_next(KyAddCountersDialog *self)
{
    static const KyJobKind kind = {check, add_checked, clear_checking, KY_JOB_BLOCKING};
    if (self->checking || self->typed.count == 0)
        return;
    Checking *checking = g_new0(Checking, 1);
    checking->source = g_object_ref(self->board->source);
    checking->text = self->typed.items[0];
    KY_ARRAY_REMOVE(&self->typed, 0);
    ky_job_start(&self->checking, &kind, self, checking);
}

/* A path that is copied from a log or a command has its quotes. */
static void add_typed(KyAddCountersDialog *self, const char *typed)
{
    g_autofree char *text = g_strstrip(g_strdup(typed));
    const size_t length = strlen(text);
    const gboolean is_quoted = length > 2 && text[0] == '"' && text[length - 1] == '"';
    KY_ARRAY_PUSH(&self->typed, ky_strndup(text + is_quoted, length - (is_quoted ? 2 : 0)));
    check_next(self);
}

static void add_from_browser(KyAddCountersDialog *self)
{
    const char *typed = ky_counter_browser_get_typed_path(self->browser);
    if (typed)
        add_typed(self, typed);
    else
        add_picked(self);
}

static void add(KyAddCountersDialog *self)
{
    const char *typed = gtk_editable_get_text(self->path_entry);
    if (self->is_path_typed && *typed)
        add_typed(self, typed);
    else
        add_from_browser(self);
}

static void on_path_edited(KyAddCountersDialog *self)
{
    self->is_path_typed = TRUE;
}

static void show_picked_path(KyAddCountersDialog *self)
{
    /* An answer that comes late must not replace what is being typed. */
    GtkWidget *focus = gtk_window_get_focus(GTK_WINDOW(self));
    if (focus && gtk_widget_is_ancestor(focus, GTK_WIDGET(self->path_entry)))
        return;
    KyStrings paths = {0};
    const size_t count = ky_counter_browser_list_paths(self->browser, &paths, 1);
    g_autofree char *path = ky_displayable(count == 1 ? paths.items[0] : "");
    g_autofree char *hint =
        count > 1 ? g_strdup_printf(
                        KY_PLURAL("%zu counter is picked", "%zu counters are picked", count), count)
                  : g_strdup("\\Processor(*)\\% Processor Time");
    gtk_editable_set_text(self->path_entry, path);
    gtk_entry_set_placeholder_text(GTK_ENTRY(self->path_entry), hint);
    self->is_path_typed = FALSE;
    ky_strings_clear(&paths);
}

static void remove_picked(KyAddCountersDialog *self)
{
    g_autoptr(GArray) picked = ky_pick_list_get_picked(self->added_list);
    KyStrings paths = {0};
    for (guint i = 0; i < picked->len; i++)
        ky_strings_add(&paths,
                       self->board->layout.choices.items[g_array_index(picked, guint, i)].path);
    ky_board_remove_paths(self->board, &paths);
    ky_strings_clear(&paths);
    show_outcome(self, "", FALSE);
}

/* A path that was just entered is still added. Closing again gives it up. */
static gboolean close_request(GtkWindow *window)
{
    KyAddCountersDialog *self = KY_ADD_COUNTERS_DIALOG(window);
    self->closes_when_checked = self->checking && !self->closes_when_checked;
    return self->closes_when_checked;
}

static void dispose(GObject *object)
{
    KyAddCountersDialog *self = KY_ADD_COUNTERS_DIALOG(object);
    ky_job_cancel(&self->checking);
    ky_strings_clear(&self->typed);
    g_clear_object(&self->board);
    G_OBJECT_CLASS(ky_add_counters_dialog_parent_class)->dispose(object);
}

static void ky_add_counters_dialog_class_init(KyAddCountersDialogClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = dispose;
    GTK_WINDOW_CLASS(class)->close_request = close_request;
    g_type_ensure(KY_TYPE_COUNTER_BROWSER);
    g_type_ensure(KY_TYPE_PICK_LIST);
    gtk_widget_class_set_template_from_resource(widget,
                                                KY_RESOURCE("counters/add_counters_dialog.ui"));
    gtk_widget_class_bind_template_child(widget, KyAddCountersDialog, browser);
    gtk_widget_class_bind_template_child(widget, KyAddCountersDialog, added_list);
    gtk_widget_class_bind_template_child(widget, KyAddCountersDialog, path_entry);
    gtk_widget_class_bind_template_child(widget, KyAddCountersDialog, graph_label);
    gtk_widget_class_bind_template_child(widget, KyAddCountersDialog, graph_choice);
    gtk_widget_class_bind_template_child(widget, KyAddCountersDialog, graph_names);
    gtk_widget_class_bind_template_child(widget, KyAddCountersDialog, remove_button);
    gtk_widget_class_bind_template_child(widget, KyAddCountersDialog, outcome);
    gtk_widget_class_bind_template_callback(widget, add);
    gtk_widget_class_bind_template_callback(widget, add_from_browser);
    gtk_widget_class_bind_template_callback(widget, on_path_edited);
    gtk_widget_class_bind_template_callback(widget, show_picked_path);
    gtk_widget_class_bind_template_callback(widget, remove_picked);
}

static void ky_add_counters_dialog_init(KyAddCountersDialog *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    ky_pick_list_set_up(self->added_list, _("A_dded"), TRUE);
}

GtkWindow *ky_add_counters_dialog_new(GtkWindow *parent, KyBoard *board)
{
    KyAddCountersDialog *self =
        g_object_new(KY_TYPE_ADD_COUNTERS_DIALOG, "transient-for", parent, NULL);
    self->board = g_object_ref(board);
    g_signal_connect_object(board, "layout-changed", G_CALLBACK(show_board), self,
                            G_CONNECT_SWAPPED);
    show_board(self);
    ky_counter_browser_open(self->browser, board->source);
    return GTK_WINDOW(self);
}

void ky_add_counters_dialog_hide_graphs(KyAddCountersDialog *self)
{
    gtk_widget_hide(self->graph_label);
    gtk_widget_hide(GTK_WIDGET(self->graph_choice));
}
