/* Stands in for all that reads and writes JSON or XML, in a build without json-c and expat. */
#include "config/counter_layout_file.h"
#include "config/set_file.h"
#include "config/set_xml.h"
#include "config/settings.h"
#include "config/user_presets.h"
#include "config/view_file.h"
#include "config/window_layouts.h"

#define UNUSED __attribute__((unused))

static bool refuse_sets(KyError *error)
{
    ky_error_set(error, KY_ERROR_UNSUPPORTED,
                 "this Kymo was built without set files (json-c, expat); use flags or a built-in "
                 "set");
    return false;
}

bool ky_set_text_read(const char *path, KyText *text UNUSED, KyError *error)
{
    refuse_sets(error);
    ky_error_prefix(error, "cannot read %s", path);
    return false;
}

bool ky_set_json_parse(const KyText *text UNUSED, const KySetForm *form UNUSED,
                       KyCollectorSet *set UNUSED, KyError *error)
{
    return refuse_sets(error);
}

bool ky_set_json_format(const KyCollectorSet *set UNUSED, const KySetForm *form UNUSED,
                        KyText *out UNUSED, KyError *error)
{
    return refuse_sets(error);
}

bool ky_set_xml_parse(const KyText *text UNUSED, const KyXmlSetRequest *request UNUSED,
                      KyCollectorSets *sets UNUSED, KyStrings *notices UNUSED, KyError *error)
{
    return refuse_sets(error);
}

bool ky_perfmon_format(const KyCollectorSet *set UNUSED, KyText *bytes UNUSED,
                       KyStrings *notices UNUSED, KyError *error)
{
    return refuse_sets(error);
}

static bool refuse(KyError *error)
{
    ky_error_set(error, KY_ERROR_UNSUPPORTED,
                 "this Kymo was built without view profiles and settings (json-c, expat)");
    return false;
}

bool ky_view_file_read(const char *path UNUSED, KyViewProfile *profile UNUSED,
                       KyStrings *notices UNUSED, KyError *error)
{
    return refuse(error);
}

bool ky_view_file_write(const char *path UNUSED, const KyViewProfile *profile UNUSED,
                        KyError *error)
{
    return refuse(error);
}

bool ky_user_presets_list(const char *table UNUSED, KyUserPresets *presets UNUSED, KyError *error)
{
    return refuse(error);
}

bool ky_user_preset_save(const char *name UNUSED, const KyPanelView *panel UNUSED, KyError *error)
{
    return refuse(error);
}

bool ky_user_preset_delete(const char *table UNUSED, const char *name UNUSED, KyError *error)
{
    return refuse(error);
}

bool ky_settings_read(KySettings *settings, KyError *error)
{
    *settings = KY_DEFAULT_SETTINGS;
    return refuse(error);
}

bool ky_settings_add_recent(const char *path UNUSED, KyError *error)
{
    return refuse(error);
}

bool ky_settings_move_recent(const char *path UNUSED, const char *new_path UNUSED, KyError *error)
{
    return refuse(error);
}

bool ky_settings_set_symbols(const KySymbolSettings *symbols UNUSED, KyError *error)
{
    return refuse(error);
}

bool ky_settings_set_process_list(const KyStrings *words UNUSED, KyError *error)
{
    return refuse(error);
}

bool ky_settings_set_rewind(const KyRewindChoices *rewind UNUSED, KyError *error)
{
    return refuse(error);
}

bool ky_settings_set_preferences(const KyPreferences *preferences UNUSED, unsigned which UNUSED,
                                 KyError *error)
{
    return refuse(error);
}

bool ky_window_layouts_read(KyWindowLayouts *layouts, KyError *error)
{
    *layouts = (KyWindowLayouts){0};
    return refuse(error);
}

bool ky_window_layout_save(const KyWindowLayout *layout UNUSED, KyError *error)
{
    return refuse(error);
}

bool ky_counter_layouts_read(KyCounterLayouts *layouts, KyError *error UNUSED)
{
    *layouts = (KyCounterLayouts){0};
    return true;
}

/* Nobody asks for this, so it is no failure to warn of at every start. */
bool ky_counter_layouts_keep_last(const KyCounterLayout *layout UNUSED, KyError *error UNUSED)
{
    return true;
}

bool ky_counter_layouts_save(const KyCounterLayout *layout UNUSED, KyError *error)
{
    return refuse(error);
}

bool ky_counter_layouts_delete(const char *name UNUSED, KyError *error)
{
    return refuse(error);
}
