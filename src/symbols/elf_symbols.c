#include "symbols/elf_symbols.h"

#include <string.h>

static bool section_at(KyElfFile *file, size_t index, KyElfSection *section)
{
    section->handle = index < SHN_LORESERVE ? elf_getscn(file->elf, index) : NULL;
    return section->handle && gelf_getshdr(section->handle, &section->header);
}

/* Assemblers leave labels behind, and on ARM and RISC-V marks such as $x and $d. */
static bool is_label(const GElf_Sym *symbol, const char *name)
{
    return GELF_ST_TYPE(symbol->st_info) == STT_NOTYPE &&
           (name[0] == '$' || name[0] == '.' || GELF_ST_VISIBILITY(symbol->st_other) == STV_HIDDEN);
}

static void read_table(KyElfFile *file, const KyElfSection *section, KyFunctionTable *table)
{
    enum { HIDDEN_VERSION = 0x8000 };
    const bool is_complete = section->header.sh_type == SHT_SYMTAB;
    KyElfSection home;
    Elf_Data *symbols = ky_elf_section_data(section);
    Elf_Data *versions = !is_complete && ky_elf_find_section(file, ".gnu.version", &home)
                             ? ky_elf_section_data(&home)
                             : NULL;
    size_t home_index = SHN_UNDEF;
    bool is_code = false;
    GElf_Sym symbol;
    for (int i = 1; symbols && gelf_getsym(symbols, i, &symbol); i++) {
        const int type = GELF_ST_TYPE(symbol.st_info);
        if (type != STT_NOTYPE && type != STT_FUNC && type != STT_GNU_IFUNC)
            continue;
        if (symbol.st_shndx != home_index) {
            home_index = symbol.st_shndx;
            is_code = section_at(file, home_index, &home) && home.header.sh_flags & SHF_EXECINSTR;
        }
        if (!is_code)
            continue;
        const char *name = elf_strptr(file->elf, section->header.sh_link, symbol.st_name);

        /* Among exports, what follows a symbol without a size could be any other function. */
        if (!name || is_label(&symbol, name) || (symbol.st_size == 0 && !is_complete))
            continue;
        const uint64_t thumb_bit = file->header.e_machine == EM_ARM;
        const uint64_t start = symbol.st_value & ~thumb_bit;
        GElf_Versym version = 0;
        gelf_getversym(versions, i, &version);
        if (start - home.header.sh_addr < home.header.sh_size)
            ky_function_table_add(
                table, (KyFunction){name, start,
                                    symbol.st_size > 0 ? start + symbol.st_size
                                                       : home.header.sh_addr + home.header.sh_size,
                                    .is_open_ended = symbol.st_size == 0,
                                    .is_local = GELF_ST_BIND(symbol.st_info) == STB_LOCAL,
                                    .is_outdated = (version & HIDDEN_VERSION) != 0});
    }
}

void ky_elf_read_symbols(KyElfFile *file, KyFunctionTable *table)
{
    KyElfSection full = {0}, exports = {0};
    for (KyElfSection section = {0}; ky_elf_next_section(file, &section);) {
        if (section.header.sh_type == SHT_SYMTAB)
            full = section;
        else if (section.header.sh_type == SHT_DYNSYM)
            exports = section;
    }
    if (full.handle)
        read_table(file, &full, table);
    if (exports.handle)
        read_table(file, &exports, table);
}
