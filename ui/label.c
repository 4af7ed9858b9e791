#include "ui/label.h"

#include "base/escape.h"

char *ky_displayable(const char *text)
{
    return ky_displayable_lines(&(KyStrings){.items = (char **)&text, .count = 1});
}

char *ky_displayable_lines(const KyStrings *lines)
{
    KyText text = {0};
    for (size_t i = 0; i < lines->count; i++) {
        ky_text_append(&text, i > 0 ? "\n" : "");
        ky_escape_display(&text, lines->items[i]);
    }
    return ky_text_steal(&text);
}

void ky_label_show(GtkLabel *label, const char *text)
{
    gtk_label_set_text(label, text ? text : "");
    gtk_widget_set_visible(GTK_WIDGET(label), text && *text);
}
