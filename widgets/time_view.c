#include "widgets/time_view.h"

#include <math.h>

#define MIN_SPAN_NS (KY_SECOND_NS / 10)
#define HOUR_NS (3600 * KY_SECOND_NS)
#define DAY_NS (24 * HOUR_NS)

struct _KyTimeView {
    GObject parent;
    gint64 first_ns, last_ns;
    gint64 end_ns, span_ns;
    gboolean paused, is_finished;
    gboolean has_wall_clock;
    gint64 wall_offset_ns;
    gint64 selection_start_ns, selection_end_ns; /* both 0 if there is none */
    gboolean is_dragging_selection;
};

G_DEFINE_FINAL_TYPE(KyTimeView, ky_time_view, G_TYPE_OBJECT)

static guint changed_signal, selection_signal;
static GParamSpec *paused_property;

static void move(KyTimeView *view, gint64 end_ns, gint64 span_ns, gboolean paused)
{
    gboolean toggled = paused != view->paused;
    if (!paused)
        end_ns = view->last_ns;
    if (!toggled && end_ns == view->end_ns && span_ns == view->span_ns)
        return;

    view->end_ns = end_ns;
    view->span_ns = span_ns;
    view->paused = paused;
    g_signal_emit(view, changed_signal, 0);
    if (toggled)
        g_object_notify_by_pspec(G_OBJECT(view), paused_property);
}

static gint64 clamp_end(KyTimeView *view, gint64 end_ns, gint64 span_ns)
{
    return MIN(MAX(end_ns, view->first_ns + span_ns), view->last_ns);
}

KyTimeView *ky_time_view_new(void)
{
    return g_object_new(KY_TYPE_TIME_VIEW, NULL);
}

void ky_time_view_set_extent(KyTimeView *view, gint64 first_ns, gint64 last_ns)
{
    view->first_ns = first_ns;
    view->last_ns = last_ns;
    move(view, view->end_ns, view->span_ns, view->paused);
}

void ky_time_view_get_extent(KyTimeView *view, gint64 *first_ns, gint64 *last_ns)
{
    *first_ns = view->first_ns;
    *last_ns = view->last_ns;
}

void ky_time_view_set_finished(KyTimeView *view, gint64 first_ns, gint64 last_ns, gint64 offset_ns)
{
    view->is_finished = TRUE;
    ky_time_view_set_wall_clock(view, offset_ns);
    ky_time_view_set_extent(view, first_ns, last_ns);
    ky_time_view_set_range(view, first_ns, last_ns);
}

gboolean ky_time_view_is_finished(KyTimeView *view)
{
    return view->is_finished;
}

gint64 ky_time_view_get_start_ns(KyTimeView *view)
{
    return view->end_ns - view->span_ns;
}

gint64 ky_time_view_get_end_ns(KyTimeView *view)
{
    return view->end_ns;
}

void ky_time_view_set_span(KyTimeView *view, gint64 span_ns)
{
    move(view, view->end_ns, MAX(span_ns, MIN_SPAN_NS), view->paused);
}

void ky_time_view_set_range(KyTimeView *view, gint64 start_ns, gint64 end_ns)
{
    move(view, end_ns, MAX(end_ns - start_ns, MIN_SPAN_NS), TRUE);
}

void ky_time_view_fit(KyTimeView *view)
{
    move(view, view->last_ns, MAX(view->last_ns - view->first_ns, MIN_SPAN_NS), view->paused);
}

void ky_time_view_set_paused(KyTimeView *view, gboolean paused)
{
    if (view->is_finished && !paused)
        ky_time_view_fit(view);
    else
        move(view, view->end_ns, view->span_ns, paused != FALSE);
}

gboolean ky_time_view_get_paused(KyTimeView *view)
{
    return view->paused;
}

void ky_time_view_zoom(KyTimeView *view, double factor, double anchor)
{
    gint64 widest_ns = MAX(view->last_ns - view->first_ns, view->is_finished ? 0 : HOUR_NS);
    gint64 span_ns = llround(fmin((double)view->span_ns * factor, (double)widest_ns));
    span_ns = MAX(span_ns, MIN_SPAN_NS);
    gint64 end_ns = view->end_ns + llround((double)(span_ns - view->span_ns) * (1 - anchor));
    move(view, clamp_end(view, end_ns, span_ns), span_ns, view->paused);
}

void ky_time_view_scroll(KyTimeView *view, double fraction)
{
    const double farthest_ns = 1e18;
    double shift_ns = CLAMP((double)view->span_ns * fraction, -farthest_ns, farthest_ns);
    gint64 end_ns = view->end_ns + llround(shift_ns);
    end_ns = clamp_end(view, end_ns, view->span_ns);
    move(view, end_ns, view->span_ns, view->paused || end_ns < view->last_ns);
}

static void set_selection(KyTimeView *view, gint64 from_ns, gint64 to_ns, gboolean is_dragging)
{
    gint64 start_ns = MAX(MIN(from_ns, to_ns), view->first_ns);
    gint64 end_ns = MIN(MAX(from_ns, to_ns), view->last_ns);
    if (start_ns >= end_ns)
        start_ns = end_ns = 0;
    if (start_ns == view->selection_start_ns && end_ns == view->selection_end_ns &&
        is_dragging == view->is_dragging_selection)
        return;
    view->selection_start_ns = start_ns;
    view->selection_end_ns = end_ns;
    view->is_dragging_selection = is_dragging;
    g_signal_emit(view, selection_signal, 0);
}

void ky_time_view_select(KyTimeView *view, gint64 from_ns, gint64 to_ns)
{
    set_selection(view, from_ns, to_ns, FALSE);
}

void ky_time_view_unselect(KyTimeView *view)
{
    set_selection(view, 0, 0, FALSE);
}

gboolean ky_time_view_get_selection(KyTimeView *view, gint64 *start_ns, gint64 *end_ns)
{
    *start_ns = view->selection_start_ns;
    *end_ns = view->selection_end_ns;
    return *start_ns < *end_ns;
}

void ky_time_view_drag_selection(KyTimeView *view, gint64 from_ns, gint64 to_ns)
{
    set_selection(view, from_ns, to_ns, TRUE);
}

gboolean ky_time_view_is_dragging_selection(KyTimeView *view)
{
    return view->is_dragging_selection;
}

void ky_time_view_set_wall_clock(KyTimeView *view, gint64 offset_ns)
{
    if (view->has_wall_clock && view->wall_offset_ns == offset_ns)
        return;
    view->has_wall_clock = TRUE;
    view->wall_offset_ns = offset_ns;
    g_signal_emit(view, changed_signal, 0);
}

gboolean ky_time_view_has_wall_clock(KyTimeView *view)
{
    return view->has_wall_clock;
}

static gint64 label_offset_at(KyTimeView *view, gint64 time_ns)
{
    if (!view->has_wall_clock)
        return 0;
    if (view->is_finished)
        return view->wall_offset_ns;
    g_autoptr(GDateTime) local =
        g_date_time_new_from_unix_local((time_ns + view->wall_offset_ns) / KY_SECOND_NS);
    return view->wall_offset_ns + (local ? g_date_time_get_utc_offset(local) * 1000 : 0);
}

gint64 ky_time_view_get_label_offset_ns(KyTimeView *view)
{
    return label_offset_at(view, view->end_ns);
}

char *ky_time_view_format_date(KyTimeView *view, gint64 time_ns)
{
    g_autoptr(GDateTime) date =
        g_date_time_new_from_unix_utc((time_ns + label_offset_at(view, time_ns)) / KY_SECOND_NS);
    return g_date_time_format(date, "%F");
}

char *ky_time_view_format(KyTimeView *view, gint64 time_ns, gint64 step_ns)
{
    gint64 label_ns = time_ns + label_offset_at(view, time_ns);
    if (view->has_wall_clock && step_ns >= 60 * KY_SECOND_NS && label_ns % DAY_NS == 0)
        return ky_time_view_format_date(view, time_ns);
    GString *text = g_string_new(label_ns < 0 ? "−" : "");
    label_ns = ABS(label_ns);
    gint64 seconds = label_ns / KY_SECOND_NS;
    int hours = (int)(seconds / 3600), minutes = (int)(seconds / 60 % 60);

    if (view->has_wall_clock)
        g_string_append_printf(text, "%02d:%02d", hours % 24, minutes);
    else if (hours > 0)
        g_string_append_printf(text, "%d:%02d", hours, minutes);
    else
        g_string_append_printf(text, "%d", minutes);
    if (!view->has_wall_clock || step_ns < 60 * KY_SECOND_NS)
        g_string_append_printf(text, ":%02d", (int)(seconds % 60));

    if (step_ns < KY_SECOND_NS)
        g_string_append_c(text, '.');
    for (gint64 place_ns = KY_SECOND_NS; place_ns > MAX(step_ns, 1); place_ns /= 10)
        g_string_append_c(text, (char)('0' + label_ns % place_ns * 10 / place_ns));
    return g_string_free(text, FALSE);
}

static void get_property(GObject *object, guint id G_GNUC_UNUSED, GValue *value,
                         GParamSpec *spec G_GNUC_UNUSED)
{
    g_value_set_boolean(value, KY_TIME_VIEW(object)->paused);
}

static void set_property(GObject *object, guint id G_GNUC_UNUSED, const GValue *value,
                         GParamSpec *spec G_GNUC_UNUSED)
{
    ky_time_view_set_paused(KY_TIME_VIEW(object), g_value_get_boolean(value));
}

static void ky_time_view_class_init(KyTimeViewClass *class)
{
    GObjectClass *object_class = G_OBJECT_CLASS(class);
    object_class->get_property = get_property;
    object_class->set_property = set_property;
    paused_property = g_param_spec_boolean("paused", NULL, NULL, FALSE,
                                           G_PARAM_READWRITE | G_PARAM_EXPLICIT_NOTIFY);
    g_object_class_install_property(object_class, 1, paused_property);
    changed_signal = g_signal_new("changed", KY_TYPE_TIME_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                  NULL, G_TYPE_NONE, 0);
    selection_signal = g_signal_new("selection-changed", KY_TYPE_TIME_VIEW, G_SIGNAL_RUN_LAST, 0,
                                    NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void ky_time_view_init(KyTimeView *view)
{
    view->span_ns = 60 * KY_SECOND_NS;
}
