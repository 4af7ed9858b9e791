#include "ui/label.h"
#include "ui/sets/recording_list_private.h"
#include "ui/sets/recording_row.h"
#include "widgets/i18n.h"

enum { MOST_HEIGHT = 130 };

G_DEFINE_FINAL_TYPE(KyRecordingList, ky_recording_list, GTK_TYPE_BOX)

static KyRecordingRow *find_row(KyRecordingList *self, const char *name)
{
    GtkWidget *row = gtk_widget_get_first_child(GTK_WIDGET(self->rows));
    while (row && !ky_equal_ignoring_case(ky_recording_row_get_name(KY_RECORDING_ROW(row)), name))
        row = gtk_widget_get_next_sibling(row);
    return KY_RECORDING_ROW(row);
}

void ky_recording_list_show_error(KyRecordingList *self, const char *name, const char *title,
                                  const char *message)
{
    KyRecordingRow *row = find_row(self, name);
    if (row && (!message || gtk_widget_get_mapped(GTK_WIDGET(row)))) {
        ky_recording_row_show_error(row, message);
    } else if (message) {
        g_autofree char *cause = ky_displayable_sentence(message);
        ky_banner_show(self->parts.banner, KY_BANNER_FAILURE, title, cause, NULL);
    }
}

const KyControlStatus *ky_recording_list_get_foremost(KyRecordingList *self)
{
    const KyControlStatuses *all = ky_recording_watch_get_all(self->watch);
    for (size_t i = 0; i < all->count; i++) {
        if (all->items[i].mode == KY_MODE_MEMORY)
            return &all->items[i];
    }
    return all->count > 0 ? all->items : NULL;
}

static void show_indicator(KyRecordingList *self)
{
    const size_t count = ky_recording_watch_get_all(self->watch)->count;
    const KyControlStatus *foremost = ky_recording_list_get_foremost(self);
    const gboolean is_shown = count > 1 || (foremost && !ky_recording_is_own(foremost));
    gtk_widget_set_visible(self->indicator, is_shown);
    gtk_widget_set_visible(self->save_button, is_shown && foremost->mode == KY_MODE_MEMORY);
    if (!is_shown)
        return;
    g_autofree char *name = ky_displayable(foremost->name);
    g_autofree char *text = count > 1
                                ? g_strdup_printf(KY_PLURAL("Recording %s and %zu more",
                                                            "Recording %s and %zu more", count - 1),
                                                  name, count - 1)
                                : g_strdup_printf(_("Recording %s"), name);
    gtk_label_set_text(self->indicator_label, text);
}

static void show_recordings(KyRecordingList *self)
{
    const KyControlStatuses *all = ky_recording_watch_get_all(self->watch);
    gboolean has_other_names = FALSE;
    GtkWidget *previous = NULL;
    for (size_t i = 0; i < all->count; i++) {
        KyRecordingRow *row = find_row(self, all->items[i].name);
        if (!row) {
            row = ky_recording_row_new(all->items[i].name);
            gtk_box_insert_child_after(self->rows, GTK_WIDGET(row), previous);
            has_other_names = TRUE;
        }
        ky_recording_row_show(row, &all->items[i]);
        previous = GTK_WIDGET(row);
    }
    for (GtkWidget *row = gtk_widget_get_first_child(GTK_WIDGET(self->rows)), *next; row;
         row = next) {
        next = gtk_widget_get_next_sibling(row);
        if (!ky_recording_watch_find(self->watch,
                                     ky_recording_row_get_name(KY_RECORDING_ROW(row)))) {
            gtk_box_remove(self->rows, row);
            has_other_names = TRUE;
        }
    }
    gtk_widget_set_visible(GTK_WIDGET(self), all->count > 0);
    show_indicator(self);
    if (has_other_names)
        ky_recording_list_update_actions(self);
}

static void add_indicator(KyRecordingList *self)
{
    GtkWidget *content = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 6);
    GtkWidget *dot = gtk_image_new_from_icon_name("media-record-symbolic");
    gtk_widget_add_css_class(dot, "record-dot");
    self->indicator_label = g_object_new(GTK_TYPE_LABEL, "ellipsize", PANGO_ELLIPSIZE_MIDDLE,
                                         "max-width-chars", 40, NULL);
    gtk_box_append(GTK_BOX(content), dot);
    gtk_box_append(GTK_BOX(content), GTK_WIDGET(self->indicator_label));
    self->indicator = g_object_new(GTK_TYPE_BUTTON, "child", content, "visible", FALSE, "valign",
                                   GTK_ALIGN_CENTER, "action-name", "recordings.show",
                                   "tooltip-text", _("Show what is recording (Alt+4)"), NULL);
    gtk_widget_add_css_class(self->indicator, "recording-indicator");
    self->save_button =
        g_object_new(GTK_TYPE_BUTTON, "label", _("Save…"), "visible", FALSE, "valign",
                     GTK_ALIGN_CENTER, "action-name", "recordings.save-foremost", "tooltip-text",
                     _("Save what the flight recorder holds (Ctrl+Shift+S)"), NULL);
    gtk_box_append(self->parts.status_bar, self->indicator);
    gtk_box_append(self->parts.status_bar, self->save_button);
}

static void finalize(GObject *object)
{
    KyRecordingList *self = KY_RECORDING_LIST(object);
    g_object_unref(self->actions);
    g_hash_table_unref(self->ended_here);
    free(self->marked_name);
    G_OBJECT_CLASS(ky_recording_list_parent_class)->finalize(object);
}

static void ky_recording_list_class_init(KyRecordingListClass *class)
{
    G_OBJECT_CLASS(class)->finalize = finalize;
}

static void ky_recording_list_init(KyRecordingList *self)
{
    self->rows = GTK_BOX(gtk_box_new(GTK_ORIENTATION_VERTICAL, 0));
    gtk_widget_set_valign(GTK_WIDGET(self->rows), GTK_ALIGN_CENTER);
    self->ended_here = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GtkWidget *card =
        g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", self->rows, "hscrollbar-policy",
                     GTK_POLICY_NEVER, "propagate-natural-height", TRUE, "max-content-height",
                     MOST_HEIGHT, "hexpand", TRUE, "overflow", GTK_OVERFLOW_HIDDEN, NULL);
    gtk_widget_add_css_class(card, "card-panel");
    g_object_set(gtk_widget_get_parent(GTK_WIDGET(self->rows)), "scroll-to-focus", TRUE, NULL);
    gtk_box_append(GTK_BOX(self), card);
}

GtkWidget *ky_recording_list_new(const KyLiveParts *parts, KyRecordingWatch *watch)
{
    KyRecordingList *self = g_object_new(KY_TYPE_RECORDING_LIST, "visible", FALSE, NULL);
    self->parts = *parts;
    self->watch = watch;
    ky_recording_list_add_actions(self);
    add_indicator(self);
    g_signal_connect_object(watch, "changed", G_CALLBACK(show_recordings), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(watch, "ended", G_CALLBACK(ky_recording_list_tell_of_end), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(parts->job, "state-changed", G_CALLBACK(ky_recording_watch_look_now),
                            watch, G_CONNECT_SWAPPED);
    return GTK_WIDGET(self);
}
