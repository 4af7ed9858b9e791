#include "symbols/name_list.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

#define FORMAT "kymo names 1\n"

enum { MAX_FILE_BYTES = 256 << 20 };

/* The names follow it, and then the texts. */
typedef struct {
    char format[16];
    uint64_t identity_hash, names_hash, texts_hash;
    uint32_t name_count, text_bytes;
} Header;

void ky_name_list_fill(KyNameList *list, KyFunctionTable *table, uint64_t start, uint64_t end)
{
    const uint64_t size_bytes = KY_MIN(end - start, UINT32_MAX);
    const KyFunction *function;
    for (size_t position = 0; (function = ky_function_table_next(table, &position));) {
        if (function->start - start >= size_bytes)
            continue;
        const char *symbol = ky_function_table_symbol(table, function);
        const size_t place = list->texts.count, bytes = strlen(symbol) + 1;
        KY_ARRAY_PUSH(&list->names,
                      (KyListedName){(uint32_t)(function->start - start),
                                     (uint32_t)KY_MIN(function->end - start, size_bytes),
                                     (uint32_t)place});
        KY_ARRAY_RESERVE(&list->texts, place + bytes);
        memcpy(list->texts.items + place, symbol, bytes);
        list->texts.count += bytes;
    }
}

void ky_name_list_clear(KyNameList *list)
{
    KY_ARRAY_CLEAR(&list->names);
    KY_ARRAY_CLEAR(&list->texts);
}

const KyListedName *ky_name_list_find(const KyNameList *list, uint64_t offset)
{
    for (size_t low = 0, high = list->names.count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        const KyListedName *name = &list->names.items[middle];
        if (offset < name->start)
            high = middle;
        else if (offset >= name->end)
            low = middle + 1;
        else
            return name->symbol < list->texts.count ? name : NULL;
    }
    return NULL;
}

static Header header_of(const KyNameList *list, const char *identity)
{
    return (Header){FORMAT,
                    ky_hash_bytes(identity, strlen(identity)),
                    ky_hash_bytes(list->names.items, list->names.count * sizeof(KyListedName)),
                    ky_hash_bytes(list->texts.items, list->texts.count),
                    (uint32_t)list->names.count,
                    (uint32_t)list->texts.count};
}

static bool read_list(int descriptor, KyNameList *list, const char *identity)
{
    struct stat status;
    Header header;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode) || status.st_uid != geteuid() ||
        status.st_mode & (S_IWGRP | S_IWOTH) || status.st_size > MAX_FILE_BYTES ||
        read(descriptor, &header, sizeof header) != sizeof header)
        return false;
    const uint64_t name_bytes = (uint64_t)header.name_count * sizeof(KyListedName);
    if (sizeof header + name_bytes + header.text_bytes != (uint64_t)status.st_size ||
        header.text_bytes == 0)
        return false;

    KY_ARRAY_RESERVE(&list->names, header.name_count);
    KY_ARRAY_RESERVE(&list->texts, header.text_bytes);
    if (read(descriptor, list->names.items, name_bytes) != (ssize_t)name_bytes ||
        read(descriptor, list->texts.items, header.text_bytes) != (ssize_t)header.text_bytes)
        return false;
    list->names.count = header.name_count;
    list->texts.count = header.text_bytes;
    const Header expected = header_of(list, identity);
    return memcmp(&header, &expected, sizeof header) == 0 &&
           list->texts.items[header.text_bytes - 1] == '\0';
}

bool ky_name_list_load(KyNameList *list, const char *path, const char *identity)
{
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
    if (descriptor < 0)
        return false;
    const bool is_read = read_list(descriptor, list, identity);
    close(descriptor);
    if (!is_read)
        ky_name_list_clear(list);
    return is_read;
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

void ky_name_list_save(const KyNameList *list, const char *path, const char *identity)
{
    const Header header = header_of(list, identity);
    const size_t name_bytes = list->names.count * sizeof(KyListedName);
    if (!may_write(sizeof header + name_bytes + list->texts.count) ||
        !is_nearest_folder_own(path) || !ky_path_make_parents(path, NULL))
        return;
    char *draft = ky_path_draft(path);
    KyFile *file = ky_file_create(draft, false, &header, sizeof header, NULL);
    const bool is_written =
        file && ky_file_write_at(file, sizeof header, list->names.items, name_bytes, NULL) &&
        ky_file_write_at(file, sizeof header + name_bytes, list->texts.items, list->texts.count,
                         NULL);
    if (file && !(ky_file_close(file, NULL) && is_written && ky_path_replace(draft, path, NULL)))
        ky_path_remove(draft);
    free(draft);
}
