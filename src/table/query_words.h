/* A query as the command line spells it. */
#pragma once

#include "table/query.h"

/* Adds the table and the options of `kymo report`. Row filters have no spelling. */
void ky_query_words(const KyQuery *query, KyStrings *words);
