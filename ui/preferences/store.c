#include "ui/preferences/store.h"

#include "config/set_field.h"
#include "ui/folders.h"
#include "ui/job.h"
#include "ui/label.h"

/* Only what was changed here is written, so that another Kymo's changes to the rest stay. */
typedef struct {
    KyPreferences preferences;
    KyRewindChoices rewind;
    guint unsaved; /* KyPreference bits */
    gboolean is_rewind_unsaved;
    KyError fault;
} State;

struct _KyPreferenceStore {
    GObject parent;
    State state;
    KyJob *saving;
};

G_DEFINE_FINAL_TYPE(KyPreferenceStore, ky_preference_store, G_TYPE_OBJECT)

static guint changed_signal;

static void write_state(gpointer data, const KyCancel *cancel G_GNUC_UNUSED)
{
    State *state = data;
    if ((!state->unsaved ||
         ky_settings_set_preferences(&state->preferences, state->unsaved, &state->fault)) &&
        (!state->is_rewind_unsaved || ky_settings_set_rewind(&state->rewind, &state->fault)))
        return;
    g_autofree char *cause = ky_displayable(state->fault.message);
    g_printerr("kymo: the preferences are not kept: %s\n", cause);
}

static void finish_saving(gpointer store, gpointer data)
{
    State *state = &KY_PREFERENCE_STORE(store)->state;
    state->fault = ((State *)data)->fault;
    if (state->fault.code == KY_ERROR_NONE) {
        state->unsaved = 0;
        state->is_rewind_unsaved = FALSE;
    }
    g_signal_emit(store, changed_signal, 0, 0U);
}

static void clear_state(gpointer state)
{
    free(((State *)state)->preferences.trace_folder);
}

/* One at a time, so that the last choice is the one that stays. */
static void save(KyPreferenceStore *self)
{
    static const KyJobKind kind = {write_state, finish_saving, clear_state, KY_JOB_LEISURELY};
    State *copy = g_memdup2(&self->state, sizeof *copy);
    copy->preferences.trace_folder = NULL;
    ky_string_set(&copy->preferences.trace_folder, self->state.preferences.trace_folder);
    copy->fault = (KyError){0};
    ky_job_start(&self->saving, &kind, self, copy);
}

static void ky_preference_store_class_init(KyPreferenceStoreClass *class)
{
    changed_signal =
        g_signal_new("changed", G_TYPE_FROM_CLASS(class), G_SIGNAL_RUN_LAST | G_SIGNAL_DETAILED, 0,
                     NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_UINT);
}

static void ky_preference_store_init(KyPreferenceStore *self)
{
    KySettings settings;
    ky_settings_read(&settings, &self->state.fault);
    ky_preferences_assign(&self->state.preferences, &settings.preferences, KY_EVERY_PREFERENCE);
    self->state.rewind = settings.rewind;
    ky_settings_clear(&settings);
    ky_set_usual_trace_folder(self->state.preferences.trace_folder);
}

KyPreferenceStore *ky_preference_store_get(void)
{
    static KyPreferenceStore *store;
    if (!store)
        store = g_object_new(KY_TYPE_PREFERENCE_STORE, NULL);
    return store;
}

const KyPreferences *ky_preferences(void)
{
    return &ky_preference_store_get()->state.preferences;
}

const KyRewindChoices *ky_rewind_choices(void)
{
    return &ky_preference_store_get()->state.rewind;
}

KyShortText ky_recording_length_text(void)
{
    const int64_t length_ns = ky_preferences()->recording_ns;
    if (length_ns == 0)
        return (KyShortText){""};
    return length_ns % KY_NS_PER_SECOND == 0 ? ky_format_countdown(length_ns)
                                             : ky_spell_duration(length_ns);
}

void ky_preferences_set(const KyPreferences *preferences, KyPreference which)
{
    KyPreferenceStore *self = ky_preference_store_get();
    ky_preferences_assign(&self->state.preferences, preferences, which);
    ky_set_usual_trace_folder(self->state.preferences.trace_folder);
    self->state.unsaved |= which;
    save(self);
    g_signal_emit(self, changed_signal, 0, which);
}

void ky_rewind_choices_set(KyRewindChoices choices)
{
    KyPreferenceStore *self = ky_preference_store_get();

    /* Waits alone would be a switch that does nothing. */
    choices.is_on |= choices.traces_waits && !self->state.rewind.traces_waits;
    self->state.rewind = choices;
    self->state.is_rewind_unsaved = TRUE;
    save(self);
    g_signal_emit(self, changed_signal, g_quark_from_static_string("rewind"), 0U);
}

const char *ky_preferences_get_fault(void)
{
    return ky_preference_store_get()->state.fault.message;
}
