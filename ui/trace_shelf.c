#include "ui/trace_shelf.h"

#include "app/runs/runs.h"
#include "app/trace_rename.h"
#include "base/map.h"
#include "base/text.h"
#include "config/settings.h"
#include "counter/log.h"
#include "ui/folders.h"
#include "widgets/i18n.h"

enum { LOOK_MS = 1000, MOST_RUNS = 50, MOST_FILES_OF_A_RUN = 24 };

/* Its traces never change, so the next look shares those whose files have not. */
typedef struct {
    GPtrArray *traces;
    GHashTable *traces_by_path;
    KyStrings problems;
    gboolean has_news;
} Look;

struct _KyTraceShelf {
    GObject parent;
    Look *last; /* the thread reads it too, and it is replaced only between looks */
    guint timer;
    gboolean is_looking, must_look_again, has_looked;
};

G_DEFINE_FINAL_TYPE(KyTraceShelf, ky_trace_shelf, G_TYPE_OBJECT)

static guint changed_signal;

guint64 ky_trace_shelf_key(const char *path)
{
    return ky_hash_bytes(path, strlen(path));
}

static void clear_trace(gpointer data)
{
    KyShelvedTrace *trace = data;
    g_free(trace->path);
    g_free(trace->failure);
    free(trace->head.note);
}

static void release_trace(gpointer trace)
{
    g_atomic_rc_box_release_full(trace, clear_trace);
}

static Look *new_look(void)
{
    Look *look = g_new0(Look, 1);
    look->traces = g_ptr_array_new_with_free_func(release_trace);
    look->traces_by_path = g_hash_table_new(g_str_hash, g_str_equal);
    return look;
}

static void free_look(Look *look)
{
    g_hash_table_unref(look->traces_by_path);
    g_ptr_array_unref(look->traces);
    ky_strings_clear(&look->problems);
    g_free(look);
}

static void add_file(Look *look, const Look *last, const char *path)
{
    if (g_hash_table_contains(look->traces_by_path, path))
        return;
    g_autoptr(GFile) file = g_file_new_for_path(path);
    g_autoptr(GFileInfo) info =
        g_file_query_info(file, "standard::type,standard::size,time::*", 0, NULL, NULL);
    if (!info || g_file_info_get_file_type(info) != G_FILE_TYPE_REGULAR)
        return;
    const guint64 size_bytes = (guint64)g_file_info_get_size(info);
    const gint64 modified_us =
        (gint64)(g_file_info_get_attribute_uint64(info, G_FILE_ATTRIBUTE_TIME_MODIFIED) * 1000000 +
                 g_file_info_get_attribute_uint32(info, G_FILE_ATTRIBUTE_TIME_MODIFIED_USEC));

    KyShelvedTrace *trace = g_atomic_rc_box_new0(KyShelvedTrace);
    *trace = (KyShelvedTrace){g_strdup(path), ky_trace_shelf_key(path), size_bytes,
                              .modified_us = modified_us};
    KyShelvedTrace *old = g_hash_table_lookup(last->traces_by_path, path);
    const gboolean looks_same =
        old && old->size_bytes == size_bytes && old->modified_us == modified_us;

    /* A file can be finished, or made readable, with no change to its size or time. */
    KyError error;
    const gboolean is_settled = looks_same && !old->failure && old->head.duration_ns >= 0;
    trace->is_counter_log = !is_settled && ky_is_counter_log(path);
    if (!is_settled && !trace->is_counter_log && !ky_trace_head_read(path, &trace->head, &error))
        trace->failure = g_strdup(error.message);
    if (is_settled || (looks_same && !old->failure == !trace->failure &&
                       old->head.duration_ns == trace->head.duration_ns)) {
        release_trace(trace);
        trace = g_atomic_rc_box_acquire(old);
    }
    look->has_news |= trace != old;
    g_ptr_array_add(look->traces, trace);
    g_hash_table_insert(look->traces_by_path, trace->path, trace);
}

static void add_folder(Look *look, const Look *last, const char *folder)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GDir) listing = g_dir_open(folder, 0, &error);
    if (!listing && !g_error_matches(error, G_FILE_ERROR, G_FILE_ERROR_NOENT))
        ky_strings_add(&look->problems, error->message);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (*ky_trace_suffix(name))
            add_file(look, last, path);
    }
}

/* The Sets page tells of a log that cannot be read. */
static void add_files_of_runs(Look *look, const Look *last)
{
    const KyRunsRequest request = {NULL, MOST_RUNS, MOST_FILES_OF_A_RUN};
    KyRuns runs;
    ky_runs_list(&request, &runs, NULL);
    for (size_t i = 0; i < runs.list.count; i++) {
        const KyRun *run = &runs.list.items[i];
        for (size_t j = 0; j < run->files.count; j++) {
            if (ky_run_file_is_there(&run->files.items[j]))
                add_file(look, last, run->files.items[j].path);
        }
    }
    ky_runs_clear(&runs);
}

static void look_in_thread(GTask *task, gpointer source G_GNUC_UNUSED, gpointer shelf,
                           GCancellable *cancellable G_GNUC_UNUSED)
{
    const KyTraceShelf *self = shelf;
    const Look *last = self->last;
    Look *look = new_look();
    g_autofree char *folder = ky_usual_trace_folder();
    add_folder(look, last, folder);
    add_files_of_runs(look, last);

    KySettings settings;
    KyError error;
    if (!ky_settings_read(&settings, &error))
        KY_ARRAY_PUSH(&look->problems,
                      ky_strdup_printf(_("Recent traces are not listed: %s."), error.message));
    for (size_t i = 0; i < settings.recent_traces.count; i++)
        add_file(look, last, settings.recent_traces.items[i]);
    ky_settings_clear(&settings);

    look->has_news |=
        look->traces->len != last->traces->len || look->problems.count != last->problems.count;
    for (size_t i = 0; !look->has_news && i < look->problems.count; i++)
        look->has_news = !g_str_equal(look->problems.items[i], last->problems.items[i]);
    g_task_return_pointer(task, look, NULL);
}

static void on_looked(GObject *source G_GNUC_UNUSED, GAsyncResult *result, gpointer shelf)
{
    g_autoptr(KyTraceShelf) self = shelf;
    Look *look = g_task_propagate_pointer(G_TASK(result), NULL);
    self->is_looking = FALSE;
    if (look->has_news || !self->has_looked) {
        free_look(self->last);
        self->last = look;
        self->has_looked = TRUE;
        g_signal_emit(self, changed_signal, 0);
    } else {
        free_look(look);
    }
    if (self->must_look_again)
        ky_trace_shelf_look_now(self);
}

void ky_trace_shelf_look_now(KyTraceShelf *self)
{
    self->must_look_again = self->is_looking;
    if (self->is_looking)
        return;
    self->is_looking = TRUE;
    g_autoptr(GTask) task = g_task_new(NULL, NULL, on_looked, g_object_ref(self));
    g_task_set_task_data(task, self, NULL);
    g_task_run_in_thread(task, look_in_thread);
}

static gboolean on_timer(gpointer shelf)
{
    if (!KY_TRACE_SHELF(shelf)->is_looking)
        ky_trace_shelf_look_now(shelf);
    return G_SOURCE_CONTINUE;
}

void ky_trace_shelf_set_watching(KyTraceShelf *self, gboolean is_watching)
{
    g_clear_handle_id(&self->timer, g_source_remove);
    if (is_watching) {
        self->timer = g_timeout_add(LOOK_MS, on_timer, self);
        ky_trace_shelf_look_now(self);
    }
}

GPtrArray *ky_trace_shelf_get_traces(KyTraceShelf *self)
{
    return self->last->traces;
}

const KyStrings *ky_trace_shelf_get_problems(KyTraceShelf *self)
{
    return &self->last->problems;
}

static void finalize(GObject *object)
{
    KyTraceShelf *self = KY_TRACE_SHELF(object);
    g_clear_handle_id(&self->timer, g_source_remove);
    free_look(self->last);
    G_OBJECT_CLASS(ky_trace_shelf_parent_class)->finalize(object);
}

static void ky_trace_shelf_class_init(KyTraceShelfClass *class)
{
    G_OBJECT_CLASS(class)->finalize = finalize;
    changed_signal = g_signal_new("changed", G_TYPE_FROM_CLASS(class), G_SIGNAL_RUN_LAST, 0, NULL,
                                  NULL, NULL, G_TYPE_NONE, 0);
}

static void ky_trace_shelf_init(KyTraceShelf *self)
{
    self->last = new_look();
}
