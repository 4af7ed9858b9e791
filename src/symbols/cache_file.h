/* Bytes that took long to make, kept in the user's cache of symbols. Private to this folder.
 *
 * A file is this user's alone. One that is damaged, of another identity or format, or that anyone
 * else could have written, does not load. Nothing is saved in another user's folder.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* No more than this is kept in one file, and in all of them. Those unused for longest make room. */
enum { KY_CACHE_FILE_MAX_BYTES = 64 << 20, KY_CACHE_MAX_BYTES = 256 << 20 };

typedef struct {
    uint8_t *data; /* aligned for any type; changes stay in this process */
    size_t bytes;
} KyCacheFile;

bool ky_cache_file_load(KyCacheFile *file, const char *name, const char *identity);
void ky_cache_file_clear(KyCacheFile *file); /* accepts a zeroed one */

void ky_cache_file_save(const char *name, const char *identity, const void *data, size_t bytes);
