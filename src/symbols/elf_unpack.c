/* The ELF file's part for compressed sections. */
#include <libdeflate.h>
#include <sys/mman.h>
#include <unistd.h>

#include "symbols/elf_file.h"

enum { MAX_DEFLATE_RATIO = 1032 };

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

void ky_elf_unpack_section(KyElfFile *file, KyElfSection *section)
{
    GElf_Chdr compression;
    Elf_Data *data =
        section->header.sh_flags & SHF_COMPRESSED ? ky_elf_section_data(section) : NULL;
    Elf_Data *raw = data ? elf_rawdata(section->handle, NULL) : NULL;
    if (!raw || !gelf_getchdr(section->handle, &compression) ||
        compression.ch_type != ELFCOMPRESS_ZLIB)
        return;
    void *contents = inflate_section(file, data, compression.ch_size);
    GElf_Shdr header = section->header;
    header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
    header.sh_size = compression.ch_size;
    if (!contents || !gelf_update_shdr(section->handle, &header)) {
        free(contents);
        return;
    }
    section->header = header;
    KY_ARRAY_PUSH(&file->unpacked, contents);

    /* libdw asks for one or the other, depending on its version. */
    *raw = *data = (Elf_Data){contents, ELF_T_BYTE, EV_CURRENT, header.sh_size, .d_align = 1};
}
