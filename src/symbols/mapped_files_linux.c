#include "symbols/mapped_files.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/map.h"
#include "base/program.h"
#include "base/thread.h"
#include "symbols/elf_identity.h"

typedef struct {
    char *identity;
    int descriptor;
    struct timespec modified;
    uint64_t last_use;
} File;

struct KyMappedFiles {
    KyMutex *mutex;
    KyMap by_hash;
    size_t capacity; /* 0 until the first is added */
    uint64_t use_count, swept_use_count;
    atomic_int kernel_symbols, kernel_modules;
};

KyMappedFiles *ky_mapped_files_new(void)
{
    KyMappedFiles *files = KY_NEW(KyMappedFiles);
    files->mutex = ky_mutex_new();
    files->kernel_symbols = files->kernel_modules = -1;
    return files;
}

static void release(File *file)
{
    if (!file)
        return;
    close(file->descriptor);
    free(file->identity);
    free(file);
}

void ky_mapped_files_free(KyMappedFiles *files)
{
    if (!files)
        return;
    const KyMapEntry *entry;
    for (size_t position = 0; (entry = ky_map_next(&files->by_hash, &position));)
        release(entry->pointer);
    ky_map_clear(&files->by_hash);
    if (files->kernel_symbols >= 0)
        close(files->kernel_symbols);
    if (files->kernel_modules >= 0)
        close(files->kernel_modules);
    ky_mutex_free(files->mutex);
    free(files);
}

static void keep_first(atomic_int *kept, int descriptor)
{
    if (descriptor >= 0 && !atomic_compare_exchange_strong(kept, &(int){-1}, descriptor))
        close(descriptor);
}

void ky_mapped_files_take_kernel_lists(KyMappedFiles *files, int symbols, int modules)
{
    keep_first(&files->kernel_symbols, symbols);
    keep_first(&files->kernel_modules, modules);
}

/* Opened anew, so that it has a position of its own. */
int ky_mapped_files_open_kernel_list(KyMappedFiles *files, const char *name)
{
    if (!files)
        return -1;
    const int list = strcmp(name, "kallsyms") == 0 ? files->kernel_symbols : files->kernel_modules;
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", list);
    return list < 0 ? -1 : open(path, O_RDONLY | O_CLOEXEC);
}

static uint64_t key_of(const char *identity)
{
    return ky_hash_bytes(identity, strlen(identity));
}

static struct timespec modified_time(int descriptor)
{
    struct stat status;
    return fstat(descriptor, &status) == 0 ? status.st_ctim : (struct timespec){0};
}

/* Lets go of a file that is no longer what it was. */
static const File *use(KyMappedFiles *files, const char *identity)
{
    File *file = ky_map_get(&files->by_hash, key_of(identity));
    if (!file || strcmp(file->identity, identity) != 0)
        return NULL;
    const struct timespec modified = modified_time(file->descriptor);
    if ((modified.tv_sec != file->modified.tv_sec || modified.tv_nsec != file->modified.tv_nsec) &&
        strcmp(ky_elf_identity(file->descriptor).text, identity) != 0) {
        release(ky_map_remove(&files->by_hash, key_of(identity)));
        return NULL;
    }
    file->modified = modified;
    file->last_use = ++files->use_count;
    return file;
}

int ky_mapped_files_open(KyMappedFiles *files, const char *identity)
{
    if (!files)
        return -1;
    ky_mutex_lock(files->mutex);
    const File *file = use(files, identity);
    const int descriptor = file ? fcntl(file->descriptor, F_DUPFD_CLOEXEC, 0) : -1;
    ky_mutex_unlock(files->mutex);
    return descriptor;
}

bool ky_mapped_files_has(KyMappedFiles *files, const char *identity)
{
    ky_mutex_lock(files->mutex);
    const bool is_held = use(files, identity) != NULL;
    ky_mutex_unlock(files->mutex);
    return is_held;
}

void ky_mapped_files_sweep(KyMappedFiles *files)
{
    ky_mutex_lock(files->mutex);
    const size_t count = files->by_hash.count;
    KyMapEntry *entries = ky_map_sorted(&files->by_hash);
    for (size_t i = 0; i < count; i++) {
        if (((const File *)entries[i].pointer)->last_use <= files->swept_use_count)
            release(ky_map_remove(&files->by_hash, entries[i].key));
    }
    files->swept_use_count = files->use_count;
    ky_mutex_unlock(files->mutex);
    free(entries);
}

static void release_stalest(KyMappedFiles *files)
{
    uint64_t stalest_key = 0, stalest_use = UINT64_MAX;
    const KyMapEntry *entry;
    for (size_t position = 0; (entry = ky_map_next(&files->by_hash, &position));) {
        const File *file = entry->pointer;
        if (file->last_use < stalest_use) {
            stalest_use = file->last_use;
            stalest_key = entry->key;
        }
    }
    release(ky_map_remove(&files->by_hash, stalest_key));
}

static uint64_t rank_of(int descriptor)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return 0;
    const uint64_t is_trusted = status.st_uid == 0 || status.st_uid == geteuid();
    return is_trusted << 63 | (uint64_t)status.st_size;
}

void ky_mapped_files_take(KyMappedFiles *files, const char *identity, int descriptor)
{
    /* With no time yet, its first use checks it: it may have changed since it was identified. */
    File *file = KY_NEW(File);
    *file = (File){.identity = ky_strdup(identity), .descriptor = descriptor};
    ky_mutex_lock(files->mutex);
    if (files->capacity == 0)
        files->capacity = ky_allow_open_files(UINT64_C(4) * KY_MAX_MAPPED_FILES) / 4;
    const File *held = use(files, identity);
    if (held && rank_of(held->descriptor) >= rank_of(descriptor)) {
        ky_mutex_unlock(files->mutex);
        release(file);
        return;
    }
    release(ky_map_remove(&files->by_hash, key_of(identity)));
    if (files->by_hash.count >= files->capacity)
        release_stalest(files);
    file->last_use = ++files->use_count;
    ky_map_insert(&files->by_hash, key_of(identity))->pointer = file;
    ky_mutex_unlock(files->mutex);
}
