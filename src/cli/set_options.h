/* The recording options, and the collector set that they describe. */
#pragma once

#include "cli/command.h"
#include "recorder/set.h"

extern const KyOption ky_recording_options[];

/* Initialises the set on success: from --set if that is given, and then from the other options. */
bool ky_set_from_arguments(KyCollectorSet *set, const KyArguments *arguments, KyError *error);
