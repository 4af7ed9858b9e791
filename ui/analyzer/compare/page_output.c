/* A comparison's table to the clipboard and to CSV, and its flame graph to SVG. */
#include "export/flame_diff.h"
#include "export/output.h"
#include "ui/analyzer/compare/page_private.h"
#include "ui/chooser.h"
#include "ui/failure_dialog.h"
#include "ui/toast.h"
#include "widgets/i18n.h"

/* Without it, Excel reads the file in the local code page. */
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

typedef struct {
    char *path;
    KyText rows;
    KyShownFlame *flame; /* NULL for the rows */
    gboolean is_written;
    KyError error;
    KyJob *job;
    GWeakRef page;
} Saving;

static void write_file(gpointer data, const KyCancel *cancel G_GNUC_UNUSED)
{
    Saving *saving = data;
    KyExportRequest request = {.path = saving->path, .replace = true};
    if (saving->flame) {
        request.format = ky_export_format_find("svg", NULL);
        saving->is_written =
            ky_export_flame_diff(saving->flame->diff, (const char *const *)saving->flame->titles,
                                 &request, &saving->error);
        return;
    }
    KyOutput output;
    if (ky_output_init(&output, &request, &saving->error)) {
        ky_text_append(&output.text, BYTE_ORDER_MARK);
        ky_text_append(&output.text, ky_text_string(&saving->rows));
        saving->is_written = ky_output_finish(&output, &saving->error);
    }
    ky_output_clear(&output);
}

static void tell(gpointer unused G_GNUC_UNUSED, gpointer data)
{
    Saving *saving = data;
    g_autoptr(KyComparePage) self = g_weak_ref_get(&saving->page);
    g_autofree char *news = g_strdup_printf(_("Saved %s"), saving->path);
    if (!saving->is_written)
        ky_failure_dialog_show(_("Nothing was saved"), saving->error.message);
    else if (self && gtk_widget_get_realized(GTK_WIDGET(self)))
        ky_toast_show(self->toast, news);
}

static void clear(gpointer data)
{
    Saving *saving = data;
    g_weak_ref_clear(&saving->page);
    g_clear_pointer(&saving->flame, ky_shown_flame_release);
    ky_text_clear(&saving->rows);
    g_free(saving->path);
}

/* It goes on if the tab closes. */
static void start(KyComparePage *self, const char *path, Saving *saving)
{
    static const KyJobKind kind = {write_file, tell, clear, KY_JOB_BLOCKING};
    saving->path = g_strdup(path);
    g_weak_ref_init(&saving->page, self);
    ky_job_start(&saving->job, &kind, NULL, saving);
}

static void save_rows(gpointer page, const char *path)
{
    Saving *saving = g_new0(Saving, 1);
    ky_compare_model_write(KY_COMPARE_PAGE(page)->model, FALSE, ',', &saving->rows);
    start(page, path, saving);
}

static void save_flame(gpointer page, const char *path)
{
    KyComparePage *self = page;
    if (!self->flame) {
        ky_failure_dialog_show(_("Nothing was saved"),
                               _("The comparison no longer has a flame graph."));
        return;
    }
    Saving *saving = g_new0(Saving, 1);
    saving->flame = g_rc_box_acquire(self->flame);
    start(self, path, saving);
}

static void choose(GSimpleAction *action, GVariant *parameter G_GNUC_UNUSED, gpointer page)
{
    const char *folder = ky_document_get_folder(KY_COMPARE_PAGE(page)->document);
    if (g_str_equal(g_action_get_name(G_ACTION(action)), "export"))
        ky_choose_file(page, _("Export the Comparison"), folder, "comparison.csv", save_rows);
    else
        ky_choose_file(page, _("Save the Flame Graph"), folder, "comparison.svg", save_flame);
}

static void copy(GSimpleAction *action G_GNUC_UNUSED, GVariant *only_selected, gpointer page)
{
    KyText text = {0};
    ky_compare_model_write(KY_COMPARE_PAGE(page)->model, g_variant_get_boolean(only_selected), '\t',
                           &text);
    gdk_clipboard_set_text(gtk_widget_get_clipboard(page), ky_text_string(&text));
    ky_text_clear(&text);
}

void ky_compare_page_set_up_output(KyComparePage *self)
{
    static const GActionEntry actions[] = {
        {"copy", copy, .parameter_type = "b"},
        {"export", .activate = choose},
        {"save-flame", .activate = choose},
    };
    g_action_map_add_action_entries(G_ACTION_MAP(self->actions), actions, G_N_ELEMENTS(actions),
                                    self);
}
