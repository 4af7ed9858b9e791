/* Saving, opening and deleting named layouts, and undoing changes. */
#include "ui/confirm.h"
#include "ui/counters/counter_view_private.h"
#include "ui/counters/form.h"
#include "ui/counters/layout_store.h"
#include "ui/counters/live_source.h"
#include "ui/counters/log_source.h"
#include "ui/failure_dialog.h"
#include "widgets/i18n.h"

#define UNUSED G_GNUC_UNUSED

static void open_layout(KyCounterView *self, const char *name UNUSED, GVariant *layout_name)
{
    const KyCounterLayout *layout =
        ky_counter_layouts_find(ky_layout_store_get(), g_variant_get_bytestring(layout_name));
    if (layout)
        ky_counter_view_apply(self, layout);
}

static GVariant *get_layout_name(KyCounterView *self, const char *name UNUSED)
{
    return g_variant_new_bytestring(self->board->layout.name ? self->board->layout.name : "");
}

static void reset_layout(KyCounterView *self, const char *name UNUSED, GVariant *parameter UNUSED)
{
    KyCounterLayout layout;
    if (ky_counter_view_is_live(self))
        ky_live_source_suggest_layout(&layout);
    else
        ky_log_source_suggest_layout(KY_LOG_SOURCE(self->board->source), &layout);
    ky_counter_view_apply(self, &layout);
    ky_counter_layout_clear(&layout);
}

static void undo(KyCounterView *self, const char *name UNUSED, GVariant *parameter UNUSED)
{
    ky_board_undo(self->board);
}

static void tell_of_saving(gpointer view, const KyCounterLayouts *layouts UNUSED,
                           const KyError *error)
{
    if (error)
        ky_failure_dialog_show(_("The layout was not saved"), error->message);
    else
        ky_counter_view_say(view, _("Saved the layout"));
}

static gboolean accept_name(gpointer view, const char *const *texts, KyError *error)
{
    KyBoard *board = KY_COUNTER_VIEW(view)->board;
    if (!*texts[0]) {
        ky_error_set(error, KY_ERROR_USAGE, _("a layout needs a name"));
        return FALSE;
    }
    ky_string_set(&board->layout.name, texts[0]);
    ky_board_commit(board);
    ky_layout_store_save(&board->layout, view, tell_of_saving);
    return TRUE;
}

static void ask_for_name(KyCounterView *self, const char *name UNUSED, GVariant *parameter UNUSED)
{
    const char *old = self->board->layout.name;
    g_autofree char *shown = old ? g_utf8_make_valid(old, -1) : NULL;
    ky_form_show(self,
                 &(KyForm){_("Save Layout"),
                           _("_Save"),
                           _("It keeps the graphs, their counters and looks, the interval and "
                             "the time span. It replaces a saved layout of the same name."),
                           {{_("_Name"), .text = shown}},
                           accept_name});
}

static void tell_of_deletion(gpointer view, const KyCounterLayouts *layouts UNUSED,
                             const KyError *error)
{
    if (error)
        ky_failure_dialog_show(_("The layout was not deleted"), error->message);
    else
        ky_counter_view_say(view, _("Deleted the layout"));
}

static void delete_layout(gpointer view, const char *name)
{
    ky_layout_store_delete(name, view, tell_of_deletion);
}

static void ask_to_delete(KyCounterView *self, const char *name UNUSED, GVariant *layout_name)
{
    const char *layout = g_variant_get_bytestring(layout_name);
    g_autofree char *question = g_strdup_printf(_("Delete the layout “%s”?"), layout);
    ky_confirm(self, &(KyConfirmation){question, .verb = _("_Delete"), .subject = layout,
                                       .confirmed = delete_layout});
}

const KyViewAction ky_layout_actions[] = {
    {"open-layout", "ay", open_layout, get_layout_name, KY_NEEDS_NOTHING},
    {"save-layout", NULL, ask_for_name, NULL, KY_NEEDS_NOTHING},
    {"delete-layout", "ay", ask_to_delete, NULL, KY_NEEDS_NOTHING},
    {"reset-layout", NULL, reset_layout, NULL, KY_NEEDS_NOTHING},
    {"undo-layout", NULL, undo, NULL, KY_NEEDS_PAST},
    {0},
};
