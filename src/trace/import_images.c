/* Images: which file of code lay where in each process, and when. */
#include <string.h>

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

/* An import of no subject has no code to name. */
static bool wants_images(const KyImporter *importer)
{
    return ky_import_scope(importer)->subjects != 0;
}

/* What has been said so far of the image whose event comes next. */
static KyImagePreface *preface_of(KyImporter *importer, uint32_t pid, uint64_t base)
{
    KyImagePreface *preface = &importer->preface;
    if (preface->time_ns != importer->now_ns || preface->pid != pid || preface->base != base)
        *preface = (KyImagePreface){importer->now_ns, pid, base, .code_start = base};
    return preface;
}

void ky_import_mapping(KyImporter *importer, const KyMapping *event)
{
    KyImagePreface *preface = preface_of(importer, event->pid, event->base);
    preface->code_start = event->start;
    preface->code_offset = event->file_offset;
    preface->identity = ky_import_text(importer, event->build_id);
    preface->is_elf = true;
}

void ky_import_image_id(KyImporter *importer, const KyImageId *event)
{
    preface_of(importer, event->pid, event->base)->timestamp = event->timestamp;
}

void ky_import_pdb_id(KyImporter *importer, const KyPdbId *event)
{
    if (!wants_images(importer))
        return;
    KyImagePreface *preface = preface_of(importer, event->pid, event->base);
    preface->identity =
        ky_import_text(importer, ky_pdb_identity(event->guid.bytes, event->age).text);
    preface->symbol_file = ky_import_text(importer, event->path);
}

/* Turns \Device\HarddiskVolume2\Windows into C:\Windows, if the trace says how. */
uint32_t ky_import_path(KyImporter *importer, const char *path)
{
    for (size_t i = 0; i < importer->volumes.count; i++) {
        const KyVolumePrefixes *volume = &importer->volumes.items[i];
        const char *prefix = ky_trace_text(importer->trace, volume->nt_prefix);
        if (!ky_has_prefix(path, prefix))
            continue;
        KyText *dos_path = &importer->dos_path;
        ky_text_reset(dos_path);
        ky_text_append(dos_path, ky_trace_text(importer->trace, volume->dos_prefix));
        ky_text_append(dos_path, path + strlen(prefix));
        return ky_import_text(importer, ky_text_string(dos_path));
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
    const KyImagePreface preface = *preface_of(importer, event->pid, event->base);
    KyTraceModule module = {
        .identity = preface.identity, .symbol_file = preface.symbol_file, .kind = KY_MODULE_ELF};
    if (!preface.is_elf) {
        module.kind = KY_MODULE_PE;
        module.timestamp = preface.timestamp != 0 ? preface.timestamp : event->timestamp;
        module.checksum = event->checksum;
        module.size_bytes = (uint32_t)event->size_bytes;
    }
    module.name = ky_import_text(importer, ky_path_basename(event->path));
    module.path = ky_import_path(importer, event->path);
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
    if (!wants_images(importer)) {
        ky_import_process_of(importer, event->pid);
        return;
    }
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
