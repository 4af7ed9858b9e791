/* A comparison's figures in words, the same in its table and its flame graph. The caller frees each
 * text. */
#pragma once

#include <glib.h>

#include "analysis/compare/compare.h"

/* With its digits in groups, and a dash for no value. The basis tells how many decimals suit. */
char *ky_figure_text(const KyCompareBasis *basis, double value, gboolean has_sign);

/* "+32%"; NULL for no value. */
char *ky_percent_text(double percent);

/* "+32%", "new" or "gone"; NULL if there is no such share. */
char *ky_change_share_text(const KyChange *change);

/* "120.0 → 158.4 ms/s (+32%)" */
char *ky_change_text(const KyCompareBasis *basis, const KyChange *change);
