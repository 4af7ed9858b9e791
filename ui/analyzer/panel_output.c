/* A panel's table, to the clipboard and to CSV. */
#include "ui/analyzer/panel_private.h"
#include "ui/chooser.h"
#include "ui/failure_dialog.h"
#include "view/text_out.h"
#include "widgets/i18n.h"

enum { MOST_COPIED_ROWS = 50000 };

void ky_panel_copy(KyPanel *self)
{
    const KyOutline *outline = ky_outline_model_get_outline(self->model);
    if (self->view.layout == KY_LAYOUT_GRAPH) {
        ky_panel_say(self, _("Show the table to copy it."));
        return;
    }
    if (!outline)
        return;
    g_autoptr(GtkBitset) selection = ky_pivot_view_get_selection(self->table);
    if (gtk_bitset_is_empty(selection))
        gtk_bitset_add_range(selection, 0, (guint)ky_outline_row_count(outline));
    const gsize count = gtk_bitset_get_size(selection);
    if (count > MOST_COPIED_ROWS) {
        ky_panel_say(self, _("More than 50,000 rows are too many to copy. Export them to CSV."));
        return;
    }
    g_autofree size_t *rows = ky_alloc(count, sizeof *rows);
    for (guint i = 0; i < count; i++)
        rows[i] = gtk_bitset_get_nth(selection, i);
    KyText text = {0};
    ky_outline_write_rows(outline, rows, count, '\t', &text);
    gdk_clipboard_set_text(gtk_widget_get_clipboard(GTK_WIDGET(self)), ky_text_string(&text));
    ky_text_clear(&text);
}

/* It asks anew, since a panel that shows only its graph has no table, or an old one. */
typedef struct {
    KyQuestion question;
    char *path;
    gboolean is_written;
} Export;

static void write_file(gpointer data, const KyCancel *cancel)
{
    Export *export = data;
    KyQuestion *question = &export->question;
    const KyTable *table = ky_question_open(question, question->view.query.table, cancel);
    KyOutline *outline =
        table ? ky_outline_new(table, &question->view, question->range, cancel, &question->error)
              : NULL;
    export->is_written =
        outline && ky_outline_export_csv(outline, export->path, cancel, &question->error);
    ky_outline_free(outline);
}

static void tell(gpointer panel, gpointer data)
{
    const Export *export = data;
    g_autofree char *message = g_strdup_printf(_("Exported to %s"), export->path);
    if (export->is_written)
        ky_panel_say(panel, message);
    else
        ky_failure_dialog_show(_("Nothing was exported"), export->question.error.message);
    ky_panel_show_activity(panel);
    ky_panel_update_actions(panel);
}

static void clear(gpointer data)
{
    Export *export = data;
    ky_question_clear(&export->question);
    g_free(export->path);
}

static void export_to(gpointer panel, const char *path)
{
    static const KyJobKind kind = {write_file, tell, clear, KY_JOB_BLOCKING};
    KyPanel *self = panel;
    Export *export = g_new0(Export, 1);
    export->path = g_strdup(path);
    ky_panel_ask(self, &export->question);
    ky_job_start(&self->export_job, &kind, self, export);
    ky_panel_show_activity(self);
    ky_panel_update_actions(self);
}

void ky_panel_export(KyPanel *self)
{
    g_autofree char *name = g_strconcat(self->schema->name, ".csv", NULL);
    ky_choose_file(self, _("Export the Table"), ky_document_get_folder(self->document), name,
                   export_to);
}
