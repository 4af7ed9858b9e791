/* The columns of `kymo watch`: which series the paths stand for, as instances come and go. */
#pragma once

#include "app/monitor.h"
#include "base/map.h"

typedef struct {
    char *path;
    KyCounterPath parts;
    KyCounterUnit unit;
    uint32_t series_id; /* 0 while there is none */
} KyWatchColumn;

/* Set `paths`, which must have been checked, and zero the rest. */
typedef struct {
    const KyStrings *paths;
    KY_ARRAY(KyWatchColumn) list;
    KyMap index_by_path;
    uint64_t series_version;
    bool is_filled;
} KyWatchColumns;

/* Lists the series that exist, path by path. An instance that is named outright has its columns
 * even while it is absent. Returns whether the list changed, as it does the first time. */
bool ky_watch_columns_follow(KyWatchColumns *columns, const KyLive *live);

/* After the first time this keeps the list, and only finds each column's present series. Returns
 * the path of a series that has no column, or NULL. */
const char *ky_watch_columns_hold(KyWatchColumns *columns, const KyLive *live);

double ky_watch_column_value(const KyWatchColumn *column, const KyLive *live);
void ky_watch_columns_clear(KyWatchColumns *columns);
