/* Images: which file of code lay where in each process, and when. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/bytes.h"
#include "base/file.h"
#include "trace/import.h"

enum { MAX_VOLUMES = 256 };

void ky_import_volume(KyImporter *importer, const KyPathPair *event)
{
    const KyVolumePrefixes volume = {ky_import_text(importer, event->first),
                                     ky_import_text(importer, event->second)};
    if (volume.nt_prefix != 0 && importer->volumes.count < MAX_VOLUMES)
        KY_ARRAY_PUSH(&importer->volumes, volume);
}

static KyImagePreface plain_preface(const KyImporter *importer, uint32_t pid, uint64_t base)
{
    return (KyImagePreface){importer->now_ns, pid, base, .code_start = base};
}

void ky_import_mapping(KyImporter *importer, const KyMapping *event)
{
    importer->preface = plain_preface(importer, event->pid, event->base);
    importer->preface.code_start = event->start;
    importer->preface.code_offset = event->file_offset;
    importer->preface.identity = ky_import_text(importer, event->build_id);
}

/* The identity is spelled as a symbol server spells it. */
void ky_import_pdb_id(KyImporter *importer, const KyPdbId *event)
{
    KyReader guid = ky_reader(&event->guid, sizeof event->guid);
    const uint32_t first = ky_read_u32(&guid);
    const unsigned second = ky_read_u16(&guid), third = ky_read_u16(&guid);
    KyShortText identity;
    snprintf(identity.text, sizeof identity.text, "%08" PRIX32 "%04X%04X%016" PRIX64 "%" PRIX32,
             first, second, third, (uint64_t)__builtin_bswap64(ky_read_u64(&guid)), event->age);
    importer->preface = plain_preface(importer, event->pid, event->base);
    importer->preface.identity = ky_import_text(importer, identity.text);
    importer->preface.symbol_file = ky_import_text(importer, event->path);
}

/* Turns \Device\HarddiskVolume2\Windows into C:\Windows, if the trace says how. */
static uint32_t import_path(KyImporter *importer, const char *path)
{
    for (size_t i = 0; i < importer->volumes.count; i++) {
        const KyVolumePrefixes *volume = &importer->volumes.items[i];
        const char *prefix = ky_trace_text(importer->trace, volume->nt_prefix);
        if (!ky_has_prefix(path, prefix))
            continue;
        char *dos_path = ky_strdup_printf(
            "%s%s", ky_trace_text(importer->trace, volume->dos_prefix), path + strlen(prefix));
        const uint32_t text = ky_import_text(importer, dos_path);
        free(dos_path);
        return text;
    }
    return ky_import_text(importer, path);
}

/* Whether the event is one more about the image that last lay at its base. */
static bool is_about(const KyTrace *trace, const KyTraceImage *known, KyPhase phase,
                     const KyTraceImage *image)
{
    if (phase == KY_PHASE_END)
        return true;
    const bool is_loaded = known->life.end_ns == KY_NULL;
    return known->size_bytes == image->size_bytes &&
           (phase == KY_PHASE_START ? is_loaded && known->module == image->module &&
                                          known->code_start == image->code_start
                                    : is_loaded || ky_trace_module(trace, known->module)->path ==
                                                       ky_trace_module(trace, image->module)->path);
}

static KyTraceImage describe(KyImporter *importer, const KyImageEvent *event)
{
    KyImagePreface preface = importer->preface;
    if (preface.time_ns != importer->now_ns || preface.pid != event->pid ||
        preface.base != event->base)
        preface = plain_preface(importer, event->pid, event->base);
    KyTraceModule module = {.identity = preface.identity, .symbol_file = preface.symbol_file};
    module.name = ky_import_text(importer, ky_path_basename(event->path));
    module.path = import_path(importer, event->path);
    return (KyTraceImage){
        .process = ky_import_process_of(importer, event->pid),
        .module = ky_pool_add(&importer->trace->modules, &module, sizeof module),
        .base = event->base,
        .size_bytes = KY_MIN(event->size_bytes, UINT64_MAX - event->base),
        .code_start = preface.code_start,
        .code_offset = preface.code_offset,
        .life = {event->phase == KY_PHASE_START ? importer->now_ns : KY_NULL,
                 event->phase == KY_PHASE_END ? importer->now_ns : KY_NULL},
    };
}

void ky_import_image(KyImporter *importer, const KyImageEvent *event)
{
    KyTrace *trace = importer->trace;
    KyTraceImage image = describe(importer, event);
    KyMap *bases = &importer->processes.items[image.process].images;
    const uint32_t row = ky_import_find(bases, image.base);
    if (row != KY_NONE) {
        KyTraceImage *known = &trace->images.items[row];
        const bool is_known = is_about(trace, known, event->phase, &image);
        if (known->life.end_ns == KY_NULL && (!is_known || event->phase == KY_PHASE_END))
            known->life.end_ns = importer->now_ns;
        if (is_known) {
            if (ky_trace_module(trace, known->module)->identity == 0 &&
                ky_trace_module(trace, image.module)->identity != 0)
                known->module = image.module;
            return;
        }
        if (image.life.start_ns == KY_NULL)
            image.life.start_ns = known->life.end_ns;
    }
    ky_map_insert(bases, image.base)->number = trace->images.count;
    KY_ARRAY_PUSH(&trace->images, image);
}
