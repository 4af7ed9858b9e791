/* Stacks in the live table: each thread's hottest function, and the selected one's flame graph.
 * It asks for nothing while the table is out of sight or holds still. */
#pragma once

#include "ui/overview_page.h"
#include "ui/rewind/rewinder.h"

/* It lives as long as the page. */
void ky_live_stacks_attach(KyOverviewPage *page, KyRewinder *rewinder);
