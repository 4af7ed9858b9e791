/* What more than one of the recording commands says. */
#pragma once

#include "app/recording.h"

void ky_warn_of(const KyStrings *notices, size_t first);
void ky_warn_of_loss(const KyTraceFileStatus *file);

/* Without its notices. Several files are segments. */
void ky_tell_saved(const KySaved *saved);
void ky_tell_how_to_read(const char *path); /* in the window, if there can be one */

/* Adds the remedy if the error is that a file exists. */
void ky_offer_force(KyError *error);

/* The text as one word for this system's shell. The caller frees it. */
char *ky_shell_word(const char *text);

/* How the last recording of that name, or of any, came to its end and where its file is. NULL if
 * none is known. The caller frees it. */
char *ky_last_ending(const char *name, bool *was_stopped_by_user);

/* Returns the exit status for a request that failed. If there was no recording to ask, it says what
 * became of the last. */
int ky_refuse_request(const char *name, KyError *error);
