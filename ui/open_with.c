#include "ui/open_with.h"

#include "app/viewers.h"
#include "counter/path.h"
#include "ui/export_window.h"
#include "ui/failure_dialog.h"
#include "ui/menus.h"
#include "widgets/i18n.h"

struct _KyOpenWith {
    GtkBox parent;
    GMenu *programs, *exports;
    char *path;
    gboolean offers_kymo;
    KyViewers viewers;
};

G_DEFINE_FINAL_TYPE(KyOpenWith, ky_open_with, GTK_TYPE_BOX)

/* A starting thread's, until it is done. */
typedef struct {
    char *program, *path;
    KyError error;
} Start;

static void append_item(GMenu *menu, const char *label, const char *action, const char *target)
{
    g_autoptr(GMenuItem) item = g_menu_item_new(label, NULL);
    g_menu_item_set_action_and_target(item, action, "s", target);
    g_menu_append_item(menu, item);
}

static void list_programs(KyOpenWith *self)
{
    g_menu_remove_all(self->programs);
    if (self->offers_kymo)
        g_menu_append(self->programs, "Kymo", "open-with.kymo");
    for (size_t i = 0; i < self->viewers.count; i++) {
        const KyViewer *viewer = &self->viewers.items[i];
        if (viewer->reads_zip || !ky_name_matches("*.zip", self->path))
            append_item(self->programs, viewer->title, "open-with.viewer", viewer->program);
    }
}

static void find_in_thread(GTask *task, gpointer source G_GNUC_UNUSED, gpointer data G_GNUC_UNUSED,
                           GCancellable *cancellable G_GNUC_UNUSED)
{
    KyViewers *viewers = g_new0(KyViewers, 1);
    ky_viewers_find(viewers);
    g_task_return_pointer(task, viewers, NULL);
}

static void on_found(GObject *source G_GNUC_UNUSED, GAsyncResult *result, gpointer widget)
{
    g_autoptr(KyOpenWith) self = widget;
    g_autofree KyViewers *viewers = g_task_propagate_pointer(G_TASK(result), NULL);
    ky_viewers_clear(&self->viewers);
    self->viewers = *viewers;
    list_programs(self);
}

void ky_open_with_set_trace(KyOpenWith *self, const char *path, gboolean offers_kymo)
{
    g_free(self->path);
    self->path = g_strdup(path);
    self->offers_kymo = offers_kymo;
    list_programs(self);
    g_autoptr(GTask) task = g_task_new(NULL, NULL, on_found, g_object_ref(self));
    g_task_run_in_thread(task, find_in_thread);
}

static void start_in_thread(GTask *task, gpointer source G_GNUC_UNUSED, gpointer data,
                            GCancellable *cancellable G_GNUC_UNUSED)
{
    Start *start = data;
    g_task_return_boolean(task, ky_viewer_start(start->program, start->path, &start->error));
}

static void on_started(GObject *source G_GNUC_UNUSED, GAsyncResult *result, gpointer data)
{
    g_autofree Start *start = data;
    if (!g_task_propagate_boolean(G_TASK(result), NULL))
        ky_failure_dialog_show(_("The program could not start"), start->error.message);
    g_free(start->program);
    g_free(start->path);
}

static void act(GtkWidget *widget, const char *action, GVariant *parameter)
{
    KyOpenWith *self = KY_OPEN_WITH(widget);
    g_autoptr(GFile) file = g_file_new_for_path(self->path);
    if (g_str_equal(action, "open-with.kymo")) {
        g_application_open(g_application_get_default(), &file, 1, "");
    } else if (g_str_equal(action, "open-with.export")) {
        ky_export_window_ask(GTK_WINDOW(gtk_widget_get_root(widget)), file,
                             ky_export_format_find(g_variant_get_string(parameter, NULL), NULL));
    } else {
        Start *start = g_new0(Start, 1);
        start->program = g_variant_dup_string(parameter, NULL);
        start->path = g_strdup(self->path);
        g_autoptr(GTask) task = g_task_new(NULL, NULL, on_started, start);
        g_task_set_task_data(task, start, NULL);
        g_task_run_in_thread(task, start_in_thread);
    }
}

static void append_exports(GMenu *menu, const char *heading, bool of_stacks, const KyTrace *trace)
{
    g_autoptr(GMenu) section = g_menu_new();
    const KyExportFormat *format;
    for (size_t i = 0; (format = ky_export_format_at(i)); i++) {
        g_autofree char *label = g_strdup_printf("%s…", ky_translated(format->title));
        if (ky_export_uses_names(format) == of_stacks && (!trace || ky_export_suits(format, trace)))
            append_item(section, label, "open-with.export", format->name);
    }
    if (g_menu_model_get_n_items(G_MENU_MODEL(section)) > 0)
        g_menu_append_section(menu, heading, G_MENU_MODEL(section));
}

static void list_exports(KyOpenWith *self, const KyTrace *trace)
{
    g_menu_remove_all(self->exports);
    append_exports(self->exports, _("Export Stacks"), true, trace);
    append_exports(self->exports, _("Export Counters"), false, trace);
    if (g_menu_model_get_n_items(G_MENU_MODEL(self->exports)) == 0)
        g_menu_append(self->exports, _("No samples or counters to export"), "open-with.nothing");
}

/* The menu may be open, so it is rebuilt only if it must change. */
void ky_open_with_fit(KyOpenWith *self, const KyTrace *trace)
{
    if (trace->samples.count == 0)
        list_exports(self, trace);
}

static void finalize(GObject *object)
{
    KyOpenWith *self = KY_OPEN_WITH(object);
    ky_viewers_clear(&self->viewers);
    g_object_unref(self->programs);
    g_object_unref(self->exports);
    g_free(self->path);
    G_OBJECT_CLASS(ky_open_with_parent_class)->finalize(object);
}

static void ky_open_with_class_init(KyOpenWithClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = finalize;
    gtk_widget_class_install_action(widget, "open-with.kymo", NULL, act);
    gtk_widget_class_install_action(widget, "open-with.viewer", "s", act);
    gtk_widget_class_install_action(widget, "open-with.export", "s", act);
}

static void ky_open_with_init(KyOpenWith *self)
{
    g_autoptr(GMenu) menu = g_menu_new();
    self->programs = g_menu_new();
    g_menu_append_section(menu, NULL, G_MENU_MODEL(self->programs));
    self->exports = g_menu_new();
    g_menu_append_section(menu, NULL, G_MENU_MODEL(self->exports));
    list_exports(self, NULL);
    GtkWidget *button = g_object_new(
        GTK_TYPE_MENU_BUTTON, "label", _("Open _With"), "use-underline", TRUE, "tooltip-text",
        _("Open this trace in another program, or export it (Alt+W)"), NULL);
    ky_menu_button_set_menu(GTK_MENU_BUTTON(button), G_MENU_MODEL(menu));
    gtk_box_append(GTK_BOX(self), button);
}
