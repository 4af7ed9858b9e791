/* Comparing the two sides off the GTK thread, and showing the result. */
#include <math.h>

#include "ui/analyzer/compare/figures.h"
#include "ui/analyzer/compare/flame.h"
#include "ui/analyzer/compare/page_private.h"
#include "ui/label.h"
#include "widgets/i18n.h"

enum { MOST_FLAME_NODES = 50000 };

/* The first that both sides have data for is the usual one. */
static const KyGrouping groupings[] = {
    {"function",
     N_("By Function"),
     "process,function",
     "process,stack",
     {"cpu-sampled"},
     KY_SHAPE_FLAT},
    {"process",
     N_("By Process"),
     "process",
     "process,stack",
     {"cpu-sampled", "processes"},
     KY_SHAPE_FLAT},
    {"counter", N_("By Counter"), NULL, NULL, {"counters"}, KY_SHAPE_FLAT},
    {"thread",
     N_("By Thread"),
     "process,thread",
     "process,thread,stack",
     {"cpu-sampled", "threads"},
     KY_SHAPE_FLAT},
    {"module", N_("By Module"), "process,module", "process,stack", {"cpu-sampled"}, KY_SHAPE_FLAT},
    {"inclusive",
     N_("By Function, with Callees"),
     "stack",
     "stack",
     {"cpu-sampled"},
     KY_SHAPE_INCLUSIVE},
};

const KyGrouping *ky_grouping_find(const char *id)
{
    for (gsize i = 0; i < G_N_ELEMENTS(groupings); i++) {
        if (g_str_equal(groupings[i].id, id))
            return &groupings[i];
    }
    return NULL;
}

typedef struct {
    KySource *sources[KY_SIDE_COUNT];
    char *titles[KY_SIDE_COUNT];
    KyCompareRequest request;
    const KyGrouping *grouping;
    KyComparison *comparison;
    KyFlameDiff *flame;
    KyError error;
} Run;

/* NULL if the sides share none. */
static const char *shared_table(const KyCompareRequest *request, const KyGrouping *grouping)
{
    for (const char *const *table = grouping->tables; *table; table++) {
        if (ky_compare_has_table(request->sides[KY_BEFORE].trace, *table) &&
            ky_compare_has_table(request->sides[KY_AFTER].trace, *table))
            return *table;
    }
    return NULL;
}

static const KyGrouping *usual_grouping(const KyCompareRequest *request)
{
    for (gsize i = 0; i < G_N_ELEMENTS(groupings); i++) {
        if (shared_table(request, &groupings[i]))
            return &groupings[i];
    }
    return groupings;
}

static void tell_what_lacks(Run *run)
{
    const KyGrouping *grouping = run->grouping, *usual = usual_grouping(&run->request);
    const char *table = grouping->tables[grouping->tables[1] ? 1 : 0];
    const gboolean has_before = ky_compare_has_table(run->request.sides[KY_BEFORE].trace, table);
    ky_error_set(&run->error, KY_ERROR_NOT_FOUND,
                 g_str_equal(table, "cpu-sampled")
                     ? _("%s has no CPU samples, which the profile cpu records.")
                 : g_str_equal(table, "counters")
                     ? _("%s has no counters.")
                     : _("%s has no CPU times of processes and threads."),
                 run->titles[has_before ? KY_AFTER : KY_BEFORE]);
    ky_error_append(&run->error, " ");
    if (shared_table(&run->request, usual))
        ky_error_append(&run->error, _("Try %s."), ky_translated(usual->title));
    else
        ky_error_append(&run->error, _("The sides have no kind of data in common."));
}

static void init_query(KyQuery *query, const char *table, const char *keys, KyShape shape)
{
    ky_query_init(query, table);
    if (keys)
        ky_query_parse_keys(query, keys, NULL);
    query->shape = shape;
}

static void compare(gpointer data, const KyCancel *cancel)
{
    Run *run = data;
    const KyGrouping *grouping = run->grouping;
    const char *table = shared_table(&run->request, grouping);
    KyQuery query;
    KyCompareRequest request = run->request;
    request.query = &query;
    request.cancel = cancel;
    if (!table) {
        tell_what_lacks(run);
        return;
    }
    init_query(&query, table, grouping->keys, grouping->shape);
    run->comparison = ky_compare(&request, &run->error);
    ky_query_clear(&query);
    if (run->comparison && grouping->flame_keys && g_str_equal(table, "cpu-sampled")) {
        init_query(&query, table, grouping->flame_keys, KY_SHAPE_TREE);
        run->flame = ky_compare_flames(&request, MOST_FLAME_NODES, &run->error);
        ky_query_clear(&query);
    }
}

static void show_notes(KyComparePage *self, const KyComparison *comparison)
{
    g_autoptr(GString) notes = g_string_new(NULL);
    for (size_t i = 0; i < comparison->notes.count; i++) {
        g_autofree char *note = ky_displayable_sentence(comparison->notes.items[i]);
        g_string_append_printf(notes, "%s. ", note);
    }
    if (comparison->table->row_count > KY_MOST_COMPARED_ROWS)
        g_string_append(notes, _("Only the 50,000 largest changes are listed."));
    ky_label_show(self->notes_label, g_strchomp(notes->str));
    gtk_widget_set_tooltip_text(GTK_WIDGET(self->notes_label), notes->str);
}

static void show_total(KyComparePage *self, const KyComparison *comparison)
{
    const KyCompareBasis *basis = &comparison->basis;
    g_autofree char *total = ky_change_text(basis, &comparison->total);
    g_autofree char *lengths =
        g_strdup_printf("%s → %s", ky_format_duration(basis->length_ns[KY_BEFORE]).text,
                        ky_format_duration(basis->length_ns[KY_AFTER]).text);
    g_autofree char *text =
        isnan(comparison->total.before)
            ? g_strdup_printf(_("Means over time · Length %s"), lengths)
            : g_strdup_printf(basis->is_rate
                                  ? _("CPU time %s · Length %s · 1,000 ms/s is one busy processor")
                                  : _("CPU time %s · Length %s"),
                              total, lengths);
    gtk_label_set_text(self->total_label, text);
}

static void clear_flame(gpointer data)
{
    KyShownFlame *flame = data;
    ky_flame_diff_free(flame->diff);
    for (int i = 0; i < KY_SIDE_COUNT; i++)
        g_free(flame->titles[i]);
}

void ky_shown_flame_release(KyShownFlame *flame)
{
    g_rc_box_release_full(flame, clear_flame);
}

static void show_flame(KyComparePage *self, Run *run)
{
    ky_flame_graph_show_diff(self->flame_graph, run->flame);
    gtk_widget_set_visible(GTK_WIDGET(self->flame_graph), run->flame != NULL);
    g_clear_pointer(&self->flame, ky_shown_flame_release);
    if (!run->flame)
        return;
    self->flame = g_rc_box_new(KyShownFlame);
    self->flame->diff = g_steal_pointer(&run->flame);
    for (int i = 0; i < KY_SIDE_COUNT; i++)
        self->flame->titles[i] = g_steal_pointer(&run->titles[i]);
}

static void show_result(gpointer page, gpointer data)
{
    KyComparePage *self = page;
    Run *run = data;
    if (!run->comparison) {
        ky_compare_page_show_failure(self, _("These cannot be compared in this way"),
                                     run->error.message, FALSE);
        return;
    }
    show_notes(self, run->comparison);
    show_total(self, run->comparison);
    show_flame(self, run);
    ky_compare_page_enable(self, "totals", !isnan(run->comparison->total.before));
    ky_compare_model_set_take(self->model, g_steal_pointer(&run->comparison));
    ky_compare_page_light_matches(self);
    ky_compare_page_show(self, "result");
}

static void clear(gpointer data)
{
    Run *run = data;
    ky_comparison_free(run->comparison);
    ky_flame_diff_free(run->flame);
    for (int i = 0; i < KY_SIDE_COUNT; i++) {
        ky_source_unref(run->sources[i]);
        g_free(run->titles[i]);
    }
}

void ky_compare_page_run(KyComparePage *self)
{
    static const KyJobKind kind = {compare, show_result, clear, KY_JOB_URGENT};
    Run *run = g_new0(Run, 1);
    run->request.compares_totals = self->compares_totals;
    run->request.keeps_all = self->keeps_all;
    for (int i = 0; i < KY_SIDE_COUNT; i++) {
        KySource *source = run->sources[i] = ky_source_ref(ky_side_get_source(self->sides[i]));
        const KyTimeRange range = ky_side_get_range(self->sides[i]);
        run->titles[i] = g_strdup(ky_side_get_title(self->sides[i]));
        run->request.sides[i] = (KyCompareSide){ky_source_trace(source), ky_source_names(source),
                                                range.from_ns, range.to_ns, run->titles[i]};
    }
    run->grouping = self->chosen_grouping ? self->chosen_grouping : usual_grouping(&run->request);
    gtk_menu_button_set_label(self->grouping_button, ky_translated(run->grouping->title));
    g_simple_action_set_state(
        G_SIMPLE_ACTION(g_action_map_lookup_action(G_ACTION_MAP(self->actions), "by")),
        g_variant_new_string(run->grouping->id));
    ky_job_start(&self->job, &kind, self, run);
}
