#include "ui/analyzer/explorer.h"

#include "ui/analyzer/chart_feed.h"
#include "ui/analyzer/question.h"
#include "ui/job.h"
#include "widgets/i18n.h"

enum { THUMBNAIL_HEIGHT = 34, THUMBNAIL_BUCKETS = 200, THUMBNAIL_SERIES = 5 };

/* A category's heading has no graph. */
typedef struct {
    KyExplorer *explorer;
    const KyGraphEntry *graph;
    KyCategory category;
    GtkWidget *row, *arrow;
    KyChart *thumbnail;
    gboolean is_empty;
    KyJob *job;
} Item;

struct _KyExplorer {
    GtkBox parent;
    GtkListBox *list;
    KyDocument *document;
    GPtrArray *items; /* one for each row */
    gboolean is_collapsed[KY_CATEGORY_COUNT];
};

G_DEFINE_FINAL_TYPE(KyExplorer, ky_explorer, GTK_TYPE_BOX)
G_DEFINE_POINTER_TYPE(KyGraphEntry, ky_graph_entry)

static guint graph_chosen;

static void show_rows(KyExplorer *self)
{
    gboolean has_graph[KY_CATEGORY_COUNT] = {0};
    for (guint i = self->items->len; i-- > 0;) {
        const Item *item = self->items->pdata[i];
        const gboolean is_collapsed = self->is_collapsed[item->category];
        if (item->graph) {
            has_graph[item->category] |= !item->is_empty;
            gtk_widget_set_visible(item->row, !item->is_empty && !is_collapsed);
            continue;
        }
        gtk_widget_set_visible(item->row, has_graph[item->category]);
        gtk_image_set_from_icon_name(GTK_IMAGE(item->arrow),
                                     is_collapsed ? "pan-end-symbolic" : "pan-down-symbolic");
        gtk_accessible_update_state(GTK_ACCESSIBLE(item->row), GTK_ACCESSIBLE_STATE_EXPANDED,
                                    !is_collapsed, -1);
    }
}

typedef struct {
    KyQuestion question;
    KyPlotData *plot;
} Sketch;

static void sketch(gpointer data, const KyCancel *cancel)
{
    Sketch *sketch = data;
    KyQuestion *question = &sketch->question;
    const KyTable *table = ky_question_open(question, question->view.query.table, cancel);
    if (table)
        sketch->plot = ky_plot(table, &question->view, &question->request, cancel, NULL);
}

static void show_sketch(gpointer owner, gpointer data)
{
    Item *item = owner;
    const KyPlotData *plot = ((Sketch *)data)->plot;
    if (!plot)
        return;
    g_autofree guint *styles = ky_plot_styles(item->explorer->document, plot);
    ky_chart_feed_plot(item->thumbnail, ky_chart_set_data, plot, styles, NULL);
    item->is_empty = plot->is_empty;
    show_rows(item->explorer);
}

static void clear_sketch(gpointer data)
{
    Sketch *sketch = data;
    ky_plot_free(sketch->plot);
    ky_question_clear(&sketch->question);
}

static void start_sketch(Item *item, KyTimeline *timeline)
{
    static const KyJobKind kind = {sketch, show_sketch, clear_sketch, KY_JOB_LEISURELY};
    KyPanelView view;
    ky_panel_view_init_graph(&view, item->graph);
    Sketch *sketch = g_new0(Sketch, 1);
    ky_question_init(&sketch->question, item->explorer->document, &view,
                     ky_timeline_get_extent(timeline), THUMBNAIL_BUCKETS);
    sketch->question.request.series_count = THUMBNAIL_SERIES;
    ky_panel_view_clear(&view);
    ky_job_start(&item->job, &kind, item, sketch);
}

static GtkWidget *new_label(const char *text, const char *style)
{
    GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "ellipsize",
                                    PANGO_ELLIPSIZE_END, NULL);
    gtk_widget_add_css_class(label, style);
    return label;
}

static Item *add_item(KyExplorer *self, GtkWidget *child, KyCategory category, const char *name)
{
    Item *item = g_new0(Item, 1);
    item->explorer = self;
    item->category = category;
    item->row = g_object_new(GTK_TYPE_LIST_BOX_ROW, "child", child, NULL);
    gtk_accessible_update_property(GTK_ACCESSIBLE(item->row), GTK_ACCESSIBLE_PROPERTY_LABEL, name,
                                   -1);
    gtk_list_box_append(self->list, item->row);
    g_ptr_array_add(self->items, item);
    return item;
}

static void toggle_category(Item *item)
{
    item->explorer->is_collapsed[item->category] ^= TRUE;
    show_rows(item->explorer);
}

static void on_heading_clicked(Item *item, int press_count)
{
    if (press_count == 1)
        toggle_category(item);
}

static void add_heading(KyExplorer *self, KyCategory category)
{
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 4);
    Item *item = add_item(self, box, category, ky_translated(ky_category_title(category)));
    item->arrow = gtk_image_new();
    gtk_box_append(GTK_BOX(box), item->arrow);
    gtk_box_append(GTK_BOX(box), new_label(ky_translated(ky_category_title(category)), "heading"));
    gtk_list_box_row_set_selectable(GTK_LIST_BOX_ROW(item->row), FALSE);
    GtkGesture *click = gtk_gesture_click_new();
    g_signal_connect_swapped(click, "released", G_CALLBACK(on_heading_clicked), item);
    gtk_widget_add_controller(item->row, GTK_EVENT_CONTROLLER(click));
}

static void add_graph(KyExplorer *self, const KyGraphEntry *graph, KyTimeline *timeline)
{
    g_autofree char *name =
        g_strdup_printf("%s: %s", ky_translated(graph->title), ky_translated(graph->preset));
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 1);
    Item *item = add_item(self, box, graph->category, name);
    item->graph = graph;
    item->thumbnail = KY_CHART(ky_chart_new_thumbnail(timeline));
    ky_chart_set_empty_text(item->thumbnail, "");
    gtk_widget_set_size_request(GTK_WIDGET(item->thumbnail), -1, THUMBNAIL_HEIGHT);
    gtk_widget_add_css_class(GTK_WIDGET(item->thumbnail), "thumbnail");
    gtk_widget_add_css_class(item->row, "graph");
    gtk_widget_set_tooltip_text(item->row, name);
    gtk_box_append(GTK_BOX(box), new_label(ky_translated(graph->title), "family"));
    gtk_box_append(GTK_BOX(box), new_label(ky_translated(graph->preset), "preset"));
    gtk_box_append(GTK_BOX(box), GTK_WIDGET(item->thumbnail));

    GtkDragSource *drag = gtk_drag_source_new();
    g_autoptr(GdkContentProvider) content =
        gdk_content_provider_new_typed(KY_TYPE_GRAPH_ENTRY, graph);
    g_autoptr(GdkPaintable) picture = gtk_widget_paintable_new(box);
    gtk_drag_source_set_content(drag, content);
    gtk_drag_source_set_icon(drag, picture, 0, 0);
    gtk_widget_add_controller(item->row, GTK_EVENT_CONTROLLER(drag));
    start_sketch(item, timeline);
}

void ky_explorer_fill(KyExplorer *self, KyDocument *document, KyTimeline *timeline)
{
    self->document = g_object_ref(document);
    KyCategory category = KY_CATEGORY_COUNT;
    const KyGraphEntry *graph;
    for (size_t i = 0; (graph = ky_catalogue_at(i)); i++) {
        if (!graph->is_featured || !ky_document_offers(document, graph))
            continue;
        if (graph->category != category)
            add_heading(self, category = graph->category);
        add_graph(self, graph, timeline);
    }
    show_rows(self);
}

void ky_explorer_set_timeline(KyExplorer *self, KyTimeline *timeline)
{
    for (guint i = 0; i < self->items->len; i++) {
        const Item *item = self->items->pdata[i];
        if (item->thumbnail)
            ky_chart_set_timeline(item->thumbnail, timeline);
    }
}

void ky_explorer_focus(KyExplorer *self)
{
    /* A row in sight, so that the list stays where it is. */
    GtkAdjustment *scroll = gtk_list_box_get_adjustment(self->list);
    const int top = (int)gtk_adjustment_get_value(scroll);
    GtkListBoxRow *row = gtk_list_box_get_selected_row(self->list);
    GtkAllocation place = {.y = -1};
    if (row)
        gtk_widget_get_allocation(GTK_WIDGET(row), &place);
    if (place.y < top || place.y > top + gtk_adjustment_get_page_size(scroll))
        row = top > 0 ? gtk_list_box_get_row_at_y(self->list, top + 3 * THUMBNAIL_HEIGHT) : NULL;
    if (!row || !gtk_widget_grab_focus(GTK_WIDGET(row)))
        gtk_widget_child_focus(GTK_WIDGET(self->list), GTK_DIR_TAB_FORWARD);
}

static void on_row_activated(KyExplorer *self, GtkListBoxRow *row)
{
    Item *item = self->items->pdata[gtk_list_box_row_get_index(row)];
    if (item->graph)
        g_signal_emit(self, graph_chosen, 0, item->graph);
    else
        toggle_category(item);
}

static void dispose(GObject *object)
{
    KyExplorer *self = KY_EXPLORER(object);
    for (guint i = 0; i < self->items->len; i++)
        ky_job_cancel(&((Item *)self->items->pdata[i])->job);
    g_ptr_array_set_size(self->items, 0);
    g_clear_object(&self->document);
    G_OBJECT_CLASS(ky_explorer_parent_class)->dispose(object);
}

static void finalize(GObject *object)
{
    g_ptr_array_unref(KY_EXPLORER(object)->items);
    G_OBJECT_CLASS(ky_explorer_parent_class)->finalize(object);
}

static void ky_explorer_class_init(KyExplorerClass *class)
{
    G_OBJECT_CLASS(class)->dispose = dispose;
    G_OBJECT_CLASS(class)->finalize = finalize;
    graph_chosen = g_signal_new("graph-chosen", KY_TYPE_EXPLORER, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 1, G_TYPE_POINTER);
}

static void ky_explorer_init(KyExplorer *self)
{
    enum { WANTED_HEIGHT = 210 }; /* however many findings are above it */
    self->items = g_ptr_array_new_with_free_func(g_free);
    self->list = g_object_new(GTK_TYPE_LIST_BOX, "activate-on-single-click", FALSE, NULL);
    gtk_widget_add_css_class(GTK_WIDGET(self->list), "navigation-sidebar");
    gtk_widget_add_css_class(GTK_WIDGET(self->list), "explorer");
    gtk_accessible_update_property(GTK_ACCESSIBLE(self->list), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   _("Graph Explorer"), -1);
    g_signal_connect_swapped(self->list, "row-activated", G_CALLBACK(on_row_activated), self);
    GtkWidget *viewport =
        g_object_new(GTK_TYPE_VIEWPORT, "child", self->list, "scroll-to-focus", TRUE, NULL);
    gtk_box_append(GTK_BOX(self),
                   g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", viewport, "hexpand", TRUE,
                                "hscrollbar-policy", GTK_POLICY_NEVER, "propagate-natural-height",
                                TRUE, "max-content-height", WANTED_HEIGHT, NULL));
}
