#include "ui/sets/field_form.h"

#include "ui/label.h"
#include "widgets/i18n.h"

enum { LABEL_CHARS = 12 };

typedef struct {
    const KySetField *field;
    KyFieldInput *input;
    GtkLabel *error_label;
    gboolean is_unread;
} Row;

struct _KyFieldForm {
    GtkGrid parent;
    KY_ARRAY(Row) rows;
    void *owner;
};

G_DEFINE_FINAL_TYPE(KyFieldForm, ky_field_form, GTK_TYPE_GRID)

static guint edited_signal;

static void show_error(const Row *row, const char *message)
{
    GtkWidget *control = ky_field_input_get_control(row->input);
    ky_label_show_sentence(row->error_label, message);
    if (message && GTK_IS_ENTRY(control))
        gtk_widget_add_css_class(control, "error");
    else
        gtk_widget_remove_css_class(control, "error");
}

static void take_text(KyFieldForm *self, KyFieldInput *input)
{
    Row *row = self->rows.items;
    while (row->input != input)
        row++;
    g_autofree char *text = ky_field_input_get_text(input);
    KyError error;
    row->is_unread = !ky_field_put(row->field, self->owner, text, &error);
    show_error(row, row->is_unread ? error.message : NULL);
    g_signal_emit(self, edited_signal, 0);
}

void ky_field_form_load(KyFieldForm *self, void *owner)
{
    self->owner = owner;
    for (size_t i = 0; i < self->rows.count; i++) {
        Row *row = &self->rows.items[i];
        g_autofree char *text = ky_field_get(row->field, owner);
        ky_field_input_set_text(row->input, text);
        row->is_unread = FALSE;
        show_error(row, NULL);
    }
}

GtkWidget *ky_field_form_get_first(KyFieldForm *self)
{
    return ky_field_input_get_control(self->rows.items[0].input);
}

GtkWidget *ky_field_form_get_unread(KyFieldForm *self)
{
    for (size_t i = 0; i < self->rows.count; i++) {
        if (self->rows.items[i].is_unread)
            return ky_field_input_get_control(self->rows.items[i].input);
    }
    return NULL;
}

static gboolean is_meant(KyFieldForm *self, const KySetField *field, const char *key)
{
    return g_str_equal(field->key, key) ||
           (g_str_has_prefix(field->key, key) && field->key[strlen(key)] == '.' &&
            !ky_field_is_usual(field, self->owner));
}

GtkWidget *ky_field_form_show_fault(KyFieldForm *self, const char *key, const char *message)
{
    GtkWidget *control = NULL;
    for (size_t i = 0; i < self->rows.count; i++) {
        const Row *row = &self->rows.items[i];
        const gboolean is_at_fault = key && !control && is_meant(self, row->field, key);
        if (is_at_fault)
            control = ky_field_input_get_control(row->input);
        if (!row->is_unread)
            show_error(row, is_at_fault ? message : NULL);
    }
    return control;
}

static GtkWidget *new_text(const char *text, const char *style)
{
    GtkWidget *label =
        g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "wrap", TRUE, "wrap-mode",
                     PANGO_WRAP_WORD_CHAR, "max-width-chars", 30, "hexpand", TRUE, NULL);
    gtk_widget_add_css_class(label, style);
    return label;
}

static void add_row(KyFieldForm *self, const KyFieldRow *wanted, const KySetField *field,
                    KyCounterSource *source, int place)
{
    const Row row = {field, ky_field_input_new(field, ky_translated(wanted->words), source),
                     .error_label = GTK_LABEL(new_text("", "error"))};
    GtkBox *cell = GTK_BOX(gtk_box_new(GTK_ORIENTATION_VERTICAL, 2));
    gtk_box_append(cell, GTK_WIDGET(row.input));
    gtk_box_append(cell, GTK_WIDGET(row.error_label));
    if (wanted->hint)
        gtk_box_append(ky_field_input_is_narrow(row.input) ? GTK_BOX(row.input) : cell,
                       new_text(ky_translated(wanted->hint), "dim-label"));
    gtk_grid_attach(GTK_GRID(self), GTK_WIDGET(cell), 1, place, 1, 1);
    if (wanted->label) {
        gtk_grid_attach(GTK_GRID(self),
                        g_object_new(GTK_TYPE_LABEL, "label", ky_translated(wanted->label),
                                     "use-underline", TRUE, "mnemonic-widget",
                                     ky_field_input_get_control(row.input), "xalign", 1.0,
                                     "width-chars", LABEL_CHARS, "valign", GTK_ALIGN_START,
                                     "margin-top", field->kind == KY_FIELD_PROFILES ? 4 : 8, NULL),
                        0, place, 1, 1);
    }
    KY_ARRAY_PUSH(&self->rows, row);
    g_signal_connect_object(row.input, "edited", G_CALLBACK(take_text), self, G_CONNECT_SWAPPED);
}

static void finalize(GObject *object)
{
    KY_ARRAY_CLEAR(&KY_FIELD_FORM(object)->rows);
    G_OBJECT_CLASS(ky_field_form_parent_class)->finalize(object);
}

static void ky_field_form_class_init(KyFieldFormClass *class)
{
    G_OBJECT_CLASS(class)->finalize = finalize;
    edited_signal = g_signal_new("edited", KY_TYPE_FIELD_FORM, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 0);
}

static void ky_field_form_init(KyFieldForm *self)
{
    g_object_set(self, "row-spacing", 6, "column-spacing", 12, NULL);
}

KyFieldForm *ky_field_form_new(const KyFieldRow *rows, const KySetField *(*find)(const char *),
                               KyCounterSource *source)
{
    KyFieldForm *self = g_object_new(KY_TYPE_FIELD_FORM, NULL);
    for (int i = 0; rows[i].key || rows[i].label; i++) {
        if (rows[i].key) {
            add_row(self, &rows[i], find(rows[i].key), source, i);
        } else {
            GtkWidget *heading = new_text(ky_translated(rows[i].label), "heading");
            gtk_widget_set_margin_top(heading, i > 0 ? 10 : 0);
            gtk_grid_attach(GTK_GRID(self), heading, 0, i, 2, 1);
        }
    }
    return self;
}
