#include "symbols/finders.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "symbols/debuginfod.h"
#include "symbols/elf_identity.h"
#include "symbols/elf_places.h"
#include "symbols/elf_source.h"
#include "symbols/kernel_symbols.h"

struct KyElfFinder {
    const KySymbolSearch *search;
    KyKernelSymbols *kernel;
    KyDebuginfod *debuginfod;
};

/* The search for one module's files, or for one dwz file. */
typedef struct {
    KyElfTaker base;
    KyElfFinder *finder;
    const char *path, *identity;
    bool needs_only_dwarf, spares_servers;
    KyElfFiles files;
    KyText miss;    /* the most telling reason why a file was not taken */
    bool saw_other; /* it names a file of another build */
    const char *server_failure;
} Hunt;

KyElfFinder *ky_elf_finder_new(const KySymbolSearch *search)
{
    KyElfFinder *finder = KY_NEW(KyElfFinder);
    *finder = (KyElfFinder){search, ky_kernel_symbols_new("/proc", search->mapped_files),
                            ky_debuginfod_new(search)};
    return finder;
}

void ky_elf_finder_free(KyElfFinder *finder)
{
    ky_kernel_symbols_unref(finder->kernel);
    ky_debuginfod_free(finder->debuginfod);
    free(finder);
}

static KySymbolQuality quality_of(const KyElfFile *file)
{
    return file ? file->quality : KY_SYMBOLS_NONE;
}

static bool is_named_like(const char *path, const char *module_path)
{
    const char *name = ky_path_basename(path), *wanted = ky_path_basename(module_path);
    return ky_has_prefix(name, wanted) &&
           (name[strlen(wanted)] == '\0' || strcmp(name + strlen(wanted), ".debug") == 0);
}

static bool belongs(const Hunt *hunt, KyElfFile *file, KyElfPlace place)
{
    if (hunt->identity[0] == '\0')
        return place == KY_ELF_NAMED_BY_USER && is_named_like(file->name, hunt->path);
    if (strcmp(ky_elf_identity(file->descriptor).text, hunt->identity) == 0)
        return true;

    /* Without a build id, only the module itself can vouch for its debug file. */
    KyElfLink link;
    return !ky_is_build_id(hunt->identity) && hunt->files.code &&
           file->quality > quality_of(ky_elf_files_best(&hunt->files)) &&
           ky_elf_read_link(hunt->files.code, ".gnu_debuglink", &link) &&
           ky_elf_has_linked_crc(file, &link);
}

static void keep(Hunt *hunt, KyElfFile *file)
{
    KyElfFiles *files = &hunt->files;
    KyElfFile **slot = file->has_code && !files->code ? &files->code : &files->debug;
    if (file->has_code && files->code && file->quality > files->code->quality)
        slot = &files->code;
    const bool is_better = !*slot || file->quality > (*slot)->quality ||
                           (file->quality == (*slot)->quality && file->dwarf_obstacle);
    ky_elf_file_close(is_better ? *slot : file);
    if (is_better)
        *slot = file;
    if (files->code && files->debug && files->debug->quality <= files->code->quality &&
        !files->debug->dwarf_obstacle) {
        ky_elf_file_close(files->debug);
        files->debug = NULL;
    }
    hunt->base.is_satisfied =
        hunt->needs_only_dwarf ||
        (files->code && ky_elf_files_best(files)->quality == KY_SYMBOLS_LINES);
}

static const char *describe_failure(int cause)
{
    return cause == EREMOTE  ? "is not on a local disk"
           : cause == EACCES ? "may not be read"
           : cause == EINVAL ? "is not a plain file"
           : cause == EMFILE ? "cannot be opened, since too many files are"
                             : "is not here";
}

static bool take(KyElfTaker *base, int descriptor, const char *path, KyElfPlace place)
{
    Hunt *hunt = (Hunt *)base;
    const char *failure = descriptor < 0 ? describe_failure(errno) : "is no ELF file, or damaged";
    KyElfFile *file = ky_elf_file_take(descriptor, path);
    if (file && belongs(hunt, file, place)) {
        keep(hunt, file);
        return true;
    }
    const bool is_other = descriptor >= 0 && is_named_like(path, hunt->path);
    if (!hunt->saw_other && (is_other || (place == KY_ELF_AT_OWN_PATH && hunt->miss.count == 0))) {
        ky_text_reset(&hunt->miss);
        ky_text_printf(&hunt->miss, "%s %s", path, file && is_other ? "is another build" : failure);
        hunt->saw_other = is_other;
    }
    ky_elf_file_close(file);
    return false;
}

/* The path of a name in the folder where the file really is, or was. */
static char *path_beside(const KyElfFile *file, const char *subfolder, const char *name)
{
    char link[48], path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/thread-self/fd/%d", file->descriptor);
    const char *slash = readlink(link, path, sizeof path - 1) > 0 ? strrchr(path, '/') : NULL;
    return ky_strdup_printf("%.*s/%s%s", slash ? (int)(slash - path) : 0, path, subfolder, name);
}

static void follow_debug_link(Hunt *hunt)
{
    KyElfLink link;
    if (hunt->base.is_satisfied || !hunt->files.code ||
        !ky_elf_read_link(hunt->files.code, ".gnu_debuglink", &link) || strchr(link.name, '/'))
        return;
    char *paths[] = {path_beside(hunt->files.code, "", link.name),
                     path_beside(hunt->files.code, ".debug/", link.name)};
    for (size_t i = 0; i < KY_COUNT_OF(paths); i++) {
        ky_elf_search_places(hunt->finder->search, paths[i], "", &hunt->base);
        free(paths[i]);
    }
}

static void ask_servers(Hunt *hunt, const char *kind)
{
    if (!hunt->base.is_satisfied && !hunt->server_failure && !hunt->spares_servers)
        hunt->server_failure =
            ky_debuginfod_fetch(hunt->finder->debuginfod, hunt->identity, kind, &hunt->base);
}

/* Without it, lines would be given to the wrong functions. */
static void find_dwz_file(Hunt *hunt)
{
    KyElfFile *file = ky_elf_files_best(&hunt->files);
    KyElfLink link;
    if (!file || !file->has_dwarf || !ky_elf_read_link(file, ".gnu_debugaltlink", &link))
        return;
    KyElfIdentity identity = {""};
    for (size_t i = 0; i < link.check_bytes && 2 * i + 2 < sizeof identity.text; i++)
        snprintf(identity.text + 2 * i, 3, "%02x", link.check[i]);
    char *path = link.name[0] == '/' ? ky_strdup(link.name) : path_beside(file, "", link.name);
    Hunt other = {{take, false},
                  hunt->finder,
                  path,
                  identity.text,
                  .needs_only_dwarf = true,
                  .spares_servers = hunt->spares_servers};
    ky_elf_search_places(hunt->finder->search, path, identity.text, &other.base);
    ask_servers(&other, "debuginfo");

    KyElfFile **found = other.files.debug ? &other.files.debug : &other.files.code;
    if (*found && !(*found)->dwarf_obstacle) {
        hunt->files.shared = *found;
        *found = NULL;
    } else {
        ky_elf_file_give_up_dwarf(file, "needs its dwz file");
    }
    ky_elf_files_clear(&other.files);
    ky_text_clear(&other.miss);
    free(path);
}

static bool is_running(const KyModuleId *module)
{
    return module->identity[0] != '\0' &&
           strcmp(ky_elf_system_identity(module->path).text, module->identity) == 0;
}

static bool read_segments(Hunt *hunt)
{
    KyElfFile *file = hunt->files.code ? hunt->files.code : hunt->files.debug;
    if (file && strcmp(hunt->path, "[kernel]") == 0)
        ky_elf_read_kernel_segment(file, &hunt->files.segments);
    else if (file)
        ky_elf_read_segments(file, &hunt->files.segments);
    return hunt->files.segments.count > 0;
}

static void find_files(Hunt *hunt, const KyModuleId *module)
{
    const KySymbolSearch *search = hunt->finder->search;
    const bool is_own_vdso = strcmp(module->path, "[vdso]") == 0 && is_running(module);
    const int mapped = is_own_vdso ? ky_elf_open_vdso()
                                   : ky_mapped_files_open(search->mapped_files, module->identity);
    if (mapped >= 0)
        take(&hunt->base, mapped, module->path, KY_ELF_IN_FOLDER);
    ky_elf_search_places(search, module->path, module->identity, &hunt->base);
    follow_debug_link(hunt);
    if (quality_of(ky_elf_files_best(&hunt->files)) < KY_SYMBOLS_LINES)
        ask_servers(hunt, "debuginfo");
    if (!read_segments(hunt) && hunt->files.debug) {
        ask_servers(hunt, "executable");
        read_segments(hunt);
    }
    find_dwz_file(hunt);
}

static void explain(const Hunt *hunt, KyText *shortfall)
{
    const KyElfFile *best = ky_elf_files_best(&hunt->files);
    const char *miss = ky_text_string(&hunt->miss);
    const KyStrings *paths = hunt->finder->search->paths;
    const char *absence = *miss ? miss : "it is of another system";
    if (!best && hunt->identity[0] == '\0')
        ky_text_append(shortfall, "the trace does not identify it; name its file with --symbols");
    else if (hunt->server_failure && quality_of(best) < KY_SYMBOLS_FUNCTIONS)
        ky_text_printf(shortfall, "%s; debuginfod: %s", best ? "stripped" : absence,
                       hunt->server_failure);
    else if (!best)
        ky_text_printf(shortfall, "%s; name the right file with --symbols", absence);
    else if (hunt->files.segments.count == 0 && best->has_code)
        ky_text_printf(shortfall, "%s is damaged", best->name);
    else if (hunt->files.segments.count == 0)
        ky_text_printf(shortfall, "%s needs the module itself; add that with --symbols",
                       best->name);
    else if (best->dwarf_obstacle)
        ky_text_printf(shortfall, "the DWARF of %s %s", best->name, best->dwarf_obstacle);
    else if (best->quality < KY_SYMBOLS_FUNCTIONS && hunt->saw_other)
        ky_text_printf(shortfall, "stripped, and %s", miss);
    else if (best->quality < KY_SYMBOLS_FUNCTIONS && hunt->path[0] == '[')
        ky_text_append(shortfall, "the kernel names no others");
    else if (best->quality < KY_SYMBOLS_FUNCTIONS && paths && paths->count > 0)
        ky_text_append(shortfall, "stripped, and --symbols has nothing for this build");
    else if (best->quality < KY_SYMBOLS_FUNCTIONS)
        ky_text_append(shortfall, "stripped; install its debug package, or use --symbols");
}

static KySymbolSource *open_files(KyElfFinder *finder, const KyModuleId *module,
                                  bool spares_servers, KyText *shortfall)
{
    Hunt hunt = {{take, false},
                 finder,
                 module->path,
                 .identity = module->identity,
                 .spares_servers = spares_servers};
    find_files(&hunt, module);
    explain(&hunt, shortfall);
    KySymbolSource *source = NULL;
    if (hunt.files.segments.count > 0 && ky_elf_files_best(&hunt.files)->quality > KY_SYMBOLS_NONE)
        source = ky_elf_source_take(&hunt.files);
    ky_elf_files_clear(&hunt.files);
    ky_text_clear(&hunt.miss);
    return source;
}

static KySymbolSource *open_kernel(KyElfFinder *finder, const KyModuleId *module, KyText *shortfall)
{
    /* A recorder that cannot see the kernel's base gives it the whole region where it may be. */
    const uint64_t region_bytes = UINT64_C(1) << 30;
    if (module->size_bytes >= region_bytes) {
        ky_text_append(shortfall,
                       "the kernel hid its addresses; record with --elevate or as root, with "
                       "kernel.kptr_restrict below 2");
        return NULL;
    }
    KySymbolSource *running = NULL;
    if (is_running(module))
        running = ky_kernel_symbols_open(finder->kernel, module->path, module->identity, shortfall);
    else
        ky_text_append(shortfall, module->identity[0] ? "another kernel is running"
                                                      : "the trace does not identify it");

    /* The DWARF of vmlinux is so large that it replaces the list only when asked for. Its download
     * would keep a recording from all other names. */
    const KyStrings *paths = finder->search->paths;
    if (strcmp(module->path, "[kernel]") != 0 || (running && (!paths || paths->count == 0)))
        return running;
    KyText file_shortfall = {0};
    const bool is_recording = finder->search->mapped_files != NULL;
    KySymbolSource *file = open_files(finder, module, running && is_recording, &file_shortfall);
    ky_text_clear(&file_shortfall);
    if (!file && !running && !strchr(ky_text_string(shortfall), ';'))
        ky_text_append(shortfall, "; name its vmlinux with --symbols");
    if (!file)
        return running;
    ky_text_reset(shortfall);
    ky_symbol_source_close(running);
    return file;
}

KySymbolSource *ky_elf_finder_open(KyElfFinder *finder, const KyModuleId *module, KyText *shortfall)
{
    const bool is_in_kernel = module->path[0] == '[' && strcmp(module->path, "[vdso]") != 0;
    return is_in_kernel ? open_kernel(finder, module, shortfall)
                        : open_files(finder, module, false, shortfall);
}
