/* The dashboard's threads as table rows. While the view is paused or their page is hidden, they
 * hold still. */
#pragma once

#include "ui/dashboard.h"
#include "widgets/table_view.h"

enum {
    KY_THREADS_NAME,
    KY_THREADS_TID,
    KY_THREADS_PROCESS,
    KY_THREADS_PID,
    KY_THREADS_CPU,
    KY_THREADS_HISTORY,
    KY_THREADS_STATE,
    KY_THREADS_HOTTEST,
    KY_THREADS_COLUMN_COUNT,
};

extern const KyTableViewColumn ky_thread_columns[KY_THREADS_COLUMN_COUNT];

#define KY_TYPE_THREAD_MODEL (ky_thread_model_get_type())
G_DECLARE_FINAL_TYPE(KyThreadModel, ky_thread_model, KY, THREAD_MODEL, GObject)

KyThreadModel *ky_thread_model_new(KyDashboard *dashboard, GtkWidget *page);

/* The row with that key, or NULL. Of its process only the pid, start and name are kept in a pause.
 */
const KyLiveThread *ky_thread_model_get_thread(KyThreadModel *self, guint64 key);

/* Holds on to a table from tids to the names of functions, which may be NULL. */
void ky_thread_model_set_hottest(KyThreadModel *self, GHashTable *hottest);

/* The end of the reading that the rows are from. */
gint64 ky_thread_model_get_time_ns(KyThreadModel *self);
