#include "symbols/function_table.h"

#include <string.h>

#include "base/key_sort.h"
#include "symbols/demangle.h"

enum { MAX_COMPARED_BYTES = 4096 };

void ky_function_table_add(KyFunctionTable *table, KyFunction function)
{
    if (function.name[0] != '\0' && function.start < function.end)
        KY_ARRAY_PUSH(&table->functions, function);
}

void ky_function_table_clear(KyFunctionTable *table)
{
    KY_ARRAY_CLEAR(&table->functions);
    ky_address_ranges_clear(&table->ranges);
    ky_map_clear(&table->by_name);
    table->is_indexed = false;
}

bool ky_function_is_better_alias(const KyFunction *a, const KyFunction *b)
{
    const KyFunction *both[] = {a, b};
    size_t faults[2][6];
    for (size_t i = 0; i < 2; i++) {
        const char *name = both[i]->name;
        const size_t length = strnlen(name, MAX_COMPARED_BYTES);
        const char *version = memchr(name, '@', length);
        faults[i][0] = both[i]->is_open_ended;
        faults[i][1] = !both[i]->is_stub;
        faults[i][2] = name[0] != '_' ? 0 : name[1] != '_' ? 1 : 2;
        faults[i][3] = both[i]->is_outdated || (version && version[1] != '@');
        faults[i][4] = both[i]->is_local;
        faults[i][5] = version ? (size_t)(version - name) : length;
    }
    for (size_t i = 0; i < KY_COUNT_OF(faults[0]); i++) {
        if (faults[0][i] != faults[1][i])
            return faults[0][i] < faults[1][i];
    }
    return strncmp(a->name, b->name, MAX_COMPARED_BYTES) < 0;
}

static void make_index(KyFunctionTable *table)
{
    KyFunction *functions = table->functions.items;
    const size_t count = table->functions.count;
    ky_sort_by_key(functions, count, sizeof *functions, offsetof(KyFunction, start));
    uint64_t sized_until = 0;
    for (size_t first = 0, next; first < count; first = next) {
        KyFunction *best = &functions[first];
        uint64_t sized_end = 0;
        for (next = first; next < count && functions[next].start == best->start; next++) {
            if (next > first && ky_function_is_better_alias(&functions[next], best))
                best = &functions[next];
            if (!functions[next].is_open_ended)
                sized_end = KY_MAX(sized_end, functions[next].end);
        }
        if (!best->is_open_ended)
            best->end = sized_end;
        else if (best->start < sized_until)
            continue; /* a label inside a function */
        else if (next < count)
            best->end = KY_MIN(best->end, functions[next].start);
        sized_until = KY_MAX(sized_until, sized_end);
        ky_address_ranges_add(&table->ranges, best->start, best->end, (uint32_t)(best - functions));
    }
    table->is_indexed = true;
}

static const KyFunction *function_at(KyFunctionTable *table, uint64_t address)
{
    const KyAddressRange *range = ky_address_ranges_find(&table->ranges, address);
    return range ? &table->functions.items[range->number] : NULL;
}

/* A name that several functions have leads nowhere. */
static void index_names(KyFunctionTable *table)
{
    for (size_t i = 0; i < table->functions.count; i++) {
        KyFunction *function = &table->functions.items[i];
        if (function->is_stub)
            continue;
        const size_t length = strnlen(function->name, MAX_COMPARED_BYTES);
        const size_t count = table->by_name.count;
        KyMapEntry *entry = ky_map_insert(&table->by_name, ky_hash_bytes(function->name, length));
        const KyFunction *other = entry->pointer;
        const bool is_new = table->by_name.count > count;
        entry->pointer = is_new || (other && other->start == function->start) ? function : NULL;
    }
}

/* A short recording meets few parts, and searching for those costs less than the index. */
static const KyFunction *function_named(KyFunctionTable *table, const char *name, size_t length)
{
    enum { MAX_SEARCHES = 16 };
    if (table->search_count++ >= MAX_SEARCHES) {
        if (table->by_name.count == 0)
            index_names(table);
        return ky_map_get(&table->by_name, ky_hash_bytes(name, length));
    }
    const KyFunction *found = NULL;
    for (size_t i = 0; i < table->functions.count; i++) {
        const KyFunction *function = &table->functions.items[i];
        if (function->name[0] != name[0] || function->is_stub ||
            strncmp(function->name, name, length) != 0 || function->name[length] != '\0')
            continue;
        if (found && found->start != function->start)
            return NULL;
        found = function;
    }
    return found;
}

/* A compiler names a part after any alias of its function: fclose has _IO_new_fclose.cold. */
static const KyFunction *owner_of(KyFunctionTable *table, const KyFunction *part)
{
    const size_t length = ky_plain_symbol_length(part->name);
    if (part->name[length] != '.' || ky_is_mangled(part->name))
        return part;
    const KyFunction *alias = function_named(table, part->name, length);
    const KyFunction *owner = alias ? function_at(table, alias->start) : NULL;
    return owner && owner->start == alias->start ? owner : part;
}

const KyFunction *ky_function_table_next(KyFunctionTable *table, size_t *position)
{
    if (!table->is_indexed)
        make_index(table);
    return *position < table->ranges.all.count
               ? &table->functions.items[table->ranges.all.items[(*position)++].number]
               : NULL;
}

const char *ky_function_table_symbol(KyFunctionTable *table, const KyFunction *function)
{
    return owner_of(table, function)->name;
}

void ky_function_append_name(const char *symbol, KyText *name)
{
    char *plain = ky_strndup(symbol, ky_plain_symbol_length(symbol));
    ky_demangle(plain, name);
    free(plain);
}

const KyFunction *ky_function_table_find(KyFunctionTable *table, uint64_t address, KyText *name)
{
    if (!table->is_indexed)
        make_index(table);
    ky_text_reset(name);
    const KyFunction *function = function_at(table, address);
    if (!function)
        return NULL;
    ky_function_append_name(ky_function_table_symbol(table, function), name);
    ky_text_append(name, function->is_stub ? "@plt" : "");
    return function;
}
