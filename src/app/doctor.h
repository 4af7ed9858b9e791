/* Finds out what this user can collect on this machine, by trying. It leaves nothing behind. */
#pragma once

#include <stdbool.h>

#include "base/error.h"
#include "base/memory.h"
#include "collectors/rights.h"

typedef enum { KY_CHECK_YES, KY_CHECK_PARTLY, KY_CHECK_NO } KyCheckResult;

typedef struct {
    const char *name, *title; /* static; the name is for scripts */
    KyCheckResult result;
    char *detail;
    const char *remedy; /* static; NULL if none is needed */
} KyCheck;

typedef KY_ARRAY(KyCheck) KyChecks;

void ky_doctor_examine(KyChecks *checks);

/* How to get the window, where it is not installed. */
extern const char ky_window_remedy[];

/* One that has passed or failed, with no remedy. */
void ky_checks_add(KyChecks *checks, const char *name, const char *title, bool has_passed,
                   const char *detail_format, ...) KY_PRINTF(5, 6);
void ky_checks_clear(KyChecks *checks);
