/* A comparison on its way, private to this folder. */
#pragma once

#include "analysis/analysis.h"
#include "analysis/compare/compare.h"

/* Stands for the value's column when rows are counted. */
#define KY_COUNTED SIZE_MAX

/* What a frame without a name is called begins with this. */
#define KY_UNNAMED_START "[unnamed"

typedef struct {
    size_t column;
    KyColumnType type; /* a stack that the inclusive shape takes apart becomes text */
    bool ignores_case;
} KyCompareKey;

/* What both sides have for one combination of keys, in the result's unit. */
typedef struct {
    double values[KY_SIDE_COUNT];
    double variance; /* of their difference, unless they are sums */

    /* For counters. */
    KyCounterUnit unit;
    uint32_t counter; /* a text that all its instances share */
    bool is_spare;
} KyMeasures;

typedef struct {
    const KyCompareRequest *request;
    const KySchema *schema;
    KY_ARRAY(KyCompareKey) keys;
    size_t value_column;
    bool is_inclusive;
    KyCompareBasis basis;
    KyStrings notes;

    /* The cells of both sides' keys refer to these. */
    KyTexts texts;
    KyPool stacks;
    KyPool lower_cases;
    KY_ARRAY(uint32_t) spellings; /* for each of those, the text that was met first */

    KyPool groups; /* of a cell for each key */
    KY_ARRAY(KyMeasures) measures;
    double totals[KY_SIDE_COUNT];
    double grains[KY_SIDE_COUNT]; /* the step that a sum is measured in, such as one sample */
} KyMatching;

/* question.c: settles the keys, the value and the ranges. Clear it even if this fails. */
bool ky_matching_init(KyMatching *matching, const KyCompareRequest *request, bool is_for_flame,
                      KyError *error);
void ky_matching_clear(KyMatching *matching);
const char *ky_matching_title(const KyMatching *matching, int side);
bool ky_matching_has_stack_key(const KyMatching *matching);
bool ky_matching_is_of_cpu_time(const KyMatching *matching);

static inline bool ky_matching_is_of(const KyMatching *matching, const char *table)
{
    return strcmp(matching->schema->name, table) == 0;
}

static inline bool ky_matching_is_summed(const KyMatching *matching)
{
    return matching->basis.aggregate == KY_AGGREGATE_SUM ||
           matching->basis.aggregate == KY_AGGREGATE_COUNT;
}

static inline bool ky_matching_is_of_readings(const KyMatching *matching)
{
    return ky_matching_is_of(matching, "counters") && matching->basis.type == KY_COLUMN_REAL &&
           !ky_matching_is_summed(matching);
}

static inline const KyCell *ky_matching_cells(const KyMatching *matching, uint32_t group)
{
    return ky_pool_item(&matching->groups, group);
}

/* selection.c: initializes the query that selects a side's rows. */
void ky_matching_side_query(const KyMatching *matching, int side, KyQuery *query);

/* common_names.c: opens the tables with names that mean the same in both traces. */
bool ky_matching_open(KyMatching *matching, KyTable *tables[KY_SIDE_COUNT], KyError *error);

/* keys.c: puts one side's cells into the matching's own terms. */
typedef struct {
    KyMatching *matching;
    const KyTable *table;
    uint32_t *texts[2]; /* ids plus one, exact and ignoring case */
    uint32_t *stacks;
    KY_ARRAY(uint32_t) pending;
    KyCell *cells; /* of the last row that was read */
} KyKeyReader;

void ky_key_reader_init(KyKeyReader *reader, KyMatching *matching, const KyTable *table);
void ky_key_reader_clear(KyKeyReader *reader);
void ky_key_reader_read(KyKeyReader *reader, uint32_t row);
uint32_t ky_matching_add_text(KyMatching *matching, const char *text, bool ignores_case);
uint32_t ky_matching_add_group(KyMatching *matching, const KyCell *cells);

/* rows.c: fills in the groups and their measures. It has readings.c do that for counters. */
bool ky_matching_measure(KyMatching *matching, KyError *error);
bool ky_matching_measure_readings(KyMatching *matching, int side, const KyTable *table,
                                  KyError *error);

/* verdict.c */
KyChange ky_matching_judge(const KyMatching *matching, const KyMeasures *measures);
bool ky_matching_is_beyond_noise(const KyMatching *matching, const KyMeasures *measures);

/* notes.c */
void ky_matching_note_sides(KyMatching *matching);
