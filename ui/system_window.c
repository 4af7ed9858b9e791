#include "ui/system_window.h"

#include "app/small_table.h"
#include "ui/application.h"
#include "ui/label.h"
#include "ui/text_list.h"
#include "widgets/i18n.h"

enum { CATEGORY, NAME, VALUE, COLUMN_COUNT };

typedef struct {
    guint category;
    char *name, *value;
} Fact;

struct _KySystemWindow {
    GtkWindow parent;
    GtkListBox *sidebar; /* "Everything", and then each category */
    KyTextList *list;
    KyRowList *rows; /* the list's */
    GPtrArray *categories;
    GArray *facts;
};

G_DEFINE_FINAL_TYPE(KySystemWindow, ky_system_window, GTK_TYPE_WINDOW)

static void show_category(KySystemWindow *self, GtkListBoxRow *row)
{
    if (!row)
        return;
    const int chosen = gtk_list_box_row_get_index(row) - 1;
    ky_row_list_keep_last(self->rows, 0);
    for (guint i = 0; i < self->facts->len; i++) {
        const Fact *fact = &g_array_index(self->facts, Fact, i);
        if (chosen < 0 || fact->category == (guint)chosen)
            ky_row_list_append(self->rows, i,
                               (KyViewCell[]){[CATEGORY] = {self->categories->pdata[fact->category],
                                                            .dimmed = TRUE},
                                              [NAME] = {.text = fact->name},
                                              [VALUE] = {.text = fact->value}});
    }
    ky_table_model_emit_changed(KY_TABLE_MODEL(self->rows));
}

/* A search is of every category. */
static void show_everything(KySystemWindow *self)
{
    gtk_list_box_select_row(self->sidebar, gtk_list_box_get_row_at_index(self->sidebar, 0));
}

static void on_filter_changed(KySystemWindow *self, GtkEditable *entry)
{
    if (*gtk_editable_get_text(entry))
        show_everything(self);
}

static void add_to_sidebar(KySystemWindow *self, const char *category)
{
    g_autofree char *title = ky_displayable(category);
    gtk_list_box_append(self->sidebar, g_object_new(GTK_TYPE_LABEL, "label", title, "xalign", 0.0,
                                                    "ellipsize", PANGO_ELLIPSIZE_END, NULL));
}

static int compare_categories(gconstpointer a, gconstpointer b)
{
    return (int)((const Fact *)a)->category - (int)((const Fact *)b)->category;
}

static void read_facts(KySystemWindow *self, const KyTrace *trace)
{
    KyTable *table = ky_small_table_open(trace, "system");
    for (uint32_t row = 0; table && row < table->row_count; row++) {
        g_autofree char *category = ky_small_table_text(table, row, "category");
        *category = g_ascii_toupper(*category);
        Fact fact = {self->categories->len, ky_small_table_text(table, row, "name"),
                     ky_small_table_text(table, row, "value")};
        if (!g_ptr_array_find_with_equal_func(self->categories, category, g_str_equal,
                                              &fact.category)) {
            add_to_sidebar(self, category);
            g_ptr_array_add(self->categories, g_steal_pointer(&category));
        }
        g_array_append_val(self->facts, fact);
    }
    ky_table_free(table);
    g_array_sort(self->facts, compare_categories); /* which keeps the order within each */
}

static void clear_fact(gpointer fact)
{
    free(((Fact *)fact)->name);
    free(((Fact *)fact)->value);
}

static void focus_filter(GtkWidget *widget, const char *action G_GNUC_UNUSED,
                         GVariant *parameter G_GNUC_UNUSED)
{
    gtk_widget_grab_focus(ky_text_list_get_filter(KY_SYSTEM_WINDOW(widget)->list));
}

static void finalize(GObject *object)
{
    g_ptr_array_unref(KY_SYSTEM_WINDOW(object)->categories);
    g_array_unref(KY_SYSTEM_WINDOW(object)->facts);
    G_OBJECT_CLASS(ky_system_window_parent_class)->finalize(object);
}

static void ky_system_window_class_init(KySystemWindowClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = finalize;
    gtk_widget_class_install_action(widget, "system.find", NULL, focus_filter);
    gtk_widget_class_add_binding_action(widget, GDK_KEY_f, GDK_CONTROL_MASK, "system.find", NULL);
    gtk_widget_class_add_binding_action(widget, GDK_KEY_w, GDK_CONTROL_MASK, "window.close", NULL);
    gtk_widget_class_add_binding_action(widget, GDK_KEY_Escape, 0, "window.close", NULL);
    g_type_ensure(KY_TYPE_TEXT_LIST);
    gtk_widget_class_set_template_from_resource(widget, KY_RESOURCE("system_window.ui"));
    gtk_widget_class_bind_template_child(widget, KySystemWindow, sidebar);
    gtk_widget_class_bind_template_child(widget, KySystemWindow, list);
    gtk_widget_class_bind_template_callback(widget, show_category);
}

static void ky_system_window_init(KySystemWindow *self)
{
    static const KyTableViewColumn columns[] = {
        [CATEGORY] = {N_("Category"), KY_CELL_TEXT, .width_chars = 11},
        [NAME] = {N_("Name"), KY_CELL_TEXT, .width_chars = 26},
        [VALUE] = {N_("Value"), KY_CELL_TEXT, .width_chars = 20, .expand = TRUE},
    };
    gtk_widget_init_template(GTK_WIDGET(self));
    self->categories = g_ptr_array_new_with_free_func(free);
    self->facts = g_array_new(FALSE, FALSE, sizeof(Fact));
    g_array_set_clear_func(self->facts, clear_fact);
    self->rows =
        ky_text_list_set_up(self->list, _("System Configuration"),
                            _("This trace says nothing of its machine"), columns, COLUMN_COUNT);
    add_to_sidebar(self, _("Everything"));

    GtkWidget *filter = ky_text_list_get_filter(self->list);
    g_signal_connect_object(filter, "changed", G_CALLBACK(on_filter_changed), self,
                            G_CONNECT_SWAPPED);
    gtk_window_set_focus(GTK_WINDOW(self), filter);
}

GtkWindow *ky_system_window_new(GtkWindow *parent, const KyTrace *trace)
{
    const char *of = parent ? gtk_window_get_title(parent) : NULL;
    g_autofree char *title =
        g_strdup_printf(of ? _("System Configuration of %s") : _("System Configuration"), of);
    KySystemWindow *self =
        g_object_new(KY_TYPE_SYSTEM_WINDOW, "transient-for", parent, "title", title, NULL);
    read_facts(self, trace);
    show_everything(self);
    return GTK_WINDOW(self);
}
