#include "ui/details/affinity_dialog.h"

#include "ui/application.h"
#include "widgets/i18n.h"

enum { COLUMN_COUNT = 8 };

struct _KyAffinityDialog {
    GtkWindow parent;
    GtkLabel *question;
    GtkCheckButton *all_button;
    GtkGrid *grid;

    GtkCheckButton *buttons[KY_MAX_CORE_COUNT]; /* NULL for a core that is not there */
    gboolean is_updating;
};

G_DEFINE_FINAL_TYPE(KyAffinityDialog, ky_affinity_dialog, GTK_TYPE_WINDOW)

static guint chosen_signal;

static void sum_up(KyAffinityDialog *self)
{
    if (self->is_updating)
        return;
    guint counts[2] = {0};
    for (guint core = 0; core < KY_MAX_CORE_COUNT; core++) {
        if (self->buttons[core])
            counts[gtk_check_button_get_active(self->buttons[core])]++;
    }
    self->is_updating = TRUE;
    gtk_check_button_set_active(self->all_button, counts[FALSE] == 0);
    gtk_check_button_set_inconsistent(self->all_button, counts[FALSE] > 0 && counts[TRUE] > 0);
    self->is_updating = FALSE;
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "affinity.apply", counts[TRUE] > 0);
}

static void toggle_all(KyAffinityDialog *self)
{
    if (self->is_updating)
        return;
    self->is_updating = TRUE;
    for (guint core = 0; core < KY_MAX_CORE_COUNT; core++) {
        if (self->buttons[core])
            gtk_check_button_set_active(self->buttons[core],
                                        gtk_check_button_get_active(self->all_button));
    }
    self->is_updating = FALSE;
    sum_up(self);
}

static void apply(GtkWidget *widget, const char *action G_GNUC_UNUSED,
                  GVariant *parameter G_GNUC_UNUSED)
{
    KyAffinityDialog *self = KY_AFFINITY_DIALOG(widget);
    KyCoreSet allowed = {0};
    for (guint core = 0; core < KY_MAX_CORE_COUNT; core++) {
        if (self->buttons[core] && gtk_check_button_get_active(self->buttons[core]))
            ky_core_set_add(&allowed, core);
    }
    g_signal_emit(self, chosen_signal, 0, &allowed);
    gtk_window_destroy(GTK_WINDOW(self));
}

GtkWindow *ky_affinity_dialog_new(GtkWindow *parent, const char *process_title,
                                  const KyCoreSet *allowed, const KyCoreSet *present)
{
    KyAffinityDialog *self = g_object_new(KY_TYPE_AFFINITY_DIALOG, "transient-for", parent, NULL);
    g_autofree char *question =
        g_strdup_printf(_("Which cores may the threads of %s run on?"), process_title);
    gtk_label_set_text(self->question, question);
    int place = 0;
    for (guint core = 0; core < KY_MAX_CORE_COUNT; core++) {
        if (!ky_core_set_has(present, core))
            continue;
        g_autofree char *label = g_strdup_printf("%u", core);
        self->buttons[core] = g_object_new(GTK_TYPE_CHECK_BUTTON, "label", label, "active",
                                           (gboolean)ky_core_set_has(allowed, core), NULL);
        g_signal_connect_swapped(self->buttons[core], "toggled", G_CALLBACK(sum_up), self);
        gtk_grid_attach(self->grid, GTK_WIDGET(self->buttons[core]), place % COLUMN_COUNT,
                        place / COLUMN_COUNT, 1, 1);
        place++;
    }
    sum_up(self);
    gtk_window_set_focus(GTK_WINDOW(self), GTK_WIDGET(self->all_button));
    return GTK_WINDOW(self);
}

static void ky_affinity_dialog_class_init(KyAffinityDialogClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    chosen_signal = g_signal_new("chosen", KY_TYPE_AFFINITY_DIALOG, G_SIGNAL_RUN_LAST, 0, NULL,
                                 NULL, NULL, G_TYPE_NONE, 1, G_TYPE_POINTER);
    gtk_widget_class_set_template_from_resource(widget, KY_RESOURCE("affinity_dialog.ui"));
    gtk_widget_class_bind_template_child(widget, KyAffinityDialog, question);
    gtk_widget_class_bind_template_child(widget, KyAffinityDialog, all_button);
    gtk_widget_class_bind_template_child(widget, KyAffinityDialog, grid);
    gtk_widget_class_install_action(widget, "affinity.apply", NULL, apply);
}

static void ky_affinity_dialog_init(KyAffinityDialog *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    g_signal_connect_swapped(self->all_button, "toggled", G_CALLBACK(toggle_all), self);
}
