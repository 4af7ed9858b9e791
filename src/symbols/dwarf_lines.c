#include "symbols/dwarf_lines.h"

#include <dwarf.h>
#include <string.h>

#include "base/arena.h"
#include "base/bytes.h"
#include "base/map.h"
#include "symbols/address_ranges.h"
#include "symbols/dwarf_names.h"

enum { MAX_DEPTH = 256, MAX_RANGES = 1 << 24 };

/* A function's code: on its own, or inlined into an earlier scope. */
typedef struct {
    Dwarf_Die die;
    uint32_t outer; /* 1 + its place, or 0 */
} Scope;

typedef struct {
    Dwarf_Die die;
    bool is_listed; /* in .debug_aranges */
    bool is_read;
    KY_ARRAY(Scope) scopes;
    KyAddressRanges ranges; /* of scopes, so the innermost wins */
} Unit;

struct KyDwarfLines {
    Dwarf *dwarf, *shared;
    uint64_t code_start;
    size_t range_count;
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

/* Code that the linker has dropped is still described, at address 0 or thereabouts. */
static bool add_ranges(KyDwarfLines *lines, Dwarf_Die *die, KyAddressRanges *ranges, size_t number)
{
    const size_t count = ranges->all.count;
    Dwarf_Addr base, start, end;
    for (ptrdiff_t next = 0; lines->range_count++ < MAX_RANGES &&
                             (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;) {
        if (start >= lines->code_start)
            ky_address_ranges_add(ranges, start, end, (uint32_t)number);
    }
    return ranges->all.count > count;
}

static bool may_hold_code(int tag)
{
    return tag == DW_TAG_lexical_block || tag == DW_TAG_namespace || tag == DW_TAG_module ||
           tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type ||
           tag == DW_TAG_enumeration_type || tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
}

/* `reached` is the last entry visited, since a damaged file could lead to one many times. */
static void read_scopes(KyDwarfLines *lines, Unit *unit, Dwarf_Die *parent, uint32_t outer,
                        int depth, Dwarf_Off *reached)
{
    Dwarf_Die die;
    if (depth == MAX_DEPTH || dwarf_child(parent, &die) != 0)
        return;
    do {
        if (dwarf_dieoffset(&die) <= *reached)
            continue;
        *reached = dwarf_dieoffset(&die);
        const int tag = dwarf_tag(&die);
        const bool is_function = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
        uint32_t inner = outer;
        if (is_function && add_ranges(lines, &die, &unit->ranges, unit->scopes.count)) {
            KY_ARRAY_PUSH(&unit->scopes, (Scope){die, tag == DW_TAG_subprogram ? 0 : outer});
            inner = (uint32_t)unit->scopes.count;
        }
        if (is_function || may_hold_code(tag))
            read_scopes(lines, unit, &die, inner, depth + 1, reached);
    } while (ky_dwarf_next_sibling(&die));
}

static void read_unit(KyDwarfLines *lines, Unit *unit)
{
    Dwarf_Off reached = 0;
    if (!unit->is_read)
        read_scopes(lines, unit, &unit->die, 0, 0, &reached);
    unit->is_read = true;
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
    while (set.left_bytes > 0 && lines->ranges.all.count < MAX_RANGES) {
        const uint64_t start = ky_read_pointer(&set, address_bytes);
        const uint64_t end = start + ky_read_pointer(&set, address_bytes);
        if (start >= lines->code_start)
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
        if ((tag != DW_TAG_compile_unit && tag != DW_TAG_skeleton_unit) ||
            add_ranges(lines, &unit->die, &lines->ranges, number) ||
            dwarf_hasattr(&unit->die, DW_AT_ranges))
            continue;
        read_unit(lines, unit);
        for (size_t i = 0; i < unit->ranges.all.count; i++) {
            const KyAddressRange *range = &unit->ranges.all.items[i];
            ky_address_ranges_add(&lines->ranges, range->start, range->end, number);
        }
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
    lines->code_start = code_start(file);
    list_units(lines, file);
    return lines;
}

void ky_dwarf_lines_free(KyDwarfLines *lines)
{
    if (!lines)
        return;
    for (size_t i = 0; i < lines->units.count; i++) {
        KY_ARRAY_CLEAR(&lines->units.items[i].scopes);
        ky_address_ranges_clear(&lines->units.items[i].ranges);
    }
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
    read_unit(lines, unit);
    ky_arena_reset(&lines->path_texts);

    KySourcePlace place = place_of_address(lines, unit, address);
    const KyAddressRange *range = ky_address_ranges_find(&unit->ranges, address);
    Scope *scope = range ? &unit->scopes.items[range->number] : NULL;
    for (; scope && scope->outer > 0; scope = &unit->scopes.items[scope->outer - 1]) {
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
