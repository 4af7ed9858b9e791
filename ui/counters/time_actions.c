/* The timeline's controls: a live view's interval and span, and a log's range. */
#include <math.h>

#include "config/counter_layout_file.h"
#include "ui/counters/counter_view_private.h"
#include "ui/counters/form.h"
#include "ui/counters/live_source.h"
#include "ui/counters/log_source.h"
#include "widgets/i18n.h"

#define UNUSED G_GNUC_UNUSED
#define ZOOM_FACTOR 2.0

static gint64 span_of(KyTimeView *view)
{
    return ky_time_view_get_end_ns(view) - ky_time_view_get_start_ns(view);
}

static void zoom(KyCounterView *self, const char *name, GVariant *parameter UNUSED)
{
    const gboolean is_other = self->other_time_view && !gtk_widget_get_mapped(GTK_WIDGET(self));
    KyTimeView *view = is_other ? self->other_time_view : self->board->time_view;
    if (g_str_equal(name, "zoom-fit"))
        ky_time_view_fit(view);
    else
        ky_time_view_zoom(view, g_str_equal(name, "zoom-in") ? 1 / ZOOM_FACTOR : ZOOM_FACTOR, 0.5);
}

static void use_interval(KyCounterView *self, gint64 interval_ns)
{
    self->board->layout.interval_ns = interval_ns;
    ky_board_commit(self->board);
}

static void set_duration(KyCounterView *self, const char *name, GVariant *duration_ns)
{
    if (g_str_equal(name, "interval"))
        use_interval(self, g_variant_get_int64(duration_ns));
    else
        ky_time_view_set_span(self->board->time_view, g_variant_get_int64(duration_ns));
}

static GVariant *get_duration(KyCounterView *self, const char *name)
{
    return g_variant_new_int64(g_str_equal(name, "interval") ? self->board->layout.interval_ns
                                                             : span_of(self->board->time_view));
}

static gboolean accept_durations(gpointer view, const char *const *texts, KyError *error)
{
    KyCounterView *self = view;
    int64_t interval_ns, span_ns;
    if (!ky_parse_duration_from(texts[0], KY_LEAST_LAYOUT_INTERVAL_NS, &interval_ns, error) ||
        !ky_parse_duration_from(texts[1], KY_LEAST_LAYOUT_SPAN_NS, &span_ns, error))
        return FALSE;
    ky_time_view_set_span(self->board->time_view, span_ns);
    use_interval(self, interval_ns);
    return TRUE;
}

static char *spell_seconds(gint64 duration_ns)
{
    return g_strconcat(ky_format_number((double)duration_ns / KY_NS_PER_SECOND, 3).text, "s", NULL);
}

static void ask_for_durations(KyCounterView *self)
{
    g_autofree char *interval = spell_seconds(self->board->layout.interval_ns);
    g_autofree char *span = spell_seconds(span_of(self->board->time_view));
    ky_form_show(self, &(KyForm){_("Interval and Time Span"),
                                 _("_Apply"),
                                 _("Such as 50ms, 2s, 10m or 1h. The shortest interval is 50 ms."),
                                 {{_("A reading _every"), .text = interval},
                                  {_("_Show the last"), .text = span}},
                                 accept_durations});
}

static gboolean accept_range(gpointer view, const char *const *texts, KyError *error)
{
    KyBoard *board = KY_COUNTER_VIEW(view)->board;
    KyLogSource *log = KY_LOG_SOURCE(board->source);
    gint64 first_ns, last_ns;
    ky_time_view_get_extent(board->time_view, &first_ns, &last_ns);
    gint64 from_ns = first_ns, to_ns = last_ns;
    if ((*texts[0] && !ky_log_source_parse_time(log, texts[0],
                                                MAX(ky_time_view_get_start_ns(board->time_view), 0),
                                                &from_ns, error)) ||
        (*texts[1] && !ky_log_source_parse_time(log, texts[1], from_ns, &to_ns, error)))
        return FALSE;
    if (from_ns >= to_ns || from_ns >= last_ns || to_ns <= first_ns) {
        ky_error_set(error, KY_ERROR_USAGE, "%s",
                     from_ns >= last_ns  ? _("the log ends before that range")
                     : to_ns <= first_ns ? _("the log starts after that range")
                                         : _("the range must start before it ends"));
        return FALSE;
    }

    /* The first row, at zero, is drawn before its time. The last may lie a little past the
     * millisecond that is shown for it. */
    ky_time_view_set_range(board->time_view, from_ns <= 0 ? first_ns : from_ns,
                           to_ns + KY_NS_PER_MS > last_ns ? last_ns : to_ns);
    return TRUE;
}

static char *spell_moment(KyTimeView *view, gint64 time_ns)
{
    time_ns = MAX(time_ns, 0);
    g_autofree char *date = ky_time_view_format_date(view, time_ns);
    g_autofree char *time = ky_time_view_format(view, time_ns, KY_NS_PER_MS);
    return g_strconcat(date, " ", time, NULL);
}

static void ask_for_range(KyCounterView *self, const char *name UNUSED, GVariant *parameter UNUSED)
{
    if (ky_counter_view_is_live(self)) {
        ask_for_durations(self);
        return;
    }
    KyTimeView *view = self->board->time_view;
    g_autofree char *from = spell_moment(view, ky_time_view_get_start_ns(view));
    g_autofree char *to = spell_moment(view, ky_time_view_get_end_ns(view));
    ky_form_show(self,
                 &(KyForm){_("Time Range"),
                           _("_Show"),
                           _("Times are those of the log's own clock. The date and the seconds "
                             "can be left out. Shift+drag in a graph also chooses a range."),
                           {{_("_From"), from, _("The log's start"), NULL},
                            {_("_To"), to, _("The log's end"), NULL}},
                           accept_range});
}

static void update_view(KyCounterView *self, const char *name UNUSED, GVariant *parameter UNUSED)
{
    ky_time_view_scroll(self->board->time_view, INFINITY);
}

static void clear(KyCounterView *self, const char *name UNUSED, GVariant *parameter UNUSED)
{
    ky_live_source_clear(KY_LIVE_SOURCE(self->board->source));
}

const KyViewAction ky_time_actions[] = {
    {"zoom-in", NULL, zoom, NULL, KY_NEEDS_NOTHING},
    {"zoom-out", NULL, zoom, NULL, KY_NEEDS_NOTHING},
    {"zoom-fit", NULL, zoom, NULL, KY_NEEDS_NOTHING},
    {"time-range", NULL, ask_for_range, NULL, KY_NEEDS_NOTHING},
    {"interval", "x", set_duration, get_duration, KY_NEEDS_LIVE},
    {"span", "x", set_duration, get_duration, KY_NEEDS_LIVE},
    {"update-view", NULL, update_view, NULL, KY_NEEDS_LIVE},
    {"clear-counters", NULL, clear, NULL, KY_NEEDS_LIVE},
    {0},
};

static void show_label(GtkMenuButton *button, const char *label)
{
    if (g_strcmp0(label, gtk_menu_button_get_label(button)) != 0)
        gtk_menu_button_set_label(button, label);
}

static void show_range(KyCounterView *self)
{
    KyTimeView *view = self->board->time_view;
    const gint64 start_ns = ky_time_view_get_start_ns(view), end_ns = ky_time_view_get_end_ns(view);
    g_autofree char *from = spell_moment(view, start_ns), *to = spell_moment(view, end_ns);
    *strrchr(from, '.') = *strrchr(to, '.') = '\0';
    const size_t date_length = strcspn(from, " ") + 1;
    g_autofree char *label = g_strdup_printf(
        _("%s to %s"), from, strncmp(from, to, date_length) == 0 ? to + date_length : to);
    gtk_label_set_text(self->range_label, label);

    gint64 first_ns, last_ns;
    ky_time_view_get_extent(view, &first_ns, &last_ns);
    const double span_ns = (double)span_of(view);
    self->is_moving_time_bar = TRUE;
    gtk_adjustment_configure(gtk_scrollbar_get_adjustment(self->time_bar), (double)start_ns,
                             (double)first_ns, (double)last_ns, span_ns / 10, span_ns, span_ns);
    self->is_moving_time_bar = FALSE;
}

void ky_counter_view_show_time(KyCounterView *self)
{
    if (!ky_counter_view_is_live(self)) {
        show_range(self);
        return;
    }
    g_autofree char *interval =
        g_strdup_printf(_("Every %s"), ky_format_duration(self->board->layout.interval_ns).text);
    g_autofree char *span =
        g_strdup_printf(_("Last %s"), ky_format_duration(span_of(self->board->time_view)).text);
    show_label(self->interval_button, interval);
    show_label(self->span_button, span);
}

/* Zooming a live view changes its layout. */
static void follow_time_view(KyCounterView *self)
{
    const gint64 span_ns = span_of(self->board->time_view);
    if (!ky_counter_view_is_live(self)) {
        show_range(self);
    } else if (span_ns != self->board->layout.span_ns) {
        ky_board_set_span(self->board, span_ns);
    }
}

static void follow_time_bar(KyCounterView *self, GtkAdjustment *bar)
{
    KyTimeView *view = self->board->time_view;
    const gint64 start_ns = llround(gtk_adjustment_get_value(bar));
    if (!self->is_moving_time_bar)
        ky_time_view_set_range(view, start_ns, start_ns + span_of(view));
}

void ky_counter_view_set_up_time(KyCounterView *self)
{
    const gboolean is_live = ky_counter_view_is_live(self);
    gtk_widget_set_visible(self->live_tools, is_live);
    gtk_widget_set_visible(self->log_tools, !is_live);
    gtk_widget_set_visible(GTK_WIDGET(self->time_bar), !is_live);
    g_signal_connect_object(self->board->time_view, "changed", G_CALLBACK(follow_time_view), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(gtk_scrollbar_get_adjustment(self->time_bar), "value-changed",
                            G_CALLBACK(follow_time_bar), self, G_CONNECT_SWAPPED);
}
