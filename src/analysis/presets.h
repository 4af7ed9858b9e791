/* The built-in views of each table. */
#pragma once

#include "table/query.h"

/* Lists are spelled as on the command line, and may be NULL. */
typedef struct {
    const char *table, *name;
    const char *keys, *columns, *sort, *filter;
    KyShape shape;
} KyPreset;

/* Lists a table's presets, of which the first is its default. Returns NULL past the last. */
const KyPreset *ky_preset_at(const char *table, size_t index);

/* In any case. The error is one of usage, and offers the nearest name. */
const KyPreset *ky_preset_find(const char *table, const char *name, KyError *error);

/* Sets the query's shape, adds the preset's filter, and fills in whichever of the keys, columns
 * and sort the query has left empty. */
void ky_preset_apply(const KyPreset *preset, KyQuery *query);
