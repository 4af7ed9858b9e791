#include "tests/fuzz/fuzz.h"

#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "tests/fuzz/targets.h"
#include "tests/support/folder.h"

#define DECLARE(name) extern const FuzzTarget fuzz_##name##_target;
#define POINT_AT(name) &fuzz_##name##_target,
FUZZ_TARGETS(DECLARE)
static const FuzzTarget *const targets[] = {FUZZ_TARGETS(POINT_AT) NULL};

bool fuzz_is_thorough;
static void (*take_seed)(const void *data, size_t bytes);
static size_t max_seed_bytes;

void fuzz_fail(const char *what, const char *file, int line)
{
    fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, what);
    abort();
}

bool fuzz_outcome(bool is_taken, const KyError *error)
{
    FUZZ_CHECK(is_taken || (error->code != KY_ERROR_NONE && error->message[0]));
    return is_taken;
}

void fuzz_touch(const char *text)
{
    static volatile size_t length;
    length += text ? strlen(text) : 0;
}

/* In place, since some file systems flush a file that is emptied and written again. */
const char *fuzz_file(const char *name, const void *data, size_t bytes)
{
    FUZZ_CHECK(!strchr(name, '/') || ky_path_make_parents(name, NULL));
    const int file = open(name, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    FUZZ_CHECK(file >= 0 && (bytes == 0 || write(file, data, bytes) == (ssize_t)bytes));
    FUZZ_CHECK(ftruncate(file, (off_t)bytes) == 0 && close(file) == 0);
    return name;
}

KyStrings fuzz_split(const char *text, char separator)
{
    KyStrings parts = {0};
    for (const char *end = text; *end; text = end + 1) {
        end = strchrnul(text, separator);
        KY_ARRAY_PUSH(&parts, ky_strndup(text, (size_t)(end - text)));
    }
    return parts;
}

void fuzz_seed(const void *data, size_t bytes)
{
    take_seed(data, KY_MIN(bytes, max_seed_bytes));
}

void fuzz_seed_file(const char *path)
{
    KyText text = {0};
    FUZZ_CHECK(ky_file_read_all(path, SIZE_MAX / 2, &text, NULL));
    fuzz_seed(ky_text_string(&text), text.count);
    ky_text_clear(&text);
}

void fuzz_each_file(const char *pattern, void (*take)(const char *path))
{
    const bool is_shared = ky_has_prefix(pattern, "shared/");
    const char *root = getenv(is_shared                            ? "KYMO_SHARED"
                              : ky_has_prefix(pattern, "samples/") ? "KYMO_SAMPLES"
                                                                   : "KYMO_SOURCE");
    FUZZ_CHECK(root);
    char *whole = ky_strdup_printf("%s%s", root, strchr(pattern, '/'));
    glob_t found = {0};
    if (glob(whole, GLOB_BRACE, NULL, &found) != 0 && (!is_shared || getenv("CI")))
        fuzz_fail(whole, __FILE__, __LINE__);
    for (size_t i = 0; i < found.gl_pathc; i++)
        take(found.gl_pathv[i]);
    globfree(&found);
    free(whole);
}

void fuzz_list_seeds(const FuzzTarget *target, bool is_thorough,
                     void (*take)(const void *data, size_t bytes))
{
    fuzz_is_thorough = is_thorough;
    take_seed = take;
    max_seed_bytes = target->max_bytes;
    for (const char *const *text = target->texts; text && *text; text++)
        fuzz_seed(*text, strlen(*text));
    for (const char *const *pattern = target->files; pattern && *pattern; pattern++)
        fuzz_each_file(*pattern, fuzz_seed_file);
    if (target->make_seeds)
        target->make_seeds();
}

const FuzzTarget *fuzz_target_at(size_t index)
{
    return targets[index];
}

const FuzzTarget *fuzz_begin(const char *name)
{
    const char *folder = ky_test_folder();
    FUZZ_CHECK(chdir(folder) == 0);
    for (const char *const *variable =
             FUZZ_LIST("HOME", "TMPDIR", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME");
         *variable; variable++)
        setenv(*variable, folder, 1);
    for (size_t i = 0; targets[i]; i++) {
        if (strcmp(targets[i]->name, name) == 0)
            return targets[i];
    }
    fprintf(stderr, "there is no fuzz target '%s'\n", name);
    exit(2);
}

bool fuzz_run(const FuzzTarget *target, const void *data, size_t bytes)
{
    /* Of the exact size, so that reading one byte more is seen. */
    bytes = target->is_text && bytes > 0 ? strnlen(data, bytes) : bytes;
    char *copy = ky_alloc(bytes + target->is_text, 1);
    if (bytes > 0)
        memcpy(copy, data, bytes);
    const bool is_taken = target->run(copy, bytes);
    free(copy);
    return is_taken;
}
