#include "ui/analyzer/compare/side.h"

#include "base/file.h"
#include "ui/analyzer/compare/side_loading.h"
#include "ui/application.h"
#include "ui/chooser.h"
#include "ui/job.h"
#include "ui/label.h"
#include "widgets/i18n.h"

struct _KySide {
    GtkBox parent;
    GtkLabel *title_label;
    GtkEntry *from_entry, *to_entry;

    KyDocument *document;
    char *own_title;
    KyTimeRange range;
    KyError range_error;

    char *path; /* NULL for the document's trace */
    KySource *source;
    KyTimeRange loaded_range;
    KyError file_error;
    KyJob *job;
};

G_DEFINE_FINAL_TYPE(KySide, ky_side, GTK_TYPE_BOX)

static KySource *loaded_source(KySide *self)
{
    return self->path ? self->source : ky_document_get_source(self->document);
}

KySource *ky_side_get_source(KySide *self)
{
    return ky_side_get_problem(self) ? NULL : loaded_source(self);
}

/* The document may hold only a part of its trace. */
KyTimeRange ky_side_get_range(KySide *self)
{
    const KyTimeRange held =
        self->path ? KY_ALL_TIME
                   : ky_document_widen(self->document, ky_document_get_extent(self->document));
    return (KyTimeRange){MAX(self->range.from_ns, held.from_ns),
                         MIN(self->range.to_ns, held.to_ns)};
}

const char *ky_side_get_title(KySide *self)
{
    return gtk_label_get_text(self->title_label);
}

const char *ky_side_get_problem(KySide *self)
{
    return self->range_error.code  ? self->range_error.message
           : self->file_error.code ? self->file_error.message
                                   : NULL;
}

char *ky_side_describe_progress(KySide *self, double *fraction)
{
    if (!self->job)
        return NULL;
    const KySideLoading *loading = ky_job_data(self->job);
    *fraction = loading->progress.fraction;
    return g_strdup_printf(loading->is_naming ? _("Loading the symbols of %s…") : _("Reading %s…"),
                           ky_side_get_title(self));
}

static void announce(KySide *self)
{
    KySource *source = loaded_source(self);
    const KyTimeRange extent =
        self->path ? (KyTimeRange){0, source ? ky_source_trace(source)->summary.duration_ns : 0}
                   : ky_document_get_extent(self->document);
    gtk_entry_set_placeholder_text(self->from_entry, extent.from_ns > 0
                                                         ? ky_format_duration(extent.from_ns).text
                                                         : _("start"));
    gtk_entry_set_placeholder_text(self->to_entry,
                                   source ? ky_format_duration(extent.to_ns).text : _("end"));
    g_signal_emit_by_name(self, "changed");
}

static void conclude(gpointer side, gpointer data)
{
    KySide *self = side;
    KySideLoading *loading = data;
    self->source = g_steal_pointer(&loading->source);
    if (!self->source)
        self->file_error = loading->error;
    announce(self);
}

static void forget_file(KySide *self)
{
    ky_job_cancel(&self->job);
    g_clear_pointer(&self->source, ky_source_unref);
    self->file_error = (KyError){0};
}

static void load(KySide *self)
{
    static const KyJobKind kind = {ky_side_loading_run, conclude, ky_side_loading_clear,
                                   KY_JOB_BLOCKING};
    forget_file(self);
    KySideLoading *loading = g_new0(KySideLoading, 1);
    loading->path = g_strdup(self->path);
    loading->range = self->loaded_range = self->range;
    ky_job_start(&self->job, &kind, self, loading);
    announce(self);
}

void ky_side_stop(KySide *self)
{
    if (!self->job)
        return;
    forget_file(self);
    ky_error_set(&self->file_error, KY_ERROR_CANCELLED, _("reading %s was cancelled"),
                 ky_path_basename(self->path));
    announce(self);
}

gboolean ky_side_can_try_again(KySide *self)
{
    return self->file_error.code && !self->range_error.code;
}

void ky_side_try_again(KySide *self)
{
    if (ky_side_can_try_again(self))
        load(self);
}

static gboolean read_time(GtkEntry *entry, int64_t *time_ns, KyError *error)
{
    g_autofree char *text = g_strstrip(g_strdup(gtk_editable_get_text(GTK_EDITABLE(entry))));
    const gboolean is_sound = !*text || ky_parse_duration(text, time_ns, error);
    (is_sound ? gtk_widget_remove_css_class : gtk_widget_add_css_class)(GTK_WIDGET(entry), "error");
    return is_sound;
}

/* Returns whether it has changed. */
static gboolean read_range(KySide *self)
{
    KyTimeRange range = KY_ALL_TIME;
    KyError error = {0};
    read_time(self->to_entry, &range.to_ns, &error);
    read_time(self->from_entry, &range.from_ns, &error);
    if (!error.code && MAX(range.from_ns, 0) >= range.to_ns)
        ky_error_set(&error, KY_ERROR_USAGE, _("the range must start before it ends"));
    const gboolean has_changed = error.code || self->range_error.code ||
                                 range.from_ns != self->range.from_ns ||
                                 range.to_ns != self->range.to_ns;
    self->range = range;
    self->range_error = error;
    return has_changed;
}

static void on_range_typed(KySide *self)
{
    if (!gtk_widget_get_mapped(GTK_WIDGET(self)) || !read_range(self))
        return;
    const gboolean is_held = self->source && self->range.from_ns >= self->loaded_range.from_ns &&
                             self->range.to_ns <= self->loaded_range.to_ns;
    if (self->path && !is_held && !self->range_error.code)
        load(self);
    else
        announce(self);
}

/* What is compared is what the entries say, to a thousandth of the range or better. */
static void set_range(KySide *self, KyTimeRange range)
{
    enum { MOST_DECIMALS = 9 };
    int decimals = 3;
    const double length_ns = (double)range.to_ns - (double)MAX(range.from_ns, 0);
    for (int64_t fine_ns = KY_NS_PER_SECOND;
         length_ns < (double)fine_ns && decimals < MOST_DECIMALS; fine_ns /= 10)
        decimals++;
    const int64_t times_ns[] = {range.from_ns, range.to_ns};
    GtkEntry *entries[] = {self->from_entry, self->to_entry};
    for (gsize i = 0; i < G_N_ELEMENTS(entries); i++) {
        const gboolean is_open = times_ns[i] == INT64_MIN || times_ns[i] == INT64_MAX;
        g_autofree char *text = g_strconcat(
            ky_format_number((double)times_ns[i] / KY_NS_PER_SECOND, decimals).text, "s", NULL);
        gtk_editable_set_text(GTK_EDITABLE(entries[i]), is_open ? "" : text);
    }
    read_range(self);
}

static void set_trace(KySide *self, const char *path, KyTimeRange range)
{
    g_autofree char *name = path ? ky_displayable(ky_path_basename(path)) : NULL;
    g_autofree char *whole_path = path ? ky_displayable(path) : NULL;
    forget_file(self);
    g_free(self->path);
    self->path = g_strdup(path);
    gtk_label_set_text(self->title_label, path ? name : self->own_title);
    gtk_widget_set_tooltip_text(GTK_WIDGET(self->title_label), whole_path);
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "side.use-own", path != NULL);
    set_range(self, range);
    (path ? load : announce)(self);
}

void ky_side_use_file(KySide *self, const char *path)
{
    set_trace(self, path, KY_ALL_TIME);
}

static void on_file_chosen(gpointer side, const char *path)
{
    ky_side_use_file(side, path);
}

static void act(GtkWidget *widget, const char *action, GVariant *parameter G_GNUC_UNUSED)
{
    KySide *self = KY_SIDE(widget);
    if (g_str_equal(action, "side.use-own")) {
        set_trace(self, NULL, KY_ALL_TIME);
    } else if (g_str_equal(action, "side.use-all")) {
        gtk_editable_set_text(GTK_EDITABLE(self->from_entry), "");
        gtk_editable_set_text(GTK_EDITABLE(self->to_entry), "");
        on_range_typed(self);
    } else {
        ky_choose_file(self, _("Compare with a Trace or a Counter Log"),
                       ky_document_get_folder(self->document), NULL, on_file_chosen);
    }
}

static void on_names_changed(KySide *self)
{
    if (!self->path)
        announce(self);
}

static void dispose(GObject *object)
{
    KySide *self = KY_SIDE(object);
    forget_file(self);
    G_OBJECT_CLASS(ky_side_parent_class)->dispose(object);
    g_clear_object(&self->document);
    g_clear_pointer(&self->own_title, g_free);
    g_clear_pointer(&self->path, g_free);
}

static void ky_side_class_init(KySideClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = dispose;
    g_signal_new("changed", KY_TYPE_SIDE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
    gtk_widget_class_install_action(widget, "side.use-own", NULL, act);
    gtk_widget_class_install_action(widget, "side.use-file", NULL, act);
    gtk_widget_class_install_action(widget, "side.use-all", NULL, act);
    gtk_widget_class_set_template_from_resource(widget, KY_RESOURCE("analyzer/compare/side.ui"));
    gtk_widget_class_bind_template_child(widget, KySide, title_label);
    gtk_widget_class_bind_template_child(widget, KySide, from_entry);
    gtk_widget_class_bind_template_child(widget, KySide, to_entry);
}

static void ky_side_init(KySide *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    g_signal_connect_swapped(self->from_entry, "activate", G_CALLBACK(on_range_typed), self);
    g_signal_connect_swapped(self->to_entry, "activate", G_CALLBACK(on_range_typed), self);
    GtkEventController *focus = gtk_event_controller_focus_new();
    g_signal_connect_swapped(focus, "leave", G_CALLBACK(on_range_typed), self);
    gtk_widget_add_controller(GTK_WIDGET(self), focus);
}

KySide *ky_side_new(KyDocument *document, const char *title, KyTimeRange range)
{
    KySide *self = g_object_new(KY_TYPE_SIDE, NULL);
    self->document = g_object_ref(document);
    self->own_title = g_strdup(title);
    g_signal_connect_object(document, "source-changed", G_CALLBACK(on_names_changed), self,
                            G_CONNECT_SWAPPED);
    set_trace(self, NULL, range);
    return self;
}
