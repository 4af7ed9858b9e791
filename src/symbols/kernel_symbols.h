/* The names of the running kernel and its modules, from /proc/kallsyms. */
#pragma once

#include "base/text.h"
#include "symbols/mapped_files.h"
#include "symbols/source.h"

/* The list, read once on the first look-up. Its sources share it, and keep it alive. */
typedef struct KyKernelSymbols KyKernelSymbols;

/* If `files` has copies of the lists, they come first. It may be NULL, or must outlive the sources.
 */
KyKernelSymbols *ky_kernel_symbols_new(const char *proc_folder, KyMappedFiles *files);
void ky_kernel_symbols_unref(KyKernelSymbols *symbols); /* accepts NULL */

/* For [kernel] or a module such as [ext4], whose identity the caller has checked. The kernel's own
 * names are kept under it in the user's cache, unless it is "". */
KySymbolSource *ky_kernel_symbols_open(KyKernelSymbols *symbols, const char *name,
                                       const char *identity, KyText *shortfall);
