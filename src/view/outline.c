/* Making an outline, and reading its rows. */
#include <math.h>

#include "table/path_hash.h"
#include "view/outline_inner.h"

static uint64_t hash_of_path(const KyResult *result, size_t row)
{
    KyRowPath path;
    ky_result_path(result, row, &path);
    const uint64_t hash = ky_row_path_hash(&path);
    ky_row_path_clear(&path);
    return hash;
}

typedef struct {
    uint64_t *columns; /* the hash of each key's name */
    uint64_t *texts;   /* of each of the table's, or 0 until it is met */
    KyText text;
} Hashes;

static uint64_t hash_on(uint64_t hash, const KyResult *result, size_t row, size_t key,
                        Hashes *hashes)
{
    const KyColumnType type = ky_result_column(result, key)->type;
    const KyCell cell = ky_result_cell(result, row, key);
    if (cell == KY_NULL)
        return ky_path_hash_join(hash, hashes->columns[key], ky_path_value_hash(NULL));
    if (type == KY_COLUMN_STACK)
        return 0;
    uint64_t number_hash = 0;
    uint64_t *value_hash = type == KY_COLUMN_TEXT ? &hashes->texts[cell] : &number_hash;
    if (*value_hash == 0) {
        ky_text_reset(&hashes->text);
        ky_cell_format(ky_result_table(result), type, cell, &hashes->text);
        *value_hash = ky_path_value_hash(ky_text_string(&hashes->text));
    }
    return ky_path_hash_join(hash, hashes->columns[key], *value_hash);
}

KyNode *ky_outline_nodes_of(const KyResult *result, size_t key_count, const KyCancel *cancel)
{
    const uint32_t count = (uint32_t)ky_result_row_count(result);
    KyNode *nodes = ky_alloc(count, sizeof *nodes);
    Hashes hashes = {
        .columns = ky_alloc(key_count, sizeof(uint64_t)),
        .texts = ky_alloc(ky_texts_count(&ky_result_table(result)->texts), sizeof(uint64_t))};
    for (size_t key = 0; key < KY_MIN(key_count, ky_result_column_count(result)); key++)
        hashes.columns[key] = ky_hash_ignoring_case(ky_result_column(result, key)->name);
    for (uint32_t row = 0; row < count && !ky_cancel_requested(cancel); row++) {
        uint32_t parent = row - 1;
        for (; parent != KY_NONE && ky_result_depth(result, parent) >= ky_result_depth(result, row);
             parent = nodes[parent].parent)
            nodes[parent].end = row;
        uint64_t hash = parent == KY_NONE ? KY_EMPTY_PATH_HASH : nodes[parent].key;
        const size_t first = ky_result_is_tree(result) ? ky_result_level(result, row) : 0;
        const size_t end = ky_result_is_tree(result) ? first + 1 : key_count;
        for (size_t key = first; hash != 0 && key < end; key++)
            hash = hash_on(hash, result, row, key, &hashes);
        nodes[row] = (KyNode){hash != 0 ? hash : hash_of_path(result, row), parent, count};
    }
    free(hashes.columns);
    free(hashes.texts);
    ky_text_clear(&hashes.text);
    return nodes;
}

static KyCell add_cells(KyColumnType type, KyCell a, KyCell b)
{
    if (a == KY_NULL || b == KY_NULL)
        return a == KY_NULL ? b : a;
    return type == KY_COLUMN_REAL ? ky_cell_from_real(ky_cell_real(a) + ky_cell_real(b))
                                  : ky_cell_add(a, b);
}

/* The top rows add up to the total only if each of the table's rows is in just one of them. */
static void find_totals(KyOutline *outline, const KyCancel *cancel)
{
    const KyResult *result = outline->result;
    const bool adds_up = outline->nodes && outline->query.shape != KY_SHAPE_INCLUSIVE &&
                         ky_result_omitted_count(result) == 0;
    KyQuery query;
    ky_view_selection(&outline->view, (KyTimeRange){outline->query.from_ns, outline->query.to_ns},
                      &query);
    for (size_t i = 0; i < outline->column_count; i++) {
        KyOutlineColumn *column = &outline->columns[i];
        for (uint32_t node = 0; adds_up && column->shown.is_summed && node < outline->node_count;
             node = outline->nodes[node].end)
            column->total = add_cells(column->shown.type, column->total,
                                      ky_result_cell(result, node, column->result_column));
        if (!adds_up && column->shown.is_summed)
            KY_ARRAY_PUSH(&query.columns,
                          (KyQueryColumn){ky_strdup(column->shown.name), column->shown.aggregate});
    }
    KyResult *totals = query.columns.count ? ky_pivot(outline->table, &query, cancel, NULL) : NULL;
    for (size_t i = 0, next = 0; totals && i < outline->column_count; i++) {
        if (outline->columns[i].shown.is_summed)
            outline->columns[i].total =
                ky_result_cell(totals, 0, ky_result_query_column(totals, next++));
    }
    ky_result_free(totals);
    ky_query_clear(&query);
}

static void list_columns(KyOutline *outline)
{
    const KySchema *schema = outline->table->schema;
    outline->key_count = outline->query.keys.count;
    outline->column_count = ky_view_column_count(&outline->view);
    outline->columns = ky_alloc(outline->column_count, sizeof *outline->columns);
    for (size_t i = 0; i < outline->column_count; i++) {
        const KyShownColumn shown = ky_view_column(&outline->view, schema, i);
        const size_t column = ky_schema_column(schema, shown.name);
        outline->columns[i] = (KyOutlineColumn){
            shown, ky_view_result_column(&outline->view, outline->result, i), column,
            column == SIZE_MAX ? SIZE_MAX : ky_schema_clip_column(schema, column), KY_NULL};
    }
}

/* There can be millions, for which a KyMap is several times as large and as slow to fill. */
static void index_nodes(KyOutline *outline, const KyCancel *cancel)
{
    enum { NODES_AHEAD = 16 };
    outline->slot_count = 1;
    while (outline->slot_count <= 2 * (size_t)outline->node_count)
        outline->slot_count *= 2;
    uint32_t *slots = outline->slots = ky_alloc(outline->slot_count, sizeof *slots);
    const size_t mask = outline->slot_count - 1;
    for (uint32_t node = outline->node_count; node-- > 0 && !ky_cancel_requested(cancel);) {
        __builtin_prefetch(&slots[outline->nodes[node - KY_MIN(node, NODES_AHEAD)].key & mask]);
        size_t slot = outline->nodes[node].key & mask;
        while (slots[slot] != 0)
            slot = (slot + 1) & mask;
        slots[slot] = node + 1;
    }
}

KyOutline *ky_outline_new(const KyTable *table, const KyPanelView *view, KyTimeRange range,
                          const KyCancel *cancel, KyError *error)
{
    KyOutline *outline = KY_NEW(KyOutline);
    outline->table = table;
    ky_panel_view_init_copy(&outline->view, view);
    ky_view_query(view, range, &outline->query);
    outline->result = ky_pivot(table, &outline->query, cancel, error);
    if (outline->result) {
        list_columns(outline);
        if (outline->key_count > 0) {
            outline->nodes = ky_outline_nodes_of(outline->result, outline->key_count, cancel);
            outline->node_count = (uint32_t)ky_result_row_count(outline->result);
        }
        index_nodes(outline, cancel);
    }
    if (outline->result && !ky_cancel_requested(cancel)) {
        find_totals(outline, cancel);
        ky_outline_relist(outline, KY_NONE);
    }
    if (outline->result && !ky_query_is_cancelled(cancel, error))
        return outline;
    ky_outline_free(outline);
    return NULL;
}

void ky_outline_free(KyOutline *outline)
{
    if (!outline)
        return;
    const KyMapEntry *entry;
    for (size_t position = 0; (entry = ky_map_next(&outline->members, &position));)
        ky_members_free(entry->pointer);
    ky_map_clear(&outline->members);
    ky_map_clear(&outline->rules);
    free(outline->slots);
    KY_ARRAY_CLEAR(&outline->visible);
    free(outline->nodes);
    free(outline->columns);
    ky_result_free(outline->result);
    ky_query_clear(&outline->query);
    ky_panel_view_clear(&outline->view);
    free(outline);
}

const KyPanelView *ky_outline_view(const KyOutline *outline)
{
    return &outline->view;
}

const KyTable *ky_outline_table(const KyOutline *outline)
{
    return outline->table;
}

uint32_t ky_outline_node(const KyOutline *outline, uint64_t key)
{
    for (size_t slot = (size_t)key;; slot++) {
        const uint32_t node = outline->slots[slot & (outline->slot_count - 1)] - 1;
        if (node == KY_NONE || outline->nodes[node].key == key)
            return node;
    }
}

size_t ky_outline_row_count(const KyOutline *outline)
{
    return outline->nodes ? outline->visible.count : ky_result_row_count(outline->result);
}

uint32_t ky_outline_table_row(const KyOutline *outline, KyOutlinePlace place)
{
    if (place.node == KY_NONE)
        return ky_result_table_row(outline->result, place.member - 1);
    const KyMembers *members = place.member ? ky_map_get(&outline->members, place.node) : NULL;
    return members && place.member <= members->rows.count ? members->rows.items[place.member - 1]
                                                          : KY_NONE;
}

KyOutlineRow ky_outline_row(const KyOutline *outline, size_t row)
{
    const KyOutlinePlace place = ky_outline_place(outline, row);
    const uint32_t table_row = ky_outline_table_row(outline, place);
    if (place.node == KY_NONE)
        return (KyOutlineRow){KY_ROW_MEMBER,
                              .key = ky_outline_member_key(KY_EMPTY_PATH_HASH, table_row)};
    const KyResult *result = outline->result;
    const KyNode *node = &outline->nodes[place.node];
    const KyMembers *members = ky_map_get(&outline->members, place.node);
    KyOutlineRow info = {.key = node->key, .depth = ky_result_depth(result, place.node)};
    if (place.member > 0) {
        info.kind = table_row == KY_NONE ? KY_ROW_LEFT_OUT : KY_ROW_MEMBER;
        info.key = ky_outline_member_key(node->key, table_row);
        info.depth++;
        info.level = outline->key_count;
        info.left_out_count = table_row == KY_NONE ? members->left_out_count : 0;
        return info;
    }
    info.level = ky_result_is_tree(result) ? ky_result_level(result, place.node) : 0;
    info.is_last_group = node->end == (node->parent == KY_NONE ? outline->node_count
                                                               : outline->nodes[node->parent].end);
    info.is_expandable = true;
    info.is_expanded = ky_outline_is_open(outline, place.node);
    info.is_loading = info.is_expanded && !members && ky_outline_is_leaf(outline, place.node);
    return info;
}

KyOutlineCell ky_outline_group_cell(const KyOutline *outline, uint32_t node, size_t shown)
{
    const KyResult *result = outline->result;
    const size_t column = outline->columns[shown].result_column;
    return (KyOutlineCell){ky_result_column(result, column)->type,
                           ky_result_cell(result, node, column),
                           ky_result_is_tree(result) && shown < ky_result_level(result, node)};
}

KyOutlineCell ky_outline_member_cell(const KyOutline *outline, uint32_t table_row, size_t shown)
{
    const KyOutlineColumn *column = &outline->columns[shown];
    if (column->table_column == SIZE_MAX)
        return (KyOutlineCell){KY_COLUMN_INTEGER, 1, false};
    return (KyOutlineCell){outline->table->schema->columns[column->table_column].type,
                           ky_table_clipped_cell(outline->table, table_row, column->table_column,
                                                 column->clip_column, outline->query.from_ns,
                                                 outline->query.to_ns),
                           shown < outline->key_count};
}

KyOutlineCell ky_outline_cell(const KyOutline *outline, size_t row, size_t shown)
{
    const KyOutlinePlace place = ky_outline_place(outline, row);
    if (place.member == 0)
        return ky_outline_group_cell(outline, place.node, shown);
    const uint32_t table_row = ky_outline_table_row(outline, place);
    return table_row == KY_NONE
               ? (KyOutlineCell){outline->columns[shown].shown.type, KY_NULL, false}
               : ky_outline_member_cell(outline, table_row, shown);
}

size_t ky_outline_weight_column(const KyOutline *outline)
{
    const size_t shown = ky_view_weight_column(&outline->view, outline->table->schema);
    if (outline->key_count == 0 || shown == SIZE_MAX)
        return SIZE_MAX;
    const KyShownColumn *column = &outline->columns[shown].shown;
    const bool is_weight = column->zone == KY_ZONE_GRAPHED ||
                           column->aggregate == KY_AGGREGATE_SUM || ky_outline_has_self(outline);
    return column->is_summed && is_weight ? shown : SIZE_MAX;
}

KyCell ky_outline_total(const KyOutline *outline, size_t shown)
{
    return outline->columns[shown].total;
}

double ky_outline_share(const KyOutline *outline, size_t row, size_t shown)
{
    const KyShownColumn *column = &outline->columns[shown].shown;
    const double total = ky_cell_number(column->type, outline->columns[shown].total);
    const KyOutlineCell cell = ky_outline_cell(outline, row, shown);
    const bool counts_one = column->aggregate == KY_AGGREGATE_COUNT && cell.cell != KY_NULL &&
                            ky_outline_place(outline, row).member > 0;
    return total == 0 ? NAN : (counts_one ? 1 : ky_cell_number(cell.type, cell.cell)) / total;
}

KyCell ky_outline_self(const KyOutline *outline, size_t row, size_t shown)
{
    const KyOutlinePlace place = ky_outline_place(outline, row);
    return place.member > 0
               ? KY_NULL
               : ky_result_self(outline->result, place.node, outline->columns[shown].result_column);
}

bool ky_outline_has_self(const KyOutline *outline)
{
    for (size_t i = 0; outline->query.shape != KY_SHAPE_FLAT && i < outline->key_count; i++) {
        if (outline->table->schema->columns[outline->columns[i].table_column].type ==
            KY_COLUMN_STACK)
            return true;
    }
    return false;
}

void ky_outline_path(const KyOutline *outline, size_t row, KyRowPath *path)
{
    const KyOutlinePlace place = ky_outline_place(outline, row);
    const uint32_t table_row = ky_outline_table_row(outline, place);
    if (table_row == KY_NONE)
        ky_result_path(outline->result, place.node, path);
    else
        ky_table_row_path(outline->table, table_row, path);
}
