#include "ui/counters/layout_store.h"

#include "ui/label.h"
#include "ui/menus.h"
#include "widgets/i18n.h"

enum { MOST_LABEL_CHARACTERS = 48 };

typedef enum { READ, KEEP_LAST, SAVE, DELETE_NAMED } Kind;

typedef struct {
    Kind kind;
    KyCounterLayout layout;
    GWeakRef owner;
    KyLayoutsDone *done;
    GApplication *application;
    KyError error;
    gboolean has_failed;
    KyCounterLayouts result;
} Request;

static KyCounterLayouts known;
static GMenu *open_menu, *delete_menu;

static int compare_names(const void *one, const void *other)
{
    const KyCounterLayout *a = one, *b = other;
    return g_ascii_strcasecmp(a->name, b->name);
}

static void fill_menus(void)
{
    if (!open_menu) {
        open_menu = g_menu_new();
        delete_menu = g_menu_new();
    }
    g_menu_remove_all(open_menu);
    g_menu_remove_all(delete_menu);
    for (size_t i = 0; i < known.named.count; i++) {
        const char *name = known.named.items[i].name;
        g_autofree char *shown = ky_displayable(name);
        g_autoptr(GString) label = g_string_new(shown);
        if (g_utf8_strlen(shown, -1) > MOST_LABEL_CHARACTERS)
            g_string_append(
                g_string_truncate(
                    label, (gsize)(g_utf8_offset_to_pointer(shown, MOST_LABEL_CHARACTERS) - shown)),
                "…");
        g_string_replace(label, "_", "__", 0); /* else a mnemonic */
        ky_menu_add(open_menu, label->str, "win.open-layout", g_variant_new_bytestring(name));
        ky_menu_add(delete_menu, label->str, "win.delete-layout", g_variant_new_bytestring(name));
    }
    if (known.named.count == 0)
        g_menu_append(delete_menu, _("No Saved Layouts"), "win.no-layouts");
}

static gboolean finish(gpointer data)
{
    g_autofree Request *request = data;

    /* A menu may be open, so it is rebuilt only if it must change. */
    gboolean has_same_names = known.named.count == request->result.named.count;
    for (size_t i = 0; has_same_names && i < known.named.count; i++)
        has_same_names =
            g_str_equal(known.named.items[i].name, request->result.named.items[i].name);
    ky_counter_layouts_clear(&known);
    known = request->result;
    if (!has_same_names)
        fill_menus();

    g_autoptr(GObject) owner = g_weak_ref_get(&request->owner);
    if (owner && request->done)
        request->done(owner, &known, request->has_failed ? &request->error : NULL);
    g_weak_ref_clear(&request->owner);
    ky_counter_layout_clear(&request->layout);
    g_application_release(request->application);
    return G_SOURCE_REMOVE;
}

static void run(gpointer data, gpointer context G_GNUC_UNUSED)
{
    Request *request = data;
    const KyCounterLayout *layout = &request->layout;
    KyError *error = &request->error;
    const bool is_changed = request->kind == KEEP_LAST ? ky_counter_layouts_keep_last(layout, error)
                            : request->kind == SAVE    ? ky_counter_layouts_save(layout, error)
                            : request->kind == DELETE_NAMED
                                ? ky_counter_layouts_delete(layout->name, error)
                                : true;
    KyCounterLayouts *result = &request->result;
    request->has_failed =
        !ky_counter_layouts_read(result, is_changed ? error : NULL) || !is_changed;
    if (result->named.count > 1)
        qsort(result->named.items, result->named.count, sizeof *result->named.items, compare_names);
    g_idle_add_full(G_PRIORITY_DEFAULT, finish, request, NULL);
}

/* One thread keeps the changes in order. */
static void start(Kind kind, const KyCounterLayout *layout, gpointer owner, KyLayoutsDone *done)
{
    static GThreadPool *worker;
    if (!worker)
        worker = g_thread_pool_new(run, NULL, 1, FALSE, NULL);
    Request *request = g_new(Request, 1);
    *request = (Request){kind, .done = done, .application = g_application_get_default()};
    ky_counter_layout_init_copy(&request->layout, layout);
    g_weak_ref_init(&request->owner, owner);
    g_application_hold(request->application);
    g_thread_pool_push(worker, request, NULL);
}

void ky_layout_store_read(gpointer owner, KyLayoutsDone *done)
{
    start(READ, &(KyCounterLayout){0}, owner, done);
}

void ky_layout_store_keep_last(const KyCounterLayout *layout, gpointer owner, KyLayoutsDone *done)
{
    start(KEEP_LAST, layout, owner, done);
}

void ky_layout_store_save(const KyCounterLayout *layout, gpointer owner, KyLayoutsDone *done)
{
    start(SAVE, layout, owner, done);
}

void ky_layout_store_delete(const char *name, gpointer owner, KyLayoutsDone *done)
{
    start(DELETE_NAMED, &(KyCounterLayout){.name = (char *)name}, owner, done);
}

const KyCounterLayouts *ky_layout_store_get(void)
{
    return &known;
}

GMenuModel *ky_layout_store_get_open_menu(void)
{
    if (!open_menu)
        fill_menus();
    return G_MENU_MODEL(open_menu);
}

GMenuModel *ky_layout_store_get_delete_menu(void)
{
    if (!delete_menu)
        fill_menus();
    return G_MENU_MODEL(delete_menu);
}
