#include "tests/support/folder.h"

#include <ftw.h>
#include <limits.h>
#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>

#include "tests/support/support.h"

static char folder[PATH_MAX];

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

static void remove_folder(void)
{
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *ky_test_folder(void)
{
    static bool exists;
    if (!exists) {
        const char *parent = getenv("TMPDIR");
        snprintf(folder, sizeof folder, "%s/kymo-test-XXXXXX", parent ? parent : "/tmp");
        assert_non_null(mkdtemp(folder));
        atexit(remove_folder);
        exists = true;
    }
    return folder;
}

FILE *ky_test_open_to_write(const char *path)
{
    return fopen(path, "wb");
}

void ky_test_yield(void)
{
    sched_yield();
}
