/* Finds out what this user can collect on this machine, by trying. It changes nothing. */
#pragma once

#include "base/memory.h"

typedef enum { KY_CHECK_YES, KY_CHECK_PARTLY, KY_CHECK_NO } KyCheckResult;

typedef struct {
    const char *name, *title; /* static; the name is for scripts */
    KyCheckResult result;
    char *detail;
    const char *remedy; /* static; NULL if none is needed */
} KyCheck;

typedef KY_ARRAY(KyCheck) KyChecks;

void ky_doctor_examine(KyChecks *checks);
void ky_checks_clear(KyChecks *checks);
