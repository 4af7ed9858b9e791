#include "ui/findings/finding_row.h"

#include "base/clock.h"
#include "base/number.h"
#include "ui/application.h"
#include "ui/label.h"
#include "widgets/i18n.h"
#include "widgets/measure.h"

char *ky_finding_kind_title(const char *kind)
{
    GString *title = g_string_new(kind);
    g_string_replace(title, "-", " ", 0);
    g_string_replace(title, "cpu", "CPU", 0);
    title->str[0] = g_ascii_toupper(title->str[0]);

    return g_string_free(title, FALSE);
}

char *ky_stretch_text(int64_t from_ns, int64_t to_ns, int64_t origin_filetime)
{
    enum { NS_PER_FILETIME = 100, MOST_DECIMALS = 7 };
    if (origin_filetime != 0) {
        const KyShortText from =
            ky_format_local(origin_filetime + from_ns / NS_PER_FILETIME, "%H:%M:%S");
        const KyShortText to =
            ky_format_local(origin_filetime + to_ns / NS_PER_FILETIME, "%H:%M:%S");
        return g_str_equal(from.text, to.text) ? g_strdup(from.text)
                                               : g_strdup_printf("%s–%s", from.text, to.text);
    }
    int decimals = 0;
    for (int64_t fine_ns = 10 * KY_NS_PER_SECOND;
         to_ns - from_ns < fine_ns && decimals < MOST_DECIMALS; fine_ns /= 10)
        decimals++;
    return g_strdup_printf("%s–%s s",
                           ky_format_number((double)from_ns / KY_NS_PER_SECOND, decimals).text,
                           ky_format_number((double)to_ns / KY_NS_PER_SECOND, decimals).text);
}

static char *describe_figures(const KyFinding *finding, int64_t origin_filetime)
{
    enum { LEAST_COST_NS = 1000 };
    g_autofree char *stretch = ky_stretch_text(finding->from_ns, finding->to_ns, origin_filetime);
    g_autofree char *cost =
        ky_measure_format(KY_MEASURE_SECONDS, (double)finding->cost_ns / KY_NS_PER_SECOND);
    return finding->cost_ns >= LEAST_COST_NS ? g_strdup_printf(_("Cost %s · %s"), cost, stretch)
                                             : g_steal_pointer(&stretch);
}

char *ky_finding_plain_text(const KyFinding *finding, int64_t origin_filetime)
{
    g_autofree char *kind = ky_finding_kind_title(finding->kind);
    g_autofree char *figures = describe_figures(finding, origin_filetime);
    g_autofree char *text = ky_displayable(finding->text);
    g_autofree char *next_step = ky_displayable(finding->next_step);
    return g_strdup_printf("%s · %s\n%s\n%s%s\n", kind, figures, text, _("Next: "), next_step);
}

/* A name may hold backquotes itself, as MSVC's `anonymous namespace' does. */
static const char *find_closing_quote(const char *name)
{
    for (const char *quote = strchr(name, '`'); quote; quote = strchr(quote + 1, '`')) {
        if (quote > name && strchr(" .,;:)'", quote[1]))
            return quote;
    }
    return NULL;
}

GStrv ky_finding_list_names(const KyFinding *finding)
{
    GPtrArray *names = g_ptr_array_new();
    for (const char *at = finding->text; (at = strchr(at, '`')); at++) {
        const char *end = find_closing_quote(at + 1);
        if (end) {
            g_ptr_array_add(names, g_strndup(at + 1, (gsize)(end - at - 1)));
            at = end;
        }
    }
    g_ptr_array_add(names, NULL);
    return (GStrv)g_ptr_array_free(names, FALSE);
}

/* Pango 1.50 reads before the text if an attribute about breaks has no end. */
static void add_span(PangoAttrList *attributes, PangoAttribute *attribute, gsize start, gsize end)
{
    attribute->start_index = (guint)start;
    attribute->end_index = (guint)end;
    pango_attr_list_insert(attributes, attribute);
}

/* Otherwise a line may end in an option's dashes. */
static void keep_options_whole(const char *text, PangoAttrList *attributes)
{
    for (const char *option = text; (option = strstr(option, "--"));) {
        const gsize start = (gsize)(option - text);
        option += strspn(option, "-abcdefghijklmnopqrstuvwxyz");
        add_span(attributes, pango_attr_allow_breaks_new(FALSE), start, (gsize)(option - text));
    }
}

static void keep_units_with_numbers(const char *text, PangoAttrList *attributes)
{
    g_autoptr(GRegex) regex =
        g_regex_new("[0-9] ([mµn]?s|min|[kKMGT]i?B)\\b|pid [0-9]", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int start, end;
    for (g_regex_match(regex, text, 0, &match);
         g_match_info_matches(match) && g_match_info_fetch_pos(match, 0, &start, &end);
         g_match_info_next(match, NULL))
        add_span(attributes, pango_attr_allow_breaks_new(FALSE), (gsize)start, (gsize)end);
}

/* Attributes set the names off, so that nothing in them is ever read as markup. */
void ky_label_set_finding_text(GtkLabel *label, const char *lead, const char *sentence)
{
    g_autofree char *shown = ky_displayable(sentence);
    g_autoptr(GString) text = g_string_new(lead);
    g_autoptr(PangoAttrList) attributes = pango_attr_list_new();
    for (const char *at = shown; *at; at++) {
        const char *end = *at == '`' ? find_closing_quote(at + 1) : NULL;
        if (!end) {
            g_string_append_c(text, *at);
            continue;
        }
        const gsize start = text->len;
        g_string_append_len(text, at + 1, end - at - 1);
        add_span(attributes, pango_attr_weight_new(PANGO_WEIGHT_BOLD), start, text->len);
        at = end;
    }
    add_span(attributes, pango_attr_insert_hyphens_new(FALSE), 0, text->len);
    keep_options_whole(text->str, attributes);
    keep_units_with_numbers(text->str, attributes);
    gtk_label_set_text(label, text->str);
    gtk_label_set_attributes(label, attributes);
}

/* Pango breaks after a dash whatever the attributes say, but not before a word joiner. */
static void show_figures(GtkLabel *label, const char *figures)
{
    g_autoptr(GString) text = g_string_new(figures);
    g_string_replace(text, "–", "–\u2060", 0);
    g_autoptr(PangoAttrList) attributes = pango_attr_list_new();
    keep_units_with_numbers(text->str, attributes);
    gtk_label_set_text(label, text->str);
    gtk_label_set_attributes(label, attributes);
}

GtkWidget *ky_finding_row_new(const KyFinding *finding, guint index, int64_t origin_filetime)
{
    g_autoptr(GtkBuilder) builder =
        gtk_builder_new_from_resource(KY_RESOURCE("findings/finding_row.ui"));
    g_autofree char *kind = ky_finding_kind_title(finding->kind);
    g_autofree char *figures = describe_figures(finding, origin_filetime);
    g_autofree char *spoken = ky_finding_plain_text(finding, origin_filetime);
    gtk_label_set_text(GTK_LABEL(gtk_builder_get_object(builder, "kind")), kind);
    show_figures(GTK_LABEL(gtk_builder_get_object(builder, "figures")), figures);
    ky_label_set_finding_text(GTK_LABEL(gtk_builder_get_object(builder, "text")), "",
                              finding->text);
    ky_label_set_finding_text(GTK_LABEL(gtk_builder_get_object(builder, "next_step")), _("Next: "),
                              finding->next_step);
    GtkActionable *button = GTK_ACTIONABLE(gtk_builder_get_object(builder, "evidence"));
    gtk_actionable_set_action_target(button, "u", index);
    gtk_actionable_set_action_name(button, "findings.evidence-of");

    GtkWidget *row = g_object_new(GTK_TYPE_LIST_BOX_ROW, "child",
                                  gtk_builder_get_object(builder, "finding"), NULL);
    gtk_accessible_update_property(GTK_ACCESSIBLE(row), GTK_ACCESSIBLE_PROPERTY_LABEL, spoken, -1);
    return row;
}
