/* A stretch as a file. */
#include "app/name_writer.h"
#include "app/rewind/parts.h"
#include "base/program.h"
#include "recorder/output.h"

/* The stretch's own names, since its programs may be gone by now. */
static void write_names(const KyStretch *stretch, KySink *sink)
{
    const KyTrace *trace = stretch->trace;
    KyNameWriter writer = {0};
    KyFrameIds *frames = ky_frames_by_module(trace);
    for (uint32_t module = 0; module < trace->modules.count; module++) {
        ky_name_writer_add(&writer, trace, stretch->names, module, &frames[module], sink,
                           stretch->records->end_ticks);
        KY_ARRAY_CLEAR(&frames[module]);
    }
    free(frames);
    ky_name_writer_clear(&writer);
}

static KyShortText spell_seconds(int64_t time_ns)
{
    return ky_format_number((double)time_ns / KY_NS_PER_SECOND, 3);
}

bool ky_stretch_save(const KyStretch *stretch, const char *path, bool replace, KyError *error)
{
    const KyStretchRecords *records = stretch->records;
    KyCollectorSet set;
    ky_set_init(&set);
    ky_string_set(&set.name, KY_REWIND_SET_NAME);
    free(set.note);
    set.note =
        ky_strdup_printf("The selection is --from %ss --to %ss",
                         spell_seconds(stretch->from_ns).text, spell_seconds(stretch->to_ns).text);
    const KyTraceFileOptions options = {.path = path,
                                        .replace = replace,
                                        .set = &set,
                                        .machine = &records->machine,
                                        .notices = &records->notices,
                                        .clock = records->clock,
                                        .own_pid = records->host ? 0 : ky_own_pid()};
    KyOutput *file = ky_etl_output_open(&options, 0, error);
    bool is_sound = file != NULL;
    if (file) {
        KyTraceFileStatus status;
        KyStrings notices = {0};
        ky_stretch_records_play(records, &file->sink, NULL);
        write_names(stretch, &file->sink);
        is_sound = ky_output_close_saved(file, path, records->end_ticks, KY_STOP_USER, &status,
                                         &notices, error);
        ky_strings_clear(&notices);
    }
    ky_set_clear(&set);
    return is_sound;
}
