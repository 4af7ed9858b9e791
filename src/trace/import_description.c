/* What describes the recording and the machine, and what the recording lacks. */
#include "trace/import.h"

static uint64_t add_counts(uint64_t a, uint64_t b)
{
    return (uint64_t)ky_cell_add((KyCell)a, (KyCell)KY_MIN(b, INT64_MAX));
}

static void import_recording(KyImporter *importer, const KyRecordingInfo *event)
{
    KyTraceSummary *summary = &importer->trace->summary;
    summary->format_version = event->format_version;
    summary->kymo_version = ky_import_text(importer, event->kymo_version);
    summary->set_name = ky_import_text(importer, event->set_name);
    summary->note = ky_import_text(importer, event->note);
    importer->trace->stats[KY_STAT_NEWER_FORMAT] = event->format_version > KY_FORMAT_VERSION;
}

static void import_system(KyImporter *importer, const KySystemInfo *event)
{
    KyTraceSummary *summary = &importer->trace->summary;
    summary->host = ky_import_text(importer, event->host);
    summary->os = ky_import_text(importer, event->os);
    summary->kernel = ky_import_text(importer, event->kernel);
    summary->processor = ky_import_text(importer, event->processor);
    summary->memory_bytes = event->memory_bytes;
    summary->is_of_linux = ky_system_is_linux(event);
}

/* NT's records describe the system only where Kymo's, which say more, do not. */
static void fill_text(KyImporter *importer, uint32_t *field, const char *text)
{
    if (*field == 0)
        *field = ky_import_text(importer, text);
}

static void add_fact(KyImporter *importer, const char *category, const char *name,
                     const char *value)
{
    enum { MAX_FACTS = 1 << 18 };
    KyTraceFact fact = {.item = importer->item_count};
    if (!*value || importer->trace->facts.count >= MAX_FACTS)
        return;
    fact.category = ky_import_text(importer, category);
    fact.name = ky_import_text(importer, name);
    fact.value = ky_import_text(importer, value);
    KY_ARRAY_PUSH(&importer->trace->facts, fact);
}

static void import_facts(KyImporter *importer, const KyConfigFacts *event)
{
    importer->item_count++;
    for (size_t i = 0; i < event->count; i++)
        add_fact(importer, event->category, event->facts[i].name, event->facts[i].text);
}

static void import_volume(KyImporter *importer, const KyLogicalDisk *event)
{
    const uint64_t cluster_bytes = (uint64_t)event->cluster_sectors * event->sector_bytes;
    const KyShortText disk = ky_format_number(event->disk_number, 0);
    const KyShortText size = ky_format_size(event->size_bytes);
    const KyShortText unused = ky_format_size(event->free_cluster_count * cluster_bytes);
    const KyNamedText facts[] = {{"Drive", event->drive},
                                 {"File system", event->file_system},
                                 {"Disk", disk.text},
                                 {"Size", size.text},
                                 {"Free", unused.text}};
    import_facts(importer, &(KyConfigFacts){"Volume", facts, KY_COUNT_OF(facts)});
}

static void import_cpu_config(KyImporter *importer, const KyCpuConfig *event)
{
    KyTraceSummary *summary = &importer->trace->summary;
    char *processor = ky_strdup_printf("%u MHz", (unsigned)event->megahertz);
    fill_text(importer, &summary->processor, processor);
    free(processor);
    fill_text(importer, &summary->host, event->host);
    if (summary->memory_bytes == 0)
        summary->memory_bytes = (uint64_t)event->memory_mib << 20;
}

static void import_disk(KyImporter *importer, const KyDiskInfo *event)
{
    enum { MAX_DISKS = 4096 };
    KyTraceSummary *summary = &importer->trace->summary;
    const KyTraceDisk disk = {event->number, ky_import_text(importer, event->name),
                              ky_import_text(importer, event->model), event->size_bytes};
    for (size_t i = 0; i < summary->disks.count; i++) {
        if (summary->disks.items[i].number != disk.number)
            continue;
        if (disk.name != 0)
            summary->disks.items[i] = disk;
        return;
    }
    if (summary->disks.count < MAX_DISKS)
        KY_ARRAY_PUSH(&summary->disks, disk);
}

static void import_notice(KyImporter *importer, const KyNotice *event)
{
    const uint32_t text = ky_import_text(importer, event->text);
    if (ky_map_insert(&importer->notices, text)->number++ == 0)
        KY_ARRAY_PUSH(&importer->trace->notices, text);
}

static void import_anomaly(KyImporter *importer, const KyAnomaly *event)
{
    KyTrace *trace = importer->trace;
    const uint32_t name = ky_import_text(importer, event->name);
    if (!ky_map_find(&importer->anomalies, name)) {
        ky_map_insert(&importer->anomalies, name)->number = trace->anomalies.count;
        KY_ARRAY_PUSH(&trace->anomalies, (KyTraceAnomaly){.name = name});
    }
    KyTraceAnomaly *anomaly = &trace->anomalies.items[ky_import_find(&importer->anomalies, name)];
    anomaly->count = add_counts(anomaly->count, event->count);
}

static void import_loss(KyImporter *importer, uint16_t cpu, const KyLoss *event)
{
    KyTrace *trace = importer->trace;
    trace->summary.events_lost = add_counts(trace->summary.events_lost, event->count);
    const int64_t since_ns = KY_MAX(ky_import_time(importer, event->since_ticks), 0);
    const KyTraceLoss loss = {KY_MIN(since_ns, importer->now_ns), importer->now_ns,
                              KY_MIN(event->count, INT64_MAX),
                              event->cause == KY_LOSS_KERNEL_BUFFER ? cpu : KY_NONE, event->cause};
    if (loss.cause != KY_LOSS_GAP || loss.from_ns < loss.to_ns)
        KY_ARRAY_PUSH(&trace->losses, loss);
    if (loss.cause == KY_LOSS_GAP) {
        ky_import_end_all_awaiting(importer);
        ky_import_end_requests(importer);
    }
    ky_import_cut_runs(importer, &loss);
    ky_import_cut_levels(importer, &loss);
}

void ky_import_description(KyImporter *importer, const KyEvent *event)
{
    KyTraceSummary *summary = &importer->trace->summary;
    switch (event->type) {
    case KY_EVENT_RECORDING:
        import_recording(importer, &event->recording);
        importer->recorder_pid = event->recording.pid;
        break;
    case KY_EVENT_SUMMARY:
        summary->stop_reason = ky_import_text(importer, event->summary.stop_reason);
        break;
    case KY_EVENT_SYSTEM:
        import_system(importer, &event->system);
        break;
    case KY_EVENT_CPU_CONFIG:
        import_cpu_config(importer, &event->cpu_config);
        break;
    case KY_EVENT_BUILD_INFO:
        fill_text(importer, &summary->os, event->build_info.product);
        fill_text(importer, &summary->kernel, event->build_info.build);
        break;
    case KY_EVENT_DISK:
        import_disk(importer, &event->disk);
        break;
    case KY_EVENT_DISK_CONFIG:
        import_disk(importer, &(KyDiskInfo){event->disk_config.number, "", event->disk_config.model,
                                            event->disk_config.size_bytes});
        break;
    case KY_EVENT_LOGICAL_DISK:
        import_volume(importer, event->logical_disk);
        break;
    case KY_EVENT_CONFIG_FACTS:
        import_facts(importer, &event->config);
        break;
    case KY_EVENT_LOSS:
        if (event->loss.cause == KY_LOSS_UNSAMPLED)
            importer->unsampled_ns = importer->now_ns;
        else
            import_loss(importer, event->cpu, &event->loss);
        break;
    case KY_EVENT_COVERAGE:
        summary->coverage = event->coverage;
        break;
    case KY_EVENT_NOTICE:
        import_notice(importer, &event->notice);
        break;
    case KY_EVENT_ANOMALY:
        import_anomaly(importer, &event->anomaly);
        break;
    default:
        break;
    }
}
