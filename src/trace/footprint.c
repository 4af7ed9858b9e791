/* How much memory an import takes, now and once its trace is in use. */
#include "trace/import.h"

#define ARRAY_BYTES(array) ((uint64_t)(array).count * sizeof *(array).items)

/* A table's index of its rows, and a result's. */
enum { BYTES_PER_ROW_IN_USE = 12 };

/* What finds its row when it is freed. */
enum { BYTES_PER_HELD_ALLOCATION = 12 };

static uint64_t pool_bytes(const KyPool *pool)
{
    return ARRAY_BYTES(pool->bytes) + ARRAY_BYTES(pool->ends) +
           pool->slot_count * sizeof *pool->slots;
}

static uint64_t map_bytes(const KyMap *map)
{
    return map->capacity * (sizeof *map->entries + sizeof *map->used);
}

static uint64_t task_bytes(const KyImporter *importer)
{
    const KyTrace *trace = importer->trace;
    return ARRAY_BYTES(trace->processes) + ARRAY_BYTES(importer->processes) +
           ARRAY_BYTES(trace->threads) + ARRAY_BYTES(importer->threads) +
           ARRAY_BYTES(trace->labels) + map_bytes(&importer->pids) + map_bytes(&importer->tids) +
           2 * ARRAY_BYTES(trace->images) + pool_bytes(&trace->modules);
}

static uint64_t row_bytes(const KyImporter *importer)
{
    const KyTrace *trace = importer->trace;
    uint64_t bytes = ARRAY_BYTES(trace->samples) + pool_bytes(&importer->sample_addresses) +
                     importer->reading_count * (sizeof(KyTraceReading) + BYTES_PER_ROW_IN_USE) +
                     ARRAY_BYTES(trace->polls) + ARRAY_BYTES(importer->unsampled_polls) +
                     ARRAY_BYTES(trace->losses) + ARRAY_BYTES(trace->marks) +
                     trace->records.total_bytes;
    for (KyTraceRowKind kind = 0; kind < KY_ROW_KIND_COUNT; kind++)
        bytes += trace->rows[kind].count * (ky_row_bytes[kind] + BYTES_PER_ROW_IN_USE);
    return bytes;
}

/* Stacks are there three times: of addresses, of frames, and in a table of names. */
static uint64_t stack_bytes(const KyImporter *importer)
{
    return 3 * pool_bytes(&importer->raw_chunks) + pool_bytes(&importer->raw_stacks) +
           ARRAY_BYTES(importer->keys) + map_bytes(&importer->undefined_keys);
}

uint64_t ky_importer_footprint_bytes(const KyImporter *importer)
{
    const KyTrace *trace = importer->trace;
    const KyIoImport *io = &importer->io;
    return task_bytes(importer) + row_bytes(importer) + stack_bytes(importer) +
           pool_bytes(&trace->texts.pool) + ARRAY_BYTES(trace->stored_places) +
           ARRAY_BYTES(importer->codes) + ARRAY_BYTES(io->file_keys) + map_bytes(&io->open_keys) +
           map_bytes(&io->file_objects) + map_bytes(&io->file_requests) +
           map_bytes(&io->disk_requests) + importer->held_count * BYTES_PER_HELD_ALLOCATION;
}
