#include "base/local_path_linux.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

typedef struct {
    const char *id, *parent_id, *point;
    bool is_local;
} Mount;

typedef KY_ARRAY(Mount) Mounts;

/* A type that is not known may be remote. /dev is here as the way to /dev/shm. */
static bool is_local_type(const char *type)
{
    static const char *const types[] = {
        "aufs",   "bcachefs", "btrfs", "cramfs",  "devtmpfs", "ecryptfs", "erofs",  "exfat",
        "ext2",   "ext3",     "ext4",  "f2fs",    "hfsplus",  "iso9660",  "jffs2",  "jfs",
        "nilfs2", "ntfs",     "ntfs3", "overlay", "ramfs",    "reiserfs", "rootfs", "squashfs",
        "tmpfs",  "ubifs",    "udf",   "vfat",    "xfs",      "zfs",
    };
    for (size_t i = 0; i < KY_COUNT_OF(types); i++) {
        if (strcmp(type, types[i]) == 0)
            return true;
    }
    return false;
}

/* Blanks and backslashes are written as three octal digits. */
static char *unescape(char *text)
{
    char *to = text;
    for (const char *from = text; *from; from++) {
        if (*from == '\\' && strspn(from + 1, "01234567") >= 3) {
            *to++ = (char)((from[1] - '0') << 6 | (from[2] - '0') << 3 | (from[3] - '0'));
            from += 3;
        } else {
            *to++ = *from;
        }
    }
    *to = '\0';
    return text;
}

/* A line is "ID PARENT DEVICE ROOT POINT OPTIONS... - TYPE ...". */
static void parse_mounts(char *table, Mounts *mounts)
{
    for (char *line; (line = strsep(&table, "\n"));) {
        char *words[5], *type = strstr(line, " - ");
        for (size_t i = 0; i < KY_COUNT_OF(words); i++)
            words[i] = strsep(&line, " ");
        if (!type || !line || line > type)
            continue;
        type += strlen(" - ");
        KY_ARRAY_PUSH(mounts, (Mount){words[0], words[1], unescape(words[4]),
                                      is_local_type(strsep(&type, " "))});
    }
}

static bool stands_on(const Mounts *mounts, const Mount *mount, const Mount *below)
{
    if (below)
        return mount != below && strcmp(mount->parent_id, below->id) == 0;
    for (size_t i = 0; i < mounts->count; i++) {
        if (&mounts->items[i] != mount && strcmp(mount->parent_id, mounts->items[i].id) == 0)
            return false;
    }
    return true;
}

/* The mount that shows at a path without links, and not one that another hides. NULL stands for a
 * root that the table leaves out, as in a chroot. */
static const Mount *mount_at(const Mounts *mounts, const char *path)
{
    const Mount *shown = NULL;
    for (size_t depth = 0; depth < mounts->count; depth++) {
        const Mount *next = NULL;
        for (size_t i = 0; i < mounts->count; i++) {
            const Mount *mount = &mounts->items[i];
            const size_t length = strlen(mount->point);
            const bool is_on_way = ky_has_prefix(path, mount->point) &&
                                   (length == 1 || path[length] == '/' || path[length] == '\0');
            if (is_on_way && (!next || length <= strlen(next->point)) &&
                stands_on(mounts, mount, shown))
                next = mount;
        }
        if (!next)
            break;
        shown = next;
    }
    return shown;
}

static bool is_local(const Mounts *mounts, const char *path)
{
    const Mount *mount = mount_at(mounts, path);
    return !mount || mount->is_local;
}

/* Follows the path as the kernel would, but asks the table before each step. Returns an errno. */
static int walk(const Mounts *mounts, const char *path)
{
    enum { MAX_LINKS = 40 };
    char reached[PATH_MAX] = "", rest[PATH_MAX], target[PATH_MAX];
    if (snprintf(rest, sizeof rest, "%s", path) >= PATH_MAX)
        return ENAMETOOLONG;
    if (mounts->count == 0 || !is_local(mounts, "/"))
        return EREMOTE;
    int link_count = 0;
    for (const char *next = rest;;) {
        const char *name = next + strspn(next, "/");
        const size_t length = strcspn(name, "/"), folder_length = strlen(reached);
        next = name + length;
        if (length == 0 || folder_length + 1 + length >= sizeof reached)
            return length == 0 ? EINVAL : ENAMETOOLONG;
        if (length <= 2 && strspn(name, ".") == length) {
            if (length == 2 && folder_length > 0)
                *strrchr(reached, '/') = '\0';
            continue;
        }
        snprintf(reached + folder_length, length + 2, "/%s", name);
        struct stat status;
        if (!is_local(mounts, reached))
            return EREMOTE;
        if (lstat(reached, &status) != 0)
            return errno;
        if (S_ISDIR(status.st_mode))
            continue;
        if (!S_ISLNK(status.st_mode))
            return S_ISREG(status.st_mode) && *next == '\0' ? 0 : EINVAL;

        const ssize_t bytes = readlink(reached, target, sizeof target);
        if (bytes <= 0 || (size_t)bytes + strlen(next) >= sizeof rest || ++link_count > MAX_LINKS)
            return ELOOP;
        memmove(rest + bytes, next, strlen(next) + 1);
        next = memcpy(rest, target, (size_t)bytes);
        reached[target[0] == '/' ? 0 : folder_length] = '\0';
    }
}

bool ky_path_is_local_file_under(const char *mount_table, const char *path)
{
    char *table = ky_strdup(mount_table);
    Mounts mounts = {0};
    parse_mounts(table, &mounts);
    const int cause = path[0] == '/' ? walk(&mounts, path) : EINVAL;
    KY_ARRAY_CLEAR(&mounts);
    free(table);
    errno = cause;
    return cause == 0;
}

const char *ky_read_mount_table(KyText *table)
{
    enum { MAX_TABLE_BYTES = 64 * 1024 * 1024 };
    if (!ky_file_read_all("/proc/thread-self/mountinfo", MAX_TABLE_BYTES, table, &(KyError){0}))
        ky_text_reset(table);
    return ky_text_string(table);
}

bool ky_path_is_local_file(const char *path)
{
    KyText table = {0};
    const bool result = ky_path_is_local_file_under(ky_read_mount_table(&table), path);
    const int cause = errno;
    ky_text_clear(&table);
    errno = cause;
    return result;
}

int ky_open_plain_file(int path_descriptor)
{
    if (path_descriptor < 0)
        return -1;
    char path[48];
    snprintf(path, sizeof path, "/proc/thread-self/fd/%d", path_descriptor);
    struct stat status;
    const bool is_plain = fstat(path_descriptor, &status) == 0 && S_ISREG(status.st_mode);
    const int descriptor = is_plain ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    const int cause = is_plain ? errno : EINVAL;
    close(path_descriptor);
    errno = cause;
    return descriptor;
}
