/* A panel's lower part: the pivot table, and what the user asks of it. */
#include "ui/analyzer/evidence.h"
#include "ui/analyzer/panel_private.h"
#include "view/check.h"
#include "widgets/i18n.h"

typedef struct {
    KyQuestion question;
    KyAnswer *answer;
} Tabulation;

static void tabulate(gpointer data, const KyCancel *cancel)
{
    Tabulation *tabulation = data;
    KyQuestion *question = &tabulation->question;
    const KyTable *table = ky_question_open(question, question->view.query.table, cancel);
    KyOutline *outline =
        table && ky_view_check_rows(table, &question->error)
            ? ky_outline_new(table, &question->view, question->range, cancel, &question->error)
            : NULL;
    if (outline)
        tabulation->answer = ky_answer_new_take(outline, g_steal_pointer(&question->held));
}

static void point_out(KyPanel *self)
{
    g_auto(GStrv) names = g_steal_pointer(&self->names_to_point_out);
    KyOutline *outline = ky_outline_model_get_outline(self->model);
    if (!names || !outline)
        return;
    const size_t row = ky_outline_expand_to_names(outline, (const char *const *)names);
    ky_panel_rows_changed(self);
    if (row != KY_NO_ROW)
        ky_pivot_view_select(self->table, (int)row);
    else if (self->view.query.keys.count > 1 || ky_outline_has_self(outline))
        ky_panel_expand_hottest(self, -1);
}

static void show_table(gpointer panel, gpointer data)
{
    KyPanel *self = panel;
    const Tabulation *tabulation = data;
    g_autofree char *failure =
        tabulation->answer ? NULL : ky_panel_sentence(tabulation->question.error.message);
    ky_job_cancel(&self->members_job);
    g_object_set(self->table, "empty-text", failure ? failure : _("No rows in this range"), NULL);
    if (failure)
        ky_document_report(self->document, self->view.title, failure);
    ky_outline_model_set_answer(self->model, tabulation->answer);
    ky_panel_rows_changed(self);
    ky_panel_mark_selected_time(self);
    ky_panel_light_selected_rows(self);
    ky_panel_resume_find(self);
    point_out(self);
}

static void clear_tabulation(gpointer data)
{
    Tabulation *tabulation = data;
    ky_answer_unref(tabulation->answer);
    ky_question_clear(&tabulation->question);
}

void ky_panel_compute_table(KyPanel *self)
{
    static const KyJobKind kind = {tabulate, show_table, clear_tabulation, KY_JOB_URGENT};
    Tabulation *tabulation = g_new0(Tabulation, 1);
    ky_panel_ask(self, &tabulation->question);
    if (!ky_outline_model_get_answer(self->model))
        g_object_set(self->table, "empty-text", _("Computing…"), NULL);
    ky_job_start(&self->table_job, &kind, self, tabulation);
}

typedef struct {
    KyAnswer *answer;
    KyMemberLoad *load;
} Members;

static void load_members(gpointer data, const KyCancel *cancel)
{
    ky_member_load_run(((Members *)data)->load, cancel);
}

static void attach_members(gpointer panel, gpointer data)
{
    const Members *members = data;
    ky_outline_attach(members->answer->outline, members->load);
    ky_panel_rows_changed(panel);
}

static void clear_members(gpointer data)
{
    Members *members = data;
    ky_member_load_free(members->load);
    ky_answer_unref(members->answer);
}

void ky_panel_rows_changed(KyPanel *self)
{
    static const KyJobKind kind = {load_members, attach_members, clear_members, KY_JOB_URGENT};
    KyAnswer *answer = ky_outline_model_get_answer(self->model);
    KyMemberLoad *load =
        answer && !self->members_job ? ky_outline_wanted_members(answer->outline) : NULL;
    if (load) {
        Members *members = g_new(Members, 1);
        *members = (Members){ky_answer_ref(answer), load};
        ky_job_start(&self->members_job, &kind, self, members);
    }
    ky_pivot_model_emit_changed(KY_PIVOT_MODEL(self->model));
    ky_panel_show_activity(self);
}

static void on_expand_requested(KyPanel *self, int row, gboolean expands)
{
    KyOutline *outline = ky_outline_model_get_outline(self->model);
    (expands ? ky_outline_expand : ky_outline_collapse)(outline, (size_t)row);
    ky_panel_rows_changed(self);
}

static void on_row_activated(KyPanel *self, int row)
{
    const KyPivotRow info = ky_pivot_model_get_row(KY_PIVOT_MODEL(self->model), row);
    if (info.expandable)
        on_expand_requested(self, row, !info.expanded);
}

void ky_panel_expand_hottest(KyPanel *self, int row)
{
    KyOutline *outline = ky_outline_model_get_outline(self->model);
    if (!outline)
        return;
    const size_t end = ky_outline_expand_hottest(outline, row < 0 ? KY_NO_ROW : (size_t)row);
    ky_panel_rows_changed(self);
    if (end != KY_NO_ROW)
        ky_pivot_view_select(self->table, (int)end);
}

void ky_panel_point_out_take(KyPanel *self, GStrv names)
{
    g_strfreev(self->names_to_point_out);
    self->names_to_point_out = names;
}

/* Until both are computed anew, the rows and the drawn series may be of other keys. */
void ky_panel_series_changed(KyPanel *self)
{
    if (self->graph_job || self->table_job || self->stale_parts)
        ky_view_drop_stray_series(&self->view, self->schema);
    ky_panel_refresh(self, KY_PANEL_GRAPH);
}

static void on_legend_toggled(KyPanel *self, int row)
{
    KyRowPath path;
    ky_outline_path(ky_outline_model_get_outline(self->model), (size_t)row, &path);
    ky_view_toggle_series(&self->view, &path, self->plot ? &self->plot->paths : NULL);
    ky_row_path_clear(&path);
    ky_panel_series_changed(self);
}

size_t ky_panel_column_behind(KyPanel *self, int column)
{
    const size_t shown = ky_outline_model_get_shown(self->model, column, NULL);
    if (shown == SIZE_MAX)
        return SIZE_MAX;
    const KyOutline *outline = ky_outline_model_get_outline(self->model);
    const char *name =
        ky_view_column(ky_outline_view(outline), ky_outline_table(outline)->schema, shown).name;
    const gboolean is_in_place =
        shown < ky_view_column_count(&self->view) &&
        g_str_equal(ky_view_column(&self->view, self->schema, shown).name, name);
    return is_in_place ? shown : ky_view_find_column(&self->view, name);
}

static void on_sort_requested(KyPanel *self, int column, gboolean adds)
{
    const size_t shown = ky_panel_column_behind(self, column);
    if (shown == SIZE_MAX)
        return;
    ky_view_sort_by(&self->view, self->schema, shown, KY_ORDER_DEFAULT, adds);
    ky_panel_refresh(self, KY_PANEL_TABLE);
}

static void on_move_requested(KyPanel *self, int column, int position, int role)
{
    gboolean is_own;
    ky_outline_model_get_shown(self->model, column, &is_own);
    const size_t shown = ky_panel_column_behind(self, column);
    if (!is_own || shown == SIZE_MAX) {
        ky_panel_say(self, _("This column follows from the weight, and stays where it is."));
        return;
    }
    const KyZone zone = role == KY_PIVOT_ROLE_KEY    ? KY_ZONE_KEYS
                        : role == KY_PIVOT_ROLE_DATA ? KY_ZONE_DATA
                                                     : KY_ZONE_GRAPHED;
    size_t place = ky_outline_model_count_own(self->model, position, column);
    for (size_t i = 0; place > 0 && i < ky_view_column_count(&self->view); i++)
        place -= i != shown && ky_view_column(&self->view, self->schema, i).zone < zone;
    KyError error;
    if (ky_view_move_column(&self->view, self->schema, shown, zone, place, &error))
        ky_panel_refresh(self, KY_PANEL_BOTH);
    else
        ky_panel_say(self, error.message);
}

static void on_freeze_requested(KyPanel *self, int count)
{
    self->view.frozen_count = ky_outline_model_count_own(self->model, count, KY_PIVOT_NONE);
    ky_panel_refresh(self, KY_PANEL_TABLE);
}

void ky_panel_set_up_table(KyPanel *self)
{
    const struct {
        const char *signal;
        GCallback handler;
    } handlers[] = {
        {"selection-changed", G_CALLBACK(ky_panel_light_selected_rows)},
        {"row-activated", G_CALLBACK(on_row_activated)},
        {"expand-requested", G_CALLBACK(on_expand_requested)},
        {"hot-path-requested", G_CALLBACK(ky_panel_expand_hottest)},
        {"legend-toggled", G_CALLBACK(on_legend_toggled)},
        {"sort-requested", G_CALLBACK(on_sort_requested)},
        {"move-requested", G_CALLBACK(on_move_requested)},
        {"freeze-requested", G_CALLBACK(on_freeze_requested)},
        {"header-menu", G_CALLBACK(ky_panel_show_header_menu)},
        {"row-menu", G_CALLBACK(ky_panel_show_row_menu)},
    };
    self->model = ky_outline_model_new(self->table);
    for (gsize i = 0; i < G_N_ELEMENTS(handlers); i++)
        g_signal_connect_object(self->table, handlers[i].signal, handlers[i].handler, self,
                                G_CONNECT_SWAPPED);
}
