/* A PLT entry has no symbol. It jumps through a slot, whose relocation names the function. */
#include "symbols/elf_symbols.h"

#include <string.h>

#include "base/bytes.h"

/* A stub of a function that is chosen at run time. */
typedef struct {
    size_t stub;
    uint64_t resolver;
} Chosen;

typedef struct {
    KyElfFile *file;
    KyFunctionTable *table;
    uint64_t got_address;
    KyMap entries; /* by slot: the place in `stubs` */
    KY_ARRAY(Chosen) chosen;
    KY_ARRAY(KyFunction) stubs;
} Plt;

/* An optional endbr and bnd, and then jmp *slot. */
static uint64_t x86_slot(const Plt *plt, KyReader code, uint64_t address)
{
    const size_t entry_bytes = code.left_bytes;
    if (code.left_bytes >= 4 && memcmp(code.at, "\xF3\x0F\x1E", 3) == 0)
        ky_read_bytes(&code, 4);
    uint8_t opcode = ky_read_u8(&code);
    if (opcode == 0xF2)
        opcode = ky_read_u8(&code);
    const uint8_t mode = ky_read_u8(&code);
    const uint64_t operand = (uint64_t)(int64_t)ky_read_i32(&code);
    if (opcode != 0xFF || code.failed)
        return 0;
    if (plt->file->header.e_machine == EM_X86_64)
        return mode == 0x25 ? address + entry_bytes - code.left_bytes + operand : 0;
    return mode == 0x25 ? (uint32_t)operand : mode == 0xA3 ? plt->got_address + operand : 0;
}

/* adrp x16, page; ldr x17, [x16, offset] */
static uint64_t arm64_slot(KyReader code, uint64_t address)
{
    const uint32_t adrp = ky_read_u32(&code), load = ky_read_u32(&code);
    if ((adrp & 0x9F00001F) != 0x90000010 || (load & 0xFFC003FF) != 0xF9400211)
        return 0;
    const uint64_t sign = 1 << 20, pages = (adrp >> 5 & 0x7FFFF) << 2 | (adrp >> 29 & 3);
    return ((address >> 12) + ((pages ^ sign) - sign)) << 12 | (load >> 10 & 0xFFF) * 8;
}

static void find_entries(Plt *plt, const KyElfSection *section)
{
    const Elf_Data *data = ky_elf_section_data(section);
    const bool is_arm = plt->file->header.e_machine == EM_AARCH64;
    const bool is_short = section->header.sh_entsize == 8;
    const size_t entry_bytes = is_short ? 8 : 16, step = is_arm ? 4 : entry_bytes;
    for (size_t offset = 0; data && offset + entry_bytes <= data->d_size; offset += step) {
        const uint64_t address = section->header.sh_addr + offset;
        const KyReader code = ky_reader((const uint8_t *)data->d_buf + offset, entry_bytes);
        const uint64_t slot = is_arm ? arm64_slot(code, address) : x86_slot(plt, code, address);
        if (slot == 0)
            continue;
        ky_map_insert(&plt->entries, slot)->number = plt->stubs.count;
        KY_ARRAY_PUSH(&plt->stubs,
                      (KyFunction){"", address, address + entry_bytes, .is_stub = true});
    }
}

/* Inside libc, a call of memcpy names only the address of the code that chooses one. */
static void name_by_resolvers(Plt *plt)
{
    KyMap resolvers = {0};
    for (size_t i = 0; i < plt->chosen.count; i++)
        ky_map_insert(&resolvers, plt->chosen.items[i].resolver);
    for (size_t i = 0; resolvers.count > 0 && i < plt->table->functions.count; i++) {
        KyFunction *function = &plt->table->functions.items[i];
        KyMapEntry *entry = ky_map_find(&resolvers, function->start);
        if (entry && (!entry->pointer || ky_function_is_better_alias(function, entry->pointer)))
            entry->pointer = function;
    }
    for (size_t i = 0; i < plt->chosen.count; i++) {
        const KyFunction *resolver = ky_map_get(&resolvers, plt->chosen.items[i].resolver);
        if (resolver)
            plt->stubs.items[plt->chosen.items[i].stub].name = resolver->name;
    }
    ky_map_clear(&resolvers);
}

static bool read_relocation(Elf_Data *data, int index, GElf_Rela *relocation)
{
    GElf_Rel plain;
    if (data->d_type != ELF_T_REL)
        return gelf_getrela(data, index, relocation);
    if (!gelf_getrel(data, index, &plain))
        return false;
    *relocation = (GElf_Rela){plain.r_offset, plain.r_info, 0};
    return true;
}

static void name_entries(Plt *plt, const KyElfSection *section)
{
    Elf *elf = plt->file->elf;
    KyElfSection linked = {.handle = elf_getscn(elf, section->header.sh_link)};
    Elf_Data *symbols = gelf_getshdr(linked.handle, &linked.header) && section->header.sh_link > 0
                            ? ky_elf_section_data(&linked)
                            : NULL;
    Elf_Data *data = ky_elf_section_data(section);
    GElf_Rela relocation;
    for (int i = 0; data && read_relocation(data, i, &relocation); i++) {
        const KyMapEntry *entry = ky_map_find(&plt->entries, relocation.r_offset);
        if (!entry)
            continue;
        const uint64_t index = GELF_R_SYM(relocation.r_info);
        const char *name = NULL;
        GElf_Sym symbol;
        if (index == 0)
            KY_ARRAY_PUSH(&plt->chosen, (Chosen){entry->number, (uint64_t)relocation.r_addend});
        else if (symbols && gelf_getsym(symbols, (int)index, &symbol))
            name = elf_strptr(elf, linked.header.sh_link, symbol.st_name);
        if (name)
            plt->stubs.items[entry->number].name = name;
    }
}

void ky_elf_read_stubs(KyElfFile *file, KyFunctionTable *table)
{
    static const char *const names[] = {".plt", ".plt.sec", ".plt.got", ".iplt"};
    const unsigned machine = file->header.e_machine;
    if (machine != EM_X86_64 && machine != EM_386 && machine != EM_AARCH64)
        return;
    Plt plt = {.file = file, .table = table};
    KyElfSection section;
    if (ky_elf_find_section(file, ".got.plt", &section) ||
        ky_elf_find_section(file, ".got", &section))
        plt.got_address = section.header.sh_addr;
    for (size_t i = 0; i < KY_COUNT_OF(names); i++) {
        if (ky_elf_find_section(file, names[i], &section))
            find_entries(&plt, &section);
    }
    static const char *const relocations[] = {".rela.plt", ".rela.dyn", ".rel.plt", ".rel.dyn"};
    for (size_t i = 0; plt.stubs.count > 0 && i < KY_COUNT_OF(relocations); i++) {
        if (ky_elf_find_section(file, relocations[i], &section))
            name_entries(&plt, &section);
    }
    name_by_resolvers(&plt);
    for (size_t i = 0; i < plt.stubs.count; i++)
        ky_function_table_add(table, plt.stubs.items[i]);
    KY_ARRAY_CLEAR(&plt.stubs);
    ky_map_clear(&plt.entries);
    KY_ARRAY_CLEAR(&plt.chosen);
}
