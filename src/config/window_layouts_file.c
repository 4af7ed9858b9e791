#include "config/kept_file.h"
#include "config/window_layouts.h"

enum { MOST_PIXELS = 1 << 20, MOST_ITEMS = 1000 };

static bool get_pixels(json_object *object, const char *key, int *pixels, KyError *error)
{
    int64_t count = 0;
    const bool is_valid = ky_json_get_count(object, key, MOST_PIXELS, &count, error);
    *pixels = (int)count;
    return is_valid;
}

static bool read_divider(json_object *item, void *target, KyError *error)
{
    KyWindowLayout *layout = target;
    KyDivider divider = {0};
    const bool is_valid =
        ky_json_check_keys(item, (const char *[]){"name", "position", "extent", NULL}, error) &&
        ky_json_require(item, "name", "\"sidebar\"", error) &&
        ky_json_get_text(item, "name", &divider.name, error) &&
        get_pixels(item, "position", &divider.position, error) &&
        get_pixels(item, "extent", &divider.extent, error);
    KY_ARRAY_PUSH(&layout->dividers, divider);
    return is_valid;
}

static bool read_layout(json_object *item, void *target, KyError *error)
{
    static const char *const keys[] = {"name", "width",    "height", "maximized",
                                       "page", "dividers", NULL};
    KyWindowLayouts *layouts = target;
    KyWindowLayout layout = {0};
    const bool is_valid =
        ky_json_check_keys(item, keys, error) && ky_json_require(item, "name", "\"live\"", error) &&
        ky_json_get_text(item, "name", &layout.name, error) &&
        get_pixels(item, "width", &layout.width, error) &&
        get_pixels(item, "height", &layout.height, error) &&
        ky_json_get_switch(item, "maximized", &layout.is_maximized, error) &&
        ky_json_get_text(item, "page", &layout.page, error) &&
        ky_json_get_list(item, "dividers", MOST_ITEMS, read_divider, &layout, error);
    KY_ARRAY_PUSH(layouts, layout);
    return is_valid;
}

static bool read_layouts(json_object *root, void *layouts, KyError *error)
{
    return ky_json_check_keys(root, (const char *[]){"version", "windows", NULL}, error) &&
           ky_json_get_list(root, "windows", MOST_ITEMS, read_layout, layouts, error);
}

static void write_layout(const KyWindowLayout *layout, json_object *object)
{
    ky_json_add_text(object, "name", layout->name);
    json_object_object_add(object, "width", json_object_new_int(layout->width));
    json_object_object_add(object, "height", json_object_new_int(layout->height));
    json_object_object_add(object, "maximized", json_object_new_boolean(layout->is_maximized));
    ky_json_add_text(object, "page", layout->page);
    json_object *dividers = ky_json_add_list(object, "dividers");
    for (size_t i = 0; i < layout->dividers.count; i++) {
        const KyDivider *divider = &layout->dividers.items[i];
        if (divider->extent == 0)
            continue;
        json_object *item = ky_json_append_object(dividers);
        ky_json_add_text(item, "name", divider->name);
        json_object_object_add(item, "position", json_object_new_int(divider->position));
        json_object_object_add(item, "extent", json_object_new_int(divider->extent));
    }
}

static void write_layouts(const void *data, json_object *root)
{
    const KyWindowLayouts *layouts = data;
    json_object *windows = ky_json_add_list(root, "windows");
    for (size_t i = 0; i < layouts->count; i++)
        write_layout(&layouts->items[i], ky_json_append_object(windows));
}

static const KyKeptFile layouts_file = {KY_WINDOW_LAYOUTS_FILE_NAME, KY_WINDOW_LAYOUTS_VERSION,
                                        read_layouts, write_layouts};

bool ky_window_layouts_read(KyWindowLayouts *layouts, KyError *error)
{
    *layouts = (KyWindowLayouts){0};
    if (ky_kept_file_read(&layouts_file, layouts, error))
        return true;
    ky_window_layouts_clear(layouts);
    return false;
}

bool ky_window_layout_save(const KyWindowLayout *layout, KyError *error)
{
    KyWindowLayouts layouts = {0};
    KyLock *lock = ky_kept_file_begin_change(&layouts_file, &layouts, error);
    if (lock) {
        KyWindowLayout *kept = ky_window_layouts_get(&layouts, layout->name);
        ky_window_layout_clear(kept);
        ky_window_layout_init_copy(kept, layout);
    }
    const bool is_written = lock && ky_kept_file_write(&layouts_file, &layouts, error);
    ky_lock_release(lock);
    ky_window_layouts_clear(&layouts);
    return is_written;
}
