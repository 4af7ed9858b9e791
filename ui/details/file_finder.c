#include "ui/details/file_finder.h"

#include "ui/application.h"
#include "ui/details/detail_table.h"
#include "ui/details/inquiry.h"
#include "widgets/i18n.h"

static const KyTableViewColumn columns[] = {
    {.title = N_("Process"), .kind = KY_CELL_TEXT, .width_chars = 20},
    {.title = N_("PID"), .kind = KY_CELL_ID},
    {.title = N_("Handle"), .kind = KY_CELL_ID},
    {.title = N_("Kind"), .kind = KY_CELL_TEXT, .width_chars = 14},
    {.title = N_("Name"), .kind = KY_CELL_TEXT, .width_chars = 24, .expand = TRUE},
    {.title = N_("Use"), .kind = KY_CELL_TEXT, .width_chars = 12},
};
static const KyTableShape shape = {N_("Processes that hold it"), columns, G_N_ELEMENTS(columns), 4,
                                   N_("No process that was searched holds it")};

struct _KyFileFinder {
    GtkWindow parent;
    GtkEditable *entry;
    GtkButton *button;
    KyDetailTable *table;
    GtkLabel *summary;

    KyJob *job;
    GArray *ids; /* by row key */
};

G_DEFINE_FINAL_TYPE(KyFileFinder, ky_file_finder, GTK_TYPE_WINDOW)

static guint found_signal;

static void show_summary(KyFileFinder *self, const KyHolderSearch *search)
{
    g_autoptr(GString) text = g_string_new("");
    g_string_append_printf(
        text,
        search->is_cut
            ? KY_PLURAL("The first %u found in %u process searched.",
                        "The first %u found in %u processes searched.", search->searched_count)
            : KY_PLURAL("%u found in %u process searched.", "%u found in %u processes searched.",
                        search->searched_count),
        (guint)search->holders.count, (guint)search->searched_count);
    if (search->refused_count > 0) {
        g_string_append_c(text, ' ');
        g_string_append_printf(text,
                               KY_PLURAL("Kymo may not look into %u more; %s.",
                                         "Kymo may not look into %u more; %s.",
                                         search->refused_count),
                               (guint)search->refused_count, ky_translated(ky_inspect_remedy()));
    }
    gtk_label_set_text(self->summary, text->str);
}

static void show_holders(gpointer owner, KyInquiry *inquiry)
{
    KyFileFinder *self = owner;
    gtk_button_set_label(self->button, _("_Find"));
    if (!inquiry->succeeded) {
        g_autofree char *failure = ky_inquiry_describe_failure(inquiry);
        ky_detail_table_show_message(self->table, failure);
        return;
    }
    KyRowList *rows = ky_detail_table_begin(self->table);
    g_array_set_size(self->ids, 0);
    for (size_t i = 0; i < inquiry->search.holders.count; i++) {
        const KyHolder *holder = &inquiry->search.holders.items[i];
        const KyViewCell cells[] = {
            {.text = holder->process_name},
            {.number = holder->id.pid},
            {.number = ky_known_number(holder->handle.number)},
            {.text = holder->handle.kind},
            {.text = holder->handle.name},
            {.text = holder->handle.state ? holder->handle.state : holder->handle.access},
        };
        ky_row_list_append(rows, i, cells);
        g_array_append_val(self->ids, holder->id);
    }
    ky_detail_table_end(self->table);
    show_summary(self, &inquiry->search);
}

static bool ask_holders(KyInquiry *inquiry)
{
    return ky_inspect_holders(inquiry->inspector, inquiry->text, inquiry->cancel, &inquiry->search,
                              &inquiry->error);
}

/* File managers copy a path in quotes, or as a URI. */
static char *wanted_text(const char *typed)
{
    g_autofree char *text = g_strstrip(g_strdup(typed));
    const size_t length = strlen(text);
    if (length > 2 && strchr("\"'", text[0]) && text[length - 1] == text[0])
        return g_strndup(text + 1, length - 2);
    char *path = g_filename_from_uri(text, NULL, NULL);
    if (path)
        return path;
    if (g_str_has_prefix(text, "~/"))
        return g_build_filename(g_get_home_dir(), text + 2, NULL);
    return g_steal_pointer(&text);
}

static void find(KyFileFinder *self)
{
    ky_table_view_unselect(ky_detail_table_get_view(self->table));
    ky_detail_table_show_message(self->table, _("Searching…"));
    gtk_label_set_text(self->summary, "");
    gtk_button_set_label(self->button, _("_Stop"));
    ky_inquire(&self->job, self,
               &(KyInquiry){ask_holders, show_holders,
                            .text = wanted_text(gtk_editable_get_text(self->entry))});
}

static void stop(KyFileFinder *self)
{
    if (!self->job)
        return;
    ky_job_cancel(&self->job);
    gtk_button_set_label(self->button, _("_Find"));
    ky_detail_table_show_message(self->table, _("The search was stopped."));
}

static void find_or_stop(GtkWidget *widget, const char *action G_GNUC_UNUSED,
                         GVariant *parameter G_GNUC_UNUSED)
{
    KyFileFinder *self = KY_FILE_FINDER(widget);
    if (self->job)
        stop(self);
    else
        find(self);
}

static void tell_selection(KyFileFinder *self)
{
    guint64 key;
    if (ky_table_view_get_selected(ky_detail_table_get_view(self->table), &key))
        g_signal_emit(self, found_signal, 0, &g_array_index(self->ids, KyProcessId, key));
}

static void go_to_results(GtkWidget *widget, const char *action G_GNUC_UNUSED,
                          GVariant *parameter G_GNUC_UNUSED)
{
    KyTableView *view = ky_detail_table_get_view(KY_FILE_FINDER(widget)->table);
    if (ky_table_view_get_shown_count(view) == 0)
        return;
    ky_table_view_select(view, ky_table_view_get_shown_key(view, 0));
    gtk_widget_grab_focus(GTK_WIDGET(view));
}

static void choose(KyFileFinder *self)
{
    tell_selection(self);
    gtk_window_close(GTK_WINDOW(self));
}

KyFileFinder *ky_file_finder_new(GtkWindow *parent)
{
    return g_object_new(KY_TYPE_FILE_FINDER, "transient-for", parent, "destroy-with-parent", TRUE,
                        NULL);
}

void ky_file_finder_present(KyFileFinder *self)
{
    gtk_window_present(GTK_WINDOW(self));
    gtk_widget_grab_focus(GTK_WIDGET(self->entry));
}

static void dispose(GObject *object)
{
    KyFileFinder *self = KY_FILE_FINDER(object);
    ky_job_cancel(&self->job);
    G_OBJECT_CLASS(ky_file_finder_parent_class)->dispose(object);
    g_clear_pointer(&self->ids, g_array_unref);
}

static void ky_file_finder_class_init(KyFileFinderClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = dispose;
    found_signal = g_signal_new("process-found", KY_TYPE_FILE_FINDER, G_SIGNAL_RUN_LAST, 0, NULL,
                                NULL, NULL, G_TYPE_NONE, 1, G_TYPE_POINTER);
    g_type_ensure(KY_TYPE_DETAIL_TABLE);
    gtk_widget_class_set_template_from_resource(widget, KY_RESOURCE("file_finder.ui"));
    gtk_widget_class_bind_template_child(widget, KyFileFinder, entry);
    gtk_widget_class_bind_template_child(widget, KyFileFinder, button);
    gtk_widget_class_bind_template_child(widget, KyFileFinder, table);
    gtk_widget_class_bind_template_child(widget, KyFileFinder, summary);
    gtk_widget_class_install_action(widget, "finder.find-or-stop", NULL, find_or_stop);
    gtk_widget_class_install_action(widget, "finder.results", NULL, go_to_results);
}

static void ky_file_finder_init(KyFileFinder *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    self->ids = g_array_new(FALSE, FALSE, sizeof(KyProcessId));
    ky_detail_table_set_shape(self->table, &shape);
    ky_detail_table_show_message(self->table,
                                 _("Finds the processes that have a file or port open, "
                                   "have a file mapped, or work in a folder"));
    KyTableView *view = ky_detail_table_get_view(self->table);
    g_signal_connect_swapped(self->entry, "activate", G_CALLBACK(find), self);
    g_signal_connect_swapped(view, "selection-changed", G_CALLBACK(tell_selection), self);
    g_signal_connect_swapped(view, "row-activated", G_CALLBACK(choose), self);
    g_signal_connect(self, "hide", G_CALLBACK(stop), NULL);
}
