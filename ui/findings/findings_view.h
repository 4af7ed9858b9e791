/* A list of findings, each with its cost, its time, its next step and a button for its evidence.
 * It scrolls by itself, and suits any width from about 240 pixels. For the GTK thread.
 *
 * Arrows choose, Enter asks for the evidence, Ctrl+C copies the chosen finding and Ctrl+Shift+C
 * all. Its context menu has the same, as actions of the group "findings".
 *
 * Signals, whose finding is valid until the findings are replaced:
 *   chosen (const KyFinding *)              By the user, to be shown on a timeline
 *   evidence-requested (const KyFinding *)
 */
#pragma once

#include <gtk/gtk.h>

#include "analysis/findings/findings.h"

#define KY_TYPE_FINDINGS_VIEW (ky_findings_view_get_type())
G_DECLARE_FINAL_TYPE(KyFindingsView, ky_findings_view, KY, FINDINGS_VIEW, GtkWidget)

GtkWidget *ky_findings_view_new(void);

/* Takes the findings and leaves them empty; NULL is none. The sentence on blind spots is copied,
 * and may be NULL. The view is no longer busy. A chosen finding that is still there stays so. */
void ky_findings_view_set_take(KyFindingsView *self, KyFindings *findings, const char *blind_spots);

/* The findings stay meanwhile, dimmed. */
void ky_findings_view_set_busy(KyFindingsView *self, gboolean is_busy);

/* Plain text for when there are none. At first it is "Nothing stands out." */
void ky_findings_view_set_empty_text(KyFindingsView *self, const char *text);

/* Tells times by the local clock, for a trace that starts then. With 0, as at first, they count
 * from its start. It applies from the next findings on. */
void ky_findings_view_set_origin(KyFindingsView *self, int64_t origin_filetime);

/* Gives the keyboard to the chosen finding, or chooses the first. FALSE if there is none. */
gboolean ky_findings_view_focus(KyFindingsView *self);

/* The chosen finding, or else the first. NULL if there is none. */
const KyFinding *ky_findings_view_get_current(KyFindingsView *self);

/* Puts every finding on the clipboard. */
void ky_findings_view_copy_all(KyFindingsView *self);
