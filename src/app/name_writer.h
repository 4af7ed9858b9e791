/* Stores the names of a trace's frames in a file, each once. One thread uses it at a time. */
#pragma once

#include "recorder/symbol_writer.h"
#include "trace/names.h"

/* Set the first, and zero the rest. */
typedef struct {
    bool redacts;
    KySymbolWriter events;
    KyMap written; /* by the hash of a module's key and an address */
    KySymbol symbol;
    KyArena texts;
} KyNameWriter;

void ky_name_writer_clear(KyNameWriter *writer);

/* The frames are the module's, from ky_frames_by_module(). */
void ky_name_writer_add(KyNameWriter *writer, const KyTrace *trace, const KyNames *names,
                        uint32_t module, const KyFrameIds *frames, KySink *sink,
                        int64_t time_ticks);
