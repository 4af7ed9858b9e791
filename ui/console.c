#include "ui/console.h"

#include "app/small_table.h"
#include "ui/text_list.h"
#include "widgets/i18n.h"

enum { TIME, SEVERITY, SOURCE, MESSAGE, COLUMN_COUNT };
enum { MOST_MESSAGES = 10000, MOST_DIAGNOSTICS = 500 };

struct _KyConsole {
    GtkBox parent;
    KyTextList *list;
    KyRowList *rows; /* the list's */
    guint64 message_count;
    guint problem_count;
    KyTexts told;
};

G_DEFINE_FINAL_TYPE(KyConsole, ky_console, GTK_TYPE_BOX)

static GParamSpec *problem_count_property;

static void append(KyConsole *self, KySeverity severity, const char *source, const char *message)
{
    static const char *const severities[] = {N_("Info"), N_("Warning"), N_("Error")};
    g_autofree char *whole = g_strconcat(source, ": ", message, NULL);
    const uint32_t told_count = ky_texts_count(&self->told);
    if (ky_texts_add(&self->told, whole) < told_count)
        return;
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *time =
        g_strdup_printf("%02d:%02d:%02d", g_date_time_get_hour(now), g_date_time_get_minute(now),
                        g_date_time_get_second(now));
    const gboolean is_info = severity == KY_SEVERITY_INFO;
    ky_row_list_append(
        self->rows, self->message_count++,
        (KyViewCell[]){[TIME] = {time, .dimmed = TRUE},
                       [SEVERITY] = {ky_translated(severities[severity]), .dimmed = is_info},
                       [SOURCE] = {source, .dimmed = is_info},
                       [MESSAGE] = {message, .dimmed = FALSE}});
    self->problem_count += !is_info;
}

static void publish(KyConsole *self)
{
    ky_row_list_keep_last(self->rows, MOST_MESSAGES);
    ky_table_model_emit_changed(KY_TABLE_MODEL(self->rows));
    g_object_notify_by_pspec(G_OBJECT(self), problem_count_property);
}

void ky_console_add(KyConsole *self, KySeverity severity, const char *source, const char *message)
{
    append(self, severity, source, message);
    publish(self);
}

/* Most statistics are of harmless oddities; the trace's warnings tell of those that matter. */
static void append_diagnostic(KyConsole *self, const KyTable *table, uint32_t row)
{
    g_autofree char *name = ky_small_table_text(table, row, "name"),
                    *count = ky_small_table_text(table, row, "count");
    g_autofree char *from = ky_small_table_text(table, row, "from_ms"),
                    *to = ky_small_table_text(table, row, "to_ms");
    g_autofree char *cpu = ky_small_table_text(table, row, "cpu"),
                    *text = ky_small_table_text(table, row, "text");
    if (g_str_equal(name, "notice")) {
        append(self, KY_SEVERITY_WARNING, _("Recording"), text);
        return;
    }
    g_autoptr(GString) message = g_string_new(NULL);
    if (*from && *cpu)
        g_string_printf(message, _("%s: %s from %s to %s ms on processor %s"), name, count, from,
                        to, cpu);
    else if (*from)
        g_string_printf(message, _("%s: %s from %s to %s ms"), name, count, from, to);
    else if (*cpu)
        g_string_printf(message, _("%s: %s on processor %s"), name, count, cpu);
    else
        g_string_printf(message, "%s: %s", name, count);
    g_string_append_printf(message, ". %s", text);
    append(self, KY_SEVERITY_INFO, _("Diagnostics"), message->str);
}

void ky_console_add_trace(KyConsole *self, const KyTrace *trace)
{
    KyStrings warnings = {0};
    ky_trace_warnings(trace, &warnings);
    for (size_t i = 0; i < warnings.count; i++) {
        g_autofree char *sentence = g_strdup_printf("It %s.", warnings.items[i]);
        append(self, KY_SEVERITY_WARNING, _("Trace"), sentence);
    }
    ky_strings_clear(&warnings);

    KyTable *table = ky_small_table_open(trace, "diagnostics");
    const uint32_t count = table ? table->row_count : 0;
    for (uint32_t row = 0; row < MIN(count, MOST_DIAGNOSTICS); row++)
        append_diagnostic(self, table, row);
    if (count > MOST_DIAGNOSTICS) {
        g_autofree char *rest = g_strdup_printf(
            KY_PLURAL("The table 'diagnostics' has %u more row.",
                      "The table 'diagnostics' has %u more rows.", count - MOST_DIAGNOSTICS),
            count - MOST_DIAGNOSTICS);
        append(self, KY_SEVERITY_INFO, _("Diagnostics"), rest);
    }
    ky_table_free(table);
    publish(self);
}

void ky_console_add_names(KyConsole *self, const KyTrace *trace, const KyNames *names)
{
    static const char *const qualities[] = {N_("no symbols"), N_("exports only"), N_("functions"),
                                            N_("functions and lines")};
    KyFrameIds *frames = ky_frames_by_module(trace);
    for (uint32_t i = 0; i < trace->modules.count; i++) {
        const KyModuleNames *module = &names->modules[i];
        size_t named_count = 0;
        for (size_t j = 0; j < frames[i].count; j++)
            named_count += names->frames[frames[i].items[j]].is_named;
        if (frames[i].count > 0) {
            const char *note = ky_names_text(names, module->note);
            g_autofree char *message =
                g_strdup_printf(KY_PLURAL("%s: %s, %u of %u address named (%s)",
                                          "%s: %s, %u of %u addresses named (%s)", frames[i].count),
                                ky_trace_text(trace, ky_trace_module(trace, i)->name),
                                ky_translated(qualities[MIN(module->quality, KY_SYMBOLS_LINES)]),
                                (guint)named_count, (guint)frames[i].count,
                                note + (g_str_has_prefix(note, "none; ") ? 6 : 0));
            const gboolean is_fine =
                module->quality >= KY_SYMBOLS_FUNCTIONS || g_str_equal(note, "not looked for");
            append(self, is_fine ? KY_SEVERITY_INFO : KY_SEVERITY_WARNING, _("Symbols"), message);
        }
        KY_ARRAY_CLEAR(&frames[i]);
    }
    free(frames);
    publish(self);
}

void ky_console_focus_filter(KyConsole *self)
{
    gtk_widget_grab_focus(ky_text_list_get_filter(self->list));
}

static void get_property(GObject *object, guint id G_GNUC_UNUSED, GValue *value,
                         GParamSpec *property G_GNUC_UNUSED)
{
    g_value_set_uint(value, KY_CONSOLE(object)->problem_count);
}

static void finalize(GObject *object)
{
    ky_pool_clear(&KY_CONSOLE(object)->told.pool);
    G_OBJECT_CLASS(ky_console_parent_class)->finalize(object);
}

static void ky_console_class_init(KyConsoleClass *class)
{
    G_OBJECT_CLASS(class)->finalize = finalize;
    G_OBJECT_CLASS(class)->get_property = get_property;
    problem_count_property = g_param_spec_uint("problem-count", NULL, NULL, 0, G_MAXUINT, 0,
                                               G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
    g_object_class_install_property(G_OBJECT_CLASS(class), 1, problem_count_property);
}

static void ky_console_init(KyConsole *self)
{
    static const KyTableViewColumn columns[] = {
        [TIME] = {N_("Time"), KY_CELL_TEXT, .width_chars = 8},
        [SEVERITY] = {N_("Severity"), KY_CELL_TEXT, .width_chars = 8},
        [SOURCE] = {N_("Source"), KY_CELL_TEXT, .width_chars = 14},
        [MESSAGE] = {N_("Message"), KY_CELL_TEXT, .width_chars = 24, .expand = TRUE},
    };
    self->list = g_object_new(KY_TYPE_TEXT_LIST, "hexpand", TRUE, NULL);
    self->rows = ky_text_list_set_up(self->list, _("Diagnostic Console"), _("Nothing to report"),
                                     columns, COLUMN_COUNT);
    gtk_box_append(GTK_BOX(self), GTK_WIDGET(self->list));
}
