#include "app/rewind/kept_module.h"

void ky_kept_module_init(KyKeptModule *module, const KyModuleId *id, KySharedFinder *finder)
{
    *module = (KyKeptModule){.id = *id, .finder = finder, .read_ticks = KY_NEVER};
    module->id.path = ky_arena_strdup(&module->id_texts, id->path);
    module->id.identity = ky_arena_strdup(&module->id_texts, id->identity);
    module->id.pdb_path = ky_arena_strdup(&module->id_texts, id->pdb_path);
}

void ky_kept_module_clear(KyKeptModule *module)
{
    ky_symbol_source_close(module->source);
    ky_arena_clear(&module->id_texts);
    free(module->origin);
    ky_text_clear(&module->shortfall);
    ky_map_clear(&module->addresses);
    KY_ARRAY_CLEAR(&module->places);
    ky_pool_clear(&module->texts.pool);
    KY_ARRAY_CLEAR(&module->symbol.places);
}

static void open_file(KyKeptModule *module)
{
    if (module->source || module->lacks_file)
        return;
    KyText shortfall = {0};
    ky_mutex_lock(module->finder->mutex);
    module->source = ky_symbol_finder_open(module->finder->finder, &module->id, &shortfall);
    ky_mutex_unlock(module->finder->mutex);
    module->lacks_file = !module->source;
    if (module->source)
        module->read_ticks = module->finder->now_ticks;
    if (!module->is_searched && module->source) {
        module->quality = module->source->quality;
        module->has_lines = module->quality == KY_SYMBOLS_LINES;
        module->origin = ky_strdup(module->source->origin);
    }
    if (!module->is_searched)
        ky_text_append(&module->shortfall, ky_text_string(&shortfall));
    module->is_searched = true;
    ky_text_clear(&shortfall);
}

static uint64_t learn(KyKeptModule *module, uint64_t address)
{
    const KyMapEntry *known = ky_map_find(&module->addresses, address);
    if (known)
        return known->number;
    open_file(module);
    KySymbolSource *source = module->source;
    if (!source)
        return 0;
    module->read_ticks = module->finder->now_ticks;
    const size_t first = module->places.count;
    const size_t count =
        source->look_up(source, address, &module->symbol) ? module->symbol.places.count : 0;
    for (size_t i = 0; i < count; i++) {
        const KySourcePlace *found = &module->symbol.places.items[i];
        const KyPlace place = {ky_texts_add(&module->texts, found->function),
                               found->file ? ky_texts_add(&module->texts, found->file) : 0,
                               found->line};
        KY_ARRAY_PUSH(&module->places, place);
    }
    const uint64_t number = (uint64_t)first << 32 | count;
    ky_map_insert(&module->addresses, address)->number = number;
    const KyPool *texts = &module->texts.pool;
    module->bytes = module->addresses.capacity * (sizeof(KyMapEntry) + 1) +
                    module->places.capacity * sizeof(KyPlace) + texts->bytes.capacity +
                    texts->slot_count * 2 * sizeof *texts->slots;
    return number;
}

void ky_kept_module_search(KyKeptModule *module)
{
    if (!module->is_searched)
        open_file(module);
}

void ky_kept_module_learn(KyKeptModule *module, uint64_t address)
{
    learn(module, address);
}

bool ky_kept_module_look_up(KyKeptModule *module, uint64_t address, KySymbol *symbol)
{
    const uint64_t number = learn(module, address);
    symbol->places.count = 0;
    for (uint32_t i = 0; i < (uint32_t)number; i++) {
        const KyPlace *place = &module->places.items[(number >> 32) + i];
        KY_ARRAY_PUSH(&symbol->places,
                      (KySourcePlace){ky_texts_get(&module->texts, place->function),
                                      ky_texts_get(&module->texts, place->file), place->line});
    }
    return symbol->places.count > 0;
}

void ky_kept_module_close_file(KyKeptModule *module)
{
    ky_symbol_source_close(module->source);
    module->source = NULL;
    module->read_ticks = KY_NEVER;
}
