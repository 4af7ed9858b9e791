/* The column chooser, with the conditions that rows must pass. Changes apply at once. */
#include "ui/analyzer/panel_private.h"
#include "ui/application.h"
#include "ui/label.h"
#include "view/check.h"
#include "view/text_out.h"
#include "widgets/i18n.h"
#include "widgets/input.h"

typedef struct {
    KyPanel *panel;
    GtkFlowBox *columns;
    GtkBox *conditions;
    GtkLabel *error_label;
} Editor;

static void show_error(const Editor *editor, const KyError *error)
{
    g_autofree char *message = error ? ky_displayable(error->message) : NULL;
    ky_label_show(editor->error_label, message);
}

static void on_column_toggled(GtkCheckButton *check, Editor *editor)
{
    KyPanel *panel = editor->panel;
    const char *name = gtk_widget_get_name(GTK_WIDGET(check));
    size_t shown = ky_view_find_column(&panel->view, name);
    if (gtk_check_button_get_active(check) == (shown != SIZE_MAX))
        return;
    KyError error;
    gboolean is_done =
        shown != SIZE_MAX || ky_view_show_column(&panel->view, panel->schema, name, &error);
    for (; is_done && shown != SIZE_MAX; shown = ky_view_find_column(&panel->view, name))
        is_done = ky_view_hide_column(&panel->view, panel->schema, shown, &error);
    gtk_check_button_set_active(check, ky_view_find_column(&panel->view, name) != SIZE_MAX);
    show_error(editor, is_done ? NULL : &error);
    ky_panel_refresh(panel, KY_PANEL_BOTH);
}

static void offer_column(Editor *editor, const char *name, KyColumnType type)
{
    KyText title = {0};
    ky_column_title(&(KyShownColumn){.name = name, .type = type}, &title);
    GtkWidget *check = g_object_new(
        GTK_TYPE_CHECK_BUTTON, "label", ky_text_string(&title), "name", name, "tooltip-text", name,
        "active", ky_view_find_column(&editor->panel->view, name) != SIZE_MAX, NULL);
    ky_text_clear(&title);
    g_signal_connect(check, "toggled", G_CALLBACK(on_column_toggled), editor);
    gtk_flow_box_append(editor->columns, check);
    gtk_widget_set_focusable(gtk_widget_get_parent(check), FALSE);
}

static void remove_condition(GtkWidget *button, Editor *editor)
{
    GtkWidget *row = gtk_widget_get_parent(button);
    size_t index = 0;
    for (GtkWidget *above = row; (above = gtk_widget_get_prev_sibling(above));)
        index++;
    KyQuery *query = &editor->panel->view.query;
    KyFilter *filter = &query->filters.items[index];
    free(filter->column);
    free(filter->value);
    memmove(filter, filter + 1, (--query->filters.count - index) * sizeof *filter);
    gtk_widget_child_focus(gtk_widget_get_parent(GTK_WIDGET(editor->conditions)),
                           GTK_DIR_TAB_FORWARD);
    gtk_box_remove(editor->conditions, row);
    ky_panel_refresh(editor->panel, KY_PANEL_BOTH);
}

static void list_condition(Editor *editor, const KyFilter *filter)
{
    static const char *const operators[] = {
        [KY_OPERATOR_EQUAL] = "=",   [KY_OPERATOR_NOT_EQUAL] = "!=", [KY_OPERATOR_LESS] = "<",
        [KY_OPERATOR_GREATER] = ">", [KY_OPERATOR_CONTAINS] = "~",
    };
    g_autofree char *text =
        g_strjoin(" ", filter->column, operators[filter->op], filter->value, NULL);
    g_autofree char *shown = ky_displayable(text);
    GtkWidget *row = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 6);
    GtkWidget *button =
        g_object_new(GTK_TYPE_BUTTON, "label", _("Remove"), "has-frame", FALSE, NULL);
    g_signal_connect(button, "clicked", G_CALLBACK(remove_condition), editor);
    gtk_box_append(GTK_BOX(row),
                   g_object_new(GTK_TYPE_LABEL, "label", shown, "xalign", 0.0, "hexpand", TRUE,
                                "ellipsize", PANGO_ELLIPSIZE_END, "max-width-chars", 40, NULL));
    gtk_box_append(GTK_BOX(row), button);
    gtk_box_append(editor->conditions, row);
}

static void add_condition(GtkEditable *entry, Editor *editor)
{
    KyPanelView view;
    ky_panel_view_init_copy(&view, &editor->panel->view);
    KyError error;
    const gboolean is_sound =
        ky_query_parse_filter(&view.query, gtk_editable_get_text(entry), &error) &&
        ky_view_check(&view, &error);
    show_error(editor, is_sound ? NULL : &error);
    if (is_sound) {
        list_condition(editor, &view.query.filters.items[view.query.filters.count - 1]);
        gtk_editable_set_text(entry, "");
        const KyPanelView old = editor->panel->view;
        editor->panel->view = view;
        view = old;
        ky_panel_refresh(editor->panel, KY_PANEL_BOTH);
    }
    ky_panel_view_clear(&view);
}

/* In GTK 4.8, paging through a flow box that has no size yet hangs or divides by zero. */
static gboolean is_too_early(GtkWidget *widget, guint key)
{
    return key != GDK_KEY_Escape && gtk_widget_get_width(widget) == 0;
}

void ky_panel_show_editor(KyPanel *self)
{
    g_autoptr(GtkBuilder) builder =
        gtk_builder_new_from_resource(KY_RESOURCE("analyzer/editor.ui"));
    GObject *popover = gtk_builder_get_object(builder, "popover");
    Editor *editor = g_new(Editor, 1);
    *editor = (Editor){self, GTK_FLOW_BOX(gtk_builder_get_object(builder, "columns")),
                       GTK_BOX(gtk_builder_get_object(builder, "conditions")),
                       GTK_LABEL(gtk_builder_get_object(builder, "error_label"))};
    g_object_set_data_full(popover, "editor", editor, g_free);
    g_signal_connect(gtk_builder_get_object(builder, "entry"), "activate",
                     G_CALLBACK(add_condition), editor);
    GtkEventController *keys = gtk_event_controller_key_new();
    gtk_event_controller_set_propagation_phase(keys, GTK_PHASE_CAPTURE);
    ky_input_add(GTK_WIDGET(editor->columns), keys, "key-pressed", G_CALLBACK(is_too_early));

    for (size_t i = 0; i < self->schema->column_count; i++)
        offer_column(editor, self->schema->columns[i].name, self->schema->columns[i].type);
    if (!ky_schema_find(self->schema, "count", &(size_t){0}, NULL))
        offer_column(editor, "count", KY_COLUMN_INTEGER);
    for (size_t i = 0; i < self->view.query.filters.count; i++)
        list_condition(editor, &self->view.query.filters.items[i]);

    GtkWidget *button = GTK_WIDGET(self->menu_button);
    ky_panel_pop_up(self, GTK_WIDGET(popover), button, 0, gtk_widget_get_height(button));
}
