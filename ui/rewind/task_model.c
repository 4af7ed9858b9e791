#include "ui/rewind/task_model.h"

#include <math.h>

#include "ui/label.h"
#include "widgets/i18n.h"

enum { NAME, ID, CPU, USUAL, COLUMN_COUNT };

/* A process that used this much starts with its threads in view. */
static const double notable_percent = 5;

static const KyTableViewColumn columns[COLUMN_COUNT] = {
    [NAME] = {N_("Process, thread"), KY_CELL_TEXT, .width_chars = 14, .expand = TRUE},
    [ID] = {N_("ID"), KY_CELL_ID, .width_chars = 6},
    [CPU] = {N_("CPU"), KY_CELL_PERCENT, KY_MEASURE_PERCENT, .width_chars = 6,
             .tooltip = N_("In the selection, of one core")},
    [USUAL] = {N_("Usual"), KY_CELL_NUMBER, KY_MEASURE_PERCENT, .width_chars = 6,
               .tooltip = N_("In the time before the selection, or else after it, of one core")},
};

typedef struct {
    const KyTaskShare *share;
    GPtrArray *threads; /* of shares; none if its only thread has its name */
    gboolean is_expanded;
} Process;

typedef struct {
    const KyTaskShare *share;
    Process *process;
} Row;

struct _KyTaskModel {
    GObject parent;
    KyDigest *digest;
    GArray *shares, *processes, *rows;
    GHashTable *blamed; /* a set of shares */
    int sort_column;
    gboolean is_descending;
    char *text;
};

static void init_table_model(KyTableModelInterface *model);

G_DEFINE_FINAL_TYPE_WITH_CODE(KyTaskModel, ky_task_model, G_TYPE_OBJECT,
                              G_IMPLEMENT_INTERFACE(KY_TYPE_TABLE_MODEL, init_table_model))

static gboolean is_process(const KyTaskShare *share)
{
    return share->id.tid == KY_ID_UNKNOWN;
}

static double number_of(const KyTaskShare *share, int column)
{
    const guint32 id = is_process(share) ? share->id.pid : share->id.tid;
    return column == CPU         ? share->percent
           : column == USUAL     ? share->usual_percent
           : id >= KY_ID_OUTSIDE ? NAN /* sums such as [other threads] too */
                                 : (double)id;
}

static const Row *row_at(KyTableModel *model, guint row)
{
    return &g_array_index(KY_TASK_MODEL(model)->rows, Row, row);
}

static guint get_row_count(KyTableModel *model)
{
    return KY_TASK_MODEL(model)->rows->len;
}

static guint64 get_row_key(KyTableModel *model, guint row)
{
    return ky_task_key(row_at(model, row)->share->id);
}

static void get_cell(KyTableModel *model, guint row, guint column, KyViewCell *cell)
{
    KyTaskModel *self = KY_TASK_MODEL(model);
    const KyTaskShare *share = row_at(model, row)->share;
    cell->dimmed = column == USUAL;
    g_clear_pointer(&self->text, g_free);
    if (column == NAME)
        cell->text = self->text = ky_displayable(share->name);
    else
        cell->number = number_of(share, (int)column);
    if (column >= CPU)
        cell->number_text = self->text = ky_narrow_percent(cell->number);
}

static void get_tree_row(KyTableModel *model, guint index, KyTreeRow *tree_row)
{
    const Row *row = row_at(model, index);
    tree_row->depth = !is_process(row->share);
    tree_row->expandable = is_process(row->share) && row->process->threads->len > 0;
    tree_row->expanded = tree_row->expandable && row->process->is_expanded;
    tree_row->note =
        g_hash_table_contains(KY_TASK_MODEL(model)->blamed, row->share) ? _("cause") : NULL;
}

static void init_table_model(KyTableModelInterface *model)
{
    model->get_row_count = get_row_count;
    model->get_row_key = get_row_key;
    model->get_cell = get_cell;
    model->get_tree_row = get_tree_row;
}

/* Both a Process and an item of its threads begin with a share. */
static int compare(gconstpointer first, gconstpointer second, gpointer model)
{
    const KyTaskModel *self = model;
    const KyTaskShare *a = *(const KyTaskShare *const *)first;
    const KyTaskShare *b = *(const KyTaskShare *const *)second;
    const double x = fmax(number_of(a, self->sort_column), -1);
    const double y = fmax(number_of(b, self->sort_column), -1);
    const int order =
        self->sort_column == NAME ? g_ascii_strcasecmp(a->name, b->name) : (x > y) - (x < y);
    return self->is_descending ? -order : order;
}

static void list_rows(KyTaskModel *self)
{
    g_array_sort_with_data(self->processes, compare, self);
    g_array_set_size(self->rows, 0);
    for (guint i = 0; i < self->processes->len; i++) {
        Process *process = &g_array_index(self->processes, Process, i);
        g_array_append_vals(self->rows, &(Row){process->share, process}, 1);
        g_ptr_array_sort_with_data(process->threads, compare, self);
        for (guint j = 0; process->is_expanded && j < process->threads->len; j++)
            g_array_append_vals(self->rows, &(Row){process->threads->pdata[j], process}, 1);
    }
    ky_table_model_emit_changed(KY_TABLE_MODEL(self));
}

static Process *find_process(KyTaskModel *self, guint32 pid)
{
    for (guint i = 0; i < self->processes->len; i++) {
        if (g_array_index(self->processes, Process, i).share->id.pid == pid)
            return &g_array_index(self->processes, Process, i);
    }
    return NULL;
}

static void group(KyTaskModel *self)
{
    g_autoptr(GHashTable) threads_by_pid = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < self->shares->len; i++) {
        const KyTaskShare *share = &g_array_index(self->shares, KyTaskShare, i);
        if (!is_process(share))
            continue;
        const Process process = {share, g_ptr_array_new(), share->percent >= notable_percent};
        g_array_append_val(self->processes, process);
        g_hash_table_insert(threads_by_pid, GUINT_TO_POINTER(share->id.pid), process.threads);
    }
    for (guint i = 0; i < self->shares->len; i++) {
        KyTaskShare *share = &g_array_index(self->shares, KyTaskShare, i);
        if (!is_process(share))
            g_ptr_array_add(g_hash_table_lookup(threads_by_pid, GUINT_TO_POINTER(share->id.pid)),
                            share);
    }
    for (guint i = 0; i < self->processes->len; i++) {
        const Process *process = &g_array_index(self->processes, Process, i);
        const KyTaskShare *first = process->threads->len == 1 ? process->threads->pdata[0] : NULL;
        if (first && g_str_equal(first->name, process->share->name))
            g_ptr_array_set_size(process->threads, 0);
    }
}

void ky_task_model_set(KyTaskModel *self, KyDigest *digest, GArray *shares)
{
    g_array_set_size(self->processes, 0);
    g_hash_table_remove_all(self->blamed);
    g_clear_pointer(&self->shares, g_array_unref);
    ky_digest_unref(self->digest);
    self->digest = ky_digest_ref(digest);
    if (shares) {
        self->shares = g_array_ref(shares);
        group(self);
    }
    list_rows(self);
}

const KyTaskShare *ky_task_model_find(KyTaskModel *self, KyTaskId id)
{
    for (guint i = 0; self->shares && i < self->shares->len; i++) {
        const KyTaskShare *share = &g_array_index(self->shares, KyTaskShare, i);
        if (ky_task_key(share->id) == ky_task_key(id))
            return share;
    }
    return NULL;
}

static const KyTaskShare *expand_to(KyTaskModel *self, KyTaskId id)
{
    Process *process = find_process(self, id.pid);
    const KyTaskShare *share = ky_task_model_find(self, id);
    if (!share || is_process(share))
        return share;
    process->is_expanded = TRUE;
    return process->threads->len > 0 ? share : process->share;
}

void ky_task_model_mark(KyTaskModel *self, const KyFindings *findings)
{
    for (size_t i = 0; i < findings->count; i++) {
        const KyFinding *finding = &findings->items[i];
        const KyTaskShare *share = expand_to(self, (KyTaskId){finding->pid, finding->tid});
        if (share && finding->cost_ns > 0)
            g_hash_table_add(self->blamed, (gpointer)share);
    }
    list_rows(self);
}

gboolean ky_task_model_reveal(KyTaskModel *self, KyTaskId id, guint64 *key)
{
    const KyTaskShare *share = expand_to(self, id);
    if (!share)
        return FALSE;
    *key = ky_task_key(share->id);
    list_rows(self);
    return TRUE;
}

static void sort(KyTaskModel *self, int column, gboolean is_descending)
{
    self->sort_column = column;
    self->is_descending = is_descending;
    list_rows(self);
}

static void expand(KyTaskModel *self, guint64 key, gboolean is_expanded)
{
    find_process(self, ky_task_of_key(key).pid)->is_expanded = is_expanded;
    list_rows(self);
}

KyTaskModel *ky_task_model_new_for(KyTableView *table)
{
    g_autoptr(KyTaskModel) self = g_object_new(KY_TYPE_TASK_MODEL, NULL);
    ky_table_view_set_columns(table, columns, COLUMN_COUNT);
    g_object_set(table, "model", self, NULL);
    ky_table_view_sort(table, CPU, GTK_SORT_DESCENDING);
    g_signal_connect_object(table, "sort-requested", G_CALLBACK(sort), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(table, "expand-requested", G_CALLBACK(expand), self, G_CONNECT_SWAPPED);
    return self;
}

static void finalize(GObject *object)
{
    KyTaskModel *self = KY_TASK_MODEL(object);
    g_array_unref(self->rows);
    g_array_unref(self->processes);
    g_hash_table_unref(self->blamed);
    g_clear_pointer(&self->shares, g_array_unref);
    ky_digest_unref(self->digest);
    g_free(self->text);
    G_OBJECT_CLASS(ky_task_model_parent_class)->finalize(object);
}

static void ky_task_model_class_init(KyTaskModelClass *class)
{
    G_OBJECT_CLASS(class)->finalize = finalize;
}

static void clear_process(gpointer process)
{
    g_ptr_array_unref(((Process *)process)->threads);
}

static void ky_task_model_init(KyTaskModel *self)
{
    self->processes = g_array_new(FALSE, FALSE, sizeof(Process));
    g_array_set_clear_func(self->processes, clear_process);
    self->rows = g_array_new(FALSE, FALSE, sizeof(Row));
    self->blamed = g_hash_table_new(NULL, NULL);
    self->sort_column = CPU;
    self->is_descending = TRUE;
}
