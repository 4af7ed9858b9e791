#include "ui/layout.h"

#include "config/window_layouts.h"
#include "ui/job.h"
#include "ui/label.h"

#define MEMORY_KEY "kymo-layout"
#define NAME_KEY "kymo-divider"

static const char *const kind_names[KY_WINDOW_KIND_COUNT] = {"live", "analyzer", "log"};

typedef struct {
    KyWindowKind kind;
    KyWindowLayout layout;
    GtkStack *pages;
    int first_width, first_height;
} Memory;

/* The first call reads the file, since no window can open before its size is known. A fault in the
 * file is told when it comes to saving. */
static KyWindowLayout *last_layout(KyWindowKind kind)
{
    static KyWindowLayouts layouts;
    if (layouts.count == 0)
        ky_window_layouts_read(&layouts, NULL);
    return ky_window_layouts_get(&layouts, kind_names[kind]);
}

static void write_layout(gpointer layout, const KyCancel *cancel G_GNUC_UNUSED)
{
    KyError error;
    if (ky_window_layout_save(layout, &error))
        return;
    g_autofree char *cause = ky_displayable(error.message);
    g_printerr("kymo: the window's layout is not kept: %s\n", cause);
}

static void clear_layout(gpointer layout)
{
    ky_window_layout_clear(layout);
}

static gboolean save(GtkWindow *window, Memory *memory)
{
    static const KyJobKind kind = {write_layout, NULL, clear_layout, KY_JOB_LEISURELY};
    static KyJob *jobs[KY_WINDOW_KIND_COUNT];
    KyWindowLayout *layout = &memory->layout, *last = last_layout(memory->kind);

    /* A size that only a small screen imposed is not the user's. */
    int width, height;
    gtk_window_get_default_size(window, &width, &height);
    if (width != memory->first_width || height != memory->first_height) {
        layout->width = MAX(width, 0);
        layout->height = MAX(height, 0);
    }
    layout->is_maximized = gtk_window_is_maximized(window);
    if (memory->pages)
        ky_string_set(&layout->page, gtk_stack_get_visible_child_name(memory->pages));

    ky_window_layout_clear(last);
    ky_window_layout_init_copy(last, layout);
    KyWindowLayout *copy = g_new0(KyWindowLayout, 1);
    ky_window_layout_init_copy(copy, layout);
    ky_job_start(&jobs[memory->kind], &kind, NULL, copy);
    return GDK_EVENT_PROPAGATE;
}

/* Which monitor the window will be on is not known yet, so it only has to fit the largest. */
static void fit_to_screen(GtkWindow *window, int *width, int *height)
{
    GListModel *monitors = gdk_display_get_monitors(gtk_widget_get_display(GTK_WIDGET(window)));
    GdkRectangle largest = {0};
    for (guint i = 0; i < g_list_model_get_n_items(monitors); i++) {
        g_autoptr(GdkMonitor) monitor = g_list_model_get_item(monitors, i);
        GdkRectangle area;
        gdk_monitor_get_geometry(monitor, &area);
        if (area.width * area.height > largest.width * largest.height)
            largest = area;
    }
    if (largest.width > 0) {
        *width = MIN(*width, largest.width);
        *height = MIN(*height, largest.height);
    }
}

static void free_memory(gpointer memory)
{
    ky_window_layout_clear(&((Memory *)memory)->layout);
    g_free(memory);
}

void ky_window_remember(GtkWindow *window, KyWindowKind kind, GtkStack *pages)
{
    Memory *memory = g_new(Memory, 1);
    *memory = (Memory){kind, .pages = pages};
    KyWindowLayout *layout = &memory->layout;
    ky_window_layout_init_copy(layout, last_layout(kind));
    g_object_set_data_full(G_OBJECT(window), MEMORY_KEY, memory, free_memory);
    g_signal_connect(window, "close-request", G_CALLBACK(save), memory);

    memory->first_width = layout->width;
    memory->first_height = layout->height;
    if (layout->width == 0 || layout->height == 0)
        gtk_window_get_default_size(window, &memory->first_width, &memory->first_height);
    fit_to_screen(window, &memory->first_width, &memory->first_height);
    gtk_window_set_default_size(window, memory->first_width, memory->first_height);
    if (layout->is_maximized)
        gtk_window_maximize(window);
    if (pages && layout->page && gtk_stack_get_child_by_name(pages, layout->page))
        gtk_stack_set_visible_child_name(pages, layout->page);
}

KyWindowKind ky_window_get_kind(GtkWindow *window)
{
    for (; window; window = gtk_window_get_transient_for(window)) {
        const Memory *memory = g_object_get_data(G_OBJECT(window), MEMORY_KEY);
        if (memory)
            return memory->kind;
    }
    return KY_WINDOW_LIVE;
}

/* NULL outside a window that is remembered. */
static KyDivider *divider_of(GtkPaned *paned)
{
    GtkRoot *root = gtk_widget_get_root(GTK_WIDGET(paned));
    Memory *memory = root ? g_object_get_data(G_OBJECT(root), MEMORY_KEY) : NULL;
    return memory ? ky_window_layout_get_divider(&memory->layout,
                                                 g_object_get_data(G_OBJECT(paned), NAME_KEY))
                  : NULL;
}

static int extent_of(GtkPaned *paned)
{
    return gtk_widget_get_size(GTK_WIDGET(paned),
                               gtk_orientable_get_orientation(GTK_ORIENTABLE(paned)));
}

/* With less room the panes keep their shares. With more, one that does not grow keeps its size. */
static gboolean restore_divider(gpointer paned)
{
    const KyDivider *divider = divider_of(paned);
    const int extent = extent_of(paned);
    if (!divider || divider->extent == 0 || extent == 0)
        return G_SOURCE_REMOVE;
    int position = (int)((gint64)divider->position * extent / divider->extent);
    if (extent > divider->extent && !gtk_paned_get_resize_start_child(paned))
        position = divider->position;
    else if (extent > divider->extent && !gtk_paned_get_resize_end_child(paned))
        position = divider->position + extent - divider->extent;
    gtk_paned_set_position(paned, position);
    return G_SOURCE_REMOVE;
}

/* Pages place their dividers themselves while they are first laid out, so this comes after. */
static void on_laid_out(GtkPaned *paned)
{
    g_signal_handlers_disconnect_by_func(paned, on_laid_out, NULL);
    g_idle_add_full(G_PRIORITY_HIGH_IDLE, restore_divider, g_object_ref(paned), g_object_unref);
}

static void note_divider(GtkPaned *paned)
{
    KyDivider *divider = divider_of(paned);
    if (divider) {
        divider->position = gtk_paned_get_position(paned);
        divider->extent = extent_of(paned);
    }
}

/* Pages also move dividers, for a while. Only a drag or a key is the user's choice. */
static void on_moved(GtkPaned *paned)
{
    gboolean is_chosen = gtk_widget_is_focus(GTK_WIDGET(paned));
    g_autoptr(GListModel) controllers = gtk_widget_observe_controllers(GTK_WIDGET(paned));
    for (guint i = 0; i < g_list_model_get_n_items(controllers); i++) {
        g_autoptr(GObject) controller = g_list_model_get_item(controllers, i);
        is_chosen |= GTK_IS_GESTURE(controller) && gtk_gesture_is_active(GTK_GESTURE(controller));
    }

    /* F8 also goes to the divider of a pane that is hidden. */
    if (is_chosen && gtk_widget_get_visible(gtk_paned_get_start_child(paned)) &&
        gtk_widget_get_visible(gtk_paned_get_end_child(paned)))
        note_divider(paned);
}

void ky_divider_remember(gpointer widget, const char *name)
{
    GtkWidget *paned = gtk_widget_get_ancestor(widget, GTK_TYPE_PANED);
    g_object_set_data(G_OBJECT(paned), NAME_KEY, (gpointer)name);
    g_signal_connect(paned, "notify::max-position", G_CALLBACK(on_laid_out), NULL);
    g_signal_connect(paned, "notify::position", G_CALLBACK(on_moved), NULL);
}
