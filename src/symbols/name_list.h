/* The functions of one piece of the kernel by offset, in a form that is searched as it is stored.
 *
 * A zeroed list is empty. It holds no address, so it is true of every boot of the same build.
 */
#pragma once

#include "symbols/cache_file.h"
#include "symbols/function_table.h"

typedef struct {
    uint32_t start, end;
    uint32_t symbol; /* its place in the list */
} KyListedName;

/* One of the two has its bytes: a count, so many names in order and apart, and their texts. */
typedef struct {
    KY_ARRAY(uint8_t) made;
    KyCacheFile loaded;
} KyNameList;

/* Lists the open-ended functions of a table that lie between the two addresses. */
void ky_name_list_fill(KyNameList *list, KyFunctionTable *table, uint64_t start, uint64_t end);
void ky_name_list_clear(KyNameList *list);

/* Returns the symbol, or NULL. */
const char *ky_name_list_find(const KyNameList *list, uint64_t offset, KyListedName *found);
