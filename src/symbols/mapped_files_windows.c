/* Windows keeps a mapped file in its place, so there is nothing to hold. */
#include "symbols/mapped_files.h"

#include "base/memory.h"

struct KyMappedFiles {
    char unused;
};

KyMappedFiles *ky_mapped_files_new(void)
{
    return KY_NEW(KyMappedFiles);
}

void ky_mapped_files_free(KyMappedFiles *files)
{
    free(files);
}

int ky_mapped_files_open(KyMappedFiles *files, const char *identity)
{
    (void)files;
    (void)identity;
    return -1;
}

bool ky_mapped_files_has(KyMappedFiles *files, const char *identity)
{
    (void)files;
    (void)identity;
    return false;
}

void ky_mapped_files_sweep(KyMappedFiles *files)
{
    (void)files;
}
