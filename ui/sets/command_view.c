#include "ui/sets/command_view.h"

#include "ui/application.h"
#include "ui/job.h"
#include "ui/label.h"
#include "widgets/i18n.h"

struct _KyCommandView {
    GtkBox parent;
    GtkTextView *command_text;
    GtkLabel *estimate_label;
    GtkButton *copy_button;
    char *command;
    KyJob *estimating;
};

G_DEFINE_FINAL_TYPE(KyCommandView, ky_command_view, GTK_TYPE_BOX)

typedef struct {
    KyCollectorSet set;
    char *text;
} Estimate;

/* It looks at the machine. */
static void estimate(gpointer data, const KyCancel *cancel G_GNUC_UNUSED)
{
    Estimate *job = data;
    job->text = ky_set_estimate_text(&job->set);
}

static void show_estimate(gpointer view, gpointer data)
{
    g_autofree char *text = g_strdup_printf(_("Estimated size: %s"), ((Estimate *)data)->text);
    gtk_label_set_text(KY_COMMAND_VIEW(view)->estimate_label, text);
}

static void clear_estimate(gpointer data)
{
    Estimate *job = data;
    ky_set_clear(&job->set);
    free(job->text);
}

void ky_command_view_show(KyCommandView *self, const KyCollectorSet *set)
{
    static const KyJobKind kind = {estimate, show_estimate, clear_estimate, KY_JOB_URGENT};
    free(self->command);
    self->command = ky_set_command_line(set);
    g_autofree char *shown = ky_displayable(self->command);
    gtk_text_buffer_set_text(gtk_text_view_get_buffer(self->command_text), shown, -1);
    gtk_button_set_label(self->copy_button, _("Co_py"));

    Estimate *job = g_new0(Estimate, 1);
    ky_set_copy(&job->set, set);
    ky_job_start(&self->estimating, &kind, self, job);
}

void ky_command_view_copy(KyCommandView *self)
{
    g_autofree char *text = g_utf8_make_valid(self->command, -1);
    gdk_clipboard_set_text(gtk_widget_get_clipboard(GTK_WIDGET(self)), text);
    gtk_button_set_label(self->copy_button, _("Co_pied"));
}

static void finalize(GObject *object)
{
    ky_job_cancel(&KY_COMMAND_VIEW(object)->estimating);
    free(KY_COMMAND_VIEW(object)->command);
    G_OBJECT_CLASS(ky_command_view_parent_class)->finalize(object);
}

static void ky_command_view_class_init(KyCommandViewClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = finalize;
    gtk_widget_class_set_template_from_resource(widget, KY_RESOURCE("sets/command_view.ui"));
    gtk_widget_class_bind_template_child(widget, KyCommandView, command_text);
    gtk_widget_class_bind_template_child(widget, KyCommandView, estimate_label);
    gtk_widget_class_bind_template_child(widget, KyCommandView, copy_button);
    gtk_widget_class_bind_template_callback(widget, ky_command_view_copy);
}

static void ky_command_view_init(KyCommandView *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
