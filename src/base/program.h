/* Other programs, and where the user's files live. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

/* Looks for a program as a shell would. The caller frees the path. */
char *ky_program_find(const char *name, KyError *error);

/* The path of a program installed beside this one. The caller frees it. */
char *ky_program_sibling(const char *name);

/* Becomes that program. Returns only on failure. */
void ky_program_replace(const char *path, char *const *argv, KyError *error);

typedef struct KyProgram KyProgram;

/* Starts it with this program's streams and environment. `ended` is called on another thread. */
KyProgram *ky_program_start(const char *path, char *const *argv, void (*ended)(void *context),
                            void *context, KyError *error);

/* Waits for it and frees it. Returns its exit status, or 128 plus the signal that ended it.
 * Until then the system keeps that status where a collector can read it. */
int ky_program_wait(KyProgram *program);

/* False once it has exited, and for the id of a thread. */
bool ky_process_is_running(uint32_t pid);

/* Lets this process open that many files, if it may, and returns how many it can. Programs that it
 * starts keep the old limit. */
uint64_t ky_allow_open_files(uint64_t wanted_count);

/* Whether there is a screen to open a window on. */
bool ky_has_display(void);

const char *ky_home_folder(void); /* NULL if unknown */

/* The folder of Kymo's own files of one kind, such as "sets"; NULL if unknown. The caller frees
 * it. It may not exist yet. */
char *ky_config_folder(const char *kind);
