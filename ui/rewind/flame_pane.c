#include "ui/rewind/flame_pane.h"

#include "ui/application.h"
#include "ui/flame_feed.h"
#include "ui/label.h"

struct _KyFlamePane {
    GtkBox parent;
    GtkLabel *title_label, *absence_title, *absence_details;
    GtkButton *title_button, *remedy_button;
    GtkWidget *absence_box;
    KyFlameGraph *graph;
};

G_DEFINE_FINAL_TYPE(KyFlamePane, ky_flame_pane, GTK_TYPE_BOX)

static void offer(GtkButton *button, const char *label, const char *action)
{
    gtk_widget_set_visible(GTK_WIDGET(button), label != NULL);
    if (!label)
        return;
    gtk_button_set_label(button, label);
    gtk_actionable_set_action_name(GTK_ACTIONABLE(button), action);
}

void ky_flame_pane_set_title(KyFlamePane *self, const char *title, const char *label,
                             const char *action)
{
    gtk_label_set_text(self->title_label, title);
    ky_tooltip_follow(self->title_label, title);
    ky_flame_graph_set_title(self->graph, title);
    offer(self->title_button, label, action);
}

/* Every stack begins with some of these, and the pane has few rows. */
static gboolean only_starts_threads(const KyFlameNode *node)
{
    static const char *const names[] = {"_start",
                                        "__libc_start_main",
                                        "__libc_start_main_impl",
                                        "__libc_start_call_main",
                                        "clone",
                                        "__clone",
                                        "clone3",
                                        "__clone3",
                                        "start_thread",
                                        "RtlUserThreadStart",
                                        "BaseThreadInitThunk",
                                        NULL};
    return node->is_frame && node->self == 0 && g_strv_contains(names, node->name);
}

void ky_flame_pane_show(KyFlamePane *self, const KyFlame *flame)
{
    if (flame)
        ky_flame_graph_feed(self->graph, flame, only_starts_threads);
    else
        ky_flame_graph_set_nodes(self->graph, NULL, 0, KY_MEASURE_SECONDS);
    gtk_widget_hide(self->absence_box);
    gtk_widget_show(GTK_WIDGET(self->graph));
}

void ky_flame_pane_show_absence(KyFlamePane *self, const KyAbsence *absence)
{
    gtk_label_set_text(self->absence_title, absence->title);
    ky_label_show(self->absence_details, absence->details);
    offer(self->remedy_button, absence->remedy, absence->action);
    gtk_widget_hide(GTK_WIDGET(self->graph));
    gtk_widget_show(self->absence_box);
}

KyFlameGraph *ky_flame_pane_get_graph(KyFlamePane *self)
{
    return self->graph;
}

static void ky_flame_pane_class_init(KyFlamePaneClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    g_type_ensure(KY_TYPE_FLAME_GRAPH);
    gtk_widget_class_set_template_from_resource(widget, KY_RESOURCE("flame_pane.ui"));
    gtk_widget_class_bind_template_child(widget, KyFlamePane, title_label);
    gtk_widget_class_bind_template_child(widget, KyFlamePane, title_button);
    gtk_widget_class_bind_template_child(widget, KyFlamePane, graph);
    gtk_widget_class_bind_template_child(widget, KyFlamePane, absence_box);
    gtk_widget_class_bind_template_child(widget, KyFlamePane, absence_title);
    gtk_widget_class_bind_template_child(widget, KyFlamePane, absence_details);
    gtk_widget_class_bind_template_child(widget, KyFlamePane, remedy_button);
}

static void ky_flame_pane_init(KyFlamePane *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    ky_flame_graph_set_empty_text(self->graph, "");
}
