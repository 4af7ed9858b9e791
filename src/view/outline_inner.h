/* What an outline is made of, for the files that make it up. */
#pragma once

#include "base/map.h"
#include "view/inner.h"
#include "view/outline.h"

/* A row of the result, in a view with keys. */
typedef struct {
    uint64_t key;
    uint32_t parent; /* or KY_NONE */
    uint32_t end;    /* one past its last descendant */
} KyNode;

/* A row, visible or not. Member 0 is the group itself, and one past the last is the left-out row.
 * In a view with no keys the node is KY_NONE, and the members are the result's rows. */
typedef struct {
    uint32_t node, member;
} KyOutlinePlace;

typedef struct {
    KY_ARRAY(uint32_t) rows; /* of the table */
    size_t left_out_count;
} KyMembers;

typedef struct {
    KyShownColumn shown;
    size_t result_column;
    size_t table_column, clip_column; /* or SIZE_MAX */
    KyCell total;
} KyOutlineColumn;

struct KyOutline {
    const KyTable *table;
    KyPanelView view;
    KyQuery query;
    KyResult *result;
    KyOutlineColumn *columns;
    size_t key_count, column_count;
    KyNode *nodes; /* NULL in a view with no keys */
    uint32_t node_count;
    uint32_t *slots; /* a hash table of the nodes by key: each plus one, or 0 */
    size_t slot_count;

    /* Only the rest changes. */
    KyMap rules;   /* by key: what the user has opened and closed */
    KyMap members; /* by node: a KyMembers */
    KY_ARRAY(KyOutlinePlace) visible;
};

static inline KyOutlinePlace ky_outline_place(const KyOutline *outline, size_t row)
{
    return outline->nodes ? outline->visible.items[row]
                          : (KyOutlinePlace){KY_NONE, (uint32_t)row + 1};
}

static inline bool ky_outline_is_leaf(const KyOutline *outline, uint32_t node)
{
    return outline->nodes[node].end == node + 1;
}

/* The caller frees them. Stops early if cancelled. */
KyNode *ky_outline_nodes_of(const KyResult *result, size_t key_count, const KyCancel *cancel);
uint32_t ky_outline_node(const KyOutline *outline, uint64_t key); /* or KY_NONE */

/* Gives each node the count that its group has in another result of the outline's keys. */
void ky_outline_count_nodes(const KyOutline *outline, const KyResult *other, uint32_t *counts,
                            const KyCancel *cancel);

KyOutlineCell ky_outline_group_cell(const KyOutline *outline, uint32_t node, size_t shown);
KyOutlineCell ky_outline_member_cell(const KyOutline *outline, uint32_t table_row, size_t shown);
uint32_t ky_outline_table_row(const KyOutline *outline, KyOutlinePlace place); /* or KY_NONE */

/* A member's key is its group's, moved on by its table row. */
static inline uint64_t ky_outline_member_key(uint64_t group_key, uint32_t table_row)
{
    return group_key + 1 + table_row;
}

bool ky_outline_is_open(const KyOutline *outline, uint32_t node);
size_t ky_outline_find_place(const KyOutline *outline, KyOutlinePlace place); /* or KY_NO_ROW */

/* Lists again what is visible below a node, if that is visible itself, or all for KY_NONE. */
void ky_outline_relist(KyOutline *outline, uint32_t node);

/* Opens the node's ancestors, and the node too if the place is a member. Returns its row. */
size_t ky_outline_reveal_place(KyOutline *outline, KyOutlinePlace place);

/* The nodes whose own rule is to be open. The caller frees them. */
uint32_t *ky_outline_opened_nodes(const KyOutline *outline, size_t *count);

KyMemberLoad *ky_member_load_new(const KyOutline *outline, const uint32_t *nodes, size_t count);
const KyMembers *ky_member_load_members(const KyMemberLoad *load, size_t index);
void ky_members_free(KyMembers *members);
