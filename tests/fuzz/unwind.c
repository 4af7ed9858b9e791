/* An ELF file's .eh_frame, used to unwind. Its last bytes are the registers and the stack. */
#include <fcntl.h>

#include "symbols/elf_identity.h"
#include "symbols/unwind.h"
#include "tests/fuzz/fuzz.h"

enum { PID = 7, BASE = 0x400000, STACK = 0x7000000, WORD_COUNT = 32, MAX_FRAMES = 16 };

static bool run(const char *data, size_t bytes)
{
    uint64_t words[WORD_COUNT];
    if (bytes < sizeof words)
        return false;
    memcpy(words, data + bytes - sizeof words, sizeof words);
    KyMappedFiles *files = ky_mapped_files_new();
    const int descriptor = open(fuzz_file("module", data, bytes), O_RDONLY | O_CLOEXEC);
    const KyElfIdentity identity = ky_elf_identity(descriptor);
    ky_mapped_files_take(files, identity.text, descriptor);
    KyUnwinder *unwinder = ky_unwinder_new(files);
    ky_unwinder_map(unwinder, PID, BASE, 0x2000, 0, identity.text);

    bool has_read_rules = KY_UNWIND_ELF_MACHINE == 0; /* only they say where a stack ends */
    for (uint64_t offset = 0x1000; offset < 0x1200; offset += 13) {
        KyStackCopy copy = {.memory = (const uint8_t *)words,
                            .memory_bytes = sizeof words,
                            .chain = words,
                            .chain_count = offset % 4};
        memcpy(copy.registers, words, sizeof copy.registers);
        copy.registers[KY_REGISTER_STACK] = STACK;
        copy.registers[KY_REGISTER_PC] = BASE + offset;
        uint64_t frames[MAX_FRAMES];
        bool is_complete;
        const size_t count = ky_unwind(unwinder, PID, &copy, frames, MAX_FRAMES, &is_complete);
        FUZZ_CHECK(count >= 1 && count <= MAX_FRAMES && frames[0] == BASE + offset);
        has_read_rules |= is_complete;
    }
    ky_unwinder_free(unwinder);
    ky_mapped_files_free(files);
    return has_read_rules;
}

FUZZ_TARGET(unwind, run, 12 << 10, .round_count = 150, .files = FUZZ_LIST("samples/*.unwind"));
