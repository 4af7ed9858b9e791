/* Writes a pivot's result to stdout, a row at a time. */
#pragma once

#include "table/pivot.h"

typedef enum { KY_RESULT_TABLE, KY_RESULT_CSV, KY_RESULT_JSON } KyResultFormat;

/* As a table, a tree is indented; in CSV and JSON its rows start with a `depth`. */
void ky_result_print(const KyResult *result, KyResultFormat format);
