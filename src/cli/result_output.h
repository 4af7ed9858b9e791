/* Writes a pivot's result to stdout, a row at a time. */
#pragma once

#include "table/pivot.h"

typedef enum { KY_RESULT_TABLE, KY_RESULT_CSV, KY_RESULT_JSON } KyResultFormat;

/* As a table, a tree is indented; in CSV and JSON its rows start with a `depth`. */
void ky_result_print(const KyResult *result, KyResultFormat format);

/* Appends a cell's text, and returns false to leave that to the printer. */
typedef bool (*KyCellWriter)(const void *context, const char *column, KyCell cell, KyText *out);

void ky_result_print_table(const KyResult *result, KyCellWriter write, const void *context);
