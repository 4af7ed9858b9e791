#include "symbols/dwarf_lines.h"

#include <dwarf.h>
#include <string.h>

#include "base/arena.h"
#include "base/bytes.h"
#include "base/map.h"
#include "symbols/address_ranges.h"
#include "symbols/dwarf_names.h"
#include "symbols/dwarf_scopes.h"

typedef struct {
    Dwarf_Die die;
    bool is_listed;        /* in .debug_aranges */
    KyDwarfScopes *scopes; /* NULL until they are wanted */
} Unit;

struct KyDwarfLines {
    Dwarf *dwarf, *shared;
    KyDwarfCode code;
    KY_ARRAY(Unit) units;
    KyAddressRanges ranges; /* of units */
    bool is_indexed;        /* also those that are not listed */
    KyMap names;            /* by the entry that describes the function */
    KyArena name_texts, path_texts;
};

/* libdw trusts a text to end within its section, and lets one start just past a table of texts. */
static void end_texts(KyElfFile *file)
{
    for (KyElfSection section = {0}; ky_elf_next_section(file, &section);) {
        const char *kind = ky_elf_dwarf_kind(&section);
        const bool is_table = strcmp(kind, "str") == 0 || strcmp(kind, "line_str") == 0;
        const bool has_texts = is_table || strcmp(kind, "info") == 0 || strcmp(kind, "types") == 0;
        Elf_Data *data = has_texts ? ky_elf_section_data(&section) : NULL;
        if (!data)
            continue;
        ((char *)data->d_buf)[data->d_size - 1] = '\0';
        data->d_size -= is_table;
    }
}

/* libdw unpacks every section that it knows, and opens whatever .gnu_debugaltlink names. */
static Dwarf *begin(KyElfFile *file)
{
    for (KyElfSection section = {0}; ky_elf_next_section(file, &section);) {
        if (ky_elf_is_needed_dwarf(&section)) {
            ky_elf_unpack_section(file, &section);
        } else if (strstr(section.name, "debug_") ||
                   strcmp(section.name, ".gnu_debugaltlink") == 0) {
            section.header.sh_type = SHT_NOBITS;
            if (!gelf_update_shdr(section.handle, &section.header))
                return NULL;
        }
    }
    Dwarf *dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
    if (dwarf)
        end_texts(file);
    return dwarf;
}

static uint64_t code_start(KyElfFile *file)
{
    uint64_t start = UINT64_MAX;
    for (KyElfSection section = {0}; ky_elf_next_section(file, &section);) {
        if (section.header.sh_flags & SHF_EXECINSTR)
            start = KY_MIN(start, section.header.sh_addr);
    }
    return start;
}

static KyDwarfScopes *scopes_of(KyDwarfLines *lines, Unit *unit)
{
    if (!unit->scopes)
        unit->scopes = ky_dwarf_scopes_new(&lines->code, unit->die);
    return unit->scopes;
}

/* One set of .debug_aranges, after its length. */
static void add_listed_ranges(KyDwarfLines *lines, KyReader set, const KyMap *numbers)
{
    const uint16_t version = ky_read_u16(&set);
    const KyMapEntry *unit = ky_map_find(numbers, ky_read_u32(&set));
    const uint8_t address_bytes = ky_read_u8(&set), segment_bytes = ky_read_u8(&set);
    if (version != 2 || !unit || (address_bytes != 4 && address_bytes != 8) || segment_bytes != 0)
        return;
    ky_read_u32(&set); /* padding */
    lines->units.items[unit->number].is_listed = true;
    while (set.left_bytes > 0 && lines->ranges.all.count < KY_DWARF_MAX_RANGES) {
        const uint64_t start = ky_read_pointer(&set, address_bytes);
        const uint64_t end = start + ky_read_pointer(&set, address_bytes);
        if (start >= lines->code.code_start)
            ky_address_ranges_add(&lines->ranges, start, end, (uint32_t)unit->number);
    }
}

/* Reads no entry of any unit, since the first needs nearly all of that unit's abbreviations. */
static void list_units(KyDwarfLines *lines, KyElfFile *file)
{
    KyMap numbers = {0}; /* by offset; those of .debug_types come last, and count anew */
    Dwarf_Die die;
    for (Dwarf_CU *cu = NULL;
         dwarf_get_units(lines->dwarf, cu, &cu, NULL, NULL, &die, NULL) == 0;) {
        if (!die.addr)
            continue;
        const Dwarf_Off offset = dwarf_dieoffset(&die) - dwarf_cuoffset(&die);
        if (!ky_map_find(&numbers, offset))
            ky_map_insert(&numbers, offset)->number = lines->units.count;
        KY_ARRAY_PUSH(&lines->units, (Unit){.die = die});
    }
    KyElfSection section;
    const Elf_Data *data = ky_elf_find_section(file, ".debug_aranges", &section)
                               ? ky_elf_section_data(&section)
                               : NULL;
    for (KyReader sets = ky_reader(data ? data->d_buf : NULL, data ? data->d_size : 0);
         sets.left_bytes > 0;) {
        const size_t bytes = ky_read_u32(&sets);
        add_listed_ranges(lines, ky_reader(ky_read_bytes(&sets, bytes), bytes), &numbers);
    }
    ky_map_clear(&numbers);
}

static void index_units(KyDwarfLines *lines)
{
    for (uint32_t number = 0; number < lines->units.count; number++) {
        Unit *unit = &lines->units.items[number];
        if (unit->is_listed)
            continue;
        const int tag = dwarf_tag(&unit->die);
        if ((tag == DW_TAG_compile_unit || tag == DW_TAG_skeleton_unit) &&
            !ky_dwarf_add_ranges(&lines->code, &unit->die, &lines->ranges, number) &&
            !dwarf_hasattr(&unit->die, DW_AT_ranges))
            ky_dwarf_scopes_add_ranges(scopes_of(lines, unit), &lines->ranges, number);
    }
    lines->is_indexed = true;
}

/* .debug_aranges is often absent or leaves units out, so those are asked themselves. */
static Unit *find_unit(KyDwarfLines *lines, uint64_t address)
{
    const KyAddressRange *range = ky_address_ranges_find(&lines->ranges, address);
    if (!range && !lines->is_indexed) {
        index_units(lines);
        range = ky_address_ranges_find(&lines->ranges, address);
    }
    return range ? &lines->units.items[range->number] : NULL;
}

KyDwarfLines *ky_dwarf_lines_new(KyElfFile *file, KyElfFile *shared)
{
    Dwarf *dwarf = begin(file);
    if (!dwarf)
        return NULL;
    KyDwarfLines *lines = KY_NEW(KyDwarfLines);
    lines->dwarf = dwarf;
    lines->shared = shared ? begin(shared) : NULL;
    if (lines->shared)
        dwarf_setalt(dwarf, lines->shared);
    lines->code.code_start = code_start(file);
    list_units(lines, file);
    return lines;
}

void ky_dwarf_lines_free(KyDwarfLines *lines)
{
    if (!lines)
        return;
    for (size_t i = 0; i < lines->units.count; i++)
        ky_dwarf_scopes_free(lines->units.items[i].scopes);
    KY_ARRAY_CLEAR(&lines->units);
    ky_address_ranges_clear(&lines->ranges);
    ky_map_clear(&lines->names);
    ky_arena_clear(&lines->name_texts);
    ky_arena_clear(&lines->path_texts);
    dwarf_end(lines->dwarf);
    dwarf_end(lines->shared);
    free(lines);
}

static const char *name_of(KyDwarfLines *lines, Dwarf_Die *scope)
{
    Dwarf_Attribute value;
    Dwarf_Die function;
    if (!dwarf_formref_die(dwarf_attr(scope, DW_AT_abstract_origin, &value), &function))
        function = *scope;
    KyMapEntry *entry = ky_map_insert(&lines->names, (uintptr_t)function.addr);
    if (!entry->pointer) {
        KyText name = {0};
        ky_dwarf_append_name(&function, &name);
        entry->pointer = ky_arena_strdup(&lines->name_texts, ky_text_string(&name));
        ky_text_clear(&name);
    }
    return entry->pointer;
}

static KySourcePlace place_in(KyDwarfLines *lines, Unit *unit, const char *file, Dwarf_Word line)
{
    enum { MAX_PATH_BYTES = 4096 };
    if (!file || line == 0 || line > UINT32_MAX)
        return (KySourcePlace){0};
    Dwarf_Attribute value;
    const char *folder = dwarf_formstring(dwarf_attr(&unit->die, DW_AT_comp_dir, &value));
    const bool is_whole = file[0] == '/' || !folder || !folder[0] || ky_has_prefix(file, folder);
    char *path = ky_strdup_printf("%.*s%s%.*s", MAX_PATH_BYTES / 2, is_whole ? "" : folder,
                                  is_whole ? "" : "/", MAX_PATH_BYTES / 2, file);
    const KySourcePlace place = {NULL, ky_arena_strdup(&lines->path_texts, path), (uint32_t)line};
    free(path);
    return place;
}

static KySourcePlace place_of_address(KyDwarfLines *lines, Unit *unit, uint64_t address)
{
    Dwarf_Line *row = dwarf_getsrc_die(&unit->die, address);
    int line = 0;
    if (!row || dwarf_lineno(row, &line) != 0)
        return (KySourcePlace){0};
    return place_in(lines, unit, dwarf_linesrc(row, NULL, NULL), (Dwarf_Word)line);
}

static KySourcePlace place_of_call(KyDwarfLines *lines, Unit *unit, Dwarf_Die *inlined)
{
    Dwarf_Attribute value;
    Dwarf_Word file, line;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr(inlined, DW_AT_call_file, &value), &file) != 0 ||
        dwarf_formudata(dwarf_attr(inlined, DW_AT_call_line, &value), &line) != 0 ||
        dwarf_getsrcfiles(&unit->die, &files, NULL) != 0)
        return (KySourcePlace){0};
    return place_in(lines, unit, dwarf_filesrc(files, file, NULL, NULL), line);
}

void ky_dwarf_lines_look_up(KyDwarfLines *lines, uint64_t address, const char *function,
                            KySymbol *symbol)
{
    Unit *unit = find_unit(lines, address);
    if (!unit)
        return;
    ky_arena_reset(&lines->path_texts);

    KySourcePlace place = place_of_address(lines, unit, address);
    KyDwarfScope *scope = ky_dwarf_scopes_find(scopes_of(lines, unit), address);
    for (; scope && scope->outer_distance > 0; scope -= scope->outer_distance) {
        place.function = name_of(lines, &scope->die);
        if (place.function[0] != '\0')
            KY_ARRAY_PUSH(&symbol->places, place);
        place = place_of_call(lines, unit, &scope->die);
    }
    place.function = function ? function : scope ? name_of(lines, &scope->die) : "";
    if (place.function[0] != '\0')
        KY_ARRAY_PUSH(&symbol->places, place);
    else
        symbol->places.count = 0;
}
