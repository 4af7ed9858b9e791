#include "symbols/elf_places.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"
#include "base/local_path_linux.h"

#define SYSTEM_FOLDER "/usr/lib/debug"

typedef struct {
    const KySymbolSearch *search;
    const char *path, *identity, *mount_table;
    KyElfTaker *taker;
} Hunt;

bool ky_is_build_id(const char *identity)
{
    const size_t length = strspn(identity, "0123456789abcdef");
    return identity[length] == '\0' && length >= 4 && length <= 130 && length % 2 == 0;
}

void ky_elf_split_paths(const KySymbolSearch *search, KyStrings *elements)
{
    for (size_t i = 0; search->paths && i < search->paths->count; i++) {
        for (const char *rest = search->paths->items[i]; *(rest += strspn(rest, ";"));) {
            const size_t length = strcspn(rest, ";");
            KY_ARRAY_PUSH(elements, ky_strndup(rest, length));
            rest += length;
        }
    }
}

static bool is_over(const Hunt *hunt)
{
    return hunt->taker->is_satisfied || ky_cancel_requested(hunt->search->cancel);
}

static int open_anywhere(const char *path)
{
    return ky_open_plain_file(open(path, O_PATH | O_CLOEXEC));
}

static int open_local(const Hunt *hunt, const char *path)
{
    return ky_path_is_local_file_under(hunt->mount_table, path) ? open_anywhere(path) : -1;
}

/* The user's folder may be on a server, but a trace must not lead from there to another. */
static int open_inside(const Hunt *hunt, const char *folder, const char *name, const char *path)
{
    const int local = open_local(hunt, path);
    if (local >= 0 || errno != EREMOTE)
        return local;
    const int start = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (start < 0)
        return -1;
    struct open_how how = {.flags = O_PATH | O_CLOEXEC,
                           .resolve = RESOLVE_BENEATH | RESOLVE_NO_XDEV};
    int found = (int)syscall(SYS_openat2, start, name, &how, sizeof how);
    if (found < 0 && errno == ENOSYS && !strchr(name, '/'))
        found = openat(start, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    close(start);
    return ky_open_plain_file(found);
}

static bool climbs(const char *name)
{
    return ky_has_prefix(name, "../") || strstr(name, "/../");
}

/* Tries the name as it is, and as a debug file's. */
static void try_name(const Hunt *hunt, const char *folder, const char *stem)
{
    stem += strspn(stem, "/");
    for (int is_debug = 0; is_debug < 2 && *stem && !climbs(stem) && !is_over(hunt); is_debug++) {
        char *name = ky_strdup_printf("%s%s", stem, is_debug ? ".debug" : "");
        char *path = ky_strdup_printf("%s/%s", folder[1] ? folder : "", name);
        hunt->taker->take(hunt->taker, open_inside(hunt, folder, name, path), path,
                          KY_ELF_IN_FOLDER);
        free(path);
        free(name);
    }
}

static void try_build_id(const Hunt *hunt, const char *folder, const char *subfolder)
{
    if (!ky_is_build_id(hunt->identity))
        return;
    char *name =
        ky_strdup_printf("%s/.build-id/%.2s/%s", subfolder, hunt->identity, hunt->identity + 2);
    try_name(hunt, folder, name);
    free(name);
}

/* It may hold loose files, a copy of another machine's root, or a copy of its debug folder. */
static void try_folder(const Hunt *hunt, const char *given)
{
    char *folder = is_over(hunt) ? NULL : realpath(given, NULL);
    if (!folder)
        return;
    const char *slash = strrchr(hunt->path, '/');
    try_name(hunt, folder, slash ? slash : hunt->path);
    if (slash > hunt->path)
        try_name(hunt, folder, hunt->path);
    if (ky_has_prefix(hunt->path, SYSTEM_FOLDER "/"))
        try_name(hunt, folder, hunt->path + strlen(SYSTEM_FOLDER));
    try_build_id(hunt, folder, "");
    if (strcmp(given, SYSTEM_FOLDER) != 0)
        try_build_id(hunt, folder, SYSTEM_FOLDER);
    free(folder);
}

static void try_user_paths(const Hunt *hunt)
{
    KyStrings elements = {0};
    ky_elf_split_paths(hunt->search, &elements);
    for (size_t i = 0; i < elements.count && !is_over(hunt); i++) {
        const char *element = elements.items[i];
        if (strcmp(element, "debuginfod") == 0 ||
            (strchr(element, '*') && !ky_path_exists(element)))
            continue; /* a server or a store */
        if (ky_path_is_folder(element))
            try_folder(hunt, element);
        else
            hunt->taker->take(hunt->taker, open_anywhere(element), element, KY_ELF_NAMED_BY_USER);
    }
    ky_strings_clear(&elements);
}

void ky_elf_search_places(const KySymbolSearch *search, const char *path, const char *identity,
                          KyElfTaker *taker)
{
    KyText mounts = {0};
    const Hunt hunt = {search, path, identity, ky_read_mount_table(&mounts), taker};
    try_user_paths(&hunt);
    if (!is_over(&hunt) && path[0] == '/')
        taker->take(taker, open_local(&hunt, path), path, KY_ELF_AT_OWN_PATH);
    if (search->trace_path) {
        const char *slash = strrchr(search->trace_path, '/');
        char *folder =
            slash ? ky_strndup(search->trace_path, (size_t)(slash - search->trace_path) + 1)
                  : ky_strdup(".");
        try_folder(&hunt, folder);
        free(folder);
    }
    try_folder(&hunt, SYSTEM_FOLDER);
    ky_text_clear(&mounts);
}
