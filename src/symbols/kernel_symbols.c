#include "symbols/kernel_symbols.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "base/arena.h"
#include "base/thread.h"
#include "symbols/name_list.h"

#define KEPT_NAME "kernel.names"

enum { MAX_LINE_BYTES = 1024 };

typedef struct {
    uint64_t address;
    char type;
    const char *name, *module;
} Entry;

struct KyKernelSymbols {
    atomic_int references;
    char *folder;
    KyMappedFiles *files;
    KyMutex *mutex; /* for reading the entries, which then never change */
    bool is_read;
    KY_ARRAY(Entry) entries;
    KyArena texts;
};

typedef struct {
    KySymbolSource base;
    KyKernelSymbols *symbols;
    char *module, *identity;
    uint64_t start, end;
    bool is_read;
    KyNameList names;
    KyText name;
} Source;

KyKernelSymbols *ky_kernel_symbols_new(const char *proc_folder, KyMappedFiles *files)
{
    KyKernelSymbols *symbols = KY_NEW(KyKernelSymbols);
    atomic_init(&symbols->references, 1);
    symbols->folder = ky_strdup(proc_folder);
    symbols->files = files;
    symbols->mutex = ky_mutex_new();
    return symbols;
}

void ky_kernel_symbols_unref(KyKernelSymbols *symbols)
{
    if (!symbols || atomic_fetch_sub(&symbols->references, 1) > 1)
        return;
    KY_ARRAY_CLEAR(&symbols->entries);
    ky_arena_clear(&symbols->texts);
    ky_mutex_free(symbols->mutex);
    free(symbols->folder);
    free(symbols);
}

static FILE *open_list(const KyKernelSymbols *symbols, const char *name)
{
    const int copy = ky_mapped_files_open_kernel_list(symbols->files, name);
    if (copy >= 0)
        return fdopen(copy, "r");
    char *path = ky_strdup_printf("%s/%s", symbols->folder, name);
    FILE *file = fopen(path, "re");
    free(path);
    return file;
}

static bool is_blank(char character)
{
    return character == ' ' || character == '\t' || character == '\n';
}

static char *cut_word(char **rest)
{
    char *word = *rest;
    while (is_blank(*word))
        word++;
    char *end = word + strcspn(word, " \t\n");
    *rest = end + (*end != '\0');
    *end = '\0';
    return end > word ? word : NULL;
}

/* Several times as fast as strtoull(), which shows over a hundred thousand lines. */
static uint64_t read_address(const char *digits)
{
    uint64_t address = 0;
    for (; *digits; digits++)
        address = address << 4 | (uint64_t)((*digits & 0xF) + (*digits > '9' ? 9 : 0));
    return address;
}

/* Cuts up the next line that has enough words. Those that it lacks are NULL. */
static bool read_words(FILE *file, char *line, char **words, size_t needed, size_t count)
{
    while (file && fgets(line, MAX_LINE_BYTES, file)) {
        char *rest = line;
        for (size_t i = 0; i < count; i++)
            words[i] = cut_word(&rest);
        if (words[needed - 1])
            return true;
    }
    return false;
}

/* A line is "ADDRESS TYPE NAME", and then "[MODULE]" unless it is the kernel's own. */
static bool read_entry(FILE *file, char *line, Entry *entry)
{
    char *words[4];
    if (!read_words(file, line, words, 3, KY_COUNT_OF(words)))
        return false;
    *entry =
        (Entry){read_address(words[0]), words[1][0], words[2], words[3] ? words[3] : "[kernel]"};
    return true;
}

static void read_entries(KyKernelSymbols *symbols)
{
    FILE *file = open_list(symbols, "kallsyms");
    char line[MAX_LINE_BYTES];
    const char *module = "";
    for (Entry entry; read_entry(file, line, &entry);) {
        if (!strchr("tTwW", entry.type))
            continue;
        if (strcmp(entry.module, module) != 0)
            module = ky_arena_strdup(&symbols->texts, entry.module);
        entry.module = module;
        entry.name = ky_arena_strdup(&symbols->texts, entry.name);
        KY_ARRAY_PUSH(&symbols->entries, entry);
    }
    if (file)
        fclose(file);
    symbols->is_read = true;
}

static bool is_text_start(const char *name)
{
    return strcmp(name, "_text") == 0 || strcmp(name, "_stext") == 0;
}

static void read_functions(Source *source)
{
    KyKernelSymbols *symbols = source->symbols;
    ky_mutex_lock(symbols->mutex);
    if (!symbols->is_read)
        read_entries(symbols);
    ky_mutex_unlock(symbols->mutex);

    KyFunctionTable functions = {0};
    for (size_t i = 0; i < symbols->entries.count; i++) {
        const Entry *entry = &symbols->entries.items[i];
        if (strcmp(entry->module, source->module) != 0)
            continue;
        if (strcmp(entry->name, "_etext") == 0)
            source->end = entry->address;
        ky_function_table_add(&functions,
                              (KyFunction){entry->name, entry->address, source->end,
                                           .is_open_ended = true, .is_local = entry->type == 't'});
    }
    ky_name_list_fill(&source->names, &functions, source->start, source->end);
    ky_function_table_clear(&functions);
}

/* The kernel takes long to print its list, so that of its own code is kept. Only a list that
 * reached the end of that code is whole. */
static void read_names(Source *source)
{
    const bool is_kept = source->identity[0] != '\0' && strcmp(source->module, "[kernel]") == 0;
    KyNameList *names = &source->names;
    if (!is_kept || !ky_cache_file_load(&names->loaded, KEPT_NAME, source->identity)) {
        read_functions(source);
        if (is_kept && source->end != UINT64_MAX)
            ky_cache_file_save(KEPT_NAME, source->identity, names->made.items, names->made.count);
    }
    source->is_read = true;
}

static bool look_up(KySymbolSource *base, uint64_t offset, KySymbol *symbol)
{
    Source *source = (Source *)base;
    symbol->places.count = 0;
    if (!source->is_read)
        read_names(source);
    KyListedName found;
    const char *name = ky_name_list_find(&source->names, offset, &found);
    if (!name)
        return false;
    symbol->start = found.start;
    symbol->size_bytes = found.end - found.start;
    ky_text_reset(&source->name);
    ky_function_append_name(name, &source->name);
    KY_ARRAY_PUSH(&symbol->places, (KySourcePlace){.function = ky_text_string(&source->name)});
    return true;
}

static void close_source(KySymbolSource *base)
{
    Source *source = (Source *)base;
    ky_name_list_clear(&source->names);
    ky_kernel_symbols_unref(source->symbols);
    ky_text_clear(&source->name);
    free(source->module);
    free(source->identity);
    free(source);
}

/* The bases are those that a recording gives these images. */
static void place_kernel(FILE *file, Source *source)
{
    enum { MAX_LINES = 5000 };
    char line[MAX_LINE_BYTES];
    Entry entry;
    for (int i = 0; i < MAX_LINES && read_entry(file, line, &entry); i++) {
        if (is_text_start(entry.name)) {
            source->start = entry.address;
            source->end = UINT64_MAX;
            return;
        }
    }
}

/* A line is "NAME SIZE USERS DEPENDANTS STATE ADDRESS". */
static void place_module(FILE *file, Source *source)
{
    char line[MAX_LINE_BYTES], *words[6];
    while (read_words(file, line, words, KY_COUNT_OF(words), KY_COUNT_OF(words))) {
        if (strlen(words[0]) + 2 == strlen(source->module) &&
            ky_has_prefix(source->module + 1, words[0])) {
            source->start = strtoull(words[5], NULL, 16);
            source->end = source->start + strtoull(words[1], NULL, 10);
        }
    }
}

KySymbolSource *ky_kernel_symbols_open(KyKernelSymbols *symbols, const char *name,
                                       const char *identity, KyText *shortfall)
{
    Source *source = KY_NEW(Source);
    source->base = (KySymbolSource){look_up, close_source, KY_SYMBOLS_FUNCTIONS, "/proc/kallsyms"};
    source->symbols = symbols;
    source->module = ky_strdup(name);
    source->identity = ky_strdup(identity);
    atomic_fetch_add(&symbols->references, 1);

    const bool is_kernel = strcmp(name, "[kernel]") == 0;
    FILE *file = open_list(symbols, is_kernel ? "kallsyms" : "modules");
    (is_kernel ? place_kernel : place_module)(file, source);
    if (file)
        fclose(file);
    if (source->start != 0)
        return &source->base;
    ky_text_append(shortfall, source->end == 0
                                  ? "/proc/kallsyms does not list it"
                                  : "the kernel hides its addresses; run as root, with "
                                    "kernel.kptr_restrict below 2");
    close_source(&source->base);
    return NULL;
}
