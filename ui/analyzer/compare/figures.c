#include "ui/analyzer/compare/figures.h"

#include <math.h>

#include "base/number.h"
#include "widgets/i18n.h"

static char *write_number(double value, int decimals, gboolean has_sign)
{
    GString *text = g_string_new(ky_format_fixed(fabs(value), decimals).text);
    const gboolean is_zero = strspn(text->str, "0.") == text->len;
    for (gssize at = (gssize)strspn(text->str, "0123456789") - 3; at > 0; at -= 3)
        g_string_insert_c(text, at, ',');
    g_string_prepend(text, is_zero ? "" : value < 0 ? "−" : has_sign ? "+" : "");
    return g_string_free(text, FALSE);
}

/* Time has one decimal where it can, so that a column lines up. Counters are of any size. */
char *ky_figure_text(const KyCompareBasis *basis, double value, gboolean has_sign)
{
    enum { MOST_DECIMALS = 9 };
    if (isnan(value))
        return g_strdup("–");
    const double size = fabs(value);
    if (basis->type == KY_COLUMN_DURATION)
        return write_number(value, size >= 0.005 && size < 0.05 ? 2 : 1, has_sign);
    int decimals = size >= 1000 || size == 0 ? 0 : 2;
    while (size > 0 && size * pow(10, decimals) < 10 && decimals < MOST_DECIMALS)
        decimals++;
    return write_number(value, decimals, has_sign);
}

char *ky_percent_text(double percent)
{
    if (isnan(percent))
        return NULL;
    g_autofree char *number = write_number(percent, fabs(percent) < 10 ? 1 : 0, TRUE);
    return g_strconcat(number, "%", NULL);
}

char *ky_change_share_text(const KyChange *change)
{
    if (change->before == 0 && change->after > 0)
        return g_strdup(_("new"));
    if (change->verdict == KY_VERDICT_GONE)
        return g_strdup(_("gone"));
    return ky_percent_text(ky_change_percent(change));
}

char *ky_change_text(const KyCompareBasis *basis, const KyChange *change)
{
    g_autofree char *before = ky_figure_text(basis, change->before, FALSE);
    g_autofree char *after = ky_figure_text(basis, change->after, FALSE);
    g_autofree char *share = ky_change_share_text(change);
    return g_strdup_printf("%s → %s %s%s%s%s", before, after, basis->unit, share ? " (" : "",
                           share ? share : "", share ? ")" : "");
}
