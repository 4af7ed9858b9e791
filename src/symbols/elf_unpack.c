/* The ELF file's part for compressed sections. */
#include <inttypes.h>
#include <libdeflate.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/map.h"
#include "base/text.h"
#include "symbols/elf_file.h"

enum { MAX_DEFLATE_RATIO = 1032, SMALLEST_CACHED_BYTES = 64 * 1024 };

/* Pages cost a third less when they are all asked for at once. Huge ones can cost far more, in a
 * virtual machine that hands free memory back to its host. */
static void *allocate_touched(size_t bytes)
{
    void *memory;
    if (posix_memalign(&memory, (size_t)getpagesize(), bytes) != 0)
        return NULL;
#ifdef MADV_POPULATE_WRITE
    madvise(memory, bytes, MADV_POPULATE_WRITE);
#endif
    return memory;
}

static void *inflate_section(const KyElfFile *file, const Elf_Data *packed, uint64_t bytes)
{
    const size_t head_bytes = gelf_fsize(file->elf, ELF_T_CHDR, 1, EV_CURRENT);
    if (packed->d_size <= head_bytes || bytes == 0 || bytes > KY_ELF_MAX_BYTES ||
        bytes / MAX_DEFLATE_RATIO > packed->d_size)
        return NULL;
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    void *contents = inflater ? allocate_touched(bytes) : NULL;
    if (contents && libdeflate_zlib_decompress(inflater, (const char *)packed->d_buf + head_bytes,
                                               packed->d_size - head_bytes, contents, bytes,
                                               NULL) != LIBDEFLATE_SUCCESS) {
        free(contents);
        contents = NULL;
    }
    libdeflate_free_decompressor(inflater);
    return contents;
}

static void *inflate_and_hold(KyElfFile *file, const KyElfSection *section, uint64_t bytes)
{
    const Elf_Data *packed = ky_elf_section_data(section);
    void *contents = packed ? inflate_section(file, packed, bytes) : NULL;
    if (contents)
        KY_ARRAY_PUSH(&file->unpacked, contents);
    return contents;
}

/* Any program can claim another's build id, but not its inode and the time of its last change. */
static char *identify(const KyElfFile *file, const KyElfSection *section)
{
    struct stat status;
    if (fstat(file->descriptor, &status) != 0)
        return NULL;
    return ky_strdup_printf("%jx %jx %jx.%lx %zx", (uintmax_t)status.st_dev,
                            (uintmax_t)status.st_ino, (uintmax_t)status.st_ctim.tv_sec,
                            status.st_ctim.tv_nsec, elf_ndxscn(section->handle));
}

/* A system's debug files are read by every recording, and what a build makes only by one. */
static void *contents_of(KyElfFile *file, const KyElfSection *section, uint64_t bytes)
{
    char *identity =
        !file->has_code && bytes >= SMALLEST_CACHED_BYTES ? identify(file, section) : NULL;
    if (!identity)
        return inflate_and_hold(file, section, bytes);
    char *name =
        ky_strdup_printf("%016" PRIx64 ".section", ky_hash_bytes(identity, strlen(identity)));
    KyCacheFile cached = {0};
    if (ky_cache_file_load(&cached, name, identity))
        KY_ARRAY_PUSH(&file->cached, cached);
    void *contents = cached.bytes == bytes ? cached.data : inflate_and_hold(file, section, bytes);
    if (contents && contents != cached.data)
        ky_cache_file_save(name, identity, contents, bytes);
    free(name);
    free(identity);
    return contents;
}

/* libelf reads a section the first time that it is asked for, unless it is said to be empty. */
static bool replace_contents(KyElfSection *section, void *contents, uint64_t bytes)
{
    GElf_Shdr header = section->header;
    header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
    header.sh_size = 0;
    Elf_Data *data =
        gelf_update_shdr(section->handle, &header) ? elf_getdata(section->handle, NULL) : NULL;
    Elf_Data *raw = data ? elf_rawdata(section->handle, NULL) : NULL;
    header.sh_size = bytes;
    if (!raw || !gelf_update_shdr(section->handle, &header))
        return false;
    section->header = header;

    /* libdw asks for one or the other, depending on its version. */
    *raw = *data = (Elf_Data){contents, ELF_T_BYTE, EV_CURRENT, bytes, .d_align = 1};
    return true;
}

void ky_elf_unpack_section(KyElfFile *file, KyElfSection *section)
{
    const KyElfCompression compression = ky_elf_compression(file, section);
    void *contents = compression.type == ELFCOMPRESS_ZLIB
                         ? contents_of(file, section, compression.unpacked_bytes)
                         : NULL;
    if (contents && !replace_contents(section, contents, compression.unpacked_bytes))
        gelf_update_shdr(section->handle, &section->header);
}
