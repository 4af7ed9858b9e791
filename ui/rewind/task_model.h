/* A stretch's processes as a tree, with their threads. A row's key is its ky_task_key(). */
#pragma once

#include "analysis/findings/findings.h"
#include "ui/rewind/digest.h"
#include "widgets/table_view.h"

#define KY_TYPE_TASK_MODEL (ky_task_model_get_type())
G_DECLARE_FINAL_TYPE(KyTaskModel, ky_task_model, KY, TASK_MODEL, GObject)

/* Gives the table its columns and a model, which is borrowed from it. */
KyTaskModel *ky_task_model_new_for(KyTableView *table);

/* Holds on to the shares and their digest. Both may be NULL. */
void ky_task_model_set(KyTaskModel *self, KyDigest *digest, GArray *shares);

/* Marks those that the findings blame for lost time. */
void ky_task_model_mark(KyTaskModel *self, const KyFindings *findings);

const KyTaskShare *ky_task_model_find(KyTaskModel *self, KyTaskId id); /* or NULL */

/* Gives the key of the row that stands for it, with its process expanded. FALSE if it did not run.
 */
gboolean ky_task_model_reveal(KyTaskModel *self, KyTaskId id, guint64 *key);
