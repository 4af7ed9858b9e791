/* Which function, and which of those inlined into it, has an address. Private to dwarf_lines.c.
 *
 * A unit's functions are listed when it is first asked, and each is read when it first has one.
 */
#pragma once

#include <elfutils/libdw.h>

#include "symbols/address_ranges.h"

/* What the units of one file share. */
typedef struct {
    uint64_t code_start;
    size_t range_count;
} KyDwarfCode;

enum { KY_DWARF_MAX_RANGES = 1 << 24 };

/* Adds the entry's own ranges under that number, and returns whether it had any. */
bool ky_dwarf_add_ranges(KyDwarfCode *code, Dwarf_Die *die, KyAddressRanges *ranges, size_t number);

/* A function's code: on its own, or inlined into the scope that lies so many places before it. */
typedef struct {
    Dwarf_Die die;
    uint32_t outer_distance; /* 0 for none */
} KyDwarfScope;

typedef struct KyDwarfScopes KyDwarfScopes;

KyDwarfScopes *ky_dwarf_scopes_new(KyDwarfCode *code, Dwarf_Die unit);
void ky_dwarf_scopes_free(KyDwarfScopes *scopes); /* accepts NULL */

/* The innermost, or NULL. */
KyDwarfScope *ky_dwarf_scopes_find(KyDwarfScopes *scopes, uint64_t address);

/* Adds the ranges of all its code under that number. */
void ky_dwarf_scopes_add_ranges(KyDwarfScopes *scopes, KyAddressRanges *ranges, uint32_t number);
