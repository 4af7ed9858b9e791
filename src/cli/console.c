#include "cli/console.h"

#include <errno.h>
#include <stdarg.h>

#include "base/escape.h"

KY_PRINTF(2, 0) static void say(const char *prefix, const char *format, va_list arguments)
{
    char message[4096];
    vsnprintf(message, sizeof message, format, arguments);
    KyText line = {0};
    ky_escape_display(&line, message);
    fprintf(stderr, "%s%s\n", prefix, ky_text_string(&line));
    ky_text_clear(&line);
}

void ky_console_say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say("kymo: ", format, arguments);
    va_end(arguments);
}

void ky_console_warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say("kymo: warning: ", format, arguments);
    va_end(arguments);
}

void ky_console_write(KyText *text)
{
    fwrite(ky_text_string(text), 1, text->count, stdout);
    ky_text_reset(text);
}

bool ky_console_flush(KyError *error)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return true;
    ky_error_set_errno(error, errno, "cannot write the output");
    return false;
}
