/* The files that name code: PE, PDB, ELF, cabinets, JIT maps and the kernel's lists; and names. */
#include <fcntl.h>
#include <unistd.h>

#include "base/clock.h"
#include "symbols/demangle.h"
#include "symbols/elf_identity.h"
#include "symbols/elf_source.h"
#include "symbols/jit_map.h"
#include "symbols/kernel_symbols.h"
#include "symbols/pdb.h"
#include "symbols/pe.h"
#include "symbols/pe_exports.h"
#include "symbols/store_cab.h"
#include "symbols/undecorate.h"
#include "tests/fuzz/fuzz.h"
#include "tests/symbols/pe_file.h"

/* Where the samples have their code. Closes the source, and accepts NULL. */
static bool has_names(KySymbolSource *source)
{
    KySymbol symbol = {0};
    bool is_named = false;
    for (uint64_t address = 0xFF0; source && address < 0x1200; address += 7) {
        const bool is_known = source->look_up(source, address, &symbol);
        for (size_t i = 0; is_known && i < symbol.places.count; i++) {
            FUZZ_CHECK(symbol.places.items[i].function);
            fuzz_touch(symbol.places.items[i].function);
            fuzz_touch(symbol.places.items[i].file);
        }
        is_named |= is_known;
    }
    KY_ARRAY_CLEAR(&symbol.places);
    ky_symbol_source_close(source);
    return is_named;
}

static KyFile *open_input(const char *data, size_t bytes)
{
    return ky_file_open(fuzz_file("module", data, bytes), NULL);
}

static bool run_pe(const char *data, size_t bytes)
{
    KyFile *file = open_input(data, bytes);
    KyArena texts = {0};
    KyError error = {0};
    KyPe pe;
    const bool is_read = fuzz_outcome(ky_pe_read(file, &texts, &pe, &error), &error);
    fuzz_touch(is_read ? pe.pdb.path : NULL);
    fuzz_touch(is_read ? pe.version.description : NULL);
    ky_arena_clear(&texts);
    KySymbolSource *source = ky_pe_exports_open(file, "module");
    ky_file_close(source ? NULL : file, NULL);
    return has_names(source) || is_read;
}

static void make_pe_files(void)
{
    for (int i = 0; i < 2; i++) {
        uint8_t bytes[PE_FILE_BYTES];
        pe_file_make(&(PeRecipe){i, i, true, 0x3000, .pdbs = {{"a.pdb"}, {"b.pdb", true}}}, bytes);
        fuzz_seed(bytes, sizeof bytes);
    }
}

FUZZ_TARGET(pe, run_pe, 8 << 10, .round_count = 200, .files = FUZZ_LIST("samples/*.dll"),
            .make_seeds = make_pe_files);

static bool run_pdb(const char *data, size_t bytes)
{
    KyFile *file = open_input(data, bytes);
    KyError error = {0};
    KySymbolSource *source =
        ky_pdb_open(file, "module", "000000000000000000000000000000001", bytes % 2 << 16, &error);
    ky_file_close(fuzz_outcome(source, &error) ? NULL : file, NULL);
    return has_names(source);
}

FUZZ_TARGET(pdb, run_pdb, 32 << 10, .round_count = 200, .files = FUZZ_LIST("samples/*.pdb"));

static bool run_cab(const char *data, size_t bytes)
{
    KyFile *file = open_input(data, bytes);
    KyError error = {0};
    KyFile *unpacked = ky_cab_unpack(file, NULL, &error);
    ky_file_close(file, NULL);
    ky_file_close(unpacked, NULL);
    return fuzz_outcome(unpacked, &error);
}

FUZZ_TARGET(cab, run_cab, 1 << 10, .round_count = 100, .files = FUZZ_LIST("samples/*.cab"));

static bool run_elf(const char *data, size_t bytes)
{
    const int descriptor = open(fuzz_file("module", data, bytes), O_RDONLY | O_CLOEXEC);
    fuzz_touch(ky_elf_identity(descriptor).text);
    KyElfFiles files = {.code = ky_elf_file_take(descriptor, "module")};
    if (!files.code)
        return false;
    KyElfLink link;
    if (ky_elf_read_link(files.code, ".gnu_debuglink", &link))
        ky_elf_has_linked_crc(files.code, &link);
    ky_elf_read_segments(files.code, &files.segments);
    return has_names(ky_elf_source_take(&files));
}

FUZZ_TARGET(elf, run_elf, 24 << 10, .round_count = 150, .files = FUZZ_LIST("samples/*.so"));

static bool run_names(const char *data, size_t bytes)
{
    KyArena texts = {0};
    KyText text = {0};
    ky_demangle(data, &text);
    FUZZ_CHECK(text.count <= KY_DEMANGLED_MAX_BYTES + 3 && ky_plain_symbol_length(data) <= bytes);
    const bool is_changed = strcmp(ky_undecorate(data, bytes % 2, &texts), data) != 0 ||
                            strcmp(ky_text_string(&text), data) != 0;
    ky_text_clear(&text);
    ky_arena_clear(&texts);
    return is_changed;
}

FUZZ_TARGET(names, run_names, 512, .is_text = true, .round_count = 500,
            .files = FUZZ_LIST("samples/*.name"),
            .texts = FUZZ_LIST("_f@8", "@g@4", "System.String.Concat(System.String)$##6000001",
                               "_ZN3foo3barIiEEvT_.isra.0", "memcpy@@GLIBC_2.14",
                               "_ZN4core3fmt5write17h0123456789abcdefE", "_RNvCs1234_3foo3bar"));

/* The linker has this stand in for the search in /tmp. */
int __wrap_ky_jit_map_place_open(const void *place)
{
    (void)place;
    return open("map", O_RDONLY | O_CLOEXEC);
}

/* The map is read when it is half written, whole, and begun anew. */
static bool run_jit_map(const char *data, size_t bytes)
{
    KyJitMap *map = ky_jit_map_open((uint32_t)getpid(), ky_now_ticks(), ky_now_ticks());
    const size_t parts[][2] = {{0, bytes / 2}, {0, bytes}, {bytes / 2, bytes - bytes / 2}};
    bool is_named = false;
    for (size_t part = 0; part < KY_COUNT_OF(parts); part++) {
        fuzz_file("map", data + parts[part][0], parts[part][1]);
        ky_jit_map_read(map);
        const KyJitLine *lines;
        for (size_t count; (count = ky_jit_map_advance(map, KY_NEVER, &lines)) > 0;) {
            const KyJitLine *line = ky_jit_map_find(map, lines[count / 2].start);
            fuzz_touch(line ? line->name : NULL);
            is_named |= line != NULL;
        }
    }
    ky_jit_map_close(map);
    return is_named;
}

FUZZ_TARGET(
    jit_map, run_jit_map, 4 << 10, .round_count = 100,
    .texts = FUZZ_LIST("1000 20 LazyCompile:*f /a b.js:1\r\n\n0x1010 0x8 g\n5000 10\nff 1 h"));

/* The list of symbols, a form feed, and the list of modules. */
static bool run_kallsyms(const char *data, size_t bytes)
{
    const size_t list_bytes = strcspn(data, "\f"), start = KY_MIN(list_bytes + 1, bytes);
    fuzz_file("proc/kallsyms", data, list_bytes);
    fuzz_file("proc/modules", data + start, bytes - start);
    KyKernelSymbols *symbols = ky_kernel_symbols_new("proc", NULL);
    KyText shortfall = {0};
    const int named_count = has_names(ky_kernel_symbols_open(symbols, "[kernel]", "", &shortfall)) +
                            has_names(ky_kernel_symbols_open(symbols, "[ext4]", "", &shortfall));
    ky_kernel_symbols_unref(symbols);
    ky_text_clear(&shortfall);
    return named_count > 0;
}

FUZZ_TARGET(kallsyms, run_kallsyms, 2 << 10, .is_text = true, .round_count = 100,
            .texts = FUZZ_LIST("0000000000000000 A first\nffffffff81000000 T _stext\n"
                               "ffffffff81001000 t walk.isra.0\nffffffff81001000 W __walk\n"
                               "ffffffff81002000 T _etext\nffffffffc0001080 t read\t[ext4]\n"
                               "\fext4 8192 1 - Live 0xffffffffc0000000 (OE)\n"));
