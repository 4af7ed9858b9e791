#include "app/merging.h"

#include <string.h>

#include "app/name_writer.h"
#include "base/file.h"
#include "counter/path.h"
#include "merge/survey.h"
#include "trace/importer.h"
#include "trace/names.h"

typedef struct {
    const KyMergeOptions *options; /* the caller's */
    const KySymbolSearch *search;
    KyImporter *importer;

    /* One for each input. Inputs number their texts alike, so their records must not be mixed. */
    KyPackedRecords *stored;

    KyCancel cancel;
    KyNameWriter writer;
} Naming;

static bool is_cancelled(void *context)
{
    const KyMergeOptions *options = ((Naming *)context)->options;
    return options->is_cancelled && options->is_cancelled(options->context);
}

static void note_module(void *context, const KyModuleId *module)
{
    (void)module;
    if (is_cancelled(context))
        ky_cancel_request(&((Naming *)context)->cancel);
}

static KySink *watch_output(void *context, const KyClock *clock)
{
    Naming *naming = context;
    naming->importer = ky_importer_new(clock);
    ky_importer_keep_all_frames(naming->importer);
    return ky_importer_sink(naming->importer);
}

static void take_names(void *context, size_t input, const KyRecord *record)
{
    ky_packed_records_add(&((Naming *)context)->stored[input], record);
}

static KyTrace *finish_trace(Naming *naming, int64_t time_ticks)
{
    for (size_t i = 0; i < naming->options->path_count; i++) {
        for (size_t at = 0; at < naming->stored[i].count;) {
            KyRecord record;
            at += ky_record_unpack(naming->stored[i].items + at, &record);
            record.time_ticks = time_ticks;
            ky_sink_put(ky_importer_sink(naming->importer), &record);
        }
    }
    return ky_importer_finish(naming->importer, NULL);
}

/* A search looks beside its trace and inside it, so plain neighbours need only one. */
static bool may_bring_symbols(const char *path, const char *previous)
{
    const size_t folder_bytes = (size_t)(ky_path_basename(path) - path);
    char *own_folder = ky_strdup_printf("%s.NGENPDB", path);
    const bool result = ky_name_matches("*.zip", path) || ky_path_exists(own_folder) ||
                        ky_path_basename(previous) != previous + folder_bytes ||
                        strncmp(path, previous, folder_bytes) != 0;
    free(own_folder);
    return result;
}

static void add_names(void *context, KySink *sink, int64_t time_ticks)
{
    Naming *naming = context;
    KyTrace *trace = finish_trace(naming, time_ticks);
    trace->summary.is_complete = false; /* an input that was killed lacks its last names */

    KY_ARRAY(KyNames *) found = {0};
    const char *const *paths = naming->options->paths;
    for (size_t i = 0; i < naming->options->path_count; i++) {
        const KySymbolSearch search = {.paths = naming->search->paths,
                                       .mapped_files = naming->search->mapped_files,
                                       .stays_local = naming->search->stays_local,
                                       .trace_path = paths[i],
                                       .cancel = &naming->cancel,
                                       .note_module = note_module,
                                       .context = naming};
        if (i == 0 || may_bring_symbols(paths[i], paths[i - 1]))
            KY_ARRAY_PUSH(&found, ky_names_load(trace, &search));
    }

    KyFrameIds *frames = ky_frames_by_module(trace);
    for (uint32_t module = 0; module < trace->modules.count; module++) {
        const KyNames *best = NULL;
        for (size_t i = 0; i < found.count; i++) {
            if (!best || found.items[i]->modules[module].quality > best->modules[module].quality)
                best = found.items[i];
        }
        if (best)
            ky_name_writer_add(&naming->writer, trace, best, module, &frames[module], sink,
                               time_ticks);
        KY_ARRAY_CLEAR(&frames[module]);
    }
    free(frames);
    for (size_t i = 0; i < found.count; i++)
        ky_names_free(found.items[i]);
    KY_ARRAY_CLEAR(&found);
    ky_trace_free(trace);
}

bool ky_merge_with_names(const KyMergeOptions *options, const KySymbolSearch *search,
                         KyMergeResult *result, KyError *error)
{
    Naming naming = {options, search,
                     .stored = ky_alloc(options->path_count, sizeof *naming.stored),
                     .writer.redacts = options->redacts};
    KyMergeOptions named = *options;
    named.context = &naming;
    named.watch_output = watch_output;
    named.take_names = take_names;
    named.add_names = add_names;
    named.is_cancelled = is_cancelled;
    const bool is_done = ky_merge(&named, result, error);

    for (size_t i = 0; i < options->path_count; i++)
        KY_ARRAY_CLEAR(&naming.stored[i]);
    free(naming.stored);
    ky_importer_free(naming.importer);
    ky_name_writer_clear(&naming.writer);
    return is_done;
}
