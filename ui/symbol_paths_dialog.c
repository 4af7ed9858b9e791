#include "ui/symbol_paths_dialog.h"

#include "symbols/search.h"
#include "ui/application.h"
#include "ui/label.h"
#include "ui/symbol_path_list.h"
#include "widgets/i18n.h"

struct _KySymbolPathsDialog {
    GtkWindow parent;
    GtkWidget *content, *empty_label;
    GtkBox *list;
    GtkEditable *new_entry;
    GtkCheckButton *loads_check;
    GtkLabel *error_label;
    gboolean is_closed;

    /* A thread's while the content is insensitive. It holds a reference to the dialog. */
    KySymbolSettings symbols;
    size_t sound_count;
    KyError error;
};

G_DEFINE_FINAL_TYPE(KySymbolPathsDialog, ky_symbol_paths_dialog, GTK_TYPE_WINDOW)

static guint applied_signal;

static void set_busy(KySymbolPathsDialog *self, gboolean is_busy)
{
    if (is_busy) /* an entry that turns insensitive never learns that it lost the focus */
        gtk_window_set_focus(GTK_WINDOW(self), NULL);
    gtk_widget_set_sensitive(self->content, !is_busy);
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "paths.apply", !is_busy);
}

static void start(KySymbolPathsDialog *self, GTaskThreadFunc work, GAsyncReadyCallback finish)
{
    set_busy(self, TRUE);
    self->error = (KyError){0};
    g_autoptr(GTask) task = g_task_new(NULL, NULL, finish, g_object_ref(self));
    g_task_set_task_data(task, self, NULL);
    g_task_run_in_thread(task, work);
}

static void show_error(KySymbolPathsDialog *self, const char *title)
{
    static const char flag[] = "--symbols: ";
    const char *message = self->error.message;
    g_autofree char *cause =
        ky_displayable(message + (g_str_has_prefix(message, flag) ? strlen(flag) : 0));
    g_autofree char *text = *cause ? g_strdup_printf("%s: %s.", title, cause) : NULL;
    ky_label_show(self->error_label, text);
    set_busy(self, FALSE);
}

static void read_in_thread(GTask *task, gpointer source G_GNUC_UNUSED, gpointer dialog,
                           GCancellable *cancellable G_GNUC_UNUSED)
{
    KySymbolPathsDialog *self = dialog;
    KySettings settings;
    ky_settings_read(&settings, &self->error);
    ky_symbol_settings_init_copy(&self->symbols, &settings.symbols);
    ky_settings_clear(&settings);
    g_task_return_boolean(task, TRUE);
}

static void on_read(GObject *source G_GNUC_UNUSED, GAsyncResult *result G_GNUC_UNUSED,
                    gpointer dialog)
{
    g_autoptr(KySymbolPathsDialog) self = dialog;
    if (self->is_closed)
        return;
    for (size_t i = 0; i < self->symbols.paths.count; i++) {
        const KySymbolPathSetting *path = &self->symbols.paths.items[i];
        ky_symbol_path_list_append(self->list, path->path, path->is_enabled);
    }
    gtk_check_button_set_active(self->loads_check, self->symbols.loads_on_opening);
    show_error(self, _("Your paths are not shown"));
    gtk_widget_grab_focus(GTK_WIDGET(self->new_entry));
}

static void save_in_thread(GTask *task, gpointer source G_GNUC_UNUSED, gpointer dialog,
                           GCancellable *cancellable G_GNUC_UNUSED)
{
    KySymbolPathsDialog *self = dialog;
    for (self->sound_count = 0; self->sound_count < self->symbols.paths.count;
         self->sound_count++) {
        KySymbolPathSetting *path = &self->symbols.paths.items[self->sound_count];
        if (path->is_enabled &&
            !ky_symbol_paths_check(&(KyStrings){&path->path, 1, 1}, &self->error))
            break;
    }
    if (self->sound_count == self->symbols.paths.count)
        ky_settings_set_symbols(&self->symbols, &self->error);
    g_task_return_boolean(task, TRUE);
}

static void on_saved(GObject *source G_GNUC_UNUSED, GAsyncResult *result G_GNUC_UNUSED,
                     gpointer dialog)
{
    g_autoptr(KySymbolPathsDialog) self = dialog;
    if (self->is_closed)
        return;
    if (self->sound_count < self->symbols.paths.count) {
        show_error(self, _("Correct this path or switch it off"));
        ky_symbol_path_list_blame(self->list, self->sound_count);
        return;
    }
    show_error(self, _("The paths are in use, but were not saved"));
    g_signal_emit(self, applied_signal, 0, &self->symbols);
    if (self->error.code == KY_ERROR_NONE)
        gtk_window_destroy(GTK_WINDOW(self));
}

/* Windows' Copy as Path adds quotes. */
static gboolean add_typed(KySymbolPathsDialog *self)
{
    g_autofree char *text = g_strdup(gtk_editable_get_text(self->new_entry));
    const char *path = g_strstrip(g_strdelimit(text, "\"", ' '));
    if (*path)
        ky_symbol_path_list_append(self->list, path, TRUE);
    gtk_editable_set_text(self->new_entry, "");
    return *path != '\0';
}

static void apply(KySymbolPathsDialog *self)
{
    add_typed(self);
    ky_symbol_settings_clear(&self->symbols);
    ky_symbol_path_list_read(self->list, &self->symbols);
    self->symbols.loads_on_opening = gtk_check_button_get_active(self->loads_check);
    start(self, save_in_thread, on_saved);
}

static void add_or_apply(KySymbolPathsDialog *self)
{
    if (!add_typed(self))
        apply(self);
}

static void on_chosen(GtkNativeDialog *chooser, int response, gpointer dialog)
{
    g_autoptr(GFile) file = gtk_file_chooser_get_file(GTK_FILE_CHOOSER(chooser));
    if (response == GTK_RESPONSE_ACCEPT && file && g_file_peek_path(file))
        ky_symbol_path_list_append(KY_SYMBOL_PATHS_DIALOG(dialog)->list, g_file_peek_path(file),
                                   TRUE);
    g_object_unref(chooser);
}

static void choose(KySymbolPathsDialog *self, const char *title, GtkFileChooserAction kind)
{
    GtkFileChooserNative *chooser =
        gtk_file_chooser_native_new(title, GTK_WINDOW(self), kind, _("_Add"), NULL);
    gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(chooser), TRUE);
    g_signal_connect_object(chooser, "response", G_CALLBACK(on_chosen), self, 0);
    gtk_native_dialog_show(GTK_NATIVE_DIALOG(chooser));
}

static void act(GtkWidget *widget, const char *action, GVariant *parameter G_GNUC_UNUSED)
{
    KySymbolPathsDialog *self = KY_SYMBOL_PATHS_DIALOG(widget);
    if (g_str_equal(action, "paths.apply"))
        apply(self);
    else if (g_str_equal(action, "paths.add"))
        add_typed(self);
    else if (g_str_equal(action, "paths.add-folder"))
        choose(self, _("Add a Folder of Symbols"), GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER);
    else
        choose(self, _("Add a Symbol File"), GTK_FILE_CHOOSER_ACTION_OPEN);
}

static void unrealize(GtkWidget *widget)
{
    KY_SYMBOL_PATHS_DIALOG(widget)->is_closed = TRUE;
    GTK_WIDGET_CLASS(ky_symbol_paths_dialog_parent_class)->unrealize(widget);
}

static void finalize(GObject *object)
{
    ky_symbol_settings_clear(&KY_SYMBOL_PATHS_DIALOG(object)->symbols);
    G_OBJECT_CLASS(ky_symbol_paths_dialog_parent_class)->finalize(object);
}

static void ky_symbol_paths_dialog_class_init(KySymbolPathsDialogClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = finalize;
    widget->unrealize = unrealize;
    applied_signal = g_signal_new("applied", G_TYPE_FROM_CLASS(class), G_SIGNAL_RUN_LAST, 0, NULL,
                                  NULL, NULL, G_TYPE_NONE, 1, G_TYPE_POINTER);
    gtk_widget_class_install_action(widget, "paths.apply", NULL, act);
    gtk_widget_class_install_action(widget, "paths.add", NULL, act);
    gtk_widget_class_install_action(widget, "paths.add-folder", NULL, act);
    gtk_widget_class_install_action(widget, "paths.add-file", NULL, act);
    gtk_widget_class_add_binding_action(widget, GDK_KEY_Escape, 0, "window.close", NULL);
    gtk_widget_class_set_template_from_resource(widget, KY_RESOURCE("symbol_paths_dialog.ui"));
    gtk_widget_class_bind_template_child(widget, KySymbolPathsDialog, content);
    gtk_widget_class_bind_template_child(widget, KySymbolPathsDialog, empty_label);
    gtk_widget_class_bind_template_child(widget, KySymbolPathsDialog, list);
    gtk_widget_class_bind_template_child(widget, KySymbolPathsDialog, new_entry);
    gtk_widget_class_bind_template_child(widget, KySymbolPathsDialog, loads_check);
    gtk_widget_class_bind_template_child(widget, KySymbolPathsDialog, error_label);
    gtk_widget_class_bind_template_callback(widget, add_or_apply);
}

static void ky_symbol_paths_dialog_init(KySymbolPathsDialog *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    g_object_bind_property(self->list, "visible", self->empty_label, "visible",
                           G_BINDING_INVERT_BOOLEAN);
    start(self, read_in_thread, on_read);
}

GtkWindow *ky_symbol_paths_dialog_new(GtkWindow *parent)
{
    return g_object_new(KY_TYPE_SYMBOL_PATHS_DIALOG, "transient-for", parent, NULL);
}
