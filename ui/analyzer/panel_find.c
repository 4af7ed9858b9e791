/* Finding text: in the flame graph if the panel shows one, and else in the table. */
#include "ui/analyzer/panel_private.h"
#include "widgets/i18n.h"

typedef struct {
    KyAnswer *answer;
    KySearch *search;
    gboolean has_found;
} Finding;

static void show_outcome(KyPanel *self, gboolean has_found)
{
    (has_found ? gtk_widget_remove_css_class : gtk_widget_add_css_class)(self->find_entry, "error");
    ky_panel_say(self, has_found ? "" : _("Nothing in this range has that text."));
}

static void search(gpointer data, const KyCancel *cancel)
{
    Finding *finding = data;
    finding->has_found = ky_search_run(finding->search, cancel);
}

static void reveal(gpointer panel, gpointer data)
{
    KyPanel *self = panel;
    const Finding *finding = data;
    const size_t row = finding->has_found
                           ? ky_outline_reveal(finding->answer->outline, finding->search)
                           : KY_NO_ROW;
    ky_panel_rows_changed(self);
    if (row != KY_NO_ROW)
        ky_pivot_view_select(self->table, (int)row);
    show_outcome(self, row != KY_NO_ROW);
}

static void clear(gpointer data)
{
    Finding *finding = data;
    ky_search_free(finding->search);
    ky_answer_unref(finding->answer);
}

void ky_panel_find(KyPanel *self, gboolean is_backward)
{
    static const KyJobKind kind = {search, reveal, clear, KY_JOB_URGENT};
    const char *text = gtk_editable_get_text(GTK_EDITABLE(self->find_entry));
    if (!*text) {
        gtk_widget_activate_action(GTK_WIDGET(self), "panel.find", NULL);
        return;
    }
    if (ky_panel_shows_flame(self)) {
        self->is_flame_in_use = TRUE;
        ky_flame_graph_set_search(self->flame_graph, text);
        show_outcome(self, ky_flame_graph_select_match(self->flame_graph, is_backward));
        return;
    }
    if (self->view.layout == KY_LAYOUT_GRAPH) {
        ky_panel_say(self, _("Show the table to search it."));
        return;
    }
    self->finds_backward = is_backward;
    self->find_awaits_table = self->table_job != NULL;
    if (self->find_awaits_table)
        return;
    KyAnswer *answer = ky_outline_model_get_answer(self->model);
    if (!answer) {
        show_outcome(self, FALSE);
        return;
    }
    const int cursor = ky_pivot_view_get_cursor(self->table);
    Finding *finding = g_new0(Finding, 1);
    finding->answer = ky_answer_ref(answer);
    finding->search =
        ky_search_new(answer->outline, text, cursor < 0 ? KY_NO_ROW : (size_t)cursor, is_backward);
    ky_job_start(&self->find_job, &kind, self, finding);
    ky_panel_show_activity(self);
}

static gboolean drop_search(KyPanel *self)
{
    const gboolean had_one = self->find_job || self->find_awaits_table;
    self->find_awaits_table = FALSE;
    ky_job_cancel(&self->find_job);
    ky_panel_show_activity(self);
    return had_one;
}

void ky_panel_resume_find(KyPanel *self)
{
    if (drop_search(self))
        ky_panel_find(self, self->finds_backward);
}

static void on_text_changed(KyPanel *self)
{
    drop_search(self);
    const char *text = gtk_editable_get_text(GTK_EDITABLE(self->find_entry));
    g_object_set(self->table, "find-text", text, NULL);
    ky_flame_graph_set_search(self->flame_graph, text);
    show_outcome(self, TRUE);
}

static void find_next(KyPanel *self)
{
    ky_panel_find(self, FALSE);
}

static void on_stopped(KyPanel *self)
{
    if (self->flame || self->view.layout == KY_LAYOUT_GRAPH)
        ky_panel_focus(self);
    else
        gtk_widget_grab_focus(GTK_WIDGET(self->table));
}

void ky_panel_set_up_find(KyPanel *self)
{
    gtk_search_bar_connect_entry(self->find_bar, GTK_EDITABLE(self->find_entry));
    g_signal_connect_object(self->find_entry, "changed", G_CALLBACK(on_text_changed), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(self->find_entry, "activate", G_CALLBACK(find_next), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(self->find_entry, "stop-search", G_CALLBACK(on_stopped), self,
                            G_CONNECT_SWAPPED | G_CONNECT_AFTER);
}
