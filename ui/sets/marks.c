/* Marks one recording or all, and says so. */
#include "ui/counters/form.h"
#include "ui/sets/errand.h"
#include "ui/sets/recording_list_private.h"
#include "ui/toast.h"
#include "widgets/i18n.h"

typedef struct {
    char *name;
    const char *text;
    GThread *thread;
    KyError error;
} Mark;

typedef struct {
    char *text;
    gboolean is_for_all;
    GPtrArray *marks;
} Marking;

static gpointer send_mark(gpointer data)
{
    Mark *mark = data;
    ky_control_mark(mark->name, mark->text, &mark->error);
    return NULL;
}

/* Each has a thread, so that a recorder that is slow to answer does not make the others late. */
static void begin_mark(Marking *marking, const char *name)
{
    for (guint i = 0; i < marking->marks->len; i++) {
        if (ky_equal_ignoring_case(((Mark *)marking->marks->pdata[i])->name, name))
            return;
    }
    Mark *mark = g_new0(Mark, 1);
    mark->name = g_strdup(name);
    mark->text = marking->text;
    mark->thread = g_thread_new("kymo-mark", send_mark, mark);
    g_ptr_array_add(marking->marks, mark);
}

static void begin_marks(Marking *marking, const KyControlStatuses *statuses)
{
    for (size_t i = 0; i < statuses->count; i++)
        begin_mark(marking, statuses->items[i].name);
}

static void complete(gpointer data, const KyCancel *cancel G_GNUC_UNUSED)
{
    Marking *marking = data;
    KyControlStatuses statuses = {0}; /* with any that has begun since the last look */
    if (marking->is_for_all)
        ky_control_list(&statuses);
    begin_marks(marking, &statuses);
    ky_control_statuses_clear(&statuses);
    for (guint i = 0; i < marking->marks->len; i++)
        g_thread_join(((Mark *)marking->marks->pdata[i])->thread);
}

static void tell(gpointer list, gpointer data)
{
    KyRecordingList *self = list;
    const Marking *marking = data;
    g_autoptr(GString) names = g_string_new(NULL), news = g_string_new(NULL);
    for (guint i = 0; i < marking->marks->len; i++) {
        const Mark *mark = marking->marks->pdata[i];
        if (mark->error.code == KY_ERROR_NONE)
            g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "", mark->name);
    }
    if (names->len > 0)
        g_string_printf(news, _("Marked %s with “%s”"), names->str, marking->text);
    for (guint i = 0; i < marking->marks->len; i++) {
        const Mark *mark = marking->marks->pdata[i];
        if (mark->error.code == KY_ERROR_NONE || ky_control_is_absent(&mark->error))
            continue;
        g_string_append(news, news->len > 0 ? ". " : "");
        g_string_append_printf(news, _("Could not mark %s: %s"), mark->name, mark->error.message);
    }
    ky_toast_show(self->parts.toast, news->len > 0
                                         ? news->str
                                         : _("Nothing is recording, so there is nothing to mark"));
}

static void clear_marking(gpointer data)
{
    Marking *marking = data;
    for (guint i = 0; i < marking->marks->len; i++)
        g_free(((Mark *)marking->marks->pdata[i])->name);
    g_ptr_array_unref(marking->marks);
    g_free(marking->text);
}

void ky_recording_list_mark(KyRecordingList *self, const char *name, const char *text)
{
    static const KyJobKind kind = {complete, tell, clear_marking, KY_JOB_BLOCKING};
    Marking *marking = g_new0(Marking, 1);
    marking->text = text ? g_strdup(text) : g_strdup_printf(_("Mark %u"), ++self->mark_count);
    marking->is_for_all = !name;
    marking->marks = g_ptr_array_new_with_free_func(g_free);
    if (name)
        begin_mark(marking, name);
    else
        begin_marks(marking, ky_recording_watch_get_all(self->watch));
    ky_errand_start(self, &kind, marking);
}

static gboolean accept_text(gpointer list, const char *const *texts, KyError *error)
{
    KyRecordingList *self = list;
    if (strlen(texts[0]) > KY_CONTROL_MAX_TEXT_BYTES) {
        ky_error_set(error, KY_ERROR_LIMIT, _("a mark holds at most %d bytes"),
                     KY_CONTROL_MAX_TEXT_BYTES);
        return FALSE;
    }
    ky_recording_list_mark(self, self->marked_name, *texts[0] ? texts[0] : NULL);
    return TRUE;
}

void ky_recording_list_ask_for_mark(KyRecordingList *self, const char *name)
{
    ky_string_set(&self->marked_name, name);
    ky_form_show(self, &(KyForm){_("Mark"),
                                 _("_Mark"),
                                 _("It marks the moment at which you press Enter."),
                                 {{_("_Text"), .placeholder = _("What is happening")}},
                                 accept_text});
}
