#include "ui/counters/form.h"

#include "ui/application.h"
#include "ui/label.h"
#include "widgets/i18n.h"

G_DECLARE_FINAL_TYPE(KyFormDialog, ky_form_dialog, KY, FORM_DIALOG, GtkWindow)

struct _KyFormDialog {
    GtkWindow parent;
    GtkGrid *grid;
    GtkLabel *hint_label, *error_label;
    GtkButton *accept_button;
    gpointer owner;
    KyFormAccept *accept;
};

G_DEFINE_FINAL_TYPE(KyFormDialog, ky_form_dialog, GTK_TYPE_WINDOW)

static const char *text_of(GtkWidget *field)
{
    if (GTK_IS_EDITABLE(field))
        return gtk_editable_get_text(GTK_EDITABLE(field));
    const char *const *choices = g_object_get_data(G_OBJECT(field), "choices");
    return choices[gtk_drop_down_get_selected(GTK_DROP_DOWN(field))];
}

static void submit(KyFormDialog *self)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    for (GtkWidget *field; (field = gtk_grid_get_child_at(self->grid, 1, (int)texts->len));)
        g_ptr_array_add(texts, g_strstrip(g_strdup(text_of(field))));
    KyError error;
    if (self->accept(self->owner, (const char *const *)texts->pdata, &error)) {
        gtk_window_destroy(GTK_WINDOW(self));
        return;
    }
    ky_label_show_sentence(self->error_label, error.message);
}

static GtkWidget *new_field(const KyFormField *field)
{
    if (!field->choices)
        return g_object_new(GTK_TYPE_ENTRY, "text", field->text ? field->text : "",
                            "placeholder-text", field->placeholder, "activates-default", TRUE,
                            "width-chars", 26, NULL);
    GtkStringList *labels = gtk_string_list_new(NULL);
    GtkWidget *list = gtk_drop_down_new(G_LIST_MODEL(labels), NULL);
    g_object_set_data(G_OBJECT(list), "choices", (gpointer)field->choices);
    for (guint i = 0; field->choices[i]; i++) {
        gtk_string_list_append(labels, ky_translated(field->choices[i]));
        if (g_strcmp0(field->choices[i], field->text) == 0)
            gtk_drop_down_set_selected(GTK_DROP_DOWN(list), i);
    }
    return list;
}

static void ky_form_dialog_class_init(KyFormDialogClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    gtk_widget_class_set_template_from_resource(widget, KY_RESOURCE("counters/form.ui"));
    gtk_widget_class_bind_template_child(widget, KyFormDialog, grid);
    gtk_widget_class_bind_template_child(widget, KyFormDialog, hint_label);
    gtk_widget_class_bind_template_child(widget, KyFormDialog, error_label);
    gtk_widget_class_bind_template_child(widget, KyFormDialog, accept_button);
    gtk_widget_class_bind_template_callback(widget, submit);
    gtk_widget_class_add_binding_action(widget, GDK_KEY_Escape, 0, "window.close", NULL);
}

static void ky_form_dialog_init(KyFormDialog *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}

void ky_form_show(gpointer widget, const KyForm *form)
{
    KyFormDialog *self = g_object_new(ky_form_dialog_get_type(), "title", form->title,
                                      "transient-for", gtk_widget_get_root(widget), NULL);
    self->owner = widget;
    self->accept = form->accept;
    gtk_button_set_label(self->accept_button, form->verb);
    ky_label_show(self->hint_label, form->hint);
    for (int i = 0; i < (int)G_N_ELEMENTS(form->fields) && form->fields[i].label; i++) {
        GtkWidget *field = new_field(&form->fields[i]);
        gtk_widget_set_hexpand(field, TRUE);
        gtk_grid_attach(self->grid,
                        g_object_new(GTK_TYPE_LABEL, "label", form->fields[i].label,
                                     "use-underline", TRUE, "mnemonic-widget", field, "xalign", 0.0,
                                     NULL),
                        0, i, 1, 1);
        gtk_grid_attach(self->grid, field, 1, i, 1, 1);
    }
    g_signal_connect_object(widget, "unrealize", G_CALLBACK(gtk_window_destroy), self,
                            G_CONNECT_SWAPPED);
    gtk_widget_grab_focus(gtk_grid_get_child_at(self->grid, 1, 0));
    gtk_window_present(GTK_WINDOW(self));
}
