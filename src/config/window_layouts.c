/* The part of window_layouts.h that needs no file. */
#include "config/window_layouts.h"

#include <string.h>

KyWindowLayout *ky_window_layouts_get(KyWindowLayouts *layouts, const char *name)
{
    for (size_t i = 0; i < layouts->count; i++) {
        if (strcmp(layouts->items[i].name, name) == 0)
            return &layouts->items[i];
    }
    KY_ARRAY_PUSH(layouts, (KyWindowLayout){.name = ky_strdup(name)});
    return &layouts->items[layouts->count - 1];
}

KyDivider *ky_window_layout_get_divider(KyWindowLayout *layout, const char *name)
{
    for (size_t i = 0; i < layout->dividers.count; i++) {
        if (strcmp(layout->dividers.items[i].name, name) == 0)
            return &layout->dividers.items[i];
    }
    KY_ARRAY_PUSH(&layout->dividers, (KyDivider){.name = ky_strdup(name)});
    return &layout->dividers.items[layout->dividers.count - 1];
}

void ky_window_layout_init_copy(KyWindowLayout *layout, const KyWindowLayout *original)
{
    *layout = (KyWindowLayout){ky_strdup(original->name), original->width, original->height,
                               original->is_maximized, .page = NULL};
    ky_string_set(&layout->page, original->page);
    for (size_t i = 0; i < original->dividers.count; i++) {
        KyDivider divider = original->dividers.items[i];
        divider.name = ky_strdup(divider.name);
        KY_ARRAY_PUSH(&layout->dividers, divider);
    }
}

void ky_window_layout_clear(KyWindowLayout *layout)
{
    for (size_t i = 0; i < layout->dividers.count; i++)
        free(layout->dividers.items[i].name);
    KY_ARRAY_CLEAR(&layout->dividers);
    free(layout->name);
    free(layout->page);
}

void ky_window_layouts_clear(KyWindowLayouts *layouts)
{
    for (size_t i = 0; i < layouts->count; i++)
        ky_window_layout_clear(&layouts->items[i]);
    KY_ARRAY_CLEAR(layouts);
}
