#include "ui/details/detail_table.h"

#include <math.h>

#include "capture/inspect.h"
#include "ui/application.h"
#include "ui/label.h"
#include "widgets/i18n.h"

enum { BUBBLE_WIDTH_CHARS = 80 };

struct _KyDetailTable {
    GtkBox parent;
    GtkWidget *scroller;
    KyTableView *view;
    GtkLabel *message, *full_text;
    GtkPopover *menu, *bubble;

    const KyTableShape *shape;
    KyRowList *rows;
};

G_DEFINE_FINAL_TYPE(KyDetailTable, ky_detail_table, GTK_TYPE_BOX)

double ky_known_number(gint64 figure)
{
    return figure == KY_UNKNOWN ? (double)NAN : (double)figure;
}

const KyViewCell *ky_detail_table_get_selected(KyDetailTable *self)
{
    guint64 key;
    return ky_table_view_get_selected(self->view, &key) ? ky_row_list_find(self->rows, key) : NULL;
}

static void copy_all(GtkWidget *widget, const char *action G_GNUC_UNUSED,
                     GVariant *parameter G_GNUC_UNUSED)
{
    ky_table_view_copy_all(KY_DETAIL_TABLE(widget)->view);
}

static void copy_row(GtkWidget *widget, const char *action G_GNUC_UNUSED,
                     GVariant *parameter G_GNUC_UNUSED)
{
    ky_table_view_copy_selected(KY_DETAIL_TABLE(widget)->view);
}

static void copy_main(GtkWidget *widget, const char *action G_GNUC_UNUSED,
                      GVariant *parameter G_GNUC_UNUSED)
{
    KyDetailTable *self = KY_DETAIL_TABLE(widget);
    const KyViewCell *cells = ky_detail_table_get_selected(self);
    if (cells)
        gdk_clipboard_set_text(gtk_widget_get_clipboard(widget),
                               cells[self->shape->main_column].text);
}

static void pop_up(KyDetailTable *self, GtkPopover *popover, GdkRectangle in_view)
{
    double x = 0, y = 0;
    gtk_widget_translate_coordinates(GTK_WIDGET(self->view), GTK_WIDGET(self), in_view.x, in_view.y,
                                     &x, &y);
    gtk_popover_set_pointing_to(popover,
                                &(GdkRectangle){(int)x, (int)y, in_view.width, in_view.height});
    gtk_popover_popup(popover);
}

static void expand_selected(KyDetailTable *self)
{
    const KyViewCell *cells = ky_detail_table_get_selected(self);
    const char *text = cells ? cells[self->shape->main_column].text : "";
    if (!text[0])
        return;
    const int width_chars = (int)MIN(g_utf8_strlen(text, -1) + 2, BUBBLE_WIDTH_CHARS);
    g_object_set(self->full_text, "label", text, "width-chars", width_chars, "max-width-chars",
                 width_chars, NULL);
    guint position = 0;
    while (ky_row_list_find(self->rows, ky_table_view_get_shown_key(self->view, position)) != cells)
        position++;
    GdkRectangle area =
        ky_table_view_get_cell_area(self->view, (int)position, self->shape->main_column);
    area.width = MIN(area.width, 200);
    pop_up(self, self->bubble, area);
}

static void expand(GtkWidget *widget, const char *action G_GNUC_UNUSED,
                   GVariant *parameter G_GNUC_UNUSED)
{
    expand_selected(KY_DETAIL_TABLE(widget));
}

static void add_item(GMenu *menu, const char *label, const char *action, const char *keys)
{
    g_autoptr(GMenuItem) item = g_menu_item_new(label, action);
    if (keys)
        g_menu_item_set_attribute(item, "accel", "s", keys);
    g_menu_append_item(menu, item);
}

static void fill_menu(KyDetailTable *self)
{
    g_autofree char *copy = g_strdup_printf(
        _("_Copy %s"), ky_translated(self->shape->columns[self->shape->main_column].title));
    g_autoptr(GMenu) menu = g_menu_new();
    add_item(menu, copy, "table.copy-main", NULL);
    add_item(menu, _("Copy _Row"), "table.copy-row", "<Control>c");
    add_item(menu, _("Copy _All"), "table.copy-all", "<Control><Shift>c");
    add_item(menu, _("_Show in Full"), "table.expand", NULL);
    gtk_popover_menu_set_menu_model(GTK_POPOVER_MENU(self->menu), G_MENU_MODEL(menu));
}

static void show_menu(KyDetailTable *self, double x, double y)
{
    if (!gtk_popover_menu_get_menu_model(GTK_POPOVER_MENU(self->menu)))
        fill_menu(self);
    const gboolean has_row = ky_detail_table_get_selected(self) != NULL;
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "table.copy-main", has_row);
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "table.copy-row", has_row);
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "table.expand", has_row);
    pop_up(self, self->menu, (GdkRectangle){(int)x, (int)y, 1, 1});
}

void ky_detail_table_set_shape(KyDetailTable *self, const KyTableShape *shape)
{
    self->shape = shape;
    self->rows = ky_row_list_new(shape->column_count);
    ky_table_view_set_columns(self->view, shape->columns, shape->column_count);
    g_object_set(self->view, "model", self->rows, "title", ky_translated(shape->title), NULL);
}

void ky_detail_table_expand_on_activation(KyDetailTable *self)
{
    g_signal_connect_swapped(self->view, "row-activated", G_CALLBACK(expand_selected), self);
}

KyTableView *ky_detail_table_get_view(KyDetailTable *self)
{
    return self->view;
}

KyRowList *ky_detail_table_begin(KyDetailTable *self)
{
    ky_row_list_keep_last(self->rows, 0);
    return self->rows;
}

static void show(KyDetailTable *self, const char *empty_text, const char *message)
{
    g_object_set(self->view, "empty-text", empty_text, NULL);
    ky_label_show(self->message, message);
    gtk_widget_set_visible(self->scroller, !message || !message[0]);
    ky_table_model_emit_changed(KY_TABLE_MODEL(self->rows));
}

void ky_detail_table_end(KyDetailTable *self)
{
    show(self, ky_translated(self->shape->empty_text), NULL);
}

void ky_detail_table_show_message(KyDetailTable *self, const char *text)
{
    g_autofree char *shown = ky_displayable(text);
    ky_detail_table_begin(self);
    show(self, "", shown);
}

static void finalize(GObject *object)
{
    g_clear_object(&KY_DETAIL_TABLE(object)->rows);
    G_OBJECT_CLASS(ky_detail_table_parent_class)->finalize(object);
}

static void ky_detail_table_class_init(KyDetailTableClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = finalize;
    g_type_ensure(KY_TYPE_TABLE_VIEW);
    gtk_widget_class_set_template_from_resource(widget, KY_RESOURCE("detail_table.ui"));
    gtk_widget_class_bind_template_child(widget, KyDetailTable, scroller);
    gtk_widget_class_bind_template_child(widget, KyDetailTable, view);
    gtk_widget_class_bind_template_child(widget, KyDetailTable, message);
    gtk_widget_class_bind_template_child(widget, KyDetailTable, full_text);
    gtk_widget_class_bind_template_child(widget, KyDetailTable, menu);
    gtk_widget_class_bind_template_child(widget, KyDetailTable, bubble);
    gtk_widget_class_install_action(widget, "table.copy-main", NULL, copy_main);
    gtk_widget_class_install_action(widget, "table.copy-row", NULL, copy_row);
    gtk_widget_class_install_action(widget, "table.copy-all", NULL, copy_all);
    gtk_widget_class_install_action(widget, "table.expand", NULL, expand);
}

static void ky_detail_table_init(KyDetailTable *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    g_signal_connect_swapped(self->view, "context-menu", G_CALLBACK(show_menu), self);
}
