/* The functions of one piece of the kernel by offset, in a form that is searched as it is stored.
 *
 * A zeroed list is empty. It holds no address, so it is true of every boot of the same build.
 */
#pragma once

#include "symbols/function_table.h"

typedef struct {
    uint32_t start, end;
    uint32_t symbol; /* its place among the texts */
} KyListedName;

typedef struct {
    KY_ARRAY(KyListedName) names; /* in order, and apart */
    KY_ARRAY(char) texts;
} KyNameList;

/* Lists the open-ended functions of a table that lie between the two addresses. */
void ky_name_list_fill(KyNameList *list, KyFunctionTable *table, uint64_t start, uint64_t end);
void ky_name_list_clear(KyNameList *list);

const KyListedName *ky_name_list_find(const KyNameList *list, uint64_t offset);

/* A file of this user's alone. Loading fails for one that is damaged, of another identity or
 * format, or that anyone else could have written. Saving does nothing in another user's folder. */
bool ky_name_list_load(KyNameList *list, const char *path, const char *identity); /* an empty one */
void ky_name_list_save(const KyNameList *list, const char *path, const char *identity);
