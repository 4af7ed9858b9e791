/* The stream from another machine: its frames, its messages, and its readings on their way to the
 * live view. A file stands in for the pipe. */
#include <fcntl.h>
#include <unistd.h>

#include "app/remote/recording_words.h"
#include "collectors/stream/reader.h"
#include "collectors/stream/readings.h"
#include "collectors/stream/writer.h"
#include "live/live.h"
#include "tests/fuzz/records.h"

static void read_message(const KyStrings *words)
{
    KyCollectorSet set;
    KyMachine machine = {0};
    ky_set_init(&set);
    ky_words_set(&(KyWords){.words = words}, &set);
    ky_words_machine(&(KyWords){.words = words}, &machine);
    ky_machine_clear(&machine);
    ky_set_clear(&set);
}

static void deliver(KyRemoteReadings *readings, KyParcelKind kind, const KyRecord *record,
                    KyLive *live, int64_t now_ticks)
{
    KyParcel parcel = {kind, .clock = {FUZZ_CLOCK, FUZZ_CLOCK}};
    if (record)
        ky_queue_push(&parcel.records, record);
    ky_remote_readings_take(readings, &parcel, ky_live_sink(live), now_ticks);
    ky_remote_readings_fill(readings, KY_NS_PER_SECOND, ky_live_sink(live), now_ticks);
    ky_parcel_clear(&parcel);
}

/* A promise stands for a link that drops and comes back. */
static bool run(const char *data, size_t bytes)
{
    const int file = open(fuzz_file("stream", data, bytes), O_RDONLY | O_CLOEXEC);
    KyStreamReader *reader = ky_stream_reader_new(file);
    KyRemoteReadings *readings = ky_remote_readings_new(&FUZZ_CLOCK);
    KyLive *live = ky_live_new(&FUZZ_CLOCK, &(KyLiveOptions){.history_capacity = 4});
    KyStreamItem item;
    KyStreamState state;
    KyError error = {0};
    int64_t now_ticks = 0;
    deliver(readings, KY_PARCEL_CONNECTED, NULL, live, now_ticks);
    while ((state = ky_stream_read(reader, &item, &error)) < KY_STREAM_ENDED) {
        now_ticks += KY_FILETIME_PER_SECOND / 10;
        if (state == KY_STREAM_MESSAGE) {
            read_message(&item.words);
        } else if (state == KY_STREAM_RECORD) {
            deliver(readings, KY_PARCEL_RECORDS, &item.record, live, now_ticks);
        } else if (state == KY_STREAM_PROMISE) {
            deliver(readings, KY_PARCEL_DROPPED, NULL, live, now_ticks);
            now_ticks += 2 * KY_FILETIME_PER_SECOND;
            deliver(readings, KY_PARCEL_DROPPED, NULL, live, now_ticks);
            deliver(readings, KY_PARCEL_CONNECTED, NULL, live, now_ticks);
        }
    }
    fuzz_outcome(false, &error);
    fuzz_touch(ky_stream_reader_noise(reader));
    const bool has_series = ky_live_series_count(live) > 0;
    ky_live_free(live);
    ky_remote_readings_free(readings);
    ky_stream_reader_free(reader);
    close(file);
    return has_series;
}

static KyStreamWriter *writer;

static bool put_reading(KySink *sink, const KyRecord *record)
{
    (void)sink;
    const KyEventType type = ky_event_type(record);
    return type < KY_EVENT_COUNTER_SERIES || type > KY_EVENT_TASK_TIMES ||
           ky_sink_put(ky_stream_writer_sink(writer), record);
}

static void make_seed(void)
{
    const int file = open(fuzz_file("seed", "Welcome\n", 8), O_WRONLY | O_APPEND | O_CLOEXEC);
    writer = ky_stream_writer_new(file);
    KyCollectorSet set;
    KyStrings set_words = {0}, machine_words = {0};
    ky_set_init_builtin(&set, ky_builtin_sets);
    ky_words_add_set(&set_words, &set);
    ky_words_add_machine(&machine_words, &(KyMachine){.processor_count = 2});
    ky_stream_send(writer, "record", &set_words);
    ky_stream_send(writer, "machine", &machine_words);
    for (int i = 0; i < 2; i++) {
        fuzz_tell_story(&(KySink){.put = put_reading});
        ky_sink_promise(ky_stream_writer_sink(writer), i + 1);
    }
    ky_stream_writer_free(writer);
    close(file);
    fuzz_seed_file("seed");
    ky_set_clear(&set);
    ky_strings_clear(&set_words);
    ky_strings_clear(&machine_words);
}

FUZZ_TARGET(stream, run, 8 << 10, .round_count = 200, .make_seeds = make_seed);
