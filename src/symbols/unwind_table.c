#include "symbols/unwind_table.h"

#include "base/key_sort.h"
#include "symbols/unwind_entry.h"

/* A pointer's encoding is a format in the low four bits, and above them what it counts from. */
enum { FORMAT_MASK = 0x0F, FROM_ITSELF = 0x10 };
enum { NATIVE, ULEB, U16, U32, U64, SLEB = 9, I16, I32, I64 };

enum { MAX_AUGMENTATION_BYTES = 16 };

static uint64_t read_value(KyReader *reader, uint8_t encoding)
{
    switch (encoding & FORMAT_MASK) {
    case ULEB:
    case SLEB:
        return ky_unwind_read_number(reader, (encoding & FORMAT_MASK) == SLEB);
    case U16:
        return ky_read_u16(reader);
    case I16:
        return (uint64_t)(int16_t)ky_read_u16(reader);
    case U32:
        return ky_read_u32(reader);
    case I32:
        return (uint64_t)ky_read_i32(reader);
    case NATIVE:
    case U64:
    case I64:
        return ky_read_u64(reader);
    default:
        reader->failed = true;
        return 0;
    }
}

static uint64_t read_pointer(KyReader *reader, uint8_t encoding, uint64_t own_address)
{
    reader->failed |= encoding > (FROM_ITSELF | FORMAT_MASK);
    return read_value(reader, encoding) + (encoding & FROM_ITSELF ? own_address : 0);
}

uint64_t ky_unwind_table_locate(KyReader header, uint64_t header_address)
{
    const uint8_t version = ky_read_u8(&header), encoding = ky_read_u8(&header);
    ky_read_u16(&header); /* the encodings of its own table */
    const uint64_t address = read_pointer(&header, encoding, header_address + 4);
    return version == 1 && !header.failed ? address : 0;
}

/* What follows an entry's length. It is empty at the end of the section. */
static KyReader entry_at(const KyUnwindTable *table, size_t offset)
{
    KyReader reader = ky_reader(table->section, table->section_bytes);
    ky_read_bytes(&reader, offset);
    const uint32_t bytes = ky_read_u32(&reader);
    return ky_reader(reader.at, bytes <= reader.left_bytes ? bytes : 0);
}

static bool read_augmentation(const char *letters, KyReader data, KyUnwindEntry *entry)
{
    for (; *letters; letters++) {
        if (*letters == 'R')
            entry->pointer_encoding = ky_read_u8(&data);
        else if (*letters == 'S')
            entry->is_signal_frame = true;
        else if (*letters == 'P')
            read_value(&data, ky_read_u8(&data)); /* the personality routine */
        else if (*letters == 'L')
            ky_read_u8(&data); /* how exception tables are pointed to */
        else
            return false;
    }
    return !data.failed;
}

static bool read_common_entry(KyReader reader, KyUnwindEntry *entry)
{
    const uint32_t id = ky_read_u32(&reader);
    const uint8_t version = ky_read_u8(&reader);
    if (id != 0 || (version != 1 && version != 3) ||
        !memchr(reader.at, 0, KY_MIN(reader.left_bytes, MAX_AUGMENTATION_BYTES)))
        return false;
    const char *letters = ky_read_string(&reader);
    *entry = (KyUnwindEntry){.has_extra_data = letters[0] == 'z'};
    entry->code_unit = ky_unwind_read_number(&reader, false);
    entry->data_unit = ky_unwind_read_number(&reader, true);
    entry->return_column =
        version == 1 ? ky_read_u8(&reader) : ky_unwind_read_number(&reader, false);
    if (letters[0] && (!entry->has_extra_data ||
                       !read_augmentation(letters + 1, ky_unwind_read_block(&reader), entry)))
        return false;
    entry->first_instructions = reader;
    return !reader.failed;
}

/* Fails also for a common entry. */
static bool read_entry(const KyUnwindTable *table, size_t offset, KyUnwindEntry *entry)
{
    KyReader reader = entry_at(table, offset);
    const uint32_t back_bytes = ky_read_u32(&reader);
    if (back_bytes == 0 || back_bytes > offset + 4 ||
        !read_common_entry(entry_at(table, offset + 4 - back_bytes), entry))
        return false;
    entry->start =
        read_pointer(&reader, entry->pointer_encoding, table->section_address + offset + 8);
    entry->size_bytes = read_value(&reader, entry->pointer_encoding);
    if (entry->has_extra_data)
        ky_unwind_read_block(&reader);
    entry->instructions = reader;
    return !reader.failed && entry->size_bytes > 0 && entry->size_bytes <= UINT32_MAX;
}

/* The linker's own index is not used, since static programs lack it. */
void ky_unwind_table_take(KyUnwindTable *table, uint8_t *section, size_t bytes, uint64_t address)
{
    *table = (KyUnwindTable){.section_bytes = bytes, .section_address = address};
    table->section = section;
    for (size_t offset = 0, length; (length = entry_at(table, offset).left_bytes) > 0;
         offset += 4 + length) {
        KyUnwindEntry entry;
        if (read_entry(table, offset, &entry)) {
            KY_ARRAY_PUSH(
                &table->functions,
                (KyUnwindFunction){entry.start, (uint32_t)entry.size_bytes, (uint32_t)offset});
        }
    }
    ky_sort_by_key(table->functions.items, table->functions.count, sizeof(KyUnwindFunction),
                   offsetof(KyUnwindFunction, start));
}

void ky_unwind_table_clear(KyUnwindTable *table)
{
    free(table->section);
    free(table->functions.items);
    *table = (KyUnwindTable){0};
}

const KyUnwindFunction *ky_unwind_table_function(const KyUnwindTable *table, uint64_t address)
{
    size_t low = 0;
    for (size_t high = table->functions.count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (table->functions.items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 ? &table->functions.items[low - 1] : NULL;
}

bool ky_unwind_table_rule(const KyUnwindTable *table, uint64_t address, KyUnwindRule *rule)
{
    const KyUnwindFunction *function = ky_unwind_table_function(table, address);
    KyUnwindEntry entry;
    return function && address - function->start < function->size_bytes &&
           read_entry(table, function->entry_offset, &entry) &&
           ky_unwind_entry_rule(&entry, table->section, address, rule);
}
