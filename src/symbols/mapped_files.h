/* The files that a recording's processes have really mapped, held open by their identity.
 *
 * So a file can still be read after it has been deleted or replaced, or its container is gone. The
 * collector adds them, and any thread may use them. On Windows there are never any.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct KyMappedFiles KyMappedFiles;

KyMappedFiles *ky_mapped_files_new(void);
void ky_mapped_files_free(KyMappedFiles *files); /* accepts NULL */

/* A descriptor of its own for the caller to close, or -1. It shares its position, so use pread().
 * A file that has since been overwritten in place counts as absent. Accepts NULL. */
int ky_mapped_files_open(KyMappedFiles *files, const char *identity);

/* Counts as a use. */
bool ky_mapped_files_has(KyMappedFiles *files, const char *identity);

/* Lets go of the files that have not been used since the last sweep, so that a long watch keeps
 * neither a deleted file on its disk nor a disk from being unmounted. */
void ky_mapped_files_sweep(KyMappedFiles *files);

/* The rest is for Linux. */

/* The copy of "kallsyms" or "modules" that stands in for proc's, for the caller to close; or -1.
 * Accepts NULL. */
int ky_mapped_files_open_kernel_list(KyMappedFiles *files, const char *name);

/* Takes such copies, which have the addresses that the kernel hides from this user. Either may be
 * -1. The first that it gets are kept. */
void ky_mapped_files_take_kernel_lists(KyMappedFiles *files, int symbols, int modules);

/* At most this many are held, and at most a quarter of the descriptors that the process may have.
 * Then the one that has gone unused longest makes way. */
enum { KY_MAX_MAPPED_FILES = 2048 };

/* Takes the descriptor, of a file with that identity. Anyone can copy a build id, so of two such
 * files it keeps one that root or this user owns, and then the larger, which is not stripped. */
void ky_mapped_files_take(KyMappedFiles *files, const char *identity, int descriptor);
