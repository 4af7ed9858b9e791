/* The hottest functions of a breakdown, as table rows. */
#pragma once

#include "ui/rewind/digest.h"
#include "widgets/table_view.h"

#define KY_TYPE_FUNCTION_MODEL (ky_function_model_get_type())
G_DECLARE_FINAL_TYPE(KyFunctionModel, ky_function_model, KY, FUNCTION_MODEL, GObject)

/* Gives the table its columns and a model, which is borrowed from it. */
KyFunctionModel *ky_function_model_new_for(KyTableView *table);

/* Holds on to the KyFunctionShares, which may be NULL. */
void ky_function_model_set(KyFunctionModel *self, GArray *functions);

const char *ky_function_model_get_name(KyFunctionModel *self, guint64 key); /* or NULL */
