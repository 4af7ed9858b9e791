#include "ui/sets/field_input.h"

#include "ui/counters/add_counters_dialog.h"
#include "ui/profile_check.h"
#include "widgets/i18n.h"

enum {
    PROFILE_COLUMNS = 4,
    NARROW_CHARS = 8,
    LEAST_WIDTH = 140,
    LIST_HEIGHT = 58,
    COUNTER_LIST_HEIGHT = 190
};

struct _KyFieldInput {
    GtkBox parent;
    const KySetField *field;
    GtkWidget *control;
    GtkCheckButton *profiles[KY_PROFILE_COUNT];
    KyCounterSource *source;
    gboolean is_being_set;
};

G_DEFINE_FINAL_TYPE(KyFieldInput, ky_field_input, GTK_TYPE_BOX)

static guint edited_signal;

static void tell(KyFieldInput *self)
{
    if (!self->is_being_set)
        g_signal_emit(self, edited_signal, 0);
}

void ky_field_input_set_text(KyFieldInput *self, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_auto(GStrv) lines = g_strsplit(valid, "\n", -1);
    int choice = 0;
    self->is_being_set = TRUE;
    if (self->field->kind == KY_FIELD_PROFILES) {
        for (int i = 0; i < KY_PROFILE_COUNT; i++)
            gtk_check_button_set_active(self->profiles[i],
                                        g_strv_contains((const char **)lines, ky_profile_names[i]));
    } else if (self->field->kind == KY_FIELD_SWITCH) {
        gtk_check_button_set_active(GTK_CHECK_BUTTON(self->control), g_str_equal(text, "true"));
    } else if (self->field->kind == KY_FIELD_CHOICE) {
        ky_parse_choice(text, self->field->choices, &choice, NULL);
        gtk_drop_down_set_selected(GTK_DROP_DOWN(self->control), (guint)choice);
    } else if (GTK_IS_TEXT_VIEW(self->control)) {
        gtk_text_buffer_set_text(gtk_text_view_get_buffer(GTK_TEXT_VIEW(self->control)), valid, -1);
    } else {
        gtk_editable_set_text(GTK_EDITABLE(self->control), valid);
    }
    self->is_being_set = FALSE;
}

char *ky_field_input_get_text(KyFieldInput *self)
{
    if (self->field->kind == KY_FIELD_PROFILES) {
        GString *names = g_string_new(NULL);
        for (int i = 0; i < KY_PROFILE_COUNT; i++) {
            if (gtk_check_button_get_active(self->profiles[i]))
                g_string_append_printf(names, "%s\n", ky_profile_names[i]);
        }
        return g_string_free(names, FALSE);
    }
    if (self->field->kind == KY_FIELD_SWITCH)
        return g_strdup(gtk_check_button_get_active(GTK_CHECK_BUTTON(self->control)) ? "true" : "");
    if (self->field->kind == KY_FIELD_CHOICE)
        return g_strdup(
            self->field->choices[gtk_drop_down_get_selected(GTK_DROP_DOWN(self->control))]);
    char *text;
    g_object_get(GTK_IS_TEXT_VIEW(self->control)
                     ? G_OBJECT(gtk_text_view_get_buffer(GTK_TEXT_VIEW(self->control)))
                     : G_OBJECT(self->control),
                 "text", &text, NULL);
    return text;
}

static void take_paths(KyFieldInput *self, KyBoard *board)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < board->layout.choices.count; i++)
        g_string_append_printf(text, "%s\n", board->layout.choices.items[i].path);
    ky_field_input_set_text(self, text->str);
    tell(self);
}

/* The counter that was added last takes the place of the condition's. */
static void take_path_of_condition(KyFieldInput *self, KyBoard *board)
{
    const size_t count = board->layout.choices.count;
    if (count == 0)
        return;
    g_autofree char *old = ky_field_input_get_text(self);
    KyCondition condition = {.is_above = true, .threshold = 90};
    ky_condition_parse(old, &condition, NULL);
    ky_string_set(&condition.path, board->layout.choices.items[count - 1].path);
    KyText text = {0};
    ky_condition_format(&text, &condition);
    gtk_editable_set_text(GTK_EDITABLE(self->control), ky_text_string(&text));
    ky_text_clear(&text);
    ky_condition_clear(&condition);
}

/* The dialog edits a board, so it gets one that nothing shows. */
static void browse(KyFieldInput *self)
{
    const gboolean is_list = ky_field_is_list(self->field);
    g_autoptr(KyBoard) board = ky_board_new(self->source);
    g_autofree char *text = is_list ? ky_field_input_get_text(self) : g_strdup("");
    g_auto(GStrv) paths = g_strsplit(text, "\n", -1);
    for (char **path = paths; *path; path++)
        ky_counter_layout_add(&board->layout, g_strstrip(*path), 0, NULL);
    ky_board_commit(board);
    g_signal_connect_object(board, "layout-changed",
                            is_list ? G_CALLBACK(take_paths) : G_CALLBACK(take_path_of_condition),
                            self, G_CONNECT_SWAPPED);
    GtkWindow *dialog =
        ky_add_counters_dialog_new(GTK_WINDOW(gtk_widget_get_root(GTK_WIDGET(self))), board);
    ky_add_counters_dialog_hide_graphs(KY_ADD_COUNTERS_DIALOG(dialog));
    gtk_window_present(dialog);
}

static void follow(KyFieldInput *self, gpointer object, const char *signal)
{
    g_signal_connect_object(object, signal, G_CALLBACK(tell), self, G_CONNECT_SWAPPED);
}

static GtkWidget *new_profiles(KyFieldInput *self)
{
    GtkWidget *grid = g_object_new(GTK_TYPE_GRID, "column-spacing", 12, NULL);
    for (int i = 0; i < KY_PROFILE_COUNT; i++) {
        GtkWidget *check = ky_profile_check_new((KyProfile)i);
        gtk_grid_attach(GTK_GRID(grid), check, i % PROFILE_COLUMNS, i / PROFILE_COLUMNS, 1, 1);
        self->profiles[i] = GTK_CHECK_BUTTON(check);
        follow(self, check, "toggled");
    }
    self->control = GTK_WIDGET(self->profiles[0]);
    return grid;
}

static GtkWidget *new_list(KyFieldInput *self, int height)
{
    self->control = g_object_new(GTK_TYPE_TEXT_VIEW, "accepts-tab", FALSE, "left-margin", 8,
                                 "top-margin", 4, "bottom-margin", 4, NULL);
    follow(self, gtk_text_view_get_buffer(GTK_TEXT_VIEW(self->control)), "changed");
    GtkWidget *frame =
        g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", self->control, "hexpand", TRUE,
                     "min-content-height", height, "overflow", GTK_OVERFLOW_HIDDEN, NULL);
    gtk_widget_add_css_class(frame, "list-entry");
    return frame;
}

static GtkWidget *new_single(KyFieldInput *self, const char *words)
{
    if (self->field->kind == KY_FIELD_SWITCH) {
        self->control = gtk_check_button_new_with_mnemonic(words);
        follow(self, self->control, "toggled");
    } else if (self->field->kind == KY_FIELD_CHOICE) {
        self->control = gtk_drop_down_new_from_strings(self->field->choices);
        follow(self, self->control, "notify::selected");
    } else {
        self->control =
            g_object_new(GTK_TYPE_ENTRY, "placeholder-text", words, "activates-default", TRUE,
                         "width-chars", NARROW_CHARS, "max-width-chars", NARROW_CHARS, NULL);
        follow(self, self->control, "changed");
    }
    gtk_widget_set_size_request(self->control, LEAST_WIDTH, -1);
    gtk_widget_set_hexpand(self->control, !ky_field_input_is_narrow(self));
    return self->control;
}

gboolean ky_field_input_is_narrow(KyFieldInput *self)
{
    return self->field->kind <= KY_FIELD_CHOICE;
}

GtkWidget *ky_field_input_get_control(KyFieldInput *self)
{
    return self->control;
}

static void ky_field_input_class_init(KyFieldInputClass *class)
{
    edited_signal = g_signal_new("edited", G_TYPE_FROM_CLASS(class), G_SIGNAL_RUN_LAST, 0, NULL,
                                 NULL, NULL, G_TYPE_NONE, 0);
}

static void ky_field_input_init(KyFieldInput *self)
{
    gtk_box_set_spacing(GTK_BOX(self), 8);
}

KyFieldInput *ky_field_input_new(const KySetField *field, const char *words,
                                 KyCounterSource *source)
{
    KyFieldInput *self = g_object_new(KY_TYPE_FIELD_INPUT, NULL);
    const gboolean lists_counters = field == ky_set_field("counters.paths");
    self->field = field;
    self->source = source;
    gtk_box_append(GTK_BOX(self),
                   field->kind == KY_FIELD_PROFILES ? new_profiles(self)
                   : ky_field_is_list(field)
                       ? new_list(self, lists_counters ? COUNTER_LIST_HEIGHT : LIST_HEIGHT)
                       : new_single(self, words));
    if (source && (lists_counters || field->kind == KY_FIELD_CONDITION)) {
        GtkWidget *button =
            gtk_button_new_with_mnemonic(lists_counters ? _("_Add…") : _("C_ounter…"));
        gtk_widget_set_valign(button, GTK_ALIGN_START);
        g_signal_connect_object(button, "clicked", G_CALLBACK(browse), self, G_CONNECT_SWAPPED);
        gtk_box_append(GTK_BOX(self), button);
    }
    return self;
}
