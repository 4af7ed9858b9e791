#include "ui/analyzer/outline_model.h"

#include <math.h>

#include "base/map.h"
#include "view/text_out.h"
#include "widgets/i18n.h"

typedef enum { OWN, SELF, SHARE, LEGEND } Content;

typedef struct {
    Content content;
    size_t shown;
} Column;

struct _KyOutlineModel {
    GObject parent;
    KyPivotView *view; /* it owns the model */
    KyAnswer *answer;
    KyOutlineMarks *marks;
    KY_ARRAY(Column) columns;
    gboolean has_legend;
    KyMap styles; /* of the series that are on, by key */
    KyText text;
};

static int get_row_count(KyPivotModel *model)
{
    const KyOutline *outline = ky_outline_model_get_outline(KY_OUTLINE_MODEL(model));
    return outline ? (int)MIN(ky_outline_row_count(outline), G_MAXINT) : 0;
}

static void get_row(KyPivotModel *model, int row, KyPivotRow *info)
{
    const KyOutlineModel *self = KY_OUTLINE_MODEL(model);
    const KyOutline *outline = self->answer->outline;
    const KyOutlineRow facts = ky_outline_row(outline, (size_t)row);
    const size_t key_count = ky_outline_view(outline)->query.keys.count;
    const KyMapEntry *series = ky_map_find(&self->styles, facts.key);
    info->key = facts.key;
    info->depth = (guint)facts.depth;
    info->key_column = key_count > 0 ? (int)MIN(facts.level, key_count - 1) : KY_PIVOT_NONE;
    info->expandable = facts.is_expandable;
    info->expanded = facts.is_expanded;
    info->last_child = facts.is_last_group;
    info->dimmed = facts.kind == KY_ROW_LEFT_OUT || facts.is_loading;
    info->lit = self->marks && ky_outline_is_marked(outline, self->marks, (size_t)row);
    if (facts.kind == KY_ROW_GROUP)
        info->legend = series ? KY_PIVOT_LEGEND_ON : KY_PIVOT_LEGEND_OFF;
    info->style = series ? (guint)series->number : 0;
}

static void get_cell(KyPivotModel *model, int row, int index, KyPivotCell *cell)
{
    KyOutlineModel *self = KY_OUTLINE_MODEL(model);
    const KyOutline *outline = self->answer->outline;
    const Column *column = &self->columns.items[index];
    ky_text_reset(&self->text);
    if (column->content == SHARE) {
        cell->bar = ky_outline_share(outline, (size_t)row, column->shown);
        if (!isnan(cell->bar))
            ky_text_append(&self->text, ky_format_fixed(100 * cell->bar, 2).text);
    } else if (column->content == SELF) {
        const KyCell weight = ky_outline_self(outline, (size_t)row, column->shown);
        ky_cell_display(ky_outline_table(outline),
                        ky_outline_cell(outline, (size_t)row, column->shown).type,
                        weight == 0 ? KY_NULL : weight, true, &self->text);
    } else {
        ky_outline_display(outline, (size_t)row, column->shown, &self->text);
    }
    cell->text = ky_text_string(&self->text);
}

static int as_row(size_t row)
{
    return row > G_MAXINT ? KY_PIVOT_NONE : (int)row;
}

static int find_row(KyPivotModel *model, guint64 key)
{
    const KyOutline *outline = ky_outline_model_get_outline(KY_OUTLINE_MODEL(model));
    return outline ? as_row(ky_outline_row_of_key(outline, key)) : KY_PIVOT_NONE;
}

static int get_parent(KyPivotModel *model, int row)
{
    return as_row(ky_outline_parent(KY_OUTLINE_MODEL(model)->answer->outline, (size_t)row));
}

static void implement_model(KyPivotModelInterface *interface)
{
    interface->get_row_count = get_row_count;
    interface->get_row = get_row;
    interface->get_cell = get_cell;
    interface->find_row = find_row;
    interface->get_parent = get_parent;
}

G_DEFINE_FINAL_TYPE_WITH_CODE(KyOutlineModel, ky_outline_model, G_TYPE_OBJECT,
                              G_IMPLEMENT_INTERFACE(KY_TYPE_PIVOT_MODEL, implement_model))

static KyShownColumn shown_column(const KyOutline *outline, size_t shown)
{
    return ky_view_column(ky_outline_view(outline), ky_outline_table(outline)->schema, shown);
}

static void list_columns(KyOutlineModel *self, const KyOutline *outline)
{
    const KyPanelView *view = ky_outline_view(outline);
    const size_t count = ky_view_column_count(view), ungraphed_count = count - view->graphed_count;
    const size_t weight = ky_outline_weight_column(outline);
    for (size_t i = 0; i <= count; i++) {
        if (i == ungraphed_count && weight != SIZE_MAX) {
            if (ky_outline_has_self(outline))
                KY_ARRAY_PUSH(&self->columns, (Column){.content = SELF, weight});
            KY_ARRAY_PUSH(&self->columns, (Column){.content = SHARE, weight});
        }
        if (i < count)
            KY_ARRAY_PUSH(&self->columns, (Column){.content = OWN, i});
    }
    if (self->has_legend && view->query.keys.count > 0)
        KY_ARRAY_PUSH(&self->columns, (Column){.content = LEGEND, SIZE_MAX});
}

static KyPivotColumn describe_own(const KyOutline *outline, size_t shown, GStringChunk *titles)
{
    static const KyPivotRole roles[] = {[KY_ZONE_KEYS] = KY_PIVOT_ROLE_KEY,
                                        [KY_ZONE_DATA] = KY_PIVOT_ROLE_DATA,
                                        [KY_ZONE_GRAPHED] = KY_PIVOT_ROLE_GRAPHED};
    KyShownColumn column = shown_column(outline, shown);
    const KySchema *schema = ky_outline_table(outline)->schema;
    const gboolean is_grouped = ky_outline_view(outline)->query.keys.count > 0;
    if (!column.aggregate && column.type == KY_COLUMN_TIME && column.zone != KY_ZONE_KEYS)
        column.aggregate = KY_AGGREGATE_MIN; /* or a group's first time reads as a duration */
    size_t source;
    KyPivotColumn described = {
        .id = column.name,
        .aggregate = is_grouped && !g_str_equal(column.name, "count")
                         ? ky_translated(ky_aggregate_name(column.aggregate))
                         : NULL,
        .role = roles[column.zone],
        .sort = column.order == KY_ORDER_RISING    ? KY_PIVOT_RISING
                : column.order == KY_ORDER_FALLING ? KY_PIVOT_FALLING
                                                   : KY_PIVOT_UNSORTED,
        .align_right = column.zone != KY_ZONE_KEYS && column.type != KY_COLUMN_TEXT &&
                       column.type != KY_COLUMN_STACK,
        .is_stack = ky_schema_find(schema, column.name, &source, NULL) &&
                    schema->columns[source].type == KY_COLUMN_STACK,
    };
    KyText title = {0};
    column.aggregate = KY_AGGREGATE_DEFAULT;
    ky_column_title(&column, &title);
    described.title = g_string_chunk_insert(titles, ky_translated(ky_text_string(&title)));
    ky_text_clear(&title);
    return described;
}

static void set_columns(KyOutlineModel *self)
{
    static const KyPivotColumn added[] = {
        [SELF] = {"(self)", N_("Self"), .role = KY_PIVOT_ROLE_DATA, .align_right = TRUE},
        /* xgettext: no-c-format */
        [SHARE] = {"(share)", N_("% of Total"), .role = KY_PIVOT_ROLE_DATA, .align_right = TRUE},
        [LEGEND] = {"(legend)", N_("Legend"), .role = KY_PIVOT_ROLE_LEGEND},
    };
    const KyOutline *outline = ky_outline_model_get_outline(self);
    self->columns.count = 0;
    if (outline)
        list_columns(self, outline);

    g_autoptr(GStringChunk) titles = g_string_chunk_new(256);
    g_autofree KyPivotColumn *columns = ky_alloc(self->columns.count, sizeof *columns);
    int frozen_count = 0;
    for (size_t i = 0; i < self->columns.count; i++) {
        const Column *column = &self->columns.items[i];
        if (column->content != OWN) {
            columns[i] = added[column->content];
            columns[i].title = ky_translated(columns[i].title);
            continue;
        }
        columns[i] = describe_own(outline, column->shown, titles);
        if (column->shown < ky_outline_view(outline)->frozen_count)
            frozen_count = (int)i + 1;
    }
    ky_pivot_view_set_columns(self->view, columns, (int)self->columns.count);
    ky_pivot_model_emit_changed(KY_PIVOT_MODEL(self));
    ky_pivot_view_set_frozen_count(self->view, frozen_count);
}

void ky_outline_model_set_answer(KyOutlineModel *self, KyAnswer *answer)
{
    KyAnswer *previous = self->answer;
    if (answer && previous)
        ky_outline_inherit(answer->outline, previous->outline);
    g_clear_pointer(&self->marks, ky_outline_marks_free);
    self->answer = answer ? ky_answer_ref(answer) : NULL;
    set_columns(self);
    ky_answer_unref(previous);
}

KyAnswer *ky_outline_model_get_answer(KyOutlineModel *self)
{
    return self->answer;
}

KyOutline *ky_outline_model_get_outline(KyOutlineModel *self)
{
    return self->answer ? self->answer->outline : NULL;
}

void ky_outline_model_set_marks_take(KyOutlineModel *self, KyOutlineMarks *marks)
{
    ky_outline_marks_free(self->marks);
    self->marks = marks;
    gtk_widget_queue_draw(GTK_WIDGET(self->view));
}

void ky_outline_model_set_series(KyOutlineModel *self, const KyPlotData *plot, const guint *styles)
{
    ky_map_clear(&self->styles);
    for (size_t i = plot ? plot->series.count : 0; i-- > 0;)
        ky_map_insert(&self->styles, plot->series.items[i].key)->number = styles[i];
    if (self->has_legend != (plot != NULL)) {
        self->has_legend = plot != NULL;
        set_columns(self);
    }
    gtk_widget_queue_draw(GTK_WIDGET(self->view));
}

size_t ky_outline_model_get_shown(KyOutlineModel *self, int column, gboolean *is_own)
{
    const gboolean exists = column >= 0 && (size_t)column < self->columns.count;
    if (is_own)
        *is_own = exists && self->columns.items[column].content == OWN;
    return exists ? self->columns.items[column].shown : SIZE_MAX;
}

size_t ky_outline_model_count_own(KyOutlineModel *self, int count, int skipped)
{
    size_t own_count = 0;
    for (int i = 0; count > 0 && (size_t)i < self->columns.count; i++) {
        if (i != skipped) {
            own_count += self->columns.items[i].content == OWN;
            count--;
        }
    }
    return own_count;
}

KyOutlineModel *ky_outline_model_new(KyPivotView *view)
{
    KyOutlineModel *self = g_object_new(KY_TYPE_OUTLINE_MODEL, NULL);
    self->view = view;
    g_object_set(view, "model", self, NULL);
    return self;
}

static void finalize(GObject *object)
{
    KyOutlineModel *self = KY_OUTLINE_MODEL(object);
    ky_outline_marks_free(self->marks);
    ky_answer_unref(self->answer);
    KY_ARRAY_CLEAR(&self->columns);
    ky_map_clear(&self->styles);
    ky_text_clear(&self->text);
    G_OBJECT_CLASS(ky_outline_model_parent_class)->finalize(object);
}

static void ky_outline_model_class_init(KyOutlineModelClass *class)
{
    G_OBJECT_CLASS(class)->finalize = finalize;
}

static void ky_outline_model_init(KyOutlineModel *self G_GNUC_UNUSED)
{
}
