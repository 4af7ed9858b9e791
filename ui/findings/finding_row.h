/* One finding in a list, and the words for its parts. The caller frees each text. */
#pragma once

#include <gtk/gtk.h>

#include "analysis/findings/findings.h"

/* A GtkListBoxRow whose button activates "findings.evidence-of" with the index. The origin is as
 * the view's. */
GtkWidget *ky_finding_row_new(const KyFinding *finding, guint index, int64_t origin_filetime);

/* "CPU spike" for "cpu-spike". */
char *ky_finding_kind_title(const char *kind);

/* "3.2–3.45 s", with the digits that tell the ends apart. */
char *ky_stretch_text(int64_t from_ns, int64_t to_ns, int64_t origin_filetime);

/* All that its row says, as displayable lines. */
char *ky_finding_plain_text(const KyFinding *finding, int64_t origin_filetime);

/* Shows a sentence of any bytes after the lead, with its backquoted names in bold. */
void ky_label_set_finding_text(GtkLabel *label, const char *lead, const char *sentence);

/* The names between its text's backquotes, raw. */
GStrv ky_finding_list_names(const KyFinding *finding);
