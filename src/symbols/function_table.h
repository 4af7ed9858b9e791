/* Functions by address, as a symbol table lists them. A zeroed table is empty.
 *
 * Add everything before the first look-up. Names are borrowed, and demangled only when asked for.
 */
#pragma once

#include "base/map.h"
#include "base/text.h"
#include "symbols/address_ranges.h"

typedef struct {
    const char *name;
    uint64_t start, end;
    bool is_open_ended; /* it has no size, so it ends at the next function, if that comes first */
    bool is_local;
    bool is_outdated; /* a version that new programs no longer link with */
    bool is_stub;     /* a PLT entry that leads to the function of this name */
} KyFunction;

/* Which of two names a caller would write: malloc beats __libc_malloc, and free beats cfree. */
bool ky_function_is_better_alias(const KyFunction *a, const KyFunction *b);

typedef struct {
    KY_ARRAY(KyFunction) functions;
    bool is_indexed;
    KyAddressRanges ranges;
    size_t search_count;
    KyMap by_name; /* made once many parts of functions have been met */
} KyFunctionTable;

void ky_function_table_add(KyFunctionTable *table, KyFunction function);
void ky_function_table_clear(KyFunctionTable *table);

/* Replaces the name with the function's best alias. */
const KyFunction *ky_function_table_find(KyFunctionTable *table, uint64_t address, KyText *name);

/* The same in steps, for one who keeps them all. The first gives the best alias at each address, in
 * their order, from position 0. The second gives that of the function that it is a part of. */
const KyFunction *ky_function_table_next(KyFunctionTable *table, size_t *position);
const char *ky_function_table_symbol(KyFunctionTable *table, const KyFunction *function);
void ky_function_append_name(const char *symbol, KyText *name);
