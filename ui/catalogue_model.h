/* Every counter that Kymo knows, as table rows. A row's key is its index in the catalogue. */
#pragma once

#include "widgets/table_view.h"

enum { KY_CATALOGUE_COLUMN_COUNT = 2 };

extern const KyTableViewColumn ky_catalogue_columns[KY_CATALOGUE_COLUMN_COUNT];

#define KY_TYPE_CATALOGUE_MODEL (ky_catalogue_model_get_type())
G_DECLARE_FINAL_TYPE(KyCatalogueModel, ky_catalogue_model, KY, CATALOGUE_MODEL, GObject)
