#include "symbols/elf_file.h"

#include <elfutils/version.h>
#include <lzma.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/bytes.h"
#include "base/text.h"

bool ky_elf_next_section(KyElfFile *file, KyElfSection *section)
{
    size_t names = 0;
    section->handle = elf_nextscn(file->elf, section->handle);
    if (!section->handle || !gelf_getshdr(section->handle, &section->header))
        return false;
    const char *name = elf_getshdrstrndx(file->elf, &names) == 0
                           ? elf_strptr(file->elf, names, section->header.sh_name)
                           : NULL;
    section->name = name ? name : "";
    return true;
}

static bool has_contents(const KyElfSection *section)
{
    return section->header.sh_type != SHT_NOBITS && section->header.sh_size > 0;
}

bool ky_elf_find_section(KyElfFile *file, const char *name, KyElfSection *section)
{
    for (*section = (KyElfSection){0}; ky_elf_next_section(file, section);) {
        if (has_contents(section) && strcmp(section->name, name) == 0)
            return true;
    }
    return false;
}

Elf_Data *ky_elf_section_data(const KyElfSection *section)
{
    Elf_Data *data =
        section->header.sh_size <= KY_ELF_MAX_BYTES ? elf_getdata(section->handle, NULL) : NULL;
    return data && data->d_buf && data->d_size > 0 ? data : NULL;
}

const char *ky_elf_dwarf_kind(const KyElfSection *section)
{
    const char *name = section->name;
    const bool is_dwarf = ky_has_prefix(name, ".debug_") || ky_has_prefix(name, ".zdebug_");
    return is_dwarf && has_contents(section) ? strchr(name, '_') + 1 : "";
}

bool ky_elf_is_needed_dwarf(const KyElfSection *section)
{
    static const char *const kinds[] = {"info",  "abbrev",      "line",     "line_str",
                                        "str",   "ranges",      "rnglists", "addr",
                                        "types", "str_offsets", "aranges"};
    for (size_t i = 0; i < KY_COUNT_OF(kinds); i++) {
        if (strcmp(ky_elf_dwarf_kind(section), kinds[i]) == 0)
            return true;
    }
    return false;
}

KyElfCompression ky_elf_compression(const KyElfFile *file, const KyElfSection *section)
{
    const bool is_gnu = ky_has_prefix(section->name, ".z");
    uint8_t head[16] = {0};
    if (!(is_gnu || section->header.sh_flags & SHF_COMPRESSED) ||
        pread(file->descriptor, head, sizeof head, (off_t)section->header.sh_offset) < 0)
        return (KyElfCompression){0, section->header.sh_size};
    const uint8_t word_bytes = file->header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
    KyReader type = ky_reader(head, 4);
    KyReader size = ky_reader(head + (is_gnu ? strlen("ZLIB") : word_bytes), 8);
    return is_gnu ? (KyElfCompression){0, __builtin_bswap64(ky_read_u64(&size))}
                  : (KyElfCompression){ky_read_u32(&type), ky_read_pointer(&size, word_bytes)};
}

static uint64_t unpacked_bytes(KyElfFile *file, const KyElfSection *section)
{
    const KyElfCompression compression = ky_elf_compression(file, section);
#if !_ELFUTILS_PREREQ(0, 189)
    enum { ZSTD = 2 };
    if (compression.type == ZSTD)
        file->dwarf_obstacle = "is compressed with zstd, which needs elfutils 0.189";
#endif
    return compression.unpacked_bytes;
}

/* For a file that is cut short, and so has lost its sections. */
static bool has_whole_code_segment(KyElfFile *file)
{
    GElf_Phdr segment;
    for (int i = 0; i < KY_ELF_MAX_SEGMENTS && gelf_getphdr(file->elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_X &&
            (segment.p_filesz == segment.p_memsz || segment.p_flags & PF_W))
            return true;
    }
    return false;
}

static void survey(KyElfFile *file)
{
    bool has_info = false, has_lines = false, lacks_code = false;
    uint64_t dwarf_bytes = 0;
    for (KyElfSection section = {0}; ky_elf_next_section(file, &section);) {
        const uint32_t type = section.header.sh_type;
        if (type == SHT_SYMTAB || strcmp(section.name, ".gnu_debugdata") == 0)
            file->table_quality = KY_SYMBOLS_FUNCTIONS;
        else if (type == SHT_DYNSYM)
            file->table_quality = KY_MAX(file->table_quality, KY_SYMBOLS_EXPORTS);
        lacks_code |= type == SHT_NOBITS && section.header.sh_flags & SHF_EXECINSTR;
        has_info |= strcmp(ky_elf_dwarf_kind(&section), "info") == 0;
        has_lines |= strcmp(ky_elf_dwarf_kind(&section), "line") == 0;
        if (ky_elf_is_needed_dwarf(&section)) {
            const uint64_t bytes = unpacked_bytes(file, &section);
            dwarf_bytes += KY_MIN(bytes, KY_ELF_MAX_BYTES);
        }
    }
    if (dwarf_bytes >= KY_ELF_MAX_BYTES)
        file->dwarf_obstacle = "is larger than 2 GiB";
    file->has_code = !lacks_code && has_whole_code_segment(file);
    file->has_dwarf = has_info && has_lines && !file->dwarf_obstacle;
    file->quality = file->has_dwarf ? KY_SYMBOLS_LINES : file->table_quality;
}

void ky_elf_file_give_up_dwarf(KyElfFile *file, const char *reason)
{
    file->has_dwarf = false;
    file->dwarf_obstacle = reason;
    file->quality = file->table_quality;
}

/* libelf reads and unpacks a whole table for any one of its texts. */
static bool has_modest_string_tables(KyElfFile *file)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_STRTAB &&
            (header.sh_size > KY_ELF_MAX_BYTES / 2 || header.sh_flags & SHF_COMPRESSED))
            return false;
    }
    return true;
}

KyElfFile *ky_elf_file_take(int descriptor, const char *name)
{
    if (descriptor < 0)
        return NULL;
    elf_version(EV_CURRENT);
    KyElfFile *file = KY_NEW(KyElfFile);
    file->descriptor = descriptor;
    file->name = ky_strdup(name);
    file->elf = elf_begin(descriptor, ELF_C_READ, NULL);
    if (!file->elf || !gelf_getehdr(file->elf, &file->header) ||
        file->header.e_ident[EI_DATA] != ELFDATA2LSB || !has_modest_string_tables(file)) {
        ky_elf_file_close(file);
        return NULL;
    }
    survey(file);
    return file;
}

KyElfFile *ky_elf_file_from_bytes(const void *data, size_t bytes, const char *name)
{
    const int descriptor = memfd_create("kymo-elf", MFD_CLOEXEC);
    if (descriptor >= 0 && write(descriptor, data, bytes) != (ssize_t)bytes) {
        close(descriptor);
        return NULL;
    }
    return ky_elf_file_take(descriptor, name);
}

void ky_elf_file_stop_reading(KyElfFile *file)
{
    if (!file || file->descriptor < 0)
        return;
    elf_cntl(file->elf, ELF_C_FDDONE);
    close(file->descriptor);
    file->descriptor = -1;
}

void ky_elf_file_close(KyElfFile *file)
{
    if (!file)
        return;
    ky_elf_file_stop_reading(file);
    elf_end(file->elf);
    for (size_t i = 0; i < file->unpacked.count; i++)
        free(file->unpacked.items[i]);
    for (size_t i = 0; i < file->cached.count; i++)
        ky_cache_file_clear(&file->cached.items[i]);
    KY_ARRAY_CLEAR(&file->unpacked);
    KY_ARRAY_CLEAR(&file->cached);
    free(file->name);
    free(file);
}

static Elf_Data *data_of(KyElfFile *file, const char *section_name)
{
    KyElfSection section;
    return ky_elf_find_section(file, section_name, &section) ? ky_elf_section_data(&section) : NULL;
}

bool ky_elf_read_link(KyElfFile *file, const char *section_name, KyElfLink *link)
{
    const Elf_Data *data = data_of(file, section_name);
    if (!data)
        return false;
    KyReader bytes = ky_reader(data->d_buf, data->d_size);
    link->name = ky_read_string(&bytes);
    link->check = bytes.at;
    link->check_bytes = bytes.left_bytes;
    return bytes.left_bytes >= sizeof(uint32_t);
}

bool ky_elf_has_linked_crc(KyElfFile *file, const KyElfLink *link)
{
    uint8_t block[64 * 1024];
    uint32_t crc = 0;
    off_t offset = 0;
    for (ssize_t bytes; (uint64_t)offset < KY_ELF_MAX_BYTES &&
                        (bytes = pread(file->descriptor, block, sizeof block, offset)) > 0;
         offset += bytes)
        crc = lzma_crc32(block, (size_t)bytes, crc);
    return memcmp(&crc, link->check + link->check_bytes - sizeof crc, sizeof crc) == 0;
}

KyElfFile *ky_elf_open_mini_debug_info(KyElfFile *file)
{
    enum { STEP_BYTES = 256 * 1024, MAX_BYTES = 256 * 1024 * 1024 };
    const Elf_Data *packed = data_of(file, ".gnu_debugdata");
    lzma_stream stream = LZMA_STREAM_INIT;
    if (!packed || lzma_stream_decoder(&stream, MAX_BYTES, 0) != LZMA_OK)
        return NULL;
    stream.next_in = packed->d_buf;
    stream.avail_in = packed->d_size;
    KY_ARRAY(uint8_t) bytes = {0};
    lzma_ret result = LZMA_OK;
    while (result == LZMA_OK && bytes.count < MAX_BYTES) {
        KY_ARRAY_RESERVE(&bytes, bytes.count + STEP_BYTES);
        stream.next_out = bytes.items + bytes.count;
        stream.avail_out = STEP_BYTES;
        result = lzma_code(&stream, LZMA_FINISH);
        bytes.count = stream.total_out;
    }
    lzma_end(&stream);
    KyElfFile *inner = result == LZMA_STREAM_END
                           ? ky_elf_file_from_bytes(bytes.items, bytes.count, file->name)
                           : NULL;
    KY_ARRAY_CLEAR(&bytes);
    return inner;
}
