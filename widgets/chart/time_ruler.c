#include "widgets/chart/time_ruler.h"

#include <math.h>

#include "widgets/chart/time_control.h"
#include "widgets/i18n.h"
#include "widgets/input.h"

enum { TICK_HEIGHT = 5, GAP = 6, OVERVIEW_HEIGHT = 12, MIN_THUMB_WIDTH = 10, GRIP_WIDTH = 6 };

typedef enum { GRAB_NOTHING, GRAB_START, GRAB_END, GRAB_WHOLE } Grab;

struct _KyTimeRuler {
    GtkWidget parent;
    KyTimeControl control;
    GdkRectangle overview;
    Grab grab;
    KyTimelineSpan grabbed_range;
    guint32 grabbed_ms;
};

G_DEFINE_FINAL_TYPE(KyTimeRuler, ky_time_ruler, GTK_TYPE_WIDGET)

static KyTimeScale overview_scale(KyTimeRuler *ruler)
{
    return (KyTimeScale){ky_timeline_get_extent(ruler->control.timeline), ruler->overview,
                         ruler->control.scale.digit_width};
}

/* The range in the overview, widened so that it can always be seen and grabbed. */
static GdkRectangle find_thumb(KyTimeRuler *ruler)
{
    KyTimeScale scale = overview_scale(ruler);
    GdkRectangle thumb = scale.area, track = scale.area;
    ky_time_scale_box(&scale, ruler->control.scale.range, &thumb);
    int width = MIN(MAX(thumb.width, MIN_THUMB_WIDTH), track.width);
    thumb.x = CLAMP(thumb.x - (width - thumb.width) / 2, track.x, track.x + track.width - width);
    thumb.width = width;
    return thumb;
}

static GdkRectangle label_row(KyTimeRuler *ruler)
{
    return (GdkRectangle){0, TICK_HEIGHT, gtk_widget_get_width(GTK_WIDGET(ruler)),
                          ruler->control.scale.area.height - TICK_HEIGHT};
}

static GdkRectangle place_label(KyTimeRuler *ruler, int middle, int width)
{
    GdkRectangle box = label_row(ruler);
    width = MIN(width, box.width);
    box.x = CLAMP(middle - width / 2, 0, box.width - width);
    box.width = width;
    return box;
}

static gboolean are_close(GdkRectangle one, GdkRectangle other)
{
    return other.width > 0 && one.x < other.x + other.width + GAP &&
           other.x < one.x + one.width + GAP;
}

/* These two return where they drew, for the ticks' labels to keep clear. */
static GdkRectangle draw_selection_label(KyTimeRuler *ruler, KyPaint *paint)
{
    const KyTimeScale *scale = &ruler->control.scale;
    KyTimelineSpan span;
    GdkRectangle box;
    if (!ky_timeline_get_selection(ruler->control.timeline, &span) ||
        !ky_time_scale_box(scale, span, &box))
        return (GdkRectangle){0};

    g_autofree char *ends = ky_time_scale_format_span(scale, span);
    g_autofree char *length = ky_time_format_length(span);
    ky_paint_set_font(paint, KY_FONT_SMALL_BOLD);
    int length_width = ky_paint_text_width(paint, length);
    ky_paint_set_font(paint, KY_FONT_SMALL);
    box = place_label(ruler, box.x + box.width / 2,
                      ky_paint_text_width(paint, ends) + length_width + 4 * GAP);
    ky_paint_rounded_box(paint, box, 4, paint->accent);

    GdkRectangle inside = {box.x + GAP, box.y, box.width - 2 * GAP, box.height};
    ky_paint_set_font(paint, KY_FONT_SMALL_BOLD);
    inside.width -= ky_paint_text(paint, length, inside, 1, paint->accent_text);
    ky_paint_set_font(paint, KY_FONT_SMALL);
    ky_paint_text(paint, ends, inside, 0, paint->accent_text);
    return box;
}

static GdkRectangle draw_hover_label(KyTimeRuler *ruler, KyPaint *paint, GdkRectangle taken)
{
    const KyTimeScale *scale = &ruler->control.scale;
    gint64 time_ns;
    GdkRectangle box;
    if (!ky_timeline_get_hover(ruler->control.timeline, &time_ns) ||
        !ky_time_scale_box(scale, (KyTimelineSpan){time_ns, time_ns}, &box))
        return (GdkRectangle){0};

    g_autofree char *text = ky_time_scale_format(scale, time_ns, 0);
    ky_paint_box(paint, (GdkRectangle){box.x, 0, 1, TICK_HEIGHT}, paint->text);
    box = place_label(ruler, box.x, ky_paint_text_width(paint, text) + 2 * GAP);
    if (are_close(box, taken))
        return (GdkRectangle){0};
    ky_paint_rounded_box(paint, box, 4, ky_paint_fade(paint->text, 0.85f));
    ky_paint_text(paint, text, box, 0.5f, paint->base);
    return box;
}

static void draw_axis(KyTimeRuler *ruler, KyPaint *paint)
{
    const KyTimeScale *scale = &ruler->control.scale;
    KyTimeScale strip = *scale;
    strip.area.height = TICK_HEIGHT;
    GdkRGBA ink = ky_paint_fade(paint->text, 0.45f);
    ky_paint_box(paint, (GdkRectangle){strip.area.x, 0, strip.area.width, 1}, ink);
    ky_time_marks_tint_highlight(ruler->control.timeline, &strip, paint);
    ky_time_marks_draw_highlight(ruler->control.timeline, &strip, paint);
    ky_time_marks_draw_selection(ruler->control.timeline, &strip, paint);
    GdkRectangle selection = draw_selection_label(ruler, paint);
    GdkRectangle hover = draw_hover_label(ruler, paint, selection);

    gint64 step_ns = ky_time_scale_tick_step(scale);
    gint64 minor_ns = step_ns % 5 == 0 ? step_ns / 5 : step_ns;
    for (gint64 time_ns = ky_time_scale_first_tick(scale, minor_ns); time_ns <= scale->range.end_ns;
         time_ns += minor_ns) {
        int x = ky_time_scale_x(scale, time_ns);
        gboolean labelled = time_ns % step_ns == 0;
        ky_paint_box(paint, (GdkRectangle){x, 1, 1, labelled ? TICK_HEIGHT : 2}, ink);
        if (!labelled)
            continue;
        g_autofree char *text = ky_time_scale_format(scale, time_ns, step_ns);
        GdkRectangle box = place_label(ruler, x, ky_paint_text_width(paint, text));
        if (!are_close(box, selection) && !are_close(box, hover))
            ky_paint_text(paint, text, box, 0, paint->dim);
    }
}

static void draw_overview(KyTimeRuler *ruler, KyPaint *paint)
{
    KyTimeline *timeline = ruler->control.timeline;
    KyTimeScale scale = overview_scale(ruler);
    gboolean zoomed = ky_timeline_is_zoomed(timeline);
    GdkRectangle thumb = find_thumb(ruler);
    ky_paint_rounded_box(paint, scale.area, 4, ky_paint_fade(paint->text, 0.08f));
    ky_paint_rounded_box(paint, thumb, 4, ky_paint_fade(paint->text, zoomed ? 0.22f : 0.04f));
    ky_time_marks_tint_highlight(timeline, &scale, paint);
    ky_time_marks_draw_highlight(timeline, &scale, paint);
    ky_time_marks_draw_selection(timeline, &scale, paint);
    ky_paint_outline(paint, thumb, 4, 1, ky_paint_fade(paint->text, zoomed ? 0.6f : 0.22f));
    for (int side = 0; side < 2 && thumb.width >= 4 * GRIP_WIDTH; side++) {
        GdkRectangle grip = {side ? thumb.x + thumb.width - 5 : thumb.x + 3, thumb.y + 3, 2,
                             thumb.height - 6};
        ky_paint_box(paint, grip, ky_paint_fade(paint->text, 0.5f));
    }

    g_autofree char *shown = ky_time_format_length(ruler->control.scale.range);
    g_autofree char *whole = ky_time_format_length(scale.range);
    g_autofree char *text = zoomed ? g_strdup_printf(_("%s of %s"), shown, whole)
                                   : g_strdup_printf(_("All of %s"), whole);
    GdkRectangle gutter = {GAP, thumb.y, scale.area.x - 2 * GAP - 2, thumb.height};
    ky_paint_text(paint, text, gutter, 1, paint->dim);
}

static void snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    g_auto(KyPaint) paint = ky_paint_begin(widget, snapshot, KY_FONT_SMALL);
    draw_axis(KY_TIME_RULER(widget), &paint);
    draw_overview(KY_TIME_RULER(widget), &paint);
    ky_paint_focus(
        &paint, (GdkRectangle){0, 0, gtk_widget_get_width(widget), gtk_widget_get_height(widget)});
}

static int axis_height(GtkWidget *widget)
{
    g_auto(KyPaint) paint = ky_paint_begin(widget, NULL, KY_FONT_SMALL);
    return TICK_HEIGHT + paint.line_height + 4;
}

static void measure(GtkWidget *widget, GtkOrientation orientation, int for_size G_GNUC_UNUSED,
                    int *minimum, int *natural, int *minimum_baseline G_GNUC_UNUSED,
                    int *natural_baseline G_GNUC_UNUSED)
{
    *minimum = *natural = orientation == GTK_ORIENTATION_VERTICAL
                              ? axis_height(widget) + OVERVIEW_HEIGHT + 2 * GAP - 2
                              : ky_time_scale_min_width(widget);
}

static void size_allocate(GtkWidget *widget, int width, int height G_GNUC_UNUSED,
                          int baseline G_GNUC_UNUSED)
{
    KyTimeRuler *ruler = KY_TIME_RULER(widget);
    GdkRectangle *axis = &ruler->control.scale.area;
    ky_time_scale_place(&ruler->control.scale, widget, width);
    axis->height = axis_height(widget);
    ruler->overview = (GdkRectangle){axis->x, axis->height + 4, axis->width, OVERVIEW_HEIGHT};
    ky_input_present_menus(widget);
}

static Grab find_grab(KyTimeRuler *ruler, double x, double y)
{
    GdkRectangle thumb = find_thumb(ruler), track = ruler->overview;
    if (y < ruler->control.scale.area.height || x < track.x - GRIP_WIDTH ||
        x > track.x + track.width + GRIP_WIDTH)
        return GRAB_NOTHING;
    if (thumb.width >= 4 * GRIP_WIDTH && fabs(x - thumb.x) <= GRIP_WIDTH)
        return GRAB_START;
    if (thumb.width >= 4 * GRIP_WIDTH && fabs(x - thumb.x - thumb.width) <= GRIP_WIDTH)
        return GRAB_END;
    return GRAB_WHOLE;
}

static void on_drag_update(KyTimeRuler *ruler, double dx)
{
    KyTimeScale scale = overview_scale(ruler);
    KyTimelineSpan range = ruler->grabbed_range, extent = scale.range;
    gint64 by_ns = dx == 0 ? 0 : (dx < 0 ? -1 : 1) * ky_time_scale_length(&scale, fabs(dx));
    gint64 least_ns = MIN(ky_time_scale_length(&scale, 1), range.end_ns - range.start_ns);
    if (ruler->grab == GRAB_START)
        range.start_ns = CLAMP(range.start_ns + by_ns, extent.start_ns, range.end_ns - least_ns);
    else if (ruler->grab == GRAB_END)
        range.end_ns = CLAMP(range.end_ns + by_ns, range.start_ns + least_ns, extent.end_ns);
    else if (ruler->grab == GRAB_WHOLE)
        range = (KyTimelineSpan){range.start_ns + by_ns, range.end_ns + by_ns};
    else
        return;

    /* With the time of its press, a drag is one step to undo however long it takes. */
    ky_timeline_move(ruler->control.timeline, range, ruler->grabbed_ms);
}

static void on_drag_begin(KyTimeRuler *ruler, double x, double y, GtkEventController *gesture)
{
    ruler->grab = find_grab(ruler, x, y);
    ruler->grabbed_range = ruler->control.scale.range;
    ruler->grabbed_ms = gtk_event_controller_get_current_event_time(gesture);
    GdkRectangle thumb = find_thumb(ruler);
    if (ruler->grab != GRAB_WHOLE || (x >= thumb.x && x < thumb.x + thumb.width))
        return;

    KyTimeScale scale = overview_scale(ruler);
    gint64 length_ns = ruler->grabbed_range.end_ns - ruler->grabbed_range.start_ns;
    gint64 start_ns = ky_time_scale_time(&scale, x) - length_ns / 2;
    ruler->grabbed_range = (KyTimelineSpan){start_ns, start_ns + length_ns};
    on_drag_update(ruler, 0);
}

static const char *name_cursor(GtkWidget *widget, double x, double y)
{
    Grab grab = find_grab(KY_TIME_RULER(widget), x, y);
    return grab == GRAB_START || grab == GRAB_END ? "col-resize" : NULL;
}

static void describe(GtkWidget *widget)
{
    g_autofree char *text = ky_time_control_describe(&KY_TIME_RULER(widget)->control);
    ky_input_describe(widget, GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, text);
}

static gboolean on_key(KyTimeRuler *ruler, guint key, guint code G_GNUC_UNUSED,
                       GdkModifierType state, GtkEventController *controller)
{
    return ky_time_control_press_key(&ruler->control, key, state, controller);
}

GtkWidget *ky_time_ruler_new(KyTimeline *timeline)
{
    KyTimeRuler *ruler = g_object_new(KY_TYPE_TIME_RULER, NULL);
    ky_time_control_set_timeline(&ruler->control, timeline);
    g_signal_connect_object(timeline, "marks-changed", G_CALLBACK(describe), ruler,
                            G_CONNECT_SWAPPED);
    return GTK_WIDGET(ruler);
}

GdkRectangle ky_time_ruler_get_axis_area(KyTimeRuler *ruler)
{
    return ruler->control.scale.area;
}

GdkRectangle ky_time_ruler_get_overview_area(KyTimeRuler *ruler)
{
    return ruler->overview;
}

static void dispose(GObject *object)
{
    KyTimeControl *control = &KY_TIME_RULER(object)->control;
    if (control->timeline)
        g_signal_handlers_disconnect_by_data(control->timeline, object);
    ky_time_control_set_timeline(control, NULL);
    ky_input_drop_children(GTK_WIDGET(object));
    G_OBJECT_CLASS(ky_time_ruler_parent_class)->dispose(object);
}

static void ky_time_ruler_class_init(KyTimeRulerClass *class)
{
    G_OBJECT_CLASS(class)->dispose = dispose;
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    widget_class->snapshot = snapshot;
    widget_class->measure = measure;
    widget_class->size_allocate = size_allocate;
    gtk_widget_class_set_css_name(widget_class, "timeruler");
    gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_IMG);
    ky_input_add_menu_signal(widget_class);
}

static void ky_time_ruler_init(KyTimeRuler *ruler)
{
    GtkWidget *widget = GTK_WIDGET(ruler);
    ruler->control =
        (KyTimeControl){.widget = widget, .range_changed = describe, .name_cursor = name_cursor};
    ky_time_control_listen(&ruler->control);
    ky_input_take_keys(widget, G_CALLBACK(on_key));
    GtkGesture *drag = gtk_gesture_drag_new();
    g_signal_connect_swapped(drag, "drag-update", G_CALLBACK(on_drag_update), ruler);
    ky_input_add(widget, drag, "drag-begin", G_CALLBACK(on_drag_begin));
    ky_input_describe(widget, GTK_ACCESSIBLE_PROPERTY_LABEL, _("Time axis"));
}
