#include "ui/label.h"

#include "base/escape.h"
#include "widgets/i18n.h"

#define TOOLTIP_KEY "kymo-tooltip"

char *ky_displayable(const char *text)
{
    KyText shown = {0};
    ky_escape_display(&shown, text);
    return ky_text_steal(&shown);
}

char *ky_displayable_sentence(const char *text)
{
    char *shown = ky_displayable(text);
    shown[0] = g_ascii_toupper(shown[0]);
    return shown;
}

char *ky_displayable_notices(const KyStrings *notices)
{
    KyText text = {0};
    for (size_t i = notices->count; i-- > 0;) {
        const size_t start = text.count;
        ky_escape_display(&text, notices->items[i]);
        ky_text_append(&text, i > 0 ? "\n" : "");
        if (text.count > start)
            text.items[start] = g_ascii_toupper(text.items[start]);
    }
    return ky_text_steal(&text);
}

char *ky_lost_events_text(guint64 count)
{
    return g_strdup_printf(KY_PLURAL("%llu event lost", "%llu events lost", count),
                           (unsigned long long)count);
}

void ky_facts_add(GString *facts, const char *format, ...)
{
    g_string_append(facts, facts->len > 0 ? " · " : "");
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(facts, format, arguments);
    va_end(arguments);
}

void ky_facts_add_lost(GString *facts, guint64 event_count)
{
    g_autofree char *text = ky_lost_events_text(event_count);
    ky_facts_add(facts, "%s", text);
}

char *ky_narrow_percent(double percent)
{
    return percent >= 99.95 ? g_strdup_printf("%.0f%%", percent) : NULL;
}

void ky_label_show(GtkLabel *label, const char *text)
{
    gtk_label_set_text(label, text ? text : "");
    gtk_widget_set_visible(GTK_WIDGET(label), text && *text);
}

void ky_label_show_sentence(GtkLabel *label, const char *text)
{
    g_autofree char *shown = ky_displayable_sentence(text ? text : "");
    ky_label_show(label, shown);
}

static gboolean tell_tooltip(GObject *widget, int x G_GNUC_UNUSED, int y G_GNUC_UNUSED,
                             gboolean by_keyboard G_GNUC_UNUSED, GtkTooltip *tooltip)
{
    const char *text = g_object_get_data(widget, TOOLTIP_KEY);
    gtk_tooltip_set_text(tooltip, text);
    return *text != '\0';
}

void ky_tooltip_follow(gpointer widget, const char *text)
{
    if (!g_object_get_data(widget, TOOLTIP_KEY)) {
        gtk_widget_set_has_tooltip(widget, TRUE);
        g_signal_connect(widget, "query-tooltip", G_CALLBACK(tell_tooltip), NULL);
    }
    g_object_set_data_full(widget, TOOLTIP_KEY, g_strdup(text ? text : ""), g_free);
}
