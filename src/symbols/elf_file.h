/* An open little-endian ELF file, 32-bit or 64-bit and for any machine, private to this folder.
 *
 * It is read piece by piece and never mapped, so one that shrinks raises no signal.
 */
#pragma once

#include <gelf.h>

#include "base/memory.h"
#include "symbols/cache_file.h"
#include "symbols/source.h"

/* No more than this is read of one section, or of all of a file's DWARF. */
#define KY_ELF_MAX_BYTES (UINT64_C(2) << 30)

enum { KY_ELF_MAX_SEGMENTS = 256 };

typedef struct {
    Elf *elf;
    GElf_Ehdr header;
    int descriptor;
    char *name;    /* for people */
    bool has_code; /* false for a separate debug file */
    bool has_dwarf;
    const char *dwarf_obstacle; /* why the DWARF that is there cannot be used, or NULL */
    KySymbolQuality quality, table_quality; /* with DWARF and without */

    /* The contents of compressed sections. */
    KY_ARRAY(void *) unpacked;
    KY_ARRAY(KyCacheFile) cached;
} KyElfFile;

/* Takes the descriptor, also when it fails. */
KyElfFile *ky_elf_file_take(int descriptor, const char *name);
KyElfFile *ky_elf_file_from_bytes(const void *data, size_t bytes, const char *name);
void ky_elf_file_close(KyElfFile *file); /* accepts NULL */

/* Gives the descriptor back, and keeps what has been read. Accepts NULL. */
void ky_elf_file_stop_reading(KyElfFile *file);

/* The reason is a constant that follows "its DWARF". */
void ky_elf_file_give_up_dwarf(KyElfFile *file, const char *reason);

typedef struct {
    Elf_Scn *handle;
    GElf_Shdr header;
    const char *name;
} KyElfSection;

/* Start with a zeroed section. */
bool ky_elf_next_section(KyElfFile *file, KyElfSection *section);

/* Only finds one whose contents are in the file. */
bool ky_elf_find_section(KyElfFile *file, const char *name, KyElfSection *section);

/* The file owns the contents. NULL if there are none, or too many. */
Elf_Data *ky_elf_section_data(const KyElfSection *section);

typedef struct {
    uint32_t type; /* ELFCOMPRESS_..., or 0 for a plain section and for GNU's older form */
    uint64_t unpacked_bytes;
} KyElfCompression;

/* Reads only the head of a compressed section, which libelf would read whole. */
KyElfCompression ky_elf_compression(const KyElfFile *file, const KyElfSection *section);

/* Makes a section that zlib has compressed a plain one, several times as fast as libelf would. Any
 * other, or a damaged one, is left as it is. Large ones of a separate debug file are cached. */
void ky_elf_unpack_section(KyElfFile *file, KyElfSection *section);

/* "info" of .debug_info or .zdebug_info, and "" if the section is not DWARF. */
const char *ky_elf_dwarf_kind(const KyElfSection *section);

/* Whether libdw needs the section to tell functions and lines. */
bool ky_elf_is_needed_dwarf(const KyElfSection *section);

/* What .gnu_debuglink or .gnu_debugaltlink holds: a file's name, and then what checks it. */
typedef struct {
    const char *name;
    const uint8_t *check;
    size_t check_bytes;
} KyElfLink;

bool ky_elf_read_link(KyElfFile *file, const char *section_name, KyElfLink *link);

/* Whether the file is the one whose CRC is in another's .gnu_debuglink. */
bool ky_elf_has_linked_crc(KyElfFile *file, const KyElfLink *link);

/* The file inside .gnu_debugdata, which has the symbols that .dynsym lacks, or NULL. */
KyElfFile *ky_elf_open_mini_debug_info(KyElfFile *file);
