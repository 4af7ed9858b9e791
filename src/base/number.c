#include "base/number.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

#define LONGEST_DURATION_SECONDS (10 * 366 * 86400.0)
#define LARGEST_SIZE_BYTES 1e18
#define LARGEST_FIXED_NUMBER 1e20

typedef struct {
    const char *suffix;
    double factor;
} Suffix;

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* strtod() would look for the locale's decimal point. */
static bool read_decimal(const char **text, double *value)
{
    const char *at = *text;
    double digits = 0, divisor = 1;
    bool any = false;
    for (; is_digit(*at); at++, any = true)
        digits = digits * 10 + (*at - '0');
    if (*at == '.') {
        for (at++; is_digit(*at); at++, any = true) {
            digits = digits * 10 + (*at - '0');
            divisor *= 10;
        }
    }
    *text = at;
    *value = digits / divisor;
    return any && isfinite(*value);
}

static bool read_with_suffix(const char *text, const Suffix *suffixes, size_t count, double *value)
{
    if (!read_decimal(&text, value))
        return false;
    text += strspn(text, " ");
    for (size_t i = 0; i < count; i++) {
        if (ky_equal_ignoring_case(text, suffixes[i].suffix)) {
            *value *= suffixes[i].factor;
            return true;
        }
    }
    return false;
}

static bool read_clock_time(const char *text, double *seconds)
{
    *seconds = 0;
    for (int field = 0; field < 3; field++) {
        double part;
        if (!read_decimal(&text, &part) || (field > 0 && part >= 60))
            return false;
        *seconds = *seconds * 60 + part;
        if (*text == '\0')
            return true;
        if (*text++ != ':')
            return false;
    }
    return false;
}

bool ky_parse_integer(const char *text, int64_t minimum, int64_t maximum, int64_t *value,
                      KyError *error)
{
    const bool negative = *text == '-';
    const char *at = text + negative;
    int64_t number = 0;
    bool valid = *at != '\0';
    for (; valid && *at; at++) {
        valid = is_digit(*at) && !__builtin_mul_overflow(number, 10, &number) &&
                !__builtin_add_overflow(number, negative ? '0' - *at : *at - '0', &number);
    }
    if (!valid || number < minimum || number > maximum) {
        ky_error_set(error, KY_ERROR_USAGE,
                     "'%.100s' is not a whole number from %" PRId64 " to %" PRId64, text, minimum,
                     maximum);
        return false;
    }
    *value = number;
    return true;
}

bool ky_parse_number(const char *text, double *value, KyError *error)
{
    const char *at = text + (*text == '-' || *text == '+');
    double number;
    int64_t exponent = 0;
    bool valid = read_decimal(&at, &number);
    if (valid && *at != '\0') {
        valid = ky_ascii_lower(*at) == 'e' &&
                ky_parse_integer(at + 1 + (at[1] == '+'), -300, 300, &exponent, NULL);
    }
    number *= pow(10, (double)exponent);
    if (!valid || !isfinite(number)) {
        ky_error_set(error, KY_ERROR_USAGE, "'%.100s' is not a number; write one like 12.5", text);
        return false;
    }
    *value = *text == '-' ? -number : number;
    return true;
}

bool ky_parse_duration(const char *text, int64_t *duration_ns, KyError *error)
{
    static const Suffix suffixes[] = {{"", 1},     {"us", 1e-6}, {"ms", 1e-3},
                                      {"s", 1},    {"sec", 1},   {"m", 60},
                                      {"min", 60}, {"h", 3600},  {"d", 86400}};
    double seconds;
    if (strchr(text, ':') ? !read_clock_time(text, &seconds)
                          : !read_with_suffix(text, suffixes, KY_COUNT_OF(suffixes), &seconds)) {
        ky_error_set(error, KY_ERROR_USAGE,
                     "'%.100s' is not a time; write one like 250ms, 20s, 1.5m, 2h or 00:01:30",
                     text);
        return false;
    }
    if (seconds > LONGEST_DURATION_SECONDS) {
        ky_error_set(error, KY_ERROR_USAGE, "'%.100s' is over the limit of ten years", text);
        return false;
    }
    *duration_ns = llround(seconds * 1e9);
    return true;
}

bool ky_parse_duration_from(const char *text, int64_t minimum_ns, int64_t *duration_ns,
                            KyError *error)
{
    int64_t parsed_ns;
    if (!ky_parse_duration(text, &parsed_ns, error))
        return false;
    if (parsed_ns < minimum_ns) {
        ky_error_set(error, KY_ERROR_USAGE, "'%.100s' is too short; the least is %s", text,
                     ky_format_duration(minimum_ns).text);
        return false;
    }
    *duration_ns = parsed_ns;
    return true;
}

bool ky_parse_size(const char *text, uint64_t *bytes, KyError *error)
{
    static const Suffix suffixes[] = {
        {"", 1},         {"B", 1},        {"K", 1e3},     {"KB", 1e3},  {"M", 1e6},
        {"MB", 1e6},     {"G", 1e9},      {"GB", 1e9},    {"TB", 1e12}, {"KiB", 0x1p10},
        {"MiB", 0x1p20}, {"GiB", 0x1p30}, {"TiB", 0x1p40}};
    double size;
    if (!read_with_suffix(text, suffixes, KY_COUNT_OF(suffixes), &size) ||
        size > LARGEST_SIZE_BYTES) {
        ky_error_set(error, KY_ERROR_USAGE, "'%.100s' is not a size; write one like 512MB or 2GiB",
                     text);
        return false;
    }
    *bytes = (uint64_t)llround(size);
    return true;
}

/* Ten times as fast as printf(), for a value that is small and whose rounding is not in doubt. */
static bool format_plainly(double value, int decimals, KyShortText *result)
{
    static const double scales[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6};
    if ((size_t)decimals >= KY_COUNT_OF(scales) || !(fabs(value) * scales[decimals] < 1e12))
        return false;
    const double scaled = fabs(value) * scales[decimals];
    uint64_t digits = (uint64_t)(scaled + 0.5);
    if (fabs(scaled - (double)digits) > 0.49)
        return false;
    const bool is_negative = value < 0 && digits > 0;
    char text[24], *start = text + sizeof text;
    *--start = '\0';
    for (int place = 0; digits > 0 || place <= decimals; place++, digits /= 10) {
        if (place == decimals && place > 0)
            *--start = '.';
        *--start = (char)('0' + digits % 10);
    }
    if (is_negative)
        *--start = '-';
    memcpy(result->text, start, (size_t)(text + sizeof text - start));
    return true;
}

KyShortText ky_format_fixed(double value, int decimals)
{
    KyShortText result;
    if (format_plainly(value, decimals, &result))
        return result;
    if (fabs(value) < LARGEST_FIXED_NUMBER)
        snprintf(result.text, sizeof result.text, "%.*f", KY_MIN(decimals, 17), value);
    else
        snprintf(result.text, sizeof result.text, "%.15e", value);

    /* Whatever follows the whole part is the locale's decimal point, of one byte or several. */
    char *point = result.text + strspn(result.text, "-0123456789");
    if (*point != '\0' && isfinite(value)) {
        const char *fraction = point + strcspn(point, "0123456789");
        *point = '.';
        memmove(point + 1, fraction, strlen(fraction) + 1);
    }
    if (result.text[0] == '-' && result.text[strspn(result.text, "-0.")] == '\0')
        memmove(result.text, result.text + 1, strlen(result.text));
    return result;
}

KyShortText ky_format_number(double value, int decimals)
{
    KyShortText result = ky_format_fixed(value, decimals);
    if (strchr(result.text, '.') && !strchr(result.text, 'e')) {
        char *last = result.text + strlen(result.text) - 1;
        while (*last == '0')
            *last-- = '\0';
        if (*last == '.')
            *last = '\0';
    }
    return result;
}

/* Fifteen significant digits are what a double holds without showing its binary nature. */
KyShortText ky_format_real(double value)
{
    const int magnitude = value == 0 || !isfinite(value) ? 0 : (int)floor(log10(fabs(value)));
    return ky_format_number(value, KY_MAX(14 - magnitude, 0));
}

static KyShortText with_unit(double value, int decimals, const char *unit)
{
    KyShortText result = ky_format_number(value, decimals);
    const size_t length = strlen(result.text);
    snprintf(result.text + length, sizeof result.text - length, " %s", unit);
    return result;
}

KyShortText ky_format_duration(int64_t duration_ns)
{
    if (duration_ns > 0 && duration_ns < KY_NS_PER_SECOND)
        return with_unit((double)duration_ns / 1e6, 1, "ms");
    if (duration_ns < 60 * KY_NS_PER_SECOND)
        return with_unit((double)duration_ns / 1e9, 2, "s");

    const int64_t seconds = llround((double)duration_ns / 1e9);
    const bool in_hours = seconds >= 3600;
    const int64_t small_units = in_hours ? seconds / 60 : seconds;
    KyShortText result;
    const int length = snprintf(result.text, sizeof result.text, "%" PRId64 " %s", small_units / 60,
                                in_hours ? "h" : "min");
    if (small_units % 60 != 0) {
        snprintf(result.text + length, sizeof result.text - (size_t)length, " %d %s",
                 (int)(small_units % 60), in_hours ? "min" : "s");
    }
    return result;
}

KyShortText ky_format_countdown(int64_t duration_ns)
{
    const int64_t seconds = duration_ns > 0 ? (duration_ns - 1) / KY_NS_PER_SECOND + 1 : 0;
    const int minute = (int)(seconds / 60 % 60), second = (int)(seconds % 60);
    KyShortText result;
    if (seconds >= 3600) {
        snprintf(result.text, sizeof result.text, "%" PRId64 ":%02d:%02d", seconds / 3600, minute,
                 second);
    } else {
        snprintf(result.text, sizeof result.text, "%d:%02d", minute, second);
    }
    return result;
}

static KyShortText format_bytes(uint64_t bytes, double step, const char *const *units)
{
    double size = (double)bytes;
    for (; size >= 999.5; units++)
        size /= step;
    return with_unit(size, size < 100 ? 1 : 0, *units);
}

KyShortText ky_format_size(uint64_t bytes)
{
    return format_bytes(bytes, 1000, (const char *[]){"B", "kB", "MB", "GB", "TB", "PB", "EB"});
}

KyShortText ky_format_memory(uint64_t bytes)
{
    return format_bytes(bytes, 1024,
                        (const char *[]){"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"});
}
