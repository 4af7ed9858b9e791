/* Hands each probe's records to the parts of its profiles, and pairs the ends of system calls. */
#include "collectors/linux/profile_parts.h"

#include "collectors/linux/perf_targets.h"

#define FIRST KY_PROFILE_DISK

enum { MAX_NAMED_FILES = 4096 };

static const KyProfilePart *const parts[KY_PROFILE_COUNT] = {
    [KY_PROFILE_DISK] = &ky_disk_part,       [KY_PROFILE_FILES] = &ky_files_part,
    [KY_PROFILE_FAULTS] = &ky_faults_part,   [KY_PROFILE_INTERRUPTS] = &ky_interrupts_part,
    [KY_PROFILE_NETWORK] = &ky_network_part, [KY_PROFILE_VIRTUAL_MEMORY] = &ky_memory_part,
    [KY_PROFILE_HEAP] = &ky_heap_part,       [KY_PROFILE_POWER] = &ky_power_part};

struct KyPerfProfiles {
    void *states[KY_PROFILE_COUNT];
    KyRecent calls; /* by tid */
    KyMap named_files, older_named_files;
};

void *ky_profile_state(const KyPerfTranslator *translator, KyProfile profile)
{
    return translator->profiles ? translator->profiles->states[profile] : NULL;
}

void ky_perf_profiles_init(KyPerfTranslator *translator)
{
    const KyProbes *probes = translator->options.probes;
    if (!probes || probes->profiles == 0)
        return;
    KyPerfProfiles *profiles = translator->profiles = KY_NEW(KyPerfProfiles);
    profiles->calls.value_bytes = sizeof(KyCall);
    for (KyProfile i = FIRST; i < KY_PROFILE_COUNT; i++) {
        if (!(probes->profiles >> i & 1))
            continue;
        profiles->states[i] = ky_alloc(1, parts[i]->state_bytes);
        if (parts[i]->init)
            parts[i]->init(translator, profiles->states[i]);
    }
}

void ky_perf_profiles_clear(KyPerfTranslator *translator)
{
    if (!translator->profiles)
        return;
    for (KyProfile i = FIRST; i < KY_PROFILE_COUNT; i++) {
        void *state = ky_profile_state(translator, i);
        if (state && parts[i]->clear)
            parts[i]->clear(state);
        free(state);
    }
    ky_recent_clear(&translator->profiles->calls);
    ky_map_clear(&translator->profiles->named_files);
    ky_map_clear(&translator->profiles->older_named_files);
    free(translator->profiles);
}

void ky_perf_profiles_add_masks(const KyPerfTranslator *translator, KyGroupMasks *masks)
{
    for (KyProfile i = FIRST; i < KY_PROFILE_COUNT; i++) {
        for (size_t mask = 0; ky_profile_state(translator, i) && mask < 2; mask++)
            masks->masks[mask] |= parts[i]->masks[mask];
    }
}

static void list_traced(const KyPerfTranslator *translator, KyIds *ids)
{
    const KyPerfTranslatorOptions *options = &translator->options;
    if (options->request->pid != 0)
        ky_perf_targets(options->procfs, options->request->pid, ids);
    else
        ky_procfs_list(options->procfs, ids, "proc");
}

void ky_perf_profiles_begin(KyPerfTranslator *translator)
{
    KyIds ids = {0};
    if (translator->profiles && translator->options.procfs->is_own)
        list_traced(translator, &ids);
    for (KyProfile i = FIRST; i < KY_PROFILE_COUNT; i++) {
        void *state = ky_profile_state(translator, i);
        if (state && parts[i]->begin)
            parts[i]->begin(translator, state);
        for (size_t k = 0; state && parts[i]->describe && k < ids.count; k++) {
            if (ky_map_find(&translator->tasks.alive.processes, ids.items[k]))
                parts[i]->describe(translator, state, ids.items[k]);
        }
    }
    KY_ARRAY_CLEAR(&ids);
}

void ky_perf_profiles_change(KyPerfTranslator *translator, KyProcessChange change, uint32_t pid,
                             uint32_t parent_pid)
{
    for (KyProfile i = FIRST; i < KY_PROFILE_COUNT; i++) {
        void *state = ky_profile_state(translator, i);
        if (state && parts[i]->change)
            parts[i]->change(state, change, pid, parent_pid);
    }
}

void ky_perf_profiles_lose(KyPerfTranslator *translator)
{
    if (translator->profiles)
        ky_recent_clear(&translator->profiles->calls);
    for (KyProfile i = FIRST; i < KY_PROFILE_COUNT; i++) {
        void *state = ky_profile_state(translator, i);
        if (state && parts[i]->lose)
            parts[i]->lose(translator, state);
    }
}

void ky_perf_translator_finish(KyPerfTranslator *translator)
{
    ky_perf_emit_held_stacks(translator);
    for (KyProfile i = FIRST; i < KY_PROFILE_COUNT; i++) {
        void *state = ky_profile_state(translator, i);
        if (state && parts[i]->finish)
            parts[i]->finish(translator, state);
    }
}

static KyFiring firing_of(const KyPerfTranslator *translator, const KyPerfRecord *record)
{
    const KyProbes *probes = translator->options.probes;
    const KyProbe probe = ky_probes_recognise(probes, record);
    return (KyFiring){probe == KY_PROBE_PATH_EXIT ? KY_PROBE_CALL_EXIT : probe, record,
                      .fields = ky_probes_fields(probes, probe)};
}

/* Tasks outside the namespace cannot be told apart, so their calls cannot be paired. Kymo's own
 * are mostly its polling, and writing about them would make more. */
static bool is_unwanted(const KyPerfTranslator *translator, const KyFiring *firing)
{
    const KyProbeKind *kind = &ky_probe_kinds[firing->probe];
    const KyPerfRecord *record = firing->record;
    if (!(kind->flags & KY_PROBE_IS_OF_THREAD) || firing->probe == KY_PROBE_DISK_QUEUE)
        return false;
    return !ky_perf_is_real(record->pid) || !ky_perf_is_real(record->tid) ||
           (kind->profiles & KY_PROFILE_BIT(FILES) &&
            (record->pid == translator->options.own_pid ||
             record->pid == translator->options.helper_pid));
}

void ky_perf_profiles_look_ahead(KyPerfTranslator *translator, const KyPerfRecord *record)
{
    const KyFiring firing = firing_of(translator, record);
    if (firing.probe == KY_PROBE_NONE || is_unwanted(translator, &firing))
        return;
    for (KyProfile i = FIRST; i < KY_PROFILE_COUNT; i++) {
        void *state = ky_profile_state(translator, i);
        if (state && parts[i]->look_ahead && ky_probe_kinds[firing.probe].profiles >> i & 1)
            parts[i]->look_ahead(translator, state, &firing);
    }
}

/* A 32-bit program numbers its calls otherwise, which shows only in the record of the exit. */
static bool pair_call(KyPerfTranslator *translator, const KyFiring *firing, KyCall *call)
{
    const KyCallType *type = ky_call_type(ky_firing_number(firing, KY_FIELD_CALL));
    KyCall *kept = ky_recent_insert(&translator->profiles->calls, firing->record->tid);
    if (firing->probe == KY_PROBE_CALL_ENTER) {
        KyReader arguments = ky_firing_bytes(firing, KY_FIELD_ARGUMENTS);
        *call = (KyCall){type, .start_ticks = translator->tasks.time_ticks};
        for (size_t i = 0; i < KY_COUNT_OF(call->arguments); i++)
            call->arguments[i] = ky_read_pointer(&arguments, sizeof(long));
        *kept = *call;
        return true;
    }
    *call = *kept;
    kept->type = NULL;
    return call->type == type && firing->record->sample.abi != PERF_SAMPLE_REGS_ABI_32;
}

const KyCall *ky_profile_call_of(KyPerfTranslator *translator, uint32_t tid)
{
    const KyCall *call = ky_recent_find(&translator->profiles->calls, tid);
    return call && call->type ? call : NULL;
}

bool ky_perf_profiles_add(KyPerfTranslator *translator, const KyPerfRecord *record)
{
    if (!translator->profiles)
        return false;
    KyFiring firing = firing_of(translator, record);
    if (firing.probe == KY_PROBE_NONE)
        return false;
    if (is_unwanted(translator, &firing))
        return true;
    KyCall call;
    if (firing.probe == KY_PROBE_CALL_ENTER || firing.probe == KY_PROBE_CALL_EXIT) {
        if (!pair_call(translator, &firing, &call))
            return true;
        firing.call = &call;
    }
    if (ky_probe_kinds[firing.probe].flags & (KY_PROBE_IS_OF_THREAD | KY_PROBE_HAS_STACK))
        ky_perf_introduce(translator, record->pid, record->tid);
    for (KyProfile i = FIRST; i < KY_PROFILE_COUNT; i++) {
        void *state = ky_profile_state(translator, i);
        if (state && ky_probe_kinds[firing.probe].profiles >> i & 1)
            parts[i]->add(translator, state, &firing);
    }
    return true;
}

void ky_profile_emit(KyPerfTranslator *translator, KyEvent *event, uint32_t tid,
                     const KyPerfRecord *record)
{
    uint64_t frames[KY_PERF_MAX_FRAMES];
    const size_t count = record && translator->options.probes->has_stacks
                             ? ky_perf_stack(translator, record, tid, frames)
                             : 0;
    ky_perf_emit_owner(translator, event, tid, frames, count);
}

/* Linux does not tell when a path goes out of use. So that a long recording need not remember them
 * all, a name ends once thousands of others have been used since. */
static void end_unused_names(KyPerfTranslator *translator)
{
    KyMap *named = &translator->profiles->named_files;
    KyMap *older = &translator->profiles->older_named_files;
    const KyMapEntry *entry;
    for (size_t position = 0; (entry = ky_map_next(older, &position));) {
        if (!ky_map_find(named, entry->key)) {
            ky_perf_emit(translator, &(KyEvent){.type = KY_EVENT_FILE_NAME,
                                                .file_name = {KY_PHASE_END, entry->key, ""}});
        }
    }
    ky_map_clear(older);
    *older = *named;
    *named = (KyMap){0};
}

uint64_t ky_profile_file_key(KyPerfTranslator *translator, const char *path)
{
    if (!path)
        return 0;
    KyMap *named = &translator->profiles->named_files;
    const uint64_t key = ky_hash_bytes(path, strlen(path)) | 1;
    if (named->count >= MAX_NAMED_FILES)
        end_unused_names(translator);
    if (ky_map_find(named, key) || ky_map_find(&translator->profiles->older_named_files, key) ||
        ky_perf_emit(translator, &(KyEvent){.type = KY_EVENT_FILE_NAME,
                                            .file_name = {KY_PHASE_START, key, path}}))
        ky_map_insert(named, key);
    return key;
}
