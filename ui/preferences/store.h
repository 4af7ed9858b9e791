/* The preferences in force, which every window of this process follows. For the GTK thread.
 *
 * Signals:
 *   changed (guint which)   KyPreference bits. Its detail is "rewind" for Rewind's choices, and it
 *                           has no bits then, nor when only the fault has changed.
 */
#pragma once

#include <glib-object.h>

#include "base/number.h"
#include "config/settings.h"

#define KY_TYPE_PREFERENCE_STORE (ky_preference_store_get_type())
G_DECLARE_FINAL_TYPE(KyPreferenceStore, ky_preference_store, KY, PREFERENCE_STORE, GObject)

/* The first call reads the settings, since the first window depends on them. */
KyPreferenceStore *ky_preference_store_get(void);

const KyPreferences *ky_preferences(void);
const KyRewindChoices *ky_rewind_choices(void);

/* The recordings' duration as one would type it, and empty for none. */
KyShortText ky_recording_length_text(void);

/* Both take effect at once, and are saved off the GTK thread. */
void ky_preferences_set(const KyPreferences *preferences, KyPreference which);
void ky_rewind_choices_set(KyRewindChoices choices);

/* Why the settings could not be read or saved, or "". */
const char *ky_preferences_get_fault(void);
