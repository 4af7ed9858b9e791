#include "ui/processes/process_model.h"

#include <math.h>

#include "base/escape.h"
#include "ui/processes/attribution.h"
#include "ui/processes/core_filter.h"
#include "widgets/i18n.h"

/* More of a command line is of no use in a cell or its tooltip, and slow to lay out. */
enum { SHOWN_TEXT_BYTES = 4096 };

/* Time enough to aim at a row and click. */
enum { HOLD_US = 1500000 };

static const struct {
    KyViewCellKind kind;
    KyMeasure measure;
} looks[] = {
    [KY_SHOWN_AS_TEXT] = {KY_CELL_TEXT, KY_MEASURE_COUNT},
    [KY_SHOWN_AS_ID] = {KY_CELL_ID, KY_MEASURE_COUNT},
    [KY_SHOWN_AS_COUNT] = {KY_CELL_NUMBER, KY_MEASURE_COUNT},
    [KY_SHOWN_AS_RATE] = {KY_CELL_NUMBER, KY_MEASURE_COUNT_PER_SECOND},
    [KY_SHOWN_AS_PERCENT] = {KY_CELL_PERCENT, KY_MEASURE_PERCENT},
    [KY_SHOWN_AS_HISTORY] = {KY_CELL_SPARKLINE, KY_MEASURE_PERCENT},
    [KY_SHOWN_AS_BYTES] = {KY_CELL_NUMBER, KY_MEASURE_BYTES},
    [KY_SHOWN_AS_BYTE_RATE] = {KY_CELL_NUMBER, KY_MEASURE_BYTES_PER_SECOND},
    [KY_SHOWN_AS_DURATION] = {KY_CELL_NUMBER, KY_MEASURE_SECONDS},
    [KY_SHOWN_AS_MOMENT] = {KY_CELL_NUMBER, KY_MEASURE_SECONDS},
};

struct _KyProcessModel {
    GObject parent;
    KyDashboard *dashboard;
    KyProcessFeed *feed;
    const KyProcessTable *table;
    KyProcessOrder order;
    gint64 held_until_us;
    char *search;
    KyProcessColumn columns[KY_PROCESS_COLUMN_COUNT];
    KyProcessLines lines;
    KyText text;
    float recent[KY_RECENT_READING_COUNT];
};

static void init_table_model(KyTableModelInterface *model);

G_DEFINE_FINAL_TYPE_WITH_CODE(KyProcessModel, ky_process_model, G_TYPE_OBJECT,
                              G_IMPLEMENT_INTERFACE(KY_TYPE_TABLE_MODEL, init_table_model))

static guint get_row_count(KyTableModel *model)
{
    return (guint)KY_PROCESS_MODEL(model)->lines.count;
}

static guint64 get_row_key(KyTableModel *model, guint row)
{
    return KY_PROCESS_MODEL(model)->lines.items[row].row->key;
}

static const char *explain(KyProcessModel *self, const KyProcessRow *row)
{
    const KyEventsState events = ky_attribution_get_state(ky_attribution_of(self->dashboard));
    const gboolean sees_all = self->table->lists_kernel || !self->table->has_listing;
    if (row->kind == KY_ROW_OUTSIDE)
        return _("Processes outside Kymo's PID namespace, which cannot be told apart");
    if (events == KY_EVENTS_ALL)
        return _("Interrupts, and whatever else no process was charged with");
    if (!sees_all)
        return _("Processes hidden from Kymo, as in a container; short-lived ones; interrupts");
    return events == KY_EVENTS_OWN ? _("Other users' short-lived processes, and interrupts")
                                   : _("Processes that exited between readings, and interrupts");
}

/* Of today, the time; otherwise the day too. */
static KyShortText format_moment(const KyProcessTable *table, int64_t filetime)
{
    const int64_t now = table->clock.origin_filetime + table->time_ns / 100;
    const gboolean is_today =
        strcmp(ky_format_local(now, "%Y%j").text, ky_format_local(filetime, "%Y%j").text) == 0;
    return ky_format_local(filetime, is_today ? "%H:%M:%S" : "%b %d %H:%M");
}

static void format_value(KyProcessModel *self, const KyProcessRow *row, KyProcessColumn column,
                         KyProcessValue value)
{
    const KyProcessForm form = ky_process_columns[column].form;
    if (value.text) {
        g_autofree char *start = g_strndup(value.text, MIN(strlen(value.text), SHOWN_TEXT_BYTES));
        ky_escape_display(&self->text, start);
        ky_text_append(&self->text, strlen(value.text) > SHOWN_TEXT_BYTES ? "…" : "");
    } else if (isnan(value.number)) {
        g_autofree char *dash = ky_measure_format(KY_MEASURE_COUNT, NAN);
        ky_text_append(&self->text, dash);
    } else if (column == KY_PROCESS_PRIORITY) {
        ky_text_printf(&self->text, "%s (%d)",
                       ky_translated(ky_priority_name(row->facts->info.priority)),
                       row->facts->info.priority_number);
    } else if (form == KY_SHOWN_AS_DURATION) {
        ky_text_append(&self->text, ky_format_duration((int64_t)value.number).text);
    } else if (form == KY_SHOWN_AS_MOMENT) {
        ky_text_append(&self->text, format_moment(self->table, (int64_t)value.number).text);
    }
}

static void get_cell(KyTableModel *model, guint index, guint place, KyViewCell *cell)
{
    KyProcessModel *self = KY_PROCESS_MODEL(model);
    const KyProcessLine *line = &self->lines.items[index];
    const KyProcessRow *row = line->row;
    const KyProcessColumn column = self->columns[place];
    KyProcessValue value = ky_process_value(self->table, row, column);
    if (row->kind < KY_ROW_THREAD) {
        cell->tooltip = explain(self, row);
        value.text = column == KY_PROCESS_COMMAND ? cell->tooltip : ky_translated(value.text);
    }
    if (column == KY_PROCESS_STATE)
        value.text = ky_translated(value.text);
    if (column == KY_PROCESS_HISTORY) {
        ky_recent_cpu_get(&row->recent, self->table->readings, self->recent);
        cell->points = self->recent;
        cell->point_count = row->recent.percents ? KY_RECENT_READING_COUNT : 0;
    }
    ky_text_reset(&self->text);
    format_value(self, row, column, value);
    cell->text = value.text || self->text.count > 0 ? ky_text_string(&self->text) : NULL;
    cell->number_text = cell->text;
    cell->number = value.number;

    /* Idle figures step back, so that the eye finds the others. */
    const KyProcessForm form = ky_process_columns[column].form;
    cell->dimmed = line->is_context || (!value.text && isnan(value.number)) ||
                   (value.number == 0 && form >= KY_SHOWN_AS_RATE) ||
                   (row->kind < KY_ROW_THREAD && column == KY_PROCESS_COMMAND);
}

static void add_note(KyText *notes, const char *note)
{
    ky_text_printf(notes, "%s%s", notes->count > 0 ? " · " : "", note);
}

static void get_tree_row(KyTableModel *model, guint index, KyTreeRow *shown)
{
    KyProcessModel *self = KY_PROCESS_MODEL(model);
    const KyProcessLine *line = &self->lines.items[index];
    const KyProcessRow *row = line->row;
    *shown = (KyTreeRow){line->depth, line->has_children, .expanded = line->is_expanded};
    if (self->order.view != KY_PROCESS_EXITS)
        shown->mark = ky_process_row_has_exited(row)            ? KY_ROW_GONE
                      : ky_process_row_is_new(self->table, row) ? KY_ROW_NEW
                                                                : KY_ROW_UNMARKED;
    KyText *notes = &self->text;
    ky_text_reset(notes);
    if (row->kind == KY_ROW_THREAD)
        add_note(notes, _("thread"));
    if (shown->mark != KY_ROW_UNMARKED)
        add_note(notes, shown->mark == KY_ROW_NEW ? _("new") : _("exited"));
    if (row->kind == KY_ROW_PROCESS &&
        ky_core_filter_has(ky_core_filter_of(self->dashboard), row->id, row->start_ns))
        add_note(notes, _("on core grid"));
    if (!line->is_expanded && line->descendant_count > 0) {
        g_autofree char *note =
            g_strdup_printf(line->descendant_percent >= 1 ? _("+%u using %.0f%%") : "+%u",
                            line->descendant_count, line->descendant_percent);
        add_note(notes, note);
    }
    shown->note = notes->count > 0 ? ky_text_string(notes) : NULL;
}

static void init_table_model(KyTableModelInterface *model)
{
    model->get_row_count = get_row_count;
    model->get_row_key = get_row_key;
    model->get_cell = get_cell;
    model->get_tree_row = get_tree_row;
}

static void arrange(KyProcessModel *self)
{
    ky_process_order(self->table, &self->order, &self->lines);
    ky_table_model_emit_changed(KY_TABLE_MODEL(self));
}

static void follow_feed(KyProcessModel *self)
{
    self->order.keeps_places = g_get_monotonic_time() < self->held_until_us;
    arrange(self);
    self->order.keeps_places = false;
}

static void finalize(GObject *object)
{
    KyProcessModel *self = KY_PROCESS_MODEL(object);
    KY_ARRAY_CLEAR(&self->lines);
    ky_text_clear(&self->text);
    g_free(self->search);
    g_object_unref(self->feed);
    G_OBJECT_CLASS(ky_process_model_parent_class)->finalize(object);
}

static void ky_process_model_class_init(KyProcessModelClass *class)
{
    G_OBJECT_CLASS(class)->finalize = finalize;
}

static void ky_process_model_init(KyProcessModel *self G_GNUC_UNUSED)
{
}

KyProcessModel *ky_process_model_new(KyDashboard *dashboard, KyProcessFeed *feed)
{
    KyProcessModel *self = g_object_new(KY_TYPE_PROCESS_MODEL, NULL);
    self->dashboard = dashboard; /* the feed holds it */
    self->feed = g_object_ref(feed);
    self->table = ky_process_feed_get_table(feed);
    g_signal_connect_object(feed, "changed", G_CALLBACK(follow_feed), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(ky_core_filter_of(dashboard), "changed", G_CALLBACK(arrange), self,
                            G_CONNECT_SWAPPED);
    return self;
}

/* The column that makes the best use of spare room. */
static KyProcessColumn choose_widest(const KyProcessColumn *columns, guint count)
{
    KyProcessColumn widest = KY_PROCESS_NAME;
    for (guint i = 0; i < count; i++) {
        if (columns[i] == KY_PROCESS_HISTORY || columns[i] >= KY_PROCESS_CGROUP)
            widest = MAX(widest, columns[i]);
    }
    return widest;
}

void ky_process_model_choose(KyProcessModel *self, const KyListChoices *choices, KyTableView *view)
{
    const guint count = ky_list_choices_get_columns(
        choices, ky_dashboard_get_host(self->dashboard) != NULL, self->columns);
    self->order = (KyProcessOrder){
        choices->view, choices->shows_threads, choices->sorts[choices->view].column,
        choices->sorts[choices->view].is_descending, .search = self->search};
    self->held_until_us = 0;
    KyTableViewColumn shown[KY_PROCESS_COLUMN_COUNT];
    int sorted = -1;
    const KyProcessColumn widest = choose_widest(self->columns, count);
    unsigned facts = KY_FACT_USER | KY_FACT_COMMAND_LINE | /* for searching */
                     ky_process_columns[self->order.sort_column].facts;
    for (guint i = 0; i < count; i++) {
        const KyProcessColumnInfo *info = &ky_process_columns[self->columns[i]];
        shown[i] = (KyTableViewColumn){info->title,
                                       looks[info->form].kind,
                                       looks[info->form].measure,
                                       info->width_chars,
                                       self->columns[i] == widest,
                                       info->meaning,
                                       .keeps_end = self->columns[i] == KY_PROCESS_PATH ||
                                                    self->columns[i] == KY_PROCESS_CGROUP};
        sorted = self->columns[i] == self->order.sort_column ? (int)i : sorted;
        facts |= info->facts;
    }
    ky_table_view_set_columns(view, shown, count);
    ky_table_view_sort(view, sorted,
                       self->order.is_descending ? GTK_SORT_DESCENDING : GTK_SORT_ASCENDING);
    arrange(self);
    ky_process_feed_set_facts(self->feed, facts);
}

KyProcessColumn ky_process_model_get_column(KyProcessModel *self, guint index)
{
    return self->columns[index];
}

void ky_process_model_hold(KyProcessModel *self)
{
    self->held_until_us = g_get_monotonic_time() + HOLD_US;
}

void ky_process_model_search(KyProcessModel *self, const char *text)
{
    g_free(self->search);
    self->order.search = self->search = g_strstrip(g_strdup(text));
    for (size_t i = 0; i < self->table->rows.count; i++)
        self->table->rows.items[i]->search_fold = KY_FOLD_TO_FOUND;
    arrange(self);
}

static void fold(KyProcessModel *self, KyProcessRow *row, gboolean expand)
{
    if (self->search && *self->search)
        row->search_fold = expand ? KY_FOLD_OPEN : KY_FOLD_SHUT;
    else
        row->is_collapsed = !expand;
}

void ky_process_model_expand(KyProcessModel *self, guint64 key, gboolean expand)
{
    fold(self, ky_process_table_find(self->table, key), expand);
    arrange(self);
}

void ky_process_model_expand_all(KyProcessModel *self, gboolean expand)
{
    for (size_t i = 0; i < self->table->rows.count; i++) {
        KyProcessRow *row = self->table->rows.items[i];
        const gboolean is_root = self->order.view == KY_PROCESS_TREE && row->parent_pid == 0 &&
                                 !(row->facts && row->facts->info.is_kernel);
        fold(self, row, expand || is_root);
    }
    arrange(self);
}

void ky_process_model_reveal(KyProcessModel *self, const KyProcessRow *row)
{
    ky_process_reveal(self->table, row);
    arrange(self);
}

const KyProcessRow *ky_process_model_get_found(KyProcessModel *self, guint *count)
{
    const KyProcessRow *best = NULL;
    guint64 id;
    if (!self->search || !g_ascii_string_to_unsigned(self->search, 10, 1, G_MAXUINT32, &id, NULL))
        id = G_MAXUINT64;
    *count = 0;
    for (size_t i = 0; i < self->lines.count; i++) {
        const KyProcessLine *line = &self->lines.items[i];
        *count += !line->is_context;
        if (!line->is_context && (!best || (line->row->id == id && best->id != id)))
            best = line->row;
    }
    return best;
}
