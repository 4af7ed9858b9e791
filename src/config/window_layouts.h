/* How each kind of window was left, in the folder of settings. It is shared between processes and
 * threads as settings.h describes.
 */
#pragma once

#include <stdbool.h>

#include "base/error.h"
#include "base/memory.h"

#define KY_WINDOW_LAYOUTS_FILE_NAME "windows.json"

enum { KY_WINDOW_LAYOUTS_VERSION = 1 };

/* Where the user put the divider between two panes, in pixels. */
typedef struct {
    char *name;
    int position, extent; /* the second is the size of both panes together at that time */
} KyDivider;

typedef struct {
    char *name;        /* of the kind of window */
    int width, height; /* when it is not maximised; 0 for the usual */
    bool is_maximized;
    char *page; /* or NULL */
    KY_ARRAY(KyDivider) dividers;
} KyWindowLayout;

typedef KY_ARRAY(KyWindowLayout) KyWindowLayouts;

/* Initialises the layouts either way: after a failure, to none. */
bool ky_window_layouts_read(KyWindowLayouts *layouts, KyError *error);
void ky_window_layouts_clear(KyWindowLayouts *layouts);

/* Replaces the layout of that name, and leaves the others as the file has them. */
bool ky_window_layout_save(const KyWindowLayout *layout, KyError *error);

/* Both add an empty one if there is none of that name. Valid until the next is added. */
KyWindowLayout *ky_window_layouts_get(KyWindowLayouts *layouts, const char *name);
KyDivider *ky_window_layout_get_divider(KyWindowLayout *layout, const char *name);

void ky_window_layout_init_copy(KyWindowLayout *layout, const KyWindowLayout *original);
void ky_window_layout_clear(KyWindowLayout *layout);
