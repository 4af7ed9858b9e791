#include "ui/sets/set_saving.h"

#include "app/unattended/schedule.h"
#include "ui/sets/set_facts.h"
#include "widgets/i18n.h"

static gboolean keeps_name(const KySetSaving *saving)
{
    return saving->old_name && ky_equal_ignoring_case(saving->old_name, saving->set.name);
}

static gboolean check_name(KySetSaving *saving)
{
    const char *name = saving->set.name;
    if (!name) {
        ky_error_set(&saving->error, KY_ERROR_USAGE, _("a set needs a name"));
        return FALSE;
    }
    if (!ky_set_check_name(name, &saving->error))
        return FALSE;
    g_autofree char *taken = keeps_name(saving) ? NULL : ky_set_path(name);
    if (taken)
        ky_error_set(&saving->error, KY_ERROR_EXISTS, _("there is a set of that name already"));
    return !taken;
}

gboolean ky_set_saving_check(KySetSaving *saving)
{
    if (check_name(saving))
        return ky_set_validate(&saving->set, &saving->key, &saving->error);
    saving->key = (KyShortText){"name"};
    return FALSE;
}

/* A schedule that came with a template or an imported file is installed only when asked for. */
static gboolean follow_schedule(KySetSaving *saving, KyError *error)
{
    const KyCollectorSet *set = &saving->set;
    KyInstalledSchedules installed = {0};
    ky_schedules_list(&installed, NULL);
    const KyInstalledSchedule *old =
        saving->old_name ? ky_schedules_find(&installed, saving->old_name) : NULL;
    gboolean is_done = TRUE;
    if (ky_schedules_are_equal(&set->schedule, &saving->old_schedule)) {
        if (old && !keeps_name(saving))
            is_done = ky_schedule_install(set->name, &old->schedule, &saving->notices, error);
    } else if (ky_schedule_is_empty(&set->schedule)) {
        is_done = ky_schedule_remove(set->name, NULL, error);
    } else {
        is_done = ky_schedule_install(set->name, &set->schedule, &saving->notices, error);
    }
    ky_schedules_clear(&installed);
    return is_done;
}

void ky_set_saving_run(KySetSaving *saving)
{
    if (!ky_set_saving_check(saving))
        return;
    saving->key = (KyShortText){0};
    if (!ky_set_save(&saving->set, keeps_name(saving), &saving->error))
        return;
    KyError *error = &saving->later_error;
    if (!follow_schedule(saving, error))
        ky_error_prefix(error, _("the set is saved, but the scheduler has not taken the change"));
    if (saving->old_name && !keeps_name(saving) && !ky_set_delete(saving->old_name, error))
        ky_error_prefix(error, _("the set is saved, but is also still there under its old name"));
}

void ky_set_saving_clear(KySetSaving *saving)
{
    ky_set_clear(&saving->set);
    g_free(saving->old_name);
    ky_strings_clear(&saving->notices);
}
