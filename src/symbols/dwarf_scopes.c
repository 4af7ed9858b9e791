#include "symbols/dwarf_scopes.h"

#include <dwarf.h>

#include "symbols/dwarf_names.h"

enum { MAX_DEPTH = 256 };

typedef struct {
    KY_ARRAY(KyDwarfScope) scopes;
    KyAddressRanges ranges; /* of scopes, so the innermost wins */
    bool is_read;
} Tree;

struct KyDwarfScopes {
    KyDwarfCode *code;
    Dwarf_Die unit;
    Tree functions; /* without what is inside them */
    Tree *insides;  /* for each of those */
    Tree whole;     /* for the rest, such as a function that is defined within another */
};

typedef struct {
    KyDwarfCode *code;
    Tree *tree;
    bool enters_functions;
    Dwarf_Off reached; /* the last entry visited, since a damaged file could lead to one often */
} Walk;

/* Code that the linker has dropped is still described, at address 0 or thereabouts. */
bool ky_dwarf_add_ranges(KyDwarfCode *code, Dwarf_Die *die, KyAddressRanges *ranges, size_t number)
{
    const size_t count = ranges->all.count;
    Dwarf_Addr base, start, end;
    for (ptrdiff_t next = 0; code->range_count++ < KY_DWARF_MAX_RANGES &&
                             (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;) {
        if (start >= code->code_start)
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

static void visit_children(Walk *walk, Dwarf_Die *parent, uint32_t outer, int depth);

/* `outer` is 1 + the place of the scope around it, or 0. */
static void visit(Walk *walk, Dwarf_Die *die, uint32_t outer, int depth)
{
    Tree *tree = walk->tree;
    const int tag = dwarf_tag(die);
    const bool is_function = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
    if (is_function && ky_dwarf_add_ranges(walk->code, die, &tree->ranges, tree->scopes.count)) {
        const uint32_t own = (uint32_t)tree->scopes.count + 1;
        const bool is_inlined = tag != DW_TAG_subprogram && outer > 0;
        KY_ARRAY_PUSH(&tree->scopes, (KyDwarfScope){*die, is_inlined ? own - outer : 0});
        outer = own;
    }
    if (is_function ? walk->enters_functions : may_hold_code(tag))
        visit_children(walk, die, outer, depth + 1);
}

static void visit_children(Walk *walk, Dwarf_Die *parent, uint32_t outer, int depth)
{
    Dwarf_Die die;
    if (depth == MAX_DEPTH || dwarf_child(parent, &die) != 0)
        return;
    do {
        const Dwarf_Off offset = dwarf_dieoffset(&die);
        if (offset > walk->reached) {
            walk->reached = offset;
            visit(walk, &die, outer, depth);
        }
    } while (ky_dwarf_next_sibling(&die));
}

KyDwarfScopes *ky_dwarf_scopes_new(KyDwarfCode *code, Dwarf_Die unit)
{
    KyDwarfScopes *scopes = KY_NEW(KyDwarfScopes);
    *scopes = (KyDwarfScopes){code, .unit = unit};
    visit_children(&(Walk){code, .tree = &scopes->functions}, &unit, 0, 0);
    scopes->insides = ky_alloc(scopes->functions.scopes.count, sizeof(Tree));
    return scopes;
}

static void clear_tree(Tree *tree)
{
    KY_ARRAY_CLEAR(&tree->scopes);
    ky_address_ranges_clear(&tree->ranges);
}

void ky_dwarf_scopes_free(KyDwarfScopes *scopes)
{
    if (!scopes)
        return;
    for (size_t i = 0; i < scopes->functions.scopes.count; i++)
        clear_tree(&scopes->insides[i]);
    clear_tree(&scopes->functions);
    clear_tree(&scopes->whole);
    free(scopes->insides);
    free(scopes);
}

static Tree *inside_of(KyDwarfScopes *scopes, uint32_t function)
{
    Tree *tree = &scopes->insides[function];
    if (!tree->is_read)
        visit(&(Walk){scopes->code, tree, true, 0}, &scopes->functions.scopes.items[function].die,
              0, 0);
    tree->is_read = true;
    return tree;
}

static Tree *whole_of(KyDwarfScopes *scopes)
{
    if (!scopes->whole.is_read)
        visit_children(&(Walk){scopes->code, &scopes->whole, true, 0}, &scopes->unit, 0, 0);
    scopes->whole.is_read = true;
    return &scopes->whole;
}

KyDwarfScope *ky_dwarf_scopes_find(KyDwarfScopes *scopes, uint64_t address)
{
    const KyAddressRange *function = ky_address_ranges_find(&scopes->functions.ranges, address);
    Tree *tree = function ? inside_of(scopes, function->number) : whole_of(scopes);
    const KyAddressRange *range = ky_address_ranges_find(&tree->ranges, address);
    return range ? &tree->scopes.items[range->number] : NULL;
}

void ky_dwarf_scopes_add_ranges(KyDwarfScopes *scopes, KyAddressRanges *ranges, uint32_t number)
{
    const KyAddressRanges *own = &whole_of(scopes)->ranges;
    for (size_t i = 0; i < own->all.count; i++)
        ky_address_ranges_add(ranges, own->all.items[i].start, own->all.items[i].end, number);
}
