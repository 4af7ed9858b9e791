/* A finding's evidence as a tab shows it. */
#pragma once

#include "analysis/findings/findings.h"
#include "ui/analyzer/document.h"
#include "view/outline.h"

typedef struct {
    KyPanelView view;  /* the evidence's query, under the catalogue's graph that suits it best */
    KyPanelView above; /* a graph of another table, where its own would say little; or zeroed */
    KyTimeRange range; /* to zoom to, within the extent */
} KyEvidence;

/* It is to be cleared also after a failure. */
bool ky_evidence_init(KyEvidence *evidence, const KyFinding *finding, KyDocument *document,
                      KyError *error);
void ky_evidence_clear(KyEvidence *evidence);

/* Opens a tree down to the deepest row that has one of the names, and returns that row. Where no
 * row of a level has one, it looks under the first. In a list it finds the earliest name.
 * KY_NO_ROW if there is none. */
size_t ky_outline_expand_to_names(KyOutline *outline, const char *const *names);
