/* What changed between two traces, or two ranges: as rows, or as a flame graph.
 *
 * Rows are matched by name. Sums are divided by each side's length unless totals are asked for, and
 * counters are means over time. Pure and cancellable, for any thread. Results borrow nothing. Names
 * are raw, also in notes, so escape them for display.
 */
#pragma once

#include "base/number.h"
#include "trace/names.h"

enum { KY_BEFORE, KY_AFTER, KY_SIDE_COUNT };

typedef struct {
    const KyTrace *trace;   /* both sides may have the same */
    const KyNames *names;   /* NULL for those that the trace stores */
    int64_t from_ns, to_ns; /* as a query's */
    const char *title;      /* for messages, such as the file's name; may be NULL */
} KyCompareSide;

typedef struct {
    KyCompareSide sides[KY_SIDE_COUNT];

    /* Its table, keys and filters count, and whether its shape is inclusive. Without keys it gets
     * the table's usual ones. In two traces, names take the place of pids and tids. The value is
     * the first sum among its columns, else their first aggregate, else the table's usual one. */
    const KyQuery *query;

    bool compares_totals;

    /* Idle, Kymo's recorder and what ran outside its PID namespace are left out, unless this is set
     * or a filter picks a pid, tid, process or thread with `=`. So are counters that are ids or
     * clocks, unless a filter picks a counter or a path. */
    bool keeps_all;

    const double *floor;    /* the least change that counts, in the unit; NULL for the usual */
    const KyCancel *cancel; /* may be NULL */
} KyCompareRequest;

typedef enum {
    KY_VERDICT_STEADY, /* the change is under the floor, or within the noise */
    KY_VERDICT_GREW,
    KY_VERDICT_SHRANK,
    KY_VERDICT_NEW,
    KY_VERDICT_GONE,
    KY_VERDICT_UNMATCHED, /* one side has no value, which is not zero */
} KyVerdict;

const char *ky_verdict_name(KyVerdict verdict); /* "steady" and so on */

typedef struct {
    double before, after; /* NaN for no value. A sum of no rows is 0 */
    KyVerdict verdict;
    bool is_over_floor;
    bool is_spare; /* a counter of what is idle or free, so more of it is no regression */
} KyChange;

/* Its verdict's name, or "unsure" if it is large and only the noise makes it steady. */
const char *ky_change_word(const KyChange *change);

/* Of `before`. NaN if either is missing, or if it grew from 0. */
double ky_change_percent(const KyChange *change);

/* Such as "+30.2%"; "" if there is no percentage. */
KyShortText ky_change_percent_text(const KyChange *change);

/* Whether it grew by the floor and by more than that, or from 0. This is a regression unless it is
 * also steady. */
bool ky_change_exceeds(const KyChange *change, double percent);

/* How to read a result's figures. Its texts are static. */
typedef struct {
    const char *column; /* such as "weight_ms", or "count" */
    KyAggregate aggregate;
    KyColumnType type; /* the column's. Figures are in ms for a duration, and else as its cells */
    bool is_rate;      /* they are for each second */
    const char *unit;  /* such as "ms/s"; "" for counters, where each row has its own */
    int64_t from_ns[KY_SIDE_COUNT], to_ns[KY_SIDE_COUNT]; /* within the traces */
    int64_t length_ns[KY_SIDE_COUNT];                     /* without gaps between joined traces */
} KyCompareBasis;

/* Such as "weight_ms in ms per second; 1000 is one busy processor". The caller frees it. */
char *ky_compare_basis_text(const KyCompareBasis *basis);

/* Whether these are rates of sides so unlike in length that totals may tell another story. */
bool ky_compare_lengths_differ(const KyCompareBasis *basis);

/* The columns that follow the keys. The first four are real numbers, and the others texts. */
enum {
    KY_COMPARED_BEFORE,
    KY_COMPARED_AFTER,
    KY_COMPARED_CHANGE,
    KY_COMPARED_PERCENT,
    KY_COMPARED_UNIT,
    KY_COMPARED_VERDICT,
    KY_COMPARED_COLUMN_COUNT
};

typedef struct {
    KyCompareBasis basis;

    /* The keys, then before, after, change, percent, unit and verdict; the largest change first.
     * Its rows have no time, so pivot it without a range. */
    KyTable *table;
    size_t key_count;
    KyChange *changes; /* for each of its rows */

    KyChange total;  /* of all that was selected; NaN unless the value is a sum or a count */
    KyStrings notes; /* on what makes the sides hard to compare, in lower case with no full stop */
} KyComparison;

/* Fails with KY_ERROR_USAGE if the query does not fit, with KY_ERROR_NOT_FOUND if a side lacks the
 * table or its range is empty, or with KY_ERROR_CANCELLED. */
KyComparison *ky_compare(const KyCompareRequest *request, KyError *error);
void ky_comparison_free(KyComparison *comparison); /* accepts NULL */

/* Whether the trace recorded what the table is made of. */
bool ky_compare_has_table(const KyTrace *trace, const char *table);

typedef struct {
    const char *name;
    uint32_t parent; /* KY_NONE for the root */
    uint32_t depth;  /* 0 for the root */
    bool is_frame;   /* a function, and not the value of a key */
    KyChange change; /* with its descendants */
    double self[KY_SIDE_COUNT];

    /* To draw it by. Each stack is as wide as on its heavier side, so what is gone has room too. */
    double start, width;

    /* To colour it by: from -1, gone, through 0, steady, to 1, new. */
    double heat;
} KyFlameDiffNode;

typedef struct {
    KyCompareBasis basis;

    /* The first is the root, "all". Each is followed by its descendants, the widest first. */
    KY_ARRAY(KyFlameDiffNode) nodes;
    uint32_t depth_count;
    size_t dropped_count; /* of the thinnest nodes, whose weight stays in their parents */
    KyStrings notes;
    KyTexts names;
} KyFlameDiff;

/* Of the query's first stack key, above the keys before it; without one, of the table's first
 * stack column, above the keys or else the process. An inverted tree inverts it. The value must be
 * a sum or a count. `max_node_count` is 0 for all. It fails as ky_compare() does. */
KyFlameDiff *ky_compare_flames(const KyCompareRequest *request, size_t max_node_count,
                               KyError *error);
void ky_flame_diff_free(KyFlameDiff *flame); /* accepts NULL */

/* 0xRRGGBB for a heat, under dark text: blue through grey to orange, which colour blindness keeps
 * apart. */
uint32_t ky_heat_colour(double heat);
