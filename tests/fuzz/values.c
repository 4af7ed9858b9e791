/* What people type: numbers, times, sizes, conditions, schedules, names of outputs, lists of symbol
 * stores and the fields of a set; and any text on its way to a terminal. */
#include "app/sets/fields.h"
#include "base/escape.h"
#include "base/number.h"
#include "config/text_file.h"
#include "counter/log_edit.h"
#include "recorder/output_path.h"
#include "symbols/store_path.h"
#include "tests/fuzz/fuzz.h"

static bool read_number(const char *text)
{
    int64_t duration_ns, integer;
    uint64_t size_bytes;
    double number;
    const bool is_duration = ky_parse_duration(text, &duration_ns, NULL);
    const bool is_size = ky_parse_size(text, &size_bytes, NULL);
    fuzz_touch(is_duration ? ky_format_duration(duration_ns).text : NULL);
    fuzz_touch(is_duration ? ky_format_countdown(duration_ns).text : NULL);
    fuzz_touch(is_size ? ky_format_size(size_bytes).text : NULL);
    fuzz_touch(is_size ? ky_format_memory(size_bytes).text : NULL);
    if (ky_parse_number(text, &number, NULL)) {
        fuzz_touch(ky_format_real(number).text);
        fuzz_touch(ky_format_number(number, 3).text);
    }
    return ky_parse_integer(text, INT64_MIN, INT64_MAX, &integer, NULL) || is_duration || is_size;
}

/* What a field has taken, it spells in a way that it takes again. */
static bool read_fields(const KySetField *field, void *owner, const char *text)
{
    bool is_taken = false;
    for (; field->key; field++) {
        KyError error = {0};
        if (!fuzz_outcome(ky_field_put(field, owner, text, &error), &error))
            continue;
        char *spelled = ky_field_get(field, owner);
        if (!ky_field_put(field, owner, spelled, &error))
            fuzz_fail(error.message, field->key, 0);
        free(spelled);
        is_taken = true;
    }
    return is_taken;
}

static void escape(const char *text, size_t bytes)
{
    KyText out = {0};
    ky_escape_fitted(&out, text, bytes % 20 + 1);
    ky_escape_display(&out, text);
    ky_escape_cell(&out, text, ',');
    ky_escape_json(&out, text);
    FUZZ_CHECK(ky_valid_utf8_bytes(out.items) == out.count && !strpbrk(out.items, "\x1b\r\n"));
    ky_text_clear(&out);
}

static bool run(const char *data, size_t bytes)
{
    escape(data, bytes);

    const KyOutputValues values = {"set",  "host", KY_FILETIME_UNIX_EPOCH,
                                   "home", 7,      .is_one_of_many = bytes % 2};
    const KyOutputShape shape = ky_output_shape(data, &values);
    ky_output_serial_of(&shape, data);
    free(shape.start);
    free(ky_output_path(data, &values, NULL));

    KySymbolPath stores = {0};
    ky_symbol_path_add(&stores, data, "cache", bytes % 2);
    ky_symbol_path_clear(&stores);

    KyCounterLog log = {.zone = KY_LOG_ZONE_UTC};
    int64_t filetime = KY_FILETIME_UNIX_EPOCH;
    KY_ARRAY_PUSH(&log.times, filetime);
    ky_counter_log_parse_time(&log, data, (KyDateOrder)(bytes % 4), bytes % 3 == 0, &filetime,
                              NULL);
    KY_ARRAY_CLEAR(&log.times);

    KyCollectorSet set;
    ky_set_init(&set);
    const bool is_taken = read_number(data) + read_fields(ky_set_fields, &set, data) +
                          read_fields(ky_alert_fields, ky_set_add_alert(&set), data);
    ky_set_clear(&set);
    return is_taken;
}

FUZZ_TARGET(values, run, 256, .is_text = true, .round_count = 100,
            .texts = FUZZ_LIST(
                "250ms", "1.5e3h", "00:01:30", "2GiB", "-0x7f", "cpu,waits", "true",
                "\\Memory\\Available MBytes < 10.5 for 2s", "12/31/2026 1:02:03 PM",
                "Mon-Fri,sun at 09:30:15 and at boot from 2027-01-04 until 2027-03-31",
                "~/{date}/{name}{{-{serial:4}-{time:yyyyMMdd\\-HHmmss DDD NNN tt}{extension}",
                "Some-Provider:0x10:5:stack\n{22fb2cd6-0e7b-422b-a0c7-2fad1fd0e716}",
                "cache*;srv*C:\\a**https://symbols.invalid/b;symsrv*symsrv.dll*\\\\c\\d",
                "=\"a\xe2\x80\xae\xff\xe6\x97\xa5\x1b"));
