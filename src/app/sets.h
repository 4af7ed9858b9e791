/* Finds a collector set. */
#pragma once

#include "recorder/set.h"

/* Initialises the set on success. A name with a folder or ".json" in it is a file. Any other is
 * looked for among the user's sets, then the built-in ones, then as a file. */
bool ky_set_find(const char *name, KyCollectorSet *set, KyError *error);
