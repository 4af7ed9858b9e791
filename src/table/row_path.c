#include "table/row_path.h"

#include <string.h>

#include "base/text.h"
#include "table/path_hash.h"

void ky_row_path_add(KyRowPath *path, const char *column, const char *value)
{
    KY_ARRAY_PUSH(&path->steps, (KyPathStep){ky_strdup(column), value ? ky_strdup(value) : NULL});
}

void ky_row_path_reverse(KyRowPath *path)
{
    for (size_t i = 0, count = path->steps.count; i < count / 2; i++) {
        const KyPathStep step = path->steps.items[i];
        path->steps.items[i] = path->steps.items[count - 1 - i];
        path->steps.items[count - 1 - i] = step;
    }
}

void ky_row_path_init_copy(KyRowPath *path, const KyRowPath *original)
{
    *path = (KyRowPath){.frames = original->frames};
    for (size_t i = 0; i < original->steps.count; i++)
        ky_row_path_add(path, original->steps.items[i].column, original->steps.items[i].value);
}

void ky_row_path_clear(KyRowPath *path)
{
    for (size_t i = 0; i < path->steps.count; i++) {
        free(path->steps.items[i].column);
        free(path->steps.items[i].value);
    }
    KY_ARRAY_CLEAR(&path->steps);
}

void ky_row_paths_init_copy(KyRowPaths *paths, const KyRowPaths *original)
{
    *paths = (KyRowPaths){0};
    for (size_t i = 0; i < original->count; i++) {
        KyRowPath path;
        ky_row_path_init_copy(&path, &original->items[i]);
        KY_ARRAY_PUSH(paths, path);
    }
}

void ky_row_paths_clear(KyRowPaths *paths)
{
    for (size_t i = 0; i < paths->count; i++)
        ky_row_path_clear(&paths->items[i]);
    KY_ARRAY_CLEAR(paths);
}

bool ky_row_path_equal(const KyRowPath *a, const KyRowPath *b)
{
    if (a->steps.count != b->steps.count || a->frames != b->frames)
        return false;
    for (size_t i = 0; i < a->steps.count; i++) {
        const KyPathStep *left = &a->steps.items[i], *right = &b->steps.items[i];
        const bool has_values = left->value && right->value;
        if (!ky_equal_ignoring_case(left->column, right->column) ||
            (has_values ? strcmp(left->value, right->value) != 0 : left->value != right->value))
            return false;
    }
    return true;
}

uint64_t ky_row_path_hash_step(uint64_t hash, const char *column, const char *value)
{
    return ky_path_hash_join(hash, ky_hash_ignoring_case(column), ky_path_value_hash(value));
}

uint64_t ky_row_path_hash(const KyRowPath *path)
{
    uint64_t hash = KY_EMPTY_PATH_HASH;
    for (size_t i = 0; i < path->steps.count; i++)
        hash = ky_row_path_hash_step(hash, path->steps.items[i].column, path->steps.items[i].value);
    return hash;
}
