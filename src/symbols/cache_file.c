#include "symbols/cache_file.h"

#include <dirent.h>
#include <fcntl.h>
#include <libdeflate.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/local_path.h"
#include "base/map.h"
#include "symbols/store_system.h"

#define FORMAT "kymo cache 1\n"

enum { USE_RESOLUTION_SECONDS = 3600 };

typedef struct {
    char format[16];
    uint64_t identity_hash;
    uint32_t bytes, crc;
} Header;

static char *path_of(const char *name)
{
    char *cache = ky_store_default_cache();
    char *path = cache ? ky_strdup_printf("%s/linux/%s", cache, name) : NULL;
    free(cache);
    return path;
}

static Header header_of(const char *identity, const void *data, size_t bytes)
{
    return (Header){FORMAT, ky_hash_bytes(identity, strlen(identity)), (uint32_t)bytes,
                    libdeflate_crc32(0, data, bytes)};
}

static bool is_trusted(const struct stat *status)
{
    return S_ISREG(status->st_mode) && status->st_uid == geteuid() &&
           !(status->st_mode & (S_IWGRP | S_IWOTH));
}

/* A mapping costs a tenth of a copy, but a file on a server can vanish from under it. */
static uint8_t *bring(int descriptor, size_t bytes, bool is_local)
{
    uint8_t *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | (is_local ? 0 : MAP_ANONYMOUS), descriptor, 0);
    if (memory == MAP_FAILED)
        return NULL;
    if (is_local || read(descriptor, memory, bytes) == (ssize_t)bytes)
        return memory;
    munmap(memory, bytes);
    return NULL;
}

static bool read_file(KyCacheFile *file, int descriptor, const char *path, const char *identity)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0 || !is_trusted(&status) ||
        (size_t)status.st_size - sizeof(Header) > KY_CACHE_FILE_MAX_BYTES)
        return false;
    uint8_t *memory = bring(descriptor, (size_t)status.st_size, ky_path_is_local_file(path));
    if (!memory)
        return false;
    *file = (KyCacheFile){memory + sizeof(Header), (size_t)status.st_size - sizeof(Header)};
    const Header expected = header_of(identity, file->data, file->bytes);
    if (memcmp(memory, &expected, sizeof expected) != 0) {
        ky_cache_file_clear(file);
        return false;
    }
    if (time(NULL) - status.st_mtime > USE_RESOLUTION_SECONDS)
        futimens(descriptor, NULL);
    return true;
}

bool ky_cache_file_load(KyCacheFile *file, const char *name, const char *identity)
{
    char *path = path_of(name);
    const int descriptor = path ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW) : -1;
    const bool is_read = descriptor >= 0 && read_file(file, descriptor, path, identity);
    if (descriptor >= 0)
        close(descriptor);
    free(path);
    return is_read;
}

void ky_cache_file_clear(KyCacheFile *file)
{
    if (file->data)
        munmap(file->data - sizeof(Header), sizeof(Header) + file->bytes);
    *file = (KyCacheFile){0};
}

/* Root may have been left a user's HOME, where its folders would be in that user's way. */
static bool is_nearest_folder_own(const char *path)
{
    char *folder = ky_strdup(path);
    struct stat status;
    bool is_found = false;
    for (char *slash; !is_found && (slash = strrchr(folder, '/')) && slash > folder;) {
        *slash = '\0';
        is_found = stat(folder, &status) == 0;
    }
    free(folder);
    return is_found && status.st_uid == geteuid();
}

/* Passing `ulimit -f` would end the program. */
static bool may_write(uint64_t bytes)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes <= limit.rlim_cur;
}

/* Returns false once the files take no more than that. */
static bool remove_oldest_beyond(DIR *folder, uint64_t allowed_bytes)
{
    struct dirent oldest = {0};
    time_t oldest_time = 0;
    uint64_t bytes = 0;
    rewinddir(folder);
    for (const struct dirent *entry; (entry = readdir(folder));) {
        struct stat status;
        if (fstatat(dirfd(folder), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
            !is_trusted(&status))
            continue;
        bytes += (uint64_t)status.st_size;
        if (oldest.d_name[0] == '\0' || status.st_mtime < oldest_time) {
            memcpy(oldest.d_name, entry->d_name, strlen(entry->d_name) + 1);
            oldest_time = status.st_mtime;
        }
    }
    return bytes > allowed_bytes && unlinkat(dirfd(folder), oldest.d_name, 0) == 0;
}

static void make_room(size_t bytes)
{
    char *path = path_of(".");
    DIR *folder = path ? opendir(path) : NULL;
    while (folder && remove_oldest_beyond(folder, KY_CACHE_MAX_BYTES - bytes))
        continue;
    if (folder)
        closedir(folder);
    free(path);
}

static void write_file(const char *path, Header header, const void *data)
{
    char *draft = ky_path_draft(path);
    KyFile *file = ky_file_create(draft, false, &header, sizeof header, NULL);
    const bool is_written = file && ky_file_write_at(file, sizeof header, data, header.bytes, NULL);
    if (file && !(ky_file_close(file, NULL) && is_written && ky_path_replace(draft, path, NULL)))
        ky_path_remove(draft);
    free(draft);
}

void ky_cache_file_save(const char *name, const char *identity, const void *data, size_t bytes)
{
    char *path = path_of(name);
    if (path && bytes <= KY_CACHE_FILE_MAX_BYTES && may_write(sizeof(Header) + bytes) &&
        is_nearest_folder_own(path) && ky_path_make_parents(path, NULL)) {
        make_room(sizeof(Header) + bytes);
        write_file(path, header_of(identity, data, bytes), data);
    }
    free(path);
}
