#include "symbols/address_ranges.h"

#include <stdbool.h>

/* So many new ranges are searched one by one, which spares a growing set most of its sorting. */
enum { MAX_UNSORTED = 256 };

void ky_address_ranges_add(KyAddressRanges *ranges, uint64_t start, uint64_t end, uint32_t number)
{
    if (start < end)
        KY_ARRAY_PUSH(&ranges->all, (KyAddressRange){start, end, number, 0});
}

void ky_address_ranges_clear(KyAddressRanges *ranges)
{
    KY_ARRAY_CLEAR(&ranges->all);
    ranges->sorted_count = 0;
}

static int by_start(const void *first, const void *second)
{
    const KyAddressRange *a = first, *b = second;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return (a->number < b->number) - (a->number > b->number);
}

/* Also drops what a neighbour hides wholly, or an address that is often reused would be slow. */
static void sort(KyAddressRanges *ranges)
{
    KyAddressRange *items = ranges->all.items;
    size_t ordered_count = 1;
    while (ordered_count < ranges->all.count &&
           by_start(&items[ordered_count - 1], &items[ordered_count]) <= 0)
        ordered_count++;
    if (ordered_count < ranges->all.count)
        qsort(items, ranges->all.count, sizeof *items, by_start);
    uint32_t count = 0;
    for (size_t i = 0; i < ranges->all.count; i++) {
        KyAddressRange range = items[i];
        range.outer = count;
        while (range.outer > 0 && items[range.outer - 1].end <= range.start)
            range.outer = items[range.outer - 1].outer;
        const bool is_hidden = range.outer > 0 && items[range.outer - 1].end >= range.end &&
                               items[range.outer - 1].number >= range.number;
        if (!is_hidden)
            items[count++] = range;
    }
    ranges->sorted_count = ranges->all.count = count;
}

static const KyAddressRange *winner(const KyAddressRange *best, const KyAddressRange *range,
                                    uint64_t address)
{
    const bool holds = range->start <= address && address < range->end;
    return holds && (!best || range->number > best->number) ? range : best;
}

const KyAddressRange *ky_address_ranges_find(KyAddressRanges *ranges, uint64_t address)
{
    if (ranges->all.count - ranges->sorted_count > MAX_UNSORTED + ranges->sorted_count / 64)
        sort(ranges);
    const KyAddressRange *items = ranges->all.items, *best = NULL;
    for (size_t i = ranges->sorted_count; i < ranges->all.count; i++)
        best = winner(best, &items[i], address);

    size_t low = 0, high = ranges->sorted_count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    for (size_t place = low; place > 0; place = items[place - 1].outer)
        best = winner(best, &items[place - 1], address);
    return best;
}
