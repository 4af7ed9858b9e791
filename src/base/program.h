/* Other programs, and where the user's files live. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

/* What main() was given, as UTF-8, in a list that ends in NULL and lasts as long as the program. */
char **ky_program_arguments(char **argv);

/* Looks for a program as a shell would. The caller frees the path. */
char *ky_program_find(const char *name, KyError *error);

/* The path of a program installed beside this one, named without ".exe". The caller frees it. */
char *ky_program_sibling(const char *name);

/* Becomes that program; on Windows, runs it and exits with its status. Returns only on failure. */
void ky_program_replace(const char *path, char *const *argv, KyError *error);

typedef struct KyProgram KyProgram;

/* A program that has not begun to run. It gets this one's streams and environment. The path and
 * arguments must last until it runs or is discarded. */
KyProgram *ky_program_create(const char *path, char *const *argv, KyError *error);

/* On Linux it is 0 until the program runs. */
uint32_t ky_program_pid(const KyProgram *program);

/* `ended` is called on another thread. After a failure, discard the program. */
bool ky_program_run(KyProgram *program, void (*ended)(void *context), void *context,
                    KyError *error);

/* Frees one that never ran. Accepts NULL. */
void ky_program_discard(KyProgram *program);

/* Waits for one that ran, and frees it. Returns its exit status: on Windows all 32 bits, and on
 * Linux 128 plus the signal if one ended it. Until then the system keeps that status where a
 * collector can read it. */
int ky_program_wait(KyProgram *program);

uint32_t ky_own_pid(void);

/* False once it has exited, and for the id of a thread. */
bool ky_process_is_running(uint32_t pid);

/* Lets this process open that many files, if it may, and returns how many it can. Programs that it
 * starts keep the old limit. */
uint64_t ky_allow_open_files(uint64_t wanted_count);

/* Gives the system the memory that has been freed, which the heap may otherwise keep for ever. */
void ky_return_freed_memory(void);

/* Whether there is a screen to open a window on. */
bool ky_has_display(void);

const char *ky_home_folder(void); /* NULL if unknown */
char *ky_temporary_folder(void);  /* the caller frees it */

/* The folder of Kymo's own files of one kind, such as "sets"; NULL if unknown. The caller frees
 * it. It may not exist yet. */
char *ky_config_folder(const char *kind);
