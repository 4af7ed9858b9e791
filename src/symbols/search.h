/* Finds the names of a module: the best source whose identity is the module's own.
 *
 * A path that a trace names is opened only if it is a plain file on a local disk. What the user
 * names may be anywhere. Any thread may search, and it can take long.
 */
#pragma once

#include "base/cancel.h"
#include "base/error.h"
#include "base/text.h"
#include "symbols/mapped_files.h"
#include "symbols/source.h"

/* A file of code, as a trace describes it. No text is NULL. */
typedef struct {
    const char *path; /* on the recording's machine, or a name such as [kernel] or [vdso] */

    /* Of ELF see elf_identity.h. Of PE, its PDB's GUID and age as a symbol server spells them. */
    const char *identity;

    bool is_pe;
    const char *pdb_path;
    uint32_t timestamp, checksum; /* 0 if unknown */
    uint64_t size_bytes;          /* of a PE image in memory */
} KyModuleId;

typedef struct {
    char text[132];
} KyModuleIdentity;

/* The module's own, or for a PE file that names no PDB its timestamp and size. */
KyModuleIdentity ky_module_identity(const KyModuleId *module);
KyModuleIdentity ky_pdb_identity(const uint8_t *guid, uint32_t age); /* 16 bytes, as stored */

/* Stored names belong to every module with this file name and identity. */
uint64_t ky_module_key(const char *name, const char *identity);

/* A zeroed one looks in the usual local places, and where _NT_SYMBOL_PATH says. */
typedef struct {
    /* From --symbols, or NULL. Each is a list, split by ";", of folders, files, "srv*..." and
     * "cache*..." as in _NT_SYMBOL_PATH, and "debuginfod" or "debuginfod*URL". */
    const KyStrings *paths;

    const char *trace_path;      /* optional: symbols may lie beside it, or with it in its zip */
    KyMappedFiles *mapped_files; /* optional: while recording; these are tried first */
    bool stays_local;            /* asks no server that only the environment names */
    const KyCancel *cancel;      /* optional */

    /* Optional. Called as the search for each module begins. */
    void (*note_module)(void *context, const KyModuleId *module);

    /* Optional. Takes the place of all searching, for one who keeps names. */
    KySymbolSource *(*open_kept)(void *context, const KyModuleId *module, KyText *shortfall);
    void *context;
} KySymbolSearch;

/* Returns whether the paths name a server. Adds to `local`, if given, the same places and caches
 * without the servers. The paths may be NULL. */
bool ky_symbol_paths_without_servers(const KyStrings *paths, KyStrings *local);

/* Fails if one of the user's paths names a folder or file that is not there, or no server. */
bool ky_symbol_paths_check(const KyStrings *paths, KyError *error);

/* Keeps what one module's search has learnt for the next, such as which servers do not answer. */
typedef struct KySymbolFinder KySymbolFinder;

/* What the search points to must outlive the finder. One thread uses it at a time. */
KySymbolFinder *ky_symbol_finder_new(const KySymbolSearch *search);
void ky_symbol_finder_free(KySymbolFinder *finder); /* accepts NULL */

/* If there is no source, or only a poor one, it says in `shortfall` why, in a short phrase such as
 * "/usr/bin/make is another build". The source may outlive the finder. */
KySymbolSource *ky_symbol_finder_open(KySymbolFinder *finder, const KyModuleId *module,
                                      KyText *shortfall);
