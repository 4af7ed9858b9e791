#include "ui/recent_traces.h"

#include "base/file.h"
#include "config/settings.h"
#include "ui/label.h"
#include "widgets/i18n.h"

enum { MOST_IN_MENU = 10, MOST_LABEL_CHARACTERS = 64 };

typedef enum { READ, NOTE, MOVE } Kind;

typedef struct {
    Kind kind;
    char *path, *new_path;
    GApplication *application; /* held, so that a change is saved before the program ends */
    KyError error;
    GStrv paths;
} Job;

static GMenu *menu;
static GStrv shown_paths;

static void append_trace(const char *path, gboolean needs_folder)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *title =
        g_strdup_printf(needs_folder ? _("%s in %s") : "%s", ky_path_basename(path), folder);
    g_autofree char *shown = ky_displayable(title);
    g_autoptr(GString) label = g_string_new(shown);
    if (g_utf8_strlen(shown, -1) > MOST_LABEL_CHARACTERS) {
        g_string_truncate(
            label, (gsize)(g_utf8_offset_to_pointer(shown, MOST_LABEL_CHARACTERS / 2) - shown));
        g_string_append_printf(
            label, "…%s",
            g_utf8_offset_to_pointer(shown + strlen(shown), 1 - MOST_LABEL_CHARACTERS / 2));
    }
    g_string_replace(label, "_", "__", 0); /* else a mnemonic */
    g_autoptr(GMenuItem) item = g_menu_item_new(label->str, NULL);
    g_menu_item_set_action_and_target_value(item, "app.open-path", g_variant_new_bytestring(path));
    g_menu_append_item(menu, item);
}

/* The menu may be open, so it is rebuilt only if it must change. */
static void show_paths(const char *const *paths)
{
    if (shown_paths && g_strv_equal(paths, (const char *const *)shown_paths))
        return;
    g_strfreev(shown_paths);
    shown_paths = g_strdupv((char **)paths);
    g_menu_remove_all(menu);
    for (size_t i = 0; paths[i]; i++) {
        guint namesake_count = 0;
        for (size_t j = 0; paths[j]; j++)
            namesake_count += g_str_equal(ky_path_basename(paths[i]), ky_path_basename(paths[j]));
        append_trace(paths[i], namesake_count > 1);
    }
    if (!paths[0])
        g_menu_append(menu, _("No Recent Traces"), "app.no-recent-traces");
}

static gboolean finish(gpointer data)
{
    static gboolean has_complained;
    g_autofree Job *job = data;
    if (menu)
        show_paths((const char *const *)job->paths);
    if (job->error.code != KY_ERROR_NONE && !has_complained) {
        g_autofree char *cause = ky_displayable(job->error.message);
        g_printerr("kymo: recent traces are not kept: %s\n", cause);
        has_complained = TRUE;
    }
    if (job->application)
        g_application_release(job->application);
    g_strfreev(job->paths);
    g_free(job->path);
    g_free(job->new_path);
    return G_SOURCE_REMOVE;
}

static void run(gpointer data, gpointer context G_GNUC_UNUSED)
{
    Job *job = data;
    if (job->kind == NOTE)
        ky_settings_add_recent(job->path, &job->error);
    if (job->kind == MOVE)
        ky_settings_move_recent(job->path, job->new_path, &job->error);
    KySettings settings;
    ky_settings_read(&settings, &job->error);
    job->paths = g_new0(char *, MOST_IN_MENU + 1);
    for (size_t i = 0, count = 0; i < settings.recent_traces.count && count < MOST_IN_MENU; i++) {
        if (ky_path_exists(settings.recent_traces.items[i]))
            job->paths[count++] = g_strdup(settings.recent_traces.items[i]);
    }
    ky_settings_clear(&settings);
    g_idle_add_full(G_PRIORITY_DEFAULT, finish, job, NULL);
}

/* One thread keeps the changes in order. */
static void start(Kind kind, const char *path, const char *new_path)
{
    static GThreadPool *worker;
    if (!worker)
        worker = g_thread_pool_new(run, NULL, 1, FALSE, NULL);
    Job *job = g_new(Job, 1);
    *job = (Job){kind, g_strdup(path), g_strdup(new_path),
                 .application = kind == READ ? NULL : g_application_get_default()};
    if (job->application)
        g_application_hold(job->application);
    g_thread_pool_push(worker, job, NULL);
}

static void read_again(void)
{
    start(READ, NULL, NULL);
}

GMenuModel *ky_recent_traces_get_menu(void)
{
    static GFileMonitor *monitor;
    if (menu)
        return G_MENU_MODEL(menu);
    menu = g_menu_new();
    show_paths((const char *[]){NULL});
    g_autofree char *path = ky_settings_path();
    g_autoptr(GFile) file = path ? g_file_new_for_path(path) : NULL;
    monitor = file ? g_file_monitor_file(file, G_FILE_MONITOR_NONE, NULL, NULL) : NULL;
    if (monitor)
        g_signal_connect(monitor, "changed", read_again, NULL);
    read_again();
    return G_MENU_MODEL(menu);
}

void ky_recent_traces_note(const char *path)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    start(NOTE, absolute, NULL);
}

void ky_recent_traces_move(const char *path, const char *new_path)
{
    start(MOVE, path, new_path);
}
