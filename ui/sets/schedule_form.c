#include "ui/sets/schedule_form.h"

#include "app/unattended/schedule_text.h"
#include "ui/application.h"
#include "ui/label.h"
#include "widgets/i18n.h"

struct _KyScheduleForm {
    GtkBox parent;
    GtkCheckButton *boot_check, *day_checks[KY_DAY_COUNT];
    GtkBox *days;
    GtkEditable *time_entry, *first_entry, *last_entry;
    GtkLabel *error_label;
    KySchedule *schedule; /* NULL while the form is being filled */
    GtkEditable *unread;
};

G_DEFINE_FINAL_TYPE(KyScheduleForm, ky_schedule_form, GTK_TYPE_BOX)

static guint edited_signal;

static void read_entry(KyScheduleForm *self, GtkEditable *entry,
                       bool (*parse)(const char *, int32_t *, KyError *), int32_t *value,
                       KyError *error)
{
    g_autofree char *text = g_strstrip(g_strdup(gtk_editable_get_text(entry)));
    if (*text && !self->unread && !parse(text, value, error))
        self->unread = entry;
}

static void read_form(KyScheduleForm *self)
{
    if (!self->schedule)
        return;
    KySchedule schedule = {gtk_check_button_get_active(self->boot_check), .second_of_day = -1};
    for (int i = 0; i < KY_DAY_COUNT; i++)
        schedule.days |= (uint8_t)(gtk_check_button_get_active(self->day_checks[i]) << i);
    KyError error = {0};
    self->unread = NULL;
    read_entry(self, self->time_entry, ky_parse_time_of_day, &schedule.second_of_day, &error);
    read_entry(self, self->first_entry, ky_parse_date, &schedule.first_date, &error);
    read_entry(self, self->last_entry, ky_parse_date, &schedule.last_date, &error);
    if (!self->unread && schedule.days != 0 && schedule.second_of_day < 0) {
        ky_error_set(&error, KY_ERROR_USAGE, _("give the time of day, such as 02:00"));
        self->unread = self->time_entry;
    }
    schedule.second_of_day = schedule.days != 0 ? schedule.second_of_day : 0;
    if (!self->unread)
        *self->schedule = ky_schedule_is_empty(&schedule) ? (KySchedule){0} : schedule;
    ky_label_show_sentence(self->error_label, error.message);
    g_signal_emit(self, edited_signal, 0);
}

GtkWidget *ky_schedule_form_get_unread(KyScheduleForm *self)
{
    return GTK_WIDGET(self->unread);
}

static void ky_schedule_form_class_init(KyScheduleFormClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    edited_signal = g_signal_new("edited", KY_TYPE_SCHEDULE_FORM, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 0);
    gtk_widget_class_set_template_from_resource(widget, KY_RESOURCE("sets/schedule_form.ui"));
    gtk_widget_class_bind_template_child(widget, KyScheduleForm, boot_check);
    gtk_widget_class_bind_template_child(widget, KyScheduleForm, days);
    gtk_widget_class_bind_template_child(widget, KyScheduleForm, time_entry);
    gtk_widget_class_bind_template_child(widget, KyScheduleForm, first_entry);
    gtk_widget_class_bind_template_child(widget, KyScheduleForm, last_entry);
    gtk_widget_class_bind_template_child(widget, KyScheduleForm, error_label);
    gtk_widget_class_bind_template_callback(widget, read_form);
}

static void ky_schedule_form_init(KyScheduleForm *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    for (int i = 0; i < KY_DAY_COUNT; i++) {
        g_autofree char *name = g_strndup(ky_day_names[i], 3);
        GtkWidget *check = gtk_check_button_new_with_label(name);
        self->day_checks[i] = GTK_CHECK_BUTTON(check);
        gtk_box_append(self->days, check);
        g_signal_connect_object(check, "toggled", G_CALLBACK(read_form), self, G_CONNECT_SWAPPED);
    }
}

KyScheduleForm *ky_schedule_form_new(KySchedule *schedule)
{
    KyScheduleForm *self = g_object_new(KY_TYPE_SCHEDULE_FORM, NULL);
    gtk_check_button_set_active(self->boot_check, schedule->at_boot);
    for (int i = 0; i < KY_DAY_COUNT; i++)
        gtk_check_button_set_active(self->day_checks[i], schedule->days >> i & 1);
    if (schedule->days != 0)
        gtk_editable_set_text(self->time_entry,
                              ky_format_time_of_day(schedule->second_of_day).text);
    if (schedule->first_date != 0)
        gtk_editable_set_text(self->first_entry, ky_format_date(schedule->first_date).text);
    if (schedule->last_date != 0)
        gtk_editable_set_text(self->last_entry, ky_format_date(schedule->last_date).text);
    self->schedule = schedule;
    return self;
}
