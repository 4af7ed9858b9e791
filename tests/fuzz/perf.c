/* The records of a perf buffer, translated with every profile. The machine is an empty folder. */
#include "collectors/linux/perf_translator.h"
#include "tests/fuzz/fuzz.h"

enum { SWITCH_ID = 1, WAKING_ID, WAKE_NEW_ID, EXIT_ID, FIRST_PROBE_ID };

#define FIELD(index)                                                                               \
    {                                                                                              \
        8 + 8 * (index), 4, false                                                                  \
    }

static const KyTracepoints tracepoints = {
    SWITCH_ID, WAKING_ID, WAKE_NEW_ID, {0, 2, false}, {2, 1, false}, FIELD(0),          FIELD(1),
    FIELD(2),  FIELD(3),  FIELD(4),    FIELD(0),      FIELD(0),      .exit_id = EXIT_ID};

static KyProbes lay_out_probes(void)
{
    KyProbes probes = {(1u << KY_PROFILE_COUNT) - 1, .has_stacks = true};
    for (size_t i = 0; i < KY_TRACEPOINT_PROBE_COUNT; i++) {
        probes.layouts[i] = (KyProbeLayout){(uint16_t)(FIRST_PROBE_ID + i),
                                            {FIELD(0), FIELD(1), FIELD(2), FIELD(3), FIELD(4)}};
    }
    probes.layouts[KY_PROBE_CALL_ENTER].fields[KY_FIELD_ARGUMENTS].bytes = 48;
    probes.layouts[KY_PROBE_IRQ_ENTER].fields[KY_FIELD_HANDLER].is_indirect = true;
    return probes;
}

static bool drop(KySink *sink, const KyRecord *record)
{
    (void)sink, (void)record;
    return true;
}

static size_t translate(KyPerfTranslator *translator, const char *data, size_t bytes)
{
    size_t count = 0;
    struct perf_event_header header;
    for (size_t at = 0; at + sizeof header <= bytes; at += KY_MAX(header.size & ~7, 8)) {
        memcpy(&header, data + at, sizeof header);
        const size_t size = KY_MAX(KY_MIN(header.size & ~7u, bytes - at), sizeof header);
        void *own = memcpy(ky_alloc(size, 1), data + at, size);
        KyPerfRecord record;
        if (ky_perf_record_parse(own, size, &record)) {
            const uint16_t cpu = record.time_ns & 1;
            ky_perf_translator_look_ahead(translator, &record, cpu);
            ky_perf_translator_add(translator, &record, cpu, (int64_t)++count * 1000);
        }
        free(own);
    }
    return count;
}

static bool run(const char *data, size_t bytes)
{
    KyEventRequest request = {1000,          true,
                              true,          .wants_stacks = true,
                              .heap_pid = 7, .mapped_files = ky_mapped_files_new()};
    memset(request.profiles, true, sizeof request.profiles);
    const KyEventAccess access = {KY_SCOPE_MACHINE, .has_kernel_mode = true, .has_wake_ups = true,
                                  .is_in_namespace = bytes & 1};
    const KyIds cpus = {(uint32_t[]){0, 1}, 2, 2};
    const KyProbes probes = lay_out_probes();
    KyProcfs procfs;
    KySink sink = {.put = drop};
    fuzz_file("empty/proc/version", "", 0);
    FUZZ_CHECK(ky_procfs_open(&procfs, "empty", NULL));
    KyPerfTranslator *translator = ky_perf_translator_new(&(KyPerfTranslatorOptions){
        &request, &access, &tracepoints, &cpus, &procfs, bytes & 2, .probes = &probes});
    ky_perf_translator_begin(translator, &sink, 0);
    const size_t count = translate(translator, data, bytes);
    ky_perf_translator_finish(translator);
    ky_perf_translator_advance(translator, (int64_t)count * 1000);
    ky_perf_translator_free(translator);
    ky_procfs_close(&procfs);
    ky_mapped_files_free(request.mapped_files);
    return count > 0;
}

FUZZ_TARGET(perf, run, 4 << 10, .round_count = 200, .files = FUZZ_LIST("samples/*.perf"));
