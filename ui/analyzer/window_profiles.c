/* View profiles: exporting the tabs, and applying a file or the start-up profile. */
#include "base/file.h"
#include "config/view_file.h"
#include "ui/analyzer/window_private.h"
#include "ui/chooser.h"
#include "ui/failure_dialog.h"
#include "ui/label.h"
#include "view/check.h"
#include "widgets/i18n.h"

static gboolean can_show(KyAnalyzerWindow *self, KyPanelView *view, KyStrings *notices)
{
    KyError error;
    gboolean is_sound = ky_view_check(view, &error);
    if (is_sound &&
        !ky_analysis_has_rows(ky_document_get_trace(self->document), view->query.table)) {
        ky_error_set(&error, KY_ERROR_NOT_FOUND, _("this trace has nothing for it"));
        is_sound = FALSE;
    }
    if (!is_sound)
        KY_ARRAY_PUSH(notices,
                      ky_strdup_printf(_("\"%s\" is left out: %s."), view->title, error.message));
    return is_sound;
}

gboolean ky_analyzer_apply_profile(KyAnalyzerWindow *self, KyViewProfile *profile,
                                   KyStrings *notices)
{
    KyTab *first = NULL;
    for (size_t i = 0; i < profile->tabs.count; i++) {
        KyTabView *view = &profile->tabs.items[i];
        KyTab *tab = NULL;
        for (size_t j = 0; j < view->panels.count; j++) {
            if (!can_show(self, &view->panels.items[j], notices))
                continue;
            tab = tab ? tab : ky_analyzer_add_tab(self, view->title);
            first = first ? first : tab;
            ky_tab_add_view(tab, &view->panels.items[j]);
        }
        if (tab)
            ky_tab_rewind(tab);
    }
    if (first)
        gtk_notebook_set_current_page(self->notebook,
                                      gtk_notebook_page_num(self->notebook, GTK_WIDGET(first)));
    return first != NULL;
}

typedef struct {
    char *path;
    const char *outcome; /* what to tell after writing or removing the file */
    KyViewProfile profile;
    KyStrings notices;
    gboolean is_done;
    KyError error;
} Errand;

static void clear(gpointer data)
{
    Errand *errand = data;
    ky_view_profile_clear(&errand->profile);
    ky_strings_clear(&errand->notices);
    g_free(errand->path);
}

static void read_file(gpointer data, const KyCancel *cancel G_GNUC_UNUSED)
{
    Errand *errand = data;
    errand->is_done =
        ky_view_file_read(errand->path, &errand->profile, &errand->notices, &errand->error);
}

static void apply(gpointer window, gpointer data)
{
    KyAnalyzerWindow *self = window;
    Errand *errand = data;
    if (!errand->is_done) {
        ky_failure_dialog_show(_("That profile cannot be applied"), errand->error.message);
        return;
    }
    const gboolean has_applied =
        ky_analyzer_apply_profile(self, &errand->profile, &errand->notices);
    if (has_applied)
        ky_panel_focus(ky_tab_get_active_panel(self->tab));
    else if (errand->notices.count == 0)
        ky_strings_add(&errand->notices, _("It has no panels."));
    ky_analyzer_warn(
        self, has_applied ? _("Part of the profile is left out") : _("The profile adds nothing"),
        &errand->notices);
}

void ky_analyzer_apply_profile_file(KyAnalyzerWindow *self, const char *path)
{
    static const KyJobKind kind = {read_file, apply, clear, KY_JOB_BLOCKING};
    Errand *errand = g_new0(Errand, 1);
    errand->path = g_strdup(path);
    ky_job_start(&self->profile_job, &kind, self, errand);
}

/* A profile with no tabs stands for no file. */
static void write_file(gpointer data, const KyCancel *cancel G_GNUC_UNUSED)
{
    Errand *errand = data;
    if (errand->profile.tabs.count > 0) {
        errand->is_done = ky_view_file_write(errand->path, &errand->profile, &errand->error);
        return;
    }
    ky_path_remove(errand->path);
    errand->is_done = !ky_path_exists(errand->path);
    ky_error_set(&errand->error, KY_ERROR_DENIED, _("cannot remove %s"), errand->path);
}

static void tell(gpointer window, gpointer data)
{
    const Errand *errand = data;
    g_autofree char *path = ky_displayable(errand->path);
    if (errand->is_done)
        ky_banner_show(KY_ANALYZER_WINDOW(window)->banner, KY_BANNER_SUCCESS, errand->outcome,
                       errand->profile.tabs.count > 0 ? path : NULL, NULL);
    else
        ky_failure_dialog_show(_("Nothing was changed"), errand->error.message);
}

static void save(KyAnalyzerWindow *self, const char *path, gboolean has_tabs, const char *outcome)
{
    static const KyJobKind kind = {write_file, tell, clear, KY_JOB_BLOCKING};
    Errand *errand = g_new0(Errand, 1);
    errand->path = g_strdup(path);
    errand->outcome = outcome;
    GtkWidget *page;
    for (int i = 0; has_tabs && (page = gtk_notebook_get_nth_page(self->notebook, i)); i++) {
        if (!KY_IS_TAB(page))
            continue;
        KyTabView view;
        ky_tab_describe(KY_TAB(page), &view);
        KY_ARRAY_PUSH(&errand->profile.tabs, view);
    }
    ky_job_start(&self->profile_job, &kind, self, errand);
}

static void export_to(gpointer window, const char *path)
{
    save(window, path, TRUE, _("The view profile is exported"));
}

static void apply_from(gpointer window, const char *path)
{
    ky_analyzer_apply_profile_file(window, path);
}

static void choose(GSimpleAction *action, GVariant *parameter G_GNUC_UNUSED, gpointer window)
{
    g_autofree char *folder = ky_analyzer_folder(window);
    if (g_str_equal(g_action_get_name(G_ACTION(action)), "export-profile"))
        ky_choose_file(window, _("Export the View Profile"), folder, "view" KY_VIEW_FILE_SUFFIX,
                       export_to);
    else
        ky_choose_file(window, _("Apply a View Profile"), folder, NULL, apply_from);
}

static void set_startup(GSimpleAction *action G_GNUC_UNUSED, GVariant *keeps, gpointer window)
{
    char *path = ky_startup_view_path();
    if (!path)
        ky_failure_dialog_show(_("Nothing was changed"), _("You have no folder for settings."));
    else if (g_variant_get_boolean(keeps))
        save(window, path, TRUE, _("Traces will open with these tabs"));
    else
        save(window, path, FALSE, _("Traces will open with the usual view"));
    free(path);
}

void ky_analyzer_set_up_profiles(KyAnalyzerWindow *self)
{
    static const GActionEntry actions[] = {
        {"export-profile", .activate = choose},
        {"apply-profile", .activate = choose},
        {"startup-profile", set_startup, .parameter_type = "b"},
    };
    g_action_map_add_action_entries(G_ACTION_MAP(self), actions, G_N_ELEMENTS(actions), self);
}
