#include "symbols/cache_file.h"
#include "symbols/kernel_symbols.h"

#include <fcntl.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "tests/support/support.h"

static KyText shortfall;
static const char *identity = "";

static KySymbolSource *open_in(const char *kallsyms, const char *modules, const char *name)
{
    ky_test_write("proc/kallsyms", kallsyms, strlen(kallsyms));
    ky_test_write("proc/modules", modules, strlen(modules));
    KyKernelSymbols *symbols = ky_kernel_symbols_new(ky_test_path("proc"), NULL);
    ky_text_reset(&shortfall);
    KySymbolSource *source = ky_kernel_symbols_open(symbols, name, identity, &shortfall);
    ky_kernel_symbols_unref(symbols);
    return source;
}

static const char *name_at(KySymbolSource *source, uint64_t offset)
{
    static KySymbol symbol;
    return source->look_up(source, offset, &symbol) ? symbol.places.items[0].function : "";
}

static const char kallsyms[] = "0000000000000000 A fixed_percpu_data\n"
                               "ffffffff9a000000 T _stext\n"
                               "ffffffff9a000000 T startup_64\n"
                               "ffffffff9a000100 t walk.isra.0\n"
                               "ffffffff9a000200 T __memcpy\n"
                               "ffffffff9a000200 T memcpy\n"
                               "ffffffff9a000300 T _etext\n"
                               "ffffffff9a000400 D jiffies\n"
                               "ffffffffc0500080 t ext4_write\t[ext4]\n"
                               "ffffffffc0500000 t ext4_read\t[ext4]\n"
                               "ffffffffc0400000 t ext_other\t[ext]\n";
static const char modules[] = "ext4 4096 1 - Live 0xffffffffc0500000\n"
                              "ext 4096 0 - Live 0xffffffffc0400000 (OE)\n";

TEST(the_kernel_counts_from_its_text_and_ends_with_it)
{
    KySymbolSource *kernel = open_in(kallsyms, modules, "[kernel]");
    assert_string_equal(name_at(kernel, 0xff), "startup_64");
    assert_string_equal(name_at(kernel, 0x100), "walk");
    assert_string_equal(name_at(kernel, 0x2ff), "memcpy");
    assert_string_equal(name_at(kernel, 0x300), "");
    ky_symbol_source_close(kernel);
}

TEST(a_module_counts_from_where_it_is_loaded_now)
{
    KySymbolSource *module = open_in(kallsyms, modules, "[ext4]");
    assert_string_equal(name_at(module, 0x7f), "ext4_read");
    assert_string_equal(name_at(module, 0x80), "ext4_write");
    assert_string_equal(name_at(module, 4096), "");
    ky_symbol_source_close(module);
    assert_null(open_in(kallsyms, modules, "[xfs]"));
}

TEST(hidden_addresses_are_explained)
{
    assert_null(open_in("0000000000000000 T _stext\n", "", "[kernel]"));
    assert_contains(ky_text_string(&shortfall), "kptr_restrict");
    assert_null(open_in("", "ext4 4096 1 - Live 0x0000000000000000\n", "[ext4]"));
    assert_contains(ky_text_string(&shortfall), "kptr_restrict");
}

/* Another boot, whose list has nothing but the start. */
static bool is_named_from_cache(const char *build)
{
    identity = build;
    KySymbolSource *kernel = open_in("ffffffff81000000 T _stext\n", "", "[kernel]");
    const bool is_named = strcmp(name_at(kernel, 0x2ff), "memcpy") == 0;
    if (is_named) {
        assert_string_equal(name_at(kernel, 0x100), "walk");
        assert_string_equal(name_at(kernel, 0x300), "");
    }
    ky_symbol_source_close(kernel);
    identity = "";
    return is_named;
}

static const char *fill_cache(void)
{
    ky_test_write("cache/other", "", 0);
    setenv("XDG_CACHE_HOME", ky_test_path("cache"), 1);
    identity = "ab12";
    KySymbolSource *kernel = open_in(kallsyms, modules, "[kernel]");
    assert_string_equal(name_at(kernel, 0x2ff), "memcpy");
    ky_symbol_source_close(kernel);
    return ky_test_path("cache/kymo/symbols/linux/kernel.names");
}

TEST(the_cache_serves_every_boot_of_the_same_build_and_is_private)
{
    const char *path = fill_cache();
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    assert_int_equal(status.st_mode & 0777, 0600);
    assert_false(is_named_from_cache("cd34")); /* and its list, cut short, is not kept */
    assert_true(is_named_from_cache("ab12"));
    chmod(path, 0666);
    assert_false(is_named_from_cache("ab12"));
}

TEST(a_damaged_cache_is_passed_over_and_replaced)
{
    KyText whole = {0};
    assert_true(ky_file_read_all(fill_cache(), 4096, &whole, NULL));
    for (size_t i = 0; i < whole.count; i++) {
        ky_test_write("cache/kymo/symbols/linux/kernel.names", whole.items, i);
        assert_false(is_named_from_cache("ab12"));
        whole.items[i] ^= 1;
        ky_test_write("cache/kymo/symbols/linux/kernel.names", whole.items, whole.count);
        assert_false(is_named_from_cache("ab12"));
        whole.items[i] ^= 1;
    }
    fill_cache();
    assert_true(is_named_from_cache("ab12"));
    ky_text_clear(&whole);
}

TEST(root_neither_trusts_nor_writes_another_user_s_cache)
{
    enum { NOBODY = 65534 };
    const char *path = fill_cache(), *folder = ky_test_path("cache/kymo/symbols/linux");
    if (chown(path, NOBODY, NOBODY) != 0 || chown(folder, NOBODY, NOBODY) != 0)
        return; /* only root can */
    assert_false(is_named_from_cache("ab12"));
    unlink(path);
    assert_false(ky_path_exists(fill_cache()));
    assert_int_equal(chown(folder, geteuid(), getegid()), 0);
}

TEST(a_cache_beyond_the_limit_on_file_size_is_not_written)
{
    unlink(fill_cache());
    identity = "ab12";
    KySymbolSource *kernel = open_in(kallsyms, modules, "[kernel]");
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){60, usual.rlim_max});
    const char *name = name_at(kernel, 0x2ff);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_string_equal(name, "memcpy");
    ky_symbol_source_close(kernel);
    assert_false(is_named_from_cache("ab12"));
}

TEST(the_files_unused_for_longest_make_room_in_the_cache)
{
    const char *names[] = {"cache/kymo/symbols/linux/new", "cache/kymo/symbols/linux/old"};
    unlink(fill_cache());
    for (int i = 0; i < 2; i++) {
        ky_test_write(names[i], "", 0);
        const struct timespec used = {.tv_sec = 2000 - 1000 * i};
        assert_int_equal(chmod(ky_test_path(names[i]), 0600), 0);
        assert_int_equal(truncate(ky_test_path(names[i]), KY_CACHE_MAX_BYTES / 2), 0);
        assert_int_equal(
            utimensat(AT_FDCWD, ky_test_path(names[i]), (struct timespec[]){used, used}, 0), 0);
    }
    assert_true(ky_path_exists(fill_cache()));
    assert_true(ky_path_exists(ky_test_path(names[0])));
    assert_false(ky_path_exists(ky_test_path(names[1])));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cache_beyond_the_limit_on_file_size_is_not_written),
        cmocka_unit_test(the_cache_serves_every_boot_of_the_same_build_and_is_private),
        cmocka_unit_test(a_damaged_cache_is_passed_over_and_replaced),
        cmocka_unit_test(the_files_unused_for_longest_make_room_in_the_cache),
        cmocka_unit_test(root_neither_trusts_nor_writes_another_user_s_cache),
        cmocka_unit_test(the_kernel_counts_from_its_text_and_ends_with_it),
        cmocka_unit_test(a_module_counts_from_where_it_is_loaded_now),
        cmocka_unit_test(hidden_addresses_are_explained),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
