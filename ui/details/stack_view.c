#include "ui/details/stack_view.h"

#include "base/file.h"
#include "ui/application.h"
#include "ui/details/detail_table.h"
#include "ui/details/inquiry.h"
#include "ui/label.h"
#include "widgets/i18n.h"

static const KyTableViewColumn columns[] = {
    {.title = N_("Function"), .kind = KY_CELL_TEXT, .width_chars = 22, .expand = TRUE},
    {.title = N_("Module"), .kind = KY_CELL_TEXT, .width_chars = 12},
    {.title = N_("Source"), .kind = KY_CELL_TEXT, .width_chars = 16},
};
static const KyTableShape shape = {N_("Stack"), columns, G_N_ELEMENTS(columns), 0, ""};

struct _KyStackView {
    GtkBox parent;
    GtkWidget *bar;
    GtkLabel *title, *note;
    GtkSpinner *spinner;
    KyDetailTable *table;

    KyProcessId id;
    guint32 tid;
    char *name;             /* NULL while there is no thread */
    KyInspector *inspector; /* with the symbols that it has read; a running job has it */
    KyJob *job;
};

G_DEFINE_FINAL_TYPE(KyStackView, ky_stack_view, GTK_TYPE_BOX)

static void add_line(KyRowList *rows, guint64 key, const KyStackLine *line)
{
    g_autofree char *place =
        line->module
            ? g_strdup_printf("%s+0x%" G_GINT64_MODIFIER "x", line->module, (guint64)line->offset)
            : g_strdup_printf("0x%" G_GINT64_MODIFIER "x", (guint64)line->address);
    g_autofree char *source =
        line->file ? g_strdup_printf("%s:%u", ky_path_basename(line->file), line->line) : NULL;
    const KyViewCell cells[] = {
        {.text = line->function ? line->function : place, .dimmed = line->is_kernel},
        {.text = line->module, .dimmed = line->is_kernel},
        {.text = source},
    };
    ky_row_list_append(rows, key, cells);
}

static void show_title(KyStackView *self, const char *time)
{
    g_autofree char *title = g_strdup_printf(
        time ? _("Stack of %s (%u) at %s") : _("Stack of %s (%u)"), self->name, self->tid, time);
    gtk_label_set_text(self->title, title);
}

static void show_stack(gpointer owner, KyInquiry *inquiry)
{
    KyStackView *self = owner;
    self->inspector = g_steal_pointer(&inquiry->inspector);
    if (inquiry->tid != self->tid) {
        ky_stack_view_refresh(self);
        return;
    }
    gtk_spinner_stop(self->spinner);
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *time = g_date_time_format(now, "%H:%M:%S");
    show_title(self, time);

    const KyThreadStack *stack = &inquiry->stack;
    if (!inquiry->succeeded || stack->lines.count == 0) {
        g_autofree char *failure = ky_inquiry_describe_failure(inquiry);
        ky_label_show(self->note, NULL);
        ky_detail_table_show_message(self->table, !inquiry->succeeded ? failure
                                                  : stack->gap.code   ? stack->gap.message
                                                                    : _("It runs in the kernel."));
        return;
    }
    KyRowList *rows = ky_detail_table_begin(self->table);
    for (size_t i = 0; i < stack->lines.count; i++)
        add_line(rows, i, &stack->lines.items[i]);
    ky_detail_table_end(self->table);
    g_autofree char *gap = ky_displayable(stack->gap.message);
    ky_label_show(self->note, gap);

    /* Beside a program's frames it is a footnote, and leaves them the room. */
    const gboolean is_brief = !stack->lines.items[stack->lines.count - 1].is_kernel;
    g_object_set(self->note, "wrap", !is_brief, "ellipsize",
                 is_brief ? PANGO_ELLIPSIZE_END : PANGO_ELLIPSIZE_NONE, NULL);
    ky_tooltip_follow(self->note, gap);
}

static bool ask_stack(KyInquiry *inquiry)
{
    return ky_inspect_stack(inquiry->inspector, inquiry->id, inquiry->tid, &inquiry->stack,
                            &inquiry->error);
}

/* One at a time, so that stepping through a list does not stop every thread in it. */
void ky_stack_view_refresh(KyStackView *self)
{
    if (!self->name || self->job)
        return;
    gtk_spinner_start(self->spinner);
    ky_inquire(&self->job, self,
               &(KyInquiry){ask_stack, show_stack, g_steal_pointer(&self->inspector),
                            .id = self->id, .tid = self->tid});
}

void ky_stack_view_set_thread(KyStackView *self, KyProcessId id, guint32 tid, const char *name)
{
    if (!ky_process_id_equal(self->id, id))
        ky_stack_view_clear(self);
    if (self->name && self->tid == tid)
        return;
    self->id = id;
    self->tid = tid;
    g_free(self->name);
    self->name = g_strdup(name[0] ? name : _("a thread"));
    show_title(self, NULL);
    gtk_widget_set_visible(self->bar, TRUE);
    ky_label_show(self->note, NULL);
    ky_detail_table_show_message(self->table, "");
    ky_stack_view_refresh(self);
}

static void forget(KyStackView *self)
{
    ky_job_cancel(&self->job);
    g_clear_pointer(&self->inspector, ky_inspector_free);
    g_clear_pointer(&self->name, g_free);
}

void ky_stack_view_clear(KyStackView *self)
{
    forget(self);
    gtk_spinner_stop(self->spinner);
    gtk_widget_set_visible(self->bar, FALSE);
    ky_label_show(self->note, NULL);
    ky_detail_table_show_message(self->table, _("Select a thread to see its stack"));
}

static void dispose(GObject *object)
{
    forget(KY_STACK_VIEW(object));
    G_OBJECT_CLASS(ky_stack_view_parent_class)->dispose(object);
}

static void ky_stack_view_class_init(KyStackViewClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = dispose;
    g_type_ensure(KY_TYPE_DETAIL_TABLE);
    gtk_widget_class_set_template_from_resource(widget, KY_RESOURCE("stack_view.ui"));
    gtk_widget_class_bind_template_child(widget, KyStackView, bar);
    gtk_widget_class_bind_template_child(widget, KyStackView, title);
    gtk_widget_class_bind_template_child(widget, KyStackView, note);
    gtk_widget_class_bind_template_child(widget, KyStackView, spinner);
    gtk_widget_class_bind_template_child(widget, KyStackView, table);
}

static void ky_stack_view_init(KyStackView *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    ky_detail_table_set_shape(self->table, &shape);
    ky_detail_table_expand_on_activation(self->table);
    ky_stack_view_clear(self);
}
