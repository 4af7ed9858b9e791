#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* A subject is usually a path. However long it is, the cause after it must still fit. */
enum { SUBJECT_BYTES = 400 };

static KyErrorCode code_of_errno(int errno_value)
{
    switch (errno_value) {
    case ENOENT:
        return KY_ERROR_NOT_FOUND;
    case EEXIST:
        return KY_ERROR_EXISTS;
    case EACCES:
    case EPERM:
    case EROFS:
        return KY_ERROR_DENIED;
    case ENOSPC:
    case EFBIG:
#ifdef EDQUOT
    case EDQUOT:
#endif
        return KY_ERROR_NO_SPACE;
    default:
        return KY_ERROR_SYSTEM;
    }
}

KY_PRINTF(2, 0) static void prefix_with(KyError *error, const char *format, va_list arguments)
{
    char subject[SUBJECT_BYTES];
    if (vsnprintf(subject, sizeof subject, format, arguments) >= SUBJECT_BYTES)
        memcpy(subject + SUBJECT_BYTES - sizeof "...", "...", sizeof "...");
    const KyError cause = *error;
    ky_error_set(error, cause.code, "%s: %s", subject, cause.message);
}

void ky_error_set(KyError *error, KyErrorCode code, const char *format, ...)
{
    if (!error)
        return;
    va_list arguments;
    va_start(arguments, format);
    error->code = code;
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

void ky_error_set_errno(KyError *error, int errno_value, const char *format, ...)
{
    if (!error)
        return;
    ky_error_set(error, code_of_errno(errno_value), "%s", strerror(errno_value));
    va_list arguments;
    va_start(arguments, format);
    prefix_with(error, format, arguments);
    va_end(arguments);
}

void ky_error_prefix(KyError *error, const char *format, ...)
{
    if (!error)
        return;
    va_list arguments;
    va_start(arguments, format);
    prefix_with(error, format, arguments);
    va_end(arguments);
}

void ky_error_append(KyError *error, const char *format, ...)
{
    if (!error)
        return;
    const size_t length = strlen(error->message);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message + length, sizeof error->message - length, format, arguments);
    va_end(arguments);
}
