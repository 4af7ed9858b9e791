/* A question about one table, as plain data.
 *
 * Presets, view profiles, `kymo report` and the analyzer's panels are all queries. A query names
 * its columns by text and refers to no trace, so it can be stored, copied to another thread and
 * run on any trace. It owns its strings.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/cancel.h"
#include "base/error.h"
#include "base/memory.h"
#include "table/row_path.h"

/* Aggregates skip nulls, and are null if every value is. */
typedef enum {
    KY_AGGREGATE_DEFAULT, /* the column's own */
    KY_AGGREGATE_SUM,
    KY_AGGREGATE_MIN,
    KY_AGGREGATE_MAX,
    KY_AGGREGATE_AVG,
    KY_AGGREGATE_COUNT,
} KyAggregate;

/* "sum" and so on; NULL for the default. */
const char *ky_aggregate_name(KyAggregate aggregate);

typedef struct {
    char *column;
    KyAggregate aggregate;
} KyQueryColumn;

typedef enum {
    KY_OPERATOR_EQUAL,
    KY_OPERATOR_NOT_EQUAL,
    KY_OPERATOR_LESS,
    KY_OPERATOR_GREATER,
    KY_OPERATOR_CONTAINS,
} KyOperator;

const char *ky_operator_sign(KyOperator op);

typedef struct {
    char *column;
    KyOperator op;
    char *value; /* read as the column's type when the query runs */
} KyFilter;

/* Keeps the rows that any of the paths stands for, or all but those. */
typedef struct {
    KyRowPaths paths;
    bool excludes;
} KyRowFilter;

typedef enum {
    KY_ORDER_DEFAULT, /* amounts fall; names, ids and times rise */
    KY_ORDER_RISING,
    KY_ORDER_FALLING,
} KyOrder;

typedef struct {
    char *column;
    KyOrder order;
} KySortKey;

typedef enum {
    /* A row for each distinct combination of keys. A stack is one value. */
    KY_SHAPE_FLAT,
    /* A level for each key, and for each frame of a stack, outermost first: the call tree. */
    KY_SHAPE_TREE,
    /* The same with frames innermost first: who calls the functions that run. */
    KY_SHAPE_INVERTED_TREE,
    /* As flat, but a row counts under each function on its stack, once even if it recurses. */
    KY_SHAPE_INCLUSIVE,
} KyShape;

static inline bool ky_shape_is_tree(KyShape shape)
{
    return shape == KY_SHAPE_TREE || shape == KY_SHAPE_INVERTED_TREE;
}

/* How the path of a row in that shape meets stacks. */
KyFrameMatch ky_shape_frames(KyShape shape);

typedef struct {
    char *table;
    /* With no keys the result has a row for each row of the table, or, if a column names an
     * aggregate, one row of totals. */
    KyStrings keys;
    KY_ARRAY(KyQueryColumn) columns;   /* none: every column, or with keys the count and sums */
    KY_ARRAY(KyFilter) filters;        /* a row must pass them all */
    KY_ARRAY(KyRowFilter) row_filters; /* and these */
    KY_ARRAY(KySortKey) sort;          /* applies at every level of a tree */
    KyShape shape;

    /* From the trace's start; to_ns is excluded. Durations are clipped to the range. */
    int64_t from_ns, to_ns;

    uint64_t top_count;   /* the most rows, or children of a row; 0 for all */
    uint32_t group_limit; /* past so many groups it fails, and spares the memory; 0 for none */

    /* A group has no value for a column without an aggregate, other than a time, unless its rows
     * agree. Otherwise it has their least. Nor has it a first start or a last end if one of its
     * rows began before the trace or outlasts it. */
    bool hides_mixed;

    /* With no keys, list the table's rows whatever the aggregates, and ignore `count`. */
    bool lists_rows;
} KyQuery;

/* Every row of the table, at any time. */
void ky_query_init(KyQuery *query, const char *table);
void ky_query_init_copy(KyQuery *query, const KyQuery *original);
void ky_query_clear(KyQuery *query);
void ky_query_clear_columns(KyQuery *query);
void ky_query_clear_sort(KyQuery *query);

/* If so, it sets KY_ERROR_CANCELLED. */
bool ky_query_is_cancelled(const KyCancel *cancel, KyError *error);

/* These add to the query from the command line's spelling. Names are checked when it runs. */
bool ky_query_parse_keys(KyQuery *query, const char *text, KyError *error);    /* COL,... */
bool ky_query_parse_columns(KyQuery *query, const char *text, KyError *error); /* COL[:sum],... */
bool ky_query_parse_filter(KyQuery *query, const char *text, KyError *error);  /* COL OP VALUE */
bool ky_query_parse_sort(KyQuery *query, const char *text, KyError *error);    /* COL[:asc],... */
