/* The keys of both sides' rows, in one set of texts and stacks. */
#include <math.h>

#include "analysis/compare/inner.h"

uint32_t ky_matching_add_text(KyMatching *matching, const char *text, bool ignores_case)
{
    if (!ignores_case)
        return ky_texts_add(&matching->texts, text);
    char *lower = ky_strdup(text);
    for (char *at = lower; *at; at++)
        *at = ky_ascii_lower(*at);
    const uint32_t id = ky_pool_add(&matching->lower_cases, lower, strlen(lower) + 1);
    free(lower);
    if (id == matching->spellings.count)
        KY_ARRAY_PUSH(&matching->spellings, ky_texts_add(&matching->texts, text));
    return matching->spellings.items[id];
}

uint32_t ky_matching_add_group(KyMatching *matching, const KyCell *cells)
{
    const uint32_t group = ky_pool_add(&matching->groups, cells, matching->groups.item_bytes);
    if (group == matching->measures.count)
        KY_ARRAY_PUSH(&matching->measures, (KyMeasures){.values = {NAN, NAN}});
    return group;
}

void ky_key_reader_init(KyKeyReader *reader, KyMatching *matching, const KyTable *table)
{
    *reader = (KyKeyReader){matching, table,
                            .stacks = ky_alloc(table->stacks.count, sizeof *reader->stacks),
                            .cells = ky_alloc(matching->keys.count, sizeof *reader->cells)};
    for (size_t i = 0; i < KY_COUNT_OF(reader->texts); i++)
        reader->texts[i] = ky_alloc(ky_texts_count(&table->texts), sizeof(uint32_t));
}

void ky_key_reader_clear(KyKeyReader *reader)
{
    for (size_t i = 0; i < KY_COUNT_OF(reader->texts); i++)
        free(reader->texts[i]);
    free(reader->stacks);
    free(reader->cells);
    KY_ARRAY_CLEAR(&reader->pending);
}

static uint32_t read_text(KyKeyReader *reader, uint32_t text, bool ignores_case)
{
    uint32_t *known = &reader->texts[ignores_case][text];
    if (*known == 0)
        *known = 1 + ky_matching_add_text(reader->matching,
                                          ky_texts_get(&reader->table->texts, text), ignores_case);
    return *known - 1;
}

/* Calls within a module's unnamed code are one frame, since their number differs by the build. */
static uint32_t add_frame(KyMatching *matching, uint32_t caller, uint32_t name)
{
    if (caller != KY_NONE && ky_stacks_get(&matching->stacks, caller).frame == name &&
        ky_has_prefix(ky_texts_get(&matching->texts, name), KY_UNNAMED_START))
        return caller;
    return ky_stacks_add(&matching->stacks, caller, name);
}

static uint32_t read_stack(KyKeyReader *reader, uint32_t source)
{
    const KyPool *sources = &reader->table->stacks;
    for (; source != KY_NONE && reader->stacks[source] == 0;
         source = ky_stacks_get(sources, source).caller)
        KY_ARRAY_PUSH(&reader->pending, source);
    uint32_t stack = source == KY_NONE ? KY_NONE : reader->stacks[source] - 1;
    while (reader->pending.count > 0) {
        source = reader->pending.items[--reader->pending.count];
        stack = add_frame(reader->matching, stack,
                          read_text(reader, ky_stacks_get(sources, source).frame, false));
        reader->stacks[source] = stack + 1;
    }
    return stack;
}

void ky_key_reader_read(KyKeyReader *reader, uint32_t row)
{
    for (size_t i = 0; i < reader->matching->keys.count; i++) {
        const KyCompareKey *key = &reader->matching->keys.items[i];
        KyCell cell = ky_table_cell(reader->table, row, key->column);
        if (cell != KY_NULL && key->type == KY_COLUMN_TEXT)
            cell = read_text(reader, (uint32_t)cell, key->ignores_case);
        else if (cell != KY_NULL && key->type == KY_COLUMN_STACK)
            cell = read_stack(reader, (uint32_t)cell);
        reader->cells[i] = cell;
    }
}
