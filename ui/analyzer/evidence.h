/* A finding's evidence as a panel shows it. */
#pragma once

#include "analysis/findings/findings.h"
#include "view/view.h"

/* Initializes the view: the evidence's query, under the catalogue's graph that suits it best. It is
 * to be cleared also after a failure. */
bool ky_evidence_view_init(KyPanelView *view, const KyFinding *finding, KyError *error);
