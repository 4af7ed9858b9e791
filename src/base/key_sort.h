/* Sorts structs by a 64-bit field, in linear time and several times as fast as qsort(). */
#pragma once

#include <stddef.h>

/* The field is unsigned. Items with equal keys keep their order. */
void ky_sort_by_key(void *items, size_t count, size_t item_bytes, size_t key_offset);
