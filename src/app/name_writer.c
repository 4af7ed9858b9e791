#include "app/name_writer.h"

#include "base/file.h"
#include "merge/redactor.h"

static void add_frame(KyNameWriter *writer, const KyNames *names, uint32_t frame, uint64_t address)
{
    const KyFrameName *name = &names->frames[frame];
    writer->symbol.places.count = 0;
    for (uint32_t i = 0; i < name->place_count; i++) {
        const KyPlace *place = &names->places.items[name->first_place + i];
        KySourcePlace kept = {ky_names_text(names, place->function),
                              ky_names_text(names, place->file), place->line};
        if (writer->redacts) {
            /* A lambda's name can hold the path of its source. */
            char *function = ky_arena_strdup(&writer->texts, kept.function);
            ky_redact_folders(function);
            kept = (KySourcePlace){function, ky_path_basename(kept.file), kept.line};
        }
        KY_ARRAY_PUSH(&writer->symbol.places, kept);
    }
    ky_symbol_writer_add(&writer->events, address, &writer->symbol);
    ky_arena_reset(&writer->texts);
}

void ky_name_writer_add(KyNameWriter *writer, const KyTrace *trace, const KyNames *names,
                        uint32_t module, const KyFrameIds *frames, KySink *sink, int64_t time_ticks)
{
    const KyModuleId id = ky_trace_module_id(trace, module);
    const KyModuleIdentity identity = ky_module_identity(&id);
    const KyModuleNames *found = &names->modules[module];
    const KyStoredSymbols stored = {.module = ky_path_basename(id.path),
                                    .identity = identity.text,
                                    .quality = found->quality,
                                    .note =
                                        writer->redacts ? "" : ky_names_text(names, found->origin)};
    for (size_t i = 0; i < frames->count; i++) {
        const uint64_t address = ky_frame_code_address(ky_trace_frame(trace, frames->items[i]));
        const uint64_t parts[] = {ky_module_key(stored.module, stored.identity), address};
        if (names->frames[frames->items[i]].is_named &&
            ky_map_insert(&writer->written, ky_hash_bytes(parts, sizeof parts))->number++ == 0)
            add_frame(writer, names, frames->items[i], address);
    }
    if (writer->events.places.count > 0)
        ky_symbol_writer_flush(&writer->events, &stored, sink, time_ticks);
}

void ky_name_writer_clear(KyNameWriter *writer)
{
    ky_symbol_writer_clear(&writer->events);
    ky_map_clear(&writer->written);
    KY_ARRAY_CLEAR(&writer->symbol.places);
    ky_arena_clear(&writer->texts);
}
