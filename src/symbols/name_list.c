#include "symbols/name_list.h"

#include "base/bytes.h"

static void append(KyNameList *list, const void *data, size_t bytes)
{
    KY_ARRAY_RESERVE(&list->made, list->made.count + bytes);
    memcpy(list->made.items + list->made.count, data, bytes);
    list->made.count += bytes;
}

void ky_name_list_fill(KyNameList *list, KyFunctionTable *table, uint64_t start, uint64_t end)
{
    const uint64_t size_bytes = KY_MIN(end - start, UINT32_MAX);
    const KyFunction *function;
    uint32_t count = 0;
    for (size_t position = 0; (function = ky_function_table_next(table, &position));)
        count += function->start - start < size_bytes;
    append(list, &count, sizeof count);
    size_t place = list->made.count;
    list->made.count += count * sizeof(KyListedName);

    for (size_t position = 0; (function = ky_function_table_next(table, &position));) {
        if (function->start - start >= size_bytes)
            continue;
        const KyListedName name = {(uint32_t)(function->start - start),
                                   (uint32_t)KY_MIN(function->end - start, size_bytes),
                                   (uint32_t)list->made.count};
        const char *symbol = ky_function_table_symbol(table, function);
        append(list, symbol, strlen(symbol) + 1);
        memcpy(list->made.items + place, &name, sizeof name);
        place += sizeof name;
    }
}

void ky_name_list_clear(KyNameList *list)
{
    KY_ARRAY_CLEAR(&list->made);
    ky_cache_file_clear(&list->loaded);
}

const char *ky_name_list_find(const KyNameList *list, uint64_t offset, KyListedName *found)
{
    const KyReader whole = list->loaded.data ? ky_reader(list->loaded.data, list->loaded.bytes)
                                             : ky_reader(list->made.items, list->made.count);
    KyReader names = whole, texts = whole;
    const size_t count = ky_read_u32(&names);
    for (size_t low = 0, high = KY_MIN(count, names.left_bytes / sizeof *found); low < high;) {
        const size_t middle = low + (high - low) / 2;
        memcpy(found, names.at + middle * sizeof *found, sizeof *found);
        if (offset < found->start)
            high = middle;
        else if (offset >= found->end)
            low = middle + 1;
        else
            return ky_read_bytes(&texts, found->symbol) ? ky_read_string(&texts) : NULL;
    }
    return NULL;
}
